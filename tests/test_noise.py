import numpy as np
import pytest
from file_bytes import as_jpeg
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft, ndimage
from skimage import data

import zwidgets as zw
from zwidgets.kernels.jit import as_input
from zwidgets.kernels.pixels.second_differences import variance_of_known
from zwidgets.noise import estimate_noise, noise_differences
from zwidgets.noise.bands import FREQUENCIES, patches_by_scale, responses
from zwidgets.noise.low_orders import flat_parts

both_bases = pytest.mark.parametrize("basis", ["legendre", "zernike"])


def white(shape, level=1.0, seed=0):
    return np.random.default_rng(seed).normal(0, level, shape)


def enlarged(picture, factor, order):
    return ndimage.zoom(picture, factor, order=order, mode="reflect", grid_mode=True)


def with_correlated_noise(kind):
    """(truth, noisy picture)."""
    if kind == "blurred":
        truth, grain = zw.samples.camera(96), ndimage.gaussian_filter(white((96, 96)), 1)
        return truth, truth + 0.2 * grain / grain.std()
    if kind == "compressed":
        truth = 0.3 + 0.4 * ndimage.gaussian_filter(zw.samples.camera(160), 3)
        return truth, as_jpeg(truth + white(truth.shape, 0.05), 50)
    if kind == "lightly compressed":
        truth = 0.4 + 0.2 * zw.samples.coffee(128)
        return truth, as_jpeg(truth + white(truth.shape, 0.08), 50)
    factor, order = {"linear": (3, 1), "cubic": (2, 3), "repeated": (3, 0)}[kind]
    small = zw.samples.camera(40)
    return enlarged(small, factor, order), enlarged(small + white((40, 40), 0.35), factor, order)


KINDS = pytest.mark.parametrize(
    "kind", ["blurred", "compressed", "lightly compressed", "linear", "cubic", "repeated"]
)


def test_differences_match_numpy():
    picture = white((9, 12))
    found = noise_differences(picture)
    both = np.diff(np.diff(picture, 2, axis=0), 2, axis=1) / 6
    along = np.diff(picture, 2, axis=0)[:, 1:-1], np.diff(picture, 2, axis=1)[1:-1]
    np.testing.assert_allclose(found.values, both.ravel())
    steps = np.diff(picture, axis=0)[:-1, 1:-1], np.diff(picture, axis=1)[1:-1, :-1]
    assert found[1:] == pytest.approx(
        (70, np.mean(np.square(along)) / 6, np.mean(np.square(steps)) / 2)
    )


def test_patches_are_the_cosine_transforms_of_the_windows_that_vary():
    channels = white((3, 40, 46))
    channels[:, :10, :12], channels[1, 30, 30] = 2, np.nan
    opponents = np.array([[1, 1, 1], [1, 0, -1], [1, -2, 1]]) / np.sqrt([[3], [2], [6]])
    for scale, found in zip((1, 2), patches_by_scale(channels), strict=True):
        small = channels.reshape(3, 40 // scale, scale, -1, scale).mean(axis=(2, 4))
        step = 3 if scale == 1 else 1
        windows = sliding_window_view(small, (8, 8), (1, 2))[:, ::step, ::step].reshape(3, -1, 8, 8)
        windows = windows[:, np.ptp(windows, axis=(0, 2, 3)) > 0]
        cosines = scale * fft.dctn(np.tensordot(opponents, windows, 1), axes=(2, 3), norm="ortho")
        for patches, expected in zip(found, cosines, strict=True):
            np.testing.assert_allclose(patches.cosines, expected.reshape(-1, 64), atol=1e-12)
            coarsest = np.isin(np.sum(np.indices((8, 8)) ** 2, axis=0), [4, 5])
            assert patches.powers(1)[-1] == pytest.approx(np.mean(expected[:, coarsest] ** 2))


def test_bands_measure_the_spectrum_that_their_responses_predict():
    def spectrum(frequencies):
        return 0.02 + np.exp(-(frequencies**2))

    waves = 2 * np.pi * fft.fftfreq(512)
    gains = np.sqrt(spectrum(np.hypot(waves, waves[:, None])))
    picture = fft.ifft2(fft.fft2(white((512, 512))) * gains).real
    powers = np.concatenate([scale[0].powers(1) for scale in patches_by_scale([picture])])
    frequencies = np.geomspace(0.01, 4.4, 60)
    assert len(powers) == len(FREQUENCIES)
    np.testing.assert_allclose(powers, spectrum(frequencies) @ responses(frequencies), rtol=0.25)


@pytest.mark.parametrize("scale", [1e-100, 1, 1e100])
def test_correlated_noise_is_found_at_any_scale(scale):
    truth, noisy = with_correlated_noise("linear")
    noise = estimate_noise([noisy * scale])
    assert noise.level / scale == pytest.approx(np.std(noisy - truth), rel=0.2)
    coarse, fine = noise.in_waves(np.array([[0.05], [3.0]])) / scale**2
    assert 0.6 < coarse / (3 * 0.35) ** 2 < 2
    assert fine < 0.01 * coarse


def test_noise_in_the_hues_of_a_jpeg_is_found_under_white_noise_in_its_brightness():
    truth = 0.3 + 0.4 * ndimage.gaussian_filter(zw.samples.coffee(192, color=True), (4, 4, 0))
    noise = estimate_noise(np.moveaxis(as_jpeg(truth + white(truth.shape, 0.1), 90), -1, 0))
    coarse, fine = noise.in_waves(np.array([[0.05], [3.0]]))
    assert coarse == pytest.approx(0.1**2, rel=0.35)
    assert fine < 0.6 * coarse


@pytest.mark.parametrize("level", [0, 0.02, 0.2])
@pytest.mark.parametrize("name", ["grass", "gravel", "brick"])
def test_texture_is_not_taken_for_correlated_noise(name, level):
    whole = getattr(data, name)() / 255
    for picture in whole, whole[:200, :200], whole.reshape(128, 4, 128, 4).mean(axis=(1, 3)):
        picture = picture + white(picture.shape, level)
        assert estimate_noise([picture]).total_variance < 1.2 * level**2 + 0.2 * whole.var()


@both_bases
def test_fine_texture_is_not_smoothed_away_as_white_noise(basis):
    truth = data.grass().reshape(128, 4, 128, 4).mean(axis=(1, 3)) / 255
    noisy = truth + white(truth.shape, 0.02)
    assert zw.select_order(noisy, basis=basis, truth=truth).regrets["sure"] < 1.5


@both_bases
@KINDS
def test_the_order_suits_correlated_noise(kind, basis):
    truth, noisy = with_correlated_noise(kind)
    assert zw.select_order(noisy, basis=basis, truth=truth).regrets["sure"] < 1.35


@KINDS
def test_the_penalty_suits_correlated_noise(kind):
    truth, noisy = with_correlated_noise(kind)
    fitted = zw.fit(noisy, 50)
    path = zw.penalty_path(fitted, fitted.penalty.alpha * np.logspace(-1, 2, 7), truth=truth)
    assert path.error[2] < 1.1 * path.error.min()
    assert fitted.noise == pytest.approx(np.std(noisy - truth), rel=0.25)


def test_the_edges_of_a_drawing_are_not_taken_for_correlated_noise():
    drawing = np.zeros((72, 96))
    drawing[8:62, 14:25] = drawing[8:19, 14:60] = drawing[30:40, 14:46] = drawing[45:60, 60:85] = 1
    assert flat_parts(drawing).is_white
    assert zw.symmetry_test(drawing, disc=zw.Disc((33.7, 39.6), 55)).p_value < 0.01
    grain = ndimage.gaussian_filter(white(drawing.shape), 1)
    assert not flat_parts(drawing * (1 + grain)).is_white


@pytest.mark.parametrize("level", [0, 1e8])
@pytest.mark.parametrize("missing", [0, 0.7])
def test_the_variance_of_known_pixels(level, missing):
    rng = np.random.default_rng(0)
    picture = np.where(rng.random((37, 21)) < missing, np.nan, rng.normal(level, 2, (37, 21)))
    assert variance_of_known(as_input(picture)) == pytest.approx(np.nanvar(picture), rel=1e-10)
