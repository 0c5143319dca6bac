"""Starting up

With an empty cache, each side is timed once. The dashboard's user opens the next tab ten seconds
after the last one was drawn; the compiler has a second core.
"""

import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import zwidgets as zw
from benchmarks import harness
from benchmarks.harness import costs, faster, seconds
from zwidgets.warmup.background import VARIABLE
from zwidgets.widgets.tabs import EXPLORERS

TRIVIAL = """
import numba
import numpy as np

@numba.njit(cache=True)
def first(values):
    return values[0]

first(np.ones(3))
"""
OURS = "import numpy as np, zwidgets as zw; m = zw.zernike_moments(np.ones((64, 64)), 20)"
CP_MEASURE = """
import numpy as np
from cp_measure.core.numba.measureobjectintensitydistribution import get_radial_zernikes
get_radial_zernikes(np.ones((64, 64), np.int32), np.ones((64, 64)), 20, max_workers=1)
"""
TOUR = """
import sys, time, zwidgets as zw
tabs, pause = map(int, sys.argv[1:])
start = time.perf_counter()
dashboard = zw.explore()
for tab in range(tabs):
    if tab:
        time.sleep(pause)
        start = time.perf_counter()
    dashboard.tabs.selected_index = tab
    dashboard.result
    print(time.perf_counter() - start)
"""


def python(*arguments, **variables):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True, env=os.environ | variables)


def with_empty_cache(code):
    with tempfile.TemporaryDirectory() as cache:
        start = time.perf_counter()
        python("-c", code, NUMBA_CACHE_DIR=cache)
        return time.perf_counter() - start


def waits_at_tabs(ahead):
    """Without a compiler in the background nothing happens in a pause, so it is left out."""
    tabs = 2 if harness.quick else len(EXPLORERS)
    with tempfile.TemporaryDirectory() as cache:
        variables = {"NUMBA_CACHE_DIR": cache, VARIABLE: str(ahead)}
        return list(map(float, python("-c", TOUR, tabs, 10 * ahead, **variables).stdout.split()))


def run():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "trivial.py").write_text(TRIVIAL)
        zw.write_image(folder / "in.png", zw.samples.butterfly(512))
        files = folder / "in.png", "-o", folder / "out.png"
        commands = {
            "First moments in a new process": (["-c", OURS], 1.5),
            "`zwidgets --help`": (["-m", "zwidgets", "--help"], None),
            "`zwidgets reconstruct`, 512 x 512": (["-m", "zwidgets", "reconstruct", *files], None),
            "`zwidgets symmetrize`, 512 x 512": (["-m", "zwidgets", "symmetrize", *files], None),
        }
        calls = [partial(python, *arguments) for arguments, _ in commands.values()]
        floor, *times = seconds(partial(python, folder / "trivial.py"), *calls, budget=4)
    for (work, (_, limit)), ours in zip(commands.items(), times, strict=True):
        yield costs(work, ours, "one trivial cached Numba call", floor, limit)

    ours, theirs = with_empty_cache(f"{OURS}; m.reconstruct()"), with_empty_cache(CP_MEASURE)
    yield faster("First reconstruction, empty cache", ours, "cp-measure's first call", theirs, 2)

    (first, *others), (alone, *unaided) = waits_at_tabs(ahead=1), waits_at_tabs(ahead=0)
    peer = "compiling on demand"
    yield faster("The dashboard's first frame, empty cache", first, peer, alone)
    yield faster("The waits at its other tabs, together", sum(others), peer, sum(unaided), 3)
