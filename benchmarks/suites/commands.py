"""The commands for tables and shapes, each in a new process"""

import tempfile
from functools import partial
from pathlib import Path

import zwidgets as zw
from benchmarks.harness import costs, seconds
from benchmarks.suites.startup import TRIVIAL, python


def run():
    with tempfile.TemporaryDirectory() as scratch:
        yield from rows(Path(scratch))


def rows(folder):
    leaves, table = folder / "leaves", folder / "table.csv"
    leaves.mkdir()
    for name, mask in zw.samples.leaf_masks(20, size=400).items():
        zw.write_image(leaves / f"{name}.png", 0.9 - 0.8 * mask, depth=8)
    zw.write_image(folder / "bee.tif", zw.samples.bee(64))
    (folder / "trivial.py").write_text(TRIVIAL)
    anew = "-o", folder / "other.csv", "--overwrite"
    lines = {
        "`zwidgets measure`, one picture": ("measure", min(leaves.iterdir()), *anew),
        "`zwidgets measure`, 60 pictures": ("measure", leaves, "-o", table, "--overwrite"),
        "`zwidgets measure --resume`, all done": ("measure", leaves, "-o", table, "--resume"),
        "`zwidgets measure --volume`, 64³": ("measure", folder / "bee.tif", "--volume", *anew),
        "`zwidgets shapes`, 60 pictures": ("shapes", leaves, *anew),
    }
    calls = [partial(python, "-m", "zwidgets", *line, "--quiet") for line in lines.values()]
    floor, *times = seconds(partial(python, folder / "trivial.py"), *calls, budget=4)
    for work, ours in zip(lines, times, strict=True):
        yield costs(work, ours, "one trivial cached Numba call", floor)
