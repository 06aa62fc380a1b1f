"""Prints what bench and timeit make of two callables, the second with so many percent more work."""

import json
import sys
import time
import timeit
from collections.abc import Callable

import runsheet

SECONDS = 2


def summing(count: int) -> Callable[[], object]:
    def work() -> int:
        total = 0
        for number in range(count):
            total += number & 7
        return total

    return work


def repeating(times: int, work: Callable[[], object]) -> Callable[[], object]:
    def all_of_it() -> None:
        for _ in range(times):
            work()

    return all_of_it


def workload(number: int) -> Callable[[], object]:
    if number % 3 == 0:
        return summing(20)
    if number % 3 == 1:
        words = [str(one * 7919 % 101) for one in range(40)]
        return lambda: sorted(words)
    import torch

    torch.set_num_threads(1)
    matrix = torch.ones(32, 32)
    return lambda: matrix @ matrix


def by_timeit(first: Callable[[], object], second: Callable[[], object]) -> float:
    """At its best: the least of many short runs of each, taken in turn."""
    timers, least = [timeit.Timer(first), timeit.Timer(second)], [float("inf")] * 2
    until = time.monotonic() + SECONDS
    while time.monotonic() < until:
        least = [min(so_far, one.timeit(4)) for so_far, one in zip(least, timers, strict=True)]
    return least[1] / least[0]


def main() -> None:
    work, percent = workload(int(sys.argv[1])), int(sys.argv[2])
    first, second = repeating(100, work), repeating(100 + percent, work)
    began = time.monotonic()
    verdict = runsheet.bench({"first": first, "second": second}).speedups["second"].verdict
    took = time.monotonic() - began
    print(json.dumps({"verdict": verdict, "seconds": took, "timeit": by_timeit(first, second)}))


if __name__ == "__main__":
    main()
