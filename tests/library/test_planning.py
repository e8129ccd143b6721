"""The plan of an index, from facts alone."""

from facehull.library.intake.planning import Found, Place, plan
from facehull.store.files import Location

GONE, OVERWRITTEN = Place(True, False), Place(False, True)


def held(file):
    return Location("old stamp", file, "faces", None)


def test_the_first_path_of_a_file_that_has_left_is_a_move_and_the_next_a_copy():
    found = [Found(path, "stamp", None, b"x", 1) for path in (b"a", b"b")]
    steps = plan(found, {1: {b"old": GONE}}, (), {}).steps
    assert [(step.outcome, step.left) for step in steps] == [("moved", b"old"), ("copied", None)]


def test_two_files_that_swap_places_have_moved_and_a_touched_one_has_not():
    found = [Found(b"a", "", held(1), b"y", 2), Found(b"b", "", held(2), b"x", 1)]
    found += [Found(b"copy", "", None, b"z", 3), Found(b"c", "", held(3), b"z", 3)]
    places = {1: {b"a": OVERWRITTEN}, 2: {b"b": OVERWRITTEN}, 3: {b"c": OVERWRITTEN}}
    assert [step.outcome for step in plan(found, places, (), {}).steps] == ["moved", "moved", "copied", "unchanged"]


def test_content_is_searched_once_and_an_edit_waits_with_all_its_copies():
    found = [Found(path, "", None, digest, None, True) for path, digest in ((b"a", b"x"), (b"b", b"x"), (b"c", b"y"))]
    first = plan([*found, Found(b"d", "", held(7), b"y", None, True)], {}, (), {})
    assert [[step.outcome for step in search.steps] for search in first.searches.values()] == [["new", "copied"]]
    second = plan([Found(b"e", "", None, b"y", None, True)], {}, (), first.edited)
    assert not second.searches and second.edited[b"y"].earlier == 7
    assert [step.path for step in second.edited[b"y"].steps] == [b"c", b"d", b"e"]
    assert len(first.edited[b"y"].steps) == 2
