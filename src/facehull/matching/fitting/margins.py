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
from facehull.matching.fitting.kinds import Fold, excess_for_flaws
from facehull.matching.grouping import FALSE_LINKS, Linkage
from facehull.matching.in_memory import matcher_of_directions
from facehull.options import STRANGER_RATE
from facehull.vision.population import Population

SHAPES = ((4, 12), (15, 0), (40, 0))
"""Of a gallery: its people of one kind, and of any."""
FALSE_TRACKS = 1e-4
"""The share of strangers who would continue each other's tracks."""
_ALLOWANCE_SPENT, _OTHER_SOURCES, _MOST_FOR_OTHER_SOURCES = 0.8, 2.5, 0.4
"""Held-out people still come from the cohort's own sources. So they are tried with only this share of the allowance,
and others get so many times their headroom, but no more than so many spreads above it."""
_UNCERTAINTY = 5.0
"""In spreads: more headroom, over the root of the number of people."""
_ROUNDS = 2
_DRAWS, _PHOTOS, _FEWEST_TRIED = 6, 5, 300
_SHARE_OF_A_KIND, _PEOPLE_OF_A_KIND = 0.06, 60


def with_margins(population: Population, folds: list[Fold]) -> Population:
    """The headroom is what the most crowded kind needs. A flaw that needs more gets the rest as caution."""
    headroom = max([0, *_needed(population, folds, [_faces_by_kind(population, fold) for fold in folds]).values()])
    by_flaw = [{flaw: fold.cohort.flaws == flaw for flaw in set(fold.cohort.flaws.tolist()) - {0}} for fold in folds]
    for _ in range(_ROUNDS):
        needed = _needed(population, folds, by_flaw)
        population, folds = _more_cautious(population, folds, {flaw: each - headroom for flaw, each in needed.items()})
    with_other_sources = min(_OTHER_SOURCES * headroom, headroom + _MOST_FOR_OTHER_SOURCES)
    uncertain = min(_UNCERTAINTY / np.sqrt(sum(fold.cohort.head_count for fold in folds)), 1)
    grouping, tracking = np.mean([_pair_levels(replace(population, kinds=fold.kinds), fold) for fold in folds], axis=0)
    margins = {
        "headroom": with_other_sources + uncertain,
        "grouping_margin": max(grouping, 0),
        "tracking_level": tracking,
    }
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


def _needed(population: Population, folds: list[Fold], kinds: list[dict[int, Mask]]) -> dict[int, float]:
    """The headroom for each kind that has enough faces. `kinds` has their rows in each fold."""
    random, over = np.random.default_rng(0), defaultdict[int, list[float]](list)
    spent = _ALLOWANCE_SPENT * population.allowance
    for fold, own in zip(folds, kinds, strict=True):
        held_out, cohort = replace(population, kinds=fold.kinds, headroom=0.0, allowance=spent), fold.cohort
        directions = held_out.directions(cohort.descriptors)
        for (kind, rows), is_loose in product(own.items(), np.unique(cohort.is_loose)):
            alike = cohort.is_loose == is_loose
            for enrolled in _galleries(fold, alike & rows, alike & (cohort.flaws == 0), random):
                strangers = alike & rows & fold.strangers[[each[0] for each in enrolled]].all(0)
                tried = try_gallery([directions[each] for each in enrolled], directions[strangers], held_out)
                over[kind] += tried[1].tolist()
    return {kind: _passed_at_the_rate(np.array(each)) for kind, each in over.items() if len(each) >= _FEWEST_TRIED}


def _passed_at_the_rate(scores: Matrix) -> float:
    """In a tail that falls off exponentially, the mean of e times as many is that quantile, and is far steadier."""
    return float(np.sort(scores)[-round(np.e * STRANGER_RATE * len(scores)) :].mean())


def _faces_by_kind(population: Population, fold: Fold) -> dict[int, Mask]:
    """For each component, the faces without a flaw that lie nearest to it. Its own are too few to show a rate."""
    assert population.kinds
    clean, means = fold.cohort.flaws == 0, population.kinds.means
    nearness = np.where(clean, means @ population.centred(fold.cohort.descriptors).T, -np.inf)
    share = np.clip(_PEOPLE_OF_A_KIND / fold.cohort.head_count, _SHARE_OF_A_KIND, 1)
    least = np.quantile(nearness[:, clean], 1 - share, axis=1, keepdims=True)
    return dict(enumerate(nearness >= least))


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
    people = np.arange(len(enrolled))
    matcher = matcher_of_directions(np.vstack(enrolled), np.repeat(people, list(map(len, enrolled))), population)
    scores, strangers = matcher.directory.roster(people).likeness(probes), matcher.strangers
    return scores.argmax(1), (scores.max(1) - strangers.threshold(STRANGER_RATE, len(people))) / strangers.spread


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
    linkage = Linkage.of(directions, len(directions), population)
    return (
        (np.quantile(alike.max(1), 1 - 4 * FALSE_LINKS) - linkage.needed(1.0)) / population.pair_spread,
        (np.quantile(alike[strangers], 1 - FALSE_TRACKS) - population.pair_location) / population.pair_spread,
    )
