"""Comparing what is on disk with what the gallery knows, without opening any file."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from facehull.errors import UsageError
from facehull.files import stamp_of
from facehull.library.intake.disks import offline_folders, parent_of, upwards_from
from facehull.library.intake.exclusions import Exclusions
from facehull.library.intake.planning import Place
from facehull.library.session import Session
from facehull.media.leftovers import is_system_name
from facehull.media.sources import Item, Source
from facehull.store import files, roots, tombstones
from facehull.store.files import Location
from facehull.store.schema import Connection

_NOT_A_PATH = b"\0"


class Entry(NamedTuple):
    item: Item
    stamp: str | None
    known: Location | None


class Changes(NamedTuple):
    """Folders that have changed, each without its sub-folders, and what they hold now."""

    folders: frozenset[bytes]
    settled: dict[bytes, str]
    """Files, each with the stamp that it has kept for a while."""
    waiting: frozenset[bytes]
    """Those that are still being written."""
    left_out: frozenset[bytes]


@dataclass
class Survey:
    exclusions: Exclusions
    roots: list[bytes]
    """The paths that were asked for."""
    folders: list[bytes]
    """Those of them that are folders."""
    entries: dict[bytes, Entry] = field(default_factory=dict)
    """By absolute path, in the order of the sources."""
    left_out: set[bytes] = field(default_factory=set)
    """What was met and not looked into."""
    missing: dict[bytes, Location] = field(default_factory=dict)
    """The known locations within the sources that are not there."""
    offline: dict[bytes, list[bytes]] = field(default_factory=dict)
    """Those of them that may only be out of reach, by the folder that is."""
    excluded: dict[bytes, Location] = field(default_factory=dict)
    """The known locations that are no longer wanted."""
    buried: dict[bytes, tuple[str, int]] = field(default_factory=dict)
    """The stamps and numbers that entries had when the last face in them was erased."""
    renamed: set[bytes] = field(default_factory=set)
    """The folders that turn out to have been renamed. What does not turn up of one is gone, and not offline."""

    def places_of(self, connection: Connection, numbers: Iterable[int]) -> dict[int, dict[bytes, Place]]:
        """How the paths that the gallery has for these files stand now, wherever they are."""
        places: dict[int, dict[bytes, Place]] = defaultdict(dict)
        for path, known in files.locations_of(connection, numbers).items():
            stamp = known.stamp if is_in_memory(path) else stamp_of(path)
            is_gone = stamp is None or path in self.missing
            is_overwritten = stamp != known.stamp and path in self.entries
            places[known.file or 0][path] = Place(is_gone, is_overwritten, bool(known.is_offline))
        return places

    def exclude(self, exclusions: Exclusions) -> None:
        """Leave out the new paths that these cover."""
        self.exclusions = exclusions
        for path in [path for path, entry in self.entries.items() if not entry.known]:
            if any(map(exclusions.covers, upwards_from(path))):
                del self.entries[path]

    def note_moved(self, connection: Connection, left: bytes, stamp: str) -> None:
        """A file has left this path, and has that stamp at its new one."""
        folder = parent_of(left)
        if folder not in self.renamed and left in files.locations_stamped(connection, stamp):
            self.renamed.add(folder)
            known = files.read_locations(connection, [folder])
            self.missing |= {path: at for path, at in known.items() if parent_of(path) == folder and not stamp_of(path)}
        self.missing.pop(left, None)


def take_survey(session: Session, sources: list[Source] | Changes | None) -> Survey:
    """Of these sources, or else of all that the gallery has been given."""
    with session.database.reading() as connection:
        remembered, exclusions = roots.given_roots(connection), Exclusions(roots.read_exclusions(connection))
    if isinstance(sources, Changes):
        survey = Survey(exclusions, [], [], left_out=set(sources.left_out))
        known = session.database.read(files.read_locations, sources.folders)
        known = {path: at for path, at in known.items() if parent_of(path) in sources.folders}
        unlisted = known.keys() - sources.waiting - {*_take_changes(survey, sources, known)}
    else:
        given: list[Source] = list(map(os.fsdecode, remembered)) if sources is None else sources
        paths = paths_among(given)
        survey = Survey(exclusions, paths, [path for path in paths if path in remembered or os.path.isdir(path)])  # noqa: PTH112
        known = session.database.read(files.read_locations, None if sources is None else paths)
        _take_items(survey, session, given, known, remembered)
        unlisted = known.keys() - survey.entries.keys()
    _look_for_unlisted(survey, {path: known[path] for path in unlisted}, {*remembered, *survey.roots})
    with session.database.reading() as connection:
        survey.offline = offline_folders(connection, {path: at for path, at in survey.missing.items() if at.file})
        survey.buried = tombstones.buried_paths(connection, (path for path in survey.entries if path not in known))
    return survey


def path_of(source: str | os.PathLike[str]) -> bytes:
    return os.fsencode(os.path.abspath(source))  # noqa: PTH100 - Links are left as the user sees them.


def paths_among(sources: Iterable[Source]) -> list[bytes]:
    return [path_of(source) for source in sources if isinstance(source, str | os.PathLike) and os.fspath(source)]


def is_in_memory(path: bytes) -> bool:
    return path.startswith(_NOT_A_PATH)


def _take_items(
    survey: Survey, session: Session, given: list[Source], known: dict[bytes, Location], remembered: list[bytes]
) -> None:
    def is_excluded(label: str, is_folder: bool) -> bool:
        return survey.exclusions.covers(path_of(label), is_folder)

    for item in session.items(given, is_excluded if survey.exclusions.listed else None):
        is_path = item.path is not None
        if not (is_path or session.database.in_memory):
            raise UsageError("only files and folders can be indexed; `add` and `identify` take pictures in memory")
        path = os.fsencode(item.absolute_label) if is_path else _NOT_A_PATH + b"%d" % len(survey.entries)
        if (item.is_leftover and survey.exclusions.covers(path, True)) or survey.exclusions.by_pattern(path):
            survey.left_out.add(path)
            continue
        if item.is_leftover and path in known and known[path].file:  # It was once named directly.
            continue
        survey.left_out |= {path} if item.is_leftover else set()
        stamp = item.stamp() if is_path else "in memory"
        if stamp or item.problem or not (path in known if item.below else _was_there(path, known, remembered)):
            survey.entries.setdefault(path, Entry(item, stamp, known.get(path)))


def _take_changes(survey: Survey, changes: Changes, known: dict[bytes, Location]) -> Iterator[bytes]:
    """Gives the paths that were listed. One that has changed again since is left for the next time."""
    for path, stamp in sorted(changes.settled.items()):
        label, name = os.fsdecode(path), os.fsdecode(os.path.basename(path))  # noqa: PTH119
        if not is_system_name(name):
            if stamp_of(path) == stamp:
                survey.entries[path] = Entry(Item(label, label, (name,)), stamp, known.get(path))
            yield path


def _was_there(path: bytes, known: dict[bytes, Location], remembered: list[bytes]) -> bool:
    """Then it is gone or offline, and not a mistyped name."""
    return path in remembered or any(files.is_within(other, path) for other in known)


def _look_for_unlisted(survey: Survey, unlisted: dict[bytes, Location], given: Collection[bytes]) -> None:
    """No folder's listing has a file that was named on its own, or a hidden one."""
    listed: set[tuple[bytes, str | None]] | None = None
    for path, location in sorted(unlisted.items()):
        nearest = next((above for above in upwards_from(path) if above in survey.left_out or above in given), None)
        if (nearest in survey.left_out and nearest not in given) or survey.exclusions.by_pattern(path):
            survey.excluded[path] = location
            continue
        label = os.fsdecode(path)
        item = Item(label, label, () if location.file else ("",))
        if (stamp := item.stamp()) and Path(label).is_file():
            listed = listed or {(other.lower(), entry.stamp) for other, entry in survey.entries.items()}
            if (path.lower(), stamp) not in listed:  # Else it was respelled, on a disk that ignores letter case.
                survey.entries[path] = Entry(item, stamp, location)
                continue
        survey.missing[path] = location
