"""The annotations that give a dataclass's fields their units and kinds."""

from dataclasses import dataclass
from typing import Annotated, TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Unit:
    """Ends the key, as in `Annotated[float, Unit("joules")]`."""

    name: str


@dataclass(frozen=True)
class Limit:
    """An iteration outside these bounds fails its experiment."""

    at_least: float | None = None
    at_most: float | None = None


@dataclass(frozen=True, init=False)
class Traits:
    """Says how a key is compared, as in `Annotated[int, Traits("depends_on_machine")]`."""

    names: tuple[str, ...]

    def __init__(self, *names: str) -> None:
        object.__setattr__(self, "names", names)


@dataclass(frozen=True)
class Setting:
    """Sets one attribute of a `Member`."""

    name: str
    value: object


Seconds = Annotated[float, Unit("s")]
Bytes = Annotated[int, Unit("bytes")]
Counter = Annotated[T, Setting("kind", "counter")]
Gauge = Annotated[T, Setting("kind", "gauge"), Setting("is_declared_gauge", True)]
Peak = Annotated[T, Setting("kind", "peak")]
Rate = Annotated[T, Setting("kind", "counter"), Setting("is_rate", True)]
HigherIsBetter = Annotated[T, Setting("higher_is_better", True)]
Distribution = Annotated[list[T], Setting("is_distribution", True)]
