"""One thread pool for the kernels, which release the interpreter lock.

Numba's own parallel runtime is avoided: as pip installs it, it kills a forked child or aborts
when two threads call it.
"""

import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from typing import TypeVar

from zwidgets.checks import check_integer

Job = TypeVar("Job")
Outcome = TypeVar("Outcome")

_VARIABLE = "ZWIDGETS_NUM_THREADS"
POOL_NAME = "zwidgets-kernel"
_chosen: int | None = None


def get_num_threads() -> int:
    """The number of threads that large pictures and stacks are spread over."""
    if _chosen is not None:
        return _chosen
    if text := os.environ.get(_VARIABLE):
        return check_integer(int(text) if text.isdecimal() else text, _VARIABLE, 1)
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def set_num_threads(count: int | None) -> None:
    """Set the number of threads. Results do not depend on it.

    Parameters
    ----------
    count
        None restores the default: `ZWIDGETS_NUM_THREADS` if it is set, else every usable core.
    """
    global _chosen
    _chosen = None if count is None else check_integer(count, "count", 1)


def thread_map(work: Callable[[Job], Outcome], jobs: Sequence[Job]) -> list[Outcome]:
    """Return `work(job)` for each job, in order, using the pool when there are several."""
    # A pool thread that waited for the pool could wait for ever, so nested calls run in place.
    if len(jobs) < 2 or threading.current_thread().name.startswith(POOL_NAME):
        return [work(job) for job in jobs]
    count = get_num_threads()
    return list((map if count == 1 else _pool(count, os.getpid()).map)(work, jobs))


def stop_threads() -> None:
    """End the pool's threads, so that the process can fork. Only for when no call is using them."""
    _pool(get_num_threads(), os.getpid()).shutdown()
    _pool.cache_clear()


@lru_cache(maxsize=1)
def _pool(count: int, process: int) -> ThreadPoolExecutor:
    """Keyed by process too, because a forked child inherits the pool without its threads."""
    return ThreadPoolExecutor(count, thread_name_prefix=POOL_NAME)
