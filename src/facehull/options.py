"""The options that the library's calls share, and which of them go together."""

import os
import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from facehull.errors import LicenceWarning, UsageError, check_choice
from facehull.networks import DEFAULT_NETWORK, DESCRIPTION_FILE, NETWORKS
from facehull.parallel import resolve_jobs

ENGINE_DESCRIPTORS = {"neural": DEFAULT_NETWORK, "classic": "mlbp"}
DESCRIPTORS = (*NETWORKS, "mlbp", "lbp", "pixels")
CUSTOM = "custom"
"""The descriptor of a network that the user plugs in."""
METHODS = ("hull", "ranking", "vote")
STRANGER_RATE = 0.01
PathLike = str | os.PathLike[str]
Progress = Callable[[str, float, float], None]
"""Told what is being done, how much of it is done, and of how much. It may raise, to cancel the work."""


@dataclass(frozen=True)
class Setup:
    """How faces are found and described. No engine means `neural`. A named network is a `descriptor`."""

    engine: str | None = None
    descriptor: str | None = None
    models: Path | None = None
    network: Path | None = None
    aligned: bool = False

    def __post_init__(self) -> None:
        check_choice("engine", self.engine, (*ENGINE_DESCRIPTORS, None))
        if self.network is None:
            check_choice("descriptor", self.descriptor, (*DESCRIPTORS, None))
        elif self.descriptor not in (None, CUSTOM):
            raise UsageError("a plugged-in network is the descriptor; give only one of the two")

    def completed(self) -> "Setup":
        """With the defaults filled in."""
        engine = self.engine or "neural"
        descriptor = self.descriptor or (CUSTOM if self.network else ENGINE_DESCRIPTORS[engine])
        return replace(self, engine=engine, descriptor=descriptor)


@dataclass(frozen=True)
class Options:
    """The keywords of `Gallery`, `verify`, `group`, `train` and `calibrate`.

    What is None is taken from the gallery, or else from the defaults.
    """

    engine: str | None = None
    descriptor: str | None = None
    method: str | None = None
    model: PathLike | None = None
    """A file from `facehull.train`."""
    models: PathLike | None = None
    """A folder with the networks' files."""
    network: PathLike | None = None
    """An embedding network's name, or a folder with one of the user's own."""
    stranger_rate: float | None = None
    """The share of strangers that may be given a name; 1 forces a choice."""
    aligned: bool = False
    """The pictures are already face crops."""
    jobs: int | None = None
    scheduler: str | None = None
    progress: Progress | None = None

    def __post_init__(self) -> None:
        check_rate(self.rate_or())
        check_choice("method", self.method, (*METHODS, None))
        resolve_jobs(self.jobs)
        if self.model and self.method not in (None, "ranking"):
            raise UsageError(f"a trained model is for the ranking method, not for {self.method}")
        tell_licence(self.setup.completed().descriptor)

    @property
    def setup(self) -> Setup:
        models = optional_path(self.models)
        if (name := _network_named(self.network)) is None:
            return Setup(self.engine, self.descriptor, models, optional_path(self.network), self.aligned)
        if self.descriptor not in (None, name):
            raise UsageError("a network is the descriptor; give only one of the two")
        return Setup(self.engine, name, models, None, self.aligned)

    def rate_or(self, default: float = STRANGER_RATE) -> float:
        return default if self.stranger_rate is None else self.stranger_rate

    def without(self, *names: str) -> "Options":
        """For a call that has no use for these options, and must not seem to follow them."""
        if given := [name for name in names if getattr(self, name) != getattr(Options, name)]:
            raise UsageError(f"{given[0]} has no meaning here; leave it out")
        return self


def tell_licence(descriptor: str | None) -> None:
    if descriptor in NETWORKS and (restriction := NETWORKS[descriptor].restriction):
        warnings.warn(f"{descriptor}: {restriction}", LicenceWarning, stacklevel=1)


def _network_named(given: PathLike | None) -> str | None:
    """None for a folder. One that describes a network goes before a name that is spelled like it."""
    name = os.fspath(given or "").lower().replace("-", "_")
    return name if name in NETWORKS and not Path(given or "", DESCRIPTION_FILE).exists() else None


def check_rate(rate: float) -> float:
    if not 0 < rate <= 1:
        raise UsageError(f"the stranger rate is a share above 0 and up to 1, such as 0.01 for 1%, not {rate}")
    return rate


def optional_path(path: PathLike | None) -> Path | None:
    return None if path is None else Path(path).expanduser().absolute()
