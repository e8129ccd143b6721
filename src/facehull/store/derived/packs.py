"""The faces' directions at a byte a number, in blocks of consecutive faces, so that all can be compared in a moment.

A trigger drops a block when one of its samples changes. One that is not stored is made in memory by each search.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from facehull.arrays import Indices, Matrix
from facehull.core.likeness import facing
from facehull.store.derived.directions import read_directions
from facehull.store.guesses import last_face
from facehull.store.schema import FACES_A_PACK, Connection, token
from facehull.store.settings import read_tokens
from facehull.vision.population import Population

_WIDEST_KEPT = 1025
"""A network's packs stay in memory between searches. LBP's are too large."""


class Pack(NamedTuple):
    faces: Indices
    scales: Matrix
    codes: np.ndarray

    def best_products(self, vectors: Matrix) -> Matrix:
        """For each face, its largest with any of these. NumPy is slow to reduce short rows, hence the copy."""
        return (self.codes.astype(np.float32) @ vectors.T).T.copy().max(0) * self.scales


class Packs:
    def __init__(self) -> None:
        self._kept: dict[int, tuple[object, Pack]] = {}

    def compare(self, connection: Connection, directions: Matrix, population: Population) -> tuple[Indices, Matrix]:
        """All faces, each with its likeness to the most alike of `directions`, to within about 0.005."""
        vectors = facing(directions)
        parts = [(pack.faces, pack.best_products(vectors)) for pack in self._current(connection, population)]
        return np.concatenate([faces for faces, _ in parts]), np.concatenate([alike for _, alike in parts])

    def _current(self, connection: Connection, population: Population) -> Iterator[Pack]:
        tokens, kept = stored_tokens(connection), dict[int, tuple[object, Pack]]()
        state = read_tokens(connection)
        for block in range(last_face(connection) // FACES_A_PACK + 1):
            known, pack = self._kept.get(block, (None, None))
            if pack is None or known != tokens.get(block, state):
                pack = (_read if block in tokens else _make)(connection, block, population)
            if population.width <= _WIDEST_KEPT:
                kept[block] = tokens.get(block, state), pack
            yield pack
        self._kept = kept


def stored_tokens(connection: Connection) -> dict[int, int]:
    return dict(connection.execute("SELECT block, token FROM packs"))


def full_blocks_without_packs(connection: Connection) -> list[int]:
    return sorted(set(range(last_face(connection) // FACES_A_PACK)) - stored_tokens(connection).keys())


def write_pack(connection: Connection, block: int, population: Population) -> None:
    pack = _make(connection, block, population)
    blobs = pack.faces.astype("<i8").tobytes(), pack.scales.astype("<f4").tobytes(), pack.codes.tobytes()
    connection.execute("INSERT OR REPLACE INTO packs VALUES (?, ?, ?, ?, ?)", (block, token(), *blobs))


def _read(connection: Connection, block: int, population: Population) -> Pack:
    row = connection.execute("SELECT faces, scales, codes FROM packs WHERE block = ?", (block,)).fetchone()
    faces, scales, codes = map(np.frombuffer, row, ("<i8", "<f4", "i1"))
    return Pack(faces, scales, codes.reshape(-1, population.width))


def _make(connection: Connection, block: int, population: Population) -> Pack:
    faces, directions = read_directions(connection, range(block * FACES_A_PACK, (block + 1) * FACES_A_PACK), population)
    scales = np.maximum(np.abs(directions).max(1), 1e-9) / 127
    return Pack(faces, scales, np.rint(directions / scales[:, None]).astype(np.int8))
