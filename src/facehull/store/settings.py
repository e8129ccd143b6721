"""The engine and method that a gallery records, and the tokens that tell when it has changed."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from facehull.errors import GalleryError
from facehull.options import STRANGER_RATE, Setup, optional_path
from facehull.store import due
from facehull.store.schema import Connection, token

_IN_FORCE = "choices"


@dataclass(frozen=True)
class Settings:
    engine: str
    descriptor: str
    identity: str
    """Names the descriptor exactly, down to a network's hash."""
    method: str = "hull"
    network: str | None = None
    calibration: str | None = None
    """Names a calibration of the user's own, on which the templates rest."""
    model: str | None = None
    model_hash: str | None = None
    standing_in: bool = False
    """`classic` is in use only until the networks can be had."""
    wanted_descriptor: str | None = None
    stranger_rate: float = STRANGER_RATE
    """The one by which the library's faces are named."""

    def faces_as(self, other: "Settings") -> bool:
        """Whether both describe a face in the same way."""
        return (self.engine, self.identity, self.calibration) == (other.engine, other.identity, other.calibration)

    def judges_as(self, other: "Settings") -> bool:
        return all(getattr(self, each) == getattr(other, each) for each in ("method", "model_hash", "stranger_rate"))

    def setup(self, models: Path | None, aligned: bool = False) -> Setup:
        return Setup(self.engine, self.descriptor, models, optional_path(self.network), aligned)


def read_value(connection: Connection, key: str) -> Any:
    row = connection.execute("SELECT value FROM settings WHERE key = ?", (key,)).fetchone()
    return row and row[0]


def read_tokens(connection: Connection) -> list[int]:
    """While these stay the same, so does the whole gallery."""
    return [read_value(connection, key) for key in ("version", "revision", "erasures")]


def write_value(connection: Connection, key: str, value: object) -> None:
    connection.execute("INSERT OR REPLACE INTO settings VALUES (?, ?)", (key, value))


def new_revision(connection: Connection) -> None:
    """The named people have changed, so whatever was learned from them is out of date."""
    write_value(connection, "revision", token())
    due.add(connection, "threshold")


def read_settings(connection: Connection, key: str = _IN_FORCE) -> Settings | None:
    text = read_value(connection, key)
    return text and Settings(**json.loads(text))


def write_choices(connection: Connection, settings: Settings, key: str) -> None:
    write_value(connection, key, json.dumps(asdict(settings)))


def write_settings(connection: Connection, settings: Settings) -> None:
    if settings != read_settings(connection):
        write_choices(connection, settings, _IN_FORCE)
        new_revision(connection)
        due.add(connection, "names")


def check_unchanged(connection: Connection, settings: Settings) -> None:
    """Descriptors of two kinds must never meet in one gallery."""
    stored = read_settings(connection)
    if stored is not None and (stored.identity, stored.calibration) != (settings.identity, settings.calibration):
        raise GalleryError(f"another program has just set the gallery to {stored.descriptor}; run this again")
