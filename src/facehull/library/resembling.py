"""Searching the library by a face."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from facehull.arrays import Indices, Matrix
from facehull.core.graph_ranking import rank_on_graph
from facehull.core.likeness import likeness
from facehull.core.samples import group_rows
from facehull.library.shortlists import SHORTLIST, Shortlister, best_of
from facehull.library.views import View
from facehull.matching.strangers import among_a_library, cautious_pairs
from facehull.options import STRANGER_RATE
from facehull.results import GroupedFile
from facehull.store import faces as stored_faces
from facehull.store import guesses, queries, views
from facehull.store.queries import Filter

MOST_RANKED = 5000
_LEADS, _NEAR_THE_LEADS = 8, 400
_NEAREST_SEEDS, _TIE_BREAK = 2, 1 / 50
_PACKING_ERROR = 0.01


def files_like(view: View, probe: Matrix, wanted: Filter, top: int | None, *, each_copy: bool) -> list[GroupedFile]:
    """The best first. A match is sure if someone who is not in the library would have none, but for the rate."""
    wanted, rate = replace(wanted, files=view.files()), min(view.session.options.stranger_rate, 0.5)
    search = Shortlister(view, wanted)
    everyone, roughly = search.compare(probe[None])
    strangers, tries = among_a_library(roughly, search.population), max(len(everyone), 1)
    bar, most = strangers.threshold(rate, tries), max(SHORTLIST, 2 * top) if top else tries
    close = set(everyone[roughly >= bar - _PACKING_ERROR].tolist())
    if len(close) < most:
        close |= set(guesses.faces_taken_for(view.connection, guesses.answers_for(view.connection, close).values()))
    if top:
        close = {*best_of(everyone, roughly, most), *(close if len(close) < most else ())}
    faces, directions = search.read(close)
    scores, pair_bar = (
        likeness(directions, probe),
        cautious_pairs(search.population).threshold(min(rate, STRANGER_RATE)),
    )
    sure = _with_their_groups(view, faces, scores >= bar, scores >= pair_bar)
    found = {int(faces[row]): float(scores[row]) for row in np.argsort(-scores) if faces[row] in sure}
    if top and len(found) < top:
        faces, directions = _ranked(search, probe, faces, directions, widen=tries > most)
        found |= dict(zip(faces.tolist(), likeness(directions, probe).tolist(), strict=True))
    answers = [
        answer._replace(score=found[face], confidence=strangers.confidence(found[face], tries), sure=face in sure)
        for face, answer in _with_copies(view, list(found)[: top and 2 * top], wanted)
    ]
    return view.found(_best_of_each_file(answers), each_copy=each_copy, ranked=True, limit=top)


def _with_copies(view: View, faces: list[int], wanted: Filter) -> list[tuple[int, views.Answer]]:
    """Each face, in order, with itself in every copy of its picture."""
    sightings, in_copies = guesses.sightings_of(view.connection, faces), defaultdict(list)
    copies = queries.sightings_in_view(view.connection, stored_faces.with_copies(view.connection, faces), wanted)
    for answer in views.answers_on(view.connection, copies):
        in_copies[answer.sighting].append(answer)
    return [(face, answer) for face in faces for answer in in_copies[sightings[face]]]


def _with_their_groups(view: View, faces: Indices, sure: Matrix, passing: Matrix) -> set[int]:
    """A sure face vouches for those of its group that `verify` would pass, if most of the group would."""
    groups = guesses.answers_for(view.connection, faces)
    members = group_rows(np.array([groups.get(face, -face) for face in faces.tolist()], int))
    vouched = [rows for rows in members if sure[rows].any() and passing[rows].mean() > 0.5]
    return {*faces[sure].tolist(), *(face for rows in vouched for face in faces[rows][passing[rows]].tolist())}


def _ranked(
    search: Shortlister, probe: Matrix, faces: Indices, directions: Matrix, *, widen: bool
) -> tuple[Indices, Matrix]:
    """Best first. If there are other faces, those near the leading ones are fetched too."""
    scores = likeness(directions, probe)
    seeds = np.r_[0, 1 + np.argsort(-scores)[:_NEAREST_SEEDS]]
    order = np.argsort(-(rank_on_graph(np.vstack([probe, directions]), seeds)[1:] + _TIE_BREAK * scores))
    if not (widen and len(order)):
        return faces[order], directions[order]
    near = best_of(*search.compare(directions[order[: 2 * _LEADS : 2]]), _NEAR_THE_LEADS)
    more, theirs = search.read(set(near) - set(faces.tolist()), beside=faces.tolist())
    return _ranked(search, probe, np.r_[faces, more], np.vstack([directions, theirs]), widen=False)


def _best_of_each_file(answers: list[views.Answer]) -> list[views.Answer]:
    """Beside a better face in the same file, only a sure one is shown."""
    first = {answer.file: answer for answer in reversed(answers)}
    return [answer for answer in answers if answer.sure or first[answer.file] is answer]
