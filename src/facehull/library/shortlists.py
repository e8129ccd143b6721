"""Fetching the few faces of the library that are worth a close look."""

from collections.abc import Collection

import numpy as np

from facehull.arrays import Indices, Matrix
from facehull.library.directions import read_directions
from facehull.library.views import View
from facehull.store import guesses, queries
from facehull.store.queries import Filter

SHORTLIST = 1000


class Shortlister:
    """Among the faces that pass a filter. Copies of a picture count once."""

    def __init__(self, view: View, wanted: Filter, but: Collection[int] = ()) -> None:
        self._connection, self._session, self._wanted = view.connection, view.session, wanted
        self._but, self.population = np.array(list(but), int), view.session.population()
        self._allowed = None if wanted == Filter() else list(queries.sightings_in_view(view.connection, None, wanted))

    def compare(self, directions: Matrix) -> tuple[Indices, Matrix]:
        faces, alike = self._session.packs.compare(self._connection, directions, self.population)
        if self._allowed is None and not len(self._but):
            return faces, alike
        kept = ~np.isin(faces, self._but) & (True if self._allowed is None else np.isin(faces, self._allowed))
        return faces[kept], alike[kept]

    def read(self, faces: Collection[int], beside: Collection[int] = ()) -> tuple[Indices, Matrix]:
        """Without the copies of those that were read `beside` them."""
        known = set(guesses.sightings_of(self._connection, beside).values())
        seen = queries.sightings_in_view(self._connection, faces, self._wanted)
        first = {sighting: face for face, sighting in sorted(seen.items(), reverse=True) if sighting not in known}
        return read_directions(self._connection, list(first.values()), self.population)


def best_of(faces: Indices, scores: Matrix, count: int) -> list[int]:
    return (faces if len(faces) <= count else faces[np.argpartition(scores, -count)[-count:]]).tolist()
