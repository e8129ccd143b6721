"""What a question is about: the whole library, or the files that the user gave, under the paths that they gave."""

import os
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from facehull.files import stamp_of
from facehull.library.guesses.due import for_asking
from facehull.library.intake.indexing import Indexing
from facehull.library.intake.survey import is_in_memory
from facehull.library.session import Session
from facehull.media.sources import Sources, flatten
from facehull.options import Progress
from facehull.results import Appearance, Grouping, MediaFile, Person
from facehull.store import faces, files, listings
from facehull.store.query import Query
from facehull.store.schema import Connection
from facehull.store.scratch import scratch_copy


class _Listed(NamedTuple):
    path: bytes
    label: str
    file: int | None
    stamp: str | None
    is_offline: bool = False


@dataclass
class Scope:
    session: Session
    connection: Connection
    run: Indexing | None = None
    is_scratch: bool = False

    def narrowed(self, query: Query) -> Query:
        return replace(query, files={each.file for each in self._given if each.file}) if self.run else query

    def grouping(self) -> Grouping:
        listed = self._listed(None)
        found = self._lasting(listings.appearances(self.connection, self.narrowed(Query())))
        labels = {each.file: each.label for each in sorted(listed, key=lambda each: each.is_offline)[::-1]}
        members: dict[int, dict[int | None, Appearance]] = defaultdict(dict)
        for seen in found:
            if seen.group:
                members[seen.group].setdefault(seen.sighting, _under(labels[seen.file], seen))
        groups = []
        for number, shown in ((number, tuple(theirs.values())) for number, theirs in members.items()):
            groups.append(Person(shown[0].name, len(shown), len({seen.file for seen in shown}), number, shown))
        groups.sort(key=lambda group: (-group.faces, group.number))
        described = self._files(listed, listings.in_file_order(found))
        return Grouping(tuple(groups), tuple(described), self.run.counts["passed_over"] if self.run else 0)

    def files_of(
        self, found: list[Appearance], *, each_copy: bool, ranked: bool = False, limit: int | None = None
    ) -> list[MediaFile]:
        """The files of these faces, by their paths unless the faces are `ranked`, and those that could not be read.

        Unless `each_copy` is wanted, the largest copy stands for the others.
        """
        sightings: dict[int | None, frozenset[int | None]] = defaultdict(frozenset)
        for seen in found:
            sightings[seen.file] |= {seen.sighting}
        places = {file: place for place, file in enumerate(sightings)}
        listed = self._listed(found)
        if ranked:
            listed = sorted(listed, key=lambda each: places.get(each.file, len(places)))
        pictures: dict[object, list[MediaFile]] = defaultdict(list)
        for each, file in zip(listed, self._files(listed, self._lasting(found)), strict=True):
            if file.appearances or file.error:
                pictures[each.path if each_copy or not file.appearances else sightings[each.file]].append(file)
        results = enumerate(map(_largest, pictures.values()))
        return [file for place, file in results if limit is None or place < limit or not file.appearances]

    @cached_property
    def _given(self) -> list[_Listed]:
        """A path that could not be read is listed too."""
        assert self.run
        survey, errors, listed = self.run.survey, self.run.errors, []
        known = files.read_locations(self.connection, [*survey.roots, *filter(is_in_memory, survey.entries)])
        for path, entry in survey.entries.items():
            location = known.pop(path, None)
            if path in errors or location is None or location.file:
                file = location.file if location and path not in errors else None
                listed.append(_Listed(path, entry.item.label, file, location and location.proof))
        return listed + _by_path(known)

    def _listed(self, only: list[Appearance] | None) -> list[_Listed]:
        if self.run:
            return self._given
        if only is None:
            return _by_path(files.read_locations(self.connection, None))
        return _by_path(files.locations_of(self.connection, {seen.file or 0 for seen in only}))

    def _files(self, listed: list[_Listed], found: list[Appearance]) -> Iterator[MediaFile]:
        described = files.read_files(self.connection, {each.file for each in listed if each.file})
        errors, by_file = self.run.errors if self.run else {}, defaultdict(list)
        for seen in found:
            by_file[seen.file].append(seen)
        for path, label, number, stamp, _ in listed:
            if (file := described.get(number or 0)) is None:
                yield MediaFile(label, (), errors.get(path))
            else:
                shown = tuple(_under(label, seen) for seen in by_file[file.id])
                facts = file.error, file.kind == "video", file.size, file.taken
                yield MediaFile(label, shown, *facts, stamp=stamp, digest=file.digest)

    def _lasting(self, found: list[Appearance]) -> list[Appearance]:
        """A scratch gallery will soon be gone, so its faces bring a crop along and leave their numbers behind."""
        if not self.is_scratch:
            return found
        first = {seen.id: faces.read_samples(self.connection, seen.id or 0)[:1] for seen in found}
        return [replace(seen, face=replace(seen.face, id=None, samples=first[seen.id])) for seen in found]


@contextmanager
def asking(
    session: Session,
    sources: Sources | None = None,
    remember: bool = True,
    progress: Progress | None = None,
    *,
    update: bool = True,
) -> Iterator[Scope]:
    """Any `sources` are indexed first; unless they are files to `remember`, in a scratch gallery."""
    with ExitStack() as resources:
        run, is_scratch = None, False
        if sources is not None:
            sources = list(flatten(sources))
            if is_scratch := not (remember and all(isinstance(source, str | os.PathLike) for source in sources)):
                session = Session(resources.enter_context(closing(scratch_copy(session.database))), session.options)
                session.adopt_options()
            run = Indexing(session, sources, session.workers(progress))
            run.run()
        resources.enter_context(session.database.kept_open())
        session = for_asking(session, update=update)
        yield Scope(session, resources.enter_context(session.database.reading()), run, is_scratch)


def _by_path(known: dict[bytes, files.Location]) -> list[_Listed]:
    media = ((path, at) for path, at in sorted(known.items()) if at.file)
    return [_Listed(path, os.fsdecode(path), at.file, at.proof, at.is_offline) for path, at in media]


def _under(label: str, seen: Appearance) -> Appearance:
    return seen if seen.source == label else replace(seen, source=label)


def _largest(copies: list[MediaFile]) -> MediaFile:
    """Of those that are there. Of equal ones the oldest, so that a delivered copy does not stand for its original."""
    there = [file for file in copies if copies[1:] and stamp_of(file.source)] or copies
    by_age = sorted(there, key=lambda file: list(map(int, (file.stamp or "").split()[2:3])))
    best = max(by_age, key=lambda file: (not file.is_video, max(file.size or (0, 0))))
    return replace(best, copies=tuple(file.source for file in copies if file is not best))
