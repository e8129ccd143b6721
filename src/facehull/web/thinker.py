"""Working out the guesses and Review's questions behind the pages, after each change to the library."""

import logging
import threading
import time

from facehull.errors import FacehullError
from facehull.library.browsing import Browser, Standing
from facehull.results import Question
from facehull.web.worker import Worker

_PAUSE_WHILE_INDEXING = 10.0


class Thinker:
    def __init__(self, browser: Browser) -> None:
        self.questions: list[Question] | None = None
        self.skipped: set[str] = set()
        self._browser, self._worker = browser, Worker(browser.session)
        self._thought: Standing | None = None
        self._thought_at, self._took, self._is_closed = 0.0, 0.0, False
        self._idle, self._lock = threading.Event(), threading.Lock()
        self._idle.set()

    def follow(self, standing: Standing, *, indexing: bool = False) -> bool:
        """Start thinking if the library has changed. Gives whether the questions are up to date with the decisions."""
        with self._lock:
            thought = self._thought
            knows_decisions = thought is not None and thought.decision == standing.decision
            may_pause = indexing and knows_decisions and time.monotonic() - self._thought_at < _PAUSE_WHILE_INDEXING
            if self._idle.is_set() and thought != standing and not (may_pause or self._is_closed):
                self._idle.clear()
                threading.Thread(target=self._think, args=(standing,), daemon=True).start()
            return knows_decisions and (indexing or self._idle.is_set())

    def wait(self, seconds: float) -> bool:
        """Not at all, if the last thinking took much longer."""
        return self._idle.wait(seconds if self._took < 4 * seconds else 0)

    def skip(self, key: str | None) -> None:
        """None asks all the skipped ones again."""
        self.skipped = set() if key is None else self.skipped | {key}
        if key is None or all(question.key in self.skipped for question in self.questions or ()):
            self._thought = None

    def close(self) -> None:
        self._is_closed = True
        self._worker.stop()

    def _think(self, standing: Standing) -> None:
        began = time.monotonic()
        try:
            standing, self.questions = self._worker.call(Browser.think, self.skipped, lambda *_: None)
        except Exception as error:  # The pages go on without questions, and the next change brings another try.
            self.questions = self.questions or []
            if not isinstance(error, FacehullError):
                logging.getLogger(__name__).exception("the questions could not be made")
        finally:
            self._thought, self._thought_at = standing, time.monotonic()
            self._took = self._thought_at - began
            self._idle.set()
