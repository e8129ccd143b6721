"""`facehull.evaluate`: what a caller may give it, and what comes back."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from facehull.core.ranking import RankingSettings
from facehull.errors import UsageError
from facehull.library.session import setup_of
from facehull.options import Options, PathLike
from facehull.research.evaluation import Evaluation, Faces, save_reports
from facehull.research.face_set import FaceSet
from facehull.research.features import face_set_from
from facehull.research.own_estimators import checked
from facehull.research.protocols import Report
from facehull.research.systems import SYSTEMS, Learner, is_product, systems_asked
from facehull.results import Problem
from facehull.vision.engine import load_engine_asked

_FIGURES = {
    "identification": {"rank_1": "rank 1", "rank_5": "rank 5"},
    "verification": {"accuracy": "accuracy", "eer": "equal error rate"},
    "open_set": {
        "known_right": "known, named right",
        "known_misnamed": "known, misnamed",
        "strangers_named": "strangers named",
    },
}
_FOR_PICTURES = ("engine", "descriptor", "model", "models", "network", "aligned")


@dataclass(frozen=True)
class Evaluated:
    reports: dict[str, Report] = field(repr=False)
    """For each protocol that could be run, each method's figures, curves and answers."""
    settings: dict[str, Any]
    unreadable: tuple[Problem, ...]

    def rows(self) -> Iterator[tuple[str, str, str, float, str | None]]:
        """The protocol, the method, the figure's name, its value in %, and its 95% interval."""
        for protocol, report in self.reports.items():
            for key, label in _FIGURES[protocol].items():
                for system, figures in report.items():
                    yield protocol.replace("_", " "), system, label, *_percent(figures[key])


def evaluate(
    people: Any,
    labels: Any = None,
    *,
    methods: Any = None,
    sets: Any = None,
    probe: Any = None,
    enrol: int | None = None,
    train: Any = None,
    pairs: PathLike | None = None,
    out: PathLike | None = None,
    supervised: bool = True,
    archetypes: int | None = None,
    selector: str = "seek",
    alpha: float | None = None,
    exemplars: str | Sequence[str] = (),
    subspace: str | Sequence[str] = (),
    **options: Any,
) -> Evaluated:
    """Measure identification, verification and the open set.

    `people` is a folder with a sub-folder for each person, or an array of features with their `labels`. `methods` are
    names and scikit-learn estimators. docs/python.md describes the rest, and the keywords are those of `Options`.
    """
    if "method" in options:
        raise UsageError("the keyword is `methods`, which takes one or several")
    chosen, (names, estimators) = Options(**options), _methods(methods)
    default = [] if exemplars or subspace or estimators else ["ranking" if chosen.model else "hull"]
    systems = [*systems_asked(names or default, _listed(exemplars), _listed(subspace)), *estimators]
    if _is_folder(people) != (labels is None) or (_is_folder(people) and sets is not None):
        raise UsageError("give a folder with a sub-folder for each person, or else features and their labels")
    enrolled = Path(people).expanduser() if labels is None else face_set_from("people", people, labels, sets)
    probes, training = (_like(enrolled, *each) for each in (("probe", probe), ("train", train)))
    if isinstance(enrolled, FaceSet):
        chosen.without(*_FOR_PICTURES)
    engine = load_engine_asked(setup_of(chosen), chosen.progress) if labels is None else None
    settings = RankingSettings(archetypes, selector, alpha)
    learner = Learner(engine, settings=settings, jobs=chosen.jobs, estimators=estimators)
    evaluation = Evaluation(chosen, learner, systems, training, supervised)
    if pairs is None:
        reports = evaluation.on_people(enrolled, probes, enrol)
    elif isinstance(enrolled, Path):
        reports = evaluation.on_pairs(enrolled, Path(pairs).expanduser())
    else:
        raise UsageError("a file of pairs names photos, so it needs a folder and not features")
    given = {"folder": enrolled, "probe": probes, "pairs": pairs} if labels is None else {}
    done = Evaluated(reports, given | {"enrol": enrol} | evaluation.settings(), tuple(evaluation.unreadable))
    if out is not None:
        save_reports(reports, done.settings, Path(out).expanduser())
    return done


def _methods(given: Any) -> tuple[list[str], dict[str, Any]]:
    """facehull's own, and the caller's by their names."""
    names, estimators = [], {}
    for method in _listed(given):
        if isinstance(method, str):
            names.append(method)
            continue
        for name, estimator in method.items() if isinstance(method, Mapping) else [(type(method).__name__, method)]:
            if name in estimators or name in SYSTEMS or is_product(str(name)):
                raise UsageError(f"two methods are called {name!r}; give yours as {{name: estimator}}, under another")
            estimators[str(name)] = checked(estimator)
    return names, estimators


def _like(enrolled: Faces, what: str, given: Any) -> Faces | None:
    if given is None:
        return None
    if _is_folder(given) != isinstance(enrolled, Path):
        raise UsageError(f"{what} must be a folder if the people are, and else a tuple of features and labels")
    if isinstance(enrolled, Path):
        return Path(given).expanduser()
    if not (isinstance(given, tuple) and 2 <= len(given) <= 3):
        given = (given,) if what == "train" else None
    if given is None:
        raise UsageError("probe must be a tuple of features and labels, and perhaps their sets")
    faces = face_set_from(what, *given)
    if faces.descriptors.shape[1:] != enrolled.descriptors.shape[1:]:
        raise UsageError(f"the rows of {what} must have the same shape as those of people")
    return faces


def _is_folder(given: Any) -> bool:
    return isinstance(given, str | os.PathLike)


def _listed(given: Any) -> list[Any]:
    return list(given) if isinstance(given, list | tuple) else [] if given is None else [given]


def _percent(figure: Any) -> tuple[float, str | None]:
    if not isinstance(figure, dict):
        return round(100 * figure, 2), None
    return round(100 * figure["value"], 2), f"{100 * figure['low']:.2f} to {100 * figure['high']:.2f}"
