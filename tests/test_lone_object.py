"""One thing on a plain ground is outlined without the segmenter, and as the segmenter would."""

import numpy as np
import pytest
from scenes import BLACK, BLUE, BROWN, GREEN, TAN, WHITE, blade, oval, shot, slab

import zwidgets as zw
from zwidgets.objects import main_object
from zwidgets.objects.lone_object import lone_outline
from zwidgets.objects.overview import overview_of

LEAF, RING = blade(160, 220, 120, 50, 25), oval(165, 220, 150) & ~oval(165, 220, 144)


def outline_of(picture):
    return lone_outline(overview_of(np.moveaxis(np.atleast_3d(picture), 2, 0), None, 1))


def noisy(picture, level):
    return picture + np.random.default_rng(0).normal(0, level, picture.shape)


ALONE = {
    "butterfly": noisy(zw.samples.butterfly(64, angle=1.0), 0.02),
    "noisy butterfly": noisy(zw.samples.butterfly(200, angle=2.0), 0.05),
    "dark letter": 1 - zw.samples.letter("A", 48, angle=0.4),
    "leaf on white": shot(WHITE, (LEAF, GREEN)),
    "leaf under a lamp": shot(WHITE, (LEAF, GREEN), camera="phone"),
    "leaf on black": shot(BLACK, (LEAF, TAN)),
}
IN_COMPANY = {
    "two things": shot(WHITE, (LEAF, GREEN), (oval(280, 380, 20), BROWN)),
    "a paler thing": shot(BLACK, (LEAF, (40, 70, 40)), (slab(300, 330, 60, 8), WHITE)),
    "a sheet": shot(BLACK, (slab(165, 220, 180, 130), WHITE), (LEAF, GREEN)),
    "a rim that it touches": shot(BLACK, (RING, WHITE), (oval(165, 300, 68, 30), TAN)),
    "a scanner's edge": shot(WHITE, (slab(5, 220, 200, 3), BLUE), (oval(60, 220, 55), BLUE)),
    "a shadow": shot(WHITE, (blade(175, 235, 120, 50, 25), 0.6), (LEAF, GREEN)),
    "a photograph": zw.samples.camera(128),
    "nothing": noisy(np.zeros((64, 64)), 1),
}


@pytest.mark.parametrize("name", ALONE)
def test_the_disc_is_the_segmenters(name, monkeypatch):
    picture = ALONE[name]
    options = {"channel_axis": -1} if picture.ndim == 3 else {}
    assert outline_of(picture) is not None
    disc = zw.Disc.around(picture, **options)
    monkeypatch.setattr(main_object, "lone_outline", lambda overview: None)
    expected = zw.Disc.around(picture, **options)
    assert disc.center == pytest.approx(expected.center, abs=0.05)
    assert disc.radius == pytest.approx(expected.radius, rel=0.01)


@pytest.mark.parametrize("name", IN_COMPANY)
def test_anything_more_is_left_to_the_segmenter(name):
    assert outline_of(IN_COMPANY[name]) is None
