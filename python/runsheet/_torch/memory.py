"""The most memory that the tensors on one device hold during a step."""

import contextlib
import gc
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import torch
import torch.multiprocessing.reductions

from .._types import Bytes, Peak


untyped: Any = torch


@dataclass
class TensorMemory:
    tensor_peak: Peak[Bytes]


def storages_on_cpu() -> dict[int, tuple[Any, int]]:
    """A weak reference to each storage that Python can reach, and its size, by its address."""
    found = {}
    for held in gc.get_objects():
        if not issubclass(type(held), torch.Tensor):
            continue
        # Fake, sparse and wrapping tensors have no storage that can be read.
        with contextlib.suppress(RuntimeError), torch._C.DisableTorchFunctionSubclass():
            for tensor in [held, held.grad] if held.is_leaf and held.grad is not None else [held]:
                storage = tensor.untyped_storage()
                if storage.device.type == "cpu" and storage.data_ptr():
                    reference = untyped.multiprocessing.reductions.StorageWeakRef(storage)
                    found[storage.data_ptr()] = reference, storage.nbytes()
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
    earlier = storages_on_cpu()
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
    lasting = sum(size for reference, size in earlier.values() if not reference.expired())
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


def tensor_memory(step: Callable[[], object], device: str) -> TensorMemory:
    gc.collect()  # A compile leaves tensors in cycles.
    return TensorMemory(peak_on_cuda(step) if device == "cuda" else peak_on_cpu(step))
