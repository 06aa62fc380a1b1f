"""Whether two answers agree, but for rounding."""

import cmath
import contextlib
import copy
import dataclasses
import sys
from collections.abc import Iterator, Mapping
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


def kept(answer: Any) -> Any:
    """A copy, since the next call may write to the same memory."""
    tensors = [
        leaf for leaf in leaves_of(answer).values() if is_array(leaf) and hasattr(leaf, "detach")
    ]
    return copy.deepcopy(answer, {id(one): one.detach().clone() for one in tensors})


def address_of(leaf: Any) -> int | None:
    """Of an array that can be written to."""
    if not is_array(leaf):
        return None
    if hasattr(leaf, "data_ptr"):
        return (
            int(leaf.data_ptr())
            if str(leaf.layout) == "torch.strided" and leaf.is_contiguous()
            else None
        )
    return int(leaf.ctypes.data) if hasattr(leaf, "ctypes") and leaf.flags.writeable else None


@contextlib.contextmanager
def spoiled(arrays: list[Any]) -> Iterator[None]:
    """Changes every value in them, for a while."""
    views = [array.detach() if hasattr(array, "detach") else array for array in arrays]
    saved = list(map(kept, views))
    for view, values in zip(views, saved, strict=True):
        view[...] = cmath.nan if share_for(view) else ~values
    try:
        yield
    finally:
        for view, values in zip(views, saved, strict=True):
            view[...] = values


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
    array = torch.as_tensor(array).to_dense().cpu().reshape(-1)
    return array.to(torch.complex128 if array.is_complex() else torch.float64)


def typical_size(value: Any) -> float:
    """The lower quartile of the sizes, without 0 and the greatest, which may be a mask's."""
    if not is_array(value) or not share_for(value):
        return 0
    sizes = abs(widened(value))
    sizes = sizes[(sizes > 0) & (sizes < cmath.inf)]
    if not len(sizes):
        return 0
    rest = sizes[sizes < sizes.max()]
    if not len(rest):
        return min(float(sizes[0]), 1)
    at = len(rest) // 4
    return float(
        rest.kthvalue(at + 1).values
        if hasattr(rest, "kthvalue")
        else rest[rest.argpartition(at)[at]]
    )


def array_mismatch(got: Any, wanted: Any, least: float) -> str:
    if tuple(got.shape) != tuple(wanted.shape):
        return f"has the shape {tuple(got.shape)}, and not {tuple(wanted.shape)}"
    share = max(share_for(got), share_for(wanted))
    slack = share * 4 * max(least, typical_size(wanted))
    if not share and type(got) is type(wanted):
        got, wanted = (
            (one.to_dense().cpu() if hasattr(one, "cpu") else one).reshape(-1)
            for one in (got, wanted)
        )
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
        if cmath.isclose(got, wanted, rel_tol=1e-3, abs_tol=4e-3 * least) or all(
            map(cmath.isnan, pair)
        ):
            return ""
    return f"is {got!r:.60}, and not {wanted!r:.60}"


def mismatch(answer: Any, expected: Any) -> str:
    """Empty if there is none."""
    got, wanted = leaves_of(answer), leaves_of(expected)
    if got.keys() != wanted.keys():
        return f"only one has the answer{min(got.keys() ^ wanted.keys())}"
    # Plain floats stand together, as the values of an array do.
    sizes = sorted(
        abs(leaf)
        for leaf in wanted.values()
        if isinstance(leaf, float) and 0 < abs(leaf) < cmath.inf
    )
    plain = min(sizes[len(sizes) // 4], 1) if sizes else 0
    for path, leaf in wanted.items():
        if found := leaf_mismatch(got[path], leaf, 0 if is_array(leaf) else plain):
            return f"the answer{path} {found}"
    return ""
