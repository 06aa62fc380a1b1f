"""One training step, with nothing of runsheet in it."""

import torch


def loss(x):
    return (x.sin() * x).sum()


torch.compile(loss)(torch.ones(8, requires_grad=True)).backward()
