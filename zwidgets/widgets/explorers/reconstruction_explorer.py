"""The reconstruction explorer: a picture rebuilt from its moments, order by order."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import ipywidgets as ipw
import numpy as np
import traitlets

from zwidgets.checks import Booleans, Floats
from zwidgets.limits import MAX_ORDER
from zwidgets.moments.base import Moments
from zwidgets.moments.families import FAMILIES
from zwidgets.plot.chart_builders import rms_error_chart
from zwidgets.plot.charts import ChartPanel, Dot, Mark, Panel, Rule, Series
from zwidgets.plot.style import PINK
from zwidgets.widgets.core import controls, export, traits
from zwidgets.widgets.core.canvas import Event
from zwidgets.widgets.core.explorer import Explorer
from zwidgets.widgets.core.panels import Frame, readings_of
from zwidgets.widgets.core.picture_panel import disc_buttons, picture_panel
from zwidgets.widgets.core.state import State
from zwidgets.widgets.explorers import missing
from zwidgets.widgets.explorers import reconstruction_steps as steps
from zwidgets.widgets.explorers.number_columns import with_numbers
from zwidgets.widgets.explorers.pyramid import PyramidView
from zwidgets.widgets.explorers.rebuilt import difference_panel, rebuilt_panel

if TYPE_CHECKING:
    import pandas as pd

RULES = {"area": "Whole pixels", "midpoint": "Midpoint", "simpson": "Simpson", "polar": "Polar"}
RIDGES = {"off": "Off", "rule": "λ by rule", "cv": "λ by cross-validation", "fixed": "λ by hand"}
SLIDER_END = 300
_LAMBDAS = 1e-3, 1e5
_RIDGE_POINTS = 10
_LIVE_CURVE = 200_000  # values in a picture, up to which the error curve follows a drag
_LEAST_CHANGE = 5e-5  # a smaller one is shown as 0.00%
_TEMPLATES = {
    **dict.fromkeys(("PSNR", "Ridge PSNR"), "{:.1f} dB"),
    **dict.fromkeys(("RMS error", "λ"), "{:.3g}"),
    "Condition number": "{:.1e}",
    "Magnitudes changed by": "{:.2%}",
}


class ReconstructionExplorer(Explorer):
    """A picture, its reconstruction and residual, the error against order, and the moments.

    `result` is the moments that are drawn. The first arguments are those of `Explorer`.

    Attributes
    ----------
    order : int
    basis : str
        A name in `FAMILIES`, such as "zernike", "legendre" or "fourier-mellin".
    method : str
        The pixel rule. A change to a basis that lacks it resets it.
    noise : float
        The standard deviation of added noise, as a share of the picture's range. Errors are
        measured against the picture without it.
    rotation : float
        Degrees by which the picture is turned about the disc's centre.
    ridge, lam : str, float
        Beside the Zernike sum, a ridge fit with lambda by "rule", by "cv", or "fixed" at `lam`.
    selected, muted
        The indices of the moment shown alone, and of those that are switched off.

    Examples
    --------
    >>> explorer = ReconstructionExplorer("camera", order=12)
    >>> explorer.result.order, explorer.numbers["Moments"]
    (12, 91)
    >>> explorer.close()
    """

    title = "Reconstruction"
    main_panel = "rebuilt"

    order = traits.integer(30, 0, MAX_ORDER)
    basis = traits.choice("zernike", FAMILIES)
    method = traits.choice("area", lambda: {m: m for f in FAMILIES.values() for m in f.methods})
    noise = traits.number(0.0, 0, 10)
    rotation = traits.number(0.0, -360, 360)
    ridge = traits.choice("off", RIDGES)
    lam = traits.number(10.0, *_LAMBDAS)
    selected = traits.pair()
    muted = traits.pairs()

    def _controls(self) -> tuple[Sequence[ipw.Widget], Sequence[ipw.Widget]]:
        order = controls.slider(self, "order", "Order", 0, SLIDER_END, _dom_classes=["zw-main"])
        play = controls.player(order)
        basis = controls.family_menu(self, "basis", "Basis")
        ridge = controls.menu(self, "ridge", "Ridge", RIDGES)
        lam = controls.slider(self, "lam", "λ", *_LAMBDAS, step=0.1, log=True)

        def show_ridge(_: object = None) -> None:
            controls.set_shown(ridge, self.basis == "zernike")
            controls.set_shown(lam, self.basis == "zernike" and self.ridge == "fixed")

        show_ridge()
        self.observe(show_ridge, ["basis", "ridge"])
        return [basis, play, order], [
            controls.basis_menu(self, "method", "Pixel rule", _rules),
            controls.slider(self, "noise", "Noise", 0, 0.5, step=0.01, unit="%"),
            controls.slider(self, "rotation", "Rotate (°)", -180, 180, unit="°"),
            ridge,
            lam,
            disc_buttons(self.source),
        ]

    def _picture_changed(self) -> None:
        self.selected, self.muted = None, ()

    @traitlets.observe("basis")
    def _basis_changed(self, _: object) -> None:
        if self._running:
            self._picture_changed()

    def _frames(self, state: State) -> Iterator[Frame]:
        """The error curve of a large picture is slow, so at first the last one holds its place."""
        cache, settings, last = self._cache, _settings(state), self._loop.shown
        warm = cache.store("warm start", state.image)
        image = cache(missing.fill_missing, state.image)
        compute = partial(steps.compute, image, state.disc, **settings, warm=warm, run=cache)
        is_slow = image.size > _LIVE_CURVE and settings["lam"] is None
        if is_slow and last and last[0].picture is state.picture:
            view = compute(has_errors=False)
            if not cache.has(steps.squared_errors, view.used, view.clean):
                yield replace(self._frame(view, state, last[1].panels["errors"]), unfinished=True)
        view = compute()
        frame = self._frame(view, state, cache(rms_error_chart, view.errors))
        yield from [frame] if view.ridge is None else self._with_ridge(frame, state, view, warm)

    def _frame(self, view: Any, state: State, curve: Panel) -> Frame:
        family, cache = FAMILIES[state.basis], self._cache
        shown, gaps = view.noisy, None
        if cache(missing.fill_missing, state.image) is not state.image:
            gaps = cache(_turned_gaps, state.image, state.rotation, state.disc.center)
            shown = cache(missing.blanked, shown, gaps)
        order, outside = view.result.order, cache(_outside, view.whole)
        pyramid = cache(PyramidView, view.whole, family)
        rebuilt = rebuilt_panel(f"Rebuilt at order {order}", view.result, state, outside)
        panels: dict[str, Panel] = {
            "picture": picture_panel(state, values=shown, disc=family.on_disc),
            "rebuilt": rebuilt,
            "residual": difference_panel("Residual", view.clean, rebuilt, state),
        }
        marks: list[Mark] = [Rule(order)]
        if view.errors is None:
            error = steps.rms_error(rebuilt.values, view.clean, ~outside)
            view.numbers |= steps.error_numbers(error, state.picture.span)
        else:
            marks.append(Dot(order, view.numbers["RMS error"]))
        lower = pyramid.panels(order, state)
        span = 12 - sum(panel.span for panel in lower.values())
        panels["errors"] = replace(curve, span=span, marks=marks, tool="scrub")
        remark = _remark(view, state, is_filled=gaps is not None and gaps[~outside].max() > 0.5)
        readings = readings_of(view.numbers, _TEMPLATES)
        return Frame(view.result, panels | lower, readings, remark, details=pyramid)

    def _with_ridge(self, frame: Frame, state: State, view: Any, warm: Any) -> Iterator[Frame]:
        """Add the ridge fit, and then its error at more orders, one fit at a time."""
        lam, outside = _settings(state)["lam"], self._cache(_outside, view.whole)
        known = self._cache.store("ridge errors", view.noisy, state.disc, lam)
        known[state.order] = view.ridge_error
        ridge = rebuilt_panel(f"Ridge, order {state.order}", view.ridge.moments, state, outside)
        old = frame.panels
        upper = {
            "picture": old["picture"],
            "rebuilt": replace(old["rebuilt"], title=f"Quadrature, order {state.order}"),
            "ridge": ridge,
            "residual": replace(old["residual"], title="Quadrature's residual"),
            "ridge_residual": difference_panel("Ridge's residual", view.clean, ridge, state),
        }
        panels = {name: replace(panel, span=2.4) for name, panel in upper.items()}
        panels |= {name: panel for name, panel in old.items() if name not in panels}
        chart = old["errors"]
        assert isinstance(chart, ChartPanel)
        wanted = np.linspace(0, chart.series[0].x[-1], _RIDGE_POINTS + 1).astype(int).tolist()
        while True:
            orders = sorted({state.order, *(order for order in wanted if order in known)})
            errors = np.array([known[order] for order in orders])
            points = Series("ridge", np.array(orders), errors, PINK, "dots")
            both = [replace(chart.series[0], label="quadrature"), points]
            left = [order for order in wanted if order not in known]
            shown = panels | {"errors": replace(chart, series=both)}
            yield replace(frame, panels=shown, unfinished=bool(left))
            order = left[0]
            known[order] = steps.fit_ridge(view.noisy, view.clean, order, state.disc, lam, warm)[1]

    def _on_pick(self, event: Event) -> None:
        if event["panel"] == "errors":
            self.order = round(event["x"])
        else:
            frame = self._shown
            self.selected = frame.details.index_at(frame.result.order, event["x"], event["y"])

    def _on_key(self, event: Event) -> None:
        if event["panel"] == "errors":
            step = 1 if event["key"] in ("ArrowRight", "ArrowUp") else -1
            self.order = min(max(self.order + step, 0), MAX_ORDER)
        else:
            frame = self._shown
            self.selected = frame.details.beside(self.selected, frame.result.order, event["key"])

    def _on_action(self, event: Event) -> None:
        if event["action"] == "switch" and self.selected:
            index = self.selected[0], abs(self.selected[1])
            self.muted = tuple(sorted({tuple(pair) for pair in self.muted} ^ {index}))
        elif event["action"] == "restore":
            self.muted = ()
        else:
            self.selected = None

    def _table(self, state: State, frame: Frame) -> "pd.DataFrame":
        disc = state.original_disc if FAMILIES[state.basis].on_disc else None
        return with_numbers(frame.result.to_frame(), frame, disc)

    def _code(self, state: State, frame: Frame) -> str:
        return export.script(steps, missing.setup_code(state), ["image", "disc"], _settings(state))


def _settings(state: State) -> dict[str, Any]:
    """The keywords of `steps.compute`."""
    lam = state.lam if state.ridge == "fixed" else state.ridge
    return {
        name: state.settings[name] for name in ("basis", "order", "noise", "rotation", "muted")
    } | {
        "span": state.picture.span,
        "method": controls.allowed(state.method, _rules(state.basis)),
        "lam": lam if state.basis == "zernike" and state.ridge != "off" else None,
    }


def _rules(basis: str) -> dict[str, str]:
    return {name: RULES.get(name, name.capitalize()) for name in FAMILIES[basis].methods}


def _remark(view: Any, state: State, is_filled: bool) -> str:
    """Whatever makes the numbers differ from those of the plain picture at the order asked for."""
    order, (first, second) = view.result.order, view.result.indices
    is_muted = any(((first == p) & (abs(second) == abs(q))).any() for p, q in state.muted)
    change = view.numbers.get("Magnitudes changed by", 0)
    is_cut = change >= _LEAST_CHANGE and not state.disc.fits(state.image.shape, slack=0.5)
    sentences = {
        f"Rounding swamps these moments above order {order}.": order < state.order,
        "Some moments are switched off.": is_muted,
        "The disc reaches past the picture: whatever turns over the edge is lost.": is_cut,
        missing.FILLED: is_filled,
    }
    return " ".join(sentence for sentence, holds in sentences.items() if holds)


def _turned_gaps(image: Floats, degrees: float, center: tuple[float, float]) -> Floats:
    return steps.turn(missing.missing_share(image), degrees, center)


def _outside(moments: Moments) -> Booleans:
    return ~moments.support
