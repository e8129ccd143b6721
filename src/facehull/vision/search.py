"""Finding every face in a picture: tiny ones in a crowd, one that fills the frame, and ones that lie on their side."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial

import cv2
import numpy as np

from facehull.arrays import Pixels
from facehull.errors import UnreadableError
from facehull.media.photo import Photo
from facehull.vision.detection import Detection, Detector, shrink, without_repeats
from facehull.vision.lighting import lit_picture, stretched
from facehull.vision.tiles import halvings, in_tiles

MAX_FACES = 1000
TINY, HUGE = 16, 260
"""Faces outside these sizes, as the detector saw them, call for a look at another scale."""
_EASILY_MISSED, _MANY_SPECKS = 20, 4
"""One face under this size is a sign that others were missed, and so are this many tiny candidates."""
CLOSE_UP_SIDE, CROWD_SIDE = 160, 2560
GLANCE_SIDE = 416
_LONG = 2.5
"""A picture is long from this many times its width."""
_MOST_HINTS = 3
"""So many of a picture's weaker candidates get a close look."""
_IN_THE_DARK = 0.75
"""The score needed in a brightened picture, whose noise is brightened too."""
_GLIMPSED, _TURNED_FACE = 32, 0.8
_NEARLY = 0.97
"""Half of a 12-megapixel photo's half is this much of the detector's side, and halving is quicker than resizing."""
ENOUGH_DETAIL = 56
"""A face smaller than this in a reduced decoding is described from the full-size picture."""


def search_photo(
    detector: Detector, photo: Photo, full_size: Callable[[], Photo], weakest: float | None = None
) -> tuple[Photo, list[Detection]]:
    """The faces with their final landmarks, largest first, and the decoding that their coordinates refer to."""
    examined = partial(_examined, detector, photo, cache(full_size), weakest or detector.accepted)
    half = max(photo.pixels.shape[:2]) / 2
    small, factors = shrink(photo.pixels, half if _NEARLY <= half / detector.side < 1 else detector.side)
    turns, candidates = _search_any_way_up(detector, small)
    decoded, faces = examined([face.moved(1 / factors) for face in candidates], turns)
    lying = Counter(face.turns for face in faces if face.score >= detector.certain)
    if lying and 2 * lying[usual := max(lying, key=lying.__getitem__)] > lying.total() and usual != turns:
        known = [face.moved(photo.scale / decoded.scale) for face in faces]
        again = search_frame(detector, photo.pixels, detector.side, usual)
        decoded, faces = examined(without_repeats(known + again), usual)
    if len(lying) > 1 and detector.confirms:  # As prints do on a scanner, or people below a camera.
        faces = _with_those_turned(detector, decoded.pixels, faces)
    return decoded, within_limit(sorted(faces, key=lambda face: -face.size))


def search_frame(detector: Detector, pixels: Pixels, side: int, turns: int = 0) -> list[Detection]:
    """Faces and weaker candidates at one resolution, with second looks for close-ups and in the dark."""
    small, factors = shrink(pixels, side)
    faces = _search_near_and_far(detector, small, turns)
    if (lit := lit_picture(small)) is not None:
        faces += [face for face in _search_near_and_far(detector, lit, turns) if face.score >= _IN_THE_DARK]
    return [face.moved(1 / factors) for face in without_repeats(faces)]


def within_limit(faces: list[Detection]) -> list[Detection]:
    if len(faces) > MAX_FACES:
        raise UnreadableError(f"{len(faces)} faces are more than the limit of {MAX_FACES} in a picture; cut it up")
    return faces


def _examined(
    detector: Detector,
    photo: Photo,
    full_size: Callable[[], Photo],
    weakest: float,
    candidates: list[Detection],
    turns: int,
) -> tuple[Photo, list[Detection]]:
    """The candidates that are faces on a close look, and in a crowd those that only a finer search finds."""
    seen_at = min(1.0, detector.side / max(photo.pixels.shape[:2]))
    faces = [face for face in candidates if face.score >= weakest]
    hints = [face for face in candidates if face.score < weakest and detector.confirms and face.size >= TINY]
    confirmed = (detector.refine(photo.pixels, face) for face in hints[:_MOST_HINTS])
    faces += [face for face in confirmed if face.score >= weakest]
    is_long = max(photo.size) > max(_LONG * min(photo.size), CROWD_SIDE)
    crowded = is_long or (
        max(photo.size) > detector.side
        and (
            any(face.size * seen_at < _EASILY_MISSED and face.score >= detector.accepted for face in faces)
            or sum(face.size * seen_at < TINY for face in candidates) >= _MANY_SPECKS
        )
    )
    if photo.scale < 1 and (crowded or any(face.size < ENOUGH_DETAIL for face in faces)):
        faces = [face.moved(1 / photo.scale) for face in faces]
        photo = full_size()
    if crowded:
        finer = (
            _along(detector, photo.pixels, turns)
            if is_long
            else detect_turned(detector, photo.pixels, CROWD_SIDE, turns)
        )
        faces = without_repeats(faces + [face for face in finer if face.score >= detector.accepted])
    return photo, without_repeats([detector.refine(photo.pixels, face) for face in within_limit(faces)])


def _with_those_turned(detector: Detector, pixels: Pixels, faces: list[Detection]) -> list[Detection]:
    """Where one way up finds a face more surely, its landmarks are the better ones too."""
    small, factors = shrink(pixels, detector.side)
    found = (face for turns in range(4) for face in detect_turned(detector, small, detector.side, turns))
    sure = without_repeats([face.moved(1 / factors) for face in found if face.score >= _TURNED_FACE])
    return without_repeats(faces + [detector.refine(pixels, face) for face in within_limit(sure)])


def _along(detector: Detector, pixels: Pixels, turns: int) -> list[Detection]:
    """A panorama or a long screenshot is many photos side by side, and each part is searched as finely as a crowd."""
    small, factors = shrink(pixels, max(pixels.shape[:2]) * 2 * detector.side / min(pixels.shape[:2]))
    found = (
        face.moved(factor)
        for factor, level in halvings(small, 2 * detector.side)
        for face in in_tiles(lambda tile: detect_turned(detector, tile, max(tile.shape), turns), level)
    )
    return [face.moved(1 / factors) for face in found]


def _search_near_and_far(detector: Detector, pixels: Pixels, turns: int) -> list[Detection]:
    side = max(pixels.shape[:2])
    faces = detect_turned(detector, pixels, side, turns)
    if not any(face.score >= detector.certain for face in faces) or any(face.size > HUGE for face in faces):
        faces += padded_close_ups(detector, pixels, turns)
    return faces


def padded_close_ups(detector: Detector, pixels: Pixels, turns: int) -> list[Detection]:
    """A face that fills the picture is found only if it is small, and has something around it."""
    small, factors = shrink(pixels, CLOSE_UP_SIDE)
    margin = max(small.shape) // 5
    padded = cv2.copyMakeBorder(small, margin, margin, margin, margin, cv2.BORDER_REPLICATE)
    found = detect_turned(detector, padded, CLOSE_UP_SIDE * 2, turns, quick=True)
    close_ups = [face.moved(1 / factors, -margin / factors) for face in found]
    return [face for face in close_ups if face.size > min(pixels.shape[:2]) / 5]


def _search_any_way_up(detector: Detector, pixels: Pixels) -> tuple[int, list[Detection]]:
    faces = search_frame(detector, pixels, detector.side)
    upright = _best_score(faces)
    if upright >= detector.certain:
        return 0, without_repeats(faces + _lying_beside(detector, pixels, faces), in_order=True)
    glanced, factors = shrink(pixels, GLANCE_SIDE)
    small = lit if (lit := lit_picture(glanced)) is not None else glanced
    glances = {turns: detect_turned(detector, small, GLANCE_SIDE, turns, quick=True) for turns in (1, 2, 3)}
    score, turns = max((_best_score(found), turns) for turns, found in glances.items())
    if score >= detector.accepted and score > upright:
        turned = search_frame(detector, pixels, detector.side, turns)
        if _best_score(turned) >= max(detector.certain, upright + 0.03):
            return turns, without_repeats(turned + faces) if detector.confirms else turned
    if upright < detector.accepted and detector.confirms and (unveiled := stretched(glanced)) is not None:
        found = detect_turned(detector, unveiled, GLANCE_SIDE, 0)
        faces = without_repeats(faces + [face.moved(1 / factors) for face in found if face.score >= _IN_THE_DARK])
    return 0, faces


def _lying_beside(detector: Detector, pixels: Pixels, faces: list[Detection]) -> list[Detection]:
    """Hints of heads that lie on their side, about as large as the upright ones. So small a look costs little."""
    longer, largest = max(pixels.shape[:2]), max(face.size for face in faces if face.score >= detector.certain)
    side = min(round(longer * _GLIMPSED / largest), longer // 4)
    if not detector.confirms or largest > longer / 3 or largest * side / longer < TINY:
        return []
    small, factors = shrink(pixels, side)
    found = (face for turns in (1, 3) for face in detect_turned(detector, small, side, turns, quick=True))
    return [replace(face.moved(1 / factors), score=0.0) for face in found if face.score >= detector.accepted]


def detect_turned(detector: Detector, pixels: Pixels, side: int, turns: int, *, quick: bool = False) -> list[Detection]:
    small, factors = shrink(pixels, side)
    if max(small.shape[:2]) < 64:
        small, factors = cv2.resize(small, None, fx=3, fy=3, interpolation=cv2.INTER_CUBIC), factors * 3
    seen = np.ascontiguousarray(np.rot90(small, turns))
    found = detector.detect(seen, quick=quick)
    return [face.turned(-turns, seen.shape[1], seen.shape[0]).moved(1 / factors) for face in found]


def _best_score(faces: list[Detection]) -> float:
    return max((face.score for face in faces), default=0.0)
