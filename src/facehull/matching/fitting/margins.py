"""The margins that keep the stranger rate, found by trying galleries of held-out people of each kind."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import product

import numpy as np
from numpy.random import Generator

from facehull.arrays import Indices, Mask, Matrix
from facehull.core.likeness import likeness
from facehull.core.samples import evenly_spaced, group_rows
from facehull.matching.calibration import learn_thresholds, sample_rows
from facehull.matching.fitting.kinds import Fold, excess_for_flaws
from facehull.matching.grouping import FALSE_LINKS, Linkage
from facehull.matching.roster import Roster, template_of
from facehull.options import STRANGER_RATE
from facehull.vision.population import Population

SHAPES = ((4, 12), (15, 0), (40, 0))
"""Of a gallery: its people of one kind, and of any."""
FALSE_TRACKS = 1e-4
"""The share of strangers who would continue each other's tracks."""
_SAFETY, _UNCERTAINTY = 0.06, 5.0
"""In spreads: more headroom, since the rate is a ceiling; and more again, divided by the root of the people's number."""
_ROUNDS = 2
_DRAWS, _PHOTOS, _PEOPLE_A_KIND, _MOST_KINDS, _FEWEST_TRIED = 12, 5, 40, 16, 300


def with_margins(population: Population, folds: list[Fold]) -> Population:
    """The headroom is what the most crowded kind needs. A flaw that needs more gets the rest as caution."""
    kinds = _broad_kinds(population, folds)
    headroom = max([0, *_needed(population, folds, kinds).values()])
    for _ in range(_ROUNDS):
        needed = _needed(population, folds, [np.where(fold.cohort.flaws, fold.cohort.flaws, -1) for fold in folds])
        population, folds = _more_cautious(population, folds, {flaw: each - headroom for flaw, each in needed.items()})
    uncertain = _SAFETY + min(_UNCERTAINTY / np.sqrt(sum(fold.cohort.head_count for fold in folds)), 1)
    grouping, tracking = np.mean([_pair_levels(replace(population, kinds=fold.kinds), fold) for fold in folds], axis=0)
    margins = {"headroom": headroom + uncertain, "grouping_margin": max(grouping, 0), "tracking_level": tracking}
    return replace(population, **margins)


def _more_cautious(
    population: Population, folds: list[Fold], lacking: dict[int, float]
) -> tuple[Population, list[Fold]]:
    assert population.kinds
    flaws = np.concatenate([fold.cohort.flaws for fold in folds])
    seeming = np.vstack([fold.kinds.flaws(population.centred(fold.cohort.descriptors)) for fold in folds])
    wanted = np.array([max(lacking.get(flaw, 0), 0) for flaw in np.unique(flaws).tolist()])
    excess = population.kinds.flaw_excess + excess_for_flaws(wanted, flaws, seeming).astype(np.float32)
    folds = [replace(fold, kinds=replace(fold.kinds, flaw_excess=excess)) for fold in folds]
    return replace(population, kinds=replace(population.kinds, flaw_excess=excess)), folds


def _needed(population: Population, folds: list[Fold], kinds: list[Indices]) -> dict[int, float]:
    """The headroom for each kind that has enough faces. `kinds` has those of each fold's rows, or -1 for none."""
    random, over = np.random.default_rng(0), defaultdict[int, list[float]](list)
    for fold, own in zip(folds, kinds, strict=True):
        held_out, cohort = replace(population, kinds=fold.kinds, headroom=0.0), fold.cohort
        directions = held_out.directions(cohort.descriptors)
        for kind, is_loose in product(np.unique(own[own >= 0]).tolist(), np.unique(cohort.is_loose)):
            alike = cohort.is_loose == is_loose
            for enrolled in _galleries(fold, alike & (own == kind), alike & (cohort.flaws == 0), random):
                strangers = alike & (own == kind) & fold.strangers[[rows[0] for rows in enrolled]].all(0)
                over[kind] += try_gallery([directions[rows] for rows in enrolled], directions[strangers], held_out)[
                    1
                ].tolist()
    tried = {kind: each for kind, each in over.items() if len(each) >= _FEWEST_TRIED}
    return {kind: float(np.quantile(each, 1 - STRANGER_RATE)) for kind, each in tried.items()}


def _broad_kinds(population: Population, folds: list[Fold]) -> list[Indices]:
    """Those of each fold's faces without a flaw. One component has too few people to show a rate."""
    from scipy.cluster.hierarchy import fclusterdata

    assert population.kinds
    people = sum(fold.cohort.head_count for fold in folds)
    means, count = population.kinds.means, int(np.clip(people // _PEOPLE_A_KIND, 1, _MOST_KINDS))
    broad = fclusterdata(means, count, "maxclust", method="ward") if len(means) > 1 else np.ones(1, int)
    components = (fold.kinds.posteriors(population.centred(fold.cohort.descriptors)).argmax(1) for fold in folds)
    return [np.where(fold.cohort.flaws, -1, broad[own]) for fold, own in zip(folds, components, strict=True)]


def _galleries(fold: Fold, of_kind: Mask, anyone: Mask, random: Generator) -> Iterator[list[Indices]]:
    """Each person's rows. In every second draw only one of them is of the kind, as with one blurred photo of five."""
    cohort = fold.cohort
    own, others = (
        [np.flatnonzero(some)[rows] for rows in group_rows(cohort.people[some])] for some in (of_kind, anyone)
    )
    rest = {cohort.people[rows[0]]: rows for rows in others}

    def mixed(rows: Indices) -> Indices:
        clean = rest.get(cohort.people[rows[0]], rows)
        return np.r_[rows[0], clean[cohort.pictures[clean] != cohort.pictures[rows[0]]]]

    for count, beside in (shape for shape in SHAPES if 2 * shape[0] <= len(own)):
        for draw in range(_DRAWS):
            chosen = [own[row] for row in random.permutation(len(own))[:count]]
            chosen = list(map(mixed, chosen)) if draw % 2 else chosen
            chosen = [*chosen, *(others[row] for row in random.permutation(len(others))[:beside])]
            yield list({cohort.people[rows[0]]: rows[:_PHOTOS] for rows in reversed(chosen)}.values())


def try_gallery(enrolled: list[Matrix], probes: Matrix, population: Population) -> tuple[Indices, Matrix]:
    """Each probe's best person, and by how many spreads it passes the threshold of a gallery of these directions."""
    templates = {person: template_of(own, np.arange(len(own))) for person, own in enumerate(enrolled)}
    people, means = np.arange(len(enrolled)), np.array([template.mean for template in templates.values()])
    sample = sample_rows(owners := np.repeat(people, list(map(len, enrolled))))
    thresholds = learn_thresholds(np.vstack(enrolled)[sample], owners[sample], templates, population)
    scores = Roster(templates, own=thresholds.own(population, people, means)).likeness(probes)
    bar = thresholds.strangers.threshold(STRANGER_RATE, len(people))
    return scores.argmax(1), (scores.max(1) - bar) / thresholds.strangers.spread


def _pair_levels(population: Population, fold: Fold) -> tuple[float, float]:
    """Grouping's margin and tracking's level, from one face of each person."""
    firsts = np.flatnonzero(fold.cohort.flaws == 0)
    firsts = firsts[np.unique(fold.cohort.people[firsts], return_index=True)[1]]
    firsts = firsts[evenly_spaced(len(firsts), 3000)]
    directions, strangers = (
        population.directions(fold.cohort.descriptors[firsts]),
        fold.strangers[np.ix_(firsts, firsts)],
    )
    alike = np.where(strangers, likeness(directions, directions), -1)
    linkage = Linkage.of(directions, len(directions), replace(population, grouping_margin=0.0))
    return (
        (np.quantile(alike.max(1), 1 - 4 * FALSE_LINKS) - linkage.needed(1.0)) / population.pair_spread,
        (np.quantile(alike[strangers], 1 - FALSE_TRACKS) - population.pair_location) / population.pair_spread,
    )
