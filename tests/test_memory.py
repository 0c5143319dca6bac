"""Large pictures go in bands: the results are the same, and few copies are held."""

import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose
from typer.testing import CliRunner

import zwidgets as zw
from zwidgets.cli import app
from zwidgets.solver import blur, model, problem

BYTES_PER_PIXEL = 55
SMALL = np.uint8(230 * zw.samples.butterfly(200, angle=1.2, color=True))
SMALL += np.random.default_rng(0).integers(0, 20, SMALL.shape, np.uint8)


def enlarged(factor):
    return SMALL.repeat(factor, axis=0).repeat(factor, axis=1)


def bytes_per_pixel(prepare):
    """The peak of the call that `prepare(picture)` returns, on four megapixels."""
    prepare(SMALL)()
    picture = enlarged(10)
    work = prepare(picture)
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1] / picture[..., 0].size
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("kind", ["plain", "annulus", "transparent gap"])
def test_a_colour_fit_holds_few_copies(kind):
    def prepare(picture):
        rho = np.hypot(*zw.Disc.inscribed(picture.shape[:2]).coordinates(picture.shape[:2]))
        if kind == "transparent gap":
            picture = np.dstack([picture, np.uint8(255 * (rho > 0.1))])
        mask = (rho > 0.6) & (rho < 1) if kind == "annulus" else None
        return lambda: zw.fit(picture, 10, mask=mask, channel_axis=-1)

    assert bytes_per_pixel(prepare) < BYTES_PER_PIXEL


@pytest.mark.parametrize("command", ["reconstruct", "symmetrize"])
@pytest.mark.parametrize("suffix", [".jpg", ".tif"])
def test_a_picture_command_holds_few_copies(tmp_path, command, suffix):
    paths = [str(tmp_path / "in.tif"), "-o", str(tmp_path / f"out{suffix}")]

    def run():
        result = CliRunner().invoke(app, [command, *paths, "--color", "--order", "8"])
        assert result.exit_code == 0, result.output

    def prepare(picture):
        zw.write_image(paths[0], picture)
        return run

    assert bytes_per_pixel(prepare) < BYTES_PER_PIXEL


def test_bands_and_groups_change_no_fit(monkeypatch):
    picture = np.random.default_rng(0).random((330, 40, 2))
    mask = np.ones(picture.shape[:2], bool)
    mask[100:230, :] = mask[20:30, 5:20] = False
    options = {"disc": zw.Disc((165, 20), 150), "mask": mask, "penalty": zw.Graded(1e-2)}
    options |= {"psf": [[1, 2], [5, 3], [0, 1]], "channel_axis": -1}
    whole = zw.fit(picture, 4, **options)
    monkeypatch.setattr(blur, "_BAND_PIXELS", 1)
    monkeypatch.setattr(model, "_GROUP_PIXELS", 1)
    assert_allclose(zw.fit(picture, 4, **options).residual, whole.residual, atol=1e-7)


def test_squares_in_bands_equal_those_of_the_residual():
    picture, weights = np.random.default_rng(0).random((2, 1100, 1100))
    fitted = zw.fit(picture, 4, weights=weights, penalty=zw.Graded(1e-3))
    data = fitted._prepared.problem
    squares = data.weighted_squares(data.from_moments(fitted.moments.values[None]), data.weights)
    assert squares * data.scale**2 == pytest.approx(np.sum(fitted.residual**2 * weights))


def test_the_noise_of_a_large_picture_comes_from_bands(monkeypatch):
    monkeypatch.setattr(problem, "_NOISE_PIXELS", 2**14)
    rng, ramp = np.random.default_rng(0), np.arange(400.0)[:, None]
    weights = rng.uniform(1, 9, (400, 400))
    noisy = ramp + rng.normal(0, 0.1, weights.shape) / np.sqrt(weights)
    assert zw.fit(noisy, 2, weights=weights).noise == pytest.approx(0.1, rel=0.05)
