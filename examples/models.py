"""Models for runsheet-torch. Each function returns a module or function, and its inputs."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

Model = tuple[Callable[..., Tensor], tuple[Tensor, ...]]


def transformer() -> Model:
    layer = nn.TransformerEncoderLayer(64, nhead=4, dim_feedforward=128, dropout=0.0)
    return nn.TransformerEncoder(layer, 2, enable_nested_tensor=False), (torch.randn(32, 4, 64),)


def convnet() -> Model:
    net = nn.Sequential(
        nn.Conv2d(3, 16, 3),
        nn.BatchNorm2d(16),
        nn.ReLU(),
        nn.Conv2d(16, 32, 3, stride=2),
        nn.AdaptiveAvgPool2d(1),
        nn.Flatten(),
        nn.Linear(32, 10),
    )
    return net, (torch.randn(8, 3, 32, 32),)


def graph_breaks() -> Model:
    def forward(x: Tensor) -> Tensor:
        x = x.sin()
        print(end="")  # Dynamo cannot trace this.
        return x.cos() if x.sum() > 0 else x.exp()  # Nor this, which it files as unimplemented.

    return forward, (torch.randn(256, 256),)


class Towers(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.towers = nn.ModuleList(
            nn.Sequential(nn.Linear(16, 8), nn.LayerNorm(8)) for _ in range(6)
        )

    def forward(self, x: Tensor) -> Tensor:
        return torch.cat([torch.tanh(tower(x)) for tower in self.towers], dim=1)


def towers() -> Model:
    from torch._inductor import config

    # Inductor runs no batch fusion unless asked. Unless run with --in-process, each experiment has
    # a process of its own, so this setting reaches no other model.
    config.pre_grad_fusion_options = {"batch_linear": {}, "batch_layernorm": {}, "batch_tanh": {}}
    return Towers(), (torch.randn(4, 16),)


MODELS = {
    "transformer": transformer,
    "convnet": convnet,
    "graph_breaks": graph_breaks,
    "towers": towers,
}
