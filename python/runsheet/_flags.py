"""The harness's flags, from Python's keywords."""

import os
from collections.abc import Mapping

Flag = bool | float | str | os.PathLike[str] | Mapping[str, object] | None


def words_for(flags: Mapping[str, Flag]) -> list[str]:
    """`repeat=5` is `--repeat=5`, and `label={"a": "b"}` is `--label=a=b`."""
    words = []
    for name, value in flags.items():
        flag = "--" + name.replace("_", "-")
        if isinstance(value, Mapping):
            words += [f"{flag}={key}={item}" for key, item in value.items()]
        elif isinstance(value, os.PathLike):
            words.append(f"{flag}={os.fspath(value)}")
        elif value is not None and value is not False:
            words.append(flag if value is True else f"{flag}={value}")
    return words
