import numpy as np
import pytest
from typer.testing import CliRunner

import zwidgets as zw
from zwidgets.cli import app
from zwidgets.moments.families import FAMILIES


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    zw.write_image("in.png", zw.samples.cat(color=True)[::10, ::10])
    return lambda line: CliRunner().invoke(app, ["reconstruct", *line.split()])


def test_the_output_is_the_librarys_reconstruction(run):
    result = run("in.png --order 12 -o out.npy")
    picture = zw.read_image("in.png")
    moments = zw.zernike_moments(picture, 12)
    assert np.array_equal(np.load("out.npy"), moments.reconstruct())
    assert f"RMS error {np.sqrt(moments.errors(picture)[-1]):.3g}" in result.output


def test_basis_method_colour_and_size(run):
    run("in.png --order 9 --basis legendre --method midpoint --color --size 92 -o out.TIF")
    picture = zw.read_image("in.png", color=True)
    moments = zw.legendre_moments(picture, 9, method="midpoint", channel_axis=-1)
    assert np.array_equal(zw.read_image("out.TIF", color=True), moments.reconstruct(shape=(60, 92)))


@pytest.mark.parametrize("name", FAMILIES)
def test_every_family_is_a_basis(run, name):
    assert FAMILIES[name].label in run(f"in.png --order 6 --basis {name} -o out.npy").output
    moments = FAMILIES[name].moments(zw.read_image("in.png"), 6)
    assert np.array_equal(np.load("out.npy"), moments.reconstruct())


def test_a_covering_disc_keeps_the_corners(run):
    run("in.png --disc covering -o out.png")
    assert zw.read_image("out.png").min() > 0


def test_values_past_white_are_scaled_and_overshoot_is_reported(run):
    np.save("in.npy", 4000 * zw.samples.letter("F", 32))
    result = run("in.npy --order 20 -o out.png")
    expected = zw.zernike_moments(np.load("in.npy") / 4000, 20).reconstruct().clip(0, 1)
    assert np.allclose(zw.read_image("out.png"), expected, atol=1e-4)
    assert "white is 4000" in result.output and "clipped" in result.output


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("in.png -o in.png", "is the input"),
        ("in.png -o out.xyz", ".png"),
        ("in.png -o absent/out.png", "does not exist"),
        ("absent.png -o out.png", "absent.png"),
        ("in.png --order 501 -o out.png", "--order"),
        ("in.png --method simpson -o out.png", "method"),
        ("in.png --page 1 -o out.png", "--page 1"),
        ("in.png --size 50000 -o out.png", "--size"),
        ("in.png --basis legendre --disc around -o out.png", "--disc"),
        ("in.png --basis bessel -o out.png", "--basis must be one of 'zernike', 'legendre'"),
        ("in.png --basis pseudo-zernike --method area -o out.png", "--method"),
        ("in.png --basis geometric -o out.png", "after order 37"),
    ],
)
def test_mistakes_get_one_line(run, tmp_path, line, cause):
    result = run(line)
    assert result.exit_code == 2 and cause in result.output
    assert len(result.output.splitlines()) == 1
    assert [path.name for path in tmp_path.iterdir()] == ["in.png"]


def test_counts_in_wide_integers_are_not_saved_as_black(run):
    letter = zw.samples.letter("F", 32)
    np.save("in.npy", np.rint(255 * letter).astype(np.int64))
    assert "white is" in run("in.npy -o out.png").output
    assert np.abs(zw.read_image("out.png") - letter).mean() < 0.02
