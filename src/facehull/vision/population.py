"""How a descriptor spreads over people at large. Every threshold starts from these few figures."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from facehull.arrays import Matrix, State
from facehull.core.kinds import FAR_EXCESS, Kinds
from facehull.core.likeness import directions_of
from facehull.core.samples import unit_rows
from facehull.fitted import load_fitted

RELIABLE_SEPARATION = 3.5
_LEVELS = ("least_strength", "headroom", "allowance", "grouping_margin", "tracking_level")
_FIGURES = ("pair_location", "pair_spread", "same_location", "studio_shift", *_LEVELS)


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
    headroom: float = 0.25
    """In spreads: what a gallery adds to its threshold, so that the stranger rate holds for every kind of face."""
    allowance: float = 0.25
    """In spreads: what a person of a crowded kind needs besides. A gallery's other people say little about them."""
    grouping_margin: float = 0.0
    """In spreads: what grouping adds to its own."""
    tracking_level: float = 3.6
    """In spreads above strangers: the likeness that continues a track."""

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
        looks = self.kinds.looks(rows, posteriors)
        return directions_of(looks, np.sqrt(self.kinds.excess(rows, posteriors) * self.pair_spread))

    def allowances(self, directions: Matrix) -> Matrix:
        """How much more likeness these people need, or these faces if they are searched by."""
        return self.allowance * (directions[..., -1] ** 2 / FAR_EXCESS).clip(max=self.pair_spread)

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

    def state(self) -> State:
        figures = {name: np.asarray(getattr(self, name), np.float32) for name in ("mean", *_FIGURES)}
        return figures | (self.kinds.state() if self.kinds else {})

    @classmethod
    def restore(cls, state: State) -> "Population":
        figures = {name: float(state[name]) for name in _FIGURES if name in state}
        return cls(state["mean"], kinds=Kinds.restore(state) if "kinds.means" in state else None, **figures)


@cache
def fitted_population(descriptor: str | None) -> Population:
    return Population.restore(load_fitted(f"population_{descriptor}"))
