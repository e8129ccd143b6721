"""Fetching one file with Hugging Face's own client, which brings tokens, timeouts, retries and resuming."""

import socket
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from pathlib import Path

from huggingface_hub import constants, errors, get_hf_file_metadata, hf_hub_download, hf_hub_url, logging, utils

_GLANCE_SECONDS, _TRIES, _PAUSE = 4.0, 3, 1.0
_SETTINGS = {"HF_HUB_DISABLE_TELEMETRY": True, "HF_HUB_DISABLE_XET": True, "DOWNLOAD_CHUNK_SIZE": 2**16}
"""It is to tell the hub nothing else, and to resume from where it broke off and not from the last 10 MB."""


def fetch(repository: str, name: str, revision: str, *, patient: bool) -> bytes:
    """Unless `patient`, a hub that does not answer at once is not asked again. Without a network it never is."""
    with _quietly(), tempfile.TemporaryDirectory() as cache:
        try:
            get_hf_file_metadata(hf_hub_url(repository, name, revision=revision), timeout=_GLANCE_SECONDS)
        except Exception as error:
            if status_of(error) == HTTPStatus.NOT_FOUND:
                revision = "main"  # Mirrors often hold nothing else, and the caller checks the content.
            elif not patient or _is_offline(error):
                raise
        return _downloaded(repository, name, revision, cache, _TRIES)


def status_of(error: BaseException) -> int | None:
    """The hub's answer, if that is what went wrong."""
    return error.response.status_code if isinstance(error, errors.HfHubHTTPError) else None


def _downloaded(repository: str, name: str, revision: str, cache: str, tries: int) -> bytes:
    try:
        return Path(hf_hub_download(repository, name, revision=revision, cache_dir=cache)).read_bytes()
    except errors.HfHubHTTPError as error:  # It retries its questions, but not a transfer that is refused.
        if tries == 1 or error.response.status_code < 500:
            raise
    time.sleep(_PAUSE)
    return _downloaded(repository, name, revision, cache, tries - 1)


def _is_offline(error: BaseException | None) -> bool:
    is_final = isinstance(error, socket.gaierror | ConnectionRefusedError)
    return is_final or (error is not None and _is_offline(error.__cause__ or error.__context__))


@contextmanager
def _quietly() -> Iterator[None]:
    settings, verbosity = {key: getattr(constants, key) for key in _SETTINGS}, logging.get_verbosity()
    had_bars = not utils.are_progress_bars_disabled()
    vars(constants).update(_SETTINGS)
    logging.set_verbosity_error()
    utils.disable_progress_bars()
    try:
        yield
    finally:
        vars(constants).update(settings)
        logging.set_verbosity(verbosity)
        if had_bars:
            utils.enable_progress_bars()
