"""One row of a table: measured again about another axis, or rebuilt as a picture."""

import math
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from zwidgets.arrays import check_labels
from zwidgets.batch import axes
from zwidgets.batch.columns import moment_columns
from zwidgets.batch.measuring import (
    NO_AXIS,
    NO_HEADING,
    NO_LANDMARKS,
    RIVAL_AXIS,
    as_runner_up,
    doubts,
)
from zwidgets.batch.sides import heading, sides
from zwidgets.batch.specimens import Row, check_measured, region_of
from zwidgets.batch.typed_values import amended
from zwidgets.checks import Floats, check_choice, check_integer, check_number, check_shape
from zwidgets.geometry import Disc
from zwidgets.moments.transforms import chords
from zwidgets.moments.zernike_functions import zernike_indices, zernike_norms
from zwidgets.objects.regions import Regions, find_regions
from zwidgets.symmetry.outlines import offsets

if TYPE_CHECKING:
    import pandas as pd

_GIVEN = ("landmarks", "edited")  # axes that a person placed
_TURNED = "turned"  # the `runner_up_source` of an edited axis that does not divide the area
_SAME_AREA = 0.01  # pixels
_SAME_POINT, _SAME_ANGLE = 0.75, math.radians(1)  # rounding to whole pixels and degrees


def with_axis(
    row: Row,
    labels: ArrayLike,
    angle: float,
    *,
    through: tuple[float, float] | None = None,
    directed: bool = False,
    divides: bool | None = None,
) -> "pd.Series[Any]":
    """A copy of a row, measured about an axis of your own.

    Parameters
    ----------
    row
        From `measure_regions` or `measure_files`.
    labels
        The labels or mask that it was measured from; see `read_specimen` for files.
    angle
        Of the axis, in radians.
    through
        (row, column) of a point on the axis. Default: the point that the row has.
    directed
        Whether `angle` points from base to tip, which signs `left_minus_right`. Otherwise a row
        that had a direction takes the nearer sense of the new axis, and one without stays without.
    divides
        Whether the axis itself divides the area for `left_minus_right`, or else the line between
        the object's ends. By default a line through another point does, and one that is only
        turned keeps the row's rule.

    Examples
    --------
    >>> from zwidgets.batch import measure_regions
    >>> labels = np.pad(np.ones((10, 20), int), 2)
    >>> row = measure_regions(labels).iloc[0]
    >>> edited = with_axis(row, labels, 0.0, through=(7.5, 0), directed=True)
    >>> float(edited["left_minus_right"]), edited["axis_source"]
    (40.0, 'edited')
    """
    check_measured(row)
    angle = check_number(angle, "angle")
    point = Disc((row["axis_row"], row["axis_column"]) if through is None else through, 1).center
    region, line = _region(row, labels), np.array([[*point, angle]])
    if divides is None:
        divides = _is_moved(row, line, region.aspect) or _divides(row, region)
    return _measured_again(row, region, line, directed, "edited", bool(divides))


def divided_before(earlier: dict[str, Any], row: Row, labels: ArrayLike) -> bool:
    """Whether an earlier row's axis divided its area. `row` holds the object as it is now."""
    point = {
        f"axis_{part}": earlier[f"axis_{part}"] + row[f"center_{part}"] - earlier[f"center_{part}"]
        for part in ("row", "column")
    }
    return _divides(earlier | point, _region(row, labels))


def _region(row: Row, labels: ArrayLike) -> Regions:
    aspect = row.get("pixel_aspect")
    region = region_of(row, find_regions(check_labels(labels)))
    return replace(region, aspect=float(aspect) if aspect and aspect > 0 else 1.0)


def _is_moved(row: Row, line: Floats, aspect: float) -> bool:
    """False for the row's own line, and for that line turned about the row's point."""
    point = np.array([[row["axis_row"], row["axis_column"]]], float)
    if abs(math.sin(line[0, 2] - math.radians(row["axis_degrees"]))) < _SAME_ANGLE:
        return bool(abs(offsets(line, point, aspect)[0]) > _SAME_POINT)
    return math.dist(line[0, :2], point[0]) > _SAME_POINT


def _divides(row: Row, region: Regions) -> bool:
    """Whether `left_minus_right` was taken across the axis, not the end-to-end line."""
    if row["axis_source"] != "edited":
        return row["axis_source"] in _GIVEN
    place = {name: np.array([row[name]], float) for name in ("axis_row", "axis_column")}
    place["angle"] = np.radians([row["axis_degrees"]])
    along_axis, between_ends = (
        sides(region, place, np.array([np.nan]), np.array([given]), row["pixel_size"])
        for given in (True, False)
    )
    errors = [
        abs(block["left_minus_right"][0] - abs(row["left_minus_right"]))
        for block in (along_axis, between_ends)
    ]
    # Both rules give a symmetric object the same value, and most edits start from a found axis.
    return bool(errors[0] + _SAME_AREA * row["pixel_size"] ** 2 < errors[1])


def _measured_again(
    row: Row, region: Regions, line: Floats, directed: bool, source: str, divides: bool
) -> "pd.Series[Any]":
    import pandas as pd

    discs = region.discs_about(region.centroids())
    *point, angle = line[0].tolist()
    if abs(offsets(line, discs[:, :2], region.aspect)[0]) > discs[0, 2]:
        raise ValueError(
            f"the axis through {tuple(point)} misses the object; through is (row, column)"
        )
    block = axes.on_lines(region, discs, int(row["asymmetry_order"]), line)
    direction = angle if directed else math.radians(row["direction_degrees"])
    headings, uncertain = heading(block["angle"], direction)
    block |= sides(region, block, headings, np.array([divides]), row["pixel_size"])

    settled = {"", NO_AXIS, RIVAL_AXIS, *((NO_HEADING, NO_LANDMARKS) if directed else ())}
    reasons = row["doubt_reason"].split(", ") if isinstance(row["doubt_reason"], str) else []
    flags = {reason: np.array([True]) for reason in reasons if reason not in settled}
    block |= doubts({NO_HEADING: uncertain} | flags, np.zeros(1))
    changes = {name: values.tolist()[0] for name, values in block.items() if name != "angle"}
    changes["axis_source"] = source
    if "measured_values" in row:
        changes["measured_values"] = amended(row["measured_values"], changes)
    return pd.Series({**row, **changes}, dtype=object, name=getattr(row, "name", None))


def with_runner_up(row: Row, labels: ArrayLike) -> "pd.Series[Any]":
    """A copy of a row with its axis and runner-up exchanged. The arguments are `with_axis`'s.

    Examples
    --------
    >>> from zwidgets.batch import measure_regions
    >>> labels = np.pad(np.ones((10, 20), int), 2)
    >>> row = measure_regions(labels, prefer="long").iloc[0]
    >>> float(row["axis_degrees"]), with_runner_up(row, labels)["axis_degrees"]
    (0.0, 90.0)
    """
    check_measured(row)
    if math.isnan(row["runner_up_degrees"]):
        raise ValueError("the row has no runner-up; give an axis to with_axis")
    through = row["runner_up_row"], row["runner_up_column"]
    line = np.array([[*through, math.radians(row["runner_up_degrees"])]], float)
    region, source = _region(row, labels), row["runner_up_source"]
    divides, source = source in _GIVEN, "edited" if source == _TURNED else source
    flipped = _measured_again(row, region, line, False, source, divides)
    for name, value in as_runner_up(row).items():
        flipped[name] = value
    if row["axis_source"] == "edited" and not _divides(row, region):
        flipped["runner_up_source"] = _TURNED
    return flipped


def rebuild(row: Row, of: str = "shape", *, size: int = 128) -> Floats:
    """The picture that a row's Zernike magnitudes and phases describe. It needs the row alone.

    Parameters
    ----------
    row
        From `measure_regions`, `measure_files` or `read_table`.
    of
        "shape", which is near 1 on the object, or "intensity".
    size
        Pixels a side. The picture spans the object's disc: `radius` each way from its centre.

    Examples
    --------
    >>> from zwidgets.batch import measure_regions
    >>> row = measure_regions(np.ones((10, 30), int), order=20).iloc[0]
    >>> (rebuild(row, size=5) > 0.5).astype(int)[:, 2]
    array([0, 0, 1, 0, 0])
    """
    check_measured(row)
    check_choice(of, "of", ("shape", "intensity"))
    shape = check_shape((check_integer(size, "size", 1),) * 2, "size")
    order = -1
    while f"{of}_magnitude_{order + 1}_{order + 1}" in row:
        order += 1
    numbers = [row.get(name, math.nan) for name in moment_columns(of, max(order, 0))]
    magnitudes, phases = np.array(numbers, dtype=float).reshape(2, -1)
    if not np.isfinite([magnitudes, phases]).all():
        raise ValueError(f"the row lacks some {of}_magnitude or {of}_phase values")
    p, q = zernike_indices(order)
    moments = np.zeros(len(p), complex)
    moments[q >= 0] = magnitudes * np.exp(1j * np.radians(phases))
    # Z_pq is (A - jB) / 2, and the sine term B lies q places before its cosine term A.
    plain = np.where(q < 0, -moments[np.arange(len(p)) - q].imag, moments.real) * np.where(q, 2, 1)
    return chords.synthesize(plain * zernike_norms(p, q), Disc.inscribed(shape), shape, order)
