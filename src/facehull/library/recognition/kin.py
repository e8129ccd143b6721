"""The faces that the library's guesses and groups connect with some people, beyond those that were labelled."""

from collections.abc import Collection

from facehull.arrays import Matrix
from facehull.core.samples import evenly_spaced
from facehull.matching.levels import Scale
from facehull.matching.roster import Roster, Template, template_of
from facehull.store import erasure, guesses
from facehull.store.derived.directions import read_directions
from facehull.store.schema import Connection
from facehull.vision.population import Population

_SHARE_OF_A_GROUP = 0.1
"""Of its faces: if so many are taken for someone, the rest may be them at another age."""
_FACES_COMPARED = 500


class Kin:
    def __init__(self, connection: Connection, people: Collection[int], population: Population) -> None:
        self.faces, self._population, templates = set[int](), population, dict[int, Template]()
        for person in people:
            theirs = sorted(erasure.faces_linked_to(connection, person, _SHARE_OF_A_GROUP))
            self.faces.update(theirs)
            answers = guesses.answers_for(
                connection, some := [theirs[row] for row in evenly_spaced(len(theirs), _FACES_COMPARED)]
            )
            for group in {answers.get(face) for face in some}:
                members = [face for face in some if answers.get(face) == group]
                numbers, directions = read_directions(connection, members, population)
                templates |= {len(templates): template_of(directions, numbers)} if len(numbers) else {}
        self._roster = Roster(templates) if templates else None

    def resemble(self, descriptors: Matrix) -> bool:
        """Whether `verify` would take this face for those."""
        directions, bar = self._population.directions(descriptors), Scale.of_pairs(self._population).bar()
        return bool(self._roster and self._roster.reached_by(directions, bar).mean() >= 0.5)
