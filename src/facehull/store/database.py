"""The gallery's SQLite file: its transactions and its failures.

Nothing here needs NumPy, so that `facehull list` starts at once.
"""

import os
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, suppress
from pathlib import Path, PurePath
from typing import Any, TypeVar

import platformdirs

from facehull.errors import GalleryError, cause_of
from facehull.files import stamp_of
from facehull.store.migrations import MIGRATIONS
from facehull.store.roots import follow_gallery, moved_with_gallery
from facehull.store.schema import APPLICATION_ID, FORMAT_VERSION, Connection, create_tables, token
from facehull.store.settings import read_value, write_value

Value = TypeVar("Value")
LOCK_TIMEOUT = 120.0
BACKUP_MARK = "backup"
"""The key of a setting that a backup has until it is first written to."""
MOMENT = 0.1
"""How long a reader will wait to store what it has worked out."""
_COARSE_CLOCK, _FINE_CLOCK = 2.0, 0.1
"""Seconds within which two changes to a file may get the same time: if times are whole seconds, and if not."""
OLDEST_SQLITE = (3, 32)
_PRAGMAS = (
    "foreign_keys = ON",
    "secure_delete = ON",
    "synchronous = EXTRA",
    "trusted_schema = OFF",
    "wal_autocheckpoint = 0",
)
_LONG_LOG = 2**20
"""Bytes. A shorter one is left for the last connection to fold in as it closes, which keeps readers out meanwhile."""
_SIDE_FILES = ("-wal", "-shm", "-journal")
_REMEDIES = {
    sqlite3.SQLITE_FULL: "free some space and run the command again; all that was saved before is intact",
    sqlite3.SQLITE_IOERR: "check the disk and its free space; all that was saved before is intact",
    sqlite3.SQLITE_BUSY: "another program has held it for minutes; try again when that has finished",
    sqlite3.SQLITE_CORRUPT: "put a backup in its place with `facehull restore FILE`",
    sqlite3.SQLITE_ERROR: f"it is damaged, or this Python's SQLite {sqlite3.sqlite_version} lacks something",
}


def gallery_path(path: str | os.PathLike[str] | None) -> Path:
    chosen = path or os.environ.get("FACEHULL_GALLERY")
    return Path(chosen or platformdirs.user_data_path("facehull", appauthor=False) / "facehull.db").expanduser()


class Database:
    """Each call has a connection of its own. The file is made by the first write.

    So threads do not queue, and with SQLite's write-ahead log no reader waits for a writer. The last connection to
    close folds that log into the file, so a gallery at rest is one file, and a backup put in its place is simply what
    the next call opens.
    """

    def __init__(self, path: Path, *, in_memory: bool = False) -> None:
        if sqlite3.sqlite_version_info < OLDEST_SQLITE:
            raise GalleryError(
                f"this Python has SQLite {sqlite3.sqlite_version}, and facehull needs 3.{OLDEST_SQLITE[1]} or later;"
                " install a newer Python"
            )
        self.path, self.in_memory = path, in_memory
        self.written = False
        self._file = path.absolute()
        self._current = threading.local()
        self._memory = _connect(":memory:") if in_memory else None
        self._memory_stamp: str | None = None
        self._memory_address: str | None = None
        self._memory_lock = threading.RLock()
        self._closed = self._has_moved = False
        self._answers: dict[str, tuple[str | None, Any]] = {}

    @property
    def folder(self) -> bytes:
        return os.fsencode(os.path.abspath(self._file.parent))  # noqa: PTH100 - As the roots are spelled.

    @property
    def own_files(self) -> set[str]:
        return {f"{base}{ending}" for base in (self._file, self._file.resolve()) for ending in ("", *_SIDE_FILES)}

    @property
    def side_files(self) -> list[Path]:
        return [Path(f"{self._file.resolve()}{ending}") for ending in _SIDE_FILES]

    @property
    def identity(self) -> str | None:
        """By which it knows the sidecars that it wrote. Empty if it dates from an older format, and None in memory."""
        return None if self.in_memory else str((self.exists() and self.read(read_value, "identity")) or "")

    def exists(self) -> bool:
        """Raises if the file is there, but is no gallery that this release can read."""
        return bool(self._open_transaction()) or self.unless_unchanged("exists", self._exists)

    def _exists(self) -> bool:
        with self.translating_errors():
            if not (self.in_memory or self._file.exists()):
                return False
            with self._connected(LOCK_TIMEOUT) as connection:
                return bool(self._format_of(connection))

    def unless_unchanged(self, what: str, read: Callable[[], Value]) -> Value:
        """The last answer of `read` again, if the gallery has been at rest since."""
        stamp, known = self._stamp_at_rest(), self._answers.get(what)
        if stamp is None or known is None or known[0] != stamp:
            known = self._answers[what] = stamp, read()
        return known[1]

    def _stamp_at_rest(self) -> str | None:
        """While this stays the same, so does the gallery, and it costs far less than a connection. None if in doubt."""
        if self.in_memory or self._closed or self._open_transaction():
            return None
        try:
            log = self._log_size()
            stamp, changed = stamp_of(self._file), self._file.stat().st_mtime
        except OSError:
            return None
        is_settled = time.time() - changed > (_FINE_CLOCK if changed % 1 else _COARSE_CLOCK)
        return stamp if is_settled and not log else None

    def require(self) -> None:
        if not self.exists():
            raise self._missing()

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """A consistent view of the gallery."""
        if outer := self._open_transaction():
            yield outer
            return
        with self.translating_errors(), self._connected(LOCK_TIMEOUT) as connection:
            if not self._format_of(connection):
                raise self._missing()
            with self._transaction(connection, "BEGIN"):
                yield connection

    @contextmanager
    def kept_open(self) -> Iterator[None]:
        """The block's transactions share a connection, since opening one takes longer than a small transaction."""
        with ExitStack() as resources:
            if not hasattr(self._current, "idle"):
                self._current.idle, self._current.resources = [], resources
                resources.callback(delattr, self._current, "idle")
            yield

    def read(self, what: Callable[..., Value], *arguments: Any, **keywords: Any) -> Value:
        """Call a function of the store, which takes a connection first."""
        with self.reading() as connection:
            return what(connection, *arguments, **keywords)

    def writing(self) -> AbstractContextManager[Connection]:
        """All of the block's changes reach the disk, or none."""
        with self.translating_errors():
            if not self.in_memory and not self._file.exists():
                self._file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                self._file.touch(0o600)
            if self.is_read_only():
                raise GalleryError(f"{self.path} is read-only; to change it, copy it or allow writing to it")
        self.written = True
        return self.deriving(LOCK_TIMEOUT)

    def changing(self) -> AbstractContextManager[Connection]:
        """`writing`, for a gallery that must exist already."""
        self.require()
        return self.writing()

    @contextmanager
    def deriving(self, patience: float = MOMENT) -> Iterator[Connection]:
        """For storing what can be worked out again. It fails soon if another program is writing."""
        with self.translating_errors(), self._connected(patience) as connection:
            if not (self.in_memory or self._format_of(connection)):
                self._file.chmod(0o600)
            with suppress(sqlite3.OperationalError):  # Two first writers collide here, and one of them succeeds.
                if connection.execute("PRAGMA journal_mode").fetchone() == ("delete",) and self._format_of(connection):
                    connection.execute(f"DELETE FROM settings WHERE key = '{BACKUP_MARK}'")
                connection.execute("PRAGMA journal_mode = WAL")
            with self._transaction(connection, "BEGIN IMMEDIATE"):
                if not self._format_of(connection):
                    create_tables(connection)
                    write_value(connection, "identity", token())
                yield connection
                connection.execute("UPDATE settings SET value = value + 1 WHERE key = 'version'")
            if not self.in_memory and self._log_size() > _LONG_LOG:
                self._checkpoint(connection)

    def _log_size(self) -> int:
        stamp = stamp_of(f"{os.path.realpath(self._file) if self._file.is_symlink() else self._file}-wal")
        return int(stamp.split()[0]) if stamp else 0

    def _checkpoint(self, writer: Connection) -> None:
        """While holding the lock for writing. Up to SQLite 3.51.2, a checkpoint that begins just as another connection
        starts the log afresh can corrupt the file (the "WAL-reset bug")."""
        writer.execute("PRAGMA busy_timeout = 0")
        with (
            suppress(sqlite3.OperationalError),
            self._transaction(writer, "BEGIN IMMEDIATE"),
            self._borrowed() as other,
        ):
            other.execute("PRAGMA wal_checkpoint(PASSIVE)")

    def finish_erasing(self, patience: float = LOCK_TIMEOUT) -> None:
        """Rewrite the file if something was erased from it. Deleted rows are zeroed, but moved ones leave copies."""
        with self.translating_errors(), self._connected(patience) as connection:
            if due := read_value(connection, "scrub"):
                connection.execute("VACUUM")
                # This kind of checkpoint takes the lock for writing itself, given time to wait for it.
                connection.execute(f"PRAGMA busy_timeout = {round(1000 * max(patience, 1))}")
                if connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                    raise GalleryError(f"another program has kept {self.path} busy")
                connection.execute("DELETE FROM settings WHERE key = 'scrub' AND value = ?", (due,))

    def open(self) -> None:
        """Check the file, follow the roots that have moved with it, and finish an interrupted erasure."""
        self._drop_foreign_log()
        if not self.exists():
            return
        self._has_moved = bool(self.read(moved_with_gallery, self.folder))
        self.read(read_value, "version")  # Connecting follows them; in a copy, if the file is read-only.
        self._has_moved &= self.is_read_only()
        if not self.is_read_only():
            with suppress(GalleryError):
                self.finish_erasing(patience=0)

    def _drop_foreign_log(self) -> None:
        """A backup that was copied over a crashed gallery would be overwritten by that one's log."""
        with suppress(sqlite3.Error, OSError):
            if self._log_size():
                with closing(_connect(uri_of(self._file, "mode=ro&immutable=1"))) as without_log:
                    is_backup = read_value(without_log, BACKUP_MARK)
                for path in self.side_files if is_backup else ():
                    path.unlink(missing_ok=True)

    def close(self) -> None:
        with self._memory_lock:
            self._closed, self.written = True, False
            if self._memory is not None:
                self._memory.close()
                self._memory = None

    def _open_transaction(self) -> Connection | None:
        return getattr(self._current, "connection", None)

    @contextmanager
    def _transaction(self, connection: Connection, begin: str) -> Iterator[None]:
        connection.execute(begin)
        self._current.connection = connection
        try:
            yield
            connection.commit()
        finally:
            self._current.connection = None
            connection.rollback()

    @contextmanager
    def _connected(self, patience: float) -> Iterator[Connection]:
        """To the gallery in the present format, and with its roots where they are now."""
        if self._closed:
            raise GalleryError("this gallery has been closed; open it again")
        if not self.in_memory:
            with self._borrowed() as connection:
                is_old = self._format_of(connection) in MIGRATIONS or self._has_moved
                if not (is_old and self.is_read_only()):
                    if is_old:
                        self._migrate(connection)
                    connection.execute(f"PRAGMA busy_timeout = {round(1000 * patience)}")
                    yield connection
                    return
                self._migrate_in_memory(connection)
        with self._memory_lock:
            assert self._memory is not None
            yield self._memory

    @contextmanager
    def _borrowed(self) -> Iterator[Connection]:
        with self.kept_open():
            idle, resources = self._current.idle, self._current.resources
            connection = idle.pop() if idle else resources.enter_context(closing(_connect(self._address())))
            yield connection
            idle.append(connection)

    def _migrate(self, connection: Connection) -> None:
        with self._transaction(connection, "BEGIN IMMEDIATE"):
            if migrate := MIGRATIONS.get(self._format_of(connection)):
                migrate(connection)
            follow_gallery(connection, self.folder)

    def _migrate_in_memory(self, original: Connection) -> None:
        with self._memory_lock:
            if self._memory_stamp != (stamp := stamp_of(self._file)):
                self._memory_address = f"file:{token()}?mode=memory&cache=shared"
                self._memory = _connect(self._memory_address)
                original.backup(self._memory)
                self._migrate(self._memory)
                self._memory_stamp = stamp

    def _address(self) -> str:
        if not self._file.exists():
            raise self._missing()
        if self._file.is_dir():
            raise GalleryError(f"{self.path} is a folder; a gallery is one file, such as {self.path / 'people.db'}")
        if self._file.stat().st_size == 1:  # SQLite would take it for an empty database, and write over it.
            raise self._not_a_gallery()
        if not self.is_read_only():
            return uri_of(self._file, "mode=rw")
        # Unless a writer is at work, do without the side files, which cannot be made here.
        at_rest = not any(path.exists() for path in self.side_files)
        return uri_of(self._file, f"mode=ro&immutable={at_rest:d}")

    def is_read_only(self) -> bool:
        if self.in_memory:
            return False
        allowed = os.access(self._file, os.W_OK) and os.access(self._file.resolve().parent, os.W_OK)
        return not (allowed and self._file.stat().st_mode & 0o222)

    def _format_of(self, connection: Connection) -> int:
        """Zero for an empty file."""
        application, version, tables = connection.execute(
            "SELECT application_id, user_version, EXISTS (SELECT 1 FROM sqlite_master)"
            " FROM pragma_application_id, pragma_user_version"
        ).fetchone()
        if (application or version or tables) and application != APPLICATION_ID:
            raise self._not_a_gallery()
        if version > FORMAT_VERSION:
            raise GalleryError(f"{self.path} has the newer format {version}; upgrade facehull")
        return version

    def _missing(self) -> GalleryError:
        return GalleryError(
            f"there is no gallery at {self.path}; make one with `facehull index` or `facehull add`,"
            " or name another with --gallery"
        )

    def _not_a_gallery(self) -> GalleryError:
        return GalleryError(f"{self.path} is not a facehull gallery; name another file with --gallery")

    @contextmanager
    def translating_errors(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if code == sqlite3.SQLITE_NOTADB:
                raise self._not_a_gallery() from error
            remedy = _REMEDIES.get(code, "check the path and its permissions")
            raise GalleryError(f"cannot use the gallery {self.path} ({cause_of(error)}); {remedy}") from error


class Overlay(Database):
    """A gallery whose guesses are a copy in memory, so that they can be worked out again without changing the file.

    SQLite looks for a table in memory first, and then in the file that is attached.
    """

    def __init__(self, original: Database) -> None:
        super().__init__(original.path, in_memory=True)
        self._original, self._memory_lock = original, original._memory_lock
        assert self._memory is not None
        self._memory.execute("PRAGMA foreign_keys = OFF")
        with self.reading() as connection:
            for table in ("settings", "people", "guesses", "companions", "centres", "learned", "due"):
                query = "SELECT sql FROM file.sqlite_master WHERE tbl_name = ? AND sql NOTNULL ORDER BY type DESC"
                for (statement,) in connection.execute(query, (table,)).fetchall():
                    connection.execute(statement)
                connection.execute(f"INSERT INTO main.{table} SELECT * FROM file.{table}")

    def deriving(self, patience: float = MOMENT) -> Any:
        return self.reading()

    @contextmanager
    def _connected(self, patience: float) -> Iterator[Connection]:
        with super()._connected(patience) as connection:
            connection.execute("ATTACH ? AS file", (self._original._memory_address or self._original._address(),))
            try:
                yield connection
            finally:
                connection.execute("DETACH file")

    def _format_of(self, connection: Connection) -> int:
        return FORMAT_VERSION


def uri_of(path: PurePath, options: str) -> str:
    """SQLite takes no host in a URI, so that of a UNC path has to go into its path."""
    uri = path.as_uri()
    return f"{uri if uri.startswith('file:///') else uri.replace('file://', 'file:////', 1)}?{options}"


def _connect(address: str) -> Connection:
    connection = sqlite3.connect(address, LOCK_TIMEOUT, isolation_level=None, check_same_thread=False, uri=True)
    try:
        for pragma in _PRAGMAS:
            connection.execute(f"PRAGMA {pragma}")
    except sqlite3.Error:
        connection.close()
        raise
    return connection
