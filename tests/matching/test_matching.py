"""Calibration, shortlists, naming and grouping, on made-up descriptors whose truth is known."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from facehull.core.samples import unit_rows
from facehull.matching import roster
from facehull.matching.agreement import find_strays
from facehull.matching.grouping import Linkage, group_directions
from facehull.matching.in_memory import matcher_of
from facehull.matching.judge import Case, Judge
from facehull.matching.labels import Labels
from facehull.matching.levels import Level
from facehull.matching.matcher import Decision
from facehull.matching.strangers import Strangers
from facehull.store.derived import nearest
from facehull.vision.population import Population, fitted_population

POPULATION = Population(np.zeros(128, np.float32), 0.0, 0.089, 0.6, 2.0)
RATES = (0.01, 0.1, 0.3)


def made_up(people, photos, seed, studio=0.0):
    """`studio` is how alike everybody is."""
    random, labels = np.random.default_rng(seed), np.repeat(np.arange(people), photos)
    own = 0.78 * unit_rows(random.normal(size=(people, 128)))[labels] + 0.62 * unit_rows(
        random.normal(size=(len(labels), 128))
    )
    return unit_rows(np.sqrt(1 - studio) * own + np.sqrt(studio) * np.eye(128)[0]).astype(np.float32)[:, None], labels


def judge_of(descriptors, labels, population):
    return Judge(matcher_of(descriptors, labels, population), {})


def grouped(descriptors, **options):
    directions = POPULATION.directions(descriptors)
    return group_directions(directions, Linkage.of(directions, len(directions), POPULATION), **options)


@given(st.floats(1e-6, 0.9), st.integers(1, 10**6))
def test_confidence_is_the_inverse_of_the_threshold(rate, people):
    strangers = Strangers(0.05, 0.1)
    assert 1 - strangers.confidence(strangers.threshold(rate, people), people) == pytest.approx(rate, rel=1e-3)


@pytest.mark.parametrize(
    ("people", "photos", "studio"), [(1, 1, 0), (1, 30, 0.15), (3, 5, 0.15), (40, 5, 0), (40, 5, 0.3), (300, 2, 0.1)]
)
@pytest.mark.parametrize("population", [fitted_population("sface"), POPULATION], ids=["as shipped", "no local means"])
def test_strangers_are_named_no_more_often_than_asked(people, photos, studio, population):
    def described(*how):
        faces, labels = made_up(*how, studio)
        return faces + population.mean, labels

    judge, strangers = judge_of(*described(people, photos, 1), population), list(described(1500, 1, 2)[0][:, None])
    named = {rate: np.mean([who is not None for who in replace(judge, rate=rate).who(strangers)]) for rate in RATES}
    assert all(share <= rate for rate, share in named.items())
    if people >= 40 and not studio:
        assert named[0.3] > 0.04, "a threshold may be cautious, but not useless"


def test_one_person_under_two_names_does_not_raise_the_threshold():
    faces, labels = made_up(4, 6, 3)
    twins = np.where(np.arange(len(labels)) < 3, 4, labels)
    assert judge_of(faces, twins, POPULATION).scale.bar() < judge_of(faces, labels, POPULATION).scale.bar() + 0.03


def test_a_faiss_shortlist_gives_the_whole_hulls_names(monkeypatch):
    faces, labels = made_up(400, 3, 4)
    enrolled = (np.arange(len(labels)) % 3 > 0) & (labels < 300)
    answers = []
    for whole_up_to in (10**6, 10):
        monkeypatch.setattr(roster, "WHOLE_HULL_UP_TO", whole_up_to)
        monkeypatch.setattr(nearest, "FAISS_FROM", 280)
        matcher = matcher_of(faces[enrolled], labels[enrolled], POPULATION)
        known = matcher.directory
        directory = roster.Directory(known.people, known.means, known._fetch, known.space, None, nearest.faiss_proposer)
        matcher = replace(matcher, directory=directory)
        options = [matcher.decide(face[None], explain=True).options[0] for face in faces[::3]]
        answers.append([person if score >= Judge(matcher, {}).scale.bar() else None for person, score in options])
    assert answers[0] == answers[1]
    assert answers[0][:300] == list(range(300))


def test_a_name_is_given_once_among_faces_seen_together():
    judge = judge_of(*made_up(9, 3, 0), POPULATION)
    bar, twice = judge.scale.bar(), judge.scale.bar_for_a_second_face(Level.IS)
    fair, good, weak = bar + 0.04, bar + 0.08, bar + 0.02

    def rule(scores, spans, **first):
        cases = [Case(Decision([(7, score), (8, 0.1)]), span) for score, span in zip(scores, spans, strict=True)]
        return [ruling and ruling.person for ruling in judge.rule([cases[0]._replace(**first), *cases[1:]])]

    assert rule((fair, good, weak), [(0, 2), (1, 3), (3, 4)]) == [None, 7, 7]
    assert rule((twice, twice + 0.1, weak), [(0, 2)] * 3) == [7, 7, None]
    assert rule((weak, good), [(0, 2)] * 2, labels=Labels(7)) == [7, None]
    assert rule((weak, good), [(0, 2)] * 2, labels=Labels(7, is_doubted=True)) == [7, 7]
    assert rule((good, weak), [(0, 2)] * 2, labels=Labels(rejected=frozenset([7]))) == [None, 7]
    assert judge.scale.bar(Level.MIGHT_BE) < bar < judge.scale.bar(Level.BEYOND_DOUBT) < twice


def test_a_stray_needs_a_majority_against_it():
    faces = made_up(2, 4, 5)[0][:, 0]

    def strays(rows):
        return find_strays(POPULATION.directions(faces[rows]), *np.zeros((2, len(rows)), bool), POPULATION).tolist()

    assert strays([4, 0, 1, 2, 3]) == [True, False, False, False, False]
    assert not any(strays([0, 4])) and not any(strays([0, 1, 4, 5]))


@pytest.mark.parametrize(("people", "photos"), [(1, 300), (60, 8), (300, 1)])
def test_groups_are_the_people(people, photos):
    faces, labels = made_up(people, photos, 6)
    groups = grouped(faces[:, 0])
    assert len(set(zip(groups, labels, strict=True))) == people
    assert len(set(groups)) >= people - 2


@pytest.mark.parametrize(("alike", "expected"), [(0.43, 3), (0.7, 1)])
def test_faces_in_one_picture_are_one_person_only_if_they_clearly_are(alike, expected):
    faces = np.sqrt(alike) * np.eye(128)[0] + np.sqrt(1 - alike) * np.eye(128)[1:4]
    assert len(set(grouped(faces))) == 1
    assert len(set(grouped(faces, apart=np.array([(0, 1), (0, 2), (1, 2)])))) == expected


def test_poor_faces_found_no_group_but_may_join_one():
    faces = made_up(2, 8, 7)[0][:, 0]
    groups = grouped(faces, poor=np.arange(16) >= 6)
    assert len(set(groups[:8])) == 1 and len(set(groups[8:])) == 8


def test_groups_that_exist_take_in_faces_but_never_each_other():
    groups = grouped(made_up(1, 12, 7)[0][:, 0], settled=np.array([5, 5]))
    assert groups[0] != groups[1] and set(groups) == set(groups[:2])


def test_bursts_of_near_copies_do_not_hide_a_person_from_themselves():
    random, faces = np.random.default_rng(0), made_up(2, 3, 8)[0][:, 0]
    bursts = unit_rows(np.repeat(faces, 200, axis=0) + 0.01 * random.normal(size=(1200, 128)))
    assert grouped(bursts.astype(np.float32)).reshape(2, -1).std(1).tolist() == [0, 0]


@pytest.mark.parametrize("people", [30, 400])
def test_deciding_many_at_once_gives_the_same_names(people):
    faces, labels = made_up(people + 50, 4, 9)
    enrolled = (np.arange(len(labels)) % 4 > 0) & (labels < people)
    judge, probes = judge_of(faces[enrolled], labels[enrolled], POPULATION), list(faces[::4, None])
    for many, probe in zip(judge.decide_each(probes), probes, strict=True):
        (quick,), (slow,) = (judge.rule([case]) for case in (Case(many), judge.case_of(probe)))
        assert quick == (slow and pytest.approx(slow, abs=1e-5))


@pytest.mark.parametrize(("alike", "in_picture", "joined"), [(0.5, 2, True), (0.5, 30, False), (0.9, 30, True)])
def test_two_faces_in_a_crowd_need_more_to_found_a_group(alike, in_picture, joined):
    faces = np.eye(30, 128, dtype=np.float32)
    faces[1] = alike * faces[0] + np.sqrt(1 - alike**2) * faces[1]
    groups = grouped(faces, apart=np.column_stack(np.triu_indices(in_picture, 1)))
    assert (groups[0] == groups[1]) == joined
