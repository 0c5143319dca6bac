"""The process that fills Numba's cache for the pages. `background.py` starts it.

A page compiles what it needs at once by itself. Where the two meet, this process moves on to
another group of calls, so that the page never follows a process of low priority for long.
"""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import BaseFileLock, Timeout

from zwidgets.threads import set_num_threads
from zwidgets.warmup import first_calls
from zwidgets.warmup.inventory import VISIBLE, lock_kernels, waiting_sign

_RETREAT = 0.1  # seconds, in which a page that was waiting takes its next kernel


class _Meeting(BaseException):
    """A page is at the same kernels. It is no `Exception`, so that no call handles it."""


class _OtherTab(BaseException):
    """Other groups now come first."""


class Compiler:
    """Runs the groups of `first_calls`, those of the visible tab first."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._queue: list[Callable[[], None]] = list(first_calls.GROUPS)
        self._visible = ""
        self._was_awaited = False  # whether a page waited for the last kernel

    def run(self) -> None:
        lock_kernels(self._folder, self._holding)
        while self._queue:
            self._follow_tab()
            self._finish_one()

    def _finish_one(self) -> None:
        """Run the first group that no page gets in the way of."""
        for group in self._queue:
            try:
                with suppress(Exception):  # a page that makes such a call will show the error
                    group()
            except _Meeting:
                time.sleep(_RETREAT)
            except _OtherTab:
                return
            else:
                self._queue.remove(group)
                return

    @contextmanager
    def _holding(self, lock: BaseFileLock) -> Iterator[None]:
        _end_with_parent()
        if self._follow_tab():
            raise _OtherTab
        was_awaited, self._was_awaited = self._was_awaited, False
        if was_awaited or not _try(lock):
            raise _Meeting
        try:
            yield
        finally:
            self._was_awaited = _take_away(waiting_sign(lock))
            lock.release()

    def _follow_tab(self) -> bool:
        """If another tab is visible, put its groups first, and return True."""
        before = self._visible
        with suppress(OSError):
            self._visible = (self._folder / VISIBLE).read_text(encoding="utf-8")
        if self._visible == before:
            return False
        order = [*first_calls.BY_TAB.get(self._visible, ()), *first_calls.GROUPS]
        self._queue = sorted(self._queue, key=order.index)
        return True


def _end_with_parent() -> None:
    """The output is a pipe, which breaks however the parent ends, on every system."""
    try:
        os.write(sys.stdout.fileno(), b".")
    except OSError:
        sys.exit()


def _take_away(path: Path) -> bool:
    with suppress(OSError):
        path.unlink()
        return True
    return False


def _try(lock: BaseFileLock) -> bool:
    with suppress(Timeout):
        lock.acquire(blocking=False)
    return lock.is_locked


if __name__ == "__main__":
    set_num_threads(1)
    Compiler(Path(sys.argv[1])).run()
