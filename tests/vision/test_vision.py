from unittest.mock import patch

import cv2
import numpy as np
import pytest
from helpers import SFACE, rgb, side_by_side

import facehull
from benchmarks.compose import paste, texture
from facehull.core.samples import unit_rows
from facehull.networks import YUNET
from facehull.options import Setup
from facehull.parallel import ordered_map
from facehull.vision import runtime, search
from facehull.vision.detection import overlap
from facehull.vision.embedding import named
from facehull.vision.engine import load_engine
from facehull.vision.yunet import YuNet


@pytest.fixture(params=["classic", "neural"])
def engine(request):
    if request.param == "neural":
        request.getfixturevalue("models")
    return request.param


@pytest.fixture
def three_faces(orl):
    return np.ascontiguousarray(side_by_side(orl[0][0], orl[1][0], orl[2][0])[:160, :416])


def from_the_left(detector, picture):
    return sorted((face for face in detector.detect(picture) if face.score >= 0.6), key=lambda face: face.box[0])


def in_f32():
    return patch.dict(runtime._settings(), INFERENCE_PRECISION_HINT="f32")


@pytest.mark.parametrize("shape", [(160, 416), (448, 768)], ids=["any shape", "fixed shape"])
def test_yunet_is_decoded_as_opencv_decodes_it(models, three_faces, shape):
    tinted = (paste(texture(*shape[::-1]), three_faces, 0, 0) * (1, 0.85, 0.7)).astype(np.uint8)
    opencv = cv2.FaceDetectorYN.create(str(models / YUNET.name), "", shape[::-1], 0.6)
    expected = opencv.detect(tinted[..., ::-1].copy())[1]
    with in_f32():
        found = from_the_left(YuNet(models / YUNET.name), tinted)
    assert len(found) == len(expected) == 3
    for face, row in zip(found, sorted(expected.tolist()), strict=True):
        np.testing.assert_allclose(
            [*face.box[:2], *(face.box[2:] - face.box[:2]), *face.landmarks.ravel()], row[:14], atol=0.05
        )


def test_the_processors_own_precision_gives_the_faces_that_f32_gives(models, three_faces):
    """With bf16 a neighbouring anchor may win, so boxes are compared by their overlap."""

    def described(exact):
        detector, network = YuNet(models / YUNET.name), named("sface", models / SFACE.name, exact=exact)
        faces = [detector.refine(three_faces, face) for face in from_the_left(detector, three_faces)]
        vectors = np.vstack([network.describe(three_faces, face) for face in faces])
        return np.array([face.box for face in faces]), unit_rows(vectors)

    with in_f32():
        exact_boxes, exact = described(exact=True)
    boxes, descriptors = described(exact=False)
    assert overlap(boxes, exact_boxes).diagonal().min() > 0.85 and np.vecdot(descriptors, exact).min() > 0.98


def test_sface_gives_opencvs_descriptor_on_every_thread(models, orl):
    engine, picture = load_engine(Setup()), side_by_side(orl[0][0])
    face = engine.detector.detect(picture)[0]
    row = np.array([*face.box, *face.landmarks.ravel(), 1], np.float32)
    network = cv2.dnn.readNet(str(models / SFACE.name))
    network.setInput(
        cv2.dnn.blobFromImage(cv2.FaceRecognizerSF.create(str(models / SFACE.name), "").alignCrop(picture, row)), "data"
    )
    expected = network.forward().ravel()
    descriptors = np.vstack(list(ordered_map(lambda _: engine.sample(picture, face).descriptor, range(12), jobs=4)))
    exact = named("sface", models / SFACE.name, exact=True).describe(picture, face)
    assert (descriptors == descriptors[0]).all()
    assert unit_rows(exact)[0] @ expected / np.linalg.norm(expected) > 0.999
    assert descriptors[0] @ expected / np.linalg.norm(expected) > 0.995


def test_a_face_that_fills_4000_pixels(engine, orl):
    (face,) = facehull.detect(rgb(orl[2][0], 36), engine=engine)
    assert face.box[2] - face.box[0] > 2000


def test_small_faces_in_a_group_photo(engine, orl):
    canvas, places = texture(2400, 1500), [(150 + 360 * (i % 6), 200 + 600 * (i // 6)) for i in range(12)]
    for photos, place in zip(orl, places, strict=False):
        paste(canvas, rgb(photos[0], 0.6 if engine == "classic" else 0.4), *place)
    boxes = np.array([face.box for face in facehull.detect(canvas, engine=engine)], float)
    tiles = np.array([(x, y, x + 50, y + 60) for x, y in places], float)
    assert (overlap(tiles, boxes).max(1) > 0.2).sum() >= 11 and len(boxes) <= 13


def test_one_small_face_in_a_large_photo_leads_to_the_smaller_ones(models, data):
    canvas, photos = texture(4000, 3000), sorted((data / "lfw/images").glob("*/*"))
    for number, zoom in enumerate((0.62, 0.35, 0.35)):
        paste(canvas, rgb(photos[number], zoom), 800 + 900 * number, 1400)
    assert len(facehull.detect(canvas)) == 3


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_a_scan_on_its_side_is_named_and_boxed_where_it_lies(any_gallery, orl, turns):
    with facehull.Gallery(any_gallery) as gallery:
        for person in (0, 3, 5):
            picture = np.rot90(side_by_side(orl[person][1]), turns)
            (match,) = gallery.identify(picture)
            assert match.name == f"p{person}"
            assert np.abs(np.reshape(match.face.box, (2, 2)).mean(0) - np.array(picture.shape[1::-1]) / 2).max() < 20


def test_no_face_is_found_where_there_is_none(engine):
    assert (
        facehull.detect(texture(320, 240), engine=engine)
        == facehull.detect(np.zeros((1, 1, 3), np.uint8), engine=engine)
        == []
    )


def test_too_many_faces_are_refused(orl, monkeypatch):
    monkeypatch.setattr(search, "MAX_FACES", 1)
    with pytest.raises(facehull.UnreadableError, match="limit of 1"):
        facehull.detect(side_by_side(orl[0][0], orl[1][0]), engine="classic")
