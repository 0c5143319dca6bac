"""The kinds of picture that users have, each drawn clean and as a phone would save it."""

import numpy as np
import pytest
from scenes import (
    BLACK,
    BLUE,
    BROWN,
    COLUMNS,
    GREEN,
    GREY,
    ROWS,
    TAN,
    WHITE,
    assert_found,
    blade,
    oval,
    shot,
    slab,
)

import zwidgets as zw
from zwidgets.batch import segment_objects

LEAF, OTHER = blade(130, 200, 120, 45, 20), blade(235, 270, 80, 28, -10)
SEEDS = [
    oval(*place, 13, 10, 40 * n)
    for n, place in enumerate([(90, 190), (130, 280), (170, 150), (190, 230), (240, 250)])
]
TINY = [oval(290, column, 5) for column in range(60, 400, 50)]
CHAIN = [oval(160 + 14 * (n % 2), 70 + 33 * n, 18.5) for n in range(9)]
HEAP = [oval(150 + 31 * i, 150 + 36 * j + 18 * (i % 2), 18.4) for i in range(3) for j in range(3)]
BEANS = [
    oval(100, 150, 30, 17),
    oval(108, 200, 30, 17, 70),
    oval(220, 120, 30, 17, 30),
    oval(200, 330, 30, 17, 100),
]
FRAME = slab(165, 220, 195, 140) & ~slab(165, 220, 190, 135)
TILTED = slab(165, 220, 185, 130, 4) & ~slab(165, 220, 182, 127, 4)
RIM = oval(165, 220, 150) & ~oval(165, 220, 145)
WINGS = oval(130, 150, 70, 45, 150) | oval(130, 290, 70, 45, 30) | oval(200, 175, 45, 32, 40)
WINGS |= oval(200, 265, 45, 32, 140) | oval(170, 220, 60, 10, 90)
ROSETTE = oval(165, 220, 14)
for turn in np.radians(np.arange(10, 360, 72)):
    ROSETTE |= oval(165 - 95 * np.sin(turn), 220 + 95 * np.cos(turn), 36, 25, np.degrees(turn))
    ROSETTE |= slab(165 - 35 * np.sin(turn), 220 + 35 * np.cos(turn), 35, 3, np.degrees(turn))


def each(masks, colour):
    return [(mask, colour) for mask in masks]


def cast(mask, down, right):
    return np.roll(mask, (down, right), (0, 1))


# name: (ground, layers, the objects)
SCENES = {
    "same grey as the card": ((60, 120, 200), [(LEAF, (190, 90, 60))], [LEAF]),
    "green on magenta": ((200, 70, 160), [(LEAF, GREEN)], [LEAF]),
    "white on blue card": (BLUE, [(LEAF, WHITE)], [LEAF]),
    "grey on white": (WHITE, [(LEAF, GREY)], [LEAF]),
    "dark and light on grey": (GREY, [(LEAF, WHITE), (OTHER, BLACK)], [LEAF, OTHER]),
    "pale beside bold": (WHITE, [(LEAF, BLACK), (OTHER, (225, 215, 170))], [LEAF, OTHER]),
    "tiny beside huge": (
        WHITE,
        [(oval(135, 220, 200, 120), GREEN), *each(TINY, BROWN)],
        [oval(135, 220, 200, 120), *TINY],
    ),
    "two seeds beside a leaf": (WHITE, [(LEAF, GREEN), *each(TINY[:2], BROWN)], [LEAF, *TINY[:2]]),
    "pale margin": (
        WHITE,
        [(LEAF, (215, 220, 160)), (blade(130, 200, 100, 33, 20), GREEN)],
        [LEAF],
    ),
    "grey half": (WHITE, [(LEAF, GREEN), (LEAF & (COLUMNS > 215), (150, 150, 146))], [LEAF]),
    "translucent margin": (
        BLACK,
        [(LEAF, (70, 70, 72)), (blade(130, 200, 90, 28, 20), WHITE)],
        [LEAF],
    ),
    "white spots": (
        WHITE,
        [(WINGS, BROWN), (oval(120, 130, 12) | oval(120, 310, 12), WHITE)],
        [WINGS],
    ),
    "shadow": (WHITE, [(cast(LEAF, -12, 10), 0.5), (LEAF, GREEN)], [LEAF]),
    "faint shadow": (WHITE, [(cast(LEAF, 20, 5), 0.8), (LEAF, BROWN)], [LEAF]),
    "shadow on card": (BLUE, [(cast(LEAF, 15, 15), 0.45), (LEAF, TAN)], [LEAF]),
    "shadow of a black thing": (WHITE, [(cast(LEAF, 15, 10), 0.6), (LEAF, BLACK)], [LEAF]),
    "shadows of seeds": (
        WHITE,
        [*each([cast(s, 6, 5) for s in SEEDS], 0.55), *each(SEEDS, BROWN)],
        SEEDS,
    ),
    "frame": (WHITE, [(FRAME, BLACK), *each([LEAF, OTHER], GREEN)], [LEAF, OTHER]),
    "tilted frame": (WHITE, [(TILTED, (30, 50, 160)), (LEAF, GREEN)], [LEAF]),
    "broken frame": (WHITE, [(FRAME & ~oval(28, 200, 12), BLACK), (LEAF, GREEN)], [LEAF]),
    "leaf against a frame": (
        WHITE,
        [(FRAME, BLACK), (oval(160, 109, 80, 40), GREEN)],
        [oval(160, 109, 80, 40)],
    ),
    "frame on the border": (WHITE, [(~slab(164.5, 219.5, 213, 158), BLACK), (LEAF, GREEN)], [LEAF]),
    "rim": (WHITE, [(RIM, GREY), *each(SEEDS, BROWN)], SEEDS),
    "double rim": (
        BLACK,
        [(RIM | oval(165, 220, 138) & ~oval(165, 220, 135), GREY), *each(SEEDS, TAN)],
        SEEDS,
    ),
    "rim cut by the border": (
        WHITE,
        [(oval(165, 220, 180) & ~oval(165, 220, 175), GREY), *each(SEEDS, BROWN)],
        SEEDS,
    ),
    "white dish on cloth": (BLACK, [(oval(165, 220, 145), WHITE), *each(SEEDS, BROWN)], SEEDS),
    "tinted dish": (
        WHITE,
        [(oval(165, 220, 145), (205, 210, 212)), (RIM, GREY), *each(SEEDS, BROWN)],
        SEEDS,
    ),
    "scanner edge on one side": (WHITE, [(COLUMNS > 415, BLACK), (LEAF, GREEN)], [LEAF]),
    "scanner edge on three sides": (
        WHITE,
        [((ROWS > 312) | (COLUMNS > 420) | (COLUMNS < 14), BLACK), (LEAF, GREEN)],
        [LEAF],
    ),
    "wide scanner edges": (WHITE, [((ROWS > 280) | (COLUMNS > 375), BLACK), (LEAF, GREEN)], [LEAF]),
    "wide scanner edge": (WHITE, [(COLUMNS > 370, BLACK), (LEAF, GREEN)], [LEAF]),
    "sheet that lies askew": (BLACK, [(slab(165, 220, 215, 160, 3), WHITE), (LEAF, GREEN)], [LEAF]),
    "sheet on a table": (BROWN, [(slab(165, 220, 170, 125, -6), WHITE), (LEAF, GREEN)], [LEAF]),
    "card on a table": (
        WHITE,
        [(slab(165, 220, 175, 125), BLUE), *each([LEAF, OTHER], GREEN)],
        [LEAF, OTHER],
    ),
    "dark slab with marks": (
        WHITE,
        [(slab(165, 220, 150, 100, 8), GREEN), *each(SEEDS[:3], TAN)],
        [slab(165, 220, 150, 100, 8)],
    ),
    "pale slab with marks": (
        BLACK,
        [(slab(165, 220, 150, 100), TAN), *each(SEEDS[:2], BROWN)],
        [slab(165, 220, 150, 100)],
    ),
    "round specimen with spots": (
        WHITE,
        [(oval(165, 220, 140), (190, 40, 30)), *each(SEEDS, BLACK)],
        [oval(165, 220, 140)],
    ),
    "cropped tightly": (
        WHITE,
        [(oval(164.5, 219.5, 221, 166), GREEN)],
        [oval(164.5, 219.5, 221, 166)],
    ),
    "chain": (BLUE, each(CHAIN, TAN), CHAIN),
    "heap": (WHITE, each(HEAP, BROWN), HEAP),
    "pair": (WHITE, each(CHAIN[:2], BROWN), CHAIN[:2]),
    "large and small seed": (
        WHITE,
        each([oval(160, 180, 34), oval(160, 233, 20)], BROWN),
        [oval(160, 180, 34), oval(160, 233, 20)],
    ),
    "beans": (BLACK, each(BEANS, TAN), BEANS),
    "rosette": (BLACK, [(ROSETTE, GREEN)], [ROSETTE]),
}


@pytest.mark.parametrize("camera", ["clean", "phone"])
@pytest.mark.parametrize("name", SCENES)
def test_the_right_objects_are_found(name, camera):
    ground, layers, objects = SCENES[name]
    assert_found(segment_objects(shot(ground, *layers, camera=camera), channel_axis=-1), objects)


def doubts(tmp_path, ground, *layers):
    """Each row's reasons, from the largest object down."""
    zw.write_image(tmp_path / "shot.png", shot(ground, *layers) / 255, depth=8)
    table = zw.measure_files(tmp_path / "shot.png", progress=False, workers=1)
    return table.sort_values("pixels", ascending=False)["doubt_reason"].tolist()


def test_sure_outlines_are_not_doubted(tmp_path):
    assert doubts(tmp_path, WHITE, *each([LEAF, OTHER], GREEN)) == ["", ""]


@pytest.mark.parametrize(
    ("layers", "reason"),
    [
        ([(slab(270, 90, 45, 20), BLACK)], "likely a frame or label"),
        ([(slab(270, 90, 45, 30) & ~slab(270, 90, 42, 27), BLACK)], "likely a frame or label"),
        ([(oval(270, 90, 7, 5), BROWN)], "likely debris"),
        ([(OTHER, GREEN), (oval(235, 270, 12), WHITE)], "holes were filled"),
        ([(OTHER, (202, 200, 194))], "faint"),
    ],
)
def test_an_unsure_outline_says_why(tmp_path, layers, reason):
    sure, unsure = doubts(tmp_path, WHITE, (LEAF, GREEN), *layers)
    assert sure == ""
    assert reason in unsure


def test_an_edge_that_fades_out_is_weak(tmp_path):
    fading = [
        (LEAF & (x < COLUMNS), np.add(GREEN, np.subtract(WHITE, GREEN) * (x - 120) / 150))
        for x in range(120, 271)
    ]
    assert "weak edge" in doubts(tmp_path, WHITE, (LEAF, GREEN), *fading)[0]


def test_seeds_with_no_neck_between_them_are_a_likely_clump(tmp_path):
    pair = oval(280, 100, 26, 10) | oval(270, 112, 26, 10, 50)
    reasons = doubts(tmp_path, WHITE, *each([*SEEDS, pair], BROWN))
    assert ["likely a clump" in reason for reason in reasons] == [True] + [False] * len(SEEDS)


def test_the_ground_between_branches_is_not_filled():
    twigs = slab(165, 220, 150, 4) | oval(120, 200, 46) & ~oval(120, 200, 40)
    twigs |= slab(230, 150, 80, 4, 60) | slab(230, 300, 80, 4, 110)
    assert_found(segment_objects(shot(WHITE, (twigs, BROWN)), channel_axis=-1), [twigs])


def test_opaque_parts_are_the_objects_whatever_lies_under_the_rest():
    picture = np.dstack([shot(WHITE, (OTHER, BLACK)), 255 * LEAF.astype(np.uint8)])
    assert np.array_equal(segment_objects(picture, channel_axis=-1), LEAF)


def test_depth_and_layout_change_nothing():
    picture = shot(BLUE, (LEAF, GREEN), *each(TINY, TAN), camera="phone")
    expected = segment_objects(picture, channel_axis=-1)
    assert expected.max() == 1 + len(TINY)
    for same in picture / 255, picture.astype(">u2") * 257, picture.astype(np.float32):
        assert np.array_equal(segment_objects(same, channel_axis=-1), expected)
    assert np.array_equal(
        segment_objects(np.moveaxis(picture, 2, 0).copy(), channel_axis=0), expected
    )


def test_a_large_picture_is_outlined_at_its_own_pixels():
    y, x = np.ogrid[:2001, :2503]
    inside = np.hypot((y - 900.3) / 610, (x - 1300.6) / 870) < 1
    picture = np.where(inside[..., None], np.uint8(GREEN), np.uint8(BLUE))
    assert np.array_equal(segment_objects(picture, channel_axis=-1), inside)


def test_tiny_objects_in_a_large_picture_are_all_found():
    y, x = np.ogrid[:2000, :2400]
    inside = np.hypot(y % 20 - 9, x % 20 - 9) < 4.5
    inside &= (y > 200) & (y < 800) & (x > 200) & (x < 1200)
    labels = segment_objects(np.uint8(30 + 150 * inside))
    assert labels.max() == 30 * 50
    assert np.array_equal(labels > 0, inside)


@pytest.mark.parametrize(
    "name",
    ["same grey as the card", "frame on the border", "tilted frame", "shadow", "wide scanner edge"],
)
def test_the_disc_and_the_axis_are_those_of_the_segmented_object(name):
    ground, layers, _ = SCENES[name]
    picture = shot(ground, *layers)
    row = zw.measure_regions(segment_objects(picture, channel_axis=-1)).iloc[0]
    disc = zw.Disc.around(picture, channel_axis=-1)
    assert disc.center == pytest.approx((row["center_row"], row["center_column"]), abs=0.5)
    assert disc.radius == pytest.approx(row["radius"], abs=2)
    axis = zw.symmetry_axis(picture, channel_axis=-1, prefer="long")
    assert np.degrees(axis.angle) == pytest.approx(20, abs=0.3)


def test_the_soft_edge_of_a_large_shadow_does_not_part_the_ground():
    light = 0.72 + 0.25 * np.tanh((COLUMNS - 200) / 16)
    picture = shot(WHITE, (LEAF, BLACK)) * light[..., None]
    assert_found(segment_objects(picture, channel_axis=-1), [LEAF])


def test_a_pale_bump_is_left_off_a_seed_but_a_stalk_is_not():
    seed, pale = oval(165, 150, 40), (228, 205, 190)
    bump, stalk = slab(165, 195, 9, 12), slab(165, 230, 45, 6)
    assert_found(
        segment_objects(shot(WHITE, (bump, pale), (seed, BROWN)), channel_axis=-1), [seed], 0.02
    )
    labels = segment_objects(shot(WHITE, (stalk, pale), (seed, BROWN)), channel_axis=-1)
    assert_found(labels, [seed | stalk])


def test_many_tiny_pale_seeds_are_not_dust():
    seeds = [oval(row, column, 2.6) for row in range(150, 300, 25) for column in range(60, 400, 40)]
    picture = shot(WHITE, (oval(70, 220, 45), BLACK), *each(seeds, (170, 168, 165)))[..., 1]
    assert segment_objects(picture).max() == 1 + len(seeds)
