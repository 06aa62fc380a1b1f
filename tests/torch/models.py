import os
import signal

import torch
from torch import nn


def wrong(graph, example_inputs):
    return lambda *inputs: [output * 1.01 for output in graph(*inputs)]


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

MODELS = {
    "norm": lambda: (nn.Sequential(nn.Linear(4, 4), nn.BatchNorm1d(4)), (torch.randn(8, 4),)),
    "dropout": lambda: (nn.Dropout(), (torch.ones(64),)),
    "interrupted": interrupted,
    "raises": raises,
    "recompiles": recompiles,
    "no_tuple": lambda: (torch.sin, torch.ones(4)),
}
