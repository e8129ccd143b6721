"""Faces and groups that are probably a named person's."""

from collections import defaultdict

import numpy as np

from facehull.core.graph_ranking import rank_on_graph
from facehull.core.likeness import at_unit_length, likeness
from facehull.core.samples import evenly_spaced
from facehull.library.queries.by_face import SHORTLIST, Shortlister
from facehull.library.queries.scope import Scope
from facehull.matching.levels import Scale
from facehull.results import Suggestion
from facehull.store import guesses, labels, listings
from facehull.store.derived.directions import read_directions
from facehull.store.query import Query

_OWN_FACES, _LEADS, _SUGGESTED = 200, 16, 10
_WELL_JOINED = 0.2
"""A share of the score that the person's own faces have on the graph."""


def suggestions_for(scope: Scope, person: int) -> list[Suggestion]:
    """Groups and loose faces that the graph joins to the person's own faces. Large and likely ones come first."""
    connection = scope.connection
    theirs = guesses.faces_of(scope.connection, [person], "person")
    rejected = labels.labels_about(connection, person, "not")
    doubted = labels.labels_set_aside(connection, labels.UNLIKE)
    search = Shortlister(scope, Query(), [*theirs, *(label.face for label in rejected)])
    sound = np.setdiff1d(theirs, [label.face for label in doubted])
    own = read_directions(connection, sound[evenly_spaced(len(sound), _OWN_FACES)].tolist(), search.population)[1]
    if not len(own):
        return []
    faces, directions = search.read(search.best(own[evenly_spaced(len(own), _LEADS)], SHORTLIST))
    scores = rank_on_graph(np.concatenate([own, directions]), np.arange(len(own)))
    joined, alike = scores[len(own) :] / np.median(scores[: len(own)]), likeness(directions, at_unit_length(own)).max(1)
    likely = (joined >= _WELL_JOINED) & (alike >= Scale.of_pairs(search.population, len(own)).bar())
    seen = {each.id: each for each in listings.appearances(connection, Query(faces=faces[likely]))}
    by_group = defaultdict(list)
    for row in np.flatnonzero(likely):
        if not seen[faces[row]].name:
            by_group[seen[faces[row]].group or -faces[row]].append(row)
    found = []
    for group, rows in by_group.items():
        size = guesses.count_faces(connection, group, "cluster") if group > 0 else 1
        best = max(rows, key=joined.__getitem__)
        suggestion = Suggestion(seen[faces[best]], max(size, 1), round(float(alike[best]), 4))
        found.append((float(joined[rows].mean() * np.sqrt(len(rows))), suggestion))
    return [suggestion for _, suggestion in sorted(found, key=lambda pair: -pair[0])[:_SUGGESTED]]
