"""What the routes share: the gallery, the jobs, and the work that goes on behind the pages."""

import threading
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from fastapi import Depends, Query, Request
from fastapi.encoders import jsonable_encoder
from fastapi.responses import JSONResponse

from facehull.library.browsing import Browser
from facehull.library.gallery import Gallery
from facehull.names import storable
from facehull.options import Progress
from facehull.results import Indexed, Problem
from facehull.web.jobs import Job, Jobs, Work
from facehull.web.thinker import Thinker
from facehull.web.wording import said_on_the_web
from facehull.web.worker import Worker

AsJob = Annotated[bool, Query(description="Answer 202 at once with a job, whose `result` is the usual answer.")]
AS_JOB: dict[int | str, dict[str, Any]] = {202: {"model": Job, "description": "The job that was started."}}


class Context:
    def __init__(self, gallery: Gallery, folder: Path | None, media_key: str, max_upload: int) -> None:
        self.gallery, self.folder, self.media_key, self.max_upload = gallery, folder, media_key, max_upload
        self.browser = gallery.browser()
        self.jobs, self.thinker = Jobs(lambda: gallery.info().erasure), Thinker(self.browser)
        self.index_job: Job | None = None
        self._starting_index = threading.Lock()

    def start(self) -> None:
        standing = self.browser.standing()
        self.thinker.follow(standing)
        self.jobs.start(lambda _: self.browser.warm_up())
        if self.folder or standing.has_folders:
            self.index()

    def close(self) -> None:
        self.thinker.close()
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
        worker, resources = Worker(self.browser.session), ExitStack()
        resources.callback(worker.stop)

        def work(progress: Progress) -> Indexed:
            done = worker.call(Browser.index, self.folder, progress)
            return replace(done, unreadable=self.problems(done.unreadable), unread_tags=self.problems(done.unread_tags))

        with self._starting_index:
            if self.index_job is None or not self.is_indexing:
                self.index_job = self.jobs.start(work, resources, Job(kind="index"), interrupt=worker.stop)
            return self.index_job

    def problems(self, problems: Iterable[Problem]) -> tuple[Problem, ...]:
        return tuple(Problem(self.below(each.source), said_on_the_web(each.cause)) for each in problems)

    def below(self, source: str) -> str:
        """A path within the folder that was named at start-up, if it lies there."""
        path = Path(source)
        inside = self.folder and path.is_relative_to(self.folder)
        return storable(path.relative_to(self.folder or "").as_posix() if inside else source)


async def _context(request: Request) -> Context:
    return request.app.state.context


Shared = Annotated[Context, Depends(_context)]
