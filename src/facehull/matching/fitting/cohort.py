"""The faces that a network is calibrated on, and which of them are strangers to each other."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np

from facehull.arrays import Indices, Mask, Matrix
from facehull.core.likeness import looks_of
from facehull.core.samples import evenly_spaced, group_means, group_rows, unit_rows
from facehull.face import Sample

MOST_OF_A_PERSON, MOST_FACES = 12, 12_000
TWINS = 0.8
"""Two people are taken for one from this share of the likeness between one person's photos."""


@dataclass(frozen=True, eq=False)
class Cohort:
    """One row for each face, and for each spoiled copy of one."""

    descriptors: Matrix
    strengths: Matrix
    people: Indices
    pictures: Indices
    """Two people in one picture are strangers, however alike."""
    is_loose: Mask
    """It is in no established group, and so may be a hard photo of someone who has one."""
    flaws: Indices
    """0 for a face as it was taken, and else the way in which it was spoiled."""

    @classmethod
    def of(cls, descriptors: Matrix, people: Indices) -> Self:
        """Of labelled photos with one face each."""
        count, flat = len(people), descriptors.reshape(len(people), -1).astype(np.float32)
        return cls(flat, np.zeros(count), people, np.arange(count), np.zeros(count, bool), np.zeros(count, int))

    @classmethod
    def of_samples(cls, samples: Sequence[Sample], people: Indices) -> Self:
        strengths = np.array([sample.strength or 0.0 for sample in samples])
        return replace(cls.of(np.array([sample.descriptor for sample in samples]), people), strengths=strengths)

    def __len__(self) -> int:
        return len(self.people)

    def __getitem__(self, rows: Indices) -> Self:
        return type(self)(*(getattr(self, field.name)[rows] for field in fields(self)))

    def __add__(self, other: Self) -> Self:
        names = (field.name for field in fields(self))
        return type(self)(*(np.concatenate([getattr(self, name), getattr(other, name)]) for name in names))

    @property
    def clean(self) -> Self:
        return self[self.flaws == 0]

    @property
    def head_count(self) -> int:
        return len(np.unique(self.people))

    def strangers(self, directions: Matrix, same_location: float) -> Mask:
        """For each two rows, whether they can be trusted to show two people."""
        from scipy.sparse import coo_array

        person = np.unique(self.people, return_inverse=True)[1]
        weights = np.where(self.flaws == 0, 1, 1e-3)[:, None].astype(np.float32)
        means = unit_rows(group_means(looks_of(directions) * weights, person))
        is_loose = group_means(self.is_loose, person) > 0.5
        apart = (means @ means.T < TWINS * same_location) & (is_loose[:, None] == is_loose)
        seen_in = coo_array((np.ones(len(self)), (person, np.unique(self.pictures, return_inverse=True)[1]))).tocsr()
        apart[(seen_in @ seen_in.T).nonzero()] = True
        np.fill_diagonal(apart, False)
        return apart[np.ix_(person, person)]


def fair_sample(people: Indices) -> Indices:
    """The rows to calibrate on: a few of each person, since whoever is photographed most must not speak for all."""
    groups = [rows[evenly_spaced(len(rows), MOST_OF_A_PERSON)] for rows in group_rows(people)]
    share = MOST_FACES / max(sum(map(len, groups)), MOST_FACES)
    return np.concatenate(
        [np.empty(0, int), *(groups[row] for row in evenly_spaced(len(groups), int(len(groups) * share)))]
    )
