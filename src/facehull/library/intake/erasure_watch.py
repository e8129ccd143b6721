"""Keeping a running index from bringing back someone who is erased while it runs."""

from dataclasses import replace
from itertools import compress

import numpy as np

from facehull.core.likeness import at_unit_length, likeness
from facehull.library.guesses.due import update_exemplars
from facehull.library.session import Session
from facehull.matching.levels import Scale
from facehull.scanning.scan import Scan
from facehull.store import people
from facehull.store.derived import templates
from facehull.store.schema import Connection
from facehull.store.settings import read_value


class ErasureWatch:
    """It holds the named people's means in memory, from before any such erasure until the run ends."""

    def __init__(self, session: Session) -> None:
        self._population = session.population()
        update_exemplars(session)
        with session.database.reading() as connection:
            self._erasure = read_value(connection, "erasures")
            self._people, means = templates.read_means(connection, self._population.width)
        self._means, self._erased = at_unit_length(means), np.zeros(len(means), bool)

    def without_erased(self, connection: Connection, scan: Scan) -> Scan:
        if (erasure := read_value(connection, "erasures")) != self._erasure:
            self._erasure = erasure
            self._erased = np.array([not people.roots_of(connection, [person]) for person in self._people], bool)
        if not (self._erased.any() and scan.faces):
            return scan
        directions = np.array([self._population.directions(face.descriptors).mean(0) for face in scan.faces])
        alike = likeness(directions, self._means)
        theirs = self._erased[alike.argmax(1)] & (alike.max(1) >= Scale.of_pairs(self._population).bar())
        return replace(scan, faces=tuple(compress(scan.faces, ~theirs)))
