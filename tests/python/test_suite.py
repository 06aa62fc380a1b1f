import os
import sys
from pathlib import Path

import pytest
import runsheet

START = """
import dataclasses, os, signal, sys
import runsheet

suite = runsheet.Suite("s")

@dataclasses.dataclass
class Work:
    work: runsheet.Seconds = 0
    items: int = 0

def working(seconds):
    def body(m: Work):
        m.work += seconds
        m.items += 2
    return body
"""


def save(user, text, name="bench.py"):
    user.write(name, text)
    Path(name).write_text(START + Path(name).read_text() + "suite.main()\n")


def run(user, *flags, status=0):
    return user.run(sys.executable, "bench.py", "--repeat=2", *flags, status=status)


def test_axes_come_back_with_their_types(user):
    save(
        user,
        """
        @suite.benchmark(n=[1], x=[1, 0.5], on=[True], text=["a"], f=[len, None],
                         shape=[(2, 3)], by={"one": [1]})
        def typed(state, **at):
            state.label("got", list(at.values()))
            state.measure(list)
        """,
    )
    run(user, "--axis", "n=7", "--axis", "f=len")
    first, second = user.table()
    assert first["id"] == "s/typed/n=7/x=1/on=true/text=a/f=len/shape=2x3/by=one"
    got = "[7, 1.0, True, 'a', <built-in function len>, (2, 3), [1]]"
    assert first["context"]["labels"]["got"] == got
    assert second["axes"]["x"] == 0.5 and second["axes"]["on"] is True
    assert "f" in run(user, "--axis", "f=other", status=2).stderr


def test_a_mistake_is_refused_where_it_is_made():
    suite = runsheet.Suite("s")
    with pytest.raises(ValueError, match="takes a list of values"):
        suite.add("a", print, size=8)
    with pytest.raises(ValueError, match="give a dict from name to value"):
        suite.add("b", print, thing=[object()])
    with pytest.raises(ValueError, match="the baseline 3 is on no axis named size"):
        suite.add("c", print, size=[1, 2]).baseline("size", 3)


def test_rounds_are_processes_and_variants_get_a_speedup(user):
    save(
        user,
        """
        @suite.benchmark(impl=["slow", "quick"])
        def race(state, impl):
            with open("processes", "a") as out:
                print(os.getpid(), file=out)
            state.items_per_iteration(8)
            state.measure(working(4 if impl == "slow" else 1))
            state.report(Size(5))

        @dataclasses.dataclass
        class Size:
            memory: runsheet.Gauge[runsheet.Bytes]

        race.baseline("impl", "slow").timed_by("work_s").iterations(1)
        """,
    )
    assert "4.00" in run(user, "--processes=3").stdout
    assert len(set(Path("processes").read_text().split())) == 6
    slow = next(line for line in user.table() if line["axes"]["impl"] == "slow")
    assert slow["metrics"]["items_per_s"] == [2] * 6
    assert slow["metrics"]["memory_bytes"] == [5] * 3


def test_each_way_to_fail_costs_one_experiment(user):
    save(
        user,
        """
        def wrong(state):
            state.check(lambda: 1 == 2)
            try:
                state.measure(list)
            except Exception:
                pass

        def asserts(state):
            def check():
                assert False, "not sorted"
            state.check(check)
            state.measure(list)

        def skips(state):
            try:
                state.skip("no device")
            except Exception:
                state.measure(list)

        suite.add("wrong", wrong)
        suite.add("asserts", asserts)
        suite.add("skips", skips)
        suite.add("raises", lambda state: state.measure(lambda: 1 / 0))
        suite.add("exits", lambda state: sys.exit(0))
        suite.add("crashes", lambda state: state.measure(os.abort))
        suite.add("hangs", lambda state: signal.pause()).timeout(1)
        suite.add("fine", lambda state: state.measure(list))
        """,
    )
    run(user, status=1)
    lines = {line["benchmark"]: line for line in user.table()}
    assert {name: line["status"] for name, line in lines.items()} == {
        **dict.fromkeys(["wrong", "asserts", "raises", "exits"], "error"),
        "skips": "skipped",
        "crashes": "crashed",
        "hangs": "timeout",
        "fine": "ok",
    }
    assert lines["wrong"]["metrics"] == lines["asserts"]["metrics"] == {}
    assert lines["asserts"]["error"].startswith(
        "the check failed after the first call: AssertionError: not sorted"
    )
    assert lines["raises"]["error"].startswith("ZeroDivisionError: division by zero\nTraceback")


def test_a_run_resumes_until_a_file_is_edited(user):
    user.write("near.py", "")
    user.write("late.py", "")
    save(
        user,
        """
        import near

        @suite.benchmark(n=[1, 2])
        def killed(state, n):
            import late
            if n == 2 and os.path.exists("kill"):
                os.remove("kill")
                os.kill(os.getppid(), signal.SIGKILL)
                os._exit(0)
            state.measure(list)
        """,
    )
    user.write("kill", "")
    run(user, status=-9)
    assert run(user, "--dry-run").stdout.split() == ["s/killed/n=2"]
    for name in "near.py", "late.py", "bench.py":
        text = Path(name).read_text()
        Path(name).write_text("# edited\n" + text)
        assert len(run(user, "--dry-run").stdout.split()) == 2
        Path(name).write_text(text)
    run(user)
    assert len({line["run"] for line in user.table()}) == 1 and len(user.table()) == 2


def test_a_suite_has_flags_of_its_own(user):
    save(
        user,
        """
        suite.flag("--mine", "Mine", lambda: suite.label("mine", 1))
        suite.option("--size", "A size", lambda text: suite.label("size", int(text)))
        suite.add("a", lambda state: state.measure(list))
        """,
    )
    run(user, "--mine", "--size=8")
    (line,) = user.table()
    assert line["context"]["labels"] == {"mine": "1", "size": "8"}
    assert "total_op_cpu_time_s" not in line["keys"]
    assert 'cannot use --size "x": ValueError' in run(user, "--size=x", status=2).stderr


def test_ab_takes_two_files(user):
    for name, seconds in ("old.py", 1), ("new.py", 2):
        save(
            user,
            f'suite.add("a", lambda state: state.measure(working({seconds}))).timed_by("work_s")\n',
            name,
        )
    (row, *_) = user.ask("ab", "old.py", "new.py", status=1)
    assert (row["key"], row["verdict"]) == ("per_iter_work_s", "regression")
    assert row["ratio"] == pytest.approx(2)


def test_load_gives_typed_columns_and_keeps_the_eager_baseline(user):
    pandas = pytest.importorskip("pandas")
    save(
        user,
        """
        suite.add("a", lambda state, **_: state.measure(working(1)), dynamo=[None, "x"], n=[1])
        """,
    )
    run(user)
    tables = runsheet.load("output")
    results = pandas.DataFrame(tables["results"])
    assert dict(results.groupby("dynamo")["median_per_iter_work_s"].sum()) == {"None": 1, "x": 1}
    kinds = [results[name].dtype.kind for name in ("n", "median_per_iter_work_s", "samples")]
    assert kinds == ["i", "f", "i"]
    assert len(pandas.DataFrame(tables["samples"])) == 4

    imported = runsheet.load(Path(__file__).parents[1] / "release/0.1.0/xla.jsonl")["results"]
    assert "None" in dict(pandas.DataFrame(imported).groupby("dynamo").size())
    with pytest.raises(ValueError, match="absent"):
        runsheet.load(os.path.join("absent", "folder"))


def test_a_costly_benchmark_s_rounds_share_a_folder_which_then_goes(user):
    user.write(
        "suite.py",
        """
        import os, pathlib, runsheet

        def noting(state):
            folder = pathlib.Path(state._core.lasting_folder())
            folder.mkdir(exist_ok=True)
            with open("seen", "a") as out:
                print(len(os.listdir(folder)), folder, file=out)
            (folder / str(os.getpid())).touch()
            state.measure(list)

        suite = runsheet.Suite("costly")
        suite.add("noting", noting)._core.costly_rounds(4)
        suite.main()
        """,
    )

    def seen():
        lines = [line.split(maxsplit=1) for line in Path("seen").read_text().splitlines()]
        Path("seen").unlink()
        assert not any(Path(folder).exists() for _, folder in lines)
        return [int(count) for count, _ in lines]

    user.run(sys.executable, "suite.py", "--time-budget=0.01")
    assert seen() == [0, 1, 2, 3]
    user.run("runsheet", "ab", "suite.py", "suite.py", "--time-budget=3", status=(0, 1, 3))
    assert seen()[:6] == [0, 0, 1, 1, 0, 0]
