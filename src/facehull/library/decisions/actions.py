"""One decision of the user's: a transaction, an entry in the log, and the way back."""

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from facehull.errors import UsageError
from facehull.library.decisions.doubts import doubts_after
from facehull.library.guesses.exemplars import follow_labels
from facehull.library.session import Session
from facehull.names import clean_name
from facehull.results import Correction
from facehull.store import due, erasure, guesses, labels, log, people
from facehull.store.faces import existing, with_copies
from facehull.store.labels import Trust
from facehull.store.migrations.remains import overruled_rejections
from facehull.store.schema import Connection


class Action:
    """What is said of a face is said of the same face in every copy of its picture."""

    def __init__(self, session: Session, connection: Connection, verb: str, resumed: int | None) -> None:
        self.session, self.connection, self.verb = session, connection, verb
        self.id = log.begin_action(connection, verb, resumed)
        self.faces: set[int] = set()
        self.people: set[int] = set()
        self._named: dict[int, list[int]] = {}

    def concerns(self, person: int, other: int | None = None) -> int:
        log.concerns(self.connection, self.id, person, other)
        return person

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

    def labels_on(self, faces: Iterable[int]) -> tuple[list[int], list[labels.Label]]:
        """These faces with their copies, and all that has been said of them."""
        faces = with_copies(self.connection, existing(self.connection, faces))
        return faces, labels.labels_on(self.connection, faces)

    def say_is(self, faces: Iterable[int], person: int, trust: Trust = Trust.NAMED) -> None:
        """If that person has been merged into another, the labels go with them when they are parted again."""
        (faces, current), root = self.labels_on(faces), people.person_numbered(self.connection, person)
        done = {each.face for each in current if (each.kind, each.person) == ("is", root) and each.trust >= trust}
        overruled = (each for each in current if each.kind != "not" or each.person in (None, root))
        self.revoke(each for each in overruled if each.face not in done)
        self._add([face for face in faces if face not in done], "is", person, trust)
        self._named.setdefault(root, []).extend(faces)

    def say_not(self, faces: Iterable[int], person: int | None) -> None:
        """Of nobody in particular, it hides them."""
        (faces, current), kind = self.labels_on(faces), "not" if person else "hidden"
        self.revoke(label for label in current if label.kind == "is" and person in (None, label.person))
        done = {label.face for label in current if (label.kind, label.person) == (kind, person)}
        self._add([face for face in faces if face not in done], kind, person, Trust.ADDED)

    def revoke(self, overruled: Iterable[labels.Label]) -> None:
        overruled = list(overruled)
        labels.revoke(self.connection, self.id, overruled)
        self.faces |= {label.face for label in overruled}
        self.people |= {label.person for label in overruled if label.person}

    def follow(self) -> None:
        for person, faces in self._named.items():
            self.revoke(overruled_rejections(self.connection, person, faces, self.session.population()))
        _follow(self.connection, self.session, self.faces, self.people)

    def report(self) -> Correction:
        names = _names(self.connection, self.people)
        return Correction(self.verb, tuple(sorted(self.faces)), names, tuple(doubts_after(self.connection, self.id)))

    def _add(self, faces: list[int], kind: str, person: int | None, trust: Trust) -> None:
        labels.add_labels(self.connection, self.id, faces, kind, person, trust)
        self.faces |= set(faces)
        self.people |= {person} if person and faces else set()


@contextmanager
def acting(session: Session, verb: str, resumed: int | None = None) -> Iterator[Action]:
    with session.database.kept_open(), session.database.changing() as connection:
        action = Action(session, connection, verb, resumed)
        yield action
        log.drop_if_empty(connection, action.id)


def decide(session: Session, verb: str, say: Callable[..., None], *arguments: Any) -> Correction:
    """Make one logged action of what `say` says, given the action and these arguments."""
    with acting(session, verb) as action:
        say(action, *arguments)
        action.follow()
        return action.report()


def undo(session: Session, number: int | None) -> Correction:
    with session.database.kept_open(), session.database.changing() as connection:
        last = log.last_action(connection)
        if last is None:
            raise UsageError("there is nothing to undo")
        if number not in (None, last[0]):
            raise UsageError("that is no longer the last decision, so nothing was undone")
        faces, concerned = log.effects_of(connection, last[0])
        names = _names(connection, concerned)
        files = guesses.files_of(connection, faces)
        log.take_back(connection, last[0])
        erasure.note_unlabelled(connection, faces)
        erasure.sweep(connection, files)
        _follow(connection, session, faces, concerned)
    return Correction(last[1], tuple(faces), names)


def _follow(connection: Connection, session: Session, faces: Collection[int], concerned: Iterable[int]) -> None:
    follow_labels(connection, faces, concerned, session.population())
    if guesses.unsorted_faces(connection, faces):  # Their labels had kept them out of the sorting.
        due.add(connection, "groups")


def _names(connection: Connection, concerned: Iterable[int]) -> dict[int, str | None]:
    return {person: people.state_of(connection, person).name for person in sorted(concerned)}
