"""Whether the photos said to be of one person agree with each other."""

from collections.abc import Sequence

import numpy as np

from facehull.arrays import Indices, Matrix
from facehull.core.likeness import at_unit_length, directions_of, likeness, looks_of
from facehull.core.samples import evenly_spaced, group_rows
from facehull.matching.candidates import Candidate, dominant
from facehull.matching.grouping import Linkage, group_directions
from facehull.vision.population import Population

AGREES = 2.6
"""In spreads above strangers: the likeness to a person's mean from which a photo passes for theirs."""
AGREES_IN_PROFILE = 1.6
LINKED = 4.2
"""Or the likeness to any one photo that passes, which lets photos from years ago in through those in between."""
WITNESS_MARGIN = 1.0
"""A group's mean is more like everyone than one face is, and needs so much more."""
CLEAR_MARGIN = 1.0


def choose_subjects(
    files: Sequence[Sequence[Candidate]], enrolled: Matrix, population: Population, by_size_alone: bool = False
) -> list[Candidate | None]:
    """In each file, the person whom the other files and the `enrolled` directions show, else the dominant one."""
    certain = np.vstack([enrolled, *(file[0].direction for file in files if len(file) == 1)])
    crowded = [index for index, file in enumerate(files) if len(file) > 1]
    voters = [crowded[index] for index in evenly_spaced(len(crowded), 30)]
    reference = at_unit_length(certain.mean(0)) if len(certain) else None
    chosen = [dominant(file, by_size_alone) for file in files]
    for index in crowded:
        directions = at_unit_length(np.array([candidate.direction for candidate in files[index]]))
        if reference is not None:
            support = likeness(directions, reference)
        elif others := [np.array([each.direction for each in files[other]]) for other in voters if other != index]:
            support = np.mean([likeness(directions, at_unit_length(other)).max(1) for other in others], axis=0)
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
    sample = at_unit_length(directions[evenly_spaced(len(directions), 200)])
    return bool(np.median(likeness(sample, sample)[np.triu_indices(len(sample), 1)]) < population.beyond_strangers(2))


def find_strays(directions: Matrix, in_profile: Indices, trusted: Indices, population: Population) -> Indices:
    """Which files show someone other than most do. `directions` has one row for each file.

    Nothing is a stray without a majority to compare it with, or with a descriptor too weak to tell. Cautions play
    no part: they are reasons to doubt a likeness, and none to doubt the user.
    """
    if len(directions) < 3 or not population.tells_people_apart:
        return np.zeros(len(directions), bool)
    directions = directions_of(looks_of(at_unit_length(directions)))
    core = trusted | (np.arange(len(directions)) == likeness(directions, directions.sum(0)).argmax())
    core = _grown(core, np.arange(len(core)), directions, in_profile, population, directions, np.zeros(len(core)))
    return ~core if core.sum() > len(core) / 2 else np.zeros(len(directions), bool)


def find_strangers(
    directions: Matrix, in_profile: Indices, known: Indices, population: Population, witnesses: Matrix
) -> tuple[Indices, Indices]:
    """Which files show someone other than the `known` ones do, however many they are; and a number for who.

    Files that look like one person are judged together, so that one chance likeness cannot let them all in. For the
    same reason a file is judged by its witness, the mean of its group in the library, unless that row is NaN.
    """
    groups = np.full(len(directions), -1)
    if known.all() or not known.any() or not population.tells_people_apart:
        return np.zeros(len(directions), bool), groups
    directions = at_unit_length(directions)
    groups[~known] = group_directions(directions[~known], Linkage.of(directions[:0], len(directions), population))
    has_witness = ~np.isnan(witnesses[:, 0])
    judged = np.where(has_witness[:, None], at_unit_length(witnesses), directions)
    margins = WITNESS_MARGIN * population.pair_spread * has_witness
    return ~_grown(known.copy(), groups, directions, in_profile & ~has_witness, population, judged, margins), groups


def _grown(
    core: Indices,
    groups: Indices,
    directions: Matrix,
    in_profile: Indices,
    population: Population,
    judged: Matrix,
    extra: Matrix,
) -> Indices:
    """The `core` of files, with every group of the others whose `judged` rows agree with it by an `extra` margin."""
    bars = np.where(in_profile, population.beyond_strangers(AGREES_IN_PROFILE), population.beyond_strangers(AGREES))
    while not core.all():
        rest = np.flatnonzero(~core)
        agreeing = likeness(judged[rest], at_unit_length(directions[core].mean(0))) - bars[rest]
        members = directions[core][evenly_spaced(int(core.sum()), 500)]
        linked = likeness(judged[rest], members).max(1) - population.beyond_strangers(LINKED)
        margins = np.maximum(agreeing, linked) - extra[rest]
        for rows in group_rows(groups[rest]):
            margins[rows] = margins[rows].mean()
        if margins.max() < 0:
            break
        # The surest come in first, so that the doubtful ones are judged against a settled mean.
        core[rest[margins >= margins.max() / 2]] = True
    return core
