"""What an explorer shows, as plain data. The canvas and the SVG export both draw from it.

On a picture x is the column and y the row; on a chart they are the axes' own units.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from zwidgets.checks import Floats
from zwidgets.plot.style import BLUE, ORANGE

INK = "ink"  # the colour of the page's text, in either theme
MISSING = 255  # the level that is left transparent; values take the levels below it


@dataclass(frozen=True)
class Ring:
    """A circle. Dragging its inside or its rim sends a "ring" event with x, y and radius."""

    x: float
    y: float
    radius: float
    color: str = ORANGE
    drag: bool = False


@dataclass(frozen=True)
class Diameter:
    """A line through (x, y), at `degrees` anticlockwise.

    Dragging it sends a "diameter" event with degrees. With an `action`, a click sends that.
    """

    x: float
    y: float
    radius: float
    degrees: float
    color: str = ORANGE
    drag: bool = False
    label: str = ""
    action: str = ""


@dataclass(frozen=True)
class Dot:
    """A point. With an `action`, a click on it sends that."""

    x: float
    y: float
    color: str = ORANGE
    action: str = ""


@dataclass(frozen=True)
class Rule:
    """An upright line across a chart."""

    x: float
    color: str = ORANGE
    label: str = ""


@dataclass(frozen=True)
class Strokes:
    """Thin lines, each through a list of (x, y)."""

    lines: Sequence[Sequence[Sequence[float]]]
    color: str = ORANGE
    width: float = 1.0


@dataclass(frozen=True)
class Outline:
    """An object's closed lines and its `axis`, each through a list of (x, y).

    `label` is written at `place`, and hovering shows `hint`. With an `action`, a click inside
    sends that.
    """

    lines: Sequence[Sequence[Sequence[float]]]
    color: str
    axis: Sequence[Sequence[float]] = ()
    label: str = ""
    place: tuple[float, float] = (0.0, 0.0)
    dashed: bool = False
    hint: str = ""
    action: str = ""


@dataclass(frozen=True)
class Paint:
    """The track of a round brush through a list of (x, y)."""

    points: Sequence[Sequence[float]]
    radius: float
    color: str


Mark = Ring | Diameter | Dot | Rule | Strokes | Outline | Paint


@dataclass(frozen=True, eq=False)
class Panel:
    """What pictures and charts share.

    Attributes
    ----------
    title, caption
        Text above and below.
    span
        Width in twelfths of the canvas.
    marks
        Drawn on top, in order.
    tool
        What the pointer does off the marks: "pick" sends x and y on a click, "scrub" all through
        a drag, and "paint" sends the points of a stroke.
    brush, brush_color
        Radius of the "paint" tool, in pixels, and the colour of its trail.
    actions
        Buttons under the panel: action -> label.
    subject
        What the panel shows. Its events bring this back, since it may show something else by then.
    full_title
        Shown on hovering over a title that was shortened.
    """

    title: str
    _: KW_ONLY
    caption: str = ""
    span: float = 4
    marks: Sequence[Mark] = ()
    tool: Literal["pick", "scrub", "paint"] | None = None
    brush: float = 0.0
    brush_color: str = "#ffffff"
    actions: Mapping[str, str] = field(default_factory=dict)
    subject: str = ""
    full_title: str = ""

    def describe(self, x: float, y: float) -> str:
        """What hovering over (x, y) shows."""
        raise NotImplementedError

    def settings(self) -> dict[str, Any]:
        """All but the bulk data, as JSON."""
        return {
            "title": self.title,
            "caption": self.caption,
            "span": self.span,
            "marks": [{"kind": type(mark).__name__, **vars(mark)} for mark in self.marks],
            "tool": self.tool,
            "brush": self.brush,
            "brushColor": self.brush_color,
            "subject": self.subject,
            "fullTitle": self.full_title or self.title,
            "actions": list(self.actions.items()),
        }


@dataclass(frozen=True, eq=False)
class ImagePanel(Panel):
    """A picture.

    Attributes
    ----------
    values
        (rows, columns), or (rows, columns, 3) for colour. NaN is left blank.
    limits
        The values at the two ends of the palette.
    palette
        All but "grey" get a colour bar.
    bar
        Labels for the two ends of the colour bar, or () for no bar. Default: the limits.
    place
        Names the pixel at (row, column) for hovering. Default: by those numbers.
    zoom
        Above 1, the picture is enlarged inside its frame, and scrolls there.
    """

    values: Floats
    limits: tuple[float, float]
    palette: Literal["grey", "signed", "sizes"] = "grey"
    bar: tuple[str, ...] | None = None
    place: Callable[[int, int], str] | None = None
    zoom: float = 1.0

    def levels(self) -> NDArray[np.uint8]:
        """The values as bytes."""
        low, high = self.limits
        with np.errstate(over="ignore"):
            scaled = np.subtract(self.values, low, order="C")
            scaled *= (MISSING - 1) / (high - low)
        scaled += 0.5
        scaled.clip(0, MISSING - 1, out=scaled)
        return np.fmin(scaled, MISSING, out=scaled).astype(np.uint8)  # fmin replaces NaN

    def describe(self, x: float, y: float) -> str:
        row, column = round(y), round(x)
        if not (0 <= row < self.values.shape[0] and 0 <= column < self.values.shape[1]):
            return ""
        where = self.place(row, column) if self.place else f"row {row}, column {column}"
        value = np.atleast_1d(self.values[row, column])
        if self.palette == "sizes" or np.isnan(value).any():
            return where  # a scale of sizes is logarithmic, so `place` gives the number itself
        return f"{where}: {', '.join(f'{part:.4g}' for part in value)}"

    def settings(self) -> dict[str, Any]:
        rows, columns = self.values.shape[:2]
        ends = self.bar or [f"{end:+.2g}".replace("-", "−") for end in self.limits]
        return super().settings() | {
            "kind": "image",
            "rows": rows,
            "columns": columns,
            "aspect": columns / rows,
            "zoom": self.zoom,
            "palette": self.palette,
            "bar": None if self.palette == "grey" or self.bar == () else ends,
        }


@dataclass(frozen=True, eq=False)
class Series:
    """A curve, or with `upper` the band between two. It is broken where it is not finite."""

    label: str
    x: NDArray[Any]
    y: Floats
    color: str = BLUE
    style: Literal["solid", "dashed", "dots", "bars"] = "solid"
    upper: Floats | None = None

    def data(self) -> dict[str, Any]:
        """As JSON."""
        arrays = {"x": self.x, "y": self.y, "upper": self.upper}
        return vars(self) | {name: _listed(a) for name, a in arrays.items() if a is not None}


@dataclass(frozen=True, eq=False)
class ChartPanel(Panel):
    """Curves on one pair of axes. Limits that are not given come from the curves.

    A `tall` chart is square, to stand in a row of pictures.
    """

    series: Sequence[Series]
    x_label: str
    log: bool = False
    x_limits: tuple[float, float] | None = None
    y_limits: tuple[float, float] | None = None
    x_step: float | None = None
    tall: bool = False

    def describe(self, x: float, y: float) -> str:
        curves = [s for s in self.series if s.upper is None and len(s.x)]
        if not curves:
            return ""
        at = curves[0].x[np.abs(curves[0].x - x).argmin()]
        values = [f"{s.label} {s.y[s.x == at][0]:.4g}" for s in curves if at in s.x]
        return f"{self.x_label} {at:.4g}: {', '.join(values)}"

    def settings(self) -> dict[str, Any]:
        return super().settings() | {
            "kind": "chart",
            "xLabel": self.x_label,
            "log": self.log,
            "xLimits": self.x_limits,
            "yLimits": self.y_limits,
            "xStep": self.x_step,
            "tall": self.tall,
        }


@dataclass(frozen=True)
class Reading:
    """A number above the panels, and the format in which it is written."""

    value: Any
    template: str = "{}"

    def __str__(self) -> str:
        return "–" if self.value is None else self.template.format(self.value)


@dataclass(frozen=True, eq=False)
class Frame:
    """One view: everything in it belongs to the same settings.

    Attributes
    ----------
    result
        The library's own result.
    panels, readings
        By name, in the order shown.
    remark
        A sentence beside the readings.
    actions
        Buttons beside that: action -> label.
    unfinished
        A fuller frame for the same settings follows, once they have stopped changing.
    """

    result: Any
    panels: dict[str, Panel]
    readings: dict[str, Reading] = field(default_factory=dict)
    remark: str = ""
    actions: Mapping[str, str] = field(default_factory=dict)
    unfinished: bool = False


def _listed(values: NDArray[Any]) -> list[float | None]:
    """JSON has no NaN or infinity."""
    listed = np.asarray(values, dtype=np.float64).tolist()
    for index in np.flatnonzero(~np.isfinite(values)):
        listed[index] = None
    return listed
