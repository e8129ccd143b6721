"""Figures fitted from data. Each file is made by the script of the same name in `benchmarks/fit`."""

from functools import cache
from pathlib import Path

import numpy as np

from facehull.arrays import State

FOLDER = Path(__file__).parent


@cache
def load_fitted(name: str) -> State:
    with np.load(FOLDER / f"{name}.npz") as stored:
        return {key: stored[key].astype(np.float32) for key in stored}
