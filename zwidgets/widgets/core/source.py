"""The picture and the disc that explorers share, and the toolbar that changes them."""

from collections.abc import Callable
from threading import get_ident
from typing import Any

import ipywidgets as ipw
import numpy as np
import traitlets

from zwidgets import samples
from zwidgets.checks import check_integer
from zwidgets.geometry import Disc, check_disc
from zwidgets.widgets.core import controls
from zwidgets.widgets.core.picture import (
    ImageLike,
    Picture,
    as_picture,
    from_file,
    from_sample,
    sample_title,
    stroke_cover,
)
from zwidgets.widgets.core.scheduler import Scheduler, plain_words
from zwidgets.widgets.core.transfer import Upload

DEFAULT_SAMPLE = "butterfly"
PAD_SIDE = 192
PEN_RADIUS = 6.0
_OWN = "own"  # the menu's entry for the user's own picture


class Source(traitlets.HasTraits):
    """One picture and one disc. Explorers that are given the same source follow each other.

    Parameters
    ----------
    image
        An array, a path, a file's bytes or the name of a sample. Default: the butterfly.

    Attributes
    ----------
    subject
        The picture and its disc. They change together, so no view sees one without the other.
    automatic_disc
        The disc around the object, which a new picture starts with.
    drawing
        Whether the pointer draws on the picture.
    toolbar
        The sample menu, upload, drawing pad and page slider.

    Examples
    --------
    >>> source = Source(np.ones((600, 1024)))
    >>> source.picture.values.shape, source.disc
    ((300, 512), Disc(center=(299.5, 511.5), radius=300))
    >>> source.close()
    """

    subject = traitlets.Tuple()
    drawing = traitlets.Bool(False)

    def __init__(self, image: ImageLike | None = None) -> None:
        first = as_picture(DEFAULT_SAMPLE if image is None else image)
        super().__init__()
        self._upload = Upload(
            lambda name, data: self._load_on_worker(lambda: from_file(data, name))
        )
        self._scheduler = Scheduler(
            lambda doing: setattr(self._upload, "busy", doing and "Reading the picture…"),
            lambda error: setattr(self._upload, "error", plain_words(error)),
        )
        self._titles = {sample_title(name): name for name in samples.names()}
        self._menu = ipw.Dropdown(description="Picture")
        self._pager = ipw.IntSlider(description="Page")
        self._clear = controls.button("Clear", "Wipe the drawing", self._new_drawing)
        draw = controls.toggle(self, "drawing", "Draw", "Draw a picture of your own")
        self.toolbar = controls.row(
            self._menu, self._upload, draw, self._clear, self._pager, classes=["zw-toolbar"]
        )
        self._pad: Picture | None = None
        self._own: Picture | None = None
        # The thread on which `_show` is setting the controls. Other changes come from the user.
        self._updating_thread: int | None = None
        controls.set_shown(self._clear, False)
        self.load(first)
        self._menu.observe(self._menu_changed, "value")
        self._pager.observe(self._page_changed, "value")

    @property
    def picture(self) -> Picture:
        """The working copy."""
        return self.subject[0]

    @property
    def disc(self) -> Disc:
        """The disc, in pixels of the original picture. It can be set."""
        return self.subject[1]

    @disc.setter
    def disc(self, disc: Disc | None) -> None:
        self.subject = self.picture, check_disc(disc, self.picture.shape)

    def load(self, image: "ImageLike | Picture") -> None:
        """Study another picture, with the disc around its object."""
        picture = as_picture(image)
        self.automatic_disc = picture.object_disc()
        self._show(picture, self.automatic_disc)

    def turn_to(self, page: int) -> None:
        """Study another page of a stack. The disc stays, unless the pages differ in size."""
        before = self.picture
        page = check_integer(page, "page", 0, before.pages - 1)
        if before.turn_to:
            after = before.turn_to(page)
            if after.shape == before.shape:
                self._show(after, self.disc)
            else:
                self.load(after)

    def draw(self, points: list[list[float]]) -> None:
        """Add a pen stroke through (x, y) `points` to the drawing."""
        ink = stroke_cover(self.picture.shape, points, PEN_RADIUS)
        self._show_pad(np.maximum(self.picture.values, ink), self.disc)

    def wait(self) -> None:
        """Block until any file that is being read has been loaded."""
        self._scheduler.wait()

    def close(self) -> None:
        """Free the toolbar and its thread."""
        self._scheduler.close()
        controls.close_tree(self.toolbar)

    def _load_on_worker(self, read: Callable[[], Picture]) -> None:
        self._scheduler.submit(lambda: self.load(read()))

    def _menu_changed(self, change: Any) -> None:
        if self._updating_thread != get_ident():
            own = self._own
            self._load_on_worker(
                lambda: own if own and change.new == _OWN else from_sample(change.new)
            )

    def _page_changed(self, change: Any) -> None:
        if self._updating_thread != get_ident():
            self._scheduler.submit(lambda: self.turn_to(change.new))

    @traitlets.observe("drawing")
    def _drawing_changed(self, change: Any) -> None:
        controls.set_shown(self._clear, change.new)
        if change.new and self.picture is not self._pad:
            self._new_drawing()

    def _new_drawing(self) -> None:
        shape = PAD_SIDE, PAD_SIDE
        self.automatic_disc = Disc.inscribed(shape)
        self._show_pad(np.zeros(shape), self.automatic_disc)

    def _show_pad(self, values: Any, disc: Disc) -> None:
        self._pad = Picture(values, "Drawing", values.shape)
        self._show(self._pad, disc)

    def _show(self, picture: Picture, disc: Disc) -> None:
        same_stack = bool(self.subject) and self.picture.pages == picture.pages > 1
        if not picture.sample:
            self._own = picture
        options = list(self._titles.items()) + [("Your own", _OWN)] * bool(self._own)
        self._updating_thread = get_ident()
        try:
            if len(options) != len(self._menu.options):
                self._menu.options = options
            self._menu.value = picture.sample or _OWN
            self._pager.max = max(picture.pages - 1, 1)
            # During a drag the slider is ahead of the page just read, so do not set it back.
            if not (same_stack and self._scheduler.is_superseded):
                self._pager.value = picture.page
        finally:
            self._updating_thread = None
        controls.set_shown(self._pager, picture.pages > 1)
        self._upload.note, self._upload.error = picture.note, ""
        if picture is not self._pad:
            self.drawing = False
        self.subject = picture, disc
