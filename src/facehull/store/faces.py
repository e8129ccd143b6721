"""Faces, with their samples and crops."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from facehull.arrays import Matrix
from facehull.errors import UnknownPersonError
from facehull.face import Box, Crop, Face, Sample
from facehull.store.encoding import pack, pack_geometry, unpack, unpack_crop
from facehull.store.schema import AMONG, Connection, among, column, insert, is_number

FACE_COLUMNS = "faces.id, x1, y1, x2, y2, faces.score, landmarks, start, end, faces.time"


def face_from(row: Sequence[Any]) -> Face:
    """From `FACE_COLUMNS`."""
    number, x1, y1, x2, y2, score, points, start, end, time = row
    landmarks = points and tuple(map(tuple, json.loads(points)))
    return Face(Face.box if x1 is None else (x1, y1, x2, y2), score or 0.0, landmarks, start, end, time, id=number)


def existing(connection: Connection, faces: Iterable[int]) -> list[int]:
    """These numbers, once each, if they are all faces."""
    wanted = list(dict.fromkeys(faces))
    query = f"SELECT DISTINCT face FROM samples WHERE face {AMONG}"
    found = set(column(connection, query, among(filter(is_number, wanted))))
    if unknown := [face for face in wanted if face not in found]:
        raise UnknownPersonError(f"there is no face number {unknown[0]!r}; `facehull faces` lists them")
    return list(map(int, wanted))


def with_copies(connection: Connection, faces: Iterable[int]) -> list[int]:
    """These faces, and the same ones in copies of their pictures."""
    query = f"SELECT id FROM faces WHERE sighting IN (SELECT sighting FROM faces WHERE id {AMONG})"
    return column(connection, query, among(faces))


def faces_of_file(connection: Connection, file: int, *, drawn: bool = False) -> list[Face]:
    """All, or only those that the user drew. Their samples have flat descriptors."""
    rows = connection.execute(f"SELECT {FACE_COLUMNS} FROM faces WHERE file = ? AND drawn >= ?", (file, drawn))
    return [replace(face_from(row), samples=read_samples(connection, row[0], with_pictures=drawn)) for row in rows]


def paths_in(connection: Connection, file: int) -> dict[int, tuple[tuple[float, Box], ...]]:
    rows = connection.execute("SELECT id, path FROM faces WHERE file = ? AND path NOTNULL", (file,))
    return {face: tuple((time, tuple(box)) for time, box in json.loads(path)) for face, path in rows}


def read_samples(connection: Connection, face: int, *, with_pictures: bool = True) -> tuple[Sample, ...]:
    rows = connection.execute(
        f"SELECT descriptor, strength, time, geometry, {'jpeg' if with_pictures else 'NULL'}"
        " FROM samples LEFT JOIN crops ON sample = id WHERE face = ? ORDER BY id",
        (face,),
    )
    return tuple(
        Sample(unpack([blob], len(blob) // 2)[0], strength, jpeg and unpack_crop(geometry, jpeg), time)
        for blob, strength, time, geometry, jpeg in rows
    )


def descriptors_of_samples(connection: Connection, samples: Iterable[int], width: int) -> Matrix:
    query = "SELECT descriptor FROM json_each(?) JOIN samples ON samples.id = value ORDER BY key"
    return unpack([row[0] for row in connection.execute(query, (among(samples),))], width)


def read_picture(connection: Connection, face: int, time: float | None = None) -> bytes:
    """The crop nearest to this time, by default to the face's best moment."""
    row = connection.execute(
        "SELECT (SELECT jpeg FROM crops WHERE sample = samples.id) FROM samples JOIN faces ON faces.id = face"
        " WHERE face = ? AND EXISTS (SELECT 1 FROM crops WHERE sample = samples.id)"
        " ORDER BY abs(samples.time - coalesce(?, faces.time)) LIMIT 1",
        (existing(connection, [face])[0], time),
    ).fetchone()
    return row[0]


def insert_face(connection: Connection, file: int, face: Face, *, drawn: bool = False) -> int:
    number = insert(connection, "faces", file=file)
    connection.execute("UPDATE faces SET sighting = id WHERE id = ?", (number,))
    connection.execute("INSERT INTO guesses (face) VALUES (?)", (number,))
    place_face(connection, number, file, face, drawn=drawn)
    write_samples(connection, number, face.samples)
    return number


def place_face(connection: Connection, number: int, file: int, face: Face, *, drawn: bool = False) -> None:
    landmarks, path = (json.dumps(points) if points else None for points in (face.landmarks, face.path))
    connection.execute(
        "UPDATE faces SET (file, drawn, x1, y1, x2, y2, score, start, end, time, landmarks, path)"
        " = (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) WHERE id = ?",
        (file, drawn, *face.box, face.score, face.start, face.end, face.time, landmarks, path, number),
    )


def write_samples(connection: Connection, face: int, samples: Iterable[Sample]) -> None:
    connection.execute("DELETE FROM samples WHERE face = ?", (face,))
    for sample in samples:
        time = sample.time and round(sample.time, 3)
        descriptor = pack(sample.descriptor)
        row = insert(connection, "samples", face=face, time=time, strength=sample.strength, descriptor=descriptor)
        if sample.crop:
            insert(connection, "crops", sample=row, geometry=pack_geometry(sample.crop), jpeg=sample.crop.jpeg)


def mark_as_copy(connection: Connection, face: int, original: int) -> None:
    query = "UPDATE faces SET sighting = (SELECT sighting FROM faces WHERE id = ?) WHERE id = ?"
    connection.execute(query, (original, face))


def read_crops(connection: Connection, samples: Iterable[int]) -> dict[int, Crop]:
    rows = connection.execute(f"SELECT sample, geometry, jpeg FROM crops WHERE sample {AMONG}", (among(samples),))
    return {sample: unpack_crop(geometry, jpeg) for sample, geometry, jpeg in rows}


def tags_taken(connection: Connection, faces: Iterable[int]) -> dict[int, int | None]:
    """For each face, the mark of the last name that another program's tag gave it."""
    return dict(connection.execute(f"SELECT id, tag FROM faces WHERE id {AMONG}", (among(faces),)))


def mark_tag_taken(connection: Connection, face: int, mark: int) -> None:
    connection.execute("UPDATE faces SET tag = ? WHERE id = ?", (mark, face))
