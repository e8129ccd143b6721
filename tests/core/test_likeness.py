"""Likeness and kinds, against their formulas written out slowly."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import multivariate_normal

from facehull.core.kinds import SOFTNESS, Mixture
from facehull.core.likeness import at_unit_length, directions_of, likeness
from facehull.core.samples import unit_rows


@given(st.integers(0, 10**6), st.integers(1, 5), st.integers(1, 5))
def test_likeness_is_the_cosine_less_the_product_of_cautions(seed, first, second):
    random = np.random.default_rng(seed)
    one, other = (at_unit_length(directions_of(random.normal(size=(n, 8)), random.random(n))) for n in (first, second))
    slow = [[sum(a[:-1] * b[:-1]) - a[-1] * b[-1] for b in other] for a in one]
    np.testing.assert_allclose(likeness(one, other), slow, atol=1e-5)
    np.testing.assert_allclose(likeness(one.mean(0), other.mean(0)), np.mean(slow), atol=1e-5)
    np.testing.assert_allclose(np.linalg.norm(one[:, :-1], axis=1), 1, atol=1e-5)


def test_posteriors_are_the_softened_ones_of_the_mixture():
    random = np.random.default_rng(0)
    mixture = Mixture(
        0.2 * random.normal(size=(3, 8)), np.array([0.05, 0.1, 0.2]), np.array([0.5, 0.3, 0.2]), np.empty((3, 0, 8))
    )
    rows = unit_rows(random.normal(size=(6, 8)))
    parts = zip(mixture.means, mixture.variances, mixture.weights, strict=True)
    slow = np.array([weight * multivariate_normal(mean, variance).pdf(rows) for mean, variance, weight in parts]).T
    slow **= 1 / SOFTNESS
    np.testing.assert_allclose(mixture.posteriors(rows), slow / slow.sum(1, keepdims=True))
