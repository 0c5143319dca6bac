"""The files that a table names, found from another working folder or after a move or a copy."""

import os
from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from zwidgets.batch.fingerprints import Fingerprint, file_digest, source_stamp
from zwidgets.batch.inputs import Input
from zwidgets.batch.paths import identity, is_file, locate, printable, relative, working_folder

if TYPE_CHECKING:
    import pandas as pd


class _Entry(NamedTuple):
    """A file as a table names it."""

    folder: str
    name: str


def relocated(table: "pd.DataFrame", inputs: list[Input], home: Path) -> "pd.DataFrame":
    """The table with its paths as seen from the working folder. `home` is the table's folder."""
    here = Path.cwd()
    pairs = zip(table["working_folder"].tolist(), table["file"].tolist(), strict=True)
    entries = [_Entry(*pair) for pair in pairs]
    contents: dict[_Entry, set[str]] = defaultdict(set)
    stamps = set()
    for entry, text in set(zip(entries, table["fingerprint"].tolist(), strict=True)):
        known = Fingerprint.parse(text)
        contents[entry] |= {known.picture} - {""}
        stamps.add(known.stamp)
    measured = {entry for entry, error in zip(entries, table["error"], strict=True) if not error}
    _check_only_folder([e.name for e in measured if not (e.folder or contents[e])], home)
    folders = {e: e.folder or str(_likely_folder(e, home)) for e in dict.fromkeys(entries)}
    places = {entry: Path(os.path.normpath(Path(folders[entry], entry.name))) for entry in folders}
    owners = _owners(places, contents, stamps, measured, inputs)

    def respelt(name: str, place: Path) -> str:
        if identity(name) == identity(place):
            return name
        return printable(relative(place, here))

    names = {entry: respelt(entry.name, place) for entry, place in places.items()}
    for entry, owner in owners.items():
        names[entry] = entry.name if identity(entry.name) == identity(owner.file) else owner.name
    changes = {"file": [names[entry] for entry in entries]}
    for column in ("mask", "recipe_file"):
        cells = list(zip(table[column].tolist(), map(folders.get, entries), strict=True))
        spelt = {
            (name, folder): name and respelt(name, here / locate(name, str(folder)))
            for name, folder in set(cells)
        }
        changes[column] = [spelt[cell] for cell in cells]
    paths = list(zip(*changes.values(), strict=True))
    recorded = {own: working_folder(here, *own) for own in set(paths)}
    changes["working_folder"] = [recorded[own] for own in paths]
    return table.assign(**changes)


def _likely_folder(entry: _Entry, home: Path) -> Path:
    """Guess the working folder of a version 1 table, which does not record it."""
    return home if not is_file(entry.name) and is_file(home / entry.name) else Path.cwd()


def _check_only_folder(names: list[str], home: Path) -> None:
    """Version 1 may have been measured in a nearby folder whose pictures have the same names."""
    here = Path.cwd()
    names = sorted(name for name in names if not Path(name).is_absolute() and is_file(name))
    if not names or home.samefile(here):
        return
    siblings = [] if home.is_relative_to(here) else here.parent.glob("*/")
    for other in [home, *home.glob("*/"), *siblings]:
        if all(is_file(other / name) for name in names) and any(
            file_digest(other / name) != file_digest(here / name) for name in names
        ):
            raise ValueError(
                f"an earlier zwidgets did not record its folder, and both {here} and {other} have "
                f"{names[0]}; move the table into the folder where it was measured, and resume "
                "it once from there"
            )


def _owners(
    places: dict[_Entry, Path],
    contents: dict[_Entry, set[str]],
    stamps: set[str],
    measured: set[_Entry],
    inputs: list[Input],
) -> dict[_Entry, Input]:
    """The input that each entry stands for: by its place, or else by its content."""
    free = {identity(item.file): item for item in inputs}
    owners = {e: free[key] for e, place in places.items() if (key := identity(place)) in free}
    owners |= _renumbered(places, contents, stamps, owners, inputs)
    for owner in owners.values():
        free.pop(identity(owner.file), None)
    by_folder: dict[Path, list[_Entry]] = defaultdict(list)
    for entry, place in places.items():
        if entry not in owners:
            by_folder[place.parent].append(entry)
    namesakes: dict[str, list[Input]] = defaultdict(list)
    for key, item in free.items():
        namesakes[Path(key).name].append(item)

    def adopt(entry: _Entry, item: Input) -> None:
        if free.pop(identity(item.file), None):
            owners[entry] = item

    for folder, entries in by_folder.items():
        for entry, item in _copies(folder, entries, contents, namesakes, free).items():
            adopt(entry, item)
    lost = [e for e, place in places.items() if e not in owners and not is_file(place)]
    if free and any(contents[entry] for entry in lost):
        renamed = {file_digest(item.folder / item.file): item for item in free.values()}
        for entry in lost:
            for content in sorted(contents[entry] & renamed.keys())[:1]:
                adopt(entry, renamed[content])
    for entry in lost:
        if entry not in owners and entry in measured:
            _check_distinct(entry, bool(contents[entry]), free, namesakes)
    return owners


def _renumbered(
    places: dict[_Entry, Path],
    contents: dict[_Entry, set[str]],
    stamps: set[str],
    owners: dict[_Entry, Input],
    inputs: list[Input],
) -> dict[_Entry, Input]:
    """Pictures that took each other's names, as when two are swapped or a series is shifted."""
    touched = {item.file: item for item in inputs if source_stamp(item) not in stamps}
    changed = {
        item.file: entry
        for entry, item in owners.items()
        if item.file in touched
        and contents[entry]
        and file_digest(item.folder / item.file) not in contents[entry]
    }
    if not changed:
        return {}
    settled = {item.file for item in owners.values()} - changed.keys()
    found = {file_digest(i.folder / i.file): i for f, i in touched.items() if f not in settled}
    lost = [e for e, place in places.items() if e not in owners and not is_file(place)]
    moves = {
        entry: found.pop(content)
        for entry in [*changed.values(), *lost]
        for content in sorted(contents[entry] & found.keys())[:1]
    }
    # Rows whose picture was overwritten keep its name, so other rows cannot move to it.
    while stuck := [e for e, item in moves.items() if changed.get(item.file, e) not in moves]:
        for entry in stuck:
            del moves[entry]
    # If a picture was renamed and a new one took its name, the rows stay with the name.
    refilled = {changed[item.file] for item in moves.values() if item.file in changed}
    return {e: item for e, item in moves.items() if item.file in changed or e in refilled}


def _copies(
    folder: Path,
    entries: list[_Entry],
    contents: dict[_Entry, set[str]],
    namesakes: dict[str, list[Input]],
    free: dict[str, Input],
) -> dict[_Entry, Input]:
    """The inputs in a copy of a folder: one where most of its pictures have name and content.

    One picture that two folders share, such as a control, does not make them copies.
    """
    candidates: dict[Path, dict[_Entry, Input]] = defaultdict(dict)
    for entry in entries:
        for item in namesakes.get(Path(identity(entry.name)).name, ()):
            if identity(item.file) in free:
                candidates[(item.folder / item.file).parent][entry] = item
    for other, pairs in candidates.items():
        if other.resolve() == folder.resolve():
            return pairs
        same = sum(file_digest(i.folder / i.file) in contents[e] for e, i in pairs.items())
        known = sum(bool(contents[entry]) for entry in entries)
        if same and (2 * same > known or not folder.is_dir()):
            return pairs
    return {}


def _check_distinct(
    entry: _Entry, has_content: bool, free: dict[str, Input], namesakes: dict[str, list[Input]]
) -> None:
    """Refuse a new input that may be a changed copy of a missing file, or another picture."""
    if has_content:
        doubles = [free[key]] if (key := identity(entry.name)) in free else []
    else:
        doubles = namesakes.get(Path(identity(entry.name)).name, [])
    for item in doubles:
        if identity(item.file) in free:
            raise ValueError(
                f"its {entry.name} is no longer in the folder where it was measured, and "
                f"{item.name} may or may not be that picture; move it back and resume from that "
                "folder, or use another table"
            )
