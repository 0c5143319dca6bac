import naive
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import zwidgets as zw
from zwidgets.moments.legendre import METHODS, SUMMATIONS, pixel_weights
from zwidgets.moments.transforms import skeletons

shapes = st.tuples(st.integers(1, 45), st.integers(1, 45))
orders, methods, summations = (
    st.integers(0, 40),
    st.sampled_from(METHODS),
    st.sampled_from(SUMMATIONS),
)


def two_products(image, order, summation, method):
    down, across = (naive.legendre_weights(size, order, method) for size in image.shape)
    k, l = np.ogrid[: order + 1, : order + 1]
    return (across.T @ image[::-1].T @ down) * ((k + l <= order) | (summation == "square"))


def evaluated(matrix, shape):
    down, across = (naive.legendre_weights(n, len(matrix) - 1, "midpoint") * n / 2 for n in shape)
    return down[::-1] @ matrix.T @ across.T


@given(shapes, orders, summations, methods, shapes)
def test_moments_and_reconstruction_equal_two_products(shape, order, summation, method, grid):
    image = np.random.default_rng(order).random(shape)
    moments = zw.legendre_moments(image, order, summation=summation, method=method)
    expected = two_products(image, order, summation, method)
    assert_allclose(moments.matrix, expected, atol=1e-11)
    assert moments[order // 2, order // 3] == pytest.approx(expected[order // 2, order // 3])
    assert_allclose(moments.reconstruct(shape=grid), evaluated(expected, grid), atol=1e-8)
    lower = two_products(image, order // 2, summation, method)
    assert_allclose(moments.reconstruct(order // 2), evaluated(lower, shape), atol=1e-9)


@given(shapes, orders, summations, methods)
def test_errors_equal_those_of_each_reconstruction(shape, order, summation, method):
    image, reference = 100 + np.random.default_rng(order).random((2, *shape))
    moments = zw.legendre_moments(image, order, summation=summation, method=method)
    expected = [np.mean((moments.reconstruct(n) - reference) ** 2) for n in range(order + 1)]
    assert_allclose(moments.errors(reference), expected, rtol=1e-8, atol=1e-12)


def test_exact_weights_match_known_values():
    expected = [0.0673435, -0.11108797, 0.00596723, 0.02326929]
    assert_allclose(pixel_weights(21, 20, "area")[0, [0, 1, 8, 20]], expected, atol=1e-8)


def test_a_flat_picture_is_rebuilt_exactly():
    assert_allclose(zw.legendre_moments(np.ones((64, 64)), 40).reconstruct(), 1, atol=1e-12)


def test_basis_is_the_reconstruction_of_one_moment():
    matrix = np.zeros((6, 6))
    matrix[2, 3] = 1
    assert_allclose(zw.legendre_basis(2, 3, (7, 10)), evaluated(matrix, (7, 10)), atol=1e-14)


@pytest.mark.parametrize("rows", [1200, 1301])
def test_a_picture_cut_into_bands(rows):
    image = np.random.default_rng(0).integers(0, 256, (rows, 1003), dtype=np.uint8)
    moments = zw.legendre_moments(image, 13)
    expected = two_products(image, 13, "triangular", "area")
    assert_allclose(moments.matrix, expected, atol=1e-10)
    assert_allclose(moments.reconstruct(), evaluated(expected, image.shape), atol=1e-9)


@pytest.mark.parametrize(
    ("shape", "order", "summation", "method"),
    [
        ((512, 512), 100, "triangular", "area"),
        ((400, 401), 160, "square", "area"),
        ((802, 803), 32, "square", "simpson"),
        ((404, 1405), 39, "triangular", "midpoint"),
        ((406, 2807), 40, "square", "midpoint"),  # in bands
    ],
)
def test_a_condensed_picture_loses_no_digits(shape, order, summation, method):
    assert skeletons.is_worth_condensing(shape, order)
    images = np.random.default_rng(0).standard_normal((2, *shape))
    moments = zw.legendre_moments(images, order, summation=summation, method=method)
    for image, matrix, rebuilt in zip(images, moments.matrix, moments.reconstruct(), strict=True):
        expected = two_products(image, order, summation, method)
        assert np.linalg.norm(matrix - expected) < 3e-13 * np.linalg.norm(expected)
        assert np.linalg.norm(rebuilt - evaluated(matrix, shape)) < 1e-13 * np.linalg.norm(rebuilt)


def test_a_condensed_flat_picture_has_one_moment_and_no_nan_is_passed_over():
    image = np.ones((450, 1001))
    values = zw.legendre_moments(image, 50).values
    assert_allclose(values, 2 * np.eye(1, len(values))[0], atol=1e-14, rtol=0)
    for column in 0, 77, 500, 502:
        with pytest.raises(ValueError, match="1 missing"):
            zw.legendre_moments(
                np.where(np.outer(np.arange(450) == 9, np.arange(1001) == column), np.nan, image),
                50,
            )


def test_stacks_and_colour_equal_single_pictures():
    images = np.random.default_rng(0).random((4, 12, 17, 3))
    moments = zw.legendre_moments(images, 6, channel_axis=3)
    single = zw.legendre_moments(images[2, ..., 1], 6)
    assert_allclose(moments.reconstruct()[2, ..., 1], single.reconstruct())
    assert_allclose(
        moments.errors(images)[:, -1], ((moments.reconstruct() - images) ** 2).mean((1, 2, 3))
    )
    assert_allclose(
        moments.to_frame().query("picture == 2 and channel == 1")["moment"], single.values
    )
