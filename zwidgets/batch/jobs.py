"""The work on some pages of one file. It runs in any thread, process or machine."""

import math
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from zwidgets.batch.columns import Block
from zwidgets.batch.inputs import Input, printable
from zwidgets.batch.regions import measure
from zwidgets.batch.segmentation import find_objects, keep
from zwidgets.batch.settings import Settings
from zwidgets.io import ImageFile, open_image
from zwidgets.kernels.jit import as_input
from zwidgets.objects.regions import find_regions


@dataclass(frozen=True)
class Job:
    """`pages` are those to measure, and `page_count` is None until the file has been opened."""

    source: Input
    settings: Settings
    labels: bool
    min_area: int | None
    largest: bool
    pages: tuple[int, ...] = (0,)
    page_count: int | None = None


def measure_pages(job: Job) -> list[Block]:
    """A block for each page. One that failed has a single row, with no measurements."""
    source = job.source
    if source.problem:
        return failures(job, source.problem)
    with ExitStack() as stack:

        def opened(path: Path) -> ImageFile:
            place = source.folder / path
            if not place.is_file():
                raise ValueError(
                    f"{path} {'is not a file' if place.exists() else 'does not exist'}"
                )
            return stack.enter_context(open_image(place, name=str(path)))

        try:
            file = opened(source.file)
            masks = file if job.labels else opened(source.mask) if source.mask else None
            if masks is not None and len(masks) not in (1, len(file)):
                raise ValueError(f"{masks.name} has {len(masks)} pages for {len(file)} pictures")
        except (ValueError, OSError) as error:
            return failures(job, describe(error))
        return [_page(job, file, masks, page) for page in job.pages]


def failures(job: Job, reason: str) -> list[Block]:
    return [_source(job, page, job.page_count, 1, reason) for page in job.pages]


def describe(error: BaseException) -> str:
    """One line for the error column."""
    is_ours = isinstance(error, ValueError | OSError) and str(error)
    return " ".join((str(error) if is_ours else f"{type(error).__name__}: {error}").split())


def _page(job: Job, file: ImageFile, masks: ImageFile | None, page: int) -> Block:
    try:
        block = _measure(job, file, masks, page)
    except Exception as error:  # whatever went wrong, the other pages go on
        return _source(job, page, len(file), 1, describe(error))
    return block | _source(job, page, len(file), len(block["label"]), "")


def _measure(job: Job, file: ImageFile, masks: ImageFile | None, page: int) -> Block:
    picture = None if job.labels else as_input(file.image(page))
    if masks is None:
        assert picture is not None
        regions = find_objects(picture, job.min_area, job.largest)
    else:
        labels = masks.labels(page if len(masks) > 1 else 0)
        if picture is not None and labels.shape != picture.shape:
            raise ValueError(f"{masks.name} has shape {labels.shape}, the picture {picture.shape}")
        regions = keep(find_regions(labels), job.min_area, job.largest)
    if not len(regions):
        hint = "; the background must show along most of the border, or else give masks"
        raise ValueError("no object found" + hint * (masks is None))
    marks = job.source.marks
    if marks is not None:
        marks = [mark for mark in marks if math.isnan(mark.page) or mark.page == page]
    return measure(regions, picture, job.settings, marks)


def _source(job: Job, page: int, page_count: int | None, rows: int, error: str) -> Block:
    mask = job.source.file if job.labels else job.source.mask
    texts = {"file": job.source.name, "mask": printable(mask or ""), "error": printable(error)}
    numbers = {"page": page, "pages": page_count or math.nan}
    return {name: np.full(rows, text, object) for name, text in texts.items()} | {
        name: np.full(rows, number, float) for name, number in numbers.items()
    }
