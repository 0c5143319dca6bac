"""Runs work on its own thread, so that controls stay responsive. The latest request wins."""

import sys
import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context

from numba.core import event

from zwidgets.warmup.background import WAITING

Job = Callable[[], None]

PATIENCE = 0.3  # seconds before the page shows that a job is running
WORKING = "Working…"
COMPILING = "Compiling code for this computer. It is kept, so this happens once."


class _Compilations(event.Listener):
    """Counts the functions that are being compiled for this process, and not just loaded."""

    running = 0

    def on_start(self, _: event.Event) -> None:
        self.running += 1

    def on_end(self, _: event.Event) -> None:
        self.running = max(0, self.running - 1)


_compilations = _Compilations()
event.register("numba:compile", _compilations)
event.register(WAITING, _compilations)


class Scheduler:
    """Runs jobs one at a time, on a thread of its own.

    A running job is never cancelled: during a drag, cancelling would draw nothing at all.

    Parameters
    ----------
    on_busy
        Receives what a slow job is doing, and "" when it ends.
    on_error
        Receives what a job raised.
    call_back
        Calls a function while the kernel handles a message from the page. Colab delivers nothing
        that another thread sends, so there the jobs run in that way, or in `wait`.
    """

    def __init__(
        self,
        on_busy: Callable[[str], None],
        on_error: Callable[[Exception], None],
        call_back: Callable[[Job], None] | None = None,
    ) -> None:
        self._on_busy, self._on_error = on_busy, on_error
        self._call_back = call_back if "google.colab" in sys.modules else None
        self._changed = threading.Condition()
        self._latest: Job | None = None
        self._chores: deque[Job] = deque()
        # Reuse the threads, because ipykernel opens a socket for each one that sends a message.
        self._worker = ThreadPoolExecutor(1, "zwidgets-explorer")
        self._watcher = ThreadPoolExecutor(1, "zwidgets-explorer")
        self._worker_thread: threading.Thread | None = None
        self._serving = False
        self._waiters = 0
        self._closed = False
        self.doing = WORKING  # the busy message; a job may set a more specific one

    def submit(self, job: Job) -> None:
        """Run `job` next, in place of any submitted job that has not started."""
        with self._changed:
            self._latest = job
            self._wake()

    def enqueue(self, chore: Job) -> None:
        """Run `chore` after the submitted job. Chores keep their order, and none is dropped."""
        with self._changed:
            self._chores.append(chore)
            self._wake()

    @property
    def is_superseded(self) -> bool:
        """Whether a job is waiting to take the running one's place."""
        return self._latest is not None

    @property
    def is_idle(self) -> bool:
        """Whether all work is done."""
        return not self._serving

    def stays_latest(self, seconds: float) -> bool:
        """Wait up to `seconds`, and return whether no newer job has been submitted."""
        with self._changed:
            self._changed.wait_for(
                lambda: self._latest or self._closed or self._chores or self._waiters,
                0 if self._call_back else seconds,
            )
            return self._latest is None and not self._closed

    def wait(self, seconds: float | None = None) -> None:
        """Block until all work is done, or `seconds` have passed. Inside a job, return at once."""
        if threading.current_thread() is self._worker_thread:
            return
        if self._call_back:
            self._serve()
        with self._changed:
            self._waiters += 1
            self._changed.notify_all()
            try:
                self._changed.wait_for(lambda: not self._serving, seconds)
            finally:
                self._waiters -= 1

    def close(self) -> None:
        """Drop what has not started. The threads end with the current job."""
        with self._changed:
            self._closed = True
            self._wake()
            self._worker.shutdown(wait=False)
            if not self._serving:
                self._watcher.shutdown(wait=False)

    def _wake(self) -> None:
        if self._closed:
            self._latest = None
            self._chores.clear()
        elif not self._serving:
            if self._call_back:
                self._call_back(self.wait)
            else:  # ipykernel 7.0 cannot send from a thread that lacks its context variables
                self._worker.submit(copy_context().run, self._serve)
            self._serving = True
        self._changed.notify_all()

    def _serve(self) -> None:
        while job := self._take():
            self._worker_thread = threading.current_thread()
            done, self.doing = threading.Event(), WORKING
            watching = self._watcher.submit(copy_context().run, self._watch, done)
            try:
                job()
            except Exception as error:
                self._on_error(error)
            finally:
                done.set()
                watching.result()

    def _take(self) -> Job | None:
        with self._changed:
            job, self._latest = self._latest, None
            if job is None and self._chores:
                job = self._chores.popleft()
            if job is None:
                self._serving, self._worker_thread = False, None
                if self._closed:
                    self._watcher.shutdown(wait=False)
                self._changed.notify_all()
            return job

    def _watch(self, done: threading.Event) -> None:
        doing = ""
        while not done.wait(None if self._call_back else PATIENCE):
            # Keep the message between two compilations, or it would flicker.
            compiling = _compilations.running or (doing, self.doing) == (COMPILING, WORKING)
            doing = COMPILING if compiling else self.doing
            self._on_busy(doing)
        if doing:
            self._on_busy("")
