import naive_symmetry as slow
import numpy as np
import pytest
from file_bytes import as_jpeg
from naive_symmetry import blobs, degrees_apart, texture
from scipy import stats
from scipy.ndimage import gaussian_filter, zoom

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


def check_calibration(images, angle, **options):
    """Of about 24 runs, 90% get answers, and few enough are wrong for the 5% level."""
    p_values = [zw.symmetry_test(image, **options).p_value for image in images]
    axes = [zw.symmetry_axis(image, **options) for image in images]
    scores = [(axis.angle - angle) / axis.angle_stderr for axis in axes if not axis.caveat]
    assert max(p_values.count(None), len(images) - len(scores)) <= 2
    assert sum(p < 0.05 for p in p_values if p is not None) <= 3
    assert 0.3 < np.sqrt(np.mean(np.square(scores))) < 1.3


@pytest.mark.parametrize("blur", [0.6, 1, 1.5])
def test_blurred_noise_is_allowed_for(blur):
    noise = gaussian_filter(noisy(np.zeros((64, 64)), 1, 24), blur, axes=(1, 2))
    check_calibration(blobs() + 0.03 * noise / noise.std(), 0.6)


def with_smooth_noise(picture, blur, count):
    noise = gaussian_filter(noisy(np.zeros(picture.shape[:2]), 1, count), blur, axes=(1, 2))
    noise = 0.02 * noise / noise.std()
    return picture + (noise if picture.ndim == 2 else noise[..., None])


@pytest.mark.parametrize(("blur", "white"), [(3, 0), (5, 0), (8, 0), (3, 0.02)])
def test_smooth_noise_among_sharp_detail_is_allowed_for(blur, white):
    images = with_smooth_noise(zw.samples.butterfly(112, angle=1.1), blur, 24)
    images += noisy(np.zeros((112, 112)), white, 24, seed=1)
    assert sum(zw.symmetry_test(image).p_value < 0.05 for image in images) <= 3
    intervals = [zw.symmetry_axis(image).interval for image in images]
    assert sum(low < 1.1 < high for low, high in intervals) >= 19


def test_smooth_noise_is_allowed_for_in_colour_and_about_a_hole():
    images = with_smooth_noise(zw.samples.butterfly(96, angle=1.1, color=True), 4, 12)
    images += noisy(np.zeros((96, 96, 3)), 0.01, 12, seed=1)
    options = {"mask": ~zw.Disc((30, 40), 7).mask((96, 96)), "channel_axis": -1}
    assert sum(zw.symmetry_test(image, **options).p_value < 0.05 for image in images) <= 2


def test_matching_detail_shows_that_strong_smooth_noise_is_no_texture():
    half = noisy(np.zeros((64, 128)), 0.2, 1, seed=1)[0]
    for image in with_smooth_noise(np.vstack([half, half[::-1]]), 3, 6):
        p_value = zw.symmetry_test(image, disc=zw.Disc.inscribed((128, 128)), axis=0.0).p_value
        assert p_value is None or p_value > 0.001


def test_a_blemish_is_not_taken_for_smooth_noise():
    picture = zw.samples.butterfly(112, angle=1.1)
    picture[38:48, 70:80] += 0.4
    for image in with_smooth_noise(picture, 3, 6):
        assert zw.symmetry_test(image).p_value < 1e-3
    for image in with_smooth_noise(blobs(size=128, extra=0.3), 1, 6):
        assert zw.symmetry_test(image).p_value < 1e-3


def test_uneven_light_is_not_taken_for_smooth_noise():
    x, y = zw.Disc.inscribed((96, 96)).coordinates((96, 96))
    for image in noisy(texture(0.6, 96) + 0.05 * np.sin(3 * x + 1) * np.cos(2 * y), 0.02, 6):
        assert zw.symmetry_test(image).p_value < 1e-3


def enlarged_masks(extra, factor, order, count):
    masks = (1.0 * (blobs(angle, extra=extra) > 0.3) for angle in np.linspace(0.1, 3, count))
    return [zoom(mask, factor, order=order, mode="nearest", grid_mode=True) for mask in masks]


@pytest.mark.parametrize(("factor", "order"), [(2, 1), (2, 3), (3, 0)])
def test_the_steps_of_an_enlarged_drawing_are_not_asymmetry(factor, order):
    p_values = [zw.symmetry_test(each).p_value for each in enlarged_masks(0, factor, order, 20)]
    assert sum(p < 0.05 for p in p_values) <= 3
    for image in enlarged_masks(0.4, factor, order, 5):
        assert zw.symmetry_test(image).p_value < 0.01


def test_the_interval_allows_for_the_steps_of_an_enlarged_drawing():
    axes = [zw.symmetry_axis(each) for each in enlarged_masks(0, 2, 3, 20)]
    pairs = zip(axes, np.linspace(0.1, 3, 20), strict=True)
    assert sum(axis.interval[0] < angle < axis.interval[1] for axis, angle in pairs) >= 17


def test_a_smooth_picture_with_repeated_pixels_is_not_rejected():
    assert zw.symmetry_test(blobs().repeat(2, 0).repeat(2, 1)).p_value > 0.05


@pytest.mark.parametrize(("color", "quality"), [(False, 80), (True, 90), (True, 50)])
def test_compression_is_allowed_for(color, quality):
    leaf = 0.2 + 0.6 * zw.samples.leaf(80, angle=1.1, color=color)
    images = [as_jpeg(image, quality) for image in noisy(leaf, 0.03, 24)]
    check_calibration(images, 1.1, channel_axis=-1 if color else None)


def test_a_blemish_in_a_jpeg_is_not_taken_for_its_noise():
    picture = 0.2 + 0.6 * zw.samples.butterfly(128, angle=1.1, color=True)
    picture[44:52, 80:88] += 0.2
    for image in noisy(picture, 0.02, 4):
        assert zw.symmetry_test(as_jpeg(image, 85), channel_axis=-1).p_value < 1e-3


def test_a_torn_object_fails_about_its_true_axis():
    torn = noisy(0.2 + 0.6 * zw.samples.damaged_butterfly(128), 0.02, 1)[0]
    result = zw.symmetry_test(as_jpeg(torn, 85))
    assert result.p_value < 1e-6
    assert degrees_apart(result.axis.angle, np.pi / 2) < 3


@pytest.mark.parametrize("name", ["astronaut", "cat", "coins"])
@pytest.mark.parametrize("size", [64, 128, 160, 200])
def test_an_irregular_photograph_never_passes_as_noisy(name, size):
    result = zw.symmetry_test(as_jpeg(zw.samples.load(name, size), 85))
    assert "correlated" in result.caveat if result.p_value is None else result.p_value < 0.01
    assert result.p_value is not None or size == 64


def test_a_smooth_picture_without_noise_is_not_rejected():
    assert zw.symmetry_test(blobs(128)).p_value > 0.5


def test_the_index_is_corrected_for_enlarged_noise():
    for image in noisy(zw.samples.butterfly(64, angle=1.1), 0.15, 4):
        axis = zw.symmetry_axis(zoom(image, 3))
        assert axis.asymmetry < 0.05 < 0.09 < 1 - axis.score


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


@pytest.mark.parametrize("noise", [0.0, 0.1, 0.5, 2.0])
@pytest.mark.parametrize("draw", [zw.samples.butterfly, zw.samples.damaged_butterfly])
def test_a_reduced_crop_does_not_take_noise_for_asymmetry(draw, noise):
    image = draw(200) + gaussian_filter(noisy(np.zeros((200, 200)), noise, 1)[0], 0.7)
    axis = zw.symmetry_axis(image, disc=zw.Disc.inscribed((200, 200)), method="windowed")
    for limit in 0.04, 0.2:
        assert axis._precision.exceeds(limit) == (axis.asymmetry > limit)
