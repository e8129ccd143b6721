"""Fitting a descriptor's `Population` to a cohort."""

from dataclasses import replace

import numpy as np

from facehull.arrays import Matrix
from facehull.core.likeness import likeness
from facehull.core.samples import evenly_spaced, group_means, group_rows
from facehull.errors import UsageError
from facehull.matching.fitting.cohort import Cohort
from facehull.matching.fitting.kinds import Fold, fit_kinds
from facehull.matching.fitting.margins import with_margins
from facehull.matching.strangers import fit_scores
from facehull.options import Progress
from facehull.vision.population import RELIABLE_SEPARATION, Population

FEWEST_PEOPLE = 10
"""With two photos each."""
WEAKEST_SHARE = 0.02
USUAL_STUDIO = 0.2
"""The cosine between strangers from one studio, where none is measured. On Yale B both networks have about 0.16."""
_WIDEST_TAIL = 1.15
"""Over the spread that most strangers have. A wider one comes from one person who was taken for two."""
_ACTIVITY = "Calibrating"
_MOST_PEOPLE, _PHOTOS = 1000, 3


def fit_plain(cohort: Cohort, studio: Cohort | None = None) -> Population:
    """Its mean and its spreads, from the people with several photos. The `studio`'s people share one source."""
    cohort = cohort.clean
    groups = [rows for rows in group_rows(cohort.people) if len(rows) > 1]
    if len(groups) < FEWEST_PEOPLE:
        raise UsageError(f"calibrating needs {FEWEST_PEOPLE} or more people with two photos each, not {len(groups)}")
    known = cohort[np.concatenate(groups)]
    centred = Population(group_means(known.descriptors, known.people).mean(0), 0, 1, 1, 0)
    population = _measured(centred, [(centred, known)])
    alike = USUAL_STUDIO
    if studio is not None:
        rows = population.centred(studio.descriptors)
        alike = float(np.median((rows @ rows.T)[studio.people[:, None] != studio.people]))
    return replace(population, studio_shift=max(1.0, (alike - population.pair_location) / population.pair_spread))


def fit_network(population: Population, cohort: Cohort, report: Progress = lambda *_: None) -> Population:
    """A plain population with its kinds, margins and levels. The cohort should have spoiled copies."""
    report(_ACTIVITY, 0, 2)
    population, folds = fit_kinds(cohort, population)
    report(_ACTIVITY, 1, 2)
    least = float(np.quantile(cohort.clean.strengths, WEAKEST_SHARE))
    return with_margins(replace(_held_out(population, folds), least_strength=least), folds)


def _held_out(population: Population, folds: list[Fold]) -> Population:
    return _measured(population, [(replace(population, kinds=fold.kinds), fold.cohort.clean) for fold in folds])


def _measured(population: Population, parts: list[tuple[Population, Cohort]]) -> Population:
    """With the figures that each part's directions give, on its people with several photos."""
    own, others, heads = list[Matrix](), list[Matrix](), 0
    for measure, cohort in parts:
        groups = [rows for rows in group_rows(cohort.people) if len(rows) > 1]
        groups = [groups[index] for index in evenly_spaced(len(groups), _MOST_PEOPLE)]
        rows = np.concatenate([np.empty(0, int), *(rows[evenly_spaced(len(rows), _PHOTOS)] for rows in groups)])
        directions, people = measure.directions(cohort.descriptors[rows]), cohort.people[rows]
        first, second = np.triu_indices(len(rows), 1)
        alike, same = likeness(directions, directions)[first, second], people[first] == people[second]
        own, others, heads = [*own, alike[same]], [*others, alike[~same]], heads + len(groups)
    strangers, core = (fit_scores(np.concatenate(others), pairs) for pairs in (heads * (heads - 1) // 2, 0))
    # The mean was taken from these same people, which pushes them apart by 1 / (people - 1). Others will not be.
    location, same_location = strangers.location + 1 / (heads - 1), float(np.concatenate(own).mean())
    is_reliable = same_location - location >= RELIABLE_SEPARATION * core.spread
    spread = min(strangers.spread, _WIDEST_TAIL * core.spread) if is_reliable else strangers.spread
    return replace(population, pair_location=location, pair_spread=spread, same_location=same_location)
