"""Naming the faces of files that are not stored."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from facehull.arrays import Matrix
from facehull.core.samples import evenly_spaced
from facehull.face import Face
from facehull.library.session import Session
from facehull.matching.agreement import choose_subjects
from facehull.matching.candidates import candidates_in
from facehull.matching.judge import Case, Judge, Ruling
from facehull.matching.levels import Level
from facehull.media.sources import Sources
from facehull.names import storable
from facehull.results import Appearance, Explanation, MediaFile, Support
from facehull.scanning.scan import Scan, Wanted
from facehull.scanning.scanner import Workers, scan_files, scan_parts
from facehull.store import listings
from facehull.store.database import Database
from facehull.vision.population import Population

Judges = Callable[[], Judge]
"""Gives the judge of the gallery as it is by then."""
_FACES_OF_A_SET = 500


def identify_each(
    session: Session, judges: Judges, sources: Sources, workers: Workers, *, as_set: bool, explain: bool
) -> Iterator[MediaFile]:
    """Each file is named from the gallery as it is by then, so that no long run gives the name of someone erased."""
    session.database.require()
    engine, _, items = session.engine(), judges(), session.items(sources)  # An empty gallery fails before any reading.
    explaining = session.database if explain else None
    if as_set:
        scans = [scan for scan in scan_files(items, engine, Wanted(), workers) if not scan.passed_over]
        yield from _name_set(judges(), scans, explaining)
        return
    parts = scan_parts(items, engine, Wanted(), workers)
    for first in parts:
        if not first.passed_over:
            result = name_file(judges(), chain([first], parts), explaining)
            yield result if first.last_part else _still_true(result, session)


def name_file(judge: Judge, parts: Iterable[Scan], explaining: Database | None = None) -> MediaFile:
    """Descriptors are dropped as the parts come, so a long clip takes no more memory."""
    heard: list[tuple[Face, Case]] = []
    for part in parts:
        heard += hear(judge, part.faces, explain=bool(explaining))
        if part.last_part:
            break
    heard.sort(key=lambda pair: pair[0].start or 0)
    found = name_faces(judge, part.source, heard, explaining)
    return MediaFile(part.source, found, part.error, part.is_video, part.size)


def hear(judge: Judge, faces: Iterable[Face], *, explain: bool = False) -> list[tuple[Face, Case]]:
    return [(replace(face, samples=()), judge.case_of(face.descriptors, face.span, explain=explain)) for face in faces]


def name_faces(
    judge: Judge,
    source: str,
    heard: Sequence[tuple[Face, Case]],
    explaining: Database | None = None,
    level: Level = Level.IS,
) -> tuple[Appearance, ...]:
    """Those of one file. With a gallery for `explaining`, each says which of its pictures the answer rests on."""
    found = []
    for (face, case), ruling in zip(heard, judge.rule([case for _, case in heard], level), strict=True):
        person, score = closest = ruling or Ruling(*case.decision.options[0])
        why = _explanation(explaining, judge, case, closest, is_named=bool(ruling)) if explaining else None
        group, name = (person, judge.names.get(person)) if ruling else (None, None)
        scores = round(score, 4), judge.scale.confidence(score)
        found.append(Appearance(source, replace(face, samples=()), group, name, None, *scores, explanation=why))
    return tuple(found)


def common_subject(scans: Sequence[Scan], population: Population) -> list[list[Face]]:
    """For each scan, the faces of the person whom the scans are about; none where that is unclear."""
    crowds = [candidates_in(scan.faces, scan.size, population) for scan in scans]
    subjects = iter(choose_subjects([crowd for crowd in crowds if crowd], np.empty((0, population.width)), population))
    return [subject.faces if crowd and (subject := next(subjects)) else [] for crowd in crowds]


def pooled_descriptors(subjects: Sequence[Sequence[Face]]) -> Matrix:
    return thinned_set(np.concatenate([face.descriptors for faces in subjects for face in faces]))


def thinned_set(descriptors: Matrix) -> Matrix:
    return descriptors[evenly_spaced(len(descriptors), _FACES_OF_A_SET)]


def _name_set(judge: Judge, scans: Sequence[Scan], explaining: Database | None) -> Iterator[MediaFile]:
    """One decision for the person whom the files have in common, given to that person's face in each.

    A face that bears no likeness to the person named is decided on its own: a stray must not borrow their name.
    """

    subjects = common_subject(scans, judge.matcher.population)
    explain = bool(explaining)
    joint = judge.case_of(pooled_descriptors(subjects), explain=explain) if any(subjects) else None
    named = joint and judge.rate < 1 and judge.rule([joint])[0]
    for scan, faces in zip(scans, subjects, strict=True):
        heard, apart = [], False
        if joint and faces:
            own = pooled_descriptors([faces])
            apart = bool(named and not judge.belongs_in_a_set(own, named.person))
            case = judge.case_of(own, explain=explain) if apart else joint
            heard = [(face, case._replace(span=face.span)) for face in faces]
        found = name_faces(judge, scan.source, heard, explaining)
        yield MediaFile(scan.source, found, scan.error, scan.is_video, scan.size, apart=apart)


def _explanation(database: Database, judge: Judge, case: Case, closest: Ruling, *, is_named: bool) -> Explanation:
    names = judge.names
    threshold = max(judge.scale.bar(), -1.0)
    decision = case.decision
    remark = None
    rivals = ((names.get(other), round(score, 4)) for other, score in decision.options if other != closest.person)
    rival, its_score = next(rivals, (None, None))
    if not is_named and closest.score >= threshold:
        is_refused = closest.person in decision.refused
        remark = "recorded as not this person" if is_refused else "a better match at the same moment has this name"
    enrolled = database.read(listings.at_samples, [sample for _, sample, _ in decision.support])
    support = tuple(
        Support(seen.name, round(weight, 4), seen.id or 0, storable(seen.source), seen.time, seen.file)
        for _, sample, weight in decision.support
        if (seen := enrolled.get(sample)) and seen.name
    )
    return Explanation(names.get(closest.person), round(threshold, 4), support, rival, its_score, remark)


def _still_true(result: MediaFile, session: Session) -> MediaFile:
    """A long clip's answer, without the names that have gone while it was read."""
    names = {None, *session.snapshot(session.settings()).names.values()}

    def current(seen: Appearance) -> Appearance:
        why = seen.explanation
        mentioned = {why.closest, why.runner_up, *(each.name for each in why.support)} if why else set()
        seen = seen if seen.name in names else replace(seen, name=None, group=None)
        return seen if mentioned <= names else replace(seen, explanation=None)

    return replace(result, appearances=tuple(map(current, result.appearances)))
