import re

import cv2
import numpy as np
import pytest
from helpers import ROOT, records, rgb, run, side_by_side
from PIL import Image

import facehull
from benchmarks.compose import paste, texture, write_clip


@pytest.mark.parametrize(("descriptor", "width"), [("sface", 128), ("mlbp", 7080), ("lbp", 4720), ("pixels", 1800)])
def test_a_kept_descriptor_is_named_and_compared_as_its_photo_is(
    models, people_folder, orl, tmp_path, descriptor, width
):
    photos = [orl[0][5], orl[0][4], orl[12][0]]
    faces = [each["faces"][0] for each in records(run("detect", *photos, "--descriptors", "--descriptor", descriptor))]
    kept = [face["descriptor"] for face in faces]
    assert {face["space"] for face in faces} == {descriptor} and np.shape(kept) == (3, width)
    assert np.linalg.norm(kept, axis=1) == pytest.approx(1, abs=1e-4)
    for other, photo in zip(kept[1:], photos[1:], strict=True):
        verdict = facehull.verify(photos[0], photo, descriptor=descriptor)
        assert facehull.compare(kept[0], other, space=descriptor).score == pytest.approx(verdict.score, abs=2e-4)
    with facehull.Gallery(tmp_path / "g.db", descriptor=descriptor, method="vote") as gallery:
        gallery.add_people(people_folder)
        for match, expected in zip(gallery.identify_descriptors(kept), gallery.identify(photos), strict=True):
            assert (match.name, match.score) == (expected.name, pytest.approx(expected.score, abs=2e-4))


def test_what_is_no_descriptor_of_that_space_is_refused(neural_gallery, orl):
    (face,), (other,) = (facehull.detect(orl[0][0], descriptors=True, descriptor=each) for each in ("sface", "lbp"))
    with facehull.Gallery(neural_gallery) as gallery:
        assert [match.name for match in gallery.identify_descriptors([face])] == ["p0"]
        assert gallery.compare(face, face.descriptor) and gallery.identify_descriptors([]) == []
        for broken in (0, float("nan")):
            with pytest.raises(facehull.UsageError, match="number 2 is all zeros, or holds NaN"):
                gallery.identify_descriptors([face.descriptor, [broken] * 128])
        for wrong in (other, other.descriptor, "text", [[1], [1, 2]], None):
            with pytest.raises(facehull.UsageError, match="space"):
                gallery.identify_descriptors(wrong)
        with pytest.raises(facehull.UsageError, match="descriptors"):
            facehull.compare(face, facehull.detect(orl[0][0]))


def test_a_callers_own_boxes_keep_their_order_and_place(neural_gallery, orl, tmp_path):
    Image.fromarray(side_by_side(orl[0][5], orl[1][5])).save(photo := tmp_path / "a.png")
    boxes = [(165, 50, 245, 135), (30, 45, 125, 140), (0, 150, 25, 178)]
    with facehull.Gallery(neural_gallery) as gallery:
        faces = gallery.detect(photo, descriptors=True, boxes=np.array(boxes))
        assert [match.name for match in gallery.identify_descriptors(faces)] == ["p1", "p0", None]
    assert [face.box for face in faces] == boxes and faces[2].score == faces[2].quality == 0
    (record,) = records(run("detect", photo, "--json", "--box", "165,50,245,135"))
    assert [face["box"] for face in record["faces"]] == [list(boxes[0])] and "descriptor" not in record["faces"][0]
    for wrong in ("1,2,3", "a,b,c,d", "900,900,990,990"):
        assert "a box is" in run("detect", photo, "--box", wrong, code=2).stderr


def test_quality_falls_with_blur_and_size(models, orl):
    sharp = rgb(orl[0][0])
    good, blurred, small = (
        facehull.detect(picture)[0].quality
        for picture in (
            sharp,
            cv2.GaussianBlur(sharp, (0, 0), 3),
            paste(texture(160, 120), rgb(orl[0][0], 0.4), 50, 40),
        )
    )
    assert good > 0.9 and blurred < 0.5 and small < 0.5


def test_a_track_has_one_descriptor(models, orl, tmp_path):
    clip = write_clip(tmp_path / "a.mp4", [side_by_side(orl[0][5])] * 20, 10)
    (track,) = facehull.detect(clip, descriptors=True)
    assert track.quality > 0.5 and facehull.compare(track, facehull.detect(orl[0][4], descriptors=True))
    assert run("detect", clip, "--csv").stdout.startswith("source,score,quality,x1")


def test_the_snippets_for_those_who_come_from_other_libraries(models, orl, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for name, photo in {"a.jpg": orl[0][0], "b.jpg": orl[0][1], "people/Ada/1.jpg": orl[0][2]}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(side_by_side(photo)).save(name)
    snippets = re.findall(r"```python\n(import facehull.*?)```", (ROOT / "docs/switching.md").read_text(), re.DOTALL)
    assert len(snippets) >= 4
    for snippet in snippets:
        exec(snippet, {})
        printed = capsys.readouterr().out.splitlines()
        assert printed == re.findall(r"print\(.*\)  # (.*)", snippet) != [], snippet
