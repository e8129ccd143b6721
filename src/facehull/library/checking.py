"""Looking for enrolled faces that may be wrong, and for people who are enrolled twice."""

from collections.abc import Iterator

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


def check(session: Session) -> Findings:
    snapshot, workers = session.snapshot(), session.workers()
    matcher, names = snapshot.matcher, snapshot.names
    twins = list(twins_in(matcher)) if matcher else []
    twinned = {(a, b) for first, second, _ in twins for a, b in ((first, second), (second, first))}
    suspects: list[tuple[EnrolledFace, str]] = []
    for number, batch in enumerate(batched(sorted(names, key=lambda person: name_key(names[person])), 100)):
        workers.report("Checking", 100 * number, len(names))
        with session.database.reading() as connection:
            for person in batch:
                suspects += _suspects(connection, person, matcher, names, twinned)
    return Findings(tuple(suspects), tuple((names[a], names[b], round(alike, 4)) for a, b, alike in twins))


def _suspects(
    connection: Connection, person: int, matcher: Matcher | None, names: dict[int, str], twinned: set[tuple[int, int]]
) -> Iterator[tuple[EnrolledFace, str]]:
    enrolled = {face.id: face for face in labels.enrolled_faces(connection, person)}
    yield from ((face, f"set aside: {face.set_aside}") for face in enrolled.values() if face.set_aside)
    if matcher and matcher.population.tells_people_apart:
        for face, other in _doubtful_faces(read_labelled(connection, person, matcher.population), person, matcher):
            if (person, other) not in twinned:
                yield (
                    enrolled[face],
                    f"looks more like {names[other]}" if other else "looks unlike this person's other photos",
                )


def twins_in(matcher: Matcher) -> Iterator[tuple[int, int, float]]:
    ids, vectors = matcher.directory.people, matcher.directory.means
    # Two means are steadier than a face and a mean, and so more alike: the bar is a spread higher.
    bar = matcher.threshold(TWIN_RATE) + matcher.strangers.spread
    for start in range(0, len(ids), 256):
        alike: Matrix = likeness(vectors[start : start + 256], vectors[start:])
        for row, column in zip(*np.nonzero(np.triu(alike >= bar, 1)), strict=True):
            yield int(ids[start + row]), int(ids[start + column]), float(alike[row, column])


def _doubtful_faces(known: Labelled, person: int, matcher: Matcher) -> Iterator[tuple[int, int | None]]:
    """Faces in use that would be given another name, or that agree with none of the person's other files."""
    in_use = known.in_use
    used, open_to_doubt = in_use.sum(), np.flatnonzero(in_use & ~known.confirmed)
    files = [open_to_doubt[rows] for rows in group_rows(known.files[open_to_doubt]) if len(rows) < used]
    if not files:
        return
    sums = np.array([known.directions[rows].sum(0) for rows in files])
    vectors = at_unit_length(sums)
    own = np.vecdot(facing(vectors), at_unit_length(known.directions[in_use].sum(0) - sums))
    bars, too_low = np.maximum(own, matcher.threshold(0.01)), own < matcher.population.beyond_strangers(2)
    contested = matcher.directory.may_have_rivals(vectors, person, bars)
    for file in np.flatnonzero(contested | too_low).tolist():
        row, vector = files[file][0], vectors[file : file + 1]
        roster = matcher.directory.candidates(vector)
        others = np.where(roster.people == person, -1, roster.likeness(vector)[0])
        if others.max() > bars[file]:
            yield int(known.faces[row]), int(roster.people[others.argmax()])
        elif too_low[file] and not known.in_profile[row]:
            yield int(known.faces[row]), None
