"""Results and events as columns, by way of `runsheet sql`."""

import os
import warnings
from contextlib import closing
from typing import Any

from ._programs import analyzer

Table = dict[str, list[Any]]


def name_null_values(results: Table) -> None:
    """pandas drops a null from `groupby`, and XLA's eager baseline is the axis value null."""
    for position, id in enumerate(results["id"]):
        for part in id.split("/"):
            axis, _, value = part.partition("=")
            column = results.get(f"axis_{axis}") or results.get(axis)
            if value == "None" and column and column[position] is None:
                column[position] = value


def load(path: str | os.PathLike[str], *more: str | os.PathLike[str]) -> dict[str, Table]:
    """Reads any files and folders that `runsheet` does, and gives each table of `runsheet sql`.

    A table is a dict from a column's name to its values, which `pandas.DataFrame` takes.
    """
    # Every round of a Suite imports this module, and these take time.
    import sqlite3
    import subprocess
    import tempfile

    if not isinstance(path, str | os.PathLike):
        raise TypeError("load takes each path as an argument of its own, as in load(*paths)")
    paths = [os.path.abspath(one) for one in (path, *more)]
    program = analyzer()
    if program is None:
        raise FileNotFoundError("load needs the runsheet program, which is not on the path")
    with tempfile.TemporaryDirectory() as folder:
        file = os.path.join(folder, "tables.db")
        command = [program, "sql", "--database", file, "select 1", *paths]
        done = subprocess.run(
            command, capture_output=True, text=True, errors="replace", check=False
        )
        if done.returncode != 0:
            raise ValueError(done.stderr.strip().removeprefix("runsheet: "))
        for line in done.stderr.splitlines():
            warnings.warn(line, stacklevel=2)
        tables: dict[str, Table] = {}
        with closing(sqlite3.connect(file)) as database:
            listing = (
                "select name from sqlite_master where type = 'table' and name != 'runsheet_loaded'"
            )
            for (name,) in database.execute(listing).fetchall():
                found = database.execute('select * from "{}"'.format(name.replace('"', '""')))
                rows = found.fetchall()
                tables[name] = {
                    column: [row[at] for row in rows]
                    for at, (column, *_) in enumerate(found.description)
                    if column != "row_id"
                }
    name_null_values(tables["results"])
    return tables
