"""The systems that can be evaluated: facehull's three methods, the ranking paper's baselines, and a caller's own."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache, partial
from typing import Any

import numpy as np

from facehull.arrays import Indices, Matrix
from facehull.core.likeness import facing, looks_of
from facehull.core.ranking import RankingModel, RankingSettings, as_dense, learn_block, map_blocks
from facehull.core.samples import group_rows, unit_rows
from facehull.core.selectors import SELECTORS
from facehull.core.subspaces import SPACES, learn_subspace, principal_axes
from facehull.core.whitening import Whitening
from facehull.errors import UsageError, check_choice
from facehull.matching.calibration import whitened
from facehull.matching.choosers import archetypes_for_gallery
from facehull.matching.roster import Roster, template_of
from facehull.options import METHODS
from facehull.research.face_set import FaceSet
from facehull.research.features import OwnFeatures
from facehull.research.own_estimators import class_scores, embedding, gives_scores, is_classifier
from facehull.research.pairs import Pairs
from facehull.research.product import Product
from facehull.research.sparse_coding import sparse_representation
from facehull.vision.engine import Engine
from facehull.vision.population import Population

BASELINES = ("plain", "eigenfaces", "fisherfaces", "src")
SYSTEMS = ("hull", "whitened", "vote", "ranking", "ahr", "basic", *BASELINES)
COMPONENTS = 400

Reduction = Callable[[Matrix, Matrix], Matrix]
"""From an embedding of the test faces, for each side of a comparison, to the inner products that are wanted of it."""


@dataclass(frozen=True, eq=False)
class Learner:
    """What the systems may learn from."""

    engine: Engine | OwnFeatures | None
    """None while a caller's features have yet to be measured."""
    descriptors: Matrix | None = None
    labels: Indices | None = None
    settings: RankingSettings = RankingSettings()  # noqa: RUF009 - It is frozen.
    model: RankingModel | None = None
    jobs: int | None = None
    learns_from_gallery: bool = False
    estimators: Mapping[str, Any] = field(default_factory=dict)
    """The caller's own systems, by their names."""

    @property
    def population(self) -> Population:
        assert self.engine
        return self.engine.population

    def on_gallery(self, gallery: FaceSet) -> "Learner":
        """Without other training faces, the systems learn from the gallery."""
        if self.descriptors is not None:
            return self
        return replace(self, descriptors=gallery.descriptors, labels=gallery.labels, learns_from_gallery=True)

    def identify(self, systems: list[str], gallery: FaceSet, probes: FaceSet) -> dict[str, Matrix]:
        """Files x people for each system. A baseline scores a clip by the mean of its frames."""
        files, people = probes.files(), group_rows(gallery.labels)
        baselines = [system for system in systems if not is_product(system)]
        by_frame = self._baseline_scores(baselines, gallery, probes.descriptors)
        scores = {system: np.array([each[rows].mean(0) for rows in files]) for system, each in by_frame.items()}
        if len(baselines) < len(systems):
            product, sets = self.product(gallery), [probes.descriptors[rows] for rows in files]
            for system in filter(is_product, systems):
                scores[system] = self._with_method(product, system).scores(sets, len(people))
        return {system: scores[system] for system in systems}

    def product(self, gallery: FaceSet) -> Product:
        if not isinstance(self.engine, Engine):
            return Product.of_features(gallery, self.population)
        return _enrolled(gallery, self.engine.setup)

    def has_threshold(self, system: str) -> bool:
        return system not in self.estimators or gives_scores(self.estimators[system])

    def _is_classifier(self, system: str) -> bool:
        return system in self.estimators and is_classifier(self.estimators[system])

    def _with_method(self, product: Product, system: str) -> Product:
        if system == "ranking":
            return product.ranking(self._ranking_model)
        selector, space = system.removeprefix("vote: ").split(", ") if ":" in system else ("hac", "nlda")
        return product if system == "hull" else product.voting(selector, space)

    def _ranking_model(self, enrolled: Matrix, labels: Indices) -> RankingModel:
        if self.learns_from_gallery:
            return self.model or RankingModel.learn(enrolled, labels, self._gallery_settings(labels))
        return self.model or RankingModel.learn(self._training("ranking"), self.labels, self.settings)

    def _gallery_settings(self, labels: Indices) -> RankingSettings:
        return replace(self.settings, archetypes=self.settings.archetypes or archetypes_for_gallery(labels))

    def _baseline_scores(self, systems: list[str], faces: FaceSet, probes: Matrix) -> dict[str, Matrix]:
        gallery, people = faces.descriptors, group_rows(faces.labels)
        by_photo = self._products(
            [system for system in systems if system not in ("whitened", "src") and not self._is_classifier(system)],
            np.concatenate([gallery, probes]),
            lambda one, other: one[len(gallery) :] @ other[: len(gallery)].T,
        )
        scores = {name: np.column_stack([each[:, rows].max(1) for rows in people]) for name, each in by_photo.items()}
        if "whitened" in systems:
            directions, space = self.population.directions(gallery), whitened(self._whitening)
            roster = Roster({person: template_of(directions[rows], rows) for person, rows in enumerate(people)}, space)
            scores["whitened"] = roster.likeness(space(self.population.directions(probes)))
        if "src" in systems:
            known, asked = (unit_rows(self._components(side)) for side in (gallery, probes))
            scores["src"] = sparse_representation(known, people, asked)
        for system in filter(self._is_classifier, systems):
            scores[system] = class_scores(self.estimators[system], _flat(gallery), faces.labels, _flat(probes))
        return scores

    def compare(self, systems: list[str], descriptors: Matrix, pairs: Pairs) -> dict[str, Matrix]:
        """A score for each pair, for each system that can compare two faces."""
        able = [system for system in systems if not (_only_identifies(system) or self._is_classifier(system))]
        return self._products(able, descriptors, lambda one, other: np.vecdot(one[pairs.first], other[pairs.second]))

    def _products(self, systems: list[str], descriptors: Matrix, reduce: Reduction) -> dict[str, Matrix]:
        embeddings: dict[str, Callable[[], Matrix]] = {
            "plain": lambda: _flat(descriptors),
            "whitened": lambda: self._whitening(looks_of(self.population.directions(descriptors))),
            "eigenfaces": lambda: self._components(descriptors),
            "fisherfaces": lambda: self._discriminants(descriptors),
        }
        embeddings |= {system: partial(self._transformed, system, descriptors) for system in self.estimators}
        rows = ((system, unit_rows(embeddings[system]())) for system in systems if system in embeddings)
        products = {system: reduce(each, each) for system, each in rows}
        if "hull" in systems:
            directions = self.population.directions(descriptors)
            products["hull"] = reduce(directions, facing(directions))
        if "ranking" in systems and self.learns_from_gallery and self.labels is not None:
            as_gallery = replace(self, settings=self._gallery_settings(self.labels))
            products["ranking"] = as_gallery._ranking_products(descriptors, reduce)[1]
        if len(products) < len(systems):
            products["basic"], products["ahr"] = self._ranking_products(descriptors, reduce)
            products.setdefault("ranking", products["ahr"])
        return {system: products[system] for system in systems}

    def _ranking_products(self, descriptors: Matrix, reduce: Reduction) -> tuple[Matrix, Matrix]:
        """Eq. 17 of the baseline and eq. 18 of the ranking. Each block is learned, used and dropped in turn."""
        sharpness = self.model.sharpness if self.model else 1.0

        def of_block(k: int) -> tuple[Matrix, Matrix, float]:
            if self.model:
                block = self.model.blocks[k]
            else:
                block = learn_block(self._training("ranking")[:, k], self.labels, self.settings)
            codes = block.codes(descriptors[:, k])
            embedded = (np.asarray(as_dense(block.embed(codes, basic=basic)), np.float32) for basic in (True, False))
            basic, ranked = (reduce(each, each) for each in embedded)
            return basic, ranked, block.error

        basic, ranked, total, count = 0.0, 0.0, 0.0, descriptors.shape[1]
        for block_basic, block_ranked, error in map_blocks(of_block, count, self.jobs):
            weight = float(np.exp(-sharpness * error))
            basic, ranked, total = basic + block_basic / count, ranked + weight * block_ranked, total + weight
        return np.asarray(basic), np.asarray(ranked) / total

    def _transformed(self, system: str, descriptors: Matrix) -> Matrix:
        return embedding(self.estimators[system], _flat(self._training(system)), self.labels)(_flat(descriptors))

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


def is_product(system: str) -> bool:
    return system in METHODS or system.startswith("vote: ")


def _only_identifies(system: str) -> bool:
    return system.partition(": ")[0] in ("vote", "src")


def systems_asked(methods: Sequence[str], selectors: Sequence[str], spaces: Sequence[str]) -> list[str]:
    """These methods, and cells of the exemplar paper's table 1. "all" stands for every choice."""
    for method in methods:
        check_choice("a method", method, SYSTEMS)
    chosen = []
    for what, asked, allowed in (("exemplars", selectors, SELECTORS), ("subspace", spaces, SPACES)):
        for each in asked:
            check_choice(what, each, (*allowed, "all"))
        chosen.append(allowed if "all" in asked else asked or allowed[-1:])
    cells = [f"vote: {selector}, {space}" for selector in chosen[0] for space in chosen[1]]
    return [*methods, *(cells if selectors or spaces else ())]


_enrolled = lru_cache(1)(Product.enrolling)


def _flat(descriptors: Matrix) -> Matrix:
    return descriptors.reshape(len(descriptors), -1)
