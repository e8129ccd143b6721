"""From the share of strangers that may be named to a threshold, and from a score back to a confidence.

A stranger's likeness to one enrolled person is close to normal. What differs between galleries is its location (people
filmed in one studio, or of one age, are more alike) and, less, its spread. The gallery shows both, since each of its
people is a stranger to the rest. Against N people a stranger has N tries.
"""

import math
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from facehull.arrays import Indices, Matrix, State
from facehull.vision.population import Population

TAIL_STRETCH = 0.012
"""Real tails are a little heavier than normal: z deviations reach z + TAIL_STRETCH * z^2."""
LEFT_OF_A_STUDIO, TRUST_IN_SPREAD = 0.8, 0.45
"""Where local means are taken off: the share of a studio's likeness that remains, and the most that a gallery's own
spread weighs against the usual one."""
LOWEST = -0.4
"""In spreads: how far below the usual a gallery's strangers are believed to lie. More would undo the cautions."""
FOR_MANY_FACES = 0.2
"""In spreads: more headroom for people with many faces, who give a stranger more to resemble."""
CLEARLY = 1.5
"""In spreads above the threshold: the same person beyond doubt, even twice in one picture."""
TWIN_DEVIATIONS = 3.2
"""Two people whose faces are this alike on average are taken for one person under two names."""
_MANY_FACES, _FEW_PEOPLE = 500, 4
_NORMAL = NormalDist()


@dataclass(frozen=True)
class Strangers:
    """The distribution of a stranger's score against one person."""

    location: float
    spread: float

    def threshold(self, rate: float, people: int = 1) -> float:
        """The score that this share of strangers reach against at least one of so many people."""
        if rate >= 1:
            return -math.inf
        deviations = -_NORMAL.inv_cdf(max(-math.expm1(math.log1p(-rate) / people), 1e-300))
        return self.location + self.spread * _stretched(deviations)

    def confidence(self, score: float, people: int = 1) -> float:
        """The share of strangers whose best score is lower: the inverse of `threshold`."""
        stretched = (score - self.location) / self.spread
        root = math.sqrt(1 + 4 * TAIL_STRETCH * max(stretched, 0))
        deviations = (root - 1) / (2 * TAIL_STRETCH) if stretched > 0 else stretched
        return _NORMAL.cdf(deviations) ** people

    def state(self) -> State:
        return {"location": np.array(self.location), "spread": np.array(self.spread)}

    @classmethod
    def restore(cls, state: State) -> "Strangers":
        return cls(float(state["location"]), float(state["spread"]))


@dataclass(frozen=True, eq=False)
class Evidence:
    """Scores of enrolled faces against people other than their own."""

    scores: Matrix
    pairs: Indices
    """For each score, the two people, as two columns."""


def cautious_pairs(population: Population) -> Strangers:
    """For comparing two faces with no gallery to learn from: halfway between the public at large and one studio."""
    headroom = population.headroom if population.kinds else 0
    return Strangers(population.beyond_strangers(population.studio_shift / 2 + headroom), population.pair_spread)


def among_a_library(scores: Matrix, population: Population) -> Strangers:
    """For one face against many. The median shows a library from one studio, and the tail a part of one.

    Either may be raised by the person's own faces, so each counts only up to a limit.
    """
    cautious, spread = cautious_pairs(population), population.pair_spread
    if not len(scores):
        return cautious
    median, tail = np.quantile(scores[:: len(scores) // 20_000 + 1], (0.5, 0.99)) + 2 * population.headroom * spread
    by_tail = tail - spread * _stretched(_NORMAL.inv_cdf(0.99)) if len(scores) >= _MANY_FACES else math.inf
    by_median = min(median, population.beyond_strangers(population.studio_shift + population.headroom))
    return Strangers(float(max(by_median, min(by_tail, cautious.location), population.pair_location)), spread)


def calibrate(evidence: Evidence, population: Population | None) -> Strangers:
    """Weigh the gallery's evidence against the prior, and lean to the safe side by what remains uncertain.

    A space learned from the gallery has no prior; it is learned only when there are enough people to go without.
    """
    prior = Strangers(population.pair_location, population.pair_spread) if population else None
    scores, pair_count, people = _without_twins(evidence, cautious_pairs(population) if population else None)
    seen = fit_scores(scores, pair_count) if pair_count else prior
    assert seen is not None
    # In spreads squared: pairs of people differ, and so do people in how much they resemble everyone.
    # LBP sees the light as much as the face, so one pair says even less about the next.
    between_pairs = 1.5 if population and not population.tells_people_apart else 0.5
    precision = 1 / (between_pairs / pair_count + 0.1 / people) if pair_count else 0.0
    if prior is None or population is None:
        location = seen.location + seen.spread / math.sqrt(precision)
        return Strangers(location, seen.spread * (1 + 1 / math.sqrt(2 * pair_count)))
    shift, trust, headroom = population.studio_shift, pair_count / (pair_count + 10), population.headroom
    if population.kinds:  # They, and each person's own threshold, have answered much of what sets a gallery apart.
        shift, trust = LEFT_OF_A_STUDIO * shift, TRUST_IN_SPREAD * trust
        faces_each = len(scores) / max(2 * pair_count, 1)
        headroom *= min(people / _FEW_PEOPLE, 1)  # With fewer, what is uncertain outweighs it.
        headroom += float(np.interp(faces_each, (5, 20), (0, FOR_MANY_FACES)))
        seen = Strangers(max(seen.location, population.beyond_strangers(LOWEST)), seen.spread)
    # Galleries lie between the public at large and one studio.
    expected, prior_precision = population.beyond_strangers(shift / 2), 4 / shift**2
    location = (expected * prior_precision + seen.location * precision) / (prior_precision + precision)
    spread = max(prior.spread, trust * seen.spread + (1 - trust) * prior.spread)
    return Strangers(location + spread * (headroom + 1 / math.sqrt(prior_precision + precision)), spread)


def fit_scores(scores: Matrix, independent: int) -> Strangers:
    """Only the upper tail matters, so the spread is the widest that any well-supported upper quantile implies."""
    location = float(np.median(scores))
    levels = [0.84] + [level for level in (0.97, 0.995) if independent * (1 - level) >= 0.8]
    spreads = [(np.quantile(scores, level) - location) / _stretched(_NORMAL.inv_cdf(level)) for level in levels]
    return Strangers(location, float(max(*spreads, 1e-3)))


def _stretched(deviations: float) -> float:
    return deviations + TAIL_STRETCH * max(deviations, 0) ** 2


def _without_twins(evidence: Evidence, prior: Strangers | None) -> tuple[Matrix, int, int]:
    """The scores between people who really differ, and how many pairs and people they come from."""
    if not len(evidence.scores):
        return evidence.scores, 0, 0
    low, high = np.sort(evidence.pairs, axis=1).T.astype(np.int64)
    pair = np.unique(low * (high.max() + 1) + high, return_inverse=True)[1]
    alike = np.bincount(pair, evidence.scores) / np.bincount(pair)
    usual = prior if prior and len(alike) < 10 else fit_scores(evidence.scores, 0)
    distinct = alike < usual.location + TWIN_DEVIATIONS * max(usual.spread, prior.spread if prior else 0)
    kept = distinct[pair]
    return evidence.scores[kept], int(distinct.sum()), len(np.unique(evidence.pairs[kept]))
