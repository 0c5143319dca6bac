"""Computing an explorer's frames on a worker thread, and showing each on its canvas."""

from collections.abc import Callable, Iterator

from zwidgets.widgets.core.cache import StepCache
from zwidgets.widgets.core.canvas import Canvas
from zwidgets.widgets.core.panels import Frame
from zwidgets.widgets.core.picture_panel import picture_panel
from zwidgets.widgets.core.scheduler import Scheduler, plain_words
from zwidgets.widgets.core.state import State

SETTLING = 0.2  # seconds without a change before the slow parts of a frame are computed


class FrameLoop:
    """Takes a `snapshot` of the settings, and shows its `frames` until the settings change.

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
    ) -> None:
        self._canvas, self._cache, self._snapshot, self._frames = canvas, cache, snapshot, frames
        self.scheduler = Scheduler(
            lambda doing: canvas.say(busy=doing), lambda error: canvas.say(error=plain_words(error))
        )
        self.shown: tuple[State, Frame] | None = None
        self._failure: Exception | None = None
        self._stale, self._closed = True, False

    def request(self, now: bool = True) -> None:
        """Draw the current settings now, or else when `settled` is next called."""
        self._stale = not now
        if now:
            self.scheduler.submit(self._draw)

    def settled(self) -> tuple[State, Frame]:
        """Wait for the complete frame of the current settings, or raise its error."""
        if self._stale:
            self.request()
        self.scheduler.wait()
        if self._failure:
            raise self._failure
        assert self.shown is not None
        return self.shown

    def close(self) -> None:
        self._closed, self.shown = True, None
        self.scheduler.close()
        self._cache.clear()

    def _draw(self) -> None:
        state, pause = self._snapshot(), SETTLING
        try:
            for frame in self._frames(state):
                self.shown, self._failure = (state, frame), None
                self._canvas.show(frame)
                if not (frame.unfinished and self.scheduler.stays_latest(pause)):
                    break
                pause = 0.0
        except Exception as error:
            self._failure = error
            # Redraw the picture, so that the user can move the disc off whatever caused the error.
            panels = dict(self._canvas.panels)
            span = panels["picture"].span if "picture" in panels else 4
            if "picture" in panels or not panels:
                panels["picture"] = picture_panel(state, span=span)
            self._canvas.show(Frame(None, panels), plain_words(error), fresh=("picture",))
        if self._closed:  # closed meanwhile, so free what this job has added
            self.close()
