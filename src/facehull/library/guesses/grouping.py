"""Putting new faces into groups. Groups that exist take in faces, but never lose any and are never joined."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from facehull.arrays import Indices, Matrix
from facehull.core.likeness import at_unit_length, facing, likeness
from facehull.core.neighbours import near_pairs
from facehull.core.samples import group_rows
from facehull.library.session import Session
from facehull.matching.grouping import ESTABLISHED, SAMPLE_FACES, Linkage, group_directions, is_poor, seen_together
from facehull.matching.labels import UNLABELLED
from facehull.parallel import batched
from facehull.scanning.scanner import Workers
from facehull.store import guesses, labels, people, rebuilding
from facehull.store.derived import templates
from facehull.store.derived.directions import read_directions
from facehull.store.schema import Connection
from facehull.store.settings import check_unchanged
from facehull.vision.population import Population

_FACES_IN_A_CENTRE = 300
Centre = tuple[int, int, Matrix]
Gain = tuple[int | None, Indices, Matrix, Centre | None]
"""A group's number (None if it is new), the faces that it gains, their fit, and its centre."""


def sort_new_faces(session: Session, workers: Workers, patience: float) -> list[int]:
    """Gives the faces that were sorted. The slow part holds no lock."""
    settings, population = session.settings(), session.population()
    with session.database.reading() as connection:
        if not (waiting := guesses.unsorted_faces(connection)):
            return []
        workers.report("Sorting faces", 0, 1)
        sorting = _Sorting(connection, waiting, population)
    outcome = sorting.outcome()
    with session.database.deriving(patience) as connection:
        check_unchanged(connection, settings)
        # Meanwhile another program may have sorted some of these faces, or erased them.
        if not set(waiting) <= set(still_waiting := guesses.unsorted_faces(connection)):
            waiting = still_waiting
            outcome = _Sorting(connection, waiting, population).outcome()
        _write(connection, outcome)
    return waiting


def centres_of(connection: Connection, groups: Sequence[int], population: Population) -> list[Centre]:
    """A person enrolled by name was never a group, and has none: only their exemplars bring them new faces."""
    centres = []
    for person in groups:
        sorted_in = guesses.count_faces(connection, person, "cluster")
        if sorted_in or not people.state_of(connection, person).name:
            pinned = [label.face for label in labels.labels_about(connection, person, "is") if not label.set_aside]
            members = {*guesses.members_of_cluster(connection, person, _FACES_IN_A_CENTRE), *pinned}
            if len(directions := read_directions(connection, list(members), population)[1]):
                centres.append((person, max(sorted_in, len(directions)), directions.mean(0)))
    return centres


class _Sorting:
    """The new faces, and the groups and loose faces that any of them is near."""

    def __init__(self, connection: Connection, waiting: list[int], population: Population) -> None:
        new, directions = read_directions(connection, waiting, population)
        sample = read_directions(connection, guesses.spread_of_faces(connection, SAMPLE_FACES), population)[1]
        linkage = Linkage.of(sample, guesses.count_sorted(connection) + len(new), population)
        groups, sizes, centres = templates.read_centres(connection, population.width)
        loose, loose_directions = read_directions(connection, guesses.loose_faces(connection), population)
        near_groups, near_loose = (
            np.unique(near_pairs(facing(directions), known, linkage.reach)[1]) if len(known) else np.empty(0, int)
            for known in (centres, loose_directions)
        )
        elsewhere = (sizes >= ESTABLISHED).sum() - (sizes[near_groups] >= ESTABLISHED).sum()
        self._linkage = replace(linkage, established_elsewhere=int(elsewhere))
        self._groups, self._sizes = groups[near_groups], sizes[near_groups]
        # Copies of one picture must not make a group.
        distinct = guesses.one_of_each_sighting(connection, loose[near_loose], waiting) if len(near_loose) else []
        near_loose = np.searchsorted(loose, distinct)
        self._faces = np.concatenate([loose[near_loose], new])
        parts = (centres[near_groups], loose_directions[near_loose], directions)
        self._directions = np.vstack(parts) if len(near_groups) or len(near_loose) else directions
        self._tracks: set[int] = set()
        self._poor = np.zeros(len(self._directions), bool)
        self._widths = np.full(len(self._directions), np.inf)
        self._apart = self._read_constraints(connection, population)
        if population.kinds:
            self._directions[:, -1] = linkage.cautions(self._directions[:, -1], self._widths)

    def outcome(self) -> list[Gain]:
        """The largest groups come first, and last come the faces that stay loose."""
        first = len(self._groups)
        numbers = group_directions(self._directions, self._linkage, self._apart, self._sizes, self._poor)
        weights = np.concatenate([self._sizes, np.ones(len(self._faces), int)]).astype(np.float32)
        outcome: list[Gain] = []
        loose = []
        for rows in sorted(group_rows(numbers), key=lambda rows: (-len(rows), rows[0])):
            exists = rows[0] < first
            joining = rows[1:] if exists else rows
            if len(rows) > 1 or (not exists and self._faces[rows[0] - first] in self._tracks):
                size = weights[rows].sum()
                mean = weights[rows] @ self._directions[rows] / size
                fit = likeness(self._directions[joining], at_unit_length(mean))
                group = int(self._groups[rows[0]]) if exists else None
                outcome.append((group, self._faces[joining - first], fit, (0, int(size), mean)))
            elif not exists:
                loose.append(self._faces[rows[0] - first])
        return [*outcome, (guesses.LOOSE, np.array(loose, int), np.full(len(loose), np.nan), None)]

    def _read_constraints(self, connection: Connection, population: Population) -> Indices:
        """The pairs of rows that share a picture. It also notes poor faces, and tracks, of which one makes a group."""
        first = len(self._groups)
        row_of_face = dict(zip(self._faces.tolist(), range(first, first + len(self._faces)), strict=True))
        row_of_group = dict(zip(self._groups.tolist(), range(first), strict=True))
        apart = [np.empty((0, 2), int)]
        for files in batched(guesses.files_of(connection, row_of_face), 10_000):
            pairs, faces = [], guesses.placed_in(connection, files)
            said = labels.labels_of(connection, (face.id for face in faces))
            for _, placed in groupby(faces, lambda face: face.file):
                groups = ((face, said.get(face.id, UNLABELLED).person or face.group or 0) for face in placed)
                rows = [(row_of_face.get(face.id, row_of_group.get(group)), face) for face, group in groups]
                present = [(row, face) for row, face in rows if row is not None]
                for row, face in present:
                    self._widths[row] = face.width if row >= first else np.inf
                    if row >= first and is_poor(face.width, face.score, face.strength, population):
                        self._poor[row] = True
                    elif face.start is not None:
                        self._tracks.add(face.id)
                spans = [(face.start, face.end) for _, face in present]
                pairs += [(present[one][0], present[other][0]) for one, other in seen_together(spans)]
            apart.append(np.array(pairs, int).reshape(-1, 2))
        return np.concatenate(apart)


def _write(connection: Connection, outcome: list[Gain]) -> None:
    rows, centres = [], []
    for group, faces, fit, centre in outcome:
        is_erased = group and not people.roots_of(connection, [group])
        if (number := group) is None or is_erased:
            number = rebuilding.heir_number(connection, faces.tolist()) or people.new_person(connection)
        rows += [(number, value, face) for face, value in zip(faces.tolist(), fit.tolist(), strict=True)]
        centres += [(number, *centre[1:])] if centre else []
    guesses.write_clusters(connection, sorted(rows, key=lambda row: row[2]))
    templates.write_centres(connection, centres)
    rebuilding.forget_former_groups(connection)
