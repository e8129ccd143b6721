"""Labels: what the user has decided about a face. One that is overruled is kept, so that undo can bring it back.

The kinds are 'is', 'not' and 'hidden'. A 'not' without a person says that the face belongs in no group at all.
"""

from collections.abc import Iterable
from typing import NamedTuple

from facehull.errors import UnknownPersonError
from facehull.results import EnrolledFace
from facehull.store.files import SOURCE, source_text
from facehull.store.schema import AMONG, FAMILY, LIVE, Connection, among, column

STRAY = "looks like someone else"
BLURRED = "too blurred to recognise"
_OF_PERSON = f"labels.person {FAMILY} AND labels.kind = 'is' AND {LIVE}"
_ENROLLED = (
    f"SELECT faces.id, root.name, {SOURCE}, {{time}}, set_aside FROM labels JOIN faces ON faces.id = labels.face"
    " JOIN files ON files.id = file JOIN people ON people.id = person JOIN people AS root ON root.id = people.root"
)


class Label(NamedTuple):
    id: int
    face: int
    kind: str
    person: int | None
    """Whom it is about by now, after any merges."""
    confirmed: bool
    set_aside: str | None


class LabelledSample(NamedTuple):
    id: int
    face: int
    sighting: int
    file: int
    confirmed: bool
    set_aside: str | None
    person: int
    """Whom the label was given to, before any merge."""
    action: int
    descriptor: bytes
    geometry: bytes | None


def labels_on(connection: Connection, faces: Iterable[int]) -> list[Label]:
    return _read(connection, f"face {AMONG}", among(faces))


def labels_about(connection: Connection, person: int, kind: str) -> list[Label]:
    return _read(connection, f"person {FAMILY} AND kind = ?", person, kind)


def add_labels(
    connection: Connection, action: int, faces: Iterable[int], kind: str, person: int | None, confirmed: bool = False
) -> None:
    connection.executemany(
        "INSERT INTO labels (face, kind, person, confirmed, action) VALUES (?, ?, ?, ?, ?)",
        [(face, kind, person, confirmed, action) for face in faces],
    )


def revoke(connection: Connection, action: int, labels: Iterable[Label]) -> None:
    connection.execute(f"UPDATE labels SET revoked = ? WHERE id {AMONG}", (action, among(each.id for each in labels)))


def take_back(connection: Connection, action: int, faces: Iterable[int]) -> None:
    """What one action has said of these faces and their copies."""
    copies = f"face IN (SELECT id FROM faces WHERE sighting IN (SELECT sighting FROM faces WHERE id {AMONG}))"
    connection.execute(f"DELETE FROM labels WHERE action = ? AND {copies}", (action, listed := among(faces)))
    connection.execute(f"UPDATE labels SET revoked = NULL WHERE revoked = ? AND {copies}", (action, listed))


def copy_labels(connection: Connection, face: int, original: int) -> None:
    """With their actions, so that undoing one reaches the copy too."""
    columns = "kind, person, confirmed, set_aside, action, revoked"
    query = f"INSERT INTO labels (face, {columns}) SELECT ?, {columns} FROM labels WHERE face = ?"
    connection.execute(query, (face, original))


def set_aside(connection: Connection, reasons: dict[int, str | None]) -> None:
    """Of the 'is' labels of these faces and their copies."""
    connection.executemany(
        f"UPDATE labels SET set_aside = ?2 WHERE kind = 'is' AND {LIVE} AND face IN"
        " (SELECT id FROM faces WHERE sighting = (SELECT sighting FROM faces WHERE id = ?1))",
        reasons.items(),
    )


def labelled_samples(connection: Connection, person: int) -> list[LabelledSample]:
    """Of a picture's copies, those of the first alone."""
    rows = connection.execute(
        "SELECT samples.id, faces.id, sighting, file, confirmed, set_aside, person, coalesce(action, 0), descriptor,"
        " geometry FROM labels"
        " JOIN faces ON faces.id = labels.face JOIN samples ON samples.face = faces.id"
        f" LEFT JOIN crops ON sample = samples.id WHERE {_OF_PERSON} ORDER BY faces.id, samples.id",
        (person,),
    )
    first: dict[int, int] = {}
    return [row for row in map(LabelledSample._make, rows) if first.setdefault(row.sighting, row.face) == row.face]


def enrolled_faces(connection: Connection, person: int, file: int | None = None) -> list[EnrolledFace]:
    query = f"{_ENROLLED.format(time='faces.time')} WHERE {_OF_PERSON} AND coalesce(file = ?, 1) ORDER BY faces.id"
    return [_enrolled(row) for row in connection.execute(query, (person, file))]


def named_faces(connection: Connection, person: int | None, faces: Iterable[int] | None) -> list[tuple[int, str]]:
    """The faces that are labelled with a name, each with that name: of everyone or one person, all or some."""
    return connection.execute(
        "SELECT face, root.name FROM labels JOIN people ON people.id = person"
        f" JOIN people AS root ON root.id = people.root WHERE kind = 'is' AND {LIVE} AND root.name NOTNULL"
        f" AND coalesce(root.id = ?, 1) {'' if faces is None else f'AND face {AMONG}'} ORDER BY face",
        [person] if faces is None else [person, among(faces)],
    ).fetchall()


def enrolled_face_of(connection: Connection, sample: int) -> EnrolledFace | None:
    """With that sample's time. None if it has been taken away since it was chosen."""
    row = connection.execute(
        f"{_ENROLLED.format(time='samples.time')} JOIN samples ON samples.face = faces.id"
        f" WHERE samples.id = ? AND labels.kind = 'is' AND {LIVE}",
        (sample,),
    ).fetchone()
    return row and _enrolled(row)


def owner_of(connection: Connection, face: int) -> int:
    owners = [label.person for label in labels_on(connection, [face]) if label.kind == "is" and label.person]
    if not owners:
        raise UnknownPersonError(f"face {face} is not enrolled; `facehull name NAME --face {face}` names it")
    return owners[0]


def labelled_in_same_file(connection: Connection, person: int, face: int) -> list[int]:
    return column(
        connection,
        f"SELECT face FROM labels JOIN faces ON faces.id = face WHERE {_OF_PERSON}"
        " AND file = (SELECT file FROM faces WHERE id = ?)",
        person,
        face,
    )


def labelled_pictures(connection: Connection, person: int) -> list[bytes]:
    query = f"SELECT jpeg FROM labels JOIN samples USING (face) JOIN crops ON sample = samples.id WHERE {_OF_PERSON}"
    return [row[0] for row in connection.execute(query, (person,))]


def read_rejections(connection: Connection) -> dict[int, list[bytes]]:
    """For each named person, the descriptors of the faces that are not theirs."""
    rejections: dict[int, list[bytes]] = {}
    for person, descriptor in connection.execute(
        "SELECT root.id, descriptor FROM labels INDEXED BY rejections CROSS JOIN people ON people.id = person"
        " CROSS JOIN people AS root ON root.id = people.root CROSS JOIN samples USING (face)"
        f" WHERE kind = 'not' AND {LIVE} AND root.name IS NOT NULL"
    ):
        rejections.setdefault(person, []).append(descriptor)
    return rejections


def rejected_pairs(connection: Connection) -> list[tuple[int, int | None, int]]:
    """Each rejected face, the group that it is in now, and the person whom it is not."""
    return connection.execute(
        "SELECT face, (SELECT root FROM people WHERE id = guesses.person), root FROM labels INDEXED BY rejections"
        f" CROSS JOIN guesses USING (face) CROSS JOIN people ON people.id = labels.person WHERE kind = 'not' AND {LIVE}"
    ).fetchall()


def are_apart(connection: Connection, one: int, other: int) -> bool:
    """Whether a face of either is said not to be the other's."""
    query = (
        f"SELECT 1 FROM labels CROSS JOIN guesses USING (face) WHERE labels.person {FAMILY} AND kind = 'not' AND {LIVE}"
        f" AND +guesses.person {FAMILY} LIMIT 1"
    )
    return bool(column(connection, query, one, other) or column(connection, query, other, one))


def strays(connection: Connection) -> list[tuple[int, int]]:
    """The faces that were set aside as someone else's, each with the person to whom it was given."""
    return connection.execute(
        "SELECT min(face), root FROM labels CROSS JOIN people ON people.id = person CROSS JOIN faces ON faces.id = face"
        f" WHERE set_aside = '{STRAY}' AND kind = 'is' AND {LIVE} GROUP BY root, sighting"
    ).fetchall()


def rejections_without_file(connection: Connection, person: int) -> list[Label]:
    """Those from format 1, which did not record where a rejected face came from."""
    unknown = "SELECT digest IS NULL AND x1 IS NULL FROM faces JOIN files ON files.id = file WHERE faces.id = face"
    return _read(connection, f"person {FAMILY} AND kind = 'not' AND ({unknown})", person)


def _read(connection: Connection, condition: str, *values: object) -> list[Label]:
    rows = connection.execute(
        "SELECT id, face, kind, (SELECT root FROM people WHERE id = person), confirmed, set_aside FROM labels"
        f" WHERE {LIVE} AND {condition}",
        values,
    )
    return list(map(Label._make, rows))


def _enrolled(row: tuple[int, str, bytes | str, float | None, str | None]) -> EnrolledFace:
    return EnrolledFace(row[0], row[1], source_text(row[2]), row[3], row[4])
