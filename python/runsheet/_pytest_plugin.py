"""The fixture `bench`, which pytest finds through the package's entry point."""

import contextlib
import fcntl
from collections.abc import Callable, Generator, Iterator, Mapping
from typing import Any

import pytest

from . import _core
from ._axes import name_of
from ._bench import Job, Taken
from ._comparison import Comparison
from ._errors import Refusal
from ._result import Result
from ._state import State
from ._suite import Function, Suite

RUN = pytest.StashKey[str]()
TAKEN = pytest.StashKey[dict[str, str]]()
HAS_BENCHMARKS = pytest.StashKey[bool]()
CASE = pytest.StashKey["Case"]()


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("runsheet")
    group.addoption(
        "--runsheet-output-dirname",
        default="output",
        metavar="FOLDER",
        help="where the fixture bench writes [output]",
    )
    group.addoption(
        "--runsheet-label",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="add a label to each result",
    )


def pytest_configure(config: pytest.Config) -> None:
    """The workers of pytest-xdist share the run of the process that started them."""
    config.stash[RUN] = getattr(config, "workerinput", {}).get("runsheet_run", _core.new_run_id())
    config.stash[TAKEN] = {}


@pytest.hookimpl(optionalhook=True)
def pytest_configure_node(node: Any) -> None:
    node.workerinput["runsheet_run"] = node.config.stash[RUN]


def pytest_terminal_summary(terminalreporter: Any, config: pytest.Config) -> None:
    reports = [report for group in terminalreporter.stats.values() for report in group]
    if shown := sorted(one for report in reports for one in getattr(report, "runsheet_shown", [])):
        terminalreporter.section("runsheet")
        for _, text in shown:
            terminalreporter.line(text)
        folder = config.getoption("runsheet_output_dirname")
        terminalreporter.line(f"Run {config.stash[RUN]} is in {folder}")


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


def is_benchmark(test: pytest.Item) -> bool:
    """Another plugin, or the project, may have a fixture of that name, which may wrap ours."""
    defined = getattr(getattr(test, "_fixtureinfo", None), "name2fixturedefs", {}).get("bench", [])
    last = next((one for one in defined[::-1] if "bench" not in one.argnames), None)
    return last is not None and last.func.__module__ == __name__


def pytest_collection_finish(session: pytest.Session) -> None:
    session.config.stash[HAS_BENCHMARKS] = any(map(is_benchmark, session.items))


@contextlib.contextmanager
def turn_of(test: Any) -> Iterator[None]:
    """Under pytest-xdist, a benchmark waits until no other worker is in a test."""
    config = test.config
    if not (hasattr(config, "workerinput") and config.stash.get(HAS_BENCHMARKS, False)):
        yield
        return
    # Each worker's temporary folder is in one that they share.
    with open(config._tmp_path_factory.getbasetemp().parent / "runsheet.lock", "a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX if is_benchmark(test) else fcntl.LOCK_SH)
        try:
            yield
        finally:
            fcntl.flock(lock, fcntl.LOCK_UN)  # A child that the test forked may have it open too.


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtest_protocol(item: pytest.Item) -> Generator[None, Any, None]:
    with turn_of(item):
        yield


class Case:
    """One test's results, which are written once it is known whether the test passed."""

    def __init__(self, test: Any) -> None:
        config = test.config
        self.module = test.nodeid.partition("::")[0].removesuffix(".py")
        self.name = "/".join([*test.nodeid.partition("[")[0].split("::")[1:-1], test.originalname])
        self.axes = axes_of(test, config.stash[TAKEN])
        self.labels = dict(pair.partition("=")[::2] for pair in config.getoption("runsheet_label"))
        folder = config.invocation_params.dir / config.getoption("runsheet_output_dirname")
        self.flags = {"output_dirname": folder, "run_id": config.stash[RUN]}
        self.taken: dict[str, Taken] = {}
        self.shown: list[str] = []
        self.ending: pytest.TestReport | None = None  # The first stage that did not pass.

    def measure(
        self, work: Function | Mapping[str, Function], /, *, name: str = "", **options: Any
    ) -> Result | Comparison:
        if name in self.taken:
            raise ValueError("this test has called bench already; give each call its own name=")
        job = Job(
            work, **{**self.flags, **options, "label": self.labels | options.get("label", {})}
        )
        whole_name = f"{self.name}/{name}" if name else self.name
        self.taken[name] = job.measure(Suite(self.module), whole_name, self.axes)
        outcome = self.taken[name].outcome()
        self.shown.append(f"{whole_name}:\n{outcome!r}" if job.variants else repr(outcome))
        return outcome

    def why_ended(self) -> str | None:
        if self.ending is None:
            return None
        if isinstance(self.ending.longrepr, tuple):
            return str(self.ending.longrepr[2]).removeprefix("Skipped: ")
        crash = getattr(self.ending.longrepr, "reprcrash", None)
        first_line = str(getattr(crash, "message", "the test failed")).partition("\n")[0]
        return f"{first_line}\n{self.ending.longreprtext}"

    def write(self) -> None:
        """A test that ended before it measured anything gets a result that says so."""
        why, is_skipped = self.why_ended(), self.ending is not None and self.ending.skipped
        has_failed = self.ending is not None and (
            not is_skipped or hasattr(self.ending, "wasxfail")
        )
        for taken in self.taken.values():
            taken.write(why if has_failed else None)
        if has_failed:
            self.shown.clear()
        if why is None or self.taken:
            return

        def end(state: State, /, **at: object) -> None:
            if is_skipped:
                state.skip(why)
            raise Refusal(why)

        suite = Suite(self.module)
        suite.add(self.name, end, **self.axes)
        (report,) = suite._measure_here({**self.flags, "label": self.labels})
        report["write"](None)


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, Any, None]:
    report = (yield).get_result()
    if not is_benchmark(item) and CASE not in item.stash:
        return
    case = case_of(item)
    if not report.passed and case.ending is None:
        case.ending = report
    if report.when == "teardown":
        del item.stash[CASE]  # A plugin may run the test again.
        case.write()
        place = item.session.items.index(item) if case.shown else 0
        report.runsheet_shown = [[[place, at], text] for at, text in enumerate(case.shown)]


def case_of(test: Any) -> Case:
    if CASE not in test.stash:
        test.stash[CASE] = Case(test)
    case: Case = test.stash[CASE]
    return case


@pytest.fixture
def bench(request: pytest.FixtureRequest) -> Callable[..., Any]:
    """As `runsheet.bench`, but it writes its result, under the test's name and parameters."""
    return case_of(request.node).measure
