"""Enrolled people as exemplars, and how alike a face is to each of them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from facehull.arrays import Indices, Matrix
from facehull.core.exemplars import extract_exemplars
from facehull.core.projection import Hull
from facehull.core.samples import unit_rows
from facehull.matching.nearest import NearestRows

EXEMPLARS = 8
NEAREST_SHARE = 0.4
"""How much of a likeness comes from the nearest exemplar; the rest comes from the person's mean."""
WHOLE_HULL_UP_TO = 150
"""People. A larger gallery solves the hull among a shortlist."""
SHORTLIST = 16

Space = Callable[[Matrix], Matrix]
"""From directions (see `Population.directions`), or means of them, to the unit vectors that are compared."""


@dataclass(frozen=True, eq=False)
class Template:
    """One person, in means of their faces' directions. It depends on nobody else, so it is made once."""

    mean: Matrix
    exemplars: Matrix
    shown: Indices
    """For each exemplar, the face nearest to it."""


def template_of(directions: Matrix, faces: Indices) -> Template:
    """`faces` numbers the rows, as the caller wants to hear of them."""
    found = extract_exemplars(directions, EXEMPLARS)
    return Template(directions.mean(0), found.means, faces[found.nearest])


class Roster:
    """Some people side by side."""

    def __init__(self, templates: Mapping[int, Template], space: Space = unit_rows) -> None:
        self.people = np.array(list(templates))
        counts = [len(template.exemplars) for template in templates.values()]
        self.owners = np.repeat(self.people, counts)
        self.shown = np.concatenate([template.shown for template in templates.values()])
        self._starts = np.cumsum([0, *counts[:-1]])
        self._exemplars = space(np.vstack([template.exemplars for template in templates.values()], dtype=np.float32))
        self._means = space(np.array([template.mean for template in templates.values()], np.float32))

    def likeness(self, vectors: Matrix) -> Matrix:
        """Faces x people. The mean resists a bad photo, and the nearest exemplar allows for a rare pose."""
        nearest = np.maximum.reduceat(vectors @ self._exemplars.T, self._starts, axis=1)
        return NEAREST_SHARE * nearest + (1 - NEAREST_SHARE) * (vectors @ self._means.T)

    def hull_weights(self, vectors: Matrix) -> Matrix:
        """Faces x exemplars. What is missing from one has gone to the origin, the corner for "nobody"."""
        return self._hull.dense_weights(vectors)[:, :-1]

    def shares(self, weights: Matrix) -> Matrix:
        return np.add.reduceat(weights, self._starts, axis=1)

    @cached_property
    def _hull(self) -> Hull:
        return Hull(np.vstack([self._exemplars, np.zeros_like(self._exemplars[:1])]))


class Directory:
    """Everyone enrolled. Of many people only the means are held, and exemplars are fetched for a shortlist."""

    def __init__(
        self, people: Indices, means: Matrix, fetch: Callable[[Indices], Mapping[int, Template]], space: Space
    ) -> None:
        self.size, self.space = len(people), space
        self._people, self._fetch = people, fetch
        self.everyone = Roster(fetch(people), space) if len(people) <= WHOLE_HULL_UP_TO else None
        self._nearest = NearestRows(space(means))

    def roster(self, people: Indices) -> Roster:
        """A roster that has at least these people."""
        return self.everyone or Roster(self._fetch(people), self.space)

    def candidates(self, vectors: Matrix) -> Roster:
        """The people whom these faces, all of one person, might be."""
        return self.everyone or self.roster(self._people[self._nearest.search(vectors.mean(0), SHORTLIST)])
