"""Proposing the nearest among very many people, by FAISS, where it is installed and worth loading."""

import importlib.util
from typing import Any

import numpy as np

from facehull.arrays import Matrix
from facehull.matching.roster import Proposer

FAISS_FROM = 20_000


def faiss_proposer(rows: Matrix) -> Proposer | None:
    if len(rows) < FAISS_FROM or not importlib.util.find_spec("faiss"):
        return None
    index = _quantised_index(rows)
    return lambda vector, count: index.search(np.ascontiguousarray(vector[None]), count)[1][0]


def _quantised_index(rows: Matrix) -> Any:
    """Four bits a number, scanned in SIMD registers.

    Descriptors have no clusters for an inverted file to use. An even grid needs no training, so the index is built in
    a moment from the SQLite file, and there is no second file to fall out of step or to keep a removed person.
    """
    import faiss

    dimensions = rows.shape[1]
    levels = (np.arange(16, dtype=np.float32) - 7.5) * np.float32(0.34 / np.sqrt(dimensions))
    codes = np.empty((len(rows), -(-dimensions // 2)), np.uint8)
    for start in range(0, len(rows), 4096):
        part = np.rint((rows[start : start + 4096] - levels[0]) / (levels[1] - levels[0])).clip(0, 15).astype(np.uint8)
        part = np.pad(part, ((0, 0), (0, dimensions % 2)))
        codes[start : start + 4096] = part[:, ::2] | part[:, 1::2] << 4
    plain = faiss.IndexPQ(dimensions, dimensions, 4, faiss.METRIC_INNER_PRODUCT)
    faiss.copy_array_to_vector(np.tile(levels, dimensions), plain.pq.centroids)
    plain.is_trained = True
    plain.add_sa_codes(codes)
    index = faiss.IndexPQFastScan(plain)
    index.referenced_objects = [plain]
    return index
