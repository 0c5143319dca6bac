"""The basis explorer: the functions of each family, and the grids on which they are sampled."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import ipywidgets as ipw
import numpy as np

from zwidgets.checks import Floats
from zwidgets.moments.families import FAMILIES
from zwidgets.moments.transforms.polar import PolarTiling
from zwidgets.plot.basis_plots import (
    PARTS,
    Gallery,
    function_values,
    part_of,
    profile_chart,
    profiles,
)
from zwidgets.plot.chart_builders import pixel_lines, polar_lines
from zwidgets.plot.charts import Panel, Strokes
from zwidgets.widgets.core import controls, export, traits
from zwidgets.widgets.core.canvas import Event
from zwidgets.widgets.core.explorer import Explorer
from zwidgets.widgets.core.panels import Frame, ImagePanel, Ring, readings_of
from zwidgets.widgets.core.state import State
from zwidgets.widgets.explorers import basis_steps as steps
from zwidgets.widgets.explorers.basis_steps import GALLERY_ORDER, SIDE
from zwidgets.widgets.explorers.number_columns import with_numbers

if TYPE_CHECKING:
    import pandas as pd

SLIDER_END = 40
HIGHEST = 100
_TEMPLATES = {"Peak": "{:.3g}", "Noll index": "{}", "ANSI index": "{}", "Fringe index": "{}"}


class BasisExplorer(Explorer):
    """A gallery of a family's functions, one of them large, its profile, and its samples.

    `result` is that function on 320 x 320 pixels, complex on a disc. The first arguments are those
    of `Explorer`, though no picture is shown.

    Attributes
    ----------
    family : str
        A name in `FAMILIES`, such as "zernike", "legendre" or "fourier-mellin".
    p, q : int
        The indices. A q that the family lacks for this p moves to the nearest that it has.
    part : str
        As for `plot.basis_function`. A family on the square is always real.
    pixels : int
        Pixels a side of the pixel grid; the polar grid has half as many rings.

    Examples
    --------
    >>> explorer = BasisExplorer(p=3, q=7)
    >>> explorer.q, explorer.result.shape
    (3, (320, 320))
    >>> explorer.close()
    """

    title = "Basis"
    main_panel = "function"

    family = traits.choice("zernike", FAMILIES)
    p = traits.integer(4, 0, HIGHEST)
    q = traits.integer(2, -HIGHEST, HIGHEST)
    part = traits.choice("cos/sin", PARTS)
    pixels = traits.integer(16, 2, 64)

    def __init__(self, image: Any = None, *, toolbar: bool = False, **options: Any) -> None:
        super().__init__(image, toolbar=toolbar, **options)

    def _controls(self) -> tuple[Sequence[ipw.Widget], Sequence[ipw.Widget]]:
        family = controls.family_menu(self, "family", "Family")
        self._first = controls.slider(self, "p", "p", 0, SLIDER_END)
        self._second = ipw.IntSlider()
        self._part = controls.menu(
            self, "part", "Part", {part: part.capitalize() for part in PARTS}
        )
        self._update_controls()
        self._second.observe(self._second_moved, "value")
        self.observe(self._update_controls, ["family", "p", "q"])
        pixels = controls.slider(self, "pixels", "Pixels a side", 4, 40)
        return [family, self._first, self._second, self._part], [pixels]

    def _update_controls(self, _: object = None) -> None:
        """Let the second slider take only values that make a pair with the first."""
        family = FAMILIES[self.family]
        p, q = family.nearest(self.p, self.q)
        allowed = family.second_indices(p, max(abs(q), SLIDER_END))
        self._updating = True
        slider, low, high = self._second, allowed[0], allowed[-1]
        # The browser snaps the old value onto a new range and sends it back as the user's choice,
        # so the value must be valid after each single change.
        if (slider.min, slider.max, slider.step) != (low, high, allowed.step):
            slider.step, slider.min, slider.max = 1, min(slider.min, low), max(slider.max, high)
        slider.value = q
        slider.min, slider.max, slider.step = low, high, allowed.step
        self._updating = False
        self._first.description, self._second.description = family.index_names
        controls.set_shown(self._part, family.on_disc)
        self.p, self.q = p, q

    def _second_moved(self, change: Any) -> None:
        if not self._updating:
            self.q = change.new

    def _studies_picture(self) -> bool:
        return False

    def _frames(self, state: State) -> Iterator[Frame]:
        family, view = FAMILIES[state.family], steps.compute(**_settings(state), run=self._cache)
        (p, q), part = view.pair, view.part
        values = self._cache(part_of, view.result, family.name, p, q, part)
        limit = math.pi if part == "phase" else _round_peak(values)
        limits = -limit, limit
        gallery = self._cache(Gallery, family.name, GALLERY_ORDER, part)
        center = gallery.centers.get((p, q))
        name = f"({p}, {q})".replace("-", "−")
        panels: dict[str, Panel] = {
            "gallery": ImagePanel(
                "Gallery: click one",
                gallery.values,
                (-1, 1),
                "signed",
                bar=(),
                place=lambda row, column: "({}, {})".format(*_tile_near(gallery, column, row)),
                marks=[Ring(*center, gallery.tile * 0.54)] if center else [],
                tool="pick",
                span=4 * min(gallery.values.shape[1] / gallery.values.shape[0], 2),
            ),
            "function": ImagePanel(
                f"{family.label} {name}" + f", {part}" * (family.on_disc and part != "cos/sin"),
                values,
                limits,
                "signed",
                place=_by_position(SIDE),
            ),
            "profile": replace(profile_chart(family.name, p, q), tall=True),
        }
        samples = function_values(family.name, p, q, state.pixels, part)
        panels |= _grids(samples, values, limits, family.on_disc, self._cache)
        yield Frame(view.result, panels, readings_of(view.numbers, _TEMPLATES), details=gallery)

    def _on_pick(self, event: Event) -> None:
        with self.hold_trait_notifications():
            self.p, self.q = _tile_near(self._shown.details, event["x"], event["y"])

    def _on_key(self, event: Event) -> None:
        gallery = self._shown.details
        x, y = gallery.centers.get((self.p, self.q), next(iter(gallery.centers.values())))
        across = (event["key"] == "ArrowRight") - (event["key"] == "ArrowLeft")
        down = (event["key"] == "ArrowDown") - (event["key"] == "ArrowUp")
        self._on_pick({"x": x + across * gallery.tile, "y": y + down * gallery.tile})

    def _table(self, state: State, frame: Frame) -> "pd.DataFrame":
        import pandas as pd

        positions, curves = profiles(
            state.family, *FAMILIES[state.family].nearest(state.p, state.q)
        )
        names = ["rho", "radial"] if len(curves) == 1 else ["position", "along_x", "along_y"]
        table = pd.DataFrame(dict(zip(names, [positions, *curves.values()], strict=True)))
        return with_numbers(table, frame)

    def _code(self, state: State, frame: Frame) -> str:
        return export.script(steps, [], [], _settings(state))


def _tile_near(gallery: Gallery, x: float, y: float) -> tuple[int, int]:
    return min(gallery.centers, key=lambda pair: math.dist(gallery.centers[pair], (x, y)))


def _settings(state: State) -> dict[str, Any]:
    """The keywords of `steps.compute`."""
    family = FAMILIES[state.family]
    p, q = family.nearest(state.p, state.q)
    return {**state.settings, "p": p, "q": q, "part": state.part if family.on_disc else "real"}


def _round_peak(values: Floats) -> float:
    """The largest magnitude, rounded up to 1 if it is near: most functions reach 1 on the rim."""
    peak = float(np.nanmax(np.abs(values)))
    return 1.0 if 0.9 < peak < 1 or not peak else peak


def _by_position(side: int) -> Any:
    return lambda row, column: (
        f"x = {(2 * column + 1) / side - 1:.2f}, y = {1 - (2 * row + 1) / side:.2f}"
    )


def _grids(
    samples: Floats, fine: Floats, limits: tuple[float, float], on_disc: bool, cache: Any
) -> dict[str, Panel]:
    """The function sampled on the pixel grid, and with the polar grid drawn over it."""
    size = len(samples)
    middle = (size - 1) / 2
    marks: list[Any] = [cache(pixel_lines, size), *[Ring(middle, middle, size / 2)] * on_disc]
    look: dict[str, Any] = {"limits": limits, "palette": "signed", "bar": (), "span": 2.5}
    title = f"Pixel grid, {size} × {size}"
    pixel = ImagePanel(title, samples, marks=marks, place=_by_position(size), **look)
    if not on_disc:
        return {"pixels": pixel}
    title, lines = cache(_polar_grid, size // 2)
    polar = ImagePanel(title, fine, marks=[lines], place=_by_position(SIDE), **look)
    return {"pixels": pixel, "polar": polar}


def _polar_grid(rings: int) -> tuple[str, Strokes]:
    tiling = PolarTiling(rings)
    title = f"Polar grid, {tiling.sector_counts.sum()} sectors"
    return title, polar_lines(tiling, (SIDE - 1) / 2, SIDE / 2)
