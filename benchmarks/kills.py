"""Kill `add` at 200 random moments, and check the gallery after each."""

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
from facehull import Gallery
path, photos = sys.argv[1], sys.argv[2:]
for number in range(len(Gallery(path).people()), 10**6):
    with Gallery(path, engine="classic") as gallery:
        start = number * 3 % len(photos)
        gallery.add(f"p{number}", photos[start : start + 3])
    print(number, flush=True)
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
    with closing(sqlite3.connect(path)) as connection:
        assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    return len(enrolled)


def main(kills=200):
    moments, people, enrolled = random.Random(0), list(orl_people().values()), 0
    for _ in range(kills // 5):
        with tempfile.TemporaryDirectory() as folder:
            enrolled += [kill_add_and_check(Path(folder, "g.db"), people, moments.uniform(0, 0.25)) for _ in range(5)][
                -1
            ]
    print(f"{kills} kills among {enrolled} enrolments: nothing acknowledged was lost, and nobody was half made.")


if __name__ == "__main__":
    main()
