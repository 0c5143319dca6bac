"""The symmetry explorer: find an axis, pull the picture towards it, and fill a hole from it."""

import math
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import ipywidgets as ipw
import numpy as np
import traitlets

import zwidgets as zw
from zwidgets.arrays import check_real
from zwidgets.checks import Floats
from zwidgets.limits import MAX_ORDER
from zwidgets.plot.style import ORANGE, SKY
from zwidgets.widgets.core import controls, traits
from zwidgets.widgets.core.canvas import Event
from zwidgets.widgets.core.explorer import Explorer, State, disc_columns
from zwidgets.widgets.core.panels import Diameter, Frame, ImagePanel, Mark, Panel
from zwidgets.widgets.core.picture import rescaled, stroke_cover
from zwidgets.widgets.explorers.rebuilt import difference_panel, rebuilt_panel
from zwidgets.widgets.explorers.symmetrizing import MAX_FOLDS, STRENGTHS, Symmetrizer
from zwidgets.widgets.explorers.symmetry_report import (
    code,
    index_chart,
    readings,
    remark,
    search_chart,
)

if TYPE_CHECKING:
    import pandas as pd

KINDS = {1: "Mirror", **{folds: f"{folds}-fold" for folds in range(2, MAX_FOLDS + 1)}}
_SMALLEST_PHOTOGRAPH = 64  # pixels a side


class SymmetryExplorer(Explorer):
    """A picture's axis, the picture made more symmetric, and how symmetric it was.

    `result` is what `symmetry_axis` gives, or `rotational_symmetry` for `folds` above 1. The first
    arguments are those of `Explorer`.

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
        Whether a disc that is dropped, or was placed automatically, moves onto the nearby axis.

    Examples
    --------
    >>> explorer = SymmetryExplorer(zw.samples.butterfly(96, angle=math.radians(70)), order=16)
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

    @property
    def moments(self) -> Any:
        """The symmetrised moments that are drawn."""
        self._settled()
        return self._kept["moments"][1]

    @traitlets.validate("hole")
    def _check_hole(self, proposal: Any) -> Any:
        if proposal.value is None:
            return None
        hole, shape = check_real(proposal.value, "hole"), self.source.picture.values.shape[:2]
        if hole.shape != shape:
            raise ValueError(f"hole has shape {hole.shape}, but the working copy has {shape}")
        return hole.astype(bool) if hole.any() else None

    def _controls(self) -> tuple[Sequence[ipw.Widget], Sequence[ipw.Widget]]:
        percent: dict[str, Any] = {"step": 0.01, "readout_format": ".0%"}
        return [
            controls.menu(self, "folds", "Symmetry", KINDS),
            controls.slider(self, "strength", "Strength", 0, 1, **percent),
            controls.slider(self, "order", "Order", 2, 100),
            controls.toggle(self, "painting", "Paint a hole", "Paint pixels to leave out"),
            controls.toggle(self, "searching", "Find axes", "Search the whole picture for axes"),
        ], [
            controls.slider(self, "brush", "Brush", 0.01, 0.2, **percent),
            controls.checkbox(self, "snap", "Snap a dropped disc to the axis"),
            self._disc_buttons(),
        ]

    def _picture_changed(self) -> None:
        self.angle = self.hole = None

    def _frames(self, state: State) -> Iterator[Frame]:
        if state.hole is not None and state.hole.shape != state.image.shape[:2]:
            state.hole = None  # the picture has just changed, and the hole is about to go
        if state.disc_is_automatic and state.snap and state.folds == 1:
            state.disc = self._keep("centred", (state.image, state.disc), lambda: _centred(state))
            state.original_disc = rescaled(state.disc, state.image.shape, state.picture.shape)
        image, disc = state.image, state.disc
        asked, state.order = state.order, max(min(state.order, int(2 * disc.radius)), 2)
        limited = f" A disc this small limits the order to {state.order}." * (state.order < asked)
        holed = self._keep("holed", (image, state.hole), lambda: _holed(state))
        subject = holed, disc, state.order
        self._work = work = self._keep(
            "work", subject, lambda: Symmetrizer(*subject, state.picture.channel_axis)
        )
        outside = self._keep("outside", (image, disc), lambda: ~disc.mask(image.shape[:2]))
        plain = self._keep(
            "plain", subject, lambda: _blanked(rebuilt_panel("", work.plain, state, outside), holed)
        )
        mirror = state.folds == 1
        self._found = found = (
            self._keep("found", (image,), lambda: zw.find_axes(image))
            if state.searching and mirror
            else []
        )
        angle = _angle(state, work)
        target = work, angle, state.folds
        moments = self._keep(
            "moments",
            (*target, state.strength),
            lambda: work.at(angle, state.folds, state.strength),
        )
        rebuilt = rebuilt_panel("Symmetrised", moments, state, outside)
        upper: dict[str, Panel] = {
            "picture": self._axis_panel(state, holed, angle, found),
            "rebuilt": rebuilt,
            "difference": difference_panel("Difference removed", plain, rebuilt, state),
            "search": search_chart(work, state.folds, angle, by_hand=state.angle is not None),
        }
        indices = self._keep("indices", target, dict[float, float])
        after = float(moments.asymmetry(angle, folds=state.folds))
        test_key = holed, disc, state.angle

        def measure(strength: float) -> None:
            indices[strength] = float(
                work.at(angle, state.folds, strength).asymmetry(angle, folds=state.folds)
            )

        def frame() -> Frame:
            tested = self._has("test", test_key) and mirror
            test = self._kept["test"][1] if tested else None
            return Frame(
                work.axis if mirror else work.rotation,
                upper | {"index": index_chart(indices, state.strength, after)},
                readings(work, state, angle, after, test),
                (remark(work, state, test) + limited).strip(),
                unfinished=len(indices) < len(STRENGTHS) or (mirror and not tested),
            )

        # Without a fit each point takes microseconds, so the curve follows a drag.
        for strength in () if work.has_gaps else set(STRENGTHS) - indices.keys():
            measure(strength)
        yield frame()
        if mirror and not self._has("test", test_key):
            self._keep("test", test_key, lambda: work.test(None if state.angle is None else angle))
            yield frame()
        for strength in sorted(set(STRENGTHS) - indices.keys()):
            measure(strength)
            yield frame()

    def _axis_panel(
        self, state: State, holed: Floats, angle: float | None, found: Sequence[Any]
    ) -> ImagePanel:
        marks: list[Mark] = [
            Diameter(
                *_placed(axis.disc), math.degrees(axis.angle), SKY, False, f"{n}", f"found {n}"
            )
            for n, axis in enumerate(found, 1)
        ]
        if angle is not None:
            line = Diameter(*_placed(state.disc), math.degrees(angle), ORANGE, not state.painting)
            marks.append(line)
        actions = {f"found {n}": f"Axis {n}" for n in range(1, len(found) + 1)}
        actions |= {} if state.hole is None else {"mend": "Clear the hole"}
        options: dict[str, Any] = {"caption": "Drag the axis or the disc."} if marks else {}
        if state.painting:
            brush = state.brush * min(holed.shape[:2])
            options = {"caption": "Paint a hole.", "tool": "paint", "brush": brush}
        elif state.searching and angle is not None and not found:
            options = {"caption": "No axes were found."}
        return self._picture_panel(state, values=holed, marks=marks, actions=actions, **options)

    def _on_diameter(self, event: Event) -> None:
        self.angle = event["degrees"]

    def _on_ring(self, event: Event) -> None:
        super()._on_ring(event)
        self.angle = None
        if event["done"] and event["grip"] == "move" and self.snap and self.folds == 1:
            subject = self.source.subject
            self._scheduler.enqueue(lambda: self._snap(subject))

    def _snap(self, subject: tuple[Any, Any]) -> None:
        picture, dropped = subject
        axis = zw.snap_axis(picture.values, rescaled(dropped, picture.shape, picture.values.shape))
        if self.source.subject == subject and axis.score > 0:
            self._take(axis)

    def _take(self, axis: Any) -> None:
        picture = self.source.picture
        self.disc = rescaled(axis.disc, picture.values.shape, picture.shape)
        self.angle = math.degrees(axis.angle)

    def _on_paint(self, event: Event) -> None:
        if self.source.drawing:
            super()._on_paint(event)
            return
        shape = self.source.picture.values.shape[:2]
        painted = stroke_cover(shape, event["points"], self.brush * min(shape)) >= 0.5
        self.hole = painted if self.hole is None else painted | self.hole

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
            best = math.degrees(self._work.axis.angle)
            x = (round(best if self.angle is None else self.angle) + step) % 180
        else:
            x = self.folds + step
        self._on_pick({"panel": event["panel"], "x": x})

    def _on_action(self, event: Event) -> None:
        action, _, value = event["action"].partition(" ")
        if action == "found":
            self._take(self._found[int(value) - 1])
        elif action == "mend":
            self.hole = None
        else:
            self.angle = float(value) if action == "minimum" else None

    def _table(self, state: State, frame: Frame) -> "pd.DataFrame":
        import pandas as pd

        found = frame.result
        if state.folds == 1:
            curve = {"degrees": np.degrees(found.curve_angles), "C": found.curve}
        else:
            curve = {"folds": list(found.indices), "index": list(found.indices.values())}
        numbers = {label: reading.value for label, reading in frame.readings.items()}
        return pd.DataFrame(curve | numbers | {"order": state.order} | disc_columns(state))

    def _code(self, state: State, frame: Frame) -> str:
        return code(self._work, state, list(frame.readings))


def _centred(state: State) -> Any:
    """The automatic disc, moved onto the likeliest axis."""

    def axis_on(disc: Any, refine: bool = False) -> Any:
        # A low order sees only the outline, whose best axis may be another.
        order, colour = min(40, int(2 * disc.radius)), state.picture.channel_axis
        return zw.symmetry_axis(
            state.image, order=order, disc=disc, refine=refine, channel_axis=colour
        )

    if state.original_disc != zw.Disc.inscribed(state.picture.shape):
        return axis_on(state.disc, refine=True).disc  # damage pulls the centre of mass off the axis
    # No object stands clear. Unless the middle is symmetric already, search as in a photograph.
    if (
        min(state.image.shape[:2]) < _SMALLEST_PHOTOGRAPH
        or (middle := axis_on(state.disc)).score > 0.7
    ):
        return state.disc
    found = [axis_on(axis.disc) for axis in zw.find_axes(state.image, count=1)]
    return max([middle, *found], key=lambda axis: axis.score).disc


def _holed(state: State) -> Floats:
    if state.hole is None:
        return state.image
    holed = state.image.copy()
    holed[state.hole] = np.nan
    return holed


def _blanked(panel: ImagePanel, holed: Floats) -> Floats:
    return np.where(np.isnan(holed), np.nan, panel.values)


def _angle(state: State, work: Symmetrizer) -> float | None:
    """The axis in use, in radians; None for turns."""
    if state.folds > 1:
        return None
    return work.axis.angle if state.angle is None else math.radians(state.angle % 180)


def _placed(disc: Any) -> tuple[float, float, float]:
    return disc.center[1], disc.center[0], disc.radius
