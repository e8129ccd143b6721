"""Fitting a descriptor's `Population` from people's faces, and from spoiled copies of them."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from facehull.arrays import Indices, Matrix
from facehull.core.kinds import Kinds, Mixture
from facehull.core.likeness import likeness
from facehull.core.samples import evenly_spaced, group_means, group_rows, unit_rows
from facehull.errors import UsageError
from facehull.matching.strangers import fit_scores
from facehull.vision.population import Population

FEWEST_PEOPLE = 10
MOST_COMPONENTS, PEOPLE_A_COMPONENT = 64, 50
"""A component is the mean of so many people that it is nobody's face."""
_MOST_FACES, _MOST_FOR_KINDS = 3000, 20_000
_TAIL = 1.85
"""How sharply, for each spread, the measure of crowding prefers the strangers who are most alike."""
Faces = tuple[Matrix, Indices]
"""Descriptors, and a number for the person of each."""


def fit_population(descriptors: Matrix, labels: Indices, studio_shift: float = 2.0) -> Population:
    """Without kinds."""
    repeated = sum(len(rows) > 1 for rows in group_rows(labels))
    if repeated < FEWEST_PEOPLE:
        raise UsageError(f"calibrating needs {FEWEST_PEOPLE} or more people with two photos each, not {repeated}")
    mean = group_means(descriptors.reshape(len(descriptors), -1).astype(np.float32), labels).mean(0)
    return _measured(Population(mean, 0, 1, 1, studio_shift), descriptors, labels)


def with_kinds(population: Population, measured_on: Faces, varied: Faces, spoiled: Mapping[str, Faces]) -> Population:
    """The kinds are learned from `varied` faces, and from copies of some that are `spoiled` in one way or another."""
    from sklearn.linear_model import LogisticRegression
    from sklearn.mixture import GaussianMixture

    kept = evenly_spaced(len(varied[1]), _MOST_FOR_KINDS)
    sets = [(varied[0][kept], varied[1][kept]), *spoiled.values()]
    rows = population.centred(np.concatenate([each[0] for each in sets]))
    people = np.concatenate([each[1] for each in sets])
    flaws = np.repeat(np.arange(len(sets)), [len(each[1]) for each in sets])
    count = int(np.clip(len(np.unique(people)) // PEOPLE_A_COMPONENT, 1, MOST_COMPONENTS))
    fitted = GaussianMixture(count, covariance_type="spherical", random_state=0).fit(rows.astype(np.float64))
    mixture = Mixture(*(each.astype(np.float32) for each in (fitted.means_, fitted.covariances_, fitted.weights_)))
    posteriors = mixture.posteriors(rows)
    looks, clean = unit_rows(rows - mixture.local_means(posteriors)), flaws == 0

    among_kind = _crowding(looks[clean], people[clean], posteriors[clean], population)
    crowding = (posteriors[clean].T @ among_kind + 5 * np.median(among_kind)) / (posteriors[clean].sum(0) + 5)
    crowding -= np.quantile(posteriors[clean] @ crowding, 0.2)

    scale = 0.7 * np.sqrt(rows.shape[1])
    regression = LogisticRegression(C=0.1, max_iter=500).fit(rows * scale, flaws)
    # Of two classes, scikit-learn leaves out the first one's zeros.
    weights = np.pad(regression.coef_ * scale, ((len(sets) - len(regression.coef_), 0), (0, 0)))
    biases = np.pad(regression.intercept_, (len(sets) - len(regression.coef_), 0))
    among_flawed = np.zeros(len(rows))
    for each in group_rows(flaws):
        among_flawed[each] = _crowding(looks[each], people[each], np.ones((len(each), 1), np.float32), population)
    among_flawed = (among_flawed - np.median(among_flawed[clean])).clip(max=3.8)
    chances = regression.predict_proba(rows * scale)
    flaw_crowding = np.linalg.solve(chances.T @ chances + np.eye(len(sets)), chances.T @ among_flawed)
    flaw_crowding -= np.quantile(chances[clean] @ flaw_crowding, 0.5)

    kinds = Kinds(mixture.means, mixture.variances, mixture.weights, crowding, weights, biases, flaw_crowding)
    return _measured(replace(population, kinds=Kinds.restore(kinds.state())), *measured_on)


def _crowding(looks: Matrix, people: Indices, posteriors: Matrix, population: Population) -> Matrix:
    """For each face, in spreads, a soft maximum of its cosines to the other people of its kind."""
    parts = []
    for rows in np.array_split(np.arange(len(looks)), len(looks) // 500 + 1):
        weights = (posteriors[rows] @ posteriors.T + 1e-12) * (people[rows, None] != people)
        powers = np.exp((_TAIL * looks[rows] @ looks.T / population.pair_spread).clip(max=50))
        parts.append(np.log((weights * powers).sum(1) / weights.sum(1)) / _TAIL)
    return np.concatenate(parts)


def _measured(population: Population, descriptors: Matrix, labels: Indices) -> Population:
    """With the figures that its own directions give on these people."""
    groups = group_rows(labels)
    groups = [groups[index] for index in evenly_spaced(len(groups), _MOST_FACES // 2)]
    rows = np.concatenate([rows[evenly_spaced(len(rows), max(2, _MOST_FACES // len(groups)))] for rows in groups])
    directions = population.directions(descriptors[rows])
    first, second = np.triu_indices(len(rows), 1)
    alike, same = likeness(directions, directions)[first, second], labels[rows][first] == labels[rows][second]
    strangers = fit_scores(alike[~same], len(groups) * (len(groups) - 1) // 2)
    # The mean was taken from these same people, which pushes them apart by 1 / (people - 1). Others will not be.
    location = strangers.location + 1 / (len(groups) - 1)
    own = float(alike[same].mean())
    return replace(population, pair_location=location, pair_spread=strangers.spread, same_location=own)
