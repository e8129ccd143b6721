"""Kill `add` and `index` at random moments, and check the gallery after each."""

import random
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from examples.orl_faces import orl_people
from facehull import Gallery

PHOTOS = 3
WRITER = """
import sys
from PIL import Image, ImageOps
from facehull import Gallery
path, photos = sys.argv[1], sys.argv[2:]
for number in range(len(Gallery(path).people()), 10**6):
    with Gallery(path, engine="classic") as gallery:
        lap, start = divmod(number * 3, len(photos))  # A face has one name, so each lap frames the photos anew.
        gallery.add(f"p{number}", [ImageOps.expand(Image.open(each), 9 * lap) for each in photos[start : start + 3]])
    print(number, flush=True)
"""
INDEXER = """
import sys
from facehull import Gallery
from facehull.library.intake import indexing
indexing._SAVE_EVERY = 0.02
Gallery(sys.argv[1], engine="classic").index(sys.argv[2], progress=lambda *_: print(flush=True))
"""


def kill_add_and_check(path, people, delay):
    """Kill a process that adds person after person, `delay` seconds after its first. Gives the number enrolled."""
    photos = [photo for each in people for photo in each[:PHOTOS]]
    with subprocess.Popen([sys.executable, "-c", WRITER, path, *photos], stdout=subprocess.PIPE, text=True) as writer:
        acknowledged = [writer.stdout.readline()]
        time.sleep(delay)
        writer.kill()
        acknowledged += writer.stdout.readlines()
    with Gallery(path, stranger_rate=1) as gallery:
        enrolled = {person.name: person.faces for person in gallery.people()}
        assert {f"p{int(line)}" for line in acknowledged if line.strip()} <= enrolled.keys(), (
            "an acknowledged person is lost"
        )
        assert all(faces == len(gallery.exemplars(name)) == PHOTOS for name, faces in enrolled.items()), (
            "someone is half made"
        )
        assert int(gallery.identify(photos[0])[0].name[1:]) % len(people) == 0
    check_integrity(path)
    return len(enrolled)


def kill_index_and_check(path, folder, delay):
    """Kill a process that indexes the folder, `delay` seconds after it has begun."""

    def faces():
        with Gallery(path, engine="classic") as gallery:
            gallery.create()
            files = gallery.group().files
            return {(file.source, seen.face.box): seen.id for file in files for seen in file.appearances}

    before = faces()
    with subprocess.Popen([sys.executable, "-c", INDEXER, path, folder], stdout=subprocess.PIPE) as writer:
        writer.stdout.readline()
        time.sleep(delay)
        writer.kill()
    assert before.items() <= faces().items(), "a face is lost, or has another number"
    check_integrity(path)


def check_integrity(path):
    with closing(sqlite3.connect(path)) as connection:
        assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert connection.execute("PRAGMA foreign_key_check").fetchall() == []


def main(kills=100):
    moments, people = random.Random(0), list(orl_people().values())
    for _ in range(kills // 5):
        with tempfile.TemporaryDirectory() as folder:
            for _ in range(5):
                kill_add_and_check(Path(folder, "added.db"), people, moments.uniform(0, 0.25))
                kill_index_and_check(Path(folder, "indexed.db"), people[0][0].parent.parent, moments.uniform(0, 0.8))
    print(f"{kills} kills each of add and index: nothing acknowledged was lost, and nobody was half made.")


if __name__ == "__main__":
    main()
