"""A second process for long work on the library. In the server's own, it would keep every click waiting for Python."""

import os
import pickle
import subprocess
import sys
import threading
import time
import warnings
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from queue import SimpleQueue
from typing import Any, TypeVar

from facehull.errors import FacehullError, cause_of
from facehull.library.browsing import Browser
from facehull.library.session import Session
from facehull.options import Progress
from facehull.store.database import Database

Given = TypeVar("Given")
Result = TypeVar("Result")
_REPORT_EVERY = 0.1
_NICENESS = 10


class Worker:
    """It does one call at a time, and may be stopped at any moment: what it has saved is whole."""

    def __init__(self, session: Session) -> None:
        self._opening = session.database.path.absolute(), replace(session.options, progress=None)
        self._process: subprocess.Popen[bytes] | None = None

    def call(self, work: Callable[[Browser, Given, Progress], Result], given: Given, progress: Progress) -> Result:
        if self._process is None or self._process.poll() is not None:
            command = [sys.executable, "-P", "-m", __name__]
            # In a session of its own, Ctrl+C reaches the server alone.
            self._process = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True
            )
        requests, replies = self._process.stdin, self._process.stdout
        assert requests and replies
        try:
            requests.write(pickle.dumps((self._opening, work, given)))
            requests.flush()
            while (reply := pickle.load(replies))[0] == "progress":
                progress(*reply[1])
        except (EOFError, OSError, pickle.UnpicklingError) as error:
            progress("Stopping", 0, 1)
            raise FacehullError("the work ended unexpectedly, perhaps for lack of memory; try again") from error
        if reply[0] == "failed":
            raise reply[1]
        return reply[1]

    def stop(self) -> None:
        if process := self._process:
            process.kill()
            process.wait()


def _serve() -> None:
    replies, lock = os.fdopen(os.dup(sys.stdout.fileno()), "wb"), threading.Lock()
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    requests: SimpleQueue[Any] = SimpleQueue()
    browser, reported = None, 0.0

    def listen() -> None:
        with suppress(EOFError):
            while True:
                requests.put(pickle.load(sys.stdin.buffer))
        os._exit(0)  # The server has gone.

    def reply(*message: object) -> None:
        with lock, suppress(OSError):
            replies.write(pickle.dumps(message))
            replies.flush()

    def progress(*report: object) -> None:
        nonlocal reported
        if time.monotonic() - reported > _REPORT_EVERY:
            reported = time.monotonic()
            reply("progress", report)

    threading.Thread(target=listen, daemon=True).start()
    while True:
        (path, options), work, given = requests.get()
        try:
            browser = browser or Browser(Session(Database(path), options))
            reply("done", work(browser, given, progress))
        except Exception as error:  # The server is waiting for an answer, whatever went wrong.
            reply("failed", error if isinstance(error, FacehullError) else RuntimeError(cause_of(error)))


if __name__ == "__main__":
    warnings.simplefilter("ignore")  # The server has given them.
    if hasattr(os, "nice"):
        os.nice(_NICENESS)
    _serve()
