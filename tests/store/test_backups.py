"""Backups that are sound, putting them back, and SQLite's own limits."""

import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path, PureWindowsPath
from unittest.mock import patch

import pytest
from helpers import names, run

import facehull
from benchmarks.kills import check_integrity
from facehull import Gallery
from facehull.store import backups, database
from facehull.store.database import Database


@pytest.fixture
def backup(classic_gallery, tmp_path):
    with Gallery(classic_gallery) as gallery:
        gallery.backup(tmp_path / "backup.db")
        gallery.remove("p0")
    return tmp_path / "backup.db"


def damage(path, table="crops"):
    with closing(sqlite3.connect(path)) as connection:
        (page,) = connection.execute("SELECT rootpage FROM sqlite_master WHERE name = ?", (table,)).fetchone()
    with path.open("r+b") as file:
        file.seek(4096 * (page - 1))
        file.write(b"\xff" * 4096)


def crash(path):
    """Leaves a log behind, as a full disk does."""
    program = (
        "import os, sqlite3, sys; connection = sqlite3.connect(sys.argv[1]);"
        "connection.execute('DELETE FROM crops'); connection.execute('DELETE FROM people');"
        "connection.commit(); os._exit(0)"
    )
    subprocess.run([sys.executable, "-c", program, path], check=True)
    assert Path(f"{path}-wal").stat().st_size


def is_whole(path):
    with Gallery(path) as gallery:
        assert len(gallery.people()) == 8 and gallery.picture(gallery.faces("p0")[0].id)
        gallery.rename("p1", "Bob")
    check_integrity(path)


def test_a_damaged_gallery_is_not_backed_up(classic_gallery, tmp_path):
    damage(classic_gallery)
    assert "is damaged" in run("backup", tmp_path / "b.db", "--gallery", classic_gallery, code=2).stderr
    assert list(tmp_path.iterdir()) == [classic_gallery]


ACCIDENTS = {
    "none": lambda path: None,
    "a log": crash,
    "pages": damage,
    "header": lambda path: (
        crash(path),
        path.write_bytes(b"holiday" * 999),
        Path(f"{path}-wal").write_bytes(b"x" * 99),
    ),
    "cut short": lambda path: os.truncate(path, 9000),
    "deleted": lambda path: (crash(path), path.unlink()),
}


@pytest.mark.parametrize("accident", ACCIDENTS)
def test_a_backup_is_restored_after_any_accident(classic_gallery, backup, tmp_path, accident):
    ACCIDENTS[accident](classic_gallery)
    before = backup.read_bytes()
    aside = facehull.restore(backup, classic_gallery)
    is_whole(classic_gallery)
    assert backup.read_bytes() == before and classic_gallery.stat().st_mode & 0o777 == 0o600
    assert accident != "header" or aside.read_bytes().startswith(b"holiday")


def test_an_open_gallery_follows_the_command(classic_gallery, backup, orl):
    with Gallery(classic_gallery) as gallery:
        assert names(gallery, orl[0][0]) == [None]
        assert "Restored" in run("restore", backup, "--gallery", classic_gallery).stderr
        assert names(gallery, orl[0][0]) == ["p0"]


@pytest.mark.parametrize("what", ["damaged", "a photo", "missing", "itself"])
def test_only_a_sound_backup_is_restored(classic_gallery, backup, orl, what):
    damage(backup)
    given = {"damaged": backup, "a photo": orl[0][0], "missing": backup.with_name("no.db"), "itself": classic_gallery}
    before = classic_gallery.read_bytes()
    with pytest.raises(facehull.GalleryError):
        facehull.restore(given[what], classic_gallery)
    assert classic_gallery.read_bytes() == before


def test_a_backup_that_is_copied_over_a_crashed_gallery_does_not_get_its_log(classic_gallery, backup):
    crash(classic_gallery)
    shutil.copy(backup, classic_gallery)
    is_whole(classic_gallery)


def test_a_backup_that_has_been_in_use_keeps_its_own_log(backup):
    with Gallery(backup) as gallery:
        gallery.rename("p0", "Ada")
    crash(backup)
    assert Gallery(backup).people() == []


def test_an_old_sqlite_is_named(tmp_path):
    old = patch.multiple(sqlite3, sqlite_version_info=(3, 31, 1), sqlite_version="3.31.1")
    with old, pytest.raises(facehull.GalleryError, match=r"SQLite 3\.31\.1, and facehull needs 3\.32"):
        Gallery(tmp_path / "g.db")


def test_a_unc_path_has_no_authority(classic_gallery):
    as_unc = PureWindowsPath(f"/{classic_gallery}")
    assert as_unc.drive.startswith("\\\\")
    with closing(sqlite3.connect(database.uri_of(as_unc, "mode=rw"), uri=True)) as connection:
        assert connection.execute("SELECT count(*) FROM people").fetchone() == (8,)


def test_no_other_connection_can_write_during_a_checkpoint(classic_gallery, monkeypatch):
    connect, could_write = database._connect, []

    def try_to_write(statement):
        if "wal_checkpoint" in statement:
            with closing(sqlite3.connect(classic_gallery, 0)) as other:
                try:
                    could_write.append(bool(other.execute("BEGIN IMMEDIATE")))
                except sqlite3.OperationalError:
                    could_write.append(False)

    def traced(address):
        connection = connect(address)
        assert connection.execute("PRAGMA wal_autocheckpoint").fetchone() == (0,)
        connection.set_trace_callback(try_to_write)
        return connection

    monkeypatch.setattr(database, "_connect", traced)
    with (store := Database(classic_gallery)).kept_open():
        for _ in range(5):
            with store.writing() as connection:
                connection.execute("INSERT OR REPLACE INTO settings VALUES ('filling', randomblob(2000000))")
        assert could_write == [False] * 5 and Path(f"{classic_gallery}-wal").stat().st_size < 5_000_000


def test_a_restored_gallery_never_has_the_mark_that_disowns_its_log(tmp_path, monkeypatch):
    """Not for a moment, since a kill may come at any."""
    with closing(sqlite3.connect(tmp_path / "backup.db")) as source, source:
        source.executescript("CREATE TABLE settings (key, value); INSERT INTO settings VALUES ('backup', 1)")
    statements, connect = [], sqlite3.connect

    def traced(path, *arguments, **options):
        connection = connect(path, *arguments, **options)
        connection.set_trace_callback(statements.append if path == tmp_path / "g.db" else None)
        return connection

    monkeypatch.setattr(sqlite3, "connect", traced)
    with closing(connect(tmp_path / "backup.db")) as source:
        backups._copy(source, tmp_path / "g.db")
    with closing(connect(tmp_path / "g.db")) as restored:
        assert restored.execute("SELECT * FROM settings").fetchall() == []
    assert statements and all(statement.startswith("PRAGMA") for statement in statements)
