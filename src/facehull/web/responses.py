"""Answers that are not JSON."""

import mimetypes
import shutil
import tempfile
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import quote

from fastapi import Response
from fastapi.responses import StreamingResponse
from starlette.background import BackgroundTask

from facehull.media.sources import Item
from facehull.outputs.archives import zipped


def of_type(*media_types: str) -> dict[str, Any]:
    """For a route's entry in the OpenAPI document."""
    return {"response_class": Response, "responses": {200: {"content": {each: {} for each in media_types}}}}


JPEG = of_type("image/jpeg")


def jpeg(content: bytes) -> Response:
    return Response(content, media_type="image/jpeg")


def archive(items: Iterable[Item], name: str) -> Response:
    headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name, safe='')}.zip"}
    return StreamingResponse(zipped(items), 200, headers, "application/zip")


def download(path: Path, headers: dict[str, str] | None = None) -> Response:
    """It is sent from a nameless copy, so nothing stays on disk if the client goes away."""
    file = tempfile.TemporaryFile()  # noqa: SIM115
    with path.open("rb") as source:
        shutil.copyfileobj(source, file)
    headers = {"Content-Length": str(file.tell()), **(headers or {})}
    file.seek(0)
    chunks = iter(partial(file.read, 2**20), b"")
    return StreamingResponse(chunks, 200, headers, mimetypes.guess_type(path)[0], BackgroundTask(file.close))
