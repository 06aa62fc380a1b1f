"""A training loop that compiles too often. With --fixed it compiles once."""

import sys

import torch
from torch import Tensor, nn


class Net(nn.Module):
    def __init__(self, fixed: bool) -> None:
        super().__init__()
        self.layer = nn.Linear(32, 32)
        self.steps = torch.zeros(()) if fixed else 0

    def forward(self, x: Tensor) -> Tensor:
        self.steps += 1
        y: Tensor = self.layer(x).tanh() / self.steps
        return y


net = Net(fixed="--fixed" in sys.argv)
compiled = torch.compile(net)
for _ in range(4):
    compiled(torch.randn(8, 32)).sum().backward()
