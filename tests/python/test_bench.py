import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Annotated

import pytest
import runsheet


def test_it_calls_the_body_as_often_as_it_says_and_writes_nothing(user):
    calls = []
    result = runsheet.bench(lambda: calls.append(time.sleep(0.002)), repeat=3, iterations_per_run=6)
    assert len(calls) == 1 + 3 * 6
    assert result.line["id"] == "bench/lambda"
    assert result.time == pytest.approx(sum(result.times) / 3, rel=1e-12)
    assert result.time >= 0.002
    assert result.gpu_time is None
    assert os.listdir() == []


def test_it_prints_as_text_and_as_html():
    result = runsheet.bench(list, name="<b>", repeat=2, gpu=True)
    assert repr(result).startswith("bench/<b>: time ")
    assert "<td>bench/&lt;b&gt;</td>" in result._repr_html_()
    assert result.gpu_time is not None or "not measured: total_cuda_time_s" in repr(result)


def test_set_up_is_outside_the_clock_and_gives_each_iteration_its_input():
    inputs = []
    assert (
        runsheet.bench(inputs.pop, set_up=lambda: inputs.append(1), repeat=3).line["iterations"]
        == 1
    )
    result = runsheet.bench(inputs.pop, set_up=lambda count: inputs.extend(range(count)), repeat=3)
    assert result.line["iterations"] > 1 and inputs == []


@pytest.mark.parametrize("error", [KeyError("k"), KeyboardInterrupt()])
def test_an_exception_passes_on_and_its_result_is_kept(user, error):
    def fail():
        raise error

    with pytest.raises(type(error)) as raised:
        runsheet.bench(fail, output_dirname="output", label={"commit": "abc"})
    assert raised.value is error
    (line,) = user.table()
    assert line["status"] == "error" and ", in fail\n" in line["error"]
    assert line["context"]["labels"]["commit"] == "abc"
    assert line["context"]["compiler"] == "Python " + sys.version.split()[0]


def test_a_flag_that_cannot_apply_is_refused():
    for flags, message in [
        ({"repeet": 2}, "--repeat"),
        ({"repeat": 0}, "--repeat takes a whole number"),
        ({"processes": 2}, "one process"),
        ({"profile_instructions": True}, "need a Suite"),
    ]:
        with pytest.raises(ValueError, match=message):
            runsheet.bench(list, **flags)
    with pytest.raises(TypeError, match="bench takes a function"):
        runsheet.bench([])

    async def waits():
        pass

    for lazy in waits, lambda: (yield), lambda: waits():
        with pytest.raises(ValueError, match="does not run it"):
            runsheet.bench(lazy)


def test_a_tracer_is_off_during_a_bench():
    def tracer(frame, event, argument):
        return None

    seen, before = set(), sys.gettrace()
    sys.settrace(tracer)
    try:
        runsheet.bench(lambda: seen.add(sys.gettrace()), repeat=2)
        assert sys.gettrace() is tracer
    finally:
        sys.settrace(before)
    assert seen == {None}


def test_a_disturbed_sample_is_in_no_figure():
    @dataclass
    class Heat:
        hot: Annotated[bool, runsheet.Traits("marks_disturbed")]
        mode: str

    def body(row: Heat):
        row.hot, row.mode = next(states)

    states = iter([(False, "first"), (False, "calm"), (True, "slow")])
    result = runsheet.bench(body, repeat=2, iterations_per_run=1)
    assert (result["hot"], result["mode"]) == (True, "calm")
    assert result.time == result.line["metrics"]["total_time_s"][0]
    states = iter([(True, "slow")] * 3)
    assert runsheet.bench(body, repeat=2, iterations_per_run=1)["total_time_s"] is None


def test_no_other_thread_can_measure_during_a_bench():
    with ThreadPoolExecutor() as pool, pytest.raises(RuntimeError, match="another thread"):
        runsheet.bench(lambda: pool.submit(runsheet.bench, list).result())


def test_a_watch_keeps_the_error_of_its_block(user):
    with pytest.raises(KeyError), runsheet.watch("part", output_dirname="output") as seen:
        with pytest.raises(AttributeError, match="once its block has ended"):
            print(seen.tables)
        raise KeyError("k")
    assert seen["torch_compiles"] == 0 and seen.time > 0 and seen.tables["graph_breaks"] == []
    assert seen.line["rounds"][0]["reference_time_s"] > 0
    assert [(line["id"], line["status"]) for line in user.table()] == [("watch/part", "error")]


def test_the_package_imports_no_pytorch(user):
    user.run(
        sys.executable,
        "-c",
        "import runsheet, sys; runsheet.bench(list, repeat=1); assert 'torch' not in sys.modules",
    )
