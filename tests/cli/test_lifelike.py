"""Archives as people have them, with real faces."""

import csv
import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from helpers import COMMAND, records, rgb, run, side_by_side
from PIL import Image, ImageEnhance

import facehull
from benchmarks import unboxed_names
from benchmarks.compose import dng, paste, texture, write_clip
from facehull import Gallery
from facehull.media.metadata.sidecar_files import Sidecars
from facehull.media.metadata.xmp import Packet, read_regions


@pytest.fixture
def lifelike(models, data, tmp_path):
    return lambda name: Path(
        (shutil.copy if "." in name else shutil.copytree)(data / "lifelike" / name, tmp_path / name)
    )


@pytest.fixture
def gallery(models, tmp_path):
    with Gallery(tmp_path / "g.db") as gallery:
        yield gallery


def answers(gallery, data, folder):
    """Pairs of who each listed face is, and the name that it has."""
    found = {Path(file.source).name: file.appearances for file in gallery.group().files}
    with (data / "lifelike/faces.csv").open() as table:
        rows = [row for row in csv.DictReader(table) if row["file"].startswith(f"{folder}/")]

    def name_at(row):
        x, y = float(row["x"]), float(row["y"])
        there = (
            seen
            for seen in found[Path(row["file"]).name]
            for x1, y1, x2, y2 in [seen.face.box]
            if x1 < x < x2 and y1 < y < y2
        )
        return next(there).name

    return {(row["who"], name_at(row)) for row in rows}


def test_takeout_names_everyone_but_two_who_are_only_seen_together(gallery, lifelike, data):
    done = run("index", lifelike("takeout"), "--gallery", gallery.path)
    assert "Google Takeout for 67 files" in done.stdout and done.stdout.count("Unclear: group") == 2
    named = {(name, name) for name in ("Ada", "Bob", "Cleo", "Dev", "Elke", "Femi")}
    assert answers(gallery, data, "takeout") == named | {("Gus", None), ("Hana", None)}
    assert [sorted(each.offered) for each in gallery.questions() if each.offered and each.groups] == [
        ["Gus", "Hana"]
    ] * 2
    run("undo", "--gallery", gallery.path)
    assert gallery.people() == [] and gallery.index().placed == {}


def test_picasa_names_everyone(gallery, lifelike, data):
    assert gallery.index(lifelike("picasa")).imported == {"Picasa": 10}
    assert all(who == name for who, name in answers(gallery, data, "picasa"))
    gallery.undo()
    assert gallery.people() == []


def test_all_seven_were_taken_on_one_day(gallery, lifelike):
    assert [file.taken[:10] for file in gallery.group(lifelike("dates")).files] == ["2019-07-14"] * 7


def test_shots_from_a_tripod_are_no_copies_but_a_smaller_one_is(gallery, lifelike, data, tmp_path):
    gallery.add_people(data / "lifelike/people")
    picture = Image.open((folder := lifelike("tripod")) / "0.jpg")
    picture.resize((picture.width * 3 // 4, picture.height * 3 // 4)).save(folder / "smaller.jpg")
    run("find", "p01", folder, "--copy", tmp_path / "out", "--gallery", gallery.path)
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == [f"{number}.jpg" for number in range(5)]


def test_a_tag_on_a_head_without_a_face_is_a_drawn_box(gallery, lifelike, data):
    assert gallery.index(lifelike("turned-away")).tagged == 2
    assert answers(gallery, data, "turned-away") == {("p01", "p01"), ("Away", "Away")}
    assert gallery.index(again=True).tagged == 0 and len(gallery.group().files[0].appearances) == 2
    gallery.undo()
    assert [seen.name for seen in gallery.group().files[0].appearances] == [None]


@pytest.mark.parametrize(("name", "sidecar"), [("tagged.dng", "tagged.xmp"), ("no-irot.heic", "no-irot.heic.xmp")])
def test_tags_are_read_and_written_back_on_their_faces(gallery, lifelike, exiftool, tmp_path, name, sidecar):
    def centres(tags):
        return {each["Name"]: (each["Area"]["X"], each["Area"]["Y"]) for each in tags["RegionInfo"]["RegionList"]}

    photo, before = lifelike(name), exiftool(tmp_path / name)
    (file,) = gallery.group(photo).files
    assert {seen.name for seen in file.appearances if seen.face.score > 0.5} == {"Marie Curie", "Pierre Curie"}
    facehull.write_sidecars(gallery, photo)
    written = exiftool(tmp_path / sidecar)
    assert centres(written) == centres(before)
    if name == "tagged.dng":
        assert (file.taken, written["Rating"], written["Subject"][0]) == ("2019-06-06T07:29:51", 4, "holiday")
    (tmp_path / sidecar).unlink()
    exiftool("-overwrite_original", "-xmp-mwg-rs:all=", photo)
    facehull.write_sidecars(gallery, photo)
    assert centres(exiftool(tmp_path / sidecar)) == {
        who: pytest.approx(centre, abs=0.04) for who, centre in centres(before).items()
    }


def test_raw_files_and_clips_get_sidecars(neural_gallery, orl, tmp_path, exiftool):
    (folder := tmp_path / "shoot").mkdir()
    picture = np.asarray(Image.fromarray(side_by_side(orl[0][5])).resize((640, 720)))
    (folder / "IMG.DNG").write_bytes(dng(picture, picture))
    Image.fromarray(picture).save(folder / "IMG.JPG")
    write_clip(folder / "clip.mp4", [side_by_side(orl[0][5], orl[1][5])] * 10, 10)
    assert "Wrote 3 sidecars" in run("group", folder, "--xmp", "--gallery", neural_gallery).stderr
    assert exiftool(folder / "IMG.xmp")["SidecarForExtension"] == "DNG"
    assert [tag.name for name in ("IMG.xmp", "IMG.JPG.xmp") for tag in Packet.of(folder / name).tags()] == ["p0"] * 2
    assert sorted(exiftool(folder / "clip.mp4.xmp")["PersonInImage"]) == ["p0", "p1"]
    assert read_regions(str(folder / "IMG.DNG"), Sidecars()) == []
    with Gallery(neural_gallery) as gallery:
        assert facehull.write_sidecars(gallery, folder).written == ()
        gallery.remove("p1")
        assert facehull.write_sidecars(gallery, folder).written == (str(folder / "clip.mp4.xmp"),)
    assert exiftool(folder / "clip.mp4.xmp")["PersonInImage"] == ["p0"]


@pytest.mark.parametrize("is_alone", [False, True])
@pytest.mark.parametrize("change", ["label in the photo", "label in a sidecar", "brighter"])
def test_someone_erased_does_not_come_back_with_their_tag(gallery, orl, tmp_path, exiftool, is_alone, change):
    Image.fromarray(side_by_side(orl[0][0], *[orl[1][0]] * (not is_alone))).save(photo := tmp_path / "a.jpg")
    area = f"Area={{X={76 / Image.open(photo).width},Y=0.5,W=0.3,H=0.55,Unit=normalized}}"
    exiftool("-overwrite_original", f"-RegionInfo={{RegionList=[{{{area},Name=Dad,Type=Face}}]}}", photo)
    assert gallery.index(photo).tagged == 1 == gallery.remove("Dad")
    if change == "brighter":
        picture = Image.open(photo)
        ImageEnhance.Brightness(picture).enhance(1.15).save(photo, xmp=picture.info["xmp"])
    else:
        exiftool("-xmp:Label=Red", *(["-o", f"{photo}.xmp"] if "sidecar" in change else ["-overwrite_original"]), photo)
    (file,) = gallery.group(photo).files
    assert [seen.name for seen in file.appearances] == [None] * (not is_alone)
    assert gallery.people() == [] and b"Dad" not in gallery.path.read_bytes()


EDITS = {
    "crop": lambda picture: picture.crop((128, 40, 640, 440)),
    "crop and resize": lambda picture: picture.crop((128, 96, 640, 480)).resize((640, 480)),
    "turn": lambda picture: picture.rotate(90, expand=True),
    "upside down, smaller": lambda picture: picture.rotate(180).resize((400, 300)),
    "mirror": lambda picture: picture.transpose(Image.Transpose.FLIP_LEFT_RIGHT),
    "cut off": lambda picture: picture.crop((0, 0, 360, 480)),
}


@pytest.mark.parametrize("edit", EDITS)
def test_a_drawn_box_follows_an_edit_or_is_reported(gallery, orl, tmp_path, edit):
    hair = np.tile(rgb(orl[2][0])[:45], (2, 1, 1))
    picture = Image.fromarray(paste(paste(texture(640, 480), rgb(orl[0][0]), 200, 120), hair, 420, 260))
    (mask := Image.new("L", picture.size)).paste(255, box := (420, 260, 512, 350))
    picture.save(photo := tmp_path / "a.jpg")
    gallery.index(photo)
    (face,) = gallery.name_box("Away", photo, box).faces
    EDITS[edit](picture).save(photo)
    done = run("index", photo, "--gallery", gallery.path)
    if expected := EDITS[edit](mask).getbbox():
        ((seen,),) = (file.appearances for file in gallery.find("Away"))
        assert (seen.id, seen.face.box) == (face, pytest.approx(expected, abs=8))
    assert ("drawn for Away cannot be found" in done.stderr) == (expected is None)


def test_the_command_watches(neural_gallery, orl, tmp_path):
    (folder := tmp_path / "photos").mkdir()
    command = [*COMMAND, "index", folder, "--watch", "--exclude", "*.tmp", "--json", "--gallery", neural_gallery]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as watcher:
        try:
            assert json.loads(watcher.stdout.readline())["new"] == 0
            shutil.copy(orl[1][5], folder / "upload.tmp")
            shutil.copy(orl[0][5], folder)
            assert json.loads(watcher.stdout.readline())["found"] == {"p0": 1}
        finally:
            watcher.terminate()
    assert records(run("index", "--include", "*.tmp", "--json", "--gallery", neural_gallery))[0]["found"] == {"p1": 1}


def test_an_album_is_named_without_boxes(models, data, monkeypatch):
    """The benchmark's album, with a tenth of its people and photos."""
    monkeypatch.setattr("benchmarks.data.DATA", data)
    everyone = unboxed_names.photos_of(unboxed_names.WILD)
    monkeypatch.setattr(unboxed_names, "photos_of", lambda _: dict(list(everyone.items())[:10]))
    total = unboxed_names.measure((), 200)
    assert total["right"] >= 0.95 * total["faces"] and total["wrong"] <= 0.005 * total["faces"]
