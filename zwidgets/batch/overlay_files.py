"""Where overlays are saved, and whether a saved one still shows what the table says."""

import hashlib
import os
import re
import struct
import zlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from zwidgets.batch.columns import Columns
from zwidgets.batch.paths import PathLike, identity, relative
from zwidgets.io.atomic import as_path, atomic_output
from zwidgets.io.writing import encode_image

_ENDING = re.compile(r"\.[0-9a-f]{8}\.overlay\.png$")
_LONGEST_NAME = 180  # bytes; file systems allow 255
_KEY = "zwidgets rows"
_PNG_HEADER = 33  # bytes, to the end of the first chunk


def is_overlay(path: Path) -> bool:
    return bool(_ENDING.search(path.name))


def check_overlays(folder: PathLike, inputs: Iterable[Path]) -> Path:
    """Make the folder, or say why overlays cannot go there."""
    place = as_path(folder).resolve()
    if place.exists() and not place.is_dir():
        raise ValueError(f"overlays must be a folder, but {folder} is a file")
    for path in inputs:
        real = Path(os.path.realpath(path))
        if is_overlay(real) and real.parent == place:
            raise ValueError(f"{path} is an input and could be replaced; put overlays elsewhere")
    place.mkdir(parents=True, exist_ok=True)
    if not os.access(place, os.W_OK):
        raise PermissionError(f"cannot write overlays: {folder} is read-only")
    return place


def overlay_path(folder: Path, picture: Path, page: int, page_count: int) -> Path:
    """As in leaf.jpg.3fa2c1d0.overlay.png. The digits tell apart pictures that share a name."""
    way = Path(relative(identity(picture), identity(folder))).as_posix()
    code = hashlib.sha256(f"{way}/{page}".encode()).hexdigest()[:8]
    name = picture.name.encode(errors="replace")[:_LONGEST_NAME].decode(errors="ignore")
    number = f".page{page:0{len(str(page_count - 1))}}" if page_count > 1 else ""
    return folder / f"{name.lstrip('.').replace('?', '_')}{number}.{code}.overlay.png"


def signature(rows: Columns) -> str:
    """A digest of what an overlay shows of a page's rows. It survives rounding to ten digits."""
    source = rows["fingerprint"][0].rpartition("_")[0], rows["settings"][0]  # not the stamp
    shown = hashlib.sha256(ascii(source).encode())
    if (is_object := rows["error"] == "").any():
        names = "label", "pixels", "axis_degrees", "axis_row", "axis_column"
        numbers = np.array([rows[name] for name in names], float).T[is_object]
        # The offset keeps common values, such as halves and tenths, away from a rounding boundary.
        steps = np.floor(10 * numbers + 0.317).astype(np.int64).tolist()
        shown.update(
            ascii(
                sorted(zip(steps, rows["doubt_reason"][is_object].tolist(), strict=True))
            ).encode()
        )
    return shown.hexdigest()[:16]


def write_overlay(path: Path, pixels: NDArray[Any], rows: Columns) -> None:
    data = encode_image(pixels)
    text = f"{_KEY}\0{signature(rows)}".encode()
    chunk = struct.pack(f">I4s{len(text)}sI", len(text), b"tEXt", text, zlib.crc32(b"tEXt" + text))
    if path.is_symlink():  # what it leads to is not ours to replace
        path.unlink()
    with atomic_output(path) as temporary:
        temporary.write_bytes(b"".join([data[:_PNG_HEADER], chunk, data[_PNG_HEADER:]]))


def shows(path: Path, rows: Columns) -> bool:
    """Only the file's header is read."""
    from PIL import Image

    with suppress(OSError), Image.open(path) as image:
        return image.info.get(_KEY) == signature(rows)
    return False
