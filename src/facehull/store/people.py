"""People, named or not. One who is merged into another points to them, and `root` is where the pointers end."""

from collections.abc import Iterable
from typing import NamedTuple

from facehull.errors import UnknownPersonError, UsageError
from facehull.names import Who, clean_name, name_key
from facehull.results import Person
from facehull.store import due
from facehull.store.schema import AMONG, LIVE, Connection, among, column, insert, is_number


class State(NamedTuple):
    """All that the user's decisions can change about a person."""

    name: str | None
    merged_into: int | None
    hidden: bool
    listed: int
    """The faces up to this number were in the group when the user named it."""
    name_removed: bool


def find_person(connection: Connection, name: str) -> int | None:
    query = "SELECT id FROM people WHERE key = ? AND merged_into IS NULL"
    return max(column(connection, query, name_key(name)), default=None)


def person_named(connection: Connection, name: str) -> int:
    person = find_person(connection, name)
    if person is None:
        raise UnknownPersonError(f"nobody named {clean_name(name)!r} is enrolled; see `facehull list`")
    return person


def person_numbered(connection: Connection, number: int) -> int:
    """The person that this number now stands for."""
    found = column(connection, "SELECT root FROM people WHERE id = ?", int(number)) if is_number(number) else []
    if not found:
        raise UnknownPersonError(f"there is no group {number!r}; `facehull group` lists them")
    return found[0]


def person_meant(connection: Connection, who: Who) -> int:
    """By a name, or by a number."""
    return person_named(connection, who) if isinstance(who, str) else person_numbered(connection, who)


def state_of(connection: Connection, person: int) -> State:
    query = f"SELECT {', '.join(State._fields)} FROM people WHERE id = ?"
    return State(*connection.execute(query, (person,)).fetchone())


def roots_of(connection: Connection, people: Iterable[int]) -> list[int]:
    return column(connection, f"SELECT DISTINCT root FROM people WHERE id {AMONG}", among(people))


def family_of(connection: Connection, person: int) -> list[int]:
    return column(connection, "SELECT id FROM people WHERE root = ? ORDER BY id", person)


def read_names(connection: Connection) -> dict[int, str]:
    return dict(connection.execute("SELECT id, name FROM people WHERE key IS NOT NULL AND merged_into IS NULL"))


def merged_names(connection: Connection, person: int) -> list[tuple[int, str]]:
    query = "SELECT id, name FROM people WHERE root = ? AND id != root AND name IS NOT NULL ORDER BY id"
    return connection.execute(query, (person,)).fetchall()


def merged_into_names(connection: Connection, only: Iterable[int] | None = None) -> list[tuple[int, int, str]]:
    """Those, or all, who were merged into a named person, each with that person's number and name."""
    return connection.execute(
        "SELECT people.id, root.id, root.name FROM people JOIN people AS root ON root.id = people.root"
        f" WHERE people.id != root.id AND root.name NOTNULL {'' if only is None else f'AND people.id {AMONG}'}",
        [] if only is None else [among(only)],
    ).fetchall()


def list_people(connection: Connection) -> list[Person]:
    rows = connection.execute(
        "SELECT people.name, count(DISTINCT sighting), count(DISTINCT (SELECT min(file) FROM faces AS copies"
        " WHERE copies.sighting = faces.sighting)), people.id"
        " FROM people JOIN people AS family ON family.root = people.id"
        f" LEFT JOIN labels ON labels.person = family.id AND kind = 'is' AND {LIVE} AND set_aside IS NULL"
        " LEFT JOIN faces ON faces.id = face"
        " WHERE people.key IS NOT NULL AND people.merged_into IS NULL GROUP BY people.key ORDER BY people.key"
    )
    return [Person(*row) for row in rows]


def new_person(connection: Connection) -> int:
    person = insert(connection, "people", id=None)
    connection.execute("UPDATE people SET root = id WHERE id = ?", (person,))
    return person


def write_state(connection: Connection, person: int, state: State) -> None:
    if state.name and state.merged_into is None and find_person(connection, state.name) not in (None, person):
        raise UsageError(f"someone else is now called {state.name!r}; give one of the two another name first")
    before = person_numbered(connection, person)
    connection.execute(
        f"UPDATE people SET ({', '.join(State._fields)}, key) = (?, ?, ?, ?, ?, ?) WHERE id = ?",
        (*state, state.name and name_key(state.name), person),
    )
    root = person_numbered(connection, state.merged_into) if state.merged_into else person
    connection.execute(
        "WITH RECURSIVE below(id) AS (VALUES (?1) UNION SELECT people.id FROM people, below"
        " WHERE root = ?2 AND merged_into = below.id) UPDATE people SET root = ?3 WHERE id IN below",
        (person, before, root),
    )


def mark_due(connection: Connection, people: Iterable[int]) -> None:
    """What was guessed about these people has to be worked out again."""
    due.add(connection, "person", roots_of(connection, people))
