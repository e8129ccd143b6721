"""Comparing a few faces with every face of the library."""

from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

import numpy as np

from facehull.arrays import Indices, Matrix
from facehull.core.likeness import facing
from facehull.errors import GalleryError
from facehull.library.directions import read_directions
from facehull.store import guesses, packs
from facehull.store.packs import Pack
from facehull.store.schema import FACES_A_PACK, Connection
from facehull.store.settings import read_value
from facehull.vision.population import Population

if TYPE_CHECKING:
    from facehull.library.session import Session

_WIDEST_KEPT = 1025
"""A network's packs stay in memory between searches. LBP's are too large."""


def pack_full_blocks(session: "Session") -> None:
    """One that is left, because another program is writing, is made in memory by each search."""
    with session.database.reading() as connection:
        due = set(range(guesses.last_face(connection) // FACES_A_PACK)) - packs.read_tokens(connection).keys()
    with suppress(GalleryError):
        for block in sorted(due):
            with session.database.deriving() as connection:
                packs.write_pack(connection, block, _made(connection, block, session.population()))


class Packs:
    def __init__(self) -> None:
        self._kept: dict[int, tuple[object, Pack]] = {}

    def compare(self, connection: Connection, directions: Matrix, population: Population) -> tuple[Indices, Matrix]:
        """All faces, each with its likeness to the most alike of `directions`, to within about 0.005."""
        vectors = facing(directions)
        parts = [(pack.faces, pack.best_products(vectors)) for pack in self._current(connection, population)]
        return np.concatenate([faces for faces, _ in parts]), np.concatenate([alike for _, alike in parts])

    def _current(self, connection: Connection, population: Population) -> Iterator[Pack]:
        tokens, kept = packs.read_tokens(connection), dict[int, tuple[object, Pack]]()
        state = [read_value(connection, key) for key in ("version", "revision", "erasures")]
        for block in range(guesses.last_face(connection) // FACES_A_PACK + 1):
            token, pack = self._kept.get(block, (None, None))
            if pack is None or token != tokens.get(block, state):
                pack = (
                    packs.read_pack(connection, block, population.width)
                    if block in tokens
                    else _made(connection, block, population)
                )
            if population.width <= _WIDEST_KEPT:
                kept[block] = tokens.get(block, state), pack
            yield pack
        self._kept = kept


def _made(connection: Connection, block: int, population: Population) -> Pack:
    return Pack.of(*read_directions(connection, packs.faces_in(block), population))
