import dataclasses
import os
import signal

import torch
from torch import nn


def wrong(graph, example_inputs):
    return lambda *inputs: [output * 1.01 for output in graph(*inputs)]


def negated(graph, example_inputs):
    return lambda *inputs: [-output for output in graph(*inputs)]


def wrong_gradient(graph, example_inputs):
    return lambda *inputs: [
        output.detach() + 2 * (output - output.detach()) for output in graph(*inputs)
    ]


@dataclasses.dataclass
class Output:
    value: torch.Tensor
    note: str


def wrapped():
    net, x = nn.Linear(4, 4), torch.ones(3, 4)
    x.mark = "kept"

    def forward(query, key):
        assert query is key and query.mark == "kept"
        assert net.training == torch.is_grad_enabled() and net.weight.grad is None
        return Output(net(query), "text")

    return forward, (x, x)


def interrupted():
    if os.path.exists("interrupt"):
        os.remove("interrupt")
        os.kill(os.getppid(), signal.SIGKILL)
        signal.pause()
    return torch.sin, (torch.ones(4),)


def raises():
    def forward(x):
        raise ValueError("bad shape")

    return forward, (torch.ones(4),)


def recompiles():
    calls = [0]

    @torch.compiler.disable
    def grow(x):
        calls[0] += 1
        return x if calls[0] < 3 else x.double()

    return lambda x: grow(x).sin(), (torch.ones(4),)


if os.environ.get("WRONG_BACKEND"):
    torch._dynamo.register_backend(wrong)
    torch._dynamo.register_backend(wrong_gradient)
    torch._dynamo.register_backend(negated)

MODELS = {
    "norm": lambda: (nn.Sequential(nn.Linear(4, 4), nn.BatchNorm1d(4)), (torch.randn(8, 4),)),
    "dropout": lambda: (nn.Dropout(), (torch.ones(256),)),
    "masked": lambda: (lambda x: x.masked_fill(x > 3, -1e9), (torch.arange(1.0, 7.0),)),
    "softmax": lambda: (nn.Sequential(nn.Linear(64, 64), nn.Softmax(-1)), (torch.randn(8, 64),)),
    "wrapped": wrapped,
    "interrupted": interrupted,
    "raises": raises,
    "recompiles": recompiles,
    "no_tuple": lambda: (torch.sin, torch.ones(4)),
}
