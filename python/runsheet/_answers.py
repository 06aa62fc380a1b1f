"""Whether two answers agree, but for rounding."""

import cmath
import copy
import dataclasses
import sys
from collections.abc import Mapping
from typing import Any


def is_array(value: object) -> bool:
    """A tensor of PyTorch's, or an array of NumPy's."""
    kinds = [
        getattr(sys.modules.get(module), name, ())
        for module, name in (("torch", "Tensor"), ("numpy", "ndarray"), ("numpy", "generic"))
    ]
    return isinstance(value, tuple(kinds))


def leaves_of(tree: Any, path: str = "") -> dict[str, Any]:
    """Of nested tuples, lists, dicts and dataclasses, each under a path such as `[0].logits`."""
    if isinstance(tree, Mapping):
        parts = {f"[{key!r}]": part for key, part in tree.items()}
    elif isinstance(tree, tuple | list):
        parts = {f"[{position}]": part for position, part in enumerate(tree)}
    elif dataclasses.is_dataclass(type(tree)):
        parts = {f".{one.name}": getattr(tree, one.name, None) for one in dataclasses.fields(tree)}
    else:
        return {path: tree}
    return {
        at: leaf for key, part in parts.items() for at, leaf in leaves_of(part, path + key).items()
    }


def kept(leaf: Any) -> Any:
    """A copy, since the next call may write to the same memory."""
    if hasattr(leaf, "detach") and is_array(leaf):
        return leaf.detach().to_dense().to("cpu", copy=True)
    return copy.copy(leaf)


def share_for(array: Any) -> float:
    """How far rounding may move a value of its type. 0 for whole numbers."""
    kind = str(array.dtype)
    if "float" not in kind and "complex" not in kind:
        return 0
    return 3e-2 if array.dtype.itemsize <= 2 else 1e-3


def widened(array: Any) -> Any:
    """Flat, and of a wide type. It is a tensor wherever PyTorch is there to make one."""
    if (torch := sys.modules.get("torch")) is None:
        return array.reshape(-1).astype(
            "complex128" if "complex" in str(array.dtype) else "float64"
        )
    array = torch.as_tensor(array).reshape(-1)
    return array.to(torch.complex128 if array.is_complex() else torch.float64)


def typical_size(value: Any) -> float:
    """The lower quartile of the sizes that are not 0.

    The largest would let one mask value of -1e9 excuse any error.
    """
    if not is_array(value) or not share_for(value):
        return 0
    sizes = abs(widened(value))
    sizes = sizes[(sizes > 0) & (sizes < cmath.inf)]
    return float(sizes[sizes.argsort()[len(sizes) // 4]]) if len(sizes) else 0


def array_mismatch(got: Any, wanted: Any, least: float) -> str:
    if tuple(got.shape) != tuple(wanted.shape):
        return f"has the shape {tuple(got.shape)}, and not {tuple(wanted.shape)}"
    share = max(share_for(got), share_for(wanted))
    slack = share * 4 * max(least, typical_size(wanted))
    if not share and type(got) is type(wanted):
        got, wanted = got.reshape(-1), wanted.reshape(-1)
        is_wrong = got != wanted
    else:
        got, wanted = widened(got), widened(wanted)
        is_near = (abs(got - wanted) <= slack + share * abs(wanted)) & (abs(wanted) < cmath.inf)
        is_wrong = ~(is_near | (got == wanted) | ((got != got) & (wanted != wanted)))
    if not is_wrong.any():
        return ""
    return (
        f"differs in {int(is_wrong.sum())} of {len(got)} values, "
        f"such as {got[is_wrong][0].item():.7g} for {wanted[is_wrong][0].item():.7g}"
    )


def leaf_mismatch(got: Any, wanted: Any, least: float) -> str:
    if is_array(got) and is_array(wanted):
        return array_mismatch(got, wanted, least)
    got, wanted = (one.tolist() if is_array(one) else one for one in (got, wanted))
    if got == wanted:
        return ""
    pair = got, wanted
    if all(isinstance(one, int | float | complex) for one in pair) and not all(
        isinstance(one, int) for one in pair
    ):
        if cmath.isclose(got, wanted, rel_tol=1e-3) or all(map(cmath.isnan, pair)):
            return ""
    return f"is {got!r:.60}, and not {wanted!r:.60}"


def mismatch(got: dict[str, Any], wanted: dict[str, Any], what: str, least: float = 0) -> str:
    """Between two sets of leaves; empty if there is none. An array's size is at least `least`."""
    if got.keys() != wanted.keys():
        return f"only one has {what}{min(got.keys() ^ wanted.keys())}"
    for path, leaf in wanted.items():
        if found := leaf_mismatch(got[path], leaf, least):
            return f"{what}{path} {found}"
    return ""
