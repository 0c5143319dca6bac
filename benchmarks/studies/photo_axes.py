"""How often `find_axes` and `snap_axis` are right, on labelled photographs and drawn clutter.

An axis is right if it lies within 10 degrees of the labelled segment, and its disc's centre within
0.2 x min(segment length, disc diameter) of that segment. Every third source photograph of each
set, in order of path, was held out while the method was tuned.

The labels are a CSV file with the columns set, repository, path, crop_left, crop_top, crop_right,
crop_bottom (empty for no crop) and x1, y1, x2, y2: the segment in pixels of the crop, y down.
"""

import argparse
import csv
import math
from pathlib import Path

import numpy as np
from PIL import Image

import zwidgets as zw
from benchmarks.cluttered_pictures import cornered, pasted, turned

PASTED_COUNT = 100
SNAP_SHIFT = 0.15  # radii


def read_cases(labels, folder):
    """{set: [(picture, ends, is held out)]}"""
    with labels.open(newline="", encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    sets = {}
    for row in rows:
        with Image.open(folder / row["repository"] / row["path"]) as image:
            box = [row[f"crop_{side}"] for side in ("left", "top", "right", "bottom")]
            picture = np.asarray(
                (image.crop([*map(int, box)]) if all(box) else image).convert("RGB")
            )
        ends = np.array([[row["x1"], row["y1"]], [row["x2"], row["y2"]]], float)
        paths = sorted({other["path"] for other in rows if other["set"] == row["set"]})
        sets.setdefault(row["set"], []).append((picture, ends, row["path"] in paths[2::3]))
    return sets


def is_right(axis, ends):
    along = ends[1] - ends[0]
    length = math.hypot(*along)
    point = np.array(axis.disc.center[::-1]) - ends[0]
    distance = math.dist(point, np.clip(point @ along / length**2, 0, 1) * along)
    slant = abs(math.sin(axis.angle - math.atan2(-along[1], along[0])))
    return slant <= math.sin(math.radians(10)) and distance <= 0.2 * min(
        length, 2 * axis.disc.radius
    )


def middle_line(picture):
    return [zw.Axis(math.pi / 2, zw.Disc.inscribed(picture.shape[:2]), 0)]


def snapped(rng, picture, ends):
    """Snap a disc that spans the labelled segment, placed a little to one side of it."""
    along = ends[1] - ends[0]
    radius = 0.75 * math.hypot(*along)
    x, y = ends.mean(axis=0) + rng.choice([-0.75, 0.75]) * SNAP_SHIFT * along[::-1] * [1, -1]
    return [zw.snap_axis(picture, zw.Disc((y, x), radius))]


def judge(cases, methods):
    """Per case: right first, right among five, then each baseline right first."""
    rng, table = np.random.default_rng(1), []
    for picture, ends, *_ in cases:
        ours = [is_right(axis, ends) for axis in zw.find_axes(picture)]
        others = [snapped(rng, picture, ends)] + [method(picture) for method in methods]
        firsts = [any(is_right(axis, ends) for axis in axes[:1]) for axes in others]
        table.append([any(ours[:1]), any(ours), *firsts])
    return np.array(table)


def report(name, table):
    shares = " | ".join(f"{share:.0%}" for share in table.mean(axis=0))
    print(f"| {name} | {len(table)} | {shares} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labels", type=Path, help="the CSV file")
    parser.add_argument("folder", type=Path, help="holds each photograph at repository/path")
    parser.add_argument("--sift", action="store_true", help="add SIFT voting, which needs OpenCV")
    arguments = parser.parse_args()
    methods = {"Middle line": middle_line}
    if arguments.sift:
        from benchmarks.sift_voting import reduced_sift_axes, sift_axes

        methods |= {"SIFT": sift_axes, "SIFT, reduced": reduced_sift_axes}

    print(f"| Pictures | Count | First | Among five | Snap | {' | '.join(methods)} |")
    print("|---" * (5 + len(methods)) + "|")
    rng = np.random.default_rng(2)
    for name, cases in read_cases(arguments.labels, arguments.folder).items():
        table = judge(cases, methods.values())
        report(name.capitalize(), table)
        if any(held_out := [case[2] for case in cases]):
            report("... held out", table[held_out])
        for label, change in ("... turned", turned), ("... in a corner", cornered):
            report(label, judge((change(rng, *case[:2]) for case in cases), methods.values()))
    for label, upright in ("Pasted, upright", True), ("Pasted, any angle", False):
        report(label, judge((pasted(rng, upright) for _ in range(PASTED_COUNT)), methods.values()))


if __name__ == "__main__":
    main()
