import subprocess
import sys

import av
import numpy as np
import pytest
from helpers import ROOT, names, records, rgb, run, side_by_side

import facehull
from benchmarks.compose import paste, texture, write_clip
from facehull import Gallery

RATE = 20
BACKGROUND = texture(640, 300)


def scene(seconds, *actors, background=BACKGROUND):
    """Each actor is a photo, and the x positions between which it moves."""
    pictures = [rgb(photo, 1.3) for photo, _, _ in actors]
    for share in np.linspace(0, 1, round(seconds * RATE)):
        canvas = background.copy()
        for picture, (_, start, stop) in zip(pictures, actors, strict=True):
            paste(canvas, picture, start + share * (stop - start), 70)
        yield canvas


def clip(path, *scenes, **options):
    return write_clip(path, (frame for each in scenes for frame in each), RATE, **options)


def timeline(matches):
    return [
        (match.name, pytest.approx(match.face.start, abs=0.3), pytest.approx(match.face.end, abs=0.3))
        for match in matches
    ]


def test_no_name_passes_when_two_people_cross(neural_gallery, orl, tmp_path):
    path = clip(tmp_path / "a.mp4", scene(4, (orl[0][5], 20, 480), (orl[20][0], 480, 20)))
    with Gallery(neural_gallery) as gallery:
        matches = gallery.identify(path)
    assert timeline(sorted(matches, key=lambda match: str(match.name))) == [(None, 0, 4), ("p0", 0, 4)]
    for match in matches:
        for time, (x1, _, x2, _) in match.face.path:
            assert (x1 + x2) / 2 == pytest.approx(80 + 115 * (time if match.name else 4 - time), abs=25)


@pytest.mark.parametrize("same_background", [True, False])
def test_a_cut_to_another_face_in_the_same_place_ends_the_track(any_gallery, orl, tmp_path, same_background):
    middle = scene(1.5, (orl[20][0], 200, 200), background=BACKGROUND if same_background else texture(640, 300, 1))
    path = clip(tmp_path / "a.mp4", scene(2.1, (orl[0][0], 200, 200)), middle, scene(2, (orl[1][0], 200, 200)))
    with Gallery(any_gallery) as gallery:
        assert timeline(gallery.identify(path)) == [("p0", 0, 2.1), (None, 2.1, 3.6), ("p1", 3.6, 5.6)]


def test_half_a_second_is_enough_and_a_short_miss_is_bridged(neural_gallery, orl, tmp_path):
    steady = (orl[1][5], 400, 400)
    path = clip(
        tmp_path / "a.mp4", scene(1.1, steady), scene(0.5, steady, (orl[0][5], 50, 60)), scene(0.6), scene(1, steady)
    )
    with Gallery(neural_gallery) as gallery:
        assert timeline(gallery.identify(path)) == [("p1", 0, 3.2), ("p0", 1.1, 1.6)]


def test_a_clip_enrols_who_dominates_it_or_says_how_to_choose(neural_gallery, orl, tmp_path):
    talk = clip(
        tmp_path / "talk.mp4", scene(2, (orl[9][0], 250, 280)), scene(0.6, (orl[9][1], 280, 280), (orl[10][0], 20, 20))
    )
    pair = clip(tmp_path / "pair.mp4", scene(1, (orl[11][0], 120, 120), (orl[12][0], 400, 400)))
    with Gallery(neural_gallery) as gallery:
        gallery.add("Ada", talk)
        assert [names(gallery, orl[person][4]) for person in (9, 10)] == [["Ada"], [None]]
        with pytest.raises(facehull.NoFaceError, match=r"shows 2 people \(1: 1.0 s from 0.0 s on.*--face"):
            gallery.add("Bob", pair)
        gallery.add("Bob", pair, face=1)
        assert {*names(gallery, orl[11][0]), *names(gallery, orl[12][0])} == {"Bob", None}
        before = names(gallery, orl[11][0])
        gallery.add("Bob", pair, face=2)
        assert names(gallery, orl[12][0]) == before != names(gallery, orl[11][0])
    assert facehull.verify(talk, orl[9][4]) and not facehull.verify(orl[10][:2], talk)


@pytest.mark.parametrize(("name", "codec"), [("a.mp4", "libx264"), ("a.webm", "libvpx")])
def test_annotating_keeps_times_and_sound_and_writes_subtitles(classic_gallery, orl, tmp_path, name, codec):
    path = clip(tmp_path / name, scene(1.5, (orl[0][0], 100, 160)), sound=True, codec=codec)
    with Gallery(classic_gallery) as gallery:
        gallery.rename("p0", "<b>Ada</b> --> x")
    (record,) = records(
        run("identify", path, "--json", "--explain", "--annotate", tmp_path / "out", "--gallery", classic_gallery)
    )
    assert [(face["start"], face["end"]) for face in record["faces"]] == [pytest.approx((0, 1.5), abs=0.02)]
    assert (tmp_path / "out/a.vtt").read_text().splitlines()[::3] == ["WEBVTT", "&lt;b&gt;Ada&lt;/b&gt; --&gt; x"]
    assert (tmp_path / "out/a-why-1.jpg").exists()
    with av.open(tmp_path / "out/a.mp4") as video:
        frames = list(video.decode(video=0))
    assert [frame.time for frame in frames] == pytest.approx(np.arange(30) / RATE, abs=0.03)
    assert (
        np.abs(frames[15].to_ndarray(format="rgb24").astype(int) - list(scene(1.5, (orl[0][0], 100, 160)))[15]).max()
        > 100
    )
    with av.open(tmp_path / "out/a.mp4") as video:
        sound = np.hstack([samples.to_ndarray() for samples in video.decode(audio=0)])
    assert sound.size / 48_000 / len(sound) == pytest.approx(1.5, abs=0.1) and sound.std() > 0.1


def test_a_clip_that_ends_early_gives_what_it_has(classic_gallery, orl, tmp_path):
    whole = clip(tmp_path / "a.mkv", scene(6, (orl[0][0], 100, 400))).read_bytes()
    (tmp_path / "a.mkv").write_bytes(whole[: len(whole) * 2 // 3])
    (record,) = records(run("identify", tmp_path / "a.mkv", "--json", "--gallery", classic_gallery, code=2))
    assert "ends early" in record["error"] and record["faces"][0]["name"] == "p0"


def test_a_stream_gives_names_as_it_goes(neural_gallery, orl):
    with Gallery(neural_gallery) as gallery:
        stream = gallery.stream()
        frames = [*scene(1, (orl[0][5], 200, 220)), *scene(1, (orl[20][0], 220, 220)), *scene(1)]
        seen = [[match.name for match in stream.feed(frame, index / RATE)] for index, frame in enumerate(frames)]
        assert (seen[6:20], seen[32:40], seen[46:]) == ([["p0"]] * 14, [[None]] * 8, [[]] * 14)
        with pytest.raises(facehull.UsageError, match="order of time"):
            stream.feed(frames[0], 0)


def test_the_camera_example_follows_a_file(neural_gallery, orl, tmp_path):
    path = clip(tmp_path / "a.mp4", scene(1, (orl[0][5], 200, 220)), scene(1))
    assert (
        subprocess.check_output([sys.executable, ROOT / "examples/camera.py", neural_gallery, path], text=True)
        == "p0 came\np0 left\n"
    )


def test_turning_heads_are_enrolled_shown_and_named(models, data, tmp_path):
    with Gallery(tmp_path / "g.db") as gallery:
        for person in ("person01", "person02"):
            gallery.add(person, data / "pointing04/series1" / person)
        assert [set(names(gallery, data / f"pointing04/series2/person0{number}")) - {None} for number in (1, 2, 3)] == [
            {"person01"},
            {"person02"},
            set(),
        ]
    run("show", "person01", "--plots", "--out", tmp_path / "out", "--gallery", tmp_path / "g.db")
    assert len(list((tmp_path / "out").iterdir())) == 4


def test_a_stream_follows_a_rebuild(neural_gallery, orl):
    with Gallery(neural_gallery) as gallery, Gallery(neural_gallery) as other:
        stream, frame = gallery.stream(), side_by_side(orl[0][0])
        assert [match.name for match in stream.feed(frame, 0)] == ["p0"]
        for second, (handle, change) in enumerate(
            [(gallery, {"descriptor": "lbp"}), (other, {"engine": "classic"})], 1
        ):
            handle.rebuild(**change)
            assert [match.name for match in stream.feed(frame, second)] == ["p0"]
