"""The faces' directions at a byte a number, in blocks of consecutive faces, so that all can be compared in a moment.

A trigger drops a block when one of its samples changes.
"""

from typing import NamedTuple

import numpy as np

from facehull.arrays import Indices, Matrix
from facehull.store.schema import FACES_A_PACK, Connection, token


class Pack(NamedTuple):
    faces: Indices
    scales: Matrix
    codes: np.ndarray

    @classmethod
    def of(cls, faces: Indices, directions: Matrix) -> "Pack":
        scales = np.maximum(np.abs(directions).max(1), 1e-9) / 127
        return cls(faces, scales, np.rint(directions / scales[:, None]).astype(np.int8))

    def best_products(self, vectors: Matrix) -> Matrix:
        """For each face, its largest with any of these. NumPy is slow to reduce short rows, hence the copy."""
        return (self.codes.astype(np.float32) @ vectors.T).T.copy().max(0) * self.scales


def faces_in(block: int) -> range:
    return range(block * FACES_A_PACK, (block + 1) * FACES_A_PACK)


def read_tokens(connection: Connection) -> dict[int, int]:
    return dict(connection.execute("SELECT block, token FROM packs"))


def read_pack(connection: Connection, block: int, width: int) -> Pack:
    faces, scales, codes = connection.execute(
        "SELECT faces, scales, codes FROM packs WHERE block = ?", (block,)
    ).fetchone()
    return Pack(
        np.frombuffer(faces, "<i8"), np.frombuffer(scales, "<f4"), np.frombuffer(codes, "i1").reshape(-1, width)
    )


def write_pack(connection: Connection, block: int, pack: Pack) -> None:
    blobs = pack.faces.astype("<i8").tobytes(), pack.scales.astype("<f4").tobytes(), pack.codes.tobytes()
    connection.execute("INSERT OR REPLACE INTO packs VALUES (?, ?, ?, ?, ?)", (block, token(), *blobs))
