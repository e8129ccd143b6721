"""One photo or clip to look at and correct: a file of the library, or one that was handed over and is not stored."""

import os
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from facehull.errors import UnknownPersonError, UnreadableError
from facehull.face import Face
from facehull.files import check_as_indexed
from facehull.library.actions import acting
from facehull.library.identification import Namer
from facehull.library.intake import Arrival, Intake
from facehull.library.session import Session
from facehull.matching.candidates import candidates_in
from facehull.matching.same_faces import pair_faces
from facehull.media.sources import Item
from facehull.results import Correction, Reasons, Scene, SceneFace
from facehull.scanning.scan import Scan, Wanted
from facehull.scanning.scanner import Workers, scan_files
from facehull.store import faces, files, guesses, labels, people, views
from facehull.store.schema import Connection, is_number
from facehull.store.settings import Settings, check_unchanged

_SAMPLES_KEPT = 12


class Viewable(ABC):
    """Its faces are known by keys, which a `Scene` gives."""

    session: Session

    @abstractmethod
    def item(self) -> Item:
        """Raises if its content is not to be had."""

    @abstractmethod
    def scene(self) -> Scene: ...

    @abstractmethod
    def face(self, key: int) -> Face:
        """With its samples."""

    @abstractmethod
    def _stored(self, connection: Connection, keys: Sequence[int]) -> list[int]:
        """The numbers of these faces in the gallery."""

    def crop(self, key: int) -> bytes:
        face = self.face(key)
        cropped = [(abs((each.time or 0) - (face.time or 0)), each.crop.jpeg) for each in face.samples if each.crop]
        return min(cropped)[1]

    def reasons(self, key: int) -> Reasons | None:
        """None while nobody has a name."""
        namer, face = Namer.of(self.session, explain=True), self.face(key)
        if namer.snapshot.matcher is None:
            return None
        (match,) = namer.matches("", [face], [namer.decide(face.descriptors)])
        why = match.explanation
        assert why
        theirs = dict.fromkeys(each.face_id for each in why.support if each.name == why.closest)
        with self.session.database.reading() as connection:
            shown = [
                (file, each) for each in theirs for file in guesses.files_of(connection, [each]) if each != face.id
            ]
        return Reasons(why.closest, match.score, why.threshold, why.runner_up, why.runner_up_score, tuple(shown))

    def name(self, name: str, keys: Sequence[int]) -> Correction:
        with acting(self.session, "name") as action:
            action.concerns(person := action.person_called(name))
            action.say_is(self._stored(action.connection, keys), person)
            action.follow(self.session)
            return action.report()

    def reject(self, who: str | int, keys: Sequence[int]) -> Correction:
        with acting(self.session, "reject") as action:
            action.concerns(person := people.person_meant(action.connection, who))
            action.say_not(self._stored(action.connection, keys), person)
            action.follow(self.session)
            return action.report()


@dataclass(frozen=True)
class StoredFile(Viewable):
    """A face's key is its number."""

    session: Session
    number: int

    def item(self) -> Item:
        with self.session.database.reading() as connection:
            locations = files.locations_of(connection, [self._file(connection).id])
        failure = UnreadableError("the file was deleted, replaced or only uploaded, and just its faces are kept")
        for path, location in locations.items():
            try:
                check_as_indexed(label := os.fsdecode(path), location.stamp)
                return Item(label, Path(label))
            except UnreadableError as error:
                failure = error
        raise failure

    def scene(self) -> Scene:
        with self.session.database.reading() as connection:
            file = self._file(connection)
            answers = views.answers_on(connection, faces.seen_in(connection, file.id), placed=False)
            paths = faces.paths_in(connection, file.id)
            placed = {each.face.id or 0: replace(each.face, path=paths.get(each.face.id or 0, ())) for each in answers}
            known = _as_said(connection, dict(zip(placed, answers, strict=True)), placed)
            source = files.sources_of(connection, [file.id], None)[file.id]
        return Scene(source, file.kind == "video", file.size, file.taken, file.error, tuple(known.values()))

    def face(self, key: int) -> Face:
        with self.session.database.reading() as connection:
            (answer,) = views.answers_on(connection, self._stored(connection, [key]), placed=False)
            return replace(answer.face, samples=faces.read_samples(connection, key))

    def _stored(self, connection: Connection, keys: Sequence[int]) -> list[int]:
        _check_among(keys, faces.seen_in(connection, self._file(connection).id))
        return list(keys)

    def _file(self, connection: Connection) -> files.File:
        file = files.read_files(connection, filter(is_number, [self.number])).get(self.number)
        if file is None or file.kind is None:
            raise UnknownPersonError("this file is no longer in the library")
        return file


@dataclass(frozen=True, eq=False)
class GivenFile(Viewable):
    """A face's key is its place in the scan, or after that among the drawn ones. Only corrected ones are stored."""

    session: Session
    settings: Settings
    arrival: Arrival
    scan: Scan

    @classmethod
    def each_of(
        cls, session: Session, items: Sequence[Item], workers: Workers, *, every_pose: bool = False
    ) -> Iterator["GivenFile"]:
        engine, settings = session.prepare(workers.progress)
        scans = scan_files(items, engine, Wanted(crops=True, every_pose=every_pose), workers)
        for item, scan in zip(items, scans, strict=True):
            yield cls(session, settings, Arrival.if_readable(item), scan)

    def item(self) -> Item:
        return self.arrival.item

    def scene(self) -> Scene:
        """Named by the gallery as it is now. A label on the same face of the same file beats the guess."""
        scan, namer, population = self.scan, Namer.of(self.session), self.session.population()
        with self.session.database.reading() as connection:
            check_unchanged(connection, self.settings)
            file = files.find_file(connection, self.arrival.content.digest)
            stored = [face for face in faces.faces_of_file(connection, file.id) if face.samples] if file else []
            pairs = pair_faces(scan.faces, scan.size, stored, scan.size, population, same_file=True)
            answers = {each.face.id: each for each in views.answers_on(connection, pairs.values(), placed=False)}
            said = _as_said(
                connection, {key: answers[face] for key, face in pairs.items()}, dict(enumerate(scan.faces))
            )
            found = []
            for key, (face, name) in enumerate(zip(scan.faces, self._names(namer), strict=True)):
                known = said.get(key) or SceneFace(key, face)
                if known.label not in ("is", "hidden"):
                    person = people.find_person(connection, name) if name else None
                    is_free = person is not None and person not in dict(known.rejected)
                    known = replace(known, group=person if is_free else None, name=name if is_free else None)
                found.append(replace(known, company=self._companies[id(face)]))
            drawn = dict(enumerate(self._drawn(connection), len(scan.faces)))
            theirs = {key: views.answers_on(connection, [face.id or 0])[0] for key, face in drawn.items()}
            found += _as_said(connection, theirs, drawn).values()
        taken = self.arrival.content.taken
        return Scene(scan.source, scan.is_video, scan.size, taken, scan.error, tuple(found))

    def face(self, key: int) -> Face:
        with self.session.database.reading() as connection:
            known = (*self.scan.faces, *self._drawn(connection))
        _check_among([key], range(len(known)))
        return known[key]

    def _drawn(self, connection: Connection) -> list[Face]:
        file = files.find_file(connection, self.arrival.content.digest)
        return [face for face in faces.faces_of_file(connection, file.id, drawn=True) if face.samples] if file else []

    def _stored(self, connection: Connection, keys: Sequence[int]) -> list[int]:
        check_unchanged(connection, self.settings)
        intake, chosen = Intake(connection, self.session.population()), list(map(self.face, dict.fromkeys(keys)))
        file = intake.open_file(self.arrival, self.scan)
        numbers = intake.store_some(file, self.scan, [face.thinned(_SAMPLES_KEPT) for face in chosen if not face.id])
        intake.finish()
        return numbers + [face.id for face in chosen if face.id]

    def _names(self, namer: Namer) -> list[str | None]:
        if namer.snapshot.matcher is None:
            return [None] * len(self.scan.faces)
        decisions = [namer.decide(face.descriptors) for face in self.scan.faces]
        return [match.name for match in namer.matches("", self.scan.faces, decisions)]

    @cached_property
    def _companies(self) -> dict[int, int]:
        crowd = candidates_in(self.scan.faces, self.scan.size, self.session.population())
        return {id(face): number for number, candidate in enumerate(crowd, 1) for face in candidate.faces}


def _as_said(connection: Connection, answers: dict[int, views.Answer], places: dict[int, Face]) -> dict[int, SceneFace]:
    rejected = defaultdict(list)
    for label in labels.labels_on(connection, (answer.face.id or 0 for answer in answers.values())):
        if label.kind == "not" and label.person:
            rejected[label.face].append((label.person, people.state_of(connection, label.person).name))
    return {
        key: SceneFace(
            key,
            replace(places[key], id=each.face.id),
            each.group,
            each.name,
            each.label,
            tuple(rejected[each.face.id or 0]),
        )
        for key, each in answers.items()
    }


def _check_among(keys: Iterable[int], present: Iterable[int]) -> None:
    if not set(keys) <= set(present):
        raise UnknownPersonError("that face is no longer in this file")
