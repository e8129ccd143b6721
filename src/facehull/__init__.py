"""Face recognition for photos, sets of photos and video. See docs/python.md."""

import importlib
from typing import TYPE_CHECKING, Any

from facehull.errors import (
    FacehullError,
    FallbackWarning,
    GalleryError,
    LicenceWarning,
    ModelError,
    NoFaceError,
    UnknownPersonError,
    UnreadableError,
    UsageError,
)
from facehull.face import Face
from facehull.results import Added, Appearance, Correction, Grouping, Indexed, MediaFile, Person, Question, Verdict

if TYPE_CHECKING:
    from facehull.library.gallery import Gallery
    from facehull.library.recognition.descriptors import compare
    from facehull.library.standalone import group, restore, verify
    from facehull.outputs.annotate import annotate
    from facehull.outputs.delivery import deliver
    from facehull.outputs.redaction import redact
    from facehull.outputs.sidecars import write_sidecars
    from facehull.outputs.timelines import timeline
    from facehull.research.calibration import calibrate
    from facehull.research.evaluate import evaluate
    from facehull.research.train import train
    from facehull.scanning.detect import detect

Match, Identified, GroupedFile, Group = Appearance, MediaFile, MediaFile, Person
__version__ = "0.3.0"
__all__ = [
    "Added",
    "Appearance",
    "Correction",
    "Face",
    "FacehullError",
    "FallbackWarning",
    "Gallery",
    "GalleryError",
    "Group",
    "GroupedFile",
    "Grouping",
    "Identified",
    "Indexed",
    "LicenceWarning",
    "Match",
    "MediaFile",
    "ModelError",
    "NoFaceError",
    "Person",
    "Question",
    "UnknownPersonError",
    "UnreadableError",
    "UsageError",
    "Verdict",
    "annotate",
    "calibrate",
    "compare",
    "deliver",
    "detect",
    "evaluate",
    "group",
    "redact",
    "restore",
    "timeline",
    "train",
    "verify",
    "write_sidecars",
]

_HOMES = {
    "Gallery": "library.gallery",
    "annotate": "outputs.annotate",
    "calibrate": "research.calibration",
    "compare": "library.recognition.descriptors",
    "deliver": "outputs.delivery",
    "detect": "scanning.detect",
    "evaluate": "research.evaluate",
    "group": "library.standalone",
    "redact": "outputs.redaction",
    "restore": "library.standalone",
    "timeline": "outputs.timelines",
    "train": "research.train",
    "verify": "library.standalone",
    "write_sidecars": "outputs.sidecars",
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
