"""The reconstruction explorer: a picture rebuilt from its moments, order by order."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import ipywidgets as ipw
import numpy as np
import traitlets

import zwidgets as zw
from zwidgets.checks import Floats
from zwidgets.limits import MAX_ORDER
from zwidgets.moments.base import Moments
from zwidgets.moments.families import FAMILIES
from zwidgets.plot.moment_plots import entries_of
from zwidgets.plot.style import PINK
from zwidgets.widgets.core import controls, export, traits
from zwidgets.widgets.core.canvas import Event
from zwidgets.widgets.core.explorer import Explorer, State, disc_code, disc_columns
from zwidgets.widgets.core.panels import ChartPanel, Dot, Frame, Panel, Reading, Rule, Series
from zwidgets.widgets.explorers.pyramid import PyramidView
from zwidgets.widgets.explorers.rebuilt import difference_panel, rebuilt_panel

if TYPE_CHECKING:
    import pandas as pd

RULES = {"area": "Whole pixels", "midpoint": "Midpoint", "simpson": "Simpson", "polar": "Polar"}
RIDGES = {"off": "Off", "rule": "λ by rule", "cv": "λ by cross-validation", "fixed": "λ by hand"}
SLIDER_END = 300
_RIDGE_POINTS = 10


class ReconstructionExplorer(Explorer):
    """A picture, its reconstruction and residual, the error against order, and the moments.

    `result` is the moments that are drawn. The first arguments are those of `Explorer`.

    Attributes
    ----------
    order : int
    basis : str
        "zernike", "legendre", "pseudo-zernike", "fourier-mellin", "geometric" or "complex".
    method : str
        The pixel rule. A basis that lacks it uses its own default.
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
    method = traits.choice("area", RULES)
    noise = traits.number(0.0, 0, 10)
    rotation = traits.number(0.0, -360, 360)
    ridge = traits.choice("off", RIDGES)
    lam = traits.number(10.0, 1e-3, 1e5)
    selected = traits.pair()
    muted = traits.pairs()

    def _controls(self) -> tuple[Sequence[ipw.Widget], Sequence[ipw.Widget]]:
        order = controls.slider(self, "order", "Order", 0, SLIDER_END, _dom_classes=["zw-main"])
        play = controls.player(order)
        basis = controls.menu(self, "basis", "Basis", {n: f.label for n, f in FAMILIES.items()})
        self._rule = ipw.Dropdown(description="Pixel rule")
        self._ridge = controls.menu(self, "ridge", "Ridge", RIDGES)
        self._lam = controls.slider(self, "lam", "λ", -3, 5, base=10, step=0.1)
        self._offer()
        self._rule.observe(self._rule_chosen, "value")
        self.observe(self._offer, ["basis", "method", "ridge"])
        return [basis, play, order], [
            self._rule,
            controls.slider(self, "noise", "Noise", 0, 0.5, step=0.01, readout_format=".0%"),
            controls.slider(
                self, "rotation", "Rotate (°)", -180, 180, step=1, readout_format=".0f"
            ),
            self._ridge,
            self._lam,
            self._disc_buttons(),
        ]

    def _offer(self, _: object = None) -> None:
        """Show the controls that the basis has."""
        methods = FAMILIES[self.basis].methods
        self._offering = True
        self._rule.options = [(RULES[name], name) for name in methods]
        self._rule.value = _method(self.basis, self.method)
        self._offering = False
        controls.set_shown(self._rule, bool(methods))
        controls.set_shown(self._ridge, self.basis == "zernike")
        controls.set_shown(self._lam, self.basis == "zernike" and self.ridge == "fixed")

    def _rule_chosen(self, change: Any) -> None:
        if not self._offering:
            self.method = change.new

    @traitlets.observe("basis")
    def _basis_changed(self, _: object) -> None:
        if self._running:
            self.selected, self.muted = None, ()

    def _frames(self, state: State) -> Iterator[Frame]:
        family = FAMILIES[state.basis]
        order = min(state.order, family.max_order)
        # Moments are taken once, up to the end of the chart, so the slider only has to sum them.
        step = 100 if family.methods else 50
        end = min(max(math.ceil(order / step), 1) * step, family.max_order)
        center = state.disc.center if state.rotation else None
        clean = self._keep("clean", (state.image, state.rotation, center), lambda: _turned(state))
        image = self._keep("image", (clean, state.noise), lambda: _noisy(clean, state))
        options = _options(state)
        key = (image, state.basis, end, options)
        whole = self._keep("whole", key, lambda: family.moments(image, end, **options))
        used = self._keep("used", (whole, state.muted), lambda: _without(whole, state.muted))
        curve = self._keep("curve", (used, clean), lambda: _curve(used, clean))
        outside = self._keep("outside", (whole,), lambda: ~whole.support)
        self._pyramid = self._keep("pyramid", (whole,), lambda: PyramidView(whole, family))

        moments, error = used.truncated(order), float(curve[0].y[order])
        rebuilt = rebuilt_panel(f"Rebuilt at order {order}", moments, state, outside)
        panels: dict[str, Panel] = {
            "picture": self._picture_panel(state, values=image, disc=family.on_disc),
            "rebuilt": rebuilt,
            "residual": difference_panel("Residual", clean, rebuilt, state),
        }
        readings = {
            "PSNR": Reading(_decibels(error, state), "{:.1f} dB"),
            "RMS error": Reading(error, "{:.3g}"),
            "Moments": Reading(moments.values.shape[-1], "{:,}"),
        }
        if not family.orthogonal:
            readings["Condition number"] = Reading(moments.condition_number, "{:.1e}")  # type: ignore[attr-defined]
        if state.rotation and hasattr(moments, "magnitudes"):
            change = self._change(state, moments, end)
            readings["Magnitudes changed by"] = Reading(change, "{:.2%}")
        remark = f"Rounding swamps these moments above order {order}." * (order < state.order)

        lower = self._pyramid.panels(order, state)
        span = 12 - sum(panel.span for panel in lower.values())
        marks = Rule(order), Dot(order, error)
        chart = ChartPanel(
            "RMS error against order",
            curve,
            "Order",
            log=True,
            span=span,
            marks=marks,
            tool="scrub",
        )
        frame = Frame(moments, panels | {"errors": chart} | lower, readings, remark)
        if _has_ridge(state):
            yield from self._with_ridge(frame, state, image, clean, outside)
        else:
            yield frame

    def _change(self, state: State, moments: Any, end: int) -> float:
        """How far the magnitudes are from those of the upright picture, over their norm."""
        family, options = FAMILIES[state.basis], _options(state)
        key = (state.image, state.basis, end, options)
        upright: Any = self._keep(
            "upright", key, lambda: family.moments(state.image, end, **options)
        )
        before = upright.truncated(moments.order).magnitudes
        return float(np.linalg.norm(moments.magnitudes - before) / (np.linalg.norm(before) or 1))

    def _with_ridge(
        self, frame: Frame, state: State, image: Floats, clean: Floats, outside: Any
    ) -> Iterator[Frame]:
        """Add the ridge fit, and then its error at more orders, one fit at a time."""
        penalty = zw.Ridge(_lambda(state))
        options = {"disc": state.disc, "channel_axis": state.picture.channel_axis}
        fits = self._keep("fits", (state.image,), list[Any])
        known = self._keep("ridge errors", (image, state.disc, penalty), dict[int, float])

        def fit(order: int) -> Any:
            start = fits[0] if fits else None
            fits[:] = [zw.fit(image, order, penalty=penalty, start=start, **options)]
            known[order] = math.sqrt(np.mean((fits[0].reconstruct() - clean)[~outside] ** 2))
            return fits[0]

        current = self._keep(
            "fit", (image, state.disc, penalty, state.order), lambda: fit(state.order)
        )
        ridge = rebuilt_panel(f"Ridge, order {state.order}", current.moments, state, outside)
        old = frame.panels
        upper = {
            "picture": old["picture"],
            "rebuilt": replace(old["rebuilt"], title=f"Quadrature, order {state.order}"),
            "ridge": ridge,
            "residual": replace(old["residual"], title="Quadrature's residual"),
            "ridge_residual": difference_panel("Ridge's residual", clean, ridge, state),
        }
        panels = {name: replace(panel, span=2.4) for name, panel in upper.items()}
        panels |= {name: panel for name, panel in old.items() if name not in panels}
        readings = frame.readings | {
            "Ridge PSNR": Reading(_decibels(known[state.order], state), "{:.1f} dB"),
            "λ": Reading(current.penalty.lam, "{:.3g}"),
        }
        chart = old["errors"]
        assert isinstance(chart, ChartPanel)
        wanted = np.linspace(0, chart.series[0].x[-1], _RIDGE_POINTS + 1).astype(int).tolist()
        while True:
            orders = sorted({state.order, *(order for order in wanted if order in known)})
            errors = np.array([known[order] for order in orders])
            points = Series("ridge", np.array(orders), errors, PINK, "dots")
            both = [replace(chart.series[0], label="quadrature"), points]
            missing = [order for order in wanted if order not in known]
            shown = panels | {"errors": replace(chart, series=both)}
            yield replace(frame, panels=shown, readings=readings, unfinished=bool(missing))
            fit(missing[0])

    def _on_pick(self, event: Event) -> None:
        if event["panel"] == "errors":
            self.order = round(event["x"])
        else:
            self.selected = self._pyramid.index_at(self._drawn_order(), event["x"], event["y"])

    def _on_key(self, event: Event) -> None:
        if event["panel"] == "errors":
            step = 1 if event["key"] in ("ArrowRight", "ArrowUp") else -1
            self.order = min(max(self.order + step, 0), MAX_ORDER)
        else:
            self.selected = self._pyramid.beside(self.selected, self._drawn_order(), event["key"])

    def _on_action(self, event: Event) -> None:
        if event["action"] == "switch" and self.selected:
            index = self.selected[0], abs(self.selected[1])
            self.muted = tuple(sorted({tuple(pair) for pair in self.muted} ^ {index}))
        elif event["action"] == "restore":
            self.muted = ()
        else:
            self.selected = None

    def _drawn_order(self) -> int:
        return self._shown[1].result.order if self._shown else 0

    def _table(self, state: State, frame: Frame) -> "pd.DataFrame":
        disc = disc_columns(state) if FAMILIES[state.basis].on_disc else {}
        return frame.result.to_frame().assign(**disc)

    def _code(self, state: State, frame: Frame) -> str:
        family, order, span = FAMILIES[state.basis], frame.result.order, state.picture.span
        colour = export.arguments(channel_axis=state.picture.channel_axis)
        options = ", disc=disc" * family.on_disc + colour
        options += export.arguments(method=_method(state.basis, state.method))
        transform = f"zw.{state.basis.replace('-', '_')}_moments({{}}, {order}{options})"
        steps = state.picture.code() + disc_code(state) * bool(family.on_disc or state.rotation)
        steps.append(
            f"clean = skimage.transform.rotate(image, {state.rotation}, center=disc.center[::-1], "
            "order=3)"
            if state.rotation
            else "clean = image"
        )
        given = "noisy" if state.noise else "clean"
        if state.noise:
            steps.append(f"noisy = zw.theory.add_gaussian_noise(clean, {state.noise * span})")
        steps.append(f"result = {transform.format(given)}")
        if state.muted:
            steps += [
                "i, j = result.indices",
                f"off = sum((i == a) & (abs(j) == abs(b)) for a, b in {list(state.muted)})",
                "result = result.with_values(result.values * (off == 0))",
            ]
        steps.append("error = np.sqrt(result.errors(clean)[-1])")
        numbers = {
            "PSNR": f"20 * np.log10({span} / error) if error else None",
            "RMS error": "error",
            "Moments": "result.values.shape[-1]",
            "Condition number": "result.condition_number",
            "Magnitudes changed by": "np.linalg.norm(result.magnitudes - upright) "
            "/ (np.linalg.norm(upright) or 1)",
            "Ridge PSNR": f"20 * np.log10({span} / ridge_error) if ridge_error else None",
            "λ": "ridge.penalty.lam",
        }
        plots = [
            "zw.plot.reconstruction(clean, result)",
            "zw.plot.error_curve(result, clean)",
            "zw.plot.moment_pyramid(result)",
        ]
        if "Magnitudes changed by" in frame.readings:
            steps.append(f"upright = {transform.format('image')}.magnitudes")
        if _has_ridge(state):
            penalty = f"penalty=zw.Ridge({_lambda(state)!r})"
            steps += [
                f"ridge = zw.fit({given}, {order}, disc=disc, {penalty}{colour})",
                "ridge_error = np.sqrt(ridge.moments.errors(clean)[-1])",
            ]
            plots.append("zw.plot.reconstruction(clean, ridge.moments)")
        return export.script(steps, {label: numbers[label] for label in frame.readings}, plots)


def _method(basis: str, method: str) -> str | None:
    methods = FAMILIES[basis].methods
    return method if method in methods else "area" if methods else None


def _options(state: State) -> dict[str, Any]:
    options = {
        "disc": state.disc if FAMILIES[state.basis].on_disc else None,
        "method": _method(state.basis, state.method),
        "channel_axis": state.picture.channel_axis,
    }
    return {name: value for name, value in options.items() if value is not None}


def _has_ridge(state: State) -> bool:
    return state.basis == "zernike" and state.ridge != "off"


def _lambda(state: State) -> float | str:
    return state.lam if state.ridge == "fixed" else state.ridge


def _turned(state: State) -> Floats:
    if not state.rotation:
        return state.image
    from skimage.transform import rotate

    return rotate(state.image, state.rotation, center=state.disc.center[::-1], order=3)


def _noisy(clean: Floats, state: State) -> Floats:
    sigma = state.noise * state.picture.span
    return zw.theory.add_gaussian_noise(clean, sigma) if sigma else clean


def _without(moments: Moments, muted: Sequence[tuple[int, int]]) -> Moments:
    if not muted:
        return moments
    off = np.any([entries_of(moments, index) for index in muted], axis=0)
    return moments.with_values(moments.values * ~off)


def _curve(moments: Moments, clean: Floats) -> list[Series]:
    return [Series("RMS error", np.arange(moments.order + 1), np.sqrt(moments.errors(clean)))]


def _decibels(error: float, state: State) -> float | None:
    return 20 * math.log10(state.picture.span / error) if error else None
