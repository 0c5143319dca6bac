"""Jobs on an executor, so that one failure costs one job."""

import gc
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
from contextlib import closing, suppress
from itertools import chain
from queue import Empty, SimpleQueue

from zwidgets.batch.cluster_watch import ClusterWatch
from zwidgets.batch.columns import Columns
from zwidgets.batch.jobs import Job, describe, failures, measure_pages
from zwidgets.threads import POOL_NAME, set_num_threads, stop_threads

# Yields each job's blocks as it ends, and an empty list while waiting, so the caller can save.
Results = Generator[list[Columns], None, None]
Task = list[Job]

_TASK_JOBS, _TASK_BYTES = 8, 1_000_000
_TICK = 0.25  # seconds
_STOPS = (signal.SIGINT, signal.SIGTERM)


def run_on(executor: Executor, jobs: list[Job]) -> Results:
    """Run jobs on the caller's executor, which is left running."""
    unfinished: list[Task] = []
    watch = ClusterWatch(executor)
    if jobs:
        watch.check()
    with closing(_run(executor, [[job] for job in jobs], unfinished)) as results:
        for blocks in results:
            yield blocks
            if not blocks:
                watch.check()
    for (job,) in unfinished:
        yield failures(job, "the executor broke, as when a worker dies; resume to try again")


def run_here(jobs: list[Job], workers: int) -> Results:
    """Run jobs on this machine.

    Forked processes start at once with the kernels loaded, and share no interpreter lock. Forking
    is safe only on Linux and with no other thread at work; elsewhere, as in Jupyter, threads run.
    So they do for a user's function, which may hold a GPU or threads, and need not pickle.
    """
    others = [thread for thread in threading.enumerate() if not thread.name.startswith(POOL_NAME)]
    is_daemon = multiprocessing.current_process().daemon  # which may have no children
    can_fork = sys.platform == "linux" and others == [threading.current_thread()] and not is_daemon
    can_fork &= not any(job.method.finder.is_function for job in jobs[:1])
    in_place = len(jobs) if workers == 1 or len(jobs) < 3 else 1  # the first loads the kernels
    yield from map(measure_pages, jobs[:in_place])
    workers = min(workers, len(jobs) - in_place)
    if can_fork and workers:
        stop_threads()
    tasks = _tasks(jobs[in_place:], workers)
    while tasks:
        unfinished: list[Task] = []
        yield from (_in_processes if can_fork else _in_threads)(workers, tasks, unfinished)
        # A worker died and broke the pool. The job that killed it is among those that had begun.
        suspects, tasks = unfinished[: 2 * workers + 1], unfinished[2 * workers + 1 :]
        for job in chain.from_iterable(suspects):
            fatal: list[Task] = []
            yield from _in_processes(1, [[job]], fatal)
            if fatal:
                yield failures(job, "its worker process died, perhaps for lack of memory")


def _tasks(jobs: list[Job], workers: int) -> list[Task]:
    """Small files travel several at a time, but fewer towards the end, so workers end together."""
    tasks: list[Task] = []
    room = 0
    for place, job in enumerate(jobs):
        if room <= 0 or len(tasks[-1]) >= min(_TASK_JOBS, (len(jobs) - place) // (2 * workers)):
            tasks.append([])
            room = _TASK_BYTES
        tasks[-1].append(job)
        with suppress(OSError):  # the job will report it
            room -= job.source.file.stat().st_size
    return tasks


def _work(task: Task) -> list[Columns]:
    return [block for job in task for block in measure_pages(job)]


def _run(executor: Executor, tasks: list[Task], unfinished: list[Task]) -> Results:
    """If the executor breaks, the tasks that it did not finish are added to `unfinished`."""
    waiting: dict[Future[list[Columns]], int] = {}
    ended: SimpleQueue[Future[list[Columns]]] = SimpleQueue()
    lost, submitted = [], 0
    try:
        while waiting or submitted < len(tasks):
            if submitted < len(tasks) and ended.empty():
                try:
                    future = executor.submit(_work, tasks[submitted])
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
                blocks = [block for job in tasks[index] for block in failures(job, describe(error))]
            yield blocks
    finally:
        for future in waiting:
            future.cancel()
    unfinished += [tasks[index] for index in sorted(lost)]


def _in_threads(workers: int, tasks: list[Task], unfinished: list[Task]) -> Results:
    with ThreadPoolExecutor(workers, POOL_NAME) as pool:
        yield from _run(pool, tasks, unfinished)


def _in_processes(workers: int, tasks: list[Task], unfinished: list[Task]) -> Results:
    """Run in forked workers. Signals are deferred, as Ctrl-C during a fork or submit can hang."""
    caught: list[int] = []
    handlers = {stop: handler for stop in _STOPS if callable(handler := signal.getsignal(stop))}

    def handle_caught() -> None:
        while caught:
            stop = signal.Signals(caught.pop())
            handlers[stop](stop, None)

    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("fork"), _start_worker)
    try:
        for stop in handlers:
            signal.signal(stop, lambda number, frame: caught.append(number))
        with closing(_run(pool, tasks, unfinished)) as results:
            for blocks in results:
                yield blocks
                handle_caught()
    finally:
        for stop, handler in handlers.items():
            signal.signal(stop, handler)
        pool.shutdown(cancel_futures=True)
    handle_caught()


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to deal with
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    gc.freeze()  # collecting the parent's objects would copy every page that they lie on
    set_num_threads(1)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """A pool's workers would otherwise wait for ever on a parent that was killed."""
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)
