"""Disks that move or go away, exclusions, and decisions that outlive accidents."""

import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from unittest.mock import patch

import pytest
from made_up import seen, write_photo
from PIL import Image, PngImagePlugin

import facehull
from facehull import Gallery
from facehull.library.intake import indexing
from facehull.media.sources import Item
from facehull.results import Offline
from facehull.store import roots


@pytest.fixture
def hashed():
    """The files that are read to their end."""
    with patch.object(Item, "digest", autospec=True, side_effect=Item.digest) as digest:
        yield digest


@pytest.fixture
def spread(photos):
    """As in a real archive, no two files have both one size and one time."""
    for number, path in enumerate(sorted(photos.rglob("*.png"))):
        os.utime(path, (1e9, 1e9 + number))


def replug(folder):
    """Each file gets another inode, as on exFAT."""
    for path in list(folder.rglob("*.png")):
        shutil.copy2(path, fresh := path.with_suffix(".new"))
        fresh.replace(path)


def chmod(folder):
    for path in folder.rglob("*.png"):
        path.chmod(0o640)


def relabel(path):
    """Only its metadata changes."""
    picture, text = Image.open(path), PngImagePlugin.PngInfo()
    for key, value in (picture.info | {"label": f"{picture.info.get('label')} red"}).items():
        text.add_text(key, value)
    picture.save(path, pnginfo=text)


def paths(files):
    return sorted(file.source for file in files)


@pytest.mark.parametrize("accident", [chmod, replug])
def test_touched_files_are_handed_out_and_not_read_again(spread, library, photos, tmp_path, hashed, accident):
    library.name("Cy", groups=[3])
    accident(photos)
    assert len(facehull.deliver(library.find("Cy"), tmp_path / "before").new) == 4
    assert library.file(seen(library)["c0"].file).item().label == str(photos / "c/0.png")
    hashed.reset_mock()
    assert library.index() == library.index() == facehull.Indexed(unchanged=17) and hashed.call_count == 4
    assert len(facehull.deliver(library.find("Cy"), tmp_path / "after").new) == 4


def test_a_file_that_was_trusted_wrongly_is_not_handed_out(spread, library, photos, tmp_path):
    library.name("Cy", groups=[3])
    status = (photos / "c/0.png").stat()
    write_photo(photos / "c/0.png", "e0")
    os.utime(photos / "c/0.png", ns=(status.st_atime_ns, status.st_mtime_ns))
    chmod(photos)
    assert library.index().searched == 0
    (problem,) = facehull.deliver(library.find("Cy"), tmp_path / "out").problems
    assert problem.source.endswith("c/0.png") and "index --again" in problem.cause
    assert library.index(again=True).changed == 1 and len(library.find("Cy")) == 3


def test_of_two_copies_the_one_that_is_there_is_given(library, photos, tmp_path):
    library.name("Cy", groups=[3])
    library.index(shutil.copytree(photos, tmp_path / "second"))
    shutil.rmtree(photos)
    assert [each.files for each in library.index().offline] == [17]
    assert paths(library.find("Cy")) == [str(tmp_path / f"second/c/{number}.png") for number in range(4)]
    assert len(facehull.deliver(library.find("Cy"), tmp_path / "out").new) == 4
    for group in (library.members(3), *library.group().groups):
        assert all(Path(face.source).exists() for face in group.appearances)


@pytest.mark.parametrize("move", [os.rename, shutil.copytree])
@pytest.mark.parametrize("mode", [0o600, 0o400])
def test_an_archive_and_its_gallery_move_together(searched, photos, tmp_path, move, mode):
    (disk := tmp_path / "disk").mkdir()
    with Gallery(disk / "gallery/g.db") as gallery:
        gallery.index(photos.rename(disk / "photos"), exclude="d")
        gallery.name("Cy", groups=[3])
    move(disk, elsewhere := tmp_path / "elsewhere")
    (elsewhere / "gallery/g.db").chmod(mode)
    with Gallery(elsewhere / "gallery/g.db") as gallery:
        assert paths(gallery.find("Cy")) == [str(elsewhere / f"photos/c/{number}.png") for number in range(4)]
        assert len(facehull.deliver(gallery.find("Cy"), tmp_path / "out").new) == 4
        if mode & 0o200:
            assert gallery.index() == facehull.Indexed(unchanged=16, exclusions=("d",))


def test_a_gallery_moves_without_its_archive(library, photos, tmp_path):
    library.close()
    write_photo(tmp_path / "elsewhere/photos/other.png", "e0")
    with Gallery(library.path.rename(tmp_path / "elsewhere/g.db")) as gallery:
        assert gallery.index() == facehull.Indexed(unchanged=17)


def test_an_archive_moves_without_its_gallery_unread_and_with_its_exclusions(spread, library, photos, tmp_path, hashed):
    library.forget_scans(photos / "d")
    before = {token: face.id for token, face in seen(library).items()}
    shutil.copytree(photos, tmp_path / "nas")
    shutil.rmtree(photos)
    hashed.reset_mock()
    account = library.index(tmp_path / "nas")
    assert (account.moved, account.new, account.exclusions, hashed.call_count) == (16, 0, (str(tmp_path / "nas/d"),), 4)
    assert {token: face.id for token, face in seen(library).items()} == before and not library.index().offline


@pytest.mark.parametrize("is_given", [False, True])
@pytest.mark.parametrize("left_empty", [False, True])
def test_a_folder_that_is_deleted_from_a_disk_that_is_there_is_gone(library, photos, is_given, left_empty):
    library.index(photos / "b" if is_given else photos)
    shutil.rmtree(photos / "b")
    if left_empty:
        (photos / "b").mkdir()
    account = library.index()
    assert (account.gone, account.offline) == (5, ()) and "b0" not in seen(library)


@pytest.mark.parametrize("how", ["mount point", "link"])
def test_another_disk_within_a_root_can_be_offline(searched, photos, tmp_path, monkeypatch, how):
    inner = photos / "b"
    if how == "link":
        inner.symlink_to(disk := inner.rename(tmp_path / "disk"))
    else:
        disk = inner
        monkeypatch.setattr(os.path, "ismount", lambda path: path == os.fsencode(inner) and any(inner.iterdir()))
    with Gallery(tmp_path / "g.db") as gallery:
        gallery.index(photos)
        disk.rename(tmp_path / "unplugged")
        if how != "link":
            disk.mkdir()
        for _ in range(2):
            account = gallery.index()
            assert [(each.folder, each.files) for each in account.offline] == [(str(inner), 5)] and not account.gone
        (tmp_path / "unplugged/0.png").unlink()
        (tmp_path / "unplugged").rename(disk)
        assert gallery.index() == facehull.Indexed(unchanged=16, gone=1)


def test_another_disk_in_the_same_place_does_not_drop_the_first(library, photos, tmp_path):
    photos.rename(tmp_path / "unplugged")
    write_photo(photos / "other.png", "e0")
    for _ in range(2):
        account = library.index()
        assert ([each.files for each in account.offline], account.gone) == ([17], 0)
    photos.rename(tmp_path / "second")
    (tmp_path / "unplugged").rename(photos)
    account = library.index()
    assert (account.unchanged, account.searched) == (17, 0)


def test_a_folder_that_cannot_be_read_is_offline(library, photos, tmp_path):
    (photos / "b").rename(tmp_path / "away")
    (photos / "b").symlink_to(photos / "b")
    assert [(each.folder, each.files) for each in library.index().offline] == [(str(photos / "b"), 5)]


def by_way_of_nowhere(library, photos, tmp_path, meanwhile=lambda: None):
    (away := tmp_path / "away").mkdir()
    for each in list(photos.iterdir()):
        each.rename(away / each.name)
    write_photo(photos / "stays.png")
    assert library.index().gone
    assert not [token for token, face in seen(library).items()]
    meanwhile()
    return library.index(away)


def test_a_join_and_a_groups_number_outlive_a_move_by_way_of_nowhere(library, photos, tmp_path):
    library.join(3, 2)
    before = {token: (face.id, face.group) for token, face in seen(library).items() if token[0] in "bc"}
    by_way_of_nowhere(library, photos, tmp_path, lambda: b"<crop of" in library.path.read_bytes() and pytest.fail())
    assert {token: (face.id, face.group) for token, face in seen(library).items() if token[0] in "bc"} == before
    library.undo()
    assert seen(library)["c0"].group == 3


@pytest.mark.parametrize("when", ["before", "meanwhile"])
def test_an_erasure_outlives_a_move_by_way_of_nowhere(library, photos, tmp_path, when):
    library.name("Ada", faces=[seen(library)["a0"].id])
    if when == "before":
        library.remove("Ada")
    by_way_of_nowhere(library, photos, tmp_path, lambda: when == "meanwhile" and library.remove("Ada"))
    assert {token[0] for token in seen(library)} == {*"bcd"} and "b9" in seen(library)
    assert b"<crop of a" not in library.path.read_bytes()


@pytest.mark.parametrize("is_moved", [False, True])
def test_an_erasure_outlives_a_change_of_metadata(library, photos, is_moved):
    library.remove_group(1)
    for turn in range(2):
        for path in [*(photos / "a").iterdir(), *photos.glob("both*")]:
            relabel(path)
            path.rename(path.with_stem(f"{path.stem} {turn}") if is_moved else path)
        assert library.index().searched == 7
        assert {token[0] for token in seen(library)} == {*"bcd"} and "b9" in seen(library)


def test_another_photo_in_an_erased_ones_place_is_taken_in(library, photos):
    library.remove_group(1)
    write_photo(photos / "a/0.png", "e0")
    write_photo(photos / "both.png", "e1", "e2")
    library.index()
    assert {"e0", "e1", "e2"} <= seen(library).keys()


def test_the_files_of_someone_erased_are_not_read_at_every_run(library, hashed):
    library.remove_group(1)
    hashed.reset_mock()
    assert library.index() == facehull.Indexed(unchanged=17) and not hashed.called


@pytest.mark.parametrize("pattern", ["b", "B/", "/b", "./b", "b/*.PNG", "**/b/**", "{photos}/b", "{photos}/b/*"])
def test_an_exclusion_lasts_until_it_is_taken_back(library, photos, pattern):
    pattern = pattern.format(photos=photos)
    account = library.index(photos, exclude=pattern)
    assert (account.excluded, account.gone, len(account.exclusions)) == (5, 0, 1)
    assert b"<crop of b0>" not in library.path.read_bytes()
    write_photo(photos / "b/new.png", "b7")
    for given in (None, photos, photos / "b", photos / "b/new.png"):
        assert library.index(given).new == 0
    assert library.index(include=pattern).new == 6


def test_a_path_is_excluded_whatever_its_characters(library, photos):
    write_photo(photos / "[1] x*/0.png", "e0")
    write_photo(photos / "1 xy/0.png", "e1")
    library.index(exclude=photos / "[1] x*")
    assert seen(library).keys() & {"e0", "e1"} == {"e1"}


@pytest.mark.parametrize(("exclude", "include"), [("", ()), ("/", ()), ((), "never excluded")])
def test_a_pattern_that_cannot_be_meant_is_refused(library, exclude, include):
    with pytest.raises(facehull.UsageError, match="exclude"):
        library.index(exclude=exclude, include=include)


@pytest.mark.parametrize("back", ["index", "include"])
def test_a_forgotten_folder_stays_out_until_it_is_named(library, photos, back):
    assert library.forget_scans(photos / "b") == 5
    assert library.index().new == library.index(photos).new == 0
    assert (library.index(photos / "b") if back == "index" else library.index(include=photos / "b")).new == 5
    assert library.index() == facehull.Indexed(unchanged=17)


def test_marked_folders_and_nextclouds_previews_stay_out(library, photos):
    write_photo(photos / "appdata_oc1a2b3c4d5e/preview/0/1/256-256.png", "e0")
    write_photo(photos / "appdata_of_grandma/0.png", "e1")
    (photos / "b/.nomedia").touch()
    account = library.index()
    assert (account.new, account.excluded) == (1, 5) and seen(library).keys() & {"b0", "e0", "e1"} == {"e1"}
    assert library.index(photos / "b").new == 5 and library.index(photos).excluded == library.index().excluded == 0


def plug_in(tmp_path, link):
    for number in range(4):
        write_photo(tmp_path / f"disk/{number}.png", f"z{number}")
    link.symlink_to(tmp_path / "disk")


def unplug(tmp_path):
    (tmp_path / "disk").rename(tmp_path / "away")
    (tmp_path / "disk").mkdir()


def test_a_disk_is_known_though_its_first_index_was_interrupted(library, photos, tmp_path):
    plug_in(tmp_path, photos / "nas")
    with patch.object(indexing, "drop_what_has_gone", side_effect=KeyboardInterrupt), pytest.raises(KeyboardInterrupt):
        library.index()
    unplug(tmp_path)
    assert library.index().offline == (Offline(str(photos / "nas"), 4),)


def test_one_sub_folder_says_nothing_of_the_disks_in_a_migrated_root(library, photos, tmp_path):
    plug_in(tmp_path, photos / "nas")
    library.index()
    with closing(sqlite3.connect(library.path)) as connection:
        connection.executescript("DELETE FROM roots WHERE NOT is_given; UPDATE roots SET mark = NULL")
    unplug(tmp_path)
    library.index(photos / "a")
    assert library.index().offline == (Offline(str(photos / "nas"), 4),)


def test_a_copy_of_an_offline_file_is_no_move(library, photos, tmp_path):
    plug_in(tmp_path, photos / "nas")
    library.index()
    unplug(tmp_path)
    library.index()
    shutil.copy(tmp_path / "away/0.png", photos / "copy.png")
    account = library.index()
    assert (account.copied, account.offline[0].files) == (1, 4)


@pytest.mark.parametrize(
    "pattern", ["photos/c", "photos/c/*", "photos/c/*.png", "[old] scans", os.fsdecode(b"photos/c/priv\xe9")]
)
def test_exclusions_as_people_type_them(library, photos, monkeypatch, pattern):
    monkeypatch.chdir(photos.parent)
    inner = pattern if "[" in pattern else pattern[9:] if "priv" in pattern else ""
    write_photo(photos / "c" / inner / "z.png", "z0")
    assert library.index(photos, exclude=pattern).unmatched == () and "z0" not in seen(library)


def test_a_path_is_excluded_from_the_root_that_holds_it(library, photos):
    library.index(photos / "b", exclude=photos / "c")
    library.index()
    assert "c0" not in seen(library)


def test_a_pattern_that_matches_nothing_is_reported(library):
    assert library.index(exclude=["c", "Screenshot"]).unmatched == ("Screenshot",)


@pytest.mark.parametrize("leave_out", [Gallery.forget_scans, lambda gallery, path: gallery.index(exclude=path)])
def test_what_is_left_out_stays_so_when_a_folder_above_it_is_renamed(library, photos, leave_out):
    write_photo(photos / "c/private/0.png", "z0")
    library.index()
    leave_out(library, photos / "c/private")
    (photos / "c").rename(photos / "renamed")
    for _ in range(2):
        account = library.index()
        assert (account.new, account.unmatched, len(account.exclusions)) == (0, (), 1)
    library.index(include=photos / "renamed/private")
    assert "z0" in seen(library)


def test_a_root_is_followed_into_a_new_folder_with_its_exclusions(library, photos, tmp_path):
    library.index(exclude="c")
    (tmp_path / "new/pictures").mkdir(parents=True)
    photos.rename(tmp_path / "new/pictures" / photos.name)
    account = library.index(tmp_path / "new")
    assert (account.new, account.searched, library.index().offline) == (0, 0, ()) and "c0" not in seen(library)


def test_a_root_may_move_to_the_top_of_a_drive(library, photos):
    with closing(sqlite3.connect(library.path)) as connection:
        roots.move_root(connection, bytes(photos), b"/")
        assert roots.given_roots(connection) == [b"/"] and b"/c/0.png" in dict(roots.stamps_within(connection, b"/"))


def test_an_original_that_returns_after_an_edit_has_its_bystanders(library, photos):
    original = write_photo(photos / "z.png", "y0", "z0").read_bytes()
    library.index()
    library.name("Dad", faces=[seen(library)["y0"].id])
    library.remove("Dad")
    write_photo(photos / "z.png", "y0", "z0", edit=1)
    library.index()
    (photos / "original.png").write_bytes(original)
    assert [len(file.appearances) for file in library.group([photos / "z.png", photos / "original.png"]).files] == [
        1,
        1,
    ]


def test_a_relative_path_means_the_folder_that_was_named(library, photos, tmp_path, monkeypatch):
    write_photo(photos / "c/private/0.png", "y0")
    write_photo(tmp_path / "other/c/private/0.png", "z0")
    monkeypatch.chdir(photos)
    library.index(tmp_path / "other", exclude="c/private")
    assert "z0" not in seen(library)
