"""What `redact` covers and `detect` finds in WIDER FACE's real photos, and what `--keep` and `--only` leave in sight.

It reports on `wider/test`, or with `--fit` on the part that the settings were chosen on. With DEFACE set to that
program, it is run on the same photos.
"""

import csv
import os
import shutil
import sys
from collections import defaultdict
from functools import cache

import cv2
import numpy as np
from PIL import Image

from benchmarks.compose import texture
from benchmarks.data import DATA, central, scans
from benchmarks.galleries import gallery_of
from benchmarks.report import percent, table
from benchmarks.speed.measure import FACEHULL, WORK, made_once, process
from facehull.outputs.painting import PAINT
from facehull.research.metrics import share_by_people
from facehull.vision.detection import overlap

SMALLEST = 24
PART = "fit" if "--fit" in sys.argv else "test"


@cache
def faces_by_photo():
    """Each face of 24 pixels or more, with whether it is clear: neither heavily blurred nor heavily covered."""
    faces = defaultdict(list)
    with (DATA / "wider/faces.csv").open() as listing:
        for row in csv.DictReader(listing):
            left, top, width, height, blur, occlusion, invalid = map(int, list(row.values())[1:])
            if width >= SMALLEST and not invalid:
                faces[DATA / "wider" / row["file"]].append(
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


def judge(copies, colour):
    """`copies` gives the copy of each photo."""
    covered, are_clear, painted = [], [], []
    for photo, copy in copies.items():
        mask = paint_in(Image.open(copy), colour)
        painted.append((mask & ~paint_in(Image.open(photo), colour)).mean())
        for box, is_clear in faces_by_photo()[photo]:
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


def huge():
    def write(path):
        Image.fromarray(cv2.resize(texture(4000, 3000), (17888, 13416))).save(path)

    run = process(*FACEHULL, "redact", made_once("240-megapixels.jpg", write), "--out", WORK / "redacted")
    yield "240 megapixels", run, f"{run.megabytes * 2**20 / (3 * 17888 * 13416):.1f}"


if __name__ == "__main__":
    table(["Program", "Time and memory", "Faces", "Clear faces", "Of a photo, painted"], [*covering(), *finding()])
    table(["Option", "Faces of that person that are covered", "Others that are covered"], children())
    table(["Photo", "Time and memory", "Times its pixels' size"], huge())
