"""`runsheet-torch --script`: an unmodified script as one timed run, in this interpreter."""

import contextlib
import json
import os
import shlex
import subprocess
import sys
import threading

from .. import _core
from .._errors import Refusal
from .._programs import analyzer
from .._suite import Suite
from .._watch import begin_region
from . import ranks
from .source import Source


def diagnosis_of(report: "_core.Report", program_folder: str) -> bytes:
    line = json.loads(report["line"])
    if not line["first_call"]["torch_compiles"]:
        return b""
    program = analyzer(program_folder)
    if program is None:
        return (
            b"The runsheet program was not found; `runsheet compiles` says where the time went.\n"
        )
    chosen = [f"--where={name}={line[name]}" for name in ("run", "id")]
    command = [program, "compiles", report["folder"], *chosen]
    return subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout


class ScriptRun:
    """Writes one result, however the script ends."""

    def __init__(self, flags: list[str], name: str, arguments: list[str], folder: str) -> None:
        suite, names, rank = Suite("script"), [name], ranks.rank()
        axes = {} if rank is None else {"rank": [rank]}
        if rank is not None and not any(flag.startswith("--run-id") for flag in flags):
            flags = [*flags, *ranks.flags_for_one_run()]
        suite.option("--name", "The experiment's name", names.append)
        suite.flag("--log-fusions", "Store each fusion's graph", lambda: None)
        suite.after_flags(lambda: suite.add(names[-1], lambda state: None, **axes))
        if arguments:
            suite.label("arguments", shlex.join(arguments))
        self.folder = folder
        self.process = os.getpid()
        self.finishing = threading.Lock()
        # These outlast the region, which another thread may close during a compile.
        self.hooks = _core.CompileHooks("--log-fusions" in flags)
        try:
            self.region: _core.Region | None = begin_region(suite, flags, True)
        except (ValueError, RuntimeError) as mistake:
            raise Refusal(mistake) from None

    def finish(self, error: BaseException | None) -> None:
        if os.getpid() != self.process:
            return
        with self.finishing:
            region, self.region = self.region, None
            if region is None:
                return
            if _core.SigtermWatch.has_come():
                error = Refusal("ended by SIGTERM")
            report = region.close(error)
            with contextlib.suppress(Exception):  # The script may have closed or replaced it.
                sys.stdout.flush()
            # One write, so that the ranks of a job do not interleave.
            os.write(2, diagnosis_of(report, self.folder) + os.fsencode(report["summary"]))


def run_script(
    flags: list[str], name: str, arguments: list[str], is_module: bool, folder: str
) -> None:
    """Whatever the script raises, `SystemExit` included, passes on once its result is written."""
    source = Source(name, arguments, is_module)
    run = ScriptRun(flags, os.path.basename(name), arguments, folder)
    sigterm = _core.SigtermWatch(lambda: run.finish(None))
    try:
        try:
            source.run_as("__main__")
        except SystemExit as ending:
            if ending.code not in (None, 0):
                raise
        # Python would now wait for the script's threads, and they may still compile.
        getattr(threading, "_shutdown", lambda: None)()
    except BaseException as error:
        run.finish(error)
        raise
    else:
        run.finish(None)
    finally:
        sigterm.close()
