"""Following files as they come, change, move and go."""

import os
import shutil
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import made_up
import pytest
from made_up import seen, write_photo

import facehull
from facehull import Gallery
from facehull.library.intake import indexing
from facehull.scanning.scan import Scan


def numbers(gallery):
    return {token: (face.id, face.group, face.name) for token, face in seen(gallery).items()}


def counts(account):
    kinds = ("new", "changed", "moved", "copied", "gone", "searched")
    return {kind: getattr(account, kind) for kind in kinds if getattr(account, kind)}


def test_the_first_run_finds_groups_and_the_second_reads_nothing(searched, photos, tmp_path, monkeypatch):
    (photos / "notes.txt").write_text("no picture")
    (photos / "broken.jpg").write_text("no picture")
    with Gallery(photos / "g.db") as gallery:
        first = gallery.index(photos)
        assert (first.new, first.passed_over, first.groups, first.loose) == (17, 1, {1: 7, 2: 6, 3: 4}, 1)
        assert [Path(problem.source).name for problem in first.unreadable] == ["broken.jpg"]
        (photos / "broken.jpg").unlink()
        monkeypatch.setattr(indexing, "Arrival", type("Unused", (), {}))
        assert gallery.index() == facehull.Indexed(unchanged=17, passed_over=1)


def test_new_faces_join_people_and_groups_whose_numbers_last(library, photos):
    library.name("Ada", groups=[1])
    before = numbers(library)
    for token in ("a7", "c7", "d1", *(f"e{number}" for number in range(9))):
        write_photo(photos / "later" / f"{token}.png", token)
    account = library.index()
    assert (account.found, account.groups) == ({"Ada": 1}, {4: 9, 3: 1, 5: 1})
    assert numbers(library).items() >= (before | {"d0": (before["d0"][0], 5, None)}).items()
    library.name("Cy", groups=[3])
    assert {token for token, face in seen(library).items() if face.name == "Cy"} == {"c0", "c1", "c2", "c3", "c7"}


def test_a_renamed_folder_is_followed_unread_and_deleted_photos_are_dropped(library, photos, monkeypatch):
    before = numbers(library)
    (photos / "a").rename(photos / "holiday")
    (photos / "holiday/0.png").unlink()
    (photos / "d/0.png").unlink()
    monkeypatch.setattr(indexing, "Arrival", type("Unused", (), {}))
    account = library.index()
    assert (counts(account), account.offline) == ({"moved": 5, "gone": 2}, ())
    assert numbers(library) == {token: each for token, each in before.items() if token not in ("a0", "d0")}
    with pytest.raises(facehull.UnknownPersonError):
        library.picture(before["a0"][0])


@pytest.mark.parametrize("move", [os.rename, lambda old, new: (shutil.copytree(old, new), shutil.rmtree(old))])
def test_a_whole_library_that_moves_is_followed(library, photos, tmp_path, move):
    before = numbers(library)
    move(photos, tmp_path / "elsewhere")
    assert counts(library.index(tmp_path / "elsewhere")) == {"moved": 17}
    assert library.index() == facehull.Indexed(unchanged=17) and numbers(library) == before


def test_swapped_files_of_equal_size_and_time_are_seen(library, photos):
    first, second = photos / "a/0.png", photos / "b/0.png"
    for path in (first, second):
        os.utime(path, ns=(10**18, 10**18))
    assert counts(library.index()) == {} and first.stat().st_size == second.stat().st_size
    before, contents = numbers(library), (first.read_bytes(), second.read_bytes())
    for path, content in zip((second, first), contents, strict=True):
        path.write_bytes(content)
        os.utime(path, ns=(10**18, 10**18))
    assert counts(library.index()) == {"moved": 2} and numbers(library) == before
    assert (seen(library)["a0"].source, seen(library)["b0"].source) == (str(second), str(first))


def test_an_edited_photo_keeps_the_faces_that_are_found_again(library, photos):
    before = seen(library)
    library.name("Bea", faces=[before["b9"].id])
    write_photo(photos / "both.png", "b9", "c9", edit=1)
    shutil.copy(photos / "both.png", photos / "a copy of it.png")
    assert counts(library.index()) == {"changed": 1, "copied": 1, "searched": 1}
    after = seen(library)
    assert (after["b9"].id, after["b9"].label, after["b9"].face.box[0]) == (before["b9"].id, "is", 0)
    assert "a9" not in after and after["c9"].group == 3


def test_an_edited_photo_whose_original_was_kept_has_its_labels_too(library, photos):
    face = seen(library)["a0"].id
    library.hide(faces=[face])
    shutil.copy(photos / "a/0.png", photos / "original.png")
    write_photo(photos / "a/0.png", "a0", edit=1)
    library.index()
    original, edited = (library.group(photos / name).files[0].appearances[0] for name in ("original.png", "a/0.png"))
    assert original.id == face != edited.id and original.label == edited.label == "hidden"


def test_a_named_face_outlives_its_photo_and_a_half_written_file_loses_nothing(library, photos):
    before = seen(library)
    library.name("Dot", faces=[before["d0"].id])
    (photos / "d/0.png").unlink()
    (photos / "a/0.png").write_bytes(b"\x89PNG")
    account = library.index()
    assert (account.gone, len(account.unreadable), library.find("Dot")) == (1, 1, [])
    assert seen(library)["a0"] == before["a0"]
    write_photo(photos / "new.png", "d1")
    assert library.index().found == {"Dot": 1}


@pytest.mark.parametrize("left_empty", [False, True])
def test_a_missing_or_empty_root_is_offline(library, photos, tmp_path, left_empty):
    before, away = numbers(library), photos.resolve()
    away.rename(tmp_path / "unplugged")
    if left_empty:
        away.mkdir()
    account = library.index()
    assert [(each.folder, each.files) for each in account.offline] == [(str(away), 17)]
    assert not (account.gone or account.unreadable) and numbers(library) == before
    assert library.forget_scans(away) == account.offline[0].files
    assert not library.index().offline and "b0" not in seen(library)


@pytest.mark.parametrize("how", ["touch", "rename", "away and back"])
def test_a_face_that_was_thrown_out_stays_out(library, photos, tmp_path, how):
    face = seen(library)["a0"].id
    library.split([face])
    if how == "touch":
        os.utime(photos / "a/0.png", (1, 1))
    elif how == "rename":
        (photos / "a/0.png").rename(photos / "b/renamed.png")
    else:
        (photos / "a/0.png").rename(tmp_path / "away.png")
        library.index()
        assert b"<crop of a0>" not in library.path.read_bytes()
        (tmp_path / "away.png").rename(photos / "back.png")
    library.index()
    assert numbers(library)["a0"] == (face, None, None)
    library.name("Ada", groups=[1])
    assert numbers(library)["a0"] == (face, None, None)


def test_a_hidden_group_is_still_hidden_when_its_files_come_back(library, photos, tmp_path):
    library.hide(groups=[3])
    (photos / "c/keep.txt").write_text("not an empty folder")
    for place in (tmp_path, photos / "c"):
        for path in [*(photos / "c").glob("*.png"), *tmp_path.glob("*.png")]:
            path.rename(place / path.name)
        library.index()
    assert {face.label for token, face in seen(library).items() if token[0] == "c"} == {"hidden"}
    library.undo()
    assert [group.faces for group in library.groups().groups] == [7, 6, 4]


def test_an_interrupted_run_is_resumed(searched, photos, tmp_path):
    def interrupt(activity, done, total):
        if done == 5:
            raise KeyboardInterrupt

    with Gallery(tmp_path / "g.db") as gallery:
        with pytest.raises(KeyboardInterrupt):
            gallery.index(photos, progress=interrupt)
        assert gallery.index() == replace(
            facehull.Indexed(new=12, unchanged=5, searched=12), groups={1: 7, 2: 6, 3: 4}, loose=1
        )
    assert len(searched) == len(set(searched)) == 17


def test_copies_are_one_face_and_one_result(library, photos):
    library.name("Cy", groups=[3])
    for name in ("c/0.png", "d/0.png"):
        shutil.copy(photos / name, photos / name.replace("/", " "))
    assert counts(library.index()) == {"copied": 2} and seen(library)["d0"].group is None
    assert [len(file.copies) for file in library.find("Cy")] == [1, 0, 0, 0]
    assert len(library.find("Cy", each_copy=True)) == 5 and library.members(3).faces == 4


def test_without_memory_people_are_named_and_nothing_is_stored(library, photos, tmp_path):
    library.name("Ada", groups=[1])
    other = [write_photo(tmp_path / "other" / f"{token}.png", token) for token in ("a7", "e0", "e1")]
    before = numbers(library)
    for sources, remember in ((other, False), ([path.read_bytes() for path in other], True)):
        groups = library.group(sources, remember=remember).groups
        assert [(group.name, group.faces, group.appearances[0].id) for group in groups] == [
            (None, 2, None),
            ("Ada", 1, None),
        ]
    assert numbers(library) == before and b"<crop of e0>" not in library.path.read_bytes()


def test_what_was_enrolled_is_not_stored_again(searched, photos, tmp_path):
    with Gallery(tmp_path / "g.db") as gallery:
        added = gallery.add("Ada", [photos / "a/0.png", photos / "a/1.png", photos / "both.png"])
        assert "b9" not in seen(gallery)
        searched.clear()
        assert gallery.index(photos).found == {"Ada": 4} and len(searched) == 15
        assert [file.faces for file in added.files] == [(seen(gallery)[token].id,) for token in ("a0", "a1", "a9")]
        assert gallery.path.read_bytes().count(b"<crop of a9>") == 1


@pytest.mark.parametrize("found", ["a tighter box", "nothing"])
def test_a_named_face_outlasts_a_detector_that_sees_it_otherwise(library, photos, found):
    face = seen(library)["d0"]
    library.name("Di", faces=face.id)
    tighter = replace(made_up.face_named("d0"), box=(15, 15, 72, 72))
    scan = Scan("", (tighter,) if found == "a tighter box" else (), size=(1000, 100))
    with patch("facehull.library.intake.indexing.scan_files", lambda *_: [scan]):
        library.index(photos / "d", again=True)
    ((still,),) = (file.appearances for file in library.find("Di"))
    assert (still.id, still.face.box) == (face.id, tighter.box if scan.faces else face.face.box)
