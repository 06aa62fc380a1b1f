"""--profile-functions on a body in Python."""

import sys

SUITE = """
    import copy, dataclasses, os, sys, time, runsheet

    MORE = os.environ.get("MORE")

    def leaf():
        return len("ab")

    def parse(more):
        copy.deepcopy([[] for _ in range(50 * more + 100)])

    def down(depth):
        return leaf() if depth == 0 else down(depth - 1)

    def counted(state):
        def body(m: Work):
            m.items += down(3)

        state.measure(body)

    def lazy(state):
        made = []

        def body():
            if not made:
                import fractions
                made.append(parse(MORE == "first"))
            parse(MORE == "later")

        state.measure(body)

    @dataclasses.dataclass
    class Work:
        items: int
        names: dict[str, int]

    suite = runsheet.Suite("calls")
    suite.add("counted", counted)
    suite.add("lazy", lazy)
    suite.add("profiles", lambda state: state.measure(lambda: sys.setprofile(None)))
    suite.add("sleeps", lambda state: state.measure(lambda: time.sleep(0.02)))
    suite.main()
"""


def profile(user, folder, case):
    user.write("suite.py", SUITE)
    flags = ["-k", case, "--profile-functions", "--processes=1", "--repeat=2"]
    user.run(sys.executable, "suite.py", *flags, "--output-dirname", folder)


def test_the_count_is_of_the_body_alone(user):
    profile(user, "output", "counted")
    (line,) = user.table()
    iterations = line["passes"]["calls"]["iterations"]
    assert line["metrics"]["python_calls"] == [7 * iterations] * 3
    assert line["first_call"]["python_calls"] == 7
    assert line["later_first_calls"]["python_calls"] == [7]
    assert "instructions" not in line["metrics"]
    for phase in "first_call", "sample":
        rows = {row["name"]: row for row in user.table("functions") if row["phase"] == phase}
        down = rows["__main__.down"]
        assert (down["times_called"], down["own_calls"], down["inclusive_calls"]) == (4, 4, 5)
        stacks = [row for row in user.table("stacks") if row["phase"] == phase]
        assert sum(row["calls"] for row in stacks) == 7
        assert stacks[0]["path"].endswith(";__main__.down;__main__.leaf")


def test_the_note_names_the_function_that_changed_and_not_its_helpers(user, monkeypatch):
    for more in "none", "first", "later":
        monkeypatch.setenv("MORE", more)
        profile(user, more, "lazy")
    assert not any("importlib" in row["name"] for row in user.table("functions", "none"))
    user.ask("compare", "none", "none", "--key=python_calls")
    for more, keys in ("first", ["first"]), ("later", ["per_iter", "first"]):
        rows = user.ask("compare", "none", more, status=1)
        moved = [row for row in rows if row["verdict"] == "regression" and "calls" in row["key"]]
        assert [row["key"] for row in moved] == [f"{key}_python_calls" for key in keys]
        assert all(row["note"].startswith("__main__.parse +") for row in moved)


def test_a_slow_body_gets_few_iterations_and_one_that_profiles_no_count(user):
    profile(user, "output", "profiles|sleeps")
    profiles, sleeps = user.table()
    assert profiles["status"] == "ok" and profiles["metrics"]["python_calls"] == [None]
    assert sleeps["metrics"]["python_calls"] == [2] * 3
