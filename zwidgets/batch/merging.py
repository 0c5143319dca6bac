"""A run's rows against those that are saved: which replace which."""

from typing import Any

import numpy as np

from zwidgets.batch.carrying import Losses, carry, losses_without_page
from zwidgets.batch.columns import Columns, has_failed
from zwidgets.batch.fingerprints import Fingerprint
from zwidgets.batch.resuming import is_unverified, recognised
from zwidgets.batch.saved_rows import Key, SavedRows, key_of, view_columns
from zwidgets.batch.segmenting import Segment
from zwidgets.batch.specimens import read_specimen


class Merger:
    """Takes a run's blocks one by one. `finished` is the run's own set, which goes on growing.

    Attributes
    ----------
    blocks
        Those to add to the table, with the user's work carried over.
    replaced
        The saved views to leave out.
    losses
        For each view that could not be replaced, what would have been lost.
    at_risk
        The saved views that are still to be measured, and may then join `losses`.
    """

    def __init__(
        self, saved: SavedRows | None, segment: Segment | None, finished: set[Key]
    ) -> None:
        self._saved, self._segment, self._finished = saved, segment, finished
        self.blocks: list[Columns] = []
        self.replaced: set[Key] = set()
        self.losses: dict[Key, str] = {}
        self.at_risk: set[Key] = set()

    def add(self, block: Columns) -> None:
        """Put a block in the place of the saved rows of its view, or leave those."""
        key = key_of(block)
        self.at_risk.discard(key)
        if self._saved is not None and key[1] == 0:
            self._drop_views_past_the_end(self._saved, key[0], block)
        if self._saved is None or (earlier := self._saved.rows(key)) is None:
            self.blocks.append(block)
        elif not _same_source(earlier, block):
            self._succeed(self._saved, key, earlier, block)

    def _succeed(self, saved: SavedRows, key: Key, earlier: Columns, block: Columns) -> None:
        is_checked = is_unverified(earlier) and not has_failed(earlier).any()
        share = recognised(earlier, block) if is_checked else 0.0
        if share < 1:
            carried, losses = carry(earlier, block, self._labels_of)
            if not losses:
                self.blocks.append(carried)
                self.replaced.add(key)
                return
            if not share:
                self._note_loss(key, earlier, losses, block["error"][0])
                return
        # The picture is the same, and what differs is the segmenter since version 1.
        saved.amend(key, **{n: block[n][0] for n in ("fingerprint", "mask", "working_folder")})

    def _drop_views_past_the_end(self, saved: SavedRows, file: str, block: Columns) -> None:
        """The file has fewer pages now, or cannot be opened."""
        view_count = np.nan_to_num(block[view_columns(block)[1]][0], nan=1)
        for key in [(file, view) for view in saved.views.get(file, ()) if view >= view_count]:
            self.at_risk.discard(key)
            earlier = saved.rows(key) or {}
            if key in self._finished or _same_source(earlier, block):
                continue
            if losses := losses_without_page(earlier):
                self._note_loss(key, earlier, losses, block["error"][0] or "the page is gone")
            else:
                self.replaced.add(key)

    def _note_loss(self, key: Key, earlier: Columns, losses: Losses, reason: str) -> None:
        loss = next(iter(losses.values()))
        page = f", page {earlier['page'][0]:.0f}" if earlier["pages"][0] > 1 else ""
        self.losses[key] = (
            f"{earlier['file'][0]}{page}: {loss} ({reason or 'no object is there now'})"
        )

    def _labels_of(self, row: dict[str, Any]) -> Any:
        return read_specimen(row, segment=self._segment)[1]


def _same_source(earlier: Columns, block: Columns) -> bool:
    """Whether the saved rows came from this run. A user may have edited them since."""
    before, now = (Fingerprint.parse(rows["fingerprint"][0]) for rows in (earlier, block))
    same = before.same_content(now) and earlier["settings"][0] == block["settings"][0]
    return same and not has_failed(earlier).any()
