"""How sure a "yes" has to be. Callers choose a level, and only this module turns one into a score."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import Enum, auto

import numpy as np

from facehull.arrays import Matrix
from facehull.matching.strangers import CLEARLY, Strangers, among_a_library, cautious_pairs
from facehull.options import STRANGER_RATE
from facehull.results import Verdict
from facehull.vision.population import Population

_NOT_RULED_OUT_RATE, _MIGHT_BE_RATE, _BEYOND_DOUBT_RATE = 0.5, 0.1, 0.001
_EVEN_ODDS_AT, _STEEPNESS = 0.2, 2.0
"""A face is as likely a person's as not at the score that this share of strangers reach. The odds' logarithm grows by
so much with each spread."""
_HELP_OF_A_GROUP = 20
"""A face that its group vouches for passes at this many times the stranger rate, up to even odds."""
_GROUPS_OF_ONE_PERSON, _STANDS_OUT = 3, 2.0
"""A match needs so many spreads over the best face of the next group."""


class Level(Enum):
    NOT_RULED_OUT = auto()
    """Enough to hide a face. Half of strangers reach it, since a child may be that unlike their own photos."""
    MIGHT_BE = auto()
    """Enough to weigh other evidence. A tenth of strangers reach it."""
    IS = auto()
    """Enough to name it. The stranger rate's share of them reach it."""
    BEYOND_DOUBT = auto()
    """Enough to show it where strangers must not be seen. One in a thousand reaches it."""


@dataclass(frozen=True)
class Scale:
    """What scores mean in one kind of comparison, in which a stranger has so many `tries`."""

    strangers: Strangers
    tries: int = 1
    rate: float = STRANGER_RATE

    @classmethod
    def of_pairs(cls, population: Population, tries: int = 1, rate: float = STRANGER_RATE) -> "Scale":
        """For one face against another, as in `verify`."""
        return cls(cautious_pairs(population), tries, rate)

    @classmethod
    def of_search(
        cls, probe: Matrix, scores: Matrix, of_groups: Iterable[float], population: Population, rate: float
    ) -> "Scale":
        """For one face against a library, in which it has these scores, and these best ones in some of its groups.

        A face that is like many people is of a kind that the network confuses, and must stand out from them.
        """
        usual, tries = among_a_library(scores, population), max(len(scores), 1)
        others = sorted(of_groups, reverse=True)[_GROUPS_OF_ONE_PERSON:]
        standing_out = max(others, default=-np.inf) + _STANDS_OUT * usual.spread - usual.threshold(STRANGER_RATE, tries)
        more = max(standing_out, float(population.allowances(probe)))
        return cls(replace(usual, location=usual.location + more), tries, rate)

    def bar(self, level: Level = Level.IS) -> float:
        rates = {
            Level.NOT_RULED_OUT: max(self.rate, _NOT_RULED_OUT_RATE),
            Level.MIGHT_BE: max(self.rate, _MIGHT_BE_RATE),
            Level.BEYOND_DOUBT: min(self.rate, _BEYOND_DOUBT_RATE),
        }
        return self._at(rates.get(level, self.rate))

    def bar_in_a_group(self) -> float:
        return self._at(min(self.rate * _HELP_OF_A_GROUP, max(self.rate, _EVEN_ODDS_AT)))

    def bar_for_a_second_face(self, level: Level) -> float:
        """For a name that another face in the picture has already, as in a mirror or a collage."""
        return max(self.bar(level), self._at(STRANGER_RATE)) + CLEARLY * self.strangers.spread

    def bar_for_two_people(self) -> float:
        """Two means are steadier than a face and a mean, and so more alike."""
        return self.bar(Level.BEYOND_DOUBT) + self.strangers.spread

    def score_at_odds(self, odds: float) -> float:
        return self._at(_EVEN_ODDS_AT) + float(np.log(odds)) * self.strangers.spread / _STEEPNESS

    def odds(self, scores: Matrix | float) -> Matrix:
        """That a face with this score is that person's."""
        return np.exp(_STEEPNESS * (scores - self._at(_EVEN_ODDS_AT)) / self.strangers.spread)

    def verdict(self, score: float, *, is_same: bool | None = None) -> Verdict:
        is_same = bool(score >= self.bar()) if is_same is None else is_same
        return Verdict(is_same, round(score, 4), round(max(self.bar(), -1.0), 4), self.confidence(score))

    def confidence(self, score: float) -> float:
        return round(self.strangers.confidence(score, self.tries), 6)

    def _at(self, rate: float) -> float:
        return self.strangers.threshold(rate, self.tries)
