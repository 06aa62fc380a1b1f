"""Models and scripts as people really have them."""

import os
import shutil
import signal
import socket
import subprocess
import sys

import pytest

RECOMPILING = """
    import os, sys, torch

    def compile_for(*texts):
        for text in texts:
            torch.compile(lambda x, text: x * len(text), backend="eager")(torch.ones(1), text)
    """


def test_a_model_has_axes_keywords_a_step_and_metrics(user):
    user.write(
        "models.py",
        """
        import dataclasses, runsheet, torch

        @dataclasses.dataclass
        class Training:
            tokens: int
            loss: float

        class Net(torch.nn.Module):
            def __init__(self):
                super().__init__()
                self.layer, self.norm = torch.nn.Linear(4, 4), torch.nn.BatchNorm1d(4)

            def forward(self, x, *, targets):
                logits = self.norm(self.layer(x))
                print(end="")
                return logits, (logits - targets).square().mean()

        @runsheet.axes(batch=[2], dtype=[torch.float32, torch.float64])
        def net(batch, dtype, test):
            model, x = Net().to(dtype), torch.ones(batch, 4, dtype=dtype)
            model.norm.eval()
            optimiser = torch.optim.SGD(model.parameters(), lr=0.1)

            def step(forward, m: Training):
                assert test == "train" and model.training and not model.norm.training
                optimiser.zero_grad()
                _, loss = forward()
                loss.backward()
                optimiser.step()
                m.tokens += x.numel()
                m.loss = loss.item()

            return runsheet.Model(model, (x,), {"targets": x * 2}, train_step=step, keep_modes=True,
                                  compile={"mode": "max-autotune", "dynamic": False})

        MODELS = {"net": net}
        """,
    )
    flags = "--dynamo=eager --test=train --verify --repeat=3 --iterations-per-run=1 --in-process"
    user.run(
        "runsheet-torch", "models.py", *flags.split(), "--axis=batch=8", "--axis=dtype=float64"
    )
    (line,) = user.table()
    assert line["id"] == "models/net/dynamo=eager/test=train/accelerator=cpu/batch=8/dtype=float64"
    assert line["metrics"]["tokens"] == [32] * 3
    assert line["metrics"]["loss"] == sorted(set(line["metrics"]["loss"]), reverse=True)
    assert not any("not verified" in warning for warning in line["warnings"])
    assert "first_torch_graph_breaks" in user.run("runsheet", "sheet", "output").stdout
    assert user.table("graph_breaks")[0]["stack"].split("\n")[0].endswith("in step")


def test_a_module_runs_as_with_python_and_its_arguments_are_stored(user):
    user.write("job/__init__.py", "VALUE = 7")
    user.write(
        "job/__main__.py", "import sys\nfrom . import VALUE\nprint(__name__, sys.argv[1:], VALUE)"
    )
    flags = "--run-id=mine --output-basename=job.jsonl --profile-resources --script -m job".split()
    assert user.run("runsheet-torch", *flags, "a b", "-m").stdout == "__main__ ['a b', '-m'] 7\n"
    (line,) = user.table("job")
    assert (line["id"], line["run"]) == ("script/job", "mine")
    assert line["context"]["labels"] == {"arguments": "'a b' -m"}
    assert line["metrics"]["peak_resident_bytes"][0] > 1e6
    assert (
        "no module absent"
        in user.run("runsheet-torch", "--script", "-m", "absent", status=2).stderr
    )


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_keeps_the_counters(user, ending):
    # After SIGTERM it must end even though it waits in C, where no handler in Python would run.
    wait = (
        "while True: time.sleep(0.1)" if ending == signal.SIGINT else "[lock(mutex) for _ in 'ab']"
    )
    user.write(
        "waits.py",
        RECOMPILING
        + f"""
    import ctypes, time
    compile_for("a", "bb")
    if (child := os.fork()) == 0:
        os.kill(os.getpid(), 15)
        os._exit(0)
    lock, mutex = ctypes.CDLL(None).pthread_mutex_lock, ctypes.create_string_buffer(64)
    print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
    {wait}
    """,
    )
    with subprocess.Popen(
        ["runsheet-torch", "--script", "waits.py"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as script:
        try:
            assert script.stdout.readline() == "-15\n"
            script.send_signal(ending)
            assert "2 compiles in" in script.communicate(timeout=60)[1]
        finally:
            script.kill()
    assert script.returncode == -ending
    (line,) = user.table()
    assert line["status"] == "error" and line["metrics"]["dynamo_unique_graphs"] == [2]


def test_the_ranks_of_a_job_share_a_run_and_each_is_judged(user, monkeypatch):
    user.write(
        "ranks.py",
        RECOMPILING
        + """
    import torch.distributed as dist
    dist.init_process_group("gloo")
    compile_for("a", *(["bb"] if sys.argv[1] == str(dist.get_rank()) else []))
    dist.barrier()
    dist.destroy_process_group()
    """,
    )
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo")
    for slow_rank in "0", "1":
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        torchrun = "-m torch.distributed.run --nproc-per-node=2 --master-addr=127.0.0.1"
        user.run(
            sys.executable,
            *torchrun.split(),
            f"--master-port={port}",
            "--no-python",
            "runsheet-torch",
            "--script",
            "ranks.py",
            slow_rank,
        )
    assert len({line["run"] for line in user.table()}) == 2
    rows = user.ask("compare", "output", "--key=dynamo_unique_graphs", status=1)
    assert {row["id"]: row["verdict"] for row in rows if row["verdict"]} == {
        "script/ranks.py/rank=0": "improvement",
        "script/ranks.py/rank=1": "regression",
    }

    monkeypatch.setenv("RANK", "0")
    monkeypatch.setenv("WORLD_SIZE", "2")
    user.write("plain.py", "")
    assert "the same --run-id" in user.run("runsheet-torch", "--script", "plain.py").stderr
    monkeypatch.setenv("WORLD_SIZE", "1")
    user.run("runsheet-torch", "--script", "plain.py")
    assert [line["id"] for line in user.table()[-2:]] == [
        "script/plain.py/rank=0",
        "script/plain.py",
    ]


def test_ab_takes_two_wrappers_of_scripts(user):
    for side, seconds in ("old", 0.01), ("new", 0.3):
        user.write(side + ".py", f"import time; time.sleep({seconds})")
        user.write(
            side,
            f'#!/bin/sh\nexec {shutil.which("runsheet-torch")} "$@" --name=job --script {side}.py',
        )
        os.chmod(side, 0o755)
    rows = user.ask("ab", "./old", "./new", status=1)
    assert (rows[0]["id"], rows[0]["verdict"]) == ("script/job", "regression")


@pytest.mark.parametrize(
    "before",
    [
        "pass",
        "signal.signal(15, signal.signal(15, print)); time.sleep(2.5)",
        "os.closerange(3, 100)",
    ],
)
def test_sigterm_ends_a_script_that_was_about_to_end(user, before):
    user.write("late.py", f"import os, signal, time\n{before}\nos.kill(os.getpid(), 15)")
    user.run("runsheet-torch", "--script", "late.py", status=-signal.SIGTERM)
    assert [line["error"] for line in user.table()] == ["ended by SIGTERM"]


def test_sigterm_ends_a_script_that_never_frees_the_gil(user):
    user.write(
        "stuck.py",
        """
        import ctypes, subprocess
        subprocess.Popen(["sh", "-c", "sleep 0.5; kill $PPID"])
        lock, mutex = ctypes.PyDLL(None).pthread_mutex_lock, ctypes.create_string_buffer(64)
        [lock(mutex) for _ in "ab"]
        """,
    )
    user.run("runsheet-torch", "--script", "stuck.py", status=-signal.SIGTERM)


def test_a_script_may_replace_its_output(user):
    user.write("tee.py", "import sys; sys.stdout = type('Tee', (), {'flush': lambda self: None})()")
    assert "1 ok" in user.run("runsheet-torch", "--script", "tee.py").stderr


def test_a_step_that_passes_by_the_compiled_model_is_an_error(user):
    user.write(
        "models.py",
        """
        import runsheet, torch
        MODELS = {"m": lambda: runsheet.Model(torch.sin, (torch.ones(1),), eval_step=lambda _: 1)}
        """,
    )
    user.run("runsheet-torch", "models.py", "--dynamo=eager", "--in-process", status=1)
    assert "never called `forward`" in user.table()[0]["error"]
