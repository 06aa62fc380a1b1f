"""Checks a compiled model against the same model run eagerly."""

from typing import Any, NamedTuple

import torch

from .._errors import Refusal
from .placed_model import Forward, PlacedModel, leaves_of, tensors_in


class Results(NamedTuple):
    outputs: list[Any]
    gradients: list[Any]


def copies_of(tree: object) -> list[Any]:
    """Of the leaves that can be compared."""
    kept = [leaf for leaf in leaves_of(tree) if isinstance(leaf, torch.Tensor | int | float)]
    return [leaf.detach().clone() if torch.is_tensor(leaf) else leaf for leaf in kept]


def is_float(value: Any) -> bool:
    return bool(torch.is_tensor(value) and (value.is_floating_point() or value.is_complex()))


def typical_size(value: Any) -> float:
    """The lower quartile of the sizes that are not 0.

    The largest would let one mask value of -1e9 excuse any error.
    """
    if not is_float(value):
        return 0
    sizes = value.to_dense().abs().float().nan_to_num(0, 0, 0)
    sizes = sizes[sizes > 0]
    return float(sizes.kthvalue(sizes.numel() // 4 + 1).values) if sizes.numel() else 0


def first_mismatch(what: str, actual: list[Any], expected: list[Any], least: float) -> str:
    if len(actual) != len(expected):
        return f"the number of {what}s differs"
    for position, (got, wanted) in enumerate(zip(actual, expected, strict=True)):
        limits: dict[str, Any] = {}
        if is_float(wanted):
            share = 3e-2 if wanted.element_size() <= 2 else 1e-3
            limits = {"rtol": share, "atol": share * 4 * max(least, typical_size(wanted))}
        try:
            torch.testing.assert_close(got, wanted, equal_nan=True, **limits)
        except AssertionError as error:
            return f"{what} {position}: {error}"
    return ""


def mismatch(actual: Results, expected: Results) -> str:
    """A gradient that should be zero holds only rounding error, so the others give it a size."""
    least = max(map(typical_size, expected.gradients), default=0) / 10
    return first_mismatch("output", actual.outputs, expected.outputs, 0) or first_mismatch(
        "gradient", actual.gradients, expected.gradients, least
    )


def verify(model: PlacedModel, compiled: Forward) -> str:
    """Raises if `compiled` gives other outputs or gradients. Returns why it cannot tell, if so."""
    if model.own_step and not (model.args or model.kwargs):
        return "the model has no inputs but those of its own step"
    state = tensors_in((model.args, model.kwargs)) + model.buffers
    saved = copies_of(state)

    def step(forward: Forward, seed: int) -> Results:
        """A step may change its inputs or buffers, so each starts from the same ones."""
        for tensor, copy in zip(state, saved, strict=True):
            if not torch.equal(tensor, copy):
                tensor.detach().copy_(copy)
        torch.manual_seed(seed)
        outputs = copies_of(model.step(forward, weighted=True))
        return Results(outputs, copies_of([leaf.grad for leaf in model.leaves]))

    expected = step(model.eager, 1)
    if not expected.outputs or mismatch(step(model.eager, 2), expected):
        return "eager's own results vary from call to call, as under dropout, or hold no tensor"
    if found := mismatch(step(compiled, 1), expected):
        raise Refusal(f"verification against eager failed: {found}")
    return ""
