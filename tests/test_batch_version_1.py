"""Tables that version 1 saved."""

import os
import shutil
from pathlib import Path

import pandas as pd
import pytest
from drawn_seeds import CORNER, RIGHT, draw, draw_version_1_pictures
from PIL import Image
from resumed_runs import (
    LARGER,
    correct,
    refused,
    resume,
)
from resumed_runs import folder as folder  # a fixture for every test

from zwidgets import batch

VERSION_1 = Path(__file__).parent / "data/table_version_1.csv"


@pytest.fixture(params=["older", "newer"])
def version_1(request):
    """The table as version 1 saved it, with pictures that are older than it, or copied later."""
    draw_version_1_pictures()
    shutil.copy(VERSION_1, "t.csv")
    os.utime("t.csv", (1e9, 1e9) if request.param == "newer" else (3e9, 3e9))
    return batch.read_table("t.csv")


def test_version_1_opens_whole_and_resumes(version_1):
    plain = pd.read_csv(VERSION_1).select_dtypes("number").dropna(axis=1, how="all")
    pd.testing.assert_frame_equal(version_1[plain.columns].astype(float), plain.astype(float))
    draw("scans/c.png", RIGHT)
    table = resume()
    assert table["Notes"].tolist() == ["cracked", "=see photo", "plot 4", "scan again"]
    assert table["table_version"].tolist() == [1, 1, 1, 2]
    kept = version_1.columns.drop(["fingerprint", "working_folder"])
    pd.testing.assert_frame_equal(table[kept][:3], version_1[kept][:3])

    draw("scans/a.png", LARGER, RIGHT)
    os.utime("scans/a.png", (1, 1))
    table = resume()
    assert table["table_version"].tolist() == [2, 2, 1, 2] and table["Notes"][1] == "=see photo"
    assert table["direction_degrees"][1] == pytest.approx(200)


@pytest.mark.parametrize("turned", [False, True])
def test_version_1_notices_a_replaced_picture(version_1, turned):
    if turned:
        Image.open("scans/b.png").rotate(90, center=(39, 48), fillcolor=230).save("scans/b.png")
    else:
        draw("scans/b.png", (48, 42, 38))
    os.utime("scans/b.png", (4e9, 4e9))
    table = resume()
    assert table["table_version"][:3].tolist() == [1, 1, 2] and table["Notes"][2] == "plot 4"


def test_version_1_is_copied_before_its_rows_are_replaced(version_1, caplog):
    resume()
    assert not list(Path().glob("t-*"))
    before = Path("t.csv").read_bytes()
    draw("scans/b.png", LARGER)
    resume()
    assert Path("t-before-upgrade-1.csv").read_bytes() == before
    assert "t-before-upgrade-1.csv" in caplog.text


def test_version_1_is_not_taken_for_another_folders_table(version_1, monkeypatch):
    draw("../tuesday/scans/a.png", CORNER)
    draw("../tuesday/scans/b.png", CORNER)
    monkeypatch.chdir("../tuesday")
    refused("did not record its folder", output="../work/t.csv")
    monkeypatch.chdir("../work")
    resume()
    monkeypatch.chdir("../tuesday")
    assert resume(output="../work/t.csv")["table_version"].tolist() == [1, 1, 1, 2, 2, 2]


def test_a_column_added_to_version_1_is_not_taken_for_a_new_one(version_1):
    Path("t.csv").write_text(VERSION_1.read_text().replace("Notes", "Fingerprint"))
    assert resume()["my_fingerprint"].tolist() == version_1["Notes"].tolist()


def test_version_1_rows_can_be_corrected(version_1):
    version_1.loc[0, "pixels"] += 40  # as where the segmenters differ
    assert correct(version_1, 0, 30)["axis_degrees"][0] == pytest.approx(30)
    with pytest.raises(ValueError, match="no object of"):
        correct(version_1.assign(table_version=2), 0)
