"""The symmetry explorer: find an axis, pull the picture towards it, and fill a hole from it."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import ipywidgets as ipw
import numpy as np
import traitlets

from zwidgets.arrays import check_real
from zwidgets.checks import Booleans, Floats
from zwidgets.geometry import Disc
from zwidgets.limits import MAX_ORDER
from zwidgets.plot.charts import Mark, Panel
from zwidgets.plot.style import ORANGE, SKY
from zwidgets.widgets.core import controls, export, traits
from zwidgets.widgets.core.canvas import Event
from zwidgets.widgets.core.explorer import Explorer
from zwidgets.widgets.core.keeper import Work
from zwidgets.widgets.core.panels import Diameter, Frame, ImagePanel
from zwidgets.widgets.core.picture import stroke_cover
from zwidgets.widgets.core.picture_panel import disc_buttons, picture_panel
from zwidgets.widgets.core.state import State
from zwidgets.widgets.explorers import symmetry_draft as drafting
from zwidgets.widgets.explorers import symmetry_report as report
from zwidgets.widgets.explorers import symmetry_snapping as snapping
from zwidgets.widgets.explorers import symmetry_steps as steps
from zwidgets.widgets.explorers.missing import missing_share
from zwidgets.widgets.explorers.number_columns import with_numbers
from zwidgets.widgets.explorers.rebuilt import blank_outside, difference_panel, rebuilt_panel

if TYPE_CHECKING:
    import pandas as pd

MAX_FOLDS = 128
_LISTED_FOLDS = 12  # more are chosen on the chart
_FEW_PIXELS = 64  # in a disc; with more, a refusal has another cause


class SymmetryExplorer(Explorer):
    """A picture's axis, the picture made more symmetric, and how symmetric it was.

    `result` is the line on show, as `symmetry_axis` gives it, or for `folds` above 1 what
    `rotational_symmetry` gives. The first arguments are those of `Explorer`.

    Attributes
    ----------
    order : int
    strength : float
        The share of the asymmetric part that is removed.
    folds : int
        1 for a mirror, or k for a k-th of a turn.
    angle : float or None
        The axis in degrees. None takes the best one.
    hole : ndarray or None
        True for the pixels of the working copy to leave out.
    painting, brush : bool, float
        Whether the pointer paints a hole, and the brush's radius as a share of the shorter side.
    searching : bool
        Whether the axes that `find_axes` sees anywhere in the picture are offered.
    snap : bool
        Whether a disc that is dropped, or was placed automatically, moves onto the nearby axis
        or centre of turns.

    Examples
    --------
    >>> from zwidgets import samples
    >>> explorer = SymmetryExplorer(samples.butterfly(96, angle=math.radians(70)), order=16)
    >>> round(explorer.numbers["Axis"])
    70
    >>> explorer.close()
    """

    title = "Symmetry"
    sample = "damaged_butterfly"
    main_panel = "rebuilt"

    order = traits.integer(40, 2, MAX_ORDER)
    strength = traits.number(1.0, 0, 1)
    folds = traits.integer(1, 1, MAX_FOLDS)
    angle = traits.number(None, -360, 360)
    hole = traitlets.Any(None).tag(setting=True)
    painting = traits.flag(False)
    brush = traits.number(0.05, 0.002, 0.5)
    searching = traits.flag(False)
    snap = traits.flag(True)

    # The disc that this explorer gave its source in place of the automatic one.
    _placed: Disc | None = None
    _is_in_stroke = False

    @property
    def disc(self) -> Disc:
        """The disc, in pixels of the original picture, once it has been placed. It can be set."""
        with suppress(ValueError):
            self._settled()
        return self.source.disc

    @disc.setter
    def disc(self, disc: Disc) -> None:
        self.source.disc = disc

    @property
    def moments(self) -> Any:
        """The symmetrised moments that are drawn."""
        return self.frame.details.moments

    @traitlets.validate("hole")
    def _check_hole(self, proposal: Any) -> Any:
        if proposal.value is None:
            return None
        hole, shape = check_real(proposal.value, "hole"), self.source.picture.values.shape[:2]
        if hole.shape != shape:
            raise ValueError(f"hole has shape {hole.shape}, but the working copy has {shape}")
        return hole.astype(bool) if hole.any() else None

    def _controls(self) -> tuple[Sequence[ipw.Widget], Sequence[ipw.Widget]]:
        percent: dict[str, Any] = {"step": 0.01, "unit": "%"}
        kinds = ipw.Dropdown(description="Symmetry")

        def list_kinds(folds: int) -> None:
            listed = sorted({*range(1, _LISTED_FOLDS + 1), folds})
            kinds.options = [("Mirror" if k == 1 else f"{k}-fold", k) for k in listed]

        return [
            controls.bind(self, "folds", kinds, list_kinds),
            controls.slider(self, "strength", "Strength", 0, 1, **percent),
            controls.slider(self, "order", "Order", 2, 100),
            controls.toggle(self, "painting", "Paint a hole", "Paint pixels to leave out"),
            controls.toggle(self, "searching", "Find axes", "Search the whole picture for axes"),
        ], [
            controls.slider(self, "brush", "Brush", 0.01, 0.2, **percent),
            controls.checkbox(self, "snap", "Snap the disc to the axis or centre"),
            disc_buttons(self.source),
        ]

    def _picture_changed(self) -> None:
        self.angle = self.hole = None

    def _frames(self, state: State) -> Iterator[Frame]:
        """The test and the interval are slow, so a frame without them comes first."""
        if self._is_in_stroke and (draft := self._draft(state)):
            yield draft
        is_free = state.disc_is_automatic or state.original_disc is self._placed
        cache, disc = self._cache, None if is_free else state.disc
        compute = partial(steps.compute, state.image, disc, **_settings(state), run=cache)
        try:
            view = compute(tested=False)
        except ValueError:
            _refuse_few_pixels(state)
            raise
        if is_free:
            self._share(view.result.disc, state)
        offered = []
        if state.searching and state.folds == 1:
            offered = cache(steps.found_axes, cache(steps.without_infinity, state.image))
        outside = cache(_outside, view.result.disc, state.image.shape[:2])
        rebuilt = rebuilt_panel("Symmetrised", view.moments, state, outside)
        plain = cache(_known_pixels, view.plain, view.image, outside)
        panels: dict[str, Panel] = {
            "picture": _axis_panel(state, view.image, view.result.disc, view.angle, offered),
            "rebuilt": rebuilt,
            "difference": difference_panel("Difference removed", plain, rebuilt, state),
            "search": report.search_chart(view, state, cache),
            "index": report.strength_chart(view.numbers, state.strength),
        }

        def frame(view: Any, unfinished: bool = False) -> Frame:
            view.offered, view.is_free, remark = offered, is_free, report.remark(view, state)
            actions = {"center": report.CENTER} if report.CENTER in remark else {}
            readings = report.readings(view)
            return Frame(view.result, panels, readings, remark, actions, unfinished, view)

        if state.folds == 1 and not cache.has(steps.mirror_test, *view.test_arguments):
            yield frame(view, unfinished=True)
        yield frame(compute())

    def _draft(self, state: State) -> Frame | None:
        """The frame on show with the new hole cut and filled, if that is all that has changed."""
        shown, cache = self._loop.shown, self._cache
        if shown is None or not drafting.differs_by_hole(state, shown[0]):
            return None
        image = cache(steps.without_infinity, state.image)
        holed = cache(steps.cut_hole, image, _settings(state)["hole"])
        try:
            frame = drafting.refilled(shown[1], holed, state, cache(steps.has_background, image))
        except ValueError:  # too few pixels are left, which the whole frame will say
            return None
        view, disc = frame.details, frame.result.disc
        outside = cache(_outside, disc, image.shape[:2])
        fresh = {
            "picture": _axis_panel(state, holed, disc, view.angle, view.offered),
            "rebuilt": rebuilt_panel("Symmetrised", view.moments, state, outside),
        }
        return replace(frame, panels=frame.panels | fresh)

    def _share(self, disc: Disc, state: State) -> None:
        """Give the source the disc that the library has placed, so that all tabs have one disc."""
        placed = disc.rescaled(state.image.shape, state.picture.shape)
        with self.source.changing:
            picture, current = self.source.subject
            if picture is state.picture and current is state.original_disc and placed != current:
                self._placed = self.source.disc = placed
                self._work_changed()

    def _work(self) -> Work:
        return super()._work() | {"placed": self._placed}

    def _resume(self, work: Work) -> list[str]:
        disc = self.source.placed_disc
        self._placed = disc if disc == work.get("placed") else None
        return super()._resume(work)

    def _picture_after_error(self, state: State) -> ImagePanel:
        return _axis_panel(state, _holed(state), state.disc, None, [])

    def _on_diameter(self, event: Event) -> None:
        self.angle = event["degrees"]

    def _on_ring(self, event: Event) -> None:
        self._edit_source(event)
        self.angle = None
        if event["done"] and self.snap:
            self._snap_later(far=event["grip"] == "move")

    def _snap_later(self, far: bool) -> None:
        """Move the disc on the worker thread, unless it has been moved again by then."""
        state = self._snapshot()

        def snap() -> None:
            image, is_mirror, angle = _holed(state), state.folds == 1, None
            order = steps.search_order(state.order, state.disc, state.folds)
            with suppress(ValueError):  # the frame says why this disc shows no symmetry
                if far and is_mirror:
                    disc, angle = snapping.onto_axis(image, state.disc, order)
                else:
                    disc = snapping.centered(image, state.disc, order, is_mirror)
                with self.source.changing:
                    if self.source.subject == (state.picture, state.original_disc):
                        self._take(disc, angle)

        self._loop.scheduler.enqueue(snap)

    def _take(self, disc: Disc, degrees: float | None) -> None:
        picture = self.source.picture
        self.disc, self.angle = disc.rescaled(picture.values.shape, picture.shape), degrees

    def _on_paint(self, event: Event) -> None:
        if self.source.drawing:
            self._edit_source(event)
            return
        shape = self.source.picture.values.shape[:2]
        painted = stroke_cover(shape, event["points"], self.brush * min(shape)) >= 0.5
        hole, self._is_in_stroke = self.hole, not event["done"]
        if hole is None or (painted > hole).any():
            self.hole = painted if hole is None else painted | hole

    def _on_pick(self, event: Event) -> None:
        if event["panel"] == "index":
            self.strength = round(event["x"], 2)
        elif self.folds == 1:
            self.angle = event["x"]
        else:
            self.folds = min(max(round(event["x"]), 2), MAX_FOLDS)

    def _on_key(self, event: Event) -> None:
        step = 1 if event["key"] in ("ArrowRight", "ArrowUp") else -1
        if event["panel"] == "index":
            x = min(max(self.strength + step / 20, 0), 1)
        elif self.folds == 1:
            best = math.degrees(self._shown.result.angle)
            x = (round(best if self.angle is None else self.angle) + step) % 180
        else:
            x = self.folds + step
        self._on_pick({"panel": event["panel"], "x": x})

    def _on_action(self, event: Event) -> None:
        action, _, value = event["action"].partition(" ")
        if action == "found":
            axis = self._shown.details.offered[int(value) - 1]
            self._take(axis.disc, math.degrees(axis.angle))
        elif action == "center":
            self._snap_later(far=False)
        elif action == "mend":
            self.hole = None
        else:
            self.angle = float(value) if action == "minimum" else None

    def _table(self, state: State, frame: Frame) -> "pd.DataFrame":
        import pandas as pd

        found, view = frame.result, frame.details
        if state.folds == 1:
            curve = {"degrees": np.degrees(found.curve_angles), "C": found.curve}
        else:
            curve = {"folds": list(found.indices), "index": list(found.indices.values())}
        disc = found.disc.rescaled(state.image.shape, state.picture.shape)
        return with_numbers(pd.DataFrame(curve).assign(order=view.order), frame, disc)

    def _code(self, state: State, frame: Frame) -> str:
        disc = ["disc = None"] if frame.details.is_free else export.disc_code(state)
        setup = state.picture.code() + disc
        return export.script(steps, setup, ["image", "disc"], _settings(state))


def _settings(state: State) -> dict[str, Any]:
    """The keywords of `steps.compute`."""
    # Just after the picture has changed, the state may still hold the last picture's hole.
    has_hole = state.hole is not None and state.hole.shape == state.image.shape[:2]
    settings = {name: state.settings[name] for name in ("order", "strength", "folds", "snap")}
    return settings | {"degrees": state.angle, "hole": state.hole if has_hole else None}


def _holed(state: State) -> Floats:
    return steps.cut_hole(steps.without_infinity(state.image), _settings(state)["hole"])


def _refuse_few_pixels(state: State) -> None:
    """If too few pixels are the cause of an error, name the control that brings more."""
    known = missing_share(_holed(state)) == 0
    if min(known.shape) >= 3 and known[state.disc.mask(known.shape)].sum() >= _FEW_PIXELS:
        return
    if state.hole is not None:
        remedy = "Press Clear the hole, or drag the disc."
    elif min(known.shape) >= 3 and known.sum() >= _FEW_PIXELS:
        remedy = "Drag the disc or its rim."
    else:
        remedy = "Choose another picture."
    raise ValueError(f"The usable pixels in the disc are too few to show symmetry. {remedy}")


def _axis_panel(
    state: State, holed: Floats, disc: Disc, angle: float | None, found: Sequence[Any]
) -> ImagePanel:
    marks: list[Mark] = [
        Diameter(*_circle(axis.disc), math.degrees(axis.angle), SKY, False, f"{n}", f"found {n}")
        for n, axis in enumerate(found, 1)
    ]
    if angle is not None:
        marks.append(Diameter(*_circle(disc), math.degrees(angle), ORANGE, not state.painting))
    actions = {f"found {n}": f"Axis {n}" for n in range(1, len(found) + 1)}
    actions |= {} if state.hole is None else {"mend": "Clear the hole"}
    options: dict[str, Any] = {"caption": "Drag the axis or the disc."} if marks else {}
    if state.painting:
        brush = state.brush * min(holed.shape[:2])
        options = {"caption": "Paint a hole.", "tool": "paint", "brush": brush}
    elif state.searching and angle is not None and not found:
        options = {"caption": "No axes were found."}
    return picture_panel(state, values=holed, disc=disc, marks=marks, actions=actions, **options)


def _outside(disc: Disc, shape: Any) -> Booleans:
    return ~disc.mask(shape)


def _known_pixels(plain: Any, holed: Floats, outside: Booleans) -> Floats:
    """The reconstruction without symmetry, blank in holes and outside the disc."""
    values = blank_outside(plain.moments.reconstruct(), outside)
    np.copyto(values, np.nan, where=np.isnan(holed))
    return values


def _circle(disc: Any) -> tuple[float, float, float]:
    return disc.center[1], disc.center[0], disc.radius
