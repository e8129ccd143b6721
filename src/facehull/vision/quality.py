"""How good a picture of a face is, without describing it."""

import cv2
import numpy as np

from facehull.arrays import Pixels
from facehull.vision.detection import Detection

HOPELESS_SHARPNESS, AMPLE_SHARPNESS = 0.13, 0.35
_WIDTHS, _SCORES = (12, 64), (0.5, 0.9)
"""From useless to ample."""


def quality_of(pixels: Pixels, face: Detection, scale: float = 1.0) -> float:
    """From 0 to 1: the worst of its size, its sharpness and the detector's certainty."""
    measures = (
        (face.width / scale, _WIDTHS),
        (sharpness_of(pixels, face), (HOPELESS_SHARPNESS, AMPLE_SHARPNESS)),
        (face.score, _SCORES),
    )
    return round(float(min(np.interp(value, ends, (0, 1)) for value, ends in measures)), 2)


def sharpness_of(pixels: Pixels, face: Detection) -> float:
    """Fine detail against coarse contrast on the face at 32 px, so that neither size nor exposure counts."""
    x1, y1, x2, y2 = face.box.clip(0).astype(int)
    region = pixels[y1:y2, x1:x2]
    if not region.size:
        return 0.0
    grey = cv2.cvtColor(region, cv2.COLOR_RGB2GRAY).astype(np.float32)
    grey = cv2.resize(grey, (32, 32), interpolation=cv2.INTER_AREA)
    return float(np.abs(cv2.Laplacian(grey, cv2.CV_32F)[2:-2, 2:-2]).mean() / (grey.std() + 1))
