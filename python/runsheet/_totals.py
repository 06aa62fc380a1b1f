"""What the calls of one sample left in a member, by the rules of measure/totals/ for a struct."""

import copy
import math
from collections import defaultdict
from itertools import dropwhile
from typing import Any, NamedTuple

from ._schema import Member

# What a declared gauge begins with, to find out whether the body sets it.
GAUGE_MARK = -85


class Figure(NamedTuple):
    """As a `reading` is in C++."""

    value: Any
    span: tuple[float, float] | None = None
    is_untouched: bool = False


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


def stand_in_number(total: Any, calls: int, which: str) -> Any:
    if isinstance(total, int):
        one, rest = divmod(total, calls)
        one += rest != 0 and total > 0
    else:
        one, rest = total / calls, 0
    if which == "twice" or (which == "varied" and rest):
        return 2 * total
    return total if which == "all_calls" else one


class Total:
    """`held` has what the calls left in the member, and `start` is what the first found there."""

    def __init__(self, member: Member, held: list[Any], start: Any, calls: int) -> None:
        self.member, self.start, self.calls = member, start, calls
        held = [one for one in held if one is not None]
        if member.lasts and len(member.path) == 1:
            held = list(dropwhile(lambda one: one == start, held))
        elif member.lasts:  # A nested dataclass is made anew for each call.
            held = [one for one in held if one != start]
        self.held = held
        self.figure = self.fold(list(map(member.value_of, held)))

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

    def held_in(self, which: str) -> Any:
        """What the member holds in that stand-in for the sample's row."""
        member, value = self.member, self.figure.value
        if self.figure.is_untouched and which == "other_gauges":
            return member.from_number(0 if value == GAUGE_MARK else GAUGE_MARK)
        if member.lasts:
            return self.held[-1] if self.held else self.start
        if value is None:
            return None
        if member.is_distribution:
            return [one for call in self.held for one in call] * (
                1 + (which in ("varied", "twice"))
            )
        if member.kind == "tally":
            sums = copy.copy(self.start) if self.start is not None else {}
            sums.clear()
            for label, total in value.items():
                sums[label] = self.amount_in(which, total, self.calls)
            return sums
        if member.kind == "counter":
            return self.amount_in(which, value, self.calls)
        if member.kind == "gauge" and which in ("all_calls", "twice"):
            return self.amount_in(which, value * len(self.held), len(self.held))
        return member.from_number(value)

    def amount_in(self, which: str, total: Any, calls: int) -> Any:
        return self.member.from_number(stand_in_number(total, calls, which))
