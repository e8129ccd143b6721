"""The answer to a `Query`: as faces, as people, or as the tiles of a page. Copies of a picture count once in each."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NewType

from facehull.names import Who
from facehull.results import Appearance, Person
from facehull.store.faces import FACE_COLUMNS, face_from
from facehull.store.files import sources_of
from facehull.store.labels import STRAY
from facehull.store.people import family_of, person_meant, state_of
from facehull.store.query import Query, joined
from facehull.store.schema import AMONG, FAMILIES, LIVE, Connection, among, column

Tiles = NewType("Tiles", str)
"""JSON rows of file, faces, day, whether it is a clip, and whether the user has said whose all those faces are.

SQLite writes them, so that a hundred thousand keep no other thread waiting for Python."""

_ROOT = "(SELECT root FROM people WHERE id = guesses.person)"
_HAS_SAMPLES = "EXISTS (SELECT 1 FROM samples WHERE samples.face = faces.id)"
_LABELS = f"FROM labels WHERE labels.face = faces.id AND {LIVE}"
_LABEL = f"(SELECT kind {_LABELS} AND set_aside IS NOT '{STRAY}' ORDER BY kind)"
"""In the order of their spelling: hidden, is, not."""
_TYPICAL = "coalesce(guesses.score, fit, 1)"
_LESSER_COPIES = (
    "SELECT id FROM (SELECT faces.id, row_number() OVER (PARTITION BY sighting"
    " ORDER BY source NOTNULL, kind != 'photo', width * height DESC, faces.id) AS place"
    " FROM faces CROSS JOIN files ON files.id = file WHERE sighting IN"
    " (SELECT sighting FROM faces INDEXED BY faces_by_sighting WHERE sighting != id)) WHERE place > 1"
)


def appearances(connection: Connection, query: Query, *, scored: bool = False) -> list[Appearance]:
    """Those of all copies, the most typical of their person first. If `scored`, the score says how typical."""
    source, values = query.sql(connection)
    rows = connection.execute(
        f"SELECT iif(hidden, NULL, people.id), name, iif(hidden, 'hidden', label), found.* FROM (SELECT {_LABEL} AS"
        f" label, {_ROOT} AS number, {_TYPICAL} AS typical, file, sighting, (SELECT max(set_aside) {_LABELS}),"
        f" {FACE_COLUMNS} {source} AND {_HAS_SAMPLES}) AS found LEFT JOIN people ON people.id = number"
        " ORDER BY typical DESC, sighting, found.id",
        values,
    ).fetchall()
    paths = sources_of(connection, {row[6] for row in rows}, query.folder)
    return [
        Appearance(
            *(paths[file], face_from(face), group, name, label, round(typical, 4) if scored else None),
            set_aside=set_aside,
            file=file,
            sighting=sighting,
        )
        for group, name, label, _, _, typical, file, sighting, set_aside, *face in rows
    ]


def in_file_order(found: Iterable[Appearance]) -> list[Appearance]:
    return sorted(found, key=lambda seen: (seen.face.start or 0, seen.id or 0))


def labelled_as(connection: Connection, who: Who, within: Query | None = None) -> list[Appearance]:
    """In the order of their numbers, and under that name even if they were set aside as someone else's."""
    person = person_meant(connection, who)
    name = state_of(connection, person).name
    query = replace(within or Query(), labelled=("is", person), on_disk=False)
    found = sorted(appearances(connection, query), key=lambda seen: seen.id or 0)
    return [seen if seen.group == person else replace(seen, group=person, name=name) for seen in found]


def at_samples(connection: Connection, samples: Sequence[int]) -> dict[int, Appearance]:
    """For those of these samples that are still there, in their order, the face at that moment."""
    rows = connection.execute(f"SELECT id, face, time FROM samples WHERE id {AMONG}", (among(samples),))
    moments = {sample: (face, time) for sample, face, time in rows}
    query = Query(faces=[face for face, _ in moments.values()], on_disk=False)
    found = {seen.id: seen for seen in appearances(connection, query)}
    there = ((sample, *moments[sample]) for sample in samples if sample in moments)
    return {sample: replace(found[face], face=replace(found[face].face, time=time)) for sample, face, time in there}


def files_showing(connection: Connection, pictures: Iterable[int], query: Query) -> list[int]:
    """Those that pass, among the files with these sightings."""
    faces = column(connection, f"SELECT id FROM faces WHERE sighting {AMONG}", among(pictures))
    source, values = replace(query, faces=faces).sql(connection)
    return column(connection, f"SELECT DISTINCT file {source}", *values)


def sightings(connection: Connection, query: Query) -> dict[int, int]:
    source, values = query.sql(connection)
    return dict(connection.execute(f"SELECT faces.id, sighting {source}", values))


def typical_faces(connection: Connection, query: Query, offset: int = 0, limit: int = -1) -> list[int]:
    source, values = query.sql(connection)
    ordered = f"SELECT min(faces.id) {source} AND {_HAS_SAMPLES} GROUP BY sighting ORDER BY {_TYPICAL} DESC, 1"
    return column(connection, f"{ordered} LIMIT ? OFFSET ?", *values, limit, min(offset, 2**62))


def portraits(connection: Connection, person: Who) -> list[int]:
    """Some of a person's faces, found quickly. The best to know them by come first: large, and like the rest."""
    source, values = Query((person,), on_disk=False).sql(connection)
    merit = f"min(coalesce(x2 - x1, 0), 120) / 600.0 + {_TYPICAL}"
    some = f"SELECT faces.id, sighting, {merit} AS merit {source} AND {_HAS_SAMPLES} LIMIT 200"
    return column(connection, f"SELECT min(id) FROM ({some}) GROUP BY sighting ORDER BY max(merit) DESC, 1", *values)


def in_order_of_arrival(connection: Connection, query: Query) -> Iterator[tuple[int, int]]:
    """The file and the sighting of each face of one person. Only as many are looked for as are taken."""
    source, values = replace(query, whose=(), with_=query.whose + query.with_, files=None).sql(connection)
    for member in family_of(connection, person_meant(connection, query.whose[0])):
        found = f"SELECT file, sighting {source} AND guesses.person = ? ORDER BY guesses.face"
        rows = connection.execute(found, (*values, member))
        yield from (row for row in rows if query.files is None or row[0] in query.files)


def people(connection: Connection, query: Query) -> list[Person]:
    """The largest first. The faces that are nobody's count under the number 0."""
    source, values = query.sql(connection)
    once = f"SELECT {_ROOT} AS number, min(file) AS file {source} GROUP BY number, sighting"
    rows = connection.execute(
        "SELECT (SELECT name FROM people WHERE id = number), count(*), count(DISTINCT file), coalesce(number, 0)"
        f" FROM ({once}) GROUP BY number ORDER BY 2 DESC, 4",
        values,
    )
    return [Person(*row) for row in rows]


def everyone(connection: Connection) -> list[tuple[int, str | None, bool, int]]:
    """Rows of number, name, whether hidden, and faces, the largest first. It keeps to indexes, and counts no files."""
    unseen = "SELECT face FROM labels WHERE NOT EXISTS (SELECT 1 FROM samples WHERE samples.face = labels.face)"
    rows = connection.execute(
        "SELECT root.id, root.name, root.hidden, total FROM people AS root LEFT JOIN"
        " (SELECT root AS number, sum(faces) AS total FROM (SELECT person, count(*) AS faces FROM guesses"
        f" WHERE person NOTNULL AND face NOT IN ({_LESSER_COPIES} UNION ALL {unseen}) GROUP BY person)"
        " JOIN people ON people.id = person GROUP BY root) ON number = root.id"
        " WHERE root.id = root.root AND (total OR root.name NOTNULL) ORDER BY total DESC, root.id"
    )
    return [(number, name, bool(hidden), faces or 0) for number, name, hidden, faces in rows]


def open_faces(
    connection: Connection, width: int, named_below: float, most: int
) -> tuple[list[int], list[tuple[int, int, float]]]:
    """Of the undecided faces that are at least so wide: the ungrouped ones, and those with the weakest names."""
    source, values = Query(with_hidden=False).sql(connection)
    source += f" AND NOT EXISTS (SELECT 1 {_LABELS} AND (kind = 'is' OR labels.person ISNULL))"
    source += f" AND x2 - x1 >= {width:d} AND faces.id NOT IN ({_LESSER_COPIES})"
    weak = f"SELECT faces.id, {_ROOT}, guesses.score {source} AND guesses.score < ? AND +person = +named ORDER BY 3"
    return (
        column(connection, f"SELECT faces.id {source} AND person ISNULL AND cluster NOTNULL", *values),
        connection.execute(f"{weak} LIMIT ?", (*values, named_below, most)).fetchall(),
    )


def tiles(connection: Connection, query: Query, limit: int, *, by_file: bool) -> Tiles:
    """The newest first, and of a picture's copies the largest. One for each file, or else for each face in a photo and
    for a person's moments in a clip. If files are asked for without saying whose, those without a face pass too."""
    if by_file and not (query.whose or query.faces is not None):
        absent = among(person_meant(connection, who) for who in query.without)
        left_out = (
            f"SELECT file FROM faces WHERE id IN ({_LESSER_COPIES})"
            f" UNION ALL SELECT file FROM guesses CROSS JOIN faces ON faces.id = face WHERE person {FAMILIES}"
        )
        tests = [(f"source ISNULL AND kind NOTNULL AND id NOT IN ({left_out})", [absent]), *query.dates("taken")]
        rows, values = joined("SELECT id AS file, '[]' AS faces, 0 AS confirmed, 0 AS first FROM files", tests)
    else:
        source, values = query.sql(connection)
        confirmed = f"EXISTS (SELECT 1 {_LABELS} AND kind = 'is' AND set_aside IS NOT '{STRAY}')"
        rows = (
            f"SELECT file, json_group_array(faces.id) AS faces, min({confirmed}) AS confirmed, min(faces.id) AS first"
            f" {source} AND {_HAS_SAMPLES} AND faces.id NOT IN ({_LESSER_COPIES})"
            f" GROUP BY {'file' if by_file else 'iif(start NOTNULL AND guesses.person NOTNULL, -file, faces.id)'}"
        )
    is_video, is_confirmed = (f"json(iif({test}, 'true', 'false'))" for test in ("kind = 'video'", "confirmed"))
    return connection.execute(
        f"SELECT json_group_array(json_array(file, json(faces), substr(taken, 1, 10), {is_video}, {is_confirmed}))"
        f" FROM (SELECT file, faces, confirmed, taken, kind FROM ({rows}) CROSS JOIN files ON files.id = file"
        " ORDER BY taken DESC, file, first LIMIT ?)",
        (*values, limit),
    ).fetchone()[0]
