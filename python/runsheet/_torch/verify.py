"""Checks a compiled model against the same model run eagerly."""

import itertools
import math
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import Any

import torch
import torch._inductor.config

from .. import _answers
from .._errors import Refusal
from .placed_model import Forward, PlacedModel, leaves_of, tensors_in

# Two sets of so many draws from one distribution lie wholly apart less than once in a million.
SEEDS = range(12)


# A step's outputs and gradients that can be compared, under names such as `output 0`.
Leaves = dict[str, Any]


def copies_of(what: str, tree: object) -> Leaves:
    kept = [leaf for leaf in leaves_of(tree) if isinstance(leaf, torch.Tensor | int | float)]
    return {
        f"{what} {at}": leaf.detach().to_dense().to("cpu", copy=True)
        if torch.is_tensor(leaf)
        else leaf
        for at, leaf in enumerate(kept)
    }


class Expected:
    """What eager gave in one step."""

    def __init__(self, outputs: Leaves, gradients: Leaves) -> None:
        self.leaves = outputs | gradients
        # A gradient that should be zero holds only rounding error, so the others give it a size.
        least = max(map(_answers.typical_size, gradients.values()), default=0) / 10
        self.least = dict.fromkeys(outputs, 0.0) | dict.fromkeys(gradients, least)

    def mismatches(self, actual: Leaves) -> dict[str, str]:
        if actual.keys() != self.leaves.keys():
            return {"": "the number of outputs or gradients differs"}
        found = {
            name: _answers.leaf_mismatch(actual[name], leaf, self.least[name])
            for name, leaf in self.leaves.items()
        }
        return {name: f"{name} {why}" for name, why in found.items() if why}


def size_of(values: Any, least: float) -> float:
    size = float(values.abs().square().mean().sqrt())
    return math.inf if math.isnan(size) else max(size, least)


def fits(mean: Any, values: Any) -> bool:
    """A leaf whose shape varies has no mean."""
    return mean is not None and (mean.dim() == 0 or mean.shape == values.shape)


def unlike_draws(
    compiled: Callable[[int], Leaves], eager: Callable[[int], Leaves], least: dict[str, float]
) -> str:
    """Of a leaf whose size, or distance from eager's mean, is in every draw well beyond eager's."""
    means: Leaves = dict.fromkeys(least, torch.zeros(()))
    for seed in SEEDS:
        drawn = eager(len(SEEDS) + seed)
        for name in least:
            values = _answers.widened(drawn[name]) / len(SEEDS)
            means[name] = means[name] + values if fits(means[name], values) else None
    figures: dict[tuple[str, str], tuple[list[float], list[float]]] = defaultdict(lambda: ([], []))
    for seed, (side, step) in itertools.product(SEEDS, enumerate((compiled, eager))):
        drawn = step(seed)
        for name, floor in least.items():
            values = _answers.widened(drawn[name])
            figures[name, "size"][side].append(size_of(values, floor))
            if not fits(means[name], values):
                continue
            rounding = max(floor, size_of(means[name], 0) / 30)
            figures[name, "distance from eager's mean"][side].append(
                size_of(values - means[name], rounding)
            )
    for (name, what), (ours, theirs) in figures.items():
        if len(ours) == len(theirs) == len(SEEDS) and (
            min(ours) > 1.05 * max(theirs) or min(theirs) > 1.05 * max(ours)
        ):
            spans = (f"{min(side):.3g} to {max(side):.3g}" for side in (ours, theirs))
            return f"{name} has a {what} of " + ", and not ".join(spans)
    return ""


def verify(model: PlacedModel, compiled: Forward, backend: str) -> str:
    """Raises if `compiled` gives other outputs or gradients. Returns a warning if unsure."""
    if model.own_step and not (model.args or model.kwargs):
        return "not verified: the model has no inputs but those of its own step"
    state = tensors_in((model.args, model.kwargs)) + model.buffers
    saved = [tensor.detach().clone() for tensor in state]

    def results(forward: Forward, seed: int) -> tuple[Leaves, Leaves]:
        """A step may change its inputs or buffers, so each starts from the same ones."""
        for tensor, copy in zip(state, saved, strict=True):
            if not torch.equal(tensor, copy):
                tensor.detach().copy_(copy)
        torch.manual_seed(seed)
        outputs = copies_of("output", model.step(forward, weighted=True))
        return outputs, copies_of("gradient", [leaf.grad for leaf in model.leaves])

    def step(forward: Forward, seed: int) -> Leaves:
        outputs, gradients = results(forward, seed)
        return outputs | gradients

    expected = Expected(*results(model.eager, 0))
    if "output 0" not in expected.leaves:
        return "not verified: the model's output holds no tensor or number"
    wrong = expected.mismatches(step(compiled, 0))
    if not wrong:
        return ""
    # Where the model draws random numbers, as under dropout, a backend may draw its own.
    varying = {name for seed in SEEDS for name in expected.mismatches(step(model.eager, seed))}
    found = next((why for name, why in wrong.items() if name not in varying), "")
    if not found and "" in varying:
        return "not verified: the number of eager's own outputs or gradients varies"
    least = {name: size for name, size in expected.least.items() if name in varying}
    found = found or unlike_draws(partial(step, compiled), partial(step, model.eager), least)
    if found:
        raise Refusal(f"verification against eager failed: {found}")
    torch._dynamo.reset()
    with torch._inductor.config.patch(fallback_random=True):
        is_exact = not expected.mismatches(step(model.compiled(backend), 0))
    return "" if is_exact else "verified only roughly: with one seed, the values are not eager's"
