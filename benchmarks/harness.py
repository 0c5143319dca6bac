"""Timing side by side, and the rows that every suite reports."""

import time
import tracemalloc
from dataclasses import dataclass

quick = False  # set by --quick: each call runs once, cold


@dataclass(frozen=True)
class Row:
    """One line of the report. `met` is None where there is no target."""

    work: str
    ours: str
    baseline: str = ""
    outcome: str = ""
    target: str = ""
    met: bool | None = None

    @property
    def missed(self):
        return self.met is not None and not self.met


def seconds(*calls, budget=1.0):
    """The best warm time of each call. They take turns, so a busy moment hits them alike."""
    first = [_once(call) for call in calls]  # may include compiling
    if quick:
        return first
    best = [_once(call) for call in calls]
    for _ in range(5):
        for index, call in enumerate(calls):
            deadline = time.perf_counter() + budget / 5 - best[index] / 2
            while time.perf_counter() < deadline:
                best[index] = min(best[index], _once(call))
    return best


def _once(call):
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def duration(value):
    return f"{value:.3g} s" if value >= 1 else f"{value * 1e3:.3g} ms"


def speed_ratio(ours, theirs):
    """Two times in words, such as "29x faster" or "4.7x slower"."""
    factor = max(ours, theirs) / min(ours, theirs)
    if factor < 1.05:
        return "about the same"
    number = f"{factor:,.0f}" if factor >= 9.95 else f"{factor:.1f}"
    return f"{number}x {'faster' if ours < theirs else 'slower'}"


def faster(work, ours, peer, theirs, target=None):
    """A row for two ways to do one job, where `target` is the least ratio in our favour."""
    ratio = theirs / ours
    return Row(
        work,
        duration(ours),
        f"{peer}: {duration(theirs)}",
        speed_ratio(ours, theirs),
        f">= {target:g}x" if target else "",
        ratio >= target if target else None,
    )


def costs(work, ours, baseline, theirs, limit=None):
    """A row that sets a job beside a different one, where `limit` is the highest ratio allowed."""
    ratio = ours / theirs
    return Row(
        work,
        duration(ours),
        f"{baseline}: {duration(theirs)}",
        f"{ratio:.2f}x as long",
        f"<= {limit:g}x" if limit else "",
        ratio <= limit if limit else None,
    )


def peak_megabytes(call):
    """The most that Python, NumPy and Numba hold at once during a call, beyond what they held."""
    tracemalloc.start()
    try:
        call()
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()


def memory(work, megabytes, limit):
    return Row(work, f"{megabytes:.1f} MB", target=f"< {limit:g} MB", met=megabytes < limit)
