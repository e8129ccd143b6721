"""Decisions on faces, groups and people, and taking them back."""

import shutil

import pytest
from made_up import seen, write_photo

import facehull


def whose(gallery, person):
    return {face.name or face.group for token, face in seen(gallery).items() if token[0] == person}


def test_naming_a_group_confirms_some_faces_and_names_all(library, photos):
    (photos / "a/0.png").rename(photos.parent / "away.png")
    confirmed = library.name("Ada", groups=[1])
    assert (len(confirmed.faces), confirmed.people, whose(library, "a")) == (6, {1: "Ada"}, {"Ada"})
    assert [(person.name, person.faces, person.number) for person in library.people()] == [("Ada", 6, 1)]
    with pytest.raises(facehull.UsageError, match="group 1 is Ada"):
        library.name("Bea", groups=[1])


def test_one_named_face_names_the_rest_and_undo_gives_back_the_group(library):
    before = seen(library)
    library.name("Bea", faces=[before["b0"].id])
    assert whose(library, "b") == {"Bea"} and len(library.faces("Bea")) == 1
    assert library.undo().action == "name"
    assert seen(library) == before and library.people() == []
    with pytest.raises(facehull.UsageError, match="nothing to undo"):
        library.undo()


@pytest.mark.parametrize("how", ["by number", "by file", "split"])
def test_a_rejected_face_no_longer_counts_for_the_person(library, photos, how):
    library.name("Cy", groups=[3])
    face = seen(library)["c0"].id
    assert face in {each.id for each in library.exemplars("Cy")}
    {
        "by number": lambda: library.reject("Cy", faces=[face]),
        "by file": lambda: library.reject("Cy", photos / "c/0.png"),
        "split": lambda: library.split([face]),
    }[how]()
    assert face not in {each.id for each in (*library.exemplars("Cy"), *library.faces("Cy"))}
    assert (seen(library)["c0"].group, seen(library)["c1"].name) == (None, "Cy")
    library.undo()
    assert face in {each.id for each in library.exemplars("Cy")}


def test_a_guess_breeds_no_exemplar(library, photos):
    library.name("Cy", groups=[3])
    before = library.exemplars("Cy")
    for number in range(10, 30):
        write_photo(photos / f"{number}.png", f"c{number}")
    assert library.index().found == {"Cy": 20} and library.exemplars("Cy") == before


def test_two_groups_named_alike_are_one_person(library):
    for group in (1, 3):
        library.name("Ada", groups=[group])
    assert whose(library, "a") == whose(library, "c") == {"Ada"} and library.members(3).number == 1
    library.undo()
    assert whose(library, "c") == {3}


def test_a_group_is_named_as_it_was_listed_even_if_another_has_taken_its_faces(library):
    library.name("Ada", faces=[seen(library)["c0"].id])
    assert 3 not in [group.number for group in library.groups().groups]
    library.name("Cy", groups=[3])
    assert {seen(library)[token].name for token in ("c1", "c2", "c3")} == {"Cy"}


def test_splitting_joining_and_hiding(library, photos):
    before = seen(library)
    new = max(library.split([before["a0"].id, before["a1"].id]).people)
    assert whose(library, "a") == {1, new} and library.members(new).faces == 2
    library.join(new, 1)
    assert whose(library, "a") == {1} and library.members(new).faces == 7
    library.hide(groups=[2], faces=[before["c0"].id])
    write_photo(photos / "new.png", "b7")
    assert library.index().groups == {}
    assert [(group.number, group.faces) for group in library.groups().groups] == [(1, 7), (3, 3)]
    library.unhide(faces=[before["b0"].id, before["c0"].id])
    assert (whose(library, "b"), whose(library, "c")) == ({2}, {3})
    for _ in range(4):
        library.undo()
    assert seen(library).items() >= before.items()


def test_a_person_whose_name_is_taken_off_stays_as_a_group(library, photos, tmp_path):
    library.add("Ada", write_photo(tmp_path / "enrolled.png", "a8"))
    number = library.people()[0].number
    library.unname("Ada")
    write_photo(photos / "new.png", "a7")
    library.index()
    assert whose(library, "a") == {number} and library.people() == [] and not library.has_people()
    library.undo()
    assert whose(library, "a") == {"Ada"}


@pytest.mark.parametrize("direction", [("A", "B"), ("B", "A")])
def test_a_merge_voids_only_the_rejections_between_the_two(library, photos, direction):
    before = seen(library)
    library.name("A", faces=[before["b2"].id])
    library.name("B", faces=[before["b0"].id])
    library.reject("A", photos / "b/1.png")
    library.reject("A", faces=[before["c1"].id])
    library.merge(*direction)
    assert whose(library, "b") == {direction[1]} and seen(library)["c1"].label == "not"
    library.undo()
    assert seen(library)["b1"].label == "not"


def test_a_merge_is_not_undone_into_a_namesake(library):
    library.name("Robert", groups=[1])
    library.name("Bob", groups=[2])
    library.merge("Robert", "Bob")
    library.name("robert", groups=[3])
    with pytest.raises(facehull.UsageError, match="another name"):
        library.unmerge("Robert", "Bob")
    library.unmerge("Robert", "Bob", new_name="Rob")
    assert [whose(library, person) for person in "abc"] == [{"Rob"}, {"Bob"}, {"robert"}]


def test_adding_many_is_one_decision_and_takes_no_face_from_its_person(library, photos, tmp_path):
    library.name("Bea", groups=[2])
    for name in ("a/0.png", "a/1.png", "a/2.png", "b/0.png", "c/0.png"):
        target = tmp_path / "people" / ("Cy" if name[0] == "c" else "Ada")
        target.mkdir(parents=True, exist_ok=True)
        shutil.copy(photos / name, target / name.replace("/", ""))
    library.name("Bea", faces=[seen(library)["b0"].id])
    added = library.add_people(tmp_path / "people")
    assert added.enrolled == {"Ada": 3, "Cy": 1} and [each.cause for each in added.skipped] == ["it shows Bea"]
    assert (seen(library)["b0"].name, seen(library)["b0"].label) == ("Bea", "is")
    library.undo()
    assert [person.name for person in library.people()] == ["Bea"]


def test_wrong_numbers_change_nothing(library):
    before = seen(library)
    for wrong in ({"faces": [before["a0"].id, 999]}, {"groups": [1, 10**30]}, {"faces": [-1]}):
        with pytest.raises(facehull.UnknownPersonError, match="there is no"):
            library.name("Ada", **wrong)
    assert seen(library) == before and library.people() == []
