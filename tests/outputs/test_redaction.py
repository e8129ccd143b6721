import json
import shutil
from io import BytesIO
from pathlib import Path

import av
import httpx
import numpy as np
import pytest
from helpers import records, rgb, run, serving, side_by_side
from PIL import Image, ImageCms

import facehull
from benchmarks.compose import paste, texture, write_clip
from facehull import Gallery
from facehull.outputs.painting import PAINT
from facehull.vision.hiding.covering import Covering, Sighting


def painted(pixels, x, y=30):
    """The share of an ORL face pasted here that is paint."""
    return (np.abs(pixels[y + 35 : y + 100, max(x + 20, 0) : x + 72].astype(int) - PAINT).max(2) < 6).mean()


def hidden_in(picture, faces=3):
    return [painted(rgb(picture), 30 + 130 * place) > 0.98 for place in range(faces)]


@pytest.fixture
def trio(tmp_path, orl):
    (tmp_path / "in").mkdir()
    Image.fromarray(side_by_side(orl[0][5], orl[12][0], orl[1][5])).save(tmp_path / "in/a.jpg", quality=95)
    return tmp_path / "in/a.jpg"


@pytest.mark.parametrize(
    ("options", "hidden", "visible"),
    [
        ((), [True, True, True], set()),
        (("--keep", "P0"), [False, True, True], {"p0"}),
        (("--only", "p0"), [True, False, False], {None, "p1"}),
    ],
)
def test_who_is_hidden(neural_gallery, trio, tmp_path, options, hidden, visible):
    before = neural_gallery.read_bytes(), trio.read_bytes()
    (result,) = records(run("redact", trio, "--out", tmp_path / "out", "--json", "--gallery", neural_gallery, *options))
    assert hidden_in(result["copy"]) == hidden and {face["name"] for face in result["visible"]} == visible
    assert (neural_gallery.read_bytes(), trio.read_bytes()) == before


@pytest.mark.parametrize(
    ("options", "hidden"),
    [({}, True), ({"keep": "p0"}, True), ({"keep": "p1"}, False), ({"only": "p1"}, True), ({"only": "p0"}, False)],
)
def test_a_box_that_the_user_drew_is_painted_over(neural_gallery, tmp_path, options, hidden):
    Image.fromarray(wall := texture(240, 200)).save(photo := tmp_path / "wall.png")
    clip = write_clip(tmp_path / "wall.mp4", [wall] * 30, 10)
    with Gallery(neural_gallery) as gallery:
        gallery.name_box("p1", photo, (50, 60, 110, 135))
        gallery.name_box("p1", clip, (50, 60, 110, 135), at=2)
        copies = [each.copy for each in facehull.redact(gallery, [photo, clip], tmp_path / "out", **options)]
    with av.open(copies[1]) as copy:
        frames = [frame.to_ndarray(format="rgb24") for frame in copy.decode(video=0)]
    assert [painted(each, 30) > 0.98 for each in (rgb(copies[0]), frames[20], frames[5])] == [hidden, hidden, False]


def test_nothing_but_pixels_and_colour_survives(models, trio, tmp_path, exiftool):
    profile, picture = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes(), Image.open(trio)
    (exif := Image.Exif())[0x0112] = 6
    turned, photo = picture.rotate(90, expand=True), trio.with_name("b.jpg")
    turned.save(photo, "MPO", save_all=True, append_images=[picture], exif=exif, icc_profile=profile)
    exiftool("-overwrite_original", "-GPSLatitude=50", "-PersonInImage=Ada", f"-ThumbnailImage<={trio}", photo)
    photo.write_bytes(photo.read_bytes() + b"a motion clip")
    with Gallery(tmp_path / "none.db") as gallery:
        (result,) = facehull.redact(gallery, photo, tmp_path / "out")
    assert not gallery.path.exists() and hidden_in(result.copy) == [True] * 3
    content, copy = (tmp_path / "out/b.jpg").read_bytes(), Image.open(result.copy)
    assert content.count(b"\xff\xd8\xff") == 1 and content.endswith(b"\xff\xd9")
    assert [marker for marker, _ in copy.applist] == ["APP0", "APP2", "COM"] and copy.info["icc_profile"] == profile


def test_half_a_face_at_the_edge_is_hidden(models, data, tmp_path):
    with Gallery(tmp_path / "none.db") as gallery:
        (result,) = facehull.redact(gallery, data / "awkward/people/p01/0.jpg", tmp_path)
    assert result.hidden == 2 and np.abs(rgb(result.copy)[70:130, :20].astype(int) - PAINT).max() < 6


def test_half_a_face_is_too_doubtful_to_leave_visible(neural_gallery, data, tmp_path):
    with Gallery(neural_gallery) as gallery:
        (result,) = facehull.redact(gallery, data / "awkward/people/p01/0.jpg", tmp_path, only="p0")
    assert (result.hidden, len(result.visible)) == (1, 1)


def test_only_its_own_copies_are_replaced(models, trio, tmp_path):
    (out := trio.parent / "out").mkdir()
    (out / "a.jpg").write_text("mine")
    for _ in range(2):
        run("redact", trio.parent, "--out", out)
    assert sorted(each.name for each in out.iterdir()) == ["a-2.jpg", "a.jpg"] and (out / "a.jpg").read_text() == "mine"
    with Path(shutil.copy(trio, tmp_path)).open("ab") as another:
        another.write(b" ")
    run("redact", another.name, "--out", out)
    assert (out / "a-3.jpg").stat().st_mode == trio.stat().st_mode
    trio.write_bytes(trio.read_bytes()[:999])
    assert "a-2.jpg, is as it was" in run("redact", trio, "--out", out, code=2).stderr
    assert "holds the originals" in run("redact", trio.parent, "--out", trio.parent, code=2).stderr


def test_copies_are_replaced_after_their_folder_was_renamed(neural_gallery, trio, tmp_path):
    trio.with_name("b.jpg").write_bytes(trio.read_bytes() + b" ")
    run("redact", trio.parent, "--out", out := tmp_path / "out", "--keep", "p0", "--gallery", neural_gallery)
    (trio.parent.rename(tmp_path / "renamed") / "b.jpg").rename(tmp_path / "renamed/c.jpg")
    said = run("redact", tmp_path / "renamed", "--out", out).stderr
    assert sorted(each.name for each in out.iterdir()) == ["a.jpg", "b.jpg", "c.jpg"] and all(hidden_in(out / "a.jpg"))
    assert f"maybe showing more: {out / 'b.jpg'}. " in said


@pytest.mark.parametrize("change", ["rated", "resized", "indexed copy", "cropped"])
def test_a_drawn_box_holds_for_other_versions_of_its_photo(neural_gallery, tmp_path, exiftool, change):
    (wall := Image.fromarray(texture(480, 400))).save(photo := tmp_path / "wall.png")
    with Gallery(neural_gallery) as gallery:
        gallery.index(photo)
        if change in ("resized", "indexed copy"):
            wall.resize((960, 800)).save(tmp_path / "large.png")
            gallery.index([tmp_path / "large.png"] if change == "indexed copy" else [photo])
        gallery.name_box("p1", photo, (100, 120, 220, 270))
        if change == "rated":
            exiftool("-overwrite_original", "-Rating=4", photo)
        elif change == "cropped":
            wall.crop((0, 0, 400, 330)).save(photo)
        source, zoom = (photo, 1) if change in ("rated", "cropped") else (tmp_path / "large.png", 2)
        (result,) = facehull.redact(gallery, source, tmp_path / "out")
    assert (rgb(result.copy)[125 * zoom : 265 * zoom, 105 * zoom : 215 * zoom] == PAINT).all()


def test_a_photo_that_has_lost_its_drawn_box_is_not_copied_until_that_is_settled(neural_gallery, tmp_path):
    Image.fromarray(texture(480, 400)).save(photo := tmp_path / "wall.png")
    (tmp_path / "link").symlink_to(tmp_path)
    with Gallery(neural_gallery) as gallery:

        def error():
            return facehull.redact(gallery, tmp_path / "link/wall.png", tmp_path / "out")[0].error

        gallery.name_box("p1", photo, (100, 120, 220, 270))
        for width in (300, 310):
            Image.new("RGB", (width, 400)).save(photo)
            assert "draw the box again" in error()
            gallery.index(photo)
            assert "draw the box again" in error() and not (tmp_path / "out").exists()
        gallery.name_box("p1", photo, (10, 10, 60, 60))
        assert error() is None


def test_a_clips_drawn_box_is_looked_for_after_an_edit(neural_gallery, tmp_path):
    frames = [texture(240, 200, seed) for seed in range(4) for _ in range(10)]
    with Gallery(neural_gallery) as gallery:
        gallery.name_box("p1", clip := write_clip(tmp_path / "a.mp4", frames, 10), (50, 60, 110, 135), at=1.5)
        write_clip(clip, frames, 10, sound=True)
        assert gallery.index(clip).lost_boxes == () and facehull.redact(gallery, clip, tmp_path / "out")[0].copy
        write_clip(clip, frames[10:], 10)
        assert "draw the box again" in facehull.redact(gallery, clip, tmp_path / "out")[0].error


def test_the_drawn_box_of_someone_erased_is_still_painted(neural_gallery, tmp_path):
    Image.fromarray(texture(240, 200)).save(photo := tmp_path / "wall.png")
    with Gallery(neural_gallery) as gallery:
        gallery.name_box("Zed", photo, (50, 60, 110, 135))
        gallery.remove("Zed")
        assert painted(rgb(facehull.redact(gallery, photo, tmp_path / "out")[0].copy), 30) > 0.98


def test_pictures_in_memory_do_not_replace_each_other(neural_gallery, tmp_path):
    with Gallery(neural_gallery) as gallery:
        for seed in (0, 1, 1):
            facehull.redact(gallery, texture(64, 64, seed), tmp_path / "out")
    assert sorted(each.name for each in (tmp_path / "out").iterdir()) == ["image-2.jpg", "image.jpg"]


def test_sheets_are_never_taken_for_originals_or_passed_on(models, trio):
    for _ in range(2):
        run("redact", trio.parent, "--out", out := trio.parent / "out", "--sheets", trio.parent / "sheets")
    assert [each.name for each in out.iterdir()] == ["a.jpg"]
    assert "passed on" in run("redact", trio, "--out", out, "--sheets", out, code=2).stderr


def test_the_users_array_is_not_painted(neural_gallery, trio, tmp_path):
    with Gallery(neural_gallery) as gallery:
        (result,) = facehull.redact(gallery, pixels := rgb(trio).copy(), tmp_path / "out")
    assert all(hidden_in(result.copy)) and (pixels == rgb(trio)).all()


def test_a_kept_face_is_whole_beside_a_hidden_one(neural_gallery, tmp_path, orl):
    canvas = paste(paste(texture(300, 180), rgb(orl[12][0]), 114, 30), rgb(orl[0][5]), 30, 30)
    with Gallery(neural_gallery) as gallery:
        (result,) = facehull.redact(
            gallery, write_clip(tmp_path / "a.mp4", [canvas] * 10, 25), tmp_path / "out", keep="p0"
        )
    with av.open(result.copy) as copy:
        frames = [frame.to_ndarray(format="rgb24") for frame in copy.decode(video=0)]
    x1, y1, x2, y2 = result.visible[0].face.box
    assert all(np.abs(each.astype(int) - canvas)[y1 + 3 : y2 - 3, x1 + 3 : x2 - 3].max() < 40 for each in frames)
    assert min(painted(each, 114) for each in frames) > 0.98


def test_a_wrong_call_writes_nothing(neural_gallery, classic_gallery, trio, tmp_path):
    for gallery, options, cause in (
        (neural_gallery, ("--only", "Nobody"), "Nobody"),
        (neural_gallery, ("--only", "p0", "--keep", "p1"), "one of"),
        (classic_gallery, ("--keep", "p0"), "neural"),
        (tmp_path / "mistyped.db", (), "no gallery"),
    ):
        assert cause in run("redact", trio, "--out", tmp_path / "out", "--gallery", gallery, *options, code=2).stderr
    assert not (tmp_path / "out").exists()


def test_every_frame_is_covered_and_the_sound_is_kept(neural_gallery, tmp_path, orl):
    """A stranger walks in from the edge and is smeared for a moment. Then another takes the known person's place."""

    def frames():
        for index in range(45):
            walker = rgb(orl[12][0])
            walker = walker[::14, ::14].repeat(14, 0).repeat(14, 1) if 20 <= index < 26 else walker
            canvas = paste(texture(600, 180), walker, 592 - 8 * index, 30)
            yield paste(canvas, rgb(orl[0 if index < 35 else 13][5]), 30, 30)

    with Gallery(neural_gallery) as gallery:
        (result,) = facehull.redact(
            gallery, write_clip(tmp_path / "a.mp4", frames(), 25, sound=True), tmp_path / "out", keep="p0"
        )
    with av.open(result.copy) as copy:
        assert len(copy.streams.audio) == 1
        pictures = [frame.to_ndarray(format="rgb24") for frame in copy.decode(video=0)]
    assert len(pictures) == 45 and [match.name for match in result.visible] == ["p0"]
    assert min(painted(pixels, 592 - 8 * index) for index, pixels in enumerate(pictures) if index > 3) > 0.98
    assert (
        max(painted(pixels, 30) for pixels in pictures[:20]) < 0.2
        and min(painted(pixels, 30) for pixels in pictures[35:]) > 0.98
    )


@pytest.mark.parametrize("name", ["size-changes.ts", "clock-restarts.ts"])
def test_joined_clips_are_covered_to_their_end(models, data, tmp_path, name):
    with Gallery(tmp_path / "g.db") as gallery:
        gallery.add_people([data / "awkward/people"])
        matches = gallery.identify(data / "awkward/files" / name)
        assert {"p01", "p02"} <= {match.name for match in matches} and max(match.face.end for match in matches) < 5
        (result,) = facehull.redact(gallery, data / "awkward/files" / name, tmp_path, keep="p01")
        assert not result.error and {match.name for match in gallery.identify(result.copy)} == {"p01"}


def test_cover_bridges_gaps_and_a_flash_but_ends_at_a_cut():
    times, box = np.arange(100) / 10, np.array([100.0, 100, 200, 200])
    shots = np.searchsorted([32, 33, 42], np.arange(100), "right")
    sightings = [Sighting(frame, box + 2 * frame, 0.9) for frame in (10, 11, 30, 31, 33, 40)]
    ((first, _, boxes, _),) = Covering([*sightings, Sighting(80, box, 0.45)], times, shots).stretches()
    assert (first, first + len(boxes)) == (5, 42)
    truth = box + 2 * np.arange(5, 42)[:, None]
    assert (boxes[:, :2] < truth[:, :2]).all() and (boxes[:, 2:] > truth[:, 2:]).all()


def test_redacting_over_http(neural_gallery, trio, tmp_path):
    clip = write_clip(trio.with_name("a.mkv"), [texture(160, 120, seed) for seed in range(50)], 10)
    with Gallery(neural_gallery) as gallery:
        number = gallery.group(trio).files[0].appearances[0].file
        gallery.name_box("p1", clip, (10, 10, 70, 80), at=1)
        clip_number = gallery.find("p1", clip)[0].appearances[0].file
    with serving("--gallery", neural_gallery) as (_, address, headers):
        client = httpx.Client(base_url=f"{address}/api", headers=headers, timeout=60)
        answer = client.post("/redact?keep=p1", files={"file": trio.read_bytes()})
        refused = client.post("/redact", files={"file": b"text"})
        part = b'--b\r\nContent-Disposition: form-data; name="file"; filename="a\0.jpg"\r\n\r\n%s\r\n--b--\r\n'
        with_nul = client.post(
            "/redact", content=part % trio.read_bytes(), headers={"Content-Type": "multipart/form-data; boundary=b"}
        )
        cut_short = client.post("/redact", files={"file": clip.read_bytes()[: clip.stat().st_size // 2]})
        unredacted = client.post("/downloads", json={"name": "a", "files": [number], "keep": ["p1"]})
        past_the_end = client.get(f"/files/{clip_number}/clip?start=99")
    assert (with_nul.status_code, cut_short.status_code) == (200, 200) and "Facehull-Problem" in cut_short.headers
    assert "go with redact" in unredacted.text and "ends before 99 s" in past_the_end.text
    assert unredacted.is_client_error and past_the_end.is_client_error
    assert hidden_in(BytesIO(answer.content)) == [True, True, False] and refused.status_code == 422
    assert json.loads(answer.headers["Facehull-Visible"]) == {"p1": 1}
