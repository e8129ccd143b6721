"""Scores that mean the same for every kind of face, on made-up descriptors."""

from dataclasses import replace

import numpy as np
import pytest

from facehull.core.kinds import SLIGHT_MEAN
from facehull.core.likeness import directions_of, likeness
from facehull.core.samples import unit_rows
from facehull.matching.fitting.cohort import Cohort
from facehull.matching.fitting.population import fit_network, fit_plain
from facehull.matching.in_memory import matcher_of
from facehull.matching.judge import Judge
from facehull.vision.population import Population, fitted_population

AXES = np.eye(128)


def people(count, photos, seed, kind=0.0, axis=0, alike=0.65):
    """`kind` is how alike they all are, and `alike` how alike one person's photos are besides."""
    random, labels = np.random.default_rng(seed), np.repeat(np.arange(count), photos)
    own = np.sqrt(alike) * unit_rows(random.normal(size=(count, 128)))[labels]
    own += np.sqrt(1 - alike) * unit_rows(random.normal(size=(len(labels), 128)))
    return unit_rows(np.sqrt(1 - kind) * own + np.sqrt(kind) * AXES[axis])[:, None].astype(
        np.float32
    ), labels + 10**4 * seed


def together(*sets):
    return tuple(np.concatenate(parts) for parts in zip(*sets, strict=True))


@pytest.fixture(scope="module")
def populations():
    adults = people(600, 2, 1)
    plain, dark = fit_plain(Cohort.of(*adults)), Cohort.of(*people(200, 1, 3, 0.15, 1))
    dark = replace(dark, flaws=np.ones(len(dark), int), pictures=dark.pictures + 10**4)
    return plain, fit_network(plain, Cohort.of(*together(adults, people(300, 1, 2, 0.4))) + dark)


def named(population, enrolled, probes):
    matcher = matcher_of(*enrolled, population)
    bar = Judge(matcher, {}).scale.bar()
    return np.mean([matcher.decide(face[None], bar).options[0][1] >= bar for face in probes[0]])


@pytest.mark.parametrize(("kind", "axis"), [(0.4, 0), (0.15, 1)])
def test_a_crowded_kind_among_others_keeps_the_rate(populations, kind, axis):
    faces, labels = people(2, 8, 4, kind, axis)
    enrolled, strangers = together((faces[::2], labels[::2]), people(20, 4, 5)), people(1000, 1, 6, kind, axis)
    assert named(populations[0], enrolled, strangers) > 0.01 >= named(populations[1], enrolled, strangers)
    assert named(populations[1], enrolled, (faces[1::2],)) == 1


def test_a_person_from_one_setting_that_no_fit_has_seen_needs_more(populations):
    enrolled = together(people(1, 5, 7, 0.25, 2, alike=0.85), people(8, 4, 5))
    strangers = people(1000, 1, 8, 0.25, 2)
    assert named(populations[0], enrolled, strangers) > 0.02 > named(populations[1], enrolled, strangers)


def test_poor_faces_are_met_with_more_caution(populations):
    clear, dark = (populations[1].directions(each[0]) for each in (people(300, 1, 9), people(300, 1, 10, 0.15, 1)))
    assert np.median(dark[:, -1]) > np.median(clear[:, -1]) + 0.05
    assert np.median(likeness(dark[:150], dark[150:])) < np.median(likeness(clear[:150], clear[150:])) + 0.02


def test_a_population_is_restored_with_its_kinds_or_as_released_without(populations):
    faces = people(5, 1, 11, 0.4)[0]
    released = {name: array for name, array in populations[0].state().items() if name != "least_strength"}
    for population, state in zip(populations, (released, populations[1].state()), strict=True):
        np.testing.assert_allclose(Population.restore(state).directions(faces), population.directions(faces), atol=1e-5)


def test_the_margins_rise_with_what_held_out_people_need():
    def fitted(faces, labels):
        return fit_network(fit_plain(Cohort.of(faces, labels)), Cohort.of(faces, labels))

    faces, labels = people(500, 2, 12, alike=0.9)
    kin = unit_rows(np.random.default_rng(0).normal(size=(250, 128)))[labels % 250][:, None].astype(np.float32)
    unrelated, related = fitted(faces, labels), fitted(unit_rows(faces + kin), labels)
    assert unrelated.headroom < 0.5 and related.headroom > unrelated.headroom + 0.3
    assert related.tracking_level > unrelated.tracking_level + 0.3
    assert related.grouping_margin > unrelated.grouping_margin + 0.3


def test_who_can_be_trusted_to_be_strangers():
    looks = np.eye(5, dtype=np.float32)[[0, 0, 0, 1, 2, 3]]
    pictures, is_loose = np.array([0, 1, 0, 2, 3, 2]), np.arange(6) >= 4
    cohort = replace(Cohort.of(looks, np.arange(6)), pictures=pictures, is_loose=is_loose)
    strangers = cohort.strangers(directions_of(looks), 0.6)
    assert not strangers[0, 1], "one person, split into two groups"
    assert strangers[0, 2], "as alike, but in one picture"
    assert strangers[0, 3] and strangers[4, 5]
    assert not strangers[3, 4], "a loose face may be a hard photo of a group's person"
    assert strangers[3, 5] and not strangers.diagonal().any()


def test_a_look_is_the_face_less_its_local_mean_and_damped_along_its_local_axes():
    kinds = fitted_population("sface").kinds
    rows = unit_rows(kinds.means[:9] + np.random.default_rng(0).normal(0, 0.08, (9, 128))).astype(np.float32)
    posteriors = kinds.posteriors(rows)
    for row, shares, look in zip(rows, posteriors, kinds.looks(rows, posteriors), strict=True):
        mean = sum(share * each for share, each in zip(shares, kinds.means, strict=True))
        rest = row - mean * (mean @ mean) / (mean @ mean + SLIGHT_MEAN**2)
        dropped = sum(
            share * (rest @ axis) * axis for share, own in zip(shares, kinds.axes, strict=True) for axis in own
        )
        np.testing.assert_allclose(look, unit_rows(rest - dropped), atol=1e-5)
    assert 0.1 < np.linalg.norm(kinds.axes, axis=2).max() < 1
