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
from facehull.library.intake.erased_faces import survivors_of
from facehull.library.intake.erasure_watch import ErasureWatch
from facehull.library.intake.importing import Importing
from facehull.library.intake.planning import Found, Plan, Search, Step, plan
from facehull.library.intake.roots import drop_what_has_gone, follow_given, follow_renamed, note_new_disks
from facehull.library.intake.storing import Arrival, Intake
from facehull.library.intake.survey import Changes, Entry, is_in_memory, paths_among, take_survey
from facehull.library.intake.touched import trust_touched
from facehull.library.session import Session
from facehull.media.sources import Sources, flatten
from facehull.parallel import batched, ordered_map
from facehull.results import Indexed, Offline, Problem
from facehull.scanning.scan import Scan, Wanted
from facehull.scanning.scanner import Workers, scan_files
from facehull.store import erasure, files, listings, tombstones
from facehull.store.derived import packs
from facehull.store.migrations.remains import recognise_unhashed
from facehull.store.query import Query
from facehull.store.schema import Connection
from facehull.store.settings import check_unchanged

_FILES_A_ROUND = 1000
"""They are hashed and then searched, while the system still has them in memory."""
_SAVE_EVERY = 2.0


class Indexing:
    """One run. With `again`, files are searched even if they have not changed."""

    def __init__(
        self, session: Session, sources: Sources | Changes | None, workers: Workers, *, again: bool = False
    ) -> None:
        self._session, self._workers, self._again = session, workers, again
        given = sources if sources is None or isinstance(sources, Changes) else list(flatten(sources))
        self._settings = session.create(workers.progress) if isinstance(given, list) else session.settings()
        self._way = ("crop" if session.options.aligned else "faces") if isinstance(given, list) else None
        self._rebased = follow_given(session, paths_among(given)) if isinstance(given, list) else []
        self.survey = take_survey(session, given)
        self.errors = dict[bytes, str]()
        self.counts = Counter[str]()
        self._lost_boxes: list[Problem] = []
        self._arrivals: dict[bytes | None, Arrival] = {}
        self._searched: set[bytes | None] = set()
        self._watch: ErasureWatch | None = None
        self._done = self._due = 0

    def run(self, *, in_stages: bool = False) -> Indexed:
        """`in_stages`, the faces are sorted each time that their number has doubled, to have people to show early."""
        follow_renamed(self._session, self.survey)
        note_new_disks(self._session, self.survey)
        if not self._again:
            trust_touched(self._session, self.survey)
        due = [path for path, entry in self.survey.entries.items() if self._must_be_read(path, entry)]
        entries = self.survey.entries
        edited, new_faces = dict[bytes | None, Search](), list[int]()
        self._due, next_stage = len(due), _FILES_A_ROUND if in_stages else math.inf
        for paths in batched(sorted(due, key=lambda path: entries[path].known is None), _FILES_A_ROUND):
            _, searches, edited = self._locate(paths, edited)
            self._done += len(paths) - sum(len(search.steps) for search in searches.values())
            self._search(searches)
            if next_stage <= self._done <= self._due - _FILES_A_ROUND:
                new_faces += self._sort(Workers())
                next_stage = 2 * self._done
        self._search(edited)
        if self.survey.missing or self.survey.excluded:  # Whose their faces are is remembered with them.
            update_guesses(self._session, self._workers)
        offline = drop_what_has_gone(self._session, self.survey, self.counts)
        importing = Importing(self._session, self.survey, self._workers, again=self._again)
        importing.read_notes()
        self._pack()
        new_faces += self._sort(self._workers)
        importing.place_names()
        return self._account(offline, new_faces, importing)

    def _must_be_read(self, path: bytes, entry: Entry) -> bool:
        """Any other is counted."""
        if (known := entry.known) and known.stamp == entry.stamp and not (known.file and self._is_due(known)):
            self.counts[self._if_unchanged(path) if known.file else "passed_over"] += 1
        elif path in self.survey.buried and self.survey.buried[path][0] == entry.stamp and not self._again:
            self.counts["unchanged"] += 1
        else:
            return True
        return False

    def _if_unchanged(self, path: bytes) -> str:
        return "moved" if self._rebased and any(files.is_within(path, root) for root in self._rebased) else "unchanged"

    def _sort(self, workers: Workers) -> list[int]:
        if returned := self._session.database.read(erasure.returned_faces):
            with self._session.database.writing() as connection:
                erasure.put_back(connection, returned)
        return returned + update_guesses(self._session, workers, sort=True)

    def _is_due(self, known: files.Location | files.File) -> bool:
        return self._again or known.searched is None or self._way not in (None, known.searched)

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
        elif file:
            tombstones.bury_path(connection, path, entry.stamp or "", file.id)
        number = file.id if file and file.kind else None
        return Found(path, entry.stamp or "", entry.known, digest, number, must_be_searched)

    def _take(self, connection: Connection, step: Step, file: int | None) -> None:
        """Of a file whose faces were all erased, no path is kept."""
        self.counts[self._if_unchanged(step.path) if step.outcome == "unchanged" else step.outcome] += 1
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
                self._lost_boxes += (_lost_box(connection, *each) for each in intake.lost_boxes)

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
        survivors = None
        if not self._again:
            survivors = survivors_of(connection, arrival, scan, self._earlier(search), intake.population)
        file = intake.open_file(arrival, scan)
        for step in search.steps:
            self._take(connection, step, file)
        allowed = self._watch.without_erased(connection, survivors or scan) if self._watch else survivors or scan
        intake.store_all(file, allowed, search.earlier, arrival)
        if survivors or len(allowed.faces) < len(scan.faces):
            erasure.mark_erased_from(connection, [file])
        elif known and known.erased:
            tombstones.lift(connection, file)

    def _earlier(self, search: Search) -> tuple[str, int] | None:
        """The stamp and the number of a file that lay where this content does."""
        for step in search.steps:
            if (known := self.survey.entries[step.path].known) and known.file:
                return known.stamp, known.file
            if step.path in self.survey.buried:
                return self.survey.buried[step.path]
        return None

    def _pack(self) -> None:
        blocks = self._session.database.read(packs.full_blocks_without_packs)
        with suppress(GalleryError):  # Another program is writing, and searches can do without.
            for block in blocks:
                with self._session.database.deriving() as connection:
                    packs.write_pack(connection, block, self._session.population())

    def _account(self, offline: dict[bytes, list[bytes]], new_faces: list[int], importing: Importing) -> Indexed:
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
            tagged=importing.tagged,
            unread_tags=tuple(importing.problems),
            imported=dict(importing.formats),
            placed=dict(importing.placed),
            unclear=tuple(importing.unclear),
            dated=importing.dated,
            exclusions=self.survey.exclusions.in_words(self.survey.roots),
            unmatched=self.survey.exclusions.unmatched([each for each in self.survey.folders if each not in offline]),
            lost_boxes=tuple(self._lost_boxes),
        )


def _lost_box(connection: Connection, source: str, face: int) -> Problem:
    names = [seen.name for seen in listings.appearances(connection, Query(faces=[face], on_disk=False)) if seen.name]
    whose = f" for {names[0]}" if names else ""
    return Problem(source, f"the box that was drawn{whose} cannot be found since the edit; draw it again")


def _read(entry: Entry) -> Arrival | UnreadableError:
    try:
        return Arrival.of(entry.item)
    except UnreadableError as error:
        return error
