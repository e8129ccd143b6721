"""The mathematics of the two papers on plain arrays, rows being samples. Nothing here knows about faces or files."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from facehull.core.archetypes import seek_archetypes
    from facehull.core.exemplars import extract_exemplars
    from facehull.core.geodesic import geodesic_distances
    from facehull.core.lbp import lbp_histograms
    from facehull.core.projection import project_onto_hull

__all__ = ["extract_exemplars", "geodesic_distances", "lbp_histograms", "project_onto_hull", "seek_archetypes"]

_MODULES = dict(zip(__all__, ("exemplars", "geodesic", "lbp", "projection", "archetypes"), strict=True))


def __getattr__(name: str) -> Any:
    # Numba and SciPy take a second to import, which a caller of one function should not always pay.
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)
