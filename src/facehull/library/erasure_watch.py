"""Keeping a running index from bringing back someone who is erased while it runs."""

from dataclasses import replace

import numpy as np

from facehull.core.likeness import at_unit_length, likeness
from facehull.library.session import Session
from facehull.matching.strangers import cautious_pairs
from facehull.options import STRANGER_RATE
from facehull.scanning.scan import Scan
from facehull.store import people, templates
from facehull.store.schema import Connection
from facehull.store.settings import read_value


class ErasureWatch:
    """It holds the named people's means in memory, from before any such erasure until the run ends."""

    def __init__(self, session: Session) -> None:
        self._population = session.population()
        session.follow_scoring()
        with session.database.reading() as connection:
            self._erasure = read_value(connection, "erasures")
            self._people, means = templates.read_means(connection, self._population.width)
        self._means, self._erased = at_unit_length(means), np.zeros(len(means), bool)

    def without_erased(self, connection: Connection, scan: Scan) -> Scan:
        if (erasure := read_value(connection, "erasures")) != self._erasure:
            self._erasure, self._erased = erasure, ~np.isin(self._people, people.still_there(connection, self._people))
        if not (self._erased.any() and scan.faces):
            return scan
        directions = np.array([self._population.directions(face.descriptors).mean(0) for face in scan.faces])
        alike = likeness(directions, self._means)
        theirs = self._erased[alike.argmax(1)] & (
            alike.max(1) >= cautious_pairs(self._population).threshold(STRANGER_RATE)
        )
        return replace(
            scan, faces=tuple(face for face, is_theirs in zip(scan.faces, theirs, strict=True) if not is_theirs)
        )
