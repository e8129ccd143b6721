"""Describing the stored crops again, for another engine, descriptor or network."""

from collections.abc import Iterator

from facehull.face import Crop, Sample
from facehull.parallel import batched, ordered_map
from facehull.scanning.scanner import Workers
from facehull.store import due, faces, files, guesses, people, templates
from facehull.store.database import Database
from facehull.store.schema import Connection
from facehull.store.settings import Settings, read_settings, write_settings
from facehull.vision.engine import Engine


def rebuild(database: Database, engine: Engine, settings: Settings, workers: Workers, *, describe: bool) -> None:
    """The slow part holds no lock. The gallery then changes in one transaction, or not at all."""
    described: dict[int, Sample] = {}
    if describe:
        _describe_the_rest(database, engine, workers, described)
    with database.changing() as connection:
        before = read_settings(connection) or settings
        if describe or before.identity != settings.identity:
            _describe_the_rest(database, engine, Workers(1), described)
            faces.replace_descriptors(connection, described)
            _work_out_again(connection, engine, before, settings)
        write_settings(connection, settings)
        templates.drop_learned(connection)


def _describe_the_rest(database: Database, engine: Engine, workers: Workers, described: dict[int, Sample]) -> None:
    samples = [sample for sample in database.read(faces.cropped_samples) if sample not in described]

    def crops() -> Iterator[tuple[int, Crop]]:
        for batch in batched(samples, 200):
            found = database.read(faces.read_crops, batch)
            yield from found.items()

    for number, sample in ordered_map(lambda pair: (pair[0], engine.sample_crop(pair[1])), crops(), workers.jobs):
        described[number] = sample
        workers.report("Describing the stored faces", len(described), len(samples))


def _work_out_again(connection: Connection, engine: Engine, before: Settings, settings: Settings) -> None:
    if before.engine != settings.engine:  # Another detector finds other faces.
        files.mark_all_unsearched(connection)
    if before.identity != settings.identity and engine.population.tells_people_apart and before.descriptor != "sface":
        guesses.dissolve_undecided_groups(connection)
    people.mark_due(connection, templates.drop_all(connection))
    due.add(connection, "labels", people.read_names(connection))
    due.add(connection, "groups")
    due.add(connection, "names")
