"""Which face of each file `add` takes for the person. Where that is unclear it takes none, and says how to choose."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from facehull.arrays import Matrix
from facehull.library.exemplars import read_labelled
from facehull.library.session import Session
from facehull.library.snapshot import Snapshot
from facehull.matching.agreement import choose_subjects
from facehull.matching.candidates import Candidate, candidates_in, describe_crowd
from facehull.matching.grouping import is_poor
from facehull.media.regions import face_in
from facehull.names import name_key
from facehull.options import STRANGER_RATE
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
        self._people_done, self._snapshot_at = 0, 0
        self._snapshot: Snapshot | None = None

    def pick(self, name: str, scans: Sequence[Scan], regions: Sequence[Matrix | None]) -> Iterator[Pick]:
        """For each of one person's scans, all of which have faces. A region says where they are in it."""
        crowds = [candidates_in(scan.faces, scan.size, self._population) for scan in scans]
        free = [self._unclaimed(crowd, name) for crowd in crowds]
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

    def _unclaimed(self, crowd: list[Candidate], name: str) -> list[Candidate]:
        """Of several people, those whom the gallery does not take for someone else, if any can be made out."""
        if len(crowd) < 2 or not self._session.database.exists():
            return crowd
        if self._snapshot is None or self._people_done > 1.1 * self._snapshot_at:  # Learning again takes a while.
            self._snapshot, self._snapshot_at = self._session.snapshot(), self._people_done
        if (matcher := self._snapshot.matcher) is None:
            return crowd
        bar, free = matcher.threshold(STRANGER_RATE), []
        for candidate in crowd:
            decision = matcher.decide(np.concatenate([face.descriptors for face in candidate.faces]), bar)
            person, score = decision.options[0]
            if score < bar or person in decision.refused or name_key(self._snapshot.names[person]) == name_key(name):
                free.append(candidate)
        faces = (face for candidate in free for face in candidate.faces)
        poor = (
            is_poor(face.box[2] - face.box[0], face.score, face.samples[0].strength, self._population) for face in faces
        )
        return crowd if all(poor) else free

    def _enrolled_directions(self, name: str) -> Matrix:
        if not self._session.database.exists():
            return np.empty((0, self._population.width), np.float32)
        with self._session.database.reading() as connection:
            known = read_labelled(connection, people.find_person(connection, name) or 0, self._population)
        return known.directions[known.in_use]
