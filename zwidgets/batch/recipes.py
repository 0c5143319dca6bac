"""The colours of objects and of background, as a user has marked them, and their file."""

import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from zwidgets.io.atomic import as_path, atomic_output
from zwidgets.objects.teaching import Colours

_FORMAT, _VERSION = "zwidgets recipe", 1
_MOST_COLOURS, _MOST_BYTES = 64, 100_000


@dataclass(frozen=True)
class Recipe:
    """What `teach` has learnt. Pass it as `segment=` to `measure_files`.

    Attributes
    ----------
    objects, background
        Typical colours of each, with a value per channel, where 1 is white.
    """

    objects: Colours
    background: Colours

    def __post_init__(self) -> None:
        for name in ("objects", "background"):
            object.__setattr__(self, name, _check_colours(getattr(self, name), name))
        if len(self.objects[0]) != len(self.background[0]):
            raise ValueError("its objects and background have different numbers of channels")

    def encode(self) -> bytes:
        """The JSON text that `save` writes."""
        lines = [f'  "format": "{_FORMAT}"', f'  "version": {_VERSION}']
        for name in ("objects", "background"):
            colours = ",\n".join(f"    {json.dumps(colour)}" for colour in getattr(self, name))
            lines.append(f'  "{name}": [\n{colours}\n  ]')
        return ("{\n" + ",\n".join(lines) + "\n}\n").encode()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the recipe as JSON. It replaces an earlier recipe, but no other kind of file."""
        target = as_path(path)
        if target.is_file() and target.stat().st_size and _FORMAT.encode() not in _start(target):
            raise FileExistsError(f"{path} exists and is not a recipe; choose another name")
        with atomic_output(path) as temporary:
            temporary.write_bytes(self.encode())

    @staticmethod
    def load(path_or_bytes: str | os.PathLike[str] | bytes) -> "Recipe":
        """Read a recipe that `save` wrote. Anything else is refused with the cause."""
        if isinstance(path_or_bytes, str | os.PathLike):
            name, data = f"the recipe {os.fspath(path_or_bytes)}", _start(as_path(path_or_bytes))
        else:
            name, data = "the recipe", bytes(memoryview(path_or_bytes))
        try:
            return _parsed(data)
        except ValueError as error:
            raise ValueError(f"cannot use {name}: {error}") from None


def _start(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(_MOST_BYTES + 1)


def _parsed(data: bytes) -> Recipe:
    if len(data) > _MOST_BYTES:
        raise ValueError(f"it is not a zwidgets recipe, which is JSON of under {_MOST_BYTES} bytes")
    try:
        fields = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"it is damaged, or not JSON ({error})") from None
    if not isinstance(fields, dict) or fields.get("format") != _FORMAT:
        raise ValueError("it is JSON, but not a zwidgets recipe; make one with batch.teach")
    version = fields.get("version")
    if type(version) is not int or version < 1:
        raise ValueError(f"it is damaged: its format version is {version!r}")
    if version > _VERSION:
        raise ValueError(
            f"it has format version {version}, which is newer than the {_VERSION} that this "
            "zwidgets reads; upgrade zwidgets"
        )
    return Recipe(fields.get("objects", ()), fields.get("background", ()))


def _check_colours(colours: Any, name: str) -> Colours:
    try:
        values = np.array(colours, dtype=np.float64)
    except (TypeError, ValueError, OverflowError):
        values = np.empty(0)
    if values.ndim != 2 or not 0 < max(values.shape) <= _MOST_COLOURS or not values.size:
        raise ValueError(
            f"its {name} must list 1 to {_MOST_COLOURS} colours, each a list of numbers"
        )
    if not np.isfinite(values).all():
        raise ValueError(f"its {name} hold a value that is not a finite number")
    return tuple(map(tuple, values.tolist()))
