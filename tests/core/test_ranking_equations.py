"""Archetype Hull Ranking against the paper's equations, written out densely."""

from itertools import combinations
from math import factorial

import numpy as np
import pytest
from numpy.linalg import inv, norm
from scipy.sparse import csr_array

from facehull import UsageError
from facehull.core import project_onto_hull, seek_archetypes
from facehull.core.anchor_graph import AnchorGraph
from facehull.core.archetypes import SELECTORS, choose_archetypes
from facehull.core.label_estimates import refined_codes
from facehull.core.ranking import ALPHAS, RankingModel, RankingSettings

N, M, BLOCKS, CLASSES = 90, 14, 3, 5
RANDOM = np.random.default_rng(0)
LABELS = np.arange(N) % CLASSES
X = RANDOM.normal(size=(CLASSES, BLOCKS, 6))[LABELS] + RANDOM.normal(size=(N, BLOCKS, 6)) * [[0.5], [1], [3]]
QUERIES = RANDOM.normal(size=(7, BLOCKS, 6))
Y = np.eye(CLASSES)[LABELS]


def algorithm_1(points, m, start):
    chosen = [np.argmax(norm(points - points[start], axis=1))]
    a, (d1, d2, d3) = 0, np.zeros((3, len(points)))
    for k in range(1, m):
        for i, point in enumerate(points):
            distance = norm(points[chosen[-1]] - point)
            d3[i] += distance * d1[i]
            d1[i] += distance
            d2[i] += distance**2
            a = max(a, distance)
        volumes = a * d1 - (k - 1) / 2 * d2 + d3
        volumes[chosen] = -np.inf
        chosen.append(np.argmax(volumes))
    return chosen


def laplacian(Z):
    """Eq. 5, first line."""
    A = Z @ inv(np.diag(Z.sum(0))) @ Z.T
    D, identity = np.diag(np.diag(A)), np.eye(len(Z))
    root = np.diag((1 - np.diag(A)) ** -0.5)
    return identity - root @ (A - D) @ root


def ranks(Z, z, alpha):
    """Eq. 10."""
    degrees = np.diag(Z.sum(0))
    rest = 1 - np.diag(Z @ inv(degrees) @ Z.T)
    M1, M2 = Z.T @ np.diag(1 / rest) @ Z, Z.T @ np.diag(rest**-0.5) @ Z
    return inv(Z.T @ Z + alpha / (1 - alpha) * (M1 - M2 @ inv(degrees) @ M2)) @ z


def label_estimate(Z, z, H, alpha):
    """Eq. 14."""
    r, used = ranks(Z, z, alpha), set(np.flatnonzero(z > 0))
    both = sorted(used & set(np.argsort(-r)[: len(used)]))
    return sum(r[j] * H[j] for j in both) / sum(r[j] for j in both)


def squared_error(Z, H, alpha):
    """Eq. 16."""
    estimates = np.array([label_estimate(Z, z, H, alpha) for z in Z])
    return norm(Y @ Y.T - estimates @ estimates.T, "fro") ** 2


def codes(model, k, samples):
    return project_onto_hull(samples[:, k], model.blocks[k].archetypes).toarray()


def test_seeking_is_algorithm_1():
    start = np.random.default_rng(4).integers(N)
    assert seek_archetypes(X[:, 0], 30, seed=4).tolist() == algorithm_1(X[:, 0], 30, start)


def test_equation_1_is_the_volume_whose_criterion_algorithm_1_maximises():
    """On a regular base, with squared distances. The algorithm then takes the same criterion with plain ones."""
    base, a, m = np.eye(4, 6) / np.sqrt(2), 1.0, 5
    for apex in RANDOM.normal(size=(5, 6)):
        d = norm(base - apex, axis=1) ** 2
        bracket = (
            2 / a**4 * sum(p * q for p, q in combinations(d, 2))
            + 2 / a**2 * d.sum()
            - (m - 2) / a**4 * (d**2).sum()
            - (m - 2)
        )
        edges = base - apex
        assert a ** (2 * m - 2) / (2 ** (m - 1) * factorial(m - 1) ** 2) * bracket == pytest.approx(
            np.linalg.det(edges @ edges.T) / factorial(m - 1) ** 2
        )
        criterion = a * d.sum() - (len(base) - 1) / 2 * (d**2).sum() + sum(p * q for p, q in combinations(d, 2))
        assert bracket == pytest.approx(2 * criterion - (m - 2))


@pytest.mark.parametrize("selector", SELECTORS)
def test_no_row_is_chosen_twice_even_among_copies(selector):
    points = np.repeat(RANDOM.normal(size=(4, 2)), 5, axis=0)
    assert sorted(choose_archetypes(points, 20, selector)) == list(range(20))
    assert len(set(choose_archetypes(points, 7, selector))) == 7
    with pytest.raises(UsageError, match="only"):
        choose_archetypes(points, 21, selector)


def test_seeking_and_medoids_take_distinct_points_first():
    points = np.repeat(RANDOM.normal(size=(4, 2)), 5, axis=0)
    assert (
        sorted(seek_archetypes(points, 4) // 5) == sorted(choose_archetypes(points, 4, "kmedoids") // 5) == [0, 1, 2, 3]
    )


def test_the_graph_is_equation_5_and_ranks_minimise_equation_7():
    sparse = project_onto_hull(X[:, 1], X[seek_archetypes(X[:, 1], M), 1])
    graph, Z, alpha = AnchorGraph(sparse), sparse.toarray(), 0.7
    np.testing.assert_allclose(graph.laplacian, Z.T @ laplacian(Z) @ Z, atol=1e-10)
    y = np.eye(N)[3]
    r = graph.ranking_matrix(alpha) @ Z.T @ y
    np.testing.assert_allclose(r, ranks(Z, Z[3], alpha), atol=1e-10)
    gradient = 2 * (1 - alpha) * Z.T @ (Z @ r - y) + 2 * alpha * Z.T @ laplacian(Z) @ Z @ r
    np.testing.assert_allclose(gradient, 0, atol=1e-10)


def test_single_precision_for_many_archetypes_stays_close():
    Z = np.zeros((1560, 520))
    for row, weights in enumerate(RANDOM.dirichlet(np.ones(6), len(Z))):
        Z[row, (row + RANDOM.choice(40, 6, replace=False)) % 520] = weights
    matrix = AnchorGraph(csr_array(Z)).ranking_matrix(0.5)
    assert matrix.dtype == np.float32
    np.testing.assert_allclose(matrix, ranks(Z, np.eye(Z.shape[1]), 0.5), atol=1e-5)


def test_isolated_samples_and_unused_archetypes_leave_the_rest_as_it_was():
    Z = RANDOM.dirichlet(np.ones(4), 20)
    widened = np.block([[Z, np.zeros((20, 2))], [np.zeros((1, 4)), np.array([[1.0, 0.0]])]])
    matrix = AnchorGraph(csr_array(widened)).ranking_matrix(0.4)
    np.testing.assert_allclose(matrix[:4, :4], ranks(Z, np.eye(4), 0.4), atol=1e-10)
    np.testing.assert_allclose(matrix[4:], np.eye(6)[4:], atol=1e-10)


def test_an_empty_intersection_falls_back_on_the_code():
    code = csr_array(np.array([[1.0, 0, 0]]))
    np.testing.assert_array_equal(
        refined_codes(code, np.array([[0.1, 5, 0], [5, 1, 0], [0, 0, 1]])).toarray(), [[1, 0, 0]]
    )


def test_unsupervised_similarities_are_equations_11_12_and_17():
    model = RankingModel.learn(X, None, RankingSettings(M))
    basic, ranked = np.zeros((2, len(QUERIES), len(QUERIES)))
    for k in range(BLOCKS):
        Z, z = codes(model, k, X), codes(model, k, QUERIES)
        r = [ranks(Z, each, 0.16) for each in z]
        for i, j in np.ndindex(basic.shape):
            basic[i, j] += z[i] @ inv(np.diag(Z.sum(0))) @ z[j] / BLOCKS
            ranked[i, j] += r[i] @ r[j] / (norm(r[i]) * norm(r[j])) / BLOCKS
    np.testing.assert_allclose(model.similarities(QUERIES, QUERIES, basic=True), basic, atol=1e-10)
    np.testing.assert_allclose(model.similarities(QUERIES, QUERIES), ranked, atol=1e-10)


@pytest.mark.parametrize("sharpness", [0, 1, 30])
def test_supervised_similarities_are_equations_13_to_18(sharpness):
    model = RankingModel(RankingModel.learn(X, LABELS, RankingSettings(M)).blocks, sharpness)
    basic, ranked, total = 0, 0, 0
    for k, block in enumerate(model.blocks):
        Z, z, H = codes(model, k, X), codes(model, k, QUERIES), Y[block.rows]
        error, alpha = min((squared_error(Z, H, alpha), alpha) for alpha in ALPHAS)
        assert (block.alpha, block.error) == (alpha, pytest.approx(error / N**2))
        estimates, weight = (
            np.array([label_estimate(Z, each, H, alpha) for each in z]),
            np.exp(-sharpness * error / N**2),
        )
        basic, ranked, total = (
            basic + z @ H @ H.T @ z.T / BLOCKS,
            ranked + weight * estimates @ estimates.T,
            total + weight,
        )
    np.testing.assert_allclose(model.similarities(QUERIES, QUERIES, basic=True), basic, atol=1e-10)
    np.testing.assert_allclose(model.similarities(QUERIES, QUERIES), ranked / total, atol=1e-10)
    np.testing.assert_allclose(model.embed(QUERIES) @ model.embed(QUERIES).T, ranked / total, atol=1e-10)
