import numpy as np
import pytest
from helpers import rgb
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import nnls

from facehull import UsageError
from facehull.core import lbp_histograms, project_onto_hull, seek_archetypes
from facehull.core.projection import Hull


def by_nnls(x, archetypes):
    """Eq. 4, with the sum held at one by a heavy extra row."""
    return nnls(np.vstack([archetypes.T, np.full(len(archetypes), 1e4)]), np.append(x, 1e4), maxiter=100_000)[0]


def assert_optimal(X, archetypes, Z):
    """Feasible, and with the least slope of all exactly on the archetypes that have weight."""
    assert (Z >= 0).all()
    np.testing.assert_allclose(Z.sum(1), 1, atol=1e-12)
    centre = archetypes.mean(0)
    slopes = (Z @ (archetypes - centre) - (X - centre)) @ (archetypes - centre).T
    scale = np.square(archetypes - centre).sum(1).max() + np.square(X - centre).sum(1).max()
    assert ((slopes - slopes.min(1, keepdims=True))[Z > 0] <= 1e-7 * scale).all()


def test_real_lbp_blocks_agree_with_nnls(orl):
    blocks = np.sqrt(np.vstack([lbp_histograms(rgb(photo)[..., 0]) for photos in orl[:3] for photo in photos]) / 130)
    archetypes, X = blocks[seek_archetypes(blocks, 300)], blocks[:400]
    Z = project_onto_hull(X, archetypes)
    assert Z.format == "csr" and (Z.data > 0).all()
    assert_optimal(X, archetypes, Z.toarray())
    expected = np.array([by_nnls(x, archetypes) for x in X[:60]])
    np.testing.assert_allclose(Z.toarray()[:60], expected, atol=1e-5)
    assert ((Z.toarray()[:60] > 1e-6) == (expected > 1e-6)).all()


@given(
    st.integers(0, 2**32),
    st.integers(1, 250),
    st.integers(1, 30),
    st.sampled_from(["plain", "copies", "flat", "grid", "far", "tiny"]),
)
def test_any_hull_is_solved_exactly(seed, m, d, kind):
    random = np.random.default_rng(seed)
    archetypes, X = random.normal(size=(m, d)), random.normal(size=(12, d)) * random.choice([0.1, 1, 10])
    if kind == "copies":
        archetypes = archetypes[random.integers(max(m // 4, 1), size=m)]
    elif kind == "flat":
        archetypes = archetypes[:, :2] @ random.normal(size=(min(d, 2), d))
    elif kind == "grid":
        archetypes, X = archetypes.round(), X.round()
    elif kind == "far":
        archetypes, X = archetypes + 1e5, X + 1e5
    elif kind == "tiny":
        archetypes, X = archetypes * 1e-9, X * 1e-9
    assert_optimal(X, archetypes, project_onto_hull(X, archetypes).toarray())
    assert_optimal(X, archetypes, Hull(archetypes).dense_weights(X))


def test_a_few_samples_at_a_time_get_the_same_weights_before_and_after_the_kernel_takes_over():
    random = np.random.default_rng(1)
    hull, X = Hull(random.normal(size=(80, 30))), random.normal(size=(400, 30))
    weights = np.vstack([hull.dense_weights(few) for few in np.split(X, 50)])
    np.testing.assert_allclose(weights, hull.project(X).toarray(), atol=1e-9)


def test_threads_change_nothing():
    random = np.random.default_rng(2)
    archetypes, X = random.normal(size=(50, 8)), random.normal(size=(700, 8))
    assert (project_onto_hull(X, archetypes, jobs=1) != project_onto_hull(X, archetypes, jobs=3)).nnz == 0


def test_an_archetype_is_its_own_code_and_no_rows_give_no_rows():
    archetypes = np.random.default_rng(3).normal(size=(40, 3))
    np.testing.assert_array_equal(project_onto_hull(archetypes, archetypes).toarray(), np.eye(40))
    assert project_onto_hull(np.empty((0, 3)), archetypes).shape == (0, 40)


@pytest.mark.parametrize(
    ("X", "cause"),
    [([[np.nan, 0]], "NaN"), ([[0, 0, 0]], "3 columns"), ([0, 0], "one sample a row"), ([["a", "b"]], "real numbers")],
)
def test_bad_input_names_its_cause(X, cause):
    with pytest.raises(UsageError, match=cause):
        project_onto_hull(X, np.eye(2))
