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

from facehull.gallery.gallery import Gallery
from facehull.media.sources import Item, OpenFile
from facehull.tasks.group import Collection
from facehull.web.jobs import Job, Jobs, Work

AsJob = Annotated[bool, Query(description="Answer 202 at once with a job, whose `result` is the usual answer.")]
AS_JOB: dict[int | str, dict[str, Any]] = {202: {"model": Job, "description": "The job that was started."}}


@dataclass
class Context:
    gallery: Gallery
    folder: Path | None
    jobs: Jobs = field(default_factory=Jobs)
    collection: Collection | None = None
    version: int = 0
    """Counts the changes to the groups, whose numbers hold only for one version."""
    sorting: threading.RLock = field(default_factory=threading.RLock)
    scan_job: Job | None = None

    def run(self, work: Work, as_job: bool, resources: ExitStack) -> Any:
        if as_job:
            return JSONResponse(jsonable_encoder(self.jobs.start(work, resources)), 202)
        with resources:
            return work(lambda *_: None)

    def people_changed(self, *, removed: bool = False) -> None:
        with self.sorting:
            self.version += 1
            if removed:
                self.collection = None
                self.jobs.forget_results()
            elif self.collection is not None:
                self.collection.forget_names()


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
