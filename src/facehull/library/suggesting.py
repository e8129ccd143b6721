"""Faces and groups that are probably a named person's."""

from collections import defaultdict

import numpy as np

from facehull.core.graph_ranking import rank_on_graph
from facehull.core.likeness import at_unit_length, likeness
from facehull.core.samples import evenly_spaced
from facehull.library.directions import read_directions
from facehull.library.shortlists import SHORTLIST, Shortlister, best_of
from facehull.library.views import View, appearance_of
from facehull.matching.strangers import cautious_pairs
from facehull.options import STRANGER_RATE
from facehull.results import Suggestion
from facehull.store import guesses, labels, views
from facehull.store.queries import Filter

_OWN_FACES, _LEADS, _SUGGESTED = 200, 16, 10
_WELL_JOINED = 0.2
"""A share of the score that the person's own faces have on the graph."""


def suggestions_for(view: View, person: int) -> list[Suggestion]:
    """Groups and loose faces that the graph joins to the person's own faces. Large and likely ones come first."""
    connection, theirs = view.connection, guesses.faces_answered_as(view.connection, person)
    search = Shortlister(
        view, Filter(), [*theirs, *(each.face for each in labels.labels_about(connection, person, "not"))]
    )
    own = read_directions(
        connection, [theirs[row] for row in evenly_spaced(len(theirs), _OWN_FACES)], search.population
    )[1]
    if not len(own):
        return []
    faces, directions = search.read(best_of(*search.compare(own[evenly_spaced(len(own), _LEADS)]), SHORTLIST))
    scores = rank_on_graph(np.concatenate([own, directions]), np.arange(len(own)))
    joined, alike = scores[len(own) :] / np.median(scores[: len(own)]), likeness(directions, at_unit_length(own)).max(1)
    likely = (joined >= _WELL_JOINED) & (alike >= cautious_pairs(search.population).threshold(STRANGER_RATE, len(own)))
    row_of, by_group = {face: row for row, face in enumerate(faces.tolist())}, defaultdict(list)
    for answer in views.answers_on(connection, faces[likely]):
        if not answer.name:
            by_group[answer.group or -(answer.face.id or 0)].append(row_of[answer.face.id])
    found = []
    for group, rows in by_group.items():
        size, best = guesses.size_of_cluster(connection, group) if group > 0 else 1, max(rows, key=joined.__getitem__)
        suggestion = Suggestion(appearance_of(connection, int(faces[best])), max(size, 1), round(float(alike[best]), 4))
        found.append((float(joined[rows].mean() * np.sqrt(len(rows))), suggestion))
    return [suggestion for _, suggestion in sorted(found, key=lambda pair: -pair[0])[:_SUGGESTED]]
