"""The exemplar paper against its own definitions, written out slowly."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn.manifold import Isomap

from facehull.core import extract_exemplars, geodesic_distances
from facehull.core.exemplar_matching import count_votes
from facehull.core.exemplars import LINKAGES, exemplar_count
from facehull.core.samples import group_means
from facehull.core.selectors import SELECTORS, isomap, residual_variances, select_exemplars
from facehull.core.subspaces import learn_subspace
from facehull.core.whitening import FLOOR, Whitening


def floyd(X, k, epsilon):
    d, n = cdist(X, X), len(X)
    nearest = [set(np.argsort(row)[1 : k + 1]) for row in d]
    linked = (
        d < epsilon if epsilon else np.array([[j in nearest[i] or i in nearest[j] for j in range(n)] for i in range(n)])
    )
    paths = np.where(linked | np.eye(n, dtype=bool), d, np.inf)
    while True:
        for via in range(n):
            paths = np.minimum(paths, paths[:, via, None] + paths[via])
        if np.isfinite(paths).all():
            return paths
        i, j = np.unravel_index(np.where(np.isinf(paths), d, np.inf).argmin(), d.shape)
        paths[i, j] = paths[j, i] = d[i, j]


def agglomerate(X, count, linkage):
    paths, clusters = floyd(X, 4, None), [[i] for i in range(len(X))]

    def apart(pair):
        a, b = pair
        if linkage == "mean":
            return np.linalg.norm(X[a].mean(0) - X[b].mean(0))
        return {"single": np.min, "complete": np.max, "average": np.mean}[linkage](paths[np.ix_(a, b)])

    while len(clusters) > count:
        a, b = min(combinations(clusters, 2), key=apart)
        clusters = [each for each in clusters if each not in (a, b)] + [sorted(a + b)]
    return sorted(clusters)


@given(st.integers(0, 2**32), st.integers(1, 60), st.integers(1, 9), st.sampled_from([None, None, 0.3, 1.0]))
def test_geodesic_distances_are_floyds(seed, n, k, epsilon):
    X = np.random.default_rng(seed).normal(size=(n, 3))
    np.testing.assert_allclose(geodesic_distances(X, k, epsilon=epsilon), floyd(X, k, epsilon), atol=1e-6)


def test_identical_frames_are_at_distance_zero():
    X = np.repeat([[0.0, 0], [3, 4], [6, 8]], 12, axis=0)
    np.testing.assert_allclose(geodesic_distances(X, 2), cdist(X, X), atol=1e-6)


@pytest.mark.parametrize("linkage", LINKAGES)
@pytest.mark.parametrize("seed", range(3))
def test_each_linkage_is_the_papers(linkage, seed):
    X = np.random.default_rng(seed).normal(size=(30, 3))
    found = extract_exemplars(X, 5, n_neighbors=4, linkage=linkage)
    clusters = [np.flatnonzero(found.labels == label).tolist() for label in range(5)]
    assert sorted(clusters) == agglomerate(X, 5, linkage)
    for rows, mean, nearest in zip(clusters, found.means, found.nearest, strict=True):
        np.testing.assert_allclose(mean, X[rows].mean(0))
        assert cdist(X[[nearest]], [mean]).item() == pytest.approx(cdist(X[rows], [mean]).min())


def test_five_to_nine_exemplars_by_length():
    assert [exemplar_count(frames) for frames in (3, 93, 250, 525, 800, 10_000)] == [3, 5, 5, 7, 9, 9]


@pytest.mark.parametrize("selector", [name for name in SELECTORS if name != "random"])
def test_every_clustering_finds_three_poses(selector):
    poses = np.arange(90) % 3
    X = np.eye(3, 10)[poses] * 20 + np.random.default_rng(0).normal(size=(90, 10))
    assert sorted(select_exemplars(X, 3, selector, n_neighbors=31).means.argmax(1)) == [0, 1, 2]


def test_random_exemplars_are_real_frames():
    X = np.random.default_rng(0).normal(size=(50, 4))
    found = select_exemplars(X, 6, "random")
    assert len(set(found.nearest)) == 6
    np.testing.assert_array_equal(found.means, X[found.nearest])


def test_a_long_clip_is_clustered_through_a_sample():
    poses = np.arange(5000) // 1000
    found = extract_exemplars(np.eye(5)[poses] * 30 + np.random.default_rng(0).normal(size=(5000, 5)), 5)
    assert len(set(zip(found.labels, poses, strict=True))) == 5


def test_isomap_unrolls_a_spiral_as_scikit_learn_does_and_pca_cannot():
    turn = np.linspace(3, 12, 200)
    X = np.column_stack([turn * np.cos(turn), turn * np.sin(turn)])
    ours = isomap(geodesic_distances(X, 4), 1)
    np.testing.assert_allclose(np.abs(ours), np.abs(Isomap(n_neighbors=4, n_components=1).fit_transform(X)), atol=1e-5)
    by_pca, by_isomap = residual_variances(X, 2, 4)
    assert by_isomap[0] < 0.001 and by_pca[0] > 0.2


def test_null_space_lda_collapses_each_class_and_parts_the_classes():
    labels = np.arange(20) % 4
    X = np.random.default_rng(0).normal(size=(20, 50))
    seen = learn_subspace(X, labels, "nlda")(X)
    assert seen.shape == (20, 3)
    np.testing.assert_allclose(seen, group_means(seen, labels)[labels], atol=1e-9)
    assert cdist(seen[:4], seen[:4])[np.triu_indices(4, 1)].min() > 1


def test_lda_finds_the_quiet_axis_that_pca_passes_over():
    labels = np.arange(400) % 2
    X = np.random.default_rng(0).normal(size=(400, 2)) * (3, 0.1) + np.outer(labels, (0, 2))
    assert abs(np.corrcoef(learn_subspace(X, labels, "lda")(X)[:, 0], labels)[0, 1]) > 0.95
    assert abs(np.corrcoef(learn_subspace(X, labels, "pca")(X)[:, 0], labels)[0, 1]) < 0.2


def test_whitening_is_the_inverse_root_of_the_regularised_scatter():
    random, labels = np.random.default_rng(0), np.arange(30) % 5
    X, probes = random.normal(size=(30, 40)), random.normal(size=(4, 40))
    within = X - group_means(X, labels)[labels]
    values, vectors = np.linalg.eigh(within.T @ within + FLOOR * (1 + 100 / 30) * (within**2).sum() * np.eye(40))
    expected = (probes - X.mean(0)) @ vectors @ np.diag(values**-0.5) @ vectors.T
    np.testing.assert_allclose(
        Whitening.learn(X, labels)(probes), expected / np.linalg.norm(expected, axis=1)[:, None], atol=1e-9
    )


def test_the_majority_wins_and_a_tie_goes_to_the_closer_class():
    assert count_votes(np.array([[1, 0.9], [1, 0.9], [-50, 1]])).argmax() == 0
    assert count_votes(np.array([[1, 0.9], [0, 1]])).argmax() == 1
