"""Looking for enrolled faces that may be wrong, and for people who are enrolled twice."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from facehull.arrays import Matrix
from facehull.core.likeness import at_unit_length, facing
from facehull.library.decisions.doubts import of_merges
from facehull.library.guesses.due import current_judge
from facehull.library.guesses.exemplars import Labelled, read_labelled
from facehull.library.intake.mentions import Mentioned
from facehull.library.session import Session
from facehull.matching.judge import Judge
from facehull.names import name_key
from facehull.parallel import batched
from facehull.results import Appearance, Findings
from facehull.store import labels, listings, people
from facehull.store.derived.directions import read_each
from facehull.store.query import Query
from facehull.store.schema import Connection

_UNLIKE = "looks unlike this person's other photos"
_Suspect = tuple[int, int, str]
"""A person, a face of theirs, and what is wrong with it."""


class _Look(NamedTuple):
    """A person as one of their files shows them."""

    person: int
    face: int
    vector: Matrix
    own: float
    """Its likeness to their other files."""
    in_profile: bool


def check(session: Session) -> Findings:
    judge, workers = current_judge(session, as_stored=True), session.workers()
    twins, suspects = list(judge.twins()) if judge else [], list[_Suspect]()
    with session.database.reading() as connection:
        names = people.read_names(connection)
        suspects += _set_aside(connection, judge, session.blocks())
        for question in of_merges(connection, people.merged_into_names(connection)):
            why = f"is beside another face of theirs, so group {question.groups[0]} may be someone else"
            suspects.append((question.person or 0, question.faces[0], why))
        if judge and judge.matcher.population.tells_people_apart:
            twinned = {(a, b) for first, second, _ in twins for a, b in ((first, second), (second, first))}
            for number, batch in enumerate(batched(names, 100)):
                workers.report("Checking", 100 * number, len(names))
                suspects += _doubtful(connection, batch, judge, twinned)
        faces = [
            (seen, reason)
            for person, face, reason in sorted(suspects, key=lambda each: (name_key(names.get(each[0], "?")), each[1]))
            for seen in (listings.labelled_as(connection, person, Query(faces=[face])) if person in names else ())
        ]
        faces += _unplaced(connection)
    return Findings(tuple(faces), tuple((names[a], names[b], round(alike, 4)) for a, b, alike in twins))


def _unplaced(connection: Connection) -> Iterator[tuple[Appearance, str]]:
    """A face of each group that may have a name from another program."""
    for question in Mentioned(connection).questions(connection):
        for group in question.groups:
            for seen in listings.appearances(connection, Query(faces=listings.portraits(connection, group)[:1])):
                yield seen, f"group {group} may be {' or '.join(question.offered)}, by other programs' names"


def _set_aside(connection: Connection, judge: Judge | None, blocks: int) -> Iterator[_Suspect]:
    found = labels.labels_set_aside(connection, labels.STRAY, labels.UNLIKE, labels.BLURRED)
    rivals = {}
    if judge:
        described = read_each(connection, [label.face for label in found], judge.matcher.population, blocks)
        rivals = dict(zip(described, judge.who(list(described.values())), strict=True))
    for label in found:
        rival = judge and rivals.get(label.face) != label.person and judge.names.get(rivals.get(label.face) or 0)
        yield label.person or 0, label.face, f"set aside: {label.set_aside}{f'; more like {rival}' if rival else ''}"


def _doubtful(
    connection: Connection, batch: list[int], judge: Judge, twinned: set[tuple[int, int]]
) -> Iterator[_Suspect]:
    """The faces in use that would be given another name, or that agree with none of their person's other files."""
    population, directory = judge.matcher.population, judge.matcher.directory
    looks = [look for person in batch for look in _looks_of(read_labelled(connection, person, population), person)]
    if not looks:
        return
    owners, _, vectors, own, _ = map(np.array, zip(*looks, strict=True))
    bars = np.maximum(own, judge.scale.bar())
    too_low = own < population.beyond_strangers(2)
    for row in np.flatnonzero(directory.may_have_rivals(vectors, owners, bars) | too_low).tolist():
        look, roster = looks[row], directory.candidates(vectors[row : row + 1])
        others = np.where(roster.people == look.person, -1, roster.likeness(vectors[row : row + 1])[0])
        if others.max() <= bars[row]:
            yield from [(look.person, look.face, _UNLIKE)] if too_low[row] and not look.in_profile else []
        elif (look.person, rival := int(roster.people[others.argmax()])) not in twinned:
            yield look.person, look.face, f"looks more like {judge.names[rival]}"


def _looks_of(known: Labelled, person: int) -> list[_Look]:
    """Those that are open to doubt, and that have other files to be compared with."""
    in_use = known.in_use
    votes = [rows for rows in known.votes(in_use & (known.trust < labels.Trust.IN_A_GROUP)) if len(rows) < in_use.sum()]
    if not votes:
        return []
    sums = np.array([known.directions[rows].sum(0) for rows in votes])
    vectors = at_unit_length(sums)
    own = np.vecdot(facing(vectors), at_unit_length(known.directions[in_use].sum(0) - sums))
    return [
        _Look(person, int(known.faces[rows[0]]), vector, alike, known.in_profile[rows[0]])
        for rows, vector, alike in zip(votes, vectors, own, strict=True)
    ]
