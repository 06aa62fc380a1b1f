#!/usr/bin/env python3
"""Measures how often each gate raises a false alarm, or catches a slowdown.

It runs gate_subject at its defaults, first on a quiet machine and then with one core kept busy.
"""

import argparse
import json
import re
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

CASES = 10
Row = dict[str, Any]


@dataclass(frozen=True)
class Build:
    """The subject, with one case doing `work` percent of its usual work."""

    case: int = 0
    work: float = 100

    def is_caught(self, rows: list[Row]) -> bool:
        """Without a slowdown, a regression of any case counts, as a false alarm."""
        prefix = "gate/" if self.work == 100 else f"gate/{self.case}_"
        return any(row["verdict"] == "regression" and row["id"].startswith(prefix) for row in rows)


@dataclass
class Bench:
    runsheet: Path
    subject: Path
    folder: Path
    trials: int
    times: int = 100

    def program(self, build: Build) -> Path:
        script = self.folder / f"subject-{build.case}-{build.work}"
        work = round(build.work * self.times / 100)
        settings = f"SLOWER={build.case} TIMES={self.times} WORK={work}"
        script.write_text(f'#!/bin/sh\n{settings} exec {shlex.quote(str(self.subject))} "$@"\n')
        script.chmod(0o755)
        return script

    def run(self, build: Build, name: str, *flags: str) -> Path:
        output = self.folder / name
        command = [str(self.program(build)), "--output-dirname", str(output), *flags]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        return output

    def verdicts(self, *arguments: str | Path) -> list[Row]:
        command = [self.runsheet, *arguments, "--format", "jsonl"]
        done = subprocess.run(command, check=False, capture_output=True, text=True)
        if done.returncode > 1:
            sys.exit(done.stderr)
        return [row for row in map(json.loads, done.stdout.splitlines()) if row["id"] != "GEOMEAN"]

    def builds(self, work: float) -> list[Build]:
        """Each case in turn. False alarms get twice the trials."""
        count = self.trials * (2 if work == 100 else 1)
        return [Build(trial % CASES, work) for trial in range(count)]


def tally(work: float, caught: int, trials: int) -> str:
    what = "false alarms" if work == 100 else f"{work / 100:g}x slower, caught"
    return f"{what}: {caught} of {trials}"


def coverage(runs: list[Path]) -> str:
    """How often a run's median, give or take its noise, holds the median of all runs."""
    by_id: dict[str, list[tuple[float, float]]] = defaultdict(list)
    for run in runs:
        for line in map(json.loads, (run / "results.jsonl").read_text().splitlines()):
            median = statistics.median(line["metrics"]["per_iter_time_s"])
            by_id[line["id"]].append((median, line["noise"] or 0))
    holds = [
        abs(statistics.median(median for median, _ in results) - median) <= noise * median
        for results in by_id.values()
        for median, noise in results
    ]
    noise = statistics.median(noise for results in by_id.values() for _, noise in results)
    return f"noise, typically {noise:.1%}, held the median of all runs {sum(holds)} of {len(holds)}"


def measure_compare(bench: Bench) -> Iterator[str]:
    """Each run is compared with the unchanged run before it."""
    slowdowns = [200, 150, 125]
    caught: Counter[int] = Counter()
    unchanged = [bench.run(Build(), "same-0")]
    began = time.monotonic()
    for trial, same in enumerate(bench.builds(100)):
        for work in slowdowns if trial < bench.trials else []:
            slower = Build(trial % CASES, work)
            new = bench.run(slower, f"slower-{trial}-{work}")
            caught[work] += slower.is_caught(bench.verdicts("compare", unchanged[-1], new))
        unchanged.append(bench.run(same, f"same-{trial + 1}"))
        caught[100] += same.is_caught(bench.verdicts("compare", *unchanged[-2:]))
    seconds = (time.monotonic() - began) / (bench.trials * (2 + len(slowdowns)))
    for work in [100, *slowdowns]:
        yield tally(work, caught[work], len(bench.builds(work)))
    yield f"a run and its comparison took {seconds:.1f} s"
    yield coverage(unchanged)


def measure_ab(bench: Bench, works: tuple[int, ...] = (100, 105)) -> Iterator[str]:
    for work in works:
        builds = bench.builds(work)
        caught = 0
        began = time.monotonic()
        for trial, build in enumerate(builds):
            kept = bench.folder / f"ab-{trial}-{work}"
            programs = bench.program(Build()), bench.program(build)
            caught += build.is_caught(bench.verdicts("ab", *programs, "--output-dirname", kept))
            print(f"so far, {tally(work, caught, trial + 1)}", file=sys.stderr)  # It takes long.
        seconds = (time.monotonic() - began) / len(builds)
        yield f"{tally(work, caught, len(builds))}, in {seconds:.0f} s each"


def measure_baseline(bench: Bench) -> Iterator[str]:
    """One pair of variants at a time, for 20 s. Any interval that leaves out 1 is an alarm."""
    for work in (100, 103):
        caught = 0
        began = time.monotonic()
        for trial in range(bench.trials):
            build = Build(trial % CASES, work)
            command = [str(bench.program(build)), "--variants", "--filter", f"/{build.case}_"]
            command += ["--time-budget", "10", "--output-dirname", f"{bench.folder}/{trial}-{work}"]
            table = subprocess.run(command, check=True, capture_output=True, text=True).stdout
            low, high = map(float, re.findall(r"\(([\d.]+) to ([\d.]+)\)", table)[0])
            caught += high < 1 or (work == 100 and low > 1)
        seconds = (time.monotonic() - began) / bench.trials
        yield f"{tally(work, caught, bench.trials)}, in {seconds:.0f} s each"


def measure_instructions(bench: Bench) -> Iterator[str]:
    """Each run is compared with the unchanged run before it, and has a folder name of its own."""
    bench.times = 200
    flags = "--profile-instructions", "--repeat", "1"
    caught: Counter[float] = Counter()
    old = bench.run(Build(), "first", *flags)
    began = time.monotonic()
    for trial, same in enumerate(bench.builds(100)):
        for build in Build(same.case, 100.5), same:
            new = bench.run(build, f"{'x' * trial}-{build.work}", *flags)
            rows = bench.verdicts("compare", old, new, "--key", "instructions")
            caught[build.work] += build.is_caught(rows)
        old = new
    for work in 100, 100.5:
        yield tally(work, caught[work], 2 * bench.trials)
    yield f"a run and its comparison took {(time.monotonic() - began) / (4 * bench.trials):.1f} s"


@contextmanager
def machine(load: str) -> Iterator[None]:
    with subprocess.Popen(["sha256sum", "/dev/zero"] if load == "busy" else ["true"]) as neighbour:
        try:
            yield
        finally:
            neighbour.kill()


def main() -> None:
    gates: dict[str, Callable[[Bench], Iterator[str]]] = {
        "compare": measure_compare,
        "ab": measure_ab,
        "ab-2-percent": lambda bench: measure_ab(bench, (102,)),
        "baseline": measure_baseline,
        "instructions": measure_instructions,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runsheet", type=Path)
    parser.add_argument("subject", type=Path)
    parser.add_argument("--trials", type=int, default=20, help="for each slowdown")
    parser.add_argument("--gate", choices=list(gates), action="append", help="only this one")
    parser.add_argument("--load", choices=["quiet", "busy"], action="append", help="only this one")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="leave every result there")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        for gate in given.gate or gates:
            for load in given.load or ["quiet", "busy"]:
                folder = (given.keep or Path(temporary)).resolve() / f"{gate}-{load}"
                folder.mkdir(parents=True)
                programs = given.runsheet.resolve(), given.subject.resolve()
                with machine(load):
                    for figure in gates[gate](Bench(*programs, folder, given.trials)):
                        print(f"{gate}, {load}: {figure}", flush=True)


if __name__ == "__main__":
    main()
