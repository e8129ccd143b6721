"""Identification, verification and the open set, each as plain data. A photo with no face found counts too."""

import math
from dataclasses import asdict
from typing import Any

import numpy as np

from facehull.arrays import Indices, Matrix
from facehull.core.samples import evenly_spaced
from facehull.matching.judge import Judge
from facehull.research import metrics
from facehull.research.face_set import FaceSet
from facehull.research.pairs import Pairs
from facehull.research.systems import Learner
from facehull.vision.engine import Engine

Report = dict[str, dict[str, Any]]
"""For each system, its figures and curves."""

_CURVE_POINTS = 400


def identification(learner: Learner, systems: list[str], gallery: FaceSet, probes: FaceSet) -> Report:
    probes, gallery = probes.rows(np.isin(probes.names, gallery.names)), gallery.with_faces()
    scores, files, truth = _scores(learner, systems, gallery, probes)
    report = {}
    for system, matrix in scores.items():
        ranks = np.where(files.found & (truth >= 0), metrics.true_ranks(matrix, truth), matrix.shape[1] + 1)
        curve = metrics.cumulative_match(ranks, matrix.shape[1])[: matrix.shape[1]]
        shares = {
            f"rank_{rank}": asdict(metrics.share_by_people(ranks <= min(rank, matrix.shape[1]), files.names))
            for rank in (1, 5)
        }
        answers = _answers(gallery, files, matrix, files.found)
        report[system] = shares | {"cmc": curve[:100].round(5).tolist(), "probes": len(files), "answers": answers}
    return report


def verification(learner: Learner, systems: list[str], faces: FaceSet, pairs: Pairs) -> Report:
    report, sides = {}, (faces.sources[pairs.first].tolist(), faces.sources[pairs.second].tolist(), pairs.same.tolist())
    for system, scores in learner.compare(systems, faces.descriptors, pairs).items():
        scores = np.where(faces.found[pairs.first] & faces.found[pairs.second], scores, -np.inf)
        same, different = scores[pairs.same], scores[~pairs.same]
        report[system] = {
            "accuracy": asdict(metrics.fold_accuracy(scores, pairs.same, pairs.folds)),
            "eer": metrics.equal_error_rate(same, different),
            "roc": _curve(*metrics.accept_rates(same, different)),
            "pairs": len(scores),
            "answers": [
                dict(zip(("a", "b", "same", "score"), row, strict=True))
                for row in zip(*sides, _plain(scores), strict=True)
            ],
        }
    return report


def open_set(learner: Learner, systems: list[str], gallery: FaceSet, probes: FaceSet, rate: float) -> Report:
    """Probes of people outside the gallery are the strangers.

    Each system gets the threshold, set afterwards, that names `rate` of them. The row "hull, as shipped" uses the
    threshold that a gallery sets for itself beforehand.
    """
    systems = list(filter(learner.has_threshold, systems))
    scores, files, truth = _scores(learner, systems, enrolled := gallery.with_faces(), probes)
    known = np.isin(files.names, gallery.names)
    report: Report = {}
    for system, matrix in scores.items():
        best, right = np.where(files.found, matrix.max(1), -np.inf), matrix.argmax(1) == truth
        thresholds = {system: metrics.threshold_for(best[~known], rate)}
        if system == "hull" and isinstance(learner.engine, Engine):
            thresholds["hull, as shipped"] = Judge(learner.product(enrolled).matcher, {}, rate).scale.bar()
        for row, threshold in thresholds.items():
            named = best > threshold
            report[row] = {
                "known_right": asdict(metrics.share_by_people((named & right)[known], files.names[known])),
                "known_misnamed": asdict(metrics.share_by_people((named & ~right)[known], files.names[known])),
                "strangers_named": asdict(metrics.share_by_people(named[~known], files.names[~known])),
                "threshold": _plain(np.array([threshold]))[0],
                "probes": len(files),
                "strangers": int((~known).sum()),
                "answers": _answers(enrolled, files, matrix, named),
            }
        report[system]["curve"] = _curve(*metrics.accept_rates(np.where(right, best, -np.inf)[known], best[~known]))
    return report


def _scores(
    learner: Learner, systems: list[str], gallery: FaceSet, probes: FaceSet
) -> tuple[dict[str, Matrix], FaceSet, Indices]:
    """Each system's files x people, one row of `probes` for each file, and each file's right column."""
    column, files = {name: index for index, name in enumerate(np.unique(gallery.names).tolist())}, probes.one_a_file()
    truth = np.array([column.get(name, -1) for name in files.names.tolist()])
    return learner.on_gallery(gallery).identify(systems, gallery, probes), files, truth


def _answers(gallery: FaceSet, files: FaceSet, scores: Matrix, named: Indices) -> list[dict[str, Any]]:
    closest = np.unique(gallery.names)[scores.argmax(1)].tolist()
    answers = [name if is_named else None for name, is_named in zip(closest, named, strict=True)]
    best = _plain(np.where(files.found, scores.max(1), -np.inf))
    rows = zip(files.sources.tolist(), files.names.tolist(), answers, best, strict=True)
    return [dict(zip(("source", "truth", "answer", "score"), row, strict=True)) for row in rows]


def _plain(scores: Matrix) -> list[float | None]:
    return [round(score, 5) if math.isfinite(score) else None for score in scores.tolist()]


def _curve(false: Matrix, true: Matrix) -> list[list[float]]:
    kept = np.union1d(evenly_spaced(len(false), _CURVE_POINTS), np.flatnonzero(np.diff(false) > 0)[:100])
    return [false[kept].round(6).tolist(), true[kept].round(6).tolist()]
