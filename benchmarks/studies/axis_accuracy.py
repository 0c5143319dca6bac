"""The error of `symmetry_axis`, with its defaults, on symmetric pictures turned at random."""

import argparse

import numpy as np

import zwidgets as zw
from benchmarks.studies.symmetric_pictures import degrees_apart, hole, mirrored

PHOTOGRAPHS = ("astronaut", "camera", "cat", "coffee", "coins", "retina")


def photographs(size, count, rng):
    originals = [zw.samples.load(name, 512) for name in PHOTOGRAPHS]
    for index in range(count):
        angle = rng.uniform(0, np.pi)
        yield mirrored(np.rot90(originals[index % 6], index // 6), angle, size), angle


def objects(size, count, rng, lamp=False):
    """Drawings at random places in a larger frame, some dark on light and some light on dark."""
    drawings = (
        zw.samples.butterfly,
        zw.samples.leaf,
        lambda *a, **k: zw.samples.letter("A", *a, **k),
    )
    for index in range(count):
        angle = rng.uniform(0, np.pi)
        before = rng.integers(2, size // 2, 2)
        picture = drawings[index % 3](size, angle=angle)
        picture = np.pad(picture, [(n, size // 2 + 2 - n) for n in before], mode="edge")
        picture = 0.1 + 0.8 * (picture if index % 2 else 1 - picture)
        if lamp:
            x, y = zw.Disc.inscribed(picture.shape).coordinates(picture.shape)
            spot = rng.uniform(-1, 1, 2)
            picture *= np.exp(-((x - spot[0]) ** 2 + (y - spot[1]) ** 2) / 8)
        yield picture, angle


def report(name, size, cases, rng):
    errors = []
    for picture, angle in cases:
        mask = hole(picture.shape, zw.Disc.around(picture), 0.3, rng)
        found = zw.symmetry_axis(picture), zw.symmetry_axis(picture * mask, mask=mask)
        errors.append([degrees_apart(axis.angle, angle) for axis in found])
    cells = [f"{np.median(column):.3f} | {column.max():.3f}" for column in np.transpose(errors)]
    print(f"| {name} | {size} | {' | '.join(cells)} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=48, help="pictures per row")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    rng = np.random.default_rng(options.seed)
    print("| Degrees off | Pixels | Median | Worst | Median with a hole | Worst with a hole |")
    print("|---|---|---|---|---|---|")
    for size in (64, 128, 512):
        report("Mirrored photographs", size, photographs(size, options.count, rng), rng)
    for size in (64, 256):
        report("Objects", size, objects(size, options.count, rng), rng)
    report("Objects under a lamp", 128, objects(128, options.count, rng, lamp=True), rng)


if __name__ == "__main__":
    main()
