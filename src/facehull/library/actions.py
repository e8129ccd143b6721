"""One decision of the user's: a transaction, an entry in the log, and the way back."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from facehull.core.likeness import looks_of
from facehull.errors import UsageError
from facehull.library.directions import read_directions
from facehull.library.exemplars import follow_labels
from facehull.library.session import Session
from facehull.names import clean_name
from facehull.results import Correction
from facehull.store import erasure, guesses, labels, log, people
from facehull.store.faces import with_copies
from facehull.store.schema import Connection
from facehull.store.settings import write_value
from facehull.vision.population import Population

_SAME_SHOT = 0.9


class Action:
    """What is said of a face is said of the same face in every copy of its picture."""

    def __init__(self, connection: Connection, verb: str, resumed: int | None = None) -> None:
        self.connection, self.verb = connection, verb
        self.id = log.begin_action(connection, verb, resumed)
        self.faces: set[int] = set()
        self.people: set[int] = set()
        self._named: dict[int, list[int]] = {}

    def concerns(self, person: int, other: int | None = None) -> None:
        log.concerns(self.connection, self.id, person, other)

    def person_called(self, name: str) -> int:
        """Who has that name, or else a new person who is given it."""
        person = people.find_person(self.connection, name)
        if person is None:
            person = people.new_person(self.connection)
            self.change(person, name=clean_name(name))
        return person

    def change(self, person: int, **state: Any) -> None:
        before = people.state_of(self.connection, person)
        if (after := before._replace(**state)) != before:
            log.change_person(self.connection, self.id, person, before, after)
            self.people |= {each for each in (person, before.merged_into, after.merged_into) if each}

    def say_is(self, faces: Iterable[int], person: int, *, confirmed: bool = True) -> None:
        """A face that is not `confirmed` may yet be set aside, as blurred or as someone else's."""
        faces = with_copies(self.connection, faces)
        current = labels.labels_on(self.connection, faces)
        said = [each for each in current if (each.kind, each.person) == ("is", person) and each.confirmed >= confirmed]
        done = {label.face for label in said}
        self.revoke(
            each for each in current if each.face not in done and (each.kind != "not" or each.person in (None, person))
        )
        self._add([face for face in faces if face not in done], "is", person, confirmed)
        self._named.setdefault(person, []).extend(faces)

    def say_not(self, faces: Iterable[int], person: int) -> None:
        faces = with_copies(self.connection, faces)
        current = [label for label in labels.labels_on(self.connection, faces) if label.person == person]
        self.revoke(label for label in current if label.kind == "is")
        done = {label.face for label in current if label.kind == "not"}
        self._add([face for face in faces if face not in done], "not", person)

    def hide(self, faces: Iterable[int]) -> None:
        faces = with_copies(self.connection, faces)
        current = labels.labels_on(self.connection, faces)
        self.revoke(label for label in current if label.kind == "is")
        done = {label.face for label in current if label.kind == "hidden"}
        self._add([face for face in faces if face not in done], "hidden", None)

    def revoke(self, overruled: Iterable[labels.Label]) -> None:
        overruled = list(overruled)
        labels.revoke(self.connection, self.id, overruled)
        self.faces |= {label.face for label in overruled}
        self.people |= {label.person for label in overruled if label.person}

    def _add(self, faces: list[int], kind: str, person: int | None, confirmed: bool = False) -> None:
        labels.add_labels(self.connection, self.id, faces, kind, person, confirmed)
        self.faces |= set(faces)
        self.people |= {person} if person and faces else set()

    def _lift_old_rejections(self, faces: list[int], person: int, population: Population) -> None:
        """A rejection from format 1 is tied to no file, so only its looks can show that the user has overruled it."""
        if faces and (rejections := labels.rejections_without_file(self.connection, person)):
            rejected, directions = read_directions(self.connection, [each.face for each in rejections], population)
            alike = looks_of(directions) @ looks_of(read_directions(self.connection, faces, population)[1]).T
            self.revoke(each for each in rejections if each.face in rejected[alike.max(1, initial=0) > _SAME_SHOT])

    def follow(self, session: Session) -> None:
        for person, faces in self._named.items():
            self._lift_old_rejections(faces, person, session.population())
        _follow(self.connection, session, self.faces, self.people)

    def report(self) -> Correction:
        return _correction(self.connection, self.verb, self.faces, self.people)


@contextmanager
def acting(session: Session, verb: str, resumed: int | None = None) -> Iterator[Action]:
    with session.database.changing() as connection:
        action = Action(connection, verb, resumed)
        yield action
        log.drop_if_empty(connection, action.id)


def undo(session: Session, number: int | None) -> Correction:
    with session.database.changing() as connection:
        last = log.last_action(connection)
        if last is None:
            raise UsageError("there is nothing to undo")
        if number not in (None, last[0]):
            raise UsageError("that is no longer the last decision, so nothing was undone")
        faces, concerned = log.effects_of(connection, last[0])
        taken_back, files = _correction(connection, last[1], faces, concerned), guesses.files_of(connection, faces)
        log.take_back(connection, last[0])
        erasure.note_unlabelled(connection, faces)
        erasure.sweep(connection, files)
        _follow(connection, session, faces, concerned)
    return taken_back


def _follow(connection: Connection, session: Session, faces: Iterable[int], concerned: Iterable[int]) -> None:
    follow_labels(connection, faces := list(faces), concerned, session.population())
    if guesses.unsorted_faces(connection, faces):  # Their labels had kept them out of the sorting.
        write_value(connection, "unsorted", 1)


def _correction(connection: Connection, verb: str, faces: Iterable[int], concerned: Iterable[int]) -> Correction:
    names = {person: people.state_of(connection, person).name for person in sorted(concerned)}
    return Correction(verb, tuple(sorted(faces)), names)
