"""Ranking the known people by their likeness to a face, a track or a set, for any engine and method."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from facehull.arrays import Indices, Matrix
from facehull.core.likeness import likeness, looks_of
from facehull.matching.choosers import Chooser, HullChooser
from facehull.matching.roster import Directory
from facehull.matching.strangers import Strangers
from facehull.parallel import batched
from facehull.vision.population import Population

_OPTIONS, _OPTIONS_WHEN_FORCED = 5, 50
_SUPPORTS = 5
_FACES_AT_ONCE = 1000
_SAME_PICTURE = 0.97
CLEAR_LEAD = 0.25
"""With this lead in likeness over everyone else, the hull has nothing to decide."""


@dataclass(frozen=True, eq=False)
class Decision:
    options: list[tuple[int, float]]
    """The people most preferred, best first, with their scores."""
    refused: frozenset[int] = frozenset()
    """Those of them whom this face is known not to be."""
    support: Sequence[tuple[int, int, float]] = ()
    """People, their samples and weights, heaviest first."""


NOBODY = Decision([])


@dataclass(frozen=True, eq=False)
class Matcher:
    population: Population
    directory: Directory
    strangers: Strangers
    chooser: Chooser = field(default_factory=HullChooser)
    refusals: Mapping[int, Matrix] = field(default_factory=dict)
    """For a person, the vectors of faces that are not theirs: rejected ones, and look-alikes who stood beside them."""
    doubted: tuple[Indices, Matrix] | None = None
    """The people and the directions of the labels that teach nothing, since they may be slips."""

    def doubted_label(self, descriptors: Matrix) -> int | None:
        """Such a label holds for its own picture alone."""
        if self.doubted is None or len(descriptors) > 1:
            return None
        alike = looks_of(self.doubted[1]) @ looks_of(self.population.directions(descriptors))[0]
        return int(self.doubted[0][alike.argmax()]) if alike.max() >= _SAME_PICTURE else None

    def vectors(self, descriptors: Matrix) -> Matrix:
        return self.directory.space(self.population.directions(descriptors))

    def likeness(self, descriptors: Matrix, person: int) -> float:
        return float(pooled(self.likenesses(self.vectors(descriptors), person)[:, None])[0])

    def likenesses(self, vectors: Matrix, person: int) -> Matrix:
        roster = self.directory.roster(np.array([person]))
        return roster.likeness(vectors)[:, roster.people == person][:, 0]

    def refuses(self, vectors: Matrix, person: int, score: float) -> bool:
        """A face is not Ada if it is more like a face that is known not to be Ada than it is like Ada."""
        if person not in self.refusals:
            return False
        closeness = likeness(vectors, self.refusals[person]).max(1, keepdims=True)
        roster = self.directory.roster(np.array([person]))
        return bool(pooled(closeness)[0] >= score + roster.offsets[roster.people == person].sum() - 1e-3)

    def decide_each(self, faces: Sequence[Matrix], threshold: float, floor: float) -> list[Decision]:
        """`decide` for many faces, except that below the `threshold` one gets only its best option, or below the
        `floor` none.

        A few products settle all the faces that are far from everyone, or clearly one person.
        """
        decisions: list[Decision | None] = [None] * len(faces)
        for rows in batched((row for row, face in enumerate(faces) if len(face) == 1), _FACES_AT_ONCE):
            vectors = self.vectors(np.concatenate([faces[row] for row in rows]))
            for row, decision in zip(rows, self._plain_decisions(vectors, threshold, floor), strict=True):
                decisions[row] = decision
        return [decision or self.decide(face, threshold) for decision, face in zip(decisions, faces, strict=True)]

    def decide(self, descriptors: Matrix, threshold: float = -math.inf, *, explain: bool = False) -> Decision:
        """One decision for all these faces together. If nobody reaches `threshold`, there is nothing to choose."""
        options = _OPTIONS if threshold > -math.inf else _OPTIONS_WHEN_FORCED
        vectors = self.vectors(descriptors)
        roster = self.directory.candidates(vectors)
        scores = pooled(roster.likeness(vectors))
        is_open = bool(self._leaves_a_choice(scores, threshold))
        choice = self.chooser.choose(descriptors.astype(np.float32), vectors, roster) if is_open or explain else None
        people, preference = (choice.people, choice.preference) if choice and is_open else (roster.people, scores)
        best = people[np.argsort(-preference, kind="stable")[:options]]
        if people is not roster.people:
            roster = self.directory.roster(best)
            scores = pooled(roster.likeness(vectors))
        score_of = dict(zip(roster.people.tolist(), scores.tolist(), strict=True))
        ranked = [(person, score_of[person]) for person in best.tolist() if person in score_of]
        refused = frozenset(person for person, score in ranked if self.refuses(vectors, person, score))
        return Decision(ranked, refused, choice.heaviest(_SUPPORTS) if choice and explain else ())

    def _leaves_a_choice(self, scores: Matrix, threshold: float) -> Indices:
        """For each row of scores, whether the method has to be asked. The hull only decides between close rivals."""
        contenders = (scores >= threshold) & (scores > scores.max(-1, keepdims=True) - CLEAR_LEAD)
        return contenders.sum(-1) >= (2 if isinstance(self.chooser, HullChooser) else 1)

    def _plain_decisions(self, vectors: Matrix, threshold: float, floor: float) -> list[Decision | None]:
        roster = self.directory.within_reach(vectors, threshold)
        decisions: list[Decision | None] = [NOBODY] * len(vectors)
        if roster is None:
            return decisions
        scores = roster.likeness(vectors)
        best = scores.max(1)
        plain = ~self._leaves_a_choice(scores, threshold) & ((scores >= threshold).sum(1) < 2)
        for row in np.flatnonzero(best >= floor).tolist():
            person, score = int(roster.people[scores[row].argmax()]), float(best[row])
            is_plain = plain[row] and not self.refuses(vectors[row : row + 1], person, score)
            decisions[row] = Decision([(person, score)]) if is_plain else None
        return decisions


def pooled(scores: Matrix) -> Matrix:
    """The mean of the better two thirds of the frames' scores, for each column.

    Scores are pooled and not descriptors: a mean descriptor is more like everyone, strangers too, and would need a
    threshold of its own. A mean of scores varies less than one score, so the threshold for one photo stays safe.
    """
    return scores[0] if len(scores) == 1 else np.sort(scores, axis=0)[len(scores) // 3 :].mean(0)
