"""How a descriptor spreads over people at large. Every threshold starts from these few figures."""

from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np

from facehull.arrays import Matrix, State
from facehull.core.samples import unit_rows
from facehull.errors import ModelError
from facehull.files import replacing

CALIBRATION_FILE = "calibration.npz"
RELIABLE_SEPARATION = 3.5


@dataclass(frozen=True, eq=False)
class Population:
    mean: Matrix
    pair_location: float
    pair_spread: float
    """Mean and standard deviation of the cosine between faces of different people, once `mean` is subtracted."""
    same_location: float
    """The mean of that cosine between different photos of one person."""
    studio_shift: float
    """By how many spreads strangers from one studio, with its camera and its light, are more alike than others."""

    def directions(self, descriptors: Matrix) -> Matrix:
        """Flat, centred and of unit length."""
        return unit_rows(descriptors.reshape(-1, len(self.mean)).astype(np.float32) - self.mean)

    def beyond_strangers(self, deviations: float) -> float:
        """The cosine that lies this many standard deviations above that of two strangers."""
        return self.pair_location + deviations * self.pair_spread

    @property
    def tells_people_apart(self) -> bool:
        """Whether two photos alone can say if they show one person. True of the networks, not of LBP."""
        return self.same_location >= self.beyond_strangers(RELIABLE_SEPARATION)

    def state(self) -> State:
        return {field.name: np.asarray(getattr(self, field.name), np.float32) for field in fields(self)}

    @classmethod
    def restore(cls, state: State) -> "Population":
        return cls(state["mean"], *(float(state[field.name]) for field in fields(cls)[1:]))


def save_calibration(folder: Path, identity: str, population: Population) -> Path:
    with replacing(folder / CALIBRATION_FILE) as draft:
        np.savez(draft, allow_pickle=False, identity=np.array(identity), **population.state())
        draft.chmod(0o644)  # It holds no face, and workers may run under other accounts.
    return folder / CALIBRATION_FILE


def load_calibration(folder: Path, identity: str) -> Population:
    remedy = f"run: facehull calibrate FOLDER_OF_PEOPLE --network {folder}"
    try:
        with np.load(folder / CALIBRATION_FILE) as stored:
            fitted_for, population = str(stored["identity"]), Population.restore(dict(stored))
    except Exception as error:  # Missing, or damaged in any of the ways that a zip file can be.
        raise ModelError(f"the network in {folder} has no usable calibration; {remedy}") from error
    if fitted_for != identity:
        raise ModelError(f"the network in {folder} has changed since it was calibrated; {remedy}")
    return population
