"""Reading many stored faces as vectors."""

from collections.abc import Sequence

import numpy as np

from facehull.arrays import Indices, Matrix
from facehull.store.faces import read_descriptors
from facehull.store.schema import Connection
from facehull.vision.population import Population

_NUMBERS_AT_ONCE = 2_000_000


def read_directions(connection: Connection, faces: Sequence[int], population: Population) -> tuple[Indices, Matrix]:
    """Those of the faces that have samples, in rising order, each with the plain mean of its samples' directions."""
    width, wanted = len(population.mean), sorted(set(faces))
    found, means = np.empty(len(wanted), int), np.empty((len(wanted), population.width), np.float32)
    count, step = 0, max(_NUMBERS_AT_ONCE // width, 1)
    for start in range(0, len(wanted), step):
        owners, descriptors = read_descriptors(connection, wanted[start : start + step], width)
        numbers, starts, sizes = np.unique(owners, return_index=True, return_counts=True)
        directions = population.directions(descriptors)
        if len(numbers) < len(owners):
            directions = np.add.reduceat(directions, starts) / sizes[:, None]
        found[count : count + len(numbers)], means[count : count + len(numbers)] = numbers, directions
        count += len(numbers)
    return found[:count], means[:count]


def read_each(connection: Connection, faces: Sequence[int], population: Population, blocks: int) -> dict[int, Matrix]:
    """Each face's descriptors, as samples x blocks x numbers."""
    width = len(population.mean)
    owners, descriptors = read_descriptors(connection, faces, width)
    numbers, starts, sizes = (each.tolist() for each in np.unique(owners, return_index=True, return_counts=True))
    shaped = descriptors.reshape(len(owners), blocks, width // blocks)
    return {face: shaped[start : start + size] for face, start, size in zip(numbers, starts, sizes, strict=True)}
