"""Samples one callable in this process."""

import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from ._result import Result
from ._state import State
from ._suite import Suite

Flag = bool | float | str | os.PathLike[str] | Mapping[str, object] | None


def words_for(flags: Mapping[str, Flag]) -> list[str]:
    """`repeat=5` is `--repeat=5`, and `label={"a": "b"}` is `--label=a=b`."""
    words = []
    for name, value in flags.items():
        flag = "--" + name.replace("_", "-")
        if isinstance(value, Mapping):
            words += [f"{flag}={key}={item}" for key, item in value.items()]
        elif isinstance(value, os.PathLike):
            words.append(f"{flag}={os.fspath(value)}")
        elif value is not None and value is not False:
            words.append(flag if value is True else f"{flag}={value}")
    return words


def measure_here(
    suite: Suite,
    name: str,
    axes: Mapping[str, Iterable[Any]],
    function: Callable[..., object],
    *,
    gpu: bool = False,
    schema: type | None = None,
    set_up: Callable[..., object] | None = None,
    **flags: Flag,
) -> Result:
    raised: list[BaseException] = []

    def benchmark(state: State, /, **at: object) -> None:
        try:
            if set_up:
                state.before_each_sample(set_up)
            state.measure(function, schema)
        except BaseException as error:
            raised.append(error)
            raise

    if "setup" in flags:
        raise TypeError("bench has no keyword setup; it is spelt set_up")
    if flags.get("processes", 1) != 1:
        raise ValueError("bench measures in this one process; for more, write a Suite")
    if not callable(function):
        raise TypeError(f"bench takes a function, such as `lambda: f(x)`, not {function!r:.80}")
    suite.add(name, benchmark, **axes)
    # Processes differ by more than a longer look at this one would gain.
    flags = {"time_budget": 0.25, **flags}
    words = suite._with_pytorch(words_for(flags) + ["--profile-cuda"] * gpu)
    result = Result(suite._core.measure_here(words, flags.get("output_dirname") is not None))
    if raised:
        raise raised.pop()
    if result.line["status"] != "ok":
        raise RuntimeError(result.line["error"])
    return result


def bench(
    function: Callable[..., object],
    /,
    *,
    name: str | None = None,
    gpu: bool = False,
    schema: type | None = None,
    set_up: Callable[..., object] | None = None,
    **flags: Flag,
) -> Result:
    """Samples `function`, and waits for the GPU inside the clock. What it raises passes on.

    `gpu` adds GPU time. `schema` and `set_up` are as for `State.measure` and
    `State.before_each_sample`. Any other keyword is a flag of the harness, such as `repeat=5` or
    `cold_l2=True`. Nothing is written unless `output_dirname` is one of them.
    """
    name = name or str(getattr(function, "__name__", type(function).__name__)).strip("<>")
    return measure_here(
        Suite("bench"), name, {}, function, gpu=gpu, schema=schema, set_up=set_up, **flags
    )
