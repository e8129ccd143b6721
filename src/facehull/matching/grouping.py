"""Sorting faces into people, with no count or threshold to guess.

Average linkage, merging mutual nearest groups round by round. Unlike a radius around each face, an average cannot be
chained from one person to the next by a few look-alike photos.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from facehull.arrays import Indices, Matrix
from facehull.core.neighbours import near_pairs
from facehull.core.samples import evenly_spaced, unit_rows
from facehull.face import Face
from facehull.matching.strangers import Strangers, fit_scores
from facehull.vision.population import Population

FALSE_LINKS = 0.01
"""The chance allowed that a lone stranger is joined to any of the other groups."""
ESTABLISHED = 5
"""A group of this many faces has a mean steady enough to recognise the person's hardest photos."""
SAMPLE_FACES = 600
_EDGES_AT_ONCE = 4096


@dataclass(frozen=True)
class Linkage:
    """How alike faces must be to count as one person, in one collection."""

    strangers: Strangers
    faces: int
    established_elsewhere: int = 0
    """Established groups of the collection that take no part in this sorting."""

    @classmethod
    def of(cls, directions: Matrix, faces: int, population: Population) -> "Linkage":
        """From a sample of a collection of so many `faces`.

        The strangers' location is kept within the range that they can have: the collection may be all of one person.
        """
        sample = directions[evenly_spaced(len(directions), SAMPLE_FACES)]
        products = (sample @ sample.T)[np.triu_indices(len(sample), 1)]
        unrelated = products[products < population.beyond_strangers(3.5)]
        seen = fit_scores(unrelated, 0).location if len(unrelated) >= 100 else np.inf
        location = float(np.clip(seen, population.pair_location, population.beyond_strangers(1)))
        return cls(Strangers(location, population.pair_spread), faces)

    def needed(self, lengths: Matrix | float) -> Matrix:
        """Averaging shortens two groups' means, and strangers' products shrink in part with their `lengths`."""
        bar = self.strangers.threshold(FALSE_LINKS, max(self.faces // 4, 10))
        return self.strangers.location + (bar - self.strangers.location) * np.sqrt(lengths)

    @property
    def reach(self) -> float:
        """The least likeness at which two faces or groups are worth comparing."""
        return float(self.needed(0.49))


def group_directions(
    directions: Matrix, linkage: Linkage, apart: Indices | None = None, settled: Indices | None = None
) -> Indices:
    """A group number for each row: a unit descriptor, or the plain mean of a track's.

    The pairs of rows in `apart` never share a group. The first rows may be the means of groups that exist already,
    with their sizes in `settled`; these take in others, but never each other.
    """
    if len(directions) < 2:
        return np.zeros(len(directions), np.intp)
    groups = _Groups(directions, np.empty((0, 2), int) if apart is None else apart, settled)
    grown = np.arange(0 if settled is None else len(settled), len(directions))
    while len(grown):  # A grown group's mean finds the relatives that its single faces did not.
        before = groups.sizes.copy()
        groups.merge_along(groups.edges_from(grown, linkage.reach), linkage)
        grown = np.unique(groups.roots()[groups.sizes != before])
    groups.adopt_stragglers(linkage)
    return np.unique(groups.roots(), return_inverse=True)[1]


def seen_together(faces: Sequence[Face]) -> list[tuple[int, int]]:
    """The pairs among one file's faces that are in a picture at once, and so are two people."""
    if not faces or faces[0].start is None:
        return list(combinations(range(len(faces)), 2))
    pairs, present = [], list[int]()
    for row in sorted(range(len(faces)), key=lambda row: faces[row].start or 0):
        present = [other for other in present if (faces[other].end or 0) > (faces[row].start or 0)]
        pairs += [(other, row) for other in present if faces[other].at_once_with(faces[row])]
        present.append(row)
    return pairs


class _Groups:
    def __init__(self, directions: Matrix, apart: Indices, settled: Indices | None) -> None:
        self.means = directions.astype(np.float32)
        self.sizes = np.ones(len(directions))
        self._parent = np.arange(len(directions))
        self._settled = np.zeros(len(directions), bool)
        if settled is not None:
            self.sizes[: len(settled)], self._settled[: len(settled)] = settled, True
        self._rivals: dict[int, list[int]] = {}
        for first, second in apart.tolist():
            self._rivals.setdefault(first, []).append(second)
            self._rivals.setdefault(second, []).append(first)

    def edges_from(self, asking: Indices, least: float) -> Indices:
        roots = np.unique(self.roots())
        means = self.means if len(roots) == len(self.means) else self.means[roots]
        own = np.searchsorted(roots, asking)
        asked, found, _ = near_pairs(means if len(own) == len(roots) else means[own], means, least, own)
        return self._distinct(asking[asked], roots[found])

    def merge_along(self, edges: Indices, linkage: Linkage) -> None:
        while len(edges):
            parts = np.array_split(edges, -(-len(edges) // _EDGES_AT_ONCE))
            alike = np.concatenate([np.vecdot(self.means[part[:, 0]], self.means[part[:, 1]]) for part in parts])
            lengths = np.sqrt(np.vecdot(self.means, self.means))
            enough = alike >= linkage.needed(lengths[edges[:, 0]] * lengths[edges[:, 1]])
            if not enough.any():
                return
            edges = self._merge_best(edges, alike, enough)

    def adopt_stragglers(self, linkage: Linkage) -> None:
        """Identify the small groups among the established ones, as a gallery would, at a tenth of the usual risk."""
        roots = np.unique(self.roots())
        large, small = roots[self.sizes[roots] >= ESTABLISHED], roots[self.sizes[roots] < ESTABLISHED]
        bar = linkage.strangers.threshold(FALSE_LINKS / 10, max(len(large) + linkage.established_elsewhere, 10))
        asked, found, alike = near_pairs(unit_rows(self.means[small]), unit_rows(self.means[large]), bar)
        order = np.lexsort((-alike, asked))
        best = order[np.unique(asked[order], return_index=True)[1]]
        for straggler, group in zip(small[asked[best]].tolist(), large[found[best]].tolist(), strict=True):
            self._join(straggler, self._root(group))

    def roots(self) -> Indices:
        while not np.array_equal(above := self._parent[self._parent], self._parent):
            self._parent = above
        return self._parent

    def _merge_best(self, edges: Indices, alike: Matrix, enough: Indices) -> Indices:
        """Merge, best first, pairs that are (nearly) the best for both sides. Gives the edges that remain."""
        best = np.full(len(self.sizes), -np.inf, np.float32)
        for side in edges[enough].T:
            np.maximum.at(best, side, alike[enough])
        # The slack lets a large group take in many faces in a round, each still checked against the grown group.
        one, other = best[edges[:, 0]], best[edges[:, 1]]
        due = np.flatnonzero(enough & (alike >= np.minimum(one, other)) & (alike >= np.maximum(one, other) - 0.05))
        due = due[np.argsort(-alike[due], kind="stable")]
        kept = np.ones(len(edges), bool)
        for edge, (first, second), likeness in zip(due.tolist(), edges[due].tolist(), alike[due].tolist(), strict=True):
            first, second = self._root(first), self._root(second)
            if first != second and self.means[first] @ self.means[second] >= likeness - 0.03:
                kept[edge] = self._join(first, second)
        return self._distinct(*self.roots()[edges[kept]].T)

    def _distinct(self, first: Indices, second: Indices) -> Indices:
        """Each pair of two groups once."""
        count = len(self.sizes)
        keys = np.sort((np.minimum(first, second) * count + np.maximum(first, second))[first != second])
        return np.column_stack(np.divmod(keys[np.diff(keys, prepend=-1) != 0], count))

    def _root(self, row: int) -> int:
        while self._parent[row] != row:
            row = int(self._parent[row])
        return row

    def _join(self, first: int, second: int) -> bool:
        small, large = (first, second) if self.sizes[first] <= self.sizes[second] else (second, first)
        if self._settled[small] and self._settled[large]:
            return False
        if any(self._root(rival) == large for rival in self._rivals.get(small, ())):
            return False
        if small in self._rivals:
            self._rivals.setdefault(large, []).extend(self._rivals.pop(small))
        self._parent[small] = large
        self._settled[large] |= self._settled[small]
        self.sizes[large] += self.sizes[small]
        self.means[large] += (self.means[small] - self.means[large]) * float(self.sizes[small] / self.sizes[large])
        return True
