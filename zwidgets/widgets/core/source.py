"""The picture and the disc that explorers share, and the toolbar that changes them."""

from functools import partial
from threading import RLock, get_ident
from typing import Any

import ipywidgets as ipw
import numpy as np
import traitlets

from zwidgets import samples
from zwidgets.checks import check_integer
from zwidgets.geometry import Disc, check_disc
from zwidgets.widgets.core import controls
from zwidgets.widgets.core.advice import plain_words
from zwidgets.widgets.core.keeper import Keeper, Work
from zwidgets.widgets.core.own_pictures import OwnPicture, digest_of, labelled
from zwidgets.widgets.core.picture import (
    ImageLike,
    Picture,
    as_picture,
    from_sample,
    sample_title,
    stroke_cover,
)
from zwidgets.widgets.core.scheduler import Scheduler
from zwidgets.widgets.core.transfer import Upload

DEFAULT_SAMPLE = "butterfly"
PAD_SIDE = 192
PEN_RADIUS = 6.0

_READING = "Reading the picture…"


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
        A new picture's disc is None until `disc` or `automatic_disc` is read.
    drawing
        Whether the pointer draws on the picture.
    toolbar
        The picture menu, upload, drawing pad and page slider.
    changing
        Held while `subject` changes. A worker holds it from looking at the disc to replacing it.
    keeper
        Saves what the user does here and in the explorers that share this source.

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
        self.keeper, self.changing = Keeper(self.wait), RLock()
        self._upload = Upload(self._uploaded)
        self._scheduler = Scheduler(
            lambda doing: setattr(self._upload, "busy", doing and _READING),
            lambda error: self._upload.report(plain_words(error)),
            self.keeper.bar.call_back,
        )
        self._titles = {sample_title(name): name for name in samples.names()}
        self._menu = ipw.Dropdown(description="Picture")
        self._pager = ipw.IntSlider(description="Page")
        draw = controls.toggle(self, "drawing", "Draw", "Draw a picture of your own")
        self._clear = controls.button(
            "Clear", "Start a new drawing. This one stays in the menu", self._new_drawing
        )
        self._remove = controls.button(
            "Remove picture",
            "Take this picture out of the menu and of the saved work",
            lambda: self._scheduler.enqueue(partial(self._take_out, self._current)),
        )
        self._restore = controls.button(
            "Undo removal",
            "Bring back the picture that you removed last",
            lambda: self._scheduler.enqueue(self._bring_back),
        )
        buttons = self._upload, draw, self._clear, self._remove, self._restore
        self.toolbar = controls.row(self._menu, *buttons, self._pager, classes=["zw-toolbar"])
        self._own: list[OwnPicture] = []
        self._current: OwnPicture | None = None  # None while a sample is on show
        self._removed: OwnPicture | None = None
        self._automatic: Disc | None = None
        # The thread on which `_show` is setting the controls. Other changes come from the user.
        self._updating_thread: int | None = None
        controls.set_shown(self._clear, False)
        self.load(first)
        self._menu.observe(self._menu_changed, "value")
        self._pager.observe(self._page_changed, "value")
        changed = self.keeper.join("source", self._work, self._resume, asked={})
        self.observe(changed, ["subject", "drawing"])
        self._menu.observe(changed, "options")

    @property
    def picture(self) -> Picture:
        """The working copy."""
        return self.subject[0]

    @property
    def disc(self) -> Disc:
        """The disc, in pixels of the original picture. It can be set."""
        return self.subject[1] or self.automatic_disc

    @disc.setter
    def disc(self, disc: Disc | None) -> None:
        with self.changing:
            self.subject = self.picture, check_disc(disc, self.picture.shape)

    @property
    def automatic_disc(self) -> Disc:
        """The disc around the object, which a new picture starts with."""
        while not (found := self._automatic):
            picture = self.picture
            found = picture.object_disc()  # which may compile, so `changing` is not held
            with self.changing:
                if self.picture is picture and not self._automatic:
                    self._automatic = found
                    self.subject = picture, self.subject[1] or found
        return found

    @property
    def placed_disc(self) -> Disc | None:
        """The disc, unless it is the automatic one."""
        return None if self.subject[1] is self._automatic else self.subject[1]

    def load(self, image: "ImageLike | Picture") -> None:
        """Study another picture, with the disc around its object."""
        picture = as_picture(image)
        if picture.sample:
            self._open(picture, None)
        else:  # Python can give the earlier one again, so only the latest is kept
            given = OwnPicture(picture.name, picture, picture.page)
            self._own = [given, *(own for own in self._own if not own.is_given)]
            self._open(picture, given)

    def turn_to(self, page: int) -> None:
        """Study another page of a stack. The disc stays, unless the pages differ in size."""
        before = self.picture
        page = check_integer(page, "page", 0, before.pages - 1)
        if before.turn_to:
            after = before.turn_to(page)
            if after.shape == before.shape:
                self._show(after, self.disc)
            else:
                self._open(after, self._current)

    def draw(self, points: list[list[float]]) -> None:
        """Add a pen stroke through (x, y) `points` to the drawing."""
        if not (self._current and self._current.is_drawing):
            self._open_drawing()
        assert self._current
        ink = stroke_cover(self.picture.shape, points, PEN_RADIUS)
        self._current.content = np.maximum(self.picture.values, ink)
        self._show(self._current.picture(), self.disc)

    def wait(self) -> None:
        """Block until any file that is being read has been loaded."""
        self._scheduler.wait()

    def close(self) -> None:
        """Free the toolbar and its threads."""
        self._scheduler.close()
        self.keeper.close()
        controls.close_tree(self.toolbar)

    def _uploaded(self, name: str, data: bytes) -> None:
        self._upload.busy = _READING  # until it is read and saved, the page asks before it closes
        self._scheduler.enqueue(lambda: self._add(name, data))

    def _add(self, name: str, data: bytes) -> None:
        uploads = (own for own in self._own if isinstance(own.content, bytes))
        same = (own for own in uploads if (own.name, own.content) == (name, data))
        try:
            self._choose(next(same, None) or OwnPicture(name, data))
        finally:
            self._upload.busy = ""

    def _take_out(self, unwanted: OwnPicture | None) -> None:
        if unwanted is None or unwanted.is_given or unwanted not in self._own:
            return
        self._own, self._removed = [own for own in self._own if own is not unwanted], unwanted
        if unwanted is self._current:
            # One that cannot be removed, or the second click of a double click would remove it.
            self._choose(self._first_entry())
        else:
            self._show(*self.subject)

    def _bring_back(self) -> None:
        removed, self._removed = self._removed, None
        if removed:
            self._choose(removed)

    def _first_entry(self) -> OwnPicture | str:
        return next((own for own in self._own if own.is_given), DEFAULT_SAMPLE)

    def _choose(self, entry: OwnPicture | str) -> None:
        if isinstance(entry, str):
            self._open(from_sample(entry), None)
        else:
            self._open(entry.picture(), entry, entry.disc)

    def _menu_changed(self, change: Any) -> None:
        if self._updating_thread != get_ident():
            self._upload.error = ""
            self._scheduler.submit(lambda: self._choose(change.new))

    def _page_changed(self, change: Any) -> None:
        if self._updating_thread != get_ident():
            self._scheduler.submit(lambda: self.turn_to(change.new))

    @traitlets.observe("drawing")
    def _drawing_changed(self, change: Any) -> None:
        controls.set_shown(self._clear, change.new)
        if change.new and not (self._current and self._current.is_drawing):
            self._upload.error = ""
            self._open_drawing()

    @traitlets.observe("subject")
    def _note_place(self, _: object) -> None:
        if self._current:
            self._current.page, self._current.disc = self.picture.page, self.placed_disc

    def _open_drawing(self) -> None:
        drawings = [own for own in self._own if own.is_drawing]
        self._choose(drawings[-1] if drawings else _blank_pad())

    def _new_drawing(self) -> None:
        if self.picture.values.any():
            self._choose(_blank_pad())

    def _open(self, picture: Picture, own: OwnPicture | None, disc: Disc | None = None) -> None:
        """An explorer's thread seeks the object, so the picture is listed and saved at once."""
        with self.changing:
            self._current = own
            if own and own not in self._own:
                self._own = [*self._own, own]
            self._automatic = Disc.inscribed(picture.shape) if own and own.is_drawing else None
            self._show(picture, disc)

    def _show(self, picture: Picture, disc: Disc | None) -> None:
        same_stack = bool(self.subject) and self.picture.pages == picture.pages > 1
        own, options = self._current, (*self._titles.items(), *labelled(self._own))
        self._updating_thread = get_ident()
        try:
            if options != self._menu.options:
                self._menu.options = options
            self._menu.value = own or picture.sample
            self._pager.max = max(picture.pages - 1, 1)
            # During a drag the slider is ahead of the page just read, so do not set it back.
            if not (same_stack and self._scheduler.is_superseded):
                self._pager.value = picture.page
        finally:
            self._updating_thread = None
        controls.set_shown(self._pager, picture.pages > 1)
        controls.set_shown(self._remove, own is not None and not own.is_given)
        controls.set_shown(self._restore, self._removed is not None)
        self._upload.note = picture.note
        if not (own and own.is_drawing):
            self.drawing = False
        with self.changing:
            self.subject = picture, disc or self._automatic

    def _work(self) -> Work:
        """A picture that Python gave is not saved, since the same code gives it again."""
        current, picture = self._current, self.picture
        kept = [own for own in self._own if not own.is_given]
        return {
            "title": picture.name,
            "own": tuple((own.name, own.content, own.page, own.disc) for own in kept),
            "shown": kept.index(current) if current in kept else picture.sample,
            "picture": digest_of(picture),
            "page": picture.page,
            "disc": self.placed_disc,
            "drawing": self.drawing,
        }

    def _resume(self, work: Work) -> list[str]:
        given = [own for own in self._own if own.is_given]
        kept = [OwnPicture(*fields) for fields in work["own"]]
        self._own = [*given, *(own for own in kept if own.content is not None)]
        self._removed, self._upload.error = None, ""
        for own in kept:
            if own.content is None:
                self._upload.report(f"{own.name} is missing from the saved work.")
        shown = kept[work["shown"]] if isinstance(work["shown"], int) else work["shown"]
        if shown not in (*self._own, *self._titles.values()):
            shown = self._first_entry()
        if shown in given:
            shown.page, shown.disc = work["page"], None
        self._choose(shown)
        if digest_of(self.picture) == work["picture"]:
            if work["disc"]:
                self.disc = work["disc"]
            self.drawing = work["drawing"]
        return []


def _blank_pad() -> OwnPicture:
    return OwnPicture("Drawing", np.zeros((PAD_SIDE, PAD_SIDE)))
