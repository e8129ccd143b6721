import json
import shutil

import numpy as np
import pytest
from helpers import names, names_in, records, run
from scipy.stats import binomtest
from sklearn.decomposition import sparse_encode
from sklearn.metrics import roc_curve

import facehull
from benchmarks.ranking_paper import draw_hull_growth
from facehull import Gallery
from facehull.core.samples import unit_rows
from facehull.media.sources import items_of
from facehull.research import metrics, train
from facehull.research.pairs import read_pairs
from facehull.research.sparse_coding import SPARSITY, lasso_codes
from facehull.research.systems import SYSTEMS

CLASSIC_LBP = {"engine": "classic", "descriptor": "lbp"}


@pytest.fixture(scope="module")
def others(orl, tmp_path_factory):
    """Twelve people who are in no gallery, with their photos named as in LFW."""
    folder = tmp_path_factory.mktemp("others")
    for number, photos in enumerate(orl[12:]):
        (folder / f"Other_{number}").mkdir()
        for index, photo in enumerate(photos[:6], 1):
            shutil.copy(photo, folder / f"Other_{number}" / f"Other_{number}_{index:04}.pgm")
    return folder


@pytest.mark.parametrize("labels", [[], ["--no-labels"]])
def test_a_model_of_other_people_serves_add_identify_and_verify(others, people_folder, orl, tmp_path, labels):
    model, env = tmp_path / "model", {"FACEHULL_GALLERY": tmp_path / "g.db"}
    options = ["--engine", "classic", "--descriptor", "lbp", "-m", 30, "--pictures", tmp_path, "--json"]
    (report,) = records(run("train", others, "-o", model, *labels, *options))
    assert (report["faces"], report["people"], report["blocks"]) == (72, 0 if labels else 12, 80)
    assert {path.name for path in tmp_path.iterdir()} == {"model", "archetypes.jpg", "block-weights.png"}
    run("add", people_folder, "--model", model, env=env)
    given = names_in(run("identify", *(photos[5] for photos in orl[:8]), "--json", "--stranger-rate", 1, env=env))
    assert sum(each == [f"p{number}"] for number, each in enumerate(given)) >= 6
    assert facehull.verify(orl[0][0], orl[0][0], model=model) and not facehull.verify(orl[0][0], orl[1][0], model=model)
    facehull.train(others, model, archetypes=5, **CLASSIC_LBP)
    with pytest.raises(facehull.ModelError, match="has changed"), Gallery(tmp_path / "g.db") as gallery:
        gallery.identify(orl[0][0])


def test_ranking_serves_the_neural_engine(others, neural_gallery, orl, tmp_path):
    facehull.train(others, tmp_path / "model", archetypes=40, labels=False)
    with Gallery(neural_gallery, model=tmp_path / "model") as gallery:
        assert names(gallery, orl[2][5]) == ["p2"]
    assert facehull.verify(orl[0][4], orl[0][5], method="ranking", gallery=neural_gallery)
    assert not facehull.verify(orl[0][4], orl[1][5], method="ranking", gallery=neural_gallery)
    with pytest.raises(facehull.ModelError, match="trained on sface"):
        facehull.verify(orl[0][0], orl[0][1], model=tmp_path / "model", descriptor="lbp")


def test_training_resumes_to_the_same_model(others, tmp_path):
    def interrupt(activity, done, total):
        if (activity, done) == ("Learning blocks", 30):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        facehull.train(others, tmp_path / "a", progress=interrupt, **CLASSIC_LBP)
    activities = set()
    assert (
        facehull.train(
            others, tmp_path / "a", progress=lambda activity, *_: activities.add(activity), **CLASSIC_LBP
        ).resumed_blocks
        == 30
    )
    assert activities == {"Learning blocks"}
    facehull.train(others, tmp_path / "b", **CLASSIC_LBP)
    with np.load(tmp_path / "a") as resumed, np.load(tmp_path / "b") as whole:
        assert all(np.array_equal(resumed[name], whole[name]) for name in whole)


def test_a_last_batch_without_a_face_does_not_stop_training(others, tmp_path, monkeypatch):
    photos = sorted(others.rglob("*.pgm"))[:40]
    (tmp_path / "crops").mkdir()
    for photo in photos:
        shutil.copy(photo, tmp_path / "crops")
    (tmp_path / "crops/readme.txt").write_text("Crops")
    monkeypatch.setattr(train, "_FILES_A_CHECKPOINT", 20)
    assert facehull.train(tmp_path / "crops", tmp_path / "a", engine="classic", aligned=True).faces == 40
    with pytest.raises(facehull.NoFaceError, match="found no faces"):
        facehull.train([np.zeros((60, 60, 3), np.uint8)] * 3, tmp_path / "b", engine="classic")


def test_other_files_are_neither_loaded_nor_written_over(others, tmp_path, orl):
    (tmp_path / "notes").write_text("precious")
    with pytest.raises(facehull.UsageError, match="not a model"):
        facehull.train(others, tmp_path / "notes")
    with pytest.raises(facehull.ModelError, match="not a model"):
        facehull.verify(orl[0][0], orl[0][1], model=tmp_path / "notes")


def test_every_system_is_evaluated_on_a_folder(others, people_folder, tmp_path):
    methods = [word for system in SYSTEMS for word in ("--method", system)]
    table = run(
        "evaluate",
        others,
        "--train",
        people_folder,
        "-m",
        24,
        "--engine",
        "classic",
        "--descriptor",
        "lbp",
        *methods,
        "--out",
        tmp_path,
    ).stdout
    report = json.loads((tmp_path / "results.json").read_text())
    assert list(report["identification"]) == list(SYSTEMS) and "hull, as shipped" in table
    for system, figures in report["identification"].items():
        assert figures["rank_1"]["high"] >= figures["rank_1"]["value"] == pytest.approx(figures["cmc"][0], abs=1e-4), (
            system
        )
        assert figures["rank_1"]["value"] > 0.5 and figures["cmc"][-1] == 1, system
    assert report["verification"]["hull"]["eer"] < 0.25
    assert {path.name for path in tmp_path.glob("*.png")} == {"cmc.png", "roc.png", "open-set.png"}


@pytest.mark.parametrize(
    ("separator", "head"), [("\t", "10\t2\n"), (" ", ""), (";", "\ufeffMy pairs\r\n\r\nname;a;b\r\n")]
)
def test_pairs_are_read_however_they_were_saved(others, tmp_path, separator, head):
    rows = [(f"Other_{i}", 1, 2) for i in range(10)] + [(f"other_{i}", 3, f"Other_{i + 1}", 4) for i in range(10)]
    (tmp_path / "pairs.txt").write_text(
        head + "".join(separator.join(map(str, row)) + "\n" for row in rows), encoding="utf-8"
    )
    items, pairs = read_pairs(tmp_path / "pairs.txt", list(items_of(others)))
    assert pairs.same.tolist() == [True] * 10 + [False] * 10 and pairs.folds.tolist() == [*range(10)] * 2
    assert items[pairs.second[-1]].label.endswith("Other_10_0004.pgm")
    with (tmp_path / "pairs.txt").open("a") as file:
        file.write("Other_1 1 99\n")
    with pytest.raises(facehull.UsageError, match="no photo 99 of Other_1"):
        read_pairs(tmp_path / "pairs.txt", list(items_of(others)))


def test_lfw_pairs_are_verified_from_the_photos(models, data, tmp_path):
    lines = (data / "lfw/pairs.txt").read_text().splitlines()
    (tmp_path / "pairs.txt").write_text("\n".join(lines[1::150]))
    (report,) = records(run("evaluate", data / "lfw/images", "--pairs", tmp_path / "pairs.txt", "--json"))
    assert report["verification"]["hull"]["pairs"] == 40 and report["verification"]["hull"]["accuracy"]["value"] >= 0.95


def test_metrics_against_their_definitions():
    random = np.random.default_rng(0)
    same, folds = np.arange(400) % 2 == 0, np.arange(400) // 40
    scores = random.normal(size=400) + 1.5 * same
    false, true, _ = roc_curve(same, scores, drop_intermediate=False)
    np.testing.assert_allclose(metrics.accept_rates(scores[same], scores[~same]), (false, true), atol=1e-12)
    assert metrics.equal_error_rate(scores[same], scores[~same]) == pytest.approx(
        false[np.abs(false + true - 1).argmin()], abs=0.005
    )
    accuracies = []
    for fold in range(10):
        known = np.sort(scores[folds != fold])
        threshold = max((known[1:] + known[:-1]) / 2, key=lambda value: ((scores > value) == same)[folds != fold].sum())
        accuracies.append(((scores > threshold) == same)[folds == fold].mean())
    assert metrics.fold_accuracy(scores, same, folds).value == pytest.approx(np.mean(accuracies))
    by_photo, by_person = (metrics.share_by_people(folds < 5, people) for people in (np.arange(400), folds))
    assert by_person.low < 0.3 < 0.44 < by_photo.low
    always, never = (metrics.share_by_people(np.full(12, hit), np.arange(12)) for hit in (True, False))
    assert always.low == pytest.approx(binomtest(12, 12).proportion_ci().low) == 1 - never.high


def test_sparse_codes_are_the_lassos():
    gallery, probes = (unit_rows(np.random.default_rng(rows).normal(size=(rows, 30))) for rows in (80, 6))
    expected = sparse_encode(probes, gallery, algorithm="lasso_lars", alpha=SPARSITY)

    def cost(codes):
        return np.square(probes - codes @ gallery).sum(1) / 2 + SPARSITY * np.abs(codes).sum(1)

    np.testing.assert_allclose(cost(lasso_codes(probes, gallery)), cost(expected), rtol=1e-3)


def test_the_growing_hull_is_drawn(tmp_path):
    draw_hull_growth(np.random.default_rng(0).normal(size=(300, 2)), tmp_path / "hull.png")
    assert (tmp_path / "hull.png").stat().st_size > 10_000
