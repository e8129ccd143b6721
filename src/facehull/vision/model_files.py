"""The two network files: taken from a folder or fetched once, and always checked by SHA-256."""

import hashlib
import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import platformdirs

from facehull.errors import ModelError, NetworksUnavailableError, UsageError, cause_of
from facehull.files import sha256_of, write_file

DownloadProgress = Callable[[str, int, int], None]


@dataclass(frozen=True)
class ModelFile:
    name: str
    repository: str
    revision: str
    size: int
    sha256: str


YUNET = ModelFile(
    "face_detection_yunet_2023mar.onnx",
    "opencv/face_detection_yunet",
    "3cc26e7f1014a5ee5d74a42acee58bafc9d0a310",
    232_589,
    "8f2383e4dd3cfbb4553ea8718107fc0423210dc964f9f4280604804ed2552fa4",
)
SFACE = ModelFile(
    "face_recognition_sface_2021dec_int8bq.onnx",
    "opencv/face_recognition_sface",
    "3d7082438a6e4551e840c9b2bb60b71e8da4b524",
    10_667_852,
    "fb143eea07838aa532d1c95df5f69899974ea0140e1fba05e94204be13ed74ee",
)


def cache_folder() -> Path:
    return Path(os.environ.get("FACEHULL_CACHE") or platformdirs.user_cache_dir("facehull", appauthor=False))


def locate(
    model: ModelFile, folder: Path | None, progress: DownloadProgress | None = None, patient: bool = True
) -> Path:
    """The checked file, from `folder`, else `FACEHULL_MODELS`, else the cache, which is filled from the hub."""
    chosen = folder or os.environ.get("FACEHULL_MODELS")
    if chosen:
        return _from_folder(model, Path(chosen).expanduser())
    path = cache_folder() / "models" / model.name
    if not (path.is_file() and sha256_of(path) == model.sha256):
        write_file(path, _download(model, progress, patient))
    return path


def _from_folder(model: ModelFile, folder: Path) -> Path:
    if not folder.is_dir():
        raise UsageError(f"the models folder {folder} does not exist; correct --models or FACEHULL_MODELS")
    path = folder / model.name
    remedy = f"get it from huggingface.co/{model.repository}"
    try:
        intact = sha256_of(path) == model.sha256
    except OSError as error:
        raise NetworksUnavailableError(f"cannot read {path} ({cause_of(error)}); {remedy}") from error
    if not intact:
        raise ModelError(f"{path} is damaged (its SHA-256 is wrong); {remedy}")
    return path


def _download(model: ModelFile, progress: DownloadProgress | None, patient: bool) -> bytes:
    from facehull.vision.hub import fetch

    report = partial(progress or (lambda *_: None), f"Downloading {model.name}")
    remedy = "try again online, or put both networks in a folder and name it in FACEHULL_MODELS or with --models"
    report(0, model.size)
    try:
        content = fetch(model.repository, model.name, model.revision, patient=patient)
    except Exception as error:  # The HTTP client behind the hub library, and so its error types, vary by version.
        failure = error.__cause__ or error
        status = getattr(getattr(failure, "response", None), "status_code", None)
        cause = f"HTTP {status}" if status else cause_of(failure)
        raise NetworksUnavailableError(
            f"cannot download {model.name} from {model.repository} on Hugging Face ({cause}); {remedy}"
        ) from error
    if hashlib.sha256(content).hexdigest() != model.sha256:
        raise NetworksUnavailableError(f"the download of {model.name} is damaged (its SHA-256 is wrong); {remedy}")
    report(model.size, model.size)
    return content
