"""Identification, verification and the open set, each as plain data. A photo with no face found counts too."""

from dataclasses import asdict, replace
from typing import Any

import numpy as np

from facehull.arrays import Indices, Matrix
from facehull.core.samples import evenly_spaced
from facehull.matching.matcher import Matcher
from facehull.research import metrics
from facehull.research.face_set import FaceSet
from facehull.research.pairs import Pairs
from facehull.research.systems import Learner

Report = dict[str, dict[str, Any]]
"""For each system, its figures and curves."""

_CURVE_POINTS = 400


def identification(learner: Learner, systems: list[str], gallery: FaceSet, probes: FaceSet) -> Report:
    probes = probes.rows(np.isin(probes.names, gallery.names))
    scores, truth = _scores(learner, systems, gallery, probes)
    report = {}
    for system, matrix in scores.items():
        ranks = np.where(probes.found & (truth >= 0), metrics.true_ranks(matrix, truth), matrix.shape[1] + 1)
        curve = metrics.cumulative_match(ranks, matrix.shape[1])[: matrix.shape[1]]
        shares = {
            f"rank_{rank}": asdict(metrics.share_by_people(ranks <= min(rank, matrix.shape[1]), probes.names))
            for rank in (1, 5)
        }
        report[system] = shares | {"cmc": curve[:100].round(5).tolist(), "probes": len(probes)}
    return report


def verification(learner: Learner, systems: list[str], faces: FaceSet, pairs: Pairs) -> Report:
    report = {}
    for system, scores in learner.compare(systems, faces.descriptors, pairs).items():
        scores = np.where(faces.found[pairs.first] & faces.found[pairs.second], scores, -np.inf)
        same, different = scores[pairs.same], scores[~pairs.same]
        report[system] = {
            "accuracy": asdict(metrics.fold_accuracy(scores, pairs.same, pairs.folds)),
            "eer": metrics.equal_error_rate(same, different),
            "roc": _curve(*metrics.accept_rates(same, different)),
            "pairs": len(scores),
        }
    return report


def open_set(learner: Learner, systems: list[str], gallery: FaceSet, probes: FaceSet, rate: float) -> Report:
    """Probes of people outside the gallery are the strangers.

    Each system gets the threshold, set afterwards, that names `rate` of them. The row "hull, as shipped" uses the
    threshold that a gallery sets for itself beforehand.
    """
    scores, truth = _scores(learner, systems, gallery, probes)
    known = np.isin(probes.names, gallery.names)
    report: Report = {}
    for system, matrix in scores.items():
        best, right = np.where(probes.found, matrix.max(1), -np.inf), matrix.argmax(1) == truth
        thresholds = {system: metrics.threshold_for(best[~known], rate)}
        if system == "hull":
            enrolled = gallery.with_faces()
            thresholds["hull, as shipped"] = Matcher.learn(
                enrolled.descriptors, enrolled.labels, learner.population
            ).threshold(rate)
        for row, threshold in thresholds.items():
            named = best > threshold
            report[row] = {
                "known_right": asdict(metrics.share_by_people((named & right)[known], probes.names[known])),
                "known_misnamed": asdict(metrics.share_by_people((named & ~right)[known], probes.names[known])),
                "strangers_named": asdict(metrics.share_by_people(named[~known], probes.names[~known])),
            }
        report[system]["curve"] = _curve(*metrics.accept_rates(np.where(right, best, -np.inf)[known], best[~known]))
    return report


def _scores(
    learner: Learner, systems: list[str], gallery: FaceSet, probes: FaceSet
) -> tuple[dict[str, Matrix], Indices]:
    """Without other training faces, the systems learn from the gallery."""
    gallery = gallery.with_faces()
    if learner.descriptors is None:
        learner = replace(learner, descriptors=gallery.descriptors, labels=gallery.labels)
    column = {name: index for index, name in enumerate(np.unique(gallery.names).tolist())}
    truth = np.array([column.get(name, -1) for name in probes.names.tolist()])
    return learner.identify(systems, gallery.descriptors, gallery.labels, probes.descriptors), truth


def _curve(false: Matrix, true: Matrix) -> list[list[float]]:
    kept = np.union1d(evenly_spaced(len(false), _CURVE_POINTS), np.flatnonzero(np.diff(false) > 0)[:100])
    return [false[kept].round(6).tolist(), true[kept].round(6).tolist()]
