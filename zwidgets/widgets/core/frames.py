"""Computing an explorer's frames on a worker thread, and showing each on its canvas."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from zwidgets.widgets.core.advice import plain_words
from zwidgets.widgets.core.cache import StepCache
from zwidgets.widgets.core.canvas import Canvas
from zwidgets.widgets.core.panels import Frame, ImagePanel
from zwidgets.widgets.core.scheduler import Job, Scheduler
from zwidgets.widgets.core.state import State

SETTLING = 0.2  # seconds without a change before the slow parts of a frame are computed


class FrameLoop:
    """Takes a `snapshot` of the settings, and shows its `frames` until the settings change.

    If they fail, it shows the error and the `bare_picture`. `call_back` is the scheduler's.

    Attributes
    ----------
    shown
        The latest frame that succeeded, with its state. Event handlers read it.
    """

    def __init__(
        self,
        canvas: Canvas,
        cache: StepCache,
        snapshot: Callable[[], State],
        frames: Callable[[State], Iterator[Frame]],
        bare_picture: Callable[[State], ImagePanel],
        call_back: Callable[[Job], None],
    ) -> None:
        self._canvas, self._cache, self._snapshot, self._frames = canvas, cache, snapshot, frames
        self._bare_picture = bare_picture
        self.scheduler = Scheduler(
            lambda doing: canvas.say(busy=doing),
            lambda error: canvas.say(error=plain_words(error)),
            call_back,
        )
        self.shown: tuple[State, Frame] | None = None
        self._failure: Exception | None = None
        self._stale, self._closed = True, False

    def request(self, now: bool = True, pause: float = SETTLING) -> None:
        """Draw the current settings now, or else when `settled` is next called.

        An unfinished frame is completed once `pause` seconds have passed without a request.
        """
        self._stale = not now
        if now:
            self.scheduler.submit(partial(self._draw, pause))

    def settled(self) -> tuple[State, Frame]:
        """Wait for the complete frame of the current settings, or raise its error."""
        self._wait(None)
        if isinstance(error := self._failure, ValueError) and plain_words(error) != str(error):
            raise ValueError(plain_words(error)) from error
        if self._failure:
            raise self._failure
        assert self.shown is not None
        return self.shown

    def glimpse(self, seconds: float | None) -> Frame | None:
        """The complete frame of the current settings, if it is ready within `seconds`."""
        self._wait(seconds)
        is_ready = self.scheduler.is_idle and not self._failure
        return self.shown[1] if self.shown and is_ready else None

    def close(self) -> None:
        self._closed, self.shown = True, None
        self.scheduler.close()
        self._cache.clear()

    def _wait(self, seconds: float | None) -> None:
        if self._stale:
            self.request()
        self.scheduler.wait(seconds)

    def _draw(self, pause: float) -> None:
        try:
            state = self._snapshot()  # it may look for the object, which can fail
        except Exception as error:
            self._failure = error
            self._canvas.show(Frame(None, dict(self._canvas.panels)), plain_words(error))
            return
        try:
            for frame in self._frames(state):
                self.shown, self._failure = (state, frame), None
                self._canvas.show(frame)
                if not (frame.unfinished and self.scheduler.stays_latest(pause)):
                    break
                pause = 0.0
        except Exception as error:
            self._failure = error
            self._canvas.show(self._after_error(state), plain_words(error), fresh=("picture",))
        if self._closed:  # closed meanwhile, so free what this job has added
            self.close()

    def _after_error(self, state: State) -> Frame:
        """The last frame's panels and buttons, since one may undo the cause, and a live picture."""
        panels = dict(self._canvas.panels)
        before = panels.get("picture")
        if before or not panels:
            picture = self._bare_picture(state)
            if before and self.shown and self.shown[0].picture is state.picture:
                picture = replace(picture, actions={**before.actions, **picture.actions})
            panels["picture"] = replace(picture, span=before.span) if before else picture
        return Frame(None, panels, actions=self.shown[1].actions if self.shown else {})
