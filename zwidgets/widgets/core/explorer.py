"""What all explorers share: settings as traits, frames computed aside, exports and clean-up."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

import ipywidgets as ipw
import numpy as np
import traitlets

import zwidgets as zw
from zwidgets.checks import Floats, check_choice
from zwidgets.geometry import Disc
from zwidgets.widgets.core import controls, export
from zwidgets.widgets.core.canvas import Canvas, Event
from zwidgets.widgets.core.panels import Diameter, Frame, ImagePanel, Mark, Ring
from zwidgets.widgets.core.picture import ImageLike, rescaled
from zwidgets.widgets.core.scheduler import Scheduler, plain_words
from zwidgets.widgets.core.source import DEFAULT_SAMPLE, PEN_RADIUS, Source
from zwidgets.widgets.core.transfer import DOWNLOADS, Downloads

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

Kept = TypeVar("Kept")
# The settings at one moment, with `picture`, `image`, `disc` (on `image`) and `original_disc`.
State = SimpleNamespace

SETTLING = 0.2  # seconds for which the settings must rest before a frame is completed


class Explorer(ipw.VBox):
    """Base of the explorers.

    A subclass declares its settings as traits tagged `setting=True`, and writes `_controls`,
    `_frames`, `_code` and `_table`. A canvas event of some kind goes to its `_on_<kind>`.

    Parameters
    ----------
    image
        An array, a path, a file's bytes, the name of a sample, or a `Source` shared with other
        explorers. An array whose last axis has up to 4 entries is colour; leading axes are pages.
    disc
        In pixels of `image`. Default: around the object.
    toolbar
        Whether to show the sample menu, upload and drawing pad.
    **settings
        First values of the explorer's traits.
    """

    title: ClassVar[str]
    sample: ClassVar[str] = DEFAULT_SAMPLE
    downloads: ClassVar[Sequence[str]] = "png", "svg", "csv", "py"
    main_panel: ClassVar[str]  # the one that the PNG download holds

    active = traitlets.Bool(True, help="False while hidden: nothing is computed until asked for.")
    expanded = traitlets.Bool(False, help="Whether the further settings are unfolded.")

    def __init__(
        self,
        image: ImageLike | Source | None = None,
        *,
        disc: Disc | None = None,
        toolbar: bool = True,
        **settings: Any,
    ) -> None:
        self._setting_names = self.class_trait_names(setting=True)
        known = [*self._setting_names, "active", "expanded"]
        if unknown := settings.keys() - set(known):
            raise TypeError(
                f"{type(self).__name__} has no setting {', '.join(sorted(unknown))}; "
                f"it has {', '.join(known)}"
            )
        self._kept: dict[str, tuple[tuple[Any, ...], Any]] = {}
        self._shown: tuple[State, Frame] | None = None
        self._failure: Exception | None = None
        self._stale = True
        self._owns_source = not isinstance(image, Source)
        image = self.sample if image is None else image
        self.source = image if isinstance(image, Source) else Source(image)
        self._running = False
        super().__init__(_dom_classes=["zw", *["zw-drop"] * toolbar])
        try:
            if disc is not None:
                self.source.disc = disc
            with self.hold_trait_notifications():
                for name, value in settings.items():
                    setattr(self, name, value)
        except (traitlets.TraitError, TypeError, ValueError) as error:
            self.close()
            raise (TypeError if isinstance(error, TypeError) else ValueError)(str(error)) from None

        self.canvas = Canvas(self._receive)
        self._scheduler = Scheduler(
            lambda doing: self.canvas.say(busy=doing),
            lambda error: self.canvas.say(error=plain_words(error)),
        )
        main, more = self._controls()
        folded = controls.row(*more, classes=["zw-more"])
        controls.set_shown(folded, self.expanded)
        self.observe(lambda change: controls.set_shown(folded, change.new), "expanded")
        unfold = controls.toggle(self, "expanded", "More", "Show or hide further settings")
        controls.set_shown(unfold, bool(more))
        self.children = [
            *[self.source.toolbar] * toolbar,
            controls.row(*main, unfold),
            folded,
            self.canvas,
            controls.row(
                Downloads(self._download, kinds={k: DOWNLOADS[k] for k in self.downloads})
            ),
        ]
        self._running = True
        self.observe(self.refresh, [*self._setting_names, "active"])
        self.source.observe(self._source_changed, ["subject", "drawing"])
        self.refresh()

    @property
    def disc(self) -> Disc:
        """The disc, in pixels of the original picture. It can be set."""
        return self.source.disc

    @disc.setter
    def disc(self, disc: Disc) -> None:
        self.source.disc = disc

    @property
    def result(self) -> Any:
        """The library's result for the current settings: it waits, and raises what they raise."""
        return self._settled()[1].result

    @property
    def frame(self) -> Frame:
        """All that is shown for the current settings."""
        return self._settled()[1]

    @property
    def numbers(self) -> dict[str, Any]:
        """The numbers above the panels, unrounded."""
        return {label: reading.value for label, reading in self.frame.readings.items()}

    def load(self, image: ImageLike) -> None:
        """Study another picture."""
        self.source.load(image)

    def code(self) -> str:
        """A script that prints `numbers` and plots this view."""
        return self._code(*self._settled())

    def table(self) -> "pd.DataFrame":
        """The numbers behind this view. Discs are in pixels of the original picture."""
        return self._table(*self._settled())

    def figure(self) -> "Figure":
        """This view as a matplotlib figure."""
        return export.figure(self.frame)

    def file(self, kind: str) -> bytes:
        """What a download button gives: "png", "svg", "csv" or "py"."""
        if check_choice(kind, "kind", self.downloads) == "png":
            panel = self.frame.panels[self.main_panel]
            assert isinstance(panel, ImagePanel)
            return export.png(panel)
        if kind == "svg":
            return export.svg(self.frame)
        return self.code().encode() if kind == "py" else zw.batch.encode_table(self.table())

    def refresh(self, _: object = None) -> None:
        """Draw the current settings. A change to any of them calls this."""
        self._stale = True
        if self.active:
            self._submit()

    def close(self) -> None:
        """Free the widgets, the thread and what was computed."""
        if getattr(self, "comm", None) is None:
            return
        if self._running:
            self._running = False
            self._scheduler.close()
            self.source.unobserve(self._source_changed, ["subject", "drawing"])
        for widget in (*self.children, self.layout):
            if widget is not self.source.toolbar:
                controls.close_tree(widget)
        if self._owns_source:
            self.source.close()
        super().close()
        self._kept.clear()
        self._shown = None

    def __repr__(self) -> str:
        values = {name: getattr(self, name) for name in self._setting_names}
        brief = [f"{n}={v!r}" for n, v in values.items() if not isinstance(v, np.ndarray)]
        return f"{type(self).__name__}({', '.join(brief)})"

    def _controls(self) -> tuple[Sequence[ipw.Widget], Sequence[ipw.Widget]]:
        """The controls on the first screen, and those that are folded away."""
        raise NotImplementedError

    def _frames(self, state: State) -> Iterator[Frame]:
        """A frame for `state`, then fuller ones for as long as the last is `unfinished`."""
        raise NotImplementedError

    def _code(self, state: State, frame: Frame) -> str:
        raise NotImplementedError

    def _table(self, state: State, frame: Frame) -> "pd.DataFrame":
        raise NotImplementedError

    def _picture_changed(self) -> None:
        """Forget the settings that belonged to the last picture."""

    def _keep(self, name: str, key: tuple[Any, ...], compute: Callable[[], Kept]) -> Kept:
        """`compute()`, or its last value if `key` is as it was. Arrays compare by identity."""
        if not self._has(name, key):
            self._kept[name] = key, compute()
        return self._kept[name][1]

    def _has(self, name: str, key: tuple[Any, ...]) -> bool:
        return name in self._kept and all(
            old is new or (np.ndarray not in (type(old), type(new)) and old == new)
            for old, new in zip(self._kept[name][0], key, strict=True)
        )

    def _picture_panel(
        self,
        state: State,
        title: str = "Picture",
        values: Floats | None = None,
        *,
        disc: bool = True,
        marks: Sequence[Mark] = (),
        **options: Any,
    ) -> ImagePanel:
        """The panel named "picture", on which the disc is dragged and the pen draws."""
        picture = state.picture
        values = state.image if values is None else values
        if state.drawing:
            pen = PEN_RADIUS * len(values) / picture.shape[0]
            options |= {"tool": "paint", "brush": pen, "caption": "Draw here."}
            marks = [replace(m, drag=False) if isinstance(m, Diameter) else m for m in marks]
        if disc:
            shown = rescaled(state.original_disc, picture.shape, values.shape)
            free = options.get("tool") is None
            marks = [Ring(*shown.center[::-1], shown.radius, drag=free), *marks]
            options.setdefault("caption", "Drag the disc or its rim.")
        place = placer(state, values)
        return ImagePanel(title, values, picture.limits, marks=marks, place=place, **options)

    def _disc_buttons(self) -> ipw.Widget:
        def around() -> None:
            self.disc = self.source.automatic_disc

        def inscribe() -> None:
            self.disc = Disc.inscribed(self.source.picture.shape)

        return controls.row(
            controls.button("Disc on object", "Put the disc around the object", around),
            controls.button("Disc on picture", "Inscribe the disc in the picture", inscribe),
            classes=["zw-toolbar"],
        )

    def _picture_shape(self) -> tuple[int, ...]:
        panel = self.canvas.panels["picture"]
        assert isinstance(panel, ImagePanel)
        return panel.values.shape

    def _on_ring(self, event: Event) -> None:
        rows, columns = shape = self._picture_shape()[:2]
        center = min(max(event["y"], 0), rows - 1), min(max(event["x"], 0), columns - 1)
        radius = min(max(event["radius"], 2), math.hypot(rows, columns))
        self.disc = rescaled(Disc(center, radius), shape, self.source.picture.shape)

    def _on_paint(self, event: Event) -> None:
        if self.source.drawing:
            scale = self.source.picture.shape[0] / self._picture_shape()[0]
            self.source.draw(((np.array(event["points"]) + 0.5) * scale - 0.5).tolist())

    def _receive(self, event: Event) -> None:
        try:
            getattr(self, f"_on_{event['kind']}")(event)
        except Exception as error:  # Jupyter would show it nowhere
            self.canvas.say(error=plain_words(error))
        else:
            if event["done"] and event["kind"] in ("ring", "diameter", "paint"):
                self.refresh()  # takes the mark out of the user's hand, even if nothing changed

    def _source_changed(self, change: Any) -> None:
        if change.name == "subject" and change.old[0] is not change.new[0]:
            self._picture_changed()
        self.refresh()

    def _submit(self) -> None:
        self._stale = False
        self._scheduler.submit(self._draw)

    def _draw(self) -> None:
        picture, disc = self.source.subject
        state = State(
            picture=picture,
            image=picture.values,
            original_disc=disc,
            disc=rescaled(disc, picture.shape, picture.values.shape),
            disc_is_automatic=disc is self.source.automatic_disc,
            drawing=self.source.drawing,
            **{name: getattr(self, name) for name in self._setting_names},
        )
        try:
            pause = SETTLING
            for frame in self._frames(state):
                self._shown, self._failure = (state, frame), None
                self.canvas.show(frame)
                if not (frame.unfinished and self._scheduler.stays_latest(pause)):
                    break
                pause = 0.0
        except Exception as error:
            self._failure = error
            # The picture stays live, so that the disc can be moved off whatever is wrong.
            panels = dict(self.canvas.panels)
            span = panels["picture"].span if "picture" in panels else 4
            if "picture" in panels or not panels:
                panels["picture"] = self._picture_panel(state, span=span)
            self.canvas.show(Frame(None, panels), plain_words(error), fresh=("picture",))
        if not self._running:
            self._kept.clear()
            self._shown = None

    def _settled(self) -> tuple[State, Frame]:
        if not self._running:
            raise ValueError("this explorer is closed; make a new one")
        self.source.wait()
        if self._stale:
            self._submit()
        self._scheduler.wait()
        if self._failure:
            raise self._failure
        assert self._shown is not None
        return self._shown

    def _download(self, kind: str, deliver: Callable[[str, bytes], None]) -> None:
        self._scheduler.enqueue(lambda: deliver(self._file_name(kind), self.file(kind)))

    def _file_name(self, kind: str) -> str:
        return f"{self.title.lower()}.{kind}"


def placer(state: State, values: Floats) -> Callable[[int, int], str]:
    """Names a pixel of `values` by where it lies in the original."""
    down, across = (state.picture.shape[i] / values.shape[i] for i in (0, 1))
    return lambda row, column: (
        f"row {int((row + 0.5) * down)}, column {int((column + 0.5) * across)}"
    )


def disc_code(state: State, shape: tuple[int, ...] | None = None) -> list[str]:
    """Lines that set `disc` on the working copy, or on a grid of `shape` over it."""
    original = state.original_disc
    working = rescaled(original, state.picture.shape, shape or state.image.shape)
    lines = [f"disc = zw.Disc({working.center!r}, {working.radius!r})"]
    if working is original:
        return lines
    given = f"original_disc = zw.Disc({original.center!r}, {original.radius!r})"
    return [f"{given}  # in the original's pixels", f"{lines[0]}  # the same, in the copy's"]


def disc_columns(state: State) -> dict[str, float]:
    """The disc in the original's pixels, for a table."""
    disc = state.original_disc
    return {"disc_row": disc.center[0], "disc_column": disc.center[1], "disc_radius": disc.radius}
