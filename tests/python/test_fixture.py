"""The fixture bench, and the tests around it."""

import itertools
import os
import sys
import time
from pathlib import Path

import pytest


def run_pytest(user, *flags, status=0):
    plugin = [] if os.environ.get("IS_INSTALLED") else ["-p", "runsheet._pytest_plugin"]
    return user.run(sys.executable, "-m", "pytest", *plugin, *flags, status=status)


def test_the_fixture_writes_one_run_with_parameters_as_axes(user):
    user.write(
        "test_it.py",
        """
        import pytest

        @pytest.mark.parametrize("size, thing", [(2, object()), (3, None)])
        def test_list(bench, size, thing):
            assert bench(lambda: list(range(size)), repeat=2).time > 0

        @pytest.mark.parametrize("f", [lambda: 1, lambda: 2, 1, "1", 2**70], ids=list("abcde"))
        def test_alike(bench, f):
            bench(list, repeat=1)

        class TestMore:
            def test_twice(self, bench):
                bench(list, repeat=1)
                bench(list, repeat=1, name="again")
                with pytest.raises(ValueError, match="its own name="):
                    bench(list)
        """,
    )
    done = run_pytest(user, "--runsheet-label=commit=abc")
    lines = user.table()
    assert [line["id"] for line in lines] == [
        "test_it/test_list/size=2/pytest_id=2-thing0",
        "test_it/test_list/size=3/thing=None",
        *(
            "test_it/test_alike/" + case
            for case in ("pytest_id=a", "pytest_id=b", "f=1", "f=1/pytest_id=d", "pytest_id=e")
        ),
        "test_it/TestMore/test_twice",
        "test_it/TestMore/test_twice/again",
    ]
    assert lines[0]["axes"]["size"] == 2 and lines[0]["context"]["labels"] == {"commit": "abc"}
    assert len({line["run"] for line in lines}) == 1
    assert "test_it/test_list/size=3/thing=None: time " in done.stdout


def test_a_result_is_ok_only_if_its_test_passes(user, monkeypatch):
    user.write(
        "test_it.py",
        """
        import os, pytest
        BUG = os.environ.get("BUG")

        @pytest.fixture
        def before():
            assert not BUG

        @pytest.fixture
        def after():
            yield
            assert not BUG

        def test_wrong_answer(bench):
            bench({"a": list, "b": dict}, repeat=1)
            assert not BUG

        def test_fails_first(bench):
            assert not BUG
            bench(list, repeat=1)

        def test_set_up(before, bench):
            bench(list, repeat=1)

        def test_tear_down(after, bench):
            bench(list, repeat=1)

        def test_skips(bench):
            if BUG:
                pytest.skip("no device")
            bench(list, repeat=1)

        def test_plain():
            assert not BUG
        """,
    )
    run_pytest(user, "--runsheet-output-dirname=old")
    monkeypatch.setenv("BUG", "1")
    run_pytest(user, status=1)
    assert [line["status"] for line in user.table()] == ["error"] * 5 + ["skipped"]
    assert not any(line["metrics"] for line in user.table())
    verdicts = [row["verdict"] for row in user.ask("compare", "old", "output", status=1)]
    assert verdicts.count("newly_failing") == 5


@pytest.mark.parametrize(("ending", "status"), [("os._exit(9)", 9), ("raise KeyboardInterrupt", 2)])
def test_a_test_that_ends_the_process_is_an_error(user, ending, status):
    user.write(
        "test_it.py",
        f"""
        import os

        def test_passes(bench):
            bench(list, repeat=1)

        def test_ends(bench):
            bench(list, repeat=1)
            {ending}
        """,
    )
    run_pytest(user, status=status)
    until = time.monotonic() + 20
    while len(user.table()) < 2 and time.monotonic() < until:
        time.sleep(0.01)
    assert [(line["id"], line["status"]) for line in user.table()] == [
        ("test_it/test_passes", "ok"),
        ("test_it/test_ends", "error"),
    ]


def test_an_id_does_not_depend_on_which_cases_run_and_a_bad_folder_ends_only_its_tests(user):
    user.write(
        "test_it.py",
        """
        import pytest

        @pytest.mark.parametrize("p", [1, 1.0])
        def test_it(bench, p):
            bench(list, repeat=1)

        def test_plain():
            pass
        """,
    )
    run_pytest(user, "test_it.py::test_it[1.0]")
    assert [line["id"] for line in user.table()] == ["test_it/test_it/p=1/pytest_id=1.0"]
    assert (
        "1 passed" in run_pytest(user, "--runsheet-output-dirname=test_it.py/in", status=1).stdout
    )


def test_a_fixture_of_the_project_with_that_name_is_left_alone(user):
    user.write(
        "test_it.py",
        """
        import pytest

        @pytest.fixture
        def bench():
            return 1

        def test_it(bench):
            assert bench == 2
        """,
    )
    run_pytest(user, status=1)
    assert not Path("output").exists()


def test_workers_share_a_table_and_run_nothing_beside_a_benchmark(user):
    pytest.importorskip("xdist")
    user.write(
        "test_it.py",
        """
        import pytest, time

        @pytest.fixture(autouse=True)
        def span(request):
            began = time.time()
            yield
            with open("spans", "a") as out:
                print(began, time.time(), "bench" in request.fixturenames, file=out)

        @pytest.mark.parametrize("n", range(4))
        class TestAll:
            def test_timed(self, bench, n):
                bench(list, time_budget=0.1)

            def test_other(self, n):
                time.sleep(0.1)
        """,
    )
    said = run_pytest(user, "-n", "2").stdout
    lines = user.table()
    assert len(lines) == 4 and len({line["run"] for line in lines}) == 1
    assert all(line["id"] + ": " in said and line["run"] in said for line in lines)
    spans = [line.split() for line in Path("spans").read_text().splitlines()]
    for one, other in itertools.combinations(spans, 2):
        are_apart = float(one[1]) <= float(other[0]) or float(other[1]) <= float(one[0])
        assert are_apart or one[2] == other[2] == "False"
