"""Which channel of a field of view holds the objects, and which are measured on them."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Integral
from typing import Any, NamedTuple

from numpy.typing import NDArray

from zwidgets.batch.spreadsheet import comparable
from zwidgets.checks import Floats
from zwidgets.io import ImageFile
from zwidgets.kernels.jit import as_input

Channel = int | str

COLORS = ("red", "green", "blue")


class Plane(NamedTuple):
    """A page, or one colour of it. `name` is empty where no channel was asked for."""

    page: int
    color: int | None = None
    name: str = ""

    def grey(self, file: ImageFile) -> Floats:
        if self.color is None:
            return as_input(file.image(self.page))
        return as_input(file.image(self.page, color=True)[..., self.color])

    def picture(self, file: ImageFile) -> Floats:
        """In colour, if it has any."""
        is_color = self.color is None and file.is_color(self.page)
        return file.image(self.page, color=True) if is_color else self.grey(file)

    def samples(self, file: ImageFile) -> NDArray[Any]:
        samples = file.samples(self.page)
        return samples if self.color is None else samples[..., [self.color]].copy()


@dataclass(frozen=True)
class Channels:
    """`objects` may be None where a mask or the colour picture gives them; `measured` for all."""

    objects: Channel | None
    measured: tuple[Channel, ...] | None

    def given(self) -> dict[str, object]:
        measured = "all" if self.measured is None else ",".join(map(str, self.measured))
        objects = {} if self.objects is None else {"channel": self.objects}
        return objects | {"measure_channels": measured}

    def choose(
        self, file: ImageFile, field: tuple[int, ...], has_masks: bool
    ) -> tuple[Plane, list[Plane]]:
        """The plane of the objects, and those to measure."""
        planes = _planes(file, field)
        if self.objects is not None:
            objects = _pick(self.objects, planes, file)
        elif has_masks or len(field) == 1:
            objects = planes[0] if planes[0].color is None else Plane(field[0])
        else:
            raise ValueError(
                f"choose the channel to find objects in; {file.name} has {_listing(planes)}"
            )
        if self.measured is None:
            return objects, planes
        return objects, list(dict.fromkeys(_pick(c, planes, file) for c in self.measured))


def check_channels(
    channel: Channel | None, measure_channels: Channel | Iterable[Channel] | None
) -> Channels | None:
    """None if each page is a picture of its own."""
    if channel is None and measure_channels is None:
        return None
    objects = None if channel is None else _check_channel(channel, "channel")
    if measure_channels is None:
        return Channels(objects, None)
    many = isinstance(measure_channels, Iterable) and not isinstance(measure_channels, str)
    listed: Any = measure_channels if many else [measure_channels]
    measured = tuple(_check_channel(one, "measure_channels") for one in listed)
    return Channels(objects, None if measured == ("all",) else measured)


def column_prefix(plane: Plane) -> str:
    """As in channel_dapi_mean_intensity."""
    return f"channel_{_slug(plane.name)}_"


def _check_channel(channel: object, name: str) -> Channel:
    if isinstance(channel, Integral) and not isinstance(channel, bool):
        return int(channel)
    if not isinstance(channel, str):
        raise TypeError(f"{name} takes names, or numbers from 0; got {channel!r}")
    if not channel.strip():
        raise ValueError(f"{name} has an empty name")
    return " ".join(channel.split())


def _slug(name: str) -> str:
    return "_".join(re.findall(r"[^\W_]+", comparable(name).casefold()))


def _planes(file: ImageFile, field: tuple[int, ...]) -> list[Plane]:
    """A channel goes by its number if it has no name, or one that would share a column."""
    if len(field) == 1 and file.is_color(field[0]):
        return [Plane(field[0], color, name) for color, name in enumerate(COLORS)]
    names = [name.strip() for name in file.channel_names(field[0])]
    uses = Counter([*map(_slug, names), *map(str, range(len(names)))])
    return [
        Plane(page, None, name if _slug(name) and uses[_slug(name)] == 1 else str(number))
        for number, (page, name) in enumerate(zip(field, names, strict=True))
    ]


def _pick(channel: Channel, planes: list[Plane], file: ImageFile) -> Plane:
    numbered = {str(number): plane for number, plane in enumerate(planes)}
    named = {_slug(plane.name): plane for plane in planes}
    key = str(channel)
    plane = numbered.get(key) or (None if key.startswith("-") else named.get(_slug(key)))
    if plane is None and _slug(key) in COLORS and file.is_color(planes[0].page):
        # A colour page with further bands after it.
        return Plane(planes[0].page, COLORS.index(_slug(key)), _slug(key))
    if plane is None:
        raise ValueError(f"{file.name} has no channel {channel!r}; it has {_listing(planes)}")
    return plane


def _listing(planes: list[Plane]) -> str:
    return ", ".join(
        plane.name if plane.name == str(number) else f"{number} ({plane.name})"
        for number, plane in enumerate(planes)
    )
