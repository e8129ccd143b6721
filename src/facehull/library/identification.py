"""Turning scans into matches."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from facehull.arrays import Matrix
from facehull.core.samples import evenly_spaced
from facehull.errors import GalleryError
from facehull.face import Face
from facehull.library.session import Session
from facehull.library.snapshot import Snapshot
from facehull.matching.agreement import choose_subjects
from facehull.matching.candidates import candidates_in
from facehull.matching.matcher import Decision, Matcher, give_names
from facehull.media.sources import Sources
from facehull.results import Explanation, Identified, Match, Support
from facehull.scanning.scan import Scan, Wanted
from facehull.scanning.scanner import Workers, scan_files, scan_parts
from facehull.store.database import Database
from facehull.store.labels import enrolled_face_of
from facehull.vision.engine import Engine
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

    @classmethod
    def of(cls, session: Session, explain: bool = False) -> "Namer":
        return cls(session.database, session.snapshot(), session.options.stranger_rate, explain)

    @classmethod
    def engine_for(cls, session: Session) -> Engine:
        """A gallery that is missing or empty fails here, before any file is read."""
        session.database.require()
        engine = session.engine()
        cls.of(session).matcher  # noqa: B018
        return engine

    @property
    def matcher(self) -> Matcher:
        if self.snapshot.matcher is None:
            raise GalleryError(f"nobody is enrolled in {self.database.path}; add people with `facehull add`")
        return self.snapshot.matcher

    def decide(self, descriptors: Matrix) -> Decision:
        return self.matcher.decide(descriptors, self.matcher.threshold(self.rate), explain=self.explain)

    def matches(self, source: str, faces: Sequence[Face], decisions: Sequence[Decision]) -> tuple[Match, ...]:
        """For the faces of one file."""
        given = give_names(faces, decisions, self.matcher.threshold(self.rate), self.matcher.clearly(self.rate))
        return tuple(self._match(source, *each) for each in zip(faces, decisions, given, strict=True))

    def name_parts(self, parts: Iterable[Scan]) -> Identified:
        """One file's answer. Descriptors are dropped as the parts come, so a long clip takes no more memory."""
        decided: list[tuple[Face, Decision]] = []
        for part in parts:
            decided += [(replace(face, samples=()), self.decide(face.descriptors)) for face in part.faces]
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
        joint = self.decide(pooled_descriptors(subjects)) if any(subjects) else None
        for scan, faces in zip(scans, subjects, strict=True):
            matches: tuple[Match, ...] = ()
            apart = False
            if joint and faces:
                own, (person, score) = pooled_descriptors([faces]), joint.options[0]
                named = self.rate < 1 and score >= self.matcher.threshold(self.rate)
                apart = named and self.matcher.likeness(own, person) < self.matcher.strangers.threshold(_STRAY_IN_A_SET)
                matches = self.matches(scan.source, faces, [self.decide(own) if apart else joint] * len(faces))
            yield Identified(scan.source, matches, scan.error, scan.is_video, scan.size, apart)

    def _match(self, source: str, face: Face, decision: Decision, given: tuple[int, float] | None) -> Match:
        person, score = given or decision.options[0]
        name = self.snapshot.names.get(person) if given else None
        match = Match(
            name, round(score, 4), round(self.matcher.confidence(score), 6), replace(face, samples=()), source
        )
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
        with self.database.reading() as connection:
            support = tuple(
                Support(enrolled.name, round(weight, 4), enrolled.id, enrolled.source, enrolled.time)
                for _, sample, weight in decision.support
                if (enrolled := enrolled_face_of(connection, sample))
            )
        return Explanation(names.get(person), round(threshold, 4), support, rival, rival_score, remark)


def identify_each(
    session: Session, sources: Sources, workers: Workers, *, as_set: bool, explain: bool
) -> Iterator[Identified]:
    """Each file is named from the gallery as it is by then, so that no long run gives the name of someone erased."""
    engine, items = Namer.engine_for(session), session.items(sources)
    if as_set:
        scans = [scan for scan in scan_files(items, engine, Wanted(), workers) if not scan.passed_over]
        yield from Namer.of(session, explain).name_set(scans)
        return
    parts = scan_parts(items, engine, Wanted(), workers)
    for first in parts:
        if not first.passed_over:
            result = Namer.of(session, explain).name_parts(chain([first], parts))
            yield result if first.last_part else _still_true(result, set(session.snapshot().names.values()))


def _still_true(result: Identified, names: set[str]) -> Identified:
    """A long clip's answer, without the names that have gone while it was read."""

    def current(match: Match) -> Match:
        why = match.explanation
        mentioned = {why.closest, why.runner_up, *(each.name for each in why.support)} - {None} if why else set()
        return replace(
            match, name=match.name if match.name in names else None, explanation=why if mentioned <= names else None
        )

    return replace(result, matches=tuple(map(current, result.matches)))


def common_subject(scans: Sequence[Scan], population: Population) -> list[list[Face]]:
    """For each scan, the faces of the person whom the scans are about; none where that is unclear."""
    crowds = [candidates_in(scan.faces, scan.size, population) for scan in scans]
    subjects = iter(choose_subjects([crowd for crowd in crowds if crowd], np.empty((0, population.width)), population))
    return [subject.faces if crowd and (subject := next(subjects)) else [] for crowd in crowds]


def pooled_descriptors(subjects: Sequence[Sequence[Face]]) -> Matrix:
    return thinned_set(np.concatenate([face.descriptors for faces in subjects for face in faces]))


def thinned_set(descriptors: Matrix) -> Matrix:
    return descriptors[evenly_spaced(len(descriptors), _FACES_OF_A_SET)]
