"""Whether the photos said to be of one person agree with each other."""

from collections.abc import Sequence

import numpy as np

from facehull.arrays import Indices, Matrix
from facehull.core.samples import evenly_spaced, unit_rows
from facehull.matching.candidates import Candidate, dominant
from facehull.vision.population import Population

AGREES = 2.6
"""In spreads above strangers: the cosine to a person's mean from which a photo passes for theirs."""
AGREES_IN_PROFILE = 1.6
LINKED = 4.2
"""Or the cosine to any one photo that passes, which lets photos from years ago in through those in between."""
CLEAR_MARGIN = 1.0


def choose_subjects(
    files: Sequence[Sequence[Candidate]], enrolled: Matrix, population: Population
) -> list[Candidate | None]:
    """In each file, the person whom the other files and the `enrolled` directions show, else the dominant one."""
    certain = np.vstack([enrolled, *(file[0].direction for file in files if len(file) == 1)])
    crowded = [index for index, file in enumerate(files) if len(file) > 1]
    voters = [crowded[index] for index in evenly_spaced(len(crowded), 30)]
    reference = unit_rows(certain.mean(0)) if len(certain) else None
    chosen = [dominant(file) for file in files]
    for index in crowded:
        directions = unit_rows(np.array([candidate.direction for candidate in files[index]]))
        if reference is not None:
            support = directions @ reference
        elif others := [np.array([each.direction for each in files[other]]) for other in voters if other != index]:
            support = np.mean([(directions @ unit_rows(other).T).max(1) for other in others], axis=0)
        else:
            continue
        second, best = np.argsort(support)[-2:]
        convincing = support[best] >= population.beyond_strangers(AGREES if population.tells_people_apart else 1)
        if convincing and support[best] - support[second] >= CLEAR_MARGIN * population.pair_spread:
            chosen[index] = files[index][best]
    return chosen


def shows_several_people(directions: Matrix, population: Population) -> bool:
    """Whether most pairs of these files, one row each, are no more alike than strangers."""
    if len(directions) < 3 or not population.tells_people_apart:
        return False
    sample = unit_rows(directions[evenly_spaced(len(directions), 200)])
    return bool(np.median((sample @ sample.T)[np.triu_indices(len(sample), 1)]) < population.beyond_strangers(2))


def find_strays(directions: Matrix, in_profile: Indices, trusted: Indices, population: Population) -> Indices:
    """Which files show someone other than most do. `directions` has one row for each file.

    Nothing is a stray without a majority to compare it with, or with a descriptor too weak to tell.
    """
    if len(directions) < 3 or not population.tells_people_apart:
        return np.zeros(len(directions), bool)
    directions = unit_rows(directions)
    bars = np.where(in_profile, population.beyond_strangers(AGREES_IN_PROFILE), population.beyond_strangers(AGREES))
    seed = (directions @ directions.sum(0)).argmax()
    core = trusted | (np.arange(len(directions)) == seed)
    while not core.all():
        rest = np.flatnonzero(~core)
        agreeing = directions[rest] @ unit_rows(directions[core].mean(0)) - bars[rest]
        members = directions[core][evenly_spaced(int(core.sum()), 500)]
        linked = (directions[rest] @ members.T).max(1) - population.beyond_strangers(LINKED)
        margins = np.maximum(agreeing, linked)
        if margins.max() < 0:
            break
        # The surest come in first, so that the doubtful ones are judged against a settled mean.
        core[rest[margins >= margins.max() / 2]] = True
    return ~core if core.sum() > len(core) / 2 else np.zeros(len(directions), bool)
