"""Pictures with their objects' outlines, numbers and axes: what to draw, and drawing by Pillow."""

import math
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from zwidgets.arrays import check_pictures
from zwidgets.batch.pairing import Rows, match_rows, numbers_in
from zwidgets.checks import Floats
from zwidgets.io import reduce_image
from zwidgets.objects.regions import Regions

# Colours that specimens and their backgrounds rarely have. Each is drawn over a dark edge.
SURE, DOUBTFUL = "#ffe600", "#ff4fd8"
MOST_NUMBERS = 2500  # more would cover the picture

_SIDES = 900, 2400  # the least and the most for an overlay's longer side
_LEGIBLE_OBJECT = 36  # pixels across
_TRACED_SIDE = 1200  # a larger object is traced on every second, third... pixel
_PEN_REACH = 4  # pixels that a line may cover beyond its points
_BLANK = 0.5  # the grey behind transparent and missing pixels


@dataclass(frozen=True, eq=False)
class Tracing:
    """What is drawn of one object, in the picture's pixels as (x, y).

    `outlines` are closed lines, holes included. `axis` holds two ends, or is None.
    """

    label: int
    doubtful: bool
    center: tuple[float, float]
    radius: float
    outlines: list[Floats]
    axis: Floats | None

    @property
    def color(self) -> str:
        return DOUBTFUL if self.doubtful else SURE

    def number_place(self, height: float) -> tuple[float, float]:
        """The middle of a number of that height: on a large object, and above a small one."""
        x, y = self.center
        if self.radius > 1.4 * height:
            return x, y
        top = min((line[:, 1].min() for line in self.outlines), default=y - self.radius)
        return x, top - 0.6 * height if top > 1.2 * height else y + self.radius + 0.6 * height


def draw_overlay(picture: ArrayLike, regions: Regions, rows: Rows) -> NDArray[np.uint8]:
    """The picture at a size for looking at, with each row's outline, number and axis.

    Parameters
    ----------
    picture
        (rows, columns), or with a last axis of 1 to 4 entries, of which the last of 2 or 4 is
        alpha.
    regions, rows
        The objects, and their columns as `measure_regions` names them.

    Returns
    -------
    ndarray
        (rows, columns, 3). Doubtful objects are pink, and the others yellow.
    """
    from PIL import Image

    picture = check_overlaid(picture, regions)
    tracings = trace(regions, rows)
    longest = max(regions.shape)
    across = 2 * float(np.median([t.radius for t in tracings])) if tracings else longest
    side = int(np.clip(max(_LEGIBLE_OBJECT * longest / across, min(longest, 1400)), *_SIDES))
    shown = _shown(picture, side)
    shown *= 255
    image = Image.fromarray(np.rint(shown, out=shown).astype(np.uint8))
    if longest < side:
        size = [round(n * side / longest) for n in image.size]
        blocky = side >= 4 * longest
        method = Image.Resampling.NEAREST if blocky else Image.Resampling.BICUBIC
        image = image.resize((size[0], size[1]), method)
    image = image if image.mode == "RGB" else image.convert("RGB")
    scale = np.divide(image.size, regions.shape[::-1])
    _draw_lines(image, tracings, scale)
    if len(tracings) <= MOST_NUMBERS:
        _draw_numbers(image, tracings, scale)
    return np.array(image)


def check_overlaid(picture: ArrayLike, regions: Regions) -> NDArray[Any]:
    """Return one picture of the regions' shape."""
    channels = check_pictures(picture, "guess", "picture", single=True)
    if channels.shape[1:] != regions.shape:
        raise ValueError(f"picture has shape {np.shape(picture)}, but labels has {regions.shape}")
    return channels[0] if len(channels) == 1 else np.moveaxis(channels, 0, -1)


def visible(picture: NDArray[Any], max_side: int) -> Floats:
    """(rows, columns, 3) from 0 to 1, reduced to `max_side`. A dim picture is brightened."""
    shown = _shown(picture, max_side)
    return shown if shown.ndim == 3 else np.dstack([shown] * 3)


def _shown(picture: NDArray[Any], max_side: int) -> Floats:
    """`visible`, with a grey picture left grey."""
    channels = np.atleast_3d(picture)
    count = channels.shape[2]
    shown = reduce_image(channels[..., :3] if count >= 3 else channels[..., 0], max_side)
    low, high = black_and_white(shown)
    shown -= low
    shown /= high - low
    shown.clip(0, 1, out=shown)
    if count in (2, 4):
        alpha = np.nan_to_num(reduce_image(channels[..., -1], max_side))
        opacity = np.clip(alpha / (alpha.max() or 1), 0, 1)
        shown = _BLANK + (shown - _BLANK) * (opacity[..., None] if count == 4 else opacity)
    shown[np.isnan(shown)] = _BLANK
    return shown


def black_and_white(values: NDArray[Any], unit: float = 1.0) -> tuple[float, float]:
    """A usual full scale if the picture fills a third of it; else its range, but for hot pixels.

    The picture is `values / unit`.
    """
    step = 1 + max(values.shape) // 600
    sample = values[::step, ::step].astype(np.float64) / unit
    sample = sample[np.isfinite(sample)]
    if not sample.size:
        return 0.0, 1.0
    least, low, high, most = np.quantile(sample, [0, 0.0005, 0.9995, 1]).tolist()
    low, high = (low, high) if low < high else (least, most)
    for white in (1.0, 255.0, 65535.0):
        if least >= 0 and most <= 1.000001 * white and (high - low > white / 3 or low == high):
            return 0.0, white
    return (low, high) if low < high else (low - abs(low), low + abs(low))


def trace(regions: Regions | None, rows: Rows | None = None) -> list[Tracing]:
    """A tracing for each row, none of which may be a failed one; without rows, for each region.

    A row that matches no region has no outlines.
    """
    if rows is None:
        if not regions:
            return []
        row, column, radius = regions.discs_about(regions.centroids()).T
        rows = {"label": regions.labels, "center_row": row, "center_column": column}
        rows["radius"] = radius
    if "label" not in rows or not len(rows["label"]):
        return []
    numbers = partial(numbers_in, rows)
    labels, radii, doubtful = np.asarray(rows["label"]), numbers("radius"), numbers("doubtful", 0)
    centers = np.column_stack([numbers("center_column"), numbers("center_row")])
    points = np.column_stack([numbers("axis_column"), numbers("axis_row")])
    angles = np.radians(stored_degrees(numbers("axis_degrees"), numbers("pixel_aspect", 1)))
    tracings = []
    for n, index in enumerate(match_rows(regions, rows)):
        lines = [] if not regions or index < 0 else _outlines(regions, index)
        axis = _axis_ends(lines, points[n], angles[n], radii[n])
        center = float(centers[n, 0]), float(centers[n, 1])
        tracings.append(Tracing(int(labels[n]), bool(doubtful[n]), center, radii[n], lines, axis))
    return tracings


def stored_degrees(degrees: ArrayLike, pixel_aspect: ArrayLike) -> Floats:
    """An angle in the true shape, as it lies on pixels `pixel_aspect` times as high as wide."""
    angle = np.radians(degrees)
    aspect = np.nan_to_num(np.asarray(pixel_aspect, float), nan=1.0)
    return np.degrees(np.arctan2(np.sin(angle), aspect * np.cos(angle)))


def _outlines(regions: Regions, index: int) -> list[Floats]:
    from skimage.measure import find_contours

    top, left, bottom, right = regions.boxes[index].tolist()
    runs = regions.runs[regions.starts[index] : regions.starts[index + 1]]
    step = 1 + max(bottom - top, right - left) // _TRACED_SIDE
    # A block counts if any of its pixels does, so that a thin stalk stays whole.
    row, first, last = ((runs - (top, left, left + 1)) // step + 1).T
    changes = np.zeros((row.max() + 2, last.max() + 2), np.int32)
    np.add.at(changes, (row, first), 1)
    np.add.at(changes, (row, last + 1), -1)
    lines = find_contours(changes.cumsum(axis=1) > 0, 0.5, fully_connected="high")
    return [(line[:, ::-1] - 0.5) * step + (left - 0.5, top - 0.5) for line in lines]


def _axis_ends(outlines: list[Floats], point: Floats, angle: float, radius: float) -> Floats | None:
    """As far each way as the object reaches."""
    if not math.isfinite(angle + point.sum()):
        return None
    direction = np.array([math.cos(angle), -math.sin(angle)])
    along = (np.concatenate(outlines) - point) @ direction if outlines else np.r_[-radius, radius]
    return point + np.outer([along.min(), along.max()], direction)


def _draw_lines(image: Any, tracings: list[Tracing], scale: Floats) -> None:
    from PIL import Image, ImageDraw

    # Pillow's lines are jagged, so they are drawn at twice the size and averaged.
    strokes = []
    for tracing in tracings:
        width = int(np.clip(tracing.radius * scale[0] / 12, 3, 4))
        lines = [(line, width) for line in tracing.outlines]
        lines += [] if tracing.axis is None else [(tracing.axis, width - 1)]
        strokes += [((line + 0.5) * 2 * scale, thick, tracing.color) for line, thick in lines]
    if not strokes:
        return
    points = np.concatenate([path for path, _, _ in strokes]) / 2
    corner = np.clip(points.min(axis=0) - _PEN_REACH, 0, image.size).astype(int)
    size = np.clip(points.max(axis=0) + _PEN_REACH, 0, image.size).astype(int) - corner
    layer = Image.new("RGBa", (2 * size).clip(2).tolist())
    pen = ImageDraw.Draw(layer)
    paths = [(path - 2 * corner).ravel().tolist() for path, _, _ in strokes]
    for path, (_, thickness, _) in zip(paths, strokes, strict=True):
        pen.line(path, (0, 0, 0, 170), thickness + 2)
    for path, (_, thickness, color) in zip(paths, strokes, strict=True):
        pen.line(path, color, thickness)
    averaged = layer.reduce(2)
    image.paste(averaged, corner.tolist(), averaged)


def _draw_numbers(image: Any, tracings: list[Tracing], scale: Floats) -> None:
    from PIL import ImageDraw, ImageFont

    pen, fonts = ImageDraw.Draw(image), {}
    for tracing in tracings:
        size = int(np.clip(tracing.radius * scale[0] / 3, 13, 30))
        if size not in fonts:
            fonts[size] = ImageFont.load_default(size)
        text = str(tracing.label)
        margin = np.array([0.3 * len(text) + 0.1, 0.6]) * size
        place = (np.array(tracing.number_place(size / scale[1])) + 0.5) * scale
        x, y = np.clip(place, margin, np.subtract(image.size, margin))
        pen.text((x, y), text, tracing.color, fonts[size], "mm", stroke_width=2, stroke_fill=0)
