"""Ten small models, each of which repeats one kind of layer."""

from collections.abc import Callable
from functools import partial

import torch
from cases import times_for
from torch import nn

LAYERS: dict[str, Callable[[], nn.Module]] = {
    "linear": lambda: nn.Linear(64, 64),
    "convolution": lambda: nn.Conv1d(32, 32, 3, padding=1),
    "layer_norm": lambda: nn.LayerNorm(64),
    "batch_norm": lambda: nn.BatchNorm1d(32),
    "group_norm": lambda: nn.GroupNorm(4, 32),
    "gelu": nn.GELU,
    "sigmoid": nn.Sigmoid,
    "softmax": lambda: nn.Softmax(-1),
    "pool": lambda: nn.AvgPool1d(3, 1, 1),
    "attention": lambda: nn.TransformerEncoderLayer(64, 4, 64, batch_first=True),
}


def model(case: int, layer: Callable[[], nn.Module]) -> tuple[nn.Module, tuple[torch.Tensor]]:
    return nn.Sequential(*[layer()] * times_for(case, 8)), (torch.randn(4, 32, 64),)


MODELS = {name: partial(model, case, layer) for case, (name, layer) in enumerate(LAYERS.items())}
