"""One photo or clip to look at and correct: a file of the library, or one that was handed over and is not stored."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

from facehull.errors import UnknownPersonError, UnreadableError
from facehull.face import Face
from facehull.files import check_as_indexed
from facehull.library.decisions.actions import Action, decide
from facehull.library.guesses.due import current_judge
from facehull.library.intake.storing import Arrival, Intake
from facehull.library.recognition.identify import name_faces
from facehull.library.session import Session
from facehull.matching.candidates import candidates_in
from facehull.matching.labels import UNLABELLED
from facehull.matching.same_faces import pair_faces
from facehull.media.sources import Item
from facehull.names import Who
from facehull.results import Appearance, Correction, MediaFile
from facehull.scanning.scan import Scan, Wanted
from facehull.scanning.scanner import Workers, scan_files
from facehull.store import faces, files, labels, listings, people
from facehull.store.query import Query
from facehull.store.schema import Connection, is_number
from facehull.store.settings import Settings, check_unchanged

_SAMPLES_KEPT = 12
_NO_SUCH_FACE = "that face is no longer in this file"


class OpenFile(ABC):
    """Its faces are known by the `key` that `describe` gives them."""

    session: Session

    @abstractmethod
    def item(self) -> Item:
        """Raises if its content is not to be had."""

    @abstractmethod
    def describe(self) -> MediaFile: ...

    @abstractmethod
    def face(self, key: int) -> Face:
        """With its samples."""

    def crop(self, key: int) -> bytes:
        face = self.face(key)
        return min((abs((each.time or 0) - (face.time or 0)), each.crop.jpeg) for each in face.samples if each.crop)[1]

    def explain(self, key: int) -> Appearance | None:
        """Whom a face is most like, whatever its labels say. None while nobody has a name."""
        face, judge = self.face(key), current_judge(self.session)
        if judge is None:
            return None
        case = judge.case_of(face.descriptors, explain=True)._replace(labels=UNLABELLED)
        return name_faces(judge, "", [(face, case)], self.session.database)[0]

    def name(self, name: str, keys: Sequence[int]) -> Correction:
        def say(action: Action) -> None:
            action.say_is(self._numbers(action.connection, keys), action.concerns(action.person_called(name)))

        return decide(self.session, "name", say)

    def reject(self, who: Who, keys: Sequence[int]) -> Correction:
        def say(action: Action) -> None:
            person = action.concerns(people.person_meant(action.connection, who))
            action.say_not(self._numbers(action.connection, keys), person)

        return decide(self.session, "reject", say)

    def _numbers(self, connection: Connection, keys: Sequence[int]) -> list[int]:
        """Those of these faces in the gallery."""
        return [self.face(key).id or 0 for key in keys]


@dataclass(frozen=True)
class StoredFile(OpenFile):
    """A face's key is its number."""

    session: Session
    number: int

    def item(self) -> Item:
        with self.session.database.reading() as connection:
            file = self._file(connection)
            locations = files.locations_of(connection, [file.id])
        failure = UnreadableError("the file was deleted, replaced or only uploaded, and just its faces are kept")
        for path, location in locations.items():
            try:
                check_as_indexed(label := os.fsdecode(path), location.proof, file.digest)
                return Item(label, Path(label))
            except UnreadableError as error:
                failure = error
        raise failure

    def describe(self) -> MediaFile:
        with self.session.database.reading() as connection:
            file = self._file(connection)
            paths = faces.paths_in(connection, file.id)
            source = files.sources_of(connection, [file.id], None)[file.id]
            found = tuple(
                replace(seen, key=number, face=replace(seen.face, path=paths.get(number, ())))
                for number, seen in _stored_in(connection, file.id).items()
            )
        return MediaFile(source, found, file.error, file.kind == "video", file.size, file.taken)

    def face(self, key: int) -> Face:
        with self.session.database.reading() as connection:
            query = Query(files=[self._file(connection).id], faces=[key if is_number(key) else 0], on_disk=False)
            for seen in listings.appearances(connection, query):
                return replace(seen.face, samples=faces.read_samples(connection, key))
        raise UnknownPersonError(_NO_SUCH_FACE)

    def _file(self, connection: Connection) -> files.File:
        file = files.read_files(connection, filter(is_number, [self.number])).get(self.number)
        if file is None or file.kind is None:
            raise UnknownPersonError("this file is no longer in the library")
        return file


@dataclass(frozen=True, eq=False)
class GivenFile(OpenFile):
    """A face's key is its place in the scan, or after that among the drawn ones. Only corrected ones are stored."""

    session: Session
    settings: Settings
    given: Item
    scan: Scan

    @classmethod
    def each_of(cls, session: Session, items: Sequence[Item], workers: Workers, wanted: Wanted) -> Iterator[Self]:
        engine, settings = session.prepare(workers.progress)
        for item, scan in zip(items, scan_files(items, engine, wanted, workers), strict=True):
            yield cls(session, settings, item, scan)

    @cached_property
    def arrival(self) -> Arrival:
        return Arrival.if_readable(self.given)

    def item(self) -> Item:
        return self.given

    def describe(self) -> MediaFile:
        """Named by the gallery as it is now, and by its labels on the same faces of the same file."""
        scan = self.scan
        judge = current_judge(self.session)
        population = self.session.population()
        with self.session.database.reading() as connection:
            check_unchanged(connection, self.settings)
            file = files.find_file(connection, self.arrival.content.digest)
            every = self._faces(connection)
            stored = _stored_in(connection, file.id) if file else {}
            own = [face for face in faces.faces_of_file(connection, file.id) if face.samples] if file else []
            numbers = pair_faces(scan.faces, scan.size, own, scan.size, population, same_file=True)
            numbers |= {key: face.id for key, face in enumerate(every) if face.id}
            said = labels.labels_of(connection, numbers.values())
        found = []
        for key, face in enumerate(every):
            seen = stored.get(numbers.get(key, 0))
            place = replace(face, id=numbers.get(key), samples=())
            seen = seen or Appearance(scan.source, face)
            found.append(replace(seen, face=place, key=key, company=self._companies.get(id(face))))
        if judge:
            cases = [judge.case_of(face.descriptors, face.span) for face in every]
            cases = [case._replace(labels=said.get(numbers.get(key, 0), case.labels)) for key, case in enumerate(cases)]
            for key, ruling in enumerate(judge.rule(cases)):
                who = ruling.person if ruling else None
                found[key] = replace(found[key], group=who, name=judge.names.get(who or 0))
        return MediaFile(scan.source, tuple(found), scan.error, scan.is_video, scan.size, self.arrival.content.taken)

    def face(self, key: int) -> Face:
        with self.session.database.reading() as connection:
            if 0 <= key < len(known := self._faces(connection)):
                return known[key]
        raise UnknownPersonError(_NO_SUCH_FACE)

    def _faces(self, connection: Connection) -> list[Face]:
        file = files.find_file(connection, self.arrival.content.digest)
        drawn = faces.faces_of_file(connection, file.id, drawn=True) if file else []
        return [*self.scan.faces, *(face for face in drawn if face.samples)]

    def _numbers(self, connection: Connection, keys: Sequence[int]) -> list[int]:
        check_unchanged(connection, self.settings)
        intake, chosen = Intake(connection, self.session.population()), list(map(self.face, dict.fromkeys(keys)))
        file = intake.open_file(self.arrival, self.scan)
        numbers = intake.store_some(file, self.scan, [face.thinned(_SAMPLES_KEPT) for face in chosen if not face.id])
        intake.finish()
        return numbers + [face.id for face in chosen if face.id]

    @cached_property
    def _companies(self) -> dict[int, int]:
        crowd = candidates_in(self.scan.faces, self.scan.size, self.session.population())
        return {id(face): number for number, candidate in enumerate(crowd, 1) for face in candidate.faces}


def _stored_in(connection: Connection, file: int) -> dict[int, Appearance]:
    found = listings.in_file_order(listings.appearances(connection, Query(files=[file], on_disk=False)))
    said = labels.labels_of(connection, (seen.id or 0 for seen in found))
    rejected = {
        face: tuple((person, people.state_of(connection, person).name) for person in sorted(each.rejected))
        for face, each in said.items()
    }
    return {seen.id or 0: replace(seen, rejected=rejected.get(seen.id or 0, ())) for seen in found}
