"""PyTorch's counters and event tables over a region of a program."""

import os
from collections.abc import Mapping
from types import TracebackType
from typing import TYPE_CHECKING, NoReturn

from . import _core
from ._flags import words_for
from ._result import Result
from ._suite import Suite


def begin_region(suite: Suite, flags: list[str], writes: bool) -> _core.Region:
    """PyTorch may be imported only within the region."""
    suite._core.watch_compiles()
    suite._core.watch_compile_cost()
    return suite._core.begin_region(list(map(os.fsencode, flags)), writes)


class watch(Result):
    """`with runsheet.watch() as seen:` makes `seen` the `Result` of that block, once it has ended.

    With `output_dirname`, the result and its events are written there too, as `watch/NAME`.
    """

    def __init__(
        self,
        name: str = "region",
        *,
        output_dirname: str | os.PathLike[str] | None = None,
        label: Mapping[str, object] | None = None,
    ) -> None:
        self._name = name
        self._flags = words_for({"output_dirname": output_dirname, "label": label})
        self._writes = output_dirname is not None
        self._region: _core.Region | None = None

    def __enter__(self) -> "watch":
        if self._region is not None:
            raise RuntimeError("this watch is open already; make another")
        suite = Suite("watch")
        suite.add(self._name, lambda state: None)
        self._region = begin_region(suite, self._flags, self._writes)
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        trace: TracebackType | None,
    ) -> None:
        region, self._region = self._region, None
        if isinstance(error, SystemExit) and error.code in (None, 0):
            error = None
        if region is not None:
            Result.__init__(self, region.close(error))

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> NoReturn:
            early = "a watch has its result once its block has ended"
            raise AttributeError(name if "line" in vars(self) else early)
