import struct
import sys
import tracemalloc
import zlib
from io import BytesIO

import imagecodecs
import numpy as np
import pytest
import tifffile
from file_bytes import npy, tiff
from PIL import Image, ImageOps

from zwidgets import io

RANDOM = np.random.default_rng(0)
DEEP = RANDOM.integers(0, 65536, (10, 14, 3), dtype=np.uint16)
RGB = (DEEP >> 8).astype(np.uint8)
GREY = RGB[..., 0]
ADAM7 = "0088", "0488", "4084", "0244", "2042", "0122", "1021"  # top, left, down, across
SMOOTH = np.add.outer(np.arange(40) * 4, np.arange(56)).astype(np.uint8)


def saved(picture, kind, **options):
    file = BytesIO()
    (picture if isinstance(picture, Image.Image) else Image.fromarray(picture)).save(
        file, kind, **options
    )
    return file.getvalue()


def png(width, height, depth, rows, colour_type=0, interlace=0):
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = b"IHDR" + struct.pack(">IIBBBBB", width, height, depth, colour_type, 0, 0, interlace)
    chunks = (header, b"IDAT" + zlib.compress(rows), b"IEND")
    return b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, chunks))


def exif(orientation):
    tags = Image.Exif()
    tags[274] = orientation
    return tags.tobytes()


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("kind", ["PNG", "JPEG", "WEBP", "AVIF", "TIFF", "fax"])
def test_every_orientation_is_undone(kind, orientation):
    stored = SMOOTH > 90 if kind == "fax" else SMOOTH
    upright = ImageOps.exif_transpose(
        Image.open(BytesIO(saved(stored, "PNG", exif=exif(orientation))))
    ).convert("L")
    options = {"compression": "group4"} if kind == "fax" else {}
    data = saved(stored, kind.replace("fax", "TIFF"), exif=exif(orientation), **options)
    assert np.allclose(io.read_image(data), np.asarray(upright) / 255, atol=0.03)
    copy = io.read_reduced(data, 7)
    assert copy.shape == upright.size[::-1]
    assert np.allclose(copy.image, np.asarray(upright.reduce(8)) / 255, atol=0.03)


@pytest.mark.parametrize(
    "data",
    [
        imagecodecs.png_encode(DEEP),
        b"P6 14 10 65535\n" + DEEP.astype(">u2").tobytes(),
        b"P3 14 10 65535\n# note\n" + " ".join(map(str, DEEP.ravel())).encode(),
        tiff(DEEP, compression="lzw", byteorder=">"),
        tiff(DEEP, bigtiff=True, tile=(16, 16)),
        tiff(np.moveaxis(DEEP, 2, 0), photometric="rgb", planarconfig="separate"),
        tiff(DEEP / 65535, photometric="rgb"),
        npy(DEEP),
        npy(np.asfortranarray(DEEP.astype(">u2"))),
    ],
    ids=range(9),
)
def test_deep_colour_keeps_every_bit(data):
    assert np.array_equal(io.read_image(data, color=True), DEEP / 65535)
    assert np.allclose(io.read_image(data), DEEP @ [0.2125, 0.7154, 0.0721] / 65535)


@pytest.mark.parametrize("bits", [10, 12])
def test_deep_avif(bits):
    samples = DEEP >> (18 - bits)  # dim, so that the values alone do not tell the depth
    data = imagecodecs.avif_encode(samples, 100, bitspersample=bits, pixelformat="yuv444")
    assert np.allclose(io.read_image(data, color=True) * (2**bits - 1), samples, atol=1.5)


def test_heic(monkeypatch):
    pillow_heif = pytest.importorskip("pillow_heif")
    ramp = np.dstack([SMOOTH[:, :51].astype(np.uint16) * 257] * 3)
    file = BytesIO()
    pillow_heif.encode("RGB;16", (51, 40), ramp.tobytes(), file, quality=-1, chroma=444)
    assert np.allclose(io.read_image(file.getvalue()), SMOOTH[:, :51] / 255, atol=0.002)
    monkeypatch.setitem(sys.modules, "pillow_heif", None)
    with pytest.raises(ValueError, match="pip install pillow-heif"):
        io.read_image(file.getvalue())


@pytest.mark.parametrize("white", [1, 15, 100, 255, 1000, 4095, 65535])
def test_any_pnm_maximum(white):
    values = DEEP[..., 0].astype(int) % (white + 1)
    data = b"P5 14 10 %d\n" % white + values.astype(">u2" if white > 255 else "u1").tobytes()
    assert np.array_equal(io.read_image(data), values / white)
    assert np.array_equal(io.read_labels(data), values)


def test_shallow_samples():
    assert io.read_labels(png(4, 1, 2, b"\0\x1b")).tolist() == [[0, 1, 2, 3]]
    assert np.allclose(io.read_image(png(2, 1, 4, b"\0\x5f")), [[1 / 3, 1]])
    for kind in ("PNG", "BMP", "PPM", "TIFF"):
        assert np.array_equal(io.read_image(saved(GREY > 99, kind)), GREY > 99)
        assert np.array_equal(io.read_labels(saved(GREY > 99, kind)), GREY > 99)


def test_larger_is_brighter_and_labels_are_as_stored():
    data = tiff(GREY, photometric="miniswhite")
    assert np.allclose(io.read_image(data), 1 - GREY / 255)
    assert np.array_equal(io.read_labels(data), GREY)
    inks = np.dstack([255 - RGB, 0 * GREY])
    assert np.allclose(io.read_image(tiff(inks, photometric="separated"), color=True), RGB / 255)


def test_rare_colour_spaces():
    picture = Image.fromarray(np.dstack([SMOOTH, SMOOTH // 2, 255 - SMOOTH]))
    data = saved(picture.convert("YCbCr"), "TIFF", compression="tiff_lzw")
    assert np.allclose(io.read_image(data, color=True), np.asarray(picture) / 255, atol=0.02)


def test_floats_and_signs_are_kept():
    values = np.array([[np.nan, -3.5, 1e200, 1e-200, np.inf]])
    assert np.array_equal(io.read_image(tiff(values)), values, equal_nan=True)
    assert io.read_image(tiff(np.int16([[-32767, 0, 32767]]))).tolist() == [[-1, 0, 1]]


@pytest.mark.parametrize(("ink", "ground"), [(200, 0), (60, 0), (10, 1), (0, 1)])
def test_transparency_shows_black_unless_the_figure_is(ink, ground):
    rgba = np.uint8([[[ink] * 3 + [255], [99] * 3 + [0], [ink] * 3 + [51]]])
    expected = [[ink / 255, ground, 0.2 * ink / 255 + 0.8 * ground]]
    premultiplied = np.dstack([rgba[..., :3] / 255 * rgba[..., 3:] / 255, rgba[..., 3] / 255])
    for data in (
        saved(rgba, "PNG"),
        saved(rgba[..., 2:], "PNG"),
        imagecodecs.png_encode(rgba.astype(np.uint16) * 257),
        tiff(rgba),
        tiff(premultiplied, photometric="rgb", extrasamples=["assocalpha"]),
    ):
        assert np.allclose(io.read_image(data), expected)


def frames(kind, **options):
    first, *rest = (Image.fromarray(np.full((16, 16), level, np.uint8)) for level in (0, 102, 204))
    return saved(first, kind, save_all=True, append_images=rest, **options)


STACK = np.uint8([0, 102, 204]).repeat(256).reshape(3, 16, 16)


@pytest.mark.parametrize(
    "data",
    [
        *(frames(kind) for kind in ("PNG", "GIF", "WEBP", "AVIF", "TIFF")),
        imagecodecs.apng_encode(STACK.astype(np.uint16) * 257),
        tiff(STACK, imagej=True, metadata={"axes": "ZYX"}),
        tiff(STACK.astype(">u2") * 257, imagej=True, truncate=True, byteorder=">"),
        tiff(STACK, ome=True, photometric="minisblack", metadata={"axes": "CYX"}),
        tiff(STACK, photometric="minisblack", planarconfig="separate"),
        tiff(STACK, photometric="minisblack", volumetric=True, tile=(16, 16)),
        npy(STACK),
        npy(np.asfortranarray(STACK)),
    ],
    ids=range(13),
)
def test_stacks_need_a_page(data):
    assert io.page_count(data) == 3
    with pytest.raises(ValueError, match=r"stack\.x has 3 pages"):
        io.read_image(data, name="stack.x")
    for page in (3, -1):
        with pytest.raises(ValueError, match="0 to 2"):
            io.read_image(data, page=page)
    with io.open_image(data) as stack:
        for page in (2, 0, 1, 1):
            assert np.allclose(stack.image(page), np.full((16, 16), 0.4 * page), atol=0.01)


def test_previews_are_not_pages():
    phone = saved(SMOOTH, "MPO", save_all=True, append_images=[Image.fromarray(GREY)])
    assert np.allclose(io.read_image(phone), SMOOTH / 255, atol=0.02)
    for order in (1, -1):
        file = BytesIO()
        with tifffile.TiffWriter(file) as writer:
            for picture, kind in [(SMOOTH, 0), (GREY, 1)][::order]:
                writer.write(picture, subfiletype=kind)
        assert np.array_equal(io.read_image(file.getvalue()), SMOOTH / 255)


@pytest.mark.parametrize("kind", ["PNG", "TIFF", "BMP", "GIF"])
def test_a_palette_gives_indices_as_labels_and_colours_as_a_picture(kind):
    picture = Image.fromarray(GREY % 7)
    picture.putpalette(RGB[0].tobytes())
    data = saved(picture, kind)
    assert np.array_equal(io.read_labels(data), GREY % 7)
    assert np.allclose(io.read_image(data, color=True), RGB[0][GREY % 7] / 255, atol=0.004)


def test_labels():
    large = DEEP[..., 0].astype(np.int32) * 1000
    for data in (tiff(large), tiff(large, byteorder=">"), npy(large.astype(float))):
        labels = io.read_labels(data)
        assert labels.dtype.kind == "i" and labels.dtype.isnative
        assert np.array_equal(labels, large)
    assert np.array_equal(io.read_labels(saved(np.dstack([GREY] * 3), "PNG")), GREY)
    for data, cause in [
        (saved(RGB, "PNG"), "colour"),
        (saved(GREY, "JPEG"), "JPEG"),
        (npy(GREY / 2), "whole"),
        (npy(GREY * np.nan), "whole"),
    ]:
        with pytest.raises(ValueError, match=cause):
            io.read_labels(data)


def test_content_decides_and_any_source_will_do(tmp_path):
    path = tmp_path / "really a tiff é.JPG"
    path.write_bytes(tiff(GREY))
    with path.open("rb") as file:
        for source in (path, str(path), memoryview(path.read_bytes()), file):
            assert np.array_equal(io.read_image(source), GREY / 255)
    with pytest.raises(TypeError, match="ndarray"):
        io.read_image(GREY)
    with pytest.raises(FileNotFoundError):
        io.read_image(tmp_path / "absent.png")


@pytest.mark.parametrize("share", [0.02, 0.3, 0.7, 0.9])
def test_truncated_files_are_refused(share):
    noise = np.random.default_rng(1).integers(0, 256, (64, 64), dtype=np.uint8)
    kinds = ("PNG", "JPEG", "TIFF", "WEBP", "AVIF", "GIF", "BMP", "PPM")
    files = [saved(noise, kind) for kind in kinds]
    files += [npy(noise), tiff(noise, compression="lzw"), imagecodecs.png_encode(DEEP)]
    files += [tiff(np.stack([noise] * 8)), tiff(np.stack([noise] * 8), imagej=True, truncate=True)]
    for data in files:
        with pytest.raises(ValueError, match=r"cannot read cut: it is .*(truncated|damaged)"):
            io.read_image(data[: int(share * len(data))], page=0, name="cut")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"<html>Not found</html>", "not a PNG"),
        (png(10_001, 10_000, 8, b""), "100 megapixels"),
        (png(60_000, 60_000, 8, b""), "100 megapixels"),
        (npy(np.array([[{}]])), "pickle"),
        (npy(np.ones((3, 3), complex)), "complex"),
        (npy(np.ones(5)), "shape"),
        (npy(np.ones((0, 5))), "shape"),
    ],
    ids=range(8),
)
def test_bad_files_name_their_cause(data, cause):
    with pytest.raises(ValueError, match=f"cannot read upload: .*{cause}"):
        io.read_image(data, name="upload")


def test_a_tiff_whose_pages_form_a_loop():
    data = bytearray(tiff(GREY))
    pointer = 10 + 12 * struct.unpack_from("<H", data, 8)[0]
    struct.pack_into("<I", data, pointer, 8)
    with pytest.raises(ValueError, match="damaged"):
        io.read_image(data)


def test_the_upload_limit(monkeypatch):
    monkeypatch.setattr(io.reading, "MAX_UPLOAD_BYTES", 50)
    with pytest.raises(ValueError, match="limit"):
        io.read_image(BytesIO(npy(GREY)))


def test_a_reduced_copy_is_the_mean_over_each_new_pixel():
    values = DEEP / 65535
    values[0, 0] = np.nan
    expected = values.repeat(4, 0).repeat(6, 1).reshape(4, 10, 6, 14, 3).mean(axis=(1, 3))
    copy = io.read_reduced(npy(values), 6, color=True)
    assert np.allclose(copy.image, expected, equal_nan=True)
    assert (copy.shape, copy.is_color, copy.page_count) == ((10, 14), True, 1)
    assert np.array_equal(io.read_reduced(npy(GREY), 14).image, GREY / 255)


def test_reading_makes_no_second_float_copy():
    data = saved(np.zeros((1500, 2000, 3), np.uint8), "JPEG", exif=exif(6))
    tracemalloc.start()
    picture = io.read_image(data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1.3 * picture.nbytes


def test_a_mask_painted_in_black_on_a_clear_layer():
    layer = np.zeros((5, 5, 4), np.uint8)
    layer[1:3, 2:, 3] = 255
    assert np.array_equal(io.read_labels(io.encode_image(layer)), layer[..., 3] > 0)
    layer[..., 3] = 255
    assert not io.read_labels(io.encode_image(layer)).any()


@pytest.mark.parametrize("stored", [GREY, RGB, DEEP, DEEP[..., 0], GREY >> 4])
def test_an_interlaced_png(stored):
    depth = 4 if stored.max() < 16 else 8 * stored.itemsize
    rows = b""
    for top, left, down, across in (map(int, p) for p in ADAM7):
        for row in stored[top::down, left::across]:
            bits = np.unpackbits(row.astype(">u2").reshape(-1, 1).view("u1"), axis=1)
            rows += b"\0" + np.packbits(bits[:, -depth:]).tobytes()
    data = png(14, 10, depth, rows, colour_type=2 * (stored.ndim == 3), interlace=1)
    assert np.array_equal(io.read_image(data, color=stored.ndim == 3), stored / (2**depth - 1))


@pytest.mark.parametrize("stored", [RGB, DEEP])
def test_luminance_is_rounded_once(stored):
    white = np.iinfo(stored.dtype).max
    exact = stored.astype(int) @ [2125, 7154, 721] / (10_000 * white)
    opaque = np.dstack([stored, np.full_like(stored[..., 0], white)])
    for samples in stored, opaque:
        assert np.array_equal(io.read_image(imagecodecs.png_encode(samples)), exact)


def test_changing_labels_leaves_the_open_file_as_it_was():
    with io.open_image(tiff(GREY)) as file:
        file.labels()[:] = 0
        file.values()[:] = 0
        assert np.array_equal(file.labels(), GREY)
