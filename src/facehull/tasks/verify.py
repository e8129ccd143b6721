"""Whether two photos, folders or clips show the same person."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from facehull.arrays import Matrix
from facehull.choices import STRANGER_RATE, PathLike, Setup, check_rate, optional_path
from facehull.core.samples import evenly_spaced, unit_rows
from facehull.errors import GalleryError, NoFaceError, UnreadableError, UsageError
from facehull.gallery.enrolment import people_in
from facehull.gallery.gallery import Gallery
from facehull.gallery.naming import common_subject, pooled_descriptors
from facehull.gallery.opening import Request
from facehull.matching.agreement import find_strays, shows_several_people
from facehull.matching.calibration import Strangers, cautious_pairs
from facehull.matching.candidates import describe_all
from facehull.matching.matcher import pooled
from facehull.matching.roster import template_of
from facehull.media.sources import Sources, items_of
from facehull.results import Problem, Verdict
from facehull.scanning.records import Scan, Wanted
from facehull.scanning.scanner import Progress, Workers, scan_files
from facehull.vision.engine import Engine, load_engine_or_classic
from facehull.vision.population import Population

if TYPE_CHECKING:
    from facehull.matching.trained_model import TrainedModel

_FACES_A_SIDE = 64


def verify(
    a: Sources,
    b: Sources,
    *,
    engine: str | None = None,
    descriptor: str | None = None,
    method: str | None = None,
    model: PathLike | None = None,
    gallery: PathLike | None = None,
    models: PathLike | None = None,
    network: PathLike | None = None,
    stranger_rate: float = STRANGER_RATE,
    aligned: bool = False,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Verdict:
    """Compare the dominant face of each side. `stranger_rate` is the share of pairs of strangers that may pass.

    The ranking method needs a `model`, or learns one from the `gallery`; the other methods use neither.
    """
    check_rate(stranger_rate)
    workers = Workers(jobs, progress=progress)
    request = Request(Setup.of(engine, descriptor, models, network, aligned), method, optional_path(model))
    describer, trained = _engine_and_model(request, gallery, workers)
    return Comparison(describer.population, method or "hull", trained).of_sources(
        a, b, describer, workers, stranger_rate
    )


def verify_with(gallery: Gallery, a: Sources, b: Sources) -> Verdict:
    """`verify` with an open gallery's engine and stranger rate."""
    engine = gallery.opened.prepare()[0]
    return Comparison(engine.population).of_sources(a, b, engine, gallery.opened.workers, gallery.stranger_rate)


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
            exemplars = [unit_rows(template_of(side, np.arange(len(side))).exemplars) for side in sides]
            both_ways = [np.median((side @ other.T).max(1)) for side, other in zip(sides, exemplars[::-1], strict=True)]
            return float(min(both_ways)), cautious_pairs(self.population)
        # With one person on each side nobody competes for the hull, and the likeness alone decides.
        means = [unit_rows(side.mean(0, keepdims=True)) for side in sides]
        both_ways = [pooled(side @ other.T)[0] for side, other in zip(sides, means[::-1], strict=True)]
        return float(np.mean(both_ways)), cautious_pairs(self.population)


def subject_of(scans: list[Scan], population: Population, side: str) -> Matrix:
    """The descriptors of the one person whom a side is about."""
    with_faces = [scan for scan in scans if scan.sightings]
    if not with_faces and (broken := next((scan for scan in scans if scan.error), None)):
        raise UnreadableError(f"{broken.source}: {broken.error}")
    label = scans[0].source if len(scans) == 1 else f"the {side} side"
    if not with_faces:
        raise NoFaceError(f"{label}: no face found")
    chosen = [
        (scan, rows) for scan, rows in zip(with_faces, common_subject(with_faces, population), strict=True) if rows
    ]
    if not chosen:
        crowd = people_in(with_faces[0], population)
        raise NoFaceError(
            f"{with_faces[0].source} shows {len(crowd)} people and no clear main one"
            f" ({describe_all(crowd)}); crop it to one"
        )
    directions = np.array([population.directions(pooled_descriptors([scan], [rows])).mean(0) for scan, rows in chosen])
    nothing = np.zeros(len(chosen), bool)
    kept = [
        each
        for each, stray in zip(chosen, find_strays(directions, nothing, nothing, population), strict=True)
        if not stray
    ]
    if len(kept) == len(chosen) and shows_several_people(directions, population):
        raise NoFaceError(f"{label} shows several people and no clear main one; give photos of one person")
    descriptors = pooled_descriptors([scan for scan, _ in kept], [rows for _, rows in kept])
    return descriptors[evenly_spaced(len(descriptors), _FACES_A_SIDE)]


def _engine_and_model(
    request: Request, gallery: PathLike | None, workers: Workers
) -> "tuple[Engine, TrainedModel | None]":
    if request.method == "ranking" and request.model is None:
        with Gallery(gallery) as known:
            known.opened.request, known.opened.workers = request, workers
            try:
                trained = known.opened.snapshot().model
            except GalleryError as error:
                raise UsageError(
                    f"the ranking method needs --model FILE, or a gallery to learn from: {error}"
                ) from error
            if trained is None or len(known.people()) < 3:
                raise UsageError(
                    "the ranking method needs --model FILE, or a gallery of three or more people to learn from"
                )
            return known.opened.prepare()[0], trained
    engine = load_engine_or_classic(request.with_model_defaults(), workers.progress)
    if request.model is None:
        return engine, None
    from facehull.matching.trained_model import load_model

    trained = load_model(request.model)[0]
    trained.check_fits(engine.descriptor.identity)
    return engine, trained
