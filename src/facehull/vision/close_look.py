"""Detecting a face again, upright and at a set size. A network gains far more from this than it costs.

YuNet sees something in a face that is tilted far or upside down, but gives it the landmarks of an upright one. Such a
face does not hold still under a close look, and only then is it tried at other angles. The scores below were chosen on
turned copies of `fairface/fit` and LFW, and on pictures without faces.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from operator import attrgetter

import cv2
import numpy as np

from facehull.arrays import Matrix, Pixels
from facehull.vision.alignment import FIVE_POINTS, similarity_transform, transform_points, warp
from facehull.vision.detection import Detection
from facehull.vision.lighting import lit_face

SIDE = 128
_POINTS = (FIVE_POINTS - (56, 62)) * 0.8 + SIDE / 2
_FACE, _PROFILE = 80, 48
"""Sizes in a view. A profile is known best when it is small."""
_SMALLEST_TURNED, _ANGLES, _TILTED = 20, (45, -45, 90, -90, 135, -135, 180), 20
_CONFIRMED, _SURE, _STEADY, _UNBEATABLE = 0.75, 0.87, 0.875, 0.92
_SLACK, _MARGIN = 0.03, 0.01
_MOST_LOOKS, _STILL = 3, 0.02
_MIRRORED = [1, 0, 2, 4, 3]
_score = attrgetter("score")


@dataclass(frozen=True)
class CloseLook:
    """`anchors_in` gives the boxes, landmarks and scores that the network sees in a view of `SIDE` pixels."""

    anchors_in: Callable[[Pixels], tuple[Matrix, Matrix, Matrix]]
    pixels: Pixels

    def refine(self, face: Detection, *, is_sure: bool) -> Detection:
        """A candidate that is not sure gets a higher score if it proves to be a face."""
        seen = self._at_landmarks(face)
        if face.size < _SMALLEST_TURNED or (is_sure and max(face.score, seen.score) - _shift(face, seen) >= _STEADY):
            return replace(face, landmarks=seen.landmarks)
        if seen.score >= _SURE and _tilt(seen) > _TILTED:
            seen = self._settled(seen)
        if turned := self._at_another_angle(face, max(face.score, seen.score)):
            return turned
        if is_sure:
            return replace(face, landmarks=seen.landmarks)
        best = max(seen, self._at_box(face, 0, _PROFILE), key=_score)
        is_confirmed = best.score >= (_SURE if face.turns else _CONFIRMED)
        return replace(face, landmarks=best.landmarks, score=best.score) if is_confirmed else face

    def polished(self, face: Detection) -> Detection:
        """With steadier landmarks, from two more looks. One is in a mirror, which cancels YuNet's lean to one side."""
        mirroring = np.array([[-1, 0, SIDE - 1], [0, 1, 0]])
        transform = mirroring @ np.vstack([similarity_transform(_landmarks(face), _POINTS), (0, 0, 1)])
        if not (seen := self._through(transform, face)).score:
            return face
        first = replace(face, landmarks=_landmarks(seen)[_MIRRORED])
        return replace(face, landmarks=(_landmarks(first) + _landmarks(self._at_landmarks(first))) / 2)

    def _at_another_angle(self, face: Detection, to_beat: float) -> Detection | None:
        if to_beat >= _UNBEATABLE:
            return None
        turned = max((self._at_box(face, angle, _FACE) for angle in _ANGLES), key=_score)
        if turned.score < max(to_beat, _CONFIRMED) - _SLACK:
            return None
        turned = self._settled(turned)
        is_better = turned.score >= max(to_beat + _MARGIN, _SURE)
        return turned if is_better and (face.turns or _tilt(turned) > _TILTED) else None

    def _settled(self, face: Detection) -> Detection:
        """Each look undoes only a part of a tilt."""
        for _ in range(_MOST_LOOKS):
            seen = self._at_landmarks(face)
            if seen.score < face.score - _MARGIN:
                break
            face, shift = seen, _shift(face, seen)
            if shift < _STILL:
                break
        return face

    def _at_landmarks(self, face: Detection) -> Detection:
        return self._through(similarity_transform(_landmarks(face), _POINTS), face)

    def _at_box(self, face: Detection, angle: int, size: float) -> Detection:
        transform = cv2.getRotationMatrix2D(face.centre.tolist(), 90 * face.turns + angle, size / face.size)
        transform[:, 2] += SIDE / 2 - face.centre
        return self._through(transform, face)

    def _through(self, transform: Matrix, face: Detection) -> Detection:
        """What is in the middle of this view; if nothing is, the face with a score of 0."""
        boxes, landmarks, scores = self.anchors_in(lit_face(warp(self.pixels, transform, (SIDE, SIDE))))
        central = np.abs(boxes[:, :2] + boxes[:, 2:] - SIDE).max(1) < SIDE / 3
        if not central.any():
            return replace(face, score=0.0)
        # Neighbouring anchors see the same face, and their average is steadier than the best of them.
        weights = np.exp((scores - scores.max()) * 30) * central
        best, back = weights.argmax(), cv2.invertAffineTransform(transform)
        average = transform_points((weights @ landmarks.reshape(-1, 10)).reshape(5, 2) / weights.sum(), back)
        centre = transform_points((boxes[best, :2] + boxes[best, 2:]) / 2, back)
        turns = round(math.atan2(transform[0, 1], transform[0, 0]) / (math.pi / 2)) % 4
        extent = (boxes[best, 2:] - boxes[best, :2])[:: -1 if turns % 2 else 1] * math.hypot(*back[0, :2]) / 2
        return Detection(np.concatenate([centre - extent, centre + extent]), average, float(scores[best]), turns)


def _landmarks(face: Detection) -> Matrix:
    assert face.landmarks is not None
    return face.landmarks


def _shift(face: Detection, seen: Detection) -> float:
    """How far the landmarks have moved, in face sizes."""
    return float(np.abs(_landmarks(seen) - _landmarks(face)).mean()) / face.size


def _tilt(face: Detection) -> float:
    """In degrees from upright."""
    across, down = _landmarks(face)[3:].sum(0) - _landmarks(face)[:2].sum(0)
    return abs(math.degrees(math.atan2(across, down)))
