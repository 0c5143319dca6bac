from io import BytesIO

import imagecodecs
import numpy as np
import pytest
import tifffile
from PIL import Image
from scipy import ndimage
from skimage.measure import label

import zwidgets as zw
from zwidgets import io
from zwidgets.objects.regions import find_regions, label_regions

ROWS, COLUMNS = np.indices((150, 200))


def disc(row, column, radius):
    return np.hypot(ROWS - row, COLUMNS - column) <= radius


CELLS = disc(40, 45, 22) | disc(60, 140, 28) | disc(112, 80, 18)
MANY = (ROWS % 30 > 14) & (COLUMNS % 30 > 14) & (ROWS < 140) & (COLUMNS < 180)
LABELS = (label(CELLS) * 3 + (CELLS & (COLUMNS > 140)) * 4).astype(np.uint8)


def objects(image):
    return find_regions(np.asarray(image)).painted()


def tiff(array, **options):
    file = BytesIO()
    tifffile.imwrite(file, array, **options)
    return file.getvalue()


@pytest.mark.parametrize("blur", [0.4, 1, 3, 6])
@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.float32, float])
def test_a_soft_mask_ends_halfway_up_its_edge(blur, dtype):
    soft = ndimage.gaussian_filter(CELLS * 1.0, blur)
    stored = (soft * np.iinfo(dtype).max).round() if dtype in (np.uint8, np.uint16) else soft
    stored = stored.astype(dtype)
    for mask in (stored, io.read_labels(tiff(stored))):
        assert (objects(mask) != label(soft >= 0.5)).sum() < 20


def test_soft_masks_of_few_levels_and_small_objects():
    box = np.zeros((30, 30), np.uint8)
    box[4:21, 4:21], box[5:20, 5:20] = 90, 255
    assert np.array_equal(objects(box), box == 255)
    cover = (3.5 - np.hypot(ROWS - 20.3, COLUMNS - 19.8)).clip(0, 1)
    assert np.array_equal(objects((255 * cover).round()), cover >= 0.5)


def test_a_noisy_map_of_probabilities():
    noise = np.random.default_rng(0).uniform(0, 0.15, CELLS.shape)
    assert np.array_equal(objects(np.abs(CELLS - noise)), label(CELLS))


@pytest.mark.parametrize("paint", [(255, 255, 255), (0, 0, 0), (220, 30, 30)])
def test_a_soft_brush_on_a_clear_layer(paint):
    opacity = (255 * ndimage.gaussian_filter(CELLS * 1.0, 2)).round()
    layer = np.dstack([np.full((*CELLS.shape, 3), paint), opacity]).astype(np.uint8)
    assert np.array_equal(objects(io.read_labels(io.encode_image(layer))), label(opacity > 127))


@pytest.mark.parametrize("count", [64, 255, 256, 1000, 5000])
@pytest.mark.parametrize("margin", [0, 60])
def test_touching_cells_stay_labels(count, margin):
    seeds = np.zeros(ROWS.size, int)
    seeds[np.random.default_rng(0).choice(ROWS.size, count, replace=False)] = range(1, count + 1)
    seeds = seeds.reshape(ROWS.shape)
    nearest = ndimage.distance_transform_edt(seeds == 0, return_indices=True)[1]
    tissue = np.pad(seeds[tuple(nearest)], margin)
    assert np.array_equal(objects(tissue), tissue)


@pytest.mark.parametrize("side", [1, 2, 3])
def test_tiny_cells_numbered_in_order_stay_labels(side):
    grid = np.pad(
        np.arange(256, dtype=np.uint8).reshape(16, 16).repeat(side, 0).repeat(side, 1), 30
    )
    assert np.array_equal(objects(grid), grid)


def test_labels_spread_over_the_grey_scale_stay_labels():
    nested = np.uint8(85) * disc(70, 90, 50) + np.uint8(85) * disc(70, 90, 44)
    nested[disc(70, 90, 38)] = 255
    assert np.array_equal(objects(nested), nested)


def test_shades_that_are_no_mask_are_refused():
    photograph = zw.samples.camera(128)
    blurred = ndimage.gaussian_filter(label(MANY) * 8.0, 0.7).round()
    for image in (photograph, (255 * photograph).astype(np.uint8), blurred):
        with pytest.raises(ValueError, match="shades of grey"):
            zw.measure_regions(image)
    for wrong in (0.3, -1, np.nan, np.inf):
        with pytest.raises(ValueError, match="whole numbers"):
            zw.measure_regions(np.where(CELLS, wrong, 0))


@pytest.mark.parametrize(("ground", "cell"), [(1, 2), (2, 1), (255, 128), (30, 220)])
@pytest.mark.parametrize("cells", [CELLS, MANY, disc(70, 90, 60)], ids=["few", "many", "one"])
def test_the_class_along_the_border_is_the_background(ground, cell, cells):
    assert np.array_equal(objects(np.where(cells, cell, ground)), label(cells))


@pytest.mark.parametrize("ground", [0, 1])
def test_several_classes_give_their_pieces(ground):
    classes = MANY * (2 + (COLUMNS % 30 > 22))
    assert np.array_equal(objects(np.where(MANY, classes, ground)), label(classes))


def test_labels_on_a_numbered_background_keep_their_numbers():
    assert np.array_equal(objects(np.where(CELLS, LABELS, 1)), LABELS)
    halves = 1 + (COLUMNS > 100)
    assert np.array_equal(objects(halves), halves)


def test_classes_with_no_clear_background_are_doubtful():
    table = zw.measure_regions(1 + (COLUMNS % 50 > 27))
    assert len(table) == 4 and table["doubt_reason"].str.contains("background").all()


@pytest.mark.parametrize("number", [2, 7, 137, 1000])
def test_the_only_label_keeps_its_pieces_together(number):
    pieces = disc(70, 70, 25) | disc(70, 120, 18)
    table = zw.measure_regions(number * pieces)
    assert table[["label", "pixels"]].to_numpy().tolist() == [[number, pieces.sum()]]
    assert "pieces" in table["doubt_reason"].item()


@pytest.mark.parametrize(
    ("value", "mask"),
    [(1, CELLS), (255, CELLS), (65535, CELLS), (128, CELLS), (7, MANY), (2, MANY & (ROWS == 20))],
    ids=range(6),
)
def test_masks_are_split(value, mask):
    assert np.array_equal(objects(value * mask), label(mask))


def test_known_labels_are_taken_as_they_are():
    for labels in (1 * CELLS, 1 + MANY):
        assert np.array_equal(label_regions(labels).painted(), labels)


RGB = np.dstack([LABELS] * 3)


@pytest.mark.parametrize(
    "data",
    [
        tiff(LABELS, compression="jpeg"),
        *(
            tiff(LABELS, compression="jpeg2000", compressionargs={"reversible": False, "level": n})
            for n in (40, 50, 60)
        ),
        tiff(LABELS, compression="jpegxl", compressionargs={"lossless": False, "distance": 1.0}),
        tiff(LABELS * 20, compression="jpegxr", compressionargs={"level": 0.7}),
        tiff(RGB, compression="webp", compressionargs={"lossless": False, "level": 90}),
        imagecodecs.webp_encode(RGB, 80, lossless=False),
        imagecodecs.webp_encode(RGB * 20, 99, lossless=False),
        imagecodecs.avif_encode(RGB, 70),
        imagecodecs.avif_encode(RGB * 20, 20),
    ],
    ids=range(11),
)
def test_lossy_labels_are_refused(data):
    with pytest.raises(ValueError, match=r"lossy .* compression"):
        io.read_labels(data)


@pytest.mark.parametrize(
    "data",
    [
        tiff(LABELS, compression="jpeg2000", compressionargs={"reversible": True}),
        tiff(LABELS, compression="jpegxl", compressionargs={"lossless": True}),
        tiff(LABELS, compression="lerc"),
        tiff(LABELS, compression="zstd"),
        imagecodecs.webp_encode(RGB, lossless=True),
    ],
    ids=range(5),
)
def test_the_same_codecs_without_loss_are_read(data):
    assert np.array_equal(io.read_labels(data), LABELS)


@pytest.mark.parametrize(
    "kept",
    [(COLUMNS % 9 > 0) | (ROWS > 90), (COLUMNS < 100) | (COLUMNS % 9 > 0), ROWS % 12 > 1],
    ids=["two sliced", "one sliced", "all sliced"],
)
def test_labels_in_many_pieces_that_lie_together_are_no_classes(kept):
    labels = label(CELLS) * kept
    assert np.array_equal(objects(labels), labels)
    assert zw.measure_regions(labels)["doubt_reason"].str.contains("pieces").any()


def test_high_numbers_are_no_classes():
    labels = MANY * (700 + (COLUMNS % 30 > 22))
    assert np.array_equal(objects(labels), labels)


def test_tissue_with_a_divided_cell_loses_no_cell():
    tissue = np.where(disc(70, 60, 12) | disc(70, 170, 12), 4, 1 + COLUMNS // 70)
    assert np.array_equal(objects(tissue), tissue)


@pytest.mark.parametrize("dtype", [np.uint16, np.int32])
def test_the_only_label_of_a_deep_image_is_no_grey(dtype):
    labels = 150 * (disc(30, 30, 15) | disc(120, 170, 10)).astype(dtype)
    assert np.array_equal(objects(labels), labels)


@pytest.mark.parametrize("quality", [60, 85, 95])
def test_a_mask_that_was_once_a_jpeg(quality):
    mask = imagecodecs.jpeg8_decode(imagecodecs.jpeg8_encode(CELLS * np.uint8(255), quality))
    assert np.array_equal(objects(mask), label(CELLS))


SOFT = ndimage.gaussian_filter(CELLS * 255.0, 1).round().astype(np.uint8)


def test_a_soft_mask_enlarged_in_blocks():
    mask = SOFT.repeat(3, 0).repeat(3, 1)
    assert np.array_equal(objects(mask), label(mask > 127))


def test_probabilities_that_stay_below_one():
    chances = SOFT * (0.8 / 255)
    assert np.array_equal(objects(chances), label(chances >= 0.5))


def test_a_soft_mask_of_floats_up_to_255():
    mask = ndimage.gaussian_filter(CELLS * np.float32(255), 1)
    assert np.array_equal(objects(io.read_labels(tiff(mask))), label(mask >= 127.5))


def saved(image, kind, **options):
    file = BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


@pytest.mark.parametrize(
    "data",
    [
        saved(Image.fromarray(SOFT), "GIF"),
        saved(Image.fromarray(SOFT).convert("RGB").quantize(128), "PNG"),
        saved(Image.fromarray(SOFT), "WEBP", lossless=True),
    ],
    ids=["GIF", "PNG with a palette", "lossless WebP"],
)
def test_a_soft_mask_in_other_formats(data):
    assert np.array_equal(objects(io.read_labels(data)), label(SOFT > 127))


def test_labels_with_a_grey_palette_are_their_indices():
    image = Image.fromarray(label(CELLS).astype(np.uint8))
    image.putpalette(np.repeat([0, 85, 170, 255], 3).tolist())
    assert np.array_equal(io.read_labels(saved(image, "PNG")), label(CELLS))


@pytest.mark.parametrize("labels", [CELLS * np.uint8(5), LABELS * np.uint16(100)], ids=["8", "16"])
@pytest.mark.parametrize("level", [20, 45, 80])
@pytest.mark.parametrize("tile", [None, (64, 64)])
def test_irreversible_jpeg_2000_is_refused_even_where_it_left_no_trace(labels, level, tile):
    options = {"reversible": False, "level": level}
    with pytest.raises(ValueError, match="lossy JPEG 2000"):
        io.read_labels(tiff(labels, compression="jpeg2000", compressionargs=options, tile=tile))


@pytest.mark.parametrize("quality", [50, 95])
def test_lossy_webp_of_low_labels_is_refused(quality):
    with pytest.raises(ValueError, match="lossy WebP"):
        io.read_labels(saved(Image.fromarray(CELLS * np.uint8(1)), "WEBP", quality=quality))
