"""Galleries of format 1, written by the release that wrote them."""

import os
import random
import shutil
import sqlite3
from contextlib import closing
from dataclasses import astuple
from pathlib import Path

import pytest
from helpers import copy_photos, names, open_and_kill, rgb, run, run_released, side_by_side
from PIL import Image, ImageFilter

import facehull
from benchmarks.compose import write_clip
from benchmarks.kills import check_integrity
from facehull import Gallery

EVERYTHING = """
import json, sys
from dataclasses import astuple
from facehull import Gallery
from facehull.tasks.group import Collection

with Gallery("g.db", method="vote") as gallery:
    gallery.add_people("people")
    gallery.keep(next(face.id for face in gallery.faces("Ada") if face.set_aside == "too blurred to recognise"))
    gallery.reject("Robert", "rejected.pgm")
    gallery.merge("Rob", "Robert")
    gallery.merge("Robert", "Bob")
    gallery.add("Gone", "gone.pgm")
    gallery.remove("Gone")
    collection = Collection.read("album", gallery)
    collection.throw_out(next(i for i, seen in enumerate(collection.appearances) if seen.source.endswith("x0.pgm")))
    collection.enrol(collection.rows_of(next(s.group for s in collection.appearances if "y0" in s.source)), "Yan")
    people = [person.name for person in gallery.people()]
    print(json.dumps({
        "people": [astuple(person) for person in gallery.people()],
        "faces": {name: [astuple(face) for face in gallery.faces(name)] for name in people},
        "exemplars": {name: len(gallery.exemplars(name)) for name in people},
        "pictures": {face.id: gallery.picture(face.id).hex() for name in people for face in gallery.faces(name)},
        "matches": [(match.name, match.score) for match in gallery.identify(["probes", "rejected.pgm"])],
        "album": {
            file.source: [(seen.face.box, seen.name, bool(seen.group)) for seen in file.appearances]
            for file in collection.grouping.files
        },
    }))
"""


@pytest.fixture(scope="module")
def released(models, orl, tmp_path_factory):
    """A folder with such a gallery, and what that release said of it."""
    folder = tmp_path_factory.mktemp("released")
    layout = {
        "people/Ada/": [*orl[0][:3], orl[20][0]],
        "people/Bob/": orl[1][:2],
        "people/Robert/": orl[2][:2],
        "people/Rob/": orl[3][:1],
        "probes/": [photos[5] for photos in (*orl[:5], orl[10], orl[21])],
        "album/ada": orl[0][2:5],
        "album/x": orl[9][:4],
        "album/y": orl[10][:3],
        "album/copy of x": orl[9][:1],
    }
    copy_photos(folder, layout)
    (folder / "album/copy of x0.pgm").rename(folder / "album/z copy.pgm")
    Image.open(orl[0][3]).filter(ImageFilter.GaussianBlur(5.5)).save(folder / "people/Ada/blur.png")
    shutil.copy(orl[2][4], folder / "rejected.pgm")
    shutil.copy(orl[22][0], folder / "gone.pgm")
    (folder / "people/Eve").mkdir()
    (folder / "album/notes.txt").write_text("no picture")
    write_clip(folder / "people/Eve/talk.mp4", [side_by_side(photo) for photo in orl[4][:3] for _ in range(5)], 10)
    write_clip(folder / "album/clip.mp4", [side_by_side(orl[11][0], orl[1][4])] * 20, 10)
    said = run_released("0.1.0", EVERYTHING, folder)
    assert format_of(folder / "g.db") == 1
    return folder, said


@pytest.fixture
def old(released, tmp_path, monkeypatch):
    monkeypatch.chdir(released[0])
    return Path(shutil.copy(released[0] / "g.db", tmp_path))


def format_of(path):
    with closing(sqlite3.connect(path)) as connection:
        return connection.execute("PRAGMA user_version").fetchone()[0]


def assert_whole(gallery, said):
    people = [person.name for person in gallery.people()]
    assert [list(astuple(person)[:3]) for person in gallery.people()] == said["people"]
    for name in people:
        faces = [
            [each.id, each.name, os.path.relpath(each.source), each.time, each.set_aside]
            for each in gallery.faces(name)
        ]
        assert faces == said["faces"][name]
        assert len(gallery.exemplars(name)) == said["exemplars"][name]
    assert {face: gallery.picture(int(face)).hex() for face in said["pictures"]} == said["pictures"]
    assert [match.name for match in gallery.identify(["probes", "rejected.pgm"])] == [
        name for name, _ in said["matches"]
    ]


def album_in(grouping):
    return {
        os.path.relpath(file.source): [[list(seen.face.box), seen.name, bool(seen.group)] for seen in file.appearances]
        for file in grouping.files
    }


def test_everything_is_kept(old, released, orl):
    said = released[1]
    with Gallery(old) as gallery:
        assert format_of(old) == 3
        assert_whole(gallery, said)
        assert gallery.info().method == "vote" and said["matches"][-1][0] is None
        assert [face.set_aside for face, _ in gallery.check().faces if face.name == "Ada"] == [
            "looks like someone else"
        ]

        # The face that was thrown out is now out of its copy too.
        album = said["album"] | {str(Path("album/z copy.pgm")): said["album"][str(Path("album/x0.pgm"))]}
        assert album_in(gallery.group()) == album
        account = gallery.index("album")
        assert (account.searched, account.unchanged + account.copied, account.passed_over) == (0, 12, 1)
        assert album_in(gallery.group("album")) == album
        assert gallery.path.read_bytes().count(gallery.picture(gallery.faces("Yan")[0].id)[-400:-380]) <= 1

        gallery.unmerge("Robert", "Bob")
        gallery.unmerge("Rob", "Robert")
        assert [len(gallery.faces(name)) for name in ("Bob", "Robert", "Rob")] == [2, 2, 1]
        assert names(gallery, "rejected.pgm") == [None]
        assert gallery.add("Robert", rgb("rejected.pgm")).files[0].faces[0] > max(map(int, said["pictures"])) + 1
        assert names(gallery, "rejected.pgm") == ["Robert"]
        gallery.rebuild(engine="classic", method="hull")
        assert names(gallery, orl[0][0]) == ["Ada"]
    check_integrity(old)


def test_enrolled_faces_find_their_places_when_their_files_are_indexed(old, released):
    with Gallery(old) as gallery:
        gallery.index("people")
        found = {seen.id for file in gallery.find("Bob", "people") for seen in file.appearances}
        assert found == {face[0] for face in released[1]["faces"]["Bob"]}
        assert gallery.add_people("people").enrolled == {"Robert": 2, "Rob": 1}


def test_a_clips_frames_become_samples_of_its_track(old):
    with Gallery(old) as gallery:
        frames = len(gallery.faces("Eve"))
        tracks = [seen.id for file in gallery.find("Eve", "people") for seen in file.appearances]
        assert [face.id for face in gallery.faces("Eve")] == sorted(tracks) and len(tracks) < frames
        assert len(gallery.descriptors("Eve")) >= frames
        gallery.reject("Eve", faces=tracks)
        assert set(names(gallery, "people/Eve")) == {None}


def test_naming_a_face_takes_back_its_old_rejection(old):
    with Gallery(old) as gallery:
        gallery.name("Bob", faces=[gallery.group("rejected.pgm").files[0].appearances[0].id])
        assert names(gallery, "rejected.pgm") == ["Bob"]


def test_a_thrown_out_face_stays_out_if_its_photo_moved_before_the_upgrade(old, released, tmp_path):
    away = tmp_path / "moved.pgm"
    (released[0] / "album/x0.pgm").rename(away)
    try:
        with Gallery(old) as gallery:
            assert [seen.label for seen in gallery.group(away).files[0].appearances] == ["not"]
    finally:
        away.rename(released[0] / "album/x0.pgm")


def test_a_read_only_file_is_used_and_left_as_it_is(old, released):
    before = old.read_bytes()
    old.chmod(0o400)
    with Gallery(old) as gallery:
        assert_whole(gallery, released[1])
        assert len(gallery.find("Yan")) == 3
        with pytest.raises(facehull.GalleryError, match="read-only"):
            gallery.rename("Ada", "Eva")
    assert "Ada" in run("identify", "probes/0.pgm", "--gallery", old).stdout
    assert [path.read_bytes() for path in old.parent.iterdir()] == [before]


def test_a_kill_leaves_the_old_gallery_or_the_new(old, released):
    moments, original, formats = random.Random(0), old.read_bytes(), set()
    for attempt in range(14):
        old.write_bytes(original)
        open_and_kill(old, None if attempt == 13 else moments.uniform(0, 0.003 * attempt))
        formats.add(format_of(old))
        with Gallery(old) as gallery:
            assert_whole(gallery, released[1])
        check_integrity(old)
    assert formats == {1, 3}
