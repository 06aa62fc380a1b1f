"""What a nightly job gates, beside the time: a model's compile, and its memory."""

import sys
from pathlib import Path

import pytest
import runsheet
import torch

MODELS = """
    import os, time, torch
    from torch import nn

    @torch._dynamo.register_backend
    def mine(graph, inputs):
        time.sleep(float(os.environ.get("EXTRA", 0)))
        return graph

    def hoarding():
        def forward(x):
            more = torch.ones(int(os.environ.get("HOARD", 1)), 1000)
            return x + more.sum()

        return forward, (torch.ones(1000),)

    MODELS = {
        "net": lambda: (nn.Sequential(nn.Linear(8, 8), nn.GELU()), (torch.ones(4, 8),)),
        "wide": lambda: (torch.nn.Linear(1000, 1000, bias=False), (torch.ones(1, 1000),)),
        "hoarding": hoarding,
        "sparse": lambda: (torch.sum, (torch.ones(100_000).to_sparse(),)),
        "packed": lambda: (torch.ao.nn.quantized.dynamic.Linear(8, 8), (torch.ones(1, 8),)),
    }
"""


def run_models(user, folder, *flags):
    user.write("models.py", MODELS)
    quickly = ["--repeat=2", "--iterations-per-run=1", "--output-dirname", folder]
    user.run("runsheet-torch", "models.py", *quickly, *flags)
    return user.table(folder=folder)


def verdicts(user, *arguments, status=(0, 1, 3)):
    return {row["key"]: row["verdict"] for row in user.ask("compare", *arguments, status=status)}


def test_a_model_compiles_cold_and_then_warm_whatever_ran_before(user, monkeypatch, tmp_path):
    net = "-k", "net", "--dynamo=inductor", "--test=train"
    (chosen,) = run_models(user, "chosen", *net)
    assert chosen["first_call"]["torch_cache"].startswith("cold") and any(Path("cache").iterdir())
    (warm,) = run_models(user, "warm", *net)
    assert warm["first_call"]["torch_cache"] == "warm"
    assert [row["pattern_matches"] for row in user.table("compiles", "warm")][0] is None

    monkeypatch.delenv("TORCHINDUCTOR_CACHE_DIR")
    (own,) = run_models(user, "own", *net, "--processes=3")
    cold, later = (own["metrics"][f"torch_{way}_compile_time_s"] for way in ("cold", "warm"))
    assert [time is None for time in cold + later] == [False, True, True, True, False, False]
    assert 0 < cold[0] < own["first_call"]["torch_compile_time_s"]  # It lacks the header.
    assert own["first_call"]["torch_compiles"] == chosen["first_call"]["torch_compiles"] == 2
    assert not any("cache" in text for text in own["warnings"])

    found = verdicts(user, "warm", "own", "--ignore-key=*time_s", status=0)
    assert set(found.values()) <= {"unchanged", "not_comparable"}
    found = verdicts(user, "own", "warm", "--key=torch_compile_time_s,compile_time_s", status=3)
    assert found["first_torch_compile_time_s"] == found["compile_time_s"] == "not_comparable"


def test_a_slower_compile_and_more_memory_fail_unasked(user, monkeypatch):
    mine = "-k", "hoarding", "--dynamo=mine", "--processes=2"
    (old,) = run_models(user, "old", *mine)
    assert None not in old["metrics"]["torch_cold_compile_time_s"]
    monkeypatch.setenv("EXTRA", "5")
    monkeypatch.setenv("HOARD", "2")
    (new,) = run_models(user, "new", *mine)
    assert (
        max(new["metrics"]["tensor_peak_bytes"]) - max(old["metrics"]["tensor_peak_bytes"]) == 4000
    )
    found = verdicts(user, "old", "new", status=1)
    assert found["torch_cold_compile_time_s"] == found["tensor_peak_bytes"] == "regression"


def test_a_model_gets_rounds_enough_for_an_interval(user):
    user.write("models.py", MODELS)
    user.run("runsheet-torch", "models.py", "-k", "hoarding", "--dynamo=None", "--time-budget=0.1")
    assert len(user.table()[0]["rounds"]) == 5


def test_the_peak_has_the_parameters_and_one_set_of_gradients(user):
    flags = "-k", "wide", "--dynamo=None", "--dynamo=aot_eager", "--test=eval", "--test=train"
    lines = run_models(user, "output", *flags, "--in-process")
    peaks = [line["metrics"]["tensor_peak_bytes"][0] for line in lines]
    assert peaks == pytest.approx([4e6, 8e6] * 2, rel=0.01)
    rows = user.ask("speedup", "output", "--baseline=None", "--key=tensor_peak_bytes")
    assert rows[0]["speedup"] == pytest.approx(peaks[0] / peaks[2])


def test_a_sparse_input_counts_and_weights_that_cannot_be_seen_leave_no_peak(user):
    sparse, packed = run_models(
        user, "output", "-k", "sparse|packed", "--dynamo=None", "--in-process"
    )
    assert sparse["metrics"]["tensor_peak_bytes"] == pytest.approx([1.2e6], rel=0.01)
    assert packed["status"] == "ok" and packed["metrics"]["tensor_peak_bytes"] == [None]
    assert packed["missing"]["tensor_peak_bytes"]


def test_a_process_s_first_compile_is_not_compared_with_a_later_one(user):
    code = """if True:
        import runsheet, sys, torch
        for name in sys.argv[2:]:
            compiled = torch.compile(eval(f"lambda x: x.{name}()"), backend="eager")
            flags = dict(name=name, repeat=2, output_dirname=sys.argv[1])
            runsheet.bench(lambda: compiled(torch.ones(1)), **flags)
    """
    user.run(sys.executable, "-c", code, "old", "sin", "cos")
    user.run(sys.executable, "-c", code, "new", "cos")
    assert verdicts(user, "old", "new")["torch_cold_compile_time_s"] == "not_comparable"


def test_the_calls_of_a_compile_repeat(user):
    (line,) = run_models(user, "output", "-k", "net", "--dynamo=aot_eager", "--profile-functions")
    first = line["first_call"]["python_calls"]
    assert first > 10_000 and line["later_first_calls"]["python_calls"] == pytest.approx(
        [first], rel=0.002
    )
    assert 0 < line["metrics"]["python_calls"][0] < first / 20
    assert any(row["name"].startswith("torch._dynamo.guards.") for row in user.table("functions"))


def test_each_result_past_the_recompile_limit_says_so(user):
    torch.compiler.reset()

    def plain(x):
        return x * 2

    compiled = torch.compile(plain, backend="eager", dynamic=False)

    def uncompiled_calls(function, size, **flags):
        x = torch.ones(size)
        return runsheet.bench(lambda: function(x), repeat=2, **flags)["torch_uncompiled_calls"]

    assert [uncompiled_calls(compiled, size) for size in range(2, 13)] == [0] * 8 + [1] * 3
    assert uncompiled_calls(plain, 20) == uncompiled_calls(torch.compiler.disable(plain), 20) == 0
    uncompiled_calls(compiled, 2, output_dirname="old")
    uncompiled_calls(compiled, 20, output_dirname="new")
    found = verdicts(user, "old", "new", status=1)
    assert found["per_iter_torch_uncompiled_calls"] == "regression"


def test_a_recompile_has_the_guard_that_failed_for_each_graph(user):
    torch.compiler.reset()
    compiled = torch.compile(lambda x, a, b: x + len(a) + len(b), backend="eager")
    with runsheet.watch(output_dirname="output") as seen:
        for texts in ("a", "b"), ("c", "d"), ("c", "b"):
            compiled(torch.ones(1), *texts)
    assert len(seen.tables["compiles"][2]["failed_guards"].splitlines()) == 2
    rows = [row for row in user.ask("compiles", "output") if row["topic"] == "failed_guard"]
    assert sorted(row["count"] for row in rows) == [1, 2]


def test_models_behind_one_wrapper_are_told_apart(user):
    user.write(
        "site-packages/library.py",
        """
        import torch

        def wrapped(forward):
            def wrapper(self, x):
                return forward(self, x)

            return wrapper

        class Draft(torch.nn.Module):
            forward = wrapped(lambda self, x: x + 1)

        class Target(torch.nn.Module):
            forward = wrapped(lambda self, x: x + 2)
        """,
    )
    user.write(
        "two.py",
        """import sys, torch; sys.path.append("site-packages"); import library
torch.compile(library.Draft(), backend="eager")(torch.ones(1))
torch.compile(library.Target(), backend="eager")(torch.ones(1))
""",
    )
    user.run("runsheet-torch", "--script", "two.py")
    frames = [row for row in user.ask("compiles", "output") if row["topic"] == "frame"]
    places = {
        (row["what"].partition(":")[0], Path(row["file"]).name, row["line"]) for row in frames
    }
    assert places == {("Draft", "two.py", 2), ("Target", "two.py", 3)}


def test_a_break_in_a_callee_and_a_branch_have_their_own_lines():
    def inner(x):
        print(end="")
        return x

    def branch(x):
        return inner(x * 2) + 1 if x.sum() > 0 else x

    torch.compiler.reset()
    with runsheet.watch() as seen:
        torch.compile(branch, backend="eager")(torch.ones(4))
    places = {(row["function"], row["line"]) for row in seen.tables["graph_breaks"]}
    assert places == {(one.__name__, one.__code__.co_firstlineno + 1) for one in (inner, branch)}


def test_an_export_has_its_whole_time():
    model = torch.nn.Sequential(torch.nn.Linear(4, 4))
    with runsheet.watch() as seen:
        torch.export.export(model, (torch.ones(4),), strict=True)
    (row,) = seen.tables["compiles"]
    assert row["compile_time_s"] > 20 * row["aot_autograd_time_s"]


def test_the_version_and_the_threads_are_conditions(user):
    for threads in 1, 2:
        code = f"import runsheet, torch; torch.set_num_threads({threads}); "
        user.run(
            sys.executable,
            "-c",
            code + f"runsheet.bench(list, repeat=2, output_dirname='{threads}')",
        )
    assert user.table(folder="1")[0]["context"]["torch_version"] == torch.__version__
    assert "1 against 2" in user.run("runsheet", "compare", "1", "2", status=(0, 1, 3)).stdout


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_tensors_agree_within_their_type_s_rounding(dtype):
    torch.manual_seed(0)
    x = torch.randn(32, 64)
    masked = (x @ x.T).fill_diagonal_(-1e9)

    def agree(first, second):
        runsheet.bench({"first": lambda: first, "second": lambda: second}, verify=True, repeat=1)

    agree(x @ x.T, x.to(dtype) @ x.to(dtype).T)
    agree(x.numpy(), x)
    for wrong in masked * 1.2, masked[:1], masked.clone().fill_diagonal_(torch.nan):
        pytest.raises(AssertionError, agree, masked, wrong.to(dtype))
    mostly = x.masked_fill(x < 1.5, -1e9)
    pytest.raises(AssertionError, agree, mostly, torch.where(mostly > 0, -mostly, mostly).to(dtype))
    causal = torch.full((4, 4), -1e38).triu(1)
    pytest.raises(AssertionError, agree, causal, (causal + 1e30).to(dtype))
    pytest.raises(AssertionError, agree, torch.tensor([2**60]), torch.tensor([2**60 + 1]))


def test_a_function_that_leaves_a_shared_buffer_as_it_was_does_not_agree():
    x, out = torch.arange(4.0), torch.empty(4)

    def right():
        return (torch.mul(x, 2, out=out),)

    for verify in True, lambda got, wanted: torch.equal(got[0], wanted[0]):
        runsheet.bench({"right": right, "too": right}, verify=verify, repeat=1)
        for wrong in (lambda: (out,)), (lambda: (torch.mul(x, 3, out=out),)):
            both = {"right": right, "wrong": wrong}
            pytest.raises(AssertionError, runsheet.bench, both, verify=verify, repeat=1)
    runsheet.bench({"in place": x.relu_, "too": x.abs_}, verify=True, repeat=1)
    assert x.tolist() == [0, 1, 2, 3]
