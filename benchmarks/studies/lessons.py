"""Each notebook's time and peak memory on one core, with the kernels compiled. Linux only.

python -m benchmarks.studies.lessons
"""

import os
import tempfile
import time

import nbformat
from nbclient import NotebookClient

from zwidgets.serve import notebooks_folder

# Explorers draw on a thread of their own, so wait for those before reading the process's totals.
TOTALS = """
import gc, pathlib, re, time
from zwidgets.widgets import Explorer
for thing in gc.get_objects():
    if issubclass(type(thing), Explorer) and thing.active:
        thing.result
status = pathlib.Path("/proc/self/status").read_text()
print(time.process_time(), int(re.search(r"VmHWM:\\s*(\\d+)", status)[1]) * 1024)
"""


def run(path):
    """Seconds from the kernel's launch to its last frame, its CPU seconds, and its peak bytes."""
    notebook = nbformat.read(path, 4)
    notebook.cells.append(nbformat.v4.new_code_cell(TOTALS))
    started = time.perf_counter()
    with tempfile.TemporaryDirectory() as folder:
        NotebookClient(notebook, extra_arguments=["--log-level=ERROR"]).execute(cwd=folder)
    elapsed = time.perf_counter() - started
    return elapsed, *map(float, notebook.cells[-1].outputs[0].text.split())


def main():
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})  # the notebooks inherit it
    print("| Notebook | Elapsed (s) | CPU (s) | Peak memory (MB) |\n|---|---|---|---|")
    for path in sorted(notebooks_folder().glob("*.ipynb")):
        elapsed, cpu, peak = min(run(path), run(path))  # the first run may compile
        print(f"| {path.stem} | {elapsed:.1f} | {cpu:.1f} | {peak / 1e6:.0f} |", flush=True)


if __name__ == "__main__":
    main()
