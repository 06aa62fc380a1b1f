"""Gives a model's first round an empty cache, and its later rounds what that one left."""

import contextlib
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from .. import _core
from .._state import State

FOLDER = "TORCHINDUCTOR_CACHE_DIR"


def chosen_folder() -> str | None:
    """PyTorch sets the variable itself, to its default, when it first needs the folder."""
    paths = sys.modules.get("torch._inductor.runtime.cache_dir_utils")
    default = getattr(paths, "default_cache_dir", str)()
    return folder if (folder := os.environ.get(FOLDER)) != default else None


def forget_what_was_loaded() -> None:
    """Under --in-process, Inductor also holds in memory what earlier experiments compiled."""
    tools = sys.modules.get("torch._inductor.utils")
    getattr(tools, "clear_caches", getattr(tools, "clear_inductor_caches", str))()


@contextlib.contextmanager
def own_cache(state: State) -> Iterator[None]:
    """A round that finds no cache that was filled to the end, as after a resume, is cold again."""
    with contextlib.ExitStack() as stack:
        folder = state._core.lasting_folder() or stack.enter_context(
            tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        )
        cache = Path(folder, "inductor")
        mark = cache / _core.filled_cache_mark
        if not mark.exists():
            shutil.rmtree(cache, ignore_errors=True)
            cache.mkdir(parents=True)
        for name, path in {FOLDER: cache, "TRITON_CACHE_DIR": cache / "triton"}.items():
            if name == FOLDER or name not in os.environ:
                os.environ[name] = str(path)
                stack.callback(os.environ.pop, name, None)
        forget_what_was_loaded()
        yield
        # The process that takes over this round reports its compile in place of this one.
        if not state._core.goes_on_elsewhere():
            mark.touch()
