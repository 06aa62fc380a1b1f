"""What `bench` and `watch` give."""

import collections
import html
import json
from typing import Any

from . import _core


class Result:
    """One experiment's result. `result["key"]` is a key's figure, or None if it has no value.

    A figure is the mean of the samples, and for a counter that of one iteration. For a peak it
    is the greatest, and for a percentile that of all samples together. A dict has each label's
    mean for one iteration.
    """

    def __init__(self, report: "_core.Report") -> None:
        self.line: dict[str, Any] = json.loads(report["line"])
        """The line of results.jsonl, with every sample."""
        self.times = report["times"]
        """Seconds for one iteration, in each sample."""
        self.tables: dict[str, list[dict[str, Any]]] = collections.defaultdict(list)
        """The rows of each event table."""
        for table, row in report["rows"]:
            self.tables[table].append(json.loads(row))
        self._figures: dict[str, Any] = json.loads(report["figures"])
        self._cells = [cell for cell in report["cells"] if cell[0] not in ("noise", "rounds")]
        self._notes = report["notes"]

    @property
    def time(self) -> float:
        """The mean wall time of one iteration in seconds, less any wait for a CPU."""
        if self._figures.get("per_iter_time_s") is None:
            raise RuntimeError("; ".join(["every sample was disturbed", *self._notes]))
        return float(self._figures["per_iter_time_s"])

    @property
    def gpu_time(self) -> float | None:
        """The same for the time in which the GPU worked. None unless that was fully traced."""
        busy = self._figures.get("cuda_busy_time_s")
        return None if busy is None or self._figures.get("cuda_incomplete") else float(busy)

    def __getitem__(self, key: str) -> Any:
        if key not in self.line["keys"]:
            raise KeyError(f"{key}; the keys are {', '.join(self.line['keys'])}")
        figure = self._figures[key]
        is_real = self.line["keys"][key]["type"] == "real" and figure is not None
        return float(figure) if is_real else figure

    def __repr__(self) -> str:
        cells = ", ".join(f"{heading} {text}" for heading, text in self._cells)
        return "\n  ".join([f"{self.line['id']}: {cells or self.line['status']}", *self._notes])

    def _repr_html_(self) -> str:
        cells = [("experiment", self.line["id"]), *self._cells]
        head = "".join(f"<th>{html.escape(heading)}</th>" for heading, _ in cells)
        row = "".join(f"<td>{html.escape(text)}</td>" for _, text in cells)
        notes = "".join(f"<p>{html.escape(note)}</p>" for note in self._notes)
        return f"<table><tr>{head}</tr><tr>{row}</tr></table>{notes}"
