"""A library of made-up faces: its first grouping, new faces, decisions, searches, and an index with no change."""

import os
import shutil
import time
from functools import partial
from itertools import count
from pathlib import Path
from unittest.mock import patch

import numpy as np
from PIL import Image

from benchmarks.closed_sets import bcubed
from benchmarks.data import people_in
from benchmarks.galleries import scanned_as
from benchmarks.speed.made_up import insert_faces, made_up_people, made_up_photos
from benchmarks.speed.measure import FACEHULL, WORK, Run, call, in_a_process, made_once, process, versus
from facehull import Face, Gallery
from facehull.core import neighbours
from facehull.face import Sample
from facehull.files import stamp_of
from facehull.library.intake import open_file
from facehull.scanning.scan import Scan
from facehull.store.database import Database

SIZES, EXACT_AT, NEW_FACES, UNCHANGED_FILES = (100_000, 300_000, 1_000_000), 100_000, 100, 100_000


def archive(faces):
    """Whose each face is, and those people. A few are in thousands of photos, and most in one or two."""
    random = np.random.default_rng(0)
    owners = np.unique((faces / 4) ** random.random(faces + NEW_FACES) // 1, return_inverse=True)[1]
    return owners, made_up_people(owners.max() + 1, random)


def unsorted_library(faces):
    """Two faces are in a photo wherever two different people follow each other at an even place."""

    def build(path):
        (owners, people), random = archive(faces), np.random.default_rng(1)
        owners = owners[:faces]
        files = np.cumsum((np.arange(faces) % 2 == 0) | (owners == np.roll(owners, 1)))
        with Gallery(path) as gallery:
            gallery.create()
        with Database(path).writing() as connection:
            insert_faces(connection, files, made_up_photos(people[owners], random))
            connection.execute(
                "INSERT INTO locations SELECT CAST('/made up/' || id AS BLOB), id, id, '', 0, 0 FROM files"
            )

    return made_once(f"unsorted-{faces}.db", build)


def group_first(path, faces, exact):
    """An index of an empty folder, which finds all the faces waiting."""
    (WORK / "empty").mkdir(exist_ok=True)
    with patch.object(neighbours, "EXACT_UP_TO", 10**9 if exact else neighbours.EXACT_UP_TO), Gallery(path) as gallery:
        seconds = timed(lambda: gallery.index(WORK / "empty"))
    with Database(Path(path)).reading() as connection:
        groups = [
            row[0] for row in connection.execute("SELECT coalesce(person, 9e6 + face) FROM guesses ORDER BY face")
        ]
    return seconds, bcubed(np.array(groups, int), archive(faces)[0][:faces])[2]


def live_with(path, faces):
    """Seconds for each kind of work, in a running process, once 20 groups have names."""
    (owners, people), folder, scans = archive(faces), WORK / "new", {}
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    for number, descriptor in enumerate(made_up_photos(people[owners[faces:]], np.random.default_rng(2))):
        Image.new("L", (8, 8), number).save(label := str(folder / f"{number}.png"))
        scans[label] = Scan(label, (Face((0, 0, 99, 99), 1.0, samples=(Sample(descriptor[None]),)),), size=(99, 99))
    with Gallery(path) as gallery, scanned_as(scans):
        for number in range(1, 40, 2):
            gallery.name(f"Person {number}", groups=[number])
        own, others = ([seen.id for seen in gallery.members(group, limit=200).appearances] for group in (21, 22))
        times, turns = {"new": timed(lambda: gallery.index(folder))}, count(100)
        times["name"] = max(timed(lambda: gallery.name("Person 21", faces=[others[next(turns)]])) for _ in range(5))
        times["reject"] = max(timed(lambda: gallery.reject("Person 21", faces=[own[next(turns)]])) for _ in range(5))
        times["undo"] = max(timed(gallery.undo) for _ in range(10))
        times["view"] = timed(lambda: gallery.face(own[0]))
        times["find"] = call(lambda: gallery.find("Person 1", limit=100)).seconds
        for top in (None, 100):
            times[f"like {top}"] = call(partial(gallery.find_like, selfie(), top=top)).seconds
        seen = Face((0, 0, 99, 99), 1.0, samples=(Sample(made_up_photos(people[[500]], np.random.default_rng(3))),))
        with patch.object(open_file, "scan_files", lambda *_: [Scan("", (seen,), size=(99, 99))]):
            times["hits"] = call(lambda: gallery.find_like(selfie())).seconds, len(gallery.find_like(selfie()))
    return times


def selfie():
    return people_in("wild83/probe")["p01"][0]


def timed(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def unchanged_library(folder):
    """Tiny files, 200 to a folder, that the gallery knows with one face each."""
    paths = [folder / "photos" / str(number // 200) / f"IMG_{number}.jpg" for number in range(UNCHANGED_FILES)]
    for path in paths:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(b"made up")
    shutil.copy(unsorted_library(UNCHANGED_FILES), folder / "g.db")
    with Database(folder / "g.db").writing() as connection:
        files = connection.execute("SELECT count(*) FROM files").fetchone()[0]
        connection.execute("DELETE FROM locations")
        rows = ((os.fsencode(path), stamp_of(path), number % files + 1) for number, path in enumerate(paths))
        connection.executemany("INSERT INTO locations VALUES (?, ?, ?, '', 0, 0)", rows)
    process(*FACEHULL, "index", folder / "photos", "--gallery", folder / "g.db")


def rows():
    copy = str(WORK / "library.db")
    for faces, exact in ((EXACT_AT, True), *((size, False) for size in SIZES)):
        shutil.copy(unsorted_library(faces), copy)
        run, (seconds, quality) = in_a_process(group_first, copy, faces, exact)
        work = f"first grouping of {faces:,} made-up faces{', comparing all pairs' * exact}"
        yield versus(work, Run(seconds, run.megabytes), notes=f"BCubed F {quality}")
    times = in_a_process(live_with, copy, SIZES[-1])[1]
    yield versus(f"{NEW_FACES} new faces into that library", Run(times["new"]), notes="beyond their scan")
    for kind in ("name", "reject", "undo"):
        yield versus(f"`{kind}` of one face there", Run(times[kind]), notes="the slowest of five, in a running process")
    yield versus("the first view after those decisions", Run(times["view"]), notes="it works the guesses out again")
    yield versus("`find`, the first 100 files of the largest person", Run(times["find"]), notes="in a running process")
    yield versus("`find --like` of a photo", Run(times["like None"]), notes="likewise")
    yield versus("the same with `--top 100`", Run(times["like 100"]), notes="likewise")
    yield versus(
        f"the same for a made-up face with {times['hits'][1]} files", Run(times["hits"][0]), notes="beyond its scan"
    )
    for title, words in (("NAME", ["Person 1"]), ("--like", ["--like", selfie()])):
        run = process(*FACEHULL, "find", *words, "--top", 100, "--gallery", copy, best_of=3)
        yield versus(f"`find {title} --top 100`, as a command", run)
    folder = made_once("unchanged", unchanged_library)
    run = process(*FACEHULL, "index", "--json", "--gallery", folder / "g.db", best_of=3)
    yield versus(f"`index` over {run.records[0]['unchanged']:,} unchanged files", run)
