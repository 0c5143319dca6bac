"""`zwidgets measure`: a table with a row per object, from many files."""

import math
import signal
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Option

from zwidgets.cli.arguments import (
    Direction,
    Labels,
    Landmarks,
    Largest,
    Masks,
    MinArea,
    Prefer,
    Recipe,
    preference,
)

if TYPE_CHECKING:
    import pandas as pd

_SHOWN_ERRORS = 5


def measure(
    paths: Annotated[
        list[str], typer.Argument(metavar="PATH...", help="Pictures, folders or quoted patterns.")
    ],
    output: Annotated[Path, Option("--output", "-o", help="The table to write, as .csv.")],
    masks: Masks = None,
    labels: Labels = False,
    volume: Annotated[
        bool,
        Option(
            "--volume",
            help="Measure each stack as one volume, not page by page. NIfTI and MRC files and "
            "--spacing imply it.",
        ),
    ] = False,
    spacing: Annotated[
        str | None,
        Option(metavar="Z,Y,X", help="The size of a voxel. [default: the file's, if it has one]"),
    ] = None,
    recipe: Recipe = None,
    channel: Annotated[
        str | None,
        Option(
            help="Find objects in this channel, and measure every channel on them: a stored name, "
            "a number from 0, or red, green or blue. [default: each page is a picture]"
        ),
    ] = None,
    measure_channels: Annotated[
        list[str] | None,
        Option(metavar="A,B", help="The channels to measure on those objects or masks, or 'all'."),
    ] = None,
    min_area: MinArea = None,
    largest: Largest = False,
    order: Annotated[int, Option(help="The highest order of the Zernike columns.")] = 9,
    symmetry_order: Annotated[
        int | None, Option(help="The order for the axis. [default: 20, less for small objects]")
    ] = None,
    prefer: Prefer = None,
    direction: Direction = None,
    landmarks: Landmarks = None,
    pixel_size: Annotated[
        float | None, Option(help="The side of a pixel. [default: the file's, if it is calibrated]")
    ] = None,
    unit: Annotated[
        str | None, Option(help="The unit of the pixel size or spacing, such as mm.")
    ] = None,
    overlays: Annotated[
        Path | None,
        Option(metavar="FOLDER", help="Draw each picture there with its outlines and axes."),
    ] = None,
    resume: Annotated[
        bool, Option("--resume", help="Measure what the table lacks, and what has changed.")
    ] = False,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace an existing table.")] = False,
    workers: Annotated[int | None, Option(help="Files at once. [default: one per core]")] = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run on this Dask scheduler.")
    ] = None,
    quiet: Annotated[bool, Option("--quiet", "-q", help="Show no progress bar.")] = False,
) -> None:
    """Measure the size, axis, symmetry and Zernike moments of every object in many pictures.

    With --volume: the size, centre, mirror plane and invariants of every object in many stacks.

    The exit status is 1 if some files failed, 2 for a mistake in the command, and 130 after an
    interruption.
    """
    from zwidgets import batch
    from zwidgets.batch.columns import has_failed
    from zwidgets.io.atomic import as_path
    from zwidgets.io.volume_reading import MAP_SUFFIXES

    if as_path(output).is_file() and not (resume or overwrite):
        raise ValueError(f"{output} exists; add --resume to go on with it, or --overwrite")
    volume |= spacing is not None or any(path.lower().endswith(MAP_SUFFIXES) for path in paths)
    shared: dict[str, Any] = {"masks": masks, "labels": labels, "channel": channel}
    shared |= {"largest": largest, "order": order, "symmetry_order": symmetry_order, "unit": unit}
    shared |= {"output": output, "resume": resume, "overwrite": overwrite, "progress": not quiet}
    handler = signal.signal(signal.SIGTERM, signal.default_int_handler)  # as job schedulers send
    try:
        if volume:
            _refuse_for_volumes(
                recipe=recipe,
                measure_channels=measure_channels or None,
                prefer=prefer,
                direction=direction,
                landmarks=landmarks,
                pixel_size=pixel_size,
                overlays=overlays,
                workers=workers,
                scheduler=scheduler,
            )
            table = batch.measure_volumes(
                paths, spacing=_sides(spacing), min_voxels=min_area, **shared
            )
        else:
            with _dask_executor(scheduler) as executor:
                table = batch.measure_files(
                    paths,
                    segment=recipe,
                    measure_channels=",".join(measure_channels).split(",")
                    if measure_channels
                    else None,
                    min_area=min_area,
                    prefer=preference(prefer),
                    direction=None if direction is None else math.radians(direction),
                    landmarks=landmarks,
                    pixel_size=pixel_size,
                    overlays=overlays,
                    executor=executor,
                    workers=workers,
                    **shared,
                )
    except KeyboardInterrupt:
        typer.echo(f"Interrupted. Finished rows are in {output}; add --resume to go on.", err=True)
        raise typer.Exit(130) from None
    finally:
        signal.signal(signal.SIGTERM, handler)

    failed, measured = table[has_failed(table)], table[table["error"] == ""]
    typer.echo(
        f"Wrote {output}. Files: {table['file'].nunique()}, objects: {len(measured)}, "
        f"doubtful: {measured['doubtful'].sum()}, failures: {len(failed)}."
    )
    for remark in _volume_remarks(measured) if volume else _remarks(measured):
        typer.echo(remark)
    for file, error in failed[["file", "error"]].head(_SHOWN_ERRORS).to_numpy():
        typer.echo(error if file in error else f"{file}: {error}", err=True)
    if len(failed):
        raise typer.Exit(1)


def _refuse_for_volumes(**options: object) -> None:
    for name, value in options.items():
        if value is not None:
            remedy = "give --spacing Z,Y,X" if name == "pixel_size" else "leave it out"
            raise ValueError(f"--{name.replace('_', '-')} is for pictures, not volumes; {remedy}")


def _sides(spacing: str | None) -> list[float] | None:
    try:
        return None if spacing is None else [float(side) for side in spacing.split(",")]
    except ValueError:
        raise ValueError(f"--spacing must be Z,Y,X, such as 2,0.5,0.5, got {spacing!r}") from None


def _volume_remarks(rows: "pd.DataFrame") -> list[str]:
    count = rows.loc[rows["unit"] == "px", "file"].nunique()
    return [f"Files with no voxel size, whose voxels count as cubes: {count}. See --spacing."][
        :count
    ]


def _remarks(rows: "pd.DataFrame") -> list[str]:
    from zwidgets.batch.carrying import RETYPED, has_typed_axis
    from zwidgets.batch.columns import TABLE_VERSION

    kinds: dict[str, Any] = {
        "are from an earlier zwidgets, whose values differ; see table_version": (
            rows["table_version"] < TABLE_VERSION
        ),
        "were measured again; what was typed over their values is now in typed_ columns": (
            rows["doubt_reason"].str.contains(RETYPED)
        ),
        "have a typed axis_degrees, but length, width and asymmetry are still about "
        "measured_degrees; correct them in Review or with with_axis": has_typed_axis(rows),
    }
    return [f"{found.sum()} rows {text}." for text, found in kinds.items() if found.any()]


@contextmanager
def _dask_executor(address: str | None) -> Iterator[Executor | None]:
    if address is None:
        yield None
        return
    try:
        from distributed import Client
    except ImportError:
        raise ValueError("--scheduler needs Dask: pip install distributed") from None
    with Client(address, timeout=10, set_as_default=False) as client:
        yield client.get_executor(pure=False)  # not pure: a file may have changed since last time
