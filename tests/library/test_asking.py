"""Asking stores nothing that depends on the question, and the work that is due has one list."""

import sqlite3
from contextlib import closing

import pytest
from made_up import seen, write_photo

from facehull import Gallery


def contents(path):
    with closing(sqlite3.connect(path)) as connection:
        return list(connection.iterdump())


@pytest.fixture
def named(library):
    library.name("Ada", groups=1)
    library.groups()
    return library


@pytest.mark.parametrize("read_only", [False, True])
def test_a_calls_own_rate_is_answered_and_changes_nothing(named, photos, read_only):
    before = contents(named.path)
    named.path.chmod(0o400 if read_only else 0o600)
    with Gallery(named.path, stranger_rate=1) as forced:
        assert len(forced.find("Ada")) == 17 and forced.face(seen(named)["c0"].id).name == "Ada"
        assert len(named.find("Ada")) == 7 == len(forced.as_it_stands().find("Ada"))
        assert (forced.stranger_rate, forced.info().stranger_rate) == (1, 0.01)
    assert contents(named.path) == before


def test_such_answers_follow_later_decisions(named):
    with Gallery(named.path, stranger_rate=1) as forced:
        assert len(forced.find("Ada")) == 17
        named.name("Cy", groups=3)
        assert len(forced.find("Cy")) >= 4 and len(forced.find("Ada")) <= 13


@pytest.mark.parametrize("own", [{"stranger_rate": 1}, {"method": "vote"}])
def test_indexing_stores_the_guesses_of_the_librarys_own_judge(named, photos, own):
    write_photo(photos / "new.png", "e0")
    with Gallery(named.path, **own) as other:
        assert other.index().found == {}
        other.find("Ada", photos)
    assert seen(named.as_it_stands())["e0"].name is None and named.info().method == "hull"


def test_rebuild_stores_a_rate_for_everyone(named):
    named.rebuild(stranger_rate=1)
    with Gallery(named.path) as later:
        assert later.stranger_rate == later.info().stranger_rate == 1 and len(later.find("Ada")) == 17
        later.rebuild(method="vote")
        assert later.info().stranger_rate == 1


def test_a_dry_run_counts_the_work_that_is_due_and_leaves_it(library):
    library.name("Ada", faces=seen(library)["a0"].id)
    before = contents(library.path)
    assert library.remove("Ada", dry_run=True) == 7
    assert contents(library.path) == before
    assert library.remove("Ada") == 7


def test_a_question_does_all_that_is_due_and_the_next_has_nothing_to_write(library):
    def due():
        return [line for line in contents(library.path) if line.startswith('INSERT INTO "due"')]

    library.name("Ada", faces=seen(library)["a0"].id)
    assert due() and len(library.as_it_stands().find("Ada")) == 1
    assert len(library.find("Ada")) == 7 and not due()
    version = library.info().version
    library.questions(), library.groups(), library.index()
    assert library.info().version == version
