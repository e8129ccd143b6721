"""The matcher of a gallery: restored from what is stored, and learned again only after the gallery has changed.

Learning holds no lock. Its result is stored only if the gallery is still as it was, and a kill before that loses
nothing: the next reader learns it.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from facehull.arrays import Indices, Matrix, State
from facehull.core.samples import evenly_spaced
from facehull.errors import GalleryError, ModelError
from facehull.gallery.database import Connection, Database, read_counter
from facehull.gallery.encoding import pack_array, unpack, unpack_array
from facehull.gallery.faces import read_descriptors, read_means, read_templates
from facehull.gallery.settings import Settings, check_unchanged
from facehull.matching.choosers import Chooser, HullChooser, RankingChooser, VoteChooser
from facehull.matching.matcher import Matcher
from facehull.matching.roster import Directory, Template
from facehull.matching.self_test import SAMPLE_PEOPLE, Standard, learn_standard, sample_rows
from facehull.vision.descriptors import block_count
from facehull.vision.population import Population

if TYPE_CHECKING:
    from facehull.matching.trained_model import TrainedModel

_STANDARD = "standard"


@dataclass(frozen=True, eq=False)
class Snapshot:
    """The gallery at one revision, ready to name faces."""

    revision: int
    names: dict[int, str]
    matcher: Matcher | None
    """None while nobody has a usable face."""
    model: "TrainedModel | None" = None


def take_snapshot(database: Database, population: Population, settings: Settings) -> Snapshot:
    width = len(population.mean)
    with database.reading() as connection:
        check_unchanged(connection, settings)
        revision = read_counter(connection, "revision")
        people, means = read_means(connection, width)
        if not len(people):
            return Snapshot(revision, {}, None)
        names = dict(connection.execute("SELECT id, name FROM people"))
        refusals = _read_refusals(connection, population)
        pending = _parts(connection, population, settings)
    states = _complete(database, revision, pending)
    standard = Standard.restore(states[_STANDARD])

    def fetch(wanted: Indices) -> dict[int, Template]:
        with database.reading() as connection:
            check_unchanged(connection, settings)
            if templates := read_templates(connection, wanted, width):
                return templates
        raise GalleryError("another program has just removed people from the gallery; run this again")

    chooser, model = _restore_chooser(states.get(_chooser_part(settings), {}), settings)
    matcher = Matcher(
        population, Directory(people, means, fetch, standard.space), standard.strangers, chooser, refusals
    )
    return Snapshot(revision, names, matcher, model)


def bring_up_to_date(database: Database, population: Population, settings: Settings) -> None:
    """Learn now, so that opening the gallery never has to."""
    with database.reading() as connection:
        check_unchanged(connection, settings)
        revision = read_counter(connection, "revision")
        pending = (
            _parts(connection, population, settings) if connection.execute("SELECT 1 FROM means").fetchone() else {}
        )
    _complete(database, revision, pending)


def named_model(settings: Settings) -> "TrainedModel | None":
    if settings.model is None:
        return None
    from facehull.matching.trained_model import load_model

    model, digest = load_model(Path(settings.model))
    if digest != settings.model_hash:
        raise ModelError(
            f"{settings.model} has changed since the gallery took it; run `facehull rebuild --model {settings.model}`"
        )
    model.check_fits(settings.identity)
    return model


def _parts(
    connection: Connection, population: Population, settings: Settings
) -> dict[str, State | Callable[[], State]]:
    """For each part, its stored state, or the work that will make it from data already read."""
    parts = {_STANDARD: _stored(connection, _STANDARD) or _standard_work(connection, population)}
    if settings.method != "hull":
        parts[_chooser_part(settings)] = _stored(connection, _chooser_part(settings)) or _chooser_work(
            connection, population, settings
        )
    return parts


def _complete(database: Database, revision: int, parts: dict[str, State | Callable[[], State]]) -> dict[str, State]:
    learned = {part: work() for part, work in parts.items() if callable(work)}
    if learned:
        with (
            suppress(GalleryError),
            database.writing() as connection,
        ):  # A gallery that cannot be written still answers.
            if read_counter(connection, "revision") == revision:
                connection.execute("DELETE FROM learned WHERE revision != ?", (revision,))
                rows = (
                    (part, name, revision, pack_array(array))
                    for part, state in learned.items()
                    for name, array in state.items()
                )
                connection.executemany("INSERT OR REPLACE INTO learned VALUES (?, ?, ?, ?)", rows)
    return {part: state for part, state in parts.items() if not callable(state)} | learned


def _stored(connection: Connection, part: str) -> State:
    rows = connection.execute(
        "SELECT name, array FROM learned WHERE part = ? AND revision = ?", (part, read_counter(connection, "revision"))
    )
    return {name: unpack_array(blob) for name, blob in rows}


def _faces_in_use(connection: Connection, people: Indices | None = None) -> tuple[Indices, Indices]:
    among = "" if people is None else f"AND person IN ({','.join(map(str, people.tolist()))})"
    rows = np.array(
        connection.execute(f"SELECT id, person FROM faces WHERE set_aside IS NULL {among} ORDER BY id").fetchall()
    )
    return rows[:, 0], rows[:, 1]


def _standard_work(connection: Connection, population: Population) -> Callable[[], State]:
    width = len(population.mean)
    everyone = np.array([row[0] for row in connection.execute("SELECT person FROM means ORDER BY person")])
    people = everyone[evenly_spaced(len(everyone), SAMPLE_PEOPLE)]
    faces, owners = _faces_in_use(connection, people)
    sample = sample_rows(owners)
    directions = population.directions(read_descriptors(connection, faces[sample], width))
    templates = read_templates(connection, people, width)
    return lambda: learn_standard(directions, owners[sample], templates, population).state()


def _chooser_part(settings: Settings) -> str:
    return f"{settings.method} {settings.model_hash}"


def _chooser_work(connection: Connection, population: Population, settings: Settings) -> Callable[[], State]:
    faces, owners = _faces_in_use(connection)
    descriptors = read_descriptors(connection, faces, len(population.mean)).reshape(
        len(faces), block_count(settings.descriptor), -1
    )
    if settings.method == "vote":
        return lambda: VoteChooser.learn(descriptors, owners, faces).state()
    return partial(_learn_ranking, descriptors, owners, faces, settings)


def _learn_ranking(descriptors: Matrix, owners: Indices, faces: Indices, settings: Settings) -> State:
    from facehull.matching.trained_model import TrainedModel, stranger_similarities

    if model := named_model(settings):
        return RankingChooser.learn(descriptors, owners, faces, model.ranking).state()
    chooser = RankingChooser.learn(descriptors, owners, faces)
    strangers = stranger_similarities(chooser.model, descriptors, np.unique(owners, return_inverse=True)[1])
    return (
        chooser.state()
        | TrainedModel(chooser.model, settings.engine, settings.descriptor, settings.identity, strangers).state()
    )


def _restore_chooser(state: State, settings: Settings) -> "tuple[Chooser, TrainedModel | None]":
    if settings.method != "ranking":
        return (HullChooser() if settings.method == "hull" else VoteChooser.restore(state)), None
    from facehull.matching.trained_model import TrainedModel

    model = named_model(settings) or TrainedModel.restore(state)
    return RankingChooser.restore(state, model.ranking), model


def _read_refusals(connection: Connection, population: Population) -> dict[int, Matrix]:
    blobs: dict[int, list[bytes]] = {}
    for person, descriptor in connection.execute(
        "SELECT person, descriptor FROM refusals JOIN refusal_data USING (id)"
    ):
        blobs.setdefault(person, []).append(descriptor)
    return {person: population.directions(unpack(each, len(population.mean))) for person, each in blobs.items()}
