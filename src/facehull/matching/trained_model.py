"""The file that `facehull train` writes: a ranking model, and what it was learned on.

It is a NumPy .npz archive, read without pickle: `about` holds JSON, and `K.NAME` the arrays of block K.
"""

import json
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from facehull.arrays import Indices, Matrix, State
from facehull.core.ranking import RankingBlock, RankingModel, as_dense, map_blocks
from facehull.core.samples import evenly_spaced
from facehull.errors import ModelError, cause_of
from facehull.files import replacing, sha256_of
from facehull.matching.strangers import Strangers, fit_scores

FORMAT_VERSION = 1
_KIND = "facehull ranking model"


@dataclass(frozen=True, eq=False)
class TrainedModel:
    ranking: RankingModel
    engine: str
    descriptor: str
    identity: str
    strangers: Strangers
    """The similarity of two different people, for `verify`."""

    def state(self) -> State:
        ranking, about = self.ranking, {"kind": _KIND, "format": FORMAT_VERSION}
        about |= {"blocks": len(ranking.blocks), "sharpness": ranking.sharpness}
        about |= {"engine": self.engine, "descriptor": self.descriptor, "identity": self.identity}
        blocks = {f"{k}.{name}": each for k, block in enumerate(ranking.blocks) for name, each in block.state().items()}
        return {"about": np.array(json.dumps(about))} | self.strangers.state() | blocks

    @classmethod
    def restore(cls, state: Any) -> "TrainedModel":
        about = json.loads(str(state["about"]))
        if about["kind"] != _KIND:
            raise ValueError("it holds something else")
        if about["format"] > FORMAT_VERSION:
            raise ModelError(f"the model has the newer format {about['format']}; upgrade facehull")
        names = RankingBlock.__dataclass_fields__
        blocks = [RankingBlock.restore({name: state[f"{k}.{name}"] for name in names}) for k in range(about["blocks"])]
        ranking = RankingModel(blocks, about["sharpness"])
        return cls(ranking, about["engine"], about["descriptor"], about["identity"], Strangers.restore(state))

    def check_fits(self, identity: str) -> None:
        if identity != self.identity:
            raise ModelError(
                f"the model was trained on {self.descriptor} descriptors, and these faces have others;"
                f" use --descriptor {self.descriptor}, or train it again"
            )


def save_arrays(path: Path, state: State) -> None:
    with replacing(path) as draft, draft.open("wb") as file:
        np.savez(file, allow_pickle=False, **state)


def is_model_file(path: Path) -> bool:
    try:
        with np.load(path, allow_pickle=False) as stored:
            return json.loads(str(stored["about"]))["kind"] == _KIND
    except Exception:  # Whatever it is, it is not a model.
        return False


def load_model(path: Path) -> tuple[TrainedModel, str]:
    """The model, and its file's SHA-256."""
    try:
        status = path.stat()
        return _load(path, status.st_size, status.st_mtime_ns)
    except ModelError:
        raise
    except OSError as error:
        raise ModelError(
            f"cannot read the model {path} ({cause_of(error)}); put it back, or name another with --model"
        ) from error
    except Exception as error:  # A damaged archive can fail in NumPy, zipfile, json or our own checks.
        raise ModelError(f"{path} is not a model from `facehull train`, or is damaged; train it again") from error


@lru_cache(1)
def _load(path: Path, size: int, modified: int) -> tuple[TrainedModel, str]:
    with np.load(path, allow_pickle=False) as stored:
        return TrainedModel.restore(stored), sha256_of(path)


def stranger_similarities(ranking: RankingModel, descriptors: Matrix, labels: Indices | None) -> Strangers:
    """How alike two people are to a model that has seen neither, estimated from its own training faces.

    A supervised model gives a training face mostly to its own class. A newcomer has no class, so that share is taken
    away and the rest scaled up. Without labels some pairs show one person, which errs on the safe side.
    """
    rows = evenly_spaced(len(descriptors), 300)

    def of_block(k: int) -> Matrix:
        block = ranking.blocks[k]
        embedded = as_dense(block.embed(block.codes(descriptors[rows, k])))
        if labels is not None:
            embedded[np.arange(len(rows)), labels[rows]] = 0
            rest = embedded.sum(1, keepdims=True)
            embedded = np.where(rest > 1e-3, embedded / np.maximum(rest, 1e-3), 1 / block.classes)
        return ranking.weights[k] * (embedded @ embedded.T)

    people = rows if labels is None else labels[rows]
    similarities = np.sum(list(map_blocks(of_block, len(ranking.blocks))), axis=0)[people[:, None] < people]
    count = len(np.unique(people))
    return fit_scores(similarities, count * (count - 1) // 2) if count > 2 else Strangers(1.0, 1.0)
