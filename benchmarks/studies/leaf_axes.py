"""The axis of leaf silhouettes against the line from base to tip.

The folder holds the pictures and `landmarks.csv`, with the columns file, base_x, base_y, tip_x and
tip_y in pixels, y down.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from skimage.transform import rotate

import zwidgets as zw
from benchmarks.studies.symmetric_pictures import degrees_apart


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    rng = np.random.default_rng(0)
    errors = {}
    for leaf in pd.read_csv(folder / "landmarks.csv").itertuples():
        picture = zw.read_image(folder / leaf.file)
        truth = np.arctan2(leaf.base_y - leaf.tip_y, leaf.tip_x - leaf.base_x)
        turn = rng.uniform(0, 2 * np.pi)
        turned = rotate(picture, np.degrees(turn), resize=True, mode="edge")
        for name, image, angle in ("As they are", picture, truth), ("Turned", turned, truth + turn):
            for prefer in ("long", None):
                found = zw.symmetry_axis(image, prefer=prefer).angle
                errors.setdefault((name, prefer), []).append(degrees_apart(found, angle))
    print("| Leaves | `prefer` | Within 10 degrees | Median | Worst |\n|---|---|---|---|---|")
    for (name, prefer), values in errors.items():
        within = f"{np.sum(np.less(values, 10))} of {len(values)}"
        print(f"| {name} | {prefer} | {within} | {np.median(values):.2f} | {max(values):.1f} |")


if __name__ == "__main__":
    main()
