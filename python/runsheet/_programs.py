"""Finds the `runsheet` program, which a wheel carries within the package."""

import os
import shutil
import signal
import sys
from typing import NoReturn

OWN = os.path.join(os.path.dirname(__file__), "bin")


def analyzer(*folders: str) -> str | None:
    return shutil.which("runsheet", path=os.pathsep.join([OWN, *folders, *os.get_exec_path()]))


def main() -> NoReturn:
    """The wheel's command `runsheet`."""
    for ignored_by_python in signal.SIGPIPE, signal.SIGXFSZ:
        signal.signal(ignored_by_python, signal.SIG_DFL)
    os.execv(os.path.join(OWN, "runsheet"), ["runsheet", *sys.argv[1:]])
