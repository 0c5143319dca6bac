"""Inputs on which other Zernike libraries are known to go wrong."""

import tracemalloc

import numpy as np
import pytest
from matplotlib.figure import Figure

import zwidgets as zw
from zwidgets import interop


def bar():
    picture = np.zeros((64, 64))
    picture[14:24, 20:40] = 1
    return picture


def test_a_flat_picture_at_order_60():
    moments = zw.zernike_moments(np.ones((64, 64)), 60, disc=zw.Disc((31.5, 31.5), 32))
    assert moments[0, 0] == pytest.approx(1) and moments.magnitudes[1:].max() < 1e-10
    assert interop.mahotas_zernike(np.ones((64, 64)), 32, 60).max() < 1


def test_a_bar_and_its_mirror_image_differ_and_both_come_back():
    pictures = bar(), bar()[:, ::-1]
    first, second = (zw.zernike_moments(picture, 50) for picture in pictures)
    assert np.allclose(first.magnitudes, second.magnitudes)
    assert abs(np.angle(first[1, 1]) - np.angle(second[1, 1])) > 0.2
    for moments, picture in zip((first, second), pictures, strict=True):
        assert np.array_equal(moments.reconstruct() > 0.5, picture)


def test_the_disc_of_a_bar_is_chosen_and_shown():
    disc = zw.Disc.around(bar())
    assert (*disc.center, disc.radius) == pytest.approx((18.5, 29.5, np.hypot(10, 5)))
    assert repr(disc) in repr(zw.zernike_moments(bar(), 2, disc=disc))
    assert zw.measure_regions(bar())["radius"][0] == pytest.approx(disc.radius)


def test_a_centre_given_as_x_y_is_refused_or_seen():
    wide = np.ones((20, 200))
    with pytest.raises(ValueError, match=r"\(row, column\)"):
        zw.zernike_moments(wide, 4, disc=zw.Disc((150, 10), 9))
    with pytest.raises(ValueError, match=r"\(row, column\)"):
        interop.mahotas_zernike(wide, 9, cm=(150, 10))
    moments = zw.zernike_moments(bar(), 4, disc=zw.Disc((45, 18), 11))
    (circle,) = zw.plot.reconstruction(bar(), moments, axes=Figure().subplots(3))[0].patches
    assert (*circle.center, circle.radius) == (18, 45, 11)


def test_padding_changes_nothing():
    shape = np.array([[1, 0, 1, 0], [0, 1, 1, 1], [0, 1, 1, 1], [1, 1, 1, 0]])
    padded = [np.pad(shape, width) for width in (0, 7, 20)]
    for features in (
        interop.cellprofiler_zernike,
        lambda labels: interop.mahotas_zernike(labels, 3),
        lambda labels: zw.measure_regions(labels).filter(like="magnitude"),
    ):
        first, *others = map(features, padded)
        assert np.allclose(others, [first] * 2, rtol=0, atol=1e-12)
    assert interop.cellprofiler_zernike(shape).iloc[0, 0] == pytest.approx(0.970, abs=5e-4)


@pytest.mark.parametrize("measure", [interop.cellprofiler_zernike, zw.measure_regions])
def test_4096_objects_in_26_megapixels_need_less_memory_than_their_labels(measure):
    labels = np.zeros((64, 80, 64, 80), np.uint16)
    labels[:, 20:40, :, 25:55] = np.arange(1, 4097).reshape(64, 1, 64, 1)
    measure([[1, 1]])  # compiling takes memory too
    tracemalloc.start()
    table = measure(labels.reshape(5120, 5120))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(table) == 4096 and peak < labels.nbytes


def test_the_phase_of_a_round_moment_is_0_or_pi():
    moments = zw.zernike_moments(bar(), 20)
    assert set(moments.phases[moments.pairs[1] == 0]) == {0, np.pi}
    table = zw.measure_regions(bar(), -bar())
    assert set(table.filter(regex=r"phase_\d+_0$").iloc[0]) == {0, 180}


def test_a_pixel_at_the_very_centre():
    dot = np.pad([[1.0]], 4)
    assert zw.zernike_moments(dot, 2, method="midpoint")[2, 0] == pytest.approx(-3 / np.pi / 4.5**2)
    assert zw.zernike_basis(3, 1, (9, 9))[4, 4] == pytest.approx(0)
    assert interop.mahotas_zernike(dot, 4, 2) == pytest.approx(np.array([1, 0, 3, 0]) / np.pi)


def test_defocus_on_an_annulus():
    x, y = zw.Disc.inscribed((128, 128)).coordinates((128, 128))
    rho = np.hypot(x, y)
    annulus = (rho >= 0.4) & (rho <= 1)
    wavefront = annulus * np.sqrt(3) * (2 * rho**2 - 1)
    noll = zw.fit(wavefront, 6, mask=annulus, penalty=None).moments.coefficients("noll")
    assert noll[4] == pytest.approx(1) and noll.drop(4).abs().max() < 1e-8


def test_one_nan_pixel():
    picture = np.ones((32, 32))
    picture[10, 12] = np.nan
    with pytest.raises(ValueError, match="fit"):
        zw.zernike_moments(picture, 6)
    assert zw.fit(picture, 6).reconstruct()[10, 12] == pytest.approx(1)


@pytest.mark.parametrize("measure", [interop.cellprofiler_zernike, zw.measure_regions])
def test_gaps_in_labels_and_masks_of_many_objects(measure):
    labels = np.kron([[3, 0, 900], [0, 0, 0], [2**40, 0, 17]], np.ones((4, 4), int))
    assert len(measure(labels)) == len(measure(np.uint8(255) * (labels > 0))) == 4


def test_legendre_moments_of_a_flat_picture():
    assert np.abs(zw.legendre_moments(np.ones((64, 64)), 40).reconstruct() - 1).max() < 1e-11
