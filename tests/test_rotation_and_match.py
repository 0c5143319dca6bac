import naive_symmetry as slow
import numpy as np
import pytest
from naive_symmetry import degrees_apart, egg, hook, outline

import zwidgets as zw
from zwidgets.symmetry.rotation import best_folds

DISC = zw.Disc((47.3, 66.8), 40)


def flower(folds, twist=0.0):
    return outline(
        lambda phi: 24 + 5 * np.cos(folds * phi) + twist * np.sin(2 * folds * phi), angle=0.3
    )


@pytest.mark.parametrize("folds", [2, 3, 4, 5, 6, 8, 12])
@pytest.mark.parametrize("noise", [0, 0.2])
def test_best_number_of_folds(folds, noise):
    image = flower(folds) + np.random.default_rng(0).normal(0, noise, (100, 120))
    result = zw.rotational_symmetry(image)
    assert (result.folds, result.group) == (folds, f"D{folds}")
    assert result.asymmetry < 0.01 + noise / 4
    assert result.disc.center == pytest.approx(DISC.center, abs=0.02 + noise)
    assert degrees_apart(result.mirror.angle, 0.3, 180 / folds) < 0.1 + 4 * noise


def test_groups_of_other_shapes():
    nearly_square = np.pad(np.ones((40, 44)), 20)
    shapes = flower(4, twist=3), outline(egg), outline(hook), outline(lambda phi: 25), nearly_square
    assert [zw.rotational_symmetry(s).group for s in shapes] == ["C4", "D1", "C1", "round", "D2"]
    assert zw.rotational_symmetry(np.ones((20, 20))).is_round
    assert zw.rotational_symmetry(np.random.default_rng(0).normal(size=(64, 64))).folds == 1


def test_indices_are_distances_to_the_average_over_turns():
    image = slow.blobs()
    disc = zw.Disc.inscribed(image.shape)
    moments = slow.windowed_moments(image, disc, 12)
    result = zw.rotational_symmetry(image, order=12, disc=disc, max_folds=5)
    expected = {}
    for k in range(2, 6):
        mean = np.mean([moments.rotated(2 * np.pi * i / k).values for i in range(k)], axis=0)
        expected[k] = np.linalg.norm(moments.values - mean) / np.linalg.norm(moments.values)
    assert result.indices == pytest.approx(expected, rel=1e-5)
    for most in range(2, 6):  # no k fits, so the lowest index is given
        lowest = best_folds(moments.values[None], 12, np.array([disc.radius]), most)[1]
        assert lowest == pytest.approx([min(expected[k] for k in range(2, most + 1))])


@pytest.mark.parametrize("mask", [None, ~zw.Disc((35, 75), 10).mask((100, 120))])
def test_indices_are_corrected_for_noise(mask):
    clean = outline(lambda phi: 24 + 5 * np.cos(3 * phi) + 1.5 * np.cos(2 * phi))
    noisy = clean + np.random.default_rng(0).normal(0, 0.5, (8, *clean.shape))
    results = [
        zw.rotational_symmetry(i, order=14, disc=DISC, mask=mask, max_folds=3)
        for i in (clean, *noisy)
    ]
    truth, *indices = (result.indices[3] for result in results)
    assert np.mean(indices) == pytest.approx(truth, abs=0.015)


def test_folds_with_a_hole():
    mask = ~zw.Disc((30, 75), 10).mask((100, 120))
    result = zw.rotational_symmetry(flower(5) * mask, mask=mask)
    assert result.group == "D5"
    assert result.disc.center == pytest.approx(DISC.center, abs=0.1)


def test_folds_of_many_objects_at_once():
    shapes = [flower(6), flower(3), outline(hook), outline(lambda phi: 25), np.zeros((100, 120))]
    values = zw.zernike_moments(shapes, 12, disc=DISC).values
    assert best_folds(values, 12, np.full(5, 40), 8)[0].tolist() == [6, 3, 1, 1, 1]


@pytest.mark.parametrize("angle", [0.0, 1.0, 3.5, 6.0])
@pytest.mark.parametrize("hand", [1, -1])
def test_match_recovers_the_move(angle, hand):
    a, center = outline(hook), (70.2, 61.5)
    b = outline(lambda phi: 1.4 * hook(hand * phi), (150, 130), center, angle)
    result = zw.match(a, b)
    assert result.reflected == (hand < 0)
    assert degrees_apart(result.angle * (2 if hand < 0 else 1), angle, 360) < 0.1
    assert result.scale == pytest.approx(1.4, abs=0.005)
    assert result.transform(DISC.center) == pytest.approx(center, abs=0.1)
    assert result.distance < 0.01 < 0.1 < result.other_distance
    assert result.is_distinct
    assert result.aligned.shape == b.shape
    assert np.nanmean(np.abs(result.difference)) < 0.015


def test_difference_shows_the_blemish():
    a, b = outline(hook), outline(lambda phi: hook(-phi), angle=2.0)
    b[44:48, 60:64] -= 0.5
    result = zw.match(a, b)
    a[:] = b[:] = 0
    assert np.array_equal(np.argwhere(result.difference < -0.3).mean(axis=0), [45.5, 61.5])


def test_symmetric_objects_are_turned_unless_a_mirror_is_asked_for():
    a, b = outline(egg, angle=0.2), outline(egg, angle=1.4)
    turned, mirrored = zw.match(a, b), zw.match(a, b, reflect=True)
    assert (turned.reflected, turned.angle) == (False, pytest.approx(1.2, abs=0.002))
    assert (mirrored.reflected, mirrored.angle) == (True, pytest.approx(0.8, abs=0.002))


def test_match_keeps_given_discs_and_colour():
    a = np.stack([outline(hook), outline(egg)], axis=-1)
    b = np.stack([outline(hook, angle=1), outline(egg, angle=1)], axis=-1)
    result = zw.match(a, 2 * b + 1, disc_a=DISC, disc_b=DISC, channel_axis=-1)
    assert (result.disc_a, result.disc_b, result.difference.shape) == (DISC, DISC, a.shape)
    assert result.angle == pytest.approx(1, abs=0.002)
    assert result.distance < 0.01


def test_round_and_unrelated_pictures_prefer_no_angle():
    noise = np.random.default_rng(0).normal(size=(2, 64, 64))
    assert not zw.match(*noise).is_distinct
    assert not zw.match(outline(lambda phi: 25), outline(lambda phi: 20)).is_distinct
    assert not zw.match(np.ones((20, 20)), outline(hook)).is_distinct
