"""Who is in which file, as the library answers it: only faces of files that have a location."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from facehull.face import Face
from facehull.store.faces import FACE_COLUMNS, face_from
from facehull.store.files import span_below
from facehull.store.labels import STRAY
from facehull.store.schema import AMONG, FAMILY, LIVE, Connection, among, column

_ANSWERS = (
    "faces JOIN guesses ON face = faces.id LEFT JOIN people ON people.id = guesses.person"
    " LEFT JOIN people AS root ON root.id = people.root"
)
_LABEL = (
    f"(SELECT kind FROM labels WHERE face = faces.id AND {LIVE} AND set_aside IS NOT '{STRAY}'"
    " ORDER BY CASE kind WHEN 'hidden' THEN 0 WHEN 'is' THEN 1 ELSE 2 END)"
)
_HAS_SAMPLES = "EXISTS (SELECT 1 FROM samples WHERE face = faces.id)"
_TYPICAL = "coalesce(guesses.score, fit, 1)"
_WITHIN = "x1 IS NOT NULL AND EXISTS (SELECT 1 FROM locations WHERE file = faces.file AND path > ? AND path < ?)"


class Answer(NamedTuple):
    face: Face
    file: int
    sighting: int
    group: int | None
    name: str | None
    label: Literal["is", "not", "hidden"] | None
    typical: float
    """How like its group it is."""
    score: float | None = None
    confidence: float | None = None
    sure: bool | None = None
    """A search fills in these three."""


class Tally(NamedTuple):
    number: int
    name: str | None
    faces: int
    files: int


def answers_in(connection: Connection, files: Iterable[int]) -> list[Answer]:
    return _answers(
        connection, f"file {AMONG} AND x1 IS NOT NULL AND {_HAS_SAMPLES} ORDER BY start, faces.id", among(files)
    )


def answers_on(connection: Connection, faces: Iterable[int], *, placed: bool = True) -> list[Answer]:
    """Unless they need not be `placed`, only those whose place in their file is known."""
    return _answers(
        connection, f"faces.id {AMONG} AND (x1 NOTNULL OR ?) ORDER BY start, faces.id", among(faces), not placed
    )


def answers_as(
    connection: Connection, person: int, folder: bytes | None = None, offset: int = 0, limit: int = -1
) -> list[Answer]:
    """One for each sighting, the most typical first."""
    query = (
        f"SELECT min(faces.id) FROM guesses JOIN faces ON faces.id = face WHERE person {FAMILY} AND {_WITHIN}"
        f" GROUP BY sighting ORDER BY {_TYPICAL} DESC, 1 LIMIT ? OFFSET ?"
    )
    faces = column(connection, query, person, *span_below(folder), limit, min(offset, 2**62))
    return _answers(connection, f"faces.id {AMONG} ORDER BY {_TYPICAL} DESC, faces.id", among(faces))


def tally_groups(connection: Connection, folder: bytes | None = None, person: int | None = None) -> list[Tally]:
    """The largest first. Hidden groups are left out, unless asked for."""
    which = "NOT root.hidden" if person is None else f"guesses.person {FAMILY}"
    rows = connection.execute(
        "SELECT number, name, count(*), count(DISTINCT file)"
        " FROM (SELECT root.id AS number, root.name, min(file) AS file"
        f" FROM {_ANSWERS} WHERE {which} AND {_WITHIN} GROUP BY root.id, sighting) GROUP BY number ORDER BY 3 DESC, 1",
        (*([] if person is None else [person]), *span_below(folder)),
    )
    return list(map(Tally._make, rows))


def tally_faces(connection: Connection, faces: Iterable[int]) -> list[Tally]:
    """Whose these faces are. Those in no group count under the number 0."""
    rows = connection.execute(
        f"SELECT coalesce(root.id, 0), root.name, count(*), count(DISTINCT file) FROM {_ANSWERS}"
        f" WHERE faces.id {AMONG} AND root.hidden IS NOT 1 GROUP BY root.id ORDER BY 3 DESC, 1",
        (among(faces),),
    )
    return list(map(Tally._make, rows))


def clips_holding(connection: Connection, faces: Iterable[int], groups: Iterable[int]) -> dict[int, int]:
    """The file of each group that lies in one clip alone, and of each track, by the negative of its number."""
    rows = connection.execute(
        f"SELECT -faces.id, file FROM faces JOIN files ON files.id = file WHERE faces.id {AMONG} AND kind = 'video'"
        " UNION ALL SELECT root, file FROM people JOIN guesses ON person = people.id JOIN faces ON faces.id = face"
        f" WHERE root {AMONG} GROUP BY root HAVING min(file) = max(file) AND start NOTNULL",
        (among(faces), among(groups)),
    )
    return dict(rows)


def count_loose(connection: Connection, folder: bytes | None) -> int:
    query = (
        f"SELECT count(DISTINCT sighting) FROM guesses JOIN faces ON faces.id = face WHERE person ISNULL AND {_WITHIN}"
    )
    return column(connection, f"{query} AND {_LABEL} IS NOT 'hidden'", *span_below(folder))[0]


def count_locations(connection: Connection, folder: bytes | None) -> int:
    query = "SELECT count(file) FROM locations WHERE path > ? AND path < ?"
    return column(connection, query, *span_below(folder))[0]


def _answers(connection: Connection, condition: str, *values: object) -> list[Answer]:
    rows = connection.execute(
        f"SELECT file, sighting, iif(root.hidden, NULL, root.id), root.name, iif(root.hidden, 'hidden', {_LABEL}),"
        f" {_TYPICAL}, {FACE_COLUMNS} FROM {_ANSWERS} WHERE {condition}",
        values,
    )
    return [Answer(face_from(row[6:]), *row[:6]) for row in rows]
