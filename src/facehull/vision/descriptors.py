"""Descriptors that need no network."""

from typing import Protocol

import cv2
import numpy as np

from facehull.arrays import Matrix, Pixels
from facehull.vision.alignment import FIVE_POINTS, similarity_transform, warp
from facehull.vision.detection import Detection

LBP_SIZE = (96, 120)
LBP_GRID = (10, 8)
PIXELS_SIZE = (40, 45)
_SYMMETRIC_POINTS = (FIVE_POINTS + (FIVE_POINTS * (-1, 1) + (112, 0))[[1, 0, 2, 4, 3]]) / 2


class Descriptor(Protocol):
    identity: str
    """Descriptors can be compared only if this is the same."""
    needs_landmarks: bool

    def describe(self, pixels: Pixels, face: Detection) -> Matrix:
        """Blocks x numbers, in single precision."""


class Lbp:
    """The ranking paper's: 8 x 10 blocks of 59 uniform patterns. Square roots make Euclidean distances meaningful."""

    identity = "lbp"
    needs_landmarks = False

    def describe(self, pixels: Pixels, face: Detection) -> Matrix:
        from facehull.core.lbp import lbp_histograms

        return _rooted(lbp_histograms(grey_face(pixels, face, LBP_SIZE), LBP_GRID, 2))


class MultiScaleLbp:
    """LBP at several scales, with each block and its mirror image counted together."""

    identity = "mlbp"
    needs_landmarks = False
    scales = (((96, 120), (10, 8), 1), ((96, 120), (10, 8), 2), ((48, 60), (10, 8), 2), ((48, 60), (5, 4), 3))

    def describe(self, pixels: Pixels, face: Detection) -> Matrix:
        from facehull.core.lbp import lbp_histograms

        picture, blocks = grey_face(pixels, face, LBP_SIZE), []
        for size, (rows, columns), radius in self.scales:
            scaled = cv2.resize(picture, size, interpolation=cv2.INTER_AREA)
            counts = lbp_histograms(scaled, (rows, columns), radius) + lbp_histograms(scaled[:, ::-1], (rows, columns), radius)
            blocks.append(counts.reshape(rows, columns, -1)[:, : columns // 2].reshape(-1, counts.shape[1]))
        return _rooted(np.vstack(blocks))


class EqualisedPixels:
    """The exemplar paper's: the detector's box as 45 x 40 grey pixels, with its histogram equalised."""

    identity = "pixels"
    needs_landmarks = False

    def describe(self, pixels: Pixels, face: Detection) -> Matrix:
        return cv2.equalizeHist(_grey_box(pixels, face, PIXELS_SIZE)).reshape(1, -1) / np.float32(255)


def grey_face(pixels: Pixels, face: Detection, size: tuple[int, int] = LBP_SIZE) -> Pixels:
    """The face as LBP sees it."""
    if face.landmarks is None:
        return _grey_box(pixels, face, size)
    target = (_SYMMETRIC_POINTS - (56, 62)) * (size[0] / 92) + (np.array(size) - 1) / 2
    return cv2.cvtColor(warp(pixels, similarity_transform(face.landmarks, target), size), cv2.COLOR_RGB2GRAY)


def _grey_box(pixels: Pixels, face: Detection, size: tuple[int, int]) -> Pixels:
    limit = np.array(pixels.shape[1::-1])
    start = face.box[:2].round().clip(0, limit - 1).astype(int)
    stop = face.box[2:].round().clip(start + 1, limit).astype(int)
    grey = cv2.cvtColor(pixels[start[1] : stop[1], start[0] : stop[0]], cv2.COLOR_RGB2GRAY)
    seen = np.ascontiguousarray(np.rot90(grey, face.turns))
    return cv2.resize(seen, size, interpolation=cv2.INTER_AREA if seen.shape[1] > size[0] else cv2.INTER_LINEAR)


def _rooted(counts: Matrix) -> Matrix:
    return np.sqrt(counts / counts.sum(1, keepdims=True), dtype=np.float32)
