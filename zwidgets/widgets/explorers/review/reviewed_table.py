"""The objects under review: their table as it was measured, and as it was corrected."""

import math
from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from zwidgets.batch.overlays import Tracing, trace
from zwidgets.batch.pairing import match_rows
from zwidgets.objects.regions import Regions
from zwidgets.widgets.core.advice import plain_words
from zwidgets.widgets.core.cache import Recent
from zwidgets.widgets.explorers.review import review_steps
from zwidgets.widgets.explorers.review.anchors import Anchor, Key, Line, Page, match
from zwidgets.widgets.explorers.review.review_pictures import Cutout, RowPictures
from zwidgets.widgets.explorers.review.review_steps import keys_of

if TYPE_CHECKING:
    import pandas as pd

_PLACE = "center_row", "center_column", "pixels"
_TRACED_PAGES = 24


class Specimens:
    """A table as it was measured, with access to each row's picture.

    Attributes
    ----------
    table, named
        `table` has the paths on disk, and `named` the user's names for uploads. Both are indexed
        by position.
    segment
        How the objects were found, as `read_specimen` takes it.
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
        notice: str = "",
    ) -> None:
        self.table, self.named, self.segment = table, named, segment
        self.notice = notice
        self.keys, self.anchors = keys_of(named), anchors_of(named)
        self.pages: dict[Page, list[int]] = {}
        for index, key in enumerate(self.keys):
            self.pages.setdefault(key[:2], []).append(index)
        self._positions = {key: n for n, key in enumerate(self.keys) if self.anchors[n]}
        self._pictures = pictures
        self._corrections: Recent[Any] = Recent(len(table) + 100)
        self._traced: Recent[dict[Any, Tracing]] = Recent(_TRACED_PAGES)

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

    def traced(self, index: int) -> dict[Any, Tracing]:
        """A store for the tracings of this row's page, which outlasts corrections and drops."""
        return self._traced.get(self.keys[index][:2], dict)

    def remeasure(self, row: Any, line: Line, _segment: Any) -> Any:
        """`review_steps.remeasure` for a row of `named`, with its objects and result cached."""
        return self._corrections.get(
            (row.name, tuple(line)),
            lambda: review_steps.with_line(row, self.regions(row.name).painted(), line),
        )


class Review:
    """Specimens with the corrections and drops that apply to them.

    Attributes
    ----------
    edits, dropped
        Keyed by the row's index.
    table
        The named table with its corrections. The dropped rows are still there.
    result
        That table after the drops.
    numbers
        The counts above the panels.
    """

    def __init__(
        self, specimens: Specimens, edits: Mapping[Key, Line], dropped: Collection[Key]
    ) -> None:
        self.specimens = specimens
        rows = {specimens.index_of(key): line for key, line in edits.items()}
        self.edits = {index: line for index, line in rows.items() if index is not None}
        self.dropped = {n for key in dropped if (n := specimens.index_of(key)) is not None}
        changes: Any = {
            "edits": {specimens.keys[index]: line for index, line in self.edits.items()},
            "dropped": [specimens.keys[index] for index in self.dropped],
        }
        view = review_steps.compute(
            specimens.named, specimens.segment, **changes, remeasure=specimens.remeasure
        )
        self.table, self.result, self.numbers = view.table, view.result, view.numbers

    def row(self, index: int) -> Any:
        return self.table.loc[index]

    def tracings(self, indices: Sequence[int]) -> list[Tracing]:
        """The tracings of objects on one page, without outlines if they cannot be found again."""
        known = self.specimens.traced(indices[0]) if indices else {}
        keys = [(index, *self.edits.get(index, ())) for index in indices]
        if new := [key for key in keys if key not in known]:
            try:
                regions = self.specimens.regions(indices[0])
            except (OSError, ValueError):
                regions, known = None, dict(known)  # the file may be back next time
            rows = self.table.loc[[key[0] for key in new]]
            known.update(zip(new, trace(regions, rows), strict=True))
        return [known[key] for key in keys]

    def outline_problem(self, indices: Sequence[int]) -> str:
        """Why objects on one page lack outlines, if any do."""
        try:
            regions = self.specimens.regions(indices[0])
        except (OSError, ValueError) as error:
            return f"No outlines: {plain_words(error)}"
        if (match_rows(regions, self.table.loc[list(indices)]) >= 0).all():
            return ""
        return "Some objects have no outline, since they are not found as they were measured."


def anchors_of(table: "pd.DataFrame") -> list[Anchor | None]:
    places = table[list(_PLACE)].to_numpy(float, na_value=math.nan).tolist()
    return [
        None if error or math.isnan(sum(place)) else Anchor(*key[:2], *place)
        for key, place, error in zip(keys_of(table), places, table["error"].tolist(), strict=True)
    ]
