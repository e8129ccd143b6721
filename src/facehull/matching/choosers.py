"""The three methods, behind one interface: learn from descriptors and labels, then score descriptors against people."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

import numpy as np

from facehull.arrays import Indices, Matrix, State
from facehull.core.exemplar_matching import ExemplarMatcher, count_votes
from facehull.core.exemplars import Exemplars, extract_exemplars
from facehull.core.samples import evenly_spaced, group_rows, unit_rows
from facehull.core.subspaces import Subspace
from facehull.errors import UsageError
from facehull.matching.roster import Roster

if TYPE_CHECKING:
    from facehull.core.ranking import RankingModel

MAX_PEOPLE = 2000
"""For the two published methods, which are relearned from everyone after each change."""
_PARTS_A_PERSON = 3


@dataclass(frozen=True, eq=False)
class Choice:
    people: Indices
    preference: Matrix
    """For each of `people`; the highest wins."""
    support: tuple[Indices, Indices, Matrix]
    """The people, the enrolled faces and the weights that the choice rests on."""

    def heaviest(self, most: int) -> list[tuple[int, int, float]]:
        owners, faces, weights = self.support
        rows = np.argsort(-weights, kind="stable")[:most]
        return [(int(owners[row]), int(faces[row]), float(weights[row])) for row in rows if weights[row] > 0]


class Chooser(Protocol):
    def choose(self, descriptors: Matrix, vectors: Matrix, roster: Roster) -> Choice:
        """For the faces of one person. The `vectors` are those faces in the gallery's space."""


class HullChooser:
    """People compete for the weight of the face's projection onto the hull of all exemplars."""

    def choose(self, descriptors: Matrix, vectors: Matrix, roster: Roster) -> Choice:
        weights = roster.hull_weights(vectors[evenly_spaced(len(vectors), 8)]).mean(0, keepdims=True)
        preference = (roster.shares(weights)[0] + roster.likeness(vectors).mean(0)) / 2
        return Choice(roster.people, preference, (roster.owners, roster.shown, weights[0]))


@dataclass(frozen=True, eq=False)
class VoteChooser:
    """Fan and Yeung: each frame votes for the nearest exemplar in null-space LDA."""

    matcher: ExemplarMatcher
    people: Indices

    @classmethod
    def learn(
        cls,
        descriptors: Matrix,
        owners: Indices,
        faces: Indices,
        space: str = "nlda",
        select: Callable[[Matrix], Exemplars] = extract_exemplars,
    ) -> "VoteChooser":
        people, labels = _numbered(owners)
        found = ExemplarMatcher.learn(descriptors.reshape(len(descriptors), -1), labels, space, select)
        subspace = Subspace(found.subspace.mean.astype(np.float32), found.subspace.axes.astype(np.float32))
        return cls(ExemplarMatcher(subspace, found.exemplars, found.labels, faces[found.rows]), people)

    def choose(self, descriptors: Matrix, vectors: Matrix, roster: Roster) -> Choice:
        flat, matcher = descriptors.reshape(len(descriptors), -1), self.matcher
        votes = np.bincount(matcher.exemplar_distances(flat).argmin(1), minlength=len(matcher.rows)) / len(flat)
        support = self.people[matcher.labels], matcher.rows, votes
        return Choice(self.people, count_votes(-matcher.class_distances(flat)), support)

    def state(self) -> State:
        matcher = self.matcher
        exemplars = {"exemplars": matcher.exemplars, "labels": matcher.labels, "faces": matcher.rows}
        return vars(matcher.subspace) | exemplars | {"people": self.people}

    @classmethod
    def restore(cls, state: State) -> "VoteChooser":
        subspace = Subspace(state["mean"], state["axes"])
        return cls(ExemplarMatcher(subspace, state["exemplars"], state["labels"], state["faces"]), state["people"])


@dataclass(frozen=True, eq=False)
class RankingChooser:
    """Xiong et al.: the mean ranking similarity to a person's faces.

    That mean is linear in the faces' embeddings, so each person is kept as a few partial sums of them.
    """

    model: "RankingModel"
    parts: Matrix
    owners: Indices
    faces: Indices

    @classmethod
    def learn(
        cls, descriptors: Matrix, owners: Indices, faces: Indices, model: "RankingModel | None" = None
    ) -> "RankingChooser":
        from facehull.core.ranking import RankingModel, RankingSettings, map_blocks

        labels = _numbered(owners)[1]
        model = model or RankingModel.learn(descriptors, labels, RankingSettings(archetypes_for_gallery(labels)))
        shares, shown = [], []
        for rows in group_rows(labels):
            found = extract_exemplars(unit_rows(descriptors[rows].reshape(len(rows), -1)), _PARTS_A_PERSON)
            shown += list(rows[found.nearest])
            shares += [(rows[found.labels == part], len(rows)) for part in range(len(found.nearest))]
        learned = model

        def sums_of_block(k: int) -> Matrix:
            embedded = learned.embed_block(k, descriptors[:, k]).astype(np.float32)
            return np.array([embedded[rows].sum(0) / total for rows, total in shares])

        return cls(model, np.hstack(list(map_blocks(sums_of_block, len(model.blocks)))), owners[shown], faces[shown])

    def choose(self, descriptors: Matrix, vectors: Matrix, roster: Roster) -> Choice:
        embedded = self.model.embed(descriptors[evenly_spaced(len(descriptors), 32)]).mean(0)
        contributions = self.parts @ embedded.astype(np.float32)
        people, labels = np.unique(self.owners, return_inverse=True)
        return Choice(people, np.bincount(labels, contributions), (self.owners, self.faces, contributions))

    def state(self) -> State:
        return {"parts": self.parts, "owners": self.owners, "faces": self.faces}

    @classmethod
    def restore(cls, state: State, model: "RankingModel") -> "RankingChooser":
        return cls(model, state["parts"], state["owners"], state["faces"])


def archetypes_for_gallery(labels: Indices) -> int:
    """A person with no archetype could never be chosen, so a small gallery takes more than the paper's tenth."""
    from facehull.core.ranking import MOST_BY_DEFAULT

    return min(len(labels), max(len(labels) // 10, 5 * len(np.unique(labels))), MOST_BY_DEFAULT)


def _numbered(owners: Indices) -> tuple[Indices, Indices]:
    people, labels = np.unique(owners, return_inverse=True)
    if len(people) > MAX_PEOPLE:
        raise UsageError(f"this method serves up to {MAX_PEOPLE} people; run `facehull rebuild --method hull`")
    return people, labels
