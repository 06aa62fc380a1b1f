"""One experiment, as its benchmark sees it."""

import contextlib
import sys
from collections.abc import Callable, Iterator
from typing import NoReturn

from . import _core
from ._body import Body, required_parameters
from ._errors import Skipped
from ._schema import members_of
from ._totals import Figure


@contextlib.contextmanager
def untraced() -> Iterator[None]:
    """A coverage tool or a debugger makes each line of Python several times slower."""
    tracer = sys.gettrace()
    sys.settrace(None)
    try:
        yield
    finally:
        sys.settrace(tracer)


class State:
    """The harness makes these. Only `measure` is timed."""

    def __init__(self, core: _core.State) -> None:
        self._core = core

    def measure(self, body: Callable[..., object], schema: type | None = None) -> None:
        """Samples `body`. Call it exactly once.

        The body may take a dataclass to fill, or return one. For a lambda, name that as `schema`.
        """
        with untraced():
            self._core.measure(Body(body, schema))

    def check(self, is_right: Callable[[], object]) -> None:
        """Runs untimed after each sample. To return a false value, other than None, or to raise
        makes the experiment an error that keeps no time. Call it before `measure`."""
        self._core.check(lambda: (answer := is_right()) is None or bool(answer))

    def before_each_sample(self, set_up: Callable[[], object] | Callable[[int], object]) -> None:
        """Runs untimed. It may take the number of iterations; if not, a sample is one iteration."""
        self._core.before_each_sample(set_up, bool(required_parameters(set_up)))

    def after_each_sample(self, tear_down: Callable[[], object]) -> None:
        self._core.after_each_sample(tear_down)

    def report(self, row: object) -> None:
        """Adds a dataclass of metrics that are worked out once. They count as one iteration's."""
        schema: type = type(row)
        members = members_of(schema)
        self._core.report(members, [Figure(member.value_in(row)) for member in members])

    def items_per_iteration(self, count: float) -> None:
        """Adds the key `items_per_s`."""
        self._core.items_per_iteration(count)

    def bytes_per_iteration(self, count: float) -> None:
        """Adds the key `bytes_per_s`."""
        self._core.bytes_per_iteration(count)

    def label(self, name: str, value: object) -> None:
        self._core.label(name, str(value))

    def warn(self, text: str) -> None:
        self._core.warn(text)

    def skip(self, why: str) -> NoReturn:
        """Leaves the benchmark, and gives the experiment the status `skipped`."""
        self._core.skip(why)
        raise Skipped(why)
