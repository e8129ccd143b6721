"""Comparing what is on disk with what the gallery knows, without opening any file."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from facehull.errors import UsageError
from facehull.files import stamp_of
from facehull.library.intake.planning import Place
from facehull.library.session import Session
from facehull.media.sources import Item, Sources, flatten
from facehull.store import files
from facehull.store.files import Location
from facehull.store.schema import Connection

_NOT_A_PATH = b"\0"


class Entry(NamedTuple):
    item: Item
    stamp: str | None
    known: Location | None


@dataclass
class Survey:
    entries: dict[bytes, Entry] = field(default_factory=dict)
    """By absolute path, in the order of the sources."""
    missing: dict[bytes, Location] = field(default_factory=dict)
    """The known locations within the sources that are not there."""
    roots: list[bytes] = field(default_factory=list)
    """The paths that were asked for."""
    folders: list[bytes] = field(default_factory=list)
    """Those of them that are folders."""
    renamed: set[bytes] = field(default_factory=set)
    """The folders that turn out to have been renamed. What does not turn up of one is gone, and not offline."""

    def places_of(self, connection: Connection, numbers: Iterable[int]) -> dict[int, dict[bytes, Place]]:
        """How the paths that the gallery has for these files stand now, wherever they are."""
        places: dict[int, dict[bytes, Place]] = defaultdict(dict)
        for path, known in files.locations_of(connection, numbers).items():
            stamp = known.stamp if is_in_memory(path) else stamp_of(path)
            is_gone = stamp is None or path in self.missing
            is_overwritten = stamp != known.stamp and path in self.entries
            places[known.file or 0][path] = Place(is_gone, is_overwritten)
        return places

    def note_moved(self, connection: Connection, left: bytes, stamp: str) -> None:
        """A file has left this path, and has that stamp at its new one."""
        folder = os.path.dirname(left)  # noqa: PTH120
        if folder not in self.renamed and left in files.locations_stamped(connection, stamp):
            self.renamed.add(folder)
            known = files.read_locations(connection, [folder])
            self.missing |= {path: location for path, location in known.items() if not stamp_of(path)}
        self.missing.pop(left, None)


def take_survey(session: Session, sources: Sources | None) -> Survey:
    """Of these sources, or else of all that the gallery has been given."""
    with session.database.reading() as connection:
        remembered = files.read_folders(connection)
        given = list(map(os.fsdecode, remembered)) if sources is None else list(flatten(sources))
        paths = [path_of(source) for source in given if isinstance(source, str | os.PathLike) and os.fspath(source)]
        known = files.read_locations(connection, None if sources is None else paths)
    survey = Survey(roots=paths, folders=[path for path in paths if path in remembered or os.path.isdir(path)])  # noqa: PTH112
    for item in session.items(given):
        is_path = item.path is not None
        if not (is_path or session.database.in_memory):
            raise UsageError("only files and folders can be indexed; `add` and `identify` take pictures in memory")
        path = os.fsencode(item.absolute_label) if is_path else _NOT_A_PATH + b"%d" % len(survey.entries)
        stamp = item.stamp() if is_path else "in memory"
        if item.is_leftover and path in known and known[path].file:  # It was once named directly.
            continue
        if stamp or item.problem or not (path in known if item.below else _was_there(path, known, remembered)):
            survey.entries.setdefault(path, Entry(item, stamp, known.get(path)))
    _look_for_unlisted(survey, {path: known[path] for path in known.keys() - survey.entries.keys()})
    return survey


def path_of(source: str | os.PathLike[str]) -> bytes:
    return os.fsencode(os.path.abspath(source))  # noqa: PTH100 - Links are left as the user sees them.


def is_in_memory(path: bytes) -> bool:
    return path.startswith(_NOT_A_PATH)


def offline_folders(
    missing: Iterable[bytes], roots: Collection[bytes], renamed: Collection[bytes]
) -> dict[bytes, list[bytes]]:
    """Of these missing files, those that may only be out of reach, by the topmost folder that is missing or empty.

    A folder that has lost its only file is just empty, unless it was given to `index` itself.
    """
    by_folder: dict[bytes, list[bytes]] = defaultdict(list)
    for path in missing:
        by_folder[os.path.dirname(path)].append(path)  # noqa: PTH120
    offline: dict[bytes, list[bytes]] = defaultdict(list)
    for folder, paths in by_folder.items():
        if folder in renamed or _has_entries(folder):
            continue
        top = folder
        while top not in roots and (above := os.path.dirname(top)) != top and not _has_entries(above):  # noqa: PTH120
            top = above
        if len(paths) > 1 or top in roots or not _is_readable_folder(folder):
            offline[top] += paths
    return offline


def _was_there(path: bytes, known: dict[bytes, Location], remembered: list[bytes]) -> bool:
    """Then it is gone or offline, and not a mistyped name."""
    start = files.span_below(path)[0]
    return path in known or path in remembered or any(other.startswith(start) for other in known)


def _look_for_unlisted(survey: Survey, unlisted: dict[bytes, Location]) -> None:
    """No folder's listing has a file that was named on its own, or a hidden one."""
    listed: set[tuple[bytes, str | None]] | None = None
    for path, location in sorted(unlisted.items()):
        item = Item(label := os.fsdecode(path), label, () if location.file else ("",))
        if (stamp := item.stamp()) and Path(label).is_file():
            listed = listed or {(other.lower(), entry.stamp) for other, entry in survey.entries.items()}
            if (path.lower(), stamp) not in listed:  # Else it was respelled, on a disk that ignores letter case.
                survey.entries[path] = Entry(item, stamp, location)
                continue
        survey.missing[path] = location


def _has_entries(folder: bytes) -> bool:
    try:
        with os.scandir(folder) as listing:
            return any(not entry.name.startswith(b".") for entry in listing)
    except OSError:
        return False


def _is_readable_folder(folder: bytes) -> bool:
    return os.path.isdir(folder) and os.access(folder, os.R_OK | os.X_OK)  # noqa: PTH112
