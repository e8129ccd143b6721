"""Scores that mean the same for every kind of face, on made-up descriptors."""

import numpy as np
import pytest
from in_memory import matcher_of

from facehull.core.likeness import likeness
from facehull.core.samples import unit_rows
from facehull.matching.judge import Judge
from facehull.matching.population_fit import fit_population, with_kinds
from facehull.vision.population import Population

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
    plain = fit_population(*adults)
    return plain, with_kinds(
        plain, adults, together(adults, people(300, 1, 2, 0.4)), {"dark": people(200, 1, 3, 0.15, 1)}
    )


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
