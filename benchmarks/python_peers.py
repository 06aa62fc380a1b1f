#!/usr/bin/env python3
"""Measures the Python package beside timeit, pytest-benchmark and pyperf, in turn.

Run it in an environment that has the package and those two. Each tool times the same bodies several
times over, each time in a fresh process.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
import timeit
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import runsheet

BODIES = """
import json, random
NUMBERS = random.Random(0).sample(range(1000), 1000)
BODIES = {
    "sort": lambda: sorted(NUMBERS),
    "dump": lambda: json.dumps(NUMBERS[:50]),
    "sum": lambda: sum(x * x for x in NUMBERS),
}
"""
PYTEST = """
import pytest
@pytest.mark.parametrize("name", BODIES)
def test(FIXTURE, name):
    FIXTURE(BODIES[name])
"""
SUITE = """
import runsheet
suite = runsheet.Suite("peers")
suite.add("body", lambda state, body: state.measure(body), body=BODIES)
suite.main()
"""
PYPERF = """
import pyperf
runner = pyperf.Runner()
for name, body in BODIES.items():
    runner.bench_func(name, body)
"""


def our_times(folder: Path) -> list[float]:
    results = runsheet.load(folder / "output")["results"]
    return [
        time
        for _, time in sorted(zip(results["id"], results["median_per_iter_time_s"], strict=True))
    ]


def pytest_benchmark_times(folder: Path) -> list[float]:
    found = json.loads((folder / "out.json").read_text())["benchmarks"]
    return [one["stats"]["median"] for one in sorted(found, key=lambda one: one["name"])]


def pyperf_times(folder: Path) -> list[float]:
    found = json.loads((folder / "out.json").read_text())["benchmarks"]
    return [
        statistics.median(v for run in one["runs"] for v in run.get("values", [])) for one in found
    ]


Tool = tuple[str, str, Callable[[Path], list[float]]]
PEER_PYTEST = PYTEST.replace("FIXTURE", "benchmark")
TOOLS: dict[str, Tool] = {
    "the fixture bench": (PYTEST.replace("FIXTURE", "bench"), "-m pytest it.py", our_times),
    "pytest-benchmark": (
        PEER_PYTEST,
        "-m pytest it.py --benchmark-json=out.json",
        pytest_benchmark_times,
    ),
    "pytest-benchmark, 0.3 s a body": (
        PEER_PYTEST,
        "-m pytest it.py --benchmark-json=out.json --benchmark-max-time=0.3",
        pytest_benchmark_times,
    ),
    "a Suite": (SUITE, "it.py", our_times),
    "pyperf --fast": (PYPERF, "it.py --fast -o out.json", pyperf_times),
}


def overhead() -> str:
    """The least time of a function that does nothing, over several turns."""

    def nothing() -> None:
        pass

    ours, theirs = [], []
    for _ in range(10):
        ours.append(min(runsheet.bench(nothing, repeat=20, iterations_per_run=100_000).times))
        theirs.append(min(timeit.repeat(nothing, repeat=20, number=100_000)) / 100_000)
    return f"a call: {min(ours) * 1e9:.1f} ns; timeit {min(theirs) * 1e9:.1f} ns"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=10)
    rounds = parser.parse_args().rounds
    print(overhead())
    took: dict[str, list[float]] = defaultdict(list)
    answers: dict[str, list[list[float]]] = defaultdict(list)
    for _ in range(rounds):
        for name, (program, arguments, times_in) in TOOLS.items():
            with tempfile.TemporaryDirectory() as folder:
                Path(folder, "it.py").write_text(BODIES + program)
                began = time.monotonic()
                command = [sys.executable, *arguments.split()]
                subprocess.run(command, cwd=folder, check=True, capture_output=True)
                took[name].append(time.monotonic() - began)
                answers[name].append(times_in(Path(folder)))
    for name, runs in answers.items():
        scatter = [
            statistics.stdev(body) / statistics.mean(body) for body in zip(*runs, strict=True)
        ]
        seconds = statistics.median(took[name])
        print(f"{name}: {seconds:.1f} s; runs scatter by {statistics.mean(scatter):.1%}")


if __name__ == "__main__":
    main()
