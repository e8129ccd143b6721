"""Putting the library's faces before the judge, and finding those whose names a decision has put in doubt."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby

import numpy as np

from facehull.library.session import Session
from facehull.matching.judge import Case, Judge, Opinion
from facehull.matching.matcher import NOBODY
from facehull.matching.roster import WHOLE_HULL_UP_TO
from facehull.parallel import batched
from facehull.scanning.scanner import Workers
from facehull.store import guesses, labels, people
from facehull.store.derived import templates
from facehull.store.derived.directions import read_directions, read_each
from facehull.store.guesses import Placed
from facehull.store.schema import Connection
from facehull.store.settings import check_unchanged, new_revision

_FILES_AT_ONCE = 5000
_VOTERS = 32
_NEAR_GROUP = 0.65
"""How far from strangers towards the threshold a group's centre must be for its faces to be looked at."""
Guess = tuple[int | None, float | None, bool, int]


def faces_in_doubt(connection: Connection, changed: list[int], judge: Judge | None) -> list[int]:
    """Those whose names may change with these people."""
    concerned = people.roots_of(connection, changed)
    named = np.array([person for person in concerned if judge and person in judge.known], int)
    if len(named) > WHOLE_HULL_UP_TO:
        return guesses.sorted_faces(connection)
    groups = [person for person in concerned if people.state_of(connection, person).name]
    doubtful = guesses.faces_of(connection, concerned, "person", "named")
    if judge and len(named):
        directory, population = judge.matcher.directory, judge.matcher.population
        roster = directory.roster(named)
        bar = judge.scale.bar()
        location = judge.scale.strangers.location
        owners, _, centres = templates.read_centres(connection, population.width)
        loose, directions = read_directions(connection, guesses.loose_faces(connection), population)
        nearly = location + _NEAR_GROUP * (bar - location)
        groups += owners[roster.reached_by(directory.space(centres), nearly, named)].tolist()
        doubtful += loose[roster.reached_by(directory.space(directions), bar, named)].tolist()
    # A group that vouched for a name, or whose name has gone, changes for all its faces.
    return doubtful + guesses.faces_of(connection, groups + guesses.clusters_of(connection, doubtful), "cluster")


def name_faces(session: Session, judge: Judge | None, files: Sequence[int], workers: Workers, patience: float) -> None:
    """Those of these files. The slow part holds no lock."""
    settings, hearing = session.settings(), judge and _Hearing(judge, session.blocks())
    for number, batch in enumerate(batched(files, _FILES_AT_ONCE)):
        workers.report("Naming faces", number * _FILES_AT_ONCE, len(files))
        with session.database.reading() as connection:
            check_unchanged(connection, settings)
            faces = guesses.placed_in(connection, batch)
            found, companions = hearing.of(connection, faces) if hearing else ([*map(_nameless, faces)], [])
        with session.database.deriving(patience) as connection:
            guesses.write_names(connection, found)
            if changed := guesses.write_companions(connection, (face.id for face in faces), companions):
                people.mark_due(connection, changed)
                new_revision(connection)


class _Hearing:
    """Gathers what the store knows of each face. Every group is asked for its opinion once."""

    def __init__(self, judge: Judge, blocks: int) -> None:
        self._judge, self._blocks = judge, blocks
        self._opinions: dict[int | None, Opinion] = {None: Opinion()}
        self._dissenters: dict[int | None, set[int]] = {}

    def of(self, connection: Connection, faces: list[Placed]) -> tuple[list[Guess], list[tuple[int, int, float]]]:
        """The guesses for the faces of whole files, and the companions among them."""
        self._ask_groups(connection, {face.group for face in faces if face.group} - self._opinions.keys())
        evidence = self._cases(connection, [face.id for face in faces])
        found = list[Guess]()
        companions = []
        for _, of_file in groupby(faces, lambda face: face.file):
            own = list(of_file)
            if all(evidence[face.id].decision is NOBODY and not self._opinions[face.group].person for face in own):
                found += map(_nameless, own)
                continue
            cases = [
                evidence[face.id]._replace(
                    span=(face.start, face.end), group=self._opinions[face.group], was_listed=face.was_listed
                )
                for face in own
            ]
            for face, case, ruling in zip(own, cases, self._judge.rule(cases), strict=True):
                is_name = ruling and ruling.person in self._judge.names and not case.labels.is_doubted
                person, score = ruling if ruling and is_name else (face.formerly, None)
                # What is left of a group that has gone to a name is no group, if it is one photo.
                is_alone = face.start is None and not self._dissenters.get(face.group, set()) - {face.id}
                found.append((person, score and min(score, 1.0), bool(case.group.person and is_alone), face.id))
            companions += [(own[row].id, *ruling) for row, ruling in self._judge.companions(cases)]
        return found, companions

    def _cases(self, connection: Connection, faces: list[int]) -> dict[int, Case]:
        descriptors = read_each(connection, faces, self._judge.matcher.population, self._blocks)
        decisions = dict(zip(descriptors, self._judge.decide_each(list(descriptors.values())), strict=True))
        said = labels.labels_of(connection, faces)
        cases = {face: Case(decisions.get(face, NOBODY), descriptors=descriptors.get(face)) for face in faces}
        return cases | {face: cases[face]._replace(labels=each) for face, each in said.items()}

    def _ask_groups(self, connection: Connection, groups: set[int]) -> None:
        judge = self._judge
        directory = judge.matcher.directory
        set_apart = defaultdict[int, set[int]](set)
        for _, person, group in labels.rejected_pairs(connection):
            set_apart[group] |= judge.known & {person}
        self._opinions |= {group: Opinion(group, group if group in judge.known else None) for group in groups}
        owners, _, centres = templates.read_centres(connection, judge.matcher.population.width, groups - judge.known)
        vectors = directory.space(centres)
        roster = directory.within_reach(vectors, judge.scale.bar())
        if roster is None:
            return
        for row in np.flatnonzero(roster.reached_by(vectors, judge.scale.bar())):
            group = int(owners[row])
            resembles = int(roster.people[roster.likeness(vectors[row : row + 1]).argmax()])
            voters = self._cases(connection, guesses.members_of_cluster(connection, group, _VOTERS))
            opinion = judge.opinion_of(group, resembles, [*voters.values()])
            person = None if opinion.person in set_apart[group] else opinion.person
            self._opinions[group] = opinion._replace(person=person, ruled_out=opinion.ruled_out | set_apart[group])
            self._dissenters[group] = {face for face, case in voters.items() if person and judge.dissents(case, person)}


def _nameless(face: Placed) -> Guess:
    return face.formerly, None, False, face.id
