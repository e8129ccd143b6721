"""Learning a ranking model from a folder."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from facehull.arrays import Indices, Matrix, State
from facehull.core.anchor_graph import check_alpha
from facehull.core.archetypes import SELECTORS
from facehull.core.ranking import RankingBlock, RankingModel, RankingSettings, learn_block, map_blocks
from facehull.errors import UsageError, check_choice
from facehull.matching.trained_model import TrainedModel, is_model_file, save_arrays, stranger_similarities
from facehull.media.sources import Item, Sources, items_of
from facehull.options import Options, PathLike
from facehull.parallel import batched
from facehull.research.face_set import COLUMNS, FaceSet, no_faces_error, read_face_set
from facehull.results import Problem
from facehull.scanning.cluster import cluster_map
from facehull.scanning.scanner import Workers
from facehull.vision.engine import Engine, load_engine_asked

_FILES_A_CHECKPOINT = 2000


@dataclass(frozen=True)
class Training:
    path: Path
    faces: int
    people: int
    """Zero for a model learned without labels."""
    archetypes: int
    blocks: int
    resumed_blocks: int
    unreadable: tuple[Problem, ...]


def train(
    sources: Sources,
    output: PathLike,
    *,
    labels: bool | None = None,
    archetypes: int | None = None,
    selector: str = "seek",
    alpha: float | None = None,
    block_sharpness: float = 1.0,
    seed: int = 0,
    pictures: PathLike | None = None,
    **options: Any,
) -> Training:
    """Learn an Archetype Hull Ranking model. Called again after an interruption, it goes on where it stopped.

    Sub-folders are taken for people unless `labels` is False. `pictures` is a folder for the archetype faces and
    the block weights. The other keywords are those of `Options`.
    """
    chosen = Options(**options).without("method", "model", "stranger_rate")
    target, items, workers = Path(output), list(items_of(sources)), Workers.of(chosen)
    check_choice("selector", selector, SELECTORS)
    if alpha is not None:
        check_alpha(alpha)
    if not block_sharpness >= 0 or seed < 0:
        raise UsageError("the block sharpness and the seed must not be negative")
    if target.exists() and not is_model_file(target):
        raise UsageError(f"{target} exists and is not a model; choose another name for the output")
    if pictures is not None:
        from facehull.research import model_pictures  # Fails now, not after the training, if Matplotlib is missing.
    people = {item.below[0] for item in items if len(item.below) > 1}
    if labels and len(people) < 2:
        raise UsageError("learning with labels needs two or more sub-folders, one for each person")
    labelled = len(people) >= 2 if labels is None else labels
    describer = load_engine_asked(chosen.setup, chosen.progress)
    checkpoints = Checkpoints(target.with_name(f"{target.name}.partial"))
    faces = _described(items, describer, workers, checkpoints, labelled)
    settings = RankingSettings(archetypes, selector, alpha, seed)
    classes = faces.labels if labelled else None
    blocks, resumed = learn_blocks(faces.descriptors, classes, settings, workers, checkpoints)
    ranking, setup = RankingModel(blocks, block_sharpness), describer.setup
    strangers = stranger_similarities(ranking, faces.descriptors, classes)
    model = TrainedModel(ranking, setup.engine or "", setup.descriptor or "", describer.descriptor.identity, strangers)
    save_arrays(target, model.state())
    checkpoints.clear()
    if pictures is not None:
        model_pictures.draw_model(ranking, faces, describer, Path(pictures))
    return Training(target, len(faces), blocks[0].classes, len(blocks[0].rows), len(blocks), resumed, faces.unreadable)


@dataclass(frozen=True)
class Checkpoints:
    """Finished pieces of work, each filed under a hash of everything that it depends on."""

    folder: Path

    def load(self, key: str) -> State | None:
        with suppress(OSError, ValueError, EOFError, BadZipFile), np.load(self.folder / f"{key}.npz") as stored:
            return dict(stored)
        return None

    def save(self, key: str, state: State) -> None:
        save_arrays(self.folder / f"{key}.npz", state)

    def clear(self) -> None:
        for piece in self.folder.glob("*.npz"):
            piece.unlink()
        with suppress(OSError):
            self.folder.rmdir()


def learn_blocks(
    descriptors: Matrix, labels: Indices | None, settings: RankingSettings, workers: Workers, checkpoints: Checkpoints
) -> tuple[list[RankingBlock], int]:
    """Every block, and how many of them an earlier run had finished."""
    settings.archetype_count(len(descriptors))
    count = descriptors.shape[1]
    classes = b"" if labels is None else labels.tobytes()
    keys = [_key(descriptors[:, k].tobytes(), classes, settings) for k in range(count)]
    blocks = {k: RankingBlock.restore(state) for k in range(count) if (state := checkpoints.load(keys[k]))}
    missing = [k for k in range(count) if k not in blocks]
    learn = partial(learn_block, labels=labels, settings=settings)
    if workers.scheduler:
        learned = cluster_map(learn, (descriptors[:, k] for k in missing), workers.scheduler)
    else:
        learned = map_blocks(lambda place: learn(descriptors[:, missing[place]]), len(missing), workers.jobs)
    workers.report("Learning blocks", len(blocks), count)
    for k, block in zip(missing, learned, strict=True):
        checkpoints.save(keys[k], block.state())
        blocks[k] = block
        workers.report("Learning blocks", len(blocks), count)
    return [blocks[k] for k in range(count)], count - len(missing)


def _described(
    items: Sequence[Item], engine: Engine, workers: Workers, checkpoints: Checkpoints, labelled: bool
) -> FaceSet:
    items = [item for item in items if len(item.below) > 1] if labelled else items
    parts, unreadable = [], []
    for number, batch in enumerate(batched(items, _FILES_A_CHECKPOINT)):
        stamps = [(item.label, item.stamp() or item.problem or id(item)) for item in batch]
        key = _key(stamps, engine.setup, engine.descriptor.identity, labelled)
        state = checkpoints.load(key)
        if state is None:
            counted = workers.for_part(number * _FILES_A_CHECKPOINT, len(items))
            found = read_face_set(batch, engine, counted, every_face=not labelled).with_faces()
            problems = np.array([(problem.source, problem.cause) for problem in found.unreadable], str)
            state = {name: getattr(found, name) for name in COLUMNS} | {"problems": problems}
            checkpoints.save(key, state)
        parts += [state] if len(state["names"]) else []
        unreadable += [Problem(*problem) for problem in state["problems"].tolist()]
    if sum(len(part["names"]) for part in parts) < 2:
        checkpoints.clear()
        if not parts:
            raise no_faces_error(unreadable)
        raise UsageError("training needs a folder with at least two faces, and works well from a few hundred")
    descriptors, names, sources = (np.concatenate([part[name] for part in parts]) for name in COLUMNS[:3])
    return FaceSet(descriptors, names, sources, np.ones(len(names), bool), tuple(unreadable))


def _key(*parts: object) -> str:
    digest = hashlib.sha256()
    for part in parts:
        digest.update(part if isinstance(part, bytes) else ascii(part).encode())
    return digest.hexdigest()[:32]
