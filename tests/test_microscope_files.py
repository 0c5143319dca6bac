import itertools
import logging
import struct
from io import BytesIO

import numpy as np
import pytest
import tifffile
from file_bytes import npy, tiff
from PIL import Image, ImageCms

from zwidgets import io, samples

RANDOM = np.random.default_rng(0)
COUNTS = RANDOM.integers(90, 4000, (12, 24, 28), dtype=np.uint16)
GREY = (COUNTS[0] >> 4).astype(np.uint8)
RGB = np.dstack(list(COUNTS[:3] >> 4)).astype(np.uint8)
RAMP = np.arange(256)
GREEN = np.array([0 * RAMP, RAMP, 0 * RAMP])
FIRE = np.array([2 * RAMP, 2 * RAMP - 200, np.abs(RAMP * 3 % 510 - 255)]).clip(0, 255)


def saved(picture, kind, **options):
    file = BytesIO()
    picture.save(file, kind, **options)
    return file.getvalue()


def fields(data):
    """(fields, channels, rows, columns) of a file with grey pages."""
    with io.open_image(data) as file:
        return np.array([[file.samples(page)[..., 0] for page in field] for field in file.fields()])


def ask(data, question, page=0):
    with io.open_image(data) as file:
        return getattr(file, question)(page)


@pytest.mark.parametrize("order", ["".join(axes) for axes in itertools.permutations("ZCT")])
@pytest.mark.parametrize("kind", ["OME", "ImageJ", "tifffile"])
def test_channels_are_grouped_in_any_order_of_dimensions(kind, order):
    stack = COUNTS.reshape(*({"Z": 2, "C": 3, "T": 2}[axis] for axis in order), 24, 28)
    options = {"metadata": {"axes": f"{order}YX"}, "ome": kind == "OME"}
    if kind == "ImageJ":
        text = f"ImageJ=1.54f\nchannels=3\nslices=2\nframes=2\norder={order[::-1].lower()}\n"
        options = {"metadata": None, "description": text}
    expected = np.moveaxis(stack, order.index("C"), 2).reshape(4, 3, 24, 28)
    assert np.array_equal(fields(tiff(stack, photometric="minisblack", **options)), expected)


LAST = np.moveaxis(COUNTS, 0, -1)


@pytest.mark.parametrize(
    ("data", "count"),
    [
        (tiff(COUNTS[:4], photometric="rgb", planarconfig="separate"), 4),
        (tiff(COUNTS[:4], photometric="rgb", planarconfig="separate", ome=True), 4),
        (tiff(COUNTS[:3], photometric="rgb", planarconfig="separate", metadata={"axes": "CYX"}), 3),
        (tiff(LAST[..., :4], photometric="rgb"), 4),
        (tiff(LAST[..., :2], photometric="minisblack", planarconfig="contig"), 2),
        (tiff(COUNTS[:5], photometric="minisblack", planarconfig="separate"), 5),
        (tiff(COUNTS[:2], imagej=True, truncate=True, metadata={"axes": "CYX"}), 2),
        *((tiff(LAST[..., :count]), count) for count in (2, 5)),
        (tiff(LAST[..., :5], metadata={"axes": "YXC"}, compression="zlib"), 5),
        *((npy(LAST[..., :count]), count) for count in (2, 4, 6)),
    ],
    ids=range(13),
)
def test_every_stain_is_a_page_of_one_field(data, count):
    assert np.array_equal(fields(data), COUNTS[None, :count])


def test_a_true_alpha_channel_stays_alpha():
    layer = np.dstack([RGB, np.where(GREY > 99, 255, 0).astype(np.uint8)])
    faint = np.dstack([RGB, GREY // 2])
    for data, expected in [
        (npy(layer), layer),
        (tiff(layer), layer),
        (io.encode_image(faint, ".tif"), faint),
    ]:
        assert np.array_equal(ask(data, "samples", None), expected)


def test_samples_beyond_the_colours_are_pages_but_padding_is_not():
    extras = ["unspecified", "unassalpha"]
    with io.open_image(tiff(LAST[..., :5], photometric="rgb", extrasamples=extras)) as file:
        assert file.fields() == [(0, 1)] and file.is_color(0) and not file.is_color(1)
        assert np.array_equal(file.samples(0), LAST[..., [0, 1, 2, 4]])
        assert np.array_equal(file.samples(1), LAST[..., 3:4])
    assert io.page_count(saved(Image.fromarray(RGB).convert("RGBX"), "TIFF")) == 1


def test_plain_pages_are_fields_of_their_own():
    for data in (
        tiff(COUNTS[:5]),
        npy(COUNTS[:5]),
        tiff(COUNTS[:5], imagej=True, metadata={"axes": "ZYX"}),
    ):
        assert np.array_equal(fields(data), COUNTS[:5, None])
        assert ask(data, "channel_names") == ("",) and ask(data, "pixel_size") is None


def test_each_ome_series_has_its_own_names_and_scale():
    file = BytesIO()
    with tifffile.TiffWriter(file, ome=True) as writer:
        names = {"Channel": {"Name": ["DAPI", "GFP"]}}
        writer.write(COUNTS[:2], metadata={"axes": "CYX", "PhysicalSizeX": 0.5, **names})
        sizes = {"PhysicalSizeX": 200, "PhysicalSizeXUnit": "nm", "PhysicalSizeY": 0.4}
        writer.write(RGB, metadata=sizes)
        writer.write(GREY, metadata={"PhysicalSizeX": 1, "PhysicalSizeXUnit": "pixel"})
    with io.open_image(file.getvalue()) as stack:
        assert stack.fields() == [(0, 1), (2,), (3,)]
        assert [stack.channel_names(page) for page in (1, 2)] == [("DAPI", "GFP"), ("",)]
        assert stack.pixel_size(1) == (0.5, 0.5, "um") and stack.pixel_size(3) is None
        assert stack.pixel_size(2) == (pytest.approx(400), 200, "nm")


@pytest.mark.parametrize("root", ['UUID="b"', ""], ids=["by UUID", "by name"])
def test_one_file_of_an_ome_set(tmp_path, root):
    planes = "".join(
        f'<TiffData IFD="0" FirstC="{channel}"><UUID FileName="{key}.tif">{key}</UUID></TiffData>'
        for channel, key in enumerate("abc")
    )
    channels = "".join(f'<Channel Name="{name}"/>' for name in ("DAPI", "GFP", "RFP"))
    pixels = (
        f'<Pixels DimensionOrder="XYCZT" SizeC="3" PhysicalSizeX="2">{channels}{planes}</Pixels>'
    )
    text = f"<OME {root}><Image>{pixels}</Image></OME>"
    tifffile.imwrite(tmp_path / "b.tif", GREY, description=text, metadata=None)
    assert ask(tmp_path / "b.tif", "channel_names") == ("GFP",)
    assert ask(tmp_path / "b.tif", "pixel_size") == (2, 2, "um")


def test_imagej_labels_name_the_channels():
    metadata = {"axes": "ZCYX", "Labels": ["DAPI\nexposure=5", "GFP"]}
    data = tiff(COUNTS[:4].reshape(2, 2, 24, 28), imagej=True, metadata=metadata)
    assert ask(data, "channel_names", 0) == ask(data, "channel_names", 3) == ("DAPI", "GFP")


@pytest.mark.parametrize(
    ("metadata", "resolution", "expected"),
    [
        *(({"unit": unit}, (4, 2), (0.5, 0.25, "um")) for unit in ("micron", r"\u00B5m", "um")),
        ({"unit": "nm", "yunit": "um"}, (4, 2), (500, 0.25, "nm")),
        ({"unit": "inch"}, (12.5, 12.5), (0.08, 0.08, "in")),
        ({"unit": "inch"}, (300, 300), None),
        ({"unit": "pixel"}, (4, 4), None),
        ({}, (72, 72), None),
    ],
)
def test_imagej_calibration(metadata, resolution, expected):
    data = tiff(GREY, imagej=True, resolution=resolution, metadata=metadata)
    assert ask(data, "pixel_size") == (expected and pytest.approx(expected))


def test_pixel_sizes_turn_with_the_picture_and_dots_per_inch_are_none():
    options = {"resolution": (4, 2), "extratags": [(274, "H", 1, 6, True)]}
    data = tiff(GREY, imagej=True, metadata={"unit": "mm"}, **options)
    assert ask(data, "pixel_size") == (0.25, 0.5, "mm")
    assert ask(tiff(GREY, resolutionunit="centimeter", **options), "pixel_size") is None


def test_a_metamorph_stack(tmp_path):
    # Pairs of a setting's number and its value or place: calibrated, width, height, unit.
    settings = struct.pack("<8I", 3, 1, 4, 8, 5, 16, 6, 24)
    values = struct.pack("<5I", 1, 4, 1, 2, 3) + b"um\0\0"
    times = struct.pack("<6I", 1, 2, 2459000, 0, 2459000, 0) * 3
    start = 8 + len(values + settings + times)
    tags = [(256, 4, 1, 28), (257, 4, 1, 24), (258, 3, 1, 16), (262, 3, 1, 1), (273, 4, 1, start)]
    tags += [(279, 4, 1, COUNTS[0].nbytes), (33628, 4, 4, 32), (33629, 5, 3, 64)]
    directory = struct.pack("<H", 8) + b"".join(struct.pack("<HHII", *tag) for tag in tags)
    header = b"II*\0" + struct.pack("<I", start + COUNTS[:3].nbytes)
    data = header + values + settings + times + COUNTS[:3].tobytes() + directory + bytes(4)
    assert np.array_equal(fields(data), COUNTS[:3, None])
    assert ask(data, "pixel_size", 2) == (0.5, 0.25, "um")


@pytest.mark.parametrize("compression", [None, "lzw"])
def test_a_zeiss_stack(compression):
    info = np.zeros((), tifffile.TIFF.CZ_LSMINFO)
    info["MagicNumber"], info["StructureSize"] = 0x0400494C, info.nbytes
    info["VoxelSizeX"], info["VoxelSizeY"] = 2e-7, 4e-7
    stack, file = COUNTS[:6].reshape(2, 3, 24, 28), BytesIO()
    options = {"photometric": "rgb", "planarconfig": "separate", "metadata": None}
    with tifffile.TiffWriter(file) as writer:
        for index, channels in enumerate(stack):
            tags = [(34412, "B", info.nbytes, info.tobytes(), True)][index:]
            writer.write(channels, extratags=tags, compression=compression, **options)
            writer.write(channels[:, ::2, ::2], subfiletype=1, **options)
    assert np.array_equal(fields(file.getvalue()), stack)
    assert ask(file.getvalue(), "pixel_size") == pytest.approx((0.4, 0.2, "um"))


def with_palette(colours):
    picture = Image.fromarray(GREY)
    picture.putpalette(np.uint8(colours.T).tobytes())
    return picture


@pytest.mark.parametrize(
    "data",
    [
        *(
            tiff(GREY, imagej=True, colormap=np.uint16(lut * 256))
            for lut in (GREEN, FIRE, 255 - GREEN)
        ),
        tiff(GREY, photometric="miniswhite", description="ImageJ=1.54f\n", metadata=None),
        tiff(np.float32(GREY / 255), photometric="miniswhite"),
        *(saved(with_palette(GREEN), kind) for kind in ("PNG", "TIFF", "BMP")),
    ],
    ids=range(8),
)
def test_a_lookup_table_changes_no_value(data):
    assert np.allclose(io.read_image(data), GREY / 255) and not ask(data, "is_color")


@pytest.mark.parametrize("count", [5, 256])
def test_a_palette_picture_from_imagej_keeps_its_colours(count):
    picture = Image.fromarray(RGB).quantize(count)
    colours = np.zeros((3, 256), np.uint16)
    colours[:, :count] = np.reshape(picture.getpalette(), (-1, 3)).T * 257
    data = tiff(np.asarray(picture), imagej=True, colormap=colours)
    assert np.array_equal(ask(data, "samples"), picture.convert("RGB"))


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (saved(Image.fromarray(RGB), "PNG"), RGB),
        (tiff(RGB, extratags=[(274, "H", 1, 6, True)]), np.rot90(RGB, -1)),
        (tiff(np.dstack([255 - RGB, 0 * GREY]), photometric="separated"), RGB),
        (tiff(GREY, photometric="miniswhite"), 255 - GREY),
        (tiff(GREY > 99, photometric="minisblack"), np.uint8(255) * (GREY > 99)),
        (npy(COUNTS[0].astype(">u2")), COUNTS[0]),
        (b"P2 2 1 4095  0 4095", np.uint16([[0, 65535]])),
        (npy(np.float32([[-2, np.nan]])), np.float32([[-2, np.nan]])),
        (npy(np.int32([[1, 2]])), np.float32([[2**-31, 2**-30]])),
        (
            tiff(np.uint8([[[10, 20, 0, 51]]]), photometric="rgb", extrasamples=["assocalpha"]),
            np.uint8([[[50, 100, 0, 51]]]),
        ),
    ],
    ids=range(10),
)
def test_samples_are_upright_and_compact(data, expected):
    np.testing.assert_array_equal(ask(data, "samples"), np.atleast_3d(expected), strict=True)


def test_decoders_log_nothing_but_only_while_we_read(caplog):
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    odd = tiff(COUNTS[0], extratags=[(42113, "s", 0, "-9999", True)])
    with caplog.at_level(logging.WARNING):
        io.read_image(saved(Image.fromarray(COUNTS[0]), "PNG", icc_profile=profile))
        io.read_image(odd)
        assert not caplog.records
        tifffile.imread(BytesIO(odd))
        assert caplog.records


@pytest.mark.parametrize(
    "lut",
    [
        np.random.default_rng(1).integers(0, 256, (3, 256)),
        np.array([RAMP & 0xE0, RAMP << 3 & 0xE0, RAMP << 6 & 0xC0]),
        (4 * GREEN).clip(0, 255),
    ],
    ids=["Glasbey", "3-3-2 RGB", "saturated"],
)
@pytest.mark.parametrize("kind", ["flat", "shaded"])
def test_a_lookup_table_without_order_changes_no_value(lut, kind):
    grey = (255 * samples.camera(128)).astype(np.uint8)
    grey = grey if kind == "shaded" else np.where(grey > 99, 200, 10).astype(np.uint8)
    data = tiff(grey, imagej=True, colormap=(256 * lut).astype(np.uint16))
    assert np.array_equal(io.read_image(data), grey / 255)


@pytest.mark.parametrize("name", ["cat", "coffee", "astronaut", "retina"])
@pytest.mark.parametrize("palette", list(Image.Palette))
def test_a_photograph_of_256_colours_from_imagej_keeps_them(name, palette):
    colour = (255 * getattr(samples, name)(128, color=True)).astype(np.uint8)
    picture = Image.fromarray(colour).convert("P", palette=palette)
    entries = np.reshape(picture.getpalette(), (-1, 3)).T
    colours = np.pad(entries, [(0, 0), (0, 256 - entries.shape[1])]).astype(np.uint16) * 257
    data = tiff(np.asarray(picture), imagej=True, colormap=colours)
    assert np.array_equal(ask(data, "samples"), picture.convert("RGB"))


@pytest.mark.parametrize("count", [2, 4])
@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_a_saturated_stain_without_offset_is_no_alpha(count, dtype):
    stack = np.random.default_rng(0).normal(0, 4, (count, 40, 48)).clip(0).astype(dtype)
    stack[:, 10:20, 10:20] = np.iinfo(dtype).max
    assert np.array_equal(fields(npy(np.moveaxis(stack, 0, -1))), [stack])
