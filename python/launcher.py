#!/usr/bin/env python3
"""Starts runsheet-torch in the active environment's Python, so that it finds that PyTorch.

A wheel needs no launcher. This one loads the package that Meson built, from outside `sys.path`.
"""

import importlib.machinery
import importlib.util
import os
import sys


def refuse(cause: str) -> int:
    print(f"runsheet-torch: {cause}", file=sys.stderr)
    return 2


def main() -> int:
    here = os.path.dirname(os.path.realpath(__file__))
    version = f"{sys.version_info.major}.{sys.version_info.minor}"
    folders = [os.path.join(here, "../python"), os.path.join(here, "@PACKAGE_FOLDER@")]
    find = importlib.machinery.PathFinder.find_spec
    spec = find("runsheet", folders)
    if spec is None or spec.loader is None:
        return refuse(f"its package runsheet is not in {folders[1]}; install runsheet again")
    if find("_core", spec.submodule_search_locations) is None:
        return refuse(
            f"it was built for Python @PYTHON_VERSION@, but the active environment has "
            f"{sys.executable} (Python {version}); activate one that matches, or build again "
            "with -Dpython set to this one"
        )
    sys.modules["runsheet"] = package = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(package)
    return int(importlib.import_module("runsheet._torch.program").main())


if __name__ == "__main__":
    sys.exit(main())
