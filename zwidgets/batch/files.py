"""One table from many files."""

import math
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from contextlib import closing, contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING

from zwidgets.batch.columns import file_columns
from zwidgets.batch.inputs import PathLike, Paths, find_inputs, identity
from zwidgets.batch.jobs import Job
from zwidgets.batch.landmarks import Landmarks
from zwidgets.batch.ledger import Ledger, check_output
from zwidgets.batch.running import run_here, run_on
from zwidgets.batch.segmentation import check_min_area
from zwidgets.batch.settings import Settings
from zwidgets.checks import check_integer
from zwidgets.threads import get_num_threads

if TYPE_CHECKING:
    import pandas as pd

Progress = Callable[[int, int], object]

_JOBS_PER_STACK = 64  # each job opens its file anew, which takes longer the more pages it has


def measure_files(
    paths: Paths,
    *,
    masks: Paths | None = None,
    labels: bool = False,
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
    min_area, largest
        Which objects to keep, as for `segment_objects`. By default, given masks keep all.
    order, prefer, direction, landmarks, pixel_size, unit, symmetry_order
        As for `measure_regions`. `landmarks` needs a `file` column.
    output
        A .csv file, saved as the run goes, so that an interruption keeps the finished rows.
    resume, overwrite
        One is needed if `output` exists. `resume` measures only the pages that it lacks or that
        failed, and refuses other settings than before.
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
    min_area = check_min_area(min_area)
    if labels and masks is not None:
        raise ValueError("choose one of labels and masks")
    if executor is not None and workers is not None:
        raise ValueError("choose one of executor and workers")
    if executor is not None and not isinstance(executor, Executor):
        raise TypeError(
            f"executor must be a concurrent.futures.Executor, got {type(executor).__name__}; "
            "for Dask, pass client.get_executor(pure=False)"
        )
    workers = get_num_threads() if workers is None else check_integer(workers, "workers", 1)
    path = check_output(output, resume, overwrite)
    inputs = find_inputs(paths, masks, landmarks)
    if path is not None and path.exists() and not any(item.exists for item in inputs):
        problem = inputs[0].problem or f"{inputs[0].name} does not exist"
        raise FileNotFoundError(f"{problem}, so {output} was left as it is")

    choices = {"masks": masks is not None, "labels": bool(labels), "min_area": min_area}
    choices |= {"largest": bool(largest), "landmarks": landmarks is not None}
    given = settings.given() | {name: value for name, value in choices.items() if value}
    described = " ".join(f"{name}={value}" for name, value in given.items())
    ledger = Ledger(
        inputs, file_columns(settings.order, not labels), settings.order, described, path
    )
    if resume:
        ledger.resume()
    jobs = [Job(source, settings, bool(labels), min_area, bool(largest)) for source in inputs]
    try:
        with _reporting(progress) as report:
            _measure_all(jobs, ledger, executor, workers, report)
    finally:
        ledger.save()
    return ledger.table()


def _measure_all(
    jobs: list[Job], ledger: Ledger, executor: Executor | None, workers: int, report: Progress
) -> None:
    """First pages first, which tell how many more there are; then the rest of each stack."""
    done = 0
    for _ in range(2):
        due = [piece for job in jobs for piece in _remaining(job, ledger)]
        total = done + sum(len(job.pages) for job in due)
        report(done, total)
        with closing(run_here(due, workers) if executor is None else run_on(executor, due)) as ends:
            for blocks in ends:
                ledger.add(blocks)
                done += len(blocks)
                report(done, total)


def _remaining(job: Job, ledger: Ledger) -> list[Job]:
    file = identity(job.source.file)
    count = ledger.page_counts.get(file)
    pages = [page for page in range(count or 1) if (file, page) not in ledger.finished]
    step = max(1, math.ceil(len(pages) / _JOBS_PER_STACK))
    return [
        replace(job, pages=tuple(pages[start : start + step]), page_count=count)
        for start in range(0, len(pages), step)
    ]


@contextmanager
def _reporting(progress: bool | Progress) -> Iterator[Progress]:
    if callable(progress) or not progress:
        yield progress if callable(progress) else lambda done, total: None
        return
    from tqdm import tqdm

    class Bar(tqdm):
        monitor_interval = 0  # its thread would rule out forking

    with Bar(unit="picture", miniters=1) as bar:

        def report(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        yield report
