"""The ranking similarity as a transformer."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from facehull.arrays import Matrix
from facehull.core.ranking import RankingModel, RankingSettings
from facehull.core.samples import check_count
from facehull.errors import UsageError, check_choice
from facehull.estimators.seeds import seed_of


@dataclass(repr=False, eq=False)
class ArchetypeHullRanking(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Archetype Hull Ranking (Xiong et al., 2013). Inner products of transformed rows are the paper's similarity.

    The columns are cut into `n_blocks` equal blocks. Labels given to `fit` select the supervised measures, unless
    `supervised` is False. `measure` is "ranking" (eq. 12 or 15) or "basic" (eq. 11 or 13). `alpha` defaults to 0.16
    without labels, and is learned for each block with them. `block_sharpness` is the lambda of eq. 18; zero gives
    equal weights. After `fit`: `alphas_`, `block_weights_` and `archetype_indices_`, one entry a block.
    """

    n_archetypes: int | None = None
    _: KW_ONLY
    n_blocks: int = 1
    measure: str = "ranking"
    supervised: bool = True
    alpha: float | None = None
    block_sharpness: float = 1.0
    selector: str = "seek"
    random_state: Any = 0

    def fit(self, X: Any, y: Any = None) -> Self:
        check_choice("measure", self.measure, ("ranking", "basic"))
        if not self.block_sharpness >= 0:
            raise UsageError(f"block_sharpness must not be negative, as {self.block_sharpness} is")
        labels = None
        if y is None or not self.supervised:
            X = validate_data(self, X, dtype=np.float64)
        else:
            X, y = validate_data(self, X, y, dtype=np.float64)
            labels = np.unique(y, return_inverse=True)[1]
        settings = RankingSettings(self.n_archetypes, self.selector, self.alpha, seed_of(self.random_state))
        blocks = RankingModel.learn(self._in_blocks(X), labels, settings).blocks
        self.model_ = RankingModel(blocks, self.block_sharpness)
        self.alphas_ = np.array([block.alpha for block in blocks])
        self.block_weights_ = self.model_.weights
        self.archetype_indices_ = np.array([block.rows for block in blocks])
        self._n_features_out = sum(block.classes or len(block.rows) for block in blocks)
        return self

    def transform(self, X: Any) -> Matrix:
        blocks = self._checked(X)
        return self.model_.embed(blocks, basic=self.measure == "basic").astype(np.float64, copy=False)

    def similarity(self, X: Any, Y: Any = None) -> Matrix:
        """Every row of X against every row of Y (or X), without holding all blocks' embeddings at once."""
        first, second = self._checked(X), self._checked(X if Y is None else Y)
        return self.model_.similarities(first, second, basic=self.measure == "basic")

    def _checked(self, X: Any) -> Matrix:
        check_is_fitted(self)
        return self._in_blocks(validate_data(self, X, dtype=np.float64, reset=False))

    def _in_blocks(self, X: Matrix) -> Matrix:
        if X.shape[1] % check_count(self.n_blocks, "n_blocks"):
            raise UsageError(f"n_features={X.shape[1]} cannot be cut into {self.n_blocks} equal blocks")
        return X.reshape(len(X), self.n_blocks, -1)
