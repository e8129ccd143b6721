"""`train` at the ranking paper's size, from wild83, Yale B and mirrored or shifted copies of them."""

from itertools import islice

import cv2
import numpy as np

from benchmarks.data import people_in
from benchmarks.speed.measure import FACEHULL, WORK, call, made_once, process, versus
from facehull.core import lbp_histograms
from facehull.core.ranking import RankingModel, RankingSettings

FACES = 20_000


def crops():
    sets = [people_in(folder) for folder in ("wild83/train", "wild83/gallery", "wild83/probe", "yale-b")]
    for view in (np.s_[:, :], np.s_[:, ::-1], np.s_[4:, 4:]):
        for person, file in ((person, file) for people in sets for person, files in people.items() for file in files):
            yield person, cv2.resize(cv2.imread(str(file), 0)[view], (96, 120))


def write_crops(folder):
    for number, (person, crop) in enumerate(islice(crops(), FACES)):
        (folder / person).mkdir(parents=True, exist_ok=True)
        cv2.imwrite(str(folder / person / f"{number}.pgm"), crop)


def rows():
    folder, model = made_once("training", write_crops), WORK / "model.npz"
    run = process(
        *FACEHULL, "train", folder, "-o", model, "--aligned", "--engine", "classic", "--descriptor", "lbp", "-m", 2000
    )
    yield versus(
        "`train`, 20,000 faces, 80 blocks, m=2000",
        run,
        notes=f"with labels; the model has {model.stat().st_size / 1e9:.1f} GB",
    )
    model.unlink()
    files = np.random.default_rng(0).permutation(sorted(folder.rglob("*.pgm")))
    blocks = np.sqrt(
        [lbp_histograms(cv2.imread(str(file), 0))[26:28] / np.float32(144) for file in files], dtype=np.float32
    )
    labels = np.unique([file.parent.name for file in files], return_inverse=True)[1]
    times = [
        call(lambda n=n: RankingModel.learn(blocks[:n], labels[:n], RankingSettings(500)), best_of=2)
        for n in (5000, 10_000, 20_000)
    ]
    yield versus(
        "learning two blocks at m=500 from 20,000 faces",
        times[2],
        notes=f"{times[0]} from 5,000, {times[1]} from 10,000",
    )
