"""Jobs on an executor, so that one failure costs one job."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Generator
from concurrent.futures import (
    BrokenExecutor,
    Executor,
    Future,
    ProcessPoolExecutor,
    ThreadPoolExecutor,
)
from queue import Empty, SimpleQueue

from zwidgets.batch.columns import Block
from zwidgets.batch.jobs import Job, describe, failures, measure_pages
from zwidgets.threads import _POOL_NAME, set_num_threads

# The blocks of each job as it ends, and none now and then, so that the caller can save its rows.
Results = Generator[list[Block], None, None]

_TICK = 0.25  # seconds
_STOPS = (signal.SIGINT, signal.SIGTERM)


def run_on(executor: Executor, jobs: list[Job]) -> Results:
    """Run jobs on the caller's executor, which is left running."""
    unfinished: list[Job] = []
    yield from _run(executor, jobs, unfinished)
    for job in unfinished:
        yield failures(job, "the executor broke, as when a worker dies; resume to try again")


def run_here(jobs: list[Job], workers: int) -> Results:
    """Run jobs on this machine.

    Forked processes start at once with the kernels loaded, and share no interpreter lock. Forking
    is safe only on Linux and with no other thread at work; elsewhere, as in Jupyter, threads run.
    """
    others = [thread for thread in threading.enumerate() if not thread.name.startswith(_POOL_NAME)]
    is_daemon = multiprocessing.current_process().daemon  # which may have no children
    can_fork = sys.platform == "linux" and len(others) == 1 and not is_daemon
    in_place = len(jobs) if workers == 1 or len(jobs) < 3 else 1  # the first loads the kernels
    yield from map(measure_pages, jobs[:in_place])
    jobs = jobs[in_place:]
    workers = min(workers, len(jobs))
    while jobs:
        unfinished: list[Job] = []
        with _processes(workers) if can_fork else ThreadPoolExecutor(workers, _POOL_NAME) as pool:
            yield from _run(pool, jobs, unfinished)
        # A worker died and broke the pool. The job that killed it is among those that had begun.
        suspects, jobs = unfinished[: 2 * workers + 1], unfinished[2 * workers + 1 :]
        for job in suspects:
            fatal: list[Job] = []
            with _processes(1) as pool:
                yield from _run(pool, [job], fatal)
            if fatal:
                yield failures(job, "its worker process died, perhaps for lack of memory")


def _run(executor: Executor, jobs: list[Job], unfinished: list[Job]) -> Results:
    """If the executor breaks, the jobs that it did not finish are added to `unfinished`."""
    waiting: dict[Future[list[Block]], int] = {}
    ended: SimpleQueue[Future[list[Block]]] = SimpleQueue()
    lost, submitted = [], 0
    try:
        while waiting or submitted < len(jobs):
            if submitted < len(jobs) and ended.empty():
                try:
                    future = executor.submit(measure_pages, jobs[submitted])
                    waiting[future] = submitted
                    future.add_done_callback(ended.put)
                except BrokenExecutor:
                    lost.append(submitted)
                submitted += 1
                continue
            try:
                future = ended.get(timeout=_TICK)
            except Empty:
                yield []
                continue
            index = waiting.pop(future)
            try:
                blocks = future.result()
            except BrokenExecutor:
                lost.append(index)
                continue
            except Exception as error:
                blocks = failures(jobs[index], describe(error))
            yield blocks
    finally:
        for future in waiting:
            future.cancel()
    unfinished += [jobs[index] for index in sorted(lost)]


def _processes(count: int) -> Executor:
    pool = ProcessPoolExecutor(count, multiprocessing.get_context("fork"), _start_worker)
    # Python swallows a Ctrl-C that arrives while it forks, which it does at the first job.
    before = signal.pthread_sigmask(signal.SIG_BLOCK, _STOPS)
    try:
        pool.submit(int)
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
    return pool


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to deal with
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, _STOPS)
    set_num_threads(1)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """A pool's workers would otherwise wait for ever on a parent that was killed."""
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)
