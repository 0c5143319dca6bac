"""The base class of the explorers: their settings, layout and public methods."""

from collections.abc import Iterable, Iterator, Sequence
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, ClassVar

import ipywidgets as ipw
import numpy as np
import traitlets

from zwidgets.checks import check_choice
from zwidgets.geometry import Disc
from zwidgets.warmup.background import warmup
from zwidgets.widgets.core import controls, export, picture_panel, showing
from zwidgets.widgets.core.advice import plain_words
from zwidgets.widgets.core.cache import StepCache
from zwidgets.widgets.core.canvas import Canvas, Event
from zwidgets.widgets.core.frames import FrameLoop
from zwidgets.widgets.core.keeper import Work
from zwidgets.widgets.core.own_pictures import digest_of
from zwidgets.widgets.core.panels import Frame, ImagePanel
from zwidgets.widgets.core.picture import ImageLike, Picture
from zwidgets.widgets.core.source import DEFAULT_SAMPLE, Source
from zwidgets.widgets.core.state import State

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure


class Explorer(ipw.VBox):
    """Base of the explorers.

    A subclass declares its settings as traits tagged `setting=True`, and writes `_controls`,
    `_frames`, `_code` and `_table`. A "pick" event goes to its `_on_pick`, and so on.
    The settings are its work, which is saved and brought back without any code of its own.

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
    uses_picture: ClassVar[bool] = True  # if not, the dashboard hides the picture's toolbar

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
            raise _as_builtin(error) from None

        self.canvas = Canvas(self._receive)
        self._cache = StepCache()
        keeper = self.source.keeper
        drawing = self._snapshot, self._frames, self._picture_after_error
        self._loop = FrameLoop(self.canvas, self._cache, *drawing, keeper.bar.call_back)
        self._painted: dict[str, Work] = {}  # the arrays of pictures that are not on show
        main, more = self._controls()
        folded = controls.row(*more, classes=["zw-more"])
        controls.set_shown(folded, self.expanded)
        self.observe(lambda change: controls.set_shown(folded, change.new), "expanded")
        unfold = controls.toggle(self, "expanded", "More", "Show or hide further settings")
        controls.set_shown(unfold, bool(more))
        downloads = export.download_buttons(self, self._loop.scheduler.enqueue)
        self._footer = controls.row(*[keeper.bar] * (not keeper.has_frame), downloads)
        self.children = [
            *[self.source.toolbar] * toolbar,
            controls.row(*main, unfold),
            folded,
            self.canvas,
            self._footer,
        ]
        self._running = True
        asked = None if keeper.has_frame else self._asked(settings) | {"disc": disc}
        self._work_changed = keeper.join(self.title.lower(), self._work, self._resume, asked)
        self.observe(self._work_changed, [*self._setting_names, "expanded"])
        self.observe(self.refresh, [*self._setting_names, "active"])
        self.source.observe(self._source_changed, ["subject", "drawing"])
        self.observe(self._hurry, "active")
        self._hurry()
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
            self.source.keeper.wait()
            self._running = False
            self._loop.close()
            self._footer.children = self._footer.children[-1:]  # the work bar is the source's
            self.source.unobserve(self._source_changed, ["subject", "drawing"])
        for widget in (*self.children, self.layout):
            if widget is not self.source.toolbar:
                controls.close_tree(widget)
        if self._owns_source:
            self.source.close()
        super().close()

    def __repr__(self) -> str:
        values = self._setting_values()
        brief = [f"{n}={v!r}" for n, v in values.items() if not isinstance(v, np.ndarray)]
        return f"{type(self).__name__}({', '.join(brief)})"

    def _display_(self) -> ipw.Widget:
        """What marimo shows."""
        return showing.PlainControls(root=self)

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        return showing.with_still(super()._repr_mimebundle_(**options), self._glimpse)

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

    def _picture_after_error(self, state: State) -> ImagePanel:
        """The picture panel when `_frames` has failed. It must compute nothing that can fail."""
        if not self._studies_picture():
            return ImagePanel(self.title, np.full((1, 1), np.nan), (0, 1))
        return picture_panel.picture_panel(state)

    def _studies_picture(self) -> bool:
        """Whether the source's picture may stand in for a frame that is late or has failed."""
        return self.uses_picture

    def _work(self) -> Work:
        """What is saved. Extend it, and `_resume`, only for work that no setting holds."""
        return {
            "settings": self._setting_values() | {"expanded": self.expanded},
            "picture": digest_of(self.source.picture),
            "painted": dict(self._painted),
        }

    def _asked(self, names: Iterable[str]) -> Work:
        """The settings of these names, in the form in which they are saved."""
        work = self._work()
        values = work | work["settings"]
        return {name: values[name] for name in sorted(names) if name in values}

    def _resume(self, work: Work) -> list[str]:
        """Take up saved work, once the source has. Return the settings that were refused."""
        settings, self._painted = work["settings"], dict(work["painted"])
        is_same_picture = work["picture"] == digest_of(self.source.picture)
        if not is_same_picture and (arrays := _arrays(settings)):
            self._painted[work["picture"]] = arrays
            settings = {name: value for name, value in settings.items() if name not in arrays}
        was_active, self.active = self.active, False  # so that no half-set state is drawn
        refused = self._set_all(settings)
        if not is_same_picture:
            self._picture_changed()
        self.active = was_active
        return [f"{name} in {self.title}" for name in refused]

    def _set_all(self, settings: Work) -> dict[str, Exception | None]:
        """Set what can be set. Return the error of each other name, or None if it is unknown."""
        known = [name for name in settings if name in (*self._setting_names, "expanded")]
        refused: dict[str, Exception | None] = dict.fromkeys(settings)
        for name in known * 2:  # twice, since one setting may reset or bound another
            try:
                setattr(self, name, settings[name])
                refused.pop(name, None)
            except (traitlets.TraitError, TypeError, ValueError) as error:
                refused[name] = _as_builtin(error)
        return refused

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
                # Redraw when a drag ends, so that the mark shows the computed position, and
                # go straight on to the slow parts.
                self._loop.request(self.active, pause=0)

    def _edit_source(self, event: Event) -> None:
        picture_panel.HANDLERS[event["kind"]](self.source, self.canvas.panels["picture"], event)

    def _hurry(self, _: object = None) -> None:
        if self.active:
            warmup().hurry(self.title)

    def _source_changed(self, change: Any) -> None:
        if change.name == "subject" and change.old[0] is not change.new[0]:
            self._change_picture(change.old[0], change.new[0])
        elif change.name == "subject" and not (change.old[1] or self.source.placed_disc):
            return  # the object has been found, which every frame of this picture waits for
        self.refresh()

    def _change_picture(self, old: Picture, new: Picture) -> None:
        """What was painted on a picture waits for it to come back."""
        before = _arrays(self._setting_values())
        self._picture_changed()
        if reset := {name: was for name, was in before.items() if getattr(self, name) is not was}:
            self._painted[digest_of(old)] = reset
        if self._painted:
            self._set_all(self._painted.pop(digest_of(new), {}))
        self._work_changed()

    def _setting_values(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self._setting_names}

    def _snapshot(self) -> State:
        while True:
            disc = self.source.disc  # outside the lock, since it may have to seek the object
            with self.source.changing:
                if self.source.subject[1] is disc:
                    return self._state(disc)

    def _state(self, disc: Disc) -> State:
        source, settings = self.source, MappingProxyType(self._setting_values())
        return State(settings, source.picture, disc, source.placed_disc is None, source.drawing)

    def _glimpse(self, seconds: float | None) -> Frame | None:
        """The frame that is ready within `seconds`, or else just the picture, if it has one."""
        frame = self._loop.glimpse(seconds)
        if frame or not self._studies_picture():
            return frame
        picture, disc = self.source.subject
        state = self._state(disc or Disc.inscribed(picture.shape))
        return Frame(None, {"picture": self._picture_after_error(state)})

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


def _as_builtin(error: Exception) -> Exception:
    return (TypeError if isinstance(error, TypeError) else ValueError)(str(error))


def _arrays(settings: Work) -> Work:
    return {name: value for name, value in settings.items() if isinstance(value, np.ndarray)}
