"""What the workers of one `torchrun` job have in common."""

import hashlib
import os
import sys


def rank() -> int | None:
    """None outside a job of several workers."""
    given = os.environ.get("RANK", "")
    return int(given) if given.isdecimal() and os.environ.get("WORLD_SIZE", "1") != "1" else None


def flags_for_one_run() -> list[str]:
    """On one machine, torchrun makes a folder for each start of its workers."""
    started = os.path.dirname(os.path.dirname(os.environ.get("TORCHELASTIC_ERROR_FILE", "")))
    if started and os.environ.get("LOCAL_WORLD_SIZE") == os.environ["WORLD_SIZE"]:
        return ["--run-id", "torchrun-" + hashlib.sha256(os.fsencode(started)).hexdigest()[:12]]
    advice = (
        "each worker of this job gets a run of its own; for one run, give all the same --run-id"
    )
    print(f"runsheet-torch: {advice}", file=sys.stderr)
    return []
