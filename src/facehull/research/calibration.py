"""Calibrating an embedding network: how it spreads over people, and which kinds of face it confuses."""

from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from facehull.arrays import Indices
from facehull.errors import UsageError
from facehull.face import Sample
from facehull.library.calibrating import calibrated, calibrated_on_library
from facehull.matching.fitting.cohort import Cohort, fair_sample
from facehull.media.sources import Sources
from facehull.networks import NETWORKS
from facehull.options import Options, PathLike
from facehull.research.face_set import main_faces, no_faces_error, people_in
from facehull.results import Problem
from facehull.scanning.scan import Wanted
from facehull.scanning.scanner import Workers, scan_files
from facehull.store.database import Database, gallery_path
from facehull.vision.calibration_file import save_calibration
from facehull.vision.engine import Engine, load_engine


@dataclass(frozen=True)
class Calibrated:
    path: Path
    people: int
    separation: float
    """How many standard deviations of strangers' scores lie between them and one person's."""
    unreadable: tuple[Problem, ...]


def calibrate(
    folder: Sources | None = None, network: PathLike | None = None, *, gallery: PathLike | None = None, **options: Any
) -> Calibrated:
    """Fit all that depends on a `network` to the people of `folder`, and save that with the network.

    Without a folder it is fitted to the faces of the `gallery`. The other keywords are those of `Options`.
    """
    if network is None:
        raise UsageError(f"say which network to calibrate: one of {', '.join(NETWORKS)}, or a folder")
    if folder is not None and gallery is not None:
        raise UsageError("give a folder of people or a gallery to calibrate on, not both")
    chosen = Options(network=network, **options).without("descriptor", "method", "model", "stranger_rate")
    engine, workers = load_engine(chosen.setup, chosen.progress), Workers.of(chosen)
    unreadable: tuple[Problem, ...] = ()
    if folder is None:
        with closing(Database(gallery_path(gallery))) as database:
            population, people = calibrated_on_library(database, engine, workers)
    else:
        samples, labels, unreadable = _samples_in(folder, engine, workers)
        cohort, people = Cohort.of_samples(samples, labels), len(np.unique(labels))
        population = calibrated(cohort, lambda row: samples[row].crop, engine, workers)
    path = save_calibration(engine.setup, engine.descriptor.identity, population)
    return Calibrated(path, people, round(population.separation, 2), unreadable)


def _samples_in(folder: Sources, engine: Engine, workers: Workers) -> tuple[list[Sample], Indices, tuple[Problem, ...]]:
    """The main faces of a fair sample of its files."""
    items = people_in(folder)
    people = np.unique([item.below[0] for item in items], return_inverse=True)[1]
    rows = fair_sample(people)
    scans = list(scan_files([items[row] for row in rows], engine, Wanted(crops=True), workers))
    unreadable = tuple(Problem(scan.source, scan.error) for scan in scans if scan.error)
    found = [
        (row, face.samples[0]) for row, scan in zip(rows, scans, strict=True) for face in main_faces(scan, engine)[:1]
    ]
    if not found:
        raise no_faces_error(unreadable)
    return [sample for _, sample in found], people[[row for row, _ in found]], unreadable
