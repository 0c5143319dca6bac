import tracemalloc

import numpy as np
import pytest
import tifffile
from PIL import Image

import zwidgets as zw
from zwidgets.batch.overlays import black_and_white
from zwidgets.widgets.explorers.review.review_pictures import WHOLE_SIDE, RowPictures


def row_of(path):
    return {"file": str(path), "page": 0, "radius": 20, "center_row": 30, "center_column": 30}


@pytest.mark.parametrize("channels", [(), (3,), (4,)])
@pytest.mark.parametrize(("dtype", "top"), [("u1", 255), ("u2", 900), ("i2", 900), ("f4", 7)])
def test_what_is_shown_is_the_picture_as_read(tmp_path, channels, dtype, top):
    samples = np.random.default_rng(0).uniform(0, top, (64, 1300, *channels)).astype(dtype)
    tifffile.imwrite(tmp_path / "a.tif", samples, photometric="rgb" if channels else "minisblack")
    row, pictures = row_of(tmp_path / "a.tif"), RowPictures()
    picture, whole = zw.batch.read_picture(row), pictures.whole(row)
    np.testing.assert_allclose(whole.values, zw.io.reduce_image(picture, WHOLE_SIDE), 1e-6)
    np.testing.assert_allclose(whole.limits, black_and_white(picture), 1e-6)
    np.testing.assert_allclose(pictures.thumbnail(row).values, picture[6:55, 6:55], 1e-6)


def test_a_photograph_is_kept_in_its_own_depth(tmp_path):
    Image.new("RGB", (2000, 1500), "green").save(tmp_path / "a.jpg")
    pictures = RowPictures()
    tracemalloc.start()
    pictures.thumbnail(row_of(tmp_path / "a.jpg"))
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert held < 5 * 2000 * 1500
