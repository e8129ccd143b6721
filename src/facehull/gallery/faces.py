"""Enrolled faces, and the template that each person's faces make."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from facehull.arrays import Indices, Matrix
from facehull.core.samples import group_rows
from facehull.gallery.database import Connection, increment
from facehull.gallery.encoding import pack, pack_geometry, unpack, unpack_crop
from facehull.gallery.people import storable
from facehull.matching.agreement import find_strays
from facehull.matching.roster import Template, template_of
from facehull.vision.crops import Crop
from facehull.vision.population import Population

STRAY = "looks like someone else"
BLURRED = "too blurred to recognise"
HOPELESS_SHARPNESS = 0.13
_SAME_PICTURE, _SAME_SHOT = 0.9995, 0.9


@dataclass(frozen=True, eq=False)
class NewFace:
    source: str
    digest: str
    descriptor: Matrix
    crop: Crop
    time: float | None = None
    error: str | None = None
    """Why its clip could not be read to the end."""


@dataclass(frozen=True, eq=False)
class PersonFaces:
    ids: Indices
    files: Indices
    """The same number for faces from one file."""
    in_use: Indices
    confirmed: Indices
    directions: Matrix
    crops: list[Crop]
    """Without their pictures."""


def read_person(connection: Connection, person: int, population: Population) -> PersonFaces:
    rows = connection.execute(
        "SELECT id, digest, set_aside IS NULL, confirmed, descriptor, geometry FROM faces JOIN face_data USING (id)"
        " WHERE person = ? ORDER BY id",
        (person,),
    ).fetchall()
    ids, digests, in_use, confirmed, descriptors, geometries = zip(*rows, strict=True) if rows else [()] * 6
    return PersonFaces(
        np.array(ids, int),
        np.unique(digests, return_inverse=True)[1],
        np.array(in_use, bool),
        np.array(confirmed, bool),
        population.directions(unpack(descriptors, len(population.mean))),
        [unpack_crop(geometry) for geometry in geometries],
    )


def has_file(connection: Connection, person: int | None, digest: str) -> bool:
    return bool(connection.execute("SELECT 1 FROM faces WHERE person = ? AND digest = ?", (person, digest)).fetchone())


def insert_faces(
    connection: Connection, person: int, files: Sequence[Sequence[NewFace]], population: Population
) -> list[list[int]]:
    """The new ids for each file: none for one that the person has already, under any name or encoding."""
    known = read_person(connection, person, population).directions
    seen = np.empty((len(known) + len(files), known.shape[1]), np.float32)
    seen[: len(known)], count = known, len(known)
    inserted: list[list[int]] = []
    for faces in files:
        seen[count] = population.directions(faces[0].descriptor)[0]
        repeated = faces[0].time is None and (seen[:count] @ seen[count] > _SAME_PICTURE).any()
        inserted.append([])
        if repeated or has_file(connection, person, faces[0].digest):
            continue
        count += 1
        for face in faces:
            row = connection.execute(
                "INSERT INTO faces (person, source, digest, time) VALUES (?, ?, ?, ?)",
                (person, storable(face.source), face.digest, face.time),
            ).lastrowid
            assert row is not None
            insert_face_data(connection, "face_data", row, face.descriptor, face.crop)
            inserted[-1].append(row)
    return inserted


def lift_refusals(connection: Connection, person: int, faces: Sequence[int], population: Population) -> None:
    """The user now says that these faces are the person's, which overrules having said that they are not."""
    width = len(population.mean)
    query = "SELECT id, descriptor FROM refusals JOIN refusal_data USING (id) WHERE person = ?"
    for refusal, blob in connection.execute(query, (person,)).fetchall():
        confirmed = population.directions(read_descriptors(connection, np.array(faces), width))
        if (confirmed @ population.directions(unpack([blob], width))[0]).max() > _SAME_SHOT:
            connection.execute("DELETE FROM refusals WHERE id = ?", (refusal,))


def crop_digests(connection: Connection, person: int | None) -> set[str]:
    """By these, `add` knows the crops that `export` wrote."""
    rows = connection.execute("SELECT jpeg FROM faces JOIN face_data USING (id) WHERE person = ?", (person,))
    return {hashlib.sha256(jpeg).hexdigest() for (jpeg,) in rows}


def insert_face_data(connection: Connection, table: str, row: int, descriptor: Matrix, crop: Crop) -> None:
    connection.execute(
        f"INSERT INTO {table} VALUES (?, ?, ?, ?)", (row, pack(descriptor), pack_geometry(crop), crop.jpeg)
    )


def refresh_person(connection: Connection, person: int, population: Population) -> None:
    """Judge all of a person's faces afresh, and remake their template. Called in the transaction that changed them."""
    faces = read_person(connection, person, population)
    blurred = np.array([crop.sharpness < HOPELESS_SHARPNESS for crop in faces.crops], bool) & ~faces.confirmed
    stray = np.zeros(len(blurred), bool)
    if files := [np.flatnonzero(~blurred)[rows] for rows in group_rows(faces.files[~blurred])]:
        verdicts = find_strays(
            np.array([faces.directions[rows].mean(0) for rows in files]),
            np.array([all(faces.crops[row].face.in_profile for row in rows) for rows in files]),
            np.array([faces.confirmed[rows].any() for rows in files]),
            population,
        )
        for rows, verdict in zip(files, verdicts, strict=True):
            stray[rows] = verdict
    reasons = [BLURRED if blur else STRAY if other else None for blur, other in zip(blurred, stray, strict=True)]
    connection.executemany(
        "UPDATE faces SET set_aside = ?1 WHERE id = ?2 AND set_aside IS NOT ?1",
        zip(reasons, faces.ids.tolist(), strict=True),
    )
    used = ~(blurred | stray)
    write_template(connection, person, template_of(faces.directions[used], faces.ids[used]) if used.any() else None)


def write_template(connection: Connection, person: int, template: Template | None) -> None:
    increment(connection, "revision")
    for table in ("means", "templates"):
        connection.execute(f"DELETE FROM {table} WHERE person = ?", (person,))
    if template is not None:
        connection.execute("INSERT INTO means VALUES (?, ?)", (person, pack(template.mean)))
        connection.execute(
            "INSERT INTO templates VALUES (?, ?, ?)",
            (person, template.shown.astype("<i8").tobytes(), pack(template.exemplars)),
        )


def read_templates(connection: Connection, people: Indices, width: int) -> dict[int, Template]:
    rows = connection.execute(
        "SELECT person, vector, exemplars, shown FROM means JOIN templates USING (person)"
        f" WHERE person IN ({','.join(map(str, people.tolist()))}) ORDER BY person"
    )
    return {
        person: Template(unpack([mean], width)[0], unpack([exemplars], width), np.frombuffer(shown, "<i8"))
        for person, mean, exemplars, shown in rows
    }


def shown_faces(connection: Connection, person: int) -> list[int]:
    row = connection.execute("SELECT shown FROM templates WHERE person = ?", (person,)).fetchone()
    return np.frombuffer(row[0], "<i8").tolist() if row else []


def read_means(connection: Connection, width: int) -> tuple[Indices, Matrix]:
    rows = connection.execute("SELECT person, vector FROM means ORDER BY person").fetchall()
    return np.array([row[0] for row in rows], int), unpack([row[1] for row in rows], width)


def read_descriptors(connection: Connection, faces: Indices, width: int) -> Matrix:
    query = "SELECT descriptor FROM face_data WHERE id = ?"
    return unpack([connection.execute(query, (face,)).fetchone()[0] for face in faces.tolist()], width)


def read_crop(connection: Connection, row: int, table: str = "face_data") -> Crop | None:
    found = connection.execute(f"SELECT geometry, jpeg FROM {table} WHERE id = ?", (row,)).fetchone()
    return found and unpack_crop(*found)
