"""Making a backup, and putting one back. Neither takes a damaged file for a sound one."""

import sqlite3
from contextlib import closing, suppress
from itertools import count
from pathlib import Path

from facehull.errors import GalleryError
from facehull.files import replacing
from facehull.store.database import BACKUP_MARK, LOCK_TIMEOUT, Database, uri_of
from facehull.store.schema import APPLICATION_ID, FORMAT_VERSION, Connection
from facehull.store.settings import write_value

_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def back_up(database: Database, target: Path) -> None:
    if target.exists():
        raise GalleryError(f"{target} already exists; choose a new name for the backup")
    with database.reading() as connection, replacing(target) as draft, closing(sqlite3.connect(draft)) as copy:
        connection.backup(copy)
        if not _is_sound(copy):
            raise GalleryError(
                f"{database.path} is damaged, so no backup was made; put an earlier one back with `facehull restore`"
            )
        copy.execute("PRAGMA journal_mode = DELETE")
        write_value(copy, BACKUP_MARK, 1)
        copy.commit()


def restore(backup: Path, database: Database) -> Path | None:
    """Gives where the file that was there has gone, if it was too damaged to be written over."""
    gallery, aside = database.path.absolute(), None
    if not backup.is_file():
        raise GalleryError(f"there is no backup at {backup}")
    if gallery.exists() and (gallery.is_dir() or gallery.samefile(backup)):
        raise GalleryError(
            f"{database.path} is a folder or the backup itself; name the gallery to replace with --gallery"
        )
    with database.translating_errors(), closing(_opened(backup)) as source:
        _check(source, backup)
        if gallery.exists() and not _can_be_written_over(gallery):
            names = (gallery.with_name(f"{gallery.name}.damaged{f'-{n}' * (n > 1)}") for n in count(1))
            aside = next(path for path in names if not path.exists())
            gallery.resolve().rename(aside)
        if not gallery.exists():
            for path in database.side_files:
                path.unlink(missing_ok=True)
            gallery.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            gallery.touch(0o600)
        _copy(source, gallery)
    database.open()
    return aside


def _opened(backup: Path) -> Connection:
    """It may lie on a disk that cannot be written to. One that was copied by hand may have its log with it."""
    has_log = Path(f"{backup}-wal").exists()
    return sqlite3.connect(uri_of(backup.absolute(), f"mode=ro&immutable={not has_log:d}"), uri=True)


def _check(source: Connection, backup: Path) -> None:
    with suppress(sqlite3.DatabaseError):
        kind, version = source.execute("SELECT * FROM pragma_application_id, pragma_user_version").fetchone()
        if kind == APPLICATION_ID and version > FORMAT_VERSION:
            raise GalleryError(f"{backup} has the newer format {version}; upgrade facehull")
        if kind == APPLICATION_ID and _is_sound(source):
            return
    raise GalleryError(f"{backup} is damaged, or is not a facehull gallery; nothing was changed")


def _can_be_written_over(gallery: Path) -> bool:
    """What SQLite cannot make out as a gallery may be any file, so it is kept."""
    try:
        with closing(sqlite3.connect(gallery, LOCK_TIMEOUT)) as connection:
            connection.execute("SELECT count(*) FROM sqlite_master")
            return connection.execute("PRAGMA application_id").fetchone() == (APPLICATION_ID,)
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode & 0xFF not in _DAMAGE:
            raise
        return False


def _copy(source: Connection, gallery: Path) -> None:
    """In one transaction, under SQLite's own locks and through its log. With a backup's mark, it would disown that."""
    with (
        closing(sqlite3.connect("", isolation_level=None)) as unmarked,
        closing(sqlite3.connect(gallery, LOCK_TIMEOUT, isolation_level=None)) as target,
    ):
        source.backup(unmarked)
        unmarked.execute("DELETE FROM settings WHERE key = ?", (BACKUP_MARK,))
        target.execute("PRAGMA wal_autocheckpoint = 0")
        unmarked.backup(target)
        target.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def _is_sound(connection: Connection) -> bool:
    with suppress(sqlite3.DatabaseError):
        return connection.execute("PRAGMA integrity_check(1)").fetchone() == ("ok",)
    return False
