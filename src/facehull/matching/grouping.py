"""Sorting faces into people, with no count or threshold to guess.

Average linkage, merging mutual nearest groups round by round. Unlike a radius around each face, an average cannot be
chained from one person to the next by a few look-alike photos.
"""

from collections.abc import Callable, Sequence

import numpy as np

from facehull.arrays import Indices, Matrix
from facehull.core.samples import evenly_spaced, unit_rows
from facehull.matching.calibration import Strangers, fit_scores
from facehull.vision.population import Population

FALSE_LINKS = 0.01
"""The chance allowed that a lone stranger is joined to any of the other groups."""
NEIGHBOURS = 12
ESTABLISHED = 5
"""A group of this many faces has a mean steady enough to recognise the person's hardest photos."""
_BLOCK = 256


def group_directions(
    directions: Matrix,
    population: Population,
    exclusive: Callable[[int, int], bool] | None = None,
    places: Sequence[int] | Indices | None = None,
) -> Indices:
    """A group number for each row: a unit descriptor, or the plain mean of a track's.

    Rows with the same entry in `places` come from one file, and are kept apart if `exclusive` says so of them.
    """
    count = len(directions)
    if count < 2:
        return np.zeros(count, np.intp)
    groups = _Groups(directions, exclusive, places)
    strangers = _strangers_among(directions, population)
    bar = strangers.threshold(FALSE_LINKS, max(count // 4, 10))
    edges = _likely_pairs(directions, strangers.location + (bar - strangers.location) * 0.7)
    while len(edges):
        alike = groups.average_likeness(edges)
        # Averaging shortens the groups' means, and strangers' products shrink in part with them.
        lengths = np.linalg.norm(groups.sums, axis=1) / groups.sizes
        needed = strangers.location + (bar - strangers.location) * np.sqrt(lengths[edges].prod(1))
        edges, merged = groups.merge_best(edges, alike, alike >= needed)
        if not merged:
            break
    groups.adopt_stragglers(strangers)
    return np.unique(groups.roots(), return_inverse=True)[1]


class _Groups:
    def __init__(
        self, directions: Matrix, exclusive: Callable[[int, int], bool] | None, places: Sequence[int] | Indices | None
    ) -> None:
        self.sums = directions.astype(np.float32)
        self.sizes = np.ones(len(directions))
        self._parent = np.arange(len(directions))
        self._exclusive = exclusive or (lambda first, second: True)
        self._by_place: list[dict[int, list[int]]] = [
            {} if places is None else {int(places[row]): [row]} for row in range(len(directions))
        ]

    def average_likeness(self, edges: Indices) -> Matrix:
        parts = np.array_split(edges, -(-len(edges) // 20_000))
        products = np.concatenate(
            [np.einsum("ij,ij->i", self.sums[part[:, 0]], self.sums[part[:, 1]]) for part in parts]
        )
        return products / self.sizes[edges].prod(1)

    def merge_best(self, edges: Indices, alike: Matrix, enough: Indices) -> tuple[Indices, bool]:
        """Merge, best first, pairs that are (nearly) the best for both sides. Gives the edges that remain."""
        best = np.full(len(self.sizes), -np.inf)
        for side in edges[enough].T:
            np.maximum.at(best, side, alike[enough])
        # The slack lets a large group take in many faces in a round, each still checked against the grown group.
        due = np.flatnonzero(enough & (alike >= best[edges].min(1)) & (alike >= best[edges].max(1) - 0.05))
        kept = np.ones(len(edges), bool)
        for edge in due[np.argsort(-alike[due], kind="stable")].tolist():
            first, second = (self._root(row) for row in edges[edge].tolist())
            if (
                first != second
                and self.sums[first] @ self.sums[second]
                >= (alike[edge] - 0.03) * self.sizes[first] * self.sizes[second]
            ):
                kept[edge] = self._join(first, second)
        low, high = np.sort(self.roots()[edges[kept]], axis=1).T
        return np.column_stack(np.divmod(np.unique((low * len(best) + high)[low != high]), len(best))), bool(len(due))

    def adopt_stragglers(self, strangers: Strangers) -> None:
        """Identify the small groups among the established ones, as a gallery would, at a tenth of the usual risk."""
        roots = np.unique(self.roots())
        large, small = roots[self.sizes[roots] >= ESTABLISHED], roots[self.sizes[roots] < ESTABLISHED]
        if not len(large):
            return
        means, bar = unit_rows(self.sums[large]), strangers.threshold(FALSE_LINKS / 10, max(len(large), 10))
        for start in range(0, len(small), _BLOCK):
            part = small[start : start + _BLOCK]
            alike = unit_rows(self.sums[part]) @ means.T
            for row in np.flatnonzero(alike.max(1) >= bar):
                self._join(int(part[row]), int(large[alike[row].argmax()]))

    def roots(self) -> Indices:
        while not np.array_equal(above := self._parent[self._parent], self._parent):
            self._parent = above
        return self._parent

    def _root(self, row: int) -> int:
        while self._parent[row] != row:
            row = int(self._parent[row])
        return row

    def _join(self, first: int, second: int) -> bool:
        small, large = sorted((first, second), key=lambda root: self.sizes[root])
        mine, theirs = self._by_place[small], self._by_place[large]
        if any(self._exclusive(a, b) for place, rows in mine.items() for b in theirs.get(place, ()) for a in rows):
            return False
        for place, rows in mine.items():
            theirs.setdefault(place, []).extend(rows)
        mine.clear()
        self._parent[small] = large
        self.sums[large] += self.sums[small]
        self.sizes[large] += self.sizes[small]
        return True


def _strangers_among(directions: Matrix, population: Population) -> Strangers:
    """The collection's own location, kept within the range that strangers can have: it may be all of one person."""
    sample = directions[evenly_spaced(len(directions), 600)]
    products = (sample @ sample.T)[np.triu_indices(len(sample), 1)]
    unrelated = products[products < population.beyond_strangers(3.5)]
    seen = fit_scores(unrelated, 0).location if len(unrelated) >= 100 else np.inf
    return Strangers(
        float(np.clip(seen, population.pair_location, population.beyond_strangers(1))), population.pair_spread
    )


def _likely_pairs(directions: Matrix, least: float) -> Indices:
    """Each row's nearest few, and a few more at any likeness above `least`, which link up bursts of near-copies."""
    count = len(directions)
    rows = directions.astype(np.float32, copy=False)
    order = np.random.default_rng(0).permutation(count)
    rows, found = rows[order], []
    for start in range(0, count, _BLOCK):
        block = rows[start : start + _BLOCK]
        products = block @ rows[: start + len(block)].T
        for offset, row in enumerate(products):
            near = np.flatnonzero(row[: start + offset] >= least)
            if len(near) > NEIGHBOURS + 4:
                near = np.append(near[np.argpartition(-row[near], NEIGHBOURS)[:NEIGHBOURS]], near[-4:])
            found.append(order[near] * count + order[start + offset])
    return np.column_stack(np.divmod(np.unique(np.concatenate(found)), count))
