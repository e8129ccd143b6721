"""Brightening what is too dark for the networks, which were trained on well-lit pictures."""

import cv2
import numpy as np

from facehull.arrays import Pixels

DARK_FACE, LIT_FACE = 40.0, 100.0
"""Mean grey levels."""
DARK_PICTURE, LIT_PICTURE = 48.0, 170.0
"""Levels below which nine tenths of a picture lie."""
_BLACK, _SOME = 1.0, 0.01
_SAMPLED_SIDE = 32


def lit_face(crop: Pixels) -> Pixels:
    """A crop with a face in its middle, as it is unless that face is very dark."""
    top, left = crop.shape[0] // 3, crop.shape[1] // 3
    level = sum(cv2.mean(crop[top : crop.shape[0] - top, left : crop.shape[1] - left])) / 3
    return _amplified(crop, LIT_FACE / level) if _BLACK <= level < DARK_FACE else crop


def lit_picture(pixels: Pixels) -> Pixels | None:
    """None unless nearly all of it is dark. What was well lit in it is washed out, so both need searching."""
    sampled = cv2.resize(pixels, (_SAMPLED_SIDE, _SAMPLED_SIDE), interpolation=cv2.INTER_NEAREST)
    sampled = np.sort(sampled, axis=None, kind="stable")  # For bytes, that is a radix sort.
    level, peak = float(sampled[len(sampled) * 9 // 10]), float(sampled[-1])
    if level >= DARK_PICTURE or peak <= 2 * _BLACK:
        return None
    return _amplified(pixels, LIT_PICTURE / max(level, min(peak, DARK_PICTURE) / 3))


def lit_shadows(pixels: Pixels) -> Pixels | None:
    """None unless some of it is in deep shadow."""
    in_shadow = np.mean((pixels[::4, ::4] > _BLACK) & (pixels[::4, ::4] < DARK_FACE / 2))
    return _amplified(pixels, 4 * LIT_FACE / DARK_FACE) if in_shadow > _SOME else None


def _amplified(pixels: Pixels, gain: float) -> Pixels:
    return cv2.convertScaleAbs(pixels, alpha=gain)
