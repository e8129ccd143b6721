"""Guesses, in two layers, and the answer that they make together with the labels.

`cluster` is the group that a face was sorted into: 0 for none, and NULL until it has been sorted. `named` is the
person that the judge takes it for. `person` is the answer. Keeping the layers apart is what lets a face return to its
group when a name is taken back.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from facehull.store import due
from facehull.store.labels import STRAY, Trust, labels_of, labels_on
from facehull.store.schema import AMONG, FAMILIES, FAMILY, LIVE, Connection, among, column

LOOSE = 0
MOST_COMPANIONS = 30
"""For each person, those most like them. Each makes it a little harder for a face to get the name."""
DECIDED_GROUPS = (
    "SELECT id FROM people WHERE root IN (SELECT root FROM people WHERE name IS NOT NULL OR hidden OR id != root"
    " OR name_removed OR id IN (SELECT person FROM labels WHERE person IS NOT NULL))"
)
_LABEL = f"SELECT 1 FROM labels WHERE labels.face = guesses.face AND {LIVE}"
_DECIDED = f"EXISTS ({_LABEL} AND (labels.person IS NULL OR (kind = 'is' AND set_aside IS NOT '{STRAY}')))"
_LAST_LABELLED = "SELECT face FROM labels ORDER BY id DESC LIMIT 200"
_WITH_ROOT = "FROM people JOIN people AS root ON root.id = people.root WHERE people.id ="
_GUESSES = (
    f"(SELECT people.id {_WITH_ROOT} named AND (root.name IS NOT NULL OR root.name_removed)),"
    f" (SELECT people.id {_WITH_ROOT} cluster AND root.name IS NULL AND NOT adrift)"
)


class Placed(NamedTuple):
    """What grouping and naming need to know of a face."""

    id: int
    file: int
    start: float | None
    end: float | None
    width: int
    score: float
    strength: float | None
    group: int | None
    was_listed: bool
    """It was in its group when the user named that."""
    formerly: int | None
    """The person it was taken for, if their name has since been taken off."""


def resolve(connection: Connection, faces: Iterable[int]) -> None:
    """An answer keeps the number from before any merge, so that it is right again as soon as that is undone."""
    faces = list(faces)
    said, guessed = labels_of(connection, faces), f"coalesce({_GUESSES})"
    query = f"UPDATE guesses SET person = {guessed} WHERE face {AMONG} AND person IS NOT {guessed}"
    connection.execute(query, (among(face for face in faces if face not in said),))
    given = {label.face: label.given_to for label in labels_on(connection, said) if label.kind == "is"}
    rows = connection.execute(f"SELECT face, {_GUESSES} FROM guesses WHERE face {AMONG}", (among(said),)).fetchall()
    mentioned = among({person for face, *guesses in rows for person in (*guesses, given.get(face)) if person})
    roots = dict(connection.execute(f"SELECT id, root FROM people WHERE id {AMONG}", (mentioned,)))
    for face, name, group in rows:
        numbers = {roots.get(person): person for person in (group, name, given.get(face))}
        answer = said[face].answer(roots.get(name), roots.get(group))
        connection.execute("UPDATE guesses SET person = ? WHERE face = ?", (numbers.get(answer), face))


def copy_guess(connection: Connection, face: int, original: int) -> None:
    columns = "cluster, fit, named, score, adrift"
    query = f"UPDATE guesses SET ({columns}) = (SELECT {columns} FROM guesses WHERE face = ?) WHERE face = ?"
    connection.execute(query, (original, face))


def answers_for(connection: Connection, faces: Iterable[int], layer: str = "person") -> dict[int, int]:
    """Those of the faces that are someone's, or that have a "cluster", each with that person or group."""
    query = f"SELECT face, root FROM guesses JOIN people ON people.id = {layer} WHERE face {AMONG}"
    return dict(connection.execute(query, (among(faces),)))


def clusters_of(connection: Connection, faces: Iterable[int]) -> list[int]:
    return list(set(answers_for(connection, faces, "cluster").values()))


def faces_of(connection: Connection, people: Iterable[int], *layers: str, most: int = -1) -> list[int]:
    """Those that are these people's by any of these layers."""
    query = " UNION ".join(f"SELECT face FROM guesses WHERE {layer} {FAMILIES}" for layer in layers)
    return sorted(column(connection, f"{query} LIMIT ?", *[among(people)] * len(layers), most))


def faces_of_member(connection: Connection, member: int) -> list[int]:
    """Those that a merged group has brought along."""
    return column(connection, "SELECT face FROM guesses WHERE cluster = ?1 OR person = ?1", member)


def named_in_cluster(connection: Connection, group: int, other_than: int) -> str | None:
    """The name that most of a group's faces have by now, if it is not this person's: by some, and the last labelled."""
    some = f"SELECT face FROM (SELECT face FROM guesses WHERE cluster {FAMILY} LIMIT 200)"
    row = connection.execute(
        "SELECT root.name FROM guesses CROSS JOIN people ON people.id = person CROSS JOIN people AS root"
        f" ON root.id = people.root WHERE face IN ({some} UNION SELECT * FROM ({_LAST_LABELLED})) AND +cluster {FAMILY}"
        f" AND root.name NOTNULL AND root.id != ? AND NOT EXISTS ({_LABEL} AND set_aside NOTNULL)"
        " GROUP BY root.id ORDER BY count(*) DESC",
        (group, group, other_than),
    ).fetchone()
    return row and row[0]


def count_faces(connection: Connection, person: int, layer: str) -> int:
    return column(connection, f"SELECT count(*) FROM guesses WHERE {layer} {FAMILY}", person)[0]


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
    order = "ORDER BY face * 40503 % 65536" if most > 0 else ""
    query = f"SELECT face FROM guesses WHERE cluster {FAMILY} AND NOT EXISTS ({_LABEL} AND {{}}) {order} LIMIT ?"
    own = f"coalesce(labels.person {FAMILY}, 0)"
    return column(connection, query.format(f"(labels.person IS NULL OR (kind = 'is') != {own})"), person, person, most)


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


def seen_beside_the_rest(connection: Connection, member: int) -> list[int]:
    """The faces of a merged group that are in a picture with another face of the person whom it was merged into.

    None, once the user has kept one of them.
    """
    family = "IN (SELECT id FROM people WHERE root = (SELECT root FROM people WHERE id = ?1))"
    rows = connection.execute(
        f"SELECT min(faces.id), max(EXISTS ({_LABEL} AND trust = {Trust.KEPT})) FROM guesses"
        " CROSS JOIN faces ON faces.id = guesses.face CROSS JOIN faces AS other ON other.file = faces.file"
        " CROSS JOIN guesses AS its ON its.face = other.id WHERE (guesses.cluster = ?1 OR guesses.person = ?1)"
        f" AND +guesses.person {family} AND +its.person {family} AND its.person != ?1 AND its.cluster IS NOT ?1"
        f" AND its.cluster IS NOT coalesce(guesses.cluster, -1) AND its.cluster IS NOT {LOOSE}"
        " AND coalesce(min(faces.end, other.end) - max(faces.start, other.start) > 0.001, 1) GROUP BY faces.sighting",
        (member,),
    ).fetchall()
    return [] if any(is_kept for _, is_kept in rows) else [face for face, _ in rows]


def clips_holding(connection: Connection, faces: Iterable[int], groups: Iterable[int]) -> dict[int, int]:
    """The file of each group that lies in one clip alone, and of each track, by the negative of its number."""
    rows = connection.execute(
        f"SELECT -faces.id, file FROM faces JOIN files ON files.id = file WHERE faces.id {AMONG} AND kind = 'video'"
        " UNION ALL SELECT root, file FROM people JOIN guesses ON person = people.id JOIN faces ON faces.id = face"
        f" WHERE root {AMONG} GROUP BY root HAVING min(file) = max(file) AND start NOTNULL",
        (among(faces), among(groups)),
    )
    return dict(rows)


def files_of(connection: Connection, faces: Iterable[int]) -> list[int]:
    return column(connection, f"SELECT DISTINCT file FROM faces WHERE id {AMONG} ORDER BY file", among(faces))


def sightings_of(connection: Connection, faces: Iterable[int]) -> dict[int, int]:
    return dict(connection.execute(f"SELECT id, sighting FROM faces WHERE id {AMONG}", (among(faces),)))


def one_of_each_sighting(connection: Connection, faces: Iterable[int], known: Iterable[int] = ()) -> list[int]:
    """Of a face's copies the first, unless one of them is `known`."""
    new = f"id {AMONG} AND sighting NOT IN (SELECT sighting FROM faces WHERE id {AMONG})"
    query = f"SELECT min(id) FROM faces WHERE {new} GROUP BY sighting ORDER BY 1"
    return column(connection, query, among(faces), among(known))


def placed_in(connection: Connection, files: Iterable[int]) -> list[Placed]:
    rows = connection.execute(
        "SELECT faces.id, file, start, end, x2 - x1, faces.score,"
        " (SELECT avg(strength) FROM samples WHERE samples.face = faces.id), own.root, faces.id <= own.listed,"
        f" (SELECT root.id {_WITH_ROOT} named AND root.name IS NULL AND root.name_removed)"
        " FROM faces JOIN guesses ON face = faces.id LEFT JOIN people AS own ON own.id = cluster"
        f" WHERE file {AMONG} AND x1 IS NOT NULL ORDER BY file, faces.id",
        (among(files),),
    )
    return list(map(Placed._make, rows))


def write_clusters(connection: Connection, rows: Sequence[tuple[int, float | None, int]]) -> None:
    """Rows of cluster, fit and face. A face's copies go with it, and none that is in a group already is moved."""
    copies = "SELECT id FROM faces WHERE sighting IN (SELECT sighting FROM faces WHERE id {})"
    query = f"UPDATE guesses SET cluster = ?, fit = ? WHERE coalesce(cluster, 0) = 0 AND face IN ({copies})"
    connection.executemany(query.format("= ?"), rows)
    due.add(connection, "face", column(connection, copies.format(AMONG), among(row[-1] for row in rows)))


def write_names(connection: Connection, rows: Sequence[tuple[int | None, float | None, bool, int]]) -> None:
    """Rows of person, score, whether the face is left adrift by its group, and face."""
    connection.executemany("UPDATE guesses SET named = ?, score = ?, adrift = ? WHERE face = ?", rows)
    resolve(connection, (row[-1] for row in rows))


def write_companions(connection: Connection, faces: Iterable[int], found: Iterable[tuple[int, int, float]]) -> set[int]:
    """Of these `faces`, those `found` stand beside a person whom they resemble: rows of face, person and score.

    Gives the people whose companions have changed.
    """
    before = read_companions(connection)
    connection.execute(f"DELETE FROM companions WHERE face {AMONG}", (among(faces),))
    rows = "SELECT faces.id, root, ?3 FROM faces, people WHERE faces.id = ?1 AND people.id = ?2"
    connection.executemany(f"INSERT INTO companions {rows}", found)
    return {person for _, person in before ^ read_companions(connection)}


def read_companions(connection: Connection) -> set[tuple[int, int]]:
    """Pairs of face and person."""
    ranked = "SELECT face, person, row_number() OVER (PARTITION BY person ORDER BY score DESC) AS place FROM companions"
    return set(connection.execute(f"SELECT face, person FROM ({ranked}) WHERE place <= {MOST_COMPANIONS}"))


def groups_beside(connection: Connection) -> list[tuple[int, int, int]]:
    """Rows of a group, another person, and how many of the group's faces are their companions."""
    return connection.execute(
        "SELECT root, companions.person, count(*) FROM companions CROSS JOIN guesses USING (face)"
        " CROSS JOIN people ON people.id = cluster WHERE root != companions.person GROUP BY 1, 2"
    ).fetchall()


def last_face(connection: Connection) -> int:
    return column(connection, "SELECT coalesce(max(id), 0) FROM faces")[0]
