"""The people of the library, their faces, and the files in which they appear."""

import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from facehull.errors import ModelError, UnknownPersonError, UnreadableError
from facehull.library.intake.survey import path_of
from facehull.library.queries.scope import Scope
from facehull.media.sources import Item
from facehull.names import clean_name
from facehull.options import PathLike
from facehull.results import Appearance, MediaFile, Overview, Person
from facehull.store import files, listings, people
from facehull.store.derived import templates
from facehull.store.query import Query
from facehull.store.schema import Connection


def files_with(scope: Scope, query: Query, *, each_copy: bool, offset: int, limit: int | None) -> list[MediaFile]:
    """Each with the faces of the people who were asked for."""
    connection, query, judge = scope.connection, scope.narrowed(query), None
    pictures = _page(listings.in_order_of_arrival(connection, query), offset, limit)
    shown = listings.files_showing(connection, pictures, query)
    found = listings.appearances(connection, Query(query.whose + query.with_, files=shown), scored=True)
    with suppress(ModelError):  # A plugged-in network is away.
        judge = scope.session.judge() if found else None

    def scored(seen: Appearance) -> Appearance:
        if seen.label == "is":
            return replace(seen, score=1.0, confidence=1.0)
        return replace(seen, confidence=judge.scale.confidence(seen.score or 0) if judge else None)

    return scope.files_of(listings.in_file_order(map(scored, found)), each_copy=each_copy)


def overview(connection: Connection, folder: bytes | None, offset: int, limit: int | None, shown: int) -> Overview:
    found = listings.people(connection, Query(folder=folder, with_hidden=False))
    groups = [each for each in found if each.number]
    loose = sum(each.faces for each in found if not each.number)
    page = tuple(_with_faces(connection, person, folder, 0, shown) for person in groups[offset:][:limit])
    return Overview(page, len(groups), loose, files.count_locations(connection, folder))


def one_person(connection: Connection, number: int, folder: bytes | None, offset: int, limit: int | None) -> Person:
    number = people.person_numbered(connection, number)
    found = listings.people(connection, Query((number,), folder=folder))
    person = found[0] if found else Person(people.state_of(connection, number).name, 0, 0, number)
    return _with_faces(connection, person, folder, offset, -1 if limit is None else limit)


def labelled_from(connection: Connection, name: str, source: PathLike) -> list[Appearance]:
    """A person's labelled faces from one file: known by its content, or else by its path."""
    label = os.fspath(source)
    labelled = listings.labelled_as(connection, name)
    file = None
    with suppress(UnreadableError):  # The original may be long gone.
        file = files.find_file(connection, Item(label, Path(label)).digest())
    by_content = [seen for seen in labelled if file and seen.file == file.id]
    if found := by_content or [seen for seen in labelled if path_of(seen.source) == path_of(label)]:
        return found
    raise UnknownPersonError(f"no face of {clean_name(name)} came from {label}; see `facehull show`")


def exemplars_of(connection: Connection, name: str) -> list[Appearance]:
    shown = templates.shown_samples(connection, people.person_named(connection, name))
    return list(listings.at_samples(connection, shown).values())


def _with_faces(connection: Connection, person: Person, folder: bytes | None, offset: int, limit: int) -> Person:
    chosen = listings.typical_faces(connection, Query((person.number,), folder=folder), offset, limit) if limit else []
    return replace(person, appearances=tuple(listings.appearances(connection, Query(faces=chosen, folder=folder))))


def _page(faces: Iterable[tuple[int, int]], offset: int, limit: int | None) -> list[int]:
    """One sighting for each picture."""
    seen_files, sightings, pictures = set[int](), set[int](), list[int]()
    for file, sighting in faces:
        if limit is not None and len(pictures) >= offset + limit:
            break
        if file not in seen_files and sighting not in sightings:
            pictures.append(sighting)
        seen_files.add(file)
        sightings.add(sighting)
    return pictures[offset:]
