"""Small pictures of seeds for the tests of tables."""

from pathlib import Path

import numpy as np
from PIL import Image

ROWS, COLUMNS = np.indices((96, 160))
LEFT, RIGHT, CORNER = (48, 40, 26), (52, 112, 20), (80, 80, 9)


def seed(row, column, size):
    """An egg that points to the right."""
    x = (COLUMNS - column) / size
    return np.hypot((ROWS - row) / size / 0.6 * (1 + 0.2 * x.clip(-1, 1)), x) <= 1


def draw(path, *seeds, as_mask=False, soft=False):
    """Save seeds, dark on white or as a mask, and return their areas."""
    from scipy.ndimage import gaussian_filter

    masks = [seed(*place) for place in seeds]
    cover = np.any([np.zeros(ROWS.shape, bool), *masks], axis=0)
    grey = 230 - 190 * gaussian_filter(cover.astype(float), 1.5 * soft)
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(cover if as_mask else grey.round().astype(np.uint8)).save(path)
    return [int(mask.sum()) for mask in masks]


def draw_version_1_pictures():
    """Those that data/table_version_1.csv was measured from."""
    draw("scans/a.png", LEFT, RIGHT, soft=True)
    draw("scans/b.png", LEFT, soft=True)
    Path("scans/c.png").touch()
