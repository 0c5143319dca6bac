"""A run against other writers of its table, and against files that it must not replace."""

import os
from pathlib import Path

import pytest
from drawn_seeds import LEFT, draw
from resumed_runs import (
    LANDMARKS,
    correct,
    measure,
    refused,
    resume,
    save,
)
from resumed_runs import folder as folder  # a fixture for every test

from zwidgets import batch


@pytest.mark.parametrize("mode", ["resume", "overwrite"])
def test_a_second_run_is_refused_while_one_writes(mode):
    def intrude(done, total):
        if done == 2:
            Path("link.csv").symlink_to("t.csv")
            refused("another run is writing", output="link.csv", **{mode: True})
            seen.append(done)
            raise KeyboardInterrupt

    seen = []
    with pytest.raises(KeyboardInterrupt):
        measure(progress=intrude)
    assert seen and len(resume()) == 3
    assert sorted(path.name for path in Path().iterdir()) == ["link.csv", "scans", "t.csv"]


@pytest.mark.parametrize("is_stale", [False, True])
def test_what_the_user_saves_during_a_run_is_kept(is_stale):
    before = measure("scans/a.png")
    draw("scans/c.png", LEFT)

    def edit(done, total):
        if done == 1:
            table = before if is_stale else batch.read_table("t.csv")
            save(correct(table, 0).assign(note="mine"))

    table = resume(progress=edit)
    assert [Path(name).stem for name in table["file"]] == ["a", "a", "b", "c"]
    assert table["note"][0] == "mine" and table["axis_source"][0] == "edited"


def test_a_file_spoilt_during_a_run_costs_neither_it_nor_the_rows():
    def spoil(done, total):
        if done == 1:
            Path("t.csv").write_bytes("café".encode("cp1252"))

    with pytest.raises(ValueError, match=r"not UTF-8.*t-rescued-1\.csv"):
        measure(progress=spoil)
    assert Path("t.csv").read_bytes() == b"caf\xe9"
    assert len(batch.read_table("t-rescued-1.csv")) == 3


@pytest.mark.parametrize("link", [os.link, os.symlink])
@pytest.mark.parametrize("name", ["scans/b.png", "mask.png", "marks.txt"])
def test_overwrite_spares_every_input(name, link):
    draw("mask.png", LEFT, as_mask=True)
    Path("marks.txt").write_text(LANDMARKS.format(20, 48, 60, 48))
    link(name, "t.csv")
    refused("it is the input", masks="mask.png", landmarks="marks.txt", overwrite=True)


def test_overwrite_spares_a_good_table_from_one_of_errors():
    assert measure(min_area=10**6)["error"].all()
    assert measure(min_area=10**7, overwrite=True)["error"].all()
    assert len(resume(order=1)) == 3
    refused("left as it is: .*no object found", min_area=10**6, overwrite=True)


def test_a_newer_table_is_refused():
    table = measure().assign(table_version=3)
    for newer in (table, table.rename(columns={"area": "surface"})):
        save(newer)
        refused("table_version is '3'.*upgrade")
