"""The fixture `bench`, which pytest finds through the package's entry point."""

import contextlib
import fcntl
from collections.abc import Callable, Generator, Iterator
from typing import Any

import pytest

from . import _core
from ._last_words import LastWords
from ._pytest_case import Case, axes_of

RUN = pytest.StashKey[str]()
TAKEN = pytest.StashKey[dict[str, str]]()
HAS_BENCHMARKS = pytest.StashKey[bool]()
CASE = pytest.StashKey[Case]()
LAST_WORDS = pytest.StashKey[LastWords]()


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
    config.stash[LAST_WORDS] = LastWords()
    config.add_cleanup(config.stash[LAST_WORDS].close)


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


def is_benchmark(test: pytest.Item) -> bool:
    """Another plugin, or the project, may have a fixture of that name, which may wrap ours."""
    defined = getattr(getattr(test, "_fixtureinfo", None), "name2fixturedefs", {}).get("bench", [])
    last = next((one for one in defined[::-1] if "bench" not in one.argnames), None)
    return last is not None and last.func.__module__ == __name__


@pytest.hookimpl(hookwrapper=True)
def pytest_make_collect_report(collector: pytest.Collector) -> Generator[None, Any, None]:
    """All cases claim their names here, so that none depends on which of them are run."""
    for found in (yield).get_result().result:
        if is_benchmark(found):
            axes_of(found, collector.config.stash[TAKEN])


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


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtest_setup(item: pytest.Item) -> Generator[None, Any, None]:
    if is_benchmark(item):
        case_of(item)
    yield


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, Any, None]:
    report = (yield).get_result()
    if CASE not in item.stash:
        return
    case = item.stash[CASE]
    if not report.passed and case.ending is None:
        case.ending = report
    if report.when != "teardown":
        return
    del item.stash[CASE]  # A plugin may run the test again.
    try:
        case.write()
    except Exception as error:  # From a hook, it would end the session.
        report.outcome, report.longrepr = "failed", f"runsheet wrote no result: {error}"
    place = item.session.items.index(item) if case.shown else 0
    report.runsheet_shown = [[[place, at], text] for at, text in enumerate(case.shown)]


def case_of(test: Any) -> Case:
    if CASE not in test.stash:
        stash = test.config.stash
        test.stash[CASE] = Case(test, stash[RUN], stash[TAKEN], stash[LAST_WORDS])
    case: Case = test.stash[CASE]
    return case


@pytest.fixture
def bench(request: pytest.FixtureRequest) -> Callable[..., Any]:
    """As `runsheet.bench`, but it writes its result, under the test's name and parameters."""
    return case_of(request.node).measure
