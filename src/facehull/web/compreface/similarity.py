"""facehull's decisions as CompreFace's `similarity`, which its clients compare with a fixed threshold."""

import math
from collections.abc import Sequence
from typing import Any

from facehull.arrays import Matrix
from facehull.face import Face
from facehull.library.identification import Namer
from facehull.library.session import Session
from facehull.library.verify import Comparison

NAMED_FROM, UNKNOWN_UP_TO = 0.9, 0.39
"""From 0.4 on, Double Take shows the name."""
_MARGIN_SCALE = 0.1


def similarity(score: float, threshold: float, is_named: bool) -> float:
    if is_named:
        return round(1 - (1 - NAMED_FROM) * math.exp(-max(score - threshold, 0) / _MARGIN_SCALE), 5)
    return round(UNKNOWN_UP_TO * min(max(score, 0) / max(threshold, 1e-3), 1), 5)


def between(session: Session, first: Matrix, second: Matrix) -> float:
    verdict = Comparison(session.population()).verdict(first, second, session.options.stranger_rate)
    return similarity(verdict.score, verdict.threshold, verdict.same)


def subjects_of(session: Session, faces: Sequence[Face], most: int) -> list[list[dict[str, Any]]]:
    """For each face of one picture, the likeliest people. A `most` of -1 is no limit."""
    namer = Namer.of(session)
    if namer.snapshot.matcher is None:
        return [[] for _ in faces]
    decisions, bar = [namer.decide(face.descriptors) for face in faces], namer.matcher.threshold(namer.rate)
    answers = []
    for decision, match in zip(decisions, namer.matches("", faces, decisions), strict=True):
        scores = {namer.snapshot.names[person]: score for person, score in decision.options}
        ranked = sorted(
            ((similarity(score, bar, name == match.name), name) for name, score in scores.items()),
            key=lambda pair: -pair[0],
        )
        answers.append([{"subject": name, "similarity": value} for value, name in ranked[: None if most < 0 else most]])
    return answers
