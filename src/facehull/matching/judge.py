"""The one place that says who a face is: by its likeness, its labels, who else is in the picture, and its group."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from facehull.arrays import Mask, Matrix
from facehull.core.likeness import at_unit_length, likeness
from facehull.face import Span, at_once
from facehull.matching.labels import UNLABELLED, Labels
from facehull.matching.levels import Level, Scale
from facehull.matching.matcher import Decision, Matcher, pooled
from facehull.options import STRANGER_RATE

_CLEAR_WINNER = 0.5
"""In spreads: the lead of one face over another in its picture, from which that other is surely someone else."""
_OFTEN_BESIDE = 0.05
"""A group is not Ada if this share of its faces stand beside her. Fewer may have been sorted into it by mistake."""


class Opinion(NamedTuple):
    """What a group's faces say together."""

    group: int | None = None
    person: int | None = None
    """Whom most of them are taken for."""
    ruled_out: frozenset[int] = frozenset()
    resembles: int | None = None


class Case(NamedTuple):
    """One face, with all that is known of it."""

    decision: Decision
    span: Span = (None, None)
    labels: Labels = UNLABELLED
    group: Opinion = Opinion()
    was_listed: bool = False
    """It was in its group when the user named that."""
    descriptors: Matrix | None = None
    """Needed only if it has a group."""


class Ruling(NamedTuple):
    person: int
    score: float


@dataclass(frozen=True, eq=False)
class Judge:
    matcher: Matcher
    names: Mapping[int, str]
    rate: float = STRANGER_RATE

    @cached_property
    def scale(self) -> Scale:
        return Scale(self.matcher.strangers, self.matcher.directory.size, self.rate)

    @cached_property
    def known(self) -> frozenset[int]:
        """The people who have a face in use."""
        return frozenset(self.matcher.directory.people.tolist())

    def case_of(self, descriptors: Matrix, span: Span = (None, None), *, explain: bool = False) -> Case:
        """For a face that is not stored. It is small, and keeps no descriptor."""
        labels = Labels(self.matcher.doubted_label(descriptors), is_doubted=True)
        return Case(self.matcher.decide(descriptors, self.scale.bar(), explain=explain), span, labels)

    def decide_each(self, faces: Sequence[Matrix]) -> list[Decision]:
        return self.matcher.decide_each(faces, self.scale.bar(), self.scale.bar(Level.MIGHT_BE))

    def rule(self, cases: Sequence[Case], level: Level = Level.IS) -> list[Ruling | None]:
        """For the faces of one file. Of faces that are seen at once, the best gets a given name."""
        bar, twice = self.scale.bar(level), self.scale.bar_for_a_second_face(level)
        rulings: list[Ruling | None] = [None] * len(cases)
        holders: dict[int, list[Span]] = defaultdict(list)
        for row in sorted(range(len(cases)), key=lambda row: -_strength(cases[row])):
            case = cases[row]
            if person := case.labels.answer():
                rulings[row] = Ruling(person, 1.0) if level is not Level.BEYOND_DOUBT or _holds(case) else None
            for person, score in () if case.labels.person else case.decision.options:
                is_taken = score < twice and any(at_once(case.span, span) for span in holders[person])
                if _may_be(case, person) and not is_taken:
                    rulings[row] = Ruling(person, score) if score >= bar else None
                    break
            if (ruling := rulings[row]) and (_holds(case) or not case.labels.person):
                holders[ruling.person].append(case.span)
        for row, case in enumerate(cases):
            if (person := case.group.person) and not rulings[row] and _may_be(case, person):
                is_free = case.was_listed or not any(at_once(case.span, span) for span in holders[person])
                if is_free and (ruling := self._vouched(case, person)):
                    rulings[row] = ruling
                    holders[person].append(case.span)
        return rulings

    def who(self, faces: Sequence[Matrix]) -> list[int | None]:
        """For faces that have nothing to do with each other."""
        return [ruling and ruling.person for each in self.decide_each(faces) for ruling in self.rule([Case(each)])]

    def companions(self, cases: Sequence[Case]) -> Iterator[tuple[int, Ruling]]:
        """The rows of one file's faces that might be taken for someone, but stand beside that very person.

        It goes by likeness and labels alone. What is learned from companions must not decide who they are.
        """
        if len(cases) < 2 or self.rate == 1:  # Where a choice is forced, everyone is a look-alike.
            return
        floor = self.scale.bar(Level.MIGHT_BE)
        twice = self.scale.bar_for_a_second_face(Level.IS)
        claims = {row: claim for row, case in enumerate(cases) if (claim := _claim(case, floor))}
        for row, (person, score) in claims.items():
            needed = max(score + _CLEAR_WINNER * self.scale.strangers.spread, self.scale.bar())
            winners = (cases[other] for other, (whose, its) in claims.items() if whose == person and its >= needed)
            if score < twice and any(_are_two(cases[row], winner) for winner in winners):
                yield row, Ruling(person, score)

    def opinion_of(self, group: int, resembles: int, voters: Sequence[Case]) -> Opinion:
        """From a sample of a group's faces."""
        named = Counter(ruling.person for case in voters for ruling in self.rule([case]) if ruling)
        refused = Counter(person for case in voters for person in case.decision.refused & {resembles})
        person = min(_majority(named, len(voters)), default=None)
        return Opinion(group, person, _majority(refused, len(voters)), resembles)

    def is_look_alike(self, mean: Matrix, share_beside: float, person: int) -> bool:
        """Of a group with this mean, a share of whose faces are the person's companions."""
        on_average = self.matcher.likenesses(mean[None], person)[0]
        return share_beside >= _OFTEN_BESIDE and bool(on_average < self.scale.bar_for_a_second_face(Level.IS))

    def dissents(self, voter: Case, person: int) -> bool:
        """Whether a face has no name, and is too unlike its group's person to get theirs."""
        if voter.descriptors is None or self.rule([voter])[0]:
            return False
        return self.matcher.likeness(voter.descriptors, person) < self.scale.bar_in_a_group()

    def might_be_one_of(self, descriptors: Matrix, people: Collection[int], *, is_named: bool) -> bool:
        """Someone else's name clears a face of a slight likeness, but not of one that is beyond doubt by itself."""
        sure = Scale(self.matcher.strangers).bar(Level.BEYOND_DOUBT)
        vectors = self.matcher.vectors(descriptors)
        slight = sure if is_named else Scale(self.matcher.strangers, len(people)).bar(Level.NOT_RULED_OUT)
        scores = (self.matcher.likenesses(vectors, person) for person in people)
        return any(pooled(each[:, None])[0] >= slight or each.max() >= sure for each in scores)

    def frames_with(self, descriptors: Matrix, person: int) -> Mask:
        """Those of a track that are beyond doubt this person's, each by itself."""
        scores = self.matcher.likenesses(self.matcher.vectors(descriptors), person)
        return scores >= Scale(self.matcher.strangers).bar(Level.BEYOND_DOUBT)

    def frames_without(self, descriptors: Matrix, people: Collection[int]) -> Mask:
        """Those of a track that look like most of it, and unlike all of these people."""
        vectors, pairs = self.matcher.vectors(descriptors), Scale(self.matcher.strangers)
        nearest = np.max([self.matcher.likenesses(vectors, person) for person in people], axis=0)
        is_usual = likeness(vectors, at_unit_length(np.median(vectors, axis=0))) >= pairs.bar()
        return is_usual & (nearest < pairs.bar())

    def belongs_in_a_set(self, descriptors: Matrix, person: int) -> bool:
        """With nobody else to choose from, far less likeness will do."""
        return self.matcher.likeness(descriptors, person) >= Scale(self.matcher.strangers).bar()

    def picks_out(self, faces: Sequence[Matrix], person: int) -> int | None:
        """Which of these faces is the person who is said to be among them, if just one might be.

        A stranger gets the name only if that person was not found, which is rare, and then one time in ten.
        """
        bar, rows = Scale(self.matcher.strangers, len(faces)).bar(Level.MIGHT_BE), []
        for row, face in enumerate(faces):
            score = self.matcher.likeness(face, person)
            if score >= bar and not self.matcher.refuses(self.matcher.vectors(face), person, score):
                rows.append(row)
        return rows[0] if len(rows) == 1 else None

    def twins(self) -> Iterator[tuple[int, int, float]]:
        """Two names that are probably one person, and how alike they are."""
        people, means = self.matcher.directory.people, self.matcher.directory.means
        bar = replace(self.scale, rate=STRANGER_RATE).bar_for_two_people()
        for start in range(0, len(people), 256):
            alike = likeness(means[start : start + 256], means[start:])
            for row, column in zip(*np.nonzero(np.triu(alike >= bar, 1)), strict=True):
                yield int(people[start + row]), int(people[start + column]), float(alike[row, column])

    def _vouched(self, case: Case, person: int) -> Ruling | None:
        """A group that is mostly one person lends that name to its near misses."""
        if case.descriptors is None:
            return None
        score = self.matcher.likeness(case.descriptors, person)
        passes = case.was_listed or score >= self.scale.bar_in_a_group()
        is_refused = passes and self.matcher.refuses(self.matcher.vectors(case.descriptors), person, score)
        return Ruling(person, score) if passes and not is_refused else None


def _holds(case: Case) -> bool:
    """Whether its label keeps the name from the other faces in the picture. One that may be a slip does not."""
    return bool(case.labels.answer()) and not case.labels.is_doubted


def _claim(case: Case, floor: float) -> Ruling | None:
    """Whom a face would be taken for if it were alone in its picture, or else whom its group would."""
    if _holds(case):
        return Ruling(case.labels.person or 0, np.inf)
    options = [*case.decision.options[:1], (case.group.resembles or 0, floor)]
    claims = (Ruling(person, score) for person, score in options if person and score >= floor)
    return next((claim for claim in claims if case.labels.allow(claim.person)), None)


def _are_two(one: Case, other: Case) -> bool:
    return at_once(one.span, other.span) and (one.group.group is None or one.group.group != other.group.group)


def _strength(case: Case) -> float:
    return np.inf if case.labels.person else case.decision.options[0][1] if case.decision.options else -np.inf


def _may_be(case: Case, person: int) -> bool:
    return case.labels.allow(person) and person not in case.decision.refused and person not in case.group.ruled_out


def _majority(votes: Counter[int], voters: int) -> frozenset[int]:
    return frozenset(person for person, count in votes.items() if 2 * count > voters)
