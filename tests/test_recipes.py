"""Teaching by strokes, and the file that keeps what was taught."""

import json

import numpy as np
import pytest
from scenes import BLACK, GREEN, WHITE, assert_found, oval, shot, slab

from zwidgets.batch import Recipe, segment_objects, teach

RED, LID, STALK = (210, 50, 60), (75, 85, 80), (190, 215, 165)


def bench(turn=0.0, light=1.0):
    """A plant with thin, pale stalks on a lid, beside a red card: (picture, plant)."""
    leaves, stalks = oval(170, 290, 12), np.zeros_like(oval(0, 0, 1))
    for angle in turn + np.radians([0, 95, 170, 265]):
        down, right, degrees = -np.sin(angle), np.cos(angle), np.degrees(angle)
        leaves |= oval(170 + 70 * down, 290 + 70 * right, 26, 19, degrees)
        stalks |= slab(170 + 28 * down, 290 + 28 * right, 22, 2, degrees)
    layers = (oval(170, 290, 120), LID), (slab(120, 80, 45, 45), RED), (stalks, STALK)
    picture = shot(WHITE, *layers, (leaves, GREEN), camera="phone")
    return (picture * light).clip(0, 255).astype(np.uint8), leaves | stalks


def strokes(*background):
    marks = np.zeros(oval(0, 0, 1).shape, np.uint8)
    for place in background:
        marks[place] = 1
    marks[168:173, 345:378] = 2
    return marks


ON_LID, ON_TABLE, ON_CARD = np.s_[240:245, 220:250], np.s_[300:305, 20:150], np.s_[118:123, 60:100]


@pytest.fixture(scope="module")
def recipe():
    return teach(bench()[0], strokes(ON_LID, ON_TABLE), channel_axis=-1)


@pytest.mark.parametrize(("turn", "light"), [(0, 1), (0.6, 1), (1.1, 0.8), (0.3, 1.15)])
def test_strokes_on_one_picture_find_the_whole_plant_in_others(recipe, turn, light):
    picture, plant = bench(turn, light)
    assert_found(segment_objects(picture, channel_axis=-1, recipe=recipe), [plant])
    assert_found(segment_objects(picture / 255, channel_axis=-1, recipe=recipe), [plant])


def test_a_stroke_that_strays_onto_the_background_does_no_harm():
    picture, plant = bench()
    marks = strokes(ON_LID, ON_TABLE)
    marks[168:173, 378:398] = 2
    taught = teach(picture, marks, channel_axis=-1)
    assert_found(segment_objects(picture, channel_axis=-1, recipe=taught), [plant])


@pytest.mark.parametrize("background", [(), (ON_CARD,)])
def test_the_ground_need_not_be_marked(background):
    leaf = oval(170, 360, 26, 19)
    picture = shot(WHITE, (slab(120, 80, 45, 45), RED), (leaf, GREEN))
    taught = teach(picture, strokes(*background), channel_axis=-1)
    assert_found(segment_objects(picture, channel_axis=-1, recipe=taught), [leaf])


def test_a_grey_recipe_tells_levels_apart():
    leaf = oval(170, 360, 26, 19)
    picture = shot(WHITE, (slab(120, 80, 45, 45), BLACK), (leaf, GREEN))[..., 1]
    assert_found(segment_objects(picture, recipe=teach(picture, strokes(ON_CARD))), [leaf])


@pytest.mark.parametrize(
    ("marks", "message"),
    [
        (np.zeros((5, 5), int), "strokes has shape"),
        (strokes(ON_LID) * 3, "must hold 0"),
        (strokes(ON_LID) % 2, "marks no object"),
        (strokes(np.s_[174:179, 345:378]), "same colours"),
    ],
)
def test_strokes_that_teach_nothing_are_refused(marks, message):
    with pytest.raises(ValueError, match=message):
        teach(bench()[0], marks, channel_axis=-1)


def test_a_colour_recipe_refuses_a_grey_picture(recipe):
    with pytest.raises(ValueError, match="taught on a colour picture, and this is a grey one"):
        segment_objects(bench()[0][..., 0], recipe=recipe)


def test_a_recipe_is_small_json_and_reads_back(recipe, tmp_path):
    for _ in range(2):
        recipe.save(tmp_path / "plants.json")
    assert json.loads((tmp_path / "plants.json").read_text())["version"] == 1
    assert (tmp_path / "plants.json").stat().st_size < 2000
    assert Recipe.load(tmp_path / "plants.json") == recipe


def test_version_1_keeps_opening():
    text = """{"format": "zwidgets recipe", "version": 1, "objects": [[0.24, 0.45, 0.18]],
        "background": [[0.29, 0.33, 0.31], [0.9, 0.9, 0.9]]}"""
    picture, plant = bench()
    for data in text.encode(), text.encode("utf-8-sig"), text.encode("utf-16"):
        assert_found(segment_objects(picture, channel_axis=-1, recipe=Recipe.load(data)), [plant])


def test_saving_spares_another_kind_of_file(recipe, tmp_path):
    (tmp_path / "table.csv").write_text("file,area\n")
    with pytest.raises(FileExistsError, match="not a recipe"):
        recipe.save(tmp_path / "table.csv")
    assert (tmp_path / "table.csv").read_text() == "file,area\n"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2}, "version 2, which is newer"),
        ({"version": "one"}, "damaged: its format version"),
        ({"format": "cellpose"}, "not a zwidgets recipe"),
        ({"objects": []}, "objects must list"),
        ({"objects": [[0.1, "green", 0.3]]}, "objects must list"),
        ({"background": [[0.1, float("nan"), 0.3]]}, "not a finite number"),
        ({"background": [[0.1]]}, "different numbers of channels"),
        (b"", "not JSON"),
        (b'{"format": "zwidgets recipe", "vers', "damaged"),
        (b"\x80\x04\x95 a pickle", "not JSON"),
        (b"[1, 2]", "not a zwidgets recipe"),
    ],
)
def test_a_broken_foreign_or_newer_recipe_names_the_cause(recipe, tmp_path, change, message):
    if isinstance(change, dict):
        change = json.dumps(json.loads(recipe.encode()) | change).encode()
    (tmp_path / "odd.json").write_bytes(change)
    with pytest.raises(ValueError, match=rf"odd\.json.*{message}"):
        Recipe.load(tmp_path / "odd.json")
