"""Traits for an explorer's settings. They take NumPy's numbers and raise the library's errors."""

from collections.abc import Callable, Collection
from typing import Any

import traitlets

from zwidgets.checks import check_choice, check_integer, check_number
from zwidgets.moments.base import check_pair


class _Setting(traitlets.TraitType):
    def __init__(self, default: Any, check: Any, optional: bool = False) -> None:
        super().__init__(default, allow_none=optional)
        self._check = check
        self.tag(setting=True)

    def validate(self, owner: Any, value: Any) -> Any:
        return self._check(value, self.name)


def integer(default: int | None, low: float, high: float) -> Any:
    """A whole number between two bounds; None too, if that is the default."""
    return _Setting(default, lambda v, name: check_integer(v, name, low, high), default is None)


def number(default: float | None, low: float, high: float) -> Any:
    """A finite number between two bounds; None too, if that is the default."""
    return _Setting(default, lambda v, name: check_number(v, name, low, high), default is None)


def choice(default: str, choices: Collection[str] | Callable[[], Collection[str]]) -> Any:
    """One of `choices`. If they can change at run time, pass a function that lists them."""
    listed = choices if callable(choices) else lambda: choices
    return _Setting(default, lambda value, name: check_choice(value, name, listed()))


def flag(default: bool) -> Any:
    return traitlets.Bool(default).tag(setting=True)


def optional(convert: Callable[[Any], Any]) -> Any:
    """None, or what `convert` makes of a value."""
    return _Setting(None, lambda value, _: convert(value), optional=True)


def several(convert: Callable[[Any], Any]) -> Any:
    """A tuple of what `convert` makes of each item."""
    return _Setting((), lambda values, _: tuple(map(convert, values)))


def pair() -> Any:
    """The two indices of a moment, or None."""
    return _Setting(None, _checked_pair, optional=True)


def pairs() -> Any:
    """Any number of pairs of indices."""
    return _Setting((), lambda values, name: tuple(_checked_pair(v, name) for v in values))


def _checked_pair(value: Any, name: str) -> tuple[int, int]:
    try:
        return check_pair(tuple(value), name)
    except TypeError:
        raise ValueError(f"{name} takes a moment's two indices, as (4, 2); got {value!r}") from None
