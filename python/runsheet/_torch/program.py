"""The command line of runsheet-torch."""

import importlib.util
import os
import sys
from typing import NoReturn

from .._errors import Refusal
from .grid import run_grid
from .script import run_script

USAGE = """\
Usage: runsheet-torch MODELS.py [FLAGS]
       runsheet-torch [SCRIPT FLAGS] --script SCRIPT.py [ARGUMENTS]
       runsheet-torch [SCRIPT FLAGS] --script -m MODULE [ARGUMENTS]
The script flags are --output-dirname, --output-basename, --label, --run-id, --name,
--log-fusions and --profile-resources.
"""
SCRIPT_FLAGS = {"--output-dirname", "--output-basename", "--label", "--run-id", "--name"}
SCRIPT_FLAGS |= {"--log-fusions", "--profile-resources"}
# What `runsheet ab` adds, with its label. It takes its own repeats, each in a fresh process.
AB_FLAGS = {"--repeat", "--filter", "--exclude"}


def script_command(words: list[str], at: int, folder: str) -> None:
    """What follows the script's name is the script's own."""
    flags, rest = words[:at], words[at].split("=", 1)[1:] + words[at + 1 :]
    is_under_ab = any(word.startswith("ab_side=") for word in flags)
    allowed = SCRIPT_FLAGS | (AB_FLAGS if is_under_ab else set())
    for word in flags:
        if word.startswith("-") and word.partition("=")[0] not in allowed:
            raise Refusal(f"{word} cannot come before --script\n{USAGE}")
    is_module = rest[:1] == ["-m"]
    if len(rest) < 1 + is_module:
        raise Refusal("--script needs a value")
    run_script(flags, rest[is_module], rest[1 + is_module :], is_module, folder)


def main() -> NoReturn:
    """A script's own exception passes on."""
    folder = os.path.dirname(os.path.realpath(sys.argv[0]))
    if sys.path[0] == folder:
        del sys.path[0]
    words = sys.argv[1:]
    scripts = [at for at, word in enumerate(words) if word.partition("=")[0] == "--script"]
    try:
        if not scripts and {"-h", "--help"} & set(words):
            print(USAGE, flush=True)
            run_grid("MODELS.py", ["--help"])
        if importlib.util.find_spec("torch") is None:
            version = f"{sys.version_info.major}.{sys.version_info.minor}"
            raise Refusal(
                f"{sys.executable} (Python {version}) has no PyTorch; "
                "activate an environment that has"
            )
        if scripts:
            script_command(words, scripts[0], folder)
            sys.exit(0)
        if not words or words[0].startswith("-"):
            raise Refusal(f"the models file comes first\n{USAGE}")
        run_grid(words[0], words[1:])
    except Refusal as mistake:
        print(f"runsheet-torch: {mistake}", file=sys.stderr)
        sys.exit(2)
