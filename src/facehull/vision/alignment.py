"""Warping a face onto the standard five-point layout."""

import cv2
import numpy as np

from facehull.arrays import Matrix, Pixels
from facehull.vision.detection import shrink, window

FIVE_POINTS = np.array(
    [[38.2946, 51.6963], [73.5318, 51.5014], [56.0252, 71.7366], [41.5493, 92.3655], [70.7299, 92.2041]]
)
"""Where ArcFace and its kin expect the landmarks in a 112 x 112 crop."""


def similarity_transform(source: Matrix, target: Matrix) -> Matrix:
    """The 2 x 3 rotation, scaling and shift that best carries `source` to `target`, by least squares."""
    z, w = ([complex(x, y) for x, y in points.tolist()] for points in (source, target))  # Too few to repay NumPy.
    middle = sum(z) / len(z)
    spread = max(sum(abs(point - middle) ** 2 for point in z), 1e-9)
    factor = sum((point - middle).conjugate() * goal for point, goal in zip(z, w, strict=True)) / spread or 1e-3
    shift = sum(w) / len(w) - factor * middle
    return np.array([[factor.real, -factor.imag, shift.real], [factor.imag, factor.real, shift.imag]])


def transform_points(points: Matrix, transform: Matrix) -> Matrix:
    return points @ transform[:, :2].T + transform[:, 2]


def warp(pixels: Pixels, transform: Matrix, size: tuple[int, int]) -> Pixels:
    """`cv2.warpAffine` to `size` (width, height), smoothing first where it would skip pixels."""
    (a, b, _), (c, d, _) = transform.tolist()
    zoom = abs(a * d - b * c) ** 0.5
    if zoom < 0.6:
        corners = np.array([[0, 0], [size[0], 0], [0, size[1]], size], float)
        needed = transform_points(corners, cv2.invertAffineTransform(transform))
        start, inside = window(needed.min(0), needed.max(0) + 1, pixels.shape[1::-1])
        region = pixels[inside]
        pixels, factors = shrink(region, max(region.shape[:2]) * zoom * 1.2)
        origin = start + 0.5 / factors - 0.5
        transform = np.column_stack([transform[:, :2] / factors, transform_points(origin, transform)])
    return cv2.warpAffine(pixels, transform, size, flags=cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
