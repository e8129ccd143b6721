"""Giving faces the names that other programs only give their photos, and finding what has to be asked about those."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property

from facehull.library.decisions.actions import Action
from facehull.library.decisions.corrections import confirm_typical
from facehull.matching.judge import Judge
from facehull.matching.labels import UNLABELLED
from facehull.matching.placing import Placing, Scene
from facehull.results import Question
from facehull.store import labels, listings, mentions, people
from facehull.store.derived.directions import read_each
from facehull.store.labels import Trust
from facehull.store.query import Query
from facehull.store.schema import Connection

_FEW_FACES = 3
"""A face that is in no group is asked about only where its photo has no more than these to choose from."""


class Mentioned:
    """The files that mention someone, as they stand. A face that is nobody's is the subject minus its number."""

    def __init__(self, connection: Connection) -> None:
        rows = mentions.read_mentions(connection)
        self.names = {key: name for _, _, key, name in rows if name}
        self.people = mentions.people_by_key(connection) if rows else {}
        self.called = mentions.people_called(connection) if rows else {}
        self._held: dict[int, set[int]] = {
            person: set() for person in (mentions.spoken_for(connection) if rows else ())
        }
        for key, person in self.people.items():
            self._held.setdefault(person, set()).add(key)
        keys: dict[int, set[int]] = defaultdict(set)
        self._origins: dict[int, int] = {}
        for file, origin, key, _ in rows:
            if key in self.names or key in self.people:
                keys[file].add(key)
                self._origins[file] = origin
        self._keys = dict(keys)
        self._faces: dict[int, dict[int, int]] = defaultdict(dict)
        self._pictures: dict[int, int] = {}
        for file, face, sighting, owner in mentions.faces_in(connection, keys):
            self._faces[file][face] = owner or -face
            self._pictures[file] = min(sighting, self._pictures.get(file, sighting))

    @cached_property
    def placing(self) -> Placing:
        return Placing(list(self._scenes()), self._held)

    def is_free(self, subject: int) -> bool:
        return subject not in self._held

    def faces_for(self, subject: int, key: int) -> list[int]:
        """The subject's, in the files with that name."""
        return [face for file, face in self._by_subject[subject] if key in self._keys[file]]

    def unaccounted(self) -> Iterator[tuple[list[int], set[int]]]:
        """For each file that has both: its faces without a name, and the names that none of its faces has."""
        for file, faces in self._faces.items():
            keys = self._keys[file].difference(*(self._held.get(subject, ()) for subject in faces.values()))
            if keys and (free := [face for face, subject in faces.items() if self.is_free(subject)]):
                yield free, keys

    def questions(self, connection: Connection) -> list[Question]:
        """Also about what has become clear since the last index. The largest groups come first."""
        offers = self.placing.unclear() | {subject: [key] for subject, key in self.placing.placed}
        few = {-face for faces, _ in self.unaccounted() if len(faces) <= _FEW_FACES for face in faces}
        asked = []
        for subject, keys in offers.items():
            names = tuple(dict.fromkeys(name for key in keys for name in self._names_for(connection, key, subject)))
            if names and self.is_free(subject) and (subject > 0 or subject in few):
                faces, groups = ((), (subject,)) if subject > 0 else ((-subject,), ())
                asked.append(Question("who", faces, groups, None, len(self._by_subject[subject]), offered=names))
        return sorted(asked, key=lambda question: -question.size)

    @cached_property
    def _by_subject(self) -> dict[int, list[tuple[int, int]]]:
        by_subject = defaultdict(list)
        for file, faces in self._faces.items():
            for face, subject in faces.items():
                by_subject[subject].append((file, face))
        return by_subject

    def _scenes(self) -> Iterator[Scene]:
        """Copies of a picture count once, and so do an original and its edited version."""
        pictures, origins = set[int](), set[int]()
        for file, faces in self._faces.items():
            if self._pictures[file] not in pictures and self._origins[file] not in origins:
                yield Scene(frozenset(faces.values()), frozenset(self._keys[file]))
            pictures.add(self._pictures[file])
            origins.add(self._origins[file])

    def _names_for(self, connection: Connection, key: int, subject: int) -> Iterator[str]:
        """That of whom it stands for, unless the user has said that it is not them; and itself, if it is nobody's."""
        if person := self.people.get(key):
            face, name = self._by_subject[subject][0][1], people.state_of(connection, person).name
            if name and labels.labels_of(connection, [face]).get(face, UNLABELLED).allow(person):
                yield name
        if key in self.names and key not in self.called:
            yield self.names[key]


def name_groups(action: Action, mentioned: Mentioned) -> Counter[int]:
    """Gives the number of faces that were labelled for each person.

    A name that only seems to be someone's second, or that the user has taken from them, brings them no further group.
    """
    connection, labelled, used = action.connection, Counter[int](), list[tuple[int, int]]()
    known, called = set(mentioned.people), dict(mentioned.called)
    for subject, key in mentioned.placing.placed:
        faces = mentioned.faces_for(subject, key)
        used += [(face, key) for face in faces]
        if key not in known:
            known.add(key)
            mentions.place_name(connection, action.id, key, subject)
            if mentioned.is_free(subject) and not people.state_of(connection, subject).name:
                action.change(subject, name=mentioned.names[key])
                called[key] = subject
        person = called.get(key)
        if person and mentioned.is_free(subject) and not people.state_of(connection, person).hidden:
            typical = listings.typical_faces(connection, Query(faces=_undecided(connection, faces, person)))
            # A further group must not outvote what is known of the person.
            trust = Trust.IN_A_GROUP if person == subject else Trust.NAMED
            labelled[person] += confirm_typical(action, typical, person, trust)
    mentions.credit(connection, action.id, used)
    return labelled


def name_single_faces(action: Action, mentioned: Mentioned, judge: Judge) -> Counter[int]:
    """Where a photo lists someone known whom no face is taken for, far less likeness will do."""
    connection, labelled, used = action.connection, Counter[int](), list[tuple[int, int]]()
    for faces, keys in mentioned.unaccounted():
        wanted = {key: person for key in sorted(keys) if (person := mentioned.people.get(key, 0)) in judge.known}
        described = read_each(connection, faces, judge.matcher.population, action.session.blocks()) if wanted else {}
        picked: dict[int, int] = {}
        for key, person in wanted.items():
            allowed = _undecided(connection, list(described), person)
            row = judge.picks_out([described[face] for face in allowed], person) if allowed else None
            picked |= {} if row is None else {key: allowed[row]}
        for key, face in picked.items():
            if list(picked.values()).count(face) == 1:
                action.say_is([face], wanted[key])
                labelled[wanted[key]] += 1
                used.append((face, key))
    mentions.credit(connection, action.id, used)
    return labelled


def _undecided(connection: Connection, faces: list[int], person: int) -> list[int]:
    said = labels.labels_of(connection, faces)
    return [face for face in faces if said.get(face, UNLABELLED).allow(person)]
