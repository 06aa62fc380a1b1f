"""A line that is appended to a file if this process ends before it has been withdrawn."""

import contextlib
import subprocess
from pathlib import Path


class LastWords:
    """Another process holds it, so that it outlives a crash. That takes one file."""

    def __init__(self) -> None:
        self.keeper: subprocess.Popen[bytes] | None = None

    def leave(self, file: Path, line: str) -> None:
        if self.keeper is None:
            command: list[str | Path] = ["sh", "-c", 'tail -n 1 | grep -a . >>"$0"', file]
            quiet = subprocess.DEVNULL
            self.keeper = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=quiet,
                stderr=quiet,
                bufsize=0,
                start_new_session=True,
            )
        self._say(line.rstrip("\n"))

    def withdraw(self) -> None:
        self._say("")

    def close(self) -> None:
        """A child that this process forked may hold the pipe open, so the wait is short."""
        if self.keeper and self.keeper.stdin:
            self.keeper.stdin.close()
            with contextlib.suppress(subprocess.TimeoutExpired):
                self.keeper.wait(1)

    def _say(self, line: str) -> None:
        if self.keeper and self.keeper.stdin:
            with contextlib.suppress(BrokenPipeError):
                self.keeper.stdin.write(line.encode() + b"\n")
