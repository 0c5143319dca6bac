"""Review's whole picture, strokes, recipes and drops, through its traits and canvas events."""

import numpy as np
import pandas as pd
import pytest
import tifffile
from naive_widgets import bench, run_script
from numpy.testing import assert_allclose
from typer.testing import CliRunner

import zwidgets as zw
from zwidgets.cli import app
from zwidgets.widgets import ReviewExplorer
from zwidgets.widgets.core.panels import Outline, Paint
from zwidgets.widgets.explorers.review.anchors import Anchor, match

# `bench` has a red card, and below it two green leaves.
ON_LEAF, ONTO_CARD = [[45, 70], [55, 70]], [[20, 22], [85, 22]]


@pytest.fixture
def folder(tmp_path):
    for number in (1, 2):
        zw.write_image(tmp_path / f"bench{number}.png", bench(seed=number), depth=8)
    return tmp_path


@pytest.fixture
def make():
    made = []

    def make(*given, **settings):
        made.append(ReviewExplorer(*given, **settings))
        return made[-1]

    yield make
    for explorer in made:
        explorer.close()


def send(explorer, kind, panel, **fields):
    explorer.canvas._receive(None, {"kind": kind, "panel": panel, "done": True, **fields}, [])


def act(explorer, kind, panel="whole", **fields):
    assert explorer.frame
    send(explorer, kind, panel, **fields)
    frame = explorer.frame
    assert explorer.canvas.error == ""
    return frame


def marks(explorer, kind, panel="whole"):
    return [mark for mark in explorer.frame.panels[panel].marks if isinstance(mark, kind)]


def paint(explorer, tool, points):
    explorer.view, explorer.tool, explorer.brush = "picture", tool, 0.03
    return act(explorer, "paint", points=points)


def teach_leaves(explorer):
    paint(explorer, "object", ON_LEAF)
    paint(explorer, "background", ONTO_CARD)
    explorer.apply_strokes()


def key_at(table, file, row, column):
    rows = table[table.file.str.endswith(file)]
    found = rows.loc[np.hypot(rows.center_row - row, rows.center_column - column).idxmin()]
    return found.file, 0, int(found.label)


def test_a_tile_leads_to_its_whole_picture_and_on_to_the_next(make, folder):
    explorer = make(folder, sort="file")
    tile = explorer.frame.panels["tile0"]
    assert tile.values.ndim == 3 and len(marks(explorer, Outline, "tile0")) == 1
    whole = act(explorer, "action", "tile3", action="open").panels["whole"]
    assert whole.title == "bench2.png"
    assert whole.values[22, 80, 0] > 2 * whole.values[22, 80, 1]
    outlines = marks(explorer, Outline)
    assert sorted(mark.label for mark in outlines) == ["1", "2", "3"]
    assert all(len(mark.axis) == 2 for mark in outlines)
    assert b"bench2.png" in explorer.file("svg")
    assert act(explorer, "action", action="previous").panels["whole"].title == "bench1.png"


def test_strokes_change_the_outlines_and_then_the_table(make, folder):
    explorer = make(folder)
    paint(explorer, "background", ONTO_CARD)
    with pytest.raises(ValueError, match="on an object"):
        explorer.apply_strokes()
    paint(explorer, "object", ON_LEAF)
    assert len(marks(explorer, Outline)[0].lines) == 2 and len(marks(explorer, Paint)) == 2
    assert explorer.numbers["Objects"] == 6
    saved = explorer.file("json")
    explorer.apply_strokes()
    assert explorer.numbers["Objects"] == 4 and explorer.file("json") == saved
    expected = zw.measure_files(folder, segment=zw.batch.Recipe.load(saved), progress=False)
    pd.testing.assert_frame_equal(explorer.result, expected)
    pd.testing.assert_frame_equal(make(folder, recipe=saved).result, expected)
    explorer.recipe = None
    assert explorer.numbers["Objects"] == 6
    with pytest.raises(ValueError, match="recipe"):
        explorer.recipe = b"{}"


def test_a_stroke_keeps_the_tool_with_which_it_began(make, folder):
    explorer = make(folder, view="picture", tool="background")
    subject = explorer.frame.panels["whole"].subject
    explorer.tool = "object"
    act(explorer, "paint", subject=subject, points=ONTO_CARD)
    assert explorer.strokes[0].kind == "background"


def test_a_stroke_cut_off_by_a_reload_is_not_joined_to_the_next(make, folder):
    explorer = make(folder, view="picture", tool="background")
    act(explorer, "paint", "whole", points=ON_LEAF, done=False)
    act(explorer, "paint", "whole", points=ONTO_CARD)
    act(explorer, "paint", "whole", points=ONTO_CARD)
    assert explorer.strokes[0] == explorer.strokes[1]


def test_clearing_and_strokes_are_undone_in_turn(make, folder):
    explorer = make(folder)
    paint(explorer, "object", ON_LEAF)
    paint(explorer, "background", ONTO_CARD)
    explorer.strokes, counts = (), []
    while explorer.can_undo:
        explorer.undo_stroke()
        counts.append(len(explorer.strokes))
    assert counts == [2, 1, 0]


def test_a_stroke_on_a_reduced_copy_is_kept_in_the_originals_pixels(make):
    explorer = make(view="picture", tool="object")
    explorer.load(np.pad(np.ones((100, 200)), [(50, 50), (1000, 1000)]))
    assert explorer.frame.panels["whole"].values.shape[:2] == (100, 1100)
    send(explorer, "paint", "whole", points=[[520, 50], [540, 50]], done=False)
    act(explorer, "paint", points=[[540, 50], [560, 40]])
    assert explorer.strokes[0].points == ((1040.5, 100.5), (1080.5, 100.5), (1120.5, 80.5))
    explorer.apply_strokes()
    assert explorer.result.area.tolist() == [20000]


def test_a_dropped_object_leaves_the_table_and_comes_back(make, folder):
    explorer = make(folder, view="picture")
    before = explorer.result

    def card():
        return min(marks(explorer, Outline), key=lambda mark: mark.lines[0][0][1])

    table = act(explorer, "action", action=card().action).result
    assert explorer.dropped == (key_at(before, "bench1.png", 22, 80),)
    assert explorer.numbers["Objects"] == 5 and explorer.numbers["Dropped"] == 1
    assert (table.center_row < 40).sum() == 1 and card().dashed
    pd.testing.assert_frame_equal(act(explorer, "action", action=card().action).result, before)


def test_decisions_follow_their_objects_through_recipes(make, folder):
    explorer = make(folder)
    table = explorer.result
    edits = {key_at(table, "bench1.png", 70, 50): (33.0, 70.0, 50.0)}
    dropped = {key_at(table, "bench1.png", 22, 80), key_at(table, "bench2.png", 85, 115)}
    explorer.edits, explorer.dropped = edits, dropped
    teach_leaves(explorer)
    taught = explorer.result
    (edited,) = taught[taught.axis_source == "edited"].itertuples()
    assert (round(edited.center_column), edited.axis_degrees) == (50, pytest.approx(33))
    assert explorer.edits.keys() != edits.keys()  # the card's label has passed to another
    assert taught.center_column.round().tolist() == [50, 115, 50]
    assert "found again: 1." in explorer.frame.remark
    script = run_script(explorer.code())
    assert script["numbers"] == explorer.numbers
    pd.testing.assert_frame_equal(script["result"], taught)
    explorer.recipe = None
    assert explorer.numbers["Dropped"] == 2 and "again" not in explorer.frame.remark
    assert (explorer.edits, set(explorer.dropped)) == (edits, dropped)


def test_a_scripts_corrections_stay_with_their_objects_if_files_differ(make, folder, monkeypatch):
    monkeypatch.chdir(folder)
    explorer = make()
    explorer.refuse("bench1.png", "It is too large.")  # one row here, and three in the script
    explorer.add("bench2.png", (folder / "bench2.png").read_bytes())
    explorer.edits, explorer.dropped = {("bench2.png", 0, 2): (33, 70, 50)}, [("bench2.png", 0, 1)]
    code = explorer.code()
    scripted = run_script(code, plots=False)["result"]
    assert scripted.axis_source.tolist() == ["found"] * 3 + ["edited", "found"]
    assert scripted.label.tolist() == [1, 2, 3, 2, 3]
    (folder / "bench2.png").write_bytes(b"")
    with pytest.raises(ValueError, match=r"of bench2\.png is not found"):
        run_script(code, plots=False)


def test_an_event_acts_on_the_object_that_was_shown(make, folder):
    explorer = make(folder, sort="file")
    card, leaf = (explorer.frame.panels[f"tile{n}"].subject for n in (0, 1))
    wanted = explorer.result.loc[1, ["center_row", "center_column"]].tolist()
    explorer.sort = "asymmetry"
    teach_leaves(explorer)
    send(explorer, "diameter", "tile1", subject=leaf, degrees=20.0)  # while it measures
    table = explorer.result
    edited = table.loc[table.axis_source == "edited", ["center_row", "center_column"]]
    assert_allclose(edited, [wanted], atol=0.5)
    send(explorer, "action", "tile0", subject=card, action="drop")
    assert "no longer found" in explorer.canvas.error and explorer.dropped == ()


def test_only_an_object_of_like_place_and_size_is_the_same():
    seed = Anchor("a", 0, 50, 50, 300)
    others = [seed._replace(file="b"), seed._replace(pixels=100), seed._replace(row=59), None]
    assert match([seed], others) == {}
    assert match([seed._replace(row=52), seed], [None, seed._replace(pixels=310)]) == {1: 1}
    assert match([seed], [seed._replace(pixels=900), seed]) == {0: 1}


def test_a_given_table_keeps_its_notes_and_resumes(make, folder):
    given = zw.measure_files(folder, order=4, pixel_size=0.5, unit="mm", progress=False)
    centers = given[["center_row", "center_column"]].to_numpy()
    given["note"] = [f"{row:.0f} {column:.0f}" for row, column in centers]
    leaf = given.index[given.note == "70 50"][0]
    labels = zw.batch.read_specimen(given.loc[leaf])[1]
    given.loc[leaf] = zw.batch.with_axis(given.loc[leaf], labels, np.radians(40))
    explorer = make(given)
    explorer.dropped = [key_at(given, "bench2.png", 85, 115)]
    output = folder / "review.csv"
    options = ["--resume", "-o", str(output), "--order=4", "--pixel-size=0.5", "--unit=mm"]

    def resumed(*more):
        output.write_bytes(explorer.file("csv"))
        run = CliRunner().invoke(app, ["measure", str(folder), *options, *more])
        assert run.exit_code == 0, run.output
        return zw.batch.read_table(output)

    assert resumed().note.tolist() == given.note.tolist()[:-1]
    teach_leaves(explorer)
    (folder / "recipe.json").write_bytes(explorer.file("json"))
    table = resumed("--recipe", str(folder / "recipe.json"))
    assert table.note.tolist() == ["70 50", "85 115", "70 50"]
    assert table.axis_degrees[0] == pytest.approx(40) and set(table.unit) == {"mm"}
    assert "does not find: 2." in explorer.frame.remark  # the cards' notes
    assert run_script(explorer.code())["result"].note.tolist() == table.note.tolist()
    explorer.recipe = None
    assert explorer.result.note.tolist() == given.note.tolist()[:-1]


def test_the_current_picture_gives_what_its_upload_gives(make, tmp_path):
    picture = np.full((300, 1500, 3), (0.2, 0.6, 0.4))  # as bright as the objects
    picture[100:200, 200:500] = picture[140:146, 900:912] = 0.7, 0.2, 0.3
    zw.write_image(tmp_path / "wide.png", picture, depth=8)
    explorer = make()
    explorer.load(tmp_path / "wide.png")
    explorer.edits = {key_at(explorer.result, "wide.png", 150, 350): (10.0, 150.0, 350.0)}
    current = explorer.result
    assert current.area.max() == 30000 and explorer.disc.center == pytest.approx((150, 350), abs=9)
    scripted = run_script(explorer.code())["result"]
    # The fingerprint holds the time at which a file was copied.
    pd.testing.assert_frame_equal(scripted.assign(fingerprint=current.fingerprint), current)
    explorer.add("wide.png", (tmp_path / "wide.png").read_bytes())
    pd.testing.assert_frame_equal(explorer.result, current)


def test_a_correction_waits_for_its_own_picture(make):
    explorer = make()
    explorer.load(bench(seed=1))
    corrected = act(explorer, "diameter", "tile0", degrees=20.0).result
    assert_allclose(run_script(explorer.code())["result"].axis_degrees, corrected.axis_degrees)
    assert explorer.numbers["Corrected"] == 1
    explorer.load(bench(seed=1)[::-1])
    assert explorer.numbers["Corrected"] == 0
    explorer.load(bench(seed=1))
    pd.testing.assert_frame_equal(explorer.result, corrected)


def test_only_a_stroke_on_a_picture_under_review_can_be_applied(make):
    explorer = make()
    explorer.load(bench(seed=1))
    assert paint(explorer, "object", ON_LEAF) and explorer.can_apply
    explorer.load(bench(seed=2))
    assert explorer.frame and not explorer.can_apply


def test_a_picture_with_no_object_can_be_opened(make, tmp_path):
    zw.write_image(tmp_path / "blank.png", np.full((30, 40), 0.5))
    explorer = make(tmp_path)
    whole = act(explorer, "action", "tile0", action="open").panels["whole"]
    assert whole.values.shape[:2] == (30, 40) and "no object" in whole.caption


def test_a_deleted_file_spoils_only_its_own_tiles(make, folder):
    given = zw.measure_files(folder, progress=False)
    (folder / "bench1.png").unlink()
    explorer = make(given, sort="file")
    assert "bench1.png" in explorer.frame.panels["tile0"].caption
    assert marks(explorer, Outline, "tile3")[0].lines
    pd.testing.assert_frame_equal(explorer.result, given)


def test_a_removed_upload_comes_back_with_its_correction(make, folder):
    explorer = make(sort="file")
    files = {path.name: path.read_bytes() for path in sorted(folder.iterdir())}
    for name, data in files.items():
        explorer.add(name, data)
    corrected = act(explorer, "diameter", "tile4", degrees=20.0).result
    assert "found again: 1." in act(explorer, "action", "tile4", action="remove").remark
    explorer.add("bench2.png", files["bench2.png"])
    pd.testing.assert_frame_equal(explorer.result, corrected)


def test_drops_in_a_given_table_outlast_a_recipe(make, folder):
    given = zw.batch.drop_rows(zw.measure_files(folder, progress=False), [0, 1])
    explorer = make(given.assign(site=given.file.str[-5].astype(int)))
    teach_leaves(explorer)
    table = explorer.result
    assert table.center_column.round().tolist() == [115, 50, 115]
    assert table.site.tolist() == [1, 2, 2] and table.dropped_objects[0].count("r") == 2


def test_a_recipe_keeps_runner_ups_typed_values_and_zeros_of_a_given_table(make, folder):
    given = zw.measure_files(folder, progress=False).assign(spots=0)
    leaf = given.index[given.center_column.round() == 50][-1]
    row = given.loc[leaf]
    given.loc[leaf] = zw.batch.with_runner_up(row, zw.batch.read_specimen(row)[1])
    given.loc[leaf, "folds"] = 7
    explorer = make(given)
    teach_leaves(explorer)
    table = explorer.result
    assert table.axis_source.tolist() == ["found", "found", "runner-up", "found"]
    assert table.folds[2] == 7 and table.spots.tolist() == [0] * 4


def test_a_table_with_two_rows_for_one_object_is_refused(make, folder):
    given = zw.measure_files(folder, progress=False)
    with pytest.raises(ValueError, match="two rows for object 1"):
        make(pd.concat([given, given]))


def test_an_axis_from_other_settings_keeps_the_rule_for_left_minus_right(make):
    explorer = make()
    explorer.load(np.pad(np.hypot(*np.ogrid[-1:1:41j, -1:1:81j]) < 1, 10).astype(float))
    row = explorer.result.iloc[0]
    explorer.edits = {(row.file, 0, 1): (0.0, row.axis_row + 1.5, row.axis_column)}
    assert explorer.result.axis_row[0] == row.axis_row + 1.5
    assert explorer.result.left_minus_right[0] == pytest.approx(0, abs=5)


def test_dropping_every_object_is_no_failure(make):
    explorer = make()
    explorer.load(np.pad(np.ones((20, 40)), 10))
    act(explorer, "action", "tile0", action="drop")
    assert explorer.numbers == dict.fromkeys(explorer.numbers, 0) | {"Dropped": 1}
    assert run_script(explorer.code())["numbers"] == explorer.numbers


def test_an_axis_is_dragged_in_squashed_pixels_and_kept_in_the_true_shape(make, tmp_path):
    picture = np.pad(np.full((20, 60), 200, np.uint8), 20)
    options = {"imagej": True, "resolution": (1, 0.5), "metadata": {"unit": "um"}}
    tifffile.imwrite(tmp_path / "tall.tif", picture, **options)
    explorer = make(tmp_path)
    frame = act(explorer, "diameter", "tile0", degrees=45.0)
    assert frame.result.axis_degrees[0] == pytest.approx(np.degrees(np.arctan(2)))
    assert frame.panels["tile0"].marks[-1].degrees == pytest.approx(45)


def test_uploads_are_sorted_told_apart_refused_and_removed(make):
    explorer = make(sort="file")
    data = zw.io.encode_image(np.pad(np.ones((20, 40)), 10), ".png")
    for number in (10, 2):
        explorer.add(f"{'herbarium ' * 6}{number}.png", data)
    upload = explorer.children[0].children[0]
    upload._receive(None, {"name": "huge.tif", "size": 10**9, "offset": 0, "token": 1}, [])
    titles = [panel.title for panel in explorer.frame.panels.values()]
    assert titles[:3] == [*(f"{'herbarium ' * 6}{n}.png #1" for n in (2, 10)), "huge.tif"]
    assert "past the limit" in explorer.result.error[2]
    assert act(explorer, "action", "tile2", action="remove").result.error.tolist() == ["", ""]
