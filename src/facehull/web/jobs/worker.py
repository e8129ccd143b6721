"""A second process for long work on the library. In the server's own, it would keep every click waiting for Python."""

import multiprocessing
import os
import signal
import threading
import time
import warnings
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, wait
from multiprocessing.connection import Connection
from typing import TypeVar

from facehull.errors import FacehullError
from facehull.options import Progress

Result = TypeVar("Result")
_REPORT_EVERY = 0.1
_NICENESS = 10


class Worker:
    """It does one call at a time, and may be stopped at any moment: what it has saved is whole."""

    def __init__(self) -> None:
        os.environ["PYTHONSAFEPATH"] = "1"  # A script among the user's photos must not be imported.
        self._start()

    def call(self, work: Callable[[Progress], Result], progress: Progress) -> Result:
        try:
            future, report = self._pool.submit(_run, work), ("Starting", 0, 1)
            while not wait([future], _REPORT_EVERY).done:
                while self._pipe.poll():
                    report = self._pipe.recv()
                progress(*report)  # It may cancel the work, however long that has been silent.
            return future.result()
        except BrokenExecutor as error:
            self._start()
            raise FacehullError("the work ended unexpectedly, perhaps for lack of memory; try again") from error

    def stop(self) -> None:
        self._pipe.send("stop")
        self._pool.shutdown()

    def _start(self) -> None:
        self._pipe, theirs = multiprocessing.Pipe()
        self._pool = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _prepare, (theirs,))


class _Reporter:
    pipe: Connection
    reported = 0.0

    def __call__(self, *report: object) -> None:
        if time.monotonic() - self.reported > _REPORT_EVERY:
            self.reported = time.monotonic()
            self.pipe.send(report)


def _prepare(pipe: Connection) -> None:
    _Reporter.pipe = pipe
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the server.
    warnings.simplefilter("ignore")  # It has given them.
    if hasattr(os, "nice"):
        os.nice(_NICENESS)
    threading.Thread(target=_exit_with_the_server, args=(pipe,), daemon=True).start()


def _exit_with_the_server(pipe: Connection) -> None:
    pipe.poll(None)
    os._exit(0)


def _run(work: Callable[[Progress], Result]) -> Result:
    return work(_Reporter())
