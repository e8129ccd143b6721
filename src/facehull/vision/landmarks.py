"""Five landmarks without a network: a cascade of linear regressions on HOG (Xiong and De la Torre, 2013)."""

from functools import cache
from typing import Any

import cv2
import numpy as np

from facehull.arrays import Matrix, Pixels
from facehull.vision.alignment import FIVE_POINTS, similarity_transform, transform_points, warp

SIDE = 64
ZOOMS = (0.42, 0.5, 0.57, 0.62)
"""Each stage looks more closely than the one before."""
IN_BOX = np.array([[0.31, 0.39], [0.69, 0.39], [0.5, 0.6], [0.345, 0.775], [0.655, 0.775]])
"""Where the landmarks usually lie in a Viola-Jones box."""


def first_guess(box: Matrix) -> Matrix:
    return box[:2] + IN_BOX * (box[2:] - box[:2])


def look(grey: Pixels, landmarks: Matrix, stage: int) -> tuple[Matrix, Matrix]:
    """What a stage sees of a face with these landmarks, and the transform into its frame."""
    transform = similarity_transform(landmarks, (FIVE_POINTS - (56, 68)) * ZOOMS[stage] + SIDE / 2)
    patch = warp(grey, transform, (SIDE, SIDE))
    return np.append(_hog().compute(patch), np.float32(1)), transform


def corrected(landmarks: Matrix, features: Matrix, transform: Matrix, regression: Matrix) -> Matrix:
    """One stage's step. It gives the landmarks' positions in its own frame, as offsets from the frame's centre."""
    return transform_points((features @ regression).reshape(5, 2) + SIDE / 2, cv2.invertAffineTransform(transform))


def regress_landmarks(grey: Pixels, box: Matrix, stages: Matrix) -> Matrix:
    landmarks = first_guess(box)
    for stage, regression in enumerate(stages):
        landmarks = corrected(landmarks, *look(grey, landmarks, stage), regression)
    return landmarks


@cache
def _hog() -> Any:
    return cv2.HOGDescriptor((SIDE, SIDE), (16, 16), (8, 8), (8, 8), 9)
