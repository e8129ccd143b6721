"""Naming the library's faces, and working out again what a decision has put in doubt.

A decision only notes whom it concerns, so that it takes a moment. The next index or view then looks at those people's
faces and at whatever lies near them, and leaves the rest.
"""

import json
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import groupby

import numpy as np

from facehull.arrays import Matrix
from facehull.errors import GalleryError
from facehull.face import Face
from facehull.library.directions import read_directions, read_each
from facehull.library.session import Session
from facehull.library.sorting import centres_of, sort_new_faces
from facehull.matching.matcher import NOBODY, Decision, Matcher, give_names
from facehull.matching.roster import WHOLE_HULL_UP_TO
from facehull.parallel import batched
from facehull.scanning.scanner import Workers
from facehull.store import guesses, labels, people, templates
from facehull.store.database import LOCK_TIMEOUT, MOMENT
from facehull.store.faces import NOWHERE
from facehull.store.guesses import Doubtful
from facehull.store.schema import Connection
from facehull.store.settings import check_unchanged, read_value, write_value

JOINS_ITS_GROUP = 20
"""A face that its group vouches for takes the group's name at this many times the stranger rate."""
THRESHOLD_DRIFT = 0.01
"""Once the gallery's threshold has moved this far, every face is named again."""
_FILES_AT_ONCE = 5000
_VOTERS = 32
_NEAR_GROUP = 0.65
"""How far from strangers towards the threshold a group's centre must be for its faces to be looked at."""
Guess = tuple[int | None, float | None, bool, int]


def settle(session: Session, workers: Workers, *, sort: bool = False, patience: float = LOCK_TIMEOUT) -> list[int]:
    """Bring the guesses up to date; with `sort`, those of new faces too. Gives the faces that were sorted."""
    with session.database.reading() as connection:
        stale, sort = people.read_stale(connection), sort or bool(read_value(connection, "unsorted"))
        sort = sort and bool(guesses.unsorted_faces(connection) or read_value(connection, "unsorted"))
        concerned = people.roots_of(connection, stale)
        centres = centres_of(connection, concerned, session.population()) if stale else []
    if stale:
        with session.database.deriving(patience) as connection:
            templates.drop_centres(connection, concerned)
            templates.write_centres(connection, centres)
    if sort:
        workers.report("Sorting faces", 0, 1)
    new = sort_new_faces(session, patience) if sort else []
    _name_again(session, stale, workers, patience)
    return new


def settle_for_view(session: Session, workers: Workers, patience: float = MOMENT) -> None:
    """A view does not wait for a writer. Labels show at once regardless, and the guesses follow at the next view."""
    session.settings()
    with suppress(GalleryError):
        settle(session, workers, patience=patience)


def _name_again(session: Session, stale: dict[int, int], workers: Workers, patience: float) -> None:
    settings, rate = session.settings(), session.options.stranger_rate
    with session.database.reading() as connection:
        before = json.loads(read_value(connection, "guessed") or "{}")
        basis = {"revision": read_value(connection, "revision"), "rate": rate}
        basis["method"] = f"{settings.method} {settings.model_hash}"
        fresh = guesses.fresh_faces(connection)
    if not (stale or fresh) and basis.items() <= before.items():
        return
    matcher = session.snapshot().matcher
    threshold = max(matcher.threshold(rate), -1.0) if matcher else 2.0
    holds = before.get("method") == basis["method"] and abs(before["threshold"] - threshold) <= THRESHOLD_DRIFT
    basis["threshold"] = before["threshold"] if holds else threshold
    with session.database.reading() as connection:
        doubtful = _put_in_doubt(connection, list(stale), matcher, rate) if holds else None
        doubtful = guesses.sorted_faces(connection) if doubtful is None else doubtful
        files = guesses.files_of(connection, [*doubtful, *fresh])
    naming = _Naming(matcher, rate, session.blocks())
    for number, batch in enumerate(batched(files, _FILES_AT_ONCE)):
        workers.report("Naming faces", number * _FILES_AT_ONCE, len(files))
        with session.database.reading() as connection:
            check_unchanged(connection, settings)
            rows = naming.of_files(connection, batch)
        with session.database.deriving(patience) as connection:
            guesses.write_names(connection, rows)
    with session.database.deriving(patience) as connection:
        guesses.clear_fresh(connection, fresh)
        people.clear_stale(connection, stale)
        write_value(connection, "guessed", json.dumps(basis))


def _put_in_doubt(connection: Connection, stale: list[int], matcher: Matcher | None, rate: float) -> list[int] | None:
    """The faces whose names may change with these people; None if that may be any."""
    concerned = people.roots_of(connection, stale)
    named = np.intersect1d(concerned, matcher.directory.people) if matcher else np.empty(0, int)
    if len(named) > WHOLE_HULL_UP_TO:
        return None
    groups = [person for person in concerned if people.state_of(connection, person).name]
    doubtful = guesses.faces_taken_for(connection, concerned)
    if matcher and len(named):
        roster, bar, location = matcher.directory.roster(named), matcher.threshold(rate), matcher.strangers.location
        owners, _, centres = templates.read_centres(connection, matcher.population.width)
        loose, directions = read_directions(connection, guesses.loose_faces(connection), matcher.population)
        nearly = location + _NEAR_GROUP * (bar - location)
        groups += owners[roster.reached_by(matcher.directory.space(centres), nearly, named)].tolist()
        doubtful += loose[roster.reached_by(matcher.directory.space(directions), bar, named)].tolist()
    # A group that vouched for a name, or whose name has gone, changes for all its faces.
    groups += people.roots_of(connection, guesses.clusters_of(connection, doubtful))
    return doubtful + guesses.faces_in_clusters(connection, groups)


class _Naming:
    """The names that `identify` would give. A group that is mostly one person lends that name to its near misses."""

    def __init__(self, matcher: Matcher | None, rate: float, blocks: int) -> None:
        self._matcher, self._blocks = matcher, blocks
        self._known = set(matcher.directory.people.tolist()) if matcher else set()
        self._strict = matcher.threshold(rate) if matcher else np.inf
        self._clearly = matcher.clearly(rate) if matcher else np.inf
        self._lenient = matcher.threshold(min(rate * JOINS_ITS_GROUP, max(rate, 0.2))) if matcher else np.inf
        self._vouchers: dict[int, tuple[int, set[int]] | None] = {}

    def of_files(self, connection: Connection, files: Sequence[int]) -> list[Guess]:
        faces = guesses.doubtful_in(connection, files)
        if self._matcher is None:
            return [(face.formerly, None, False, face.id) for face in faces]
        descriptors, decisions = self._decide(connection, [face.id for face in faces])
        self._ask_groups(connection, {face.group for face in faces if face.group} - self._vouchers.keys())
        rows: list[Guess] = []
        for _, of_file in groupby(faces, lambda face: face.file):
            rows += self._of_file(list(of_file), descriptors, decisions)
        return rows

    def _of_file(
        self, faces: list[Doubtful], descriptors: dict[int, Matrix], decisions: dict[int, Decision]
    ) -> list[Guess]:
        own = [decisions.get(face.id, NOBODY) for face in faces]
        if all(each is NOBODY for each in own) and not any(self._vouchers.get(face.group or 0) for face in faces):
            return [(face.formerly, None, False, face.id) for face in faces]
        spans = [Face(NOWHERE, 0, None, face.start, face.end) for face in faces]
        given = give_names(spans, own, self._strict, self._clearly)
        rows: list[Guess] = []
        for row, face in enumerate(faces):
            voucher = self._vouchers.get(face.group or 0)
            if voucher and not given[row] and face.id in descriptors and voucher[0] not in own[row].refused:
                holders = (spans[other] for other, name in enumerate(given) if name and name[0] == voucher[0])
                if face.was_listed or not any(map(spans[row].at_once_with, holders)):
                    given[row] = self._vouched(face, descriptors[face.id], voucher[0])
            person, score = given[row] or (face.formerly, None)
            # What is left of a group that has gone to a name is no group, if it is one photo.
            adrift = bool(voucher and face.start is None and not voucher[1] - {face.id})
            rows.append((person, score and min(score, 1.0), adrift, face.id))
        return rows

    def _vouched(self, face: Doubtful, descriptors: Matrix, person: int) -> tuple[int, float] | None:
        assert self._matcher is not None
        score = self._matcher.likeness(descriptors, person)
        passes = face.was_listed or score >= self._lenient
        return (
            (person, score)
            if passes and not self._matcher.refuses(self._matcher.vectors(descriptors), person, score)
            else None
        )

    def _decide(self, connection: Connection, faces: Sequence[int]) -> tuple[dict[int, Matrix], dict[int, Decision]]:
        """A face that the user has named has that name before all others, and one that they rejected never has it."""
        assert self._matcher is not None
        descriptors = read_each(connection, faces, self._matcher.population, self._blocks)
        decided = self._matcher.decide_each(list(descriptors.values()), self._strict)
        decisions = dict(zip(descriptors, decided, strict=True))
        for label in sorted(labels.labels_on(connection, faces), key=lambda label: label.person is None):
            before = decisions.get(label.face, NOBODY)
            if label.person is None:
                decisions[label.face] = NOBODY
            elif label.kind == "not":
                decisions[label.face] = replace(before, refused=before.refused | {label.person})
            elif label.set_aside != labels.STRAY:
                decisions[label.face] = Decision([(label.person, 2.0)]) if label.person in self._known else NOBODY
        return descriptors, decisions

    def _ask_groups(self, connection: Connection, groups: set[int]) -> None:
        """Whom each vouches for, and some of its faces that are not that person's."""
        assert self._matcher is not None
        self._vouchers |= {group: (group, set()) if group in self._known else None for group in groups}
        owners, _, centres = templates.read_centres(connection, self._matcher.population.width, groups - self._known)
        vectors = self._matcher.directory.space(centres)
        roster = self._matcher.directory.within_reach(vectors, self._strict)
        for group in owners[roster.reached_by(vectors, self._strict)].tolist() if roster else ():
            decisions = self._decide(connection, guesses.members_of_cluster(connection, group, _VOTERS))[1]
            votes = {face: give_names([Face(NOWHERE, 0)], [each], self._strict)[0] for face, each in decisions.items()}
            for person, count in Counter(vote[0] for vote in votes.values() if vote).most_common(1):
                if 2 * count > len(votes):
                    rest = {face for face, vote in votes.items() if not vote}
                    descriptors = read_each(connection, list(rest), self._matcher.population, self._blocks)
                    unlike = {
                        face
                        for face, each in descriptors.items()
                        if self._matcher.likeness(each, person) < self._lenient
                    }
                    self._vouchers[group] = person, unlike
