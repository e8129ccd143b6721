"""Describing a face that the detector missed, from a box that the user drew around it."""

import re
from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from facehull.arrays import Pixels
from facehull.errors import NotMediaError, UsageError
from facehull.face import Box
from facehull.media.miniature import miniature_of
from facehull.media.sources import Item
from facehull.scanning.photos import described_faces
from facehull.scanning.scan import Scan, Wanted, box_within, face_of
from facehull.vision.detection import Detection, is_drawn_around
from facehull.vision.engine import Engine
from facehull.vision.landmarks import first_guess
from facehull.vision.search import MAX_FACES, search_frame

SMALLEST_BOX = 4
_CLOSE_LOOK = 256


def scan_box(item: Item, engine: Engine, box: Sequence[float], at: float | None) -> Scan:
    """A scan with that one face. Its score is 0 if no face can be made out there even on a close look."""
    try:
        pixels, time, duration = item.photo().pixels, None, 0.0
    except NotMediaError:
        pixels, time, duration = _frame_at(item, at)
    size = pixels.shape[1], pixels.shape[0]
    seen = _face_in(pixels, box, engine)
    sample = engine.sample(pixels, seen, with_crop=True, time=time)
    if not seen.score and sample.crop:  # What it shows must not become an exemplar unless the user insists.
        sample = replace(sample, crop=replace(sample.crop, sharpness=0.0))
    face = face_of(replace(seen, box=np.array(box, float)), size, (sample,))
    if time is None:
        return Scan(item.label, (face,), size=size, miniature=miniature_of(pixels))
    face = replace(face, landmarks=None, start=round(time, 3), end=round(time + duration, 3), time=round(time, 3))
    return Scan(item.label, (face,), size=size, is_video=True)


def scan_boxes(item: Item, engine: Engine, boxes: Sequence[Sequence[float]], wanted: Wanted) -> Scan:
    """Of a photo, with one face for each box."""
    if len(boxes) > MAX_FACES:
        raise UsageError(f"{len(boxes)} boxes are more than the limit of {MAX_FACES} in a picture")
    photo = item.photo()
    faces = described_faces(photo, [_face_in(photo.pixels, box, engine) for box in boxes], engine, wanted, None)
    placed = (replace(face, box=_checked(box, photo.size)) for face, box in zip(faces, boxes, strict=True))
    return Scan(item.label, tuple(placed), size=photo.size)


def box_from(text: str) -> list[float]:
    try:
        return [float(number) for number in re.split(r"[,;\s]+", text.strip(" []()"))]
    except ValueError:
        raise UsageError(f"a box is four numbers, such as 96,40,188,161, not {text[:60]!r}") from None


def _face_in(pixels: Pixels, box: Sequence[float], engine: Engine) -> Detection:
    drawn = np.array(_checked(box, (pixels.shape[1], pixels.shape[0])), float)
    return _look_closely(pixels, drawn, engine) or Detection(drawn, first_guess(drawn), 0.0)


def _checked(box: Sequence[float], size: tuple[int, int]) -> Box:
    is_box = np.shape(box) == (4,) and np.isfinite(box).all()
    inside = box_within(np.array(box, float), size) if is_box else (0, 0, 0, 0)
    if min(inside[2] - inside[0], inside[3] - inside[1]) < SMALLEST_BOX:
        raise UsageError(
            f"a box is x1, y1, x2, y2: its top left and bottom right corners, within the picture's "
            f"{size[0]} x {size[1]} pixels and at least {SMALLEST_BOX} apart"
        )
    return inside


def _look_closely(pixels: Pixels, box: np.ndarray, engine: Engine) -> Detection | None:
    margin = (box[2:] - box[:2]) / 2
    x1, y1, x2, y2 = box_within(np.concatenate([box[:2] - margin, box[2:] + margin]), pixels.shape[1::-1])
    zoom = _CLOSE_LOOK / max(x2 - x1, y2 - y1)
    size = (max(round((x2 - x1) * zoom), 1), max(round((y2 - y1) * zoom), 1))
    region = cv2.resize(pixels[y1:y2, x1:x2], size, interpolation=cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC)
    found = (face.moved(1 / zoom, (x1, y1)) for face in search_frame(engine.detector, region, _CLOSE_LOOK))
    same = next((face for face in found if is_drawn_around(box, face.box)), None)
    return same and engine.detector.refine(pixels, same)


def _frame_at(item: Item, at: float | None) -> tuple[Pixels, float, float]:
    with item.clip() as clip:
        if at is None:
            raise UsageError(f"{item.label} is a clip; say at which second the box is, with --at")
        frame = clip.frame_at(at)
        return frame.pixels(), frame.time, frame.duration
