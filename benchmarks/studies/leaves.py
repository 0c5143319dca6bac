"""Axes of leaves on unevenly lit paper, off centre and turned, through `zwidgets measure`.

    python -m benchmarks.studies.leaves FOLDER [SEED]

FOLDER holds dark silhouettes on white, and landmarks.csv with the base and tip of each.
It ends with the asymmetry of two drawn leaves at many sizes.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import ndimage

import zwidgets as zw

SHAPE = (480, 640)


def lighting(random, kind):
    y, x = np.mgrid[-1 : 1 : SHAPE[0] * 1j, -1 : 1 : SHAPE[1] * 1j]
    turn, (across, down) = random.uniform(0, 2 * np.pi), random.uniform(-0.8, 0.8, 2)
    slope = x * np.cos(turn) + y * np.sin(turn)
    if kind == "slope":
        return 0.68 + 0.21 * slope
    if kind == "lamp":
        return 0.35 + 0.6 * np.exp(-((x - across) ** 2 + (y - down) ** 2) / 1.2)
    return 0.75 + 0.2 * np.tanh((slope - across) / 0.3)  # the soft edge of a shadow


def photograph(silhouette, degrees, kind, random):
    cover = ndimage.rotate(1 - silhouette, degrees, order=1)
    cover = cover[ndimage.find_objects((cover > 0.01).astype(int))[0]]
    cover = ndimage.zoom(cover, min(random.uniform(0.6, 1), 440 / max(cover.shape)), order=1)
    before = [random.integers(8, n - m - 8) for n, m in zip(SHAPE, cover.shape, strict=True)]
    cover = np.pad(
        cover, [(b, n - m - b) for b, n, m in zip(before, SHAPE, cover.shape, strict=True)]
    )
    picture = (1 - random.uniform(0.45, 0.8) * cover) * lighting(random, kind)
    return picture + random.normal(0, 0.02, SHAPE)


def errors(found, true):
    return np.abs((found - true + 90) % 180 - 90).fillna(90)


def drawn_leaf(radius, is_bitten, random):
    y, x = np.mgrid[-radius - 3 : radius + 4, -radius - 3 : radius + 4] + random.random((2, 1, 1))
    z = (x + 1j * y) * np.exp(2j * np.pi * random.random()) / radius
    blade = abs(z.imag) < 0.5 * (1 - z.real**2) * (1 + 0.4 * z.real)
    return blade & ~(is_bitten & (abs(z - 0.3 - 0.45j) < 0.22))


def sizes(random):
    radii = (8, 12, 16, 30, 100, 300)
    print("| Radius in pixels |", " | ".join(map(str, radii)), "|")
    for name, is_bitten in {"A leaf with a bite": True, "A symmetric leaf": False}.items():
        tables = [
            [zw.measure_regions(drawn_leaf(radius, is_bitten, random)) for _ in range(8)]
            for radius in radii
        ]
        means = (np.mean([t["asymmetry"][t["area"].idxmax()] for t in turns]) for turns in tables)
        print(f"| {name} |", " | ".join(f"{mean:.3f}" for mean in means), "|")


def main(folder, seed=0):
    folder, random = Path(folder), np.random.default_rng(int(seed))
    marked = zw.measure_files(
        folder, landmarks=folder / "landmarks.csv", largest=True, progress=False
    )
    plain = zw.measure_files(folder, largest=True, progress=False)
    off = errors(plain["axis_degrees"], marked["axis_degrees"])
    print(
        f"Silhouettes: {(off <= 10).sum()} of {len(off)} within 10 degrees, median error "
        f"{off.median():.2f}, {plain['doubtful'].sum()} doubtful"
    )
    print("| Light | Leaves | Within 10 degrees | Median error | Extra objects |")
    for kind in ("slope", "lamp", "shadow"):
        with tempfile.TemporaryDirectory() as scratch:
            truth = {}
            for file, degrees in marked[["file", "axis_degrees"]].to_numpy():
                turn, name = random.uniform(0, 360), f"{scratch}/{Path(file).stem}.jpg"
                picture = photograph(zw.read_image(file), turn, kind, random)
                zw.write_image(name, picture, clip=True)
                truth[name] = degrees + turn
            line = ["measure", scratch, "-q", "-o", f"{scratch}/table.csv"]
            subprocess.run([sys.executable, "-m", "zwidgets", *line], capture_output=True)
            table = pd.read_csv(f"{scratch}/table.csv")
        # A picture with a false object counts as wrong, even if the leaf's own row is right.
        worst = errors(table["axis_degrees"], table["file"].map(truth)).groupby(table["file"]).max()
        print(
            f"| {kind} | {len(worst)} | {(worst <= 10).mean():.1%} | {worst.median():.2f} "
            f"| {len(table) - len(worst)} |",
            flush=True,
        )
    found = zw.measure_files(folder, direction=0, largest=True, progress=False)
    ours, theirs = found["left_minus_right"], marked["left_minus_right"] / marked["pixel_size"] ** 2
    print(
        "Left minus right from a direction alone, against the landmarks' line: correlation "
        f"{ours.corr(theirs):.2f}, same sign {(ours * theirs > 0).mean():.0%}"
    )
    sizes(np.random.default_rng(int(seed)))


if __name__ == "__main__":
    main(*sys.argv[1:])
