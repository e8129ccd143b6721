"""Looking after a gallery: checking it, exporting it, and rebuilding it from its crops."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from facehull.arrays import Matrix
from facehull.core.samples import unit_rows
from facehull.errors import UsageError
from facehull.files import escape_name, write_file
from facehull.gallery import faces, people
from facehull.gallery.database import Connection, Database, drop_learned
from facehull.gallery.encoding import pack
from facehull.gallery.settings import Settings, read_settings, write_settings
from facehull.matching.matcher import Matcher
from facehull.parallel import ordered_map
from facehull.results import EnrolledFace, Findings
from facehull.scanning.scanner import Workers
from facehull.vision.crops import Crop
from facehull.vision.engine import Engine

TWIN_RATE = 0.001
_CROP_TABLES = ("face_data", "refusal_data")


def check(database: Database, matcher: Matcher | None, names: dict[int, str], workers: Workers) -> Findings:
    suspects: list[tuple[EnrolledFace, str]] = []
    twins = list(_twins(database, matcher)) if matcher else []
    twinned = {(a, b) for first, second, _ in twins for a, b in ((first, second), (second, first))}
    with database.reading() as connection:
        everyone = [row[0] for row in connection.execute("SELECT id FROM people ORDER BY key")]
    for done, person in enumerate(everyone):
        workers.report("Checking", done, len(everyone))
        with database.reading() as connection:
            enrolled = people.faces_of(connection, person)
            known = faces.read_person(connection, person, matcher.population) if matcher else None
        suspects += [(face, f"set aside: {face.set_aside}") for face in enrolled if face.set_aside]
        if matcher and known and matcher.population.tells_people_apart:
            for row, other in _doubtful_faces(known, person, matcher):
                if (person, other) not in twinned:
                    reason = (
                        f"looks more like {names[other]}"
                        if other in names
                        else "looks unlike this person's other photos"
                    )
                    suspects.append((enrolled[row], reason))
    return Findings(
        tuple(suspects), tuple((names[a], names[b], round(alike, 4)) for a, b, alike in twins if {a, b} <= names.keys())
    )


def export(database: Database, folder: Path, names: list[str]) -> int:
    if folder.exists() and not (folder.is_dir() and not any(folder.iterdir())):
        raise UsageError(f"{folder} is in use; export into a new or empty folder")
    count = 0
    for name in names:
        with database.reading() as connection:
            in_use = [
                face for face in people.faces_of(connection, people.person_id(connection, name)) if not face.set_aside
            ]
            crops = [(face, faces.read_crop(connection, face.id)) for face in in_use]
        for face, crop in crops:
            assert crop is not None
            write_file(folder / escape_name(face.name) / f"{face.id:06}.jpg", crop.jpeg)
        count += len(crops)
    return count


def rebuild(database: Database, engine: Engine, settings: Settings, workers: Workers, *, describe: bool) -> None:
    """The slow part holds no lock. The gallery then changes in one transaction, or not at all."""
    described: dict[tuple[str, int], bytes] = {}
    if describe:
        with database.reading() as connection:
            rows = _stored_crops(connection)

        def crops() -> Iterator[tuple[tuple[str, int], Crop]]:
            for table, row in rows:
                with database.reading() as connection:
                    crop = faces.read_crop(connection, row, table)
                if crop:
                    yield (table, row), crop

        for key, descriptor in ordered_map(
            lambda pair: (pair[0], engine.describe_crop(pair[1])), crops(), workers.jobs
        ):
            described[key] = pack(descriptor)
            workers.report("Describing the stored faces", len(described), len(rows))
    with database.writing() as connection:
        before = read_settings(connection)
        if describe or before is None or before.identity != settings.identity:
            for table, row in _stored_crops(connection):
                if (table, row) not in described and (crop := faces.read_crop(connection, row, table)):
                    described[table, row] = pack(engine.describe_crop(crop))
                connection.execute(f"UPDATE {table} SET descriptor = ? WHERE id = ?", (described[table, row], row))
            for (person,) in connection.execute("SELECT id FROM people").fetchall():
                faces.refresh_person(connection, person, engine.population)
        if before is None or (before.engine, before.identity) != (settings.engine, settings.identity):
            connection.execute("DELETE FROM scans")
        write_settings(connection, settings)
        drop_learned(connection)


def _stored_crops(connection: Connection) -> list[tuple[str, int]]:
    return [(table, row) for table in _CROP_TABLES for (row,) in connection.execute(f"SELECT id FROM {table}")]


def _twins(database: Database, matcher: Matcher) -> Iterator[tuple[int, int, float]]:
    with database.reading() as connection:
        ids, means = faces.read_means(connection, len(matcher.population.mean))
    vectors = matcher.directory.space(means)
    # Two means are steadier than a face and a mean, and so more alike: the bar is a spread higher.
    bar = matcher.threshold(TWIN_RATE) + matcher.strangers.spread
    for start in range(0, len(ids), 256):
        alike: Matrix = vectors[start : start + 256] @ vectors[start:].T
        for row, column in zip(*np.nonzero(np.triu(alike >= bar, 1)), strict=True):
            yield int(ids[start + row]), int(ids[start + column]), float(alike[row, column])


def _doubtful_faces(known: faces.PersonFaces, person: int, matcher: Matcher) -> Iterator[tuple[int, int | None]]:
    """Faces in use that would be given another name, or that agree with none of the person's other files."""
    bar = matcher.threshold(0.01)
    total = known.directions[known.in_use].sum(0)
    for rows in map(
        np.flatnonzero, ((known.files == file) & known.in_use & ~known.confirmed for file in np.unique(known.files))
    ):
        if not 0 < len(rows) < known.in_use.sum():
            continue
        vector = unit_rows(known.directions[rows].mean(0, keepdims=True))
        own = float(vector[0] @ unit_rows(total - known.directions[rows].sum(0)))
        roster = matcher.directory.candidates(vector)
        likeness = np.where(roster.people == person, -1, roster.likeness(vector)[0])
        if likeness.max() > max(own, bar):
            yield int(rows[0]), int(roster.people[likeness.argmax()])
        elif own < matcher.population.beyond_strangers(2) and not known.crops[rows[0]].face.in_profile:
            yield int(rows[0]), None
