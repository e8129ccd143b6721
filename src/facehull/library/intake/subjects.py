"""Which face of each file `add` takes for the person. Where that is unclear it takes none, and says how to choose."""

from collections.abc import Iterator, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from facehull.arrays import Matrix
from facehull.library.guesses.due import current_judge
from facehull.library.guesses.exemplars import read_labelled
from facehull.library.recognition.identify import pooled_descriptors
from facehull.library.session import Session
from facehull.matching.agreement import choose_subjects
from facehull.matching.candidates import Candidate, candidates_in, describe_crowd
from facehull.matching.grouping import looks_poor
from facehull.matching.judge import Judge
from facehull.media.metadata.regions import face_in
from facehull.names import name_key
from facehull.scanning.scan import Scan
from facehull.store import people
from facehull.vision.population import Population


class Pick(NamedTuple):
    subject: Candidate | None
    note: str | None
    """Which of several was taken, or why none was."""


class Picker:
    """For one call of `add`. A `face_number` is the user's own choice among the people in a file."""

    def __init__(self, session: Session, population: Population, face_number: int | None) -> None:
        self._session, self._population, self._face_number = session, population, face_number
        self._people_done, self._judge_due = 0, 0.0
        self._judge: Judge | None = None

    def pick(self, name: str, scans: Sequence[Scan], regions: Sequence[Matrix | None]) -> Iterator[Pick]:
        """For each of one person's scans, all of which have faces. A region says where they are in it."""
        crowds = [candidates_in(scan.faces, scan.size, self._population) for scan in scans]
        free = [self._without_known_others(crowd, name) for crowd in crowds]
        subjects = choose_subjects(free, self._enrolled_directions(name), self._population, by_size_alone=True)
        self._people_done += 1
        for scan, region, crowd, subject in zip(scans, regions, crowds, subjects, strict=True):
            who = describe_crowd(crowd)
            cause = f"shows {who}; choose one with --face NUMBER"
            if region is not None and scan.size:
                row = face_in(region * (scan.size * 2), [np.array(each.faces[0].box) for each in crowd])
                subject, cause = None if row is None else crowd[row], "no single face found in the named region"
            elif self._face_number is not None:
                subject = crowd[self._face_number - 1] if self._face_number <= len(crowd) else None
            if subject is None:
                yield Pick(None, cause)
            else:
                yield Pick(subject, f"took number {crowd.index(subject) + 1} of {who}" if crowd[1:] else None)

    def _without_known_others(self, crowd: list[Candidate], name: str) -> list[Candidate]:
        """Of several people, those whom the gallery does not take for someone else, if any can be made out."""
        if len(crowd) < 2 or not self._session.database.exists():
            return crowd
        if self._people_done >= self._judge_due:  # Learning again takes a while.
            self._judge = current_judge(self._session, as_stored=True)
            self._judge_due = 1.1 * self._people_done + 1
        if (judge := self._judge) is None:
            return crowd
        taken_for = judge.who([pooled_descriptors([candidate.faces]) for candidate in crowd])
        is_free = (not person or name_key(judge.names[person]) == name_key(name) for person in taken_for)
        free = list(compress(crowd, is_free))
        return crowd if all(looks_poor(face, self._population) for each in free for face in each.faces) else free

    def _enrolled_directions(self, name: str) -> Matrix:
        if not self._session.database.exists():
            return np.empty((0, self._population.width), np.float32)
        read = self._session.database.read
        known = read(read_labelled, read(people.find_person, name) or 0, self._population)
        return known.directions[known.in_use]
