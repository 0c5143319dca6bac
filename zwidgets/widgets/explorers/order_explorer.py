"""The order explorer: too few moments lose the picture, and too many bring back the noise."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import ipywidgets as ipw
import numpy as np
import traitlets

import zwidgets as zw
from zwidgets.checks import Floats
from zwidgets.io import reduce_image
from zwidgets.limits import MAX_ORDER
from zwidgets.order.selection import CRITERIA
from zwidgets.plot.style import BLUE, COLORS, GREEN, GREY, VERMILION
from zwidgets.theory import Simulation
from zwidgets.widgets.core import controls, export, traits
from zwidgets.widgets.core.canvas import Event
from zwidgets.widgets.core.explorer import Explorer, State, disc_code, disc_columns, placer
from zwidgets.widgets.core.panels import (
    INK,
    ChartPanel,
    Dot,
    Frame,
    ImagePanel,
    Panel,
    Reading,
    Rule,
    Series,
)
from zwidgets.widgets.core.picture import MAX_SIDE, rescaled
from zwidgets.widgets.explorers.rebuilt import rebuilt_panel

if TYPE_CHECKING:
    import pandas as pd

BASES = {"legendre": "Legendre", "zernike": "Zernike"}
SUMS = {"triangular": "Triangular", "square": "Square"}
RULES = {"area": "Whole pixels", "simpson": "Simpson", "midpoint": "Midpoint"}
_PART_COLORS = {"total": INK, "noise": VERMILION, "discretization": GREEN, "truncation": BLUE}


class OrderExplorer(Explorer):
    """A clean picture, a noisy one, and the order at which the noisy one is rebuilt best.

    `result` is what `select_order` gives. The first arguments are those of `Explorer`.

    Attributes
    ----------
    noise : float
        The noise's standard deviation, as a share of the picture's range.
    size : int
        The picture is reduced to at most this many pixels a side.
    criterion, basis, summation, method : str
        As for `select_order`. Zernike has only the triangular sum, and no Simpson rule.
    seed : int
        Which noise is drawn.
    runs : int
        How many more draws make the band about JD(N); below 2 there is none.
    order : int or None
        The order that is shown. None follows the criterion.

    Examples
    --------
    >>> explorer = OrderExplorer("spot", noise=0.28, runs=0)
    >>> explorer.result.order == explorer.numbers["Chosen order"]
    True
    >>> explorer.close()
    """

    title = "Order"
    main_panel = "rebuilt"

    noise = traits.number(0.2, 0, 10)
    size = traits.integer(96, 4, MAX_SIDE)
    criterion = traits.choice("sure", CRITERIA)
    basis = traits.choice("legendre", BASES)
    summation = traits.choice("triangular", SUMS)
    method = traits.choice("area", RULES)
    seed = traits.integer(0, 0, math.inf)
    runs = traits.integer(20, 0, 1000)
    order = traits.integer(None, 0, MAX_ORDER)

    def _controls(self) -> tuple[Sequence[ipw.Widget], Sequence[ipw.Widget]]:
        selectors = {name: label[0].upper() + label[1:] for name, label in CRITERIA.items()}
        summation = controls.menu(self, "summation", "Sum", SUMS)
        traitlets.dlink((self, "basis"), (summation, "disabled"), lambda b: b != "legendre")
        return [
            controls.slider(self, "noise", "Noise", 0, 1, step=0.01, readout_format=".0%"),
            controls.slider(self, "size", "Size", 16, 256),
            controls.menu(self, "criterion", "Selector", selectors),
            controls.button("New noise", "Draw other noise", self._reseed),
        ], [
            controls.menu(self, "basis", "Basis", BASES),
            summation,
            controls.menu(self, "method", "Pixel rule", RULES),
            controls.slider(self, "runs", "Runs", 0, 200),
        ]

    def _reseed(self) -> None:
        self.seed += 1

    def _frames(self, state: State) -> Iterator[Frame]:
        key = state.image, state.size
        clean = self._keep("clean", key, lambda: reduce_image(state.image, state.size))
        sigma, options = state.noise * state.picture.span, _options(state, clean)
        noisy = self._keep(
            "noisy",
            (clean, sigma, state.seed),
            lambda: zw.theory.add_gaussian_noise(clean, sigma, seed=state.seed),
        )
        choice: Any = self._keep(
            "choice",
            (noisy, state.criterion, options),
            lambda: zw.select_order(noisy, truth=clean, criterion=state.criterion, **options),
        )
        order = _order(state, choice)
        moments, true = choice.moments.truncated(order), choice.curves["true"]
        rebuilt = rebuilt_panel(f"Rebuilt at order {order}", moments, state, ~moments.support)
        following = {} if state.order is None else {"follow": "Back to the selector's order"}
        errors = ChartPanel(
            "True error JD(N)",
            [Series("this noise", choice.orders, true)],
            "Order N",
            log=True,
            y_limits=_view([true]),
            marks=[Rule(order), Dot(choice.best_order, float(true[choice.best_order]), BLUE)],
            tool="scrub",
        )
        panels: dict[str, Panel] = {
            "picture": self._picture_panel(state, "Clean", clean, disc="disc" in options),
            "noisy": ImagePanel("Noisy", noisy, state.picture.limits, place=placer(state, noisy)),
            "rebuilt": replace(rebuilt, actions=following),
            "errors": errors,
            "selectors": _selectors(choice, order),
            "parts": _parts(choice, order),
        }
        readings = {
            "Chosen order": Reading(choice.order),
            "Best order": Reading(choice.best_order),
            "Error over best": Reading(choice.regrets[state.criterion], "{:.2f}×"),
            "Noise": Reading(sigma, "{:.3g}"),
            "Estimated noise": Reading(choice.noise, "{:.3g}"),
        }
        remark = "The choice is the highest order tried." * choice.at_limit
        frame = Frame(choice, panels, readings, remark)
        if state.runs < 2:
            yield frame
            return
        runs_key = clean, sigma, state.runs, options
        if not self._has("runs", runs_key):
            yield replace(frame, unfinished=True)
        runs = self._keep("runs", runs_key, lambda: _simulate(clean, sigma, state.runs, options))
        low, high = runs.band()
        series = [
            *errors.series,
            Series(f"mean of {state.runs}", runs.orders, runs.mean, GREY, "dashed"),
            Series("90% of runs", runs.orders, low, GREY, upper=high),
        ]
        yield replace(frame, panels=panels | {"errors": replace(errors, series=series)})

    def _on_pick(self, event: Event) -> None:
        self.order = round(event["x"])

    def _on_key(self, event: Event) -> None:
        assert self._shown is not None
        choice = self._shown[1].result
        step = 1 if event["key"] in ("ArrowRight", "ArrowUp") else -1
        self.order = min(max(_order(self, choice) + step, 0), choice.moments.order)

    def _on_action(self, event: Event) -> None:
        self.order = None

    def _table(self, state: State, frame: Frame) -> "pd.DataFrame":
        disc = disc_columns(state) if state.basis == "zernike" else {}
        return frame.result.to_frame().reset_index().assign(**disc)

    def _code(self, state: State, frame: Frame) -> str:
        clean = frame.panels["picture"].values  # type: ignore[attr-defined]
        given = _options(state, clean)
        on_disc = given.pop("disc", None) is not None
        colour = export.arguments(channel_axis=given.pop("channel_axis", None))
        grey = export.arguments(**given) + ", disc=disc" * on_disc
        options = grey + colour
        steps = [
            *state.picture.code(),
            f"clean = zw.io.reduce_image(image, {state.size})",
            *disc_code(state, clean.shape) * on_disc,
            f"sigma = {state.noise * state.picture.span}",
            f"noisy = zw.theory.add_gaussian_noise(clean, sigma, seed={state.seed})",
            f"result = zw.select_order(noisy, truth=clean, criterion={state.criterion!r}{options})",
        ]
        if state.runs < 2:
            steps.append("runs = None")
        else:
            steps += [
                "errors = [",
                f"    zw.theory.simulate(plane, sigma, runs={state.runs}, seed=seed{grey}).errors",
                "    for seed, plane in enumerate(np.atleast_3d(clean).transpose(2, 0, 1))",
                "]",
                "runs = zw.theory.Simulation(np.mean(errors, axis=0))",
            ]
        numbers = {
            "Chosen order": "result.order",
            "Best order": "result.best_order",
            "Error over best": "result.regrets[result.criterion]",
            "Noise": "sigma",
            "Estimated noise": "result.noise",
        }
        plots = [
            f"shown = result.moments.truncated({_order(state, frame.result)})",
            "zw.plot.reconstruction(noisy, shown)",
            "zw.plot.order_curves(result, simulation=runs)",
            "zw.plot.error_parts(result)",
        ]
        return export.script(steps, numbers, plots)


def _options(state: State, clean: Floats) -> dict[str, Any]:
    options = {"basis": state.basis, "method": state.method}
    if state.basis == "zernike":
        options["disc"] = rescaled(state.original_disc, state.picture.shape, clean.shape)
    else:
        options["summation"] = state.summation
    return options | ({"channel_axis": -1} if clean.ndim == 3 else {})


def _simulate(clean: Floats, sigma: float, runs: int, options: dict[str, Any]) -> Simulation:
    """In colour, JD(N) is the mean over the channels, each with noise of its own."""
    grey = {name: value for name, value in options.items() if name != "channel_axis"}
    errors = [
        zw.theory.simulate(plane, sigma, runs=runs, seed=seed, **grey).errors
        for seed, plane in enumerate(np.atleast_3d(clean).transpose(2, 0, 1))
    ]
    return Simulation(np.mean(errors, axis=0))


def _order(settings: Any, choice: Any) -> int:
    return choice.order if settings.order is None else min(settings.order, choice.moments.order)


def _view(curves: Sequence[Floats], below: float = 1.2) -> tuple[float, float] | None:
    """Limits that show each curve's dip, and not the heights to which some climb after it."""
    usable = [curve[np.isfinite(curve) & (curve > 0)] for curve in curves]
    usable = [curve for curve in usable if curve.size]
    if not usable:
        return None
    low = min(curve.min() for curve in usable)
    high = max(min(curve.max(), max(curve[0], 4 * curve.min())) for curve in usable)
    return float(max(low, 1e-8 * high) / below), float(1.2 * high)


def _selectors(choice: Any, order: int) -> ChartPanel:
    series, dots = [], []
    for (name, label), color in zip(CRITERIA.items(), COLORS, strict=False):
        curve, chosen = choice.curves[name], choice.choices[name]
        style: Any = "solid" if name == choice.criterion else "dashed"
        series.append(Series(f"{label}: {chosen}", choice.orders, curve, color, style))
        if np.isfinite(curve[chosen]) and curve[chosen] > 0:
            dots.append(Dot(chosen, float(curve[chosen]), color))
    return ChartPanel(
        "Selectors, which see only the noisy picture",
        series,
        "Order N",
        log=True,
        y_limits=_view([one.y for one in series], 1.1),
        marks=[Rule(order), *dots],
        tool="scrub",
    )


def _parts(choice: Any, order: int) -> ChartPanel:
    series = []
    for name, color in _PART_COLORS.items():
        curve = getattr(choice.parts, name)
        series.append(Series(name if curve.any() else f"{name}: none", choice.orders, curve, color))
    return ChartPanel(
        "The error's parts",
        series,
        "Order N",
        log=True,
        y_limits=_view([choice.parts.total], 30),
        marks=[Rule(order)],
        tool="scrub",
    )
