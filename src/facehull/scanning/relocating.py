"""Finding a place again in a picture that has been cropped, resized, turned or mirrored, by the crop that was kept."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from facehull.arrays import Matrix, Pixels
from facehull.errors import NotMediaError, UnreadableError, UsageError
from facehull.face import Crop, Face
from facehull.media.miniature import is_same_framing, is_same_picture
from facehull.media.photo import decode_crop
from facehull.media.sources import Item
from facehull.scanning.scan import box_within
from facehull.vision.crops import detection_in
from facehull.vision.detection import overlap, window

SURELY_THERE = 0.85
"""A normalised correlation."""
_PATTERN_SIDE, _LARGEST_SEARCHED, _SMALLEST_PATTERN = 40, 1200, 8
_SURROUNDINGS = 0.2
_FLAT, _IN_PLACE = 2.0, 0.8
"""In grey levels: a pattern that varies less would match anywhere."""


class Version(NamedTuple):
    size: tuple[int, int] | None
    miniature: bytes | None = None
    """A clip has none."""


def after_the_edit(face: Face, before: Version, now: Version, pixels: Callable[[], Pixels]) -> Face | None:
    """At its new place: the same share of the picture, or else wherever its crop is found."""
    if not (before.size and now.size):
        return None
    box, crop = np.array(face.box, float), face.samples and face.samples[0].crop
    scaled = replace(face, box=box_within(box * (now.size * 2) / (before.size * 2), now.size))
    if before.miniature and now.miniature and is_same_picture(now.miniature, before.miniature):
        return scaled
    with suppress(UnreadableError, UsageError):
        if crop and (found := relocate(crop, box, max(before.size), pixels())) is not None:
            # In a clip that was cut, the same face at another place is another moment.
            is_it = face.time is None or overlap(found, np.array(scaled.box)).item() > _IN_PLACE
            return replace(face, box=box_within(found, now.size), landmarks=None) if is_it else None
    has_its_shape = abs(now.size[0] * before.size[1] / (now.size[1] * before.size[0]) - 1) < 0.01
    is_in_place = before.miniature and now.miniature and is_same_framing(now.miniature, before.miniature)
    return scaled if has_its_shape and is_in_place else None


def pixels_with(face: Face, item: Item) -> Pixels:
    """The photo, or the frame at the face's time."""
    with suppress(NotMediaError):
        return item.photo().pixels
    with item.clip() as clip:
        return clip.frame_at(face.time or 0).pixels()


def relocate(crop: Crop, box: Matrix, old_side: int, pixels: Pixels) -> Matrix | None:
    """Where that box of a picture with this longer side is now, if that is sure."""
    picture, inner = cv2.cvtColor(decode_crop(crop.jpeg), cv2.COLOR_RGB2GRAY), detection_in(crop).box.reshape(2, 2)
    extent = inner[1] - inner[0]
    pattern = picture[
        window(inner[0] - _SURROUNDINGS * extent, inner[1] + _SURROUNDINGS * extent, picture.shape[::-1])[1]
    ]
    grey, size = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), box[2:] - box[:2]
    if pattern.std() < _FLAT:
        return None
    # Cropping keeps the scale. If it was resized too, what is left has filled the new size.
    zooms = (1.0, *(max(grey.shape) / old_side * 1.08**step for step in range(-3, 10)))
    best, found = 0.0, None
    for zoom in zooms:
        for score, centre, is_turned in _matches(grey, pattern, zoom * size.max() / extent.max()):
            half = zoom * (size[::-1] if is_turned else size) / 2
            best, found = (score, np.concatenate([centre - half, centre + half])) if score > best else (best, found)
        if best > (1 + SURELY_THERE) / 2:
            break
    return found if best >= SURELY_THERE else None


def _matches(grey: Pixels, pattern: Pixels, scale: float) -> Iterator[tuple[float, Matrix, bool]]:
    """For the pattern at that scale, each way up and mirrored: its best score, where, and whether it is on its side."""
    shrinking = min(_PATTERN_SIDE / (scale * max(pattern.shape)), _LARGEST_SEARCHED / max(grey.shape), 1)
    if scale * shrinking * min(pattern.shape) < _SMALLEST_PATTERN or shrinking * min(grey.shape) < _SMALLEST_PATTERN:
        return
    small = cv2.resize(grey, None, fx=shrinking, fy=shrinking, interpolation=cv2.INTER_AREA)
    sought = cv2.resize(pattern, None, fx=scale * shrinking, fy=scale * shrinking, interpolation=cv2.INTER_AREA)
    margin = max(sought.shape) // 2
    padded = cv2.copyMakeBorder(small, *[margin + 1] * 4, cv2.BORDER_REPLICATE)
    for turns in range(4):
        for view in (np.rot90(sought, turns), np.rot90(sought[:, ::-1], turns)):
            _, score, _, corner = cv2.minMaxLoc(cv2.matchTemplate(padded, view.copy(), cv2.TM_CCOEFF_NORMED))
            yield score, (np.array(corner) - margin - 1 + np.array(view.shape[::-1]) / 2) / shrinking, turns % 2 == 1
