"""Each person's own threshold, as an offset that is taken off every score for them.

So one threshold, and one meaning of `confidence`, still serve the whole gallery. All figures are in spreads.
"""

from dataclasses import dataclass
from statistics import NormalDist
from typing import Self

import numpy as np

from facehull.arrays import Indices, Matrix
from facehull.core.likeness import at_unit_length, likeness
from facehull.core.samples import evenly_spaced
from facehull.vision.population import Population

NEIGHBOURS, NEIGHBOUR_SHARE = 3, 0.5
BETWEEN_PEOPLE = 0.82
"""How far one person's faces differ, on average, in their likeness to another person."""
NAMESAKE = 6.0
"""Anyone closer than this is the same person under another name."""
ONE_SETTING, MOST_FOR_ONE_SETTING = 0.6, 5.7
_MOST_COMPARED = 2000


@dataclass(frozen=True, eq=False)
class OwnThresholds:
    population: Population
    people: Indices
    means: Matrix
    """Those of everyone enrolled, or of a sample."""
    usual: float | None = None
    """The gallery's threshold at the default rate, once it is known."""

    @classmethod
    def of(cls, population: Population, people: Indices, means: Matrix, usual: float | None = None) -> Self | None:
        kept = evenly_spaced(len(people), _MOST_COMPARED)
        return cls(population, people[kept], means[kept], usual) if population.kinds else None

    @property
    def spread(self) -> float:
        return self.population.pair_spread

    def offsets(self, people: Indices, means: Matrix, sameness: Matrix) -> Matrix:
        """A person needs more if their kind of face is crowded, or if their nearest enrolled neighbours are closer than
        chance would put them. One whose photos are all but the same was seen in one setting only, which makes anyone
        else in that setting look like them: they need a share of their own likeness to themselves."""
        offsets = self.population.allowances(means) + NEIGHBOUR_SHARE * self._excess(people, means)
        if self.usual is None:
            return offsets
        return np.maximum(offsets, (ONE_SETTING * sameness).clip(max=MOST_FOR_ONE_SETTING * self.spread) - self.usual)

    def _excess(self, people: Indices, means: Matrix) -> Matrix:
        others = len(self.people) - 1
        if not (count := min(NEIGHBOURS, others)):
            return np.zeros(len(people), np.float32)
        alike = likeness(at_unit_length(means), self.means)
        alike[(people[:, None] == self.people) | (alike > NAMESAKE * self.spread)] = 0
        nearest = np.partition(alike, -count, axis=1)[:, -count:].clip(0).sum(1)
        by_chance = sum(NormalDist().inv_cdf((others - rank - 0.375) / (others + 0.25)) for rank in range(count))
        return ((nearest - BETWEEN_PEOPLE * self.spread * by_chance) / NEIGHBOURS).clip(0)
