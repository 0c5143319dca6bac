"""The rows of a run so far, kept on disk as a whole table at every moment."""

import os
import time
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from zwidgets.batch.columns import Block, join, to_frame, with_types
from zwidgets.batch.inputs import Input, PathLike, identity
from zwidgets.batch.tables import csv_lines, encode_lines, read_table
from zwidgets.io import atomic_output, check_writable

if TYPE_CHECKING:
    import pandas as pd

_PAUSE = 1.0  # the least time between saves, in seconds
_PAUSE_PER_WRITE = 20  # a growing table is rewritten more seldom, so the total stays linear


def check_output(output: PathLike | None, resume: bool, overwrite: bool) -> Path | None:
    if resume and overwrite:
        raise ValueError("choose one of resume and overwrite")
    if output is None:
        if resume:
            raise ValueError("resume needs output, the table to go on with")
        return None
    if Path(output).suffix.lower() != ".csv":
        raise ValueError(f"cannot write {output}: tables are CSV, so end the name in .csv")
    path = check_writable(output)
    if path.exists() and not (resume or overwrite):
        raise FileExistsError(
            f"{output} exists; pass resume=True to add to it, or overwrite=True to replace it"
        )
    return path


class _Part(NamedTuple):
    table: "pd.DataFrame"
    places: list[tuple[int, int]]  # each row's rank of file, and page
    lines: list[str]


class Ledger:
    """Collects blocks in any order, and gives rows in the order of `inputs` and their pages."""

    def __init__(
        self, inputs: list[Input], columns: list[str], order: int, settings: str, path: Path | None
    ) -> None:
        self.page_counts: dict[str, int] = {}  # by identity, once known
        self.finished: set[tuple[str, int]] = set()
        self._ranks = {identity(item.file): rank for rank, item in enumerate(inputs)}
        self._columns, self._order, self._settings, self._path = columns, order, settings, path
        self._measures = frozenset(columns)  # a resumed table may have others
        self._new: list[Block] = []
        self._parts: list[_Part] = []
        self._saved = 0
        self._next_save = 0.0

    def resume(self) -> None:
        """Take over the rows on disk, but for failures that are tried again or name no file."""
        if self._path is None or not self._path.exists() or not self._path.stat().st_size:
            return
        table = read_table(self._path)
        cannot = f"cannot resume {self._path.name}"
        for settings in set(table.get("settings", ())) - {self._settings}:
            raise ValueError(
                f"{cannot}: it was measured with {settings!r}, not {self._settings!r}; "
                "use the same options, or overwrite it"
            )
        if missing := [name for name in self._columns if name not in table]:
            raise ValueError(f"{cannot}: it lacks the columns {', '.join(missing[:6])}")
        if (table["file"] == "").any():
            raise ValueError(f"{cannot}: some of its rows name no file")
        files = table["file"].map(identity)
        failed = table["error"] != ""
        for file, page, pages in zip(
            files[~failed], table["page"][~failed], table["pages"][~failed], strict=True
        ):
            self.finished.add((file, int(page)))
            self.page_counts[file] = int(pages)
        self._columns = list(table.columns)
        stale = [f for f in set(files[failed]) if f in self._ranks or not os.path.isfile(f)]  # noqa: PTH113
        self._parts = [self._part(table[~(failed & files.isin(stale))])]

    def add(self, blocks: list[Block]) -> None:
        self._new += blocks
        for block in blocks:
            file = identity(block["file"][0])
            self.finished.add((file, int(block["page"][0])))
            if not np.isnan(block["pages"][0]):
                self.page_counts[file] = int(block["pages"][0])
        if time.monotonic() >= self._next_save:
            self.save()

    def save(self) -> None:
        if self._path is None or self._saved == len(self.finished):
            return
        self._convert()
        start = time.monotonic()
        lines = [line for part in self._parts for line in part.lines]
        with atomic_output(self._path) as temporary:
            temporary.write_bytes(encode_lines(self._columns, [lines[i] for i in self._sorting()]))
        end = time.monotonic()
        self._saved = len(self.finished)
        self._next_save = end + max(_PAUSE, _PAUSE_PER_WRITE * (end - start))

    def table(self) -> "pd.DataFrame":
        import pandas as pd

        self._convert()
        tables = [part.table for part in self._parts if len(part.table)]
        return pd.concat(tables).iloc[self._sorting()].reset_index(drop=True)

    def _convert(self) -> None:
        parts = []
        for measured in (True, False):
            if blocks := [block for block in self._new if ("label" in block) == measured]:
                table = to_frame(join(blocks), self._order).assign(settings=self._settings)
                blanks = {name: "" for name in self._columns if name not in self._measures}
                table = with_types(table.reindex(columns=self._columns).assign(**blanks))
                parts.append(self._part(table))
        self._parts, self._new = self._parts + parts, []  # in one step, in case of an interrupt

    def _part(self, table: "pd.DataFrame") -> _Part:
        """Rows of files that this run was not given come first, in the order that they had."""
        ranks = {name: self._ranks.get(identity(name), -1) for name in set(table["file"].tolist())}
        places = [
            (ranks[name], page if ranks[name] >= 0 else 0)
            for name, page in zip(
                table["file"].tolist(), table["page"].fillna(0).tolist(), strict=True
            )
        ]
        return _Part(table, places, [] if self._path is None else csv_lines(table))

    def _sorting(self) -> list[int]:
        places = [place for part in self._parts for place in part.places]
        return sorted(range(len(places)), key=places.__getitem__)
