"""Descriptors that need no network."""

from typing import Protocol

import cv2
import numpy as np

from facehull.arrays import Matrix, Pixels
from facehull.options import CUSTOM
from facehull.vision.alignment import FIVE_POINTS, similarity_transform, warp
from facehull.vision.detection import Detection, window

LBP_SIZE = (96, 120)
LBP_GRID = (10, 8)
PIXELS_SIZE = (40, 45)
_SYMMETRIC_POINTS = (FIVE_POINTS + (FIVE_POINTS * (-1, 1) + (112, 0))[[1, 0, 2, 4, 3]]) / 2


class Descriptor(Protocol):
    identity: str
    """Descriptors can be compared only if this is the same."""
    needs_landmarks: bool
    blocks: int

    def describe(self, pixels: Pixels, face: Detection) -> Matrix:
        """Blocks x numbers, in single precision."""


class Lbp:
    """The ranking paper's: 8 x 10 blocks of 59 uniform patterns. Square roots make Euclidean distances meaningful."""

    identity = "lbp"
    needs_landmarks = False
    blocks = LBP_GRID[0] * LBP_GRID[1]

    def describe(self, pixels: Pixels, face: Detection) -> Matrix:
        from facehull.core.lbp import lbp_histograms

        return _rooted(lbp_histograms(grey_face(pixels, face, LBP_SIZE), LBP_GRID, 2))


class MultiScaleLbp:
    """LBP at three radii, with each block and its mirror image counted together."""

    identity = "mlbp"
    needs_landmarks = False
    radii = (2, 4, 6)
    blocks = len(radii) * LBP_GRID[0] * LBP_GRID[1] // 2

    def describe(self, pixels: Pixels, face: Detection) -> Matrix:
        from facehull.core.lbp import lbp_histograms

        picture = grey_face(pixels, face)
        views = picture, picture[:, ::-1]
        counts = np.array([sum(lbp_histograms(view, LBP_GRID, radius) for view in views) for radius in self.radii])
        left_half = counts.reshape(len(self.radii), *LBP_GRID, -1)[:, :, : LBP_GRID[1] // 2]
        return _rooted(left_half.reshape(self.blocks, -1))


class EqualisedPixels:
    """The exemplar paper's: the detector's box as 45 x 40 grey pixels, with its histogram equalised."""

    identity = "pixels"
    needs_landmarks = False
    blocks = 1

    def describe(self, pixels: Pixels, face: Detection) -> Matrix:
        return cv2.equalizeHist(_grey_box(pixels, face, PIXELS_SIZE)).reshape(1, -1) / np.float32(255)


PLAIN_DESCRIPTORS: dict[str | None, Descriptor] = {"lbp": Lbp(), "mlbp": MultiScaleLbp(), "pixels": EqualisedPixels()}


def block_count(descriptor: str) -> int:
    return PLAIN_DESCRIPTORS[descriptor].blocks if descriptor in PLAIN_DESCRIPTORS else 1


def space_of(descriptor: str, identity: str) -> str:
    """The name that callers keep with a descriptor."""
    return f"{descriptor}-{identity[-12:]}" if descriptor == CUSTOM else descriptor


def grey_face(pixels: Pixels, face: Detection, size: tuple[int, int] = LBP_SIZE) -> Pixels:
    """The face as LBP sees it."""
    if face.landmarks is None:
        return _grey_box(pixels, face, size)
    target = (_SYMMETRIC_POINTS - (56, 66)) * (size[0] / 76) + (np.array(size) - 1) / 2
    return cv2.cvtColor(warp(pixels, similarity_transform(face.landmarks, target), size), cv2.COLOR_RGB2GRAY)


def _grey_box(pixels: Pixels, face: Detection, size: tuple[int, int]) -> Pixels:
    _, inside = window(face.box[:2].round(), face.box[2:].round(), pixels.shape[1::-1])
    grey = cv2.cvtColor(pixels[inside], cv2.COLOR_RGB2GRAY)
    seen = np.ascontiguousarray(np.rot90(grey, face.turns))
    return cv2.resize(seen, size, interpolation=cv2.INTER_AREA if seen.shape[1] > size[0] else cv2.INTER_LINEAR)


def _rooted(counts: Matrix) -> Matrix:
    return np.sqrt(counts / counts.sum(1, keepdims=True), dtype=np.float32)
