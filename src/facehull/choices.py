"""The engines, descriptors and methods that users choose between, and what goes together."""

import os
from dataclasses import dataclass, replace
from pathlib import Path

from facehull.errors import UsageError

ENGINE_DESCRIPTORS = {"neural": "sface", "classic": "mlbp"}
DESCRIPTORS = ("sface", "mlbp", "lbp", "pixels")
CUSTOM = "custom"
"""The descriptor of a network that the user plugs in."""
METHODS = ("hull", "ranking", "vote")
STRANGER_RATE = 0.01
PathLike = str | os.PathLike[str]


@dataclass(frozen=True)
class Setup:
    """How faces are found and described. No engine means `neural`, or `classic` while the networks are away."""

    engine: str | None = None
    descriptor: str | None = None
    models: Path | None = None
    network: Path | None = None
    aligned: bool = False

    def __post_init__(self) -> None:
        check_choice("engine", self.engine, tuple(ENGINE_DESCRIPTORS))
        if self.network is None:
            check_choice("descriptor", self.descriptor, DESCRIPTORS)
        elif self.descriptor not in (None, CUSTOM):
            raise UsageError("a plugged-in network is the descriptor; give only one of the two")

    @classmethod
    def of(
        cls,
        engine: str | None,
        descriptor: str | None,
        models: PathLike | None,
        network: PathLike | None,
        aligned: bool = False,
    ) -> "Setup":
        return cls(engine, descriptor, optional_path(models), optional_path(network), aligned)

    def completed(self) -> "Setup":
        """With the defaults filled in."""
        engine = self.engine or "neural"
        return replace(
            self, engine=engine, descriptor=self.descriptor or (CUSTOM if self.network else ENGINE_DESCRIPTORS[engine])
        )


def check_choice(what: str, value: str | None, allowed: tuple[str, ...]) -> None:
    if value is not None and value not in allowed:
        raise UsageError(f"{what} must be one of {', '.join(allowed)}, not {value!r}")


def check_rate(rate: float) -> float:
    if not 0 < rate <= 1:
        raise UsageError(f"the stranger rate is a share above 0 and up to 1, such as 0.01 for 1%, not {rate}")
    return rate


def optional_path(path: PathLike | None) -> Path | None:
    return None if path is None else Path(path).expanduser().absolute()
