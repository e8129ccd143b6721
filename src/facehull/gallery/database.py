"""The gallery's SQLite file: its format, its transactions and its failures.

Nothing here needs NumPy, so that `facehull list` starts at once.
"""

import os
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import platformdirs

from facehull.errors import GalleryError, cause_of
from facehull.files import replacing

APPLICATION_ID = 0x46484C4C
FORMAT_VERSION = 1
LOCK_TIMEOUT = 120.0
Connection = sqlite3.Connection

_SCHEMA = """
CREATE TABLE settings (key TEXT PRIMARY KEY, value NOT NULL) WITHOUT ROWID;
CREATE TABLE people (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL, key TEXT NOT NULL UNIQUE);
CREATE TABLE faces (
    id INTEGER PRIMARY KEY AUTOINCREMENT, person INTEGER NOT NULL REFERENCES people ON DELETE CASCADE,
    source TEXT NOT NULL, digest TEXT NOT NULL, time REAL, set_aside TEXT, confirmed INTEGER NOT NULL DEFAULT 0);
CREATE INDEX faces_of_person ON faces (person, digest, set_aside);
CREATE TABLE refusals (
    id INTEGER PRIMARY KEY AUTOINCREMENT, person INTEGER NOT NULL REFERENCES people ON DELETE CASCADE);
CREATE TABLE merges (
    id INTEGER PRIMARY KEY AUTOINCREMENT, person INTEGER NOT NULL REFERENCES people ON DELETE CASCADE,
    name TEXT NOT NULL, key TEXT NOT NULL, moved TEXT NOT NULL);
CREATE TABLE face_data (
    id INTEGER PRIMARY KEY REFERENCES faces ON DELETE CASCADE,
    descriptor BLOB NOT NULL, geometry BLOB NOT NULL, jpeg BLOB NOT NULL);
CREATE TABLE refusal_data (
    id INTEGER PRIMARY KEY REFERENCES refusals ON DELETE CASCADE,
    descriptor BLOB NOT NULL, geometry BLOB NOT NULL, jpeg BLOB NOT NULL);
CREATE TABLE scans (
    id INTEGER PRIMARY KEY, path BLOB NOT NULL UNIQUE, stamp TEXT NOT NULL, kind TEXT NOT NULL,
    width INTEGER, height INTEGER, error TEXT);
CREATE TABLE scanned_faces (
    id INTEGER PRIMARY KEY AUTOINCREMENT, scan INTEGER NOT NULL REFERENCES scans ON DELETE CASCADE,
    face TEXT NOT NULL, thrown_out INTEGER NOT NULL DEFAULT 0, descriptors BLOB NOT NULL);
CREATE INDEX faces_of_scan ON scanned_faces (scan);
CREATE TABLE scanned_crops (
    id INTEGER PRIMARY KEY REFERENCES scanned_faces ON DELETE CASCADE, geometry BLOB NOT NULL, jpeg BLOB NOT NULL);
CREATE TABLE means (person INTEGER PRIMARY KEY REFERENCES people ON DELETE CASCADE, vector BLOB NOT NULL);
CREATE TABLE templates (
    person INTEGER PRIMARY KEY REFERENCES people ON DELETE CASCADE, shown BLOB NOT NULL, exemplars BLOB NOT NULL);
CREATE TABLE learned (
    part TEXT NOT NULL, name TEXT NOT NULL, revision INTEGER NOT NULL, array BLOB NOT NULL, PRIMARY KEY (part, name));
INSERT INTO settings VALUES ('revision', 0), ('removals', 0)
"""


def gallery_path(path: str | os.PathLike[str] | None) -> Path:
    chosen = path or os.environ.get("FACEHULL_GALLERY")
    return (
        Path(chosen).expanduser()
        if chosen
        else platformdirs.user_data_path("facehull", appauthor=False) / "facehull.db"
    )


class Database:
    """One connection, which threads take in turn. The file is made by the first write.

    The journal is SQLite's default, which is deleted at each commit: a write-ahead log would keep removed people's
    bytes for as long as any other process had the gallery open.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self._file = path.absolute()
        self._connection: Connection | None = None
        self._lock = threading.RLock()
        self._closed = False

    def exists(self) -> bool:
        """Raises if the file is there, but is no gallery that this release can read."""
        with self._lock, self._translating_errors():
            return (self._connection is not None or self._file.exists()) and self._has_schema(self._connect())

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """A consistent view of the gallery."""
        with self._lock, self._translating_errors():
            if self._connection is not None and self._connection.in_transaction:
                yield self._connection
                return
            if not self.exists():
                raise GalleryError(
                    f"there is no gallery at {self.path}; make one with `facehull add`, or name another with --gallery"
                )
            with self._transaction("BEGIN") as connection:
                yield connection

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """All of the block's changes reach the disk, or none."""
        with self._lock, self._translating_errors():
            if self._connection is None and not self._file.exists():
                self._file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                self._file.touch(0o600)
            with self._transaction("BEGIN IMMEDIATE") as connection:
                if not self._has_schema(connection):
                    self._file.chmod(0o600)
                    for statement in _SCHEMA.split(";"):
                        connection.execute(statement)
                    connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
                    connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
                yield connection

    @contextmanager
    def changing(self) -> Iterator[Connection]:
        """`writing`, for a gallery that must exist already."""
        with self.reading():
            pass
        with self.writing() as connection:
            yield connection

    def scrub(self) -> None:
        """Rewrite the file. Deleted rows are zeroed anyway, but moving a row within a page can leave a copy behind."""
        with self._lock, self._translating_errors():
            self._connect().execute("VACUUM")

    def backup(self, target: Path) -> None:
        if target.exists():
            raise GalleryError(f"{target} already exists; choose a new name for the backup")
        with self.reading() as connection, replacing(target) as draft, closing(sqlite3.connect(draft)) as copy:
            connection.backup(copy)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            if self._connection is not None:
                self._connection.close()
                self._connection = None

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[Connection]:
        connection = self._connect()
        connection.execute(begin)
        try:
            yield connection
            connection.commit()
        finally:
            connection.rollback()

    def _connect(self) -> Connection:
        if self._closed:
            raise GalleryError("this gallery has been closed; open it again")
        if self._connection is None:
            if self._file.is_dir():
                raise GalleryError(f"{self.path} is a folder; a gallery is one file, such as {self.path / 'people.db'}")
            # SQLite takes a file of one byte for an empty database, and would write over it.
            if self._file.stat().st_size == 1:
                raise self._not_a_gallery()
            connection = sqlite3.connect(self._file, LOCK_TIMEOUT, isolation_level=None, check_same_thread=False)
            for pragma in ("foreign_keys = ON", "secure_delete = ON", "synchronous = EXTRA", "trusted_schema = OFF"):
                connection.execute(f"PRAGMA {pragma}")
            self._connection = connection
        return self._connection

    def _has_schema(self, connection: Connection) -> bool:
        application, version, tables = connection.execute(
            "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master)"
            " FROM pragma_application_id, pragma_user_version"
        ).fetchone()
        if not (application or version or tables):
            return False
        if application != APPLICATION_ID:
            raise self._not_a_gallery()
        if version > FORMAT_VERSION:
            raise GalleryError(
                f"{self.path} has format {version}, newer than this facehull's {FORMAT_VERSION}; upgrade facehull"
            )
        return True

    def _not_a_gallery(self) -> GalleryError:
        return GalleryError(f"{self.path} is not a facehull gallery; name another file with --gallery")

    @contextmanager
    def _translating_errors(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if code == sqlite3.SQLITE_NOTADB:
                raise self._not_a_gallery() from error
            remedy = {
                sqlite3.SQLITE_FULL: "free some space and run the command again; all that was saved before is intact",
                sqlite3.SQLITE_IOERR: "check the disk and its free space; all that was saved before is intact",
                sqlite3.SQLITE_BUSY: "another program has held it for minutes; try again when that has finished",
                sqlite3.SQLITE_CORRUPT: "restore it from a backup",
            }.get(code, "check the path and its permissions")
            raise GalleryError(f"cannot use the gallery {self.path} ({cause_of(error)}); {remedy}") from error


def read_counter(connection: Connection, key: str) -> int:
    return connection.execute("SELECT value FROM settings WHERE key = ?", (key,)).fetchone()[0]


def increment(connection: Connection, key: str) -> None:
    connection.execute("UPDATE settings SET value = value + 1 WHERE key = ?", (key,))


def drop_learned(connection: Connection) -> None:
    """Drop what was learned from everyone together, as it holds traces of each."""
    increment(connection, "revision")
    connection.execute("DELETE FROM learned")
