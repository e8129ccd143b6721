"""What a gallery learns from all its people together: its space, and how strangers score in it."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from facehull.arrays import Indices, Matrix, State
from facehull.core.likeness import at_unit_length, directions_of, looks_of
from facehull.core.samples import evenly_spaced, group_rows
from facehull.core.whitening import Whitening
from facehull.matching.own_thresholds import OwnThresholds
from facehull.matching.roster import Roster, Space, Template
from facehull.matching.strangers import Evidence, Strangers, calibrate
from facehull.options import STRANGER_RATE
from facehull.vision.population import Population

SAMPLE_PEOPLE, SAMPLE_FACES = 200, 2000
"""A bounded sample is enough, which keeps `add` quick in a gallery of any size."""
LEARN_FROM_PEOPLE = 6
"""Whitening needs this many people with more than one face."""
_FOLDS = 4


@dataclass(frozen=True, eq=False)
class Thresholds:
    whitening: Whitening | None
    strangers: Strangers

    @property
    def space(self) -> Space:
        return whitened(self.whitening) if self.whitening else at_unit_length

    def own(self, population: Population, people: Indices, means: Matrix) -> OwnThresholds | None:
        return OwnThresholds.of(population, people, means, self.strangers.threshold(STRANGER_RATE, len(people)))

    def state(self) -> State:
        return self.strangers.state() | (self.whitening.state() if self.whitening else {})

    @classmethod
    def restore(cls, state: State) -> "Thresholds":
        return cls(Whitening.restore(state) if "axes" in state else None, Strangers.restore(state))


def whitened(whitening: Whitening) -> Space:
    return lambda directions: directions_of(whitening(looks_of(directions)))


def sample_rows(owners: Indices) -> Indices:
    """The faces to test with: as many of each person as the bound allows."""
    groups = group_rows(owners)
    groups = [groups[index] for index in evenly_spaced(len(groups), SAMPLE_PEOPLE)]
    # One pair of people with many frames must not speak for everyone.
    most = min(SAMPLE_FACES // len(groups), 2 * int(np.median([len(rows) for rows in groups])))
    return np.concatenate([rows[evenly_spaced(len(rows), most)] for rows in groups])


def learn_thresholds(
    directions: Matrix, owners: Indices, templates: Mapping[int, Template], population: Population
) -> Thresholds:
    """From a sample of faces and their owners' templates.

    A network's space is good as it is. LBP and pixels are whitened, and then the people who play strangers must be
    kept out of the whitening, as real strangers are.
    """
    people, faces = np.unique(owners, return_counts=True)
    if population.tells_people_apart or (faces > 1).sum() < LEARN_FROM_PEOPLE:
        sample = {person: templates[person] for person in people.tolist()}
        own = OwnThresholds.of(population, people, np.array([template.mean for template in sample.values()]))
        evidence = score_as_strangers(directions, owners, Roster(sample, own=own))
        return Thresholds(None, calibrate(evidence, population))
    parts = []
    for fold in range(_FOLDS):
        outside = np.isin(owners, people[fold::_FOLDS])
        # Half the faces give the same scale of scores for an eighth of the work.
        learning = np.flatnonzero(~outside)[evenly_spaced(int((~outside).sum()), SAMPLE_FACES // 2)]
        space = whitened(Whitening.learn(looks_of(directions[learning]), owners[learning]))
        roster = Roster({person: templates[person] for person in np.unique(owners[~outside]).tolist()}, space)
        parts.append(score_as_strangers(space(directions[outside]), owners[outside], roster))
    evidence = Evidence(np.concatenate([part.scores for part in parts]), np.vstack([part.pairs for part in parts]))
    as_stored = Whitening.restore(Whitening.learn(looks_of(directions), owners).state())
    return Thresholds(as_stored, calibrate(evidence, None))


def score_as_strangers(vectors: Matrix, owners: Indices, roster: Roster) -> Evidence:
    faces, people = np.nonzero(owners[:, None] != roster.people)
    return Evidence(roster.likeness(vectors)[faces, people], np.column_stack([owners[faces], roster.people[people]]))
