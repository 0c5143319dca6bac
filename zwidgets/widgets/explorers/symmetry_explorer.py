"""The symmetry explorer: find an axis, pull the picture towards it, and fill a hole from it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import ipywidgets as ipw
import numpy as np
import traitlets

import zwidgets as zw
from zwidgets.arrays import check_real
from zwidgets.checks import Booleans, Floats
from zwidgets.geometry import Disc
from zwidgets.limits import MAX_ORDER
from zwidgets.plot.charts import Mark, Panel
from zwidgets.plot.style import ORANGE, SKY
from zwidgets.widgets.core import controls, export, traits
from zwidgets.widgets.core.canvas import Event
from zwidgets.widgets.core.explorer import Explorer
from zwidgets.widgets.core.panels import Diameter, Frame, ImagePanel
from zwidgets.widgets.core.picture import stroke_cover
from zwidgets.widgets.core.picture_panel import disc_buttons, picture_panel
from zwidgets.widgets.core.state import State
from zwidgets.widgets.explorers import symmetry_report as report
from zwidgets.widgets.explorers import symmetry_steps as steps
from zwidgets.widgets.explorers.rebuilt import difference_panel, rebuilt_panel
from zwidgets.widgets.explorers.symmetry_steps import MAX_FOLDS

if TYPE_CHECKING:
    import pandas as pd

KINDS = {1: "Mirror", **{folds: f"{folds}-fold" for folds in range(2, MAX_FOLDS + 1)}}
STRENGTHS = (0.0, 0.2, 0.4, 0.6, 0.8, 0.9, 1.0)  # at which the asymmetry is plotted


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
            disc_buttons(self.source),
        ]

    def _picture_changed(self) -> None:
        self.angle = self.hole = None

    def _frames(self, state: State) -> Iterator[Frame]:
        """A search on a disc that leaves the picture is slow, so a rough frame comes first."""
        key = state.image, state.hole, state.order, state.folds == 1, state.snap
        progress = self._cache.store("search", *key, state.disc_is_automatic)
        frames = self._frames_for(state, rough=not progress)
        first = next(frames)
        if not progress and first.details.moments.disc != first.details.disc:
            first, frames = replace(first, unfinished=True), self._frames_for(state, rough=False)
        yield first
        progress["searched"] = True
        yield from frames

    def _frames_for(self, state: State, rough: bool) -> Iterator[Frame]:
        cache, is_mirror = self._cache, state.folds == 1
        disc = None if state.disc_is_automatic else state.disc
        settings = _settings(state) | {"rough": rough}
        view = steps.compute(state.image, disc, **settings, tested=False, run=cache)
        view.offered = cache(zw.find_axes, state.image) if state.searching and is_mirror else []
        outside = cache(_outside, view.moments.disc, state.image.shape[:2])
        rebuilt = rebuilt_panel("Symmetrised", view.moments, state, outside)
        plain = cache(_known_pixels, view.plain, view.image, outside)
        upper: dict[str, Panel] = {
            "picture": self._axis_panel(state, view),
            "rebuilt": rebuilt,
            "difference": difference_panel("Difference removed", plain, rebuilt, state),
            "search": report.search_chart(view, state, cache),
        }
        limited = f" A disc this small limits the order to {view.order}." * (
            view.order < state.order
        )
        indices = cache.store("asymmetry by strength", view.plain, view.angle, state.folds)

        def measure(strength: float) -> None:
            moments = steps.symmetrize(view.plain, view.angle, state.folds, strength)
            indices[strength] = float(moments.asymmetry(view.angle, folds=state.folds))

        def frame(shown: Any) -> Frame:
            chart = report.strength_chart(indices, state.strength, view.numbers["Symmetrised"])
            return Frame(
                view.result,
                upper | {"index": chart},
                report.readings(shown),
                (report.remark(shown, state) + limited).strip(),
                unfinished=len(indices) < len(STRENGTHS) or (is_mirror and shown.test is None),
                details=view,
            )

        # Without a fit each point takes microseconds, so the curve can follow a drag.
        for strength in set(STRENGTHS) - indices.keys() if view.plain.fit is None else ():
            measure(strength)
        if is_mirror and not cache.has(steps.mirror_test, *view.test_arguments):
            yield frame(view)
        tested = steps.compute(state.image, disc, **settings, run=cache)
        yield frame(tested)
        for strength in sorted(set(STRENGTHS) - indices.keys()):
            measure(strength)
            yield frame(tested)

    def _axis_panel(self, state: State, view: Any) -> ImagePanel:
        holed, angle, found = view.image, view.angle, view.offered
        marks: list[Mark] = [
            Diameter(
                *_placed(axis.disc), math.degrees(axis.angle), SKY, False, f"{n}", f"found {n}"
            )
            for n, axis in enumerate(found, 1)
        ]
        if angle is not None:
            line = Diameter(*_placed(view.disc), math.degrees(angle), ORANGE, not state.painting)
            marks.append(line)
        actions = {f"found {n}": f"Axis {n}" for n in range(1, len(found) + 1)}
        actions |= {} if state.hole is None else {"mend": "Clear the hole"}
        options: dict[str, Any] = {"caption": "Drag the axis or the disc."} if marks else {}
        if state.painting:
            brush = state.brush * min(holed.shape[:2])
            options = {"caption": "Paint a hole.", "tool": "paint", "brush": brush}
        elif state.searching and angle is not None and not found:
            options = {"caption": "No axes were found."}
        return picture_panel(
            state, values=holed, disc=view.disc, marks=marks, actions=actions, **options
        )

    def _on_diameter(self, event: Event) -> None:
        self.angle = event["degrees"]

    def _on_ring(self, event: Event) -> None:
        self._edit_source(event)
        self.angle = None
        if event["done"] and event["grip"] == "move" and self.snap and self.folds == 1:
            subject = self.source.subject
            self._loop.scheduler.enqueue(lambda: self._snap(subject))

    def _snap(self, subject: tuple[Any, Any]) -> None:
        picture, dropped = subject
        axis = zw.snap_axis(picture.values, dropped.rescaled(picture.shape, picture.values.shape))
        if self.source.subject == subject and axis.score > 0:
            self._take(axis)

    def _take(self, axis: Any) -> None:
        picture = self.source.picture
        self.disc = axis.disc.rescaled(picture.values.shape, picture.shape)
        self.angle = math.degrees(axis.angle)

    def _on_paint(self, event: Event) -> None:
        if self.source.drawing:
            self._edit_source(event)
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
            best = math.degrees(self._shown.result.angle)
            x = (round(best if self.angle is None else self.angle) + step) % 180
        else:
            x = self.folds + step
        self._on_pick({"panel": event["panel"], "x": x})

    def _on_action(self, event: Event) -> None:
        action, _, value = event["action"].partition(" ")
        if action == "found":
            self._take(self._shown.details.offered[int(value) - 1])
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
        numbers = {label: reading.value for label, reading in frame.readings.items()}
        disc = view.disc.rescaled(state.image.shape, state.picture.shape)
        disc = disc if state.disc_is_automatic else state.original_disc
        return pd.DataFrame(curve | numbers | {"order": view.order} | export.disc_columns(disc))

    def _code(self, state: State, frame: Frame) -> str:
        disc = ["disc = None"] if state.disc_is_automatic else export.disc_code(state)
        setup = state.picture.code() + disc
        return export.script(steps, setup, ["image", "disc"], _settings(state))


def _settings(state: State) -> dict[str, Any]:
    """The keywords of `steps.compute`."""
    # Just after the picture has changed, the state may still hold the last picture's hole.
    has_hole = state.hole is not None and state.hole.shape == state.image.shape[:2]
    settings = {name: state.settings[name] for name in ("order", "strength", "folds", "snap")}
    return settings | {"degrees": state.angle, "hole": state.hole if has_hole else None}


def _outside(disc: Disc, shape: Any) -> Booleans:
    return ~disc.mask(shape)


def _known_pixels(plain: Any, holed: Floats, outside: Booleans) -> Floats:
    """The reconstruction without symmetry, blank in holes and outside the disc."""
    blank = np.isnan(holed) | (outside[..., None] if holed.ndim == 3 else outside)
    return np.where(blank, np.nan, plain.moments.reconstruct())


def _placed(disc: Any) -> tuple[float, float, float]:
    return disc.center[1], disc.center[0], disc.radius
