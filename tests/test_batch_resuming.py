"""What a resumed run notices, and what it measures again."""

import os
import shutil
from functools import partial
from pathlib import Path

import pytest
from drawn_seeds import CORNER, LEFT, RIGHT, draw
from resumed_runs import (
    LANDMARKS,
    LARGER,
    assert_reviewed,
    measure,
    refused,
    resume,
    review,
    save,
)
from resumed_runs import folder as folder  # a fixture for every test

from zwidgets import batch
from zwidgets.batch import fingerprints, jobs


@pytest.fixture
def opened(monkeypatch):
    """The files that have been decoded."""
    names, real = [], jobs.open_image
    monkeypatch.setattr(
        jobs, "open_image", lambda path, name: names.append(path.name) or real(path, name=name)
    )
    return names


def test_only_a_changed_picture_is_measured_again(opened):
    review()
    status = Path("scans/a.png").stat()
    areas = draw("scans/a.png", LARGER, RIGHT)
    os.utime("scans/a.png", ns=(status.st_atime_ns, status.st_mtime_ns))
    opened.clear()
    table = resume()
    assert opened == ["a.png"] and table["pixels"][:2].tolist() == areas
    assert_reviewed(table)
    assert table["doubt_reason"][0] == "corrected before the picture changed"


def test_untouched_files_are_not_read_and_touched_ones_not_measured(opened, monkeypatch):
    review()
    before, hashed, real = Path("t.csv").read_bytes(), [], fingerprints.file_digest
    monkeypatch.setattr(fingerprints, "file_digest", lambda p: hashed.append(p.name) or real(p))
    opened.clear()
    os.utime("scans/b.png", (0, 0))
    resume()
    assert (hashed, opened) == (["b.png"], []) and Path("t.csv").read_bytes() == before


@pytest.mark.parametrize("absolute", [False, True])
@pytest.mark.parametrize("how", [shutil.copytree, shutil.move])
def test_a_copied_or_moved_project_keeps_its_work(how, absolute, opened, monkeypatch, tmp_path):
    review(Path("scans").absolute() if absolute else "scans")
    monkeypatch.chdir(tmp_path)
    how("work", "copy")
    monkeypatch.chdir("copy")
    draw("scans/c.png", RIGHT)
    opened.clear()
    table = resume(Path("scans").absolute() if absolute else "scans")
    assert opened == ["c.png"] and len(table) == 4
    assert all(Path(name).absolute().parent == tmp_path / "copy/scans" for name in table["file"])
    assert_reviewed(table[:3])


@pytest.mark.parametrize(
    ("change", "paths", "output"),
    [
        (partial(shutil.move, "scans", "renamed"), "renamed", "t.csv"),
        (partial(shutil.copytree, "scans", "copy"), "copy", "t.csv"),
        (partial(shutil.move, "scans/b.png", "scans/z.png"), "scans", "t.csv"),
        (partial(shutil.move, "t.csv", "../t.csv"), "scans", "../t.csv"),
        (partial(os.symlink, "scans", "link"), "link", "t.csv"),
    ],
)
def test_pictures_are_known_by_their_content(change, paths, output, opened):
    review()
    change()
    opened.clear()
    assert_reviewed(resume(paths, output))
    assert not opened


def test_resuming_from_another_folder(monkeypatch, opened):
    review()
    monkeypatch.chdir("scans")
    assert batch.read_specimen(batch.read_table("../t.csv").loc[0])[1].max() == 2
    opened.clear()
    table = resume(".", "../t.csv")
    assert table["file"].tolist() == ["a.png", "a.png", "b.png"] and not opened
    assert_reviewed(table)


def test_two_folders_with_the_same_names_share_a_table(monkeypatch):
    save(measure(output=None), "../t.csv")
    draw("../tuesday/scans/a.png", CORNER)
    shutil.copy("scans/b.png", "../tuesday/scans")  # a control, the same on both days
    monkeypatch.chdir("../tuesday")
    folders = [str(Path(name).parent) for name in resume(output="../t.csv")["file"]]
    assert folders == [str(Path("../work/scans"))] * 3 + ["scans"] * 2


def test_a_namesake_of_a_lost_picture_is_not_guessed_at(monkeypatch):
    measure(output="../t.csv")
    draw("../tuesday/scans/a.png", CORNER)
    shutil.rmtree("scans")
    monkeypatch.chdir("../tuesday")
    refused("no longer in the folder", output="../t.csv")


def test_changed_masks():
    draw("m/a.png", LEFT, RIGHT, as_mask=True)
    draw("m/b.png", LEFT, as_mask=True)
    review(masks="m")
    shutil.move("m", "n")
    area = draw("n/b.png", LARGER, as_mask=True)
    table = resume(masks="n")
    assert_reviewed(table)
    assert table["pixels"][2:].tolist() == area and Path(table["mask"][0]) == Path("n/a.png")
    refused("maks.* does not exist", masks="{stem}_maks.png", resume=True)


def test_changed_landmarks_cost_their_own_picture(opened):
    Path("marks.csv").write_text(LANDMARKS.format(100, 52, 125, 52))
    review(landmarks="marks.csv")
    Path("marks.csv").write_text(LANDMARKS.format(112, 58, 112, 46))
    opened.clear()
    table = resume(landmarks="marks.csv")
    assert opened == ["a.png"] and table["direction_degrees"][1] == 90
    assert_reviewed(table)


def test_new_options_apply_to_all_rows_or_to_none():
    review()
    refused("name all its files", "scans/a.png", pixel_size=2, resume=True)
    table = resume(pixel_size=2)
    assert (table["area"] == 4 * table["pixels"]).all()
    assert_reviewed(table)
    refused("pixel_size=2")


def test_a_changed_function_is_noticed(opened):
    def darker_than(level):
        return lambda picture: picture < level

    measure(segment=darker_than(0.5))
    opened.clear()
    resume(segment=darker_than(0.5))
    assert not opened
    resume(segment=darker_than(0.6))
    assert opened == ["a.png", "b.png"]
    refused("nothing could be measured", segment=lambda picture: 1 / 0, resume=True)
