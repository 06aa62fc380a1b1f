"""Traces that torch.profiler writes here, against what it prints for them."""

import collections
import time

import pytest
import torch
from torch.profiler import profile, record_function, schedule, tensorboard_trace_handler

torch.manual_seed(0)
MODEL = torch.nn.TransformerEncoderLayer(32, 4, 64, batch_first=True)
OPTIMIZER = torch.optim.Adam(MODEL.parameters())
X = torch.randn(4, 16, 32)


def train(stops_early=False):
    with record_function("forward"):
        loss = MODEL(X).square().mean()
    if not stops_early:
        loss.backward()
        OPTIMIZER.step()


def traced(path, step=train, steps=4, **options):
    plan = schedule(wait=0, warmup=1, active=steps, repeat=1)
    with profile(schedule=plan, acc_events=True, **options) as profiler:
        for _ in range(steps + 1):
            step()
            profiler.step()
    profiler.export_chrome_trace(path)
    return profiler


def assert_equals_what_it_prints(user, path, profiler):
    query = """select name, sum(calls) calls, sum(self_time_s) own, sum(total_time_s) total
               from operators group by 1"""
    ours = {row["name"]: row for row in user.ask("sql", query, path)}
    theirs = {row.key: row for row in profiler.key_averages()}
    assert len(theirs) > 30
    assert {name: row["calls"] for name, row in ours.items()} == {
        name: row.count for name, row in theirs.items()
    }
    for name, row in theirs.items():
        assert ours[name]["own"] == pytest.approx(row.self_cpu_time_total / 1e6, abs=1e-9), name
        assert ours[name]["total"] == pytest.approx(row.cpu_time_total / 1e6, abs=1e-9), name
    total = user.ask("sql", "select sum(total_op_cpu_time_s) t from samples", path)[0]["t"]
    own = [row.self_cpu_time_total for name, row in theirs.items() if name != "ProfilerStep*"]
    assert total == pytest.approx(sum(own) / 1e6, abs=1e-9)


@pytest.mark.parametrize("path", ["trace.json", "any name.pt.trace.json.gz"])
def test_steps_equal_what_torch_profiler_prints(user, path):
    profiler = traced(path, record_shapes=True, profile_memory=True)
    assert_equals_what_it_prints(user, path, profiler)
    (row,) = user.ask("sheet", ".")
    steps = [event.cpu_time_total for event in profiler.events() if event.name == "ProfilerStep*"]
    assert row["samples"] == len(steps) == 4
    assert row["mean_per_iter_time_s"] == pytest.approx(sum(steps) / 4e6, abs=1e-9)


@pytest.mark.parametrize("by_python", [False, True])
def test_a_trace_with_no_steps_is_one_sample(user, by_python):
    with profile(acc_events=True) as profiler:
        train()
    profiler.export_chrome_trace("whole", use_python_export=by_python)
    assert_equals_what_it_prints(user, "whole", profiler)
    assert user.ask("sheet", "whole")[0]["samples"] == 1


@pytest.mark.parametrize("ending", ["after a step", "within a step"])
def test_a_step_that_the_profiler_s_end_interrupts_is_left_out(user, ending):
    plan = schedule(wait=0, warmup=1, active=10)
    with profile(
        schedule=plan, on_trace_ready=tensorboard_trace_handler("logs"), acc_events=True
    ) as profiler:
        for _ in range(3):
            train()
            profiler.step()
        if ending == "within a step":
            train(stops_early=True)
    samples = user.ask("sql", "select * from samples", "logs")
    assert [sample["step_is_partial"] for sample in samples] == [0, 0, 1]
    (row,) = user.ask("sheet", "logs")
    assert row["min_per_iter_time_s"] == min(sample["per_iter_time_s"] for sample in samples[:2])


def test_python_s_functions_are_no_operators(user):
    traced("with.json", with_stack=True)
    traced("without.json")
    query = "select name, calls from operators where sample = 1"
    calls = [
        collections.Counter(map(str, user.ask("sql", query, name)))
        for name in ("with.json", "without.json")
    ]
    assert calls[0] == calls[1]


def test_compare_and_the_report_name_what_moved(user):
    class Wait(torch.autograd.Function):
        @staticmethod
        def forward(_, x):
            time.sleep(0.25)
            return x

    traced("before.json")
    traced("after.json.gz", lambda: (Wait.apply(X), train()))
    row = user.ask("compare", "before.json", "after.json.gz", status=1)[0]
    assert (row["key"], row["verdict"]) == ("per_iter_time_s", "regression")
    assert row["note"].startswith("Wait +2")
    page = user.run(
        "runsheet", "html", "after.json.gz", "--against", "before.json", "-o", "-"
    ).stdout
    assert row["note"] in page
