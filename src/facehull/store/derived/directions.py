"""Reading many stored faces as vectors."""

from collections.abc import Sequence

import numpy as np

from facehull.arrays import Indices, Matrix
from facehull.store.encoding import unpack
from facehull.store.schema import AMONG, Connection, among
from facehull.vision.population import Population

_NUMBERS_AT_ONCE = 2_000_000


def read_directions(connection: Connection, faces: Sequence[int], population: Population) -> tuple[Indices, Matrix]:
    """Those of the faces that have samples, in rising order, each with the plain mean of its samples' directions."""
    width, wanted = len(population.mean), sorted(set(faces))
    found, means = np.empty(len(wanted), int), np.empty((len(wanted), population.width), np.float32)
    count, step = 0, max(_NUMBERS_AT_ONCE // width, 1)
    for start in range(0, len(wanted), step):
        descriptors, numbers, starts, sizes = _read(connection, wanted[start : start + step], width)
        directions = population.directions(descriptors)
        if len(numbers) < len(descriptors):
            directions = np.add.reduceat(directions, starts) / sizes[:, None]
        found[count : count + len(numbers)], means[count : count + len(numbers)] = numbers, directions
        count += len(numbers)
    return found[:count], means[:count]


def read_each(connection: Connection, faces: Sequence[int], population: Population, blocks: int) -> dict[int, Matrix]:
    """Each face's descriptors, as samples x blocks x numbers."""
    width = len(population.mean)
    descriptors, *rows = _read(connection, faces, width)
    shaped = descriptors.reshape(len(descriptors), blocks, width // blocks)
    return {face: shaped[start : start + size] for face, start, size in np.column_stack(rows).tolist()}


def _read(connection: Connection, faces: Sequence[int], width: int) -> tuple[Matrix, Indices, Indices, Indices]:
    """The samples' descriptors; and each face's number, first row and count of rows."""
    query = f"SELECT face, descriptor FROM samples WHERE face {AMONG} ORDER BY face"
    rows = connection.execute(query, (among(faces),)).fetchall()
    owners = np.array([row[0] for row in rows], int)
    return unpack([row[1] for row in rows], width), *np.unique(owners, return_index=True, return_counts=True)
