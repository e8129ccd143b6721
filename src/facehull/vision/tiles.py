"""Searching a picture of any size in pieces, so that neither memory nor what is found depends on that size."""

import math
from collections.abc import Callable, Iterator
from itertools import pairwise, product

import cv2
import numpy as np

from facehull.arrays import Pixels
from facehull.vision.detection import Detection

Search = Callable[[Pixels], list[Detection]]
_LONG, _SHORT = 1024, 768
_SHARED = 128
"""With the next tile. A face that is larger may be cut in both, and is found whole in a smaller copy."""
_SPARE = 1.4
"""A picture of up to so many tiles' area is searched whole."""


def in_tiles(search: Search, pixels: Pixels) -> list[Detection]:
    """Each face comes from the tile in whose own part its middle lies."""
    height, width = pixels.shape[:2]
    if max(height, _SHARED) * max(width, _SHARED) <= _SPARE * _LONG * _SHORT:
        return search(pixels)
    across, down = (_LONG, _SHORT) if width >= height else (_SHORT, _LONG)
    found = []
    for (x, *columns), (y, *rows) in product(_spans(width, across), _spans(height, down)):
        faces = (face.moved(shift=(x, y)) for face in search(pixels[y : y + down, x : x + across]))
        low, high = np.array([columns, rows]).T
        found += [face for face in faces if ((low <= face.centre) & (face.centre < high)).all()]
    return found


def halvings(pixels: Pixels, smallest: int) -> Iterator[tuple[int, Pixels]]:
    """The picture and its halves, each with how many times smaller it is, down to a longer side below `smallest`."""
    yield (factor := 1), pixels
    while max(pixels.shape[:2]) >= smallest and min(pixels.shape[:2]) > 1:
        pixels, factor = cv2.resize(pixels, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA), 2 * factor
        yield factor, pixels


def _spans(length: int, side: int) -> Iterator[tuple[int, float, float]]:
    """Where each tile starts, and its own part. Those overlap a little, since two tiles place a face differently."""
    count = max(math.ceil((length - _SHARED) / (side - _SHARED)), 1)
    starts = np.linspace(0, max(length - side, 0), count).round().astype(int).tolist()
    borders = [
        -math.inf,
        *((start + side + after) / 2 for start, after in pairwise(starts)),
        math.inf,
    ]
    return (
        (start, borders[place] - _SHARED / 8, borders[place + 1] + _SHARED / 8) for place, start in enumerate(starts)
    )
