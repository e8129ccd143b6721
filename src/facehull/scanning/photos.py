"""Scanning one photo, or each page of a file as one."""

from collections.abc import Callable
from dataclasses import replace

from facehull.face import Face
from facehull.media.miniature import miniature_of
from facehull.media.photo import Photo, photo_of
from facehull.media.slides import Pages
from facehull.media.sources import Item
from facehull.parallel import ordered_map
from facehull.scanning.scan import Scan, Wanted, face_of
from facehull.vision.detection import Detection
from facehull.vision.engine import Engine
from facehull.vision.quality import quality_of

_FACES_WORTH_THREADS = 4


def scan_photo(item: Item, engine: Engine, wanted: Wanted, jobs: int | None = None) -> Scan:
    photo, found = engine.find(item.photo(at_least=engine.detector.side), item.photo)
    miniature = miniature_of(photo.pixels) if wanted.crops else None
    return Scan(item.label, described_faces(photo, found, engine, wanted, jobs), size=photo.size, miniature=miniature)


def scan_pages(
    label: str, pages: Pages, engine: Engine, wanted: Wanted, jobs: int | None, progress: Callable[[float], None]
) -> Scan:
    faces = []
    for second, pixels in pages.pages():
        progress(pages.share_done(second))
        photo, found = engine.find(photo_of(pixels))
        faces += [on_page(face, second) for face in described_faces(photo, found, engine, wanted, jobs)]
    return Scan(label, tuple(faces), pages.problem, size=pages.size, is_video=True)


def on_page(face: Face, second: float) -> Face:
    samples = tuple(replace(sample, time=second) for sample in face.samples)
    return replace(face, start=second, end=second + 1, time=second, path=((second, face.box),), samples=samples)


def described_faces(
    photo: Photo, found: list[Detection], engine: Engine, wanted: Wanted, jobs: int | None
) -> tuple[Face, ...]:
    def described(detection: Detection) -> Face:
        samples = (engine.sample(photo.pixels, detection, with_crop=wanted.crops),) if wanted.descriptors else ()
        face = face_of(detection.moved(1 / photo.scale), photo.size, samples)
        return replace(face, quality=quality_of(photo.pixels, detection, photo.scale)) if wanted.quality else face

    return tuple(ordered_map(described, found, jobs if len(found) >= _FACES_WORTH_THREADS else 1))
