"""Taking folders into the library, and following their files as they come, change, move and go.

Work is saved every few seconds, and nothing is dropped before the end, so a run that is killed loses nothing and the
next one goes on from there.
"""

import math
import os
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from facehull.errors import NotMediaError, UnreadableError
from facehull.files import stamp_of
from facehull.library.erasure_watch import ErasureWatch
from facehull.library.guessing import settle
from facehull.library.intake import Arrival, Intake
from facehull.library.packing import pack_full_blocks
from facehull.library.session import Session
from facehull.library.survey import Entry, Survey, is_in_memory, offline_folders, take_survey
from facehull.library.tags import TagReading
from facehull.media.sources import Sources
from facehull.parallel import batched, ordered_map
from facehull.results import Indexed, Offline, Problem
from facehull.scanning.scan import Scan, Wanted
from facehull.scanning.scanner import Workers, scan_files
from facehull.store import erasure, files, views
from facehull.store.files import Location
from facehull.store.schema import Connection
from facehull.store.settings import check_unchanged

_FILES_A_ROUND = 1000
"""They are hashed and then searched, while the system still has them in memory."""
_SAVE_EVERY = 2.0


@dataclass
class _Search:
    """Content that has to be searched, and the paths that hold it."""

    arrival: Arrival
    paths: list[bytes] = field(default_factory=list)
    earlier: int | None = None
    """The file that it is an edited version of."""


class Indexing:
    """One run. With `again`, files are searched even if they have not changed.

    `in_stages`, the faces are sorted each time that their number has doubled, so that there are people to see early.
    """

    def __init__(
        self,
        session: Session,
        sources: Sources | None,
        workers: Workers,
        *,
        again: bool = False,
        in_stages: bool = False,
    ) -> None:
        self._session, self._workers, self._again = session, workers, again
        self._settings = session.settings() if sources is None else session.create(workers.progress)
        self._way = None if sources is None else "crop" if session.options.aligned else "faces"
        self.survey: Survey = take_survey(session, sources)
        self.errors: dict[bytes, str] = {}
        self._counts: Counter[str] = Counter()
        self._edited: dict[bytes | None, _Search] = {}
        self._searched: set[bytes | None] = set()
        self._renamed_folders: set[bytes] = set()
        self._watch: ErasureWatch | None = None
        self._done = self._due = 0
        self._next_stage = _FILES_A_ROUND if in_stages else math.inf
        self._sorted: list[int] = []

    def run(self) -> Indexed:
        due = []
        for path, entry in self.survey.entries.items():
            if (
                entry.known
                and entry.known.stamp == entry.stamp
                and not (entry.known.file and self._is_due(entry.known))
            ):
                self._counts["unchanged" if entry.known.file else "passed_over"] += 1
            else:
                due.append(path)
        self._due = len(due)
        self._remember_folders()
        # What was edited is searched last, when it is known whether its earlier content has turned up elsewhere.
        for paths in batched(sorted(due, key=lambda path: self.survey.entries[path].known is None), _FILES_A_ROUND):
            self._search(self._locate(paths))
            if self._next_stage <= self._done <= self._due - _FILES_A_ROUND:
                self._sorted += settle(self._session, Workers(), sort=True)
                self._next_stage = 2 * self._done
        self._search(list(self._edited.values()))
        offline = self._drop_what_has_gone()
        tags = TagReading(self._session, self.survey, again=self._again)
        tags.run()
        pack_full_blocks(self._session)
        return self._account(offline, self._sorted + settle(self._session, self._workers, sort=True), tags)

    @property
    def passed_over(self) -> int:
        return self._counts["passed_over"]

    @property
    def in_memory(self) -> bool:
        return self._session.database.in_memory

    def _is_due(self, known: Location | files.File) -> bool:
        return self._again or known.searched is None or self._way not in (None, known.searched)

    def _remember_folders(self) -> None:
        with self._session.database.reading() as connection:
            new = set(self.survey.folders) - set(files.read_folders(connection))
        if new:
            with self._session.database.writing() as connection:
                files.add_folders(connection, new)

    def _locate(self, paths: Sequence[bytes]) -> list[_Search]:
        """Record the paths whose content is known. Gives the rest, except for edited files."""
        with self._session.database.reading() as connection:
            followed = {path: file for path in paths if (file := self._followed(connection, path))}
        unknown, read = [path for path in paths if path not in followed], dict[bytes, Arrival | UnreadableError]()
        entries = (self.survey.entries[path] for path in unknown)
        for path, outcome in zip(unknown, ordered_map(_read, entries, self._workers.jobs), strict=True):
            read[path] = outcome
            self._workers.report("Indexing", self._done, self._due)
        searches: dict[bytes | None, _Search] = {}
        if followed or any(isinstance(each, Arrival | NotMediaError) for each in read.values()):
            with self._session.database.writing() as connection:
                for path, file in followed.items():
                    self._arrive(connection, path, file)
                for path, outcome in read.items():
                    if isinstance(outcome, Arrival):
                        self._recognise(connection, path, outcome, searches)
                    elif self._is_passed_over(path, outcome):
                        files.put_location(connection, path, self.survey.entries[path].stamp or "", None)
        for path, outcome in read.items():
            if isinstance(outcome, UnreadableError) and self._is_passed_over(path, outcome):
                self._counts["passed_over"] += 1
            elif isinstance(outcome, UnreadableError):
                self.errors[path] = str(outcome)
        self._done += len(paths) - sum(len(search.paths) for search in searches.values())
        return list(searches.values())

    def _is_passed_over(self, path: bytes, error: UnreadableError) -> bool:
        entry = self.survey.entries[path]
        return (
            isinstance(error, NotMediaError) and not entry.item.must_be_media and not (entry.known and entry.known.file)
        )

    def _followed(self, connection: Connection, path: bytes) -> int | None:
        """Renaming a folder leaves its files' names and stamps as they were, so they need not even be read."""
        stamp, name = self.survey.entries[path].stamp, os.path.basename(path)  # noqa: PTH119
        same = files.locations_stamped(connection, stamp) if stamp and not is_in_memory(path) else {}
        return next(
            (each.file for other, each in same.items() if os.path.basename(other) == name and not self._is_due(each)),  # noqa: PTH119
            None,
        )

    def _recognise(
        self, connection: Connection, path: bytes, arrival: Arrival, searches: dict[bytes | None, _Search]
    ) -> None:
        digest, earlier = arrival.content.digest, self._earlier(connection, path)
        if (
            earlier
            and files.find_file(connection, digest) is None
            and self._is_as_remembered(connection, path, earlier)
        ):
            files.write_content(connection, earlier, arrival.content)
        file = files.find_file(connection, digest)
        if file and (digest in self._searched or not self._is_due(file)):
            if file.kind:
                files.write_content(connection, file.id, arrival.content)
            self._arrive(connection, path, file.id if file.kind else None)
            return
        if earlier or digest in self._edited:
            search = self._edited.setdefault(digest, searches.pop(digest) if digest in searches else _Search(arrival))
        else:
            search = searches.setdefault(digest, _Search(arrival))
        search.paths.append(path)
        search.earlier = search.earlier or earlier

    def _earlier(self, connection: Connection, path: bytes) -> int | None:
        """The file that lay at this path, or one from format 1, of this size and time, that has left its own."""
        entry = self.survey.entries[path]
        if entry.known:
            return entry.known.file
        short = files.locations_stamped(connection, " ".join((entry.stamp or "").split()[:2]))
        left = [other for other, each in short.items() if each.file and not stamp_of(other)]
        if len(left) != 1 or is_in_memory(path):
            return None
        self._leave(connection, left[0])
        return short[left[0]].file

    def _is_as_remembered(self, connection: Connection, path: bytes, file: int) -> bool:
        """Format 1 knew a file by its size and time alone."""
        entry = self.survey.entries[path]
        unhashed = all(each.digest is None for each in files.read_files(connection, [file]).values())
        return bool(unhashed and entry.known and (entry.stamp or "").startswith(f"{entry.known.stamp} "))

    def _arrive(self, connection: Connection, path: bytes, file: int | None) -> None:
        """Known content is at this path. Of a file whose faces were all erased, no path is kept."""
        entry = self.survey.entries[path]
        if file is None or (entry.known and entry.known.file == file):
            self._counts["unchanged"] += 1
        else:
            is_known = files.is_located(connection, file)
            self._counts[
                "moved" if self._has_left_elsewhere(connection, file, entry) else "copied" if is_known else "new"
            ] += 1
        if file is None:
            files.drop_locations(connection, [path])
        else:
            files.put_location(connection, path, entry.stamp or "", file)

    def _has_left_elsewhere(self, connection: Connection, file: int, entry: Entry) -> bool:
        others = files.locations_of(connection, [file])
        for other, location in others.items():
            if is_in_memory(other):
                continue
            if (stamp := stamp_of(other)) is None or other in self.survey.missing:
                if location.stamp == entry.stamp:
                    self._note_renamed(connection, os.path.dirname(other))  # noqa: PTH120
                self._leave(connection, other)
                return True
            if stamp != location.stamp and other in self.survey.entries:
                return True
        return not others and files.has_departed(connection, file)

    def _note_renamed(self, connection: Connection, folder: bytes) -> None:
        """What does not turn up of a renamed folder is gone, and not offline."""
        if folder not in self._renamed_folders:
            self._renamed_folders.add(folder)
            left = files.read_locations(connection, [folder])
            self.survey.missing |= {path: each for path, each in left.items() if not stamp_of(path)}

    def _leave(self, connection: Connection, path: bytes) -> None:
        files.drop_locations(connection, [path])
        self.survey.missing.pop(path, None)

    def _search(self, searches: Sequence[_Search]) -> None:
        if not searches:
            return
        engine, self._settings = self._session.prepare(self._workers.progress)
        self._watch = self._watch or ErasureWatch(self._session)
        items = [search.arrival.item for search in searches]
        workers = self._workers.for_part(min(self._done, self._due - len(items)), self._due, "Indexing")
        unsaved: list[tuple[_Search, Scan]] = []
        saved_at = time.monotonic()
        try:
            for search, scan in zip(searches, scan_files(items, engine, Wanted(crops=True), workers), strict=True):
                unsaved.append((search, scan))
                if time.monotonic() - saved_at > _SAVE_EVERY:
                    self._save(unsaved)
                    saved_at = time.monotonic()
        finally:
            self._save(unsaved)
        self._done += sum(len(search.paths) for search in searches)

    def _save(self, unsaved: list[tuple[_Search, Scan]]) -> None:
        scans, population = unsaved.copy(), self._session.population()
        unsaved.clear()
        self._counts["searched"] += len(scans)
        usable = [(search, scan) for search, scan in scans if self._is_usable(search, scan)]
        if not usable:
            return
        with self._session.database.writing() as connection:
            check_unchanged(connection, self._settings)
            intake = Intake(connection, population, self._session.options.aligned)
            for search, scan in usable:
                self._take_in(intake, search, scan)
            intake.finish()

    def _is_usable(self, search: _Search, scan: Scan) -> bool:
        """Whatever a file that cannot be read replaced is kept, and it is tried again at the next run."""
        error = None if scan.is_video else scan.error
        if search.arrival.stamp and search.arrival.item.stamp() != self.survey.entries[search.paths[0]].stamp:
            error = "it changed while it was being read; run this again"
        if error:
            self.errors |= dict.fromkeys(search.paths, error)
        return not (error or scan.passed_over)

    def _take_in(self, intake: Intake, search: _Search, scan: Scan) -> None:
        connection, entries = intake.connection, self.survey.entries
        known = files.find_file(connection, search.arrival.content.digest)
        self._searched.add(search.arrival.content.digest)
        if known and not self._is_due(known):  # Another program was quicker, and may have erased someone since.
            for path in search.paths:
                self._arrive(connection, path, known.id if known.kind else None)
            return
        file = intake.open_file(search.arrival, scan)
        for number, path in enumerate(search.paths):
            was = entries[path].known
            if was is None and known and self._has_left_elsewhere(connection, file, entries[path]) and known.searched:
                self._counts["moved"] += 1
            elif was and was.file == file:
                self._counts["unchanged" if was.searched else "new"] += 1
            else:
                self._counts["changed" if was and was.file else "copied" if number else "new"] += 1
            files.put_location(connection, path, entries[path].stamp or "", file)
        allowed = self._watch.without_erased(connection, scan) if self._watch else scan
        intake.store_all(file, allowed, search.earlier, search.paths[0])
        if len(allowed.faces) < len(scan.faces):
            erasure.mark_erased_from(connection, [file])

    def _drop_what_has_gone(self) -> dict[bytes, list[bytes]]:
        missing = self.survey.missing
        with self._session.database.reading() as connection:
            roots, has_departed = files.read_folders(connection), files.has_departed(connection)
        offline = offline_folders((path for path in missing if missing[path].file), roots, self._renamed_folders)
        gone = missing.keys() - {path for paths in offline.values() for path in paths}
        self._counts["gone"] = sum(missing[path].file is not None for path in gone)
        if gone or has_departed:
            with self._session.database.writing() as connection:
                files.drop_locations(connection, gone)
                erasure.sweep(connection)
        return offline

    def _account(self, offline: dict[bytes, list[bytes]], new_faces: list[int], tags: TagReading) -> Indexed:
        with self._session.database.reading() as connection:
            tallies = views.tally_faces(connection, new_faces)
            cut_short = {path: error for path, error in files.errors_by_path(connection) if path in self.survey.entries}
        return Indexed(
            **self._counts,
            offline=tuple(Offline(files.source_text(folder), len(paths)) for folder, paths in offline.items()),
            unreadable=tuple(
                Problem(self.survey.entries[path].item.label, cause)
                for path, cause in (cut_short | self.errors).items()
            ),
            found={tally.name: tally.faces for tally in tallies if tally.name},
            groups={tally.number: tally.faces for tally in tallies if tally.number and not tally.name},
            loose=sum(tally.faces for tally in tallies if not tally.number),
            tagged=tags.labelled,
            unread_tags=tuple(tags.problems),
        )


def _read(entry: Entry) -> Arrival | UnreadableError:
    try:
        return Arrival.of(entry.item)
    except UnreadableError as error:
        return error
