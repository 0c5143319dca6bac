"""Tables of the objects in volumes, from arrays, from files and from the command line."""

import nibabel
import numpy as np
import pandas as pd
import pytest
import tifffile
from numpy.testing import assert_allclose
from typer.testing import CliRunner

import zwidgets as zw
from zwidgets.batch import measure_volumes, read_volume_table
from zwidgets.cli import app

LABELS = np.zeros((12, 20, 30), np.uint16)
LABELS[2:8, 3:9, 4:14], LABELS[6:12, 12:18, 18:26] = 3, 900


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(line):
    return CliRunner().invoke(app, ["measure", "-q", "-o", "t.csv", *line.split()])


def test_size_centre_and_intensity():
    table = zw.measure_regions(LABELS, LABELS * 2.0, spacing=(2, 0.5, 0.25), unit="um")
    assert table["label"].tolist() == [3, 900] and set(table["unit"]) == {"um"}
    assert_allclose(table["volume"], [90, 72])
    assert_allclose(table.filter(like="center_"), [[4.5, 5.5, 8.5], [8.5, 14.5, 21.5]])
    assert_allclose(table.loc[0, ["length", "width"]].astype(float) * np.sqrt(0.6), [12, 3])
    assert_allclose(table["mean_intensity"], [6, 1800])
    assert_allclose(table["intensity_invariant_4_2"], table["shape_invariant_4_2"] * [6, 1800])
    assert table["doubt_reason"].tolist() == [
        "no preferred plane",
        "touches the border, no preferred plane",
    ]


def test_a_row_agrees_with_the_functions_and_ignores_its_neighbours():
    normal, spacing = np.array([2, 1, 2]) / 3, (2, 1, 1)
    bee = np.pad(zw.samples.bee(56, normal=normal)[::2] > 0.2, 3)
    labels = np.where(bee, 7, 0)
    labels[:3] = 2**40
    row = zw.measure_regions(labels, spacing=spacing).iloc[0]
    assert row.filter(like="normal_").to_numpy(float) @ normal > np.cos(np.radians(1))
    assert row["asymmetry"] < 0.08 < row["runner_up_asymmetry"] and abs(row["plane_offset"]) < 0.2
    ball = zw.Ball(row.filter(like="center_"), row["radius"])
    expected = zw.zernike_moments_3d(bee, 9, ball=ball, spacing=spacing).invariants
    assert_allclose(row.filter(like="shape_").to_numpy(float), expected, atol=1e-4)
    assert (ball.mask(bee.shape, spacing) >= bee).all()


@pytest.mark.parametrize(
    "form", [lambda m: m, lambda m: m * np.uint8(255), lambda m: m * 0.8 + 0.1]
)
def test_a_mask_is_split(form):
    assert zw.measure_regions(form(LABELS > 0))["voxels"].tolist() == [360, 288]


def test_single_voxels_missing_intensity_and_no_objects():
    labels = np.zeros((5, 5, 5), int)
    empty = zw.measure_regions(labels)
    labels[1, 1, 1] = labels[3, 3, 3] = 4
    labels[1, 3, 3] = 5
    table = zw.measure_regions(labels, np.where(labels == 5, np.nan, 1))
    assert "several pieces" in table["doubt_reason"][0] and "not finite" in table["doubt_reason"][1]
    assert table["mean_intensity"].isna().tolist() == [False, True]
    assert len(empty) == 0 and set(empty) < set(table)


@pytest.mark.parametrize(
    ("labels", "options", "cause"),
    [
        (LABELS, {"pixel_size": 2}, "spacing="),
        (LABELS, {"prefer": "long"}, "for pictures"),
        (LABELS, {"unit": "um"}, "needs a spacing"),
        (LABELS, {"intensity": LABELS[1:]}, "shape"),
        (LABELS[3], {"spacing": (1, 1, 1)}, "for a volume"),
        (LABELS / 7, {}, "whole numbers"),
        (np.random.default_rng(0).integers(0, 200, (20, 20, 20)), {}, "segment it first"),
    ],
)
def test_bad_input_names_its_cause(labels, options, cause):
    with pytest.raises(ValueError, match=cause):
        zw.measure_regions(labels, **options)


def test_the_command_uses_the_given_voxel_size_or_the_files():
    metadata = {"axes": "ZYX", "spacing": 2, "unit": "um"}
    tifffile.imwrite("a.tif", LABELS, imagej=True, resolution=(2, 2), metadata=metadata)
    assert run("a.tif --labels --volume").exit_code == 0
    assert read_volume_table("t.csv")[["volume", "unit"]].iloc[0].tolist() == [180, "um"]
    assert run("a.tif --labels --spacing 3,1,1 --unit mm --overwrite").exit_code == 0
    table = read_volume_table("t.csv")
    expected = zw.measure_regions(LABELS, spacing=(3, 1, 1), unit="mm")
    pd.testing.assert_frame_equal(table[list(expected)], expected, atol=1e-9)
    for options, cause in [
        ("--spacing 1,2", "three sides"),
        ("--spacing a", "Z,Y,X"),
        ("--volume --overlays o", "--overlays is for pictures"),
        ("--volume --labels", "repeat those options"),
        ("--labels", "of volumes"),
    ]:
        outcome = run(f"a.tif --resume {options}")
        assert outcome.exit_code == 2 and cause in outcome.output
    pd.testing.assert_frame_equal(read_volume_table("t.csv"), table)


def test_masks_frames_and_failures(tmp_path):
    series = np.stack([LABELS + 1, LABELS + 2])
    nibabel.save(nibabel.Nifti1Image(series.T, np.eye(4)), "a.nii.gz")
    np.save("a_mask.npy", LABELS)
    (tmp_path / "b.nii.gz").write_bytes((tmp_path / "a.nii.gz").read_bytes()[:60])
    outcome = run("a.nii.gz b.nii.gz --masks {stem}_mask.npy")
    table = read_volume_table("t.csv")
    assert outcome.exit_code == 1 and "truncated" in table["error"][4]
    assert table["frame"].tolist() == [0, 0, 1, 1, 0]
    assert table["mean_intensity"][:4].tolist() == [4, 901, 5, 902]


@pytest.mark.parametrize("sign", [1, -1])
def test_objects_are_found_by_a_threshold(sign):
    noise = np.random.default_rng(0).normal(0, 0.2, (16, 24, 34))
    np.save("a.npy", sign * np.pad(LABELS > 0, 2) + noise)
    np.save("b.npy", noise)
    table = measure_volumes(".", progress=False)
    assert table["error"].tolist() == ["", "", "no object found"]
    assert_allclose(table["voxels"][:2].astype(float), [360, 288], rtol=0.15)


def test_resuming_keeps_rows_and_notes():
    options = {"labels": True, "output": "t.csv", "resume": True, "order": 2}
    np.save("a.npy", LABELS)
    np.save("b.npy", LABELS)

    def interrupt(done, total):
        if done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        measure_volumes(".", progress=interrupt, **options)
    noted = read_volume_table("t.csv").assign(Note=["good", ""], volume=[1.0, 2.0])
    zw.batch.write_table(noted, "t.csv", overwrite=True)
    table = measure_volumes(".", progress=False, **options)
    assert table[["Note", "volume"]].to_numpy().tolist() == [
        ["good", 1],
        ["", 2],
        ["", 360],
        ["", 288],
    ]
    np.save("b.npy", LABELS[:6])
    assert measure_volumes(".", progress=False, **options)["volume"].tolist() == [1, 2, 240]
    np.save("a.npy", LABELS[:6])
    with pytest.raises(ValueError, match="would lose its entries in the column Note"):
        measure_volumes(".", progress=False, **options)


def test_a_newer_table_is_refused():
    table = zw.measure_regions(LABELS).assign(volume_table_version=2)
    with pytest.raises(ValueError, match="upgrade"):
        read_volume_table(zw.batch.encode_table(table))


def test_a_label_of_eighteen_digits_comes_back():
    labels = np.zeros((12, 12, 24), np.int64)
    labels[2:9, 3:8, 2:10], labels[2:9, 3:8, 14:20] = 5, 864691135123456789
    data = zw.batch.encode_table(zw.measure_regions(labels, order=2))
    assert zw.batch.read_volume_table(data)["label"].tolist() == [5, 864691135123456789]
    with pytest.raises(ValueError, match="line 3: label"):  # as a spreadsheet rounds it
        zw.batch.read_volume_table(data.replace(b"864691135123456789", b"8.64691E+17"))
