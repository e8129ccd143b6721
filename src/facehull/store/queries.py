"""Choosing files and faces by who is in them, and when they were taken."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass

from facehull.store.schema import AMONG, FAMILY, LIVE, Connection, among, column

_OTHERS = "SELECT 1 FROM faces AS other JOIN guesses AS its ON its.face = other.id WHERE other.file = faces.file"
IS_LOCATED = "x1 NOTNULL AND EXISTS (SELECT 1 FROM locations WHERE file = faces.file)"


@dataclass(frozen=True)
class Filter:
    present: tuple[int, ...] = ()
    absent: tuple[int, ...] = ()
    alone: bool = False
    """With no face but those of the people `present`, and hidden ones."""
    first: str | None = None
    last: str | None = None
    """Beginnings of ISO times, such as "2019-07". Both count."""
    files: Collection[int] | None = None

    def sql(self) -> tuple[str, list[object]]:
        parts: list[tuple[str, object]] = [
            (f"EXISTS ({_OTHERS} AND its.person {FAMILY})", each) for each in self.present
        ]
        parts += [(f"NOT EXISTS ({_OTHERS} AND its.person {FAMILY})", each) for each in self.absent]
        if self.alone:
            someone_else = f"coalesce(its.person, 0) NOT IN (SELECT id FROM people WHERE root {AMONG})"
            seen = f"other.x1 NOTNULL AND NOT {is_hidden('its')}"
            parts.append((f"NOT EXISTS ({_OTHERS} AND {seen} AND {someone_else})", among(self.present)))
        for test, moment in ((">=", self.first), ("<", self.last and f"{self.last}~")):
            parts += [(f"(SELECT taken FROM files WHERE id = faces.file) {test} ?", moment)] if moment else []
        if self.files is not None:
            parts.append((f"+faces.file {AMONG}", among(self.files)))
        return " AND ".join([IS_LOCATED, *(part for part, _ in parts)]), [value for _, value in parts]


def pictures_of(connection: Connection, person: int, wanted: Filter) -> Iterator[tuple[int, int]]:
    """The file and sighting of each of the person's faces, in the order in which they came into the library."""
    condition, values = wanted.sql()
    query = "SELECT file, sighting FROM guesses CROSS JOIN faces ON faces.id = face WHERE person = ?"
    for member in column(connection, "SELECT id FROM people WHERE root = ? ORDER BY id", person):
        yield from connection.execute(f"{query} AND {condition} ORDER BY face", (member, *values))


def files_showing(connection: Connection, sightings: Iterable[int], wanted: Filter) -> list[int]:
    condition, values = wanted.sql()
    query = f"SELECT DISTINCT file FROM faces WHERE sighting {AMONG} AND {condition}"
    return column(connection, query, among(sightings), *values)


def faces_of_people(connection: Connection, files: Iterable[int], people: Iterable[int]) -> list[int]:
    query = f"SELECT face FROM faces CROSS JOIN guesses ON face = faces.id WHERE file {AMONG}"
    family = f"IN (SELECT id FROM people WHERE root {AMONG})"
    return column(connection, f"{query} AND +person {family}", among(files), among(people))


def sightings_in_view(connection: Connection, faces: Iterable[int] | None, wanted: Filter) -> dict[int, int]:
    """Those of these faces, or of all, that pass and are not hidden, each with its sighting."""
    (condition, values), which = wanted.sql(), "1" if faces is None else f"faces.id {AMONG}"
    query = f"SELECT faces.id, sighting FROM faces CROSS JOIN guesses ON face = faces.id WHERE {which} AND {condition}"
    listed = [] if faces is None else [among(faces)]
    return dict(connection.execute(f"{query} AND NOT {is_hidden('guesses')}", (*listed, *values)))


def is_hidden(guess: str) -> str:
    return (
        f"(EXISTS (SELECT 1 FROM labels WHERE labels.face = {guess}.face AND kind = 'hidden' AND {LIVE})"
        " OR EXISTS (SELECT 1 FROM people JOIN people AS root ON root.id = people.root"
        f" WHERE people.id = {guess}.person AND root.hidden))"
    )
