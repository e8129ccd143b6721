"""Scanning one photo."""

from facehull.face import Face
from facehull.media.miniature import miniature_of
from facehull.media.sources import Item
from facehull.parallel import ordered_map
from facehull.scanning.scan import Scan, Wanted, face_of
from facehull.vision.detection import Detection
from facehull.vision.engine import Engine

_FACES_WORTH_THREADS = 4


def scan_photo(item: Item, engine: Engine, wanted: Wanted, jobs: int | None = None) -> Scan:
    photo, found = engine.find(item.photo(at_least=engine.detector.side), item.photo)

    def described(detection: Detection) -> Face:
        samples = (engine.sample(photo.pixels, detection, with_crop=wanted.crops),) if wanted.descriptors else ()
        return face_of(detection.moved(1 / photo.scale), photo.size, samples)

    faces = tuple(ordered_map(described, found, jobs if len(found) >= _FACES_WORTH_THREADS else 1))
    miniature = miniature_of(photo.pixels) if wanted.crops else None
    return Scan(item.label, faces, size=photo.size, miniature=miniature)
