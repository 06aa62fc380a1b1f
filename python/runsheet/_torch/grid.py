"""`runsheet-torch MODELS.py`: each model by backend, test and accelerator, under the harness."""

import contextlib
import functools
import importlib
import inspect
import os
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NoReturn

from .. import _core
from .._errors import Refusal
from .._state import State
from .._suite import Suite
from .own_cache import FOLDER, chosen_folder, own_cache
from .source import Source

CHOICES = {"test": ("eval", "train"), "accelerator": ("cpu", "cuda")}
USUAL = {"dynamo": ["None", "inductor"], "test": ["eval"], "accelerator": ["cpu"]}
# One is cold, and the rest give the warm compile an interval.
ROUNDS = 5


def require_choice(axis: str, value: str) -> None:
    if axis in CHOICES and value not in CHOICES[axis]:
        raise Refusal(f"--{axis} takes {' or '.join(CHOICES[axis])}, not {value}")


def load_models(path: str) -> dict[str, Callable[..., object]]:
    source = Source(path, [])
    try:
        torch = importlib.import_module("torch")
        models = getattr(source.run_as("runsheet_models"), "MODELS", None)
    except (Exception, SystemExit) as error:
        raise Refusal(f"cannot load {path}: {_core.describe(error)}") from None
    if not (
        isinstance(models, dict)
        and models
        and all(isinstance(name, str) and callable(make) for name, make in models.items())
        and not any(isinstance(make, torch.nn.Module) for make in models.values())
    ):
        raise Refusal(
            f"{path} must define MODELS: a dict from a name to a function that returns "
            "(module or function, tuple of inputs)"
        )
    return models


@dataclass
class Grid:
    """What the flags choose."""

    values: dict[str, list[str]] = field(default_factory=dict)
    switches: set[str] = field(default_factory=set)
    has_chosen_cache: bool = field(default_factory=lambda: FOLDER in os.environ)

    def add_flags(self, suite: Suite) -> None:
        helps = {
            axis: f"{one} [default] or {other}; repeat for both"
            for axis, (one, other) in CHOICES.items()
        }
        backends = (
            "A torch.compile backend, or None for eager; repeat for several [None and inductor]"
        )
        for axis, help in {"dynamo": backends, **helps}.items():
            suite.option(f"--{axis}", help, functools.partial(self.choose, axis))
        for name, help in {
            "--verify": "Check outputs and gradients against eager",
            "--log-fusions": "Store each fusion's graph, and print a line for it",
        }.items():
            suite.flag(name, help, functools.partial(self.switches.add, name))

    def choose(self, axis: str, value: str) -> None:
        require_choice(axis, value)
        self.values.setdefault(axis, []).append(value)

    def add_models(self, suite: Suite, path: str) -> None:
        models = load_models(path)
        self.has_chosen_cache = self.has_chosen_cache or chosen_folder() is not None
        for name, make in models.items():
            own = inspect.getattr_static(make, "runsheet_axes", {})
            if taken := own.keys() & USUAL.keys():
                raise Refusal(f"{name} has its own axis {min(taken)}, which is a flag's; rename it")
            added = suite.add(
                name, functools.partial(self.run, make), **(USUAL | self.values | own)
            )
            added._core.costly_rounds(ROUNDS)

    def run(self, make: Callable[..., object], state: State, /, **at: Any) -> None:
        import torch

        from .placed_model import PlacedModel
        from .verify import verify

        for axis in CHOICES:  # --axis can put any text there.
            require_choice(axis, at[axis])
        if at["accelerator"] == "cuda" and not torch.cuda.is_available():
            state.skip(f"PyTorch {torch.__version__} has no CUDA device here")
        if hasattr(make, "runsheet_axes"):
            named = inspect.signature(make).parameters
            make = functools.partial(
                make, **{key: at[key] for key in at if key not in USUAL or key in named}
            )

        # Under --in-process, what an earlier experiment compiled or set must not serve this one.
        if "torch._dynamo" in sys.modules:
            torch._dynamo.reset()
        torch.set_grad_enabled(True)
        with contextlib.ExitStack() as stack:
            if not self.has_chosen_cache:
                stack.enter_context(own_cache(state))
            if not state._core.is_brief():
                stack.callback(_core.CompileHooks("--log-fusions" in self.switches).close)
            model = PlacedModel(make, at["accelerator"], at["test"] == "train")
            torch.set_grad_enabled(model.trains)
            is_eager = at["dynamo"] == "None"
            forward = model.eager if is_eager else model.compiled(at["dynamo"])
            model.measure(state, forward)
            verifies = "--verify" in self.switches and not is_eager and not state._core.is_brief()
            if verifies and (why := verify(model, forward, at["dynamo"])):
                state.warn(why)


def run_grid(path: str, flags: list[str]) -> NoReturn:
    suite, grid = Suite(Path(path).stem), Grid()
    grid.add_flags(suite)
    suite.after_flags(lambda: grid.add_models(suite, path))
    # The lines are printed in the children.
    printing = ["--print-subprocess"] if "--log-fusions" in flags else []
    suite._run("runsheet-torch MODELS.py", path, flags + printing)
