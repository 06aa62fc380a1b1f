"""The most memory that the tensors on one device hold during a step."""

import contextlib
import gc
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import accumulate
from typing import Annotated, Any

import torch
import torch.multiprocessing.reductions

from .. import _core
from .._errors import Refusal
from .._state import State
from .._types import Bytes, Peak, Traits

untyped: Any = torch


@dataclass
class TensorMemory:
    tensor_peak: Annotated[Peak[Bytes], Traits("always_compared")] | None


def parts_of(tensor: Any) -> list[Any]:
    """The plain tensors that hold its values."""
    if tensor.layout == torch.sparse_coo:
        return [tensor._indices(), tensor._values()]
    if tensor.layout in (torch.sparse_csr, torch.sparse_bsr):
        return [tensor.crow_indices(), tensor.col_indices(), tensor.values()]
    if tensor.layout in (torch.sparse_csc, torch.sparse_bsc):
        return [tensor.ccol_indices(), tensor.row_indices(), tensor.values()]
    return [tensor]


def blocks_on_cpu() -> dict[int, tuple[Callable[[], bool], int]]:
    """For each block that Python can reach, by address: whether it has gone, and its size."""
    found: dict[int, tuple[Callable[[], bool], int]] = {}
    for held in gc.get_objects():
        if not issubclass(type(held), torch.Tensor):
            continue
        # A fake tensor, or one that wraps others, has no storage that can be read.
        with contextlib.suppress(RuntimeError), torch._C.DisableTorchFunctionSubclass():
            if held.is_mkldnn:
                found[id(held)] = bool, held.numel() * held.element_size()
            gradient = parts_of(held.grad) if held.is_leaf and held.grad is not None else []
            for tensor in parts_of(held) + gradient:
                storage = tensor.untyped_storage()
                if storage.device.type == "cpu" and storage.data_ptr():
                    reference = untyped.multiprocessing.reductions.StorageWeakRef(storage)
                    found[storage.data_ptr()] = reference.expired, storage.nbytes()
    return found


@contextlib.contextmanager
def quietly() -> Iterator[None]:
    """The profiler's remarks would be stored as the last words of a round that fails later."""
    with open(os.devnull, "w") as nowhere, open(os.dup(2), "w") as errors:
        os.dup2(nowhere.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(errors.fileno(), 2)


def peak_on_cpu(step: Callable[[], object]) -> int:
    """The profiler knows only the blocks that it saw allocated. So a first step replaces those that
    each step leaves to the next, such as gradients, and what outlasts both is added."""
    earlier = blocks_on_cpu()
    with (
        quietly(),
        torch.autograd.profiler.profile(profile_memory=True, use_kineto=True) as profile,
    ):
        step()
        step()
    blocks = [
        event
        for event in profile.kineto_results.events()
        if event.name() == "[memory]" and event.device_type() == untyped.autograd.DeviceType.CPU
    ]
    blocks.sort(key=lambda event: event.start_ns())
    lasting = sum(size for has_gone, size in earlier.values() if not has_gone())
    return lasting + int(max(accumulate((event.nbytes() for event in blocks), initial=0)))


def peak_on_cuda(step: Callable[[], object]) -> int:
    """A CUDA graph's replay allocates nothing, and works in a pool that it keeps."""
    torch.cuda.reset_peak_memory_stats()
    step()
    torch.cuda.synchronize()
    in_graphs = sum(
        segment["total_size"] - segment["allocated_size"]
        for segment in untyped.cuda.memory_snapshot()
        if any(segment["segment_pool_id"]) and segment["device"] == torch.cuda.current_device()
    )
    return int(torch.cuda.max_memory_allocated() + in_graphs)


def report_memory(
    state: State, step: Callable[[], object], device: str, modules: list[Any]
) -> None:
    """Whatever goes wrong here costs only this key."""
    attributes = (
        held for module in modules for part in module.modules() for held in vars(part).values()
    )
    peak = None
    try:
        if device == "cpu" and any(isinstance(held, torch.ScriptObject) for held in attributes):
            raise Refusal("the model has weights that only C++ can see, as after quantising")
        gc.collect()  # A compile leaves tensors in cycles.
        peak = peak_on_cuda(step) if device == "cuda" else peak_on_cpu(step)
    except Exception as error:
        why = _core.describe(error).partition("\n")[0]
        state._core.explain("tensor_peak_bytes", why.encode(errors="backslashreplace"))
    state.report(TensorMemory(peak))
