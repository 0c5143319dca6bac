"""The work on some pages of one file. It runs in any thread, process or machine."""

import math
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from zwidgets.batch.channel_choice import Channels, Plane, column_prefix
from zwidgets.batch.columns import TABLE_VERSION, Columns
from zwidgets.batch.finding import Finder, mask_page
from zwidgets.batch.fingerprints import Fingerprint, fingerprint
from zwidgets.batch.inputs import Input
from zwidgets.batch.measuring import intensity_columns, measure
from zwidgets.batch.overlay_files import overlay_path, write_overlay
from zwidgets.batch.overlays import draw_overlay
from zwidgets.batch.pairing import lookalikes, spots_of_regions, spots_of_rows
from zwidgets.batch.paths import printable, working_folder
from zwidgets.batch.settings import Settings
from zwidgets.batch.typed_values import records
from zwidgets.io import ImageFile, open_image
from zwidgets.objects.regions import Regions


@dataclass(frozen=True)
class Method:
    """What all files of a run share. `options` is the text of the column `settings`.

    `more` gives further columns from a page's objects and their rows. It must pickle.
    """

    settings: Settings
    finder: Finder
    labels: bool
    channels: Channels | None
    options: str
    recipe_file: str
    segment_digest: str
    overlays: Path | None = None
    more: Callable[[Regions, Columns], Columns] | None = None


@dataclass(frozen=True)
class Job:
    """`views` are the pages to measure, or with channels the fields of view.

    `view_count` and `fingerprint` are None until the file has been opened. A view that has rows
    in `shown` is not measured, and only gets its overlay.
    """

    source: Input
    method: Method
    views: tuple[int, ...] = (0,)
    view_count: int | None = None
    fingerprint: Fingerprint | None = None
    shown: dict[int, Columns] = field(default_factory=dict)


def measure_pages(job: Job) -> list[Columns]:
    """A block for each view. One that failed has a single row, with no measurements."""
    source, method = job.source, job.method
    if source.problem:
        return failures(job, source.problem)
    with ExitStack() as stack:

        def opened(path: Path) -> ImageFile:
            return stack.enter_context(open_image(source.existing(path), name=str(path)))

        try:
            # Before the files are read, so that a change meanwhile is noticed by the next run.
            known = job.fingerprint or fingerprint(source, method.segment_digest)
            job = replace(job, fingerprint=known)
            file = opened(source.file)
            masks = file if method.labels else opened(source.mask) if source.mask else None
            if masks is not None:
                mask_page(masks, file, 0, 0 if method.channels else None)
            fields = file.fields() if method.channels else None
        except (ValueError, OSError) as error:
            return failures(job, describe(error))
        job = replace(job, view_count=len(file if fields is None else fields))
        return [_View(job, file, masks, fields, view).block() for view in job.views]


def failures(job: Job, reason: str) -> list[Columns]:
    page_count = None if job.method.channels else job.view_count
    return [_source(job, view, Plane(view), page_count, 1, reason) for view in job.views]


def describe(error: BaseException) -> str:
    """One line for the error column."""
    is_ours = isinstance(error, ValueError | OSError) and str(error)
    return " ".join((str(error) if is_ours else f"{type(error).__name__}: {error}").split())


class _View:
    """One page, or the channels of one field of view."""

    def __init__(
        self,
        job: Job,
        file: ImageFile,
        masks: ImageFile | None,
        fields: list[tuple[int, ...]] | None,
        view: int,
    ) -> None:
        self.job, self.method, self.file, self.masks, self.view = job, job.method, file, masks, view
        self.pages = (view,) if fields is None else fields[view]
        self.plane = Plane(self.pages[0])

    def block(self) -> Columns:
        try:
            return self._block()
        except Exception as error:  # whatever went wrong, the other pages go on
            return self._source(1, describe(error))

    def _block(self) -> Columns:
        measured: list[Plane] = []
        if channels := self.method.channels:
            self.plane, measured = channels.choose(self.file, self.pages, self.masks is not None)
        regions = self._regions()
        backdrop = self.plane.samples(self.file) if self.method.overlays else None
        if self.view in self.job.shown:
            self._draw(backdrop, regions, self.job.shown[self.view])
            return self._source(1, "")
        if len(regions):
            block = self._measure(regions, measured) | self._source(len(regions), "")
        else:
            is_automatic = self.masks is None and self.method.finder.segment is None
            hint = "; the background must show along most of the border, or else give masks"
            block = self._source(1, "no object found" + hint * is_automatic)
        # The rows matter more. The run ends by drawing what is missing, and reports a failure then.
        with suppress(OSError, ValueError):
            self._draw(backdrop, regions, block)
        return block

    def _regions(self) -> Regions:
        if self.masks is None:
            return self.method.finder.in_picture(self.file, self.plane)
        field = self.view if self.method.channels else None
        page = mask_page(self.masks, self.file, self.plane.page, field)
        return self.method.finder.in_mask(self.masks, page)

    def _measure(self, regions: Regions, measured: list[Plane]) -> Columns:
        marks, settings = self.job.source.marks, self.method.settings
        if marks is not None:
            marks = [mark for mark in marks if math.isnan(mark.page) or mark.page in self.pages]
        scale = self.file.pixel_size(self.plane.page)
        picture = None if self.method.labels else self._grey(self.plane, regions)
        block = measure(regions, picture, settings, marks, scale=scale)
        del picture
        for plane in measured:
            if plane == self.plane:
                columns = {name: block[name] for name in ("mean_intensity", "intensity")}
            else:
                picture = self._grey(plane, regions)
                columns = intensity_columns(regions, picture, settings, scale, marks)
            block |= {column_prefix(plane) + name: values for name, values in columns.items()}
        if self.method.more:
            block |= self.method.more(regions, block)
        return block | {
            "measured_degrees": block["axis_degrees"].copy(),
            "measured_values": records(block),
        }

    def _grey(self, plane: Plane, regions: Regions) -> NDArray[Any]:
        picture = plane.grey(self.file)
        if picture.shape != regions.shape:
            name = f"page {self.plane.page}" if self.masks is None else self.masks.name
            raise ValueError(f"{name} has shape {regions.shape}, the picture {picture.shape}")
        return picture

    def _draw(self, backdrop: NDArray[Any] | None, regions: Regions, rows: Columns) -> None:
        if backdrop is None or self.method.overlays is None:
            return
        is_object = rows["error"] == ""
        drawn = {name: values[is_object] for name, values in rows.items()}
        if self.view in self.job.shown:  # a row of version 1 had a slightly different outline
            spots = spots_of_regions(regions)
            found = lookalikes(spots_of_rows(drawn), spots)
            for axis, name in enumerate(("center_row", "center_column", "pixels")):
                drawn[name][found >= 0] = spots[found[found >= 0], axis]
        picture = self.job.source.folder / self.job.source.file
        path = overlay_path(self.method.overlays, picture, self.plane.page, len(self.file))
        write_overlay(path, draw_overlay(backdrop, regions, drawn), rows)

    def _source(self, rows: int, error: str) -> Columns:
        return _source(self.job, self.view, self.plane, len(self.file), rows, error)


def _source(
    job: Job, view: int, plane: Plane, page_count: int | None, rows: int, error: str
) -> Columns:
    """The columns that say where the rows come from."""
    source, method = job.source, job.method
    mask = printable((source.file if method.labels else source.mask) or "")
    texts = {"file": source.name, "mask": mask, "recipe_file": method.recipe_file}
    texts["working_folder"] = working_folder(source.folder, *texts.values())
    texts |= {"error": printable(error), "settings": method.options}
    texts["fingerprint"] = str(job.fingerprint or "")
    numbers = {"page": plane.page, "pages": page_count or math.nan, "table_version": TABLE_VERSION}
    if method.channels:
        texts["objects_channel"] = printable(plane.name)
        numbers |= {"field_of_view": view, "fields_of_view": job.view_count or math.nan}
    return {name: np.full(rows, text, object) for name, text in texts.items()} | {
        name: np.full(rows, number, float) for name, number in numbers.items()
    }
