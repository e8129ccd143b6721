"""Enrolled people as exemplars, and how alike a face is to each of them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from facehull.arrays import Indices, Matrix
from facehull.core.exemplars import extract_exemplars
from facehull.core.likeness import at_unit_length, facing, lengths_of, likeness, looks_of
from facehull.core.neighbours import near_pairs
from facehull.core.projection import Hull
from facehull.matching.own_thresholds import OwnThresholds

EXEMPLARS = 8
NEAREST_SHARE = 0.4
"""How much of a likeness comes from the nearest exemplar; the rest comes from the person's mean."""
RARE_LOOK = 1.25
"""In spreads: a close match with one exemplar counts by itself, less this. So one photo can teach another age."""
WHOLE_HULL_UP_TO = 150
"""People. A larger gallery solves the hull among a shortlist."""
SHORTLIST = 16
_MEAN_BELOW_LIKENESS = 0.15

Space = Callable[[Matrix], Matrix]
"""From directions, or means of them, to the directions of unit length that are compared."""
Proposer = Callable[[Matrix, int], Indices]
"""A coarse index: from a vector to so many rows, among which are those nearest to it."""


@dataclass(frozen=True, eq=False)
class Template:
    """One person, in means of their faces' directions. It depends on nobody else, so it is made once."""

    mean: Matrix
    exemplars: Matrix
    shown: Indices
    """For each exemplar, the face nearest to it."""
    sameness: float
    """The mean cosine between two of their faces; 0 if there is only one."""


def template_of(directions: Matrix, faces: Indices) -> Template:
    """`faces` numbers the rows, as the caller wants to hear of them."""
    found = extract_exemplars(directions, EXEMPLARS)
    count, mean = len(directions), directions.mean(0)
    sameness = (count * float(lengths_of(mean)) ** 2 - 1) / (count - 1) if count > 1 else 0.0
    return Template(mean, found.means, faces[found.nearest], sameness)


class Roster:
    """Some people side by side."""

    def __init__(
        self, templates: Mapping[int, Template], space: Space = at_unit_length, own: OwnThresholds | None = None
    ) -> None:
        self.people = np.array(list(templates))
        counts = [len(template.exemplars) for template in templates.values()]
        self.owners = np.repeat(self.people, counts)
        self.shown = np.concatenate([template.shown for template in templates.values()])
        self._starts = np.cumsum([0, *counts[:-1]])
        self._exemplars = facing(space(np.vstack([each.exemplars for each in templates.values()], dtype=np.float32)))
        means = np.array([each.mean for each in templates.values()], np.float32)
        self._means = facing(space(means))
        sameness = np.array([each.sameness for each in templates.values()])
        self.offsets = own.offsets(self.people, means, sameness) if own else np.zeros(len(templates), np.float32)
        self._rare_look = RARE_LOOK * own.spread if own else np.inf

    def likeness(self, vectors: Matrix) -> Matrix:
        """Faces x people. The mean resists a bad photo, and the nearest exemplar allows for a rare pose."""
        nearest = np.maximum.reduceat(vectors @ self._exemplars.T, self._starts, axis=1)
        blended = NEAREST_SHARE * nearest + (1 - NEAREST_SHARE) * (vectors @ self._means.T)
        return np.maximum(blended, nearest - self._rare_look) - self.offsets

    def reached_by(self, vectors: Matrix, bar: float, people: Indices | None = None) -> Indices:
        """Which of very many faces are this much like anyone, or like any of these `people`."""
        wanted = slice(None) if people is None else np.isin(self.people, people)
        parts = np.array_split(vectors, len(vectors) // 2000 + 1)
        return np.concatenate([self.likeness(part)[:, wanted].max(1, initial=-np.inf) >= bar for part in parts])

    def hull_weights(self, vectors: Matrix) -> Matrix:
        """Faces x exemplars. What is missing from one has gone to the origin, the corner for "nobody"."""
        return self._hull.dense_weights(looks_of(vectors))[:, :-1]

    def shares(self, weights: Matrix) -> Matrix:
        return np.add.reduceat(weights, self._starts, axis=1)

    @cached_property
    def _hull(self) -> Hull:
        return Hull(looks_of(np.vstack([self._exemplars, np.zeros_like(self._exemplars[:1])])))


class Directory:
    """Everyone enrolled. Of many people only the means are held, and exemplars are fetched for a shortlist."""

    def __init__(
        self,
        people: Indices,
        means: Matrix,
        fetch: Callable[[Indices], Mapping[int, Template]],
        space: Space,
        own: OwnThresholds | None = None,
        indexer: Callable[[Matrix], Proposer | None] = lambda _: None,
    ) -> None:
        self.people, self.size, self.space, self._fetch = people, len(people), space, fetch
        self.everyone = Roster(fetch(people), space, own) if len(people) <= WHOLE_HULL_UP_TO else None
        self.means, self._own = space(means), own
        self._propose = indexer(looks_of(self.means))

    def roster(self, people: Indices) -> Roster:
        """A roster that has at least these people."""
        return self.everyone or Roster(self._fetch(people), self.space, self._own)

    def candidates(self, vectors: Matrix) -> Roster:
        """The people whom these faces, all of one person, might be."""
        if self.everyone:
            return self.everyone
        vector = vectors.mean(0).astype(np.float32)
        rows = self._propose(looks_of(vector), 16 * SHORTLIST) if self._propose else np.arange(self.size)
        products = likeness(self.means[rows] if self._propose else self.means, vector)
        return self.roster(self.people[rows[np.argpartition(-products, SHORTLIST - 1)[:SHORTLIST]]])

    def may_have_rivals(self, vectors: Matrix, owners: Indices, bars: Matrix) -> Indices:
        """For each face, whether it might be more like someone other than its owner than its bar."""
        if self.everyone:
            return np.ones(len(vectors), bool)
        nearest = np.empty(len(vectors))
        for rows in np.array_split(np.arange(len(vectors)), len(vectors) // 256 + 1):
            alike, columns = likeness(vectors[rows], self.means), np.flatnonzero(np.isin(self.people, owners[rows]))
            alike[:, columns] = np.where(owners[rows, None] == self.people[columns], -np.inf, alike[:, columns])
            nearest[rows] = alike.max(1)
        return nearest >= bars - _MEAN_BELOW_LIKENESS

    def within_reach(self, vectors: Matrix, threshold: float) -> Roster | None:
        """The people whom any of these faces might be named as, if there are any."""
        if self.everyone:
            return self.everyone
        rows = near_pairs(facing(vectors), self.means, threshold - _MEAN_BELOW_LIKENESS)[1]
        return self.roster(self.people[np.unique(rows)]) if len(rows) else None


def warm_up() -> None:
    """Load what exemplars and hulls are worked out with."""
    directions = at_unit_length(np.random.default_rng(0).normal(size=(20, 9)).astype(np.float32))
    Roster({0: template_of(directions, np.arange(20))}).hull_weights(directions)
