"""Describing the stored crops again, for another engine, descriptor or network."""

from collections.abc import Iterator
from dataclasses import replace

from facehull.face import Crop, Sample
from facehull.parallel import batched, ordered_map
from facehull.scanning.scanner import Workers
from facehull.store import due, files, people, rebuilding
from facehull.store.database import Database
from facehull.store.derived import templates
from facehull.store.schema import Connection, hashed
from facehull.store.settings import Settings, read_settings, write_settings
from facehull.vision.engine import Engine

_CROPS_AT_ONCE = 200


def rebuild(database: Database, engine: Engine, settings: Settings, workers: Workers, *, describe: bool) -> None:
    """The slow part is saved as it goes, and changes no answer. The gallery then switches in one transaction."""
    space = hashed(f"{settings.engine} {settings.identity}")
    if describe:
        with database.changing() as connection:
            rebuilding.begin(connection, settings)
        with database.kept_open():
            for batch in batched(_described(database, engine, space, workers), _CROPS_AT_ONCE):
                with database.changing() as connection:
                    rebuilding.write_next(connection, space, batch)
    with database.changing() as connection:
        before = read_settings(connection) or settings
        if describe or not before.faces_as(settings):
            for batch in batched(_described(database, engine, space, Workers(1)), _CROPS_AT_ONCE):  # Those added since.
                rebuilding.write_next(connection, space, batch)
            rebuilding.switch_to_next(connection)
            _work_out_again(connection, engine, before, settings)
        elif heading := rebuilding.unfinished(connection):  # Going on with it must not take back this choice.
            heading = replace(heading, method=settings.method, model=None, model_hash=None)
            rebuilding.begin(connection, replace(heading, stranger_rate=settings.stranger_rate))
        write_settings(connection, settings)
        templates.drop_learned(connection)


def _described(database: Database, engine: Engine, space: int, workers: Workers) -> Iterator[tuple[int, Sample]]:
    def crops() -> Iterator[tuple[int, Crop]]:
        last = 0
        while found := database.read(rebuilding.waiting_crops, space, last, _CROPS_AT_ONCE):
            yield from found.items()
            last = max(found)

    waiting, total = database.read(rebuilding.count_crops, space)
    described = ordered_map(lambda pair: (pair[0], engine.sample_crop(pair[1])), crops(), workers.jobs)
    for done, each in enumerate(described, total - waiting + 1):
        yield each
        workers.report("Describing the stored faces", min(done, total), total)


def _work_out_again(connection: Connection, engine: Engine, before: Settings, settings: Settings) -> None:
    if before.engine != settings.engine:  # Another detector finds other faces.
        files.mark_all_unsearched(connection)
    if not before.faces_as(settings) and engine.population.tells_people_apart:  # Else the old groups are the better.
        rebuilding.dissolve_undecided_groups(connection)
    people.mark_due(connection, templates.drop_all(connection))
    due.add(connection, "labels", people.read_names(connection))
    due.add(connection, "groups")
    due.add(connection, "names")
