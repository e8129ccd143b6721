"""The judge of a gallery: restored from what is stored, and learned again only after the gallery has changed.

Learning holds no lock. Its result is stored only if the gallery is still as it was, and a kill before that loses
nothing: the next reader learns it.
"""

from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from facehull.arrays import Indices, Matrix, State
from facehull.core.samples import evenly_spaced
from facehull.errors import GalleryError, ModelError
from facehull.matching.calibration import SAMPLE_PEOPLE, Thresholds, learn_thresholds, sample_rows
from facehull.matching.choosers import Chooser, HullChooser, RankingChooser, VoteChooser
from facehull.matching.judge import Judge
from facehull.matching.matcher import Matcher
from facehull.matching.roster import Directory, Template
from facehull.store import faces, guesses, labels, people
from facehull.store.database import Database
from facehull.store.derived import templates
from facehull.store.derived.directions import read_directions, read_each
from facehull.store.derived.nearest import faiss_proposer
from facehull.store.schema import Connection
from facehull.store.settings import Settings, check_unchanged, read_value
from facehull.vision.descriptors import block_count
from facehull.vision.population import Population

if TYPE_CHECKING:
    from facehull.matching.trained_model import TrainedModel

_THRESHOLDS = "thresholds"


@dataclass(frozen=True, eq=False)
class Snapshot:
    """The gallery at one revision, ready to name faces."""

    revision: int
    names: dict[int, str]
    matcher: Matcher | None
    """None while nobody has a usable face."""
    model: "TrainedModel | None" = None
    _judges: dict[float, Judge] = field(default_factory=dict)

    def judge_at(self, rate: float) -> Judge | None:
        return self._judges.setdefault(rate, Judge(self.matcher, self.names, rate)) if self.matcher else None


def take_snapshot(database: Database, population: Population, settings: Settings) -> Snapshot:
    with database.reading() as connection:
        check_unchanged(connection, settings)
        revision, names = read_value(connection, "revision"), people.read_names(connection)
        everyone, means = templates.read_means(connection, population.width)
        if not len(everyone):
            return Snapshot(revision, names, None)
        refusals = _refusals(connection, names, population)
        doubted = _doubted_labels(connection, population)
        beside = _groups_beside(connection, population) if population.tells_people_apart else []
        pending = _parts(connection, population, settings)
    states = _complete(database, revision, pending)
    thresholds = Thresholds.restore(states[_THRESHOLDS])

    def fetch(wanted: Indices) -> dict[int, Template]:
        with database.reading() as connection:
            check_unchanged(connection, settings)
            if found := templates.read_templates(connection, wanted, population.width):
                return found
        raise GalleryError("another program has just removed people from the gallery; run this again")

    chooser, model = _restore_chooser(states.get(_chooser_part(settings), {}), settings)
    own = thresholds.own(population, everyone, means)
    directory = Directory(everyone, means, fetch, thresholds.space, own, faiss_proposer)
    refusals = {person: thresholds.space(directions) for person, directions in refusals.items()}
    matcher = Matcher(population, directory, thresholds.strangers, chooser, refusals, doubted)
    judge = Judge(matcher, names)
    for mean, share, person in beside:
        if person in judge.known and judge.is_look_alike(mean, share, person):
            refusals[person] = np.vstack([thresholds.space(mean), *refusals.get(person, ())])
    return Snapshot(revision, names, matcher, model)


def _refusals(connection: Connection, names: dict[int, str], population: Population) -> dict[int, Matrix]:
    """For each named person, the samples of the faces that are not theirs."""
    pairs = guesses.read_companions(connection)
    pairs |= {(face, person) for face, _, person in labels.rejected_pairs(connection)}
    descriptors = read_each(connection, [face for face, person in pairs if person in names], population, 1)
    refused = defaultdict(list)
    for face, person in sorted(pairs):
        if person in names and face in descriptors:
            refused[person].append(descriptors[face])
    return {person: population.directions(np.concatenate(samples)) for person, samples in refused.items()}


def _groups_beside(connection: Connection, population: Population) -> list[tuple[Matrix, float, int]]:
    """Each group's mean, and the share of its faces that stand beside a person whom they resemble."""
    return [
        (mean, count / size, person)
        for group, person, count in guesses.groups_beside(connection)
        for _, size, mean in zip(*templates.read_centres(connection, population.width, [group]), strict=True)
    ]


def _doubted_labels(connection: Connection, population: Population) -> tuple[Indices, Matrix] | None:
    owners = {label.face: label.person for label in labels.labels_set_aside(connection, labels.UNLIKE)}
    found, directions = read_directions(connection, list(owners), population)
    return (np.array([owners[face] for face in found.tolist()]), directions) if len(found) else None


def bring_up_to_date(database: Database, population: Population, settings: Settings) -> None:
    """Learn now, so that opening the gallery never has to."""
    with database.reading() as connection:
        check_unchanged(connection, settings)
        revision = read_value(connection, "revision")
        pending = _parts(connection, population, settings) if len(templates.people_with_templates(connection)) else {}
    _complete(database, revision, pending)


def named_model(settings: Settings) -> "TrainedModel | None":
    if settings.model is None:
        return None
    from facehull.matching.trained_model import load_model

    model, digest = load_model(Path(settings.model))
    if digest != settings.model_hash:
        raise ModelError(f"the gallery's model has changed; run `facehull rebuild --model {settings.model}`")
    model.check_fits(settings.identity)
    return model


def _parts(
    connection: Connection, population: Population, settings: Settings
) -> dict[str, State | Callable[[], State]]:
    """For each part, its stored state, or the work that will make it from data already read."""
    works = {_THRESHOLDS: partial(_thresholds_work, connection, population)}
    if settings.method != "hull":
        works[_chooser_part(settings)] = partial(_chooser_work, connection, population, settings)
    return {part: templates.read_learned(connection, part) or work() for part, work in works.items()}


def _complete(database: Database, revision: int, parts: dict[str, State | Callable[[], State]]) -> dict[str, State]:
    learned = {part: work() for part, work in parts.items() if callable(work)}
    if learned:
        with suppress(GalleryError), database.deriving() as connection:  # One that cannot be written still answers.
            templates.write_learned(connection, revision, learned)
    return {part: state for part, state in parts.items() if not callable(state)} | learned


def _thresholds_work(connection: Connection, population: Population) -> Callable[[], State]:
    width, everyone = len(population.mean), templates.people_with_templates(connection)
    chosen = everyone[evenly_spaced(len(everyone), SAMPLE_PEOPLE)]
    samples, owners = templates.samples_in_use(connection, chosen)
    rows = sample_rows(owners)
    directions = population.directions(faces.descriptors_of_samples(connection, samples[rows], width))
    found = templates.read_templates(connection, chosen, population.width)
    return lambda: learn_thresholds(directions, owners[rows], found, population).state()


def _chooser_part(settings: Settings) -> str:
    return f"{settings.method} {settings.model_hash}"


def faces_in_use(connection: Connection, population: Population, settings: Settings) -> tuple[Matrix, Indices, Indices]:
    """What the published methods learn from: descriptors, their owners, and their samples' numbers."""
    samples, owners = templates.samples_in_use(connection, templates.people_with_templates(connection))
    descriptors = faces.descriptors_of_samples(connection, samples, len(population.mean))
    return descriptors.reshape(len(samples), block_count(settings.descriptor), -1), owners, samples


def _chooser_work(connection: Connection, population: Population, settings: Settings) -> Callable[[], State]:
    descriptors, owners, samples = faces_in_use(connection, population, settings)
    if settings.method == "vote":
        return lambda: VoteChooser.learn(descriptors, owners, samples).state()
    return partial(_learn_ranking, descriptors, owners, samples, settings)


def _learn_ranking(descriptors: Matrix, owners: Indices, samples: Indices, settings: Settings) -> State:
    from facehull.matching.trained_model import TrainedModel, stranger_similarities

    if model := named_model(settings):
        return RankingChooser.learn(descriptors, owners, samples, model.ranking).state()
    chooser = RankingChooser.learn(descriptors, owners, samples)
    strangers = stranger_similarities(chooser.model, descriptors, np.unique(owners, return_inverse=True)[1])
    model = TrainedModel(chooser.model, settings.engine, settings.descriptor, settings.identity, strangers)
    return chooser.state() | model.state()


def _restore_chooser(state: State, settings: Settings) -> "tuple[Chooser, TrainedModel | None]":
    if settings.method != "ranking":
        return (HullChooser() if settings.method == "hull" else VoteChooser.restore(state)), None
    from facehull.matching.trained_model import TrainedModel

    model = named_model(settings) or TrainedModel.restore(state)
    return RankingChooser.restore(state, model.ranking), model
