import os
import random
import re
import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from unittest.mock import Mock, patch

import pytest
from helpers import COMMAND, names, run

import facehull
from benchmarks.kills import kill_add_and_check, kill_index_and_check
from facehull import Gallery
from facehull.store import database
from facehull.store.database import Database

pytestmark = pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals, limits and permissions")


def test_a_kill_at_any_moment_loses_nothing_acknowledged(tmp_path, orl):
    moments = random.Random(0)
    finished = [kill_add_and_check(tmp_path / "g.db", orl, moments.uniform(0, 0.25)) for _ in range(4)]
    assert finished == sorted(finished) and finished[-1] >= 4


def test_a_full_disk_loses_nothing(classic_gallery, orl):
    import resource

    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000,) * 2)

    done = run("add", *orl[9], "--name", "Ada", "--gallery", classic_gallery, code=2, preexec_fn=limit_files)
    assert "all that was saved before is intact" in done.stderr
    with Gallery(classic_gallery) as gallery:
        assert [(person.name, person.faces) for person in gallery.people()] == [
            (f"p{number}", 4) for number in range(8)
        ]
        assert names(gallery, orl[0][0]) == ["p0"] and gallery.add("Ada", orl[9]).enrolled


def test_four_writers_make_one_new_gallery(tmp_path, orl):
    path = tmp_path / "g.db"
    commands = [
        [*COMMAND, "add", *orl[number][:4], "--name", f"p{number}", "--gallery", path, "--engine", "classic"]
        for number in range(4)
    ]
    assert [writer.wait() for writer in [subprocess.Popen(command) for command in commands]] == [0] * 4
    assert path.stat().st_mode & 0o777 == 0o600
    with Gallery(path) as gallery:
        assert [person.faces for person in gallery.people()] == [4] * 4
        assert [names(gallery, photos[0]) for photos in orl[:4]] == [[f"p{number}"] for number in range(4)]


def test_a_removed_person_leaves_no_byte(any_gallery, tmp_path, orl):
    album = tmp_path / "album"
    album.mkdir()
    for name, photo in {"Quintessa on holiday.pgm": orl[9][5], "Bob.pgm": orl[10][0]}.items():
        (album / name).write_bytes(photo.read_bytes())
    with Gallery(any_gallery, method="vote") as gallery:
        gallery.add("Quintessa Zebulon", orl[9][:3])
        gallery.add("Xanthippe", orl[9][3:5])
        gallery.add("Bob", album / "Bob.pgm")
        gallery.merge("Xanthippe", "Quintessa Zebulon")
        facehull.group(album, gallery=gallery)
    with closing(sqlite3.connect(any_gallery)) as connection, Gallery(any_gallery) as bystander:
        theirs = "(SELECT face FROM guesses JOIN people ON id = person WHERE name LIKE 'Quin%' OR name LIKE 'Xan%')"
        queries = (
            f"SELECT descriptor, jpeg FROM samples JOIN crops ON sample = id WHERE face IN {theirs}",
            "SELECT vector, exemplars FROM means JOIN templates USING (person) JOIN people ON id = person"
            " WHERE name LIKE 'Quin%'",
            "SELECT array FROM learned WHERE name IN ('exemplars', 'centre')",
        )
        blobs = [blob for query in queries for row in connection.execute(query) for blob in row]
        traces = [blob[start : start + 24] for blob in blobs for start in (len(blob) - 60, len(blob) - 120)]
        traces = [trace for trace in traces if len(set(trace)) > 12]
        assert sum(trace in any_gallery.read_bytes() for trace in traces) > 0.8 * len(traces) > 10
        bystander.identify(orl[0][0])
        run("remove", "quintessa zebulon", "--gallery", any_gallery)
        stored = b"".join(path.read_bytes() for path in tmp_path.glob("*.db*"))
        assert not any(trace in stored for trace in traces) and not re.search(
            b"(?i)quintessa|zebulon|xanthippe", stored
        )
        assert names(bystander, orl[9][0]) == [None] and names(bystander, orl[10][0]) == ["Bob"]


def test_a_removal_on_a_nearly_full_disk_is_finished_by_the_next_command(classic_gallery):
    import resource

    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (classic_gallery.stat().st_size * 3 // 4,) * 2)

    with Gallery(classic_gallery) as gallery:
        crop = gallery.picture(gallery.faces("p7")[0].id)[-200:-150]
    assert "next command" in run("remove", "p7", "--gallery", classic_gallery, code=2, preexec_fn=limit_files).stderr
    assert "p7" not in run("list", "--gallery", classic_gallery).stdout
    assert [crop in path.read_bytes() for path in classic_gallery.parent.glob("*.db*")] == [False]


def test_killing_the_index_loses_nothing(classic_gallery, orl, tmp_path):
    moments, folder = random.Random(0), tmp_path / "photos"
    folder.mkdir()
    for number, photo in enumerate(photo for photos in orl[6:16] for photo in photos[:6]):
        shutil.copy(photo, folder / f"{number}.pgm")
    shutil.copy(classic_gallery, tmp_path / "calm.db")
    for _ in range(4):
        kill_index_and_check(classic_gallery, folder, moments.uniform(0, 0.3))
    with Gallery(classic_gallery) as killed, Gallery(tmp_path / "calm.db") as calm:
        assert killed.group(folder) == calm.group(folder)


@pytest.mark.parametrize("put", [shutil.copy, shutil.move])
def test_an_open_gallery_follows_a_backup_that_is_put_in_its_place(classic_gallery, orl, tmp_path, put):
    with Gallery(shutil.copy(classic_gallery, tmp_path / "other.db")) as other:
        other.remove("p0")
    with Gallery(classic_gallery) as gallery:
        gallery.remove("p1")
        assert names(gallery, orl[0][0]) == ["p0"]
        put(tmp_path / "other.db", classic_gallery)
        assert [names(gallery, orl[person][0]) for person in (0, 1)] == [[None], ["p1"]]


def test_readers_wait_neither_for_a_writer_nor_for_each_other(classic_gallery, orl, monkeypatch):
    monkeypatch.setattr(database, "LOCK_TIMEOUT", 0.0)
    with Gallery(classic_gallery) as gallery, ThreadPoolExecutor(1) as pool:
        gallery.rename("p0", "Ada")
        with database.Database(classic_gallery).writing() as writer:
            writer.execute("DELETE FROM crops")
            with gallery._database.reading():
                assert pool.submit(names, gallery, orl[0][0]).result(60) == ["Ada"]
            assert len(gallery.find("Ada")) == 4 and gallery.picture(1)


def test_no_socket_is_opened_once_the_models_are_on_disk(models, people_folder, tmp_path, orl):
    """OpenVINO's telemetry keeps quiet under CI, so that is unset. The hook reaches threads and child processes too."""
    (tmp_path / "sitecustomize.py").write_text(
        "import os, sys\n"
        "sys.addaudithook(lambda event, _: event.startswith('socket.') and os.write(2, f'AUDIT {event}\\n'.encode()))\n"
    )
    env = {"CI": None, "PYTHONPATH": tmp_path, "HOME": tmp_path, "FACEHULL_GALLERY": tmp_path / "g.db"}
    assert "AUDIT" not in run("add", people_folder / "p0", "--name", "Ada", env=env).stderr
    environment = {key: str(value) for key, value in (os.environ | env).items() if value}
    program = (
        "import facehull, socket, sys;"
        "print(facehull.Gallery().identify(sys.argv[1])[0].name, 'openvino_telemetry' in sys.modules);"
        "print('control', file=sys.stderr, flush=True); socket.socket()"
    )
    done = subprocess.run(
        [sys.executable, "-c", program, orl[0][5]], env=environment, capture_output=True, text=True, check=True
    )
    assert (done.stdout, done.stderr) == ("Ada False\n", "control\nAUDIT socket.__new__\n")


@pytest.mark.parametrize(("fraction", "age", "reads"), [(0, 1, 2), (0, 3, 1), (0.5, 0.05, 2), (0.5, 1, 1)])
def test_a_gallery_is_at_rest_once_another_change_would_get_another_time(classic_gallery, fraction, age, reads):
    os.utime(classic_gallery, (1e9, 1e9 + fraction))
    database, read = Database(classic_gallery), Mock()
    with patch("facehull.store.database.time", Mock(time=lambda: 1e9 + fraction + age)):
        for _ in range(2):
            database.unless_unchanged("anything", read)
    assert read.call_count == reads


@pytest.mark.parametrize("has_reader", [False, True])
def test_a_gallery_that_was_at_rest_shows_another_programs_change_at_once(classic_gallery, orl, has_reader):
    os.utime(classic_gallery, (1e9, 1e9))
    with Gallery(classic_gallery) as gallery, closing(sqlite3.connect(classic_gallery)) as reader:
        if has_reader:  # The change then stays in the log, and the gallery's own file is untouched.
            reader.execute("SELECT count(*) FROM sqlite_master").fetchall()
        assert names(gallery, orl[0][0]) == names(gallery, orl[0][0]) == ["p0"]
        run("rename", "p0", "Ada", "--gallery", classic_gallery)
        assert names(gallery, orl[0][0]) == ["Ada"]
