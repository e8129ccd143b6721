"""facehull's verdicts as CompreFace's `similarity`, which its clients compare with a fixed threshold."""

import math
from typing import Any

from facehull.results import Verdict

NAMED_FROM, UNKNOWN_UP_TO = 0.9, 0.39
"""From 0.4 on, Double Take shows the name."""
_MARGIN_SCALE = 0.1


def similarity(verdict: Verdict) -> float:
    if verdict.same:
        return round(1 - (1 - NAMED_FROM) * math.exp(-max(verdict.score - verdict.threshold, 0) / _MARGIN_SCALE), 5)
    return round(UNKNOWN_UP_TO * min(max(verdict.score, 0) / max(verdict.threshold, 1e-3), 1), 5)


def subjects(candidates: dict[str, Verdict], most: int) -> list[dict[str, Any]]:
    """The likeliest first. A `most` of -1 is no limit."""
    ranked = sorted(((similarity(verdict), name) for name, verdict in candidates.items()), key=lambda pair: -pair[0])
    return [{"subject": name, "similarity": value} for value, name in ranked[: None if most < 0 else most]]
