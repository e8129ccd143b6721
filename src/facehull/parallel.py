"""Threads for work that releases the GIL: decoding, the networks and the Numba kernels."""

import os
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from itertools import islice
from typing import Any, TypeVar

from facehull.errors import UsageError

Item = TypeVar("Item")
Result = TypeVar("Result")

MAX_JOBS = 256
_worker = threading.local()


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def resolve_jobs(jobs: int | None) -> int:
    """The number of threads to use: as asked, else every core, or one inside a worker that has siblings."""
    if jobs is None:
        return 1 if getattr(_worker, "busy", False) else core_count()
    if not 1 <= jobs <= MAX_JOBS:
        raise UsageError(f"jobs must be from 1 to {MAX_JOBS}, not {jobs}")
    return jobs


def ordered_map(
    work: Callable[[Item], Result], items: Iterable[Item], jobs: int | None = None, ahead: int = 8
) -> Generator[Result, None, None]:
    """`map` on threads, reading only `ahead` items a thread in advance, so that memory does not grow with the input."""
    threads = resolve_jobs(jobs)
    if threads == 1:
        yield from map(work, items)
        return
    pool = ThreadPoolExecutor(threads, initializer=lambda: setattr(_worker, "busy", True))
    pending: deque[Future[Result]] = deque()
    try:
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) > ahead * threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def prefetched(items: Iterator[Item], jobs: int | None, ahead: Callable[[Item], int]) -> Iterator[Iterator[Item]]:
    """They are made on a thread of their own, so that making them does not wait for their use.

    `ahead` says how many to make in advance, if they are like the last one.
    """
    if resolve_jobs(jobs) == 1:
        yield items
        return
    pool, end = ThreadPoolExecutor(1), object()
    pending: deque[Future[Any]] = deque([pool.submit(next, items, end)])

    def take() -> Any:
        if (item := pending.popleft().result()) is not end:
            pending.extend([pool.submit(next, items, end) for _ in range(ahead(item) - len(pending))])
        return item

    try:
        yield iter(take, end)
    finally:
        pool.shutdown(cancel_futures=True)


def batched(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    rest = iter(items)
    return iter(lambda: list(islice(rest, size)), [])


class _SingleThreadedBlas:
    """A context in which BLAS keeps to its caller's thread. The setting is global, so users of it are counted."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._users = 0
        self._limits: Any = None

    def __enter__(self) -> None:
        from threadpoolctl import threadpool_limits

        with self._lock:
            if not self._users:
                self._limits = threadpool_limits(1, "blas")
            self._users += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._limits.restore_original_limits()


single_threaded_blas = _SingleThreadedBlas()
