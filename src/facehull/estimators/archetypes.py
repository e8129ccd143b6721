"""Archetypes and hull codes as a transformer."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from facehull.arrays import Matrix
from facehull.core.archetypes import choose_archetypes
from facehull.core.projection import project_onto_hull
from facehull.core.ranking import RankingSettings
from facehull.errors import UsageError
from facehull.estimators.seeds import seed_of


@dataclass(repr=False, eq=False)
class Archetypes(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Describe each sample as a convex combination of a few extreme ones.

    `n_archetypes` defaults to a tenth of the samples. `selector` is "seek" (simplex volume maximisation), "random"
    or "kmedoids". After `fit`, `archetypes_` holds the chosen samples and `indices_` their rows.
    """

    n_archetypes: int | None = None
    _: KW_ONLY
    selector: str = "seek"
    sparse_output: bool = False
    random_state: Any = 0

    def fit(self, X: Any, y: Any = None) -> Self:
        X = validate_data(self, X, dtype=[np.float64, np.float32])
        count = RankingSettings(self.n_archetypes).archetype_count(len(X))
        self.indices_ = choose_archetypes(X, count, self.selector, seed=seed_of(self.random_state))
        self.archetypes_ = X[self.indices_]
        self._n_features_out = count
        return self

    def transform(self, X: Any) -> Any:
        """Non-negative weights that sum to one."""
        check_is_fitted(self)
        codes = project_onto_hull(validate_data(self, X, dtype=[np.float64, np.float32], reset=False), self.archetypes_)
        return codes if self.sparse_output else codes.toarray()

    def inverse_transform(self, X: Any) -> Matrix:
        """The points of the hull that these weights stand for."""
        check_is_fitted(self)
        weights = check_array(X, accept_sparse=True)
        if weights.shape[1] != len(self.archetypes_):
            raise UsageError(f"X has {weights.shape[1]} columns, but there are {len(self.archetypes_)} archetypes")
        return weights @ self.archetypes_
