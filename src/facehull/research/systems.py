"""The systems that can be evaluated: facehull's three methods, and the ranking paper's baselines."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from facehull.arrays import Indices, Matrix
from facehull.core.exemplar_matching import ExemplarMatcher
from facehull.core.likeness import facing, looks_of
from facehull.core.ranking import RankingModel, RankingSettings, as_dense, learn_block, map_blocks
from facehull.core.samples import group_rows, unit_rows
from facehull.core.subspaces import learn_subspace, principal_axes
from facehull.core.whitening import Whitening
from facehull.errors import UsageError
from facehull.matching.calibration import whitened
from facehull.matching.matcher import Matcher
from facehull.matching.roster import Roster, template_of
from facehull.research.pairs import Pairs
from facehull.research.sparse_coding import sparse_representation
from facehull.vision.population import Population

BASELINES = ("plain", "eigenfaces", "fisherfaces", "src")
SYSTEMS = ("hull", "whitened", "vote", "ranking", "ahr", "basic", *BASELINES)
COMPONENTS = 400

Reduction = Callable[[Matrix, Matrix], Matrix]
"""From an embedding of the test faces, for each side of a comparison, to the inner products that are wanted of it."""


@dataclass(frozen=True, eq=False)
class Learner:
    """What the systems may learn from."""

    population: Population
    descriptors: Matrix | None = None
    labels: Indices | None = None
    settings: RankingSettings = RankingSettings()  # noqa: RUF009 - It is frozen.
    model: RankingModel | None = None
    jobs: int | None = None

    def identify(self, systems: list[str], gallery: Matrix, labels: Indices, probes: Matrix) -> dict[str, Matrix]:
        """Probes x people for each system. `ranking` averages over a person's photos; `ahr` takes the nearest."""
        by_photo = self._products(
            [system for system in systems if system not in ("hull", "whitened", "vote", "src")],
            np.concatenate([gallery, probes]),
            lambda one, other: one[len(gallery) :] @ other[: len(gallery)].T,
        )
        people = group_rows(labels)
        scores = {
            system: np.column_stack(
                [(np.mean if system == "ranking" else np.max)(products[:, rows], axis=1) for rows in people]
            )
            for system, products in by_photo.items()
        }
        if "hull" in systems:
            scores["hull"] = _hull_scores(Matcher.learn(gallery, labels, self.population), probes)
        if "whitened" in systems:
            directions, space = self.population.directions(gallery), whitened(self._whitening)
            roster = Roster({person: template_of(directions[rows], rows) for person, rows in enumerate(people)}, space)
            scores["whitened"] = roster.likeness(space(self.population.directions(probes)))
        if "vote" in systems:
            scores["vote"] = -ExemplarMatcher.learn(_flat(gallery), labels).class_distances(_flat(probes))
        if "src" in systems:
            scores["src"] = sparse_representation(
                unit_rows(self._components(gallery)), people, unit_rows(self._components(probes))
            )
        return {system: scores[system] for system in systems}

    def compare(self, systems: list[str], descriptors: Matrix, pairs: Pairs) -> dict[str, Matrix]:
        """A score for each pair, for each system that can compare two faces."""
        able = [system for system in systems if system not in ("vote", "src")]
        return self._products(able, descriptors, lambda one, other: np.vecdot(one[pairs.first], other[pairs.second]))

    def _products(self, systems: list[str], descriptors: Matrix, reduce: Reduction) -> dict[str, Matrix]:
        embeddings: dict[str, Callable[[], Matrix]] = {
            "plain": lambda: _flat(descriptors),
            "whitened": lambda: self._whitening(looks_of(self.population.directions(descriptors))),
            "eigenfaces": lambda: self._components(descriptors),
            "fisherfaces": lambda: self._discriminants(descriptors),
        }
        rows = ((system, unit_rows(embeddings[system]())) for system in systems if system in embeddings)
        products = {system: reduce(each, each) for system, each in rows}
        if "hull" in systems:
            directions = self.population.directions(descriptors)
            products["hull"] = reduce(directions, facing(directions))
        if len(products) < len(systems):
            products["basic"], products["ahr"] = self._ranking_products(descriptors, reduce)
            products["ranking"] = products["ahr"]
        return {system: products[system] for system in systems}

    def _ranking_products(self, descriptors: Matrix, reduce: Reduction) -> tuple[Matrix, Matrix]:
        """Eq. 17 of the baseline and eq. 18 of the ranking. Each block is learned, used and dropped in turn."""
        sharpness = self.model.sharpness if self.model else 1.0

        def of_block(k: int) -> tuple[Matrix, Matrix, float]:
            block = (
                self.model.blocks[k]
                if self.model
                else learn_block(self._training("ranking")[:, k], self.labels, self.settings)
            )
            codes = block.codes(descriptors[:, k])
            embedded = (
                as_dense(block.embed(codes, basic=basic)).astype(np.float32, copy=False) for basic in (True, False)
            )
            basic, ranked = (reduce(each, each) for each in embedded)
            return basic, ranked, block.error

        basic, ranked, total, count = 0.0, 0.0, 0.0, descriptors.shape[1]
        for block_basic, block_ranked, error in map_blocks(of_block, count, self.jobs):
            weight = float(np.exp(-sharpness * error))
            basic, ranked, total = basic + block_basic / count, ranked + weight * block_ranked, total + weight
        return np.asarray(basic), np.asarray(ranked) / total

    def _training(self, system: str) -> Matrix:
        if self.descriptors is None:
            raise UsageError(f"{system} has to learn from other faces than it is tested on; name a folder with --train")
        return self.descriptors

    @cached_property
    def _whitening(self) -> Whitening:
        return Whitening.learn(looks_of(self.population.directions(self._training("whitened"))), self.labels)

    @cached_property
    def _principal_axes(self) -> tuple[Matrix, Matrix]:
        flat = _flat(self._training("PCA"))
        return flat.mean(0), principal_axes(flat - flat.mean(0), COMPONENTS)[0]

    def _components(self, descriptors: Matrix) -> Matrix:
        mean, axes = self._principal_axes
        return (_flat(descriptors) - mean) @ axes

    def _discriminants(self, descriptors: Matrix) -> Matrix:
        training = self._components(self._training("fisherfaces"))
        if self.labels is None:
            raise UsageError("fisherfaces needs labelled training faces: one sub-folder a person")
        return learn_subspace(training, self.labels, "lda")(self._components(descriptors))


def _hull_scores(matcher: Matcher, probes: Matrix) -> Matrix:
    """Likenesses, with the hull's choice put first, so that rank 1 is what `identify` answers."""
    everyone = matcher.directory.roster(np.arange(matcher.directory.size))
    scores = everyone.likeness(matcher.directory.space(matcher.population.directions(probes)))
    for row, probe in zip(scores, probes, strict=True):
        person, score = matcher.decide(probe[None]).options[0]
        np.minimum(row, score - 1e-6, out=row)
        row[person] = score
    return scores


def _flat(descriptors: Matrix) -> Matrix:
    return descriptors.reshape(len(descriptors), -1)
