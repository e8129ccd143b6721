"""The face sets (see docs/benchmarks.md), and a cache of their scans, since describing them takes minutes."""

import os
import pickle
import sys
import tempfile
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from facehull.choices import Setup
from facehull.media.sources import Item
from facehull.media.video import Clip
from facehull.parallel import ordered_map
from facehull.scanning.photos import scan_photo
from facehull.scanning.records import Wanted
from facehull.vision.engine import load_engine

DATA = Path(os.environ.get("FACEHULL_DATA", Path(tempfile.gettempdir(), "facehull-data")))
RESULTS = Path(os.environ.get("FACEHULL_RESULTS", Path(__file__).parent.parent / "results"))
NEURAL, CLASSIC = Setup("neural"), Setup("classic")


def people_in(folder):
    """Each sub-folder's name, with its files in sorted order."""
    if not (DATA / folder).is_dir():
        sys.exit(f"{DATA / folder} is missing; set FACEHULL_DATA to the unpacked face sets (see docs/benchmarks.md)")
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


def frames_of(path):
    with path.open("rb") as file, Clip(file) as clip:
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
def shrunk_scans(folder, width, setup=NEURAL, most=None):
    """Scans of the photos after each was reduced until its face was `width` pixels wide, and enlarged again."""

    def shrunk(scan):
        pixels = Item("", DATA / scan.source).photo().pixels
        box = scan.sightings[0].face.box if scan.sightings else (0, 0, pixels.shape[1] * 0.6, 0)
        factor = min(1, width / (box[2] - box[0]))
        small = cv2.resize(pixels, None, fx=factor, fy=factor, interpolation=cv2.INTER_AREA)
        return scan.source, cv2.resize(small, pixels.shape[1::-1], interpolation=cv2.INTER_LINEAR)

    def scan_all():
        return {
            person: scan_pictures(map(shrunk, found[:most]), setup, True) for person, found in scans(folder).items()
        }

    return cached(key_of(setup, f"{folder}-{width}px-{most}"), scan_all)


def central(scan):
    """The sighting that a photo's label refers to, or None."""

    def distance(sighting):
        return np.linalg.norm(np.reshape(sighting.face.box, (2, 2)).mean(0) - np.array(scan.size) / 2)

    return min(scan.sightings, key=distance, default=None)
