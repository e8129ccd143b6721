import csv
from fractions import Fraction

import av
import httpx
import opentimelineio as otio
import pytest
from helpers import records, run, serving, side_by_side

from facehull import Gallery
from facehull.outputs.timelines import merged


def write_talk(path, orl, timecode, rate):
    """p0 for a second, then a stranger for two, then p0 again."""
    with av.open(str(path), "w") as output:
        output.metadata["timecode"] = timecode
        stream = output.add_stream("libx264", rate=rate, width=160, height=180)
        for person, photo in ((0, 4), (12, 0), (12, 0), (0, 5)):
            for _ in range(round(rate)):
                pixels = side_by_side(orl[person][photo])
                output.mux(stream.encode(av.VideoFrame.from_ndarray(pixels if not person else pixels // 2, "rgb24")))
        output.mux(stream.encode())
    return path


def test_spans_that_touch_or_overlap_are_merged():
    assert merged([(5, 6), (0, 3), (1, 2), (3.2, 4)]) == ((0, 4), (5, 6))


@pytest.mark.parametrize(("timecode", "rate"), [("10:00:00:05", 25), ("01:11:00;02", Fraction(30000, 1001))])
def test_a_timeline_in_every_form(neural_gallery, tmp_path, orl, timecode, rate):
    clip = write_talk(tmp_path / "talk.mov", orl, timecode, rate)
    (tmp_path / "talk.vtt").write_text("my subtitles")
    with Gallery(neural_gallery) as gallery:
        gallery.rename("p0", "A --> <b>")
    arguments = "timeline", clip, "--gallery", neural_gallery
    (result,) = records(run(*arguments, "--json", "--vtt", tmp_path, "--otio", tmp_path))
    people = {each["person"]: each for each in result["people"]}
    assert [round(time, 1) for span in people["A --> <b>"]["spans"] for time in span] == [0, 1, 3, 4]
    assert [round(each["seconds"], 1) for each in people.values()] == [2, 2]
    assert len(list(csv.DictReader(run(*arguments, "--csv", "--vtt", tmp_path).stdout.splitlines()))) == 3
    assert [each.name for each in sorted(tmp_path.glob("*.vtt"))] == ["talk-2.vtt", "talk.vtt"]
    assert (tmp_path / "talk-2.vtt").read_text().count("A --&gt; &lt;b&gt;") == 2

    edit = otio.adapters.read_from_file(str(tmp_path / "talk.otio"))
    first, second = next(track for track in edit.tracks if track.name == "A --> <b>").find_clips()
    assert first.source_range.start_time == edit.global_start_time == otio.opentime.from_timecode(timecode, float(rate))
    assert second.range_in_parent().start_time.value == (second.source_range.start_time - edit.global_start_time).value
    assert (
        second.range_in_parent().start_time.value == 3 * round(rate)
        and first.media_reference.target_url == clip.as_uri()
    )


def test_a_photo_has_no_timeline(neural_gallery, orl):
    assert "needs a clip" in run("timeline", orl[0][0], "--gallery", neural_gallery, code=2).stderr


def test_a_timeline_over_http(neural_gallery, tmp_path, orl):
    files = {"file": write_talk(tmp_path / "talk.mov", orl, "00:00:00:00", 25).read_bytes()}
    with serving("--gallery", neural_gallery) as (_, address, headers):
        plain, edit = (
            httpx.post(f"{address}/api/timeline?form={form}", headers=headers, files=files, timeout=60)
            for form in ("json", "otio")
        )
    assert {each["person"] for each in plain.json()["people"]} == {"p0", None}
    assert len(otio.adapters.read_from_string(edit.text).tracks) == 2
