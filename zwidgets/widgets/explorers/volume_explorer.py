"""The volume explorer: three linked slices of a volume, its reconstruction and its mirror plane."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import ipywidgets as ipw
import numpy as np
import traitlets

from zwidgets.checks import check_choice, check_integer
from zwidgets.limits import MAX_SIDE, MAX_VOLUME_ORDER
from zwidgets.plot.chart_builders import rms_error_chart
from zwidgets.plot.charts import Dot, Mark, Panel, Rule
from zwidgets.plot.slice_plots import ACROSS, nearest_voxel
from zwidgets.voxels import AXES, Volume, check_spacing
from zwidgets.widgets.core import controls, export, traits
from zwidgets.widgets.core.advice import plain_words
from zwidgets.widgets.core.canvas import Event
from zwidgets.widgets.core.explorer import Explorer
from zwidgets.widgets.core.keeper import Work
from zwidgets.widgets.core.panels import Frame, readings_of
from zwidgets.widgets.core.source import Source
from zwidgets.widgets.core.state import State
from zwidgets.widgets.core.transfer import Upload
from zwidgets.widgets.explorers import volume_steps as steps
from zwidgets.widgets.explorers.number_columns import with_numbers
from zwidgets.widgets.explorers.volume_menu import SAMPLES, Entry, as_entry
from zwidgets.widgets.explorers.volume_panels import in_original, slice_panels

if TYPE_CHECKING:
    import pandas as pd

SLIDER_END = 60
REGIONS = {"object": "On object", "volume": "Inscribed"}
RULES = {"area": "Whole voxels", "midpoint": "Midpoint"}

_FIRST = "Bee"
_OF_A_VOLUME: Work = {"position": None, "spacing": None, "time": 0, "channel": 0}
_ARROWS = {"ArrowUp": (-1, 0), "ArrowDown": (1, 0), "ArrowLeft": (0, -1), "ArrowRight": (0, 1)}
_TEMPLATES = {"RMS error": "{:.3g}", "Asymmetry": "{:.3f}"}
_TEMPLATES |= {f"Normal, {axis}": "{:z.3f}" for axis in AXES}


def _checked_position(position: Any) -> tuple[int, ...]:
    if len(position := tuple(position)) != 3:
        raise ValueError(f"position must be (plane, row, column), got {position!r}")
    return tuple(check_integer(index, "position", 0, MAX_SIDE) for index in position)


class VolumeExplorer(Explorer):
    """Three linked slices of a volume, of its reconstruction and of the difference, with its plane.

    `result` is the moments that are drawn, and `plane` is the mirror plane. A volume of over four
    million voxels is averaged over blocks first, and both are then in the voxels of that copy.

    Parameters
    ----------
    volume
        An array (planes, rows, columns), a `Volume`, a path, a file's bytes, "bee" or
        "damaged_bee".
    **settings
        First values of the attributes.

    Attributes
    ----------
    order : int
    position
        The (plane, row, column) that the slices share. None is the ball's centre.
    spacing
        A voxel's size along each axis. None is the file's, or else cubes.
    strength : float
        The share of the asymmetric part that is removed from the moments.
    region : str
        The ball covers the "object", or is inscribed in the "volume". Its centre is on the plane.
    method : str
        "area" or "midpoint".
    time, channel : int
        Which frame and channel of a file.
    shown : str
        The entry of the menu.

    Examples
    --------
    >>> explorer = VolumeExplorer(order=8)
    >>> explorer.numbers["Moments"], explorer.plane.normal.round(2)
    (165, array([ 0.1 , -0.2 ,  0.98]))
    >>> explorer.close()
    """

    title = "Volume"
    main_panel = "rebuilt_plane"
    uses_picture = False

    shown = traitlets.Unicode(_FIRST).tag(setting=True)
    order = traits.integer(20, 0, MAX_VOLUME_ORDER)
    position = traits.optional(_checked_position)
    spacing = traits.optional(check_spacing)
    strength = traits.number(0.0, 0, 1)
    region = traits.choice("object", REGIONS)
    method = traits.choice("area", RULES)
    time = traits.integer(0, 0, MAX_SIDE)
    channel = traits.integer(0, 0, MAX_SIDE)

    def __init__(self, volume: Any = None, *, toolbar: bool = False, **settings: Any) -> None:
        self._entries = {name: Entry(name) for name in SAMPLES}
        self._left_at: dict[str, Work] = {}  # the settings of the volumes that are not on show
        self._given = ""  # tells apart the saved work of pages that Python opened differently
        shared = isinstance(volume, Source)
        if not shared and volume is not None:
            entry = as_entry(volume)
            settings = {"shown": self._listed(entry)} | settings
            self._given = _sketch(entry)
        super().__init__(volume if shared else None, toolbar=False, **settings)
        self.add_class("zw-drop")

    @property
    def plane(self) -> Any:
        """The `SymmetryPlane` that is drawn; None for a volume of one value."""
        return self.frame.details.plane

    def load(self, image: Any) -> None:
        """Study another volume."""
        entry = as_entry(image)
        earlier = [label for label, one in self._entries.items() if isinstance(one.content, Volume)]
        self.shown = self._listed(entry)
        self._forget(set(earlier) - {self.shown})  # Python can give them again

    def add(self, name: str, data: bytes) -> None:
        """Study a file by its bytes, as an upload does."""
        self.shown = self._listed(as_entry(data, name))

    def _listed(self, entry: Entry) -> str:
        """Put an entry in the menu, unless it is there, and return its label."""
        label, copy = entry.name, 1
        while (known := self._entries.get(label)) and known.content != entry.content:
            copy += 1
            label = f"{entry.name} ({copy})"
        self._entries = self._entries | {label: entry}
        return label

    def _remove(self) -> None:
        label, self.shown = self.shown, _FIRST
        self._forget({label})

    def _forget(self, labels: set[str]) -> None:
        self._entries = {key: one for key, one in self._entries.items() if key not in labels}
        self._left_at = {key: one for key, one in self._left_at.items() if key not in labels}
        self._update_controls()
        self._work_changed()

    @traitlets.validate("shown")
    def _check_shown(self, proposal: Any) -> str:
        return check_choice(proposal.value, "shown", self._entries)

    @traitlets.observe("shown")
    def _shown_changed(self, change: Any) -> None:
        if self._running:
            self._left_at[change.old] = {name: getattr(self, name) for name in _OF_A_VOLUME}
            self._set_all(self._left_at.pop(change.new, _OF_A_VOLUME))
            self._update_controls()

    def _controls(self) -> tuple[Sequence[ipw.Widget], Sequence[ipw.Widget]]:
        def receive(name: str, data: bytes) -> None:
            try:
                self.add(name, data)
            except (ValueError, MemoryError) as error:
                upload.report(plain_words(error))

        def typed(text: str) -> Any:
            try:
                upload.error, sides = "", text.replace(",", " ").replace("×", " ").split()
                return check_spacing([float(side) for side in sides]) if sides else None
            except ValueError:
                upload.error = "Voxel size takes three positive numbers, such as 2, 0.5, 0.5."
                return self.spacing

        upload = Upload(
            lambda *file: self._loop.scheduler.enqueue(lambda: receive(*file)),
            label="Open volume",
            hint="Open a TIFF stack, or a NIfTI, MRC or .npy file; or drop it here",
        )
        menu = ipw.Dropdown(description="Volume", options=list(self._entries), value=self.shown)
        remove = controls.button(
            "Remove volume", "Take this volume out of the menu and of the saved work", self._remove
        )
        size = ipw.Text(description="Voxel size", placeholder="Z, Y, X", continuous_update=False)
        size.layout.width = "16em"
        controls.bind(self, "spacing", size, shown=_spacing_text, meant=typed)
        time = controls.slider(self, "time", "Frame", 0, 1)
        channel = controls.slider(self, "channel", "Channel", 0, 1)
        is_updating = False

        def update() -> None:
            nonlocal is_updating
            entry, is_updating = self._entries[self.shown], True
            try:
                menu.options = list(self._entries)
                menu.value = self.shown
            finally:
                is_updating = False
            for slider, count in (time, entry.frames), (channel, entry.channels):
                slider.max = max(count - 1, 1)
                controls.set_shown(slider, count > 1)
            controls.set_shown(remove, isinstance(entry.content, bytes))

        def chosen(change: Any) -> None:
            if not is_updating:
                self.shown = change.new

        menu.observe(chosen, "value")
        self._update_controls = update
        update()
        order = controls.slider(self, "order", "Order", 0, SLIDER_END, _dom_classes=["zw-main"])
        source = controls.row(menu, upload, remove, size)
        source.layout.width = menu.layout.max_width = "100%"
        return [source, controls.player(order), order, time, channel], [
            controls.slider(self, "strength", "Strength", 0, 1, step=0.05, unit="%"),
            controls.menu(self, "region", "Ball", REGIONS),
            controls.menu(self, "method", "Voxel rule", RULES),
        ]

    def _subject(self, state: State) -> tuple[Entry, int, int]:
        entry = self._entries.get(state.shown) or self._entries[_FIRST]  # it may have been removed
        return entry, min(state.time, entry.frames - 1), min(state.channel, entry.channels - 1)

    def _frames(self, state: State) -> Iterator[Frame]:
        cache, volume = self._cache, self._cache(Entry.read, *self._subject(state))
        settings = _settings(state, volume)
        view = steps.compute(volume.voxels, **settings, has_errors=False, run=cache)
        point = view.whole.ball.center
        if state.position is not None:
            point = np.floor_divide(state.position, view.blocks)
        place = nearest_voxel(point, view.volume.shape)
        panels: dict[str, Panel] = {**slice_panels(view, place, cache)}
        actions = {} if state.position is None else {"centre": "Back to the centre"}
        view.place, view.settings = place, settings
        readings, remark = readings_of(view.numbers, _TEMPLATES), _remark(view, state, volume)
        frame = Frame(view.result, panels, readings, remark, actions, details=view)
        if not cache.has(steps.squared_errors, view.whole, view.volume):
            # The last curve holds its place meanwhile.
            old = {k: replace(v, marks=()) for k, v in self.canvas.panels.items() if k == "errors"}
            yield replace(frame, panels=panels | old, unfinished=True)
        view = steps.compute(volume.voxels, **settings, run=cache)
        marks: list[Mark] = [Rule(state.order), Dot(state.order, view.numbers["RMS error"])]
        chart = replace(cache(rms_error_chart, view.errors), marks=marks, span=6, tool="scrub")
        readings = readings_of(view.numbers, _TEMPLATES)
        yield replace(frame, panels=panels | {"errors": chart}, readings=readings)

    def _move(self, panel: str, down: float, across: float) -> None:
        view, place = self._shown.details, list(self._shown.details.place)
        first, second = ACROSS[AXES.index(panel.partition("_")[2])]
        place[first], place[second] = down, across
        self.position = in_original(nearest_voxel(place, view.volume.shape), view.blocks)

    def _on_pick(self, event: Event) -> None:
        if event["panel"] == "errors":
            self.order = min(max(round(event["x"]), 0), MAX_VOLUME_ORDER)
        else:
            self._move(event["panel"], event["y"], event["x"])

    def _on_key(self, event: Event) -> None:
        down, across = _ARROWS[event["key"]]
        if event["panel"] == "errors":
            self.order = min(max(self.order + across - down, 0), MAX_VOLUME_ORDER)
            return
        view = self._shown.details
        place = np.floor_divide(self.position, view.blocks) if self.position else view.place
        first, second = ACROSS[AXES.index(event["panel"].partition("_")[2])]
        self._move(event["panel"], place[first] + down, place[second] + across)

    def _on_action(self, event: Event) -> None:
        self.position = None

    def _table(self, state: State, frame: Frame) -> "pd.DataFrame":
        moments, blocks = frame.result, frame.details.blocks
        table = moments.to_frame().join(moments.invariants, on=["n", "l"])
        center = (np.add(moments.ball.center, 0.5) * blocks - 0.5).tolist()
        ball = {f"ball_{axis}": part for axis, part in zip(AXES, center, strict=True)}
        return with_numbers(table, frame).assign(**ball, ball_radius=moments.ball.radius)

    def _code(self, state: State, frame: Frame) -> str:
        entry, *choice = self._subject(state)
        return export.script(steps, [entry.code(*choice)], ["voxels"], frame.details.settings)

    def _work(self) -> Work:
        """A volume that Python gave is not saved, since the same code gives it again."""
        uploads = tuple(
            (label, entry.name, entry.content, entry.frames, entry.channels)
            for label, entry in self._entries.items()
            if isinstance(entry.content, bytes)
        )
        own = {"uploads": uploads, "left_at": dict(self._left_at), "given": self._given}
        return super()._work() | own | {"title": ", ".join(upload[0] for upload in uploads)}

    def _resume(self, work: Work) -> list[str]:
        self.shown = _FIRST
        kept = {k: one for k, one in self._entries.items() if not isinstance(one.content, bytes)}
        self._entries = kept | {label: Entry(*rest) for label, *rest in work["uploads"] if rest[1]}
        lost = [label for label, _, content, *_ in work["uploads"] if not content]
        refused = super()._resume(work)
        self._left_at = dict(work["left_at"])
        self._update_controls()
        return lost + refused


def _settings(state: State, volume: Volume) -> dict[str, Any]:
    """The keywords of `steps.compute`."""
    spacing = check_spacing(state.spacing or volume.spacing)
    names = "order", "region", "method", "strength"
    return {"spacing": spacing} | {name: state.settings[name] for name in names}


def _spacing_text(spacing: Any) -> str:
    return ", ".join(f"{side:g}" for side in spacing or ())


def _sketch(entry: Entry) -> str:
    """A digest of a few voxels, or else the file's name."""
    if not isinstance(entry.content, Volume):
        return entry.name
    return hashlib.sha256(entry.content.voxels[::5, ::5, ::5].tobytes()).hexdigest()


def _remark(view: Any, state: State, volume: Volume) -> str:
    plane, size = view.plane, f"{_times(volume.voxels.shape)} voxels"
    if state.spacing is None and volume.spacing is None:
        size += ", taken as cubes"
    elif state.spacing is None:
        size += f" of {_times(volume.spacing)} {volume.unit}".rstrip()
    sentences = {
        f"{size}.": True,
        f"Averaged over blocks of {_times(view.blocks)}.": max(view.blocks) > 1,
        "Missing voxels count as 0, or as the value nearest to it.": view.is_filled,
        "The ball holds one value, so it has no mirror plane.": plane is None,
        "Another plane fits about as well.": plane and not plane.is_distinct,
        "The plane is that of the parts that match.": plane and plane.is_partial,
    }
    return " ".join(sentence for sentence, holds in sentences.items() if holds)


def _times(sizes: Any) -> str:
    return " × ".join(f"{size:g}" for size in sizes)
