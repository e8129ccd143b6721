"""Whether two photos, folders or clips show the same person."""

from dataclasses import dataclass, replace
from itertools import compress
from typing import TYPE_CHECKING

import numpy as np

from facehull.arrays import Matrix
from facehull.core.likeness import at_unit_length, likeness
from facehull.core.samples import evenly_spaced
from facehull.errors import NoFaceError, UnreadableError
from facehull.library.recognition.identify import common_subject, pooled_descriptors
from facehull.matching.agreement import find_strays, shows_several_people
from facehull.matching.candidates import candidates_in, describe_crowd
from facehull.matching.levels import Scale
from facehull.matching.matcher import pooled
from facehull.matching.roster import template_of
from facehull.matching.strangers import Strangers, cautious_pairs
from facehull.media.sources import Sources, items_of
from facehull.results import Problem, Verdict
from facehull.scanning.scan import Scan, Wanted
from facehull.scanning.scanner import Workers, scan_files
from facehull.vision.engine import Engine
from facehull.vision.population import Population

if TYPE_CHECKING:
    from facehull.matching.trained_model import TrainedModel

_FACES_A_SIDE = 64


@dataclass(frozen=True, eq=False)
class Comparison:
    population: Population
    method: str = "hull"
    model: "TrainedModel | None" = None

    def of_sources(self, a: Sources, b: Sources, engine: Engine, workers: Workers, rate: float) -> Verdict:
        first, second = list(items_of(a)), list(items_of(b))
        scans = list(scan_files(first + second, engine, Wanted(), workers))
        sides = (scans[: len(first)], "first"), (scans[len(first) :], "second")
        one, other = (subject_of(found, self.population, side) for found, side in sides)
        unreadable = tuple(Problem(scan.source, scan.error) for scan in scans if scan.error)
        return replace(self.verdict(one, other, rate), unreadable=unreadable)

    def verdict(self, first: Matrix, second: Matrix, rate: float) -> Verdict:
        score, strangers = self._score(first, second)
        return Scale(strangers, rate=rate).verdict(score)

    def _score(self, first: Matrix, second: Matrix) -> tuple[float, Strangers]:
        if self.model is not None:
            return float(self.model.ranking.similarities(first, second).mean()), self.model.strangers
        sides = [self.population.directions(side) for side in (first, second)]
        if self.method == "vote":  # The median is what most frames vote for.
            exemplars = [at_unit_length(template_of(side, np.arange(len(side))).exemplars) for side in sides]
            both_ways = [np.median(likeness(sides[side], exemplars[1 - side]).max(1)) for side in (0, 1)]
            return float(min(both_ways)), cautious_pairs(self.population)
        # With one person on each side nobody competes for the hull, and the likeness alone decides.
        means = [at_unit_length(side.mean(0, keepdims=True)) for side in sides]
        both_ways = [pooled(likeness(side, other))[0] for side, other in zip(sides, means[::-1], strict=True)]
        return float(np.mean(both_ways)), cautious_pairs(self.population)


def subject_of(scans: list[Scan], population: Population, side: str) -> Matrix:
    """The descriptors of the one person whom a side is about."""
    with_faces = [scan for scan in scans if scan.faces]
    if not with_faces and (broken := next((scan for scan in scans if scan.error), None)):
        raise UnreadableError(f"{broken.source}: {broken.error}")
    label = scans[0].source if len(scans) == 1 else f"the {side} side"
    if not with_faces:
        raise NoFaceError(f"{label}: no face found")
    chosen = [faces for faces in common_subject(with_faces, population) if faces]
    if not chosen:
        crowd = candidates_in(with_faces[0].faces, with_faces[0].size, population)
        raise NoFaceError(f"{with_faces[0].source} shows {describe_crowd(crowd)} and no clear main one; crop it to one")
    directions = np.array([population.directions(pooled_descriptors([faces])).mean(0) for faces in chosen])
    nothing = np.zeros(len(chosen), bool)
    kept = list(compress(chosen, ~find_strays(directions, nothing, nothing, population)))
    if len(kept) == len(chosen) and shows_several_people(directions, population):
        raise NoFaceError(f"{label} shows several people and no clear main one; give photos of one person")
    descriptors = pooled_descriptors(kept)
    return descriptors[evenly_spaced(len(descriptors), _FACES_A_SIDE)]
