"""Who is in which file, answered from the store alone."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import TypeVar

from facehull.library.indexing import Indexing
from facehull.library.session import Session
from facehull.library.survey import is_in_memory
from facehull.media.sources import Sources
from facehull.options import Progress
from facehull.results import Appearance, Group, GroupedFile, Grouping, Overview
from facehull.store import faces, files, guesses, people, views
from facehull.store.schema import Connection
from facehull.store.views import Answer, Tally

Reply = TypeVar("Reply")


class View:
    """The files of one run of the index, under the paths that the user gave, or else the whole library."""

    def __init__(self, connection: Connection, indexing: Indexing | None = None) -> None:
        self._connection, self._indexing = connection, indexing

    def grouping(self) -> Grouping:
        listed = list(self._listed(None))
        answers = self._lasting(views.answers_in(self._connection, {file for _, _, file in listed if file}))
        grouped = list(self._files(listed, answers))
        sources: dict[int | None, str] = {}
        for _, label, file in listed:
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

    def files_with(self, person: int, *, each_copy: bool = False) -> list[GroupedFile]:
        """With that person's faces alone. Unless `each_copy` is wanted, the largest copy stands for the others."""
        answers = self._lasting(views.answers_on(self._connection, guesses.faces_answered_as(self._connection, person)))
        sightings: dict[int | None, frozenset[int]] = defaultdict(frozenset)
        for answer in answers:
            sightings[answer.file] |= {answer.sighting}
        listed = list(self._listed({answer.file for answer in answers}))
        pictures: dict[object, list[GroupedFile]] = defaultdict(list)
        for (path, _, file), found in zip(listed, self._files(listed, answers), strict=True):
            if found.appearances or found.error:
                pictures[path if each_copy or not found.appearances else sightings[file]].append(found)
        return [_largest(copies) for copies in pictures.values()]

    def _listed(self, only: set[int] | None) -> Iterator[tuple[bytes, str, int | None]]:
        """Paths, their labels, and their files. With an index, a path that could not be read is listed too."""
        if self._indexing is None:
            known = (
                files.read_locations(self._connection, None)
                if only is None
                else files.locations_of(self._connection, only)
            )
            yield from ((path, os.fsdecode(path), known[path].file) for path in sorted(known) if known[path].file)
            return
        survey, errors = self._indexing.survey, self._indexing.errors
        known = files.read_locations(self._connection, [*survey.roots, *filter(is_in_memory, survey.entries)])
        for path, entry in survey.entries.items():
            location = known.pop(path, None)
            if path in errors or location is None or location.file:
                yield path, entry.item.label, location.file if location and path not in errors else None
        yield from ((path, os.fsdecode(path), offline.file) for path, offline in known.items() if offline.file)

    def _files(self, listed: list[tuple[bytes, str, int | None]], answers: Iterable[Answer]) -> Iterator[GroupedFile]:
        described = files.read_files(self._connection, {file for _, _, file in listed if file})
        errors, by_file = self._indexing.errors if self._indexing else {}, defaultdict(list)
        for answer in answers:
            by_file[answer.file].append(answer)
        for path, label, number in listed:
            if (file := described.get(number or 0)) is None:
                yield GroupedFile(label, (), errors.get(path))
            else:
                seen = tuple(_appearance(label, answer) for answer in by_file[file.id])
                yield GroupedFile(label, seen, file.error, file.kind == "video", file.size, file.taken)

    def _lasting(self, answers: list[Answer]) -> list[Answer]:
        """A gallery in memory will soon be gone, so its faces bring a crop along and leave their numbers behind."""
        if not (self._indexing and self._indexing.in_memory):
            return answers
        first = {each.face.id: faces.read_samples(self._connection, each.face.id or 0)[:1] for each in answers}
        return [each._replace(face=replace(each.face, id=None, samples=first[each.face.id])) for each in answers]


Question = Callable[[View, Connection], Reply]


def index_and_ask(session: Session, sources: Sources, progress: Progress | None, question: Question[Reply]) -> Reply:
    indexing = Indexing(session, sources, session.workers(progress))
    indexing.run()
    with session.database.reading() as connection:
        return question(View(connection, indexing), connection)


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
    return Appearance(source, answer.face, answer.group, answer.name, answer.label)


def _largest(copies: list[GroupedFile]) -> GroupedFile:
    best = max(copies, key=lambda file: (not file.is_video, max(file.size or (0, 0))))
    return replace(best, copies=tuple(file.source for file in copies if file is not best))
