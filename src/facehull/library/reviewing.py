"""The questions whose answers would name the most faces, or mend the likeliest mistakes."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from facehull.arrays import Indices, Matrix
from facehull.core.likeness import facing
from facehull.core.neighbours import near_pairs
from facehull.library.checking import twins_in
from facehull.library.directions import read_directions
from facehull.library.session import Session
from facehull.matching.matcher import Matcher
from facehull.options import STRANGER_RATE
from facehull.results import Question
from facehull.store import guesses, labels, people, templates, tiles, views
from facehull.store.schema import Connection

MOST_QUESTIONS = 300
_LOOKED_AT = 1000
"""Groups and ungrouped faces that are compared with people's exemplars, and not only with their means."""
_EVEN_ODDS_AT, _STEEPNESS = 0.2, 2.0
"""A face is as likely a person's as not at the score that this share of strangers reach. The odds' logarithm grows by
so much with each spread."""
_LEAST_CHANCE, _LIKELY = 0.1, 0.5
_PASSER_BY = 2
"""A group of this size is as likely a passer-by as someone whom the user would name."""


class _Subjects(NamedTuple):
    """What has no name: groups by their numbers, and ungrouped faces by their numbers' negatives."""

    numbers: Indices
    sizes: Indices
    directions: Matrix


def questions(session: Session, skipped: Collection[str] = ()) -> list[Question]:
    """The most useful first, but for those whose `key` was `skipped`."""
    matcher = session.snapshot().matcher
    with session.database.reading() as connection:
        members = {member.number: member for member in tiles.everyone(connection) if not member.hidden}
        subjects = _nameless(connection, session, members, with_faces=matcher is not None)
        rated = [*_of_subjects(connection, subjects, matcher), *_of_strays(connection)]
        if matcher:
            rated += [*_of_weak_guesses(connection, matcher), *_of_twins(matcher, members)]
        found: list[Question] = []
        for _, question in sorted(_one_a_clip(connection, rated), key=lambda pair: -pair[0]):
            if question.key not in skipped and (open_question := if_open(connection, question)):
                found.append(open_question)
            if len(found) == MOST_QUESTIONS:
                break
        return found


def if_open(connection: Connection, question: Question) -> Question | None:
    """With the person's present name; None if a decision has answered it since."""
    concerned = [*question.groups, *filter(None, [question.person])]
    if sorted(people.roots_of(connection, concerned)) != sorted(concerned):
        return None
    states = {each: people.state_of(connection, each) for each in concerned}
    for group in question.groups:
        is_named = bool(states[group].name) and question.kind != "same"
        if is_named or states[group].hidden or not guesses.has_faces(connection, group):
            return None
        if question.person and labels.are_apart(connection, group, question.person):
            return None
    if len(guesses.sightings_of(connection, question.faces)) < len(question.faces):
        return None
    for label in labels.labels_on(connection, question.faces):
        is_named = label.kind == "is" and label.set_aside != labels.STRAY
        if is_named or label.kind == "hidden" or (label.kind, label.person) == ("not", question.person):
            return None
    name = states[question.person].name if question.person else None
    other = states[question.groups[0]].name if question.groups else None
    return replace(question, name=name, other_name=other) if name or not question.person else None


def _nameless(
    connection: Connection, session: Session, members: dict[int, tiles.Member], *, with_faces: bool
) -> _Subjects:
    population, groups = session.population(), [number for number, member in members.items() if not member.name]
    owners, _, centres = templates.read_centres(connection, population.width, groups)
    faces, directions = read_directions(connection, tiles.ungrouped_faces(connection) if with_faces else [], population)
    sizes = [members[owner].faces for owner in owners.tolist()] + [1] * len(faces)
    return _Subjects(np.r_[owners, -faces], np.array(sizes, int), np.vstack([centres, directions]))


def _of_subjects(
    connection: Connection, subjects: _Subjects, matcher: Matcher | None
) -> Iterator[tuple[float, Question]]:
    """An answer is worth the faces that it names, times the chance that it does."""
    guessed = dict(_likeliest_people(connection, subjects, matcher)) if matcher else {}
    for row, (number, size) in enumerate(zip(subjects.numbers.tolist(), subjects.sizes.tolist(), strict=True)):
        person, chance = guessed.get(row, (None, 0.0))
        if number < 0 and chance >= _LEAST_CHANCE:
            yield chance, Question("is", (-number,), (), person, 1)
        elif number > 0 and chance >= _LIKELY:
            yield size * chance, Question("is", (), (number,), person, size)
        elif number > 0:
            yield size * size / (size + _PASSER_BY), Question("who", (), (number,), None, size)


def _likeliest_people(
    connection: Connection, subjects: _Subjects, matcher: Matcher
) -> Iterator[tuple[int, tuple[int, float]]]:
    """For rows of `subjects`, a person whom the user has not ruled out, and the chance that it is them."""
    vectors, even = matcher.directory.space(subjects.directions), matcher.threshold(_EVEN_ODDS_AT)
    rows, _, rough = near_pairs(facing(vectors), matcher.directory.means, even - 2 * matcher.strangers.spread)
    worth = np.zeros(len(vectors))
    np.maximum.at(worth, rows, subjects.sizes[rows] * _chance(rough, matcher))
    rows = np.argsort(-worth)[: min(_LOOKED_AT, np.count_nonzero(worth))]
    roster = matcher.directory.within_reach(vectors[rows], even) if len(rows) else None
    if roster is None:
        return
    scores, places = roster.likeness(vectors[rows]), {person: place for place, person in enumerate(roster.people)}
    row_of = {int(subjects.numbers[row]): place for place, row in enumerate(rows)}
    for face, group, person in labels.rejected_pairs(connection):
        if (place := row_of.get(-face, row_of.get(group or 0))) is not None and person in places:
            scores[place, places[person]] = -np.inf
    odds = np.exp(_STEEPNESS * (scores - even) / matcher.strangers.spread)
    chances, best = odds.max(1) / (1 + odds.sum(1)), roster.people[odds.argmax(1)]
    yield from zip(rows.tolist(), zip(best.tolist(), chances.tolist(), strict=True), strict=True)


def _chance(scores: Matrix | float, matcher: Matcher) -> Matrix:
    return 1 / (1 + np.exp(_STEEPNESS * (matcher.threshold(_EVEN_ODDS_AT) - scores) / matcher.strangers.spread))


def _of_strays(connection: Connection) -> Iterator[tuple[float, Question]]:
    for face, person in labels.strays(connection):
        yield 1.0, Question("is", (face,), (), person, 1)


def _of_weak_guesses(connection: Connection, matcher: Matcher) -> Iterator[tuple[float, Question]]:
    """Names that a face has from its group alone."""
    for face, person, score in tiles.weakest_guesses(connection, matcher.threshold(STRANGER_RATE), MOST_QUESTIONS):
        if (doubt := 1 - float(_chance(score, matcher))) >= _LIKELY:
            yield doubt / 2, Question("is", (face,), (), person, 1)


def _of_twins(matcher: Matcher, members: dict[int, tiles.Member]) -> Iterator[tuple[float, Question]]:
    for pair in (twins[:2] for twins in twins_in(matcher) if members.keys() >= set(twins[:2])):
        small, large = sorted(pair, key=lambda person: members[person].faces)
        yield members[small].faces, Question("same", (), (small,), large, members[small].faces)


def _one_a_clip(connection: Connection, rated: Iterable[tuple[float, Question]]) -> list[tuple[float, Question]]:
    """All that is asked about one person in one clip becomes one question."""
    rated = list(rated)
    clips = views.clips_holding(
        connection,
        (face for _, question in rated for face in question.faces),
        (group for _, question in rated if question.kind == "is" for group in question.groups),
    )
    together: dict[object, list[tuple[float, Question]]] = defaultdict(list)
    for worth, question in rated:
        clip = clips.get(-question.faces[0] if question.faces else question.groups[0])
        together[(clip, question.person) if clip and question.kind == "is" else question].append((worth, question))
    return [
        (
            sum(worth for worth, _ in parts),
            replace(
                parts[0][1],
                faces=tuple(face for _, part in parts for face in part.faces),
                groups=tuple(group for _, part in parts for group in part.groups),
                size=sum(part.size for _, part in parts),
            ),
        )
        for parts in together.values()
    ]
