import numpy as np
import pytest
from scipy import ndimage

import zwidgets as zw
from zwidgets import batch
from zwidgets.objects.doubts import are_specks
from zwidgets.objects.regions import label_regions


def egg(angle, shape=(90, 110), centre=(44.3, 52.6), scale=1.0):
    """Blunt at the base, and pointing to `angle`."""
    rows, columns = np.indices(shape)
    z = ((columns - centre[1]) + 1j * (centre[0] - rows)) * np.exp(-1j * angle) / scale
    return (z.real / 36) ** 2 + (z.imag / (19 - 0.22 * z.real.clip(-40, 40))) ** 2 <= 1


def test_segmentation_fills_holes_and_drops_specks():
    light = np.linspace(0.6, 1, 110)
    picture = np.where(egg(0.3), 0.2, 1.0)
    picture[40:46, 50:56], picture[5:7, 5:7] = 1, 0.2
    assert np.array_equal(batch.segment_objects(picture * light), egg(0.3))
    assert batch.segment_objects(picture * light, min_area=1).max() == 2
    assert batch.segment_objects(picture * light, min_area=1, largest=True).max() == 1
    assert np.array_equal(batch.segment_objects(picture), egg(0.3))  # also with two values only
    assert not batch.segment_objects(np.ones((1, 9))).any()


def test_shade_in_a_corner_is_not_an_object():
    leaf = np.pad(egg(0.3), ((100, 30), (150, 40)))
    rows, columns = np.indices(leaf.shape)
    light = 0.9 - 0.7 * np.exp(-(rows**2 + columns**2) / 50**2)
    labels = batch.segment_objects(np.where(leaf, 0.4, 1) * light)
    assert np.array_equal(labels, leaf)


def noisy(picture):
    return picture + np.random.default_rng(0).normal(0, 0.01, picture.shape)


def test_a_pale_object_is_found_beside_a_bold_one():
    bold, pale = np.pad(egg(0.3), ((0, 0), (0, 110))), np.pad(egg(2.0), ((0, 0), (110, 0)))
    labels = batch.segment_objects(noisy(0.9 - 0.8 * bold - 0.25 * pale))
    assert labels.max() == 2 and np.array_equal(labels > 0, bold | pale)


@pytest.mark.parametrize("turn", [0, 12])
def test_a_sheet_on_a_table_gives_what_lies_on_it(turn):
    leaf = np.pad(egg(0.3), 40)
    sheet = ndimage.rotate(np.pad(np.ones((120, 140)), 25), turn, reshape=False, order=0)
    assert np.array_equal(batch.segment_objects(noisy(0.2 + 0.7 * sheet * ~leaf)), leaf)
    assert np.array_equal(batch.segment_objects(noisy(0.2 + 0.7 * sheet)), sheet)


def test_a_large_round_object_with_a_hole_is_no_sheet():
    whole = egg(0.0, scale=1.35)
    assert whole.mean() > 0.3
    picture = noisy(0.9 - 0.7 * (whole & ~egg(0.0, scale=0.4)))
    assert np.array_equal(batch.segment_objects(picture), whole)


@pytest.mark.parametrize("sign", [1, -1])
def test_coins_on_a_blotchy_ground(sign):
    table = zw.measure_regions(batch.segment_objects(sign * zw.samples.coins(256)), order=0)
    assert len(table) == 24
    whole = table[~table["doubt_reason"].str.contains("border")]
    assert len(whole) >= 16 and whole["mirror_overlap"].median() > 0.93


def test_blank_paper_under_a_lamp_holds_no_object():
    rows, columns = np.mgrid[-1:1:120j, -1:1:160j]
    lamp = 0.35 + 0.6 * np.exp(-((columns - 0.5) ** 2 + (rows + 0.3) ** 2) / 1.2)
    for light in (lamp, 0.7 + 0.15 * rows + 0.1 * columns):
        assert not batch.segment_objects(light).any()


@pytest.mark.parametrize(("contrast", "kept"), [(0.2, 1), (0.8, 26)])
def test_many_small_things_of_one_size_are_seeds_unless_they_are_faint(contrast, kept):
    mask = np.zeros((300, 300), bool)
    mask[50:250, 50:250] = True
    mask[10:14, 20:270] = np.arange(250) % 10 < 4
    regions = label_regions(mask)
    bold = np.where(regions.areas() > 16, 2.0, contrast)
    assert np.count_nonzero(~are_specks(regions, bold)) == kept
