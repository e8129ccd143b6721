"""What the routes share: the gallery, the jobs, and the work that goes on behind the pages."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from fastapi import Depends, Query, Request
from fastapi.encoders import jsonable_encoder
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from facehull.errors import FacehullError
from facehull.library.gallery import Changes, Gallery
from facehull.options import Progress
from facehull.results import Indexed
from facehull.web.jobs.background import Background
from facehull.web.jobs.queue import Job, Jobs, Work
from facehull.web.jobs.worker import Worker
from facehull.web.wording import said

_LAST_TICK = 2.0

AsJob = Annotated[bool, Query(description="Answer 202 at once with a job, whose `result` is the usual answer.")]
AS_JOB: dict[int | str, dict[str, Any]] = {202: {"model": Job, "description": "The job that was started."}}


class Context:
    def __init__(self, gallery: Gallery, folder: Path | None, media_key: str, max_upload: int) -> None:
        self.gallery, self.folder, self.media_key, self.max_upload = gallery, folder, media_key, max_upload
        self.jobs = Jobs(lambda: gallery.info().erasure)
        self.background = Background(gallery)
        self.index_job: Job | None = None
        self._watching: threading.Thread | None = None
        self._starting_index, self._closing = threading.Lock(), threading.Event()

    def start(self, *, watch: bool) -> None:
        watcher = self.gallery.watcher(self.folder)
        now = self.gallery.info()
        self.background.follow(now)
        self.jobs.start(lambda _: self.gallery.warm_up())
        if self.folder or now.has_folders:
            self.index()
        if watch:
            self._watching = threading.Thread(target=self._follow, args=(watcher.changes(self._closing),), daemon=True)
            self._watching.start()

    def close(self) -> None:
        self._closing.set()
        if self._watching:
            self._watching.join(_LAST_TICK)
        self.background.close()
        self.jobs.close()
        self.gallery.info()  # The last connection to close folds in the log that a stopped worker has left.

    def run(self, work: Work, as_job: bool, resources: ExitStack) -> Any:
        if as_job:
            return JSONResponse(jsonable_encoder(self.jobs.start(work, resources)), 202)
        with resources:
            return work(lambda *_: None)

    @property
    def is_indexing(self) -> bool:
        return self.index_job is not None and self.index_job.state == "running"

    def index(self) -> Job:
        """The run that is going on, or else a new one."""
        with self._starting_index:
            return self.index_job if self.index_job and self.is_indexing else self._start_index(self.folder)

    def _follow(self, noticed: Iterator[Changes]) -> None:
        for changes in noticed:
            while not self._closing.wait(0.1):
                with self._starting_index, suppress(HTTPException, FacehullError):  # There are too many jobs for now.
                    if not self.is_indexing:
                        self._start_index(changes)
                        break

    def _start_index(self, what: Path | Changes | None) -> Job:
        worker, resources = Worker(), ExitStack()
        resources.callback(worker.stop)
        self.index_job = self.jobs.start(partial(self._index, worker, what), resources, Job(kind="index"))
        return self.index_job

    def _index(self, worker: Worker, what: Path | Changes | None, progress: Progress) -> Indexed:
        done = worker.call(partial(Gallery.index_in_stages, self.gallery, what), progress)
        problems = {kind: said(getattr(done, kind)) for kind in ("unreadable", "unread_tags", "lost_boxes")}
        return replace(done, **problems)  # type: ignore[arg-type]


async def _context(request: Request) -> Context:
    return request.app.state.context


Shared = Annotated[Context, Depends(_context)]
