"""Turning scans into matches."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from facehull.arrays import Matrix
from facehull.core.samples import evenly_spaced
from facehull.errors import GalleryError, UnknownPersonError
from facehull.gallery.database import Database
from facehull.gallery.enrolment import people_in
from facehull.gallery.learning import Snapshot
from facehull.gallery.people import face_by_id
from facehull.matching.agreement import choose_subjects
from facehull.matching.matcher import Decision, Matcher, give_names
from facehull.results import Explanation, Face, Identified, Match, Support
from facehull.scanning.records import Scan
from facehull.vision.population import Population

_FACES_OF_A_SET = 500
_STRAY_IN_A_SET = 0.01
"""The chance that someone else's photo in a set passes for the set's person."""


@dataclass(frozen=True, eq=False)
class Namer:
    database: Database
    snapshot: Snapshot
    rate: float
    explain: bool = False

    @property
    def matcher(self) -> Matcher:
        if self.snapshot.matcher is None:
            raise GalleryError(f"nobody is enrolled in {self.database.path}; add people with `facehull add`")
        return self.snapshot.matcher

    def decide(self, descriptors: Matrix) -> Decision:
        return self.matcher.decide(descriptors, self.matcher.threshold(self.rate), explain=self.explain)

    def matches(self, source: str, faces: Sequence[Face], decisions: Sequence[Decision]) -> tuple[Match, ...]:
        """For the faces of one file."""
        given = give_names(faces, decisions, self.matcher.threshold(self.rate))
        return tuple(self._match(source, *each) for each in zip(faces, decisions, given, strict=True))

    def names(self, faces: Sequence[Face], decisions: Sequence[Decision]) -> list[str | None]:
        return [
            given and self.snapshot.names.get(given[0])
            for given in give_names(faces, decisions, self.matcher.threshold(self.rate))
        ]

    def name_scan(self, scan: Scan) -> Identified:
        return self.name_parts([scan])

    def name_parts(self, parts: Iterable[Scan]) -> Identified:
        """One file's answer. Descriptors are dropped as the parts come, so a long clip takes no more memory."""
        decided: list[tuple[Face, Decision]] = []
        for part in parts:
            decided += [(sighting.face, self.decide(sighting.descriptors)) for sighting in part.sightings]
            if part.last_part:
                break
        decided.sort(key=lambda pair: pair[0].start or 0)
        matches = self.matches(part.source, [face for face, _ in decided], [decision for _, decision in decided])
        return Identified(part.source, matches, part.error, part.is_video, part.size)

    def name_set(self, scans: Sequence[Scan]) -> Iterator[Identified]:
        """One decision for the person whom the files have in common, given to that person's face in each.

        A face that bears no likeness to the person named is decided on its own: a stray must not borrow their name.
        """
        subjects = common_subject(scans, self.matcher.population)
        joint = self.decide(pooled_descriptors(scans, subjects)) if any(subjects) else None
        for scan, rows in zip(scans, subjects, strict=True):
            matches: tuple[Match, ...] = ()
            apart = False
            if joint and rows:
                own, (person, score) = pooled_descriptors([scan], [rows]), joint.options[0]
                named = self.rate < 1 and score >= self.matcher.threshold(self.rate)
                apart = named and self.matcher.likeness(own, person) < self.matcher.strangers.threshold(_STRAY_IN_A_SET)
                faces = [scan.sightings[row].face for row in rows]
                matches = self.matches(scan.source, faces, [self.decide(own) if apart else joint] * len(faces))
            yield Identified(scan.source, matches, scan.error, scan.is_video, scan.size, apart)

    def _match(self, source: str, face: Face, decision: Decision, given: tuple[int, float] | None) -> Match:
        person, score = given or decision.options[0]
        name = self.snapshot.names.get(person) if given else None
        match = Match(name, round(score, 4), round(self.matcher.confidence(score), 6), face, source)
        return (
            replace(match, explanation=self._explanation(decision, person, score, given is not None))
            if self.explain
            else match
        )

    def _explanation(self, decision: Decision, person: int, score: float, named: bool) -> Explanation:
        names, threshold = self.snapshot.names, max(self.matcher.threshold(self.rate), -1.0)
        rival, rival_score = next(
            ((names.get(other), round(value, 4)) for other, value in decision.options if other != person), (None, None)
        )
        remark = None
        if not named and score >= threshold:
            remark = (
                "recorded as not this person"
                if person in decision.refused
                else "a better match at the same moment has this name"
            )
        support = []
        with self.database.reading() as connection:
            for _, face, weight in decision.support:
                try:
                    enrolled = face_by_id(connection, face)
                except UnknownPersonError:  # Removed since the snapshot.
                    continue
                support.append(Support(enrolled.name, round(weight, 4), face, enrolled.source))
        return Explanation(names.get(person), round(threshold, 4), tuple(support), rival, rival_score, remark)


def common_subject(scans: Sequence[Scan], population: Population) -> list[list[int]]:
    """For each scan, the sightings of the person whom the scans are about; none where that is unclear."""
    crowds = [people_in(scan, population) for scan in scans]
    subjects = iter(
        choose_subjects([crowd for crowd in crowds if crowd], np.empty((0, len(population.mean))), population)
    )
    return [subject.rows if crowd and (subject := next(subjects)) else [] for crowd in crowds]


def pooled_descriptors(scans: Sequence[Scan], subjects: Sequence[Sequence[int]]) -> Matrix:
    descriptors = np.concatenate(
        [scan.sightings[row].descriptors for scan, rows in zip(scans, subjects, strict=True) for row in rows]
    )
    return descriptors[evenly_spaced(len(descriptors), _FACES_OF_A_SET)]
