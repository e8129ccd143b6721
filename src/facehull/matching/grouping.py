"""Sorting faces into people, with no count or threshold to guess.

Average linkage, merging mutual nearest groups round by round. Unlike a radius around each face, an average cannot be
chained from one person to the next by a few look-alike photos.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from facehull.arrays import Indices, Matrix
from facehull.core.likeness import at_unit_length, facing, lengths_of, likeness
from facehull.core.neighbours import near_pairs
from facehull.core.samples import evenly_spaced
from facehull.face import Face, Span, at_once
from facehull.matching.strangers import CLEARLY, Strangers, fit_scores
from facehull.vision.population import Population

FALSE_LINKS = 0.01
"""The chance allowed that a lone stranger is joined to any of the other groups."""
ESTABLISHED = 5
"""A group of this many faces has a mean steady enough to recognise the person's hardest photos."""
SMALL_GROUP_CAUTION, CROWDED_FROM = 3.0, (100, 2000)
"""How many times more a small group's caution counts: not at all in a collection of the first size, fully from the
second on."""
CROWD = 20
"""Faces in one picture."""
POOR_MARGIN = 0.5
"""In spreads: how much more a poor face needs to join a group."""
SMALLEST_FACE, SURELY_A_FACE = 24, 0.8
"""Pixels across, and YuNet's score."""
AMPLE_FACE, SMALL_FACE_FACTOR, SMALL_FACE_SPREADS = 64, 4.0, 0.1
"""From this many pixels down to the smallest, a face's squared caution grows by up to that factor and those spreads.
They were chosen on the `fit` rows of `python -m benchmarks.street`."""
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
        products = likeness(sample, sample)[np.triu_indices(len(sample), 1)]
        unrelated = products[products < population.beyond_strangers(3.5)]
        seen = fit_scores(unrelated, 0).location if len(unrelated) >= 100 else np.inf
        location = float(np.clip(seen, population.pair_location, population.beyond_strangers(1)))
        return cls(
            Strangers(location + population.grouping_margin * population.pair_spread, population.pair_spread), faces
        )

    def needed(self, lengths: Matrix | float) -> Matrix:
        """Averaging shortens two groups' means, and strangers' products shrink in part with their `lengths`."""
        bar = self.strangers.threshold(FALSE_LINKS, max(self.faces // 4, 10))
        return self.strangers.location + (bar - self.strangers.location) * np.sqrt(lengths)

    @property
    def crowding(self) -> float:
        """From 0 for a collection in which no faces are alike by chance, to 1."""
        return float(np.interp(np.log(self.faces), np.log(CROWDED_FROM), (0, 1)))

    def cautions(self, usual: Matrix, widths: Matrix) -> Matrix:
        """Higher for small faces: among thousands of those some are always alike, and would draw in the rest."""
        smallness = self.crowding * np.interp(widths, (SMALLEST_FACE, AMPLE_FACE), (1, 0))
        extra = SMALL_FACE_FACTOR * usual**2 + SMALL_FACE_SPREADS * self.strangers.spread
        return np.sqrt(usual**2 + smallness * extra)

    @property
    def clear_margin(self) -> float:
        return CLEARLY * self.strangers.spread

    @property
    def clearly(self) -> float:
        return float(self.needed(1.0)) + self.clear_margin

    @property
    def reach(self) -> float:
        """The least likeness at which two faces or groups are worth comparing."""
        return float(self.needed(0.49))


def group_directions(
    directions: Matrix,
    linkage: Linkage,
    apart: Indices | None = None,
    settled: Indices | None = None,
    poor: Indices | None = None,
) -> Indices:
    """A group number for each row: a face's direction, or the plain mean of a track's.

    The pairs of rows in `apart` share a group only if they are clearly one person. The first rows may be the means of
    groups that exist already, with their sizes in `settled`; these take in others, but never each other. Rows that
    are marked `poor` found no group, and join only an established one that they clearly belong to.
    """
    if len(directions) < 2:
        return np.zeros(len(directions), np.intp)
    groups = _Groups(directions, np.empty((0, 2), int) if apart is None else apart, settled)
    groups.poor[:] = False if poor is None else poor
    first = 0 if settled is None else len(settled)
    grown = np.flatnonzero(~groups.poor[first:]) + first
    while len(grown):  # A grown group's mean finds the relatives that its single faces did not.
        before = groups.sizes.copy()
        groups.merge_along(groups.edges_from(grown, linkage.reach), linkage)
        grown = np.unique(groups.roots()[groups.sizes != before])
    groups.adopt_stragglers(linkage)
    groups.dissolve_doubtful(lengths_of(directions) < 0.99, linkage)
    return np.unique(groups.roots(), return_inverse=True)[1]


def is_poor(width: float, score: float, strength: float | None, population: Population) -> bool:
    """Whether a face is too small, or too little like a face to the networks, to tell whose it is."""
    is_weak = strength is not None and strength < population.least_strength
    return width < SMALLEST_FACE or is_weak or (population.kinds is not None and score < SURELY_A_FACE)


def looks_poor(face: Face, population: Population) -> bool:
    return is_poor(face.box[2] - face.box[0], face.score, face.samples[0].strength, population)


def seen_together(spans: Sequence[Span]) -> list[tuple[int, int]]:
    """The pairs among one file's faces that are in a picture at once, and so are most likely two people."""
    if not spans or spans[0][0] is None:
        return list(combinations(range(len(spans)), 2))
    pairs, present = [], list[int]()
    for row in sorted(range(len(spans)), key=lambda row: spans[row][0] or 0):
        present = [other for other in present if at_once(spans[other], spans[row])]
        pairs += [(other, row) for other in present]
        present.append(row)
    return pairs


class _Groups:
    def __init__(self, directions: Matrix, apart: Indices, settled: Indices | None) -> None:
        self.means = directions.astype(np.float32)
        self.sizes = np.ones(len(directions))
        self._parent = np.arange(len(directions))
        self.poor, self._settled = np.zeros((2, len(directions)), bool)
        if settled is not None:
            self.sizes[: len(settled)], self._settled[: len(settled)] = settled, True
        self._rivals: dict[int, list[int]] = {}
        for first, second in apart.tolist():
            self._rivals.setdefault(first, []).append(second)
            self._rivals.setdefault(second, []).append(first)

    def edges_from(self, asking: Indices, least: float) -> Indices:
        roots = np.unique(self.roots()[~self.poor])
        means = self.means if len(roots) == len(self.means) else self.means[roots]
        own = np.searchsorted(roots, asking)
        asked, found, _ = near_pairs(facing(means if len(own) == len(roots) else means[own]), means, least, own)
        return self._distinct(asking[asked], roots[found])

    def merge_along(self, edges: Indices, linkage: Linkage) -> None:
        while len(edges):
            parts = np.array_split(edges, -(-len(edges) // _EDGES_AT_ONCE))
            pairs = ((self.means[part[:, 0]], self.means[part[:, 1]]) for part in parts)
            alike = np.concatenate([np.vecdot(one, facing(other)) for one, other in pairs])
            lengths = lengths_of(self.means)
            enough = alike >= linkage.needed(lengths[edges[:, 0]] * lengths[edges[:, 1]])
            if not enough.any():
                return
            edges = self._merge_best(edges, alike, enough, linkage.clearly)

    def adopt_stragglers(self, linkage: Linkage) -> None:
        """Identify the small groups among the established ones, as a gallery would, at a tenth of the usual risk."""
        roots = np.unique(self.roots())
        large, small = roots[self.sizes[roots] >= ESTABLISHED], roots[self.sizes[roots] < ESTABLISHED]
        bar = linkage.strangers.threshold(FALSE_LINKS / 10, max(len(large) + linkage.established_elsewhere, 10))
        seekers = at_unit_length(self.means[small])
        homes = at_unit_length(self.means[large])
        asked, found, alike = near_pairs(facing(seekers), homes, bar)
        alike -= POOR_MARGIN * linkage.strangers.spread * self.poor[small[asked]]
        order = np.lexsort((-alike, asked))
        best = order[np.unique(asked[order], return_index=True)[1]]
        for edge in best[alike[best] >= bar]:
            self._join(int(small[asked[edge]]), self._root(int(large[found[edge]])), alike[edge] >= linkage.clearly)

    def dissolve_doubtful(self, is_track: Indices, linkage: Linkage) -> None:
        """Among thousands of faces, a few of a crowded kind are alike by chance. More photos will make them a group."""
        roots = self.roots()
        is_small = (self.sizes > 1) & (self.sizes < ESTABLISHED) & ~self._settled
        is_small[roots[is_track]] = False
        small = np.unique(roots[is_small[roots]])
        means, sizes = self.means[small], self.sizes[small]
        cautions = means[:, -1] ** 2
        alike = (sizes * lengths_of(means) ** 2 - 1) / (sizes - 1) - cautions
        weight = linkage.crowding * SMALL_GROUP_CAUTION
        by_chance = (weight * cautions > 0) & (alike < linkage.needed(1.0) + weight * cautions)
        # In a crowd, under one light, some two faces are alike by chance, and nothing else speaks for such a pair.
        company = {roots[row]: len(rivals) // 2 for row, rivals in self._rivals.items() if roots[row] in roots[rivals]}
        others = np.array([company.get(root, 0) for root in small])
        margin = linkage.clear_margin * np.interp(others, (1, CROWD), (0, 1))
        by_light = (sizes == 2) & (others > 0) & (alike < linkage.clearly + margin)
        doubtful = np.flatnonzero(np.isin(roots, small[by_chance | by_light]))
        self._parent[doubtful] = doubtful

    def roots(self) -> Indices:
        while not np.array_equal(above := self._parent[self._parent], self._parent):
            self._parent = above
        return self._parent

    def _merge_best(self, edges: Indices, alike: Matrix, enough: Indices, clearly: float) -> Indices:
        """Merge, best first, pairs that are (nearly) the best for both sides. Gives the edges that remain."""
        best = np.full(len(self.sizes), -np.inf, np.float32)
        for side in edges[enough].T:
            np.maximum.at(best, side, alike[enough])
        # The slack lets a large group take in many faces in a round, each still checked against the grown group.
        one, other = best[edges[:, 0]], best[edges[:, 1]]
        due = np.flatnonzero(enough & (alike >= np.minimum(one, other)) & (alike >= np.maximum(one, other) - 0.05))
        due = due[np.argsort(-alike[due], kind="stable")]
        kept = np.ones(len(edges), bool)
        for edge, (first, second), found in zip(due.tolist(), edges[due].tolist(), alike[due].tolist(), strict=True):
            first, second = self._root(first), self._root(second)
            if first != second:
                one, other = self.means[first], self.means[second]
                if (now := one @ other - 2 * one[-1] * other[-1]) >= found - 0.03:  # Their likeness, without a copy.
                    kept[edge] = self._join(first, second, now >= clearly)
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

    def _join(self, first: int, second: int, is_clear: bool) -> bool:
        small, large = (first, second) if self.sizes[first] <= self.sizes[second] else (second, first)
        if self._settled[small] and self._settled[large]:
            return False
        if not is_clear and any(self._root(rival) == large for rival in self._rivals.get(small, ())):
            return False
        if small in self._rivals:
            self._rivals.setdefault(large, []).extend(self._rivals.pop(small))
        self._parent[small] = large
        self._settled[large] |= self._settled[small]
        self.sizes[large] += self.sizes[small]
        self.means[large] += (self.means[small] - self.means[large]) * float(self.sizes[small] / self.sizes[large])
        return True
