"""An open gallery's engine and matcher, kept in step with the file and with what the caller asked for."""

import threading
import warnings
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from facehull.choices import METHODS, Setup, check_choice, optional_path
from facehull.errors import FallbackWarning, GalleryError, NetworksUnavailableError, UsageError
from facehull.fitted import load_fitted
from facehull.gallery import learning, upkeep
from facehull.gallery.database import Database, read_counter
from facehull.gallery.learning import Snapshot
from facehull.gallery.settings import Settings, read_settings
from facehull.scanning.scanner import Progress, Workers
from facehull.vision.engine import Engine, load_engine, load_engine_or_classic
from facehull.vision.population import Population, load_calibration


@dataclass(frozen=True)
class Request:
    """What the caller asked for. Whatever is None is taken from the gallery, or else from the defaults."""

    setup: Setup
    method: str | None = None
    model: Path | None = None

    def __post_init__(self) -> None:
        check_choice("method", self.method, METHODS)
        if self.model and self.method not in (None, "ranking"):
            raise UsageError(f"a trained model is for the ranking method, not for {self.method}")

    def with_model_defaults(self) -> Setup:
        if self.model is None:
            return self.setup
        from facehull.matching.trained_model import load_model

        model, setup = load_model(self.model)[0], self.setup
        descriptor = setup.descriptor or (None if setup.network or model.descriptor == "custom" else model.descriptor)
        return replace(setup, engine=setup.engine or model.engine, descriptor=descriptor)

    def applied_to(self, settings: Settings) -> Settings:
        """These settings, with the method and model that were asked for."""
        if self.model is not None:
            from facehull.matching.trained_model import load_model

            model, digest = load_model(self.model)
            model.check_fits(settings.identity)
            return replace(settings, method="ranking", model=str(self.model), model_hash=digest)
        if self.method not in (None, settings.method):
            return replace(settings, method=self.method or "", model=None, model_hash=None)
        return settings


class OpenGallery:
    def __init__(self, database: Database, request: Request, workers: Workers) -> None:
        self.database, self.request, self.workers = database, request, workers
        self._lock = threading.RLock()
        self._ready: tuple[Settings | None, Engine, Settings] | None = None
        self._snapshot: tuple[Settings, Snapshot] | None = None

    def stored_settings(self) -> Settings | None:
        if not self.database.exists():
            return None
        with self.database.reading() as connection:
            return read_settings(connection)

    def prepare(self, progress: Progress | None = None) -> tuple[Engine, Settings]:
        """The engine to use, and the settings in force."""
        with self._lock, self._reporting_to(progress):
            stored = self.stored_settings()
            if self._ready is None or stored not in (self._ready[0], self._ready[2]):
                engine, settings = self._for_new_gallery() if stored is None else self._for_stored_gallery(stored)
                self._ready = self.stored_settings(), engine, self.request.applied_to(settings)
            return self._ready[1:]

    def snapshot(self) -> Snapshot:
        with self._lock:
            with self.database.reading() as connection:
                revision = read_counter(connection, "revision")
            engine, settings = self.prepare()
            if self._snapshot is None or self._snapshot[0] != settings or self._snapshot[1].revision != revision:
                self._snapshot = None  # A large gallery should not be in memory twice.
                self._snapshot = settings, learning.take_snapshot(self.database, engine.population, settings)
            return self._snapshot[1]

    def population(self) -> Population:
        """Without loading any network, so that people can be removed or merged when the networks are away."""
        with self.database.reading() as connection:
            stored = read_settings(connection)
        assert stored is not None
        network = self.request.setup.network or optional_path(stored.network)
        if stored.network and network:
            return load_calibration(network, stored.identity)
        return Population.restore(load_fitted(f"population_{stored.descriptor}"))

    def rebuild(self, request: Request) -> None:
        with self._lock:
            with self.database.reading() as connection:
                stored = read_settings(connection)
            assert stored is not None
            asked = request.with_model_defaults()
            keeps_descriptor = not (asked.descriptor or asked.network) and asked.engine in (None, stored.engine)
            if stored.standing_in and asked.engine is None:
                setup = replace(
                    asked, descriptor=asked.descriptor or (None if asked.network else stored.wanted_descriptor)
                )
            elif keeps_descriptor:
                setup = stored.setup(asked.models)
            else:
                setup = replace(asked, engine=asked.engine or stored.engine)
            engine = load_engine(replace(setup, aligned=False), self.workers.progress)
            settings = replace(_settings_of(engine), method=stored.method)
            if settings.identity == stored.identity and request.method is None:
                settings = replace(settings, model=stored.model, model_hash=stored.model_hash)
            settings = request.applied_to(settings)
            same_faces = (settings.engine, settings.identity, settings.calibration) == (
                stored.engine,
                stored.identity,
                stored.calibration,
            )
            only_method = same_faces and (request.method or request.model)
            upkeep.rebuild(self.database, engine, settings, self.workers, describe=not only_method)
            self.request = Request(Setup(models=asked.models, aligned=self.request.setup.aligned))
            self._ready = self._snapshot = None

    @contextmanager
    def _reporting_to(self, progress: Progress | None) -> Iterator[None]:
        usual = self.workers
        self.workers = replace(usual, progress=progress) if progress else usual
        try:
            yield
        finally:
            self.workers = usual

    def _for_new_gallery(self) -> tuple[Engine, Settings]:
        setup = self.request.with_model_defaults()
        engine = load_engine_or_classic(setup, self.workers.progress)
        standing_in = setup.engine is None and engine.setup.engine == "classic"
        return engine, replace(
            _settings_of(engine), standing_in=standing_in, wanted_descriptor=setup.descriptor if standing_in else None
        )

    def _for_stored_gallery(self, stored: Settings) -> tuple[Engine, Settings]:
        asked = self.request.setup
        if stored.standing_in and asked.engine != "classic":
            stored = self._upgraded(stored)
        for what, wanted, actual in (
            ("engine", asked.engine, stored.engine),
            ("descriptor", asked.completed().descriptor if asked.network else asked.descriptor, stored.descriptor),
        ):
            if wanted not in (None, actual):
                option = (
                    f"--network {asked.network}" if what == "descriptor" and asked.network else f"--{what} {wanted}"
                )
                raise GalleryError(
                    f"{self.database.path} uses the {actual} {what}; to change that, run `facehull rebuild {option}`"
                )
        stored = replace(stored, network=str(asked.network)) if asked.network else stored
        engine = load_engine(stored.setup(asked.models, asked.aligned), self.workers.progress)
        if engine.descriptor.identity != stored.identity:
            first = "`facehull calibrate` and " if stored.network else ""
            raise GalleryError(f"{self.database.path} was made with another network; run {first}`facehull rebuild`")
        if _settings_of(engine).calibration != stored.calibration:
            raise GalleryError(f"the network of {self.database.path} was calibrated again; run `facehull rebuild`")
        return engine, stored

    def _upgraded(self, stored: Settings) -> Settings:
        try:
            engine = load_engine(
                Setup("neural", stored.wanted_descriptor, self.request.setup.models), self.workers.progress
            )
        except NetworksUnavailableError as error:
            if self.request.setup.engine is not None:
                raise
            warnings.warn(f"using the weaker classic engine for now: {error}", FallbackWarning, stacklevel=2)
            return stored
        settings = replace(_settings_of(engine), method=stored.method)
        upkeep.rebuild(self.database, engine, settings, self.workers, describe=True)
        return settings


def _settings_of(engine: Engine) -> Settings:
    setup = engine.setup
    assert setup.engine and setup.descriptor
    settings = Settings(setup.engine, setup.descriptor, engine.descriptor.identity)
    if setup.network is None:
        return settings
    return replace(
        settings, network=str(setup.network), calibration=f"{zlib.crc32(engine.population.mean.tobytes()):08x}"
    )
