"""Running the protocols on folders of people, or on a caller's features."""

import importlib.metadata
import json
import platform
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from facehull import __version__
from facehull.core.samples import group_rows
from facehull.errors import UnreadableError, UsageError
from facehull.files import write_file
from facehull.library.session import model_of
from facehull.media.sources import Item
from facehull.options import Options
from facehull.research import protocols
from facehull.research.face_set import FaceSet, items_in, people_in, read_face_set
from facehull.research.features import OwnFeatures
from facehull.research.pairs import draw_pairs, read_pairs
from facehull.research.protocols import Report
from facehull.research.systems import Learner, is_product
from facehull.results import Problem
from facehull.scanning.scanner import Workers
from facehull.vision.descriptors import PLAIN_DESCRIPTORS
from facehull.vision.engine import Engine
from facehull.vision.runtime import precision

_PACKAGES = ("numpy", "scipy", "scikit-learn", "numba", "openvino", "opencv-contrib-python-headless", "pillow", "av")


Faces = Path | FaceSet
"""A folder, or features."""


class Evaluation:
    """`unreadable` gathers the files that had to be left out. The `learner` has the settings, and has yet to learn."""

    def __init__(
        self, options: Options, learner: Learner, systems: list[str], train: Faces | None, labels: bool
    ) -> None:
        self.systems, self._workers, self._rate = list(dict.fromkeys(systems)), Workers.of(options), options.rate_or()
        self.unreadable: list[Problem] = []
        self._learner, self._train, self._labels, self._model = learner, train, labels, None
        if options.model:
            trained, digest = model_of(options, self._engine.descriptor.identity)
            self._learner, self._model = replace(learner, model=trained.ranking), f"{options.model} {digest}"

    def on_pairs(self, folder: Path, pairs_file: Path) -> dict[str, Report]:
        items, pairs = read_pairs(pairs_file, items_in(folder))
        learner, faces = self._trained_learner(), self._read(items)
        if len(faces) != len(items):
            causes = "; ".join(f"{each.source}: {each.cause}" for each in self.unreadable[:3])
            raise UnreadableError(causes or "pairs must name photos, not clips")
        return {"verification": protocols.verification(learner, self.systems, faces, pairs)}

    def on_people(self, people: Faces, probe: Faces | None, enrol: int | None) -> dict[str, Report]:
        """Enrol `people` and probe with `probe`, or else split each person's files between the two."""
        crops = any(map(is_product, self.systems))
        gallery = self._read(people_in(people), crops=crops) if isinstance(people, Path) else people
        probes = self._read(people_in(probe)) if isinstance(probe, Path) else probe
        if probes is None or enrol is not None:
            first = _first_files(gallery, enrol)
            gallery, probes = gallery.rows(first), probes or gallery.rows(~first)
        names = np.unique(gallery.with_faces().names)
        if len(names) < 2 or not np.isin(probes.names, names).any():
            raise UsageError("evaluation needs two or more people, and photos of them left to probe with, named alike")
        learner = self._trained_learner()
        if learner.engine is None:  # The probes must have no part in it.
            learner = replace(learner, engine=OwnFeatures.measured_on(gallery))
        self._workers.report("Evaluating", 0, 3)
        reports = {"identification": protocols.identification(learner, self.systems, gallery, probes)}
        self._workers.report("Evaluating", 1, 3)
        if pairs := draw_pairs((files := probes.one_a_file()).labels):
            trained = learner.on_gallery(gallery.with_faces())
            reports["verification"] = protocols.verification(trained, self.systems, files, pairs)
        self._workers.report("Evaluating", 2, 3)
        if np.isin(probes.names, gallery.names).all():
            gallery = gallery.rows(np.isin(gallery.names, names[: (len(names) + 1) // 2]))
        if 0 < np.isin(probes.names, gallery.names).sum() < len(probes):
            reports["open_set"] = protocols.open_set(learner, self.systems, gallery, probes, self._rate)
        return reports

    def settings(self) -> dict[str, Any]:
        """Those that were in force, whether given or not."""
        common = {"stranger_rate": self._rate, "systems": self.systems, "labels": self._labels, "model": self._model}
        common |= asdict(self._learner.settings)
        if not isinstance(engine := self._learner.engine, Engine):
            return common
        setup = engine.setup
        return common | {
            "engine": setup.engine,
            "descriptor": engine.descriptor.identity,
            "aligned": setup.aligned,
            "precision": precision() if setup.engine == "neural" or setup.descriptor not in PLAIN_DESCRIPTORS else None,
            "train": self._train,
        }

    @property
    def _engine(self) -> Engine:
        assert isinstance(self._learner.engine, Engine)
        return self._learner.engine

    def _trained_learner(self) -> Learner:
        if self._train is None:
            return self._learner
        faces = self._read(items_in(self._train)).with_faces() if isinstance(self._train, Path) else self._train
        labelled = self._labels and len(np.unique(faces.names)) > 1
        return replace(self._learner, descriptors=faces.descriptors, labels=faces.labels if labelled else None)

    def _read(self, items: Sequence[Item], crops: bool = False) -> FaceSet:
        faces = read_face_set(items, self._engine, self._workers, crops=crops).required()
        self.unreadable += faces.unreadable
        return faces


def save_reports(reports: dict[str, Report], settings: dict[str, Any], folder: Path) -> None:
    """`results.json`, with all that is needed to repeat them, and a plot for each protocol."""
    versions = {"facehull": __version__, "python": platform.python_version()}
    versions |= {package: importlib.metadata.version(package) for package in _PACKAGES}
    content = json.dumps(reports | {"settings": settings, "versions": versions}, default=str)
    write_file(folder / "results.json", content.encode())
    from facehull.research.plots import plot_reports

    plot_reports(reports, folder)


def _first_files(faces: FaceSet, count: int | None) -> np.ndarray:
    """Each person's first `count` files, by default half of them. A clip's frames stay together."""
    if count is not None and count < 1:
        raise UsageError(f"at least one photo of each person must be enrolled, not {count}")
    first = np.zeros(len(faces), bool)
    for rows in group_rows(faces.names):
        files = list(dict.fromkeys(faces.sources[rows].tolist()))
        first[rows] = np.isin(faces.sources[rows], files[: count or (len(files) + 1) // 2])
    return first
