"""For one file, the library, the explorer and the command see the same picture, disc and axis."""

import re

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PIL import Image
from typer.testing import CliRunner

import zwidgets as zw
from zwidgets.arrays import to_grey
from zwidgets.cli import app
from zwidgets.widgets import SymmetryExplorer


def cut_out():
    colours = zw.samples.leaf(128, angle=1.0, color=True)
    return np.dstack([colours + 0.3 * (colours == 0), colours.max(axis=2) > 0.1])


PICTURES = {
    "letter": lambda: zw.samples.load("letter", 128),
    "damaged": lambda: zw.samples.damaged_butterfly(128, color=True),
    "photograph": lambda: zw.samples.astronaut(128, color=True),
    "cut-out": cut_out,
}


@pytest.mark.parametrize("name", PICTURES)
def test_the_routes_agree(tmp_path, name):
    path, output = tmp_path / "in.png", tmp_path / "out.npy"
    Image.fromarray((255 * PICTURES[name]()).round().astype(np.uint8)).save(path)
    grey, is_color = zw.read_image(path), name != "letter"
    picture = zw.read_image(path, color=is_color)
    axis = zw.symmetry_axis(picture, channel_axis=-1 if is_color else None)

    explorer = SymmetryExplorer(path)
    assert_allclose(to_grey(explorer.source.picture.values.T).T if is_color else picture, grey)
    assert_allclose(explorer.source.picture.values, picture)
    assert (explorer.result.disc, explorer.result.angle) == (axis.disc, axis.angle)
    explorer.close()

    options = [str(path), "-o", str(output), "--order", "12"]
    said = CliRunner().invoke(app, ["symmetrize", *options, *["--color"] * is_color])
    shown = map(float, re.findall(r"(?:axis|row|column) ([\d.]+)", said.output))
    assert list(shown) == pytest.approx([np.degrees(axis.angle), *axis.disc.center], abs=0.051)
    CliRunner().invoke(app, ["reconstruct", *options])
    assert_allclose(np.load(output), zw.zernike_moments(grey, 12).reconstruct(), atol=1e-12)


def test_a_fourth_stain_is_not_taken_for_alpha():
    stains = np.random.default_rng(0).random((32, 32, 4))
    explorer = SymmetryExplorer(stains)
    assert_allclose(explorer.source.picture.values, stains[..., :3])
    explorer.close()
