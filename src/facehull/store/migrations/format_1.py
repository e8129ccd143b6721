"""From gallery format 1. No photo is opened and no face described, so some of the work is left to `remains`.

Enrolled faces and people keep their numbers. A remembered scan has no hash and only a short stamp.
"""

import json
import math
from typing import Any

from facehull.store import due
from facehull.store.files import is_located, write_columns
from facehull.store.labels import Trust
from facehull.store.schema import Connection, column, create_tables, insert, token
from facehull.store.settings import read_settings, write_value

_OLD_TABLES = (
    *("learned", "templates", "means", "scanned_crops", "scanned_faces", "scans", "refusal_data", "face_data"),
    *("merges", "refusals", "faces", "people", "settings"),
)
_WIDTHS = {"sface": 128, "mlbp": 120 * 59, "lbp": 80 * 59, "pixels": 1800}


def migrate(connection: Connection) -> None:
    counters = connection.execute("SELECT name, seq FROM sqlite_sequence WHERE name IN ('people', 'faces')").fetchall()
    for table in _OLD_TABLES:
        connection.execute(f"ALTER TABLE {table} RENAME TO old_{table}")
    create_tables(connection)
    connection.executemany("INSERT INTO sqlite_sequence VALUES (?, ?)", counters)
    _copy_people(connection)
    _copy_enrolled_faces(connection)
    rejections = _copy_rejections(connection)
    _copy_merges(connection, rejections)
    _copy_scans(connection)
    # A clip's enrolled frames can be told to their tracks only by searching it again.
    connection.execute("UPDATE files SET searched = NULL WHERE id IN (SELECT file FROM faces WHERE x1 IS NULL)")
    connection.execute("UPDATE faces SET sighting = id WHERE sighting IS NULL")
    connection.execute(
        "INSERT INTO guesses (face, person) SELECT id, (SELECT person FROM labels WHERE face = faces.id AND kind = 'is'"
        " AND set_aside IS NOT 'looks like someone else' AND NOT EXISTS"
        " (SELECT 1 FROM labels WHERE face = faces.id AND person IS NULL)) FROM faces"
    )
    due.add(connection, "exemplars", column(connection, "SELECT id FROM people"))
    due.add(connection, "groups")
    write_value(connection, "scrub", token())  # This gives back the old tables' space.
    for table in _OLD_TABLES:
        connection.execute(f"DROP TABLE old_{table}")


def _copy_people(connection: Connection) -> None:
    connection.execute("INSERT INTO settings SELECT key, value FROM old_settings WHERE key = 'choices'")
    connection.execute("INSERT INTO people (id, name, key, root) SELECT id, name, key, id FROM old_people")


def _copy_enrolled_faces(connection: Connection) -> None:
    """Their places in their pictures were not stored. Each is its own one sample."""
    connection.create_function("digest_of", 1, lambda text: bytes.fromhex(text) or None, deterministic=True)
    for statement in (
        "INSERT INTO files (id, digest, kind, source) SELECT min(id), digest_of(digest),"
        " iif(time IS NULL, 'photo', 'video'), source FROM old_faces GROUP BY digest, iif(digest = '', source, '')",
        "INSERT INTO faces (id, file, time) SELECT id,"
        " min(id) OVER (PARTITION BY digest, iif(digest = '', source, '')), time FROM old_faces",
        "INSERT INTO samples (id, face, time, descriptor)"
        " SELECT id, id, time, descriptor FROM old_faces JOIN old_face_data USING (id)",
        "INSERT INTO crops SELECT id, geometry, jpeg FROM old_face_data",
        "INSERT INTO labels (id, face, kind, person, trust, set_aside)"
        f" SELECT id, id, 'is', person, confirmed * {Trust.KEPT}, set_aside FROM old_faces",
    ):
        connection.execute(statement)


def _copy_rejections(connection: Connection) -> dict[int, int]:
    """Each becomes a face of a file of which nothing is known. Gives the label that stands for each."""
    labels = {}
    query = "SELECT id, person, descriptor, geometry, jpeg FROM old_refusals JOIN old_refusal_data USING (id)"
    for refusal, person, descriptor, geometry, jpeg in connection.execute(query):
        face = insert(connection, "faces", file=insert(connection, "files", id=None))
        sample = insert(connection, "samples", face=face, descriptor=descriptor)
        insert(connection, "crops", sample=sample, geometry=geometry, jpeg=jpeg)
        labels[refusal] = insert(connection, "labels", face=face, kind="not", person=person)
    return labels


def _copy_merges(connection: Connection, rejections: dict[int, int]) -> None:
    """A merge listed what it moved, earlier merges included. Going back in time hands each label to its first owner."""
    parents: dict[int, int] = {}
    merges = connection.execute("SELECT id, person, name, key, moved FROM old_merges ORDER BY id DESC").fetchall()
    roots = {merge[0]: merge[1] for merge in merges}
    for merge, root, name, key, listing in merges:
        parent, moved = parents.get(merge, root), json.loads(listing)
        person = insert(connection, "people", name=name, key=key, merged_into=parent, root=root)
        labels = [*moved["faces"], *(rejections[each] for each in moved["refusals"] if each in rejections)]
        connection.executemany(
            "UPDATE labels SET person = ? WHERE id = ? AND person = ? AND kind = ?",
            [(person, label, parent, "is" if row < len(moved["faces"]) else "not") for row, label in enumerate(labels)],
        )
        parents |= {inner: person for inner in moved["merges"] if parents.get(inner, roots.get(inner)) == parent}


def _copy_scans(connection: Connection) -> None:
    """A face that was scanned and also enrolled, rejected or scanned in a copy has the very same descriptor."""
    query = "SELECT descriptor, face, file FROM samples JOIN faces ON faces.id = face ORDER BY face DESC"
    labelled = {descriptor: (face, file) for descriptor, face, file in connection.execute(query)}
    width = _descriptor_bytes(connection)
    sightings: dict[int, int] = {}
    thrown_out = set()
    for scan, path, stamp, kind, across, down, error in connection.execute("SELECT * FROM old_scans").fetchall():
        stamp, _, aligned = stamp.rpartition(" ")
        if kind == "other":
            insert(connection, "locations", path=path, stamp=stamp)
            continue
        faces = connection.execute(
            "SELECT face, thrown_out, descriptors, geometry, jpeg FROM old_scanned_faces JOIN old_scanned_crops"
            " USING (id) WHERE scan = ? ORDER BY id",
            (scan,),
        ).fetchall()
        twins = [labelled.get(row[2][:width]) for row in faces]
        file = next((twin[1] for twin in twins if twin and not is_located(connection, twin[1])), None)
        file = file or insert(connection, "files", id=None)
        searched = "crop" if aligned == "1" else "faces"
        write_columns(connection, file, searched=searched, kind=kind, width=across, height=down, error=error)
        insert(connection, "locations", path=path, stamp=stamp, file=file)
        for (text, is_out, descriptors, geometry, jpeg), twin in zip(faces, twins, strict=True):
            if twin and twin[1] == file:
                face = twin[0]
            else:
                face = insert(connection, "faces", file=file)
                rows = [descriptors[start : start + width] for start in range(0, len(descriptors), width)]
                samples = [insert(connection, "samples", face=face, descriptor=row) for row in rows]
                insert(connection, "crops", sample=samples[0], geometry=geometry, jpeg=jpeg)
            sighting = sightings.setdefault(hash(descriptors), twin[0] if twin else face)
            _place(connection, face, sighting, json.loads(text))
            if is_out:
                thrown_out.add(sighting)
    connection.executemany(
        "INSERT INTO labels (face, kind) SELECT id, 'not' FROM faces WHERE sighting = ?", zip(thrown_out, strict=True)
    )


def _descriptor_bytes(connection: Connection) -> int:
    """A plugged-in network's were not recorded, but every stored face has a whole number of them."""
    settings = read_settings(connection)
    if settings and settings.descriptor in _WIDTHS:
        return 2 * _WIDTHS[settings.descriptor]
    query = "SELECT length(descriptor) FROM samples UNION SELECT length(descriptors) FROM old_scanned_faces"
    return math.gcd(*column(connection, query))


def _place(connection: Connection, face: int, sighting: int, fields: dict[str, Any]) -> None:
    landmarks = fields["landmarks"] and json.dumps(fields["landmarks"])
    connection.execute(
        "UPDATE faces SET (sighting, x1, y1, x2, y2, score, start, end, time, landmarks)"
        " = (?, ?, ?, ?, ?, ?, ?, ?, ?, ?) WHERE id = ?",
        (sighting, *fields["box"], fields["score"], fields["start"], fields["end"], fields["time"], landmarks, face),
    )
