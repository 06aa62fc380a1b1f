"""The fixture `bench`, which pytest finds through the package's entry point."""

import os
from collections.abc import Callable
from typing import Any

import pytest

from . import _core
from ._axes import name_of
from ._bench import measure_here
from ._result import Result
from ._suite import Suite

RESULTS = pytest.StashKey[list[Result]]()
RUN = pytest.StashKey[str]()
TAKEN = pytest.StashKey[dict[str, str]]()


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
    """The workers of pytest-xdist share a run."""
    config.stash[RUN] = os.environ.get("PYTEST_XDIST_TESTRUNUID", _core.new_run_id())
    config.stash[RESULTS] = []
    config.stash[TAKEN] = {}


def pytest_terminal_summary(terminalreporter: Any, config: pytest.Config) -> None:
    if config.stash[RESULTS]:
        terminalreporter.section("runsheet")
        for result in config.stash[RESULTS]:
            terminalreporter.line(repr(result))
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


@pytest.fixture
def bench(request: pytest.FixtureRequest) -> Callable[..., Result]:
    """As `runsheet.bench`, but it writes its result, under the test's name and parameters."""
    config, test = request.config, request.node
    module = test.nodeid.partition("::")[0].removesuffix(".py")
    own_name = "/".join([*test.nodeid.partition("[")[0].split("::")[1:-1], test.originalname])
    folder = config.invocation_params.dir / config.getoption("runsheet_output_dirname")
    labels = dict(pair.partition("=")[::2] for pair in config.getoption("runsheet_label"))
    used: set[str] = set()

    def measure(function: Callable[..., object], /, *, name: str = "", **options: Any) -> Result:
        if name in used:
            raise ValueError("this test has called bench already; give each call its own name=")
        used.add(name)
        options = {"output_dirname": folder, "run_id": config.stash[RUN], **options}
        options["label"] = labels | options.get("label", {})
        whole_name = f"{own_name}/{name}" if name else own_name
        result = measure_here(
            Suite(module), whole_name, axes_of(test, config.stash[TAKEN]), function, **options
        )
        config.stash[RESULTS].append(result)
        return result

    return measure
