"""A body in Python, and the loop that gives each of its calls a fresh row."""

import dataclasses
import functools
import inspect
from collections.abc import Callable
from itertools import repeat
from typing import Any

from ._errors import Refusal
from ._schema import Member, hints_of, maker_of, members_of
from ._totals import GAUGE_MARK, Figure, Total


def required_parameters(function: Callable[..., object]) -> list[inspect.Parameter]:
    """Many built-in functions do not say, and are taken to have none."""
    try:
        listed = inspect.signature(function).parameters.values()
    except ValueError:
        return []
    variadic = inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD
    return [one for one in listed if one.default is one.empty and one.kind not in variadic]


def schema_taken_by(function: Callable[..., object], after: int = 0) -> type | None:
    """The dataclass that `function` takes after so many other arguments, if it takes more."""
    wanted = required_parameters(function)[after:]
    if not wanted:
        return None
    hint = wanted[0].annotation
    if isinstance(hint, str):
        hint = hints_of(getattr(function, "func", function)).get(wanted[0].name)
    if len(wanted) > 1 or not (isinstance(hint, type) and dataclasses.is_dataclass(hint)):
        raise Refusal(
            f"nothing can be passed for `{wanted[-1].name}`; bind arguments with a lambda, and "
            "annotate the one for metrics with its dataclass"
        )
    return hint


def schema_returned_by(function: Callable[..., object]) -> type | None:
    """A dataclass that is not all metrics, such as a model's output, is only the body's answer."""
    try:
        hint = hints_of(getattr(function, "func", function)).get("return")
        return hint if members_of(hint) else None
    except (Refusal, TypeError):
        return None


def takes_an_argument(function: Callable[..., object]) -> bool:
    try:
        inspect.signature(function).bind(None)
    except TypeError:
        return False
    except ValueError:
        pass
    return True


def refuse_lazy(returned: object) -> None:
    if inspect.iscoroutine(returned):
        returned.close()
    if (
        inspect.iscoroutine(returned)
        or inspect.isgenerator(returned)
        or inspect.isasyncgen(returned)
    ):
        raise Refusal(
            "calling a generator or an async function does not run it; "
            "measure `lambda: list(f())` or `lambda: loop.run_until_complete(f())`"
        )


def copied(member: Member, row: object) -> Any:
    held = member.held_in(row)
    return held.copy() if isinstance(held, dict | list) else held


def lines_that_keep(members: list[Member], is_returned: bool) -> list[str]:
    """Each appends what the call left in a member. What lasts is read once, after the last call."""
    lines = []
    for i, member in enumerate(members):
        is_nested = len(member.path) > 1
        if is_nested or member.is_distribution or member.kind == "tally":
            lines.append(f"kept{i}.append(copied(members[{i}], row))")
        elif is_returned or not member.lasts or (member.least, member.most) != (None, None):
            lines.append(f"kept{i}.append(row.{member.path[0]})")
    return lines


@functools.cache
def compiled_loop(lines: tuple[str, ...], names: tuple[str, ...]) -> Callable[..., None]:
    """Written out for its schema, since a loop over the members would cost several times more."""
    source = f"def loop(calls, {', '.join(names)}):\n  for _ in calls:\n    " + "\n    ".join(lines)
    scope: dict[str, Any] = {"copied": copied}
    exec(compile(source, "<the loop of runsheet>", "exec"), scope)
    loop: Callable[..., None] = scope["loop"]
    return loop


class SampleRow:
    """The row of one sample, and what each call left in it."""

    def __init__(self, schema: Any, is_returned: bool, marks_gauges: bool) -> None:
        self.members = members_of(schema)
        self.stored = [member for member in self.members if not member.is_derived]
        self.row, self.is_returned = maker_of(schema)(), is_returned
        # Of another row, since Python reads the fields more slowly once it has listed them.
        self.names = dir(maker_of(schema)())
        self.kept: list[list[Any]] = [[] for _ in self.stored]
        self.calls = 0
        self.given = {"row": self.row, "members": self.stored, "put": object.__setattr__}
        self.given |= {f"kept{i}": values for i, values in enumerate(self.kept)}
        lines = ["row = function()" if is_returned else "function(row)"]
        lines += lines_that_keep(self.stored, is_returned)
        if not is_returned:
            lines += self.lines_that_refresh(schema)
        self.loop = compiled_loop(tuple(lines), ("function", *self.given))
        for member in self.stored if marks_gauges else []:
            if member.lasts and member.is_number and member.held_in(self.row) is not None:
                member.put_in(self.row, member.from_number(GAUGE_MARK))
        self.starts = [copied(member, self.row) for member in self.stored]

    def lines_that_refresh(self, schema: Any) -> list[str]:
        """They change no object that the body has put in the row, which may be its library's."""
        lasting = {member.path for member in self.stored if member.lasts}
        lines = []
        for field in dataclasses.fields(schema):
            name, start = field.name, getattr(self.row, field.name)
            if (name,) in lasting:
                continue
            fresh = f"start_{name}"
            self.given[fresh] = start
            if isinstance(start, dict | list) and not start:
                lines.append(f"{fresh}.clear()")
            elif isinstance(start, dict | list):
                self.given[fresh], fresh = start.copy().copy, f"{fresh}()"
            elif dataclasses.is_dataclass(start) and start is not field.default:
                make, inner = field.default_factory, start.__class__
                self.given[fresh] = maker_of(inner) if make is dataclasses.MISSING else make
                fresh += "()"
            is_frozen = schema.__dataclass_params__.frozen
            lines.append(f"put(row, {name!r}, {fresh})" if is_frozen else f"row.{name} = {fresh}")
        return lines

    def repeat(self, function: Callable[..., object], calls: int) -> None:
        self.calls += calls
        self.loop(repeat(None, calls), function, *self.given.values())

    @functools.cached_property
    def totals(self) -> list[Total]:
        for name in getattr(self.row, "__dict__", {}).keys() - self.names:
            if not name.startswith("_"):
                raise Refusal(f"{type(self.row).__name__} has no field {name}, which the body set")
        return [
            Total(member, kept or [member.held_in(self.row)], start, self.calls)
            for member, kept, start in zip(self.stored, self.kept, self.starts, strict=True)
        ]

    def figures(self, stand_in: str) -> list[Figure]:
        """One for each member. Only those of derived members depend on the stand-in."""
        stored = iter(
            [total.figure if stand_in == "one_call" else Figure(None) for total in self.totals]
        )
        for total in self.totals if self.stored != self.members else []:
            total.member.put_in(self.row, total.held_in(stand_in))
        return [
            Figure(member.value_in(self.row)) if member.is_derived else next(stored)
            for member in self.members
        ]


class Body:
    """A function, and the row that it fills or returns, as the sampler drives them."""

    def __init__(self, function: Callable[..., object], schema: type | None) -> None:
        self.function = function
        taken = schema if schema and takes_an_argument(function) else schema_taken_by(function)
        self.schema = taken or schema or schema_returned_by(function)
        self.is_returned = taken is None
        self.members = members_of(self.schema) if self.schema else []
        self.was_called = False
        self.sample: SampleRow | None = None

    def begin_sample(self, marks_gauges: bool) -> None:
        if self.schema:
            self.sample = SampleRow(self.schema, self.is_returned, marks_gauges)

    def run(self, iterations: int) -> None:
        function = self.function if self.was_called else self.call_first
        if self.sample:
            return self.sample.repeat(function, iterations)
        # Four calls share the cost of each step of the loop.
        for _ in repeat(None, iterations // 4):
            function()
            function()
            function()
            function()
        for _ in repeat(None, iterations % 4):
            function()

    def call_first(self, *row: object) -> object:
        self.was_called = True
        returned = self.function(*row)
        refuse_lazy(returned)
        if self.schema and self.is_returned and not isinstance(returned, self.schema):
            raise Refusal(
                f"the body takes no {self.schema.__name__}, and returned {returned!r:.80}"
            )
        return returned

    def figures(self, stand_in: str) -> list[Figure]:
        return self.sample.figures(stand_in) if self.sample else []

    def calls(self) -> int:
        return self.sample.calls if self.sample else 0
