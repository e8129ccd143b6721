"""Face recognition for photos, sets of photos and video. See docs/python.md."""

import importlib
from typing import TYPE_CHECKING, Any

from facehull.errors import (
    FacehullError,
    FallbackWarning,
    GalleryError,
    ModelError,
    NoFaceError,
    UnknownPersonError,
    UnreadableError,
    UsageError,
)
from facehull.results import Added, Face, Grouping, Identified, Match, Verdict

if TYPE_CHECKING:
    from facehull.gallery.gallery import Gallery
    from facehull.tasks.annotate import annotate
    from facehull.tasks.detect import detect
    from facehull.tasks.group import group
    from facehull.tasks.train import calibrate, train
    from facehull.tasks.verify import verify

__version__ = "0.1.0"
__all__ = [
    "Added",
    "Face",
    "FacehullError",
    "FallbackWarning",
    "Gallery",
    "GalleryError",
    "Grouping",
    "Identified",
    "Match",
    "ModelError",
    "NoFaceError",
    "UnknownPersonError",
    "UnreadableError",
    "UsageError",
    "Verdict",
    "annotate",
    "calibrate",
    "detect",
    "group",
    "train",
    "verify",
]

_HOMES = {
    "Gallery": "gallery.gallery",
    "annotate": "tasks.annotate",
    "calibrate": "tasks.train",
    "detect": "tasks.detect",
    "group": "tasks.group",
    "train": "tasks.train",
    "verify": "tasks.verify",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        # Loaded on first use, so that `facehull --help` and `facehull list` need no NumPy.
        if name in ("core", "estimators"):
            return importlib.import_module(f"{__name__}.{name}")
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
