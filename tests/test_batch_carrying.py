"""A table is a user's work: the notes, corrections and drops that a resumed run keeps."""

from functools import partial
from pathlib import Path

import pytest
from drawn_seeds import CORNER, LEFT, RIGHT, draw
from PIL import Image
from resumed_runs import LANDMARKS, LARGER, correct, measure, refused, resume, review, save
from resumed_runs import folder as folder  # a fixture for every test
from typer.testing import CliRunner

import zwidgets as zw
from zwidgets import batch
from zwidgets.cli import app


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
