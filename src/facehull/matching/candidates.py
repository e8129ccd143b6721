"""Who is in one photo or clip, and which of them it is about."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from facehull.arrays import Matrix
from facehull.core.samples import group_rows
from facehull.face import Face
from facehull.matching.grouping import Linkage, group_directions, seen_together
from facehull.vision.population import Population

DOMINANCE = 2.0
"""How many times the runner-up's area (and time on screen) the dominant face must have."""


@dataclass(frozen=True, eq=False)
class Candidate:
    """One person in one file."""

    faces: list[Face]
    """Their face, or their tracks."""
    direction: Matrix
    prominence: float
    where: str


def candidates_in(faces: Sequence[Face], size: tuple[int, int] | None, population: Population) -> list[Candidate]:
    """The people in a file, the most prominent first."""
    if not faces:
        return []
    directions = np.array([population.directions(face.descriptors).mean(0) for face in faces])
    labels = np.arange(len(faces))
    if faces[0].start is not None:
        apart = np.array(seen_together(faces), int).reshape(-1, 2)
        labels = group_directions(directions, Linkage.of(directions, len(faces), population), apart)
    found = []
    for rows in group_rows(labels):
        own = [faces[row] for row in rows]
        weights = [prominence(face, size) for face in own]
        found.append(Candidate(own, np.average(directions[rows], axis=0, weights=weights), sum(weights), _where(own)))
    return sorted(found, key=lambda candidate: -candidate.prominence)


def dominant(candidates: Sequence[Candidate]) -> Candidate | None:
    clear = len(candidates) == 1 or (
        len(candidates) > 1 and candidates[0].prominence >= DOMINANCE * candidates[1].prominence
    )
    return candidates[0] if clear else None


def describe_all(candidates: Sequence[Candidate]) -> str:
    listed = "; ".join(f"{number}: {candidate.where}" for number, candidate in enumerate(candidates[:6], 1))
    return listed + ("; ..." if len(candidates) > 6 else "")


def prominence(face: Face, size: tuple[int, int] | None) -> float:
    """A track's area times its time on screen. In a photo, a face at the edge counts for a sixth of a central one."""
    x1, y1, x2, y2 = face.box
    area = max((x2 - x1) * (y2 - y1), 1)
    if face.start is not None and face.end is not None:
        return area * max(face.end - face.start, 1e-3)
    return area / (1 + 5 * np.abs(np.array([x1 + x2, y1 + y2]) / size - 1).max() ** 2) if size else area


def _where(faces: Sequence[Face]) -> str:
    first = min(faces, key=lambda face: face.start or 0)
    place = f"at x={(first.box[0] + first.box[2]) // 2}, y={(first.box[1] + first.box[3]) // 2}"
    if first.start is None:
        return place
    return f"{sum((face.end or 0) - (face.start or 0) for face in faces):.1f} s from {first.start:.1f} s on, {place}"
