"""Tables from label images and from many files"""

import tempfile
from functools import partial
from io import BytesIO
from pathlib import Path

import pandas as pd
from skimage.measure import regionprops_table

import zwidgets as zw
from benchmarks.cells import field
from benchmarks.harness import Row, costs, duration, faster, memory, peak_megabytes, seconds
from zwidgets import batch, interop

PLAIN = ("area", "centroid", "orientation", "axis_major_length", "axis_minor_length")
PEER = "scikit-image's area, centroid and ellipse alone"


def run():
    yield from regions()
    with tempfile.TemporaryDirectory() as scratch:
        yield from files(Path(scratch))


def reading(work, table, limit=None):
    data = batch.encode_table(table)
    ours, theirs = seconds(partial(batch.read_table, data), lambda: pd.read_csv(BytesIO(data)))
    return costs(f"read_table, {work}", ours, "pandas, unchecked", theirs, limit)


def regions():
    for work, (labels, intensity) in {
        "1,024 cells of 30 pixels": field(32),
        "9 cells of 330 pixels": field(3, 400),
    }.items():
        ours, theirs = seconds(
            partial(zw.measure_regions, labels, intensity),
            partial(regionprops_table, labels, properties=PLAIN),
        )
        yield faster(f"measure_regions, {work}", ours, PEER, theirs)
    labels, intensity = field(32)
    table = zw.measure_regions(labels, intensity)
    ours, theirs = seconds(
        partial(batch.encode_table, table), partial(table.to_csv, index=False), budget=0.5
    )
    yield faster("encode_table, 1,024 rows", ours, "pandas", theirs)
    yield reading("1,024 rows", table, 3)
    yield reading("100 rows", table[:100], 3)
    yield reading("50,000 rows", pd.concat([table] * 49)[:50_000])
    row = table.iloc[500]
    flip, rebuild = seconds(
        partial(batch.with_runner_up, row, labels), partial(batch.rebuild, row), budget=0.2
    )
    yield Row("with_runner_up, one of 1,024 cells", duration(flip))
    yield Row("rebuild, 128 x 128", duration(rebuild))

    labels, intensity = field(128, 40)
    work = "16,384 cells in 5120 x 5120"
    yield Row(f"measure_regions, {work}", duration(*seconds(partial(zw.measure_regions, labels))))
    for name, call in {
        "measure_regions": partial(zw.measure_regions, labels),
        "measure_regions with float32 intensity": partial(
            zw.measure_regions, labels, intensity.astype("float32")
        ),
        "measure_regions of a mask": partial(zw.measure_regions, labels > 0),
        "cellprofiler_zernike": partial(interop.cellprofiler_zernike, labels),
    }.items():
        yield memory(f"{name}, {work}", peak_megabytes(call), 500)


def files(folder):
    picture = 0.9 - zw.samples.leaf(400, angle=1.0) * 0.8
    zw.write_image(folder / "0.png", picture, depth=8)
    paths = [folder / f"{index}.png" for index in range(200)]
    for path in paths[1:]:
        path.hardlink_to(paths[0])
    yield Row(
        "segment_objects, 400 x 400", duration(*seconds(lambda: batch.segment_objects(picture)))
    )
    measure = partial(zw.measure_files, output=folder / "table.csv", overwrite=True, progress=False)
    few, one, two = seconds(
        partial(measure, paths[:20], workers=1),
        partial(measure, paths, workers=1),
        partial(measure, paths, workers=2),
        budget=8,
    )
    yield costs("measure_files, 200 pictures of 400 x 400", one, "20 pictures", few, 11)
    yield faster("measure_files, 200 pictures on two cores", two, "one core", one, 1.7)
    yield reading("1,000 rows of measure_files", pd.concat([measure(paths)] * 5), 3)
    plain, drawn, shapes = seconds(
        partial(measure, paths[:20], workers=1),
        lambda: measure(paths[:20], workers=1, overlays=tempfile.mkdtemp(dir=folder)),
        partial(zw.shape_space, paths[:20]),
    )
    yield costs("measure_files with overlays, 20 pictures", drawn, "without", plain)
    yield costs("shape_space of 20 pictures", shapes, "measure_files", plain)
