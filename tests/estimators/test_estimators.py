import numpy as np
import pytest
from sklearn.datasets import load_digits
from sklearn.model_selection import train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from facehull.estimators import ArchetypeHullRanking, Archetypes, ExemplarClassifier, ExemplarClustering

TRAIN, TEST, TRAIN_LABELS, TEST_LABELS = train_test_split(*load_digits(return_X_y=True), test_size=200, random_state=0)


@parametrize_with_checks(
    [
        Archetypes(),
        ArchetypeHullRanking(),
        ArchetypeHullRanking(supervised=False),
        ExemplarClustering(3),
        ExemplarClassifier(),
    ]
)
def test_scikit_learns_checks(estimator, check, monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")
    check(estimator)


@pytest.mark.parametrize(
    "step",
    [
        Archetypes(),
        ArchetypeHullRanking(n_blocks=2),
        ArchetypeHullRanking(n_blocks=2, supervised=False, measure="basic"),
    ],
)
def test_a_pipeline_reads_digits(step):
    assert (
        make_pipeline(step, KNeighborsClassifier(metric="cosine")).fit(TRAIN, TRAIN_LABELS).score(TEST, TEST_LABELS)
        > 0.88
    )


@pytest.mark.parametrize("space", ["original", "pca", "lda", "nlda"])
def test_sets_of_digits_are_read_by_majority(space):
    classifier = ExemplarClassifier(5, space=space).fit(TRAIN, TRAIN_LABELS)
    assert [classifier.predict_set(TEST[digit == TEST_LABELS]) for digit in range(10)] == list(range(10))


def test_points_inside_the_hull_come_back_unchanged():
    square = np.vstack([[[0, 0], [0, 1], [1, 0], [1, 1]], np.random.default_rng(0).random((50, 2))])
    model = Archetypes(4, sparse_output=True).fit(square)
    assert sorted(model.indices_) == [0, 1, 2, 3]
    np.testing.assert_allclose(model.inverse_transform(model.transform(square)), square, atol=1e-9)


def test_identical_samples_are_wholly_alike():
    np.testing.assert_allclose(ArchetypeHullRanking(3).fit(np.ones((9, 4))).similarity(np.ones((2, 4))), 1)


@pytest.mark.parametrize(
    ("estimator", "cause"),
    [
        (Archetypes(50), "only n_samples=20"),
        (ArchetypeHullRanking(n_blocks=5), "equal blocks"),
        (ArchetypeHullRanking(alpha=1), "between 0 and 1"),
        (ExemplarClustering(linkage="ward"), "linkage"),
    ],
)
def test_impossible_settings_name_their_cause(estimator, cause):
    with pytest.raises(ValueError, match=cause):
        estimator.fit(TRAIN[:20])
