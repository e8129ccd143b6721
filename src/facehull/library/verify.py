"""Whether two photos, folders or clips show the same person."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from facehull.arrays import Matrix
from facehull.core.likeness import at_unit_length, likeness
from facehull.core.samples import evenly_spaced
from facehull.errors import GalleryError, NoFaceError, UnreadableError, UsageError
from facehull.library.identification import common_subject, pooled_descriptors
from facehull.library.session import Session, model_of, setup_of
from facehull.matching.agreement import find_strays, shows_several_people
from facehull.matching.candidates import candidates_in, describe_crowd
from facehull.matching.matcher import pooled
from facehull.matching.roster import template_of
from facehull.matching.strangers import Strangers, cautious_pairs
from facehull.media.sources import Sources, items_of
from facehull.options import Options, PathLike
from facehull.results import Problem, Verdict
from facehull.scanning.scan import Scan, Wanted
from facehull.scanning.scanner import Workers, scan_files
from facehull.store.database import Database, gallery_path
from facehull.vision.engine import Engine, load_engine_asked
from facehull.vision.population import Population

if TYPE_CHECKING:
    from facehull.matching.trained_model import TrainedModel

_FACES_A_SIDE = 64


def verify(a: Sources, b: Sources, *, gallery: PathLike | None = None, **options: Any) -> Verdict:
    """Compare the dominant face of each side. `stranger_rate` is the share of pairs of strangers that may pass.

    The keywords are those of `Options`. The ranking method needs a `model`, or learns one from the `gallery`; the
    other methods use neither.
    """
    chosen = Options(**options).without("scheduler")
    engine, trained = _engine_and_model(chosen, gallery)
    comparison = Comparison(engine.population, chosen.method or "hull", trained)
    return comparison.of_sources(a, b, engine, Workers.of(chosen), chosen.stranger_rate)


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
        threshold = strangers.threshold(rate)
        return Verdict(
            bool(score >= threshold),
            round(score, 4),
            round(max(threshold, -1.0), 4),
            round(strangers.confidence(score), 6),
        )

    def _score(self, first: Matrix, second: Matrix) -> tuple[float, Strangers]:
        if self.model is not None:
            return float(self.model.ranking.similarities(first, second).mean()), self.model.strangers
        sides = [self.population.directions(side) for side in (first, second)]
        if self.method == "vote":  # The median is what most frames vote for.
            exemplars = [at_unit_length(template_of(side, np.arange(len(side))).exemplars) for side in sides]
            both_ways = [
                np.median(likeness(side, other).max(1)) for side, other in zip(sides, exemplars[::-1], strict=True)
            ]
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
    kept = [
        each
        for each, stray in zip(chosen, find_strays(directions, nothing, nothing, population), strict=True)
        if not stray
    ]
    if len(kept) == len(chosen) and shows_several_people(directions, population):
        raise NoFaceError(f"{label} shows several people and no clear main one; give photos of one person")
    descriptors = pooled_descriptors(kept)
    return descriptors[evenly_spaced(len(descriptors), _FACES_A_SIDE)]


def _engine_and_model(options: Options, gallery: PathLike | None) -> "tuple[Engine, TrainedModel | None]":
    if options.method != "ranking" or options.model:
        engine = load_engine_asked(setup_of(options), options.progress)
        return engine, model_of(options, engine.descriptor.identity)[0] if options.model else None
    session = Session(Database(gallery_path(gallery)), options)
    try:
        snapshot = session.snapshot()
    except GalleryError as error:
        raise UsageError(f"the ranking method needs --model FILE, or a gallery to learn from: {error}") from error
    if snapshot.model is None or len(snapshot.names) < 3:
        raise UsageError("the ranking method needs --model FILE, or a gallery of three or more people to learn from")
    return session.engine(), session.snapshot().model
