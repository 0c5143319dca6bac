"""The base class of the explorers: their settings, layout and public methods."""

from collections.abc import Iterator, Sequence
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, ClassVar

import ipywidgets as ipw
import numpy as np
import traitlets

from zwidgets.checks import check_choice
from zwidgets.geometry import Disc
from zwidgets.widgets.core import controls, export, picture_panel
from zwidgets.widgets.core.cache import StepCache
from zwidgets.widgets.core.canvas import Canvas, Event
from zwidgets.widgets.core.frames import FrameLoop
from zwidgets.widgets.core.panels import Frame
from zwidgets.widgets.core.picture import ImageLike
from zwidgets.widgets.core.scheduler import plain_words
from zwidgets.widgets.core.source import DEFAULT_SAMPLE, Source
from zwidgets.widgets.core.state import State

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure


class Explorer(ipw.VBox):
    """Base of the explorers.

    A subclass declares its settings as traits tagged `setting=True`, and writes `_controls`,
    `_frames`, `_code` and `_table`. A "pick" event goes to its `_on_pick`, and so on.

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
    expanded = traitlets.Bool(False, help="Whether the settings under More are shown.")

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
        self._cache = StepCache()
        self._loop = FrameLoop(self.canvas, self._cache, self._snapshot, self._frames)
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
            controls.row(export.download_buttons(self, self._loop.scheduler.enqueue)),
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
        return export.file(self, check_choice(kind, "kind", self.downloads))

    def refresh(self, _: object = None) -> None:
        """Draw the current settings. A change to any of them calls this."""
        self._loop.request(now=self.active)

    def close(self) -> None:
        """Free the widgets, the thread and what was computed."""
        if getattr(self, "comm", None) is None:
            return
        if self._running:
            self._running = False
            self._loop.close()
            self.source.unobserve(self._source_changed, ["subject", "drawing"])
        for widget in (*self.children, self.layout):
            if widget is not self.source.toolbar:
                controls.close_tree(widget)
        if self._owns_source:
            self.source.close()
        super().close()

    def __repr__(self) -> str:
        values = {name: getattr(self, name) for name in self._setting_names}
        brief = [f"{n}={v!r}" for n, v in values.items() if not isinstance(v, np.ndarray)]
        return f"{type(self).__name__}({', '.join(brief)})"

    def _controls(self) -> tuple[Sequence[ipw.Widget], Sequence[ipw.Widget]]:
        """The controls that always show, and those under More."""
        raise NotImplementedError

    def _frames(self, state: State) -> Iterator[Frame]:
        """A frame for `state`, then more complete ones while the last is `unfinished`."""
        raise NotImplementedError

    def _code(self, state: State, frame: Frame) -> str:
        raise NotImplementedError

    def _table(self, state: State, frame: Frame) -> "pd.DataFrame":
        raise NotImplementedError

    def _picture_changed(self) -> None:
        """Forget the settings that belonged to the last picture."""

    def _receive(self, event: Event) -> None:
        try:
            if handler := getattr(self, f"_on_{event['kind']}", None):
                handler(event)
            else:
                self._edit_source(event)
        except Exception as error:  # Jupyter does not show errors of message handlers
            self.canvas.say(error=plain_words(error))
        else:
            if event["done"] and event["kind"] in ("ring", "diameter", "paint"):
                # Redraw when a drag ends, so that the mark shows the computed position.
                self.refresh()

    def _edit_source(self, event: Event) -> None:
        picture_panel.HANDLERS[event["kind"]](self.source, self.canvas.panels["picture"], event)

    def _source_changed(self, change: Any) -> None:
        if change.name == "subject" and change.old[0] is not change.new[0]:
            self._picture_changed()
        self.refresh()

    def _snapshot(self) -> State:
        source = self.source
        picture, disc = source.subject
        settings = MappingProxyType({name: getattr(self, name) for name in self._setting_names})
        return State(settings, picture, disc, disc is source.automatic_disc, source.drawing)

    def _settled(self) -> tuple[State, Frame]:
        if not self._running:
            raise ValueError("this explorer is closed; make a new one")
        self.source.wait()
        return self._loop.settled()

    @property
    def _shown(self) -> Frame:
        """The frame on the page, for event handlers. Unlike `frame`, it does not wait."""
        assert self._loop.shown is not None
        return self._loop.shown[1]
