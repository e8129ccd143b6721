"""Adding people: one transaction for each, so that an interruption leaves nobody half made."""

from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice

import numpy as np

from facehull.core.samples import evenly_spaced
from facehull.errors import NoFaceError, UnreadableError, UsageError
from facehull.gallery import faces, people
from facehull.gallery.database import Database
from facehull.gallery.labelling import Labelled
from facehull.gallery.settings import Settings, check_unchanged, write_settings
from facehull.matching.agreement import choose_subjects, shows_several_people
from facehull.matching.candidates import Candidate, candidates_in, describe_all
from facehull.parallel import ordered_map
from facehull.results import Added, AddedFile, EnrolledFace, Problem
from facehull.scanning.records import Scan, Wanted
from facehull.scanning.scanner import Workers, scan_files
from facehull.vision.detection import overlap
from facehull.vision.engine import Engine
from facehull.vision.population import Population

FACES_FROM_A_CLIP = 200


class NothingEnrolledError(NoFaceError):
    """`add` was left with nothing to enrol. `added` says what became of each file."""

    def __init__(self, added: Added) -> None:
        problems = (*added.unreadable, *added.skipped, *added.set_aside)
        more = f" (and {len(problems) - 1} more)" if len(problems) > 1 else ""
        super().__init__(
            "nothing was enrolled: "
            + (f"{problems[0].source}: {problems[0].cause}{more}" if problems else "found no photos or clips")
        )
        self.added = added


@dataclass(frozen=True, eq=False)
class Offered:
    """A scanned file that is said to show the person."""

    scan: Scan
    digest: str
    region: np.ndarray | None = None


@dataclass
class Enrolment:
    """One call of `add`."""

    database: Database
    engine: Engine
    settings: Settings
    face_number: int | None = None
    enrolled: Counter[str] = field(default_factory=Counter)
    files: list[AddedFile] = field(default_factory=list)
    passed_over: int = 0
    mixed: list[str] = field(default_factory=list)
    _choices: dict[str, str] = field(default_factory=dict)

    def add_files(self, files: Iterable[Labelled | Problem], workers: Workers) -> None:
        by_person = self._new_files_by_person(files, workers)
        items = [file.item for entries in by_person for file, _ in entries]
        scans = scan_files(items, self.engine, Wanted(crops=True, every_pose=True), workers)
        for entries in by_person:
            paired = zip(entries, islice(scans, len(entries)), strict=True)
            self.add_person(
                entries[0][0].name or "", [Offered(scan, digest, file.region) for (file, digest), scan in paired]
            )

    def add_person(self, name: str, offered: Sequence[Offered]) -> None:
        population = self.engine.population
        usable = [each for each in offered if self._has_faces(each.scan, name)]
        crowds = [people_in(each.scan, population) for each in usable]
        subjects = choose_subjects(crowds, self._enrolled_directions(name), population)
        chosen, directions = [], []
        for each, crowd, subject in zip(usable, crowds, subjects, strict=True):
            if picked := self._pick(each, crowd, subject, name):
                chosen.append(_new_faces(each, picked))
                directions.append(picked.direction)
                if len(crowd) > 1:
                    self._choices[each.scan.source] = f"took {crowd.index(picked) + 1} of {_crowd_text(crowd)}"
        self.store(name, chosen)
        if shows_several_people(np.array(directions), population):
            self.mixed.append(people.clean_name(name))

    def store(self, name: str, files: Sequence[Sequence[faces.NewFace]]) -> None:
        if not files:
            return
        with self.database.writing() as connection:
            check_unchanged(connection, self.settings)
            write_settings(connection, self.settings)
            person = people.ensure_person(connection, name)
            before = {face.id: face.set_aside for face in people.faces_of(connection, person)}
            if self.face_number is not None:  # Choosing again in a file replaces the earlier choice.
                query = "DELETE FROM faces WHERE person = ? AND digest = ?"
                connection.executemany(query, [(person, new[0].digest) for new in files])
            inserted = faces.insert_faces(connection, person, files, self.engine.population)
            if any(inserted):
                faces.lift_refusals(
                    connection, person, [face for ids in inserted for face in ids], self.engine.population
                )
            if any(inserted) or self.face_number is not None:
                faces.refresh_person(connection, person, self.engine.population)
            after = {face.id: face for face in people.faces_of(connection, person)}
        self.enrolled.update(face.name for face in after.values() if face.id not in before and not face.set_aside)
        name = next(iter(after.values())).name
        for new, ids in zip(files, inserted, strict=True):
            if ids and all(after[face].set_aside for face in ids):
                self.files.append(_set_aside(after[ids[0]], tuple(ids)))
            else:
                self.files.append(
                    AddedFile(
                        new[0].source,
                        name,
                        "enrolled" if ids else "already there",
                        tuple(ids),
                        self._choices.get(new[0].source),
                        new[0].error,
                    )
                )
        outvoted = {
            face.source: face for face in after.values() if face.set_aside and before.get(face.id, "new") is None
        }
        self.files += [_set_aside(face, ()) for face in outvoted.values()]

    def report(self) -> Added:
        return Added(dict(self.enrolled), tuple(self.files), self.passed_over, tuple(self.mixed))

    def _new_files_by_person(
        self, files: Iterable[Labelled | Problem], workers: Workers
    ) -> list[list[tuple[Labelled, str]]]:
        named = [file for file in files if self._has_name(file) and isinstance(file, Labelled)]
        by_person: dict[str, list[tuple[Labelled, str]]] = {}
        exists, exported = self.database.exists() and self.face_number is None, dict[int | None, set[str]]()
        for done, (file, digest) in enumerate(zip(named, ordered_map(_digest, named, workers.jobs), strict=True)):
            workers.report("Reading files", done, len(named))
            if exists:
                with self.database.reading() as connection:
                    person = people.find_person(connection, file.name or "")
                    if person not in exported:
                        exported[person] = faces.crop_digests(connection, person)
                    if digest in exported[person] or faces.has_file(connection, person, digest):
                        self.files.append(AddedFile(file.item.label, file.name, "already there"))
                        continue
            by_person.setdefault(people.name_key(file.name or ""), []).append((file, digest))
        return list(by_person.values())

    def _has_name(self, file: Labelled | Problem) -> bool:
        if isinstance(file, Problem):
            self.files.append(AddedFile(file.source, None, "unreadable", error=file.cause))
            return False
        try:
            if file.name is not None:
                return bool(people.clean_name(file.name))
            if file.item.must_be_media:
                file.item.open().close()
                self.files.append(
                    AddedFile(file.item.label, None, "skipped", note="nothing says whose it is; use --name")
                )
            else:
                self.passed_over += 1
        except (UsageError, UnreadableError) as error:
            self.files.append(AddedFile(file.item.label, None, "unreadable", error=str(error)))
        return False

    def _has_faces(self, scan: Scan, name: str) -> bool:
        if scan.passed_over:
            self.passed_over += 1
        elif not scan.sightings:
            status, note = ("unreadable", None) if scan.error else ("skipped", "no face found")
            self.files.append(AddedFile(scan.source, name, status, note=note, error=scan.error))  # type: ignore[arg-type]
        return bool(scan.sightings)

    def _enrolled_directions(self, name: str) -> np.ndarray:
        if self.database.exists():
            with self.database.reading() as connection:
                check_unchanged(connection, self.settings)
                known = faces.read_person(connection, people.find_person(connection, name) or 0, self.engine.population)
                return known.directions[known.in_use]
        return np.empty((0, len(self.engine.population.mean)), np.float32)

    def _pick(self, offered: Offered, crowd: list[Candidate], subject: Candidate | None, name: str) -> Candidate | None:
        scan = offered.scan
        cause = f"shows {_crowd_text(crowd)}; choose one with --face NUMBER"
        if offered.region is not None and scan.size:
            boxes = np.array([scan.sightings[candidate.rows[0]].face.box for candidate in crowd], float)
            fit = overlap(offered.region * (scan.size * 2), boxes)[0]
            subject, cause = crowd[fit.argmax()] if fit.max() > 0.15 else None, "no face found in the named region"
        elif self.face_number is not None:
            subject = crowd[self.face_number - 1] if self.face_number <= len(crowd) else None
        if subject is None:
            self.files.append(AddedFile(scan.source, name, "skipped", note=cause, error=scan.error))
        return subject


def people_in(scan: Scan, population: Population) -> list[Candidate]:
    return candidates_in(
        [each.face for each in scan.sightings], [each.descriptors for each in scan.sightings], scan.size, population
    )


def _set_aside(face: EnrolledFace, stored: tuple[int, ...]) -> AddedFile:
    return AddedFile(face.source, face.name, "set aside", stored, f"{face.set_aside} (face {face.id} of {face.name})")


def _crowd_text(crowd: Sequence[Candidate]) -> str:
    return f"{len(crowd)} {'people' if crowd[1:] else 'person'} ({describe_all(crowd)})"


def _digest(file: Labelled) -> str:
    with suppress(UnreadableError):  # The scan will name the cause.
        return file.item.digest()
    return ""


def _new_faces(offered: Offered, subject: Candidate) -> list[faces.NewFace]:
    found = [
        faces.NewFace(offered.scan.source, offered.digest, descriptor, crop, time, offered.scan.error)
        for sighting in (offered.scan.sightings[row] for row in subject.rows)
        for descriptor, crop, time in zip(sighting.descriptors, sighting.crops, sighting.times or (None,), strict=True)
    ]
    return [found[index] for index in evenly_spaced(len(found), FACES_FROM_A_CLIP)]
