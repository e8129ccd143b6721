"""Archetype Hull Ranking (Xiong, Liu, Zhao and Tang, 2013): block similarities and their sum (section 5).

Each of the four block similarities is an inner product, so a block offers it as an embedding.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import csr_array, diags_array

from facehull.arrays import Indices, Matrix, State
from facehull.core.anchor_graph import AnchorGraph, check_alpha
from facehull.core.archetypes import choose_archetypes
from facehull.core.label_estimates import fitting_error, indicator_matrix, refined_codes
from facehull.core.projection import Hull
from facehull.core.samples import as_samples, check_count, unit_rows
from facehull.errors import UsageError
from facehull.parallel import ordered_map, single_threaded_blas

UNSUPERVISED_ALPHA = 0.16
ALPHAS = (0.01, 0.05, 0.16, 0.3, 0.5, 0.7, 0.85, 0.95, 0.99)
MOST_BY_DEFAULT = 2000
MAX_ARCHETYPES = 6000
_SMALL_HULL = 400


@dataclass(frozen=True)
class RankingSettings:
    archetypes: int | None = None
    """m. By default the paper's n / 10, up to 2,000."""
    selector: str = "seek"
    alpha: float | None = None
    """By default learned for each block from labels (eq. 16), or the paper's 0.16 without them."""
    seed: int | None = 0

    def archetype_count(self, samples: int) -> int:
        if self.archetypes is None:
            return min(max(samples // 10, min(samples, 2)), MOST_BY_DEFAULT)
        if check_count(self.archetypes, "the number of archetypes", samples) > MAX_ARCHETYPES:
            raise UsageError(f"{self.archetypes} archetypes are more than the limit of {MAX_ARCHETYPES}")
        return self.archetypes


@dataclass(frozen=True, eq=False)
class RankingBlock:
    rows: Indices
    """Which training samples the archetypes are."""
    archetypes: Matrix
    inverse_degrees: Matrix
    ranking_matrix: Matrix
    alpha: float
    labels: Indices
    """The archetypes' classes; empty if learned without labels."""
    classes: int
    error: float
    """epsilon^2 / n^2 of eq. 18."""

    def codes(self, X: Matrix) -> csr_array:
        """Eq. 4. A large hull is prepared anew, as keeping its m x m matrices for every block would take gigabytes."""
        return (self._hull if len(self.archetypes) <= _SMALL_HULL else Hull(self.archetypes)).project(X)

    @cached_property
    def _hull(self) -> Hull:
        return Hull(self.archetypes)

    def rank_vectors(self, codes: csr_array) -> Matrix:
        """Eq. 10."""
        return codes.astype(self.ranking_matrix.dtype) @ self.ranking_matrix

    def embed(self, codes: csr_array, *, basic: bool = False) -> Any:
        """Rows whose inner products are eq. 11 or 12 (learned without labels), or eq. 13 or 15 (with them)."""
        if not self.classes:
            return codes @ diags_array(np.sqrt(self.inverse_degrees)) if basic else unit_rows(self.rank_vectors(codes))
        coefficients = codes if basic else refined_codes(codes, self.ranking_matrix)
        return coefficients @ indicator_matrix(self.labels, self.classes)

    def state(self) -> State:
        return {name: np.asarray(getattr(self, name)) for name in self.__dataclass_fields__}

    @classmethod
    def restore(cls, state: State) -> "RankingBlock":
        fields: dict[str, Any] = {name: state[name] for name in cls.__dataclass_fields__}
        block = cls(**{name: value if value.ndim else value.item() for name, value in fields.items()})
        count = len(block.archetypes)
        # The kernels index these arrays without checking.
        has_labels = block.labels.shape == (count,) and np.isin(block.labels, range(block.classes)).all()
        if block.ranking_matrix.shape != (count, count) or (block.classes and not has_labels):
            raise ValueError("a block's arrays do not fit together")
        return block


def learn_block(X: Any, labels: Indices | None, settings: RankingSettings) -> RankingBlock:
    """Learn one block. `labels` are classes numbered from zero."""
    samples = as_samples(X)
    if settings.alpha is not None:
        check_alpha(settings.alpha)
    rows = choose_archetypes(samples, settings.archetype_count(len(samples)), settings.selector, seed=settings.seed)
    codes = Hull(samples[rows]).project(samples)
    graph = AnchorGraph(codes)
    common = (rows, samples[rows], graph.inverse_degrees)
    if labels is None:
        alpha = settings.alpha or UNSUPERVISED_ALPHA
        return RankingBlock(*common, graph.ranking_matrix(alpha), alpha, np.empty(0, np.intp), 0, 0.0)
    classes = int(labels.max()) + 1
    truth, archetype_labels = indicator_matrix(labels, classes), indicator_matrix(labels[rows], classes)

    def fit(alpha: float) -> tuple[float, float, Matrix]:
        matrix = graph.ranking_matrix(alpha)
        return fitting_error(truth, refined_codes(codes, matrix) @ archetype_labels), alpha, matrix

    error, alpha, matrix = min(map(fit, (settings.alpha,) if settings.alpha else ALPHAS), key=lambda fitted: fitted[:2])
    return RankingBlock(*common, matrix, alpha, labels[rows], classes, error / len(samples) ** 2)


def map_blocks(work: Callable[[int], Any], count: int, jobs: int | None = None) -> Iterator[Any]:
    """Blocks are independent, so each core takes one."""
    if count == 1 or jobs == 1:
        yield from map(work, range(count))
        return
    with single_threaded_blas:
        yield from ordered_map(work, range(count), jobs, ahead=1)


@dataclass(frozen=True, eq=False)
class RankingModel:
    blocks: Sequence[RankingBlock]
    sharpness: float = 1.0
    """The lambda of eq. 18, which the paper leaves open. Zero gives the equal weights of eq. 17."""

    @classmethod
    def learn(
        cls, X: Matrix, labels: Indices | None, settings: RankingSettings, jobs: int | None = None
    ) -> "RankingModel":
        """`X` is samples x blocks x numbers."""
        return cls(list(map_blocks(lambda k: learn_block(X[:, k], labels, settings), X.shape[1], jobs)))

    @cached_property
    def weights(self) -> Matrix:
        return block_weights(np.array([block.error for block in self.blocks]), self.sharpness)

    def embed(self, X: Matrix, *, basic: bool = False) -> Matrix:
        """Dense rows whose inner products are the face similarity: eq. 17 for the baselines, else eq. 18."""
        jobs = 1 if len(X) < 16 else None
        return np.hstack(list(map_blocks(lambda k: self.embed_block(k, X[:, k], basic=basic), len(self.blocks), jobs)))

    def embed_block(self, k: int, X: Matrix, *, basic: bool = False) -> Matrix:
        weight = 1 / len(self.blocks) if basic else self.weights[k]
        return as_dense(self.blocks[k].embed(self.blocks[k].codes(X), basic=basic)) * float(np.sqrt(weight))

    def similarities(self, first: Matrix, second: Matrix, *, basic: bool = False) -> Matrix:
        """Every sample of `first` against every sample of `second`, a block at a time."""

        def of_block(k: int) -> Matrix:
            both = self.embed_block(k, np.concatenate([first[:, k], second[:, k]]), basic=basic)
            return both[: len(first)] @ both[len(first) :].T

        return np.asarray(sum(map_blocks(of_block, len(self.blocks))))


def block_weights(errors: Matrix, sharpness: float = 1.0) -> Matrix:
    """Eq. 18's weights, from each block's epsilon^2 / n^2."""
    weights = np.exp(-sharpness * (errors - errors.min()))
    return weights / weights.sum()


def as_dense(embedding: Any) -> Matrix:
    return embedding if isinstance(embedding, np.ndarray) else embedding.toarray()
