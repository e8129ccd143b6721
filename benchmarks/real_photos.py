"""What `redact` covers and `detect` finds in WIDER FACE's real photos, and what `--keep` and `--only` leave in sight.

It reports on `wider/test`, or with `--fit` on the part that the settings were chosen on. With DEFACE set to that
program, it is run on the same photos.
"""

import csv
import os
import shutil
import sys
import tempfile
from collections import defaultdict
from functools import cache

import cv2
import numpy as np
from PIL import Image

import facehull
from benchmarks.compose import texture, write_clip
from benchmarks.data import DATA, central, people_in, pointing_poses, pointing_rows, scans
from benchmarks.galleries import gallery_of
from benchmarks.open_set_cases import wild_open
from benchmarks.report import percent, table
from benchmarks.speed.measure import FACEHULL, WORK, made_once, process
from benchmarks.speed.video import second_sitting
from facehull.media.sources import Item
from facehull.outputs.painting import PAINT
from facehull.research.metrics import share_by_people
from facehull.vision.detection import overlap

SMALLEST = 24
PART = "fit" if "--fit" in sys.argv else "test"


@cache
def faces_by_photo(data=DATA):
    """Each face of 24 pixels or more, with whether it is clear: neither heavily blurred nor heavily covered."""
    faces = defaultdict(list)
    with (data / "wider/faces.csv").open() as listing:
        for row in csv.DictReader(listing):
            left, top, width, height, blur, occlusion, invalid = map(int, list(row.values())[1:])
            if width >= SMALLEST and not invalid:
                faces[data / "wider" / row["file"]].append(
                    ((left, top, left + width, top + height), max(blur, occlusion) < 2)
                )
    return faces


def paint_in(picture, colour=PAINT):
    """Where it is flat in that colour."""
    near = cv2.inRange(np.asarray(picture.convert("RGB")), np.subtract(colour, 8), np.add(colour, 8))
    return cv2.morphologyEx(near, cv2.MORPH_OPEN, np.ones((5, 5))) > 0


def share_of_the_middle(mask, box, middle=0.6):
    x1, y1, x2, y2 = np.rint(
        box + np.tile(np.subtract(box[2:], box[:2]), 2) * (1 - middle) / 2 * (1, 1, -1, -1)
    ).astype(int)
    return mask[max(y1, 0) : y2, max(x1, 0) : x2].mean()


def shares(hits, are_clear):
    hits, are_clear = np.array(hits), np.array(are_clear)
    return (f"{100 * each.mean():.1f} ({each.sum()} of {len(each)})" for each in (hits, hits[are_clear]))


def judge(copies, colour, data=DATA):
    """`copies` gives the copy of each photo."""
    covered, are_clear, painted = [], [], []
    for photo, copy in copies.items():
        mask = paint_in(Image.open(copy), colour)
        painted.append((mask & ~paint_in(Image.open(photo), colour)).mean())
        for box, is_clear in faces_by_photo(data)[photo]:
            covered.append(share_of_the_middle(mask, box) >= 0.9)
            are_clear.append(is_clear)
    return *shares(covered, are_clear), f"{100 * np.mean(painted):.1f}"


def covering():
    photos, out = sorted((DATA / "wider" / PART).iterdir()), WORK / "redacted"
    shutil.rmtree(out, ignore_errors=True)
    run = process(*FACEHULL, "redact", photos[0].parent, "--out", out)
    yield "`redact`", run, *judge({photo: out / photo.name for photo in photos}, PAINT)
    for options in ((), ("--thresh", "0.1")) if "DEFACE" in os.environ else ():
        shutil.rmtree(out)
        inputs = sorted(shutil.copytree(photos[0].parent, out).iterdir())
        run = process(os.environ["DEFACE"], *inputs, "--replacewith", "solid", "--boxes", *options)
        copies = {photo: out / f"{photo.stem}_anonymized.jpg" for photo in photos}
        yield f"`{' '.join(('deface', *options))}`", run, *judge(copies, (0, 0, 0))


def finding():
    run = process(*FACEHULL, "detect", DATA / "wider" / PART, "--json")
    found, are_clear = [], []
    for record in run.records:
        boxes = np.array([face["box"] for face in record["faces"]])
        for box, is_clear in faces_by_photo()[DATA / record["source"]]:
            found.append(overlap(np.array(box), boxes).max(initial=0) >= 0.4)
            are_clear.append(is_clear)
    yield "`detect`", run, *shares(found, are_clear), ""


def children():
    """FG-NET's people, each enrolled from three photos of one age. The halves are two libraries."""
    people = {name: found for name, found in scans("fgnet").items() if len(found) > 5}
    chosen = dict(list(people.items())[PART == "test" :: 2])
    enrolled = {name: found[1:4] for name, found in chosen.items()}
    probes = [(name, central(scan)) for name, found in chosen.items() for scan in (found[0], *found[4:]) if scan.faces]
    owners, hidden, is_theirs = [], [], []
    with gallery_of(enrolled) as gallery:
        for name in chosen:
            consent = gallery.consent(only=name)
            hidden += [consent.visible("", [face]) == [None] for _, face in probes]
            owners += [owner for owner, _ in probes]
            is_theirs += [owner == name for owner, _ in probes]
    owners, hidden, is_theirs = map(np.array, (owners, hidden, is_theirs))
    yield "`--only`", *(percent(share_by_people(hidden[rows], owners[rows])) for rows in (is_theirs, ~is_theirs))


def kept():
    """wild-open's clear, frontal faces of the people who are kept, one at a time; and a talking head's frames."""
    ((enrolled, probes),) = wild_open()
    out, is_whole, owners = WORK / "redacted", [], []
    with gallery_of(enrolled) as gallery:
        for name in list(enrolled)[PART == "test" :: 2]:
            faces = {str(DATA / scan.source): central(scan) for owner, scan in probes if owner == name and scan.faces}
            faces = {source: face for source, face in faces.items() if is_clear_and_frontal(face)}
            shutil.rmtree(out, ignore_errors=True)
            for result in facehull.redact(gallery, list(faces), out, keep=name):
                is_whole.append(
                    is_in_sight(Image.open(result.copy), Image.open(result.source), faces[result.source].box)
                )
                owners.append(name)
    yield "wild-open", len(owners), percent(share_by_people(np.array(is_whole), np.array(owners)))
    first, is_whole, owners = dict(list(people_in("pointing04/series1").items())[PART == "test" :: 2]), [], []
    with tempfile.TemporaryDirectory() as scratch, facehull.Gallery(f"{scratch}/g.db") as gallery:
        for name, files in first.items():
            gallery.add(name, files)
        for name in first:
            poses = [row for row, (tilt, pan) in enumerate(pointing_poses()[name, 2]) if not tilt and abs(pan) <= 30]
            frames = [(second_sitting()[name][row], pointing_rows()[name, 2][row]) for row in poses for _ in range(10)]
            clip = write_clip(WORK / "talking.mp4", [picture for picture, _ in frames], 25)
            (result,) = facehull.redact(gallery, clip, out, keep=name)
            with Item("", result.copy).clip() as copy:
                for frame, (picture, row) in zip(copy.frames(), frames, strict=True):
                    box = [row[side] for side in ("x1", "y1", "x2", "y2")]
                    is_whole.append(is_in_sight(*map(Image.fromarray, (frame.pixels(), picture)), box))
                    owners.append(name)
    yield "Pointing'04, as clips", len(owners), percent(share_by_people(np.array(is_whole), np.array(owners)))


def is_clear_and_frontal(face):
    eyes, nose = np.subtract(face.landmarks[1:3], face.landmarks[0])
    return face.score >= 0.9 and face.box[2] - face.box[0] >= 48 and abs((nose - eyes / 2) @ eyes) < 0.2 * (eyes @ eyes)


def is_in_sight(copy, original, box):
    return share_of_the_middle(paint_in(copy) & ~paint_in(original), box, 0.9) < 0.01


def huge():
    def write(path):
        Image.fromarray(cv2.resize(texture(4000, 3000), (17888, 13416))).save(path)

    run = process(*FACEHULL, "redact", made_once("240-megapixels.jpg", write), "--out", WORK / "redacted")
    yield "240 megapixels", run, f"{run.megabytes * 2**20 / (3 * 17888 * 13416):.1f}"


if __name__ == "__main__":
    table(["Program", "Time and memory", "Faces", "Clear faces", "Of a photo, painted"], [*covering(), *finding()])
    table(["Option", "Faces of that person that are covered", "Others that are covered"], children())
    table(["Faces of the person who is kept", "How many", "Wholly in sight"], kept())
    table(["Photo", "Time and memory", "Times its pixels' size"], huge())
