"""Roots, which are the folders that the library follows; what is excluded from them; and moving one as a whole."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from facehull.files import stamp_of
from facehull.store.files import is_within, span_below
from facehull.store.schema import Connection

_FILES_TRIED = 50
_AT_OR_BELOW = "(path = ?1 OR (path > ?2 AND path < ?3))"


class Root(NamedTuple):
    path: bytes
    relative: bytes | None = None
    """The way to it from the gallery's folder."""
    mark: str | None = None
    """What shows its disk to be there; None until it has been indexed to the end."""
    is_given: bool = True
    """By the user. The others are further disks that were found within those."""


class Exclusion(NamedTuple):
    path: bytes
    pattern: str = ""
    """For the paths below that folder. Without one, the path itself is excluded."""


def read_roots(connection: Connection) -> dict[bytes, Root]:
    """Each before those within it."""
    return {row[0]: Root(*row) for row in connection.execute("SELECT * FROM roots ORDER BY path")}


def given_roots(connection: Connection) -> list[bytes]:
    return [root.path for root in read_roots(connection).values() if root.is_given]


def put_roots(connection: Connection, roots: Iterable[Root]) -> None:
    connection.executemany("INSERT OR REPLACE INTO roots VALUES (?, ?, ?, ?)", roots)


def drop_roots(connection: Connection, folders: Iterable[bytes]) -> None:
    """And those within them."""
    spans = [(folder, *span_below(folder)) for folder in folders]
    connection.executemany(f"DELETE FROM roots WHERE {_AT_OR_BELOW}", spans)


def read_exclusions(connection: Connection) -> list[Exclusion]:
    return [Exclusion(*row) for row in connection.execute("SELECT path, pattern FROM exclusions ORDER BY rowid")]


def add_exclusions(connection: Connection, exclusions: Iterable[Exclusion]) -> None:
    connection.executemany("INSERT OR IGNORE INTO exclusions VALUES (?, ?)", exclusions)


def drop_exclusions(connection: Connection, exclusions: Iterable[Exclusion]) -> None:
    connection.executemany("DELETE FROM exclusions WHERE path = ? AND pattern = ?", exclusions)


def way_to(root: bytes, gallery_folder: bytes) -> bytes | None:
    with suppress(ValueError):  # It is on another drive.
        return os.path.relpath(root, gallery_folder)
    return None


def stamps_within(connection: Connection, root: bytes, is_offline: bool | None = None) -> Iterator[tuple[bytes, str]]:
    """Of its photos and clips, or of those that are or are not offline."""
    query = "SELECT path, stamp FROM locations WHERE path > ? AND path < ? AND +file NOTNULL"
    return connection.execute(f"{query} AND coalesce(is_offline = ?, 1)", (*span_below(root), is_offline))


def is_still(path: bytes, stamp: str) -> bool:
    """Whether a file of that size is there. Copying keeps nothing else of a stamp."""
    return (stamp_of(path) or "").split()[:1] == stamp.split()[:1]


def share_found_at(connection: Connection, root: bytes, folder: bytes) -> float:
    """How many of a root's files lie in the same places within that other folder, by a sample."""
    known = list(stamps_within(connection, root))
    sample = known[:: len(known) // _FILES_TRIED + 1]
    return sum(is_still(folder + path[len(root) :], stamp) for path, stamp in sample) / max(len(sample), 1)


def move_root(connection: Connection, root: bytes, to: bytes) -> None:
    """With all the paths, roots and exclusions within it."""
    (start, end), (new_start, _) = span_below(root), span_below(to)
    moved = "CASE path WHEN ?1 THEN ?4 ELSE CAST(?5 || substr(path, length(?2) + 1) AS BLOB) END"
    for table in ("locations", "roots", "exclusions"):
        statement = f"UPDATE OR REPLACE {table} SET path = {moved} WHERE {_AT_OR_BELOW}"
        connection.execute(statement, (root, start, end, to, new_start))


def moved_with_gallery(connection: Connection, gallery_folder: bytes) -> dict[bytes, bytes]:
    """The roots that have kept their place beside a gallery that has moved, each with where it is now."""
    roots, moved = read_roots(connection), dict[bytes, bytes]()
    for root in roots.values():
        now = os.path.normpath(os.path.join(gallery_folder, root.relative or root.path))  # noqa: PTH118
        is_settled = now in roots or any(is_within(root.path, outer) for outer in moved)
        if is_settled or not os.path.isdir(now) or os.path.realpath(now) == os.path.realpath(root.path):  # noqa: PTH112
            continue
        if share_found_at(connection, root.path, now) > 0.5:
            moved[root.path] = now
    return moved


def follow_gallery(connection: Connection, gallery_folder: bytes) -> None:
    for root, now in moved_with_gallery(connection, gallery_folder).items():
        move_root(connection, root, now)
    unplaced = [root for root in read_roots(connection).values() if root.relative is None]
    put_roots(connection, (root._replace(relative=way_to(root.path, gallery_folder)) for root in unplaced))
