"""Kernels of known length, whatever the GPU's clocks do, before and after torch.profiler runs."""

import ctypes
import pathlib

import torch

cuda = ctypes.CDLL("libcuda.so.1")
context, module, kernel = ctypes.c_void_p(), ctypes.c_void_p(), ctypes.c_void_p()
log, length = ctypes.c_uint64(), ctypes.c_uint64(500_000)
arguments = (ctypes.c_void_p * 2)(ctypes.addressof(length), ctypes.addressof(log))
ptx = pathlib.Path(__file__).resolve().with_name("spin.ptx").read_bytes()


def call(name, *given):
    if error := getattr(cuda, name)(*given):
        raise RuntimeError(f"{name} returned {error}")


def step(x):
    for _ in range(20):
        call("cuLaunchKernel", kernel, 1, 1, 1, 1, 1, 1, 0, None, arguments, None)
    return x


def model():
    if not kernel:
        call("cuInit", 0)
        call("cuDevicePrimaryCtxRetain", ctypes.byref(context), 0)
        call("cuCtxPushCurrent_v2", context)
        call("cuModuleLoadData", ctypes.byref(module), ptx)
        call("cuModuleGetFunction", ctypes.byref(kernel), module, b"logged_spin")
        call("cuMemAlloc_v2", ctypes.byref(log), ctypes.c_size_t(1 << 20))
        call("cuMemsetD8_v2", log, 0, ctypes.c_size_t(1 << 20))
    return step, (torch.ones(1),)


def profiled():
    """Appends torch.profiler's total for one step to the file `peer`, if it saw every kernel."""
    model()
    if torch.cuda.is_available():
        torch.cuda.synchronize()
        with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as found:
            step(None)
            torch.cuda.synchronize()
        spins = [each for each in found.events() if each.name == "logged_spin"]
        if len(spins) == 20:
            with open("peer", "a") as out:
                print(sum(each.time_range.elapsed_us() for each in spins) / 1e6, file=out)
    return model()


MODELS = {"before": model, "after_once": profiled, "after_twice": profiled}

if __name__ == "__main__":
    model()
    step(None)
    call("cuCtxSynchronize")
    profiled()
