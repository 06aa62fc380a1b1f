"""Timed runs that fill a dataclass, with the sampler and the files of runsheet's C++ library."""

from ._bench import bench
from ._comparison import Comparison, Speedup
from ._core import version as __version__
from ._load import load
from ._model import Model, axes
from ._result import Result
from ._state import State
from ._suite import Benchmark, Suite
from ._types import (
    Bytes,
    Counter,
    Distribution,
    Gauge,
    HigherIsBetter,
    Limit,
    Peak,
    Rate,
    Seconds,
    Traits,
    Unit,
)
from ._watch import watch

__all__ = [
    "Benchmark",
    "Bytes",
    "Comparison",
    "Counter",
    "Distribution",
    "Gauge",
    "HigherIsBetter",
    "Limit",
    "Model",
    "Peak",
    "Rate",
    "Result",
    "Seconds",
    "Speedup",
    "State",
    "Suite",
    "Traits",
    "Unit",
    "__version__",
    "axes",
    "bench",
    "load",
    "watch",
]
