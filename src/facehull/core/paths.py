"""All shortest paths in a sparse, undirected graph.

SciPy's Dijkstra holds the GIL and starts afresh from every source. Here a finished source lends its whole row to the
searches that reach it, which is several times faster on neighbourhood graphs.
"""

import numpy as np
from numba import njit
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from facehull.arrays import Indices, Matrix


def all_shortest_paths(lengths: Matrix, linked: Indices) -> Matrix:
    """Path lengths over the edges marked in the symmetric `linked`, which gains the edges that connect its parts."""
    np.fill_diagonal(linked, False)
    while True:
        # The graph is built from `linked`, since a sparse matrix of lengths would drop those that are zero.
        graph = csr_array(linked)
        parts, part_of = connected_components(graph, directed=False)
        if parts == 1:
            break
        _join_each_part_to_its_nearest(lengths, part_of, parts, linked)
    order = np.argsort(-np.diff(graph.indptr), kind="stable")
    paths = _search_from_each(graph.indptr, graph.indices, lengths[linked], order)
    return np.minimum(paths, paths.T)


@njit(cache=True, nogil=True)
def _join_each_part_to_its_nearest(lengths: Matrix, part_of: Indices, parts: int, linked: Indices) -> None:
    """One round of Boruvka's algorithm."""
    shortest, ends = np.full(parts, np.inf), np.zeros((parts, 2), np.int64)
    for i in range(len(lengths)):
        for j in range(len(lengths)):
            if lengths[i, j] < shortest[part_of[i]] and part_of[i] != part_of[j]:
                shortest[part_of[i]], ends[part_of[i], 0], ends[part_of[i], 1] = lengths[i, j], i, j
    for i, j in ends:
        linked[i, j] = linked[j, i] = True


@njit(cache=True, nogil=True)
def _search_from_each(starts: Indices, neighbours: Indices, lengths: Matrix, order: Indices) -> Matrix:
    """Label-correcting searches that reuse finished rows (Peng, Hu, Zhao and Su, 2012)."""
    size = len(order)
    paths = np.full((size, size), np.inf)
    finished, waiting = np.zeros(size, np.bool_), np.zeros(size, np.bool_)
    queue, queued_at = np.empty(size + 1, np.int64), np.empty(size)
    for source in order:
        row = paths[source]
        row[source], queue[0], queued_at[source], head, tail = 0.0, source, 0.0, 0, 1
        while head != tail:
            node = queue[head]
            head = head + 1 if head < size else 0
            waiting[node], reach = False, row[node]
            if reach < queued_at[node]:
                continue  # A finished row got here by a shorter way, and has covered all that lies beyond.
            if finished[node]:
                known = paths[node]
                for other in range(size):
                    row[other] = min(row[other], reach + known[other])
                continue
            for edge in range(starts[node], starts[node + 1]):
                other, length = neighbours[edge], reach + lengths[edge]
                if length < row[other]:
                    row[other] = queued_at[other] = length
                    if not waiting[other]:
                        waiting[other], queue[tail] = True, other
                        tail = tail + 1 if tail < size else 0
        finished[source] = True
    return paths
