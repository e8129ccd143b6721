"""Near neighbours by inner product, for many queries at once.

The rows are cut into cells, and a query takes the best row of each cell that it visits. A few rows are cut at random
and all cells are visited, which always finds the nearest. Many are cut by k-means and only the nearest cells are
visited, which keeps the time close to linear. Either way the work is one matrix product for each cell.
"""

from collections.abc import Iterator

import numpy as np

from facehull.arrays import Indices, Matrix
from facehull.core.samples import group_rows, unit_rows

VISITS = 24
CELL_SIZE = 800
EXACT_UP_TO = 50_000
"""Rows. Up to here, finding the cells would cost more than it saves."""
_PRODUCTS_AT_ONCE = 2_000_000


def near_pairs(
    queries: Matrix, rows: Matrix, least: float, own: Indices | None = None
) -> tuple[Indices, Indices, Matrix]:
    """Query numbers, row numbers and their products, all at `least` this: at most `VISITS` rows for a query.

    If the queries are among the rows, `own` says which they are, and none is paired with itself.
    """
    found = [(np.empty(0, np.int32), np.empty(0, np.int32), np.empty(0, np.float32))]
    for members, visitors in _cells(queries, rows):
        cell, step = rows[members].T, max(_PRODUCTS_AT_ONCE // len(members), 1)
        for start in range(0, len(visitors), step):
            asked = visitors[start : start + step]
            products = queries[asked] @ cell
            if own is not None:
                place = np.searchsorted(members, own[asked]).clip(max=len(members) - 1)
                at_home = np.flatnonzero(members[place] == own[asked])
                products[at_home, place[at_home]] = -np.inf
            best = products.argmax(1)
            values = products[np.arange(len(asked)), best]
            near = np.isfinite(values) & (values >= least)
            found.append((asked[near].astype(np.int32), members[best[near]].astype(np.int32), values[near]))
    asked, answers, values = map(np.concatenate, zip(*found, strict=True))
    return asked, answers, values


def _cells(queries: Matrix, rows: Matrix) -> Iterator[tuple[Indices, Indices]]:
    """Each cell's rows in rising order, and the queries that visit it."""
    count = len(rows) // CELL_SIZE
    if len(rows) <= EXACT_UP_TO or len(queries) <= 4 * count:
        for members in group_rows(np.random.default_rng(0).permutation(len(rows)) % VISITS):
            yield members, np.arange(len(queries))
        return
    centres = _centres(rows, count)
    homes, visited = _nearest_centres(rows, centres, 1).ravel(), _nearest_centres(queries, centres, VISITS).ravel()
    order = np.argsort(visited, kind="stable")
    bounds = np.searchsorted(visited[order], np.arange(count + 1))
    for members in group_rows(homes):
        cell = homes[members[0]]
        yield members, order[bounds[cell] : bounds[cell + 1]] // VISITS


def _centres(rows: Matrix, count: int) -> Matrix:
    from sklearn.cluster import KMeans

    sample = unit_rows(rows[np.random.default_rng(0).permutation(len(rows))[: 40 * count]])
    return unit_rows(KMeans(count, init=sample[:count], n_init=1, max_iter=8).fit(sample).cluster_centers_)


def _nearest_centres(vectors: Matrix, centres: Matrix, count: int) -> Indices:
    nearest = np.empty((len(vectors), count), np.min_scalar_type(len(centres)))
    step = _PRODUCTS_AT_ONCE // len(centres)
    for start in range(0, len(vectors), step):
        products = vectors[start : start + step] @ centres.T
        best = products.argmax(1)[:, None] if count == 1 else np.argpartition(products, -count)[:, -count:]
        nearest[start : start + step] = best
    return nearest
