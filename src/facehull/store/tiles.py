"""The library as pages list it: a tile for each face in a photo, for a person's moments in a clip, or for a file.

Of a picture's copies the largest stands for all. These read whole lists, so each keeps to indexes where it can.
"""

from collections.abc import Iterable
from typing import Literal, NamedTuple, NewType

from facehull.store.labels import STRAY
from facehull.store.queries import IS_LOCATED, Filter, is_hidden
from facehull.store.schema import AMONG, FAMILY, LIVE, Connection, among, column

Pile = Literal["ungrouped", "hidden", "rejected"]

_LESSER_COPIES = (
    "SELECT id FROM (SELECT faces.id, row_number() OVER (PARTITION BY sighting"
    " ORDER BY source NOTNULL, kind != 'photo', width * height DESC, faces.id) AS place"
    " FROM faces CROSS JOIN files ON files.id = file WHERE sighting IN"
    " (SELECT sighting FROM faces INDEXED BY faces_by_sighting WHERE sighting != id)) WHERE place > 1"
)
_HAS_SAMPLES = "EXISTS (SELECT 1 FROM samples WHERE samples.face = faces.id)"
_LABEL = f"SELECT 1 FROM labels WHERE labels.face = faces.id AND {LIVE}"
_CONFIRMED = f"EXISTS ({_LABEL} AND labels.kind = 'is' AND set_aside IS NOT '{STRAY}')"
_UNGROUPED = f"guesses.person ISNULL AND {IS_LOCATED} AND NOT EXISTS ({_LABEL} AND labels.kind = 'hidden')"
_REJECTED = f"face IN (SELECT face FROM labels INDEXED BY rejections WHERE kind = 'not' AND {LIVE} AND {{}})"
_PILES: dict[Pile, str] = {
    "ungrouped": _UNGROUPED,
    "hidden": f"face IN (SELECT face FROM labels WHERE kind = 'hidden' AND {LIVE})",
    "rejected": _REJECTED.format("1"),
}


class Tile(NamedTuple):
    file: int
    faces: list[int]
    day: str | None
    is_video: bool
    confirmed: bool
    """The user has said whose all these faces are."""


Tiles = NewType("Tiles", str)
"""A JSON list of `Tile` rows. SQLite writes it, so that a hundred thousand keep no other thread waiting for Python."""


class Member(NamedTuple):
    """A person or a group."""

    number: int
    name: str | None
    hidden: bool
    faces: int


def everyone(connection: Connection) -> list[Member]:
    """All who have a name or a face, the largest first."""
    unseen = "SELECT face FROM labels WHERE NOT EXISTS (SELECT 1 FROM samples WHERE samples.face = labels.face)"
    rows = connection.execute(
        "SELECT root.id, root.name, root.hidden, total FROM people AS root LEFT JOIN"
        " (SELECT root AS number, sum(faces) AS total FROM (SELECT person, count(*) AS faces FROM guesses"
        f" WHERE person NOTNULL AND face NOT IN ({_LESSER_COPIES} UNION ALL {unseen}) GROUP BY person)"
        " JOIN people ON people.id = person GROUP BY root) ON number = root.id"
        " WHERE root.id = root.root AND (total OR root.name NOTNULL) ORDER BY total DESC, root.id"
    )
    return [Member(number, name, bool(hidden), faces or 0) for number, name, hidden, faces in rows]


def typical_faces(connection: Connection, person: int) -> list[int]:
    """Some of a person's faces. The best to know them by come first: large, and like the rest."""
    return column(
        connection,
        "SELECT min(id) FROM (SELECT faces.id, sighting, min(coalesce(x2 - x1, 0), 120) / 600.0"
        " + coalesce(guesses.score, fit, 1) AS merit FROM guesses CROSS JOIN faces ON faces.id = face"
        f" WHERE person {FAMILY} AND {_HAS_SAMPLES} LIMIT 200) GROUP BY sighting ORDER BY max(merit) DESC, 1",
        person,
    )


def of_person(connection: Connection, person: int, limit: int) -> Tiles:
    return _of_faces(connection, f"guesses.person {FAMILY}", [person], limit)


def rejected_for(connection: Connection, person: int, limit: int) -> Tiles:
    return _of_faces(connection, _REJECTED.format(f"labels.person {FAMILY}"), [person], limit)


def in_pile(connection: Connection, pile: Pile, limit: int) -> Tiles:
    return _of_faces(connection, _PILES[pile], [], limit)


def of_faces(connection: Connection, faces: Iterable[int]) -> Tiles:
    return _of_faces(connection, f"face {AMONG}", [among(faces)], -1)


def matching(connection: Connection, wanted: Filter, limit: int) -> Tiles:
    """One for each file, with the faces of the first person who is wanted. Files with no face pass too."""
    if wanted.present:
        condition, values = wanted.sql()
        theirs = f"guesses.person {FAMILY} AND {condition}"
        return _of_faces(connection, theirs, [wanted.present[0], *values], limit, tile="file")
    shown = "SELECT file FROM guesses CROSS JOIN faces ON faces.id = face JOIN people ON people.id = person"
    return _listed(
        connection,
        "SELECT id AS file, '[]' AS faces, taken, kind, 0 AS confirmed FROM files WHERE source ISNULL AND kind NOTNULL"
        f" AND id NOT IN (SELECT file FROM faces WHERE id IN ({_LESSER_COPIES}) UNION ALL {shown} WHERE root {AMONG})"
        " AND (?2 ISNULL OR taken >= ?2) AND (?3 ISNULL OR taken < ?3 || '~') ORDER BY taken DESC, id LIMIT ?4",
        [among(wanted.absent), wanted.first, wanted.last, limit],
    )


def ungrouped_faces(connection: Connection) -> list[int]:
    """Those of which the user has not said whose they are, and that have been through the sorting."""
    return column(
        connection,
        f"SELECT face FROM guesses CROSS JOIN faces ON faces.id = face WHERE cluster NOTNULL AND {_UNGROUPED}"
        f" AND NOT EXISTS ({_LABEL} AND (labels.kind = 'is' OR labels.person ISNULL))"
        f" AND face NOT IN ({_LESSER_COPIES})",
    )


def weakest_guesses(connection: Connection, below: float, most: int) -> list[tuple[int, int, float]]:
    """Faces that have a name with less than this score, each with that person and its score."""
    return connection.execute(
        "SELECT face, root, guesses.score FROM guesses CROSS JOIN faces ON faces.id = face"
        " CROSS JOIN people ON people.id = person WHERE guesses.score < ? AND +person = +named"
        f" AND {IS_LOCATED} AND NOT {_CONFIRMED} AND NOT {is_hidden('guesses')} AND face NOT IN ({_LESSER_COPIES})"
        " ORDER BY guesses.score LIMIT ?",
        (below, most),
    ).fetchall()


def _of_faces(
    connection: Connection,
    condition: str,
    values: list[object],
    limit: int,
    tile: str = "iif(start NOTNULL AND guesses.person NOTNULL, -file, faces.id)",
) -> Tiles:
    """The newest first."""
    return _listed(
        connection,
        f"SELECT file, json_group_array(faces.id) AS faces, taken, files.kind, min({_CONFIRMED}) AS confirmed"
        " FROM guesses CROSS JOIN faces ON faces.id = face CROSS JOIN files ON files.id = file"
        f" WHERE {condition} AND {_HAS_SAMPLES} AND faces.id NOT IN ({_LESSER_COPIES})"
        f" GROUP BY {tile} ORDER BY taken DESC, file, min(faces.id) LIMIT ?",
        [*values, limit],
    )


def _listed(connection: Connection, query: str, values: list[object]) -> Tiles:
    is_video, confirmed = (f"json(iif({test}, 'true', 'false'))" for test in ("kind = 'video'", "confirmed"))
    row = f"json_array(file, json(faces), substr(taken, 1, 10), {is_video}, {confirmed})"
    return connection.execute(f"SELECT json_group_array({row}) FROM ({query})", values).fetchone()[0]
