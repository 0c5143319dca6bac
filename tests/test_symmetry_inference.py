import naive_symmetry as slow
import numpy as np
import pytest
from naive_symmetry import blobs, degrees_apart, texture
from scipy import stats
from scipy.ndimage import gaussian_filter

import zwidgets as zw
from zwidgets.symmetry.axis import Axis

DISC = zw.Disc.inscribed((64, 64))
HOLE = ~zw.Disc((18, 30), 9).mask((64, 64))


def noisy(picture, level, count, seed=0):
    return picture + np.random.default_rng(seed).normal(0, level, (count, *picture.shape))


def test_statistic_matches_the_dense_formula():
    image = noisy(blobs(), 0.2, 1)[0]
    result = zw.symmetry_test(image, order=8, disc=DISC, axis=0.6, refine=False)
    weighted = slow.functions((64, 64), DISC, 8) * slow.window((64, 64), DISC).reshape(-1, 1)
    rows = (weighted @ slow.mirror_bases(8, 0.6)[1]).T
    part = rows @ (image - np.average(image, weights=slow.window((64, 64), DISC))).ravel()
    covariance = rows @ rows.T
    expected = part @ np.linalg.pinv(covariance, rtol=0.1) @ part / result.noise**2
    dof = np.linalg.matrix_rank(covariance, rtol=0.1)
    assert (result.statistic, result.dof) == (pytest.approx(expected, rel=1e-3), dof)
    assert result.p_value == pytest.approx(
        stats.f.sf(result.statistic / dof, dof, result.noise_dof)
    )
    assert result.noise == pytest.approx(0.2, rel=0.07)


def test_standard_errors_describe_the_scatter():
    for options in {"disc": DISC}, {"disc": DISC, "refine": True}:
        axes = [zw.symmetry_axis(image, order=10, **options) for image in noisy(blobs(), 0.2, 150)]
        scores = [(axis.angle - 0.6) / axis.angle_stderr for axis in axes if not axis.caveat]
        assert len(scores) > 145
        assert np.std(scores) == pytest.approx(1, abs=0.15)
    assert axes[0].interval == pytest.approx(
        axes[0].angle + np.array([-1.96, 1.96]) * axes[0].angle_stderr, abs=1e-6
    )


@pytest.mark.parametrize(("level", "degrees"), [(0.05, 0.118), (0.2, 0.476), (0.5, 1.24)])
def test_standard_error_has_its_theoretical_size(level, degrees):
    axes = [zw.symmetry_axis(image, order=10, disc=DISC) for image in noisy(blobs(), level, 25)]
    errors = [axis.angle_stderr for axis in axes if not axis.caveat]
    assert np.degrees(np.median(errors)) == pytest.approx(degrees, rel=0.07)


@pytest.mark.parametrize(
    ("picture", "options", "count"),
    [
        (blobs(), {}, 120),
        (blobs(offset=0.5), {"disc": DISC}, 120),
        (blobs(offset=0.5), {"axis": Axis(0.6, DISC, 0.0)}, 80),
        (blobs(), {"disc": DISC, "mask": HOLE}, 50),
    ],
)
def test_p_values_are_uniform_under_symmetry(picture, options, count):
    values = [zw.symmetry_test(image, **options).p_value for image in noisy(picture, 0.1, count)]
    assert stats.kstest([p for p in values if p is not None], "uniform").pvalue > 0.01
    assert values.count(None) <= 2


def test_texture_is_not_taken_for_asymmetry():
    results = [zw.symmetry_test(image) for image in noisy(texture(0.6, 64), 0.05, 40)]
    assert sum(result.p_value < 0.05 for result in results) <= 4


@pytest.mark.parametrize("order", [20, 40])
def test_the_grid_is_not_taken_for_asymmetry_at_high_orders(order):
    results = [zw.symmetry_test(image, order=order) for image in noisy(blobs(), 0.003, 4)]
    assert np.mean([result.statistic / result.dof for result in results]) < 1.2


def test_asymmetry_is_found_and_lowers_the_strength():
    results = [zw.symmetry_test(image) for image in noisy(blobs(extra=0.3), 0.1, 10)]
    assert max(result.p_value for result in results) < 1e-6
    assert max(result.strength for result in results) < 0.25
    assert zw.symmetry_test(noisy(blobs(), 0.1, 1)[0]).strength > 0.6
    assert zw.symmetry_test(zw.samples.camera(64)).p_value < 1e-6
    wrong = zw.symmetry_test(noisy(blobs(), 0.1, 1)[0], axis=0.65)
    assert wrong.p_value < 1e-6
    assert wrong.axis.angle == 0.65


@pytest.mark.parametrize("blur", [0.6, 1, 3])
def test_correlated_noise_gets_no_verdict(blur):
    for noise in gaussian_filter(noisy(np.zeros((64, 64)), 1, 6), blur, axes=(1, 2)):
        image = blobs() + 0.05 * noise / noise.std()
        test, axis = zw.symmetry_test(image), zw.symmetry_axis(image)
        assert (test.p_value, test.strength, axis.interval) == (None, None, None)
        assert "correlated" in test.caveat
        assert "correlated" in axis.caveat


def test_a_misplaced_disc_gets_no_interval():
    image = noisy(blobs(offset=0.5), 0.05, 1)[0]
    assert "refine=True" in zw.symmetry_axis(image, disc=DISC).caveat
    assert zw.symmetry_axis(image, disc=DISC, refine=True).interval is not None


def test_a_weak_signal_gets_no_verdict():
    for image in noisy(blobs(), 2.0, 10):
        assert zw.symmetry_axis(image).angle_stderr is None
        assert "too weak" in zw.symmetry_test(image).caveat


def test_grey_stored_as_colour_is_not_three_times_the_evidence():
    image = noisy(blobs(), 0.1, 1)[0]
    colour = np.dstack([image] * 3)
    assert zw.symmetry_test(colour, disc=DISC, channel_axis=-1).p_value == pytest.approx(
        zw.symmetry_test(image, disc=DISC).p_value, rel=1e-3
    )
    axis = zw.symmetry_axis(colour, disc=DISC, channel_axis=-1)
    assert axis.angle_stderr == pytest.approx(zw.symmetry_axis(image, disc=DISC).angle_stderr)
    assert degrees_apart(axis.angle, 0.6) < 1


def test_independent_channels_add_degrees_of_freedom():
    result = zw.symmetry_test(noisy(blobs(), 0.1, 3), disc=DISC, channel_axis=0)
    single = zw.symmetry_test(noisy(blobs(), 0.1, 1)[0], disc=DISC)
    assert result.dof + 2 == 3 * (single.dof + 2)
    assert result.p_value > 0.01
