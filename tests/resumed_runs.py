"""A folder of scans, and the steps that the tests of resuming share."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from drawn_seeds import LEFT, RIGHT, draw

import zwidgets as zw
from zwidgets import batch

LARGER = (48, 42, 32)
LANDMARKS = "file,base_x,base_y,tip_x,tip_y\na.png,{},{},{},{}\nb.png,20,48,60,48\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    draw("scans/a.png", LEFT, RIGHT)
    draw("scans/b.png", LEFT)


def measure(paths="scans", output="t.csv", **options):
    defaults = {"order": 2, "progress": False, "workers": 1}
    return zw.measure_files(paths, output=output, **defaults | options)


def resume(paths="scans", output="t.csv", **options):
    table = measure(paths, output, resume=True, **options)
    saved = batch.read_table(output)
    names = ["file", "page", "label", "error", "axis_source", *table.filter(["note"])]
    pd.testing.assert_frame_equal(table[names], saved[names], check_dtype=False)
    return saved


def refused(cause, paths="scans", output="t.csv", **options):
    before = Path(output).read_bytes()
    with pytest.raises((ValueError, OSError), match=cause):
        measure(paths, output, **options or {"resume": True})
    assert Path(output).read_bytes() == before


def save(table, path="t.csv"):
    batch.write_table(table, path, overwrite=True)


def correct(table, index, degrees=200):
    row = table.loc[index]
    labels = batch.read_specimen(row)[1]
    table.loc[index] = batch.with_axis(row, labels, np.radians(degrees), directed=True)
    return table


def review(paths="scans", output="t.csv", **options):
    """Three rows with notes, of which the first is corrected."""
    table = correct(measure(paths, output, **options), 0)
    save(table.assign(note=["left", "right", "alone"]), output)


def assert_reviewed(table):
    assert table["note"].tolist() == ["left", "right", "alone"]
    assert table["axis_source"][0] == "edited"
    assert table["direction_degrees"][0] == pytest.approx(200)
