"""What `bench` gives for several callables."""

import html
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from ._result import Result


@dataclass(frozen=True)
class Speedup:
    """The first callable's time over another's, with its 99% interval."""

    value: float
    low: float
    high: float
    verdict: str
    """`faster`, `slower`, `same` or `unsure`."""
    text: str = field(repr=False)


class Comparison(Mapping[str, Result]):
    """Each callable's `Result`, by its name."""

    def __init__(self, results: dict[str, Result], speedups: dict[str, Speedup]) -> None:
        self._results = results
        self.speedups = speedups
        """Of each but the first."""

    def __getitem__(self, name: str) -> Result:
        return self._results[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._results)

    def __len__(self) -> int:
        return len(self._results)

    def _rows(self) -> list[list[str]]:
        """The headings come first. The first cell of a result is its time."""
        cells = {name: dict(result._cells) for name, result in self.items()}
        time, *shown = next(iter(cells.values()))
        others = [
            heading
            for heading in shown
            if all(heading in own for own in cells.values())
            and any(own[heading] != "0" for own in cells.values())
        ]
        rows = [["variant", time, "speedup", "verdict", *others]]
        for name, own in cells.items():
            found = self.speedups.get(name)
            gain = (
                [found.text, found.verdict]
                if found
                else ["baseline" if len(rows) == 1 else "-", ""]
            )
            rows.append([name, own.get(time, "-"), *gain, *(own[one] for one in others)])
        return rows

    def _notes(self) -> list[str]:
        """Each is said once. Taking turns allows for the machine's noise."""
        names: dict[str, list[str]] = {}
        for name, result in self.items():
            kinds = zip(result.line["warnings"], result.line["warning_kinds"], strict=True)
            noise = {f"warning: {text}" for text, kind in kinds if kind == "noise"}
            for note in result._notes:
                if note not in noise:
                    names.setdefault(note, []).append(name)
        return [f"{', '.join(marked)}: {note}" for note, marked in names.items()]

    def __repr__(self) -> str:
        rows = self._rows()
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
        return "\n".join(lines + self._notes())

    def _repr_html_(self) -> str:
        rows = "".join(
            "<tr>" + "".join(f"<{tag}>{html.escape(text)}</{tag}>" for text in row) + "</tr>"
            for tag, row in zip(["th"] + ["td"] * len(self), self._rows(), strict=True)
        )
        return f"<table>{rows}</table>" + "".join(
            f"<p>{html.escape(note)}</p>" for note in self._notes()
        )
