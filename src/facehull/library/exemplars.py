"""A named person's template, made from their labelled faces and nothing else."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from facehull.arrays import Indices, Matrix
from facehull.core.samples import group_rows
from facehull.matching.agreement import find_strays
from facehull.matching.roster import template_of
from facehull.store import guesses, labels, people, templates
from facehull.store.encoding import unpack, unpack_crop
from facehull.store.faces import with_copies
from facehull.store.schema import Connection
from facehull.store.settings import new_revision
from facehull.vision.crops import detection_in
from facehull.vision.population import Population

HOPELESS_SHARPNESS = 0.13


@dataclass(frozen=True, eq=False)
class Labelled:
    """The samples of a person's labelled faces, one a row."""

    samples: Indices
    faces: Indices
    files: Indices
    confirmed: Indices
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
    return Labelled(
        np.array([row.id for row in rows], int),
        np.array([row.face for row in rows], int),
        np.array([row.file for row in rows], int),
        confirmed,
        [row.set_aside for row in rows],
        np.array([bool(crop and crop.sharpness < HOPELESS_SHARPNESS) for crop in crops], bool) & ~confirmed,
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
    template = template_of(known.directions[used], known.samples[used]) if used.any() else None
    templates.write_template(connection, person, template)
    new_revision(connection)


def _strays(known: Labelled, population: Population) -> Indices:
    """Each file has one vote."""
    stray = np.zeros(len(known.samples), bool)
    if files := [np.flatnonzero(~known.blurred)[rows] for rows in group_rows(known.files[~known.blurred])]:
        verdicts = find_strays(
            np.array([known.directions[rows].mean(0) for rows in files]),
            np.array([known.in_profile[rows].all() for rows in files]),
            np.array([known.confirmed[rows].any() for rows in files]),
            population,
        )
        for rows, verdict in zip(files, verdicts, strict=True):
            stray[rows] = verdict
    return stray
