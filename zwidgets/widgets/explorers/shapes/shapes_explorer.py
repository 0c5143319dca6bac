"""The shapes explorer: a morphospace to drag through, with each specimen and its neighbours."""

import os
from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import ipywidgets as ipw
import numpy as np
import traitlets

import zwidgets as zw
from zwidgets.checks import check_number
from zwidgets.shapes.describing import MOST_ORDER
from zwidgets.widgets.core import controls, export, traits
from zwidgets.widgets.core.advice import for_the_page
from zwidgets.widgets.core.canvas import Event
from zwidgets.widgets.core.explorer import Explorer
from zwidgets.widgets.core.panels import Frame, readings_of
from zwidgets.widgets.core.source import Source
from zwidgets.widgets.core.state import State
from zwidgets.widgets.core.transfer import Upload
from zwidgets.widgets.explorers.review.review_explorer import ReviewExplorer
from zwidgets.widgets.explorers.review.review_measuring import Measurements
from zwidgets.widgets.explorers.review.reviewed_table import Review
from zwidgets.widgets.explorers.shapes import shapes_panels, shapes_steps
from zwidgets.widgets.explorers.shapes.shapes_sources import FEWEST, Drawn, Measured

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

_COLORINGS = {"none": "Nothing", "name": "File name", "table": "Groups file"}
_COMPONENTS = {number: f"PC{number}" for number in range(1, 9)}
_TEMPLATES = {"p-value": "{:.3g}", "Told rightly": "{:.0%}"}
_TEMPLATES |= dict.fromkeys(_COMPONENTS.values(), "{:.1%}")
_STEPS = {"ArrowLeft": (-1, 0), "ArrowRight": (1, 0), "ArrowUp": (0, 1), "ArrowDown": (0, -1)}
_STEPS_ACROSS = 40
_SAMPLE = "These are drawn leaves. For your own, press Add files in Review; it needs 3 objects."


def _check_point(point: Any) -> tuple[float, float]:
    if np.shape(point) != (2,):
        raise ValueError(f"point must be two scores, got {point!r}")
    return check_number(point[0], "point"), check_number(point[1], "point")


class ShapesExplorer(Explorer):
    """The morphospace of many specimens. `result` is their `ShapeSpace`.

    Parameters
    ----------
    shapes
        As for `shape_space`. Default: drawn leaves; in the dashboard, the objects of Review.
    segment
        The recipe or function that finds the objects of files.
    **options
        First values of the traits.

    Attributes
    ----------
    order : int
        Of the moments.
    across, up : int
        The components on the axes, from 1 to 8.
    point : tuple or None
        The scores at which a shape is drawn. Default: the mean.
    selected : str or None
        The specimen on show: its name, or its file, page and label with spaces between.
    color_by : str
        "none"; "name", for the part of the name that `pattern` brackets; "table", for
        `groups_file`; or a column that was added to the table.
    pattern : str
        A regular expression. The default takes the first letters.
    groups_file : bytes or None
        A CSV file with the columns file and group.

    Examples
    --------
    >>> explorer = ShapesExplorer(zw.samples.leaf_masks(4), selected="lobed_02")
    >>> explorer.numbers["Groups"], explorer.frame.panels["specimen"].title
    (3, 'lobed_02')
    >>> explorer.close()
    """

    title = "Shapes"
    sample = "leaf"
    main_panel = "shape"

    order = traits.integer(20, 2, MOST_ORDER)
    across = traits.integer(1, 1, len(_COMPONENTS))
    up = traits.integer(2, 1, len(_COMPONENTS))
    point = traits.optional(_check_point)
    selected = traits.optional(str)
    color_by = traitlets.Unicode("name").tag(setting=True)
    pattern = traitlets.Unicode(r"([^\W\d_]+)").tag(setting=True)
    groups_file = traitlets.Bytes(None, allow_none=True).tag(setting=True)

    def __init__(
        self, shapes: Any = None, *, segment: Any = None, toolbar: bool = False, **options: Any
    ) -> None:
        shared = isinstance(shapes, Source)
        self._given = None if shared or shapes is None else _checked(shapes, segment)
        self._review: ReviewExplorer | None = None
        self._columns: list[str] = []
        self._pressed: tuple[float, float] | None = None
        super().__init__(shapes if shared else None, toolbar=toolbar, **options)

    def follow(self, review: ReviewExplorer) -> None:
        """Show the objects that `review` keeps, as they change."""
        self._given, self._review = None, review
        review.observe(self._review_changed, ["uploaded", "prefer", "edits", "dropped", "recipe"])
        self.refresh()

    def figure(self) -> "Figure":
        """The morphospace, the shapes along the components, and the groups' means."""
        view = self.frame.details
        return zw.plot.shape_report(view.result, view.groups, components=view.components)

    def _review_changed(self, _: object) -> None:
        if self._running:
            self.refresh()

    def _controls(self) -> tuple[Sequence[ipw.Widget], Sequence[ipw.Widget]]:
        menu = ipw.Dropdown(description="Colour by")
        pattern = ipw.Text(description="Pattern", continuous_update=False)
        pattern.tooltip = "A regular expression. What its brackets match names the group."

        def offer(_: object = None) -> None:
            names = dict.fromkeys([*_COLORINGS, *self._columns, self.color_by])
            options = tuple((_COLORINGS.get(name, name), name) for name in names)
            if options != menu.options:
                menu.unobserve(choose, "value")
                menu.options, menu.value = options, self.color_by
                menu.observe(choose, "value")
            menu.value = self.color_by
            controls.set_shown(pattern, self.color_by == "name")

        def choose(change: Any) -> None:
            self.color_by = change.new

        def take(_: str, data: bytes) -> None:
            with self.hold_trait_notifications():
                self.groups_file, self.color_by = data, "table"

        menu.observe(choose, "value")
        self.observe(offer, "color_by")
        self._offer_columns = offer
        offer()
        hint = "Colour by a CSV file with the columns file and group"
        main = [
            controls.menu(self, "across", "Across", _COMPONENTS),
            controls.menu(self, "up", "Up", _COMPONENTS),
            menu,
            controls.bind(self, "pattern", pattern),
            Upload(take, label="Load groups", hint=hint, takes_drops=False),
        ]
        return main, [controls.slider(self, "order", "Order", 4, 40, continuous_update=False)]

    @traitlets.observe("across", "up")
    def _keep_apart(self, change: Any) -> None:
        """The point goes back to the mean. Choosing the other axis's component swaps the two."""
        self.point = None if getattr(self, "_running", False) else self.point
        if self.across == self.up:
            setattr(self, "up" if change.name == "across" else "across", change.old)

    def _specimens(self, state: State) -> tuple[Drawn | Measured, str]:
        """What to show, and a remark on it."""
        if isinstance(self._given, Drawn):
            return self._given, ""
        if self._given is not None:
            review, picture = self._cache(self._measure, self._given), None
        elif self._review is not None:
            details = self._review.frame.details
            review, picture = details.review, None if details.has_files else state.picture
        else:
            return self._cache(_sample), ""
        if review.numbers["Objects"] < FEWEST and self._given is None:
            return self._cache(_sample), _SAMPLE
        failed = review.numbers["Failed"]
        remark = f"Pictures that could not be measured: {failed}." if failed else ""
        return self._cache(Measured, review, picture), remark

    def _measure(self, measurements: Measurements) -> Review:
        return Review(measurements.specimens((), "any", None, self._report), {}, ())

    def _report(self, doing: str) -> None:
        self._loop.scheduler.doing = doing

    def _fit(self, source: Drawn | Measured, order: int) -> zw.ShapeSpace:
        if len(source.keys) < FEWEST:
            raise ValueError(f"a morphospace needs {FEWEST} shapes, got {len(source.keys)}")
        self._columns = source.columns
        self._offer_columns()
        return source.fit(order, lambda done, total: self._report(f"Outlines: {done} of {total}"))

    def _studies_picture(self) -> bool:
        return False

    def _frames(self, state: State) -> Iterator[Frame]:
        source, remark = self._specimens(state)
        space = self._cache(self._fit, source, state.order)
        most = len(space.explained)
        across, up = min(state.across, most), min(state.up, most)
        components = across, up if up != across else 1 if across > 1 else 2
        groups = {"none": None, "name": state.pattern, "table": state.groups_file}
        settings: dict[str, Any] = {
            "groups": groups.get(state.color_by, state.color_by),
            "components": components,
            "point": state.point or (0.0, 0.0),
            "specimen": self._cache(_indices, source).get(state.selected),
        }
        # Groups are a Series, which the cache cannot compare; what they were made from stands in.
        key = space, settings["groups"]
        compute = partial(shapes_steps.compute, space, **settings, run=self._cache)
        is_compared = self._cache.has(shapes_steps.comparing, *key)
        view = compute(compared=is_compared)

        if not (chart := self._cache.store("chart", *key, components)):
            names = list(source.titles.values())
            chart["panel"] = shapes_panels.morphospace(space, names, view.groups, components)
            chart["mean"] = shapes_panels.mean_outline(space)
        if not (tiles := self._cache.store("tiles", *key, view.specimen)):
            tiles |= shapes_panels.tiles(source, space, view.groups, view.specimen, view.neighbors)
        position = space.specimens.index.tolist().index(view.specimen)
        scores = dict(zip(chart["panel"].plane.names, settings["point"], strict=True))
        panels = {
            "morphospace": shapes_panels.with_marks(chart["panel"], settings["point"], position),
            "shape": shapes_panels.shape_panel(view.shape, chart["mean"], scores),
            **tiles,
        }
        limit = f"These shapes have {most} components." * (max(state.across, state.up) > most)

        def frame(view: Any, unfinished: bool) -> Frame:
            view.source, view.settings = source, settings
            remarks = " ".join(filter(None, [remark, _about_groups(state, view.problem), limit]))
            readings = readings_of(view.numbers, _TEMPLATES)
            return Frame(space, panels, readings, remarks, unfinished=unfinished, details=view)

        yield frame(view, unfinished=not is_compared)
        yield frame(compute(), unfinished=False)

    def _on_pick(self, event: Event) -> None:
        if event["panel"] != "morphospace":
            if subject := event.get("subject"):
                self._select(subject)
            return
        point = event["x"], event["y"]
        pressed = self._pressed or point
        self._pressed = None if event["done"] else pressed
        panel: Any = self._shown.panels["morphospace"]
        position = panel.position_at(*point) if event["done"] and pressed == point else None
        if position is None:
            self.point = point
        else:
            self._select(list(self._shown.details.source.keys.values())[position])

    def _select(self, key: str) -> None:
        """Show a specimen, and move the point to it."""
        keys = list(self._shown.details.source.keys.values())
        panel: Any = self._shown.panels["morphospace"]
        if key in keys:
            with self.hold_trait_notifications():
                self.selected, self.point = key, panel.plane.points[keys.index(key)]

    def _on_key(self, event: Event) -> None:
        if event["panel"] == "morphospace":
            limits = self._shown.panels["morphospace"].plane.limits  # type: ignore[attr-defined]
            step = np.ptp(limits, axis=1) / _STEPS_ACROSS * _STEPS[event["key"]]
            self.point = np.clip(step + (self.point or 0), *limits.T)

    def _table(self, state: State, frame: Frame) -> "pd.DataFrame":
        return frame.result.to_frame(frame.details.groups)

    def _code(self, state: State, frame: Frame) -> str:
        setup, cleanup = frame.details.source.code(state.order)
        return export.script(shapes_steps, setup, ["space"], frame.details.settings, cleanup)


def _checked(shapes: Any, segment: Any) -> Drawn | Measurements:
    if isinstance(shapes, str | os.PathLike):
        is_table = os.fspath(shapes).lower().endswith(".csv")
        shapes = zw.batch.read_table(shapes) if is_table else [shapes]
    if hasattr(shapes, "columns"):
        return Measurements(shapes, segment, ())
    named = dict(shapes.items() if hasattr(shapes, "items") else enumerate(shapes))
    if isinstance(named.get(0), str | os.PathLike):
        return Measurements(None, segment, list(map(os.fspath, named.values())))
    return Drawn(named)


def _sample() -> Drawn:
    return Drawn(zw.samples.leaf_masks(), "zw.samples.leaf_masks()")


def _indices(source: Drawn | Measured) -> dict[str, Any]:
    return {key: index for index, key in source.keys.items()}


def _about_groups(state: State, problem: str) -> str:
    if state.color_by == "table" and state.groups_file is None:
        return "Press Load groups, and choose a CSV file with the columns file and group."
    control = {"name": "Pattern or Colour by", "table": "the groups file"}.get(state.color_by)
    advice = f"Change {control or 'Colour by'}."
    return problem and f"Groups are not compared: {for_the_page(problem)}. {advice}"
