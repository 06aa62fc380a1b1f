"""What a file of models for `runsheet-torch` can say beyond a module and its inputs."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, TypeVar

Make = TypeVar("Make", bound=Callable[..., object])


@dataclass
class Model:
    """A module or function, and its inputs.

    A step is a function of `forward`, which is the model, compiled, with these inputs bound. It may
    also take a dataclass to fill. `compile` goes to `torch.compile`. With `keep_modes`, neither
    `train()` nor `eval()` is called on the modules.
    """

    forward: Callable[..., object]
    args: Sequence[Any] = ()
    kwargs: Mapping[str, Any] = field(default_factory=dict)
    _: KW_ONLY
    train_step: Callable[..., object] | None = None
    eval_step: Callable[..., object] | None = None
    compile: Mapping[str, Any] = field(default_factory=dict)
    keep_modes: bool = False


def axes(**values: Iterable[Any]) -> Callable[[Make], Make]:
    """A decorator that runs a model at each combination of these, which it gets by keyword.

    It then also gets `dynamo`, `test` and `accelerator`, if it has parameters of those names.
    """

    def mark(make: Make) -> Make:
        vars(make)["runsheet_axes"] = values
        return make

    return mark
