"""A named person's template, made from their labelled faces and nothing else."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import compress

import numpy as np

from facehull.arrays import Indices, Matrix
from facehull.core.samples import group_rows
from facehull.matching.agreement import find_strangers, find_strays
from facehull.matching.roster import template_of
from facehull.store import guesses, labels, people, templates
from facehull.store.encoding import unpack, unpack_crop
from facehull.store.faces import with_copies
from facehull.store.schema import Connection
from facehull.store.settings import new_revision
from facehull.vision.crops import detection_in
from facehull.vision.population import Population
from facehull.vision.quality import HOPELESS_SHARPNESS


@dataclass(frozen=True, eq=False)
class Labelled:
    """The samples of a person's labelled faces, one a row."""

    samples: Indices
    faces: Indices
    files: Indices
    people: Indices
    """Whose each was before any merge."""
    confirmed: Indices
    founding: Indices
    """From the first decision that gave the person, or someone merged into them, a usable face."""
    set_aside: list[str | None]
    blurred: Indices
    in_profile: Indices
    directions: Matrix

    @property
    def in_use(self) -> Indices:
        return np.array([reason is None for reason in self.set_aside], bool) & ~self.blurred


def read_labelled(connection: Connection, person: int, population: Population) -> Labelled:
    rows = labels.labelled_samples(connection, person)
    crops = [unpack_crop(row.geometry) if row.geometry else None for row in rows]
    confirmed = np.array([row.confirmed for row in rows], bool)
    blurred = np.array([bool(crop and crop.sharpness < HOPELESS_SHARPNESS) for crop in crops], bool) & ~confirmed
    first: dict[int, int] = {}
    for row in compress(rows, ~blurred):
        # A stranger does not become the person when the real faces go. Format 1 did not record which came first.
        if row.set_aside != labels.STRAY or not row.action:
            first[row.person] = min(first.get(row.person, row.action), row.action)
    return Labelled(
        np.array([row.id for row in rows], int),
        np.array([row.face for row in rows], int),
        np.array([row.file for row in rows], int),
        np.array([row.person for row in rows], int),
        confirmed,
        np.array([row.action == first.get(row.person) for row in rows], bool),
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
            refresh_person(connection, person, population)
    people.mark_stale(connection, [*concerned, *guesses.clusters_of(connection, faces)])
    guesses.mark_fresh(connection, faces)
    guesses.resolve(connection, faces)


def refresh_person(connection: Connection, person: int, population: Population) -> None:
    """Judge all of a named person's faces afresh, and remake their template."""
    known = read_labelled(connection, person, population)
    stray = _strays(known, population)
    used, changed = ~(known.blurred | stray), {}
    for rows in group_rows(known.faces):
        reason = None if used[rows].any() else labels.STRAY if stray[rows].any() else labels.BLURRED
        if reason != known.set_aside[rows[0]]:
            changed[int(known.faces[rows[0]])] = reason
    labels.set_aside(connection, changed)
    guesses.resolve(connection, with_copies(connection, changed))
    _write_template(connection, person, known, used)
    new_revision(connection)


def remake_templates(connection: Connection, population: Population) -> None:
    """Everyone's, from the faces that are in use."""
    for person in people.read_names(connection):
        known = read_labelled(connection, person, population)
        _write_template(connection, person, known, known.in_use)
    templates.drop_learned(connection)


def _write_template(connection: Connection, person: int, known: Labelled, used: Indices) -> None:
    template = template_of(known.directions[used], known.samples[used]) if used.any() else None
    templates.write_template(connection, person, template)


def _strays(known: Labelled, population: Population) -> Indices:
    """Each file has one vote. A majority settles who the person is at first, and later photos cannot outvote them."""
    stray = np.zeros(len(known.samples), bool)
    files = [np.flatnonzero(~known.blurred)[rows] for rows in group_rows(known.files[~known.blurred])]
    if not files:
        return stray
    directions = np.array([known.directions[rows].mean(0) for rows in files])
    in_profile = np.array([known.in_profile[rows].all() for rows in files])
    confirmed, founding = (np.array([each[rows].any() for rows in files]) for each in (known.confirmed, known.founding))
    theirs = confirmed.copy()
    for rows in group_rows(np.array([known.people[rows[0]] for rows in files])):
        first = rows[founding[rows] | confirmed[rows]]
        theirs[first] |= ~find_strays(directions[first], in_profile[first], confirmed[first], population)
    strangers = find_strangers(directions, in_profile, theirs, population) if theirs.any() else ~theirs
    for rows, verdict in zip(files, strangers, strict=True):
        stray[rows] = verdict
    return stray
