"""What the results of a Python program depend on, so that a run is not resumed across an edit."""

import contextlib
import inspect
import os
import sys
from collections.abc import Iterator
from pathlib import Path

SETTINGS = "TORCH", "PYTORCH_", "TRITON_", "OMP_", "MKL_"
TORCH_PARTS = "_dynamo", "_inductor", "_functorch", "fx", "nn"


def files_of(program: str) -> list[str]:
    """The program, and the modules of its own folder that it has imported, or may import later."""
    import modulefinder

    folder = os.path.dirname(os.path.realpath(program)) + os.sep
    files = {program}
    finder = modulefinder.ModuleFinder([folder])
    with contextlib.suppress(Exception):  # It gives up on a file that Python cannot read.
        finder.run_script(program)
    for module in [*sys.modules.values(), *finder.modules.values()]:
        # Asking a lazy module for an attribute would load it.
        file = str(inspect.getattr_static(module, "__file__", ""))
        if file.startswith(folder) and "-packages/" not in file and "/lib/python3" not in file:
            files.add(file)
    return sorted(filter(os.path.isfile, files))


def state_of_pytorch() -> Iterator[tuple[str, str]]:
    """Its libraries are loaded by now, so the harness sees those itself."""
    torch = sys.modules["torch"]
    root = Path(str(torch.__file__)).parent
    # People who work on the compiler edit its Python in place, with no new version.
    files = (file for part in TORCH_PARTS for file in (root / part).rglob("*.py"))
    yield str(root), f"{torch.__version__} {sum(file.stat().st_mtime_ns for file in files)}"
    yield from sorted(item for item in os.environ.items() if item[0].startswith(SETTINGS))
