"""The diagnosis of a real PyTorch, live and from its log."""

import shutil
import sys
from pathlib import Path

import breaks
import pytest
import runsheet
import torch

SITES = {(5, "helper"), (11, "f"), (13, "f"), (19, "looping")}


def test_a_watch_has_a_row_for_each_break_with_its_place():
    with runsheet.watch() as outer, runsheet.watch() as seen:
        breaks.work("eager")
    rows = seen.tables["graph_breaks"]
    assert {(row["line"], row["function"]) for row in rows} == SITES
    assert {row["file"] for row in rows} == {breaks.__file__}
    assert seen["torch_graph_breaks"] == outer["torch_graph_breaks"] == len(rows) == 5
    assert outer.tables["graph_breaks"] == rows
    reasons = {row["line"]: row["reason"] for row in rows}
    assert "`print`" in reasons[5] and "\n" not in "".join(reasons.values())
    assert reasons[11].startswith("Data-dependent branching: ")
    assert reasons[19].endswith("Then: graph break in loop")
    assert "in work\n" in rows[0]["stack"] and rows[0]["stack"].rstrip("~^ \n").endswith(
        'print(end="")'
    )
    assert seen["torch_compiles"] == len(seen.tables["compiles"])


def test_a_script_its_log_and_a_warm_cache_get_the_same_diagnosis(user, monkeypatch):
    shutil.copy(breaks.__file__, ".")
    monkeypatch.setenv("TORCH_TRACE", "trace")
    summary = user.run("runsheet-torch", "--script", "breaks.py").stderr
    monkeypatch.delenv("TORCH_TRACE")
    assert user.run("runsheet", "compiles", "output").stdout in summary

    def facts(topic, *inputs):
        return {row["what"]: row for row in user.ask("compiles", *inputs) if row["topic"] == topic}

    for source in "output", "trace":
        rows = user.ask("compiles", source)
        assert {
            (row["line"], row["function"]) for row in rows if row["topic"] == "graph_break"
        } == SITES
        assert [(what, row["count"]) for what, row in facts("failed_guard", source).items()] == [
            ("text", 2)
        ]
        frames = [row for row in rows if row["topic"] == "frame"]
        assert frames[0]["what"] == "<lambda>"
        phases = facts("phase", source)
        assert phases["the C++ compiler"]["time_s"] > 0 < phases["building guards"]["time_s"]
        whole = sum(row["time_s"] for row in frames if row["time_s"])
        assert sum(row["time_s"] for row in phases.values()) == pytest.approx(whole, rel=0.02)
    (log,) = Path("trace").iterdir()
    user.write("padded/log.log", log.read_text().replace("\n", " \n"))
    assert facts("graph_break", "padded") == facts("graph_break", "trace")
    for row in facts("phase", "trace", "output").values():
        assert row["new_time_s"] == pytest.approx(row["old_time_s"], abs=1e-4)
    assert facts("graphs", "output")["kernels that Inductor wrote"]["count"] == 1

    user.run("runsheet-torch", "--output-dirname=warm", "--script", "breaks.py")
    hits = facts("cache", "output", "warm")["local AOTAutograd: hits"]
    assert (hits["old_count"], hits["new_count"]) == (0, 1) and hits["new_time_s"] > 0
    assert facts("graphs", "warm")["kernels that Inductor wrote"]["count"] == 1
    for key in "torch_compile_time_s", "per_iter_time_s":
        (row,) = user.ask("compare", "output", "warm", "--key", key, status=3)
        assert row["verdict"] == "not_comparable"
    user.run("runsheet", "html", "warm")
    assert "local AOTAutograd: hits" in Path("report.html").read_text()


def test_watches_may_end_in_any_order(user):
    def compile_one():
        torch.compiler.reset()
        torch.compile(lambda x: hidden(x) + 1, backend="eager")(torch.ones(1))

    hidden = torch.compiler.disable(lambda x: x)
    first, second = runsheet.watch(output_dirname="output"), runsheet.watch()
    first.__enter__()
    second.__enter__()
    first.__exit__(None, None, None)
    compile_one()
    second.__exit__(None, None, None)
    assert first.tables["compiles"] == []
    assert "0x" not in second.tables["graph_breaks"][0]["reason"]
    written = user.table("compiles")
    compile_one()
    assert user.table("compiles") == written == second.tables["compiles"]


def test_a_late_import_of_pytorch_is_warned_of(user):
    code = "import runsheet; print(runsheet.bench(lambda: __import__('torch'), repeat=1))"
    assert "need `import torch` before" in user.run(sys.executable, "-c", code).stdout
