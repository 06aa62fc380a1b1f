"""One of pytest's tests, as an experiment."""

import contextlib
from collections.abc import Mapping
from typing import Any

import pytest

from . import _core
from ._axes import name_of
from ._bench import Job, Taken
from ._comparison import Comparison
from ._errors import Refusal
from ._last_words import LastWords
from ._result import Result
from ._state import State
from ._suite import Function, Suite


def can_be_axis(value: object) -> bool:
    if isinstance(value, int):
        return abs(value) < 2**63
    name = name_of(value)
    return bool(name) and "<" not in str(name) and len(str(name)) <= 80


def axes_of(test: Any, taken: dict[str, str]) -> dict[str, list[Any]]:
    """Where the parameters' own names do not tell a case apart, pytest's id for it does.

    `taken` has the test that each list of names so far belongs to.
    """
    call = getattr(test, "callspec", None)
    if call is None:
        return {}
    axes = {name: [value] for name, value in call.params.items() if can_be_axis(value)}
    names = [str(name_of(value)).lower().removesuffix(".0") for (value,) in axes.values()]
    owner = taken.setdefault(repr((test.nodeid.partition("[")[0], names)), test.nodeid)
    if len(axes) < len(call.params) or owner != test.nodeid:
        axes["pytest_id"] = [call.id]
    return axes


class Case:
    """One test's results, which are written once it is known whether the test passed."""

    def __init__(self, test: Any, run: str, names: dict[str, str], last_words: LastWords) -> None:
        config = test.config
        self.module = test.nodeid.partition("::")[0].removesuffix(".py")
        self.name = "/".join([*test.nodeid.partition("[")[0].split("::")[1:-1], test.originalname])
        self.axes = axes_of(test, names)
        self.labels = dict(pair.partition("=")[::2] for pair in config.getoption("runsheet_label"))
        folder = config.invocation_params.dir / config.getoption("runsheet_output_dirname")
        self.flags = {"output_dirname": folder, "run_id": run}
        self.taken: dict[str, Taken] = {}
        self.shown: list[str] = []
        self.ending: pytest.TestReport | None = None  # The first stage that did not pass.
        self.last_words = last_words
        with contextlib.suppress(Exception):  # The same will keep the test from measuring.
            line = self.without_time("pytest ended during this test")["line"]
            last_words.leave(folder / "results.jsonl", line)

    def measure(
        self, work: Function | Mapping[str, Function], /, *, name: str = "", **options: Any
    ) -> Result | Comparison:
        if name in self.taken:
            raise ValueError("this test has called bench already; give each call its own name=")
        labels = self.labels | options.get("label", {})
        job = Job(work, **{**self.flags, **options, "label": labels})
        whole_name = f"{self.name}/{name}" if name else self.name
        self.taken[name] = job.measure(Suite(self.module), whole_name, self.axes)
        outcome = self.taken[name].outcome()
        self.shown.append(f"{whole_name}:\n{outcome!r}" if job.variants else repr(outcome))
        return outcome

    def without_time(self, why: str, is_skipped: bool = False) -> "_core.Report":
        def end(state: State, /, **at: object) -> None:
            if is_skipped:
                state.skip(why)
            raise Refusal(why)

        suite = Suite(self.module)
        suite.add(self.name, end, **self.axes)
        return suite._measure_here({**self.flags, "label": self.labels})[0]

    def write(self) -> None:
        """A test that ended before it measured anything gets a result that says so."""
        self.last_words.withdraw()
        why = why_ended(self.ending) if self.ending else None
        is_skipped = self.ending is not None and self.ending.skipped
        has_failed = why is not None and (not is_skipped or hasattr(self.ending, "wasxfail"))
        for taken in self.taken.values():
            taken.write(why if has_failed else None)
        if has_failed:
            self.shown.clear()
        if why is not None and not self.taken:
            self.without_time(why, is_skipped)["write"](None)


def why_ended(report: pytest.TestReport) -> str:
    if isinstance(report.longrepr, tuple):
        return str(report.longrepr[2]).removeprefix("Skipped: ")
    crash = getattr(report.longrepr, "reprcrash", None)
    first_line = str(getattr(crash, "message", "the test failed")).partition("\n")[0]
    return f"{first_line}\n{report.longreprtext}"
