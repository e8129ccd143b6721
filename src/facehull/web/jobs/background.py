"""Doing the work that is due, and making Review's questions, behind the pages after each change to the library."""

import logging
import threading
import time
from functools import partial

from facehull.errors import FacehullError
from facehull.library.gallery import Gallery
from facehull.results import Info, Question
from facehull.web.jobs.worker import Worker

_PAUSE_WHILE_INDEXING = 10.0


class Background:
    def __init__(self, gallery: Gallery) -> None:
        self.questions: list[Question] = []
        self.skipped: set[str] = set()
        self._gallery, self._worker = gallery, Worker()
        self._done_for: Info | None = None
        self._done_at, self._took, self._is_closed = 0.0, 0.0, False
        self._idle, self._lock = threading.Event(), threading.Lock()
        self._idle.set()

    def follow(self, now: Info, *, indexing: bool = False) -> bool:
        """Start if the library has changed. Gives whether the questions are up to date with the decisions."""
        with self._lock:
            knows_decisions = self._done_for is not None and self._done_for.decision == now.decision
            may_pause = indexing and knows_decisions and time.monotonic() - self._done_at < _PAUSE_WHILE_INDEXING
            if self._idle.is_set() and self._done_for != now and not (may_pause or self._is_closed):
                self._idle.clear()
                threading.Thread(target=self._catch_up, args=(now,), daemon=True).start()
            return knows_decisions and (indexing or self._idle.is_set())

    def wait(self, seconds: float) -> bool:
        """Not at all, if the last run took much longer."""
        return self._idle.wait(seconds if self._took < 4 * seconds else 0)

    def skip(self, key: str | None) -> None:
        """None asks all the skipped ones again."""
        self.skipped = set() if key is None else self.skipped | {key}
        if key is None or all(question.key in self.skipped for question in self.questions):
            self._done_for = None

    def close(self) -> None:
        self._is_closed = True
        self._worker.stop()

    def _catch_up(self, now: Info) -> None:
        began = time.monotonic()
        try:
            work = partial(Gallery.catch_up, self._gallery, self.skipped)
            now, self.questions = self._worker.call(work, lambda *_: None)
        except Exception as error:  # The pages go on without questions, and the next change brings another try.
            if not (isinstance(error, FacehullError) or self._is_closed):
                logging.getLogger(__name__).exception("the questions could not be made")
        finally:
            self._done_for, self._done_at = now, time.monotonic()
            self._took = self._done_at - began
            self._idle.set()
