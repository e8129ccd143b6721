"""Looking for enrolled faces that may be wrong, and for people who are enrolled twice."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from facehull.arrays import Matrix
from facehull.core.likeness import at_unit_length, facing, likeness
from facehull.core.samples import group_rows
from facehull.library.exemplars import Labelled, read_labelled
from facehull.library.session import Session
from facehull.matching.matcher import Matcher
from facehull.names import name_key
from facehull.parallel import batched
from facehull.results import EnrolledFace, Findings
from facehull.store import labels
from facehull.store.schema import Connection

TWIN_RATE = 0.001
_UNLIKE = "looks unlike this person's other photos"


class _Look(NamedTuple):
    """A person as one of their files shows them."""

    person: int
    face: int
    vector: Matrix
    own: float
    """Its likeness to their other files."""
    in_profile: bool


def check(session: Session) -> Findings:
    snapshot, workers = session.snapshot(), session.workers()
    matcher, names = snapshot.matcher, snapshot.names
    twins = list(twins_in(matcher)) if matcher else []
    twinned = {(a, b) for first, second, _ in twins for a, b in ((first, second), (second, first))}
    suspects: list[tuple[EnrolledFace, str]] = []
    for number, batch in enumerate(batched(sorted(names, key=lambda person: name_key(names[person])), 100)):
        workers.report("Checking", 100 * number, len(names))
        with session.database.reading() as connection:
            doubtful = _doubtful_faces(connection, batch, matcher) if matcher else {}
            for person in batch:
                enrolled = {face.id: face for face in labels.enrolled_faces(connection, person)}
                suspects += [(face, f"set aside: {face.set_aside}") for face in enrolled.values() if face.set_aside]
                suspects += [
                    (enrolled[face], f"looks more like {names[other]}" if other else _UNLIKE)
                    for face, other in doubtful.get(person, ())
                    if (person, other) not in twinned
                ]
    return Findings(tuple(suspects), tuple((names[a], names[b], round(alike, 4)) for a, b, alike in twins))


def twins_in(matcher: Matcher) -> Iterator[tuple[int, int, float]]:
    ids, vectors = matcher.directory.people, matcher.directory.means
    # Two means are steadier than a face and a mean, and so more alike: the bar is a spread higher.
    bar = matcher.threshold(TWIN_RATE) + matcher.strangers.spread
    for start in range(0, len(ids), 256):
        alike: Matrix = likeness(vectors[start : start + 256], vectors[start:])
        for row, column in zip(*np.nonzero(np.triu(alike >= bar, 1)), strict=True):
            yield int(ids[start + row]), int(ids[start + column]), float(alike[row, column])


def _doubtful_faces(
    connection: Connection, people: list[int], matcher: Matcher
) -> dict[int, list[tuple[int, int | None]]]:
    """Each person's faces in use that would be given another name, or that agree with none of their other files."""
    population, found = matcher.population, defaultdict[int, list[tuple[int, int | None]]](list)
    if not population.tells_people_apart:
        return found
    looks = [look for person in people for look in _looks_of(read_labelled(connection, person, population), person)]
    if not looks:
        return found
    owners, _, vectors, own, _ = map(np.array, zip(*looks, strict=True))
    bars, too_low = np.maximum(own, matcher.threshold(0.01)), own < population.beyond_strangers(2)
    for row in np.flatnonzero(matcher.directory.may_have_rivals(vectors, owners, bars) | too_low).tolist():
        look, roster = looks[row], matcher.directory.candidates(vectors[row : row + 1])
        others = np.where(roster.people == look.person, -1, roster.likeness(vectors[row : row + 1])[0])
        if others.max() > bars[row]:
            found[look.person].append((look.face, int(roster.people[others.argmax()])))
        elif too_low[row] and not look.in_profile:
            found[look.person].append((look.face, None))
    return found


def _looks_of(known: Labelled, person: int) -> list[_Look]:
    """Those that are open to doubt, and that have other files to be compared with."""
    in_use = known.in_use
    used, open_to_doubt = in_use.sum(), np.flatnonzero(in_use & ~known.confirmed)
    files = [open_to_doubt[rows] for rows in group_rows(known.files[open_to_doubt]) if len(rows) < used]
    if not files:
        return []
    sums = np.array([known.directions[rows].sum(0) for rows in files])
    vectors = at_unit_length(sums)
    own = np.vecdot(facing(vectors), at_unit_length(known.directions[in_use].sum(0) - sums))
    return [
        _Look(person, int(known.faces[rows[0]]), vector, alike, known.in_profile[rows[0]])
        for rows, vector, alike in zip(files, vectors, own, strict=True)
    ]
