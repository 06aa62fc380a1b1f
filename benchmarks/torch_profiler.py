"""One launch until its GPU time is known, through torch.profiler. A file for runsheet-torch."""

import torch


def profiled(x: torch.Tensor) -> torch.Tensor:
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as found:
        y = x + 1
        torch.cuda.synchronize()
    if sum(event.device_time_total for event in found.key_averages()) <= 0:
        raise RuntimeError("torch.profiler saw no kernel")
    return y


MODELS = {"launch": lambda: (profiled, (torch.ones(1),))}
