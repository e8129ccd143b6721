"""Adding people: one transaction for each, so that an interruption leaves nobody half made."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from facehull.errors import UnreadableError, UsageError
from facehull.face import Face
from facehull.library.decisions.actions import Action, acting
from facehull.library.intake.name_sources import Named
from facehull.library.intake.storing import Arrival, Intake
from facehull.library.intake.subjects import Picker
from facehull.library.session import Session
from facehull.matching.agreement import shows_several_people
from facehull.names import clean_name, name_key
from facehull.options import Progress
from facehull.parallel import batched, ordered_map
from facehull.results import Added, AddedFile, Appearance, NothingEnrolledError, Problem
from facehull.scanning.scan import Scan, Wanted
from facehull.scanning.scanner import scan_files
from facehull.store import files, labels, listings, people
from facehull.store.query import Query
from facehull.store.schema import Connection
from facehull.store.settings import check_unchanged, write_settings

SAMPLES_FROM_A_CLIP = 200


@dataclass(frozen=True, eq=False)
class _Choice:
    """The faces of one file that are the person's."""

    arrival: Arrival
    scan: Scan
    faces: list[Face]
    note: str | None


class Enrolment:
    """One call of `add`, which is one action in the log."""

    def __init__(self, session: Session, face_number: int | None = None, progress: Progress | None = None) -> None:
        if face_number is not None and face_number < 1:
            raise UsageError(f"faces are numbered from 1, so {face_number} picks none")
        self._session, self._face_number, self._workers = session, face_number, session.workers(progress)
        self._engine, self._settings = session.prepare(progress)
        self._action: int | None = None
        self._picker = Picker(session, self._engine.population, face_number)
        self._enrolled: Counter[str] = Counter()
        self._files: list[AddedFile] = []
        self._mixed: list[str] = []
        self._passed_over = 0

    def add(self, offered: Iterable[Named | Problem]) -> Added:
        named_files = [each for each in offered if self._has_name(each) and isinstance(each, Named)]
        by_person = self._new_files_by_person(named_files)
        items = [named.item for entries in by_person for named, _ in entries]
        scans = scan_files(items, self._engine, Wanted(crops=True, every_pose=True), self._workers)
        for entries in by_person:
            paired = zip(entries, islice(scans, len(entries)), strict=True)
            self._add_person(entries[0][0].name or "", [(named, arrival, scan) for (named, arrival), scan in paired])
        return self._outcome()

    def add_scanned(self, name: str, scanned: Iterable[tuple[Arrival, Scan]]) -> Added:
        self._add_person(name, [(Named(arrival.item, name), arrival, scan) for arrival, scan in scanned])
        return self._outcome()

    def _outcome(self) -> Added:
        added = Added(dict(self._enrolled), tuple(self._files), self._passed_over, tuple(self._mixed))
        if not (added.enrolled or added.already_there):
            raise NothingEnrolledError(added)
        return added

    def _add_person(self, name: str, offered: Sequence[tuple[Named, Arrival, Scan]]) -> None:
        population = self._engine.population
        usable = [each for each in offered if self._has_faces(each[2], name)]
        picks = self._picker.pick(name, [scan for _, _, scan in usable], [named.region for named, _, _ in usable])
        choices, directions = [], []
        for (_, arrival, scan), (subject, note) in zip(usable, picks, strict=True):
            if subject is None:
                self._files.append(AddedFile(scan.source, name, "skipped", note=note, error=scan.error))
            else:
                choices.append(_Choice(arrival, scan, _within_bound(subject.faces), note))
                directions.append(subject.direction)
        if choices:
            self._session.create()
            with acting(self._session, "add", self._action) as action:
                self._action = action.id
                self._store(action, name, choices)
        if shows_several_people(np.array(directions), population):
            self._mixed.append(clean_name(name))

    def _store(self, action: Action, name: str, choices: Sequence[_Choice]) -> None:
        connection = action.connection
        check_unchanged(connection, self._settings)
        write_settings(connection, self._settings)
        person = action.person_called(name)
        called = people.state_of(connection, person).name
        before = {face.id: face for face in listings.labelled_as(connection, person)}
        stored, others = self._label(action, person, choices)
        action.follow()
        after = {face.id: face for face in listings.labelled_as(connection, person)}
        # Someone else's photo that has strayed among this person's stays that someone's.
        if strayed := [face for face in others if after[face].set_aside == labels.STRAY]:
            labels.take_back(connection, action.id, strayed)
            action.follow()
        for choice, new in zip(choices, stored, strict=True):
            taken_from = next((others[face] for face in new if face in others), None)
            if any(face in strayed for face in new):
                self._files.append(AddedFile(choice.scan.source, name, "skipped", note=f"it shows {taken_from}"))
            else:
                self._report(choice, [after[face] for face in new], called, taken_from)
        in_use = {number for number, face in before.items() if not face.set_aside}
        outvoted = [face for face in after.values() if face.set_aside and face.id in in_use]
        self._files += [_set_aside(face.source, face, ()) for face in {face.source: face for face in outvoted}.values()]

    def _label(self, action: Action, person: int, choices: Sequence[_Choice]) -> tuple[list[list[int]], dict[int, str]]:
        """For each file the faces that are newly the person's, and the names of those who had any of them."""
        connection, stored, others = action.connection, [], dict[int, str]()
        intake = Intake(connection, self._engine.population, self._session.options.aligned)
        for choice in choices:
            file = intake.open_file(choice.arrival, choice.scan)
            intake.locate(file, choice.arrival)
            numbers = intake.store_some(file, choice.scan, choice.faces)
            owners = {each.face: each for each in labels.labels_on(connection, numbers) if each.kind == "is"}
            stored.append([face for face in numbers if face not in owners or owners[face].person != person])
            for face in set(stored[-1]) & owners.keys():
                owner = people.state_of(connection, owners[face].person or 0).name
                others |= {face: owner} if owner and not owners[face].set_aside else {}
            if self._face_number is not None:  # Choosing again in a file replaces the earlier choice.
                earlier = {seen.id or 0 for seen in listings.labelled_as(connection, person, Query(files=[file]))}
                said = labels.labels_on(connection, earlier - {*numbers})
                action.revoke(label for label in said if label.kind == "is")
            action.say_is(numbers, person, labels.Trust.ADDED)
        intake.finish()
        return stored, others

    def _report(self, choice: _Choice, new: list[Appearance], name: str | None, taken_from: str | None) -> None:
        source, numbers = choice.scan.source, tuple(face.id or 0 for face in new)
        self._enrolled.update(face.name or "" for face in new if not face.set_aside)
        if new and all(face.set_aside for face in new):
            self._files.append(_set_aside(source, new[0], numbers))
        else:
            note = "; ".join(filter(None, (choice.note, taken_from and f"took the face that was {taken_from}'s")))
            status = "enrolled" if new else "already there"
            self._files.append(AddedFile(source, name, status, numbers, note or None, choice.scan.error))  # type: ignore[arg-type]

    def _new_files_by_person(self, offered: Sequence[Named]) -> list[list[tuple[Named, Arrival]]]:
        by_person: dict[str, list[tuple[Named, Arrival]]] = {}
        arrivals = ordered_map(Arrival.if_readable, (named.item for named in offered), self._workers.jobs)
        may_be_known, exported = self._session.database.exists() and self._face_number is None, dict[int, set[bytes]]()
        for number, batch in enumerate(batched(zip(offered, arrivals, strict=True), 100)):
            self._workers.report("Reading files", 100 * number, len(offered))
            known = set()
            if may_be_known:
                with self._session.database.reading() as connection:
                    known = {named for named, arrival in batch if _is_enrolled(connection, named, arrival, exported)}
            for named, arrival in batch:
                if named in known:
                    self._files.append(AddedFile(named.item.label, named.name, "already there"))
                else:
                    by_person.setdefault(name_key(named.name or ""), []).append((named, arrival))
        return list(by_person.values())

    def _has_name(self, file: Named | Problem) -> bool:
        if isinstance(file, Problem):
            self._files.append(AddedFile(file.source, None, "unreadable", error=file.cause))
            return False
        try:
            if file.name is not None:
                return bool(clean_name(file.name))
            if file.item.must_be_media:
                file.item.open().close()
                note = "nothing says whose it is; use --name"
                self._files.append(AddedFile(file.item.label, None, "skipped", note=note))
            else:
                self._passed_over += 1
        except (UsageError, UnreadableError) as error:
            self._files.append(AddedFile(file.item.label, None, "unreadable", error=str(error)))
        return False

    def _has_faces(self, scan: Scan, name: str) -> bool:
        if scan.passed_over:
            self._passed_over += 1
        elif not scan.faces:
            status, note = ("unreadable", None) if scan.error else ("skipped", "no face found")
            self._files.append(AddedFile(scan.source, name, status, note=note, error=scan.error))  # type: ignore[arg-type]
        return bool(scan.faces)


def _is_enrolled(connection: Connection, named: Named, arrival: Arrival, exported: dict[int, set[bytes]]) -> bool:
    """Whether the person has a face from this file, or it is one of their crops as `export` wrote it."""
    person = people.find_person(connection, named.name or "")
    if person is None:
        return False
    if person not in exported:
        exported[person] = {hashlib.sha256(jpeg).digest() for jpeg in labels.labelled_pictures(connection, person)}
    file = files.find_file(connection, arrival.content.digest)
    is_known = file and listings.labelled_as(connection, person, Query(files=[file.id]))
    return bool(is_known) or arrival.content.digest in exported[person]


def _within_bound(faces: list[Face]) -> list[Face]:
    share = min(SAMPLES_FROM_A_CLIP / sum(len(face.samples) for face in faces), 1)
    return [face.thinned(max(round(share * len(face.samples)), 1)) for face in faces]


def _set_aside(source: str, face: Appearance, stored: tuple[int, ...]) -> AddedFile:
    return AddedFile(source, face.name, "set aside", stored, f"{face.set_aside} (face {face.id} of {face.name})")
