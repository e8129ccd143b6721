"""What is worked out from faces and kept: named people's templates, groups' centres, and what a gallery learns."""

from collections.abc import Iterable, Mapping

import numpy as np

from facehull.arrays import Indices, Matrix, State
from facehull.matching.roster import Template
from facehull.store.encoding import pack, pack_array, unpack, unpack_array
from facehull.store.schema import AMONG, FAMILIES, LIVE, Connection, among, column, insert
from facehull.store.settings import new_revision, read_value


def write_template(connection: Connection, person: int, template: Template | None) -> None:
    had_one = connection.execute("DELETE FROM means WHERE person = ?", (person,)).rowcount
    connection.execute("DELETE FROM templates WHERE person = ?", (person,))
    if template is not None:
        shown = template.shown.astype("<i8").tobytes()
        exemplars = pack(template.exemplars)
        insert(connection, "means", person=person, vector=pack(template.mean))
        insert(connection, "templates", person=person, shown=shown, sameness=template.sameness, exemplars=exemplars)
    if had_one or template is not None:
        new_revision(connection)


def read_templates(connection: Connection, people: Iterable[int], width: int) -> dict[int, Template]:
    rows = connection.execute(
        "SELECT person, vector, exemplars, shown, sameness FROM means JOIN templates USING (person)"
        f" WHERE person {AMONG} ORDER BY person",
        (among(people),),
    )
    return {
        person: Template(unpack([mean], width)[0], unpack([exemplars], width), np.frombuffer(shown, "<i8"), sameness)
        for person, mean, exemplars, shown, sameness in rows
    }


def drop_all(connection: Connection) -> list[int]:
    """All that was made of the descriptors. Gives the groups that had a centre."""
    groups = column(connection, "SELECT person FROM centres")
    for table in ("means", "templates", "centres", "companions", "packs"):
        connection.execute(f"DELETE FROM {table}")
    return groups


def shown_samples(connection: Connection, person: int) -> list[int]:
    row = connection.execute("SELECT shown FROM templates WHERE person = ?", (person,)).fetchone()
    return np.frombuffer(row[0], "<i8").tolist() if row else []


def people_with_templates(connection: Connection) -> Indices:
    return np.array(column(connection, "SELECT person FROM means ORDER BY person"), int)


def read_means(connection: Connection, width: int) -> tuple[Indices, Matrix]:
    rows = connection.execute("SELECT person, vector FROM means ORDER BY person").fetchall()
    return np.array([row[0] for row in rows], int), unpack([row[1] for row in rows], width)


def samples_in_use(connection: Connection, people: Iterable[int]) -> tuple[Indices, Indices]:
    """Their numbers and their owners. Of a picture's copies, one counts."""
    rows = connection.execute(
        "SELECT samples.id, root FROM samples JOIN (SELECT min(face) AS face, root FROM people"
        f" JOIN labels ON person = people.id JOIN faces ON faces.id = face WHERE root {AMONG} AND kind = 'is'"
        f" AND {LIVE} AND set_aside IS NULL GROUP BY root, sighting) USING (face) ORDER BY samples.id",
        (among(people),),
    ).fetchall()
    samples, owners = np.array(rows, int).reshape(-1, 2).T
    return samples, owners


def write_centres(connection: Connection, centres: Iterable[tuple[int, int, Matrix]]) -> None:
    """Rows of person, size and mean direction."""
    connection.executemany(
        "INSERT OR REPLACE INTO centres SELECT id, ?, ? FROM people WHERE id = ?",
        ((size, pack(mean), person) for person, size, mean in centres),
    )


def drop_centres(connection: Connection, people: Iterable[int]) -> None:
    """Also of anyone who was merged into them."""
    connection.execute(f"DELETE FROM centres WHERE person {FAMILIES}", (among(people),))


def read_centres(
    connection: Connection, width: int, people: Iterable[int] | None = None
) -> tuple[Indices, Indices, Matrix]:
    """People, sizes and mean directions."""
    which, values = ("1", []) if people is None else (f"person {AMONG}", [among(people)])
    rows = connection.execute(f"SELECT person, size, vector FROM centres WHERE {which}", values).fetchall()
    owners, sizes, blobs = zip(*rows, strict=True) if rows else ((), (), ())
    return np.array(owners, int), np.array(sizes, int), unpack(blobs, width)


def read_learned(connection: Connection, part: str) -> State:
    """Empty unless it was learned from the gallery as it is now."""
    query = "SELECT name, array FROM learned WHERE part = ? AND revision = ?"
    rows = connection.execute(query, (part, read_value(connection, "revision")))
    return {name: unpack_array(blob) for name, blob in rows}


def write_learned(connection: Connection, revision: int, parts: Mapping[str, State]) -> None:
    """Unless the gallery has changed since that revision."""
    if read_value(connection, "revision") == revision:
        connection.execute("DELETE FROM learned WHERE revision != ?", (revision,))
        for part, state in parts.items():
            rows = ((part, name, revision, pack_array(array)) for name, array in state.items())
            connection.executemany("INSERT OR REPLACE INTO learned VALUES (?, ?, ?, ?)", rows)


def drop_learned(connection: Connection) -> None:
    """It is learned from everyone together, and holds traces of each."""
    new_revision(connection)
    connection.execute("DELETE FROM learned")
