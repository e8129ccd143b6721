"""A named person's template, made from those of their labelled faces that agree with each other."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import compress

import numpy as np

from facehull.arrays import Indices, Matrix
from facehull.core.samples import group_rows
from facehull.matching.agreement import find_strangers, find_strays
from facehull.matching.grouping import ESTABLISHED
from facehull.matching.roster import template_of
from facehull.store import due, guesses, labels, people
from facehull.store.derived import templates
from facehull.store.derived.directions import read_directions
from facehull.store.encoding import unpack, unpack_crop
from facehull.store.faces import with_copies
from facehull.store.labels import Trust
from facehull.store.schema import Connection
from facehull.store.settings import new_revision
from facehull.vision.crops import detection_in
from facehull.vision.population import Population
from facehull.vision.quality import HOPELESS_SHARPNESS

_FEWEST_WITNESSES, _MOST_WITNESSES = 3, 32


@dataclass(frozen=True, eq=False)
class Labelled:
    """The samples of a person's labelled faces, one a row."""

    samples: Indices
    faces: Indices
    files: Indices
    trust: Indices
    given_to: Indices
    groups: Indices
    founding: Indices
    """From the first decision that gave the person, or someone merged into them, a usable face."""
    set_aside: list[str | None]
    blurred: Indices
    in_profile: Indices
    directions: Matrix

    @property
    def in_use(self) -> Indices:
        return np.array([reason is None for reason in self.set_aside], bool) & ~self.blurred

    def votes(self, among: Indices) -> list[Indices]:
        """These rows, by the face that the user chose, or else by the file that they gave."""
        keys = np.where(self.trust > Trust.ADDED, -self.faces, self.files)
        return _rows_by(keys, among)


def read_labelled(connection: Connection, person: int, population: Population) -> Labelled:
    rows = labels.labelled_samples(connection, person)
    crops = [unpack_crop(row.geometry) if row.geometry else None for row in rows]
    numbers = [(row.id, row.face, row.file, row.trust, row.given_to, row.group) for row in rows]
    samples, faces, files, trust, given_to, groups = np.array(numbers, int).reshape(-1, 6).T
    blurred = np.array([bool(crop and crop.sharpness < HOPELESS_SHARPNESS) for crop in crops], bool) & (trust == 0)
    first: dict[int, int] = {}
    for row in compress(rows, ~blurred):
        # A stranger does not become the person when the real faces go, unless it is not known which came first.
        if row.set_aside != labels.STRAY or not row.action:
            first[row.given_to] = min(first.get(row.given_to, row.action), row.action)
    return Labelled(
        *(samples, faces, files, trust, given_to, groups),
        np.array([row.action == first.get(row.given_to) for row in rows], bool),
        [row.set_aside for row in rows],
        blurred,
        np.array([bool(crop and detection_in(crop).in_profile) for crop in crops], bool),
        population.directions(unpack([row.descriptor for row in rows], len(population.mean))),
    )


def follow_labels(
    connection: Connection, faces: Iterable[int], concerned: Iterable[int], population: Population
) -> None:
    """Bring into line, in the transaction that changed them, all that rests on these faces' labels and these people."""
    faces, concerned = list(faces), list(concerned)
    for person in concerned:
        state = people.state_of(connection, person)
        if state.merged_into or not state.name:
            templates.write_template(connection, person, None)
    for person in people.roots_of(connection, concerned):
        if people.state_of(connection, person).name:
            choose_exemplars(connection, person, population)
    people.mark_due(connection, [*concerned, *guesses.clusters_of(connection, faces)])
    due.add(connection, "face", faces)
    guesses.resolve(connection, faces)


def choose_exemplars(connection: Connection, person: int, population: Population, *, weigh: bool = True) -> None:
    """Remake a named person's template. To `weigh` their labels is to decide afresh which are set aside."""
    known = read_labelled(connection, person, population)
    used = _weigh(connection, known, population) if weigh else known.in_use
    template = template_of(known.directions[used], known.samples[used]) if used.any() else None
    templates.write_template(connection, person, template)
    new_revision(connection)


def _weigh(connection: Connection, known: Labelled, population: Population) -> Indices:
    unlike = _unlike_the_rest(connection, known, population)
    used, changed = ~(known.blurred | unlike), {}
    for rows in group_rows(known.faces):
        why = labels.BLURRED if not unlike[rows].any() else labels.UNLIKE if known.trust[rows[0]] else labels.STRAY
        if (reason := None if used[rows].any() else why) != known.set_aside[rows[0]]:
            changed[int(known.faces[rows[0]])] = reason
    labels.set_aside(connection, changed)
    guesses.resolve(connection, with_copies(connection, changed))
    return used


def _unlike_the_rest(connection: Connection, known: Labelled, population: Population) -> Indices:
    """A majority settles who the person is at first, and later faces must agree with them."""
    unlike, votes = np.zeros(len(known.samples), bool), known.votes(~known.blurred)
    if not (votes and population.tells_people_apart):
        return unlike
    directions = np.array([known.directions[rows].mean(0) for rows in votes])
    in_profile = np.array([known.in_profile[rows].all() for rows in votes])
    founding = np.array([known.founding[rows].any() for rows in votes])
    leading = [rows[0] for rows in votes]
    trust = known.trust[leading]
    is_sure = trust >= Trust.IN_A_GROUP
    theirs = is_sure.copy()
    for rows in group_rows(known.given_to[leading]):
        first = rows[founding[rows] | is_sure[rows]]
        theirs[first] |= ~find_strays(directions[first], in_profile[first], is_sure[first], population)
    if not theirs.any():
        return ~known.blurred
    is_named = trust == Trust.NAMED
    witnesses = _witnesses(connection, np.where(is_named & ~theirs, known.groups[leading], 0), population)
    strangers, who = find_strangers(directions, in_profile, theirs, population, witnesses)
    # Many faces of one look are no slip. And if all are named one by one, the first may have been the slip.
    looks = _rows_by(who, strangers & is_named)
    if looks and is_named[theirs].all() and len(largest := max(looks, key=len)) > (~strangers).sum():
        theirs = np.isin(np.arange(len(votes)), largest)
        strangers, who = find_strangers(directions, in_profile, theirs, population, witnesses)
        looks = _rows_by(who, strangers & is_named)
    for rows in looks:
        strangers[rows] = len(rows) < ESTABLISHED
    for rows, verdict in zip(votes, strangers, strict=True):
        unlike[rows] = verdict
    return unlike


def _rows_by(keys: Indices, among: Indices) -> list[Indices]:
    return [np.flatnonzero(among)[rows] for rows in group_rows(keys[among])]


def _witnesses(connection: Connection, groups: Indices, population: Population) -> Matrix:
    """For each of these groups of the library, the mean of some of its faces; NaN for none, or a tiny one."""
    means = np.full((len(groups), population.width), np.nan, np.float32)
    for group in set(groups.tolist()) - {guesses.LOOSE}:
        members = guesses.faces_of(connection, people.roots_of(connection, [group]), "cluster", most=_MOST_WITNESSES)
        if len(directions := read_directions(connection, members, population)[1]) >= _FEWEST_WITNESSES:
            means[groups == group] = directions.mean(0)
    return means
