import collections
import enum
import functools
import itertools
import math
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Annotated

import pytest
import runsheet
from runsheet import Bytes, Seconds


class Plan(enum.Enum):
    plain = 0
    tiled = 1


@dataclass
class Link:
    packets: int
    sent: Bytes


@dataclass
class Step:
    total_tokens: int
    loss: float
    converged: bool
    note: str
    plan: Plan
    wait: Seconds
    pause: timedelta
    retries: int | None
    link: Link
    held: runsheet.Gauge[Bytes]
    energy: runsheet.Counter[float]
    depth: runsheet.Peak[int]
    hits: runsheet.HigherIsBetter[int]
    nodes: runsheet.Rate[int]
    kinds: dict[str, int] = field(default_factory=collections.Counter)
    pass_time: dict[str, Seconds] = field(default_factory=collections.Counter)
    latency: runsheet.Distribution[Seconds] = field(default_factory=list)
    block: runsheet.Distribution[Bytes] = field(default_factory=list)
    growth: Annotated[int, runsheet.Traits("depends_on_machine")] = 0

    @property
    def hit_rate(self) -> float:
        return self.hits / self.nodes

    @property
    def twice(self) -> Seconds:
        return 2 * self.wait

    @property
    def no_metric(self) -> list[int]:
        return []


def step(m: Step):
    m.total_tokens += 3
    m.loss, m.converged, m.note, m.plan = 0.25, True, "fine", Plan.tiled
    m.wait += 0.25
    m.pause += timedelta(seconds=0.5)
    m.link.packets += 1
    m.link.sent += 1024
    m.held = 64
    m.energy += 0.5
    m.depth = max(m.depth, 7)
    m.hits += 1
    m.nodes += 4
    m.kinds["fold"] += 1
    m.pass_time["fold"] += 0.125
    m.latency.append(0.5)
    m.block.append(32)


def once(function, **options):
    return runsheet.bench(function, repeat=2, iterations_per_run=4, **options)


def test_a_dataclass_gives_what_the_same_struct_does(user):
    user.run("twin", "--repeat=2", "--iterations-per-run=4")
    theirs, ours = user.table()[0], once(step).line
    assert len(ours["keys"]) == 33
    assert list(ours["keys"].items()) == list(theirs["keys"].items())
    for part in "missing", "pooled":
        assert ours[part] == theirs[part]
    measured = ("total_time_s", "per_iter_time_s", "total_cpu_time_s", "nodes_per_s")
    for part in "metrics", "first_call":
        for key in theirs[part].keys() - {*measured, "per_iter_cpu_time_s"}:
            assert ours[part][key] == theirs[part][key], key


def test_a_figure_follows_its_kind():
    result = once(step)
    keys = "total_tokens", "loss", "depth", "retries", "plan", "latency_p99_s", "hit_rate"
    assert [result[key] for key in keys] == [3, 0.25, 7, None, "tiled", 0.5, 0.25]
    assert (result["kinds"], result["pass_time_s"]) == ({"fold": 1}, {"fold": 0.125})
    with pytest.raises(KeyError, match="the keys are total_time_s"):
        result["tokens"]


@dataclass
class Small:
    count: Annotated[int, runsheet.Limit(at_most=2)] = 0
    ratio: float = 0


def test_a_limit_is_for_one_iteration():
    def add(amount):
        return once(lambda m: setattr(m, "count", m.count + amount), schema=Small)

    assert add(2)["count"] == 2
    with pytest.raises(RuntimeError, match="count is 3 for each iteration, and must be at most 2"):
        add(3)


def test_what_a_key_cannot_hold_is_refused_or_null():
    with pytest.raises(ValueError, match="the metric count cannot hold 0.5"):
        once(lambda m: setattr(m, "count", 0.5), schema=Small)
    result = once(lambda m: setattr(m, "ratio", float("nan")), schema=Small)
    assert result["ratio"] is None
    assert "NaN" in result.line["missing"]["ratio"]


def test_a_mistake_names_its_member():
    @dataclass
    class Listed:
        sizes: list[int]

    @dataclass
    class Twice:
        x: int
        total_x: int

    with pytest.raises(ValueError, match="Listed.sizes is no metric"):
        once(print, schema=Listed)
    with pytest.raises(ValueError, match="x and total_x would both be read as per_iter_x"):
        once(print, schema=Twice)
    with pytest.raises(ValueError, match="Small has no field cuont"):
        once(lambda m: setattr(m, "cuont", 1), schema=Small)
    with pytest.raises(ValueError, match="a schema is a dataclass"):
        once(print, schema=dict)
    with pytest.raises(ValueError, match="nothing can be passed for `x`"):
        once(lambda x: x)


def test_a_condition_that_would_be_summed_is_refused():
    @dataclass
    class Clock:
        mhz: Annotated[int, runsheet.Traits("describes_conditions")]

    def read(m: Clock):
        m.mhz = 1500

    with pytest.raises(ValueError, match="a trait of mhz does not suit its type"):
        once(read)


@dataclass
class Inner:
    depth: int
    held: runsheet.Gauge[int]


@dataclass
class Stats:
    flops: float
    nodes: runsheet.Rate[int]
    high_water: int
    ops: collections.Counter[str]
    sizes: runsheet.Distribution[int]
    inner: Inner
    least: int = 1000

    @property
    def area(self) -> int:
        return self.inner.depth**2


def fill(m: Stats):
    m.flops += 0.1
    m.nodes = 120
    m.high_water = max(m.high_water, 640)
    m.least = min(m.least, 3)
    m.ops["add"] = 2
    m.sizes.append(5)
    m.inner.depth += 7
    m.inner.held = 64


def made() -> Stats:
    return Stats(0.1, 120, 640, {"add": 2}, [5], Inner(7, 64), 3)


@pytest.mark.parametrize("iterations", [1, 7, 1000])
def test_a_member_holds_what_one_call_left_in_it(iterations):
    for body, schema in (fill, None), (made, None), (lambda: made(), Stats):
        result = runsheet.bench(body, schema=schema, repeat=2, iterations_per_run=iterations)
        keys = "flops", "nodes", "high_water", "least", "ops", "sizes_count", "inner_depth", "area"
        assert [result[key] for key in keys] == [0.1, 120, 640, 3, {"add": 2}, 1, 7, 49]
        assert result["inner_held"] == 64


def test_what_the_body_puts_in_the_row_is_left_as_it_is():
    theirs = made()

    def share(m: Stats):
        m.ops, m.sizes, m.inner = theirs.ops, theirs.sizes, theirs.inner

    assert once(share)["ops"] == {"add": 2}
    assert theirs == made()


def test_a_returned_dataclass_that_is_not_all_metrics_is_only_an_answer():
    @dataclass
    class Output:
        logits: list[float]

    def forward() -> Output:
        return Output([1.0])

    assert "logits" not in once(forward).line["keys"]


@dataclass
class Gauges:
    queue_len: runsheet.Gauge[int]
    error: runsheet.Gauge[float]
    depth: Annotated[float, runsheet.Limit(at_most=2)]

    @property
    def percent(self) -> float:
        return 100 * self.error


def test_a_declared_gauge_that_nothing_set_is_null():
    result = once(lambda m: setattr(m, "queue_len", 0), schema=Gauges)
    assert [result[key] for key in ("queue_len", "error", "percent")] == [0, None, None]


@pytest.mark.parametrize("once_in_a_while", [3, float("nan")])
def test_a_limit_holds_for_every_iteration(once_in_a_while):
    values = iter([0, 0, once_in_a_while] + [0] * 20)
    with pytest.raises(RuntimeError, match="depth is"):
        once(lambda m: setattr(m, "depth", next(values)), schema=Gauges)


def test_a_nested_gauge_lasts_through_the_sample():
    values = iter([5, 3, 2, 1, 0, 3, 2, 1, 0])
    assert (
        once(lambda m: setattr(m.inner, "held", next(values, 0)), schema=Stats)["inner_held"] == 0
    )


def test_a_returned_dataclass_is_never_made_by_the_harness():
    @dataclass(frozen=True)
    class Checked:
        size: int

        def __post_init__(self):
            assert self.size > 0

        @property
        def room(self) -> float:
            return 10 - self.size

    sizes = itertools.cycle([2, 3])
    assert once(lambda: Checked(next(sizes)), schema=Checked)["room"] == 7.5


def test_an_annotation_that_cannot_be_read_is_no_schema():
    class Model:
        layer: "NoSuch"  # noqa: F821

        def __call__(self, x):
            return x

    def forward() -> "enum.NoSuch":
        return None

    for body in functools.partial(Model(), 1), forward:
        assert once(body).line["status"] == "ok"


def test_a_property_may_raise_on_rows_that_no_call_left():
    @dataclass
    class Rare:
        p: float
        size: int
        cost: float | None

        @property
        def spread(self) -> float:
            return math.sqrt(self.p * (1 - self.p))

        @property
        def each(self) -> float | None:
            return None if self.cost is None else self.cost / self.size

    turns = itertools.cycle([True, False, False, False])

    def body(m: Rare):
        m.p = 0.5
        if next(turns):
            m.cost, m.size = 6.0, 3

    result = once(body)
    assert (result["spread"], result["each"]) == (0.5, 2)
