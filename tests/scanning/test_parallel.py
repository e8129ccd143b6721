import itertools
import threading

import pytest

from facehull.parallel import prefetched


@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.parametrize("count", [0, 1, 4, 50])
def test_prefetching_keeps_every_item_in_order(jobs, count):
    with prefetched(iter(range(count)), jobs, lambda _: 4) as ready:
        assert list(ready) == list(range(count))


def test_prefetching_raises_a_failure_after_what_came_before_it():
    got = []
    with (
        pytest.raises(ZeroDivisionError),
        prefetched((6 // number for number in (3, 2, 0, 1)), 2, lambda _: 4) as ready,
    ):
        got.extend(ready)
    assert got == [2, 3]


def test_prefetching_stays_near_its_reader_and_ends_with_it():
    source, threads = itertools.count(), threading.active_count()
    with prefetched(source, 2, lambda _: 3) as ready:
        assert next(ready) == 0
    assert next(source) <= 4 and threading.active_count() <= threads


def test_one_job_means_one_thread():
    with prefetched((threading.current_thread() for _ in range(1)), 1, lambda _: 4) as ready:
        assert list(ready) == [threading.current_thread()]
