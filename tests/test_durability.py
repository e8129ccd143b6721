import os
import random
import re
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from helpers import COMMAND, names, run

import facehull
from benchmarks.kills import kill_add_and_check
from facehull import Gallery

pytestmark = pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals, limits and permissions")


def test_a_kill_at_any_moment_loses_nothing_acknowledged(tmp_path, orl):
    moments = random.Random(0)
    finished = [kill_add_and_check(tmp_path / "g.db", orl, moments.uniform(0, 0.25)) for _ in range(4)]
    assert finished == sorted(finished) and finished[-1] >= 4


def test_a_full_disk_loses_nothing(classic_gallery, orl):
    import resource

    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (classic_gallery.stat().st_size + 8192,) * 2)

    with closing(sqlite3.connect(classic_gallery)) as connection:
        connection.execute("VACUUM")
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
    for name, photo in {"holiday.pgm": orl[9][5], "Quintessa_Zebulon and Bob.pgm": orl[10][0]}.items():
        (album / name).write_bytes(photo.read_bytes())
    with Gallery(any_gallery, method="vote") as gallery:
        gallery.add("Quintessa Zebulon", orl[9][:3])
        gallery.add("Xanthippe", orl[9][3:5])
        gallery.add("Bob", album / "Quintessa_Zebulon and Bob.pgm")
        gallery.merge("Xanthippe", "Quintessa Zebulon")
        facehull.group(album, gallery=gallery)
    with closing(sqlite3.connect(any_gallery)) as connection, Gallery(any_gallery) as bystander:
        person = connection.execute("SELECT id FROM people WHERE name LIKE 'Quin%'").fetchone()[0]
        queries = (
            f"SELECT descriptor, jpeg FROM face_data JOIN faces USING (id) WHERE person = {person}",
            f"SELECT vector, exemplars FROM means JOIN templates USING (person) WHERE person = {person}",
            "SELECT descriptors, jpeg FROM scanned_faces JOIN scanned_crops USING (id) WHERE id = 1",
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
