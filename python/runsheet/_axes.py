"""Python's values on an axis, which the harness holds as text."""

import enum
import numbers
from collections.abc import Callable, Iterable
from typing import Any

from . import _core
from ._errors import Refusal


def name_of(value: object) -> str | None:
    """How an id spells a value; None if its text would differ from one process to the next."""
    if isinstance(value, enum.Enum):
        return value.name
    if isinstance(value, tuple | list) and all(isinstance(part, int) for part in value):
        return "x".join(map(str, value))
    text = str(getattr(value, "__name__", value))
    if type(value).__module__ == "torch":
        text = text.removeprefix("torch.")
    return None if " at 0x" in text or "\n" in text else text


class Axis:
    """One axis of a benchmark: its Python values, and the names that ids give them."""

    def __init__(self, benchmark: _core.Benchmark, name: str, given: Iterable[Any]) -> None:
        if isinstance(given, str) or not isinstance(given, Iterable):
            raise Refusal(f"the axis {name} takes a list of values, such as [{given!r}]")
        self.values = list(given.values() if isinstance(given, dict) else given)
        self.names: list[Any] = list(given) if isinstance(given, dict) else self.values
        self.read = self._add(benchmark, name, isinstance(given, dict))

    def _add(self, to: _core.Benchmark, axis: str, is_named: bool) -> Callable[[str], Any]:
        def all_are(kind: type) -> bool:
            return not is_named and all(
                isinstance(value, kind)
                and not isinstance(value, enum.Enum)
                and isinstance(value, bool) == (kind is bool)
                for value in self.values
            )

        if all_are(bool):
            to.flag_axis(axis, self.values)
            return "true".__eq__
        if all_are(numbers.Integral):
            to.integer_axis(axis, list(map(int, self.values)))
            return int
        if all_are(numbers.Real):
            to.real_axis(axis, list(map(float, self.values)))
            return float
        if all_are(str):
            to.text_axis(axis, self.values, True)
            return str
        texts = [text for name in self.names if (text := name_of(name)) is not None]
        if len(texts) < len(self.names):
            raise Refusal(f"a value of the axis {axis} has no name; give a dict from name to value")
        to.text_axis(axis, texts, False)
        return dict(zip(texts, self.values, strict=True)).__getitem__

    def position_of(self, wanted: object) -> int | None:
        for listed in self.names, self.values:
            for position, value in enumerate(listed):
                if value is wanted or (
                    isinstance(value, str | float | int | tuple) and value == wanted
                ):
                    return position
        return None
