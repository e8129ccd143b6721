"""Taking folders into the library: gathering the facts for a plan, and carrying it out.

Work is saved every few seconds, and nothing is dropped before the end, so a run that is killed loses nothing and the
next one goes on from there.
"""

import math
import os
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress

from facehull.errors import GalleryError, NotMediaError, UnreadableError
from facehull.library.guesses.due import update_guesses
from facehull.library.intake.erasure_watch import ErasureWatch
from facehull.library.intake.planning import Found, Plan, Search, Step, plan
from facehull.library.intake.storing import Arrival, Intake
from facehull.library.intake.survey import Entry, is_in_memory, offline_folders, take_survey
from facehull.library.intake.tags import TagReading
from facehull.library.session import Session
from facehull.media.sources import Sources
from facehull.parallel import batched, ordered_map
from facehull.results import Indexed, Offline, Problem
from facehull.scanning.scan import Scan, Wanted
from facehull.scanning.scanner import Workers, scan_files
from facehull.store import erasure, files, listings, packs
from facehull.store.migrations.remains import recognise_unhashed
from facehull.store.query import Query
from facehull.store.schema import Connection
from facehull.store.settings import check_unchanged

_FILES_A_ROUND = 1000
"""They are hashed and then searched, while the system still has them in memory."""
_SAVE_EVERY = 2.0


class Indexing:
    """One run. With `again`, files are searched even if they have not changed."""

    def __init__(self, session: Session, sources: Sources | None, workers: Workers, *, again: bool = False) -> None:
        self._session, self._workers, self._again = session, workers, again
        self._settings = session.settings() if sources is None else session.create(workers.progress)
        self._way = None if sources is None else "crop" if session.options.aligned else "faces"
        self.survey = take_survey(session, sources)
        self.errors = dict[bytes, str]()
        self.counts = Counter[str]()
        self._arrivals: dict[bytes | None, Arrival] = {}
        self._searched: set[bytes | None] = set()
        self._watch: ErasureWatch | None = None
        self._done = self._due = 0

    def run(self, *, in_stages: bool = False) -> Indexed:
        """`in_stages`, the faces are sorted each time that their number has doubled, to have people to show early."""
        due = []
        entries = self.survey.entries
        edited = dict[bytes | None, Search]()
        new_faces = []
        for path, entry in entries.items():
            if (known := entry.known) and known.stamp == entry.stamp and not (known.file and self._is_due(known)):
                self.counts["unchanged" if known.file else "passed_over"] += 1
            else:
                due.append(path)
        self._due, next_stage = len(due), _FILES_A_ROUND if in_stages else math.inf
        self._remember_folders()
        for paths in batched(sorted(due, key=lambda path: entries[path].known is None), _FILES_A_ROUND):
            _, searches, edited = self._locate(paths, edited)
            self._done += len(paths) - sum(len(search.steps) for search in searches.values())
            self._search(searches)
            if next_stage <= self._done <= self._due - _FILES_A_ROUND:
                new_faces += update_guesses(self._session, Workers(), sort=True)
                next_stage = 2 * self._done
        self._search(edited)
        offline = self._drop_what_has_gone()
        tags = TagReading(self._session, self.survey, again=self._again)
        tags.run()
        self._pack()
        return self._account(offline, new_faces + update_guesses(self._session, self._workers, sort=True), tags)

    def _is_due(self, known: files.Location | files.File) -> bool:
        return self._again or known.searched is None or self._way not in (None, known.searched)

    def _remember_folders(self) -> None:
        new = set(self.survey.folders) - set(self._session.database.read(files.read_folders))
        if new:
            with self._session.database.writing() as connection:
                files.add_folders(connection, new)

    def _locate(self, paths: Sequence[bytes], edited: Mapping[bytes | None, Search]) -> Plan:
        """Plan for these paths, and record those whose content is known."""
        with self._session.database.reading() as connection:
            followed = [each for path in paths if (each := self._followed(connection, path))]
        known = {each.path for each in followed}
        arrivals, passed_over = self._read([path for path in paths if path not in known])
        if not (followed or arrivals or passed_over):
            return Plan([], {}, dict(edited))
        with self._session.database.writing() as connection:
            found = followed + [self._recognised(connection, path, arrival) for path, arrival in arrivals.items()]
            places = self.survey.places_of(connection, {each.file for each in found if each.file})
            planned = plan(found, places, files.departed_files(connection), edited)
            for step in planned.steps:
                self._take(connection, step, step.file)
            for path in passed_over:
                files.put_location(connection, path, self.survey.entries[path].stamp or "", None)
        return planned

    def _followed(self, connection: Connection, path: bytes) -> Found | None:
        """Renaming a folder leaves its files' names and stamps as they were, so they need not even be read."""
        entry, name = self.survey.entries[path], os.path.basename(path)  # noqa: PTH119
        same = files.locations_stamped(connection, entry.stamp) if entry.stamp and not is_in_memory(path) else {}
        for other, location in same.items():
            if os.path.basename(other) == name and location.file and not self._is_due(location):  # noqa: PTH119
                return Found(path, location.stamp, entry.known, None, location.file)
        return None

    def _read(self, paths: Sequence[bytes]) -> tuple[dict[bytes, Arrival], list[bytes]]:
        """The photos and clips among these, and the other kinds of file."""
        arrivals = {}
        passed_over = []
        entries = [self.survey.entries[path] for path in paths]
        for path, entry, outcome in zip(paths, entries, ordered_map(_read, entries, self._workers.jobs), strict=True):
            self._workers.report("Indexing", self._done, self._due)
            was_media = entry.item.must_be_media or (entry.known and entry.known.file)
            if isinstance(outcome, Arrival):
                arrivals[path] = outcome
            elif isinstance(outcome, NotMediaError) and not was_media:
                passed_over.append(path)
            else:
                self.errors[path] = str(outcome)
        self.counts["passed_over"] += len(passed_over)
        return arrivals, passed_over

    def _recognised(self, connection: Connection, path: bytes, arrival: Arrival) -> Found:
        entry, digest = self.survey.entries[path], arrival.content.digest
        recognise_unhashed(connection, path, entry.stamp or "", arrival.content)
        file = files.find_file(connection, digest)
        must_be_searched = not file or (digest not in self._searched and self._is_due(file))
        if must_be_searched:
            self._arrivals.setdefault(digest, arrival)
        elif file and file.kind:
            files.write_content(connection, file.id, arrival.content)
        number = file.id if file and file.kind else None
        return Found(path, entry.stamp or "", entry.known, digest, number, must_be_searched)

    def _take(self, connection: Connection, step: Step, file: int | None) -> None:
        """Of a file whose faces were all erased, no path is kept."""
        self.counts[step.outcome] += 1
        if step.left:
            self.survey.note_moved(connection, step.left, step.stamp)
            files.drop_locations(connection, [step.left])
        if file is None:
            files.drop_locations(connection, [step.path])
        else:
            files.put_location(connection, step.path, step.stamp, file)

    def _search(self, searches: Mapping[bytes | None, Search]) -> None:
        if not searches:
            return
        engine, self._settings = self._session.prepare(self._workers.progress)
        self._watch = self._watch or ErasureWatch(self._session)
        arrivals = list(map(self._arrivals.pop, searches))
        unsaved = list[tuple[Search, Arrival, Scan]]()
        workers = self._workers.for_part(min(self._done, self._due - len(arrivals)), self._due, "Indexing")
        scans = scan_files([arrival.item for arrival in arrivals], engine, Wanted(crops=True), workers)
        saved_at = time.monotonic()
        try:
            for each in zip(searches.values(), arrivals, scans, strict=True):
                unsaved.append(each)
                if time.monotonic() - saved_at > _SAVE_EVERY:
                    self._save(unsaved)
                    saved_at = time.monotonic()
        finally:
            self._save(unsaved)
        self._done += sum(len(search.steps) for search in searches.values())

    def _save(self, unsaved: list[tuple[Search, Arrival, Scan]]) -> None:
        self.counts["searched"] += len(unsaved)
        usable = [each for each in unsaved if self._is_usable(*each)]
        population = self._session.population()
        unsaved.clear()
        if usable:
            with self._session.database.writing() as connection:
                check_unchanged(connection, self._settings)
                intake = Intake(connection, population, self._session.options.aligned)
                for each in usable:
                    self._store(intake, *each)
                intake.finish()

    def _is_usable(self, search: Search, arrival: Arrival, scan: Scan) -> bool:
        """Whatever a file that cannot be read replaced is kept, and it is tried again at the next run."""
        error = None if scan.is_video else scan.error
        if arrival.stamp and arrival.item.stamp() != search.steps[0].stamp:
            error = "it changed while it was being read; run this again"
        if error:
            self.errors |= {step.path: error for step in search.steps}
        return not (error or scan.passed_over)

    def _store(self, intake: Intake, search: Search, arrival: Arrival, scan: Scan) -> None:
        connection = intake.connection
        known = files.find_file(intake.connection, arrival.content.digest)
        self._searched.add(arrival.content.digest)
        if known and not self._is_due(known):  # Another program was quicker, and may have erased someone since.
            for step in search.steps:
                self._take(connection, step, known.id if known.kind else None)
            return
        file = intake.open_file(arrival, scan)
        for step in search.steps:
            self._take(connection, step, file)
        allowed = self._watch.without_erased(connection, scan) if self._watch else scan
        intake.store_all(file, allowed, search.earlier, search.steps[0].path)
        if len(allowed.faces) < len(scan.faces):
            erasure.mark_erased_from(connection, [file])

    def _drop_what_has_gone(self) -> dict[bytes, list[bytes]]:
        missing = self.survey.missing
        with self._session.database.reading() as connection:
            roots = files.read_folders(connection)
            departed = files.departed_files(connection)
        offline = offline_folders((path for path in missing if missing[path].file), roots, self.survey.renamed)
        gone = missing.keys() - {path for paths in offline.values() for path in paths}
        self.counts["gone"] = sum(missing[path].file is not None for path in gone)
        if gone or departed:
            with self._session.database.writing() as connection:
                files.drop_locations(connection, gone)
                erasure.sweep(connection)
        return offline

    def _pack(self) -> None:
        blocks = self._session.database.read(packs.full_blocks_without_packs)
        with suppress(GalleryError):  # Another program is writing, and searches can do without.
            for block in blocks:
                with self._session.database.deriving() as connection:
                    packs.write_pack(connection, block, self._session.population())

    def _account(self, offline: dict[bytes, list[bytes]], new_faces: list[int], tags: TagReading) -> Indexed:
        with self._session.database.reading() as connection:
            found = listings.people(connection, Query(faces=new_faces, on_disk=False, with_hidden=False))
            cut_short = {path: error for path, error in files.errors_by_path(connection) if path in self.survey.entries}
        errors = (cut_short | self.errors).items()
        return Indexed(
            **self.counts,
            offline=tuple(Offline(files.source_text(folder), len(paths)) for folder, paths in offline.items()),
            unreadable=tuple(Problem(self.survey.entries[path].item.label, cause) for path, cause in errors),
            found={person.name: person.faces for person in found if person.name},
            groups={group.number: group.faces for group in found if group.number and not group.name},
            loose=sum(nobody.faces for nobody in found if not nobody.number),
            tagged=tags.labelled,
            unread_tags=tuple(tags.problems),
        )


def _read(entry: Entry) -> Arrival | UnreadableError:
    try:
        return Arrival.of(entry.item)
    except UnreadableError as error:
        return error
