"""One entry of a models file, on its device and ready to be stepped."""

import dataclasses
import functools
import inspect
from collections.abc import Callable
from typing import Any

import torch
from torch.utils import _pytree as pytree

from .._body import Body, schema_taken_by
from .._errors import Refusal
from .._model import Model
from .._state import State
from .memory import report_memory

Forward = Callable[..., Any]


def leaves_of(tree: object) -> list[Any]:
    """Of nested tuples, lists, dicts and dataclasses."""
    leaves = []
    for leaf in pytree.tree_leaves(tree):
        if not dataclasses.is_dataclass(type(leaf)):
            leaves.append(leaf)
            continue
        for field in dataclasses.fields(leaf):
            leaves += leaves_of(getattr(leaf, field.name, None))
    return leaves


def tensors_in(tree: object) -> list[Any]:
    leaves = [tree] if isinstance(tree, torch.Tensor) else leaves_of(tree)
    return [leaf for leaf in leaves if isinstance(leaf, torch.Tensor)]


def modules_behind(function: object) -> list[Any]:
    """The callable if it is a module; else those that it is bound to, closes over or names."""
    held: list[Any] = [function]
    if isinstance(function, functools.partial):
        held = [*modules_behind(function.func), *function.args, *function.keywords.values()]
    elif inspect.ismethod(function):
        held = [function.__self__]
    elif inspect.isfunction(function):
        variables = inspect.getclosurevars(function)
        held = [*variables.nonlocals.values(), *variables.globals.values()]
    return [item for item in held if isinstance(item, torch.nn.Module)]


def as_model(given: object) -> Model:
    is_own = isinstance(given, Model)
    if isinstance(given, tuple | list) and len(given) == 2:
        given = Model(*given)
    if (
        isinstance(given, Model)
        and callable(given.forward)
        and isinstance(given.args, tuple | list)
    ):
        return given
    if isinstance(given, Model) and callable(given.forward) and is_own:
        raise Refusal("the args of a Model are a tuple; a single input is written (x,)")
    raise Refusal(
        "a function in MODELS must return (module or function, tuple of inputs), or a "
        "runsheet.Model; a single input is written (x,)"
    )


class PlacedModel:
    """A model and its inputs on one device, ready for steps of training or inference."""

    def __init__(self, make: Callable[[], object], device: str, trains: bool) -> None:
        torch.manual_seed(0)
        self.given = as_model(make())
        self.eager: Forward = self.given.forward
        self.device, self.trains = device, trains
        self.own_step = self.given.train_step if trains else self.given.eval_step
        self.leaves: list[Any] = []
        self.buffers: list[Any] = []
        for module in modules_behind(self.eager):
            module.to(device)
            if not self.given.keep_modes:
                module.train(trains)
            self.leaves += module.parameters()
            self.buffers += module.buffers()
        # With no parameters to train, the gradient is taken of the inputs.
        trains_inputs = trains and not self.leaves
        # One tensor given twice must stay one: attention takes a faster path if `query is key`.
        placed: dict[int, Any] = {}

        def place(tensor: Any) -> Any:
            if id(tensor) not in placed:
                placed[id(tensor)] = self._place(tensor, device, trains_inputs)
            return placed[id(tensor)]

        inputs = tuple(self.given.args), dict(self.given.kwargs)
        self.args, self.kwargs = pytree.tree_map_only(torch.Tensor, place, inputs)

    def _place(self, tensor: Any, device: str, trains_inputs: bool) -> Any:
        """A leaf on the device, with what `mark_dynamic` and its kin have said of it."""
        wants_gradient = tensor.requires_grad or (trains_inputs and tensor.is_floating_point())
        leaf = tensor.detach().to(device).requires_grad_(wants_gradient)
        for name, value in vars(tensor).items():
            if not hasattr(leaf, name):
                setattr(leaf, name, value)
        if wants_gradient:
            self.leaves.append(leaf)
        return leaf

    def compiled(self, backend: str) -> Forward:
        """Other backends have no modes or options."""
        options = dict(self.given.compile)
        if backend != "inductor":
            options = {name: options[name] for name in options.keys() - {"mode", "options"}}
        forward: Forward = torch.compile(self.eager, backend=backend, **options)
        return forward

    def measure(self, state: State, forward: Forward) -> None:
        """Times the step, and then takes its memory in further steps."""
        step, schema = self._timed_step(state, forward)
        state.measure(step, schema)
        if not state._core.is_brief():
            report_memory(state, Body(step, schema).answer, self.device, modules_behind(self.eager))

    def _timed_step(self, state: State, forward: Forward) -> tuple[Forward, type | None]:
        bound = functools.partial(forward, *self.args, **self.kwargs)
        if not self.own_step:
            return (lambda: self.step(forward)) if self.trains else (lambda: bound()), None
        was_called = forward is self.eager

        def noted(*more: Any, **named: Any) -> Any:
            nonlocal was_called
            was_called = True
            return bound(*more, **named)

        def require_call() -> None:
            if not was_called:
                raise Refusal("the step never called `forward`, so nothing compiled was timed")

        state.check(require_call)
        return functools.partial(self.own_step, noted), schema_taken_by(self.own_step, 1)

    def step(self, forward: Forward, weighted: bool = False) -> Any:
        """A forward pass and, in training, a backward pass from the sum of the outputs.

        No optimiser runs, so every step does the same work. `weighted` gives each output a fixed
        weight, since the plain sum of a softmax has no gradient to check.
        """
        if not self.trains:
            return forward(*self.args, **self.kwargs)
        for leaf in self.leaves:
            leaf.grad = None
        outputs = forward(*self.args, **self.kwargs)
        loss = None
        for term in tensors_in(outputs):
            if not term.requires_grad:
                continue
            if weighted:
                term = term * torch.arange(term.numel(), device=term.device).cos().reshape(
                    term.shape
                )
            loss = term.sum() if loss is None else loss + term.sum()
        if loss is None:
            raise Refusal("cannot train: no output has a gradient")
        loss.backward()
        return outputs
