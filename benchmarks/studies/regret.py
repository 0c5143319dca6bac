"""The regret JD(chosen) / min JD of every selector.

    python -m benchmarks.studies.regret [development]

The held-out pictures, sizes and noise levels were set aside before any selector was tried, and
share nothing with the development set. Photographs are those that scikit-image ships.
"""

import itertools
import sys

import numpy as np
from skimage import color, data, transform, util

import zwidgets as zw
from zwidgets.order.selection import CRITERIA

SETS = {
    "development": {
        "pictures": ["camera", "astronaut", "coins", "shepp_logan_phantom", "brick", "gravel",
                     "page", "microaneurysms", "checkerboard"],
        "sizes": [24, 40, 72, 112],
        "levels": [0.03, 0.07, 0.15, 0.3, 0.5],
    },
    "held-out": {
        "pictures": ["chelsea", "coffee", "moon", "text", "horse", "grass", "cell", "rocket",
                     "retina", "clock", "immunohistochemistry", "hubble_deep_field", "logo"],
        "sizes": [21, 32, 48, 64, 96, 128],
        "levels": [0.02, 0.05, 0.1, 0.2, 0.4, 0.6],
    },
}  # fmt: skip
DRAWS = 3
TARGETS = {"legendre": (1.06, 1.25), "zernike": (1.10, 1.35)}


def load(name, size):
    """The middle square of a picture, with values from 0 to 1."""
    picture = util.img_as_float(getattr(data, name)())
    if picture.ndim == 3:
        picture = color.rgb2gray(picture[..., :3])
    side = min(picture.shape)
    top, left = ((length - side) // 2 for length in picture.shape)
    small = transform.resize_local_mean(picture[top : top + side, left : left + side], (size, size))
    return (small - small.min()) / np.ptp(small)


def cases(pictures, sizes, levels):
    """(truth, noisy picture); a level is the noise's standard deviation over the range."""
    generator = np.random.default_rng(1992)
    for name, size in itertools.product(pictures, sizes):
        truth = load(name, size)
        for level in levels * DRAWS:
            yield truth, truth + generator.normal(0, level, truth.shape)


def main(which="held-out"):
    regrets, capped = {basis: [] for basis in TARGETS}, dict.fromkeys(TARGETS, 0)
    for truth, noisy in cases(**SETS[which]):
        for basis in TARGETS:
            choice = zw.select_order(noisy, basis=basis, max_order=len(truth) - 1, truth=truth)
            regrets[basis].append([choice.regrets[name] for name in CRITERIA])
            capped[basis] += choice.best_order == len(truth) - 1
    missed = False
    for basis, (mean, percentile) in TARGETS.items():
        table = np.array(regrets[basis])
        print(f"\n{basis}, {which}: {len(table)} cases, ", end="")
        print(f"best order at the cap in {capped[basis] / len(table):.0%}\n")
        print("| Selector | Mean | 95th percentile | Worst |\n|---|---|---|---|")
        for label, column in zip(CRITERIA.values(), table.T, strict=True):
            figures = column.mean(), np.percentile(column, 95), column.max()
            print(f"| {label} | " + " | ".join(f"{figure:.3f}" for figure in figures) + " |")
        default = table[:, list(CRITERIA).index("sure")]
        met = default.mean() <= mean and np.percentile(default, 95) <= percentile
        print(f"\nTarget for SURE, {mean} and {percentile}: {'met' if met else 'MISSED'}")
        missed |= not met
    return int(missed)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
