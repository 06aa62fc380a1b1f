"""bench with a dict of callables."""

import collections
import dataclasses
import itertools
import math
import time

import pytest
import runsheet


def spin(seconds):
    until = time.thread_time() + seconds
    while time.thread_time() < until:
        pass


def test_callables_take_turns_and_each_has_its_speedup_over_the_first():
    calls = []

    def calling(name, seconds):
        return lambda: (calls.append(name), spin(seconds))

    names = {"usual": 4e-4, "<quick>": 1e-4, "slow": 16e-4}
    found = runsheet.bench({name: calling(name, t) for name, t in names.items()}, repeat=60)
    assert list(found) == list(names)
    assert {name: one.verdict for name, one in found.speedups.items()} == {
        "<quick>": "faster",
        "slow": "slower",
    }
    assert all(one.low <= one.value <= one.high for one in found.speedups.values())
    turns = [name for name, _ in itertools.groupby(calls)]
    assert min(collections.Counter(turns).values()) > 20
    assert len(set(itertools.pairwise(turns))) == 6
    assert [len(result.times) for result in found.values()] == [60] * 3
    assert found.speedups["slow"].text in repr(found)
    assert "<td>&lt;quick&gt;</td>" in found._repr_html_()


@pytest.mark.parametrize("period", [2, 3])
def test_a_cost_that_comes_every_few_calls_is_in_the_time(period):
    calls = itertools.count()
    found = runsheet.bench(
        {"even": lambda: spin(1e-3), "uneven": lambda: spin(2e-2 * (next(calls) % period == 0))},
        iterations_per_run=1,
        time_budget=0.5,
    )
    assert found["uneven"].time > found["even"].time
    assert found.speedups["uneven"].verdict != "faster"


def test_a_rare_stall_is_in_the_speedup():
    calls = itertools.count()
    both = {
        "even": lambda: spin(1e-3),
        "stalls": lambda: spin(0.2 if next(calls) % 81 == 80 else 5e-4),
    }
    found = runsheet.bench(both, iterations_per_run=1, repeat=200)
    gain = found.speedups["stalls"]
    assert gain.value == pytest.approx(found["even"].time / found["stalls"].time)
    assert gain.low < gain.value < 1 and gain.verdict != "faster"


def test_what_is_stored_is_one_round_of_each(user):
    @dataclasses.dataclass
    class Work:
        items: int

    def adding(count):
        def body(m):
            m.items += count

        return body

    given = {"two": adding(2), "three": adding(3)}
    found = runsheet.bench(given, schema=Work, repeat=30, output_dirname="output")
    assert [result["items"] for result in found.values()] == [2, 3]
    lines = user.table()
    assert [line["id"] for line in lines] == [f"bench/variants/variant={name}" for name in given]
    assert [len(line["rounds"]) for line in lines] == [1, 1] and lines[0]["run"] == lines[1]["run"]
    assert [row["samples"] for row in user.ask("sheet", "output")] == [30, 30]


Point = dataclasses.make_dataclass("Point", ["x", "y"])


@pytest.mark.parametrize(
    ("first", "second", "agree"),
    [
        (0.1 + 0.2, 0.3, True),
        (math.nan, math.nan, True),
        ({"a": [1, (2.0, "b")]}, {"a": ([1.0, [2, "b"]])}, True),
        ([1.0, 0.0], [1.0, 1e-17], True),
        (1.0, 1.01, False),
        (10**6, 10**6 + 1, False),
        (1.0, math.nan, False),
        ([1, 2], [1, 2, 3], False),
        (Point(1, "a"), Point(1, "b"), False),
    ],
)
def test_answers_must_agree_but_for_rounding(user, first, second, agree):
    def measure():
        both = {"first": lambda: first, "second": lambda: second}
        runsheet.bench(both, verify=True, repeat=1, output_dirname="output")

    if agree:
        measure()
    else:
        pytest.raises(AssertionError, measure)
    assert [(line["status"], bool(line["metrics"])) for line in user.table()] == [
        ("ok" if agree else "error", agree)
    ] * 2


def test_an_answer_is_kept_before_the_next_call_overwrites_it():
    out = [0]

    def writing(value):
        return lambda: out.__setitem__(0, value) or out

    both = {"one": writing(1), "two": writing(2)}
    for verify in True, lambda got, wanted: got == wanted:
        pytest.raises(AssertionError, runsheet.bench, both, verify=verify, repeat=1)
    runsheet.bench(both, verify=lambda got, wanted: got > wanted, repeat=1)


@pytest.mark.parametrize("after", [0, 30])
def test_what_one_raises_passes_on_and_none_is_stored_as_ok(user, after):
    calls = itertools.count()
    both = {"breaks": lambda: spin(2e-3) or 1 / (next(calls) < after), "works": list}
    pytest.raises(ZeroDivisionError, runsheet.bench, both, output_dirname="output")
    assert [line["status"] for line in user.table()] == ["error", "error"]


def test_mistakes_are_refused():
    pytest.raises(ValueError, runsheet.bench, {"alone": list})
    pytest.raises(ValueError, runsheet.bench, {1: list, 2: list})
    pytest.raises(TypeError, runsheet.bench, {"a": list, "b": list()})
    pytest.raises(ValueError, runsheet.bench, list, verify=True)
    nothing = dict.fromkeys("ab", lambda: None)
    pytest.raises(ValueError, runsheet.bench, nothing, verify=True, repeat=1)
