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
from facehull.vision.detection import Detection, boxes_of, overlap, shrink
from facehull.vision.lighting import stretched
from facehull.vision.search import GLANCE_SIDE, detect_turned, padded_close_ups
from facehull.vision.tiles import halvings, in_tiles
from facehull.vision.yunet import YuNet

FAINT = 0.12
_SMALL_FACE, _MORE_BY_SIZE, _LARGE_FACE = 0.13, 1.0, 0.4
"""The score to be hidden: for the smallest, what is added for a face as large as the picture, and the most."""
_SPECK, _SPECK_SIZES, _SPECKS_ACROSS = 0.5, (16, 24), 56
"""What is too small to be recognised needs that score. In a larger picture there are more such, and they are larger."""
_TURNED, _STRETCHED = 0.8, 0.5
"""The scores that count where the picture is turned, and where its levels are stretched."""
_UPRIGHT_FIRST = 0.1
_SAME_FACE, _SURE = 0.4, 0.8
_SMALLEST_SIDE, _SMALL_PICTURE = 120, 320


def candidates_in(detector: YuNet, pixels: Pixels, *, with_mirror: bool = True) -> list[Detection]:
    """The likeliest first, down to the `FAINT`."""
    found = _at_the_edge(detector, shrink(pixels, GLANCE_SIDE)) + padded_close_ups(detector, pixels, 0)
    for factor, level in halvings(pixels, _SMALLEST_SIDE):
        faces = in_tiles(partial(_upright, detector, with_mirror), level)
        if factor > 1 or max(level.shape) <= _SMALL_PICTURE:
            faces += in_tiles(partial(_in_other_views, detector), level)
        found += [face.moved(factor) for face in faces]
    boxes, ranks = boxes_of(found), [face.score / (1 + _UPRIGHT_FIRST * bool(face.turns)) for face in found]
    sized = np.hstack([boxes[:, :2], boxes[:, 2:] - boxes[:, :2]])
    kept = [found[row] for row in (cv2.dnn.NMSBoxes(sized, ranks, 0.0, _SAME_FACE) if found else ())]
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


def _upright(detector: YuNet, with_mirror: bool, pixels: Pixels) -> list[Detection]:
    """What the detector is sure of in either view stays so."""
    faces = detector.detect(pixels, weakest=FAINT)
    if not (faces and with_mirror):
        return faces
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


def _in_other_views(detector: YuNet, pixels: Pixels) -> list[Detection]:
    turned = (face for turns in (1, 2, 3) for face in detect_turned(detector, pixels, max(pixels.shape), turns))
    lit = detector.detect(view) if (view := stretched(pixels)) is not None else []
    return [face for face in turned if face.score >= _TURNED] + [face for face in lit if face.score >= _STRETCHED]


def _at_the_edge(detector: YuNet, shrunk: tuple[Pixels, Matrix]) -> list[Detection]:
    """Half a face and its mirror image make a whole one."""
    pixels, factors = shrunk
    margin, whole = max(pixels.shape[:2]) // 5, np.array([0, 0, *pixels.shape[1::-1]])
    mirrored = cv2.copyMakeBorder(pixels, 0, 0, margin, margin, cv2.BORDER_REFLECT)
    faces = (face.moved(shift=(-margin, 0)) for face in detect_turned(detector, mirrored, 2 * GLANCE_SIDE, 0))
    halves = (face for face in faces if 0.3 < overlap(face.box, whole, of_smaller=True).item() < 0.8)
    return [face.moved(1 / factors) for face in halves if face.score >= detector.certain - 0.1]
