"""A picture in 16 x 16 grey cells, which resizing and saving again leave almost as they are."""

from itertools import product

import cv2
import numpy as np

from facehull.arrays import Pixels

SIDE = 16
MEAN_CHANGE, LARGEST_CHANGE = 1.0, 6
"""In grey levels, between two copies of one picture."""
_OUTLINE_CHANGE = 0.2
"""The share of an outline's bits that an edit may change. Another picture changes about half."""
_KEY_STEP = 4
_TALL = 1200
"""From this height on, a cell may end on a whole row, which makes averaging several times quicker."""


def miniature_of(pixels: Pixels) -> bytes:
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    if len(grey) >= _TALL:
        bands = np.split(grey, np.rint(np.arange(1, SIDE) * len(grey) / SIDE).astype(int))
        grey = np.vstack([cv2.reduce(band, 0, cv2.REDUCE_AVG, dtype=cv2.CV_32F) for band in bands])
    return cv2.convertScaleAbs(cv2.resize(grey, (SIDE, SIDE), interpolation=cv2.INTER_AREA)).tobytes()


def is_same_picture(first: bytes, second: bytes) -> bool:
    change = np.abs(_cells(first) - _cells(second))
    return bool(change.mean() <= MEAN_CHANGE and change.max() <= LARGEST_CHANGE)


def is_same_framing(first: bytes, second: bytes) -> bool:
    """Whether everything lies where it lay, whatever was done to the light and colour."""
    one, other = (cells - cells.mean() for cells in (_cells(first), _cells(second)))
    return bool((one * other).sum() >= 0.9 * np.linalg.norm(one) * np.linalg.norm(other))


def outline_of(miniature: bytes) -> bytes:
    """Only whether each cell is brighter than the next. That outlasts an edit, and is no picture."""
    return np.packbits(np.diff(_cells(miniature).reshape(SIDE, SIDE)) > 0).tobytes()


def is_same_outline(first: bytes, second: bytes) -> bool:
    return (int.from_bytes(first) ^ int.from_bytes(second)).bit_count() <= _OUTLINE_CHANGE * 8 * len(first)


def key_of(miniature: bytes) -> int:
    """The brightness of the four quarters as one number, which an index can look up."""
    return _packed(_quarters(miniature) // _KEY_STEP)


def keys_near(miniature: bytes) -> set[int]:
    """The keys that copies of this picture can have."""
    steps = (_quarters(miniature)[:, None] + (-MEAN_CHANGE, MEAN_CHANGE)).clip(0, 255) // _KEY_STEP
    return {_packed(np.array(each)) for each in product(*map(set, steps.tolist()))}


def _cells(miniature: bytes) -> np.ndarray:
    return np.frombuffer(miniature, np.uint8).astype(np.float32)


def _quarters(miniature: bytes) -> np.ndarray:
    return _cells(miniature).reshape(2, SIDE // 2, 2, SIDE // 2).mean((1, 3)).ravel()


def _packed(steps: np.ndarray) -> int:
    return int.from_bytes(steps.astype(np.uint8).tobytes())
