"""A caller's scikit-learn estimators, as systems to evaluate. Each is cloned, so theirs stays as it is."""

from collections.abc import Callable
from typing import Any

import numpy as np

from facehull.arrays import Indices, Matrix
from facehull.core.ranking import as_dense
from facehull.errors import UsageError


def checked(estimator: Any) -> Any:
    is_estimator = hasattr(estimator, "get_params") and not isinstance(estimator, type)
    if not (is_estimator and (is_classifier(estimator) or hasattr(estimator, "transform"))):
        raise UsageError(f"a method of your own must be a scikit-learn classifier or transformer, not {estimator!r}")
    return estimator


def is_classifier(estimator: Any) -> bool:
    from sklearn.base import is_classifier

    return is_classifier(estimator)


def gives_scores(estimator: Any) -> bool:
    """One that only names a class can have no threshold."""
    return not is_classifier(estimator) or any(
        hasattr(estimator, way) for way in ("decision_function", "predict_proba")
    )


def class_scores(classifier: Any, enrolled: Matrix, labels: Indices, probes: Matrix) -> Matrix:
    """Probes x people. The labels count from zero."""
    fitted = _fitted(classifier, enrolled, labels)
    if hasattr(fitted, "decision_function"):
        scores = fitted.decision_function(probes)
        return scores if scores.ndim == 2 else np.column_stack([-scores, scores])
    if hasattr(fitted, "predict_proba"):
        return fitted.predict_proba(probes)
    return np.eye(labels.max() + 1)[fitted.predict(probes)]


def embedding(transformer: Any, training: Matrix, labels: Indices | None) -> Callable[[Matrix], Matrix]:
    fitted = _fitted(transformer, training, labels)
    return lambda rows: np.asarray(as_dense(fitted.transform(rows)))


def _fitted(estimator: Any, rows: Matrix, labels: Indices | None) -> Any:
    from sklearn.base import clone

    return clone(estimator).fit(rows, labels)
