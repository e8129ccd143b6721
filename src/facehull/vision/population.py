"""How a descriptor spreads over people at large. Every threshold starts from these few figures."""

import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from facehull.arrays import Matrix, State
from facehull.core.kinds import Kinds
from facehull.core.likeness import directions_of
from facehull.core.samples import unit_rows
from facehull.errors import ModelError
from facehull.files import replacing
from facehull.fitted import load_fitted

CALIBRATION_FILE = "calibration.npz"
RELIABLE_SEPARATION = 3.5
_FIGURES = ("pair_location", "pair_spread", "same_location", "studio_shift", "least_strength")


@dataclass(frozen=True, eq=False)
class Population:
    mean: Matrix
    pair_location: float
    pair_spread: float
    """Mean and standard deviation of the likeness between faces of different people."""
    same_location: float
    """The mean of that likeness between different photos of one person."""
    studio_shift: float
    """By how many spreads strangers from one studio, with its camera and its light, are more alike than others."""
    kinds: Kinds | None = None
    """Only a network that tells people apart has them."""
    least_strength: float = 0.0
    """The length of the network's output below which it has made nothing of a picture."""

    @property
    def width(self) -> int:
        """That of a direction. A descriptor has one number less."""
        return len(self.mean) + 1

    def centred(self, descriptors: Matrix) -> Matrix:
        """Flat, less the mean, and of unit length."""
        return unit_rows(descriptors.reshape(-1, len(self.mean)).astype(np.float32, copy=False) - self.mean)

    def directions(self, descriptors: Matrix) -> Matrix:
        """The faces as `core.likeness` compares them."""
        rows = self.centred(descriptors)
        if self.kinds is None:
            return directions_of(rows)
        posteriors = self.kinds.posteriors(rows)
        looks = unit_rows(rows - self.kinds.local_means(posteriors))
        return directions_of(looks, np.sqrt(self.kinds.excess(rows, posteriors) * self.pair_spread))

    def beyond_strangers(self, deviations: float) -> float:
        """The likeness that lies this many standard deviations above that of two strangers."""
        return self.pair_location + deviations * self.pair_spread

    @property
    def separation(self) -> float:
        """How many spreads lie between strangers and two photos of one person."""
        return (self.same_location - self.pair_location) / self.pair_spread

    @property
    def tells_people_apart(self) -> bool:
        """Whether two photos alone can say if they show one person. True of the networks, not of LBP."""
        return self.kinds is not None or self.separation >= RELIABLE_SEPARATION

    @property
    def fingerprint(self) -> str:
        """Changes if directions do."""
        arrays = [self.mean, *(self.kinds.state().values() if self.kinds else ())]
        return f"{zlib.crc32(b''.join(array.tobytes() for array in arrays)):08x}"

    def state(self) -> State:
        figures = {name: np.asarray(getattr(self, name), np.float32) for name in ("mean", *_FIGURES)}
        return figures | (self.kinds.state() if self.kinds else {})

    @classmethod
    def restore(cls, state: State) -> "Population":
        figures = {name: float(state[name]) for name in _FIGURES if name in state}
        return cls(state["mean"], kinds=Kinds.restore(state), **figures)


def fitted_population(descriptor: str | None) -> Population:
    return Population.restore(load_fitted(f"population_{descriptor}"))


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
