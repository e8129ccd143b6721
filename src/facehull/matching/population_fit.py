"""Fitting a descriptor's `Population` from labelled faces."""

import numpy as np

from facehull.arrays import Indices, Matrix
from facehull.core.samples import evenly_spaced, group_means, group_rows, unit_rows
from facehull.errors import UsageError
from facehull.matching.strangers import fit_scores
from facehull.vision.population import Population

FEWEST_PEOPLE = 10
_MOST_FACES = 3000


def fit_population(descriptors: Matrix, labels: Indices, studio_shift: float = 2.0) -> Population:
    groups = group_rows(labels)
    repeated = sum(len(rows) > 1 for rows in groups)
    if repeated < FEWEST_PEOPLE:
        raise UsageError(
            f"calibrating needs {FEWEST_PEOPLE} or more people with at least two photos each, not {repeated}"
        )
    flat = descriptors.reshape(len(descriptors), -1).astype(np.float32)
    mean = group_means(flat, labels).mean(0)
    groups = [groups[index] for index in evenly_spaced(len(groups), _MOST_FACES // 2)]
    rows = np.concatenate([rows[evenly_spaced(len(rows), max(2, _MOST_FACES // len(groups)))] for rows in groups])
    directions = unit_rows(flat[rows] - mean)
    first, second = np.triu_indices(len(rows), 1)
    cosines, same = (directions @ directions.T)[first, second], labels[rows][first] == labels[rows][second]
    strangers = fit_scores(cosines[~same], len(groups) * (len(groups) - 1) // 2)
    # The mean was taken from these same people, which pushes them apart by 1 / (people - 1). Others will not be.
    location = strangers.location + 1 / (len(groups) - 1)
    return Population(mean, location, strangers.spread, float(cosines[same].mean()), studio_shift)
