import re

import numpy as np
import pytest
from typer.testing import CliRunner

import zwidgets as zw
from zwidgets.cli import app


def symmetrize(folder, picture, *options):
    zw.write_image(folder / "in.png", picture)
    paths = [str(folder / "in.png"), "-o", str(folder / "out.npy")]
    return CliRunner().invoke(app, ["symmetrize", *paths, "--order", "30", *map(str, options)])


def test_a_large_picture_reports_its_axis_in_its_own_pixels(tmp_path):
    picture = np.pad(zw.samples.butterfly(400, angle=np.radians(70)), [(100, 300), (500, 100)])
    result = symmetrize(tmp_path, picture)
    angle, row, column = map(float, re.findall(r"(?:axis|row|column) ([\d.]+)", result.output))
    assert angle == pytest.approx(70, abs=0.2)
    assert (column - 699.5) * np.sin(np.radians(70)) == pytest.approx(
        (299.5 - row) * np.cos(np.radians(70)), abs=1
    )
    assert np.std(np.load(tmp_path / "out.npy") - picture) < 0.5 * np.std(picture)


def test_a_masked_piece_is_filled_in_colour(tmp_path):
    whole, intact = zw.samples.butterfly(96, color=True), zw.samples.damage_mask(96)
    zw.write_image(tmp_path / "mask.png", intact)
    result = symmetrize(
        tmp_path, whole * intact[..., None], "--mask", tmp_path / "mask.png", "--color"
    )
    assert result.exit_code == 0, result.output
    assert np.std((np.load(tmp_path / "out.npy") - whole)[~intact]) < 0.5 * np.std(whole[~intact])


def test_rotation_alone(tmp_path):
    picture = np.pad(np.random.default_rng(0).random((20, 20)) / 2 + 0.5, 12)
    assert "4-fold" in symmetrize(tmp_path, picture, "--folds", 4, "--no-mirror").output
    result = symmetrize(tmp_path, picture, "--no-mirror")
    assert (result.exit_code, "--folds" in result.output) == (2, True)


def test_a_mask_of_zeros_and_ones_is_taken_and_never_replaced(tmp_path):
    picture, intact = zw.samples.damaged_butterfly(48), zw.samples.damage_mask(48)
    results = []
    for mask in (intact, intact.astype(np.uint8)):
        zw.write_image(tmp_path / "mask.png", mask)
        assert symmetrize(tmp_path, picture, "--mask", tmp_path / "mask.png").exit_code == 0
        results.append(np.load(tmp_path / "out.npy"))
    assert np.array_equal(*results)
    assert "is the input" in symmetrize(tmp_path, picture, "--mask", tmp_path / "out.npy").output


def test_a_given_axis_gets_a_margin_around_the_object(tmp_path):
    picture = 0.2 + 0.6 * zw.Disc((50, 50), 32).mask((101, 101))
    assert symmetrize(tmp_path, picture, "--axis", 90).exit_code == 0
    assert np.load(tmp_path / "out.npy")[50, 50 + 35] == pytest.approx(0.2, abs=0.1)
