"""Samples callables in this process."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, overload

from . import _answers, _core
from ._body import Body, required_parameters
from ._comparison import Comparison, Speedup
from ._flags import Flag
from ._result import Result
from ._state import State
from ._suite import Function, Suite

Verify = bool | Callable[[Any, Any], object]


class Job:
    """The arguments of one call of `bench`."""

    def __init__(
        self,
        work: Function | Mapping[str, Function],
        /,
        *,
        gpu: bool = False,
        schema: type | None = None,
        set_up: Function | None = None,
        verify: Verify = False,
        **flags: Flag,
    ) -> None:
        self.gpu, self.schema, self.set_up, self.verify = gpu, schema, set_up, verify
        self.flags = flags
        self.variants = dict(work) if isinstance(work, Mapping) else {}
        self.functions = self.variants if isinstance(work, Mapping) else {"": work}
        self.refuse_mistakes()

    def refuse_mistakes(self) -> None:
        if "setup" in self.flags:
            raise TypeError("bench has no keyword setup; it is spelt set_up")
        if self.flags.get("processes", 1) != 1:
            raise ValueError("bench measures in this one process; for more, write a Suite")
        if self.functions is self.variants:
            if len(self.variants) < 2 or not all(isinstance(name, str) for name in self.variants):
                raise ValueError(
                    "bench compares two or more functions, each under a str as its name"
                )
        elif self.verify:
            raise ValueError("verify compares the answers of several functions; give bench a dict")
        for function in self.functions.values():
            if not callable(function):
                raise TypeError(
                    f"bench takes a function, such as `lambda: f(x)`, not {function!r:.80}"
                )

    def answer_of(self, function: Function) -> Any:
        """Of one more call."""
        if self.set_up:
            self.set_up(*[1] * bool(required_parameters(self.set_up)))
        return Body(function, self.schema).answer()

    def mismatch(self, got: Any, wanted: Any) -> str:
        if callable(self.verify):
            agrees = self.verify(got, wanted)
            return "" if agrees is None or agrees else "verify returned a false value"
        return _answers.mismatch(got, wanted)

    def require_agreement(self) -> None:
        (first, function), *others = self.variants.items()
        own = self.answer_of(function)
        wanted, leaves = _answers.kept(own), _answers.leaves_of(own).values()
        if not callable(self.verify) and own is None:
            raise ValueError(
                f"verify compares what the functions return, and {first} returns nothing"
            )
        for name, other in others:
            got = self.answer_of(other)
            found = self.mismatch(got, wanted)
            addresses = set(map(_answers.address_of, _answers.leaves_of(got).values())) - {None}
            shared = [leaf for leaf in leaves if _answers.address_of(leaf) in addresses]
            # A buffer that both return holds the right answer already, unless it is an input too.
            if not found and shared and not self.mismatch_anew(function, wanted, shared):
                found = self.mismatch_anew(other, wanted, shared)
            if found:
                raise AssertionError(f"{name} does not agree with {first}: {found}")

    def mismatch_anew(self, function: Function, wanted: Any, buffers: list[Any]) -> str:
        with _answers.spoiled(buffers):
            try:
                return self.mismatch(self.answer_of(function), wanted)
            except Exception as error:
                return f"with its output's buffer spoiled, it raised {error!r}"

    def measure(self, suite: Suite, name: str, axes: Mapping[str, Iterable[Any]]) -> "Taken":
        raised: list[BaseException] = []
        variants = self.variants

        def benchmark(state: State, /, **at: Any) -> None:
            try:
                if self.set_up:
                    state.before_each_sample(self.set_up)
                state.measure(self.functions[at["variant"] if variants else ""], self.schema)
            except BaseException as error:
                raised.append(error)
                raise

        if variants and "variant" in axes:
            raise ValueError("the functions of a dict are the axis variant; rename that parameter")
        added = suite.add(
            name, benchmark, **axes, **({"variant": list(variants)} if variants else {})
        )
        if variants and self.gpu:
            added.timed_by("cuda_busy_time_s")
        # Processes differ by more than a longer look at one callable would gain.
        flags = {"time_budget": 0.85 if variants else 0.25, **self.flags}
        reports = suite._measure_here({**flags, "profile_cuda": True} if self.gpu else flags)
        return Taken(self, reports, raised)


@dataclass
class Taken:
    """What a job measured. Nothing is in the file of results until `write`."""

    job: Job
    reports: list["_core.Report"]
    raised: list[BaseException]

    def outcome(self) -> Result | Comparison:
        """Raises what a callable raised, or why it has no time."""
        if self.raised:
            raise self.raised.pop()
        results = list(map(Result, self.reports))
        for result in results:
            if result.line["status"] != "ok":
                raise RuntimeError(result.line["error"])
        if not self.job.variants:
            return results[0]
        if self.job.verify:
            self.job.require_agreement()
        names = [result.line["axes"]["variant"] for result in results]
        gains = zip(names, (report["speedup"] for report in self.reports), strict=True)
        speedups = {name: Speedup(*gain) for name, gain in gains if gain}
        return Comparison(dict(zip(names, results, strict=True)), speedups)

    def write(self, error: str | None = None) -> None:
        """With an `error`, each result is a failure, and keeps no time."""
        for report in self.reports:
            report["write"](None if error is None else error.encode(errors="backslashreplace"))


@overload
def bench(
    function: Function,
    /,
    *,
    name: str | None = None,
    gpu: bool = False,
    schema: type | None = None,
    set_up: Function | None = None,
    **flags: Flag,
) -> Result: ...


@overload
def bench(
    variants: Mapping[str, Function],
    /,
    *,
    name: str | None = None,
    gpu: bool = False,
    schema: type | None = None,
    set_up: Function | None = None,
    verify: Verify = False,
    **flags: Flag,
) -> Comparison: ...


def bench(
    work: Function | Mapping[str, Function], /, *, name: str | None = None, **options: Any
) -> Result | Comparison:
    """Samples a function, and waits for the GPU inside the clock. What it raises passes on.

    The functions of a dict take turns, and each gets its speedup over the first. With `verify`,
    their answers must agree; it may be a function of an answer and the first one's.

    `gpu` adds GPU time. `schema` and `set_up` are as for `State.measure` and
    `State.before_each_sample`. Any other keyword is a flag of the harness, such as `repeat=5` or
    `cold_l2=True`. Nothing is written unless `output_dirname` is one of them.
    """
    job = Job(work, **options)
    own_name = "variants" if job.variants else getattr(work, "__name__", type(work).__name__)
    taken = job.measure(Suite("bench"), name or str(own_name).strip("<>"), {})
    try:
        outcome = taken.outcome()
    except BaseException as error:
        taken.write(_core.describe(error))
        raise
    taken.write()
    return outcome
