"""What the calls of one sample left in a member, by the rules of measure/totals/ for a struct."""

import math
from collections import defaultdict
from itertools import dropwhile
from typing import Any, NamedTuple

from ._schema import Member


class Figure(NamedTuple):
    """As a `reading` is in C++."""

    value: Any
    span: tuple[float, float] | None = None
    is_untouched: bool = False
    held_at_first: float | None = None
    share_of_calls: float = 1


def span_of(values: list[Any]) -> tuple[float, float] | None:
    if any(map(math.isnan, values)):
        return math.nan, math.nan
    return (min(values), max(values)) if values else None


def sum_of(values: list[Any], parts: int = 1) -> Any:
    """Divided by `parts`. Floats that are all the same have exactly that as their mean."""
    total = sum(values)
    if isinstance(total, int):
        return total
    share = len(values) / parts
    return (
        total / parts
        if math.isnan(total)
        else min(max(total / parts, share * min(values)), share * max(values))
    )


class Total:
    """`held` has what the calls left in the member, and `start` is what the first found there."""

    def __init__(self, member: Member, held: list[Any], start: Any) -> None:
        self.member, self.start = member, start
        calls, held = len(held), [one for one in held if one is not None]
        self.held = list(dropwhile(lambda one: one == start, held)) if member.lasts else held
        self.figure = self.fold(list(map(member.value_of, self.held)))
        self.figure = self.figure._replace(share_of_calls=len(held) / calls)
        if self.figure.span and len(self.held) < len(held):
            self.figure = self.figure._replace(held_at_first=member.value_of(start))

    def fold(self, values: list[Any]) -> Figure:
        member = self.member
        has_limit = member.is_number and (member.least, member.most) != (None, None)
        span = span_of(values) if has_limit else None
        if member.lasts and not values:
            is_untouched = member.is_number and self.start is not None
            return Figure(member.value_of(self.start), None, is_untouched)
        if not values:
            return Figure(None)
        if member.lasts:
            return Figure(values[-1], span)
        if member.is_distribution:
            return Figure([one for call in values for one in call])
        if member.kind == "tally":
            by_label = defaultdict(list)
            for call in values:
                for label, amount in call.items():
                    by_label[label].append(amount)
            return Figure({label: sum_of(amounts) for label, amounts in by_label.items()})
        if member.kind == "peak":
            greatest = max((one for one in values if not math.isnan(one)), default=math.nan)
            return Figure(greatest, span if span and math.isnan(span[0]) else None)
        return Figure(sum_of(values, 1 if member.kind == "counter" else len(values)), span)
