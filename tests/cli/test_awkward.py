"""The hard inputs that users of face tools report, through the command line."""

import shutil
import signal
import subprocess
import time
from pathlib import Path

import av
import numpy as np
import pytest
from helpers import COMMAND, enrol, names_in, records, rgb, run, side_by_side
from PIL import Image, ImageCms, ImageSequence

import facehull
from benchmarks.compose import paste, texture, write_clip
from facehull.media.sources import items_of
from facehull.outputs.painting import PAINT


@pytest.fixture(scope="module")
def awkward(data):
    return data / "awkward"


@pytest.fixture(scope="module")
def identify(models, awkward, tmp_path_factory):
    gallery = enrol(tmp_path_factory.mktemp("awkward") / "g.db", awkward / "people", "neural")
    return lambda *arguments: run("identify", *arguments, "--json", "--gallery", gallery)


def test_turned_and_dark_faces_are_named(identify, awkward):
    named = dict.fromkeys((*(awkward / "turned").iterdir(), awkward / "dark"), 0)
    for record in records(identify(*named)):
        photo, given = Path(record["source"]), {face["name"] for face in record["faces"]} - {None}
        assert given <= {photo.stem}
        named[photo.parent] += bool(given)
    assert len(named) == 6 and min(named.values()) >= 11, named


def test_a_profile_is_found_beside_a_frontal_face(identify, awkward):
    assert names_in(identify(awkward / "profile.jpg")) == [[None, None]]


def test_a_group_photo_has_as_many_faces_any_way_up(models, awkward):
    for name in ("5.jpg", "6.jpg", "8.jpg"):
        counts = [len(facehull.detect(np.rot90(rgb(awkward / "crowds" / name), turns))) for turns in range(4)]
        assert counts[0] > 8 and set(counts) <= {counts[0], counts[0] + 1}  # Rounding may let a doubtful one in.


def test_second_looks_find_no_more_that_is_no_face(models, awkward):
    """YuNet takes a dog and two flowers for faces, and one or two more things by a hair, as the processor rounds."""
    scores = [face.score for photo in (awkward / "not-people").iterdir() for face in facehull.detect(photo)]
    assert sum(score > 0.63 for score in scores) <= 3 and len(scores) <= 5


def test_repeated_frames_do_not_break_a_track(models, data, tmp_path):
    (original,) = (data / "pointing04/series2/person02").iterdir()
    with av.open(str(original)) as clip:
        frames = [frame.to_ndarray(format="rgb24") for frame in clip.decode(video=0)]
    repeated = write_clip(tmp_path / "a.mp4", (frame for frame in frames for _ in range(3)), 25)
    assert len(facehull.detect(repeated)) <= len(facehull.detect(original)) + 1 <= 5


def test_everyone_in_a_quick_slide_show_is_named(neural_gallery, orl, tmp_path):
    first, *others = (Image.fromarray(side_by_side(photos[5])) for photos in orl[:6])
    first.save(tmp_path / "a.gif", save_all=True, append_images=others, duration=300)
    done = run("identify", tmp_path / "a.gif", "--json", "--gallery", neural_gallery)
    assert names_in(done) == [[f"p{number}" for number in range(6)]]


def test_a_recording_that_starts_small_is_searched_at_each_parts_own_size(neural_gallery, orl, tmp_path):
    parts = ([texture(160, 90)] * 5, [paste(texture(1280, 720), rgb(orl[0][5]), 800, 400)] * 10)
    (clip := tmp_path / "a.ts").write_bytes(
        b"".join(write_clip(tmp_path / "b.ts", each, 10).read_bytes() for each in parts)
    )
    (found,) = records(run("identify", clip, "--json", "--gallery", neural_gallery))
    assert [face["name"] for face in found["faces"]] == ["p0"] and found["faces"][0]["box"][0] == pytest.approx(
        101, abs=2
    )
    assert records(run("redact", clip, "--out", tmp_path / "out", "--json"))[0]["hidden"] == 1


def test_a_face_in_deep_shadow_is_redacted(models, orl, tmp_path):
    picture = side_by_side(orl[0][0], orl[1][0], orl[2][0])
    picture[:, 140:270] //= 20
    Image.fromarray(picture).save(tmp_path / "a.png")
    run("redact", tmp_path / "a.png", "--out", tmp_path / "out")
    assert (rgb(tmp_path / "out/a.png")[70:120, 185:225] == PAINT).all()


def test_every_awkward_file_shows_both_people_and_can_be_annotated(identify, awkward, tmp_path):
    found = {Path(each["source"]).name: each for each in records(identify(awkward / "files", "--annotate", tmp_path))}
    assert len(found) == 8 and len(list(tmp_path.glob("*.mp4"))) == 4
    for name, record in found.items():
        assert {face["name"] for face in record["faces"]} - {None} == {"p01", "p02"}, name
        assert all(face.get("end", 0) <= 5 for face in record["faces"]), name
    clean, interlaced = (
        {face["name"]: face["score"] for face in found[name]["faces"] if face["name"]}
        for name in ("clean.jpg", "interlaced.mpg")
    )
    assert interlaced == pytest.approx(clean, abs=0.08)


def test_bins_snapshots_and_previews_are_counted_unless_named(identify, awkward):
    done = identify(awkward / "nas")
    assert [Path(each["source"]).name for each in records(done)] == ["photo.jpg"] and "Passed over 6 " in done.stderr
    assert names_in(identify(awkward / "nas/@Recycle", awkward / "nas/photo.THM")) == [["p01"], ["p01"]]


def test_a_photo_managers_originals_are_read_and_its_caches_are_not(tmp_path):
    wanted = ["Photos.photoslibrary/originals/0/a.jpg", "library/thumbs/a.jpg", "my_original/a.jpg"]
    caches = ["Photos.photoslibrary/resources/a.jpg", "upload/thumbs/.immich", "upload/thumbs/a.jpg", "x/CACHEDIR.TAG"]
    for name in (*wanted, *caches, "Catalog Previews.lrdata/a.jpg", "@eaDir/a.jpg"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    items = list(items_of(tmp_path))
    assert sorted("/".join(item.below) for item in items if not item.is_leftover) == wanted and len(items) == 8


def test_a_photo_in_the_recycle_bin_has_left_the_library(models, orl, tmp_path):
    (tmp_path / "share/#recycle").mkdir(parents=True)
    for photo in orl[0][:2]:
        moved = shutil.copy(photo, tmp_path / "share")
    with facehull.Gallery(tmp_path / "g.db") as gallery:
        gallery.index(tmp_path / "share")
        shutil.move(moved, tmp_path / "share/#recycle")
        account = gallery.index()
    assert (account.gone, account.unchanged, account.passed_over, account.unreadable) == (1, 1, 1, ())


def test_every_page_of_a_tiff_is_searched_annotated_and_redacted(neural_gallery, orl, tmp_path):
    first, *others = map(Image.fromarray, (texture(500, 700), side_by_side(orl[0][5]), side_by_side(orl[1][5])))
    first.save(scan := tmp_path / "scan.tif", save_all=True, append_images=others)
    for _ in range(2):
        (found,) = records(run("identify", scan, "--json", "--annotate", tmp_path / "a", "--gallery", neural_gallery))
        run("redact", scan, "--keep", "p1", "--out", tmp_path / "r", "--gallery", neural_gallery)
    assert [(face["name"], face["start"]) for face in found["faces"]] == [("p0", 1), ("p1", 2)]
    (annotated,), (redacted,) = ((tmp_path / folder).iterdir() for folder in "ar")
    pages = [
        [np.array(page) for page in ImageSequence.Iterator(Image.open(each))] for each in (scan, annotated, redacted)
    ]
    changed = [[(one != other).any() for one, other in zip(pages[0], copy, strict=True)] for copy in pages[1:]]
    assert changed == [[False, True, True], [False, True, False]] and (pages[2][1][70:120, 55:95] == PAINT).all()


def test_annotated_copies_keep_their_colours_and_replace_only_their_own(classic_gallery, orl, tmp_path):
    profile, out = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes(), tmp_path / "out"
    for folder in "xy":
        (tmp_path / folder).mkdir()
        Image.fromarray(side_by_side(orl[0][5])).save(tmp_path / folder / "a.jpg", icc_profile=profile)
        run("identify", tmp_path / folder / "a.jpg", "--annotate", out, "--gallery", classic_gallery)
    assert [Image.open(out / name).info["icc_profile"] for name in ("a.jpg", "a-2.jpg")] == [profile] * 2


@pytest.mark.parametrize("command", [("identify", "--annotate"), ("timeline", "--vtt")])
def test_subtitles_that_the_user_edited_are_left_alone(neural_gallery, orl, tmp_path, command):
    clip, out = write_clip(tmp_path / "a.mp4", [side_by_side(orl[0][5])] * 5, 10), tmp_path / "out"
    for _ in range(2):
        run(*command, out, clip, "--gallery", neural_gallery)
    (subtitles,) = out.glob("*.vtt")
    subtitles.write_text(edited := subtitles.read_text().replace("p0", "Grandad"))
    run(*command, out, clip, "--gallery", neural_gallery)
    assert subtitles.read_text() == edited and "p0" in (out / "a-2.vtt").read_text()


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL])
def test_a_kill_while_annotating_leaves_no_file(neural_gallery, tmp_path, how):
    picture, out = texture(640, 360), tmp_path / "out"
    clip = write_clip(tmp_path / "a.mp4", [picture] * 400, 200, preset="ultrafast")
    with subprocess.Popen([*COMMAND, "identify", clip, "--annotate", out, "--gallery", neural_gallery]) as process:
        while not out.exists() and process.poll() is None:
            time.sleep(0.01)
        time.sleep(0.05)
        process.send_signal(how)
    assert process.returncode and list(out.iterdir()) == []


@pytest.mark.parametrize("form", ["--csv", "--json"])
def test_names_come_through_a_pipe_with_a_windows_code_page(classic_gallery, form):
    run("rename", "p0", "Łucja 李", "--gallery", classic_gallery)
    done = run("list", form, "--gallery", classic_gallery, env={"PYTHONIOENCODING": "cp1252"}, encoding="utf-8")
    assert "Łucja 李" in (str(records(done)) if form == "--json" else done.stdout)
