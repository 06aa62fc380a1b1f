#!/usr/bin/env python3
"""Measures how often each gate raises a false alarm, or catches a slowdown.

It runs the subjects in gates/ at their defaults, on a quiet machine and with one core kept busy.
The ways in by Python need the package `runsheet`, pytest and PyTorch in this interpreter.
"""

import argparse
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

CASES = 10
SUBJECTS = Path(__file__).resolve().parent / "gates"
UNUSABLE = 2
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
        if done.returncode == UNUSABLE:
            sys.exit(done.stderr)
        return [row for row in map(json.loads, done.stdout.splitlines()) if row["id"] != "GEOMEAN"]

    def status(self, *arguments: str | Path) -> int:
        done = subprocess.run([self.runsheet, *arguments], check=False, capture_output=True)
        if done.returncode == UNUSABLE:
            sys.exit(done.stdout.decode() + done.stderr.decode())
        return done.returncode

    def builds(self, work: float) -> list[Build]:
        """Each case in turn."""
        return [Build(trial % CASES, work) for trial in range(self.trials)]


def commands_of(way: str, bench: Bench, output: Path) -> list[list[str | Path]]:
    """What makes one run of the ten cases, by each way in."""
    into: list[str | Path] = ["--output-dirname", output]
    models: list[str | Path] = [sys.executable, bench.runsheet.with_name("runsheet-torch")]
    pytest: list[str | Path] = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider"]
    pytest += ["-p", "no:runsheet", "-p", "runsheet._pytest_plugin"]  # Installed or not.
    ways: dict[str, list[list[str | Path]]] = {
        "harness": [[bench.subject, *into]],
        "python": [[sys.executable, SUBJECTS / "suite.py", *into]],
        "pytest": [[*pytest, SUBJECTS / "test_cases.py", f"--runsheet-output-dirname={output}"]],
        "models": [[*models, SUBJECTS / "layers.py", "--dynamo=None", *into]],
        "script": [
            [*models, *into, f"--name={case}", "--script", SUBJECTS / "script.py", str(case)]
            for case in range(CASES)
        ],
        "google": [
            [bench.subject.with_name("gate_google"), f"--benchmark_out={output}/results.json"]
        ],
    }
    return ways[way]


def tally(work: float, caught: int, trials: int) -> str:
    what = "false alarms" if work == 100 else f"{work / 100:g}x slower, caught"
    return f"{what}: {caught} of {trials}"


def measure_compare(way: str, bench: Bench) -> Iterator[str]:
    """Each run is compared with the unchanged run before it. One that was kept is not run again."""

    def run(build: Build, name: str) -> Path:
        output, unfinished = bench.folder / name, bench.folder / f"{name}-{os.getpid()}"
        if not output.exists():
            unfinished.mkdir()
            settings = os.environ | {"SLOWER": str(build.case), "WORK": f"{build.work:g}"}
            for command in commands_of(way, bench, unfinished):
                subprocess.run(command, check=True, capture_output=True, env=settings)
            unfinished.rename(output)
        return output

    unchanged: Counter[int] = Counter()
    slower: Counter[int] = Counter()
    old = run(Build(), "same-0")
    for trial, build in enumerate(bench.builds(150)):
        slower[bench.status("compare", old, run(build, f"slower-{trial}"))] += 1
        new = run(Build(), f"same-{trial + 1}")
        unchanged[bench.status("compare", old, new)] += 1
        old = new
    for what, statuses in ("unchanged", unchanged), ("1.5x slower", slower):
        yield f"{what}: " + ", ".join(f"exit {code} in {statuses[code]}" for code in (0, 1, 3))


def measure_baseline(bench: Bench) -> Iterator[str]:
    """One pair of variants at a time. Any interval that leaves out 1 is an alarm."""
    for work in (100, 103):
        caught = 0
        began = time.monotonic()
        for trial in range(bench.trials):
            build = Build(trial % CASES, work)
            command = [str(bench.program(build)), "--variants", "--filter", f"/{build.case}_"]
            command += ["--output-dirname", f"{bench.folder}/{trial}-{work}"]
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
        yield tally(work, caught[work], bench.trials)
    yield f"a run and its comparison took {(time.monotonic() - began) / (2 * bench.trials):.1f} s"


@contextmanager
def machine(load: str) -> Iterator[None]:
    with subprocess.Popen(["sha256sum", "/dev/zero"] if load == "busy" else ["true"]) as neighbour:
        try:
            yield
        finally:
            neighbour.kill()


def main() -> None:
    ways = "harness", "python", "pytest", "models", "script", "google"
    gates: dict[str, Callable[[Bench], Iterator[str]]] = {
        **{way: partial(measure_compare, way) for way in ways},
        "baseline": measure_baseline,
        "instructions": measure_instructions,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runsheet", type=Path)
    parser.add_argument("subject", type=Path, help="gate_subject, with gate_google beside it")
    parser.add_argument("--trials", type=int, default=20, help="with a slowdown, and without")
    parser.add_argument("--gate", choices=list(gates), action="append", help="only this one")
    parser.add_argument("--load", choices=["quiet", "busy"], action="append", help="only this one")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="leave every result there")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        for gate in given.gate or gates:
            for load in given.load or ["quiet", "busy"]:
                folder = (given.keep or Path(temporary)).resolve() / f"{gate}-{load}"
                folder.mkdir(parents=True, exist_ok=True)
                programs = given.runsheet.resolve(), given.subject.resolve()
                with machine(load):
                    for figure in gates[gate](Bench(*programs, folder, given.trials)):
                        print(f"{gate}, {load}: {figure}", flush=True)


if __name__ == "__main__":
    main()
