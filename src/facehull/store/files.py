"""Files, known by their hash; the locations that hold them; and the folders that were given to `index`."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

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
    """The stamp of its sidecar, or "" for none, when its face tags were last read."""


@dataclass(frozen=True)
class Content:
    """What is known of a file before it is searched."""

    digest: bytes | None
    bytes: int | None = None
    taken: str | None = None
    dated: bool = False
    """Whether `taken` is from the file's own metadata, and not only its last change."""


class File(NamedTuple):
    id: int
    digest: bytes | None
    searched: str | None
    kind: str | None
    """"photo" or "video". None if all its faces were erased, and only the hash is kept."""
    width: int | None
    height: int | None
    taken: str | None
    dated: bool
    error: str | None
    miniature: bytes | None

    @property
    def size(self) -> tuple[int, int] | None:
        return (self.width, self.height) if self.width and self.height else None


_FILES = f"SELECT files.{', '.join(File._fields)} FROM files"
_LOCATIONS = "SELECT path, stamp, file, searched, tags_read FROM locations LEFT JOIN files ON files.id = file"


def source_text(source: bytes | str | None) -> str:
    return storable(os.fsdecode(source or ""))


def span_below(folder: bytes | None) -> tuple[bytes, bytes]:
    """The paths in a folder, or all, are those between these two."""
    if folder is None:
        return b"", b"\xff\xff"
    start = folder.rstrip(_SEPARATOR)
    return start + _SEPARATOR, start + bytes([_SEPARATOR[0] + 1])


def read_files(connection: Connection, files: Iterable[int]) -> dict[int, File]:
    return {row[0]: File(*row) for row in connection.execute(f"{_FILES} WHERE id {AMONG}", (among(files),))}


def sources_of(connection: Connection, files: Iterable[int], folder: bytes | None) -> dict[int, str]:
    """A path of each file within that folder. With none: any, or else where it came from or last was."""
    rows = connection.execute(
        "SELECT id, coalesce(iif(? ISNULL, source, NULL), (SELECT min(path) FROM locations WHERE file = files.id"
        f" AND path > ? AND path < ?)) FROM files WHERE id {AMONG}",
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


def photos_with_faces(connection: Connection, files: Iterable[int]) -> dict[int, tuple[int, int]]:
    """Those of these files, with their sizes."""
    query = f"SELECT id, width, height FROM files WHERE id {AMONG} AND kind = 'photo' AND width"
    rows = connection.execute(f"{query} AND EXISTS (SELECT 1 FROM faces WHERE file = files.id)", (among(files),))
    return {file: (width, height) for file, width, height in rows}


def ensure_file(connection: Connection, content: Content, source: str) -> int:
    """The file's number. Until it has a location, `source` says where it came from."""
    found = find_file(connection, content.digest)
    file = found.id if found else insert(connection, "files", id=None)
    write_content(connection, file, content)
    if not is_located(connection, file):
        write_columns(connection, file, source=storable(source))
    return file


def write_content(connection: Connection, file: int, content: Content) -> None:
    """A copy's time of change does not replace the first one's."""
    connection.execute(
        "UPDATE files SET digest = ?, bytes = ?, taken = coalesce(taken, ?), dated = ? WHERE id = ?",
        (content.digest, content.bytes, content.taken, content.dated, file),
    )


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
    restamp = "UPDATE locations SET stamp = ? WHERE path = ? AND file IS ?"
    if not connection.execute(restamp, (stamp, path, file)).rowcount:
        drop_locations(connection, [path])
        connection.execute("INSERT INTO locations (path, stamp, file) VALUES (?, ?, ?)", (path, stamp, file))
        connection.execute("UPDATE files SET source = NULL WHERE id = ?", (file,))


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


def read_folders(connection: Connection) -> list[bytes]:
    return [row[0] for row in connection.execute("SELECT path FROM folders")]


def add_folders(connection: Connection, folders: Iterable[bytes]) -> None:
    connection.executemany("INSERT OR IGNORE INTO folders VALUES (?)", zip(folders, strict=True))


def drop_folders(connection: Connection, folders: Iterable[bytes]) -> None:
    """And those within them."""
    query = "DELETE FROM folders WHERE path = ? OR (path > ? AND path < ?)"
    connection.executemany(query, [(folder, *span_below(folder)) for folder in folders])
