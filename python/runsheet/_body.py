"""A body in Python, and the loop that gives each of its calls a fresh row."""

import copy
import dataclasses
import functools
import inspect
from collections.abc import Callable, Iterator
from itertools import repeat
from typing import Any

from ._errors import Refusal
from ._schema import Member, hints_of, maker_of, members_of
from ._totals import Figure, Total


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
    named = getattr(function, "func", function)
    try:
        hint = hints_of(named).get("return") if inspect.isroutine(named) else None
        return hint if members_of(hint) else None
    except Exception:  # An annotation is any expression, and may not have been meant to be run.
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


def lines_that_keep(members: list[Member], is_returned: bool) -> Iterator[str]:
    """Each appends what the call left in a member. What lasts is read once, after the last call."""
    for i, member in enumerate(members):
        if len(member.path) > 1 or member.is_distribution or member.kind == "tally":
            yield f"kept{i}.append(copied(members[{i}], row))"
        elif is_returned or not member.lasts or (member.least, member.most) != (None, None):
            yield f"kept{i}.append(row.{member.path[0]})"


@functools.cache
def compiled_loop(lines: tuple[str, ...], names: tuple[str, ...]) -> Callable[..., Any]:
    """Written out for its schema, since a loop over the members would cost several times more."""
    source = "\n    ".join([f"def loop(calls, {', '.join(names)}):\n  for _ in calls:", *lines])
    source += "\n  return row"
    scope: dict[str, Any] = {"copied": copied, "__name__": __name__}
    exec(compile(source, f"<a loop of {__file__}>", "exec"), scope)
    loop: Callable[..., Any] = scope["loop"]
    return loop


class SampleRow:
    """The row of one sample, and what each call left in it."""

    def __init__(self, schema: Any, is_returned: bool, marks: dict[int, float]) -> None:
        self.members = members_of(schema)
        self.stored = [member for member in self.members if not member.is_derived]
        self.row = None if is_returned else maker_of(schema)()
        # Of another row, since Python reads the fields more slowly once it has listed them.
        self.names = None if is_returned else dir(maker_of(schema)())
        self.are_doubled = False
        self.kept: list[list[Any]] = [[] for _ in self.stored]
        self.given: dict[str, Any] = {"members": self.stored, "put": object.__setattr__}
        self.given |= {f"kept{i}": values for i, values in enumerate(self.kept)}
        lines = ["row = function()" if is_returned else "function(row)"]
        lines += lines_that_keep(self.stored, is_returned)
        if not is_returned:
            lines += self.lines_that_refresh(self.row, "row", ())
        self.loop = compiled_loop(tuple(lines), ("function", "row", *self.given))
        for position, value in marks.items():
            self.put(position, "", value)
        self.starts = [copied(member, self.row) for member in self.stored]

    def name_for(self, value: object) -> str:
        name = f"given{len(self.given)}"
        self.given[name] = value
        return name

    def lines_that_refresh(self, own: Any, called: str, path: tuple[str, ...]) -> Iterator[str]:
        """They change no object that the body has put in the row, which may be its library's."""
        lasting = {member.path: i for i, member in enumerate(self.stored) if member.lasts}
        for field in dataclasses.fields(own):
            start, inner = getattr(own, field.name), (*path, field.name)
            fresh = self.name_for(start)
            if inner in lasting and not path:
                continue
            if inner in lasting:
                fresh = f"kept{lasting[inner]}[-1]"
            elif isinstance(start, dict | list) and not start:
                yield f"{fresh}.clear()"
            elif isinstance(start, dict | list):
                fresh = f"{self.name_for(start.copy())}.copy()"
            elif dataclasses.is_dataclass(start):
                start = copy.deepcopy(start)  # It may be a default that all rows share.
                object.__setattr__(own, field.name, start)
                fresh = self.name_for(start)
                yield from self.lines_that_refresh(start, fresh, inner)
            is_frozen = own.__dataclass_params__.frozen
            yield (
                f"put({called}, {field.name!r}, {fresh})"
                if is_frozen
                else f"{called}.{field.name} = {fresh}"
            )

    def repeat(self, function: Callable[..., object], calls: int) -> None:
        self.row = self.loop(repeat(None, calls), function, self.row, *self.given.values())

    @functools.cached_property
    def totals(self) -> list[Total]:
        for name in getattr(self.row, "__dict__", {}).keys() - self.names if self.names else ():
            if not name.startswith("_"):
                raise Refusal(f"{type(self.row).__name__} has no field {name}, which the body set")
        return [
            Total(member, kept or [member.held_in(self.row)], start)
            for member, kept, start in zip(self.stored, self.kept, self.starts, strict=True)
        ]

    def figures(self) -> list[Figure]:
        """One for each member. That of a derived one is left for the harness to fill."""
        stored = (total.figure for total in self.totals)
        return [Figure(None) if member.is_derived else next(stored) for member in self.members]

    def ready_for_trials(self) -> None:
        """From here on this is a `trial_row`, as in C++."""
        totals = self.totals
        if self.names is None:  # The row that the body returned may be its library's.
            self.row = copy.deepcopy(self.row)
        for total in totals:
            member = total.member
            if member.is_distribution and total.held:
                member.put_in(self.row, [one for call in total.held for one in call])
            elif member.kind == "tally" and total.held:
                empty = copy.copy(total.held[-1])
                empty.clear()
                member.put_in(self.row, empty)
            elif member.lasts and total.held:
                member.put_in(self.row, total.held[-1])

    def put(self, position: int, label: str, value: float) -> float:
        member = self.members[position]
        if member.kind == "tally":
            member.held_in(self.row)[label] = member.from_number(value)
        elif not member.is_distribution:
            member.put_in(self.row, member.from_number(value))
        return value

    def double_spreads(self, twice: bool) -> None:
        if twice != self.are_doubled:
            self.are_doubled = twice
            for member in self.stored:
                if member.is_distribution and (held := member.held_in(self.row)):
                    member.put_in(self.row, 2 * held if twice else held[: len(held) // 2])

    def derived(self, position: int, is_trial: bool) -> list[Any]:
        """Its value, or in a trial nothing where it raises."""
        try:
            return [self.members[position].value_in(self.row)]
        except Exception:
            if not is_trial:
                raise
            return []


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

    def begin_sample(self, marks: dict[int, float]) -> SampleRow | None:
        if self.schema:
            self.sample = SampleRow(self.schema, self.is_returned, marks)
        return self.sample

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

    def answer(self) -> object:
        """Of one call, outside any sample."""
        takes_row = self.schema and not self.is_returned
        return self.call_first(*[maker_of(self.schema)()] if takes_row else [])

    def call_first(self, *row: object) -> object:
        self.was_called = True
        returned = self.function(*row)
        refuse_lazy(returned)
        if self.schema and self.is_returned and not isinstance(returned, self.schema):
            raise Refusal(
                f"the body takes no {self.schema.__name__}, and returned {returned!r:.80}"
            )
        return returned
