"""A small painter for the drawn samples: scenes are functions of position, so any size is sharp."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np

from zwidgets.arrays import to_grey
from zwidgets.checks import Floats, check_integer, check_number
from zwidgets.limits import MAX_PIXELS

Colour = tuple[float, float, float]

_FINEST_DETAIL = 256  # samples across the picture that resolve the thinnest line of any scene
_BAND = 1 << 15  # samples painted at once: few enough to stay in the cache


class Canvas:
    """Points (x right, y up; the picture spans -1 to 1) and the colours painted on them so far."""

    def __init__(self, x: Floats, y: Floats, step: float) -> None:
        self.x, self.y, self.step = x, y, step
        self.planes = np.zeros((3, *x.shape))

    def inside(self, distance: Floats, blur: float = 0.0) -> Floats:
        """Coverage of the shape where `distance` is negative, with an edge one sample wide."""
        return np.clip(0.5 - distance / (self.step + blur), 0.0, 1.0)

    def paint(self, coverage: Floats, colour: Colour, shade: Floats | float = 1.0) -> None:
        """Lay `colour`, times `shade`, over what is there."""
        for plane, level in zip(self.planes, colour, strict=True):
            plane += coverage * (level * shade - plane)


def render(scene: Callable[[Canvas], None], size: int, angle: float, color: bool) -> Floats:
    """Paint a scene that is written upright, with its upward direction turned to `angle`."""
    size = check_size(size)
    turn = check_number(angle, "angle") - np.pi / 2
    cosine, sine = np.cos(turn), np.sin(turn)
    fine = -(-_FINEST_DETAIL // size)
    step = 2 / (size * fine)
    ticks = (np.arange(size * fine) - (size * fine - 1) / 2) * step
    picture = np.empty((size, size, 3) if color else (size, size))
    rows = max(1, _BAND // (size * fine * fine))
    for top in range(0, size, rows):
        x, y = ticks[None, :], -ticks[top * fine : (top + rows) * fine, None]
        canvas = Canvas(cosine * x + sine * y, cosine * y - sine * x, step)
        scene(canvas)
        pixels = canvas.planes.clip(0, 1).reshape(3, -1, fine, size, fine).mean(axis=(2, 4))
        picture[top : top + rows] = np.moveaxis(pixels, 0, -1) if color else to_grey(pixels)
    return picture


def check_size(size: Any) -> int:
    """Return the side of a square picture within the limit."""
    return check_integer(size, "size", 1, MAX_PIXELS**0.5)


def oval(x: Floats, y: Floats, half_width: float, half_height: float) -> Floats:
    """Signed distance from an ellipse about the origin, to first order."""
    u, v = x / half_width, y / half_height
    level = np.sqrt(u * u + v * v) + 1e-12
    return (level - 1) * level / (np.sqrt((u / half_width) ** 2 + (v / half_height) ** 2) + 1e-15)


def stroke(x: Floats, y: Floats, *points: tuple[float, float]) -> Floats:
    """Distance from the polygonal line through `points`."""
    nearest = np.full(x.shape, np.inf)
    for (x0, y0), (x1, y1) in pairwise(points):
        dx, dy = x1 - x0, y1 - y0
        along = np.clip(((x - x0) * dx + (y - y0) * dy) / (dx * dx + dy * dy), 0, 1)
        nearest = np.minimum(nearest, (x - x0 - along * dx) ** 2 + (y - y0 - along * dy) ** 2)
    return np.sqrt(nearest)


def grain(x: Floats, y: Floats, frequency: float) -> Floats:
    """An irregular texture between -1 and 1, the same at every call."""
    x, y = frequency * x, frequency * y
    return np.sin(x + 1.7 * np.sin(0.61 * y + 0.3 * x)) * np.sin(y + 1.9 * np.sin(0.53 * x - 0.4))
