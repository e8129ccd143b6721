"""What the routes share: the gallery, the jobs, and how uploads become sources."""

import os
import threading
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

from fastapi import Depends, Query, Request, Response, UploadFile
from fastapi.encoders import jsonable_encoder
from fastapi.responses import JSONResponse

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
