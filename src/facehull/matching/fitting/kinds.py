"""Learning the kinds of face and the flaws of pictures, and measuring on held-out people how crowded each is."""

import warnings
from dataclasses import dataclass, replace

import numpy as np

from facehull.arrays import Indices, Mask, Matrix
from facehull.core.kinds import FAR_EXCESS, Kinds, Mixture
from facehull.core.samples import group_rows
from facehull.matching.fitting.cohort import Cohort
from facehull.vision.population import Population

MOST_COMPONENTS, PEOPLE_A_COMPONENT, FEWEST_IN_A_COMPONENT = 64, 25, 10
"""A component is the mean of so many people that it is nobody's face."""
AXES, FEWEST_FOR_AXES, _USUAL_FACES = 8, 50, 200
"""A component's own covariance is weighed against the common one as if that came from so many faces."""
FOLDS = 3
_TAIL = 1.85
"""How sharply, for each spread, the measure of crowding prefers the strangers who are most alike."""
_USUAL, _FAR = 0.2, 0.5
"""Quantiles of the faces, by their kinds' crowding or by the lengths of their local means."""
_ALLOWANCE = 2.8
"""How many times its measured crowding a far kind is expected to gain in a source of its own."""


@dataclass(frozen=True, eq=False)
class Fold:
    """Some of the people, and the kinds as they are learned from all the others."""

    cohort: Cohort
    kinds: Kinds
    strangers: Mask


def fit_kinds(cohort: Cohort, population: Population) -> tuple[Population, list[Fold]]:
    """The population with its kinds and its allowance, and the folds on which they were measured."""
    rows = population.centred(cohort.descriptors)
    posteriors = _components(rows, cohort)
    person = np.unique(cohort.people, return_inverse=True)[1]
    fold_of = np.random.default_rng(0).permutation(person.max() + 1)[person] % FOLDS
    folds, measures = [], []
    for is_held_out in (fold_of == fold for fold in range(FOLDS)):
        kinds = _learned(rows[~is_held_out], posteriors[~is_held_out], cohort[~is_held_out], cohort.flaws.max())
        held_out = cohort[is_held_out]
        directions = replace(population, kinds=kinds).directions(held_out.descriptors)
        folds.append(Fold(held_out, kinds, held_out.strangers(directions, population.same_location)))
        measures.append(_crowding(rows[is_held_out], folds[-1], population.pair_spread))
    kinds = _learned(rows, posteriors, cohort, cohort.flaws.max())
    kind_excess, flaw_excess = _excesses(*map(np.concatenate, zip(*measures, strict=True)))
    lengths, members = np.vecdot(kinds.means, kinds.means), posteriors[cohort.flaws == 0]
    usual, far = np.quantile(members @ lengths, (_USUAL, _FAR))
    farness = ((lengths - usual) / (far - usual + 1e-6)).clip(0, 1)
    allowance = _ALLOWANCE * np.average(kind_excess.clip(0), weights=members.sum(0) * farness + 1e-9)
    kind_excess = np.maximum(kind_excess, FAR_EXCESS * farness)

    def finished(kinds: Kinds) -> Kinds:
        return Kinds.restore(replace(kinds, kind_excess=kind_excess, flaw_excess=flaw_excess).state())

    population = replace(population, kinds=finished(kinds), allowance=float(allowance))
    return population, [replace(fold, kinds=finished(fold.kinds)) for fold in folds]


def _components(rows: Matrix, cohort: Cohort) -> Matrix:
    """How much each row belongs to each."""
    from sklearn.cluster import KMeans

    people, count = cohort.people, int(np.clip(cohort.head_count // PEOPLE_A_COMPONENT, 1, MOST_COMPONENTS))
    with warnings.catch_warnings(action="ignore"):  # It complains of fewer distinct rows than components.
        distances = KMeans(count, n_init=1, max_iter=50, random_state=0).fit_transform(rows, None, _shares(cohort))
    heads = np.array([len(np.unique(people[distances.argmin(1) == component])) for component in range(count)])
    distances = distances[:, heads >= min(FEWEST_IN_A_COMPONENT, heads.max())]
    return np.eye(distances.shape[1], dtype=np.float32)[distances.argmin(1)]


def _shares(cohort: Cohort) -> Matrix:
    """Each person weighs the same, however many faces they have."""
    _, person, counts = np.unique(
        cohort.people * (cohort.flaws.max() + 1) + cohort.flaws, return_inverse=True, return_counts=True
    )
    return (1 / counts[person]).astype(np.float32)


def _learned(rows: Matrix, posteriors: Matrix, cohort: Cohort, flaws: int) -> Kinds:
    """Without excesses."""
    weights = posteriors * _shares(cohort)[:, None] + 1e-9
    totals = weights.sum(0)
    means = weights.T @ rows / totals[:, None]
    variances = (1 - np.vecdot(means, means)).clip(0.01) / rows.shape[1]
    mixture = Mixture(means, variances, totals / totals.sum(), np.empty((len(means), 0, rows.shape[1]), np.float32))
    axes = _axes(mixture.looks(rows, mixture.posteriors(rows)), posteriors > 0, cohort)
    nothing = np.zeros(len(means), np.float32), np.zeros(flaws + 1, np.float32)
    return Kinds(
        means, variances, mixture.weights, axes, nothing[0], *_flaw_signs(rows, cohort.flaws, flaws), nothing[1]
    )


def _axes(looks: Matrix, members: Mask, cohort: Cohort) -> Matrix:
    """Those along which each component varies most beyond the cohort, scaled to damp it to the cohort's variance."""
    from scipy.linalg import eigh

    width = looks.shape[1]
    shares = _shares(cohort)
    looks = looks * np.sqrt(shares)[:, None]
    common, axes = looks.T @ looks / shares.sum(), np.zeros((members.shape[1], AXES, width), np.float32)
    for component, is_member in enumerate(members.T):
        if len(np.unique(cohort.people[is_member])) >= FEWEST_FOR_AXES and width > AXES:
            own, count = looks[is_member], shares[is_member].sum()
            beyond = (own.T @ own - count * common) / (count + _USUAL_FACES)
            extra, vectors = eigh(beyond, subset_by_index=(width - AXES, width - 1))
            usual = np.vecdot(vectors.T @ common, vectors.T)
            axes[component] = vectors.T * np.sqrt(1 - np.sqrt(usual / (usual + extra.clip(1e-12))))[:, None]
    return axes if axes.any() else axes[:, :0]


def _flaw_signs(rows: Matrix, flaws: Indices, most: int) -> tuple[Matrix, Matrix]:
    from sklearn.linear_model import LogisticRegression

    weights, biases = np.zeros((most + 1, rows.shape[1]), np.float32), np.full(most + 1, -30, np.float32)
    biases[0], scale = 0, 0.7 * np.sqrt(rows.shape[1])
    if flaws.any():
        with warnings.catch_warnings(action="ignore"):  # It is near enough long before it converges.
            regression = LogisticRegression(C=0.1, max_iter=60).fit(rows * np.float32(scale), flaws)
        # Of two classes, scikit-learn leaves out the first one's zeros.
        classes = regression.classes_[-len(regression.coef_) :]
        weights[classes], biases[classes] = regression.coef_ * scale, regression.intercept_
    return weights, biases


def _crowding(rows: Matrix, fold: Fold, spread: float) -> tuple[Matrix, ...]:
    """For each face: its flaw, the kinds and flaws that it seems to have, and how alike strangers of its kind and
    strangers with its flaw are to it."""
    posteriors, flaws = fold.kinds.posteriors(rows), fold.cohort.flaws
    looks = fold.kinds.looks(rows, posteriors)
    of_kind, of_flaw = np.zeros((2, len(rows)))
    for part in np.array_split(np.arange(len(rows)), len(rows) // 500 + 1):
        powers = np.exp((_TAIL / spread * looks[part] @ looks.T).clip(max=50))
        is_flawed_alike = fold.strangers[part] & (flaws[part, None] == flaws)
        alike = (posteriors[part] @ posteriors.T + 1e-6) * fold.strangers[part]
        for found, weights in ((of_kind, alike), (of_flaw, is_flawed_alike)):
            found[part] = np.log((np.vecdot(powers, weights) + 1e-12) / (weights.sum(1) + 1e-12)) / _TAIL
    return flaws, posteriors, fold.kinds.flaws(rows), of_kind, of_flaw


def _excesses(
    flaws: Indices, kinds: Matrix, seeming: Matrix, of_kind: Matrix, of_flaw: Matrix
) -> tuple[Matrix, Matrix]:
    """Over the least crowded faces. A kind of few faces is drawn towards the middle."""
    crowding = (kinds.T @ of_kind + 5 * np.median(of_kind)) / (kinds.sum(0) + 5)
    kind_excess = crowding - np.quantile(kinds[flaws == 0] @ crowding, _USUAL)
    by_flaw = np.array([of_flaw[rows].mean() for rows in group_rows(flaws)])
    return kind_excess, excess_for_flaws(by_flaw - by_flaw[0], flaws, seeming)


def excess_for_flaws(wanted: Matrix, flaws: Indices, seeming: Matrix) -> Matrix:
    """That gives the faces with each flaw the `wanted` one on average. A flaw is not always seen, so it is higher."""
    seen = np.array([seeming[rows].mean(0) for rows in group_rows(flaws)])
    return np.linalg.solve(seen.T @ seen + 0.01 * np.eye(seen.shape[1]), seen.T @ wanted)
