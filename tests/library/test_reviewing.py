"""Review's questions, and the lists that the pages show."""

import json
import random
import shutil

import pytest
from made_up import seen, write_photo

from benchmarks import review
from facehull import Gallery, UsageError
from facehull.library.intake import indexing
from facehull.store.query import Query


def test_the_largest_group_is_asked_about_first_and_no_question_twice(library):
    assert [(each.kind, each.groups, each.size) for each in library.questions()] == [
        ("who", (1,), 7),
        ("who", (2,), 6),
        ("who", (3,), 4),
    ]
    with pytest.raises(UsageError, match="answer it with a name"):
        library.answer(library.questions()[0], True)
    library.name("Ada", groups=1)
    library.hide(groups=3)
    assert [each.groups for each in library.questions()] == [(2,)]


@pytest.mark.parametrize(("yes", "names"), [(True, 1), (False, 2)])
def test_one_person_under_two_names_is_asked_about_once(library, yes, names):
    faces = seen(library)
    library.name("Ada", faces=[faces[f"a{n}"].face.id for n in range(3)])
    library.name("Adah", faces=[faces[f"a{n}"].face.id for n in (3, 4)])
    (question,) = (each for each in library.questions() if each.kind == "same")
    assert {question.name, question.other_name} == {"Ada", "Adah"}
    library.answer(question, yes)
    assert len(library.people()) == names
    assert "same" not in [each.kind for each in library.questions()]


def test_faces_are_moved_to_a_group_and_rejections_are_taken_back(library):
    face = seen(library)["a0"].face.id
    library.reject(1, faces=face)
    assert seen(library)["a0"].group != 1
    library.restore(face)
    assert seen(library)["a0"].group == 1
    library.move(face, into=3)
    assert (seen(library)["a0"].group, seen(library)["a0"].name) == (3, None)
    library.undo()
    assert seen(library)["a0"].group == 1


@pytest.mark.parametrize("seed", range(5))
def test_the_pages_list_what_the_gallery_answers(library, photos, seed):
    shutil.copy(photos / "both.png", photos / "copy.png")
    library.index(photos)
    chance, numbers = random.Random(seed), [each.face.id for each in seen(library).values()]
    library.name("Ada", groups=1)
    library.hide(faces=chance.sample(numbers, 2))
    library.reject("Ada", faces=chance.sample(numbers, 3))
    library.name("Bob", faces=chance.sample(numbers, 2))
    library.groups()
    faces = [library.face(number) for number in numbers]

    def listed(tiles):
        return sorted(face for _, own, *_ in json.loads(tiles) for face in own)

    for number, _, _, size in library.everyone():
        theirs = sorted(each.face.id for each in faces if each.group == number)
        assert (listed(library.tiles(Query((number,)))), size) == (theirs, len(theirs))
    hidden = sorted(each.face.id for each in faces if each.label == "hidden")
    assert listed(library.tiles(Query(pile="hidden"))) == hidden
    loose = sorted(each.face.id for each in faces if each.group is None and each.face.id not in hidden)
    assert listed(library.tiles(Query(pile="ungrouped", with_hidden=False))) == loose
    found = [face.face.id for file in library.find("Ada", without=["Bob"]) for face in file.appearances]
    assert listed(library.tiles(Query(("ada",), without=("bob",)), by_file=True)) == sorted(found)


def test_groups_appear_while_the_pages_index_and_end_as_without_them(searched, tmp_path, monkeypatch):
    for number in range(60):
        write_photo(tmp_path / f"photos/{number:02}.png", f"{'abc'[number % 3]}{number}")
    monkeypatch.setattr(indexing, "_FILES_A_ROUND", 12)
    monkeypatch.setattr(indexing, "_SAVE_EVERY", 0)
    with Gallery(tmp_path / "g.db") as gallery:
        sizes = []
        gallery.index_in_stages(tmp_path / "photos", lambda *_: sizes.append(sum(row[3] for row in gallery.everyone())))
        assert any(0 < size < 60 for size in sizes)
        assert gallery.everyone() == [(number, None, False, 20) for number in (1, 2, 3)]


def test_150_answers_name_nine_in_ten_faces_of_family_albums(models, data, tmp_path):
    with Gallery(tmp_path / "g.db") as gallery:
        gallery.index(data / "fgnet")
        reached, _, _, wrong = review.review(gallery, 0.9)
    assert reached and wrong < 0.01
