"""Finding all that may be a face, in order to hide it. A miss is a leak here, and a false box only a blemish.

The picture is searched at its full size and at each half of that. A weak candidate counts by what the detector makes of
it and of its mirror image, and a large one needs more, since it would cost more of the picture. The scores were chosen
on `wider/fit`.
"""

import math
from dataclasses import replace
from functools import partial

import cv2
import numpy as np

from facehull.arrays import Matrix, Pixels
from facehull.vision.detection import Detection, boxes_of, overlap, shrink, unsuppressed
from facehull.vision.lighting import stretched
from facehull.vision.search import GLANCE_SIDE, detect_turned, padded_close_ups
from facehull.vision.tiles import Search, halvings, in_tiles
from facehull.vision.yunet import YuNet

FAINT = 0.12
_SMALL_FACE, _MORE_BY_SIZE, _LARGE_FACE = 0.13, 1.0, 0.4
"""The score to be hidden: for the smallest, what is added for a face as large as the picture, and the most."""
_SPECK, _SPECK_SIZES, _SPECKS_ACROSS = 0.5, (16, 24), 56
"""What is too small to be recognised needs that score. In a larger picture there are more such, and they are larger."""
_TURNED, _STRETCHED = 0.8, 0.5
"""The scores that count where the picture is turned, and where its levels are stretched."""
_UPRIGHT_FIRST, _NO_WEIGHT, _WEIGHT_BY_CHANCE = 0.1, 0.65, 0.2
_UPRIGHT, _LARGE_PICTURE = 0.9, 4_000_000
"""Without a face of that score, a picture of up to so many pixels is turned at its full size too."""
_SAME_FACE, _SURE = 0.4, 0.8
_SMALLEST_SIDE, _SMALL_PICTURE = 120, 320


def candidates_in(detector: YuNet, pixels: Pixels, *, with_mirror: bool = True) -> list[Detection]:
    """The likeliest first, down to the `FAINT`."""
    levels = list(halvings(pixels, _SMALLEST_SIDE))

    def in_levels(search: Search, turns: int = 0, *, finest: bool = True) -> list[Detection]:
        chosen = levels if finest or max(pixels.shape) <= _SMALL_PICTURE else levels[1:]
        return [
            face.moved(factor) for factor, level in chosen for face in in_tiles(partial(_turned, search, turns), level)
        ]

    thorough = partial(_with_mirror, detector) if with_mirror else partial(detector.detect, weakest=FAINT)
    upright = in_levels(thorough) + padded_close_ups(detector, pixels, 0)
    found = (
        upright
        + _at_the_edge(detector, shrink(pixels, GLANCE_SIDE))
        + in_levels(partial(_unveiled, detector), finest=False)
    )
    is_large = pixels.size > 3 * _LARGE_PICTURE
    is_in_doubt = with_mirror and not is_large and all(face.score < _UPRIGHT for face in upright)
    for turns in (1, 2, 3):
        glimpsed = in_levels(detector.detect, turns, finest=is_in_doubt)
        lies_so = _weight_of(glimpsed) > max(_weight_of(upright), _WEIGHT_BY_CHANCE * is_large)
        found += in_levels(thorough, turns) if lies_so else [face for face in glimpsed if face.score >= _TURNED]
    kept = _best_of(found)
    sure = boxes_of([face for face in kept if face.score >= _SURE])
    return [face for face in kept if face.score >= detector.accepted or not _is_around(face.box, sure)]


def suspicion(face: Detection, size: tuple[int, int]) -> float:
    """Its score over that from which it is hidden."""
    side = math.sqrt(size[0] * size[1])
    is_speck = face.size < min(max(side / _SPECKS_ACROSS, _SPECK_SIZES[0]), _SPECK_SIZES[1])
    return face.score / (_SPECK if is_speck else min(_SMALL_FACE + _MORE_BY_SIZE * face.size / side, _LARGE_FACE))


def _is_around(box: Matrix, faces: Matrix) -> bool:
    """Seen from afar, a head and its shoulders look a little like a face."""
    is_smaller = (faces[:, 2:] - faces[:, :2]).prod(1) < (box[2:] - box[:2]).prod()
    return bool((overlap(box, faces[is_smaller], of_smaller=True) > 0.5).any())


def _best_of(found: list[Detection]) -> list[Detection]:
    ranks = [face.score / (1 + _UPRIGHT_FIRST * bool(face.turns)) for face in found]
    return [found[row] for row in unsuppressed(boxes_of(found), np.array(ranks), _SAME_FACE)]


def _weight_of(found: list[Detection]) -> float:
    """How much these say that the picture lies their way up."""
    return sum(face.score - _NO_WEIGHT for face in _best_of([face for face in found if face.score > _NO_WEIGHT]))


def _turned(search: Search, turns: int, pixels: Pixels) -> list[Detection]:
    seen = np.ascontiguousarray(np.rot90(pixels, turns))
    return [face.turned(-turns, seen.shape[1], seen.shape[0]) for face in search(seen)]


def _with_mirror(detector: YuNet, pixels: Pixels) -> list[Detection]:
    """What the detector is sure of in either view stays so."""
    if not (faces := detector.detect(pixels, weakest=FAINT)):
        return []
    mirrored = [_unmirrored(face, pixels.shape[1]) for face in detector.detect(cv2.flip(pixels, 1), weakest=FAINT)]
    is_same = overlap(boxes_of(faces), boxes_of(mirrored)) > _SAME_FACE
    return [
        face if face.score >= detector.accepted else replace(face, score=(face.score + float(second)) / 2)
        for own, others, same in ((faces, mirrored, is_same), (mirrored, faces, is_same.T))
        for face, second in zip(own, (same * [other.score for other in others]).max(1, initial=0), strict=True)
    ]


def _unmirrored(face: Detection, width: int) -> Detection:
    moved = face.moved(np.array([-1, 1]), (width, 0))
    assert moved.landmarks is not None
    return replace(moved, box=moved.box[[2, 1, 0, 3]], landmarks=moved.landmarks[[1, 0, 2, 4, 3]])


def _unveiled(detector: YuNet, pixels: Pixels) -> list[Detection]:
    return [] if (view := stretched(pixels)) is None else detector.detect(view, weakest=_STRETCHED)


def _at_the_edge(detector: YuNet, shrunk: tuple[Pixels, Matrix]) -> list[Detection]:
    """Half a face and its mirror image make a whole one."""
    pixels, factors = shrunk
    margin, whole = max(pixels.shape[:2]) // 5, np.array([0, 0, *pixels.shape[1::-1]])
    mirrored = cv2.copyMakeBorder(pixels, 0, 0, margin, margin, cv2.BORDER_REFLECT)
    faces = (face.moved(shift=(-margin, 0)) for face in detect_turned(detector, mirrored, 2 * GLANCE_SIDE, 0))
    halves = (face for face in faces if 0.3 < overlap(face.box, whole, of_smaller=True).item() < 0.8)
    return [face.moved(1 / factors) for face in halves if face.score >= detector.certain - 0.1]
