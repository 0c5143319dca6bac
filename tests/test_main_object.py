"""Which part of a picture is its one object: at the border, and beside bars, text and frames."""

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont
from scipy import ndimage

import zwidgets as zw


def assert_same_disc(image, alone, shift=(0, 0), **options):
    disc, expected = zw.Disc.around(image, **options), zw.Disc.around(alone, **options)
    assert np.add(disc.center, shift) == pytest.approx(expected.center, abs=0.5)
    assert disc.radius == pytest.approx(expected.radius, abs=1.5)


@pytest.mark.parametrize("sides", ["all", "bottom", "top and left"])
@pytest.mark.parametrize("ground", [0, 1])
@pytest.mark.parametrize(
    "drawing",
    [
        zw.samples.leaf(96),
        zw.samples.butterfly(96, angle=1.0),
        zw.samples.virus(96),
        zw.samples.letter("F", 96, angle=2.0),
    ],
    ids=["leaf", "butterfly", "virus", "letter"],
)
def test_an_object_may_touch_the_border(drawing, ground, sides):
    whole = np.pad(drawing, 30)
    rows, columns = np.nonzero(whole > 0.02)
    top, left = (0, 0) if sides == "bottom" else (rows.min(), columns.min())
    bottom = None if sides == "top and left" else rows.max() + 1
    right = columns.max() + 1 if sides == "all" else None
    whole = np.abs(ground - whole)
    assert_same_disc(whole[top:bottom, left:right], whole, (top, left))


@pytest.mark.parametrize("character", "EFHLTZ")
def test_a_cropped_letter_is_neither_the_ground_nor_a_scanners_edge(character):
    whole = zw.samples.letter(character, 96)
    rows, columns = np.nonzero(whole > 0.02)
    cut = whole[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]
    assert_same_disc(cut, whole, (rows.min(), columns.min()))


@pytest.mark.parametrize("size", [48, 64, 128, 256])
@pytest.mark.parametrize("character", "EHNR")
def test_the_stems_of_an_upright_letter_are_no_frame(character, size):
    letter = zw.samples.letter(character, size)
    assert zw.Disc.around(letter).mask(letter.shape)[letter > 0.5].all()
    assert zw.batch.segment_objects(1 - letter)[letter > 0.9].all()


@pytest.mark.parametrize("turn", [10, 30, 45])
@pytest.mark.parametrize("name", ["astronaut", "camera", "coffee"])
def test_a_mirrored_photograph_with_black_corners_is_no_object(name, turn):
    half = np.rot90(zw.samples.load(name, 128))[:64]
    image = ndimage.rotate(np.vstack([half, half[::-1]]), turn, reshape=False, order=1)
    assert zw.Disc.around(image) == zw.Disc.inscribed(image.shape)


def write(draw, place, text, size=14, fill=255):
    draw.text(place, text, fill=fill, font=ImageFont.load_default(size))


MARKS = {
    "bar": lambda draw: draw.rectangle([120, 178, 180, 183], fill=255),
    "near bar": lambda draw: draw.rectangle([128, 60, 131, 120], fill=255),
    "bar with text": lambda draw: (MARKS["bar"](draw), write(draw, (128, 160), "10 mm")),
    "caption": lambda draw: write(draw, (10, 168), "Fig. 3: a specimen"),
    "letter": lambda draw: write(draw, (8, 4), "B", 22),
    "plate": lambda draw: (
        draw.rectangle([6, 162, 60, 184], fill=255),
        write(draw, (10, 165), "No. 12", fill=0),
    ),
    "frame": lambda draw: draw.rectangle([0, 0, 191, 191], outline=255),
    "inset frame and bar": lambda draw: (
        draw.rectangle([4, 4, 187, 187], outline=255, width=2),
        draw.rectangle([120, 172, 170, 176], fill=255),
    ),
    "intruder": lambda draw: draw.ellipse([-35, 40, 35, 120], fill=255),
}


@pytest.mark.parametrize(("ground", "contrast"), [(0.0, 0.2), (1.0, 0.8)])
@pytest.mark.parametrize("mark", MARKS)
def test_marks_beside_an_object_are_no_part_of_it(mark, ground, contrast):
    leaf = contrast * np.pad(zw.samples.leaf(128), 32)
    MARKS[mark](ImageDraw.Draw(ink := Image.new("L", (192, 192))))
    marked = np.abs(ground - np.maximum(leaf, np.asarray(ink) / 255))
    assert_same_disc(marked, np.abs(ground - leaf))
    assert np.degrees(zw.symmetry_axis(marked).angle) == pytest.approx(90, abs=0.2)


def sun(draw):
    draw.ellipse([70, 70, 120, 120], fill=255)
    for way in np.exp(2j * np.pi * np.arange(8) / 8):
        draw.line([(95 + r * way.real, 95 + r * way.imag) for r in (35, 62)], fill=255, width=4)


def wheel(draw):
    draw.ellipse([30, 30, 160, 160], fill=255)
    for way in 35 * np.exp(2j * np.pi * np.arange(5) / 5):
        draw.circle((95 + way.real, 95 + way.imag), 12, fill=0)


@pytest.mark.parametrize("ground", [0, 1])
@pytest.mark.parametrize("paint", [sun, wheel, *"i!%=:;?"])
def test_an_object_of_several_parts_stays_whole(paint, ground):
    draw = ImageDraw.Draw(ink := Image.new("L", (192, 192)))
    paint(draw) if callable(paint) else write(draw, (60, 20), paint, 110)
    drawn = np.asarray(ink) / 255
    disc = zw.Disc.around(np.abs(ground - drawn))
    assert disc.center == pytest.approx(ndimage.center_of_mass(drawn), abs=0.5)
    assert disc.mask(drawn.shape)[drawn > 0.5].all()


def test_a_field_of_grains_is_not_the_writing_beside_a_card():
    image = np.zeros((200, 200))
    image[8:24, 80:110] = 1
    for row, column in np.random.default_rng(0).integers((45, 5), 190, (150, 2)):
        image[row : row + 3, column : column + 4] = 1
    assert zw.Disc.around(image) == zw.Disc.inscribed(image.shape)
