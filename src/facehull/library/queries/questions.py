"""The questions whose answers would mend the likeliest mistakes, or name the most faces."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from facehull.arrays import Indices, Matrix
from facehull.core.likeness import facing
from facehull.core.neighbours import near_pairs
from facehull.core.samples import evenly_spaced
from facehull.library.decisions.doubts import all_doubts, doubts_after
from facehull.library.intake.mentions import Mentioned
from facehull.library.queries.scope import Scope
from facehull.matching.grouping import SMALLEST_FACE
from facehull.matching.judge import Judge
from facehull.results import Appearance, Question
from facehull.store import guesses, labels, listings, log, mentions, people
from facehull.store.derived import templates
from facehull.store.derived.directions import read_directions
from facehull.store.query import Query
from facehull.store.schema import Connection

MOST_QUESTIONS, _FACES_SHOWN = 300, 6
_LOOKED_AT = 1000
"""Groups and ungrouped faces that are compared with people's exemplars, and not only with their means."""
_LEAST_ODDS, _LEAST_CHANCE, _LIKELY = 0.018, 0.1, 0.5
"""To be looked at; to be asked about; and to be asked about as a whole group."""
_PASSER_BY = 2
"""A group of this size is as likely a passer-by as someone whom the user would name."""
Rated = tuple[float, Question]


class _Subjects(NamedTuple):
    """What has no name: groups by their numbers, and ungrouped faces by their numbers' negatives."""

    numbers: Indices
    sizes: Indices
    directions: Matrix


def questions(scope: Scope, skipped: Collection[str]) -> list[Question]:
    """Doubts about the user's own decisions first, and then the most useful, but for those that were `skipped`."""
    connection = scope.connection
    population = scope.session.population()
    judge = scope.session.judge()
    everyone = [row for row in listings.everyone(connection) if not row[2]]
    sizes = {number: faces for number, _, _, faces in everyone}
    groups = [row[0] for row in everyone if not row[1]]
    bar = judge.scale.bar() if judge else None
    loose, weak = ([], []) if bar is None else listings.open_faces(connection, SMALLEST_FACE, bar, MOST_QUESTIONS)
    owners, _, centres = templates.read_centres(connection, population.width, groups)
    faces, directions = read_directions(connection, loose, population)
    counts = np.array([sizes[owner] for owner in owners.tolist()] + [1] * len(faces), int)
    subjects = _Subjects(np.r_[owners, -faces], counts, np.vstack([centres, directions]))
    rated = list(_of_subjects(connection, subjects, judge))
    rated = _with_offers(rated, Mentioned(connection).questions(connection))
    rated += [(1.0, _is(face, person)) for face, person in _strays(connection)]
    if judge:
        doubt = ((1 / (1 + float(judge.scale.odds(score))), face, person) for face, person, score in weak)
        rated += [(chance / 2, _is(face, person)) for chance, face, person in doubt if chance >= _LIKELY]
        for small, large in (
            sorted(pair, key=sizes.__getitem__) for *pair, _ in judge.twins() if sizes.keys() >= {*pair}
        ):
            rated.append((sizes[small], Question("same", (), (small,), large, sizes[small])))
    doubts = all_doubts(connection)
    ranked = sorted(_one_a_clip(connection, rated), key=lambda pair: -pair[0])
    left_out = {*skipped, *(question.key for question in doubts)}
    others = (if_open(connection, question) for _, question in ranked if question.key not in left_out)
    asked = chain((each for each in doubts if each.key not in skipped), filter(None, others))
    return list(islice(asked, MOST_QUESTIONS))


def first_open(connection: Connection, waiting: Iterable[Question], skipped: Collection[str]) -> Question | None:
    """Of questions that were made earlier. A doubt about the last decision comes before them."""
    last = log.last_action(connection)
    still_open = (if_open(connection, each) for each in waiting if each.key not in skipped)
    asked = chain(doubts_after(connection, last[0]) if last else (), filter(None, still_open))
    return next((each for each in asked if each.key not in skipped), None)


def illustrate(connection: Connection, question: Question) -> list[list[Appearance]]:
    """A few of the faces that it is about, and a few of the person's whom it proposes."""
    asked = [*question.faces]
    for group in question.groups:
        is_merged = people.person_numbered(connection, group) != group
        asked += guesses.faces_of_member(connection, group) if is_merged else listings.portraits(connection, group)
    shown = listings.portraits(connection, question.person) if question.person else []
    theirs = [face for face in shown if face not in asked]
    sides = [asked[row] for row in evenly_spaced(len(asked), _FACES_SHOWN)], theirs[:_FACES_SHOWN]
    return [listings.appearances(connection, Query(faces=faces, on_disk=False)) for faces in sides]


def if_open(connection: Connection, question: Question) -> Question | None:
    """With the person's present name; None if a decision has answered it since."""
    if question.doubt:
        doubts = all_doubts(connection, question.person)
        return next((each for each in doubts if each.key == question.key), None)
    concerned = [*question.groups, *filter(None, [question.person])]
    if sorted(people.roots_of(connection, concerned)) != sorted(concerned):
        return None
    states = {each: people.state_of(connection, each) for each in concerned}
    for group in question.groups:
        is_named = bool(states[group].name) and question.kind != "same"
        if is_named or states[group].hidden or not guesses.faces_of(connection, [group], "person", most=1):
            return None
        if question.person and labels.are_apart(connection, group, question.person):
            return None
    if len(guesses.sightings_of(connection, question.faces)) < len(question.faces):
        return None
    decided = labels.labels_of(connection, question.faces).values()
    if any(said.person or not said.allow(question.person or -1) for said in decided):
        return None
    name = states[question.person].name if question.person else None
    other = states[question.groups[0]].name if question.groups else None
    offered = _still_offered(connection, question) if question.offered else ()
    return replace(question, name=name, other_name=other, offered=offered) if name or not question.person else None


def _still_offered(connection: Connection, question: Question) -> tuple[str, ...]:
    """Not the name of someone who has turned out to be in each of these photos already."""
    own = [*question.faces, *guesses.faces_of(connection, question.groups, "person", most=_FACES_SHOWN)]
    files, owners = guesses.files_of(connection, own), defaultdict(set)
    for file, _, _, owner in mentions.faces_in(connection, files):
        owners[owner].add(file)
    is_there = {owner for owner, held in owners.items() if owner and len(held) == len(files)}
    return tuple(name for name in question.offered if people.find_person(connection, name) not in is_there)


def _with_offers(rated: list[Rated], offers: list[Question]) -> list[Rated]:
    """A name from another program makes "who?" quick to answer, and worth asking of a single face."""
    offered, asked = {question.key: question for question in offers}, {question.key for _, question in rated}
    both = [
        (worth + 1, replace(each, offered=offered[each.key].offered)) if each.key in offered else (worth, each)
        for worth, each in rated
    ]
    return both + [(_LIKELY * question.size, question) for question in offers if question.key not in asked]


def _is(face: int, person: int | None) -> Question:
    return Question("is", (face,), (), person, 1)


def _strays(connection: Connection) -> Iterable[tuple[int, int | None]]:
    """The faces that `add` set aside as someone else's, each with the person to whom it was given."""
    strays = {label.face: label.person for label in labels.labels_set_aside(connection, labels.STRAY)}
    return ((face, strays[face]) for face in guesses.one_of_each_sighting(connection, strays))


def _of_subjects(connection: Connection, subjects: _Subjects, judge: Judge | None) -> Iterator[Rated]:
    """An answer is worth the faces that it names, times the chance that it does."""
    guessed = dict(_likeliest_people(connection, subjects, judge)) if judge else {}
    for row, (number, size) in enumerate(zip(subjects.numbers.tolist(), subjects.sizes.tolist(), strict=True)):
        person, chance = guessed.get(row, (None, 0.0))
        if number < 0 and chance >= _LEAST_CHANCE:
            yield chance, _is(-number, person)
        elif number > 0 and chance >= _LIKELY:
            yield size * chance, Question("is", (), (number,), person, size)
        elif number > 0:
            yield size * size / (size + _PASSER_BY), Question("who", (), (number,), None, size)


def _likeliest_people(
    connection: Connection, subjects: _Subjects, judge: Judge
) -> Iterator[tuple[int, tuple[int, float]]]:
    """For rows of `subjects`, a person who has not been ruled out, and the chance that it is them."""
    directory, scale = judge.matcher.directory, judge.scale
    vectors = directory.space(subjects.directions)
    worth = np.zeros(len(subjects.numbers))
    rows, _, rough = near_pairs(facing(vectors), directory.means, scale.score_at_odds(_LEAST_ODDS))
    np.maximum.at(worth, rows, subjects.sizes[rows] / (1 + 1 / scale.odds(rough)))
    rows = np.argsort(-worth)[: min(_LOOKED_AT, np.count_nonzero(worth))]
    roster = directory.within_reach(vectors[rows], scale.score_at_odds(1)) if len(rows) else None
    if roster is None:
        return
    scores, places = roster.likeness(vectors[rows]), {person: place for place, person in enumerate(roster.people)}
    row_of = {int(subjects.numbers[row]): place for place, row in enumerate(rows)}
    companions = guesses.read_companions(connection)
    groups = guesses.answers_for(connection, (face for face, _ in companions))
    for face, group, person in labels.rejected_pairs(connection) + [(a, groups.get(a), b) for a, b in companions]:
        if (place := row_of.get(-face, row_of.get(group or 0))) is not None and person in places:
            scores[place, places[person]] = -np.inf
    odds = scale.odds(scores)
    chances, best = odds.max(1) / (1 + odds.sum(1)), roster.people[odds.argmax(1)]
    yield from zip(rows.tolist(), zip(best.tolist(), chances.tolist(), strict=True), strict=True)


def _one_a_clip(connection: Connection, rated: list[Rated]) -> Iterator[Rated]:
    """All that is asked about one person in one clip becomes one question."""
    asked = [question for _, question in rated if question.kind == "is"]
    faces_asked = chain(*(each.faces for each in asked))
    groups_asked = chain(*(each.groups for each in asked))
    clips = guesses.clips_holding(connection, faces_asked, groups_asked)
    together: dict[object, list[Rated]] = defaultdict(list)
    for worth, question in rated:
        clip = clips.get(-question.faces[0] if question.faces else question.groups[0])
        together[(clip, question.person) if clip and question.kind == "is" else question].append((worth, question))
    for worths, parts in (zip(*each, strict=True) for each in together.values()):
        faces = tuple(chain(*(part.faces for part in parts)))
        groups = tuple(chain(*(part.groups for part in parts)))
        yield sum(worths), replace(parts[0], faces=faces, groups=groups, size=sum(part.size for part in parts))
