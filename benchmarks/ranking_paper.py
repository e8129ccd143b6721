"""Rerun tables 1 to 3 and figures 4 to 6 of Archetype Hull Ranking, and the whitened hull beside them."""

import json
from functools import cache
from pathlib import Path

import numpy as np
from scipy.spatial import ConvexHull, QhullError

from benchmarks.data import CLASSIC, DATA, NEURAL, RESULTS, cached, key_of, scans
from benchmarks.report import percent, table
from facehull.core import project_onto_hull, seek_archetypes
from facehull.core.ranking import RankingSettings
from facehull.media.sources import items_of
from facehull.options import Setup
from facehull.outputs.charts import chart
from facehull.research import protocols
from facehull.research.face_set import face_set_of
from facehull.research.pairs import read_pairs
from facehull.research.plots import plot_reports
from facehull.research.systems import BASELINES, Learner
from facehull.vision.engine import load_engine

PAPER = Setup("neural", "lbp")
"""The paper's faces came aligned. Here YuNet's landmarks align them; Yale B is aligned already."""
PROPORTIONS = (0.02, 0.05, 0.1, 0.15)
LFW_ARCHETYPES = (250, 500, 1000, 3000)
OUT = RESULTS / "ranking-paper"


@cache
def faces_of(folder, setup):
    setup = (
        Setup("classic", setup.completed().descriptor, aligned=True)
        if folder == "yale-b" and setup != NEURAL
        else setup
    )
    return face_set_of(
        ((name, scan) for name, found in scans(folder, setup).items() for scan in found), load_engine(setup)
    )


def split(name, setup):
    """Training faces, gallery and probes. Yale B learns from 19 people, and enrols 20 photos each of the rest."""
    if name == "wild83":
        return tuple(faces_of(f"wild83/{part}", setup) for part in ("train", "gallery", "probe"))
    faces = faces_of("yale-b", setup)
    tested, random = faces.labels >= 19, np.random.default_rng(0)
    enrolled = np.concatenate(
        [random.permutation(np.flatnonzero(faces.labels == person))[:20] for person in range(19, 38)]
    )
    return faces.rows(~tested), faces.rows(enrolled), faces.rows(np.setdiff1d(np.flatnonzero(tested), enrolled))


def identify(name, systems=("basic", "ahr", "ranking"), proportion=0.1, selector="seek", learn_on=None, setup=PAPER):
    def run():
        _, gallery, probes = split(name, setup)
        train = split(learn_on or name, setup)[0].with_faces()
        settings = RankingSettings(int(len(train) * proportion), selector)
        learner = Learner(load_engine(setup), train.descriptors, train.labels, settings)
        return protocols.identification(learner, list(systems), gallery, probes)

    return cached(key_of(setup, f"paper-{name}-{'+'.join(systems)}-{proportion}-{selector}-{learn_on}"), run)


def verify(systems, archetypes=None, setup=PAPER):
    """Without labels, learning from wild83/train and Yale B, as the paper learns from its two other sets."""

    def run():
        items, pairs = read_pairs(DATA / "lfw/pairs.txt", list(items_of(DATA / "lfw/images")))
        faces = faces_of("lfw/images", setup)
        row_of = {source: row for row, source in enumerate(faces.sources.tolist())}
        faces = faces.rows(np.array([row_of[Path(item.path).relative_to(DATA).as_posix()] for item in items]))
        train = np.concatenate(
            [faces_of(folder, setup).with_faces().descriptors for folder in ("wild83/train", "yale-b")]
        )
        learner = Learner(load_engine(setup), train, None, RankingSettings(archetypes))
        return protocols.verification(learner, list(systems), faces, pairs)

    return cached(key_of(setup, f"paper-lfw-{'+'.join(systems)}-{archetypes}"), run)


def identification_tables():
    sets = ("yale-b", "wild83")
    table(
        ["Table 1: archetypes", "Yale B, basic", "Yale B, AHR", "wild83, basic", "wild83, AHR"],
        (
            [
                selector,
                *(
                    percent(identify(name, selector=selector)[system]["rank_1"])
                    for name in sets
                    for system in ("basic", "ahr")
                ),
            ]
            for selector in ("random", "kmedoids", "seek")
        ),
    )
    columns = []
    for name, other in zip(sets, sets[::-1], strict=True):
        column = (
            identify(name, BASELINES) | identify(name) | {"ahr, cross-dataset": identify(name, learn_on=other)["ahr"]}
        )
        columns.append(
            column
            | {
                f"{system} (classic)": figures
                for system, figures in identify(name, ("hull", "whitened"), setup=CLASSIC).items()
            }
        )
    table(
        ["Table 2", "Yale B", "wild83"],
        ([system, *(percent(column[system]["rank_1"]) for column in columns)] for system in columns[0]),
    )
    curves = {
        f"{name}, {system}": [100 * identify(name, proportion=p)[system]["rank_1"]["value"] for p in PROPORTIONS]
        for name in sets
        for system in ("basic", "ahr")
    }
    plot_curves("figure-4.png", "m / n", PROPORTIONS, curves)


def verification_tables():
    published = verify(["plain"]) | verify(["basic", "ahr"], 3000)
    variants = {
        "hull (classic)": verify(["hull", "whitened"], setup=CLASSIC)["hull"],
        "whitened (classic)": verify(["hull", "whitened"], setup=CLASSIC)["whitened"],
    }
    table(
        ["Table 3: LFW", "Accuracy"],
        ([system, percent(figures["accuracy"])] for system, figures in (published | variants).items()),
    )
    plot_reports({"verification": published | variants}, OUT)
    (OUT / "roc.png").replace(OUT / "figure-6.png")
    (OUT / "lfw.json").write_text(json.dumps(published | variants))
    curves = {
        system: [100 * verify(["basic", "ahr"], m)[system]["accuracy"]["value"] for m in LFW_ARCHETYPES]
        for system in ("basic", "ahr")
    }
    plot_curves("figure-5.png", "m", LFW_ARCHETYPES, curves)


def plot_curves(name, axis, steps, curves):
    table(
        [f"{name}: {axis}", *map(str, steps)],
        ([label, *(f"{value:.1f}" for value in values)] for label, values in curves.items()),
    )
    with chart(OUT / name, xlabel=axis, ylabel="accuracy, %") as panel:
        for label, values in curves.items():
            panel.plot(steps, values, "o-", label=label)
        panel.legend()


def draw_hull_growth(points, path, steps=(2, 3, 4, 5, 6, 10)):
    """The paper's figure 2, for points in the plane. The last panel shows one point as a mix of its archetypes."""
    corners = points[seek_archetypes(points, steps[-1])]
    columns = -(-len(steps) // 2)
    with chart(path, (3 * columns, 6), (2, columns), xticks=[], yticks=[], aspect="equal") as panels:
        for panel, count in zip(panels.ravel(), steps, strict=False):
            try:
                ring = ConvexHull(corners[:count]).vertices
            except QhullError:
                ring = np.arange(count)
            panel.plot(*points.T, ".", color="0.75", markersize=2)
            panel.plot(*corners[np.append(ring, ring[0])].T, "--", color="C0")
            panel.plot(*corners[:count].T, "o", color="C3")
            panel.set_title(f"{count} archetypes")
        code = project_onto_hull(points[:1], corners)
        for corner, weight in zip(corners[code.indices], code.data, strict=True):
            panel.plot(*np.transpose([points[0], corner]), color="C2", linewidth=0.5 + 4 * weight)
        panel.plot(*points[0], "k*", markersize=12)


def main():
    draw_hull_growth(np.random.default_rng(0).normal(size=(3000, 2)), OUT / "figure-2.png")
    identification_tables()
    verification_tables()


if __name__ == "__main__":
    main()
