"""Finding and describing faces without naming them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from facehull.core.samples import unit_rows
from facehull.errors import UnreadableError, UsageError
from facehull.face import Face
from facehull.media.sources import Item, Source, items_of
from facehull.options import Options
from facehull.results import Appearance, MediaFile
from facehull.scanning.drawn import scan_boxes
from facehull.scanning.scan import Scan, Wanted
from facehull.scanning.scanner import Workers, scan_files
from facehull.vision.engine import Engine, load_engine_asked

Boxes = Sequence[Sequence[float]] | None


def detect(source: Source, *, descriptors: bool = False, boxes: Boxes = None, **options: Any) -> list[Face]:
    """The faces in a photo, largest first, or the tracks in a clip, in order of their start.

    With `descriptors`, each has its `descriptor` and `space`. With `boxes` of x1, y1, x2, y2, a photo is not searched,
    and there is one face for each box. The other keywords are those of `Options`.
    """
    chosen = Options(**options).without("method", "model", "stranger_rate")
    return detect_one(source, load_engine_asked(chosen.setup, chosen.progress), Workers.of(chosen), descriptors, boxes)


def detect_one(source: Source, engine: Engine, workers: Workers, descriptors: bool, boxes: Boxes) -> list[Face]:
    items = list(items_of(source))
    if len(items) != 1 or items[0].below:
        raise UsageError("detect takes one photo or clip, not a folder or a list")
    (file,) = detect_each(items, engine, workers, descriptors, boxes)
    if file.error:
        raise UnreadableError(f"{file.source}: {file.error}")
    return [seen.face for seen in file.appearances]


def detect_each(
    items: Sequence[Item], engine: Engine, workers: Workers, descriptors: bool, boxes: Boxes = None
) -> Iterator[MediaFile]:
    if boxes is not None and len(items) != 1:
        raise UsageError("boxes belong to one photo; give only that")
    wanted = Wanted(descriptors=descriptors, quality=True)
    scans = scan_files(items, engine, wanted, workers) if boxes is None else [_boxed(items[0], engine, boxes, wanted)]
    for scan in (scan for scan in scans if not scan.passed_over):
        faces = (with_descriptor(face, engine) if descriptors else face for face in scan.faces)
        found = tuple(Appearance(scan.source, replace(face, samples=())) for face in faces)
        yield MediaFile(scan.source, found, scan.error, scan.is_video, scan.size)


def with_descriptor(face: Face, engine: Engine) -> Face:
    """A track's is that of its most typical frame: a mean would be more like everyone than any one picture is."""
    flat = unit_rows(face.descriptors.reshape(len(face.samples), -1))
    return replace(face, descriptor=flat[(flat @ flat.mean(0)).argmax()], space=engine.space)


def _boxed(item: Item, engine: Engine, boxes: Sequence[Sequence[float]], wanted: Wanted) -> Scan:
    try:
        return scan_boxes(item, engine, boxes, wanted)
    except UnreadableError as error:
        return Scan(item.label, error=str(error))
