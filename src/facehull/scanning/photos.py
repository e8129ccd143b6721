"""Scanning one photo."""

import numpy as np

from facehull.media.sources import Item
from facehull.parallel import ordered_map
from facehull.scanning.records import Scan, Sighting, Wanted, face_of
from facehull.vision.crops import crop_of
from facehull.vision.detection import Detection
from facehull.vision.engine import Engine

_FACES_WORTH_THREADS = 4


def scan_photo(item: Item, engine: Engine, wanted: Wanted, jobs: int | None = None) -> Scan:
    photo, faces = engine.find(item.photo(at_least=engine.detector.side), item.photo)

    def sighting(face: Detection) -> Sighting:
        descriptors = engine.describe(photo.pixels, face)[None] if wanted.descriptors else np.empty((0, 0, 0))
        crops = (crop_of(photo.pixels, face),) if wanted.crops else ()
        return Sighting(face_of(face.moved(1 / photo.scale), photo.size), descriptors, crops)

    sightings = ordered_map(sighting, faces, jobs if len(faces) >= _FACES_WORTH_THREADS else 1)
    return Scan(item.label, tuple(sightings), size=photo.size)
