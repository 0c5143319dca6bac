"""The objects under review: their table as it was measured, and as it was corrected."""

import math
from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import zwidgets as zw
from zwidgets.batch.overlays import Tracing, match_rows, trace
from zwidgets.objects.regions import Regions
from zwidgets.widgets.explorers.review.anchors import Anchor, Key, Line, Page, match
from zwidgets.widgets.explorers.review.review_pictures import Cutout, Recent, RowPictures

if TYPE_CHECKING:
    import pandas as pd

_PLACE = "center_row", "center_column", "pixels"


class Specimens:
    """A table as it was measured, and the way back to each row's picture.

    Attributes
    ----------
    table, named
        With the paths that can be read, and with the names that the user knows. Both are indexed
        by position.
    segment
        How the objects were found, as `read_specimen` takes it.
    steps
        Lines of Python that set `table` and `segment`.
    notice
        What the user should know about this table.
    keys, anchors
        Of each row. A row that holds no object has no anchor.
    pages
        The rows of each page.
    """

    def __init__(
        self,
        table: "pd.DataFrame",
        named: "pd.DataFrame",
        segment: Any,
        pictures: RowPictures,
        steps: list[str],
        notice: str = "",
    ) -> None:
        self.table, self.named, self.segment = table, named, segment
        self.steps, self.notice = steps, notice
        self.keys, self.anchors = keys_of(named), anchors_of(named)
        self.pages: dict[Page, list[int]] = {}
        for index, key in enumerate(self.keys):
            self.pages.setdefault(key[:2], []).append(index)
        self._positions = {key: n for n, key in enumerate(self.keys) if self.anchors[n]}
        self._pictures = pictures
        self._corrections: Recent[Any] = Recent(len(table) + 100)

    def index_of(self, key: Key) -> int | None:
        return self._positions.get(key)

    def find(self, anchor: Anchor) -> int:
        """The row of an object that the page showed, perhaps under another recipe."""
        if (index := match([anchor], self.anchors).get(0)) is None:
            raise ValueError("That object is no longer found, so nothing was changed.")
        return index

    def runner_up(self, index: int) -> Line | None:
        parts = "degrees", "row", "column"
        degrees, row, column = (float(self.table[f"runner_up_{p}"].iloc[index]) for p in parts)
        return None if math.isnan(degrees) else (degrees, row, column)

    def thumbnail(self, index: int) -> Cutout:
        return self._pictures.thumbnail(self.table.loc[index])

    def whole(self, index: int) -> Cutout:
        return self._pictures.whole(self.table.loc[index])

    def regions(self, index: int) -> Regions:
        return self._pictures.regions(self.table.loc[index], self.segment)

    def corrected(self, index: int, line: Line) -> Any:
        """The named row, measured again about `line`."""
        from zwidgets.widgets.explorers.review.review_steps import with_line

        return self._corrections.get(
            (index, tuple(line)),
            lambda: with_line(self.named.loc[index], self.regions(index).painted(), line),
        )


class Review:
    """Specimens with the corrections and drops that apply to them.

    Attributes
    ----------
    edits, dropped
        By row.
    table
        The named table with its corrections. The dropped rows are still there.
    result
        That table after the drops.
    """

    def __init__(
        self, specimens: Specimens, edits: Mapping[Key, Line], dropped: Collection[Key]
    ) -> None:
        self.specimens = specimens
        rows = {specimens.index_of(key): line for key, line in edits.items()}
        self.edits = {index: line for index, line in rows.items() if index is not None}
        self.dropped = {n for key in dropped if (n := specimens.index_of(key)) is not None}
        self.table = specimens.named.copy()
        for index in sorted(self.edits):  # in the table's order, which reads each file once
            self.table.loc[index] = specimens.corrected(index, self.edits[index])
        self.result = self.table
        if self.dropped:
            self.result = zw.batch.drop_rows(self.table, sorted(self.dropped))

    @property
    def corrected(self) -> int:
        """How many of the result's rows were corrected."""
        return len(self.edits.keys() - self.dropped)

    def row(self, index: int) -> Any:
        return self.table.loc[index]

    def tracings(self, indices: Sequence[int]) -> list[Tracing]:
        """Of objects on one page. They lack outlines if the objects cannot be found again."""
        try:
            regions = self.specimens.regions(indices[0]) if indices else None
        except (OSError, ValueError):
            regions = None
        return trace(regions, self.table.loc[list(indices)])

    def outline_problem(self, indices: Sequence[int]) -> str:
        """Why objects on one page lack outlines, if any do."""
        try:
            regions = self.specimens.regions(indices[0])
        except (OSError, ValueError) as error:
            return f"No outlines: {error}"
        if (match_rows(regions, self.table.loc[list(indices)]) >= 0).all():
            return ""
        return "Some objects have no outline, since they are not found as they were measured."


def keys_of(table: "pd.DataFrame") -> list[Key]:
    columns = table["file"], table["page"].fillna(0), table["label"].fillna(-1)
    return list(zip(*(column.tolist() for column in columns), strict=True))


def anchors_of(table: "pd.DataFrame") -> list[Anchor | None]:
    places = table[list(_PLACE)].to_numpy(float, na_value=math.nan).tolist()
    return [
        None if error or math.isnan(sum(place)) else Anchor(*key[:2], *place)
        for key, place, error in zip(keys_of(table), places, table["error"].tolist(), strict=True)
    ]
