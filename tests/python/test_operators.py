import json
from pathlib import Path

import pytest
import runsheet
import torch

X = torch.ones(64, 64)


def profiled(body, **flags):
    return runsheet.bench(body, name="body", repeat=5, iterations_per_run=3, **flags)


def test_totals_are_those_of_torch_profiler_and_the_timed_pass_is_not_profiled(user):
    profiling = []

    def body():
        profiling.append(torch.autograd._profiler_enabled())
        return (X @ X).relu()

    result = profiled(body, trace=True, output_dirname="output")
    assert profiling == [False] * (1 + 15 + 3) + [True] * 3
    assert list(result.line["passes"]) == ["untraced", "timeline", "operators", "reported"]
    with torch.profiler.profile(acc_events=True) as peer:
        for _ in range(3):
            body()
    first = {row["name"]: row for row in user.table("operators") if row["sample"] == 0}
    assert {name: row["calls"] for name, row in first.items()} == {
        row.key: row.count for row in peer.key_averages()
    }

    # The trace is torch.profiler's own account of that same sample.
    events = json.loads(Path("output", result["operator_trace"]).read_text())["traceEvents"]
    outermost = [
        event["dur"] for event in events if event.get("name") in ("aten::matmul", "aten::relu")
    ]
    total = result.line["metrics"]["total_op_cpu_time_s"][0]
    assert total == pytest.approx(sum(outermost) / 1e6, rel=1e-3)
    for name in "aten::matmul", "aten::relu":
        traced = sum(event["dur"] for event in events if event.get("name") == name)
        assert first[name]["total_time_s"] == pytest.approx(traced / 1e6, rel=1e-3)


def test_a_run_starts_torch_profiler_once(monkeypatch):
    starts = []
    start = torch.profiler.profile.start
    monkeypatch.setattr(torch.profiler.profile, "start", lambda self: starts.append(start(self)))
    result = runsheet.bench(X.relu, profile_ops=True)
    assert len(starts) == 1
    assert result.line["passes"]["operators"]["iterations"] > 1


def test_a_run_s_own_traces_are_no_results(user):
    profiled(X.relu, trace=True, output_dirname="output")
    assert [row["id"] for row in user.ask("sheet", "output")] == ["bench/body"]


def test_compare_names_the_operator_that_moved(user):
    large = torch.ones(300, 300)
    profiled(X.relu, profile_cuda_cpu=True, output_dirname="old")
    profiled(lambda: (X.relu(), large @ large), profile_ops=True, output_dirname="new")
    # Threads that shared their CPUs with other tests leave it inconclusive.
    rows = user.ask("compare", "old", "new", "--key=per_iter_time_s", status=(1, 3))
    assert "aten::mm +" in rows[0]["note"] and "(new)" in rows[0]["note"]


def test_within_another_profiler_the_total_is_null_with_the_reason():
    with torch.profiler.profile(acc_events=True):
        result = profiled(X.relu, profile_ops=True)
    assert result["total_op_cpu_time_s"] is None
    assert "running already" in result.line["missing"]["total_op_cpu_time_s"]
