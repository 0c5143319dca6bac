"""What a row was measured from, in a few characters, so that a resumed run can tell a change."""

import hashlib
from collections.abc import Iterator
from functools import lru_cache, partial
from pathlib import Path, PurePath
from types import CellType, CodeType, FunctionType, MethodType
from typing import NamedTuple

import numpy as np

from zwidgets.batch.inputs import Input
from zwidgets.batch.paths import is_file
from zwidgets.batch.segmenting import Recipe

_DEPTH = 6  # how far a function's helpers and settings are followed


class Fingerprint(NamedTuple):
    """Digests, empty for what there is none of. `stamp` covers the files' sizes and times."""

    picture: str = ""
    mask: str = ""
    landmarks: str = ""
    segment: str = ""
    stamp: str = ""

    @classmethod
    def parse(cls, text: object) -> "Fingerprint":
        parts = text.split("_") if isinstance(text, str) else []
        return cls(*parts) if len(parts) == len(cls._fields) else cls()

    def __str__(self) -> str:
        return "_".join(self) if self.picture else ""

    def same_content(self, other: "Fingerprint") -> bool:
        return bool(self.picture) and self[:-1] == other[:-1]


def fingerprint(source: Input, segment: str, known: Fingerprint | None = None) -> Fingerprint:
    """Files are read only if their stamp differs from the known one."""
    paths, stamp = _paths(source), source_stamp(source)
    if known is not None and known.stamp == stamp:
        picture, mask = known.picture, known.mask
    else:
        picture, mask = file_digest(paths[0]), file_digest(paths[1]) if source.mask else ""
    # The order of a file's landmarks changes nothing.
    marks = sorted(repr([*map(float, mark[:-1]), mark.unit]) for mark in source.marks or ())
    return Fingerprint(picture, mask, digest(marks) if marks else "", segment, stamp)


def source_stamp(source: Input) -> str:
    return digest([file_stamp(path) for path in _paths(source)])


def _paths(source: Input) -> list[Path]:
    return [source.folder / path for path in (source.file, source.mask) if path]


def digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:12]


def file_stamp(path: Path) -> tuple[int, ...] | None:
    """Copying can keep a file's size and time of modification, but not its time of change."""
    if not is_file(path):
        return None
    status = path.stat()
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino


def file_digest(path: Path) -> str:
    """Empty for a file that cannot be read, which measuring it will report."""
    try:
        stamp = file_stamp(path)
        return _content_digest(path, stamp) if stamp else ""
    except OSError:
        return ""


@lru_cache(maxsize=2**16)  # a resumed run asks for each changed file twice
def _content_digest(path: Path, stamp: tuple[int, ...]) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]


def segment_digest(segment: object) -> str:
    """Of a recipe's content, or of a function's code and the plain values that it refers to."""
    if segment is None:
        return ""
    return digest(segment.encode() if isinstance(segment, Recipe) else list(_traits(segment)))


def _traits(value: object, depth: int = _DEPTH) -> Iterator[object]:
    """The parts of a value that are the same in every process. Lists may be logs: skip them."""
    if value is None or isinstance(value, int | float | str | bytes | np.generic | PurePath):
        yield value
    elif isinstance(value, np.ndarray) and not value.dtype.hasobject:
        yield value.shape, hashlib.sha256(value.tobytes()).hexdigest()
    else:
        yield type(value).__qualname__
        for part in _parts(value) if depth else ():
            yield from _traits(part, depth - 1)


def _parts(value: object) -> list[object]:
    if isinstance(value, tuple):
        return list(value)
    if isinstance(value, dict):
        return [item for item in value.items() if isinstance(item[0], str)]
    if isinstance(value, CodeType):
        return [value.co_code, value.co_names, *value.co_consts]
    if isinstance(value, partial):
        return [value.func, value.args, value.keywords]
    if isinstance(value, MethodType):
        return [value.__func__, *_attributes(value.__self__)]
    if isinstance(value, FunctionType):
        empty = CellType()  # a comparison with it does not look at a cell's contents
        cells = [cell.cell_contents for cell in value.__closure__ or () if cell != empty]
        used = [value.__globals__.get(name) for name in _names(value.__code__)]
        # Another module's code is a library's, and may refer to caches.
        used = [one for one in used if not callable(one) or _is_local(one, value.__module__)]
        return [value.__code__, value.__defaults__, value.__kwdefaults__, *cells, *used]
    return [getattr(value, "__name__", None), *_attributes(value)] if callable(value) else []


def _names(code: CodeType) -> list[str]:
    inner = (part for part in code.co_consts if isinstance(part, CodeType))
    return [*code.co_names, *(name for part in inner for name in _names(part))]


def _is_local(value: object, module: str) -> bool:
    return not isinstance(value, FunctionType | type) or value.__module__ == module


def _attributes(instance: object) -> list[object]:
    """An object's public attributes. Private ones are often caches and counters."""
    pairs = getattr(instance, "__dict__", {}).items()
    return [(name, value) for name, value in pairs if not name.startswith("_")]
