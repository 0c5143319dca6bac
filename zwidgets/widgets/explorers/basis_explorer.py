"""The basis explorer: the functions of each family, and the grids on which they are sampled."""

import math
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import ipywidgets as ipw
import numpy as np

from zwidgets.checks import Floats
from zwidgets.moments.families import FAMILIES
from zwidgets.moments.transforms.polar import PolarTiling
from zwidgets.moments.zernike_functions import scheme_numbers
from zwidgets.plot.basis_plots import PARTS, Gallery, function_values, part_of, profiles
from zwidgets.plot.style import COLORS, GREY
from zwidgets.widgets.core import controls, export, traits
from zwidgets.widgets.core.canvas import Event
from zwidgets.widgets.core.explorer import Explorer, State
from zwidgets.widgets.core.panels import (
    ChartPanel,
    Frame,
    ImagePanel,
    Panel,
    Reading,
    Ring,
    Series,
    Strokes,
)

if TYPE_CHECKING:
    import pandas as pd

SIDE = 320
GALLERY_ORDER = 5
SLIDER_END = 40
HIGHEST = 100
_SCHEMES = {"Noll index": "noll", "ANSI index": "ansi", "Fringe index": "fringe"}


class BasisExplorer(Explorer):
    """A gallery of a family's functions, one of them large, its profile, and its samples.

    `result` is that function on 320 x 320 pixels, complex on a disc. The first arguments are those
    of `Explorer`, though no picture is shown.

    Attributes
    ----------
    family : str
        "zernike", "legendre", "pseudo-zernike", "fourier-mellin", "geometric" or "complex".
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
        family = controls.menu(self, "family", "Family", {n: f.label for n, f in FAMILIES.items()})
        self._first = controls.slider(self, "p", "p", 0, SLIDER_END)
        self._second = ipw.IntSlider()
        self._part = controls.menu(
            self, "part", "Part", {part: part.capitalize() for part in PARTS}
        )
        self._offer()
        self._second.observe(self._second_moved, "value")
        self.observe(self._offer, ["family", "p", "q"])
        pixels = controls.slider(self, "pixels", "Pixels a side", 4, 40)
        return [family, self._first, self._second, self._part], [pixels]

    def _offer(self, _: object = None) -> None:
        """Let the second slider take only values that make a pair with the first."""
        family, q = FAMILIES[self.family], _nearest(self.family, self.p, self.q)
        allowed = _allowed(self.family, self.p, max(abs(q), SLIDER_END))
        self._offering = True
        slider, low, high = self._second, allowed[0], allowed[-1]
        # The browser snaps the old value onto a new range and sends it back as the user's choice,
        # so the value must be valid after each single change.
        if (slider.min, slider.max, slider.step) != (low, high, allowed.step):
            slider.step, slider.min, slider.max = 1, min(slider.min, low), max(slider.max, high)
        slider.value = q
        slider.min, slider.max, slider.step = low, high, allowed.step
        self._offering = False
        self._first.description, self._second.description = family.index_names
        controls.set_shown(self._part, family.on_disc)
        self.q = q

    def _second_moved(self, change: Any) -> None:
        if not self._offering:
            self.q = change.new

    def _frames(self, state: State) -> Iterator[Frame]:
        family = FAMILIES[state.family]
        p, q, part = _choice(state)
        function = self._keep("function", (family, p, q), lambda: family.basis(p, q, (SIDE, SIDE)))
        values = self._keep(
            "values", (function, part), lambda: part_of(function, family.name, p, q, part)
        )
        limit = math.pi if part == "phase" else _round_peak(values)
        limits = -limit, limit
        self._gallery = gallery = self._keep(
            "gallery", (family, part), lambda: Gallery(family.name, GALLERY_ORDER, part)
        )
        center = gallery.centers.get((p, q))
        positions, curves = profiles(family.name, p, q)
        series = [
            Series(name, positions, curve, color)
            for (name, curve), color in zip(curves.items(), COLORS, strict=False)
        ]
        name = f"({p}, {q})".replace("-", "−")
        panels: dict[str, Panel] = {
            "gallery": ImagePanel(
                "Gallery: click one",
                gallery.values,
                (-1, 1),
                "signed",
                bar=(),
                place=lambda row, column: "({}, {})".format(*self._tile_near(column, row)),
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
            "profile": ChartPanel(
                "Radial profile" if family.on_disc else "Factors",
                series,
                "ρ" if family.on_disc else "Position",
                x_limits=(0 if family.on_disc else -1, 1),
                tall=True,
            ),
        }
        samples = function_values(family.name, p, q, state.pixels, part)
        panels |= _grids(samples, values, limits, family.on_disc)
        readings = {
            "Peak": Reading(float(np.abs(function).max()), "{:.3g}"),
            "Pixels used": Reading(int(np.isfinite(samples).sum()), "{:,}"),
        }
        if family.name == "zernike":
            for label, scheme in _SCHEMES.items():
                readings[label] = Reading(int(scheme_numbers(np.array(p), np.array(q), scheme)))
        yield Frame(function, panels, readings)

    def _tile_near(self, x: float, y: float) -> tuple[int, int]:
        centers = self._gallery.centers
        return min(centers, key=lambda pair: math.dist(centers[pair], (x, y)))

    def _on_pick(self, event: Event) -> None:
        with self.hold_trait_notifications():
            self.p, self.q = self._tile_near(event["x"], event["y"])

    def _on_key(self, event: Event) -> None:
        x, y = self._gallery.centers.get((self.p, self.q), self._gallery.centers[0, 0])
        across = (event["key"] == "ArrowRight") - (event["key"] == "ArrowLeft")
        down = (event["key"] == "ArrowDown") - (event["key"] == "ArrowUp")
        self._on_pick({"x": x + across * self._gallery.tile, "y": y + down * self._gallery.tile})

    def _table(self, state: State, frame: Frame) -> "pd.DataFrame":
        import pandas as pd

        positions, curves = profiles(state.family, *_choice(state)[:2])
        names = ["rho", "radial"] if len(curves) == 1 else ["position", "along_x", "along_y"]
        return pd.DataFrame(dict(zip(names, [positions, *curves.values()], strict=True)))

    def _code(self, state: State, frame: Frame) -> str:
        p, q, part = _choice(state)
        grid = state.pixels, state.pixels
        on_disc, named = FAMILIES[state.family].on_disc, f"family={state.family!r}"
        steps = [
            "from zwidgets.moments.families import FAMILIES",
            "",
            f"result = FAMILIES[{state.family!r}].basis({p}, {q}, {SIDE, SIDE})",
        ]
        used = f"zw.Disc.inscribed({grid}).mask({grid}).sum()" if on_disc else f"{grid[0]} ** 2"
        plots = [
            f"zw.plot.basis_gallery({GALLERY_ORDER}, {named}, part={part!r})",
            f"zw.plot.basis_function({p}, {q}, {named}, part={part!r})",
            f"zw.plot.radial_profile({p}, {q}, {named})",
        ]
        if on_disc:
            plots += [f"zw.plot.pixel_grid({grid[0]})", f"zw.plot.polar_tiling({grid[0] // 2})"]
        numbers = {"Peak": "np.abs(result).max()", "Pixels used": used}
        if state.family == "zernike":
            steps.insert(1, "from zwidgets.moments.zernike_functions import scheme_numbers")
            for label, scheme in _SCHEMES.items():
                numbers[label] = f"int(scheme_numbers(np.array({p}), np.array({q}), {scheme!r}))"
        return export.script(steps, numbers, plots)


def _allowed(family: str, p: int, reach: int) -> range:
    """The second indices that go with `p`; where there is no bound, those up to `reach`."""
    if family in ("zernike", "pseudo-zernike"):
        return range(-p, p + 1, 2 if family == "zernike" else 1)
    return range(-reach if family == "fourier-mellin" else 0, reach + 1)


def _nearest(family: str, p: int, q: int) -> int:
    return min(_allowed(family, p, HIGHEST), key=lambda other: (abs(other - q), abs(other), -other))


def _choice(state: State) -> tuple[int, int, str]:
    part = state.part if FAMILIES[state.family].on_disc else "real"
    return state.p, _nearest(state.family, state.p, state.q), part


def _round_peak(values: Floats) -> float:
    """Pixel centres just miss the rim, where most of these functions reach 1."""
    peak = float(np.nanmax(np.abs(values)))
    return 1.0 if 0.9 < peak < 1 or not peak else peak


def _by_position(side: int) -> Any:
    return lambda row, column: (
        f"x = {(2 * column + 1) / side - 1:.2f}, y = {1 - (2 * row + 1) / side:.2f}"
    )


def _grids(
    samples: Floats, fine: Floats, limits: tuple[float, float], on_disc: bool
) -> dict[str, Panel]:
    """The function at pixel centres, and under the polar transform's sectors."""
    size = len(samples)
    low, high, middle = -0.5, size - 0.5, (size - 1) / 2
    edges = (np.arange(size + 1) - 0.5).tolist()
    lines = [line for e in edges for line in ([(e, low), (e, high)], [(low, e), (high, e)])]
    marks: list[Any] = [Strokes(lines, GREY, 0.5), *[Ring(middle, middle, size / 2)] * on_disc]
    look: dict[str, Any] = {"limits": limits, "palette": "signed", "bar": (), "span": 2.5}
    title = f"Pixel grid, {size} × {size}"
    pixel = ImagePanel(title, samples, marks=marks, place=_by_position(size), **look)
    if not on_disc:
        return {"pixels": pixel}
    tiling, middle = PolarTiling(size // 2), (SIDE - 1) / 2
    radii = tiling.edges * SIDE / 2
    spokes = [
        np.exp(2j * np.pi * np.arange(count) / count)[:, None] * radii[ring : ring + 2]
        for ring, count in enumerate(tiling.sector_counts)
    ]
    circles = radii[1:, None] * np.exp(2j * np.pi * np.linspace(0, 1, 73))
    cells = [
        line
        for points in (np.concatenate(spokes), circles)
        for line in np.dstack([middle + points.real, middle - points.imag]).round(1).tolist()
    ]
    title = f"Polar grid, {tiling.sector_counts.sum()} sectors"
    polar = ImagePanel(
        title, fine, marks=[Strokes(cells, GREY, 0.7)], place=_by_position(SIDE), **look
    )
    return {"pixels": pixel, "polar": polar}
