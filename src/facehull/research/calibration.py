"""Calibrating an embedding network: how it spreads over people, and which kinds of face it confuses."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from facehull.arrays import Indices, Matrix
from facehull.errors import ModelError
from facehull.face import Crop
from facehull.matching.population_fit import Faces, fit_population, with_kinds
from facehull.media.photo import decode_crop
from facehull.media.sources import Item, Sources, items_of
from facehull.options import Options, PathLike
from facehull.parallel import ordered_map
from facehull.research.face_set import face_set_of, main_faces
from facehull.research.spoiling import SPOILERS
from facehull.results import Problem
from facehull.scanning.photos import scan_photo
from facehull.scanning.scan import Wanted
from facehull.scanning.scanner import Workers, scan_files
from facehull.vision.crops import detection_in
from facehull.vision.engine import Engine, load_engine
from facehull.vision.landmarks import first_guess
from facehull.vision.population import save_calibration

MOST_SPOILED = 800
"""Copies of each kind."""


@dataclass(frozen=True)
class Calibration:
    path: Path
    people: int
    separation: float
    """How many standard deviations of strangers' scores lie between them and one person's."""
    unreadable: tuple[Problem, ...]


def calibrate(folder: Sources, network: PathLike, **options: Any) -> Calibration:
    """Measure how a plugged-in network spreads over the people of `folder`, and save that beside the network.

    The keywords are those of `Options`.
    """
    chosen = Options(network=network, **options).without("descriptor", "method", "model", "stranger_rate")
    engine, workers = load_engine(chosen.setup, chosen.progress), Workers.of(chosen)
    items = [item for item in items_of(folder) if len(item.below) > 1]
    scans = list(scan_files(items, engine, Wanted(crops=True, every_pose=True), workers))
    faces = face_set_of(zip((item.below[0] for item in items), scans, strict=True), engine).required().with_faces()
    population = fit_population(faces.descriptors, faces.labels)
    if population.separation < 0.5:
        raise ModelError("this network does not tell these people apart; check its network.toml, and the folders")
    if population.tells_people_apart:
        crops = [sample.crop for scan in scans for face in main_faces(scan, engine) for sample in face.samples]
        spoiled = spoiled_copies([crop for crop in crops if crop], faces.labels, engine, workers)
        people = faces.descriptors, faces.labels
        population = with_kinds(population, people, people, spoiled) if spoiled else population
    path = save_calibration(Path(network), engine.descriptor.identity, population)
    return Calibration(path, int(faces.labels.max()) + 1, round(population.separation, 2), faces.unreadable)


def spoiled_copies(crops: Sequence[Crop], people: Indices, engine: Engine, workers: Workers) -> dict[str, Faces]:
    """Each kind of copy is made of other crops, as far as there are enough, and is searched like any photo."""
    random, count = np.random.default_rng(0), min(MOST_SPOILED, len(crops) // 3)
    rows = np.resize(random.permutation(len(crops)), (len(SPOILERS), count))
    copies = {}
    for number, (kind, chosen) in enumerate(zip(SPOILERS, rows, strict=True)):
        workers.report("Describing spoiled copies", number, len(SPOILERS))
        described = list(ordered_map(partial(_spoiled, crops, kind, engine), chosen, workers.jobs))
        found = [place for place, descriptor in enumerate(described) if descriptor is not None]
        if len(np.unique(people[chosen[found]])) > 1:
            copies[kind] = np.array([described[place] for place in found]), people[chosen[found]]
    return copies


def _spoiled(crops: Sequence[Crop], kind: str, engine: Engine, row: int) -> Matrix | None:
    pixels, face = decode_crop(crops[row].jpeg), detection_in(crops[row])
    face = face if face.landmarks is not None else replace(face, landmarks=first_guess(face.box))
    picture = SPOILERS[kind](pixels, face, np.random.default_rng(row))
    scan = scan_photo(Item(kind, picture), engine, Wanted())
    return next((found.samples[0].descriptor for found in main_faces(scan, engine)), None)
