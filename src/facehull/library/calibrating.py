"""Calibrating a network on crops of faces, such as those that a library has stored."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

import numpy as np

from facehull.arrays import Indices, Matrix
from facehull.core.samples import group_rows
from facehull.errors import GalleryError, ModelError
from facehull.face import Crop
from facehull.matching.candidates import prominence
from facehull.matching.fitting.cohort import Cohort, fair_sample
from facehull.matching.fitting.population import FEWEST_PEOPLE, fit_network, fit_plain
from facehull.matching.grouping import ESTABLISHED
from facehull.media.photo import decode_crop
from facehull.media.sources import Item
from facehull.parallel import ordered_map
from facehull.scanning.photos import scan_photo
from facehull.scanning.scan import Wanted
from facehull.scanning.scanner import Workers
from facehull.scanning.spoiling.flaws import SPOILERS
from facehull.store import faces, rebuilding
from facehull.store.database import Database
from facehull.vision.crops import detection_in
from facehull.vision.engine import Engine
from facehull.vision.landmarks import first_guess
from facehull.vision.population import Population

FEWEST_FACES, FEWEST_IN_ALL = 500, 25
"""Of a library, and of its groups and loose faces together."""
MOST_SPOILED = 1100
"""Copies with each flaw."""
_SPOILED_OF_A_PERSON, _LEAST_SEPARATION = 5, 0.5


def calibrated(cohort: Cohort, crop_of: Callable[[int], Crop | None], engine: Engine, workers: Workers) -> Population:
    """`crop_of` gives the picture of a row."""
    population = fit_plain(cohort)
    if population.separation < _LEAST_SEPARATION:
        raise ModelError("this network does not tell these people apart; check its network.toml, and the people")
    if not population.tells_people_apart:
        return population
    return fit_network(population, with_spoiled_copies(cohort, crop_of, engine, workers), workers.report)


def calibrated_on_library(database: Database, engine: Engine, workers: Workers) -> tuple[Population, int]:
    """Its groups are the people, and each loose face is one more. Also gives how many those are."""
    samples, people, pictures, is_named = (
        np.array(database.read(rebuilding.faces_to_calibrate_on), int).reshape(-1, 4).T
    )
    _, person, sizes = np.unique(people, return_inverse=True, return_counts=True)
    if len(samples) < FEWEST_FACES or len(sizes) < FEWEST_IN_ALL or (sizes > 1).sum() < FEWEST_PEOPLE:
        raise GalleryError(
            f"calibrating needs a library of {FEWEST_FACES} or more faces of {FEWEST_IN_ALL} people, {FEWEST_PEOPLE} of"
            f" them in groups, and this one has {len(samples)} faces, in {(sizes > 1).sum()} groups or loose;"
            " index more photos, or give `facehull calibrate` a folder of people"
        )
    rows = fair_sample(person)

    def crop_of(sample: int) -> Crop | None:
        return database.read(faces.read_crops, [sample]).get(sample)  # None if it has been erased meanwhile.

    with database.kept_open():
        crops = ((row, crop) for row in rows if (crop := crop_of(int(samples[row]))))
        described = ordered_map(lambda pair: (pair[0], engine.sample_crop(pair[1])), crops, workers.jobs)
        found, looks = zip(*_reported(described, "Describing faces to calibrate on", len(rows), workers), strict=True)
        rows = np.array(found)
        cohort = Cohort.of_samples(looks, person[rows])
        cohort = replace(
            cohort, pictures=pictures[rows], is_loose=((sizes[person] < ESTABLISHED) & (is_named == 0))[rows]
        )
        return calibrated(cohort, lambda row: crop_of(int(samples[rows[row]])), engine, workers), len(sizes)


def with_spoiled_copies(
    cohort: Cohort, crop_of: Callable[[int], Crop | None], engine: Engine, workers: Workers
) -> Cohort:
    """Each is searched like any photo, and is left out if no face is found in it."""
    random = np.random.default_rng(0)
    wanted = [(row, flaw) for flaw in range(len(SPOILERS)) for row in _to_spoil(cohort.people, random).tolist()]
    crops = ((row, flaw, crop) for row, flaw in wanted if (crop := crop_of(row)))
    described = ordered_map(lambda each: (*each[:2], _spoiled(*each, engine)), crops, workers.jobs)
    copies = _reported(described, "Describing spoiled copies", len(wanted), workers)
    if not (found := [each for each in copies if each[2] is not None]):
        return cohort
    rows, flaws, descriptors = map(np.array, zip(*found, strict=True))
    flaws = np.unique(flaws, return_inverse=True)[1] + 1
    return cohort + replace(cohort[rows], descriptors=descriptors, flaws=flaws)


def _to_spoil(people: Indices, random: np.random.Generator) -> Indices:
    """Whole people, first some with several photos, so that they can be enrolled from several poor ones."""
    count, groups = min(MOST_SPOILED, len(people) // 3), group_rows(people)
    groups = [random.permutation(groups[row])[:_SPOILED_OF_A_PERSON] for row in random.permutation(len(groups))]
    full = [row for row, rows in enumerate(groups) if len(rows) == _SPOILED_OF_A_PERSON][: count // 18]
    return np.concatenate([groups[row] for row in dict.fromkeys([*full, *range(len(groups))])])[:count]


def _spoiled(row: int, flaw: int, crop: Crop, engine: Engine) -> Matrix | None:
    pixels, face = decode_crop(crop.jpeg), detection_in(crop)
    face = face if face.landmarks is not None else replace(face, landmarks=first_guess(face.box))
    picture = list(SPOILERS.values())[flaw](pixels, face, np.random.default_rng([row, flaw]))
    scan = scan_photo(Item("", picture), engine, Wanted())
    main = max(scan.faces, key=lambda face: prominence(face, scan.size), default=None)
    return main.descriptors.ravel() if main else None


def _reported(results: Iterable[tuple], activity: str, total: int, workers: Workers) -> Iterator[tuple]:
    for done, result in enumerate(results, 1):
        workers.report(activity, done, total)
        yield result
