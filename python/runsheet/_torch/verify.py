"""Checks a compiled model against the same model run eagerly."""

import math
from typing import Any, NamedTuple

import torch
import torch._inductor.config

from .. import _answers
from .._errors import Refusal
from .placed_model import Forward, PlacedModel, leaves_of, tensors_in

# Two sets of so many draws from one distribution lie wholly apart less than once in a million.
SEEDS = range(12)


class Results(NamedTuple):
    """The leaves that can be compared, by their position."""

    outputs: dict[str, Any]
    gradients: dict[str, Any]


def copies_of(tree: object) -> dict[str, Any]:
    kept = [leaf for leaf in leaves_of(tree) if isinstance(leaf, torch.Tensor | int | float)]
    return {f" {position}": _answers.kept(leaf) for position, leaf in enumerate(kept)}


def least_gradient(of: Results) -> float:
    """A gradient that should be zero holds only rounding error, so the others give it a size."""
    return max(map(_answers.typical_size, of.gradients.values()), default=0) / 10


def mismatch(actual: Results, expected: Results) -> str:
    return _answers.mismatch(actual.outputs, expected.outputs, "output") or _answers.mismatch(
        actual.gradients, expected.gradients, "gradient", least_gradient(expected)
    )


def sizes_of(results: Results) -> dict[str, float]:
    """Each leaf's root mean square, which for a gradient is at least `least_gradient`."""
    sizes = {}
    for what, leaves, least in (
        ("output", results.outputs, 0.0),
        ("gradient", results.gradients, least_gradient(results)),
    ):
        for position, leaf in leaves.items():
            size = float(_answers.widened(leaf).abs().square().mean().sqrt())
            sizes[what + position] = math.inf if math.isnan(size) else max(size, least)
    return sizes


def unlike_size(actual: list[dict[str, float]], expected: list[dict[str, float]]) -> str:
    """Of a leaf whose sizes on one side all lie well beyond those on the other."""
    if actual[0].keys() != expected[0].keys():
        return "the number of outputs or gradients differs"
    for name in expected[0]:
        ours, theirs = (sorted(draw.get(name, 0) for draw in side) for side in (actual, expected))
        if ours[0] > 1.05 * theirs[-1] or theirs[0] > 1.05 * ours[-1]:
            spans = (f"{side[0]:.3g} to {side[-1]:.3g}" for side in (ours, theirs))
            return f"{name} has a size of " + ", and not ".join(spans)
    return ""


def verify(model: PlacedModel, compiled: Forward, backend: str) -> str:
    """Raises if `compiled` gives other outputs or gradients. Returns a warning if unsure."""
    if model.own_step and not (model.args or model.kwargs):
        return "not verified: the model has no inputs but those of its own step"
    state = tensors_in((model.args, model.kwargs)) + model.buffers
    saved = [tensor.detach().clone() for tensor in state]

    def step(forward: Forward, seed: int) -> Results:
        """A step may change its inputs or buffers, so each starts from the same ones."""
        for tensor, copy in zip(state, saved, strict=True):
            if not torch.equal(tensor, copy):
                tensor.detach().copy_(copy)
        torch.manual_seed(seed)
        outputs = copies_of(model.step(forward, weighted=True))
        return Results(outputs, copies_of([leaf.grad for leaf in model.leaves]))

    expected = step(model.eager, 0)
    if not expected.outputs:
        return "not verified: the model's output holds no tensor or number"
    found = mismatch(step(compiled, 0), expected)
    if found and any(mismatch(step(model.eager, seed), expected) for seed in SEEDS):
        # The model draws random numbers, as under dropout, and a backend may draw its own.
        sizes = [[sizes_of(step(side, seed)) for seed in SEEDS] for side in (compiled, model.eager)]
        if not (found := unlike_size(*sizes)):
            torch._dynamo.reset()
            with torch._inductor.config.patch(fallback_random=True):
                if mismatch(step(model.compiled(backend), 0), expected):
                    return "verified only by size: eager's random numbers could not be repeated"
    if found:
        raise Refusal(f"verification against eager failed: {found}")
    return ""
