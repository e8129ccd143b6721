"""A caller's own features, in place of an engine's descriptors."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from facehull.core.samples import as_samples, evenly_spaced
from facehull.errors import UsageError
from facehull.matching.strangers import fit_scores
from facehull.research.face_set import FaceSet
from facehull.vision.population import Population

_MOST_MEASURED = 2000


@dataclass(frozen=True, eq=False)
class OwnFeatures:
    """Stands where an engine would."""

    population: Population

    @classmethod
    def measured_on(cls, faces: FaceSet) -> "OwnFeatures":
        some = faces.rows(evenly_spaced(len(faces), _MOST_MEASURED))
        mean = some.descriptors.reshape(len(some), -1).mean(0)
        rows, (first, second) = Population(mean, 0, 1, 1, 0).centred(some.descriptors), np.triu_indices(len(some), 1)
        alike, same = (rows @ rows.T)[first, second], some.names[first] == some.names[second]
        if same.all():
            raise UsageError("evaluation needs two or more people")
        strangers = fit_scores(alike[~same], 0)
        own = float(alike[same].mean()) if same.any() else strangers.location
        return cls(Population(mean, strangers.location, strangers.spread, own, studio_shift=1.0))


def face_set_from(what: str, features: Any, labels: Any = None, sets: Any = None) -> FaceSet:
    """Rows of the same set, such as a clip's frames, are one probe."""
    try:
        array = np.asarray(features)
    except ValueError as error:
        raise UsageError(f"each row of {what} must have the same length") from error
    flat = as_samples(array.reshape(len(array), -1) if array.ndim == 3 else array, what).astype(np.float32)
    names = np.full(len(flat), "") if labels is None else np.asarray(labels).astype(str)
    numbers = np.arange(len(flat)) if sets is None else np.asarray(sets)
    for name, column in (("labels", names), ("sets", numbers)):
        if column.shape != (len(flat),):
            raise UsageError(f"{what} has {len(flat)} rows, so it needs as many {name}, not the shape {column.shape}")
    sources = np.array(
        [f"{what} {number}" + f" of {name}" * (sets is not None) for number, name in zip(numbers, names, strict=True)]
    )
    descriptors = flat.reshape(array.shape) if array.ndim == 3 else flat[:, None]
    return FaceSet(descriptors, names, sources, np.ones(len(flat), bool))
