"""Blockwise histograms of uniform local binary patterns (Ahonen, Hadid and Pietikainen, 2006)."""

import numpy as np
from numba import njit

from facehull.arrays import Indices, Matrix, Pixels
from facehull.core.samples import check_count
from facehull.errors import UsageError

BINS = 59


def _bin_of(pattern: int) -> int:
    """The bin of an 8-bit pattern, numbered as scikit-image's `nri_uniform` does."""
    bits = [pattern >> position & 1 for position in range(8)]
    ones = sum(bits)
    if sum(bits[position] != bits[position - 1] for position in range(8)) > 2:
        return BINS - 1
    if ones in (0, 8):
        return 0 if ones == 0 else BINS - 2
    first = next(position for position in range(8) if bits[position] and not bits[position - 1])
    return 1 + (ones - 1) * 8 + (8 - first) % 8


_BIN_TABLE = np.array([_bin_of(pattern) for pattern in range(256)], np.uint8)


def lbp_histograms(image: Pixels, grid: tuple[int, int] = (10, 8), radius: float = 2.0) -> Matrix:
    """Counts of the 59 patterns in each block of a grey picture: (rows * columns) x 59, row by row.

    Eight neighbours are sampled bilinearly on a circle, with black beyond the picture's edge.
    """
    image = np.asarray(image)
    if image.ndim != 2 or image.dtype != np.uint8:
        raise UsageError(f"LBP needs a grey uint8 picture, not {image.dtype} of shape {image.shape}")
    rows, columns = check_count(grid[0], "grid rows"), check_count(grid[1], "grid columns")
    if rows > image.shape[0] or columns > image.shape[1] or not 0 < radius <= max(image.shape):
        raise UsageError(f"a {rows} x {columns} grid and radius {radius} do not fit a picture of shape {image.shape}")
    return _histograms(np.ascontiguousarray(image), rows, columns, float(radius), _BIN_TABLE)


@njit(cache=True, nogil=True)
def _histograms(image: Pixels, rows: int, columns: int, radius: float, table: Indices) -> Matrix:
    height, width = image.shape
    margin = int(np.ceil(radius)) + 1
    padded = np.zeros((height + 2 * margin, width + 2 * margin))
    for y in range(height):
        for x in range(width):
            padded[y + margin, x + margin] = image[y, x]
    patterns = np.zeros((height, width), np.int64)
    across = np.empty(width)
    between = np.empty((len(padded), width))
    for neighbour in range(8):
        angle = 2 * np.pi * neighbour / 8
        dy, dx = np.round(-radius * np.sin(angle), 5), np.round(radius * np.cos(angle), 5)
        up, left = int(np.floor(dy)), int(np.floor(dx))
        if dy == up and dx == left:
            for y in range(height):
                centre, other = padded[y + margin, margin:], padded[y + margin + up, margin + left :]
                for x in range(width):
                    patterns[y, x] |= np.int64(other[x] >= centre[x]) << neighbour
            continue
        # Ties with the centre are common and fall by rounding, so the arithmetic is scikit-image's, step for step.
        for x in range(width):
            across[x] = (x + dx) - (x + left)
        for y in range(len(padded)):
            near, far = padded[y, margin + left :], padded[y, margin + left + 1 :]
            for x in range(width):
                between[y, x] = (1 - across[x]) * near[x] + across[x] * far[x]
        for y in range(height):
            down = (y + dy) - (y + up)
            centre, top, bottom = padded[y + margin, margin:], between[y + margin + up], between[y + margin + up + 1]
            for x in range(width):
                patterns[y, x] |= np.int64((1 - down) * top[x] + down * bottom[x] >= centre[x]) << neighbour
    counts = np.zeros((rows * columns, BINS), np.int32)
    column_of = np.arange(width) * columns // width
    for y in range(height):
        first = y * rows // height * columns
        for x in range(width):
            counts[first + column_of[x], table[patterns[y, x]]] += 1
    return counts
