"""What a detector reports, and the geometry that every detector shares."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import cv2
import numpy as np

from facehull.arrays import Indices, Matrix, Pixels

_OFF_CENTRE = 0.3
"""In widths and heights. Someone who is half hidden behind another is further off than this."""


@dataclass(frozen=True, eq=False)
class Detection:
    box: Matrix
    """x1, y1, x2, y2. It may reach past the picture's edge."""
    landmarks: Matrix | None
    """Eyes, nose tip and mouth corners, 5 x 2. None for a picture that is already a face crop."""
    score: float
    turns: int = 0
    """Anticlockwise quarter turns of the picture that bring this face upright."""

    @property
    def centre(self) -> Matrix:
        return (self.box[:2] + self.box[2:]) / 2

    @property
    def width(self) -> float:
        return float(max(self.box[2] - self.box[0], 1.0))

    @property
    def size(self) -> float:
        """Side of the square with the box's area."""
        x1, y1, x2, y2 = self.box.tolist()
        return math.sqrt(max((x2 - x1) * (y2 - y1), 1.0))

    @property
    def in_profile(self) -> bool:
        """Whether the head is turned so far that the nose is level with an eye, or beyond."""
        if self.landmarks is None:
            return False
        eyes, nose = self.landmarks[1:3] - self.landmarks[0]
        return bool(abs((nose - eyes / 2) @ eyes) > 0.45 * (eyes @ eyes))

    def moved(self, scale: float | Matrix = 1.0, shift: Matrix | tuple[float, float] = (0.0, 0.0)) -> "Detection":
        """The same face after `point * scale + shift`."""
        landmarks = None if self.landmarks is None else self.landmarks * scale + shift
        return Detection((self.box.reshape(2, 2) * scale + shift).ravel(), landmarks, self.score, self.turns)

    def turned(self, turns: int, width: int, height: int) -> "Detection":
        """The same face after `np.rot90(picture, turns)` of a picture of this width and height."""
        if not turns % 4:
            return self
        points = np.vstack([self.box.reshape(2, 2), *([] if self.landmarks is None else [self.landmarks])])
        for _ in range(turns % 4):
            points = np.column_stack([points[:, 1], width - points[:, 0]])
            width, height = height, width
        box = np.concatenate([points[:2].min(0), points[:2].max(0)])
        return Detection(box, None if self.landmarks is None else points[2:], self.score, (self.turns - turns) % 4)


class Detector(Protocol):
    accepted: float
    """The score from which a detection counts as a face."""
    certain: float
    """The score from which a detection is surely an upright face."""
    side: int
    """The longer side at which a picture is searched first."""
    confirms: bool
    """Whether `refine` can find a weaker candidate to be a face, and which way up it lies."""

    def detect(self, pixels: Pixels, *, quick: bool = False) -> list[Detection]:
        """Faces and weaker candidates at this resolution, best first. A `quick` search makes no second tries."""

    def refine(self, pixels: Pixels, face: Detection) -> Detection:
        """The same face, with landmarks good enough to describe it, and a higher score if it is thereby confirmed."""


def shrink(pixels: Pixels, side: float) -> tuple[Pixels, Matrix]:
    """The picture with its longer side at most `side`, and the x and y factors that it was scaled by."""
    height, width = pixels.shape[:2]
    factor = side / max(height, width)
    if factor >= 1:
        return pixels, np.ones(2)
    size = (max(1, round(width * factor)), max(1, round(height * factor)))
    # Exact halving has a fast path in OpenCV; what remains is too little to alias.
    while pixels.shape[1] >= 2 * size[0] and pixels.shape[0] >= 2 * size[1]:
        pixels = cv2.resize(pixels, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    if pixels.shape[1::-1] != size:
        pixels = cv2.resize(pixels, size, interpolation=cv2.INTER_LINEAR)
    return pixels, np.array([size[0] / width, size[1] / height])


def window(low: Matrix, high: Matrix, size: tuple[int, ...]) -> tuple[Indices, tuple[slice, slice]]:
    """The whole pixels between two corners, at least one: where they begin, and their rows and columns."""
    start = np.floor(low).clip(0, np.array(size) - 1).astype(int)
    stop = np.ceil(high).clip(start + 1, size).astype(int)
    return start, (slice(start[1], stop[1]), slice(start[0], stop[0]))


def boxes_of(faces: Sequence[Detection]) -> Matrix:
    return np.reshape([face.box for face in faces], (-1, 4))


def overlap(first: Matrix, second: Matrix, *, of_smaller: bool = False) -> Matrix:
    """Intersection over union (or over the smaller area) of every box in `first` with every box in `second`."""
    a, b = first.reshape(-1, 1, 4), second.reshape(1, -1, 4)
    shared = (np.minimum(a[..., 2:], b[..., 2:]) - np.maximum(a[..., :2], b[..., :2])).clip(0).prod(-1)
    area_a, area_b = (a[..., 2:] - a[..., :2]).prod(-1), (b[..., 2:] - b[..., :2]).prod(-1)
    return shared / np.maximum(np.minimum(area_a, area_b) if of_smaller else area_a + area_b - shared, 1e-9)


def unsuppressed(boxes: Matrix, scores: Matrix, most_overlap: float) -> Sequence[int]:
    """Rows, the best first, without those that overlap a better one by more."""
    sized = np.hstack([boxes[:, :2], boxes[:, 2:] - boxes[:, :2]])
    return cv2.dnn.NMSBoxes(sized, scores.astype(np.float32), 0.0, most_overlap) if len(scores) else ()


def without_repeats(faces: list[Detection], *, in_order: bool = False) -> list[Detection]:
    """Best first, unless they are `in_order` already, and none that lies mostly inside a better one, or around it."""
    faces = faces if in_order else sorted(faces, key=lambda face: -face.score)
    if len(faces) < 2:
        return faces
    boxes = boxes_of(faces)
    kept = [0]
    for index in range(1, len(faces)):
        if overlap(boxes[index], boxes[kept], of_smaller=True).max() < 0.6:
            kept.append(index)
    return [faces[index] for index in kept]


def is_drawn_around(drawn: Matrix, box: Matrix) -> bool:
    """Whether a box that the user drew, however loosely, means the face in that other box."""
    corners = np.reshape([drawn, box], (2, 2, 2))
    offset = np.abs(np.subtract(*corners.mean(1)))
    size = np.diff(corners, axis=1).mean(0)[0]
    return bool((offset < _OFF_CENTRE * size).all() and overlap(drawn, box).item() > 0.25)
