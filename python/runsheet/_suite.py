"""A named set of benchmarks, which the whole harness runs."""

import contextlib
import os
import signal
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NoReturn

from . import _core, _inputs
from ._axes import Axis
from ._errors import Refusal, Skipped
from ._flags import Flag, words_for
from ._state import State

Function = Callable[..., object]


class Benchmark:
    """What `Suite.add` gives. Each method returns it again."""

    def __init__(self, core: _core.Benchmark, axes: dict[str, Axis]) -> None:
        self._core = core
        self._axes = axes

    def baseline(self, axis: str, value: object) -> "Benchmark":
        """Runs the values of an axis in turn, and gives each its speedup over `value`."""
        position = self._axes[axis].position_of(value) if axis in self._axes else None
        if position is None:
            raise Refusal(f"the baseline {value!r} is on no axis named {axis}")
        self._core.baseline(axis, position)
        return self

    def fit(self, axis: str) -> "Benchmark":
        """Says how time grows with a numeric axis."""
        self._core.fit(axis)
        return self

    def timed_by(self, key: str) -> "Benchmark":
        """Takes a key of the body's seconds as the time, or `cuda_busy_time_s` for the GPU's."""
        self._core.timed_by(key)
        return self

    def iterations(self, count: int) -> "Benchmark":
        self._core.iterations(count)
        return self

    def time_budget(self, seconds: float) -> "Benchmark":
        self._core.time_budget(seconds)
        return self

    def timeout(self, seconds: float) -> "Benchmark":
        self._core.timeout(seconds)
        return self


class Suite:
    """A named set of benchmarks, which `main` runs with the harness's flags."""

    def __init__(self, name: str) -> None:
        self._core = _core.Suite(os.fsencode(name))
        self._offers_operators = False

    def add(self, name: str, function: Function, /, **axes: Iterable[Any]) -> Benchmark:
        """`function` gets a `State`, and each axis by keyword, for every combination of them."""
        declared: dict[str, Axis] = {}

        def run(state: _core.State) -> None:
            at = {key: axis.read(state.axis(key)) for key, axis in declared.items()}
            with contextlib.ExitStack() as stack, contextlib.suppress(Skipped):
                has_pytorch = "torch" in sys.modules
                if has_pytorch and not state.is_brief():
                    stack.callback(_core.CompileHooks(False).close)
                function(State(state), **at)
                if "torch" in sys.modules and not has_pytorch:
                    state.warn("PyTorch's keys and tables need `import torch` before the benchmark")

        core = self._core.add(os.fsencode(name), run)
        declared.update({key: Axis(core, key, values) for key, values in axes.items()})
        return Benchmark(core, declared)

    def benchmark(self, /, **axes: Iterable[Any]) -> Callable[[Function], Benchmark]:
        """A decorator that adds a function under its own name."""
        return lambda function: self.add(function.__name__, function, **axes)

    def flag(self, name: str, help: str, given: Callable[[], object]) -> None:
        """Adds a command-line flag. If it is given, `given` runs before any benchmark."""
        self._core.flag(name, help, given)

    def option(self, name: str, help: str, given: Callable[[str], object]) -> None:
        """As `flag`, for one that takes a value."""
        self._core.option(name, help, given)

    def after_flags(self, then: Callable[[], object]) -> None:
        """Runs `then` once all flags are read. It may add benchmarks."""
        self._core.after_flags(then)

    def label(self, name: str, value: object) -> None:
        """Adds a label to every result, unless `--label` gives that name."""
        self._core.label(name, os.fsencode(str(value)))

    def input(self, path: str | os.PathLike[str]) -> None:
        """Declares a file or folder. A run is not resumed once it has changed."""
        self._core.input_path(os.fsencode(path))

    def main(self, arguments: Sequence[str] | None = None) -> NoReturn:
        """Reads the flags, runs each round in a fresh copy of this program, and exits."""
        program = getattr(sys.modules["__main__"], "__file__", None)
        self._run(sys.argv[0], program, sys.argv[1:] if arguments is None else arguments)

    def _run(self, command: str, program: str | None, arguments: Sequence[str]) -> NoReturn:
        def declare_inputs() -> None:
            if _core.is_round():
                return
            for file in _inputs.files_of(program) if program else []:
                self.input(file)
            for name, value in _inputs.state_of_pytorch() if "torch" in sys.modules else []:
                self._core.input_value(os.fsencode(name), os.fsencode(value))

        if program is None and "--in-process" not in arguments and sys.argv[0] != "-c":
            raise Refusal(
                "Suite.main starts its program again, so it must be in a file; or use bench"
            )
        flags = self._with_pytorch(arguments)
        self.after_flags(declare_inputs)
        sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]
        # Python's handler would only raise KeyboardInterrupt once the harness had returned.
        if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
            signal.signal(signal.SIGINT, signal.SIG_DFL)
        sys.exit(self._core.main([os.fsencode(command), *flags]))

    def _measure_here(self, flags: Mapping[str, Flag]) -> list["_core.Report"]:
        words = self._with_pytorch(words_for(flags))
        with contextlib.ExitStack() as stack:
            if "torch" in sys.modules:  # Or each turn would put them in and take them out.
                stack.callback(_core.CompileHooks(False).close)
            return self._core.measure_here(words, flags.get("output_dirname") is not None)

    def _with_pytorch(self, arguments: Sequence[str]) -> list[bytes]:
        """Adds PyTorch's probes if the program has it, and returns the flags for the harness."""
        asked = set(arguments)

        def add_probes() -> None:
            has_pytorch = "torch" in sys.modules
            if has_pytorch:
                self._core.watch_compiles()
                self.label("torch", sys.modules["torch"].__version__)
            if "--profile-ops" in asked or (
                has_pytorch and asked & {"--profile-cuda-cpu", "--trace"}
            ):
                self._core.watch_operators("--trace" in asked)

        if not self._offers_operators:
            self._offers_operators = True
            help = "Add CPU time by PyTorch operator, as --profile-cuda-cpu and --trace do too"
            self.flag("--profile-ops", help, lambda: None)
        self.after_flags(add_probes)
        return list(map(os.fsencode, arguments))
