"""People and their names: listing, renaming, merging and removing."""

import json
import re
import unicodedata

from facehull.errors import UnknownPersonError, UsageError
from facehull.gallery.database import Connection, drop_learned, increment
from facehull.results import EnrolledFace, Person

MAX_NAME = 200
_OWNED_TABLES = ("faces", "refusals", "merges")
_FACE_COLUMNS = "SELECT faces.id, name, source, time, set_aside FROM faces JOIN people ON people.id = person"


def storable(text: str) -> str:
    """A file name may hold bytes that are no text at all."""
    return text.encode("utf-8", "backslashreplace").decode()


def clean_name(name: str) -> str:
    if not isinstance(name, str):
        raise UsageError(f"a name is text, not {type(name).__name__}")
    cleaned = " ".join(unicodedata.normalize("NFC", storable(name)).split())
    if not 0 < len(cleaned) <= MAX_NAME or any(unicodedata.category(character) == "Cc" for character in cleaned):
        raise UsageError(f"a name needs 1 to {MAX_NAME} characters, and no control characters: {cleaned[:40]!r}")
    return cleaned


def name_key(name: str) -> str:
    """Names that differ only in Unicode form or letter case are one person."""
    return unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", clean_name(name)).casefold())


def find_person(connection: Connection, name: str) -> int | None:
    row = connection.execute("SELECT id FROM people WHERE key = ?", (name_key(name),)).fetchone()
    return row and row[0]


def person_id(connection: Connection, name: str) -> int:
    person = find_person(connection, name)
    if person is None:
        raise UnknownPersonError(f"nobody named {clean_name(name)!r} is enrolled; see `facehull list`")
    return person


def name_of(connection: Connection, person: int) -> str:
    return connection.execute("SELECT name FROM people WHERE id = ?", (person,)).fetchone()[0]


def ensure_person(connection: Connection, name: str) -> int:
    connection.execute("INSERT OR IGNORE INTO people (name, key) VALUES (?, ?)", (clean_name(name), name_key(name)))
    return person_id(connection, name)


def list_people(connection: Connection) -> list[Person]:
    rows = connection.execute(
        "SELECT name, count(faces.id), count(DISTINCT digest) FROM people"
        " LEFT JOIN faces ON person = people.id AND set_aside IS NULL GROUP BY key ORDER BY key"
    )
    return [Person(*row) for row in rows]


def faces_of(connection: Connection, person: int) -> list[EnrolledFace]:
    return [
        EnrolledFace(*row)
        for row in connection.execute(f"{_FACE_COLUMNS} WHERE person = ? ORDER BY faces.id", (person,))
    ]


def face_by_id(connection: Connection, face: int) -> EnrolledFace:
    row = connection.execute(f"{_FACE_COLUMNS} WHERE faces.id = ?", (face,)).fetchone() if 0 <= face < 2**63 else None
    if row is None:
        raise UnknownPersonError(f"there is no enrolled face number {face}; see `facehull show NAME`")
    return EnrolledFace(*row)


def rename(connection: Connection, old: str, new: str) -> None:
    person = person_id(connection, old)
    if find_person(connection, new) not in (None, person):
        raise UsageError(f"{clean_name(new)!r} is already enrolled; if the two are one person, use `facehull merge`")
    connection.execute("UPDATE people SET name = ?, key = ? WHERE id = ?", (clean_name(new), name_key(new), person))
    increment(connection, "revision")


def merge(connection: Connection, merged: str, kept: str) -> int:
    """Move all that `merged` has to `kept`, noting what moved. Gives the person whose faces have changed."""
    source, target = person_id(connection, merged), person_id(connection, kept)
    if source == target:
        raise UsageError("both names are the same person already")
    moved = {
        table: [row[0] for row in connection.execute(f"SELECT id FROM {table} WHERE person = ?", (source,))]
        for table in _OWNED_TABLES
    }
    for table in _OWNED_TABLES:
        connection.execute(f"UPDATE {table} SET person = ? WHERE person = ?", (target, source))
    connection.execute(
        "INSERT INTO merges (person, name, key, moved) SELECT ?, name, key, ? FROM people WHERE id = ?",
        (target, json.dumps(moved), source),
    )
    connection.execute("DELETE FROM people WHERE id = ?", (source,))
    return target


def unmerge(connection: Connection, merged: str, kept: str) -> tuple[int, int]:
    target = person_id(connection, kept)
    record = connection.execute(
        "SELECT id, name, moved FROM merges WHERE person = ? AND key = ? ORDER BY id DESC", (target, name_key(merged))
    ).fetchone()
    if record is None:
        raise UnknownPersonError(f"{clean_name(merged)!r} has not been merged into {clean_name(kept)!r}")
    source = ensure_person(connection, record[1])
    for table, rows in json.loads(record[2]).items():
        if table in _OWNED_TABLES:
            connection.executemany(
                f"UPDATE {table} SET person = ? WHERE id = ? AND person = ?", [(source, row, target) for row in rows]
            )
    connection.execute("DELETE FROM merges WHERE id = ?", (record[0],))
    return source, target


def former_names(connection: Connection, person: int) -> list[str]:
    return [row[0] for row in connection.execute("SELECT name FROM merges WHERE person = ? ORDER BY id", (person,))]


def remove_person(connection: Connection, person: int) -> None:
    names = [name_of(connection, person), *former_names(connection, person)]
    connection.execute("DELETE FROM people WHERE id = ?", (person,))
    for name in names:
        if find_person(connection, name) is None:
            _erase_from_paths(connection, name)
    drop_learned(connection)
    increment(connection, "removals")


def remove_faces(connection: Connection, faces: list[int]) -> None:
    connection.executemany("DELETE FROM faces WHERE id = ?", [(face,) for face in faces])
    drop_learned(connection)


def _erase_from_paths(connection: Connection, name: str) -> None:
    """Other people's photos may be called "Ada and Bob.jpg"."""
    words = "[ _.-]?".join(map(re.escape, name.split()))
    mention = re.compile(rf"(?<![^\W_]){words}(?![^\W_])", re.IGNORECASE)
    for face, source in connection.execute("SELECT id, source FROM faces").fetchall():
        erased, found = mention.subn("...", unicodedata.normalize("NFC", source))
        if found:
            connection.execute("UPDATE faces SET source = ? WHERE id = ?", (erased, face))
    for scan, path in connection.execute("SELECT id, path FROM scans").fetchall():
        if mention.search(unicodedata.normalize("NFC", path.decode("utf-8", "replace"))):
            connection.execute("DELETE FROM scans WHERE id = ?", (scan,))
