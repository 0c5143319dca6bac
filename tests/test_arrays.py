"""The gate for arrays, and the rules for grey and transparency that files and arrays share."""

import dask.array
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

import zwidgets as zw
from zwidgets.arrays import check_pictures, flatten_alpha, to_grey


def test_a_lazy_array_past_the_limit_is_refused_before_it_is_computed():
    def fail(block):
        raise AssertionError("it was computed")

    lazy = dask.array.zeros((20_000, 20_000)).map_blocks(fail, meta=np.empty((0, 0)))
    with pytest.raises(ValueError, match="past the limit"):
        zw.zernike_moments(lazy, 2)


def test_a_list_of_masked_pictures_keeps_its_masks():
    pictures = [np.ma.array(np.ones((6, 6)), mask=np.eye(6)), np.ones((6, 6))]
    assert_array_equal(np.isnan(check_pictures(pictures)), [np.eye(6), np.zeros((6, 6))])


@pytest.mark.parametrize(
    ("shape", "options", "expected"),
    [
        ((8, 9), {}, (8, 9)),
        ((8, 9), {"single": True}, (1, 8, 9)),
        ((2, 8, 9), {}, (2, 8, 9)),
        ((2, 8, 9, 3), {"channel_axis": "guess"}, (2, 3, 8, 9)),
        ((8, 5, 9), {"channel_axis": 1, "single": True}, (5, 8, 9)),
    ],
)
def test_channels_come_before_rows_and_columns(shape, options, expected):
    assert check_pictures(np.zeros(shape), **options).shape == expected


@pytest.mark.parametrize("brightest", [20, 255], ids=["dark, on white", "bright, on black"])
@pytest.mark.parametrize("channels", [2, 3, 4])
def test_a_file_and_its_array_give_one_grey_picture(tmp_path, channels, brightest):
    pixels = np.random.default_rng(0).integers(0, brightest, (12, 15, channels), np.uint8)
    if channels != 3:
        pixels[..., -1] = np.linspace(0, 255, 15)
    Image.fromarray(pixels).save(tmp_path / "picture.png")
    expected = zw.read_image(tmp_path / "picture.png")
    for array, white in (pixels, 255), (pixels / 255, 1):
        grey = to_grey(flatten_alpha(check_pictures(array, "guess", single=True)))
        assert_allclose(grey / white, expected, atol=1e-12)
