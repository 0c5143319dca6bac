"""The choices that every row of a table shares, checked once."""

import math
from dataclasses import dataclass, fields

from zwidgets.checks import check_integer, check_number, check_order
from zwidgets.limits import MAX_ORDER
from zwidgets.symmetry.curve import Preference, check_preference

Scale = tuple[float, float, str]  # the height and width of a pixel, and their unit


@dataclass(frozen=True)
class Settings:
    """See `measure_regions`."""

    order: int = 9
    symmetry_order: int | None = None
    prefer: Preference = None
    direction: float | None = None
    pixel_size: float | None = None
    unit: str | None = None

    def __post_init__(self) -> None:
        checked: dict[str, object] = {
            "order": check_order(self.order),
            "prefer": check_preference(self.prefer),
        }
        if self.symmetry_order is not None:
            order = check_integer(self.symmetry_order, "symmetry_order", 2, MAX_ORDER)
            checked["symmetry_order"] = order
        if self.direction is not None:
            checked["direction"] = check_number(self.direction, "direction") % math.tau
        if self.pixel_size is not None:
            checked["pixel_size"] = check_pixel_size(self.pixel_size)
            checked["unit"] = self.unit and str(self.unit).strip()  # as it is read back
        elif self.unit is not None:
            raise ValueError(f"unit={self.unit!r} needs a pixel size")
        for name, value in checked.items():
            object.__setattr__(self, name, value)

    def scale(self, stored: Scale | None) -> Scale:
        """The user's pixel size, or else the one stored in the file, or else pixels."""
        if self.pixel_size is not None:
            return self.pixel_size, self.pixel_size, str(self.unit or "")
        return stored or (1.0, 1.0, "px")

    def given(self) -> dict[str, object]:
        """Those that are set, with angles in degrees."""
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        for name in ("prefer", "direction"):
            if isinstance(values[name], float):
                values[name] = round(math.degrees(values[name]), 9)
        return {name: value for name, value in values.items() if value is not None}


def check_pixel_size(size: object) -> float:
    return check_number(size, "pixel_size", 1e-100, 1e100)
