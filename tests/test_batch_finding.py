"""How `measure_files` finds objects: recipes, functions and channels; and its overlays."""

import threading
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import tifffile
from drawn_seeds import CORNER, LEFT, RIGHT, draw, seed
from PIL import Image
from typer.testing import CliRunner

import zwidgets as zw
from zwidgets import batch
from zwidgets.cli import app
from zwidgets.io.tiff import TiffDecoder

GREEN, RED = (50, 130, 40), (200, 40, 40)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def measure(paths, **options):
    return zw.measure_files(paths, **{"order": 2, "progress": False, **options})


def command(line):
    return CliRunner().invoke(app, ["measure", "-q", "--order", "2", *line.split()])


def photographs(count=1):
    """A green seed on the left and a red one on the right."""
    picture = np.full((96, 160, 3), 230, np.uint8)
    picture[seed(*LEFT)], picture[seed(*RIGHT)] = GREEN, RED
    Path("photos").mkdir()
    for index in range(count):
        Image.fromarray(picture).save(f"photos/{index}.png")
    return picture


def recipe_for(picture, wanted, unwanted):
    strokes = 2 * seed(*wanted[:2], 6) + seed(*unwanted[:2], 6)
    strokes[2:6] = 1
    return batch.teach(picture, strokes, channel_axis=-1)


def micrograph(path="cells.ome.tif"):
    """Two fields. Nuclei show in the second channel, and the first is even."""
    stack = np.full((2, 3, 96, 160), 100, np.uint16)
    for field, place in enumerate((LEFT, RIGHT)):
        stack[field, 0] = 1000 * (field + 1)
        stack[field, 1][seed(*place)] = 3000
        stack[field, 2][seed(*CORNER)] = 5000
    metadata = {"axes": "TCYX", "Channel": {"Name": ["GFP", "DAPI", "Cy 5"]}}
    metadata |= {"PhysicalSizeX": 0.5, "PhysicalSizeY": 0.5}
    tifffile.imwrite(path, stack, ome=True, photometric="minisblack", metadata=metadata)
    return path


def test_a_recipe_by_path_is_recorded_and_its_change_noticed():
    picture = photographs(4)
    recipe_for(picture, LEFT, RIGHT).save("r.json")
    assert command("photos -o t.csv --recipe r.json --workers 2").exit_code == 0
    table = batch.read_table("t.csv")
    assert table["pixels"].tolist() == [seed(*LEFT).sum()] * 4
    assert np.array_equal(batch.read_specimen(table.loc[0])[1], seed(*LEFT))

    Path("r.json").write_bytes(recipe_for(picture, RIGHT, LEFT).encode())
    with pytest.raises(ValueError, match=r"r\.json has changed"):
        batch.read_specimen(table.loc[0])
    assert command("photos -o t.csv --recipe r.json --resume").exit_code == 0
    assert batch.read_table("t.csv")["pixels"].tolist() == [seed(*RIGHT).sum()] * 4
    Path("link.csv").symlink_to("r.json")
    assert "is the input" in command("photos -o link.csv --recipe r.json --overwrite").stderr


@pytest.mark.parametrize("kind", ["recipe", "function"])
def test_what_has_no_file_must_be_passed_again(kind):
    picture, lock = photographs(4), threading.Lock()

    def greener(picture):
        with lock:  # which cannot be pickled
            return picture[..., 1] > picture[..., 0]

    segment = greener if kind == "function" else recipe_for(picture, LEFT, RIGHT)
    table = measure("photos", segment=segment, workers=2)
    assert table["pixels"].tolist() == [seed(*LEFT).sum()] * 4
    with pytest.raises(ValueError, match=f"a {kind} .* segment="):
        batch.read_specimen(table.loc[0])
    grey, labels = batch.read_specimen(table.loc[0], segment=segment)
    assert grey.ndim == 2 and np.array_equal(labels, seed(*LEFT))
    assert np.array_equal(batch.read_picture(table.loc[0]), picture / 255)


@pytest.mark.process
def test_recipes_lambdas_and_overlays_on_dask():
    distributed = pytest.importorskip("distributed")
    recipe, level = recipe_for(photographs(3), LEFT, RIGHT), 0.5
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    cluster = distributed.LocalCluster(n_workers=1, threads_per_worker=1, **options)
    with cluster, distributed.Client(cluster) as client:
        for segment in (recipe, lambda picture: picture[..., 0] < level):
            executor = client.get_executor(pure=False)
            table = measure("photos", segment=segment, executor=executor, overlays="seen")
            assert table["pixels"].tolist() == [seed(*LEFT).sum()] * 3
    assert len(list(Path("seen").iterdir())) == 3


@pytest.mark.parametrize(
    ("segment", "cause"),
    [
        (lambda picture: picture < 0.5, r"shape \(96, 160, 3\) for a picture of \(96, 160\)"),
        (lambda picture: (picture[..., 0] < 0.5, None), "returned tuple"),
        (lambda picture: None, "returned NoneType"),
        (lambda picture: -np.ones(picture.shape[:2]), "whole numbers"),
    ],
)
def test_a_function_that_returns_no_labels(segment, cause):
    photographs()
    assert measure("photos", segment=segment)["error"].str.contains(cause).all()


@pytest.mark.parametrize("channel", ["DAPI", "dapi", 1, "1"])
def test_objects_of_one_channel_are_measured_in_all(channel, monkeypatch):
    decoded, real = [], TiffDecoder.page
    monkeypatch.setattr(TiffDecoder, "page", lambda *a: decoded.append(a[1]) or real(*a))
    table = measure(micrograph(), channel=channel, overlays="seen", workers=1)
    assert sorted(decoded) == list(range(6))
    assert table["page"].tolist() == [1, 4] and set(table["objects_channel"]) == {"DAPI"}
    assert table["area"].tolist() == [seed(*place).sum() / 4 for place in (LEFT, RIGHT)]
    means = table.filter(regex="^channel_.*mean") * 65535
    assert [name.split("_mean")[0] for name in means] == [
        f"channel_{n}" for n in ("gfp", "dapi", "cy_5")
    ]
    assert np.allclose(means, [[1000, 3000, 100], [2000, 3000, 100]])
    assert np.array_equal(batch.read_specimen(table.loc[1])[1], seed(*RIGHT))


def test_a_table_of_channels_resumes_with_files_that_name_others():
    assert command(f"{micrograph()} -o t.csv --channel 1").exit_code == 0
    first = batch.read_table("t.csv")
    batch.write_table(first[:1].assign(note="kept"), "t.csv", overwrite=True)
    photographs()
    assert command("cells.ome.tif photos -o t.csv --channel 1 --resume").exit_code == 0
    table = batch.read_table("t.csv")
    pd.testing.assert_frame_equal(table[first.columns][:2], first)
    assert table["note"].tolist() == ["kept", "", "", ""]
    assert np.allclose(table["channel_red_mean_intensity"][2:] * 255, [GREEN[0], RED[0]])
    assert np.allclose(batch.read_specimen(table.loc[2])[0][48, 40] * 255, GREEN[1])


def test_chosen_channels_on_masks_for_each_field():
    zw.write_image("masks.tif", [seed(*CORNER), seed(*LEFT)])
    table = measure(micrograph(), masks="masks.tif", measure_channels="Cy 5")
    means = table.filter(regex="^channel_.*mean") * 65535
    assert np.allclose(means, [[5000], [100]])
    assert np.array_equal(batch.read_specimen(table.loc[1])[1] > 0, seed(*LEFT))


@pytest.mark.parametrize("option", ["--channel RFP", "--channel 3", "--measure-channels GFP,DAPI"])
def test_an_unknown_channel_gets_the_list(option):
    result = command(f"{micrograph()} -o t.csv {option}")
    assert result.exit_code == 1 and "0 (GFP), 1 (DAPI), 2 (Cy 5)" in result.stderr


def test_a_given_pixel_size_beats_the_file_s():
    row = measure(micrograph(), channel="DAPI", pixel_size=2, unit="mm").loc[0]
    assert (row["area"], row["unit"]) == (4 * row["pixels"], "mm")


def test_every_page_gets_an_overlay_of_its_own_that_is_no_input():
    for name in ("x/a.png", "x/a.tif", "y/a.png", f"y/{'n' * 250}.png"):
        draw(name, LEFT)
    draw("y/blank.png")
    zw.write_image("y/stack.tif", [zw.read_image("x/a.png")] * 2)
    first = measure("**/*", overlays="x")
    assert len(list(Path("x").glob("*.overlay.png"))) == len(first) == 7
    assert measure("**/*")["file"].tolist() == first["file"].tolist()
    assert len(measure(list(Path("x").iterdir()))) == 2


def test_overlays_follow_the_table_on_resume():
    draw("a.png", LEFT, RIGHT)
    draw("b.png", LEFT)
    table = measure(".", output="t.csv")

    def resumed(table):
        batch.write_table(table, "t.csv", overwrite=True)
        measure(".", output="t.csv", resume=True, overlays="seen")
        return [
            (path.stat().st_ino, zw.read_image(path)) for path in sorted(Path("seen").iterdir())
        ]

    plain = resumed(table)
    measure(".", overlays="fresh")
    assert np.array_equal(zw.read_image(min(Path("fresh").iterdir())), plain[0][1])
    row = table.loc[0]
    table.loc[0] = batch.with_axis(row, batch.read_specimen(row)[1], 1.0)
    turned = resumed(table)
    dropped = resumed(batch.drop_rows(table, 1))
    middle = plain[0][1].shape[1] // 2
    for (before, after), changed in [
        ((plain, turned), [True, False]),
        ((turned, dropped), [False, True]),
    ]:
        differences = before[0][1] != after[0][1]
        assert [differences[:, :middle].any(), differences[:, middle:].any()] == changed
        assert before[1][0] == after[1][0]  # the other was not drawn again


def test_an_overlay_never_replaces_an_input():
    draw("a.png", LEFT)
    measure("a.png", overlays="seen")
    (overlay,) = Path("seen").iterdir()
    with pytest.raises(ValueError, match="is an input"):
        measure("a.png", masks=overlay, overlays="seen")
    before = Path("a.png").read_bytes()
    overlay.unlink()
    overlay.symlink_to("../a.png")
    measure("a.png", overlays="seen")
    assert Path("a.png").read_bytes() == before != overlay.read_bytes()
