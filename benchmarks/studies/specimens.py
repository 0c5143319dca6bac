"""Objects found in real pictures, beside Otsu's threshold.

    python -m benchmarks.studies.specimens LIST.csv FOLDER [NUCLEI.tif LABELS.tif]

LIST.csv has a row per object: mode ("auto"), repository, path, row, column, pixels, the tolerance
on that area, and how many `others` the picture may give. Each picture is FOLDER/repository/path.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.ndimage import binary_fill_holes
from skimage.color import rgb2lab
from skimage.filters import threshold_otsu

import zwidgets as zw

PLACE = ["center_row", "center_column", "pixels"]


def by_default(path):
    return zw.measure_files(path, progress=False, workers=1)[PLACE].dropna()


def by_otsu(path):
    lab = rgb2lab(zw.read_image(path, color=True))
    ground = np.median(np.concatenate([lab[0], lab[-1], lab[:, 0], lab[:, -1]]), axis=0)
    distance = np.linalg.norm(lab - ground, axis=2)
    mask = binary_fill_holes(distance > threshold_otsu(distance))
    return zw.measure_regions(mask, order=0)[PLACE]


def is_right(found, listed):
    """85% of the listed objects are found, and few sizeable others."""
    pairs = found.reset_index().merge(listed.reset_index(), "cross", suffixes=("", "_listed"))
    apart = np.hypot(pairs["center_row"] - pairs["row"], pairs["center_column"] - pairs["column"])
    is_near = apart <= (np.sqrt(pairs["pixels_listed"]) / 5).clip(lower=2)
    same = pairs[is_near & ((pairs["pixels"] - pairs["pixels_listed"]).abs() <= pairs["tolerance"])]
    extra = found.drop(same["index"])["pixels"] >= listed["pixels"].median() / 4
    allowed = listed["others"].iloc[0] + 0.15 * len(listed)
    return same["index_listed"].nunique() >= 0.85 * len(listed) and extra.sum() <= allowed


def f1_score(labels, truth):
    """Objects match where their intersection is over half their union."""
    shared = pd.crosstab(truth.ravel(), labels.ravel()).to_numpy()
    union = shared.sum(axis=0) + shared.sum(axis=1)[:, None] - shared
    return 2 * np.sum((2 * shared > union)[1:, 1:]) / (sum(shared.shape) - 2)


def main(table, folder, nuclei=None, truth=None):
    pictures = pd.read_csv(table).query("mode == 'auto'").groupby(["repository", "path"])
    for name, find in {"zwidgets": by_default, "Otsu on colour": by_otsu}.items():
        wrong = [
            Path(path).name
            for (repository, path), listed in pictures
            if not is_right(find(Path(folder, repository, path)), listed)
        ]
        print(f"{name}: right on {len(pictures) - len(wrong)} of {len(pictures)}; wrong: {wrong}")
    if nuclei:
        labels = zw.batch.segment_objects(zw.read_image(nuclei))
        print(f"Nuclei: F1 {f1_score(labels, zw.read_labels(truth)):.2f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
