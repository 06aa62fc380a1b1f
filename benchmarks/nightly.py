#!/usr/bin/env python3
"""Measures how often the gate on a compile's calls is right, and `bench` on two callables.

Run it with PyTorch's Python, after `meson compile`. It keeps one core busy meanwhile.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

SUBJECTS = Path(__file__).with_name("nightly")
RISE = 0.005
CALLS_FOR_A_LIST = 10  # That `copy.deepcopy` makes.
TIMEIT_THRESHOLD = 0.015  # Halfway to the change that is planted.
PLACES = [
    "torch._dynamo.guards CheckFunctionManager.build_guards",
    "torch._dynamo.output_graph OutputGraph.compile_subgraph",
    "torch._dynamo.variables.builder VariableBuilder.wrap_tensor",
    "torch._dynamo.bytecode_transformation clean_and_assemble_instructions",
    "torch._functorch._aot_autograd.graph_capture aot_dispatch_base_graph",
    "torch._inductor.fx_passes.post_grad post_grad_passes",
    "torch._inductor.graph GraphLowering.run_node",
    "torch._inductor.scheduler Scheduler.fuse_nodes",
    "torch._inductor.dependencies extract_read_writes",
    "torch._inductor.codegen.cpp CppKernelProxy.codegen_functions",
]
Row = dict[str, Any]


def rows_in(text: str) -> list[Row]:
    return list(map(json.loads, text.splitlines()))


class Compiles:
    def __init__(self, build: Path, folder: Path) -> None:
        self.tools, self.folder, self.runs = build / "tools", folder, 0

    def run(self, plant: str = "") -> Path:
        self.runs += 1
        output = self.folder / str(self.runs)
        command: list[str | Path] = [
            sys.executable,
            self.tools / "runsheet-torch",
            SUBJECTS / "planted.py",
        ]
        command += ["--dynamo=inductor", "--processes=1", "--profile-functions"]
        settings = os.environ | ({"PLANT": plant} if plant else {})
        subprocess.run(
            [*command, "--output-dirname", output],
            env=settings,
            check=True,
            stdout=subprocess.DEVNULL,
        )
        return output

    def compare(self, old: Path, new: Path) -> tuple[Row, Row]:
        """The rows of the compile's calls, and of its time."""
        keys = "first_python_calls", "torch_cold_compile_time_s"
        command: list[str | Path] = [self.tools / "runsheet", "compare", old, new, "--format=jsonl"]
        said = subprocess.run(
            [*command, "--key", ",".join(keys)], check=False, capture_output=True, text=True
        )
        calls, seconds = (
            next(row for row in rows_in(said.stdout) if row["key"] == key) for key in keys
        )
        print(calls["ratio"], calls["verdict"], calls["note"], seconds["ratio"], file=sys.stderr)
        return calls, seconds

    def plant_for(self, place: str, old: Path) -> str:
        rows = rows_in((old / "functions.jsonl").read_text())
        first = {row["name"]: row for row in rows if row["phase"] == "first_call"}
        wanted = RISE * first["the body"]["inclusive_calls"] / CALLS_FOR_A_LIST
        return f"{place} {round(wanted / first[place.replace(' ', '.')]['times_called'])}"

    def measure(self, trials: int) -> None:
        unchanged, planted, named = [], [], 0
        old = self.run()
        for number in range(trials):
            place = PLACES[number % len(PLACES)]
            planted.append(self.compare(old, self.run(self.plant_for(place, old))))
            cause = planted[-1][0]["note"].split()[0]
            named += cause.endswith(place.split()[1][-27:])
            new = self.run()
            unchanged.append(self.compare(old, new))
            old = new
        for what, pairs in ("unchanged", unchanged), ("planted", planted):
            for figure, rows in zip(("calls", "time"), zip(*pairs, strict=True), strict=True):
                changes = [100 * (row["ratio"] - 1) for row in rows]
                flagged = sum(row["verdict"] == "regression" for row in rows)
                span = f"{min(changes):+.3f}% to {max(changes):+.3f}%"
                print(f"{what}, by {figure}: a regression in {flagged} of {trials}; {span}")
        print(f"the right function first: {named} of {trials}")


def measure_callables(build: Path, trials: int) -> None:
    for percent in 0, 3:
        rows: list[Row] = []
        for number in range(trials):
            command: list[str | Path] = [
                sys.executable,
                SUBJECTS / "callables.py",
                str(number),
                str(percent),
            ]
            settings = os.environ | {"PYTHONPATH": str(build / "python")}
            rows += rows_in(subprocess.check_output(command, env=settings, text=True))
        ours = [sum(row["verdict"] == way for row in rows) for way in ("slower", "faster")]
        peers = [
            sum(way * (row["timeit"] - 1) > TIMEIT_THRESHOLD for row in rows) for way in (1, -1)
        ]
        seconds = [row["seconds"] for row in rows]
        print(f"{percent}% more, of {trials}: slower and faster by bench {ours}, by timeit {peers}")
        print(
            f"bench took: median {statistics.median(seconds):.2f} s, longest {max(seconds):.2f} s"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["compiles", "callables"])
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--trials", type=int, default=20)
    parser.add_argument("--idle", action="store_true", help="something else keeps a core busy")
    given = parser.parse_args()
    busy = None if given.idle else subprocess.Popen(["sha256sum", "/dev/zero"])
    try:
        if given.what == "callables":
            return measure_callables(given.build.resolve(), given.trials)
        with tempfile.TemporaryDirectory() as folder:
            Compiles(given.build.resolve(), Path(folder)).measure(given.trials)
    finally:
        if busy:
            busy.kill()


if __name__ == "__main__":
    main()
