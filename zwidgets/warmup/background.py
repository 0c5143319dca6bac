"""A page's side of compiling in the background: starting the compiler, and its progress.

The compiler is another process, because Numba compiles under one lock and holds the interpreter:
a thread would make sliders stutter, and hold up a click behind a kernel that it does not need.
"""

import atexit
import os
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

import numba
from filelock import BaseFileLock, FileLock, Timeout
from numba.core import event

from zwidgets.kernels.numba_private import is_on_disk
from zwidgets.warmup.inventory import VISIBLE, all_kernels, lock_kernels, waiting_sign

VARIABLE = "ZWIDGETS_COMPILE_AHEAD"
WAITING = "zwidgets:waiting"  # a Numba event that lasts while another process has a kernel
PATIENCE = 8.0  # seconds of that, after which this process compiles the kernel too

_NO_LOCKS = OSError, NotImplementedError  # as on some network drives


class Warmup:
    """Sees to it that one process, of all that share Numba's cache, is filling it."""

    def __init__(self) -> None:
        kernels = all_kernels().values() if os.environ.get(VARIABLE) != "0" else ()
        # Without a writable folder a kernel has no cache, and another process cannot help.
        self._kernels = [kernel for kernel in kernels if kernel.stats.cache_path]
        self._missing = [kernel for kernel in self._kernels if not is_on_disk(kernel)]
        self._process: subprocess.Popen[bytes] | None = None
        self._asking = threading.Lock()
        if self._missing:
            self._folder = Path(self._kernels[0].stats.cache_path, "warmup")
            lock_kernels(self._folder, self._holding)

    def hurry(self, tab: str) -> None:
        """Have the kernels of the explorer with this title compiled next."""
        if self.progress() is not None:
            with suppress(OSError):
                (self._folder / VISIBLE).write_text(tab, encoding="utf-8")

    def progress(self) -> float | None:
        """The share of the kernels that is compiled, or None if no more are on their way.

        If no compiler is running, as when the page that had one has closed, this starts one.
        """
        with self._asking:
            self._missing = [kernel for kernel in self._missing if not is_on_disk(kernel)]
            if self._missing and not self._has_compiler():
                self._missing = []
            return 1 - len(self._missing) / len(self._kernels) if self._missing else None

    def _has_compiler(self) -> bool:
        if self._process:  # never a second one, which would fail as the first has
            return self._process.returncode is None
        lock = FileLock(self._folder / "compiler.lock", thread_local=False)
        try:
            lock.acquire(blocking=False)
            self._process = _start_compiler(self._folder)
        except Timeout:
            return True
        except _NO_LOCKS:
            lock.release()
            return False
        threading.Thread(target=_outlast, args=(self._process, lock), daemon=True).start()
        return True

    @contextmanager
    def _holding(self, lock: BaseFileLock) -> Iterator[None]:
        with suppress(*_NO_LOCKS):  # Timeout is an OSError too
            try:
                lock.acquire(blocking=False)
            except Timeout:
                waiting_sign(lock).touch()
                with event.trigger_event(WAITING):
                    lock.acquire(PATIENCE, poll_interval=0.02)
                waiting_sign(lock).unlink()
        try:
            yield
        finally:
            lock.release()


@cache
def warmup() -> Warmup:
    """The one of this process."""
    return Warmup()


def _start_compiler(folder: Path) -> "subprocess.Popen[bytes]":
    """At low priority, and out of reach of the Ctrl-C that interrupts a notebook's cell."""
    variables = {
        "PYTHONPATH": os.pathsep.join(str(Path(entry).absolute()) for entry in sys.path),
        "NUMBA_CACHE_DIR": vars(numba.config)["CACHE_DIR"],
        "OPENBLAS_NUM_THREADS": "1",
    }
    if sys.platform == "win32":
        flags = subprocess.BELOW_NORMAL_PRIORITY_CLASS | subprocess.CREATE_NO_WINDOW
    else:
        flags = 0
    process = subprocess.Popen(
        [sys.executable, "-P", "-m", "zwidgets.warmup.compiler", str(folder)],
        bufsize=0,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | variables,
        creationflags=flags,
        process_group=0,  # Windows ignores it
    )
    atexit.register(_stop, process)
    if sys.platform != "win32":
        with suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, process.pid, os.nice(0) + 10)
    return process


def _outlast(process: "subprocess.Popen[bytes]", lock: BaseFileLock) -> None:
    process.communicate()
    lock.release()


def _stop(process: "subprocess.Popen[bytes]") -> None:
    process.kill()
    process.wait()
