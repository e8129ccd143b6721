"""Hiding faces in real photos, and in the inputs on which a plain search fails."""

import csv
from collections import defaultdict
from itertools import islice

import av
import numpy as np
import pytest
from helpers import records, rgb, run
from PIL import Image

import facehull
from benchmarks.real_photos import faces_by_photo, judge, paint_in, share_of_the_middle
from facehull import Gallery
from facehull.outputs.painting import PAINT
from facehull.vision.detection import Detection, overlap
from facehull.vision.tiles import in_tiles


@pytest.fixture(scope="module")
def gallery(models, data, tmp_path_factory):
    with Gallery(tmp_path_factory.mktemp("lifelike") / "g.db") as gallery:
        gallery.add_people([data / "lifelike/people"])
        yield gallery


@pytest.fixture(scope="module")
def listed(data):
    """For each file: the frame, the box and the person of each face."""
    faces = defaultdict(list)
    with (data / "lifelike/faces.csv").open() as listing:
        for row in csv.DictReader(listing):
            x, y, half = int(row["x"]), int(row["y"]), int(row["width"]) / 2
            box = np.array([x - half, y - half, x + half, y + half])
            faces[data / "lifelike" / row["file"]].append((int(row["frame"] or 0), box, row["who"]))
    return {str(path): each for path, each in faces.items()}


def paint_on_faces(results, listed):
    """For each listed face, its person and the share of its middle that is painted."""
    for result in results:
        if result.copy.endswith(".mp4"):
            with av.open(result.copy) as copy:
                pictures = [frame.to_image() for frame in copy.decode(video=0)]
        else:
            pictures = [Image.open(result.copy)]
        for frame, box, who in listed[result.source]:
            around = pictures[frame].crop(tuple(box))
            yield who, share_of_the_middle(paint_in(around), (0, 0, *around.size))


@pytest.mark.parametrize(("folder", "most_left"), [("back-lit", 1), ("large", 0), ("turned", 0), ("clips", 0)])
def test_every_face_is_covered(gallery, listed, data, tmp_path, folder, most_left):
    shares = list(paint_on_faces(facehull.redact(gallery, data / "lifelike" / folder, tmp_path), listed))
    assert len(shares) >= 18 and sum(share < 0.9 for _, share in shares) <= most_left


@pytest.mark.parametrize("folder", ["turned", "clips"])
@pytest.mark.parametrize(("option", "person"), [("keep", "p01"), ("keep", "p02"), ("only", "p01"), ("only", "p02")])
def test_nobody_is_shown_in_anothers_place(gallery, listed, data, tmp_path, folder, option, person):
    results = facehull.redact(gallery, data / "lifelike" / folder, tmp_path, **{option: person})
    shares = [((who == person) == (option == "only"), share) for who, share in paint_on_faces(results, listed)]
    assert min(share for must_be_hidden, share in shares if must_be_hidden) >= 0.9
    if person == ("p01" if option == "keep" else "p02"):
        assert np.mean([share == 0 for must_be_hidden, share in shares if not must_be_hidden]) > 0.25


def test_faces_that_lie_every_way_are_all_named(gallery, listed, data):
    for photo in (data / "lifelike/turned").iterdir():
        named = sorted(seen.name for seen in gallery.identify(photo) if seen.name)
        assert named == sorted(who for _, _, who in listed[str(photo)])


@pytest.mark.parametrize("name", ["panorama.jpg", "screenshot.jpg"])
def test_a_long_picture_is_searched_along_its_length(gallery, listed, data, name):
    photo = data / "lifelike/large" / name
    boxes = [seen.face.box for seen in gallery.identify(photo)]
    assert all(overlap(box, np.array(boxes)).max() > 0.4 for _, box, _ in listed[str(photo)])


def test_a_dim_face_under_glare_is_found(gallery, data):
    assert sum(bool(gallery.identify(photo)) for photo in (data / "lifelike/back-lit").iterdir()) >= 17


def test_real_photos_are_covered_and_their_sheets_show_the_copies(models, data, tmp_path):
    photos = sorted((data / "wider/fit").iterdir())[:40]
    options = "--out", tmp_path / "out", "--sheets", (sheets := tmp_path / "sheets"), "--json"
    results = records(run("redact", *photos, *options))
    copies = {each: tmp_path / "out" / each.name for each in photos}
    faces, clear, painted = (float(text.split()[0]) for text in judge(copies, PAINT, data))
    assert faces >= 96.5 and clear >= 99 and painted < 18
    doubts = [doubt["suspicion"] for result in results for doubt in result["doubts"]]
    first = rgb(sheets / "check-0001.jpg")
    assert doubts and max(doubts) <= 1 and (np.abs(first[36:292, 8:264].astype(int) - (255, 0, 0)).max(2) < 90).any()
    assert len(list(sheets.iterdir())) == 4
    (sheets / "check-0001.jpg").write_text("mine")
    run("redact", photos[0], *options)
    assert (sheets / "check-0001.jpg").read_text() == "mine" and len(list(sheets.iterdir())) <= 3


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_a_photo_that_lies_on_its_side_is_covered_like_an_upright_one(gallery, data, tmp_path, turns):
    covered = []
    for photo in sorted((data / "wider/fit").iterdir())[:12]:
        (result,) = facehull.redact(gallery, np.rot90(rgb(photo), turns), tmp_path)
        mask = np.rot90(paint_in(Image.open(result.copy)), -turns)
        covered += [share_of_the_middle(mask, box) >= 0.9 for box, is_clear in faces_by_photo(data)[photo] if is_clear]
    assert len(covered) > 20 and np.mean(covered) >= 0.97


def test_only_hides_a_child_at_every_age_that_the_library_has(models, data, tmp_path):
    children = [sorted(folder.iterdir()) for folder in islice(sorted((data / "fgnet").iterdir()), 8)]
    with Gallery(tmp_path / "g.db") as gallery:
        gallery.index([photo for photos in children for photo in photos])
        for number, photos in enumerate(children):
            gallery.add(f"child {number}", photos[1:4])
        for number, photos in enumerate(children):
            results = facehull.redact(gallery, photos[:8], tmp_path / str(number), only=f"child {number}")
            assert [result.source for result in results if result.visible] == []


@pytest.mark.parametrize("seed", range(5))
def test_each_point_of_a_picture_is_found_in_some_tile_with_room_around_it(seed):
    random = np.random.default_rng(seed)
    picture = np.zeros((*random.integers(300, 4000, 2), 1), np.uint8)
    points = {tuple(each) for each in random.integers(40, np.array(picture.shape[:2]) - 40, (200, 2)).tolist()}
    picture[tuple(np.transpose(list(points)))] = 1

    def search(tile):
        inner = np.argwhere(tile[40:-40, 40:-40, 0]) + 40
        return [Detection(np.array([x - 9.0, y - 9, x + 9, y + 9]), None, 1.0) for y, x in inner]

    assert {tuple(face.centre[::-1]) for face in in_tiles(search, picture)} == points
