"""One row of a table: measured again about another axis, or rebuilt as a picture."""

import math
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from zwidgets.batch import axes
from zwidgets.batch.columns import moment_columns
from zwidgets.batch.regions import NO_AXIS, NO_HEADING, NO_LANDMARKS, as_runner_up, doubts
from zwidgets.batch.sides import heading, sides
from zwidgets.batch.specimens import Row, check_measured, region_of
from zwidgets.checks import Floats, check_choice, check_integer, check_number, check_shape
from zwidgets.geometry import Disc
from zwidgets.moments import chords
from zwidgets.moments.zernike_functions import zernike_indices, zernike_norms
from zwidgets.objects.regions import check_labels, find_regions

if TYPE_CHECKING:
    import pandas as pd

_GIVEN = ("landmarks", "edited")  # axes that a person placed


def with_axis(
    row: Row,
    labels: ArrayLike,
    angle: float,
    *,
    through: tuple[float, float] | None = None,
    directed: bool = False,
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
    return _measured_again(row, labels, angle, point, directed, "edited")


def _measured_again(
    row: Row,
    labels: ArrayLike,
    angle: float,
    point: tuple[float, float],
    directed: bool,
    source: str,
) -> "pd.Series[Any]":
    import pandas as pd

    region = region_of(row, find_regions(check_labels(labels)))
    discs = region.discs_about(region.centroids())
    offset = (point - discs[0, :2]) @ [math.cos(angle), math.sin(angle)]
    if abs(offset) > discs[0, 2]:
        raise ValueError(f"the axis through {point} misses the object; through is (row, column)")
    orders = np.array([int(row["asymmetry_order"])])
    block = axes.on_lines(region, discs, orders, np.array([[*point, angle]]))
    direction = angle if directed else math.radians(row["direction_degrees"])
    headings, uncertain = heading(block["angle"], direction)
    block |= sides(region, block, headings, np.array([source in _GIVEN]), row["pixel_size"])

    settled = {"", NO_AXIS, *((NO_HEADING, NO_LANDMARKS) if directed else ())}
    reasons = row["doubt_reason"].split(", ") if isinstance(row["doubt_reason"], str) else []
    flags = {reason: np.array([True]) for reason in reasons if reason not in settled}
    block |= doubts({NO_HEADING: uncertain} | flags, np.zeros(1))
    changes = {name: values.tolist()[0] for name, values in block.items() if name != "angle"}
    changes["axis_source"] = source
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
    angle = math.radians(row["runner_up_degrees"])
    flipped = _measured_again(row, labels, angle, through, False, row["runner_up_source"])
    for name, value in as_runner_up(row).items():
        flipped[name] = value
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
