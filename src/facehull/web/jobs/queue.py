"""Long work in the background, with progress and cancelling. A job is the server's: no page has to stay for it."""

import logging
import secrets
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import Any, Literal

from starlette.exceptions import HTTPException

from facehull.errors import FacehullError
from facehull.options import Progress
from facehull.web.wording import said_on_the_web

MOST_WAITING, MOST_KEPT = 16, 32
_AT_ONCE = 4
_WITHHELD = "someone was erased since this began, so its result was dropped; what it saved is kept"
Work = Callable[[Progress], Any]
Kind = Literal["index", "identify", "add", "search", "download"]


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
    kind: Kind | None = None
    """The pages show the jobs that have one."""
    title: str | None = None


@dataclass
class _Entry:
    job: Job
    begun_after: int
    resources: ExitStack
    held: Any
    is_cancelled: bool = False

    def release(self) -> None:
        self.held = None
        self.resources.close()


class Jobs:
    """`erasure` changes when any program erases someone. A result from before that may name them, and is withheld."""

    def __init__(self, erasure: Callable[[], int]) -> None:
        self._erasure = erasure
        self._entries: dict[str, _Entry] = {}
        self._lock = threading.Lock()
        self._pool = ThreadPoolExecutor(_AT_ONCE)

    def start(self, work: Work, resources: ExitStack | None = None, job: Job | None = None, *, held: Any = None) -> Job:
        """`resources` are closed when the work is over or, if something is `held`, when the job is dismissed."""
        entry = _Entry(job or Job(), self._erasure(), resources or ExitStack(), held)
        with self._lock:
            finished = [each for each in self._entries.values() if each.job.state != "running"]
            if len(self._entries) - len(finished) >= MOST_WAITING:
                entry.release()
                raise HTTPException(429, f"{MOST_WAITING} jobs are running or waiting; try again when one has finished")
            for old in finished[:-MOST_KEPT]:
                self._entries.pop(old.job.id).release()
            self._entries[entry.job.id] = entry
        self._pool.submit(self._run, entry, work)
        return entry.job

    def find(self, job_id: str) -> Job | None:
        entry = self._entries.get(job_id)
        return self._checked(entry, self._erasure()).job if entry else None

    def get(self, job_id: str) -> Job:
        if (job := self.find(job_id)) is None:
            raise HTTPException(404, "there is no such job")
        return job

    def held_by(self, job_id: str, kind: type) -> Any:
        entry = self._entries.get(job_id)
        if entry is None or not isinstance(held := self._checked(entry, self._erasure()).held, kind):
            raise HTTPException(404, "these files have been cleared")
        return held

    def shown(self) -> list[Job]:
        erasure = self._erasure()
        jobs = [self._checked(entry, erasure).job for entry in list(self._entries.values())]
        return [job for job in jobs if job.kind and job.error != _WITHHELD]

    def cancel(self, job_id: str) -> Job:
        job = self.get(job_id)
        if job.state == "running" and (entry := self._entries.get(job_id)):
            entry.is_cancelled = True
        return job

    def dismiss(self, job_id: str) -> None:
        """One that is running is cancelled first."""
        if self.find(job_id):
            job = self.cancel(job_id)
            with self._lock:
                if (entry := self._entries.pop(job_id, None)) and job.state != "running":
                    entry.release()

    def close(self) -> None:
        for job_id in list(self._entries):
            self.dismiss(job_id)
        self._pool.shutdown()

    def _checked(self, entry: _Entry, erasure: int) -> _Entry:
        """Files to identify or to search by are named afresh each time, and can stay."""
        job = entry.job
        if job.state in ("done", "failed") and entry.begun_after != erasure and job.kind not in ("identify", "search"):
            job.state, job.result, job.error, job.title = "failed", None, _WITHHELD, None
            entry.release()
        return entry

    def _run(self, entry: _Entry, work: Work) -> None:
        job = entry.job

        def report(activity: str, done: float, total: float) -> None:
            if entry.is_cancelled:
                raise _CancelledError
            job.activity, job.progress = activity, done / total if total else 0.0

        state: Literal["done", "failed", "cancelled"] = "done"
        try:
            report("Starting", 0, 1)
            job.result, job.progress = work(report), 1.0
        except _CancelledError:
            state = "cancelled"
        except Exception as error:  # Nobody is there to catch it, and the page is waiting for an answer.
            if not isinstance(error, FacehullError):
                logging.getLogger(__name__).exception("a job failed")
            job.error, state = said_on_the_web(error), "failed"
        with self._lock:
            if state != "done" or entry.held is None or job.id not in self._entries:
                entry.release()
            job.state = state
