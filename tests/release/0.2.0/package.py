"""Each name of the Python package, as a program would use it. It runs in an empty folder."""

import sys
from dataclasses import dataclass
from typing import Annotated

import runsheet


@dataclass
class Work:
    work: runsheet.Seconds
    read: runsheet.Bytes
    energy: Annotated[runsheet.Counter[float], runsheet.Unit("joules")]
    held: runsheet.Gauge[int]
    depth: runsheet.Peak[int]
    nodes: runsheet.Rate[int]
    hits: runsheet.HigherIsBetter[int]
    sizes: runsheet.Distribution[int]
    misses: Annotated[
        int, runsheet.Limit(at_least=0, at_most=0), runsheet.Traits("repeats_exactly")
    ]


@dataclass
class Summary:
    answer: float


def body(m: Work):
    m.work += 0.5
    m.read += 8
    m.energy += 2
    m.held = m.depth = 3
    m.nodes += 1
    m.sizes.append(4)


def run_suite():
    suite = runsheet.Suite("package")

    @suite.benchmark(size=[1, 2, 4], by={"first": body, "second": body})
    def whole(state: runsheet.State, size, by):
        state.check(lambda: True)
        state.before_each_sample(lambda count: None)
        state.after_each_sample(lambda: None)
        state.items_per_iteration(size)
        state.bytes_per_iteration(size)
        state.label("note", "made up")
        state.warn("made up")
        state.measure(by, Work)
        state.report(Summary(42))

    assert isinstance(whole, runsheet.Benchmark)
    whole.baseline("by", "first").fit("size").timed_by("work_s")
    whole.iterations(2).time_budget(1).timeout(60)
    suite.add("absent", lambda state: state.skip("made up"))
    suite.flag("--quick", "A flag", lambda: suite.label("quick", 1))
    suite.option("--data", "An option", suite.input)
    suite.after_flags(lambda: None)
    suite.main()


def check():
    results = runsheet.load("output")["results"]
    assert sorted(results["status"]) == ["ok"] * 6 + ["skipped"]
    assert set(results["median_per_iter_energy_joules"]) == {2, None}

    result = runsheet.bench(
        lambda m: body(m), name="n", gpu=False, schema=Work, set_up=lambda: None, repeat=2
    )
    assert isinstance(result, runsheet.Result) and result.line["id"] == "bench/n"
    assert result.time > 0 and len(result.times) == 2 and result.gpu_time is None
    assert [result[key] for key in ("work_s", "read_bytes", "held", "sizes_max")] == [0.5, 8, 3, 4]

    with runsheet.watch("w", output_dirname="watched", label={"commit": "abc"}) as seen:
        pass
    assert seen["torch_graph_breaks"] == 0 and seen.tables["graph_breaks"] == []

    @runsheet.axes(batch=[1])
    def model(batch):
        steps = {"train_step": None, "eval_step": None}
        return runsheet.Model(abs, args=(batch,), kwargs={}, compile={}, keep_modes=True, **steps)

    assert model(batch=1).args == (1,) and runsheet.__version__


check() if sys.argv[1:] == ["check"] else run_suite()
