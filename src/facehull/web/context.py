"""What the routes share: the gallery, the jobs, and how uploads become sources."""

import mimetypes
import os
import shutil
import tempfile
import threading
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from fastapi import Depends, Query, Request, Response, UploadFile
from fastapi.encoders import jsonable_encoder
from fastapi.responses import JSONResponse, StreamingResponse
from starlette.background import BackgroundTask

from facehull.library.gallery import Gallery
from facehull.media.sources import Item, OpenFile
from facehull.web.jobs import Job, Jobs, Work

AsJob = Annotated[bool, Query(description="Answer 202 at once with a job, whose `result` is the usual answer.")]
AS_JOB: dict[int | str, dict[str, Any]] = {202: {"model": Job, "description": "The job that was started."}}


@dataclass
class Context:
    gallery: Gallery
    folder: Path | None
    jobs: Jobs = field(init=False)
    index_job: Job | None = None
    starting_index: threading.Lock = field(default_factory=threading.Lock)

    def __post_init__(self) -> None:
        self.jobs = Jobs(lambda: self.gallery.info().erasure)

    def run(self, work: Work, as_job: bool, resources: ExitStack) -> Any:
        if as_job:
            return JSONResponse(jsonable_encoder(self.jobs.start(work, resources)), 202)
        with resources:
            return work(lambda *_: None)


async def _context(request: Request) -> Context:
    return request.app.state.context


Shared = Annotated[Context, Depends(_context)]


def items_from(uploads: list[UploadFile]) -> tuple[list[Item], ExitStack]:
    """Large uploads stay in the nameless temporary files that they arrived in, kept open until the stack is closed."""
    items, resources = [], ExitStack()
    for upload in uploads:
        label = (upload.filename or "upload").encode(errors="replace").decode()[-255:]
        if (upload.size or 0) <= 2**20:
            items.append(Item(label, upload.file.read()))
        else:
            items.append(Item(label, OpenFile(resources.enter_context(os.fdopen(os.dup(upload.file.fileno()), "rb")))))
    return items, resources


def jpeg(content: bytes) -> Response:
    return Response(content, media_type="image/jpeg")


JPEG: dict[str, Any] = {"response_class": Response, "responses": {200: {"content": {"image/jpeg": {}}}}}


def download(path: Path, headers: dict[str, str] | None = None) -> Response:
    """It is sent from a nameless copy, so nothing stays on disk if the client goes away."""
    file = tempfile.TemporaryFile()  # noqa: SIM115
    with path.open("rb") as source:
        shutil.copyfileobj(source, file)
    headers = {"Content-Length": str(file.tell()), **(headers or {})}
    file.seek(0)
    chunks = iter(partial(file.read, 2**20), b"")
    return StreamingResponse(chunks, 200, headers, mimetypes.guess_type(path)[0], BackgroundTask(file.close))
