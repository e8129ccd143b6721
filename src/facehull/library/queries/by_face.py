"""Searching the library by a face."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace

import numpy as np

from facehull.arrays import Indices, Matrix
from facehull.core.graph_ranking import rank_on_graph
from facehull.core.likeness import likeness
from facehull.core.samples import group_rows
from facehull.library.queries.scope import Scope
from facehull.matching.levels import Scale
from facehull.options import STRANGER_RATE
from facehull.results import Appearance, MediaFile
from facehull.store import guesses, listings
from facehull.store.derived.directions import read_directions
from facehull.store.faces import with_copies
from facehull.store.query import Query

MOST_RANKED, SHORTLIST = 5000, 1000
_LEADS, _NEAR_THE_LEADS = 8, 400
_NEAREST_SEEDS, _TIE_BREAK = 2, 1 / 50
_PACKING_ERROR, _LEADING = 0.01, 300


class Shortlister:
    """Fetches the few faces that are worth a close look, among those that pass a query. Copies count once."""

    def __init__(self, scope: Scope, query: Query, but: Collection[int] = ()) -> None:
        self._connection = scope.connection
        self._packs = scope.session.packs
        self.population = scope.session.population()
        self.query, self._but = replace(query, with_hidden=False), list(but)
        self._allowed = None if query == Query() else list(listings.sightings(scope.connection, self.query))

    def compare(self, directions: Matrix) -> tuple[Indices, Matrix]:
        faces, alike = self._packs.compare(self._connection, directions, self.population)
        if self._allowed is None and not self._but:
            return faces, alike
        kept = ~np.isin(faces, self._but) & (True if self._allowed is None else np.isin(faces, self._allowed))
        return faces[kept], alike[kept]

    def best(self, directions: Matrix, count: int) -> list[int]:
        return _best_of(*self.compare(directions), count)

    def read(self, faces: Collection[int], beside: Collection[int] = ()) -> tuple[Indices, Matrix]:
        """Without the copies of those that were read `beside` them."""
        seen = listings.sightings(self._connection, replace(self.query, faces=faces))
        distinct = guesses.one_of_each_sighting(self._connection, seen, beside)
        return read_directions(self._connection, distinct, self.population)


def files_like(scope: Scope, probe: Matrix, query: Query, top: int | None, *, each_copy: bool) -> list[MediaFile]:
    """The best first. A match is sure if someone who is not in the library would have none, but for the rate."""
    connection = scope.connection
    search = Shortlister(scope, scope.narrowed(query))
    rate = min(scope.session.rate, 0.5)
    everyone, roughly = search.compare(probe[None])
    scale = Scale.of_search(probe, roughly, _best_of_each_group(scope, everyone, roughly), search.population, rate)
    close = set(everyone[roughly >= scale.bar() - _PACKING_ERROR].tolist())
    most = max(SHORTLIST, 2 * top) if top else scale.tries
    if len(close) < most:
        close |= set(guesses.faces_of(connection, guesses.answers_for(connection, close).values(), "person", "named"))
    if top:
        close = {*_best_of(everyone, roughly, most), *(close if len(close) < most else ())}
    faces, directions = search.read(close)
    scores = likeness(directions, probe)
    as_a_pair = Scale.of_pairs(search.population, rate=min(rate, STRANGER_RATE))
    sure = _with_their_groups(scope, faces, scores >= scale.bar(), scores >= as_a_pair.bar())
    ranked = {int(faces[row]): float(scores[row]) for row in np.argsort(-scores) if faces[row] in sure}
    if top and len(ranked) < top:
        faces, directions = _ranked(search, probe, faces, directions, widen=scale.tries > most)
        ranked |= dict(zip(faces.tolist(), likeness(directions, probe).tolist(), strict=True))
    found = [
        replace(seen, score=round(ranked[face], 4), confidence=scale.confidence(ranked[face]), sure=face in sure)
        for face, seen in _in_every_copy(scope, list(ranked)[: top and 2 * top], search.query)
    ]
    first = {seen.file: seen for seen in reversed(found)}
    found = [seen for seen in found if seen.sure or first[seen.file] is seen]  # Beside a better face, only a sure one.
    return scope.files_of(found, each_copy=each_copy, ranked=True, limit=top)


def _best_of_each_group(scope: Scope, faces: Indices, scores: Matrix) -> list[float]:
    leading = np.array(_best_of(np.arange(len(faces)), scores, _LEADING), int)
    groups = guesses.answers_for(scope.connection, faces[leading])
    rising = sorted(zip(scores[leading].tolist(), faces[leading].tolist(), strict=True))
    return list({groups[face]: score for score, face in rising if face in groups}.values())


def _in_every_copy(scope: Scope, faces: list[int], query: Query) -> list[tuple[int, Appearance]]:
    sightings = guesses.sightings_of(scope.connection, faces)
    in_copies = defaultdict(list)
    for seen in listings.appearances(scope.connection, replace(query, faces=with_copies(scope.connection, faces))):
        in_copies[seen.sighting].append(seen)
    return [(face, seen) for face in faces for seen in in_copies[sightings[face]]]


def _with_their_groups(scope: Scope, faces: Indices, sure: Matrix, passing: Matrix) -> set[int]:
    """A sure face vouches for those of its group that `verify` would pass, if most of the group would."""
    groups = guesses.answers_for(scope.connection, faces)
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
    near = search.best(directions[order[: 2 * _LEADS : 2]], _NEAR_THE_LEADS)
    more, theirs = search.read(set(near) - set(faces.tolist()), beside=faces.tolist())
    return _ranked(search, probe, np.r_[faces, more], np.vstack([directions, theirs]), widen=False)


def _best_of(faces: Indices, scores: Matrix, count: int) -> list[int]:
    return (faces if len(faces) <= count else faces[np.argpartition(scores, -count)[-count:]]).tolist()
