"""Who is in which file, answered from the store alone."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple, TypeVar

from facehull.library.indexing import Indexing
from facehull.library.session import Session
from facehull.library.survey import is_in_memory
from facehull.media.sources import Sources
from facehull.options import Progress
from facehull.results import Appearance, Group, GroupedFile, Grouping, Overview
from facehull.store import faces, files, people, views
from facehull.store.schema import Connection
from facehull.store.views import Answer, Tally

Reply = TypeVar("Reply")


class _Listed(NamedTuple):
    path: bytes
    label: str
    file: int | None
    stamp: str | None


class View:
    """The files of one run of the index, under the paths that the user gave, or else the whole library."""

    def __init__(self, session: Session, connection: Connection, indexing: Indexing | None = None) -> None:
        self.session, self.connection, self._indexing = session, connection, indexing

    def files(self) -> set[int] | None:
        """None for all."""
        return {each.file for each in self._listed(None) if each.file} if self._indexing else None

    def grouping(self) -> Grouping:
        listed = list(self._listed(None))
        answers = self._lasting(views.answers_in(self.connection, {each.file for each in listed if each.file}))
        grouped = list(self._files(listed, answers))
        sources: dict[int | None, str] = {}
        for _, label, file, _ in listed:
            sources.setdefault(file, label)
        members: dict[int, dict[int, Answer]] = defaultdict(dict)
        for answer in sorted(answers, key=lambda answer: (-answer.typical, answer.sighting)):
            if answer.group:
                members[answer.group].setdefault(answer.sighting, answer)
        groups = [
            Group(
                number,
                next(iter(found.values())).name,
                tuple(_appearance(sources[answer.file], answer) for answer in found.values()),
                len(found),
                len({answer.file for answer in found.values()}),
            )
            for number, found in members.items()
        ]
        groups.sort(key=lambda group: (-group.faces, group.number))
        return Grouping(tuple(groups), tuple(grouped), self._indexing.passed_over if self._indexing else 0)

    def found(
        self, answers: list[Answer], *, each_copy: bool, ranked: bool = False, limit: int | None = None
    ) -> list[GroupedFile]:
        """The files of these faces, by their paths unless the faces are `ranked`, and those that could not be read.

        Unless `each_copy` is wanted, the largest copy stands for the others.
        """
        sightings: dict[int | None, frozenset[int]] = defaultdict(frozenset)
        for answer in answers:
            sightings[answer.file] |= {answer.sighting}
        places = {file: place for place, file in enumerate(sightings)}
        listed = list(self._listed({answer.file for answer in answers}))
        if ranked:
            listed.sort(key=lambda each: places.get(each.file, len(places)))
        pictures: dict[object, list[GroupedFile]] = defaultdict(list)
        for each, found in zip(listed, self._files(listed, self._lasting(answers)), strict=True):
            if found.appearances or found.error:
                pictures[each.path if each_copy or not found.appearances else sightings[each.file]].append(found)
        results = enumerate(map(_largest, pictures.values()))
        return [file for place, file in results if limit is None or place < limit or not file.appearances]

    def _listed(self, only: set[int] | None) -> Iterator[_Listed]:
        """With an index, a path that could not be read is listed too."""
        if self._indexing is None:
            known = (
                files.read_locations(self.connection, None)
                if only is None
                else files.locations_of(self.connection, only)
            )
        else:
            survey, errors = self._indexing.survey, self._indexing.errors
            known = files.read_locations(self.connection, [*survey.roots, *filter(is_in_memory, survey.entries)])
            for path, entry in survey.entries.items():
                location = known.pop(path, None)
                if path in errors or location is None or location.file:
                    file = location.file if location and path not in errors else None
                    yield _Listed(path, entry.item.label, file, entry.stamp)
        for path, location in sorted(known.items()):
            if location.file:
                yield _Listed(path, os.fsdecode(path), location.file, location.stamp)

    def _files(self, listed: list[_Listed], answers: Iterable[Answer]) -> Iterator[GroupedFile]:
        described = files.read_files(self.connection, {each.file for each in listed if each.file})
        errors, by_file = self._indexing.errors if self._indexing else {}, defaultdict(list)
        for answer in answers:
            by_file[answer.file].append(answer)
        for path, label, number, stamp in listed:
            if (file := described.get(number or 0)) is None:
                yield GroupedFile(label, (), errors.get(path))
            else:
                seen = tuple(_appearance(label, answer) for answer in by_file[file.id])
                yield GroupedFile(label, seen, file.error, file.kind == "video", file.size, file.taken, stamp=stamp)

    def _lasting(self, answers: list[Answer]) -> list[Answer]:
        """A gallery in memory will soon be gone, so its faces bring a crop along and leave their numbers behind."""
        if not (self._indexing and self._indexing.in_memory):
            return answers
        first = {each.face.id: faces.read_samples(self.connection, each.face.id or 0)[:1] for each in answers}
        return [each._replace(face=replace(each.face, id=None, samples=first[each.face.id])) for each in answers]


Question = Callable[[View], Reply]


def index_and_ask(session: Session, sources: Sources, progress: Progress | None, question: Question[Reply]) -> Reply:
    indexing = Indexing(session, sources, session.workers(progress))
    indexing.run()
    with session.database.reading() as connection:
        return question(View(session, connection, indexing))


def overview(connection: Connection, folder: bytes | None, offset: int, limit: int | None, shown: int) -> Overview:
    tallies = views.tally_groups(connection, folder)
    page = tuple(_group(connection, tally, folder, 0, shown) for tally in tallies[offset:][:limit])
    return Overview(
        page, len(tallies), views.count_loose(connection, folder), views.count_locations(connection, folder)
    )


def one_group(connection: Connection, number: int, folder: bytes | None, offset: int, limit: int | None) -> Group:
    person = people.person_numbered(connection, number)
    empty = Tally(person, people.state_of(connection, person).name, 0, 0)
    tally = next(iter(views.tally_groups(connection, folder, person)), empty)
    return _group(connection, tally, folder, offset, -1 if limit is None else limit)


def appearance_of(connection: Connection, face: int) -> Appearance:
    (answer,) = views.answers_on(connection, faces.existing(connection, [face]), placed=False)
    return _appearance(files.sources_of(connection, [answer.file], None)[answer.file], answer)


def _group(connection: Connection, tally: Tally, folder: bytes | None, offset: int, limit: int) -> Group:
    answers = views.answers_as(connection, tally.number, folder, offset, limit)
    sources = files.sources_of(connection, (answer.file for answer in answers), folder)
    seen = tuple(_appearance(sources[answer.file], answer) for answer in answers)
    return Group(tally.number, tally.name, seen, tally.faces, tally.files)


def _appearance(source: str, answer: Answer) -> Appearance:
    score, confidence = answer.score and round(answer.score, 4), answer.confidence and round(answer.confidence, 6)
    return Appearance(source, answer.face, answer.group, answer.name, answer.label, score, confidence, answer.sure)


def _largest(copies: list[GroupedFile]) -> GroupedFile:
    """Of equal ones the oldest on disk, so that a delivered copy does not stand for its original."""
    by_age = sorted(copies, key=lambda file: list(map(int, (file.stamp or "").split()[2:3])))
    best = max(by_age, key=lambda file: (not file.is_video, max(file.size or (0, 0))))
    return replace(best, copies=tuple(file.source for file in copies if file is not best))
