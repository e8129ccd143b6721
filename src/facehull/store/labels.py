"""Labels: what the user has decided about a face. One that is overruled is kept, so that undo can bring it back.

The kinds are 'is', 'not' and 'hidden'. A 'not' without a person says that the face belongs in no group at all.
"""

from collections.abc import Iterable
from enum import IntEnum
from typing import NamedTuple

from facehull.matching.labels import UNLABELLED, Labels
from facehull.store.schema import AMONG, FAMILY, LIVE, Connection, among, column

STRAY, UNLIKE, BLURRED = "looks like someone else", "looks unlike their other faces", "too blurred to recognise"
"""Why an 'is' label is set aside. With the first, the face does not even carry the name."""
_OF_PERSON = f"labels.person {FAMILY} AND labels.kind = 'is' AND {LIVE}"


class Trust(IntEnum):
    """How an 'is' label came about."""

    ADDED = 0
    """facehull chose the face, in a file that the user gave for the person."""
    NAMED = 1
    """The user chose the face, which a slip of the hand can do too."""
    IN_A_GROUP = 2
    """It is typical of a group that the user named."""
    KEPT = 3
    """The user was asked about it, and said yes."""


class Label(NamedTuple):
    id: int
    face: int
    kind: str
    person: int | None
    """Whom it is about by now, after any merges."""
    given_to: int | None
    trust: Trust
    set_aside: str | None


class LabelledSample(NamedTuple):
    id: int
    face: int
    sighting: int
    file: int
    trust: Trust
    set_aside: str | None
    given_to: int
    action: int
    group: int
    """The one that it was sorted into, or 0."""
    descriptor: bytes
    geometry: bytes | None


def where(connection: Connection, condition: str, *values: object) -> list[Label]:
    rows = connection.execute(
        "SELECT id, face, kind, (SELECT root FROM people WHERE id = person), person, trust, set_aside FROM labels"
        f" WHERE {LIVE} AND {condition}",
        values,
    )
    return list(map(Label._make, rows))


def labels_on(connection: Connection, faces: Iterable[int]) -> list[Label]:
    return where(connection, f"face {AMONG}", among(faces))


def labels_about(connection: Connection, person: int, kind: str) -> list[Label]:
    return where(connection, f"person {FAMILY} AND kind = ?", person, kind)


def labels_set_aside(connection: Connection, *reasons: str) -> list[Label]:
    return [label for reason in reasons for label in where(connection, "set_aside = ? AND kind = 'is'", reason)]


def labels_of(connection: Connection, faces: Iterable[int]) -> dict[int, Labels]:
    """For those of these faces that have any, all that their labels say together."""
    said: dict[int, Labels] = {}
    for label in labels_on(connection, faces):
        before = said.get(label.face, UNLABELLED)
        if label.person is None:
            said[label.face] = before._replace(is_nobody=True)
        elif label.kind == "not":
            said[label.face] = before._replace(rejected=before.rejected | {label.person})
        elif label.set_aside != STRAY:
            said[label.face] = before._replace(person=label.person, is_doubted=label.set_aside == UNLIKE)
    return said


def add_labels(
    connection: Connection, action: int, faces: Iterable[int], kind: str, person: int | None, trust: Trust
) -> None:
    connection.executemany(
        "INSERT INTO labels (face, kind, person, trust, action) VALUES (?, ?, ?, ?, ?)",
        [(face, kind, person, trust, action) for face in faces],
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
    columns = "kind, person, trust, set_aside, action, revoked"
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
        "SELECT samples.id, faces.id, sighting, file, trust, set_aside, labels.person, coalesce(action, 0),"
        " coalesce((SELECT cluster FROM guesses WHERE face = faces.id), 0), descriptor, geometry FROM labels"
        " JOIN faces ON faces.id = labels.face JOIN samples ON samples.face = faces.id"
        f" LEFT JOIN crops ON sample = samples.id WHERE {_OF_PERSON} ORDER BY faces.id, samples.id",
        (person,),
    )
    first: dict[int, int] = {}
    return [row for row in map(LabelledSample._make, rows) if first.setdefault(row.sighting, row.face) == row.face]


def named_faces(connection: Connection, person: int | None, faces: Iterable[int] | None) -> list[tuple[int, str]]:
    """The faces that are labelled with a name, each with that name: of everyone or one person, all or some."""
    return connection.execute(
        "SELECT face, root.name FROM labels JOIN people ON people.id = person"
        f" JOIN people AS root ON root.id = people.root WHERE kind = 'is' AND {LIVE} AND root.name NOTNULL"
        f" AND coalesce(root.id = ?, 1) {'' if faces is None else f'AND face {AMONG}'} ORDER BY face",
        [person] if faces is None else [person, among(faces)],
    ).fetchall()


def labelled_pictures(connection: Connection, person: int) -> list[bytes]:
    query = f"SELECT jpeg FROM labels JOIN samples USING (face) JOIN crops ON sample = samples.id WHERE {_OF_PERSON}"
    return [row[0] for row in connection.execute(query, (person,))]


def rejected_pairs(connection: Connection) -> list[tuple[int, int | None, int]]:
    """Each rejected face, the group that it is in now, and the person whom it is not."""
    return connection.execute(
        "SELECT face, (SELECT root FROM people WHERE id = guesses.person), root FROM labels INDEXED BY rejections"
        f" CROSS JOIN guesses USING (face) CROSS JOIN people ON people.id = labels.person WHERE kind = 'not' AND {LIVE}"
    ).fetchall()


def is_set_apart(connection: Connection, person: int, other: int) -> bool:
    """Whether a face of this person is said not to be the other's."""
    rejected = f"SELECT 1 FROM labels CROSS JOIN guesses USING (face) WHERE labels.person {FAMILY} AND kind = 'not'"
    return bool(column(connection, f"{rejected} AND {LIVE} AND +guesses.person {FAMILY} LIMIT 1", other, person))


def are_apart(connection: Connection, one: int, other: int) -> bool:
    return is_set_apart(connection, one, other) or is_set_apart(connection, other, one)
