"""The memory of scans: the faces of files that were grouped, so that only new and changed files are read again."""

import json
import os
import time
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace

import numpy as np

from facehull.arrays import Matrix
from facehull.core.samples import unit_rows
from facehull.gallery.database import Connection, Database, read_counter
from facehull.gallery.encoding import pack, pack_geometry, unpack
from facehull.gallery.faces import read_person
from facehull.gallery.settings import Settings, check_unchanged, read_settings, write_settings
from facehull.media.sources import Item
from facehull.parallel import batched
from facehull.results import Face
from facehull.scanning.records import Scan, Sighting, Wanted
from facehull.scanning.scanner import Workers, scan_files
from facehull.vision.engine import Engine
from facehull.vision.population import Population

SAMPLES_A_TRACK = 8
_SAVE_EVERY = 2.0


@dataclass(frozen=True, eq=False)
class Remembered:
    scan: Scan
    ids: Sequence[int | None]
    """Each sighting's number in the memory, if it is there."""
    thrown_out: Sequence[bool]


def recall_or_scan(
    database: Database, engine: Engine, settings: Settings, items: Sequence[Item], workers: Workers
) -> list[Remembered]:
    """A scan for each item. New ones are saved every few seconds, so an interruption loses little."""
    keys = [_key(item, engine) for item in items]
    with database.writing() as connection:
        check_unchanged(connection, settings)
        write_settings(connection, read_settings(connection) or settings)
        removals = read_counter(connection, "removals")
    found: dict[int, Remembered] = {}
    for indices in batched(range(len(items)), 2000):
        with database.reading() as connection:
            recalled = ((index, _recall(connection, items[index].label, keys[index], engine)) for index in indices)
            found |= {index: memory for index, memory in recalled if memory}
    missing = [index for index in range(len(items)) if index not in found]
    unsaved: list[tuple[int, Scan]] = []

    def save() -> None:
        with database.writing() as connection:
            check_unchanged(connection, settings)
            # A face scanned before `remove` must not be written after it.
            allowed = read_counter(connection, "removals") == removals
            found.update(
                {index: _remember(connection, keys[index] if allowed else None, scan) for index, scan in unsaved}
            )
        unsaved.clear()

    saved_at = time.monotonic()
    try:
        for index, scan in zip(
            missing, scan_collection([items[index] for index in missing], engine, workers), strict=True
        ):
            unsaved.append((index, scan))
            if time.monotonic() - saved_at > _SAVE_EVERY:
                save()
                saved_at = time.monotonic()
    finally:
        if unsaved:
            save()
    return [found[index] for index in range(len(items))]


def scan_collection(items: Sequence[Item], engine: Engine, workers: Workers) -> Iterator[Scan]:
    """Scans as the memory holds them, so that a second run groups exactly as the first did."""
    for scan in scan_files(items, engine, Wanted(crops=True), workers):
        yield replace(scan, sightings=tuple(map(_condensed, scan.sightings)))


def forget_lookalikes(connection: Connection, directions: Matrix, population: Population) -> None:
    """Forget every scanned file and refusal with a face that may be one of these. It errs towards forgetting."""
    if not len(directions):
        return
    if not population.tells_people_apart:
        connection.execute("DELETE FROM scans")
    references = np.vstack([directions, unit_rows(directions.mean(0))])
    for table, query, deviations in (
        ("scans", "SELECT scan, descriptors FROM scanned_faces", 3.0),
        ("refusals", "SELECT id, descriptor FROM refusal_data", 4.5),
    ):
        bar = min(population.beyond_strangers(deviations), 0.99)
        doomed = [
            (row,)
            for row, blob in connection.execute(query)
            if (population.directions(unpack([blob], len(population.mean))) @ references.T).max() >= bar
        ]
        connection.executemany(f"DELETE FROM {table} WHERE id = ?", doomed)


def forget_person(connection: Connection, person: int, population: Population) -> None:
    forget_lookalikes(connection, read_person(connection, person, population).directions, population)


def _condensed(sighting: Sighting) -> Sighting:
    """A few samples at the stored precision, the best first, and the crop of that one."""
    sighting = sighting.thinned(SAMPLES_A_TRACK)
    order = np.argsort([-crop.face.score for crop in sighting.crops], kind="stable")
    face = replace(sighting.face, path=(), time=round(sighting.times[order[0]], 3) if sighting.times else None)
    return Sighting(face, sighting.descriptors[order].astype(np.float16), (sighting.crops[order[0]],))


def _key(item: Item, engine: Engine) -> tuple[bytes, str] | None:
    """The file's path and a stamp that changes when it does; None for what is not a file."""
    stamp = item.stamp()
    return (os.fsencode(os.path.abspath(item.label)), f"{stamp} {engine.setup.aligned:d}") if stamp else None  # noqa: PTH100


def _recall(connection: Connection, label: str, key: tuple[bytes, str] | None, engine: Engine) -> Remembered | None:
    row = (
        key
        and connection.execute(
            "SELECT id, kind, width, height, error FROM scans WHERE path = ? AND stamp = ?", key
        ).fetchone()
    )
    if not row:
        return None
    number, kind, width, height, error = row
    rows = connection.execute(
        "SELECT id, thrown_out, face, descriptors FROM scanned_faces WHERE scan = ? ORDER BY id", (number,)
    ).fetchall()
    sightings = tuple(
        Sighting(
            _face_from(text),
            np.frombuffer(blob, "<f2").reshape(
                -1, engine.descriptor.blocks, len(engine.population.mean) // engine.descriptor.blocks
            ),
        )
        for _, _, text, blob in rows
    )
    scan = Scan(label, sightings, error, width and (width, height), kind == "video", kind == "other")
    return Remembered(scan, [row[0] for row in rows], [bool(row[1]) for row in rows])


def _face_from(text: str) -> Face:
    fields = json.loads(text)
    landmarks = fields["landmarks"] and tuple(map(tuple, fields["landmarks"]))
    return Face(**fields | {"box": tuple(fields["box"]), "landmarks": landmarks, "path": ()})


def _remember(connection: Connection, key: tuple[bytes, str] | None, scan: Scan) -> Remembered:
    count = len(scan.sightings)
    if key is None or (scan.error and not scan.is_video):  # The cause may pass, as a permission does.
        return Remembered(scan, [None] * count, [False] * count)
    connection.execute("DELETE FROM scans WHERE path = ?", key[:1])
    kind = "other" if scan.passed_over else "video" if scan.is_video else "photo"
    number = connection.execute(
        "INSERT INTO scans VALUES (NULL, ?, ?, ?, ?, ?, ?)", (*key, kind, *(scan.size or (None, None)), scan.error)
    ).lastrowid
    ids = []
    for sighting in scan.sightings:
        values = (number, json.dumps(asdict(sighting.face)), pack(sighting.descriptors))
        ids.append(
            connection.execute("INSERT INTO scanned_faces (scan, face, descriptors) VALUES (?, ?, ?)", values).lastrowid
        )
        connection.execute(
            "INSERT INTO scanned_crops VALUES (?, ?, ?)",
            (ids[-1], pack_geometry(sighting.crops[0]), sighting.crops[0].jpeg),
        )
    return Remembered(
        replace(scan, sightings=tuple(replace(each, crops=()) for each in scan.sightings)), ids, [False] * count
    )
