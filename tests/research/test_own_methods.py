"""`facehull.evaluate` on a caller's features and estimators."""

import json

import numpy as np
import pytest
from sklearn.datasets import load_digits
from sklearn.decomposition import PCA
from sklearn.multiclass import OutputCodeClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import facehull
from facehull.estimators import ArchetypeHullRanking, ExemplarClassifier

X, Y = (each[:400] for each in load_digits(return_X_y=True))
PROBE = X[200:], Y[200:]


def rank_1(done):
    return {method: figures["rank_1"]["value"] for method, figures in done.reports["identification"].items()}


def test_a_callers_estimators_score_as_they_do_by_themselves():
    nearest = KNeighborsClassifier(1, metric="cosine")
    methods = ["plain", LinearSVC(random_state=0), {"reduced": PCA(5, random_state=0)}, ExemplarClassifier()]
    done = facehull.evaluate(X[:200], Y[:200], probe=PROBE, methods=methods)
    oracles = nearest, methods[1], make_pipeline(PCA(5, random_state=0), nearest), methods[3]
    assert not hasattr(methods[1], "coef_")
    assert list(rank_1(done).values()) == [each.fit(X[:200], Y[:200]).score(*PROBE) for each in oracles]
    assert list(done.reports["verification"]) == ["plain", "reduced"]
    assert list(done.reports["open_set"]) == ["plain", "LinearSVC", "reduced"]


def test_both_papers_methods_run_on_a_callers_features(tmp_path):
    methods = ["hull", "ranking", "ahr", "whitened", ArchetypeHullRanking(100)]
    done = facehull.evaluate(
        X.reshape(-1, 2, 32), [f"digit {each}" for each in Y], methods=methods, subspace="pca", out=tmp_path
    )
    assert min(rank_1(done).values()) > 0.7, "chance is 0.1"
    assert "hull, as shipped" not in done.reports["open_set"]
    assert json.loads((tmp_path / "results.json").read_text())["identification"].keys() == rank_1(done).keys()


def test_nothing_is_learned_from_the_probes():
    noise = np.random.default_rng(0).normal(size=X.shape)
    done = facehull.evaluate(
        noise, Y, methods=["hull", "fisherfaces", OutputCodeClassifier(LinearSVC(), random_state=0)]
    )
    assert max(rank_1(done).values()) < 0.2


def test_the_rows_of_a_set_are_one_probe():
    done = facehull.evaluate(X[:200], Y[:200], probe=(*PROBE, np.arange(200) // 100), methods="vote")
    assert done.reports["identification"]["vote"]["probes"] == 20


def test_an_estimator_is_given_a_folders_descriptors(people_folder):
    methods = ["plain", KNeighborsClassifier(1, metric="cosine")]
    first, second = (
        facehull.evaluate(people_folder, methods=methods, engine="classic").reports["identification"].values()
    )
    assert [each["answer"] for each in first["answers"]] == [each["answer"] for each in second["answers"]]


@pytest.mark.parametrize(
    ("given", "options", "cause"),
    [
        ((X,), {}, "features and their labels"),
        ((X, Y[1:]), {}, "as many labels"),
        ((X * np.nan, Y), {}, "NaN"),
        (([[1, 2], [3]], [0, 1]), {}, "same length"),
        ((X, Y * 0), {}, "two or more people"),
        ((X, Y), {"probe": (X[:, 1:], Y)}, "shape"),
        ((X, Y), {"probe": "folder"}, "tuple"),
        ((X, Y), {"methods": PCA}, "classifier or transformer"),
        ((X, Y), {"methods": {"hull": PCA()}}, "two methods"),
        ((X, Y), {"engine": "classic"}, "no meaning"),
    ],
)
def test_a_wrong_call_is_explained(given, options, cause):
    with pytest.raises(facehull.UsageError, match=cause):
        facehull.evaluate(*given, **options)
