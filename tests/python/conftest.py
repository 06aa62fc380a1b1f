"""The package is on PYTHONPATH, and the programs are on the path."""

import json
import subprocess
import textwrap
from pathlib import Path

import pytest


class User:
    """Works in an empty folder."""

    def write(self, name, text):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(textwrap.dedent(text))

    def run(self, *command, status=0):
        done = subprocess.run(command, capture_output=True, text=True, timeout=300, check=False)
        assert done.returncode in (status if isinstance(status, tuple) else (status,)), (
            done.stdout + done.stderr
        )
        return done

    def ask(self, *arguments, status=0):
        said = self.run("runsheet", *arguments, "--format", "jsonl", status=status).stdout
        return list(map(json.loads, said.splitlines()))

    def table(self, name="results", folder="output"):
        return list(map(json.loads, Path(folder, name + ".jsonl").read_text().splitlines()))


@pytest.fixture
def user(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TORCHINDUCTOR_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("TORCHINDUCTOR_COMPILE_THREADS", "1")
    return User()
