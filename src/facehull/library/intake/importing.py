"""Taking over what other programs have noted: times, face tags, and names without a box.

All that one run of the index makes of the names is one action, which `undo` takes back.
"""

import os
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property, partial
from typing import TYPE_CHECKING, NamedTuple

from facehull.errors import UnreadableError, UsageError
from facehull.face import Face
from facehull.library.decisions.actions import Action, acting
from facehull.library.guesses.due import current_judge, update_guesses
from facehull.library.intake import tags
from facehull.library.intake.mentions import Mentioned, name_groups, name_single_faces
from facehull.library.intake.survey import Survey, is_in_memory
from facehull.library.session import Session
from facehull.media.metadata.regions import Region
from facehull.media.metadata.sidecar_files import Sidecars
from facehull.media.sources import Item
from facehull.media.times import Dating, time_of_change
from facehull.names import clean_name
from facehull.parallel import batched
from facehull.results import Problem, Question
from facehull.scanning.drawn import scan_box
from facehull.scanning.scanner import Workers
from facehull.store import due, files, listings, mentions, people, tombstones
from facehull.store.files import File
from facehull.store.query import Query
from facehull.store.schema import Connection, hashed
from facehull.store.settings import read_value

if TYPE_CHECKING:
    from facehull.media.metadata.notes import NoteReader

_FILES_AT_ONCE = 5000


class _Taken(NamedTuple):
    """What is to be stored of one file's notes."""

    file: int
    time: tuple[Dating, str | None]
    is_undated: bool
    """The sidecar that gave it its time no longer does."""
    tags: list[tags.Tag]
    origin: int
    names: dict[int, str | None]


class Importing:
    """For one run. With `again`, notes are read even if nothing has changed, and though their import was undone."""

    def __init__(self, session: Session, survey: Survey, workers: Workers, *, again: bool) -> None:
        self._session, self._survey, self._workers, self._again = session, survey, workers, again
        self._sidecars = Sidecars(session.database.identity)
        self._action: int | None = None
        self._read_before: tuple[object, Mentioned] | None = None
        self.tagged = self.dated = 0
        self.formats, self.placed = Counter[str](), Counter[str]()
        self.problems: list[Problem] = []
        self.unclear: list[Question] = []

    def read_notes(self) -> None:
        """Before the new faces are sorted."""
        waiting = [] if self._session.database.is_read_only() else list(self._due())
        for number, batch in enumerate(batched(waiting, _FILES_AT_ONCE)):
            self._workers.report("Reading names and dates", number * _FILES_AT_ONCE, len(waiting))
            stamps = dict(batch)
            while not self._take_over(stamps):
                continue

    def place_names(self) -> None:
        """After that, since it goes by the groups."""
        read = self._session.database.read
        if self._session.database.is_read_only() or not (entries := read(due.read, "mentions")):
            return
        self._workers.report("Working out whose names they are", 0, 1)
        if read(self._mentioned).placing.placed:
            self._name(name_groups)
        if any(read(self._mentioned).unaccounted()) and (judge := current_judge(self._session, as_stored=True)):
            self._name(partial(name_single_faces, judge=judge))
        questions = read(lambda connection: self._mentioned(connection).questions(connection))
        self.unclear = [question for question in questions if question.groups]
        with self._session.database.writing() as connection:
            if self._action:
                mentions.credit(connection, self._action, ())
            due.clear(connection, "mentions", entries)

    @contextmanager
    def _acting(self) -> Iterator[Action]:
        with acting(self._session, "take face tags", self._action) as action:
            self._action = action.id
            yield action
            action.follow()

    def _mentioned(self, connection: Connection) -> Mentioned:
        """Read again only if the gallery has been written to, as it may be by another program."""
        version = read_value(connection, "version")
        if self._read_before is None or self._read_before[0] != version:
            self._read_before = version, Mentioned(connection)
        return self._read_before[1]

    def _name(self, name: Callable[[Action, Mentioned], Counter[int]]) -> None:
        with self._acting() as action:
            for person, faces in (+name(action, self._mentioned(action.connection))).items():
                self.placed[people.state_of(action.connection, person).name or f"group {person}"] += faces
        update_guesses(self._session, self._workers)

    def _due(self) -> Iterator[tuple[bytes, str]]:
        """Paths, each with the stamp of its sidecars."""
        for path, entry in self._survey.entries.items():
            known = entry.known if entry.known and entry.known.stamp == entry.stamp else None
            if not is_in_memory(path) and (known is None or known.file):
                stamp = self._sidecars.stamp(os.fsdecode(path))
                if self._again or known is None or known.tags_read != stamp:
                    yield path, stamp

    def _take_over(self, stamps: dict[bytes, str]) -> bool:
        """Nothing is stored if someone was erased while the files were read."""
        with self._session.database.reading() as connection:
            erasures, buried = read_value(connection, "erasures"), tombstones.buried_names(connection)
            known = mentions.people_by_key(connection).keys()
            located = {
                path: each.file
                for path, each in files.read_locations(connection, stamps).items()
                if each.file and path in stamps and each.stamp == self._survey.entries[path].stamp
            }
            described = files.read_files(connection, located.values())
        if not located:
            return True
        with self._session.database.kept_open():
            taken = [self._read(path, described[file], buried, known) for path, file in located.items()]
        with self._acting() as action:
            if read_value(action.connection, "erasures") != erasures:
                return False
            self._store(action, [each for each in taken if files.is_located(action.connection, each.file)])
            files.mark_tags_read(action.connection, {path: stamps[path] for path in located})
        return True

    def _read(self, path: bytes, file: File, buried: set[int], known: Collection[int]) -> _Taken:
        item = self._survey.entries[path].item
        notes = self._reader.read(os.fsdecode(path), is_clip=file.kind == "video")
        self.problems += [Problem(item.label, cause) for cause in notes.problems]
        self.formats.update(notes.formats)
        regions = [region for region in notes.regions if (key := _key_of(region.name)) and key not in buried]
        found, loose = self._tags_in(item, file, regions)
        names: dict[int, str | None] = {key: None for word in notes.keywords if (key := _key_of(word))}
        names |= {key: clean_name(name) for name in (*loose, *notes.names) if (key := _key_of(name))}
        allowed = {key: name for key, name in names.items() if key not in buried and (key in known or not file.erased)}
        is_undated = file.dated == Dating.SIDECAR and not (notes.times.get(Dating.SIDECAR) or notes.problems)
        if is_undated or file.dated is None:
            with suppress(UnreadableError):
                notes.times[Dating.FILE] = item.taken()
        changed = time_of_change(int((self._survey.entries[path].stamp or "0 0").split()[1]))
        time = max(each for each in [(Dating.LAST_CHANGE, changed), *notes.times.items()] if each[1] or not each[0])
        self.dated += time[0] > (file.dated or 0) and time[0] != Dating.FILE
        return _Taken(file.id, time, is_undated, found, hashed(os.fsencode(notes.origin)), allowed)

    @cached_property
    def _reader(self) -> "NoteReader":
        from facehull.media.metadata.notes import NoteReader

        return NoteReader(self._sidecars)

    def _tags_in(self, item: Item, file: File, regions: list[Region]) -> tuple[list[tags.Tag], list[str]]:
        """And the names of those that mean no one place."""
        if not (regions and file.size):
            return [], []
        stored = [seen.face for seen in self._session.database.read(listings.appearances, Query(files=[file.id]))]
        found, loose = [], []
        for region, face, is_a_head in tags.on_faces(regions, stored, file.size):
            if is_a_head and not file.erased:
                face = self._drawn(item, region, file.size)
            if face:
                found.append(tags.Tag(file.id, region, face))
            else:
                loose.append(region.name)
        return found, loose

    def _drawn(self, item: Item, region: Region, size: tuple[int, int]) -> Face | None:
        with suppress(UnreadableError, UsageError):  # It lies outside the picture, or is a mere dot.
            engine = self._session.engine(self._workers.progress)
            return scan_box(item, engine, (region.box * (size * 2)).tolist(), None).faces[0]
        return None

    def _store(self, action: Action, taken: list[_Taken]) -> None:
        connection = action.connection
        if self._again:
            mentions.drop_mentions(connection, (each.file for each in taken))
        for each in taken:
            _store_time(connection, each)
            if each.names:
                mentions.write_mentions(connection, each.file, each.origin, each.names)
        self.tagged += tags.label(action, [tag for each in taken for tag in each.tags], again=self._again)


def _store_time(connection: Connection, taken: _Taken) -> None:
    """Of a file that lies in several places, another may still have its sidecar."""
    if taken.is_undated and len(files.locations_of(connection, [taken.file])) == 1:
        files.write_columns(connection, taken.file, taken=None, dated=None)
    files.offer_time(connection, taken.file, taken.time[1], taken.time[0])


def _key_of(name: str) -> int | None:
    with suppress(UsageError):
        return mentions.key_of(name)
    return None
