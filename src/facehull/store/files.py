"""Files, known by their hash, and the locations that hold them."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from facehull.files import UNVERIFIED
from facehull.media.times import Dating
from facehull.names import storable
from facehull.store.schema import AMONG, Connection, among, column, insert

_SEPARATOR = os.sep.encode()


class Location(NamedTuple):
    stamp: str
    file: int | None
    """None for what is no photo or clip."""
    searched: str | None
    """"faces", or "crop" if it was taken for an aligned face; None if some of its faces are not stored."""
    tags_read: str | None
    """The stamp of its sidecars, or "" for none, when other programs' notes on it were last read."""
    is_trusted: bool = False
    """Its stamp has changed along with many others, and its content was not looked at."""
    is_offline: bool = False

    @property
    def proof(self) -> str:
        """The stamp for `check_as_indexed`."""
        return self.stamp + UNVERIFIED * self.is_trusted


@dataclass(frozen=True)
class Content:
    """What is known of a file before it is searched."""

    digest: bytes | None
    bytes: int | None = None
    taken: str | None = None
    dated: Dating = Dating.LAST_CHANGE


class File(NamedTuple):
    id: int
    digest: bytes | None
    searched: str | None
    kind: str | None
    """"photo" or "video". None if all its faces were erased, and only the hash is kept."""
    width: int | None
    height: int | None
    taken: str | None
    dated: Dating | None
    """None until its time has been read."""
    error: str | None
    miniature: bytes | None
    erased: bool
    """Someone was erased from it, so it gets no faces but those that it still has."""

    @property
    def size(self) -> tuple[int, int] | None:
        return (self.width, self.height) if self.width and self.height else None


_FILES = f"SELECT files.{', '.join(File._fields)} FROM files"
_LOCATIONS = f"SELECT path, {', '.join(Location._fields)} FROM locations LEFT JOIN files ON files.id = file"


def source_text(source: bytes | str | None) -> str:
    return storable(os.fsdecode(source or ""))


def span_below(folder: bytes | None) -> tuple[bytes, bytes]:
    """The paths in a folder, or all, are those between these two."""
    if folder is None:
        return b"", b"\xff\xff"
    start = folder.rstrip(_SEPARATOR)
    return start + _SEPARATOR, start + bytes([_SEPARATOR[0] + 1])


def is_within(path: bytes, folder: bytes) -> bool:
    return path == folder or path.startswith(span_below(folder)[0])


def read_files(connection: Connection, files: Iterable[int]) -> dict[int, File]:
    return {row[0]: File(*row) for row in connection.execute(f"{_FILES} WHERE id {AMONG}", (among(files),))}


def sources_of(connection: Connection, files: Iterable[int], folder: bytes | None) -> dict[int, str]:
    """A path of each file within that folder. With none: any, or else where it came from or last was."""
    rows = connection.execute(
        "SELECT id, coalesce(iif(? ISNULL, source, NULL), (SELECT path FROM locations WHERE file = files.id"
        f" AND path > ? AND path < ? ORDER BY is_offline, path)) FROM files WHERE id {AMONG}",
        (folder, *span_below(folder), among(files)),
    )
    return {file: os.fsdecode(source or "") for file, source in rows}


def find_file(connection: Connection, digest: bytes | None) -> File | None:
    row = connection.execute(f"{_FILES} WHERE digest = ?", (digest,)).fetchone()
    return row and File(*row)


def files_toned(connection: Connection, tones: Iterable[int], most: int) -> list[File]:
    query = f"{_FILES} WHERE tone {AMONG} ORDER BY id DESC LIMIT ?"
    return [File(*row) for row in connection.execute(query, (among(tones), most))]


def photos_with_stem(connection: Connection, stem: bytes) -> list[File]:
    query = f"{_FILES} JOIN locations ON file = files.id WHERE path > ? AND path < ? AND kind = 'photo'"
    return [File(*row) for row in connection.execute(query, (stem + b".", stem + b"/"))]


def ensure_file(connection: Connection, content: Content, source: str) -> int:
    """The file's number. Until it has a location, `source` says where it came from."""
    found = find_file(connection, content.digest)
    file = found.id if found else insert(connection, "files", id=None)
    write_content(connection, file, content)
    if not is_located(connection, file):
        write_columns(connection, file, source=storable(source))
    return file


def write_content(connection: Connection, file: int, content: Content) -> None:
    write_columns(connection, file, digest=content.digest, bytes=content.bytes)
    offer_time(connection, file, content.taken, content.dated)


def offer_time(connection: Connection, file: int, taken: str | None, dated: Dating) -> None:
    """It is taken unless the file has a more trusted one. A copy's last change does not replace the first one's."""
    query = "UPDATE files SET taken = iif(?2 OR taken ISNULL, ?1, taken), dated = ?2 WHERE id = ?3"
    connection.execute(f"{query} AND coalesce(dated, 0) <= ?2", (taken, dated, file))


def write_columns(connection: Connection, file: int, **values: object) -> None:
    marks = ", ".join(f"{name} = ?" for name in values)
    connection.execute(f"UPDATE files SET {marks} WHERE id = ?", (*values.values(), file))


def mark_all_unsearched(connection: Connection) -> None:
    """Except files from which someone was erased."""
    connection.execute("UPDATE files SET searched = NULL WHERE NOT erased")


def read_locations(connection: Connection, roots: Iterable[bytes] | None) -> dict[bytes, Location]:
    """Those at or below the `roots`, or all."""
    if roots is None:
        return {row[0]: Location._make(row[1:]) for row in connection.execute(_LOCATIONS)}
    query = f"{_LOCATIONS} WHERE path = ? UNION ALL {_LOCATIONS} WHERE path > ? AND path < ?"
    rows = (row for root in roots for row in connection.execute(query, (root, *span_below(root))))
    return {row[0]: Location._make(row[1:]) for row in rows}


def locations_stamped(connection: Connection, stamp: str) -> dict[bytes, Location]:
    return {row[0]: Location._make(row[1:]) for row in connection.execute(f"{_LOCATIONS} WHERE stamp = ?", (stamp,))}


def locations_of(connection: Connection, files: Iterable[int]) -> dict[bytes, Location]:
    rows = connection.execute(f"{_LOCATIONS} WHERE file {AMONG}", (among(files),))
    return {row[0]: Location._make(row[1:]) for row in rows}


def is_located(connection: Connection, file: int) -> bool:
    return bool(column(connection, "SELECT 1 FROM locations WHERE file = ? LIMIT 1", file))


def count_locations(connection: Connection, folder: bytes | None) -> int:
    return column(connection, "SELECT count(file) FROM locations WHERE path > ? AND path < ?", *span_below(folder))[0]


def put_location(connection: Connection, path: bytes, stamp: str, file: int | None) -> None:
    restamp = "UPDATE locations SET stamp = ?, is_trusted = 0 WHERE path = ? AND file IS ?"
    if not connection.execute(restamp, (stamp, path, file)).rowcount:
        drop_locations(connection, [path])
        connection.execute("INSERT INTO locations (path, stamp, file) VALUES (?, ?, ?)", (path, stamp, file))
        connection.execute("UPDATE files SET source = NULL WHERE id = ?", (file,))


def trust_stamps(connection: Connection, stamps: dict[bytes, str]) -> None:
    connection.executemany("UPDATE locations SET stamp = ?2, is_trusted = 1 WHERE path = ?1", stamps.items())


def mark_offline(connection: Connection, paths: Iterable[bytes], is_offline: bool) -> None:
    query = "UPDATE locations SET is_offline = ? WHERE path = ?"
    connection.executemany(query, ((is_offline, path) for path in paths))


def mark_tags_read(connection: Connection, stamps: dict[bytes, str]) -> None:
    connection.executemany("UPDATE locations SET tags_read = ?2 WHERE path = ?1", stamps.items())


def drop_locations(connection: Connection, paths: Iterable[bytes]) -> None:
    """Their files wait in `departed`, since they may yet turn up elsewhere."""
    for path in paths:
        held = column(connection, "SELECT file FROM locations WHERE path = ? AND file NOTNULL", path)
        connection.execute("DELETE FROM locations WHERE path = ?", (path,))
        for file in held:
            connection.execute("INSERT OR IGNORE INTO departed VALUES (?)", (file,))
            if not is_located(connection, file):
                write_columns(connection, file, source=source_text(path))


def departed_files(connection: Connection) -> set[int]:
    """Those that have lost a location since the last sweep."""
    return set(column(connection, "SELECT file FROM departed"))


def errors_by_path(connection: Connection) -> list[tuple[bytes, str]]:
    """Of the clips that could not be read to their end."""
    query = "SELECT path, error FROM files CROSS JOIN locations ON file = id WHERE error IS NOT NULL"
    return connection.execute(query).fetchall()
