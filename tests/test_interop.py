import naive_regions as naive
import numpy as np
import pytest
from scipy import ndimage

from zwidgets import interop
from zwidgets.objects.regions import find_regions


@pytest.mark.parametrize("centre", [None, (14, 17), (3.2, 30.7)])
@pytest.mark.parametrize("order", [0, 8, 45])
def test_mahotas_features(centre, order):
    picture = np.random.default_rng(0).random((31, 36)) - 0.2
    expected = naive.mahotas(picture, 13, order, centre)
    for scale in (1, 1e-200, 1e200):
        features = interop.mahotas_zernike(picture * scale, 13, order, centre)
        assert np.allclose(features, expected, rtol=0, atol=1e-11)


def test_rim_pixels_fall_as_rounding_has_them_in_mahotas():
    ones = np.ones((141, 141))
    for radius in (*range(1, 71), 5 - 1e-11):
        expected = naive.mahotas(ones, radius, 2)
        assert np.allclose(interop.mahotas_zernike(ones, radius, 2), expected, rtol=0, atol=1e-12)


def test_mahotas_with_nothing_to_weigh():
    assert not interop.mahotas_zernike(np.zeros((5, 5), bool), 2).any()
    with pytest.raises(ValueError, match="no centre of mass"):
        interop.mahotas_zernike([[1, -1]], 2)
    for centre in (None, (0, 0)):
        with pytest.raises(ValueError, match="NaN"):
            interop.mahotas_zernike([[1, np.nan]], 2, cm=centre)


@pytest.mark.parametrize("seed", range(6))
def test_cellprofiler_features_of_scattered_objects(seed):
    random = np.random.default_rng(seed)
    labels, intensity = 3 * random.integers(0, 12, (9 + seed, 11)), random.random((9 + seed, 11))
    shapes = interop.cellprofiler_zernike(labels, 7)
    radial = interop.cellprofiler_radial_zernike(labels, intensity, 7)
    assert list(shapes) == [f"AreaShape_Zernike_{n}_{m}" for n, m in naive.pairs(7)]
    assert list(shapes.index) == list(np.unique(labels)[1:])
    for label in shapes.index:
        shape, sums = naive.cellprofiler(labels == label, intensity, 7)
        magnitudes, phases = radial.loc[label].to_numpy().reshape(-1, 2).T
        assert np.allclose(shapes.loc[label], shape, rtol=0, atol=1e-12)
        assert np.allclose(magnitudes * np.exp(1j * phases), 1j * sums.conj(), rtol=0, atol=1e-12)


def test_cellprofiler_features_do_not_move_with_the_object():
    y, x = np.mgrid[-5:6, -5:6]
    labels = np.zeros((40, 30_000), np.uint8)
    labels[:11, :11], labels[20:31, -11:] = (np.hypot(x, y) <= 5) * [[[1]], [[2]]]
    table = interop.cellprofiler_zernike(labels)
    assert np.allclose(table.loc[1], table.loc[2], rtol=0, atol=1e-12)
    assert table.iloc[0, 0] == pytest.approx(81 / (25 * np.pi))


def test_one_pixel_is_nan_and_no_object_is_no_row():
    table = interop.cellprofiler_zernike([[1, 0, 2, 2]])
    assert table.isna().all(axis=1).tolist() == [True, False]
    assert interop.cellprofiler_zernike(np.zeros((3, 3))).shape == (0, 30)
    assert interop.cellprofiler_radial_zernike([[0]], [[np.nan]]).shape == (0, 60)
    with pytest.raises(ValueError, match="NaN"):
        interop.cellprofiler_radial_zernike([[1, 1]], [[np.nan, 1]])


def test_label_one_in_two_pieces_is_one_object_but_a_mask_is_two():
    pieces = np.array([[1, 1, 0, 1, 1]])
    counts = [len(interop.cellprofiler_zernike(m)) for m in (pieces, 255 * pieces, pieces > 0)]
    assert counts == [1, 2, 2]


@pytest.mark.parametrize("shape", [(1, 40), (40, 1), (37, 29), (600, 500)])
def test_masks_split_as_in_scipy(shape):
    mask = np.random.default_rng(0).random(shape) > 0.65
    expected = ndimage.label(mask, np.ones((3, 3)))[0]
    regions = find_regions(mask)
    assert np.array_equal(regions.areas(), np.bincount(expected.ravel())[1:])
    boxes = [[r.start, c.start, r.stop, c.stop] for r, c in ndimage.find_objects(expected)]
    assert regions.boxes.tolist() == boxes


@pytest.mark.parametrize(
    "labels", [[[0.5]], [[-1]], [[np.nan]], [[np.inf]], [[1e200]], [[1j]], [1], np.ones((0, 3))]
)
def test_bad_labels(labels):
    with pytest.raises((ValueError, TypeError), match="labels"):
        interop.cellprofiler_zernike(labels)
