"""Picture files and samples"""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image
from skimage import color, io, transform, util
from typer.testing import CliRunner

import zwidgets as zw
from benchmarks.harness import Row, duration, faster, memory, peak_megabytes, seconds
from zwidgets.cli import app
from zwidgets.io import page_count, read_reduced, reduce_image

PEER = "scikit-image"


def peer_read(path):
    picture = io.imread(path)
    return color.rgb2gray(picture) if picture.ndim == 3 else util.img_as_float64(picture)


def pillow_thumbnail(path):
    with Image.open(path) as picture:
        picture.thumbnail((1024, 1024))
        return np.asarray(picture) / 255


def run():
    with tempfile.TemporaryDirectory() as scratch:
        yield from rows(Path(scratch))


def rows(folder):
    photo = Image.fromarray(util.img_as_ubyte(zw.samples.astronaut(color=True)))
    large, deep = folder / "large.jpg", zw.samples.retina()
    photo.resize((6000, 4000)).save(large)
    photo.resize((211, 157)).save(folder / "small.png")
    zw.write_image(folder / "deep.tif", deep, depth=16)
    for work, path in [
        ("211 x 157 colour PNG", folder / "small.png"),
        ("1411 x 1411 16-bit TIFF", folder / "deep.tif"),
        ("24-megapixel JPEG", large),
    ]:
        ours, theirs = seconds(partial(zw.read_image, path), partial(peer_read, path), budget=0.5)
        yield faster(f"read_image, {work}", ours, PEER, theirs)
    beyond = peak_megabytes(partial(zw.read_image, large)) - 6000 * 4000 * 8 / 1e6
    yield memory("read_image, 24 megapixels: arrays beyond the result", beyond, 20)

    ours, theirs = seconds(
        partial(read_reduced, large, 1024, color=True), partial(pillow_thumbnail, large)
    )
    yield faster("read_reduced, 24-megapixel JPEG to 1024", ours, "Pillow's thumbnail", theirs)
    ours, theirs = seconds(
        partial(reduce_image, deep, 500), partial(transform.resize_local_mean, deep, (500, 500))
    )
    yield faster("reduce_image, 1411 to 500", ours, PEER, theirs)
    ours, theirs = seconds(*(partial(f, folder / "deep.tif") for f in (zw.read_labels, io.imread)))
    yield faster("read_labels, 1411 x 1411 TIFF", ours, PEER, theirs)
    yield Row("page_count, 24-megapixel JPEG", duration(*seconds(partial(page_count, large))))
    ours, theirs = seconds(
        partial(zw.write_image, folder / "out.png", deep),
        lambda: io.imsave(folder / "out.png", util.img_as_uint(deep)),
    )
    yield faster("write_image, 1411 x 1411 16-bit PNG", ours, PEER, theirs)

    line = ["reconstruct", f"{folder}/deep.tif", "--order", "100", "-o", f"{folder}/out.tif"]
    (ours,) = seconds(partial(CliRunner().invoke, app, line))
    yield Row("zwidgets reconstruct, 1411 x 1411, order 100, after start-up", duration(ours))
    for name in ("camera", "butterfly"):
        yield Row(f"samples.{name}(256)", duration(*seconds(partial(zw.samples.load, name, 256))))
