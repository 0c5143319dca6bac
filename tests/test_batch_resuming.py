"""A table is a user's work: what a resumed run notices, and what it keeps."""

import os
import shutil
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from drawn_seeds import CORNER, LEFT, RIGHT, draw, draw_version_1_pictures
from PIL import Image
from typer.testing import CliRunner

import zwidgets as zw
from zwidgets import batch
from zwidgets.batch import fingerprints, jobs
from zwidgets.cli import app

VERSION_1 = Path(__file__).parent / "data/table_version_1.csv"
LARGER = (48, 42, 32)
LANDMARKS = "file,base_x,base_y,tip_x,tip_y\na.png,{},{},{},{}\nb.png,20,48,60,48\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    draw("scans/a.png", LEFT, RIGHT)
    draw("scans/b.png", LEFT)


@pytest.fixture
def opened(monkeypatch):
    """The files that have been decoded."""
    names, real = [], jobs.open_image
    monkeypatch.setattr(
        jobs, "open_image", lambda path, name: names.append(path.name) or real(path, name=name)
    )
    return names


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


def test_notes_follow_their_objects_when_the_numbers_change():
    review()
    draw("scans/a.png", LEFT, RIGHT, (12, 80, 9))
    table = resume()
    assert table["note"].tolist() == ["", "left", "right", "alone"]
    assert table["axis_source"].tolist() == ["found", "edited", "found", "found"]
    assert not table["doubtful"][1]


def test_an_axis_typed_into_the_table_is_a_correction():
    table = measure()
    table.loc[2, "axis_degrees"] = 35
    save(table)
    draw("scans/b.png", LARGER)
    assert resume()["axis_degrees"][2] == pytest.approx(35)


def test_a_typed_axis_is_pointed_out():
    table = correct(measure(), 0)
    table.loc[2, "axis_degrees"] = 35
    save(table)
    result = CliRunner().invoke(app, "measure scans -o t.csv --resume --order 2")
    assert "1 rows have a typed axis_degrees" in result.output


def test_a_typed_value_stays_while_its_object_is_the_same():
    table = correct(measure(), 0)
    table.loc[[0, 1], "length"] = 77.5, 33
    save(table)
    draw("scans/a.png", LEFT, RIGHT, (12, 80, 9))
    for options in ({}, {"min_area": 20}):
        table = resume(**options)
        assert table["length"][1:3].tolist() == [77.5, 33] and "typed_length" not in table


def test_typed_values_move_aside_together_when_their_object_changes():
    table = measure()
    table.loc[2, ["area", "unit"]] = 1.25, "mm"
    save(table)
    (area,) = draw("scans/b.png", LARGER)
    assert "typed_" in CliRunner().invoke(app, "measure scans -o t.csv --resume --order 2").output
    row = batch.read_table("t.csv").loc[2]
    assert row[["area", "unit", "typed_area", "typed_unit"]].tolist() == [area, "px", "1.25", "mm"]
    assert row["doubt_reason"] == "a typed value was measured again"
    assert resume(pixel_size=2)["typed_area"].tolist() == ["", "", "1.25"]


def test_a_typed_value_with_no_object_stops_the_run():
    table = measure()
    table.loc[2, "width"] = 12
    save(table)
    draw("scans/b.png", RIGHT)
    refused("12.0, typed into the column width")


@pytest.mark.parametrize("form", ["%.0f", "%.2f", "%.6g"])
def test_rounded_and_corrected_values_were_not_typed(form):
    correct(measure(), 0).to_csv("t.csv", index=False, float_format=form, sep=";", decimal=",")
    draw("scans/a.png", LARGER, (52, 112, 23))
    assert resume().filter(like="typed_").empty


def test_the_runner_up_of_landmarks_stays_one():
    Path("marks.csv").write_text(LANDMARKS.format(100, 52, 125, 52))
    table = measure(landmarks="marks.csv")
    row = table.loc[2]
    table.loc[2] = batch.with_runner_up(row, batch.read_specimen(row)[1])
    save(table)
    again = resume(landmarks="marks.csv", min_area=20).loc[2]
    assert (again["axis_source"], again["runner_up_source"]) == ("found", "landmarks")


def test_an_added_column_may_be_named_field_of_view():
    save(measure().assign(**{"Field of view": [3, 4, "edge"]}))
    draw("scans/a.png", LARGER, RIGHT)
    assert resume()["my_field_of_view"].tolist() == ["3", "4", "edge"]


@pytest.mark.parametrize(
    ("moves", "files"),
    [
        (["ax", "ba", "xb"], "bba"),
        (["bc", "ab"], "bbc"),
        (["bc", "ab", "na"], "bbc"),
        (["az", "na"], "aab"),  # scanned again, and the first scan put aside
    ],
)
def test_work_follows_pictures_that_take_each_others_names(moves, files):
    review()
    draw("n.png", LARGER, RIGHT)
    for old, new in moves:
        Path("n.png" if old == "n" else f"scans/{old}.png").rename(f"scans/{new}.png")
    names = resume().set_index("note")["file"]
    assert "".join(Path(names[note]).stem for note in ("left", "right", "alone")) == files


def test_a_picture_moved_over_another_leaves_both_notes():
    review()
    draw("scans/c.png", LARGER)
    resume()
    Path("scans/c.png").replace("scans/b.png")
    table = resume().set_index("note")
    assert Path(table["file"]["alone"]).name == "b.png" and len(table) == 4


@pytest.mark.parametrize("through", [None, (45, 40)])
def test_a_carried_axis_keeps_its_rule_for_left_minus_right(through):
    table = measure()
    row = table.loc[2]
    labels = batch.read_specimen(row)[1]
    table.loc[2] = batch.with_axis(row, labels, 0, through=through, directed=True)
    save(table)
    draw("scans/b.png", (50, 40, 26))
    row = resume().loc[2]
    labels = batch.read_specimen(row)[1]
    between_ends, along_axis = (
        batch.with_axis(row, labels, 0, divides=rule)["left_minus_right"] for rule in (False, True)
    )
    assert abs(along_axis - between_ends) > 50
    assert row["left_minus_right"] == pytest.approx(along_axis if through else between_ends)


def test_a_channel_may_be_resumed_in_another_letter_case():
    Image.open("scans/b.png").convert("RGB").save("c.png")
    save(measure("c.png", channel="red").assign(note="kept"))
    assert resume("c.png", channel="RED")["note"].tolist() == ["kept"]


def test_a_runner_up_stays_one():
    table = measure()
    row = table.loc[2]
    table.loc[2] = batch.with_runner_up(row, batch.read_specimen(row)[1])
    save(table)
    again = resume(pixel_size=2).loc[2]
    assert again["axis_source"] == "runner-up" and again["area"] == 4 * row["area"]
    assert again["runner_up_degrees"] == pytest.approx(row["axis_degrees"], abs=1e-6)


@pytest.mark.parametrize(
    ("change", "loss"),
    [
        (partial(draw, "scans/a.png", LEFT), "'right' in the column note"),
        (partial(draw, "scans/a.png", RIGHT), "'left'"),
        (partial(Path("scans/a.png").write_bytes, b""), "it is empty"),
    ],
)
def test_work_with_no_object_to_go_to_stops_the_run(change, loss):
    review()
    draw("scans/0.png", LEFT)
    change()
    refused(rf"a\.png: .*{loss}")


def test_a_correction_is_not_given_to_another_object():
    save(correct(measure(), 2))
    draw("scans/b.png", RIGHT)
    refused("corrected axis of object 1")


def test_a_stack_that_grows_and_shrinks():
    page = zw.read_image("scans/b.png")
    zw.write_image("s.tif", [page] * 2)
    measure("s.tif")
    zw.write_image("s.tif", [page] * 3)
    save(resume("s.tif").assign(note=["", "", "last"]))
    zw.write_image("s.tif", [page])
    refused("page 2: 'last'", "s.tif")
    save(batch.read_table("t.csv").assign(note=["first", "", ""]))
    assert resume("s.tif")["note"].tolist() == ["first"]


def test_notes_on_failures_stay():
    Path("scans/c.png").touch()
    save(measure(["scans", "typo.png"]).assign(note=["", "", "", "again", "lost?"]))
    draw("scans/c.png", LEFT, RIGHT)
    table = resume()
    assert table["note"].tolist() == ["lost?", "", "", "", "again", "again"]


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


def test_dropped_objects_stay_dropped():
    table = measure().assign(note="plot 4")
    save(batch.drop_rows(batch.drop_rows(table, 1), [2]))
    for options in ({}, {"pixel_size": 2}, {"pixel_size": 3}):
        again = resume(**options)
        assert again["error"].tolist() == ["", "every object was dropped"]
        assert again["pixels"][0] == table["pixels"][0] and set(again["note"]) == {"plot 4"}
    line = "measure scans -o t.csv --resume --order 2 --pixel-size 3"
    assert CliRunner().invoke(app, line).exit_code == 0
    area = draw("scans/b.png", LEFT, CORNER)[1]
    assert resume(pixel_size=3)["pixels"][1:].tolist() == [area]


def test_a_row_deleted_by_hand_stays_out_while_the_objects_are_the_same():
    save(measure().drop(index=1))
    assert resume(pixel_size=2)["label"].tolist() == [1, 1]


def test_drop_rows_keeps_the_record_of_a_dropped_row():
    table = batch.drop_rows(measure(), 1)
    table = batch.drop_rows(table, table["file"] == table["file"][0])
    assert table.index.tolist() == [0, 2] and len(table["dropped_objects"][0].split()) == 2
    with pytest.raises(ValueError, match="no row with the index 1"):
        batch.drop_rows(table, 1)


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
