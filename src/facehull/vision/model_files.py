"""The network files: taken from a folder or fetched once, and always checked by SHA-256."""

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import chain
from pathlib import Path

import platformdirs

from facehull.errors import ModelError, NetworksUnavailableError, UsageError, cause_of
from facehull.files import sha256_of, write_file
from facehull.networks import ModelFile

DownloadProgress = Callable[[str, int, int], None]
_DEPTH = 5
"""Of the sub-folders that are searched. Immich's cache has its networks four deep."""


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
    remedy = f"get {model.path_in_repository or 'it'} from huggingface.co/{model.repository}"
    named = folder / model.name
    for path in chain([named], *(folder.glob("*/" * depth + "*") for depth in range(_DEPTH))):
        with suppress(OSError):
            if path.stat().st_size == model.size and sha256_of(path) == model.sha256:
                return path
    if os.access(named, os.R_OK):
        raise ModelError(f"{named} is damaged (its SHA-256 is wrong); {remedy}")
    raise NetworksUnavailableError(f"there is no readable {model.name} in {folder} or its sub-folders; {remedy}")


def _download(model: ModelFile, progress: DownloadProgress | None, patient: bool) -> bytes:
    from facehull.hub import fetch, status_of

    report = partial(progress or (lambda *_: None), f"Downloading {model.name}")
    remedy = "try again online, or put the networks in a folder and name it in FACEHULL_MODELS or with --models"
    report(0, model.size)
    try:
        content = fetch(model.repository, model.path_in_repository or model.name, model.revision, patient=patient)
    except Exception as error:  # The HTTP client behind the hub library, and so its error types, vary by version.
        failure = error.__cause__ or error
        status = status_of(failure)
        cause = f"HTTP {status}" if status else cause_of(failure)
        raise NetworksUnavailableError(
            f"cannot download {model.name} from {model.repository} on Hugging Face ({cause}); {remedy}"
        ) from error
    if hashlib.sha256(content).hexdigest() != model.sha256:
        raise NetworksUnavailableError(f"the download of {model.name} is damaged (its SHA-256 is wrong); {remedy}")
    report(model.size, model.size)
    return content
