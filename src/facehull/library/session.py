"""An open gallery's engine and judge, kept in step with the file and with what the caller asked for."""

import threading
import warnings
from dataclasses import replace
from os.path import realpath
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from facehull.errors import (
    FallbackWarning,
    GalleryError,
    NetworksUnavailableError,
    NotCalibratedError,
    RecalibratedError,
)
from facehull.library.rebuilding import rebuild
from facehull.library.snapshot import Snapshot, take_snapshot
from facehull.matching.judge import Judge
from facehull.media.sources import Excluded, Item, Sources, items_of
from facehull.networks import NETWORKS
from facehull.options import CUSTOM, Options, Progress, Setup, optional_path, tell_licence
from facehull.scanning.scanner import Workers
from facehull.store import due, rebuilding
from facehull.store.database import Database
from facehull.store.derived.packs import Packs
from facehull.store.settings import Settings, read_settings, read_value, write_settings
from facehull.vision.calibration_file import load_calibration, save_calibration
from facehull.vision.descriptors import block_count
from facehull.vision.engine import Engine, load_engine
from facehull.vision.population import Population

if TYPE_CHECKING:
    from facehull.matching.trained_model import TrainedModel


class _State(NamedTuple):
    settings: Settings | None
    revision: int
    exemplars_are_due: bool


class Session:
    """What all the library's work shares. Networks are loaded only when a picture has to be looked at."""

    def __init__(self, database: Database, options: Options) -> None:
        self.database, self.options = database, options
        self._engine_lock, self._snapshot_lock = threading.RLock(), threading.Lock()
        self._ready: tuple[Settings | None, Engine, Settings] | None = None
        self._population: tuple[Settings, Population] | None = None
        self._snapshot: tuple[Settings, Snapshot] | None = None
        self.packs = Packs()
        self.overlay: tuple[object, Session] | None = None
        """The last one that answered for this session, and what it holds for."""

    def workers(self, progress: Progress | None = None) -> Workers:
        return Workers.of(self.options, progress)

    def items(self, sources: Sources, is_excluded: Excluded | None = None) -> list[Item]:
        """Without the gallery's own files: merely closing one would let go of SQLite's locks on it."""
        own = self.database.own_files
        names = {Path(path).name for path in own}
        found = items_of(sources, is_excluded)
        return [each for each in found if not (each.below and each.below[-1] in names and realpath(each.label) in own)]

    def stored_settings(self) -> Settings | None:
        return self.state().settings if self.database.exists() else None

    def state(self) -> _State:
        def read() -> _State:
            with self.database.reading() as connection:
                are_due = any(due.read(connection, task) for task in due.BEFORE_JUDGING)
                return _State(read_settings(connection), read_value(connection, "revision"), are_due)

        return self.database.unless_unchanged("state", read)

    @property
    def rate(self) -> float:
        """The caller's own stranger rate, or else the library's."""
        stored = self.stored_settings()
        return self.options.rate_or(stored.stranger_rate) if stored else self.options.rate_or()

    def engine(self, progress: Progress | None = None) -> Engine:
        return self.prepare(progress)[0]

    def prepare(self, progress: Progress | None = None) -> tuple[Engine, Settings]:
        """The engine to use, and the settings in force."""
        stored = self.stored_settings()
        with self._engine_lock:
            if self._ready is None or stored not in (self._ready[0], self._ready[2]):
                workers = self.workers(progress)
                engine, settings = self._for_new(workers) if stored is None else self._for_stored(stored, workers)
                self._ready = self.stored_settings(), engine, _with_method(settings, self.options)
            return self._ready[1:]

    def create(self, progress: Progress | None = None) -> Settings:
        """Make the file if it is not there yet. Gives the settings in force."""
        stored = self.stored_settings()
        if stored is not None and not stored.standing_in:
            return self._in_force(stored)
        settings = self.prepare(progress)[1]
        if stored is None:
            with self.database.writing() as connection:
                write_settings(connection, read_settings(connection) or settings)
        return settings

    def settings(self) -> Settings:
        """The stored ones, with the caller's own method."""
        return self._in_force(stored) if (stored := self.state().settings) else self.prepare()[1]

    def asked(self) -> Settings:
        """With the caller's own stranger rate too."""
        settings = self.settings()
        return replace(settings, stranger_rate=self.options.rate_or(settings.stranger_rate))

    def adopt_options(self) -> None:
        """For a gallery in memory: store the caller's own method and rate."""
        self.create()
        with self.database.deriving() as connection:
            write_settings(connection, self.asked())

    def population(self) -> Population:
        settings, known = self.settings(), self._population
        if known is None or known[0] != settings:
            known = self._population = settings, self._population_of(settings)
        return known[1]

    def blocks(self) -> int:
        return block_count(self.settings().descriptor)

    def snapshot(self, settings: Settings) -> Snapshot:
        revision = self.state().revision
        with self._snapshot_lock:
            if self._snapshot is None or (self._snapshot[0], self._snapshot[1].revision) != (settings, revision):
                self._snapshot = None  # A large gallery should not be in memory twice.
                self._snapshot = settings, take_snapshot(self.database, self.population(), settings)
            return self._snapshot[1]

    def judge(self, *, as_stored: bool = False) -> Judge | None:
        """None while nobody has a usable face. Unless `as_stored`, it has the caller's own method and rate."""
        settings, stored = self.settings(), self.state().settings
        if as_stored and stored and not stored.judges_as(settings):
            settings = replace(settings, method=stored.method, model=stored.model, model_hash=stored.model_hash)
        rate = settings.stranger_rate if as_stored else self.options.rate_or(settings.stranger_rate)
        return self.snapshot(settings).judge_at(rate)

    def rebuild(self, options: Options) -> None:
        """Without options, it goes on with one that was interrupted."""
        with self._engine_lock:
            stored = self.database.read(read_settings)
            assert stored is not None
            asked, workers = setup_of(options), self.workers()
            is_bare = replace(options, models=None) == Options()
            former = (is_bare and self.database.read(rebuilding.unfinished)) or stored
            if former is not stored:
                tell_licence(former.descriptor)
            engine = self._calibrated(replace(_setup_for_rebuild(former, asked), aligned=False), workers)
            rate = options.rate_or(former.stranger_rate)
            settings = replace(_settings_of(engine), method=former.method, stranger_rate=rate)
            if settings.identity == former.identity and options.method is None:
                settings = replace(settings, model=former.model, model_hash=former.model_hash)
            settings = _with_method(settings, options)
            only_judging = settings.faces_as(stored) and (options.method or options.model or options.stranger_rate)
            rebuild(self.database, engine, settings, workers, describe=not only_judging)
            self.options = replace(self.options, engine=None, descriptor=None, method=None, model=None, network=None)
            self._ready = None

    def _calibrated(self, setup: Setup, workers: Workers) -> Engine:
        engine = load_engine(setup, workers.progress)
        try:
            load_calibration(engine.setup, engine.descriptor.identity)
        except NotCalibratedError:
            from facehull.library.calibrating import calibrated_on_library

            population = calibrated_on_library(self.database, engine, workers)[0]
            save_calibration(engine.setup, engine.descriptor.identity, population)
        return engine

    def _in_force(self, stored: Settings) -> Settings:
        asked = self.options.setup
        for what, wanted, actual in (
            ("engine", asked.engine, stored.engine),
            ("descriptor", asked.completed().descriptor if asked.network else asked.descriptor, stored.descriptor),
        ):
            if wanted not in (None, actual) and not (stored.standing_in and wanted == stored.wanted_descriptor):
                is_network = what == "descriptor" and (asked.network or wanted in NETWORKS)
                option = f"--network {asked.network or wanted}" if is_network else f"--{what} {wanted}"
                raise GalleryError(f"{self.database.path} uses the {actual} {what}; run `facehull rebuild {option}`")
        return _with_method(replace(stored, network=str(asked.network)) if asked.network else stored, self.options)

    def _population_of(self, settings: Settings) -> Population:
        population, fingerprint = load_calibration(settings.setup(None), settings.identity)
        if fingerprint != settings.calibration:
            raise self._calibrated_again()
        return population

    def _calibrated_again(self) -> GalleryError:
        return RecalibratedError(
            f"the network of {self.database.path} was calibrated again, or lost its calibration; run `facehull rebuild`"
        )

    def _for_new(self, workers: Workers) -> tuple[Engine, Settings]:
        setup = setup_of(self.options)
        if engine := _unless_classic_must_stand_in(setup, workers, patient=True):
            return engine, _settings_of(engine)
        engine = load_engine(replace(setup, engine="classic"))
        return engine, replace(_settings_of(engine), standing_in=True, wanted_descriptor=setup.descriptor)

    def _for_stored(self, stored: Settings, workers: Workers) -> tuple[Engine, Settings]:
        asked = self.options.setup
        if stored.standing_in and asked.engine != "classic":
            stored = self._upgraded(stored, workers)
        stored = self._in_force(stored)
        engine = load_engine(stored.setup(asked.models, asked.aligned), workers.progress)
        if engine.descriptor.identity != stored.identity:
            raise GalleryError(f"{self.database.path} was made with another network; run `facehull rebuild`")
        if engine.calibration.fingerprint != stored.calibration:
            raise self._calibrated_again()
        return engine, stored

    def _upgraded(self, stored: Settings, workers: Workers) -> Settings:
        setup = Setup(self.options.engine, stored.wanted_descriptor, self.options.setup.models)
        engine = _unless_classic_must_stand_in(setup, workers, patient=False)
        if engine is None or self.database.is_read_only():
            return stored
        settings = replace(_settings_of(engine), method=stored.method, stranger_rate=stored.stranger_rate)
        rebuild(self.database, engine, settings, workers, describe=True)
        notice = "the networks are here, and the gallery now uses them; groups without a name may get new numbers"
        warnings.warn(notice, FallbackWarning, stacklevel=2)
        return settings


def _unless_classic_must_stand_in(setup: Setup, workers: Workers, *, patient: bool) -> Engine | None:
    """The one place where another engine is taken unasked: for a gallery, which can be rebuilt later."""
    try:
        return load_engine(setup, workers.progress, patient=patient)
    except NetworksUnavailableError as error:
        if setup.engine is not None or setup.descriptor in NETWORKS or setup.network is not None:
            raise
        warnings.warn(f"using the weaker classic engine for now: {error}", FallbackWarning, stacklevel=2)
        return None


def _setup_for_rebuild(stored: Settings, asked: Setup) -> Setup:
    if stored.standing_in and asked.engine is None:
        return replace(asked, descriptor=asked.descriptor or (None if asked.network else stored.wanted_descriptor))
    if not (asked.descriptor or asked.network) and asked.engine in (None, stored.engine):
        return stored.setup(asked.models)
    return replace(asked, engine=asked.engine or stored.engine)


def setup_of(options: Options) -> Setup:
    """A trained model brings its own engine and descriptor."""
    setup = options.setup
    if options.model is None:
        return setup
    model = model_of(options)[0]
    descriptor = setup.descriptor or (None if setup.network or model.descriptor == CUSTOM else model.descriptor)
    return replace(setup, engine=setup.engine or model.engine, descriptor=descriptor)


def model_of(options: Options, identity: str | None = None) -> "tuple[TrainedModel, str]":
    """The model that was asked for, checked against a descriptor's `identity`, and its hash."""
    from facehull.matching.trained_model import load_model

    path = optional_path(options.model)
    assert path is not None
    model, digest = load_model(path)
    model.check_fits(identity or model.identity)
    return model, digest


def _with_method(settings: Settings, options: Options) -> Settings:
    """These settings, with the method and model that were asked for."""
    if options.model is not None:
        digest = model_of(options, settings.identity)[1]
        return replace(settings, method="ranking", model=str(optional_path(options.model)), model_hash=digest)
    if options.method not in (None, settings.method):
        return replace(settings, method=options.method or "", model=None, model_hash=None)
    return settings


def _settings_of(engine: Engine) -> Settings:
    setup = engine.setup
    assert setup.engine and setup.descriptor
    network, fingerprint = str(setup.network) if setup.network else None, engine.calibration.fingerprint
    return Settings(
        setup.engine, setup.descriptor, engine.descriptor.identity, network=network, calibration=fingerprint
    )
