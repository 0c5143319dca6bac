"""Outlines, numbers and axes, as Pillow and matplotlib draw them."""

import math

import numpy as np
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose
from PIL import ImageColor
from skimage.measure import points_in_poly

import zwidgets as zw
from zwidgets.batch.overlays import DOUBTFUL, SURE, draw_overlay, trace
from zwidgets.objects.regions import find_regions

LABELS = np.zeros((90, 150), int)
LABELS[20:60, 20:40], LABELS[20:60, 40:60], LABELS[70:90, 90:140] = 3, 5, 9  # 9 is on the border
TABLE = zw.measure_regions(LABELS, prefer="long")


def has_colour(overlay, colour, row, column):
    """Whether the colour lies within half a pixel of a place in LABELS."""
    scale = len(overlay) / len(LABELS)
    top, left = round(row * scale), round(column * scale)
    window = overlay[top : top + round(scale), left : left + round(scale)].astype(int)
    return (np.abs(window - ImageColor.getrgb(colour)).max(axis=-1) < 70).any()


def test_an_overlay_parts_touching_objects_and_marks_doubt():
    overlay = draw_overlay(LABELS > 0, find_regions(LABELS), TABLE)
    assert overlay.dtype == np.uint8 and overlay.shape == (540, 900, 3)
    assert has_colour(overlay, SURE, 30, 39.5)  # between 3 and 5
    assert has_colour(overlay, SURE, 25, 29.5)  # the axis of 3
    assert not has_colour(overlay, SURE, 25, 24)
    assert has_colour(overlay, DOUBTFUL, 69.5, 100) and not has_colour(overlay, SURE, 69.5, 100)


def test_an_overlay_numbers_its_objects():
    regions = find_regions(LABELS)
    other = draw_overlay(LABELS, regions, TABLE.assign(label=[3, 5, 8]))
    rows, columns = np.nonzero((draw_overlay(LABELS, regions, TABLE) != other).any(axis=-1))
    assert_allclose([rows.mean() / 6, columns.mean() / 6], [80, 115], atol=2)


@pytest.mark.parametrize(
    "picture",
    [
        (100 + 200 * (LABELS > 0)).astype(np.uint16),
        np.where(LABELS == 9, np.nan, 0.001 + 0.002 * (LABELS > 0)),
        np.dstack([LABELS > 0] * 3).astype(np.uint8) * 255,
        np.dstack([LABELS > 0, np.ones(LABELS.shape)]),
        (LABELS > 0)[..., None] * 40.0 - 50,
    ],
)
def test_any_picture_is_visible(picture):
    overlay = draw_overlay(picture, find_regions(0 * LABELS), {})
    assert overlay[180, 150].tolist() == [255] * 3 and overlay[30, 30].tolist() == [0] * 3


def test_what_is_transparent_is_grey():
    picture = np.dstack([LABELS == 3, LABELS == 5, LABELS == 0, LABELS > 0])
    overlay = draw_overlay(picture, find_regions(0 * LABELS), {})
    assert overlay[180, 150].tolist() == [255, 0, 0] and overlay[30, 30].tolist() == [128] * 3


def test_outlines_enclose_exactly_the_objects_pixels():
    labels = (np.random.default_rng(1).random((30, 40)) < 0.55) * 255
    regions = find_regions(labels)
    painted, points = regions.painted(), np.argwhere(np.ones(labels.shape))[:, ::-1]
    for tracing in trace(regions):
        inside = sum(points_in_poly(points, line) for line in tracing.outlines) % 2
        assert (inside.reshape(labels.shape) == (painted == tracing.label)).all()


def test_a_large_objects_outline_keeps_its_place():
    labels = np.pad(np.ones((10, 3000), bool), 7)
    (line,) = trace(find_regions(labels))[0].outlines
    assert_allclose([line.min(axis=0), line.max(axis=0)], [[6.5, 6.5], [3006.5, 16.5]], atol=2)


def test_an_axis_is_squashed_as_the_pixels_are():
    rows = TABLE.assign(axis_degrees=45.0, pixel_aspect=2.0)
    across, down = np.diff(trace(find_regions(LABELS), rows)[0].axis, axis=0)[0]
    assert down / across == pytest.approx(-0.5)


def test_the_plot_draws_the_tables_objects_however_labels_numbers_them():
    renumbered = np.where(LABELS, 12 - LABELS, 0)
    ax = zw.plot.objects(LABELS, renumbered, TABLE[1:], ax=Figure().subplots())
    assert [(text.get_text(), text.get_color()) for text in ax.texts] == [
        ("5", SURE),
        ("9", DOUBTFUL),
    ]
    outline, axis = ax.collections[0].get_segments()
    assert_allclose([outline.min(axis=0), outline.max(axis=0)], [[39.5, 19.5], [59.5, 59.5]])
    assert_allclose(axis, [[49.5, 59.5], [49.5, 19.5]], atol=0.01)
    with pytest.raises(ValueError, match="labels has"):
        zw.plot.objects(LABELS[1:], LABELS, ax=ax)


def test_a_page_of_a_table_is_plotted_by_its_name(tmp_path):
    for degrees in (20, 110):
        leaf = zw.samples.leaf(96, angle=math.radians(degrees), color=True)
        zw.write_image(tmp_path / f"leaf{degrees}.png", leaf)
    zw.write_image(tmp_path / "blank.png", np.ones((20, 30)))
    table = zw.measure_files(tmp_path, prefer="long", progress=False)
    ax = zw.plot.objects_in_file(table, "leaf110.png", ax=Figure().subplots())
    across, down = np.diff(ax.collections[0].get_segments()[-1], axis=0)[0]
    assert math.degrees(math.atan2(-down, across)) == pytest.approx(110, abs=1)
    assert np.ptp(ax.images[0].get_array(), axis=-1).max() > 0.1
    assert not zw.plot.objects_in_file(table, "blank.png", ax=Figure().subplots()).collections
    with pytest.raises(ValueError, match=r"no files named leaf7\.png"):
        zw.plot.objects_in_file(table, "leaf7.png")
    with pytest.raises(ValueError, match="several pictures"):
        zw.plot.objects(leaf, leaf[..., 1] > 0.1, table)
