"""Guesses, in two layers, and the answer that they make together with the labels.

`cluster` is the group that sorting put a face in: 0 for none, and NULL until it has been sorted. `named` is the
person that the matcher takes it for. `person` is the answer: a label, else the name, else the group. Keeping the
layers apart is what lets a face return to its group when a name is taken back.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from facehull.store.labels import STRAY
from facehull.store.schema import AMONG, FAMILY, LIVE, Connection, among, column

LOOSE = 0
_LABEL = f"SELECT 1 FROM labels WHERE labels.face = guesses.face AND {LIVE}"
_DECIDED = f"EXISTS ({_LABEL} AND (labels.person IS NULL OR (kind = 'is' AND set_aside IS NOT '{STRAY}')))"
"""The user has said whose the face is, or that it is nobody's."""
_UNLESS_REJECTED = (
    "SELECT people.id FROM people JOIN people AS root ON root.id = people.root"
    f" WHERE NOT EXISTS ({_LABEL} AND kind = 'not' AND (SELECT root FROM people WHERE id = labels.person) = root.id)"
)
_ANSWER = f"""
    CASE WHEN NOT EXISTS ({_LABEL} AND labels.person IS NULL) THEN coalesce(
        (SELECT labels.person FROM labels WHERE labels.face = guesses.face AND {LIVE} AND kind = 'is'
            AND set_aside IS NOT '{STRAY}'),
        ({_UNLESS_REJECTED} AND people.id = named AND (root.name IS NOT NULL OR root.name_removed)),
        ({_UNLESS_REJECTED} AND people.id = cluster AND root.name IS NULL AND NOT adrift)) END"""
_SHUFFLED = "ORDER BY face * 40503 % 65536"


class Placed(NamedTuple):
    """What sorting needs to know of a face."""

    id: int
    file: int
    sighting: int
    start: float | None
    end: float | None
    width: int
    score: float
    strength: float | None
    group: int | None
    """The person that its label or its cluster puts it with."""


class Doubtful(NamedTuple):
    """What naming needs to know of a face."""

    id: int
    file: int
    start: float | None
    end: float | None
    group: int | None
    was_listed: bool
    """It was in its group when the user named that."""
    formerly: int | None
    """The person it was taken for, if their name has since been taken off."""


def resolve(connection: Connection, faces: Iterable[int]) -> None:
    query = f"UPDATE guesses SET person = {_ANSWER} WHERE face {AMONG} AND person IS NOT {_ANSWER}"
    connection.execute(query, (among(faces),))


def mark_fresh(connection: Connection, faces: Iterable[int]) -> None:
    """These faces are to be named again."""
    connection.execute(f"UPDATE guesses SET fresh = 1 WHERE face {AMONG}", (among(faces),))


def fresh_faces(connection: Connection) -> list[int]:
    return column(connection, "SELECT face FROM guesses WHERE fresh")


def copy_guess(connection: Connection, face: int, original: int) -> None:
    columns = "cluster, fit, named, score, adrift"
    query = f"UPDATE guesses SET ({columns}) = (SELECT {columns} FROM guesses WHERE face = ?) WHERE face = ?"
    connection.execute(query, (original, face))


def answers_for(connection: Connection, faces: Iterable[int]) -> dict[int, int]:
    """Those of the faces that are someone's, each with that person."""
    query = f"SELECT face, root FROM guesses JOIN people ON people.id = person WHERE face {AMONG}"
    return dict(connection.execute(query, (among(faces),)))


def clusters_of(connection: Connection, faces: Iterable[int]) -> list[int]:
    return column(connection, f"SELECT DISTINCT cluster FROM guesses WHERE face {AMONG} AND cluster", among(faces))


def unsorted_faces(connection: Connection, only: Iterable[int] | None = None) -> list[int]:
    """One for each sighting that is in a file on disk, and that the user has not decided on."""
    which, values = ("cluster IS NULL", []) if only is None else (f"face {AMONG} AND +cluster IS NULL", [among(only)])
    return column(
        connection,
        f"SELECT min(face) FROM guesses CROSS JOIN faces ON faces.id = face WHERE {which} AND x1 IS NOT NULL"
        f" AND NOT {_DECIDED} AND EXISTS (SELECT 1 FROM locations WHERE file = faces.file)"
        " AND EXISTS (SELECT 1 FROM samples WHERE face = faces.id) GROUP BY sighting ORDER BY 1",
        *values,
    )


def loose_faces(connection: Connection) -> list[int]:
    query = f"SELECT face FROM guesses WHERE cluster = {LOOSE} AND face NOT IN (SELECT face FROM guesses"
    return column(connection, f"{query} WHERE face IN (SELECT face FROM labels) AND {_DECIDED}) ORDER BY face")


def sorted_faces(connection: Connection) -> list[int]:
    return column(connection, "SELECT face FROM guesses WHERE cluster IS NOT NULL")


def count_sorted(connection: Connection) -> int:
    return column(connection, "SELECT count(*) FROM guesses WHERE cluster IS NOT NULL")[0]


def spread_of_faces(connection: Connection, most: int) -> list[int]:
    """Up to so many faces, from all over the library."""
    return column(
        connection,
        "SELECT DISTINCT (SELECT min(id) FROM faces WHERE id >= (SELECT min(id) FROM faces)"
        " + ((SELECT max(id) FROM faces) - (SELECT min(id) FROM faces)) * value / ?) FROM json_each(?) ORDER BY 1",
        most - 1,
        among(range(most)),
    )


def members_of_cluster(connection: Connection, person: int, most: int = -1) -> list[int]:
    """The faces sorted into this group that the user has not taken out of it, or a fair sample of them."""
    order = _SHUFFLED if most > 0 else ""
    query = f"SELECT face FROM guesses WHERE cluster {FAMILY} AND NOT EXISTS ({_LABEL} AND {{}}) {order} LIMIT ?"
    own = f"coalesce(labels.person {FAMILY}, 0)"
    return column(connection, query.format(f"(labels.person IS NULL OR (kind = 'is') != {own})"), person, person, most)


def size_of_cluster(connection: Connection, person: int) -> int:
    return column(connection, f"SELECT count(*) FROM guesses WHERE cluster {FAMILY}", person)[0]


def faces_in_clusters(connection: Connection, people: Iterable[int]) -> list[int]:
    family = f"IN (SELECT id FROM people WHERE root {AMONG})"
    return column(connection, f"SELECT face FROM guesses WHERE cluster {family}", among(people))


def faces_taken_for(connection: Connection, people: Iterable[int]) -> list[int]:
    """By an answer or by the matcher."""
    family, listed = f"IN (SELECT id FROM people WHERE root {AMONG})", among(people)
    query = f"SELECT face FROM guesses WHERE person {family} UNION SELECT face FROM guesses WHERE named {family}"
    return column(connection, query, listed, listed)


def faces_answered_as(connection: Connection, person: int) -> list[int]:
    return column(connection, f"SELECT face FROM guesses WHERE person {FAMILY} ORDER BY face", person)


def has_faces(connection: Connection, person: int) -> bool:
    return bool(column(connection, f"SELECT 1 FROM guesses WHERE person {FAMILY} LIMIT 1", person))


def clusters_covered_by(connection: Connection, person: int) -> list[int]:
    """The groups that show no face of their own, since most are taken for this person."""
    touched = f"SELECT root FROM guesses JOIN people ON people.id = cluster WHERE person {FAMILY}"
    shows_a_face = "SELECT 1 FROM guesses WHERE person IN (SELECT id FROM people WHERE root = groups.id)"
    return column(
        connection,
        "SELECT groups.id FROM people AS groups JOIN people ON people.root = groups.id"
        f" JOIN guesses ON cluster = people.id WHERE groups.id IN ({touched}) AND groups.name IS NULL"
        f" AND NOT EXISTS ({shows_a_face}) GROUP BY groups.id HAVING 2 * total(person {FAMILY}) > count(*)",
        person,
        person,
    )


def files_of(connection: Connection, faces: Iterable[int]) -> list[int]:
    return column(connection, f"SELECT DISTINCT file FROM faces WHERE id {AMONG} ORDER BY file", among(faces))


def sightings_of(connection: Connection, faces: Iterable[int]) -> dict[int, int]:
    return dict(connection.execute(f"SELECT id, sighting FROM faces WHERE id {AMONG}", (among(faces),)))


def placed_in(connection: Connection, files: Iterable[int]) -> list[Placed]:
    rows = connection.execute(
        "SELECT faces.id, file, sighting, start, end, x2 - x1, faces.score,"
        " (SELECT avg(strength) FROM samples WHERE samples.face = faces.id),"
        " (SELECT root FROM people WHERE id = coalesce((SELECT person"
        f" FROM labels WHERE labels.face = faces.id AND {LIVE} AND kind = 'is'), cluster))"
        f" FROM faces JOIN guesses ON face = faces.id WHERE file {AMONG} AND x1 IS NOT NULL ORDER BY file, faces.id",
        (among(files),),
    )
    return list(map(Placed._make, rows))


def doubtful_in(connection: Connection, files: Iterable[int]) -> list[Doubtful]:
    rows = connection.execute(
        "SELECT faces.id, file, start, end, people.root, faces.id <= people.listed, (SELECT root.id FROM people AS each"
        " JOIN people AS root ON root.id = each.root WHERE each.id = named AND root.name IS NULL AND root.name_removed)"
        " FROM faces JOIN guesses ON face = faces.id LEFT JOIN people ON people.id = cluster"
        f" WHERE file {AMONG} AND x1 IS NOT NULL ORDER BY file, faces.id",
        (among(files),),
    )
    return list(map(Doubtful._make, rows))


def write_clusters(connection: Connection, rows: Sequence[tuple[int, float | None, int]]) -> None:
    """Rows of cluster, fit and face. A face's copies go with it, and none that is in a group already is moved."""
    connection.executemany(
        "UPDATE guesses SET cluster = ?, fit = ?, fresh = 1 WHERE coalesce(cluster, 0) = 0 AND face IN"
        " (SELECT id FROM faces WHERE sighting = (SELECT sighting FROM faces WHERE id = ?))",
        rows,
    )


def write_names(connection: Connection, rows: Sequence[tuple[int | None, float | None, bool, int]]) -> None:
    """Rows of person, score, whether the face is left adrift by its group, and face."""
    connection.executemany("UPDATE guesses SET named = ?, score = ?, adrift = ?, fresh = 0 WHERE face = ?", rows)
    resolve(connection, (row[-1] for row in rows))


def clear_fresh(connection: Connection, faces: Iterable[int]) -> None:
    connection.execute(f"UPDATE guesses SET fresh = 0 WHERE fresh AND face {AMONG}", (among(faces),))


def dissolve_undecided_groups(connection: Connection) -> None:
    """Those that the user has said nothing about are sorted afresh."""
    decided = (
        "SELECT id FROM people WHERE root IN (SELECT root FROM people WHERE name IS NOT NULL OR hidden OR id != root"
        " OR id IN (SELECT person FROM labels WHERE person IS NOT NULL))"
    )
    connection.execute(f"UPDATE guesses SET cluster = NULL WHERE cluster NOT IN ({decided})")


def last_face(connection: Connection) -> int:
    return column(connection, "SELECT coalesce(max(id), 0) FROM faces")[0]
