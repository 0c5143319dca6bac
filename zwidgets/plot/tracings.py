"""Pictures with their objects' outlines, numbers and axes."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.patheffects import withStroke
from numpy.typing import ArrayLike

from zwidgets import batch
from zwidgets.arrays import check_labels
from zwidgets.batch.overlays import MOST_NUMBERS, check_overlaid, trace, visible
from zwidgets.checks import check_integer
from zwidgets.objects.regions import find_regions
from zwidgets.plot.style import axes_or_new

if TYPE_CHECKING:
    import pandas as pd

_MAX_SIDE = 2000
_SIDE_IN_POINTS = 480  # of a picture in a new figure


def objects(
    picture: ArrayLike,
    labels: ArrayLike,
    table: "pd.DataFrame | None" = None,
    *,
    ax: Axes | None = None,
) -> Axes:
    """Show a picture with each object's outline and number, and from `table` its axis.

    Parameters
    ----------
    picture
        Grey, or colour with the channels last. A dim one is brightened.
    labels
        A label image or a mask, as for `measure_regions`.
    table
        The rows measured on this picture. Only their objects are drawn, the doubtful ones in pink.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> labels = np.pad(np.full((10, 20), 7), 5)
    >>> ax = objects(labels > 0, labels, batch.measure_regions(labels), ax=Figure().subplots())
    >>> [text.get_text() for text in ax.texts]
    ['7']
    """
    regions = find_regions(check_labels(labels))
    values = check_overlaid(picture, regions)
    if table is not None:
        table = table[table["label"].notna()]
        if any(name in table and table[name].nunique() > 1 for name in ("file", "page")):
            raise ValueError("table has rows of several pictures; use objects_in_file")
    tracings = trace(regions, table)
    rows, columns = regions.shape
    ax = axes_or_new(ax, (7, float(np.clip(7 * rows / columns, 2, 8))))
    ax.imshow(visible(values, _MAX_SIDE), extent=(-0.5, columns - 0.5, rows - 0.5, -0.5))
    for color in dict.fromkeys(tracing.color for tracing in tracings):
        alike = [tracing for tracing in tracings if tracing.color == color]
        axes = [tracing.axis for tracing in alike if tracing.axis is not None]
        draw_lines(ax, [line for tracing in alike for line in tracing.outlines] + axes, color)
    size = 9 if len(tracings) <= 60 else 5
    height = size * max(rows, columns) / _SIDE_IN_POINTS
    for tracing in tracings if len(tracings) <= MOST_NUMBERS else ():
        draw_number(ax, str(tracing.label), tracing.number_place(height), tracing.color, size)
    ax.set_axis_off()
    return ax


def objects_in_file(
    table: "pd.DataFrame",
    file: str | Path | None = None,
    *,
    page: int = 0,
    segment: Any = None,
    ax: Axes | None = None,
) -> Axes:
    """Read one page of a table from `measure_files` again, and show it as `objects` does.

    Parameters
    ----------
    table
        From `measure_files` or `read_table`.
    file, page
        The file as the table names it, or just its name. Default: the table's first.
    segment
        What the table was measured with, as for `read_specimen`.

    Examples
    --------
    >>> import tempfile
    >>> import zwidgets as zw
    >>> from matplotlib.figure import Figure
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     zw.write_image(f"{folder}/leaf.png", zw.samples.leaf())
    ...     table = zw.measure_files(folder, progress=False)
    ...     objects_in_file(table, "leaf.png", ax=Figure().subplots()).get_title()
    'leaf.png'
    """
    rows = _rows_of(table, file, check_integer(page, "page", 0))
    picture = batch.read_picture(rows.iloc[0])
    measured = rows[rows["error"] == ""]
    labels = np.zeros(picture.shape[:2], int)
    if len(measured):
        labels = batch.read_specimen(measured.iloc[0], segment=segment)[1]
    ax = objects(picture, labels, measured, ax=ax)
    ax.set_title(Path(rows["file"].iloc[0]).name, parse_math=False)
    return ax


def _rows_of(table: "pd.DataFrame", file: str | Path | None, page: int) -> "pd.DataFrame":
    if "file" not in table or not len(table):
        raise ValueError("table names no files; for a table from measure_regions, use objects")
    files = table["file"].unique().tolist()
    wanted = Path(files[0] if file is None else file)
    found = [name for name in files if Path(name) == wanted]
    found = found or [name for name in files if Path(name).name == str(wanted)]
    if len(found) != 1:
        raise ValueError(f"table has {len(found) or 'no'} files named {wanted}; one is {files[0]}")
    rows = table[(table["file"] == found[0]) & (table["page"].fillna(0) == page)]
    if not len(rows):
        raise ValueError(f"table has no page {page} of {wanted}")
    return rows


def draw_lines(ax: Axes, lines: Sequence[Any], color: str, *, dashed: bool = False) -> None:
    """Lines through (x, y), with a dark edge that keeps them visible on any picture."""
    edge = [withStroke(linewidth=1.8, foreground="black", alpha=0.65)]
    style = "--" if dashed else "-"
    drawn = LineCollection(lines, colors=color, linewidths=0.9, linestyles=style, path_effects=edge)
    ax.add_collection(drawn, autolim=False)


def draw_number(
    ax: Axes, text: str, place: tuple[float, float], color: str, size: float = 8
) -> None:
    edge = [withStroke(linewidth=size / 4, foreground="black")]
    number = ax.text(*place, text, color=color, size=size, ha="center", va="center", clip_on=True)
    number.set(weight="bold", path_effects=edge, in_layout=False)
