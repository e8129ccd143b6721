"""HDR video (ITU-R BT.2100) brought to the range and colours that the detectors know."""

from functools import cache

import cv2
import numpy as np

from facehull.arrays import Matrix, Pixels

PQ, HLG = 16, 18
HDR_TRANSFERS = (PQ, HLG)
_BT2020_TO_BT709 = np.array([[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]])
_STEPS_TO_WHITE = 4096
_KNEE = 0.6


def to_standard_range(rgb: Pixels, transfer: int) -> Pixels:
    linear = cv2.transform(cv2.LUT(rgb, _to_linear(transfer)), _BT2020_TO_BT709)
    return _to_display().take(linear)


@cache
def _to_linear(transfer: int) -> Matrix:
    """Display light for each 8-bit signal value, in steps of which HDR's reference white (203 nits) has 4096."""
    signal = np.arange(256) / 255
    if transfer == PQ:
        power = signal ** (1 / 78.84375)
        nits = 10000 * (np.maximum(power - 0.8359375, 0) / (18.8515625 - 18.6875 * power)) ** (1 / 0.1593017578125)
    else:
        scene = np.where(signal <= 0.5, signal**2 / 3, (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12)
        nits = 1000 * scene**1.2
    return (nits / 203 * _STEPS_TO_WHITE).round().clip(0, 65535).astype(np.uint16)


@cache
def _to_display() -> Pixels:
    """Skin tones pass unchanged; highlights above the knee are rolled off instead of clipped."""
    light = np.arange(65536) / _STEPS_TO_WHITE
    over = np.maximum(light - _KNEE, 0)
    light = np.minimum(light, _KNEE) + over / (1 + over / (1 - _KNEE))
    return (255 * light ** (1 / 2.4)).round().astype(np.uint8)
