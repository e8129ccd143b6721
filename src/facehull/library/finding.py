"""The files in which a named person appears."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace

from facehull.errors import ModelError, UsageError
from facehull.library.dates import Date, period
from facehull.library.views import View
from facehull.results import GroupedFile
from facehull.store import people, queries, views
from facehull.store.queries import Filter
from facehull.store.schema import Connection

Names = str | Iterable[str] | None


@dataclass(frozen=True)
class Wish:
    """Which files are wanted, in the user's words."""

    present: tuple[str, ...]
    absent: tuple[str, ...]
    alone: bool
    period: tuple[str | None, str | None]

    @classmethod
    def of(cls, name: Names, with_: Names, without: Names, alone: bool, from_: Date, to: Date) -> "Wish":
        return cls((*listed(name), *listed(with_)), listed(without), alone, period(from_, to))

    def as_filter(self, connection: Connection) -> Filter:
        present, absent = (
            tuple(people.person_named(connection, name) for name in names) for names in (self.present, self.absent)
        )
        if both := [name for name, person in zip(self.absent, absent, strict=True) if person in present]:
            raise UsageError(f"no file can be both with and without {both[0]}")
        return Filter(present, absent, self.alone, *self.period)


def listed(names: Names) -> tuple[str, ...]:
    if names is None:
        return ()
    return tuple(names) if isinstance(names, Iterable) and not isinstance(names, str) else (names,)


def files_with(view: View, wish: Wish, *, each_copy: bool, offset: int, limit: int | None) -> list[GroupedFile]:
    """Each with the faces of the people who were asked for."""
    connection, wanted = view.connection, replace(wish.as_filter(view.connection), files=view.files())
    pictures = _page(queries.pictures_of(connection, wanted.present[0], wanted), offset, limit)
    files = queries.files_showing(connection, pictures, wanted)
    answers = views.answers_on(connection, queries.faces_of_people(connection, files, wanted.present))
    matcher = None
    with suppress(ModelError):  # A plugged-in network is away.
        matcher = view.session.snapshot().matcher if answers else None

    def scored(answer: views.Answer) -> views.Answer:
        if answer.label == "is":
            return answer._replace(score=1.0, confidence=1.0)
        return answer._replace(score=answer.typical, confidence=matcher.confidence(answer.typical) if matcher else None)

    return view.found(list(map(scored, answers)), each_copy=each_copy)


def _page(faces: Iterable[tuple[int, int]], offset: int, limit: int | None) -> list[int]:
    """One sighting for each picture."""
    files: set[int] = set()
    sightings: set[int] = set()
    pictures: list[int] = []
    for file, sighting in faces:
        if limit is not None and len(pictures) >= offset + limit:
            break
        if file not in files and sighting not in sightings:
            pictures.append(sighting)
        files.add(file)
        sightings.add(sighting)
    return pictures[offset:]
