"""The YuNet face detector (Wu, Peng and Yu, 2023)."""

import math
from functools import lru_cache, partial
from pathlib import Path

import cv2
import numpy as np

from facehull.arrays import Matrix, Pixels
from facehull.networks import YUNET
from facehull.vision import close_look
from facehull.vision.detection import Detection, unsuppressed
from facehull.vision.runtime import Network
from facehull.vision.yunet_graph import ANY_SHAPE, STRIDES, rearranged

WEAKEST = 0.4
_LYING = ((close_look.SIDE, close_look.SIDE), (256, 256), (448, 768), (576, 1024), (768, 1024))
_FIXED_SHAPES = tuple(dict.fromkeys(shape for lying in _LYING for shape in (lying, lying[::-1])))
"""What most photos and clips come to, the smallest first."""
_SLOWER, _PLANNING = 1.3, 50_000
"""At any other shape the network takes this many times as long, and as long as for so many pixels to plan."""


class YuNet:
    accepted = 0.6
    certain = 0.85
    side = 1024
    confirms = True

    def __init__(self, path: Path) -> None:
        self._networks = {
            shape: Network(path, f"{YUNET.sha256} with joined heads {shape}", partial(rearranged, shape=shape))
            for shape in (ANY_SHAPE, *_FIXED_SHAPES)
        }

    def detect(self, pixels: Pixels, *, quick: bool = False, weakest: float = WEAKEST) -> list[Detection]:
        height, width = pixels.shape[:2]
        rows, columns = _cheapest_shape(height + -height % 32, width + -width % 32)
        padded = cv2.copyMakeBorder(pixels, 0, rows - height, 0, columns - width, cv2.BORDER_CONSTANT)
        boxes, landmarks, scores = self.anchors_in(padded, weakest)
        kept = unsuppressed(boxes, scores, 0.3)
        return [Detection(boxes[index], landmarks[index], float(scores[index])) for index in kept]

    def refine(self, pixels: Pixels, face: Detection) -> Detection:
        return close_look.CloseLook(self.anchors_in, pixels).refine(face, is_sure=face.score >= self.accepted)

    def polish(self, pixels: Pixels, face: Detection) -> Detection:
        return close_look.CloseLook(self.anchors_in, pixels).polished(face)

    def anchors_in(self, pixels: Pixels, weakest: float = WEAKEST) -> tuple[Matrix, Matrix, Matrix]:
        """Boxes, landmarks and scores of the anchors that see something like a face."""
        height, width = pixels.shape[:2]
        anchors = self._networks.get((height, width), self._networks[ANY_SHAPE])(pixels)
        found = np.flatnonzero(np.minimum(anchors[:, 0], anchors[:, 1]) >= math.log(weakest**2 / (1 - weakest**2)))
        scores = (1 + np.exp(-anchors[found, :2], dtype=np.float64)).prod(1) ** -0.5
        found, scores = found[scores >= weakest], scores[scores >= weakest]
        rows, grid = anchors[found], _grid(height, width)[found]
        points = (rows[:, 2:].reshape(-1, 7, 2) + grid[:, None, :2]) * grid[:, None, 2:]
        extents = np.exp(rows[:, 4:6]) * grid[:, 2:] / 2
        return np.hstack([points[:, 0] - extents, points[:, 0] + extents]), points[:, 2:], scores


def _cheapest_shape(height: int, width: int) -> tuple[int, int]:
    cost = _SLOWER * height * width + _PLANNING
    fitting = (shape for shape in _FIXED_SHAPES if height <= shape[0] and width <= shape[1])
    return next((shape for shape in fitting if shape[0] * shape[1] <= cost), (height, width))


@lru_cache(16)
def _grid(height: int, width: int) -> Matrix:
    """Each anchor's column, row and stride."""
    levels = [
        np.broadcast_arrays(np.arange(width // stride), np.arange(height // stride)[:, None], float(stride))
        for stride in STRIDES
    ]
    return np.vstack([np.stack(level, -1).reshape(-1, 3) for level in levels])
