"""One table from many files."""

import math
import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor
from contextlib import closing, contextmanager, nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from zwidgets.batch.channel_choice import Channel, Channels, check_channels
from zwidgets.batch.columns import has_failed
from zwidgets.batch.finding import Finder
from zwidgets.batch.fingerprints import Fingerprint, segment_digest
from zwidgets.batch.inputs import Input, Paths, files_of, find_inputs
from zwidgets.batch.jobs import Job, Method
from zwidgets.batch.landmarks import Landmarks
from zwidgets.batch.option_text import encode_options
from zwidgets.batch.overlay_files import check_overlays, overlay_path, shows
from zwidgets.batch.paths import PathLike, identity, is_file, printable
from zwidgets.batch.running import Results, run_here, run_on
from zwidgets.batch.saved_rows import SavedRows
from zwidgets.batch.segmenting import Segment, check_min_area, check_segment
from zwidgets.batch.settings import Settings
from zwidgets.batch.table_file import check_output, check_replaceable, locked
from zwidgets.batch.table_writer import TableWriter
from zwidgets.checks import check_integer
from zwidgets.io.atomic import as_path
from zwidgets.threads import get_num_threads

if TYPE_CHECKING:
    import pandas as pd

Progress = Callable[[int, int], object]
Runner = Callable[[list[Job]], Results]

_JOBS_PER_STACK = 64  # each job opens its file anew, which takes longer the more pages it has


def measure_files(
    paths: Paths,
    *,
    masks: Paths | None = None,
    labels: bool = False,
    segment: Segment | PathLike | None = None,
    channel: Channel | None = None,
    measure_channels: Channel | Iterable[Channel] | None = None,
    min_area: int | None = None,
    largest: bool = False,
    order: int = 9,
    prefer: str | float | None = None,
    direction: float | None = None,
    landmarks: Landmarks | None = None,
    pixel_size: float | None = None,
    unit: str | None = None,
    symmetry_order: int | None = None,
    output: PathLike | None = None,
    overlays: PathLike | None = None,
    resume: bool = False,
    overwrite: bool = False,
    executor: Executor | None = None,
    workers: int | None = None,
    progress: bool | Progress = True,
) -> "pd.DataFrame":
    """Measure every object on every page of many files, as `measure_regions` does.

    Parameters
    ----------
    paths
        Files, folders, or patterns such as "scans/**/*.tif"; one or several.
    masks
        Masks or label images to use in place of `segment_objects`: a folder of files named as the
        pictures; a name such as "{stem}_mask.png", relative to each picture's folder; one file
        for all; or a list with one for each picture.
    labels
        The files are themselves masks or label images, so there is no intensity.
    segment
        What finds the objects in place of `segment_objects`: a recipe from `teach`, its path, or a
        function from a picture to labels or a mask. The function gets what `read_image` gives, in
        colour for a colour file, and runs on `workers` threads at once.
    channel
        The channel to find objects in: its stored name, its number from 0, or "red", "green" or
        "blue". The channels of a field of view then share one row per object.
    measure_channels
        The channels whose intensity is measured on those objects, or "all", which is the default
        once `channel` is given. With `masks` it needs no `channel`.
    min_area, largest
        Which objects to keep, as for `segment_objects`. By default, given masks keep all.
    order, prefer, direction, landmarks, pixel_size, unit, symmetry_order
        As for `measure_regions`. `landmarks` needs a `file` column. A calibrated file's own pixel
        size is used unless one is given.
    output
        A .csv file, saved as the run goes, so that an interruption keeps the finished rows.
    overlays
        A folder for a picture of each page with its objects' outlines, numbers and axes.
    resume, overwrite
        One is needed if `output` exists. `resume` measures the pages that it lacks, that failed,
        or whose picture, mask, landmarks, recipe or options have changed. Added columns,
        corrections and dropped objects are carried over, or else the run is refused.
    executor
        Any `concurrent.futures` executor, such as a Dask client's `get_executor(pure=False)`.
        Its workers must see the files under the same paths.
    workers
        Without an executor, how many files to work on at once. Default: one per core.
    progress
        Whether to show a bar; or a function to call with the pages done and the pages known.

    Returns
    -------
    DataFrame
        A row per object, with `file` and `page`. A file or page that could not be measured has
        one row with the reason in `error`, which is empty text elsewhere.

    Examples
    --------
    >>> import tempfile
    >>> import zwidgets as zw
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     zw.write_image(f"{folder}/leaf.png", zw.samples.leaf(angle=math.radians(60)))
    ...     table = measure_files(folder, prefer="long", progress=False)
    >>> table["axis_degrees"].round().tolist(), table["error"].tolist()
    ([60.0], [''])
    """
    settings = Settings(order, symmetry_order, prefer, direction, pixel_size, unit)
    channels = check_channels(channel, measure_channels)
    method = check_method(settings, masks, labels, segment, min_area, largest, landmarks, channels)
    if executor is not None and workers is not None:
        raise ValueError("choose one of executor and workers")
    if executor is not None and not isinstance(executor, Executor):
        raise TypeError(
            f"executor must be a concurrent.futures.Executor, got {type(executor).__name__}; "
            "for Dask, pass client.get_executor(pure=False)"
        )
    workers = get_num_threads() if workers is None else check_integer(workers, "workers", 1)
    run = partial(run_here, workers=workers) if executor is None else partial(run_on, executor)
    path = check_output(output, resume, overwrite)
    inputs = find_inputs(paths, masks, landmarks)
    read = files_of(inputs)
    read += filter(None, map(_file_behind, (landmarks, segment)))

    with nullcontext() if path is None else locked(path):
        if path is not None:
            check_replaceable(path, inputs, read, resume or overwrite)
        if overlays is not None:
            method = replace(method, overlays=check_overlays(overlays, read))
        table = measure_inputs(inputs, method, run, progress, path, resume)
    if method.overlays is not None:
        _draw_missing(table, inputs, method, method.overlays, run)
    return table


def check_method(
    settings: Settings,
    masks: Paths | None = None,
    labels: bool = False,
    segment: Segment | PathLike | None = None,
    min_area: int | None = None,
    largest: bool = False,
    landmarks: Landmarks | None = None,
    channels: Channels | None = None,
) -> Method:
    """From the options of `measure_files`."""
    if labels and masks is not None:
        raise ValueError("choose one of labels and masks")
    if segment is not None and (labels or masks is not None):
        raise ValueError(f"choose one of {'labels' if labels else 'masks'} and segment (a recipe)")
    finder = Finder(check_segment(segment), check_min_area(min_area), bool(largest))
    if labels and channels:
        raise ValueError("labels have no channels to measure; give them as masks of the pictures")
    choices: dict[str, object] = {"masks": masks is not None, "labels": bool(labels)}
    choices |= {"min_area": finder.min_area, "largest": finder.largest}
    choices["landmarks"] = landmarks is not None
    choices["segment"] = segment is not None and ("function" if finder.is_function else "recipe")
    given = settings.given() | {name: value for name, value in choices.items() if value}
    return Method(
        settings,
        finder,
        bool(labels),
        channels,
        options=printable(encode_options(given | (channels.given() if channels else {}))),
        recipe_file=printable(_file_behind(segment) or ""),
        segment_digest=segment_digest(finder.segment),
    )


def measure_inputs(
    inputs: list[Input],
    method: Method,
    run: Runner,
    progress: bool | Progress,
    path: Path | None = None,
    resume: bool = False,
) -> "pd.DataFrame":
    """The table, which is also saved at `path`. The caller holds that file's lock."""
    writer = TableWriter(inputs, method, path)
    if resume:
        writer.resume()
    try:
        with reporting(progress, "picture") as report:
            _measure_all([Job(source, method) for source in inputs], writer, run, report)
    finally:
        writer.close()
    writer.check_complete()
    return writer.table()


def _file_behind(option: object) -> Path | None:
    return as_path(option) if isinstance(option, str | os.PathLike) else None


def _measure_all(jobs: list[Job], writer: TableWriter, run: Runner, report: Progress) -> None:
    """Measure page 0 of each file to learn its page count. Then measure the other pages.

    Files whose rows hold a user's work go first, since nothing is saved until they are done.
    """
    urgent = [job for job in jobs if writer.is_urgent(identity(job.source.file))]
    done = 0
    for group in [urgent, urgent, jobs, jobs] if urgent else [jobs, jobs]:
        due = [piece for job in group for piece in _remaining(job, writer)]
        total = done + sum(len(job.views) for job in due)
        report(done, total)
        with closing(run(due)) as ends:
            for blocks in ends:
                writer.add(blocks)
                done += len(blocks)
                report(done, total)


def _remaining(job: Job, writer: TableWriter) -> list[Job]:
    file = identity(job.source.file)
    count, fingerprint = writer.files.get(file, (None, None))
    views = [view for view in range(count or 1) if (file, view) not in writer.finished]
    return _pieces(replace(job, view_count=count, fingerprint=fingerprint), views)


def _pieces(job: Job, views: list[int]) -> list[Job]:
    step = max(1, math.ceil(len(views) / _JOBS_PER_STACK))
    pieces = (tuple(views[start : start + step]) for start in range(0, len(views), step))
    return [
        replace(job, views=piece, shown={v: job.shown[v] for v in piece if v in job.shown})
        for piece in pieces
    ]


def _draw_missing(
    table: "pd.DataFrame", inputs: list[Input], method: Method, folder: Path, run: Runner
) -> None:
    """Draw the overlays that are absent, or that do not show the rows as they are now."""
    saved = SavedRows(table[~has_failed(table)])
    jobs = []
    for source in inputs:
        file, shown = identity(source.file), {}
        is_there = source.exists and (source.mask is None or is_file(source.folder / source.mask))
        for view in saved.views.get(file, ()) if is_there else ():
            rows = saved.rows((file, view)) or {}
            page, page_count = int(rows["page"][0]), int(rows["pages"][0])
            if not shows(overlay_path(folder, source.folder / source.file, page, page_count), rows):
                shown[view] = rows
        jobs += _pieces(Job(source, method, fingerprint=Fingerprint(), shown=shown), list(shown))
    with closing(run(jobs)) as ends:
        failed = [block for blocks in ends for block in blocks if block["error"][0]]
    if failed:
        raise OSError(
            f"the measuring is done, but {len(failed)} overlays are missing; "
            f"{failed[0]['file'][0]}: {failed[0]['error'][0]}"
        )


@contextmanager
def reporting(progress: bool | Progress, unit: str) -> Iterator[Progress]:
    """A function that takes the work done and the work known, and shows them as asked."""
    if callable(progress) or not progress:
        yield progress if callable(progress) else lambda done, total: None
        return
    from tqdm import tqdm

    class Bar(tqdm):
        monitor_interval = 0  # a monitor thread would make forking unsafe

    with Bar(unit=unit, miniters=1) as bar:

        def report(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        yield report
