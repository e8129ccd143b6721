"""Long work in the background, with progress and cancelling."""

import logging
import secrets
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import Any, Literal

from starlette.exceptions import HTTPException

from facehull.errors import FacehullError, cause_of
from facehull.options import Progress

MOST_WAITING, MOST_KEPT = 16, 32
_WITHHELD = "someone was erased since this began, so its result was dropped; what it saved is kept"
Work = Callable[[Progress], Any]


class _CancelledError(Exception):
    pass


@dataclass
class Job:
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    state: Literal["running", "done", "failed", "cancelled"] = "running"
    activity: str = "Waiting"
    progress: float = 0.0
    result: Any = None
    error: str | None = None


class Jobs:
    """`erasure` changes when any program erases someone. A result from before that may name them, and is withheld."""

    def __init__(self, erasure: Callable[[], int]) -> None:
        self._erasure = erasure
        self._jobs: dict[str, Job] = {}
        self._begun_after: dict[str, int] = {}
        self._cancelled: set[str] = set()
        self._lock = threading.Lock()
        self._pool = ThreadPoolExecutor(3)

    def start(self, work: Work, resources: ExitStack | None = None) -> Job:
        """`resources` are closed when the work is over, however it ends."""
        resources, erasure = resources or ExitStack(), self._erasure()
        with self._lock:
            finished = [job.id for job in self._jobs.values() if job.state != "running"]
            if len(self._jobs) - len(finished) >= MOST_WAITING:
                resources.close()
                raise HTTPException(429, f"{MOST_WAITING} jobs are running or waiting; try again when one has finished")
            for old in finished[:-MOST_KEPT]:
                del self._jobs[old], self._begun_after[old]
            job = Job()
            self._jobs[job.id], self._begun_after[job.id] = job, erasure
        self._pool.submit(self._run, job, work, resources)
        return job

    def find(self, job_id: str) -> Job | None:
        job = self._jobs.get(job_id)
        if job and job.state in ("done", "failed") and self._begun_after.get(job_id) != self._erasure():
            job.state, job.result, job.error = "failed", None, _WITHHELD
        return job

    def get(self, job_id: str) -> Job:
        if (job := self.find(job_id)) is None:
            raise HTTPException(404, "there is no such job")
        return job

    def cancel(self, job_id: str) -> Job:
        job = self.get(job_id)
        if job.state == "running":
            self._cancelled.add(job_id)
        return job

    def close(self) -> None:
        self._cancelled.update(self._jobs)
        self._pool.shutdown()

    def _run(self, job: Job, work: Work, resources: ExitStack) -> None:
        def report(activity: str, done: float, total: float) -> None:
            if job.id in self._cancelled:
                raise _CancelledError
            job.activity, job.progress = activity, done / total if total else 0.0

        try:
            with resources:
                report("Starting", 0, 1)
                job.result = work(report)
            job.progress, job.state = 1.0, "done"
        except _CancelledError:
            job.state = "cancelled"
        except Exception as error:  # Nobody is there to catch it, and the page is waiting for an answer.
            if not isinstance(error, FacehullError):
                logging.getLogger(__name__).exception("a job failed")
            job.error, job.state = cause_of(error), "failed"
        finally:
            self._cancelled.discard(job.id)
