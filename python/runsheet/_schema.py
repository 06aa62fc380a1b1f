"""A dataclass as a schema: its keys, by the rules for a C++ struct."""

import dataclasses
import enum
import functools
import operator
import types
import typing
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Annotated, Any, get_args, get_origin

from ._errors import Refusal
from ._types import Limit, Setting, Traits, Unit


@dataclass(frozen=True)
class Member:
    """One field or property, which gives one key, or a distribution's several."""

    name: str = ""
    unit: str = ""
    type: str = "real"
    kind: str = "gauge"
    higher_is_better: bool = False
    is_rate: bool = False
    is_distribution: bool = False
    traits: tuple[str, ...] = ()
    least: float | None = None
    most: float | None = None
    tick: float = 0
    is_derived: bool = False
    is_declared_gauge: bool = False
    plain: Callable[[Any], Any] = float
    from_number: Callable[[float], Any] = float
    path: tuple[str, ...] = ()
    owners: tuple[Any, ...] = ()  # The dataclass that has each name of the path.

    @property
    def is_number(self) -> bool:
        return self.type in ("integer", "real") and not self.is_distribution

    @property
    def lasts(self) -> bool:
        """Through a sample, where any other member begins anew in each call."""
        is_gauge = self.kind == "gauge" and not self.is_distribution
        return is_gauge and (self.is_declared_gauge or not self.is_number)

    @property
    def is_plain_float(self) -> bool:
        return self.kind == "gauge" and self.is_number and not self.is_declared_gauge

    def held_in(self, row: object) -> Any:
        for name in self.path:
            row = None if row is None else getattr(row, name)
        return row

    def put_in(self, row: object, held: Any) -> None:
        for name, inner in zip(self.path, self.owners[1:], strict=False):
            if getattr(row, name) is None:
                if held is None:
                    return
                object.__setattr__(row, name, maker_of(inner)())
            row = getattr(row, name)
        object.__setattr__(row, self.path[-1], held)

    def value_of(self, held: Any) -> Any:
        try:
            return None if held is None else self.plain(held)
        except (TypeError, ValueError, AttributeError) as error:
            raise Refusal(f"the metric {self.name} cannot hold {held!r:.80}: {error}") from None

    def value_in(self, row: object) -> Any:
        return self.value_of(self.held_in(row))


PLAIN = {
    int: Member(
        type="integer",
        kind="counter",
        plain=lambda value: int(operator.index(value)),
        from_number=round,
        tick=1,
    ),
    float: Member(),
    bool: Member(type="boolean", plain=bool),
    str: Member(type="text", plain=str),
    timedelta: Member(
        unit="s",
        kind="counter",
        plain=timedelta.total_seconds,
        tick=1e-6,
        from_number=lambda seconds: timedelta(seconds=seconds),
    ),
}


def without_none(hint: Any) -> Any:
    if get_origin(hint) not in (typing.Union, types.UnionType):
        return hint
    others = [part for part in get_args(hint) if part is not type(None)]
    return others[0] if len(others) == 1 else hint


def marked(member: Member, mark: Any) -> Member:
    """Marks that are not ours change nothing."""
    if isinstance(mark, Traits):
        return replace(member, traits=member.traits + mark.names)
    if isinstance(mark, Unit):
        return replace(member, unit=mark.name)
    if isinstance(mark, Limit):
        return replace(member, least=mark.at_least, most=mark.at_most)
    if not isinstance(mark, Setting):
        return member
    if member.type not in ("integer", "real") and mark.name != "higher_is_better":
        raise Refusal(f"the metric {member.name} is no number, so its kind cannot be chosen")
    changes: dict[str, Any] = {mark.name: mark.value}
    return replace(member, **changes)


def members_for(hint: Any, path: tuple[str, ...], is_derived: bool = False) -> list[Member]:
    """Empty for a type that is no metric. What a property gives is a gauge unless it says not."""
    hint = without_none(hint)
    origin, parts = get_origin(hint), get_args(hint)
    if origin is Annotated:
        is_spread = Setting("is_distribution", True) in parts
        found = members_for(get_args(parts[0])[0] if is_spread else parts[0], path, is_derived)
        if is_spread:
            found = [replace(one, plain=functools.partial(each_of, one.plain)) for one in found]
        if Unit("s") in parts and not is_derived:
            found = [replace(one, kind="counter") for one in found]
        return [functools.reduce(marked, parts[1:], member) for member in found]
    if isinstance(origin, type) and issubclass(origin, dict) and parts[0] is str:
        amounts = members_for((*parts, int)[1], path, is_derived)
        if len(amounts) != 1 or amounts[0].type not in ("integer", "real"):
            return []
        by_label = functools.partial(sums_of, amounts[0].plain)
        return [replace(amounts[0], type="tally", kind="tally", plain=by_label)]
    if isinstance(hint, type) and dataclasses.is_dataclass(hint):
        return [] if is_derived else list(members_within(hint, path))
    if isinstance(hint, type) and issubclass(hint, enum.Enum):
        member = Member(type="text", plain=operator.attrgetter("name"))
    elif hint in PLAIN:
        member = PLAIN[hint]
    else:
        return []
    kind = "gauge" if is_derived else member.kind
    return [replace(member, name="_".join(path), path=path, kind=kind, is_derived=is_derived)]


def each_of(plain: Callable[[Any], Any], values: Any) -> list[Any]:
    return list(map(plain, values))


def sums_of(plain: Callable[[Any], Any], amounts: Any) -> dict[str, Any]:
    return {str(label): plain(amount) for label, amount in amounts.items()}


def hints_of(owner: Any) -> dict[str, Any]:
    try:
        return typing.get_type_hints(owner, include_extras=True)
    except NameError as error:
        raise Refusal(f"cannot read the annotations of {owner!r:.80}: {error}") from None


def members_within(schema: type, path: tuple[str, ...]) -> Iterator[Member]:
    hints = hints_of(schema)
    for field in dataclasses.fields(schema):
        found = members_for(hints[field.name], (*path, field.name))
        if not found:
            raise Refusal(
                f"{schema.__name__}.{field.name} is no metric; make it a number, bool, str, "
                "timedelta, enum, dict of numbers, Distribution or another dataclass"
            )
        yield from (replace(one, owners=(schema, *one.owners)) for one in found)
    attributes = {name: held for base in schema.__mro__[::-1] for name, held in vars(base).items()}
    for name, held in attributes.items():
        if isinstance(held, property) and not name.startswith("_"):
            yield from members_for(hints_of(held.fget).get("return"), (*path, name), True)


@functools.cache
def members_of(schema: type) -> list[Member]:
    if not (isinstance(schema, type) and dataclasses.is_dataclass(schema)):
        raise Refusal(f"a schema is a dataclass, and {schema!r:.80} is not")
    return list(members_within(schema, ()))


@functools.cache
def maker_of(hint: Any) -> Callable[[], Any]:
    """Makes a value that is zero, empty or None, but for the fields that have a default."""
    if without_none(hint) is not hint:
        return lambda: None
    if isinstance(hint, type) and dataclasses.is_dataclass(hint):
        hints = typing.get_type_hints(hint)
        makers = {
            field.name: maker_of(hints[field.name])
            for field in dataclasses.fields(hint)
            if field.init and field.default is field.default_factory is dataclasses.MISSING
        }
        return lambda: hint(**{name: make() for name, make in makers.items()})
    if isinstance(hint, type) and issubclass(hint, enum.Enum):
        return lambda: next(iter(hint))
    if get_origin(hint) is defaultdict:
        return lambda: defaultdict(maker_of(get_args(hint)[1]))
    return typing.cast(Callable[[], Any], get_origin(hint) or hint)
