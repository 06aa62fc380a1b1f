#!/usr/bin/env python3
"""Measures how soon and how often `ab` and `bisect` are right, with one core kept busy.

`meson compile measure-duels` builds what it needs. Its peers are hyperfine, and with --peer the
`ab` of an earlier release.
"""

import argparse
import json
import math
import os
import random
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

CASES = 10
UNUSABLE = 2
Row = dict[str, Any]
Trial = Callable[[int], bool]


@dataclass(frozen=True)
class Arena:
    build: Path
    folder: Path
    trials: int

    def ask(self, *words: str | Path, cwd: Path | None = None) -> list[Row]:
        command = [self.build / "tools/runsheet", *words, "--format", "jsonl"]
        settings = os.environ | {"XDG_CACHE_HOME": str(self.folder)}
        done = subprocess.run(command, check=False, capture_output=True, cwd=cwd, env=settings)
        if done.returncode == UNUSABLE:
            sys.exit(done.stderr.decode())
        rows = map(json.loads, done.stdout.splitlines())
        return [row for row in rows if row.get("id") != "GEOMEAN"]

    def program(self, name: str, **settings: int) -> Path:
        """One of the subjects in gates/, with these variables."""
        given = " ".join(f"{key}={value}" for key, value in settings.items())
        script = self.folder / f"{name} {given}".replace(" ", "-")
        target = shlex.quote(str(self.build / "benchmarks" / name))
        script.write_text(f'#!/bin/sh\n{given} exec {target} "$@"\n')
        script.chmod(0o755)
        return script

    def build_command(self, library: str) -> str:
        """Makes `bench` of a `shape.c`, which lies just before the library's code."""
        caller = shlex.quote(str(self.build / "benchmarks/libgate_caller.a"))
        harness = shlex.quote(str(self.build / "librunsheet-main.a"))
        whole = f"-Wl,--whole-archive {caller} -Wl,--no-whole-archive"
        return f"cc -O2 -c shape.c && c++ {whole} shape.o {library} {harness} -o bench"

    def tally(self, what: str, trial: Trial, times: int = 1) -> str:
        seconds, count = [], 0
        for number in range(self.trials * times):
            began = time.monotonic()
            count += trial(number)
            seconds.append(time.monotonic() - began)
            print(f"so far, {what}: {count} of {number + 1}", file=sys.stderr)
        took = f"median {statistics.median(seconds):.1f} s, longest {max(seconds):.1f} s"
        return f"{what}: {count} of {len(seconds)}; {took}"


def shape(padding: int, slower: int = -1) -> str:
    times = f"int times_of_case(int at) {{ return at == {slower} ? 105 : 100; }}"
    return f'asm(".text\\n.skip {1 + padding}");\n{times}\n'


def regressed(rows: list[Row]) -> list[Row]:
    return [row for row in rows if row["verdict"] == "regression"]


def finds(arena: Arena, name: str, work: int, *flags: str) -> Trial:
    """Each case in turn is the slower. It must be the one regression."""

    def trial(number: int) -> bool:
        case = number % CASES
        slower = arena.program(name, SLOWER=case, WORK=work)
        rows = arena.ask("ab", arena.program(name), slower, *flags)
        listing = "--benchmark_list_tests" if name == "gate_google" else "--list"
        ids = subprocess.run([slower, listing], check=True, capture_output=True, text=True).stdout
        is_right = [row["id"] for row in regressed(rows)] == [ids.split()[case]]
        if not is_right:
            print(f"case {case} was not the one regression:", *rows, sep="\n", file=sys.stderr)
        return is_right

    return trial


def five_percent(arena: Arena) -> Iterator[str]:
    yield arena.tally("5% found", finds(arena, "gate_subject", 105))


def two_percent(arena: Arena) -> Iterator[str]:
    flags = "--min-change", "1", "--time-budget", "20"
    yield arena.tally("2% found", finds(arena, "gate_subject", 102, *flags))


def unchanged(arena: Arena) -> Iterator[str]:
    program = arena.program("gate_subject")
    yield arena.tally(
        "false alarms", lambda _: bool(regressed(arena.ask("ab", program, program))), times=2
    )


def padded(arena: Arena) -> Iterator[str]:
    programs = []
    link = arena.build_command(shlex.quote(str(arena.build / "benchmarks/libgate_library.a")))
    for padding in 0, 16, 32, 48:
        (arena.folder / "shape.c").write_text(shape(padding))
        subprocess.run(link, shell=True, check=True, cwd=arena.folder)
        programs.append((arena.folder / "bench").rename(arena.folder / f"padded-{padding}"))
    pairs = [(old, new) for old in programs for new in programs if old != new]
    excused = []

    def trial(number: int) -> bool:
        rows = arena.ask("ab", *pairs[number % len(pairs)])
        excused.append(any("same instructions" in (row["note"] or "") for row in rows))
        return bool(regressed(rows))

    yield arena.tally("false alarms", trial, times=2)
    yield f"a time moved, and was put down to the layout: {sum(excused)} of {len(excused)}"


def many_cases(arena: Arena) -> Iterator[str]:
    old = arena.program("gate_subject", COPIES=20)
    new = arena.program("gate_subject", COPIES=20, SLOWER=123, WORK=110)
    began = time.monotonic()
    rows = arena.ask("ab", old, new, "--time-budget", "170")
    undecided = sum(row["verdict"] == "unsure" for row in rows)
    found = [row["id"] for row in regressed(rows)]
    yield f"regressed: {found}; {undecided} undecided, in {time.monotonic() - began:.0f} s"


def google(arena: Arena) -> Iterator[str]:
    yield arena.tally("5% found", finds(arena, "gate_google", 105))


def bisect(arena: Arena) -> Iterator[str]:
    """Every commit moves the code. The build is a bare compiler command."""
    here = Path(__file__).resolve().parent
    sources = [f"-I{here.parent / 'include'}", str(here / "gates/library.cpp")]
    build = arena.build_command("-std=c++20 -O2 " + shlex.join(sources))

    def trial(number: int) -> bool:
        lots = random.Random(number)
        home = arena.folder / f"repository-{number}"
        home.mkdir()
        git = ["git", "-C", str(home), "-c", "user.name=n", "-c", "user.email=n@example.com"]
        subprocess.run([*git, "init", "--quiet"], check=True)
        culprit = lots.randint(1, 64)
        for commit in range(65):
            slower = number % CASES if commit >= culprit else -1
            (home / "shape.c").write_text(shape(16 * lots.randrange(16), slower))
            subprocess.run([*git, "add", "shape.c"], check=True)
            subprocess.run([*git, "commit", "-qm", str(commit), "--allow-empty"], check=True)
        flags = "--build", build, "--run", "./bench"
        rows = arena.ask("bisect", "HEAD~64", "HEAD", *flags, cwd=home)
        named = [row["subject"] for row in rows if row["verdict"] == "culprit"]
        if named != [str(culprit)]:
            print(f"commit {culprit} was missed:", *rows, sep="\n", file=sys.stderr)
        return named == [str(culprit)]

    yield arena.tally("named", trial)


def commands(arena: Arena) -> Iterator[str]:
    """hyperfine gives no verdict. Here one needs a change over 3%, and Welch's t over 2."""
    for megabytes in 10, 10.5:
        (arena.folder / f"{megabytes}").write_bytes(bytes(round(megabytes * 2**20)))

    def by_hyperfine(lines: list[str]) -> bool:
        file = arena.folder / "hyperfine.json"
        command = ["hyperfine", "-N", "--warmup", "1", "--export-json", str(file), *lines]
        subprocess.run(command, check=True, capture_output=True)
        old, new = json.loads(file.read_text())["results"]
        error = math.hypot(*(one["stddev"] / math.sqrt(len(one["times"])) for one in (old, new)))
        return bool(new["mean"] - old["mean"] > max(2 * error, 0.03 * old["mean"]))

    def by_ab(lines: list[str]) -> bool:
        return bool(regressed(arena.ask("ab", "--command", *lines)))

    def trial_of(tool: Callable[[list[str]], bool], size: float) -> Trial:
        return lambda _: tool([f"sha256sum {arena.folder}/{each}" for each in (10, size)])

    for what, size in ("false alarms", 10), ("5% found", 10.5):
        for name, tool in ("ab", by_ab), ("hyperfine", by_hyperfine):
            yield arena.tally(f"{name}, {what}", trial_of(tool, size))


def main() -> None:
    rows = five_percent, two_percent, unchanged, padded, many_cases, google, bisect, commands
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument("--peer", type=Path, help="another, with runsheet and gate_subject")
    parser.add_argument("--trials", type=int, default=20, help="twice as many for false alarms")
    parser.add_argument("--row", choices=[row.__name__ for row in rows], action="append")
    parser.add_argument("--beside", action="store_true", help="other work keeps that core busy")
    given = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(["true"] if given.beside else ["sha256sum", "/dev/zero"]) as neighbour,
    ):
        try:
            arena = Arena(given.build.resolve(), Path(folder), given.trials)
            for row in rows:
                if given.row and row.__name__ not in given.row:
                    continue
                for figure in row(arena):
                    print(f"{row.__name__}: {figure}", flush=True)
                if given.peer and row in (five_percent, two_percent):
                    peer = replace(arena, build=given.peer.resolve(), trials=given.trials // 4)
                    for figure in row(peer):
                        print(f"{row.__name__}, the peer: {figure}", flush=True)
        finally:
            neighbour.kill()


if __name__ == "__main__":
    main()
