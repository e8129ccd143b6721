"""Searching the library by a face, and suggesting faces for a person."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from facehull.arrays import Indices, Matrix
from facehull.core.graph_ranking import rank_on_graph
from facehull.core.likeness import at_unit_length, likeness
from facehull.core.samples import evenly_spaced
from facehull.errors import NoFaceError, UnreadableError, UsageError
from facehull.library.directions import read_directions
from facehull.library.identification import pooled_descriptors
from facehull.library.session import Session
from facehull.library.views import View, appearance_of
from facehull.matching.candidates import candidates_in, describe_all
from facehull.matching.strangers import among_a_library, cautious_pairs
from facehull.media.sources import Source
from facehull.options import STRANGER_RATE
from facehull.results import GroupedFile, Suggestion
from facehull.scanning.scan import Wanted
from facehull.scanning.scanner import scan_files
from facehull.store import faces as stored_faces
from facehull.store import guesses, labels, queries, views
from facehull.store.queries import Filter

MOST_RANKED = 5000
_SHORTLIST, _LEADS, _NEAR_THE_LEADS = 1000, 8, 400
_NEAREST_SEEDS, _TIE_BREAK = 2, 1 / 50
_OWN_FACES, _SUGGESTED, _WELL_JOINED = 200, 10, 0.2
_PACKING_ERROR = 0.01


def direction_of(session: Session, source: Source, number: int | None) -> Matrix:
    """Of the one person in a photo or clip, or of the one with that number."""
    engine, items = session.engine(), session.items(source)
    if len(items) != 1 or items[0].below:
        raise UsageError("give one photo or clip to search by, not a folder")
    (scan,) = scan_files(items, engine, Wanted(), session.workers())
    if not scan.faces:
        raise (UnreadableError if scan.error else NoFaceError)(f"{scan.source}: {scan.error or 'no face found'}")
    crowd = candidates_in(scan.faces, scan.size, engine.population)
    if (number is None and crowd[1:]) or not 0 < (1 if number is None else number) <= len(crowd):
        raise NoFaceError(f"{scan.source} shows {describe_all(crowd)}; choose one with --face NUMBER")
    return engine.population.directions(pooled_descriptors([crowd[(number or 1) - 1].faces])).mean(0)


class _Search:
    """Among the faces that pass a filter. Copies of a picture count once."""

    def __init__(self, view: View, wanted: Filter, but: Collection[int] = ()) -> None:
        self._connection, self._session, self._wanted = view.connection, view.session, wanted
        self._but, self.population = np.array(list(but), int), view.session.population()
        self._allowed = None if wanted == Filter() else list(queries.sightings_in_view(view.connection, None, wanted))

    def compare(self, directions: Matrix) -> tuple[Indices, Matrix]:
        faces, alike = self._session.packs.compare(self._connection, directions, self.population)
        if self._allowed is None and not len(self._but):
            return faces, alike
        kept = ~np.isin(faces, self._but) & (True if self._allowed is None else np.isin(faces, self._allowed))
        return faces[kept], alike[kept]

    def read(self, faces: Sequence[int]) -> tuple[Indices, Matrix]:
        seen = queries.sightings_in_view(self._connection, faces, self._wanted)
        first = {sighting: face for face, sighting in sorted(seen.items(), reverse=True)}
        return read_directions(self._connection, list(first.values()), self.population)


def files_like(view: View, probe: Matrix, wanted: Filter, top: int | None, *, each_copy: bool) -> list[GroupedFile]:
    """The best first. A match is sure if someone who is not in the library would have none, but for the rate."""
    search, rate = _Search(view, wanted := replace(wanted, files=view.files())), view.session.options.stranger_rate
    everyone, roughly = search.compare(probe[None])
    strangers, tries = among_a_library(roughly, search.population), max(len(everyone), 1)
    bar, pair_bar = (
        strangers.threshold(min(rate, 0.5), tries),
        cautious_pairs(search.population).threshold(min(rate, STRANGER_RATE)),
    )
    passing = everyone[roughly >= bar - _PACKING_ERROR].tolist()
    fellows = guesses.faces_taken_for(view.connection, set(guesses.answers_for(view.connection, passing).values()))
    nearest = _best(everyone, roughly, max(_SHORTLIST, top)) if top else []
    faces, directions = search.read([*passing, *fellows, *nearest])
    scores = likeness(directions, probe)
    sure = _with_their_groups(view, faces, scores >= bar, scores >= pair_bar)
    score_of, order = dict(zip(faces.tolist(), scores.tolist(), strict=True)), faces[np.argsort(-scores)].tolist()
    order = [face for face in order if face in sure]
    if top and len(order) < top:
        faces, directions = _ranked(search, probe, faces, directions, len(everyone) > len(nearest))
        score_of |= dict(zip(faces.tolist(), likeness(directions, probe).tolist(), strict=True))
        order += [face for face in faces.tolist() if face not in sure]
    order, sightings = order[: top and 2 * top], guesses.sightings_of(view.connection, order)
    by_sighting = {sightings[face]: face for face in order}
    copies = queries.sightings_in_view(view.connection, stored_faces.with_copies(view.connection, order), wanted)
    rank, answers = {face: place for place, face in enumerate(order)}, []
    for answer in sorted(views.answers_on(view.connection, copies), key=lambda each: rank[by_sighting[each.sighting]]):
        score = score_of[face := by_sighting[answer.sighting]]
        answers.append(answer._replace(score=score, confidence=strangers.confidence(score, tries), sure=face in sure))
    return view.found(_best_of_each_photo(answers), each_copy=each_copy, ranked=True, limit=top)


def suggestions_for(view: View, person: int) -> list[Suggestion]:
    """Groups and loose faces that the graph joins to the person's own faces. Large and likely ones come first."""
    connection, theirs = view.connection, guesses.faces_answered_as(view.connection, person)
    search = _Search(view, Filter(), [*theirs, *(each.face for each in labels.labels_about(connection, person, "not"))])
    own = read_directions(
        connection, [theirs[row] for row in evenly_spaced(len(theirs), _OWN_FACES)], search.population
    )[1]
    if not len(own):
        return []
    faces, directions = search.read(_best(*search.compare(own[evenly_spaced(len(own), 2 * _LEADS)]), _SHORTLIST))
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


def _best(faces: Indices, scores: Matrix, count: int) -> list[int]:
    return (faces if len(faces) <= count else faces[np.argpartition(scores, -count)[-count:]]).tolist()


def _with_their_groups(view: View, faces: Indices, sure: Matrix, passing: Matrix) -> set[int]:
    """A sure face vouches for those of its group that `verify` would pass, if most of the group would."""
    groups, members = guesses.answers_for(view.connection, faces), defaultdict(list)
    for row, face in enumerate(faces.tolist()):
        members[groups.get(face, -face)].append(row)
    vouched = [rows for rows in members.values() if sure[rows].any() and passing[rows].mean() > 0.5]
    return {*faces[sure].tolist(), *(face for rows in vouched for face in faces[rows][passing[rows]].tolist())}


def _ranked(search: _Search, probe: Matrix, faces: Indices, directions: Matrix, widen: bool) -> tuple[Indices, Matrix]:
    """Best first. If there are other faces, those near the leading ones are fetched too."""
    scores = likeness(directions, probe)
    seeds = np.r_[0, 1 + np.argsort(-scores)[:_NEAREST_SEEDS]]
    order = np.argsort(-(rank_on_graph(np.vstack([probe, directions]), seeds)[1:] + _TIE_BREAK * scores))
    if not (widen and len(order)):
        return faces[order], directions[order]
    near = _best(*search.compare(directions[order[: 2 * _LEADS : 2]]), _NEAR_THE_LEADS)
    return _ranked(search, probe, *search.read([*faces.tolist(), *near]), widen=False)


def _best_of_each_photo(answers: list[views.Answer]) -> list[views.Answer]:
    """Beside a better face in the same file, only a sure one is shown."""
    first = {answer.file: answer for answer in reversed(answers)}
    return [answer for answer in answers if answer.sure or first[answer.file] is answer]
