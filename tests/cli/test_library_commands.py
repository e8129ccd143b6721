"""Indexing and correcting through the real command line, on real faces."""

import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from helpers import names, records, rgb, run, side_by_side
from PIL import ExifTags, Image, ImageEnhance

import facehull
from benchmarks.closed_sets import bcubed
from benchmarks.compose import paste, texture, write_clip
from facehull import Gallery
from facehull.media.metadata.xmp import Packet


@pytest.fixture
def album(orl, tmp_path):
    """Three photos of an enrolled person, five and four of two others, and one of a fourth."""
    (tmp_path / "album").mkdir()
    for tag, photos in {"known": orl[0][3:6], "five": orl[9][:5], "four": orl[10][:4], "lone": orl[12][:1]}.items():
        for number, photo in enumerate(photos):
            shutil.copy(photo, tmp_path / "album" / f"{tag}{number}.pgm")
    return tmp_path / "album"


def test_grouping_needs_no_gallery(models, album):
    grouping = facehull.group(album)
    assert [{seen.source[-9:-5] for seen in group.appearances} for group in grouping.groups] == [
        {"five"},
        {"four"},
        {"nown"},
    ]
    assert grouping.files[-1].appearances[0].group is None


def test_groups_are_named_enrolled_found_and_drawn(neural_gallery, album, tmp_path, orl):
    env = {"FACEHULL_GALLERY": neural_gallery}
    faces = [
        record["faces"][0]
        for record in records(run("group", album, "--json", "--sheets", tmp_path / "sheets", env=env))
    ]
    assert [(face["group"], face["person"]) for face in faces] == [(9, None)] * 5 + [(10, None)] * 4 + [
        (1, "p0")
    ] * 3 + [(None, None)]
    assert sorted(path.name for path in (tmp_path / "sheets").iterdir()) == [
        "group-0001-p0.jpg",
        "group-0009.jpg",
        "group-0010.jpg",
    ]
    assert "Bob" in run("group", album, "--enrol", "10=Bob", env=env).stdout
    assert [record["source"][-9:-5] for record in records(run("find", "bob", album, "--json", "--xmp", env=env))] == [
        "four"
    ] * 4
    assert [tag.name for tag in Packet.of(album / "four0.pgm.xmp").tags()] == ["Bob"]
    with Gallery(neural_gallery) as gallery:
        assert names(gallery, orl[10][5]) == ["Bob"]


def faces_by_id(env):
    return {face["id"]: face for file in records(run("faces", "--json", env=env)) for face in file["faces"]}


def test_each_correction_by_number_and_its_undo(models, album, tmp_path):
    env = {"FACEHULL_GALLERY": tmp_path / "g.db"}
    assert "13 new" in run("index", album, env=env).stdout
    start = faces_by_id(env)
    steps = [
        (["name", "Ada", "--group", 1], 1, (1, "Ada")),
        (["reject", "Ada", "--face", 1], 1, (None, None)),
        (["split", "--face", 6, "--face", 7], 6, (4, None)),
        (["join", 4, 2], 6, (2, None)),
        (["hide", "--group", 2], 6, (None, None)),
        (["unname", "Ada"], 2, (1, None)),
    ]
    for command, face, expected in steps:
        run(*command, env=env)
        now = faces_by_id(env)[face]
        assert (now["group"], now["person"]) == expected
    assert len(run("faces", "--hidden", env=env).stdout.splitlines()) == 5
    for command, _, _ in reversed(steps):
        assert f"`{command[0]}`" in run("undo", env=env).stderr
    assert faces_by_id(env) == start
    assert "nothing to undo" in run("undo", env=env, code=2).stderr
    assert "no group 77" in run("name", "Ada", "--group", 77, env=env, code=2).stderr


def test_a_missed_face_is_named_by_its_box_and_survives_an_edit(models, orl, tmp_path):
    env, photo = {"FACEHULL_GALLERY": tmp_path / "g.db"}, tmp_path / "photos/wide.png"
    photo.parent.mkdir()
    Image.fromarray(paste(texture(9000, 3700), rgb(orl[9][0], 0.5), 4000, 100)).save(photo)
    run("index", photo.parent, env=env)
    assert faces_by_id(env) == {}
    assert "9000 x 3700" in run("name", "Ada", photo, "--box", "9500,0,9600,50", env=env, code=2).stderr
    run("name", "Ada", photo, "--box", "4002,108,4044,154", env=env)
    ImageEnhance.Brightness(Image.open(photo)).enhance(0.9).save(photo)
    (found,) = records(run("find", "Ada", photo.parent, "--json", env=env))
    assert [(face["id"], face["box"]) for face in found["faces"]] == [(1, [4002, 108, 4044, 154])]
    with Gallery(env["FACEHULL_GALLERY"]) as gallery:
        assert names(gallery, orl[9][0]) == ["Ada"]
        gallery.name_box("Bob", photo, (100, 100, 200, 200))
        assert gallery.faces("Bob")[0].set_aside and len(gallery.find("Bob")) == 1
        gallery.undo()
        assert len(gallery.group().files[0].appearances) == 1


def test_copies_are_one_sighting_and_a_burst_is_not(models, orl, tmp_path):
    picture, folder = Image.fromarray(side_by_side(orl[9][0])).resize((640, 720)), tmp_path / "photos"
    folder.mkdir()

    def save(name, picture, taken=None):
        exif = Image.Exif()
        exif.get_ifd(ExifTags.IFD.Exif).update({ExifTags.Base.DateTimeOriginal: taken} if taken else {})
        picture.save(folder / name, exif=exif, quality=70)
        os.utime(folder / name, (1_000_000_000,) * 2)

    save("a.jpg", picture, "2019:07:14 10:30:00")
    save("sent.jpg", picture.reduce(2))
    write_clip(folder / "a.mov", [np.asarray(picture)] * 20, 10)
    with Gallery(tmp_path / "g.db") as gallery:
        assert (gallery.index(folder).loose, gallery.groups().total) == (1, 0)
        assert [file.taken[:4] for file in gallery.group().files if not file.is_video] == ["2019", "2001"]
        gallery.name("Ada", faces=[gallery.group().files[-1].appearances[0].id])
        (found,) = gallery.find("Ada")
        assert (found.taken, len(found.copies), gallery.people()[0].faces) == ("2019-07-14T10:30:00", 2, 1)
        (folder / "sent.jpg").unlink()
        gallery.index()
        save("b.jpg", picture, "2019:07:14 10:30:01")
        assert len(gallery.find("Ada", folder)) == 2


def test_two_groups_from_one_clip_become_one_person(models, orl, tmp_path):
    frames = [side_by_side(orl[person][0]) for person in (9, 10) for _ in range(10)]
    with Gallery(tmp_path / "g.db") as gallery:
        groups = [group.number for group in gallery.group(write_clip(tmp_path / "a.mp4", frames, 10)).groups]
        for group in groups:
            gallery.name("Ada", groups=[group])
        assert len(groups) == 2 and [(group.name, group.faces) for group in gallery.groups().groups] == [("Ada", 2)]


def test_a_real_folder_keeps_every_number_and_decision(models, data, tmp_path):
    folder = tmp_path / "photos"
    often = [person for person in sorted((data / "lfw/images").iterdir()) if len([*person.iterdir()]) > 7]
    for person in (*sorted((data / "wild83/probe").iterdir())[:8], *often[:8]):
        shutil.copytree(person, folder / person.name)
    shutil.copytree(data / "scenes", folder / "clips", ignore=lambda _, names: sorted(names)[:-1])
    with Gallery(tmp_path / "g.db") as gallery:
        gallery.index(folder)
        largest = [(Path(file.source), file.appearances[0]) for file in gallery.group().files if file.appearances]
        largest = [(path, seen) for path, seen in largest if path.suffix == ".jpg"]
        truth = np.unique([path.parent.name for path, _ in largest], return_inverse=True)[1]
        assert float(bcubed(np.array([seen.group or 10**4 + seen.id for _, seen in largest]), truth)[2]) > 93

        named = [group for group in gallery.groups(faces=9).groups if group.files > 8][:5]
        for number, group in enumerate(named):
            gallery.name(f"Person {number}", groups=[group.number])
            gallery.reject(f"Person {number}", faces=[group.appearances[0].id])
            gallery.hide(faces=[group.appearances[1].id])
        before = {seen.id: seen for file in gallery.group().files for seen in file.appearances}
        moved, edited, copied, deleted = ([Path(group.appearances[row].source) for group in named] for row in range(4))
        for number in range(5):
            moved[number].rename(folder / f"moved {number}.jpg")
            ImageEnhance.Contrast(Image.open(edited[number])).enhance(1.1).save(edited[number], quality=85)
            shutil.copy(copied[number], folder / f"copy {number}.jpg")
            deleted[number].unlink()
        (folder / "clips").rename(folder / "video")

    (account,) = records(run("index", "--json", "--gallery", tmp_path / "g.db"))
    assert [account[kind] for kind in ("new", "changed", "moved", "copied", "gone", "searched")] == [0, 5, 6, 5, 5, 5]
    with Gallery(tmp_path / "g.db") as gallery:
        after = {seen.id: seen for file in gallery.group().files for seen in file.appearances}
    assert {face: (seen.group, seen.name, seen.label) for face, seen in after.items()} == {
        face: (seen.group, seen.name, seen.label) for face, seen in before.items() if Path(seen.source) not in deleted
    }
