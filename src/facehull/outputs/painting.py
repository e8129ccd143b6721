"""Painting over faces, and around those that may be seen."""

from collections.abc import Iterable, Sequence

import numpy as np

from facehull.arrays import Matrix, Pixels
from facehull.vision.hiding.covering import Cover

PAINT = (96, 96, 96)
"""Flat, since a blur or a mosaic can be recognised, and partly undone."""


def paint(pixels: Pixels, covers: Sequence[Cover], shown: Iterable[Matrix] = ()) -> Pixels:
    """In place. A face that is `shown` is spared margins and doubtful boxes, but not another face."""
    spared = [(place := _place(box), pixels[place].copy()) for box in shown]
    for cover in covers:
        pixels[_place(cover.area)] = PAINT
    for place, content in spared:
        pixels[place] = content
    for cover in covers if spared else ():
        if cover.is_sure:
            pixels[_place(cover.face)] = PAINT
    return pixels


def share_painted(pixels: Pixels, box: Matrix) -> float:
    part = pixels[_place(box)]
    return float((part == PAINT).all(2).mean()) if part.size else 1.0


def _place(box: Matrix) -> tuple[slice, slice]:
    (x1, y1), (x2, y2) = np.floor(box[:2]).clip(0).astype(int), np.ceil(box[2:]).clip(0).astype(int)
    return slice(y1, y2), slice(x1, x2)
