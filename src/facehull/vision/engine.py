"""An engine: a detector and a descriptor, put together as a `Setup` asks."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial

import numpy as np

from facehull.arrays import Pixels
from facehull.core.samples import unit_rows
from facehull.errors import NetworksUnavailableError
from facehull.face import Crop, Sample
from facehull.media.photo import Photo, decode_crop
from facehull.networks import NETWORKS, YUNET
from facehull.options import Setup
from facehull.vision import embedding
from facehull.vision.alignment import FIVE_POINTS
from facehull.vision.calibration_file import Calibration, load_calibration
from facehull.vision.crops import crop_of, detection_in
from facehull.vision.descriptors import PLAIN_DESCRIPTORS, Descriptor, space_of
from facehull.vision.detection import Detection, Detector, overlap
from facehull.vision.model_files import DownloadProgress, locate
from facehull.vision.population import Population
from facehull.vision.search import search_frame, search_photo
from facehull.vision.viola_jones import ViolaJones
from facehull.vision.yunet import YuNet

_building = threading.Lock()
_yunet, _viola_jones, _named = lru_cache(4)(YuNet), lru_cache(1)(ViolaJones), lru_cache(4)(embedding.named)


@dataclass(frozen=True, eq=False)
class Engine:
    setup: Setup
    detector: Detector
    descriptor: Descriptor

    def __reduce__(self) -> tuple[Callable[[Setup], "Engine"], tuple[Setup], dict[str, Calibration]]:
        # A worker on another machine builds its own, from its own model files. It may lack the user's calibration.
        known = vars(self).get("calibration")
        return _worker_engine, (self.setup,), {"calibration": known} if known and known.fingerprint else {}

    @cached_property
    def calibration(self) -> Calibration:
        return load_calibration(self.setup, self.descriptor.identity)

    @property
    def population(self) -> Population:
        return self.calibration.population

    @property
    def space(self) -> str:
        return space_of(self.setup.descriptor or "", self.descriptor.identity)

    @property
    def _polishes(self) -> bool:
        return self.setup.descriptor in NETWORKS and NETWORKS[self.setup.descriptor].polishes_landmarks

    def find(self, photo: Photo, full_size: Callable[[], Photo] | None = None) -> tuple[Photo, list[Detection]]:
        """The faces with their final landmarks, and the decoding that their coordinates refer to."""
        if self.setup.aligned:
            return photo, [self.whole_picture(photo.pixels)]
        return search_photo(self.detector, photo, full_size or (lambda: photo))

    def sample(self, pixels: Pixels, face: Detection, *, with_crop: bool = False, time: float | None = None) -> Sample:
        if self._polishes and isinstance(self.detector, YuNet) and face.landmarks is not None:
            face = self.detector.polish(pixels, face)
        descriptor, strength = self.descriptor.describe(pixels, face), None
        if isinstance(self.descriptor, embedding.Embedding):
            descriptor, strength = unit_rows(descriptor), float(np.linalg.norm(descriptor))
        return Sample(descriptor, strength, crop_of(pixels, face) if with_crop else None, time)

    def sample_crop(self, crop: Crop) -> Sample:
        """Describe a stored crop, whichever engine made it."""
        pixels, face = decode_crop(crop.jpeg), detection_in(crop)
        if face.landmarks is None or np.allclose(face.box, (0, 0, *pixels.shape[1::-1])):
            return self.sample(pixels, self.whole_picture(pixels))
        return self.sample(pixels, self._found_again(pixels, face))

    def _found_again(self, pixels: Pixels, face: Detection) -> Detection:
        """This engine's own view of a face, if it has one: each detector places its landmarks a little differently."""
        candidates = search_frame(self.detector, pixels, self.detector.side)
        same = [found for found in candidates if overlap(found.box, face.box).item() > 0.35]
        return self.detector.refine(pixels, same[0]) if same else face

    def whole_picture(self, pixels: Pixels) -> Detection:
        height, width = pixels.shape[:2]
        whole = Detection(np.array([0.0, 0.0, width, height]), None, 1.0)
        if not self.descriptor.needs_landmarks or (width, height) == (embedding.SIDE, embedding.SIDE):
            return whole
        # A crop made to any other convention has to be brought to the network's.
        usual = replace(whole, landmarks=(FIVE_POINTS - (18, 24)) / (76, 88) * (width, height))
        candidates = [face for face in search_frame(self.detector, pixels, 256) if face.size > whole.size / 3]
        found = self.detector.refine(pixels, candidates[0]) if candidates else usual
        return replace(whole, landmarks=found.landmarks)


def load_engine(setup: Setup, progress: DownloadProgress | None = None, *, patient: bool = True) -> Engine:
    """Exactly the engine asked for, and by default `neural`. Networks are loaded once in a process."""
    setup, found = setup.completed(), partial(locate, folder=setup.models, progress=progress, patient=patient)
    with _building:
        detector: Detector = _yunet(found(YUNET)) if setup.engine == "neural" else _viola_jones()
        if setup.network is not None:
            return Engine(setup, detector, embedding.plugged_in(setup.network))
        if setup.descriptor in NETWORKS:
            return Engine(setup, detector, _named(setup.descriptor, found(NETWORKS[setup.descriptor].file)))
        return Engine(setup, detector, PLAIN_DESCRIPTORS[setup.descriptor])


def load_engine_asked(setup: Setup, progress: DownloadProgress | None = None) -> Engine:
    """For work without a gallery. It never changes engine by itself, and says which there is to ask for."""
    try:
        return load_engine(setup, progress)
    except NetworksUnavailableError as error:
        raise NetworksUnavailableError(f"{error}. The weaker --engine classic needs no networks") from error


@lru_cache(4)
def _worker_engine(setup: Setup) -> Engine:
    return load_engine(setup)
