"""What keeps the erased from coming back: hashes of their names, and of the pictures and paths that showed them."""

from collections.abc import Iterable

from facehull.media.miniature import outline_of
from facehull.store import mentions
from facehull.store.files import locations_of, read_files, write_columns
from facehull.store.schema import AMONG, FAMILY, Connection, among, column, hashed


def keys_of_names(connection: Connection, person: int) -> set[int]:
    """Of all that a person was ever called."""
    query = f"SELECT name FROM people WHERE root = ? UNION SELECT name FROM changes WHERE person {FAMILY}"
    names = [row[0] for row in connection.execute(query, (person, person)) if row[0]]
    return {*map(mentions.key_of, names), *mentions.keys_placed_on(connection, person)}


def bury_names(connection: Connection, keys: set[int]) -> None:
    """But for those that someone else has by now."""
    listed = among(keys - mentions.people_by_key(connection).keys())
    connection.execute("INSERT OR IGNORE INTO erased_names SELECT value FROM json_each(?)", (listed,))
    connection.execute(f"DELETE FROM mentions WHERE key {AMONG}", (listed,))


def buried_names(connection: Connection) -> set[int]:
    """A name that the user has given to someone since is in use again."""
    keys = set(column(connection, "SELECT key FROM erased_names"))
    return keys and keys - mentions.people_by_key(connection).keys()


def bury_pictures(connection: Connection, files: Iterable[int]) -> None:
    pictures = ((file.id, file.miniature) for file in read_files(connection, files).values())
    rows = [(file, hashed(miniature), outline_of(miniature)) for file, miniature in pictures if miniature]
    connection.executemany("INSERT OR REPLACE INTO erased_pictures (file, key, outline) VALUES (?, ?, ?)", rows)


def files_with_picture(connection: Connection, miniature: bytes) -> list[int]:
    return column(connection, "SELECT file FROM erased_pictures WHERE key = ?", hashed(miniature))


def note_edit(connection: Connection, earlier: int, file: int) -> None:
    """The faces that were left in the `earlier` one have gone over to this file."""
    connection.execute("UPDATE erased_pictures SET edited_as = ? WHERE ? IN (file, edited_as)", (file, earlier))


def edited_as(connection: Connection, file: int) -> list[int]:
    return column(connection, "SELECT edited_as FROM erased_pictures WHERE file = ? AND edited_as NOTNULL", file)


def outline_kept(connection: Connection, file: int) -> bytes | None:
    row = connection.execute("SELECT outline FROM erased_pictures WHERE file = ?", (file,)).fetchone()
    return row and row[0]


def bury_paths(connection: Connection, files: Iterable[int]) -> None:
    for path, location in locations_of(connection, files).items():
        bury_path(connection, path, location.stamp, location.file or 0)


def bury_path(connection: Connection, path: bytes, stamp: str, file: int) -> None:
    connection.execute("INSERT OR REPLACE INTO erased_paths VALUES (?, ?, ?)", (hashed(path), stamp, file))


def buried_paths(connection: Connection, paths: Iterable[bytes]) -> dict[bytes, tuple[str, int]]:
    """Those of these that held a file with nobody left in it, each with its stamp and its number."""
    buried = {key: (stamp, file) for key, stamp, file in connection.execute("SELECT * FROM erased_paths")}
    return {path: found for path in (paths if buried else ()) if (found := buried.get(hashed(path)))}


def lift(connection: Connection, file: int) -> None:
    write_columns(connection, file, erased=False)
    for table in ("erased_paths", "erased_pictures"):
        connection.execute(f"DELETE FROM {table} WHERE file = ?", (file,))
