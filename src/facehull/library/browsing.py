"""The library as pages read it: by number, and as it stands, without waiting for guesses to be worked out again."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from facehull.core.samples import evenly_spaced
from facehull.errors import UnknownPersonError
from facehull.library import resembling, reviewing
from facehull.library.dates import period
from facehull.library.enrolment import Enrolment
from facehull.library.guessing import settle_for_view
from facehull.library.indexing import Indexing
from facehull.library.scenes import GivenFile, StoredFile, Viewable
from facehull.library.session import Session
from facehull.library.suggesting import suggestions_for
from facehull.library.views import View
from facehull.matching.roster import Roster, template_of
from facehull.media.sources import Item, Sources
from facehull.options import Progress
from facehull.results import Added, Indexed, Question
from facehull.store import faces, files, guesses, log, people, tiles
from facehull.store.database import LOCK_TIMEOUT
from facehull.store.queries import Filter
from facehull.store.schema import Connection
from facehull.store.settings import read_value
from facehull.store.tiles import Member, Pile, Tile, Tiles

_FACES_SHOWN = 6


class Standing(NamedTuple):
    version: int
    decision: tuple[int, str] | None
    """The number and the kind of the one that `undo` would take back."""
    has_folders: bool


class Illustrated(NamedTuple):
    question: Question
    shown: list[Tile]
    theirs: list[Tile]
    """Faces of the person whom it asks about."""


class Browser:
    """A `limit` of -1 is none."""

    def __init__(self, session: Session) -> None:
        self.session, self._reading = session, session.database.reading

    def warm_up(self) -> None:
        """Load what the first decision and the first explanation would otherwise wait for."""
        population = self.session.population()
        directions = population.directions(np.random.default_rng(0).normal(size=(20, len(population.mean))))
        Roster({0: template_of(directions, np.arange(20))}).hull_weights(directions)
        self.session.snapshot()

    def standing(self) -> Standing:
        with self._reading() as connection:
            has_folders = bool(files.read_folders(connection))
            return Standing(read_value(connection, "version"), log.last_action(connection), has_folders)

    def everyone(self) -> list[Member]:
        with self._reading() as connection:
            return tiles.everyone(connection)

    def person(self, number: int) -> tuple[int, people.State, list[str]]:
        """Whom that number stands for by now, and the names that were merged into them."""
        with self._reading() as connection:
            person = people.person_numbered(connection, number)
            merged = [name for _, name in people.merged_names(connection, person)]
            return person, people.state_of(connection, person), merged

    def namesake(self, name: str) -> int | None:
        with self._reading() as connection:
            return people.find_person(connection, name)

    def portrait(self, number: int) -> bytes:
        with self._reading() as connection:
            for face in tiles.typical_faces(connection, people.person_numbered(connection, number)):
                return faces.read_picture(connection, face)
        raise UnknownPersonError("this person has no face")

    def tiles_of(self, number: int, limit: int, *, rejected: bool = False) -> Tiles:
        with self._reading() as connection:
            person = people.person_numbered(connection, number)
            return (tiles.rejected_for if rejected else tiles.of_person)(connection, person, limit)

    def pile(self, pile: Pile, limit: int) -> Tiles:
        with self._reading() as connection:
            return tiles.in_pile(connection, pile, limit)

    def filter(self, with_: Iterable[int], without: Iterable[int], first: str | None, last: str | None) -> Filter:
        with self._reading() as connection:
            present, absent = ([people.person_numbered(connection, each) for each in some] for some in (with_, without))
        return Filter(tuple(present), tuple(absent), False, *period(first, last))

    def search(self, wanted: Filter, limit: int) -> Tiles:
        with self._reading() as connection:
            return tiles.matching(connection, wanted, limit)

    def search_like(self, file: Viewable, key: int, wanted: Filter) -> Tiles:
        """The files that surely show the person with that face."""
        probe = self.session.population().directions(file.face(key).descriptors).mean(0)
        with self._reading() as connection:
            found = resembling.files_like(View(self.session, connection), probe, wanted, None, each_copy=False)
            best = (each.appearances[0].id or 0 for each in found if each.appearances)
            return tiles.of_faces(connection, faces.with_copies(connection, best))

    def suggestions(self, number: int) -> list[tuple[Tile, int | None, int]]:
        """Each with the group that it stands for, if any, and its number of faces."""
        with self._reading() as connection:
            found = suggestions_for(View(self.session, connection), people.person_numbered(connection, number))
            return [
                (_tile_of(connection, each.appearance.id or 0), each.appearance.group, each.faces) for each in found
            ]

    def file(self, number: int) -> StoredFile:
        return StoredFile(self.session, number)

    def examine(self, items: Sequence[Item], progress: Progress, *, every_pose: bool) -> Iterator[GivenFile]:
        return GivenFile.each_of(self.session, items, self.session.workers(progress), every_pose=every_pose)

    def add(self, name: str, given: Iterable[GivenFile]) -> Added:
        return Enrolment(self.session).add_scanned(name, [(each.arrival, each.scan) for each in given])

    def first_open(self, questions: Iterable[Question]) -> Illustrated | None:
        with self._reading() as connection:
            for each in filter(None, (reviewing.if_open(connection, question) for question in questions)):
                shown = [
                    *each.faces,
                    *(face for group in each.groups for face in tiles.typical_faces(connection, group)),
                ]
                theirs = tiles.typical_faces(connection, each.person) if each.person else []
                return Illustrated(each, _spread(connection, shown), _spread(connection, theirs[:_FACES_SHOWN]))
        return None

    def index(self, sources: Sources | None, progress: Progress) -> Indexed:
        return Indexing(self.session, sources, self.session.workers(progress), in_stages=True).run()

    def think(self, skipped: Collection[str], progress: Progress) -> tuple[Standing, list[Question]]:
        """Work the guesses out again. Gives the questions, and how the library stood when they were made."""
        settle_for_view(self.session, self.session.workers(progress), LOCK_TIMEOUT)
        return self.standing(), reviewing.questions(self.session, skipped)


def _spread(connection: Connection, numbers: Sequence[int]) -> list[Tile]:
    return [_tile_of(connection, numbers[row]) for row in evenly_spaced(len(numbers), _FACES_SHOWN)]


def _tile_of(connection: Connection, face: int) -> Tile:
    (file,) = files.read_files(connection, guesses.files_of(connection, [face])).values()
    return Tile(file.id, [face], file.taken and file.taken[:10], file.kind == "video", False)
