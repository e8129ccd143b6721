"""Mentions: the names that other programs give a file without saying whose face is meant.

A name is known by its hashed key. A keyword, which may be no name at all, is stored as that alone.
"""

from collections.abc import Iterable, Mapping

from facehull.names import name_key
from facehull.store import due
from facehull.store.schema import AMONG, FAMILY, Connection, among, column, hashed

_IN_USE = "NOT is_withdrawn AND EXISTS (SELECT 1 FROM locations WHERE file = mentions.file)"


def key_of(name: str) -> int:
    return hashed(name_key(name))


def write_mentions(connection: Connection, file: int, origin: int, names: Mapping[int, str | None]) -> None:
    """In place of those that the file had from that origin. One that it had before stays withdrawn, if it was."""
    query = f"DELETE FROM mentions WHERE file = ? AND origin = ? AND key NOT {AMONG}"
    connection.execute(query, (file, origin, among(names)))
    connection.executemany(
        "INSERT INTO mentions (file, key, name, origin) VALUES (?, ?, ?, ?)"
        " ON CONFLICT (file, key) DO UPDATE SET name = coalesce(name, excluded.name)",
        [(file, key, name, origin) for key, name in names.items()],
    )
    due.add(connection, "mentions")


def drop_mentions(connection: Connection, files: Iterable[int]) -> None:
    connection.execute(f"DELETE FROM mentions WHERE file {AMONG}", (among(files),))


def drop_unknown(connection: Connection, files: Iterable[int]) -> None:
    """Whoever was erased from a file may be mentioned in it under any name but those of the others."""
    query = f"DELETE FROM mentions WHERE file {AMONG} AND key NOT {AMONG}"
    connection.execute(query, (among(files), among(people_by_key(connection))))


def keys_mostly_in(connection: Connection, files: Iterable[int]) -> set[int]:
    query = f"SELECT key FROM mentions WHERE name NOTNULL GROUP BY key HAVING 2 * total(file {AMONG}) > count(*)"
    return set(column(connection, query, among(files)))


def copy_withdrawn(connection: Connection, file: int, original: int) -> None:
    query = "SELECT ?, key, NULL, origin, action, 1 FROM mentions WHERE file = ? AND is_withdrawn"
    connection.execute(f"INSERT OR IGNORE INTO mentions {query}", (file, original))


def read_mentions(connection: Connection) -> list[tuple[int, int, int, str | None]]:
    """Rows of file, origin, key and name."""
    return connection.execute(f"SELECT file, origin, key, name FROM mentions WHERE {_IN_USE}").fetchall()


def faces_in(connection: Connection, files: Iterable[int]) -> list[tuple[int, int, int, int | None]]:
    """Rows of file, face, sighting, and whose it is."""
    return connection.execute(
        "SELECT file, faces.id, sighting, (SELECT root FROM people WHERE id = person)"
        f" FROM faces CROSS JOIN guesses ON face = faces.id WHERE file {AMONG} AND x1 NOTNULL",
        (among(files),),
    ).fetchall()


def people_by_key(connection: Connection) -> dict[int, int]:
    """Whom each name stands for: who has it, or had it before a merge, or was found to be meant by it."""
    placed = connection.execute("SELECT placed_names.key, root FROM placed_names JOIN people ON people.id = person")
    return dict(placed) | people_called(connection)


def people_called(connection: Connection) -> dict[int, int]:
    named = connection.execute("SELECT key, root FROM people WHERE key NOTNULL ORDER BY merged_into ISNULL")
    return {hashed(key): root for key, root in named}


def spoken_for(connection: Connection) -> list[int]:
    """The people and groups that no import may give a name."""
    return column(connection, "SELECT id FROM people WHERE id = root AND (name NOTNULL OR hidden OR name_removed)")


def place_name(connection: Connection, action: int, key: int, person: int) -> None:
    connection.execute("INSERT OR IGNORE INTO placed_names VALUES (?, ?, ?)", (key, person, action))


def keys_placed_on(connection: Connection, person: int) -> list[int]:
    return column(connection, f"SELECT key FROM placed_names WHERE person {FAMILY}", person)


def credit(connection: Connection, action: int, used: Iterable[tuple[int, int]]) -> None:
    """To an import: the mentions that are new, and those that it `used`, as pairs of face and key."""
    connection.execute("UPDATE mentions SET action = ? WHERE action ISNULL", (action,))
    query = "UPDATE mentions SET action = ? WHERE file = (SELECT file FROM faces WHERE id = ?) AND key = ?"
    connection.executemany(query, ((action, face, key) for face, key in used))


def withdraw(connection: Connection, action: int) -> None:
    """So that an import which was taken back is not made again."""
    connection.execute("UPDATE mentions SET is_withdrawn = 1 WHERE action = ?", (action,))
    connection.execute("DELETE FROM placed_names WHERE action = ?", (action,))
