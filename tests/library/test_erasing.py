"""What is erased is gone from every byte of the gallery, and nothing else is."""

import pytest
from made_up import seen, write_photo

import facehull
from facehull import Gallery
from facehull.store.database import Database


def stored(gallery):
    return b"".join(path.read_bytes() for path in gallery.path.parent.glob("g.db*"))


def test_only_the_persons_own_faces_and_paths_go(searched, tmp_path):
    files = {"ada/12.png": ["b0"], "ada/1.png": ["b1"], "ada/both.png": ["a9", "b2"], "ada/quintessa.png": ["a0"]}
    for name, faces in (files | {"12/0.png": ["c0"], "12/1.png": ["c1"], "a.png": ["a1"]}).items():
        write_photo(tmp_path / "photos" / name, *faces)
    with Gallery(tmp_path / "g.db") as gallery:
        gallery.index(tmp_path / "photos")
        for name, token in (("Ada", "a0"), ("12", "c0"), ("Bea", "b0")):
            gallery.name(name, faces=[seen(gallery)[token].id])
        before = seen(gallery)
        gallery.remove("Ada")
        gallery.remove("12")
        assert not any(trace in stored(gallery) for trace in (b"<crop of a", b"<crop of c", b"quintessa", b"Ada"))
        assert gallery.index().searched == 0 and b"quintessa" not in stored(gallery)
        assert seen(gallery) == {token: face for token, face in before.items() if token[0] == "b"}
        assert gallery.index(again=True).searched == 7 and len(seen(gallery)) == 8


def test_every_face_linked_by_label_guess_or_group_goes_with_every_name(library, photos, tmp_path):
    before = seen(library)
    library.hide(faces=[before["a1"].id])
    library.name("Bea", faces=[before["a2"].id])
    library.add("Xanthippe", write_photo(tmp_path / "one.png", "a8"))
    library.rename("Xanthippe", "Zebulon")
    library.reject("Zebulon", write_photo(tmp_path / "stranger.png", "e0"))
    library.name("Quintessa", faces=[before["a3"].id])
    library.merge("Quintessa", "Zebulon")
    library.reject("Bea", faces=[before["a2"].id])
    assert library.remove("zebulon", dry_run=True) == library.remove("zebulon") == 8
    assert not any(word in stored(library).lower() for word in (b"xanthippe", b"zebulon", b"quintessa", b"<crop of a"))
    assert b"<crop of e0>" not in stored(library)
    assert seen(library) == {token: face for token, face in before.items() if token[0] != "a"}


def test_erasing_leaves_the_other_decisions_in_the_log(library):
    library.name("Bea", groups=[2])
    library.name("Ada", groups=[1])
    library.remove("Ada")
    assert library.undo().people == {2: "Bea"}
    with pytest.raises(facehull.UsageError, match="nothing to undo"):
        library.undo()


def test_one_face_or_a_group_can_be_erased(library):
    library.name("Ada", groups=[1])
    library.remove_faces([seen(library)["a0"].id])
    library.remove_group(3)
    assert b"<crop of a0>" not in stored(library) and b"<crop of c" not in stored(library)
    assert library.index().searched == 0 and len(library.find("Ada")) == 6


def test_an_interrupted_erasure_is_finished_by_the_next_run(library, monkeypatch):
    def fail(*_, **__):
        raise facehull.GalleryError("the disk is full")

    library.name("Ada", groups=[1])
    with monkeypatch.context() as patch, pytest.raises(facehull.GalleryError, match="next command finishes"):
        patch.setattr(Database, "finish_erasing", fail)
        library.remove("Ada")
    with Database(library.path).reading() as connection:
        assert connection.execute("SELECT 1 FROM settings WHERE key = 'scrub'").fetchone()
    assert Gallery(library.path).people() == []
    with Database(library.path).reading() as connection:
        assert not connection.execute("SELECT 1 FROM settings WHERE key = 'scrub'").fetchone()
        assert connection.execute("PRAGMA freelist_count").fetchone() == (0,)


def test_a_running_index_does_not_bring_back_someone_who_is_erased(library, photos):
    library.name("Ada", groups=[1])
    for number in range(20, 26):
        write_photo(photos / f"quintessa {number}.png", f"a{number}", *[f"b{number}"] * (number == 25))

    def erase(activity, done, total):
        if done == 3:
            with Gallery(library.path) as other:
                other.remove("Ada")

    assert library.index(progress=erase).groups == {2: 1}
    assert b"<crop of a" not in stored(library) and b"quintessa 20" not in stored(library)
    assert library.index().searched == 0


def test_forgetting_keeps_named_faces_alone(library, photos):
    library.name("Cy", groups=[3])
    assert library.forget_scans() == 17
    assert seen(library) == {} and b"<crop of a" not in stored(library) and library.index().new == 0
    assert library.index(photos).searched == 13 and len(library.find("Cy")) == 4


@pytest.mark.parametrize("name", [None, "Cy"])
def test_erasing_faces_that_were_split_off_leaves_their_old_group(library, name):
    new = max(library.split([seen(library)[token].id for token in ("c0", "c1")]).people)
    if name:
        library.name(name, groups=new)
    assert library.remove_group(new, dry_run=True) == library.remove_group(new) == 2
    assert {token: face.group for token, face in seen(library).items() if token[0] == "c"} == {"c2": 3, "c3": 3}
