"""The column `settings`: the options of a run as text, such as "order=9 prefer=long"."""

import re
from collections.abc import Mapping

# Those that decide which columns and rows a table has.
_LAYOUT = ("order", "labels", "channel", "measure_channels")
_OUTLINES = {"masks", "segment"}  # either takes the other's place


def encode_options(options: Mapping[str, object]) -> str:
    return " ".join(f"{name}={value}" for name, value in options.items())


def parse_options(text: str) -> dict[str, str]:
    return dict(re.findall(r"(\w+)=(.*?)(?= \w+=|$)", text))


def can_replace(earlier: str, now: str) -> bool:
    """Whether rows may be measured again with other options. One left out was likely forgotten."""
    before, after = parse_options(earlier), parse_options(now)
    omitted = before.keys() - after.keys() - (_OUTLINES if _OUTLINES & after.keys() else set())
    return not omitted and all(
        before.get(name, "").casefold() == after.get(name, "").casefold() for name in _LAYOUT
    )
