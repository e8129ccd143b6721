"""Brightening what is too dark for the networks, which were trained on well-lit pictures."""

import cv2
import numpy as np

from facehull.arrays import Pixels

DARK_FACE, LIT_FACE = 40.0, 100.0
"""Mean grey levels."""
DARK_PICTURE, LIT_PICTURE = 48.0, 170.0
"""Levels below which nine tenths of a picture lie."""
_BLACK = 1.0
_SAMPLED_SIDE = 32
_FLAT, _SPREAD, _MOST_GAIN = 80, 180, 10
"""Ranges of grey levels, before and after stretching."""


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


def stretched(pixels: Pixels) -> Pixels | None:
    """With the levels of all of it, or else of its darker part, spread out. None unless they are flat."""
    grey = cv2.cvtColor(
        cv2.resize(pixels, (2 * _SAMPLED_SIDE,) * 2, interpolation=cv2.INTER_NEAREST), cv2.COLOR_RGB2GRAY
    )
    levels = np.sort(grey, axis=None, kind="stable")
    parting = cv2.threshold(grey, 0, 1, cv2.THRESH_OTSU)[0]
    for part in (levels, levels[levels <= parting]):
        low, high = part[[len(part) // 50, len(part) * 19 // 20]].tolist() if len(part) else (0, 0)
        if _BLACK < high - low < _FLAT:
            spread = (np.arange(256) - low) * (_SPREAD / max(high - low, _SPREAD / _MOST_GAIN)) + _SPREAD / 10
            return cv2.LUT(pixels, spread.clip(0, 255).astype(np.uint8))
    return None


def _amplified(pixels: Pixels, gain: float) -> Pixels:
    return cv2.convertScaleAbs(pixels, alpha=gain)
