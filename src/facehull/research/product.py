"""facehull's own methods as an evaluation runs them: on a real gallery, enrolled as `add` does it, held in memory."""

import hashlib
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from facehull.arrays import Indices, Matrix
from facehull.core.ranking import RankingModel
from facehull.core.samples import group_rows
from facehull.core.selectors import select_exemplars
from facehull.errors import UsageError
from facehull.library.intake.enrolment import Enrolment
from facehull.library.intake.storing import Arrival
from facehull.library.recognition.identify import thinned_set
from facehull.library.session import Session
from facehull.library.snapshot import faces_in_use
from facehull.matching.choosers import RankingChooser, VoteChooser
from facehull.matching.in_memory import matcher_of
from facehull.matching.matcher import Matcher, pooled
from facehull.media.sources import Item
from facehull.options import Options, Setup
from facehull.research.face_set import FaceSet
from facehull.results import NothingEnrolledError
from facehull.store.database import Database
from facehull.store.files import Content
from facehull.vision.population import Population

_STEP = 1e-6


@dataclass(frozen=True, eq=False)
class Product:
    matcher: Matcher
    columns: dict[int, int]
    """Each person's place among the names in order."""
    in_use: tuple[Matrix, Indices, Indices]

    @classmethod
    def enrolling(cls, gallery: FaceSet, setup: Setup) -> "Product":
        options = Options(setup.engine, setup.descriptor, models=setup.models, network=setup.network)
        with closing(Database(Path("<memory>"), in_memory=True)) as database:
            session = Session(database, options)
            for column, rows in enumerate(group_rows(gallery.labels)):
                scans = [gallery.scans[source] for source in dict.fromkeys(gallery.sources[rows].tolist())]
                with suppress(NothingEnrolledError):
                    Enrolment(session).add_scanned(str(column), [(_arrival(scan.source), scan) for scan in scans])
            snapshot = session.snapshot(session.settings()) if database.exists() else None
            if snapshot is None or snapshot.matcher is None:
                raise UsageError("none of the gallery's faces can be enrolled")
            in_use = database.read(faces_in_use, session.population(), session.settings())
        return cls(snapshot.matcher, {person: int(name) for person, name in snapshot.names.items()}, in_use)

    @classmethod
    def of_features(cls, gallery: FaceSet, population: Population) -> "Product":
        """They have no pictures, so all are enrolled as they are."""
        matcher, labels = matcher_of(gallery.descriptors, gallery.labels, population), gallery.labels
        return cls(
            matcher, {label: label for label in labels.tolist()}, (gallery.descriptors, labels, np.arange(len(labels)))
        )

    def voting(self, selector: str, space: str) -> "Product":
        chooser = VoteChooser.learn(*self.in_use, space, partial(select_exemplars, selector=selector))
        return replace(self, matcher=replace(self.matcher, chooser=chooser))

    def ranking(self, model: Callable[[Matrix, Indices], RankingModel]) -> "Product":
        """`model` is given the enrolled descriptors and their labels."""
        descriptors, owners, _ = self.in_use
        learned = model(descriptors, np.unique(owners, return_inverse=True)[1])
        return replace(self, matcher=replace(self.matcher, chooser=RankingChooser.learn(*self.in_use, learned)))

    def scores(self, probes: list[Matrix], people: int) -> Matrix:
        """Probes x people: likenesses, lowered where need be to put people in the order that `identify` has them."""
        directory, scores = self.matcher.directory, np.full((len(probes), people), -2.0)
        everyone = directory.roster(directory.people)
        places = [self.columns[person] for person in everyone.people.tolist()]
        for row, probe in zip(scores, map(thinned_set, probes), strict=True):
            options = self.matcher.decide(probe).options
            order = options[0][1] - _STEP * np.arange(len(options) + 1)
            row[places] = np.minimum(pooled(everyone.likeness(self.matcher.vectors(probe))), order[-1])
            row[[self.columns[person] for person, _ in options]] = order[:-1]
        return scores


def _arrival(source: str) -> Arrival:
    return Arrival(Item(source, b""), Content(hashlib.sha256(ascii(source).encode()).digest()), None)
