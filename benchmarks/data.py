"""The face sets (see docs/development.md), and a cache of their scans, since describing them takes minutes."""

import csv
import os
import pickle
import sys
import tempfile
import warnings
import zlib
from collections import defaultdict
from dataclasses import replace
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from facehull import LicenceWarning
from facehull.media.sources import Item
from facehull.networks import DEFAULT_NETWORK
from facehull.options import Setup
from facehull.parallel import ordered_map
from facehull.scanning.photos import scan_photo
from facehull.scanning.scan import Wanted
from facehull.scanning.scanner import Workers, scan_files
from facehull.scanning.spoiling.flaws import SPOILERS
from facehull.vision.crops import detection_in
from facehull.vision.detection import Detection
from facehull.vision.engine import load_engine

DATA = Path(os.environ.get("FACEHULL_DATA", Path(tempfile.gettempdir(), "facehull-data")))
RESULTS = Path(os.environ.get("FACEHULL_RESULTS", Path(__file__).parent.parent / "results"))
NETWORK = os.environ.get("NETWORK", DEFAULT_NETWORK)
warnings.simplefilter("ignore", LicenceWarning)
NEURAL, CLASSIC = Setup("neural", NETWORK), Setup("classic")


def people_in(folder):
    """Each sub-folder's name, with its files in sorted order."""
    if not (DATA / folder).is_dir():
        sys.exit(f"{DATA / folder} is missing; set FACEHULL_DATA to the unpacked face sets (see docs/development.md)")
    return {person.name: sorted(person.iterdir()) for person in sorted((DATA / folder).iterdir()) if person.is_dir()}


def files_in(folder):
    return [file for files in people_in(folder).values() for file in files]


def cached(name, make):
    path = RESULTS / "cache" / f"{name}.pickle"
    if not path.exists():
        print(f"Making {path}", file=sys.stderr)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(pickle.dumps(make()))
    return pickle.loads(path.read_bytes())


def scan_pictures(pictures, setup, crops=False):
    """A scan for each (label, path or pixels)."""
    cv2.setNumThreads(1)
    engine = load_engine(setup)
    return list(ordered_map(lambda pair: scan_photo(Item(*pair), engine, Wanted(crops=crops)), pictures))


def key_of(setup, name):
    setup = setup.completed()
    return f"{setup.engine}-{setup.descriptor}{'-aligned' * setup.aligned}-{name.replace('/', '-')}"


@cache
def scans(folder, setup=NEURAL):
    """For each person of a set of photos, the scans of their files."""
    people = people_in(folder)
    pictures = [(str(file.relative_to(DATA)), file) for file in files_in(folder)]
    found = iter(cached(key_of(setup, folder), lambda: scan_pictures(pictures, setup, crops=True)))
    return {person: [next(found) for _ in files] for person, files in people.items()}


@cache
def loose_scans(folder, setup=NEURAL):
    """The scans of a folder's own files."""
    pictures = [(str(file.relative_to(DATA)), file) for file in sorted((DATA / folder).iterdir())]
    return cached(key_of(setup, folder), lambda: scan_pictures(pictures, setup, crops=True))


@cache
def fairface_groups(part):
    """The scans of `fit` or `test`, by each age band and by each race and gender of the authors' labels."""
    by_source, groups = {scan.source: scan for scan in loose_scans(f"fairface/{part}")}, defaultdict(list)
    with (DATA / "fairface/labels.csv").open() as file:
        for row in csv.DictReader(file):
            if scan := by_source.get(f"fairface/{row['file']}"):
                groups[f"aged {row['age']}"].append(scan)
                groups[f"{row['race'].replace('_', ' or ')}, {row['gender'].lower()}"].append(scan)
    ordered = sorted(groups.items(), key=lambda pair: (pair[0][:4] != "aged", pair[0].split("-")[0].rjust(7), pair[0]))
    turned = [scan for scan in by_source.values() if scan.faces and is_in_profile(scan)]
    return dict(ordered) | {"in profile": turned}


def is_in_profile(scan):
    return detection_in(central(scan).samples[0].crop).in_profile


def spoiled_picture(scan, kind):
    """A photo with no face stays as it is."""
    pixels, face = Item("", DATA / scan.source).photo().pixels, central(scan)
    if not face:
        return pixels
    place = Detection(np.array(face.box, float), np.array(face.landmarks), face.score)
    return SPOILERS[kind](pixels, place, np.random.default_rng(zlib.crc32(scan.source.encode())))


def spoiled(name, found, kind):
    """These scans' photos, made worse in one way, and scanned again."""
    pictures = ((f"{scan.source}@{kind}", spoiled_picture(scan, kind)) for scan in found)
    return cached(key_of(NEURAL, f"{name}-{kind}"), lambda: scan_pictures(pictures, NEURAL, crops=True))


def frames_of(path):
    with Item("", path).clip() as clip:
        return [frame.pixels() for frame in clip.frames()]


@cache
def pointing_frames(series, setup=NEURAL):
    """For each person of Pointing'04, the scans of one sitting's 93 frames, each taken as a photo."""

    def scan_all():
        return {
            person: scan_pictures(
                [(f"{person}/{series}/{i}", frame) for i, frame in enumerate(frames_of(clip))], setup, True
            )
            for person, (clip,) in people_in(f"pointing04/series{series}").items()
        }

    return cached(key_of(setup, f"pointing{series}"), scan_all)


@cache
def pointing_clips(series, setup=NEURAL, enrolling=False):
    """For each person of Pointing'04, a list with the scan of one sitting's clip."""
    clips = people_in(f"pointing04/series{series}")

    def scan(clip):
        items = [Item(str(clip.relative_to(DATA)), clip)]
        return list(scan_files(items, load_engine(setup), Wanted(crops=enrolling, every_pose=enrolling), Workers(1)))

    found = cached(
        key_of(setup, f"pointing-clips{series}-{enrolling}"),
        lambda: list(ordered_map(scan, files_in(f"pointing04/series{series}"))),
    )
    return dict(zip(clips, found, strict=True))


@cache
def pointing_rows():
    """The authors' pose and face box for each frame of each (person, sitting)."""
    rows = defaultdict(list)
    with (DATA / "pointing04/boxes.csv").open() as file:
        for row in csv.DictReader(file):
            rows[row["person"], int(row["series"])].append(
                {key: int(row[key]) for key in ("tilt", "pan", "x1", "y1", "x2", "y2")}
            )
    return rows


def pointing_poses():
    return {key: [(row["tilt"], row["pan"]) for row in rows] for key, rows in pointing_rows().items()}


def shrunk_picture(scan, width):
    """The photo reduced until its face is `width` pixels wide, and enlarged again."""
    pixels = Item("", DATA / scan.source).photo().pixels
    box = scan.faces[0].box if scan.faces else (0, 0, pixels.shape[1] * 0.6, 0)
    factor = min(1, width / (box[2] - box[0]))
    small = cv2.resize(pixels, None, fx=factor, fy=factor, interpolation=cv2.INTER_AREA)
    return cv2.resize(small, pixels.shape[1::-1], interpolation=cv2.INTER_LINEAR)


@cache
def shrunk_scans(folder, width, most=None):
    def scan_all():
        return {
            person: scan_pictures(((scan.source, shrunk_picture(scan, width)) for scan in found[:most]), NEURAL, True)
            for person, found in scans(folder).items()
        }

    shrunk = cached(key_of(NEURAL, f"{folder}-{width}px-{most}"), scan_all)
    return {
        person: [replace(scan, source=f"{scan.source}@{width}") for scan in found] for person, found in shrunk.items()
    }


def central(scan):
    """The face that a photo's label refers to, or None."""

    def distance(face):
        return np.linalg.norm(np.reshape(face.box, (2, 2)).mean(0) - np.array(scan.size) / 2)

    return min(scan.faces, key=distance, default=None)
