"""The engine and method that a gallery records."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from facehull.choices import Setup, optional_path
from facehull.errors import GalleryError
from facehull.gallery.database import Connection, increment


@dataclass(frozen=True)
class Settings:
    engine: str
    descriptor: str
    identity: str
    """Names the descriptor exactly, down to a network's hash."""
    method: str = "hull"
    network: str | None = None
    calibration: str | None = None
    """Names a plugged-in network's calibration, on whose mean the templates are centred."""
    model: str | None = None
    model_hash: str | None = None
    standing_in: bool = False
    """`classic` is in use only until the networks can be had."""
    wanted_descriptor: str | None = None

    def setup(self, models: Path | None, aligned: bool = False) -> Setup:
        return Setup(self.engine, self.descriptor, models, optional_path(self.network), aligned)


def read_settings(connection: Connection) -> Settings | None:
    row = connection.execute("SELECT value FROM settings WHERE key = 'choices'").fetchone()
    return row and Settings(**json.loads(row[0]))


def write_settings(connection: Connection, settings: Settings) -> None:
    if settings != read_settings(connection):
        connection.execute("INSERT OR REPLACE INTO settings VALUES ('choices', ?)", (json.dumps(asdict(settings)),))
        increment(connection, "revision")


def check_unchanged(connection: Connection, settings: Settings) -> None:
    """Descriptors of two kinds must never meet in one gallery."""
    stored = read_settings(connection)
    if stored is not None and stored.identity != settings.identity:
        raise GalleryError(
            f"another program has just set the gallery to {stored.descriptor} descriptors; run this again"
        )
