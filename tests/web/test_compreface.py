"""CompreFace's own client, and the requests that Double Take makes, against a real server."""

import base64
import io
import uuid

import pytest
from clients import client_of
from helpers import rgb, side_by_side
from PIL import Image

from benchmarks.compose import texture
from facehull.web.compreface import example_routes, recognition_routes


def jpeg(pixels):
    Image.fromarray(pixels).save(file := io.BytesIO(), "JPEG", quality=95)
    return file.getvalue()


@pytest.fixture
def client(models, tmp_path):
    with client_of("--gallery", tmp_path / "g.db", "--max-upload", 2) as client:
        client.headers["x-api-key"] = client.headers.pop("authorization").removeprefix("Bearer ")
        client.base_url = client.base_url.join("/api/v1/")
        yield client


def test_every_call_of_the_sdk(client, orl):
    compreface = pytest.importorskip("compreface", reason="needs `pip install --no-deps compreface-sdk`")
    options = {"limit": 0, "det_prob_threshold": 0.8, "face_plugins": "age,gender,landmarks,calculator", "status": True}
    server = compreface.CompreFace("http://127.0.0.1", str(client.base_url.port), options)
    key, ada, bob = client.headers["x-api-key"], list(map(str, orl[0])), list(map(str, orl[1]))
    recognition = server.init_face_recognition(key)
    examples, subjects = recognition.get_face_collection(), recognition.get_subjects()

    assert subjects.add("Zoë") == {"subject": "Zoë"} and subjects.add("Zoë")["code"] == 43
    assert recognition.recognize(ada[5])["result"][0]["subjects"] == []
    added = [examples.add(photo, "Zoë") for photo in ada[:3]] + [examples.add(bob[0], "Bob")]
    assert examples.list()["faces"] == added and len({uuid.UUID(each["image_id"]) for each in added}) == 4
    assert subjects.update("Zoë", "Ada") == {"updated": True} and subjects.list() == {"subjects": ["Ada", "Bob"]}

    answer = recognition.recognize(ada[5], options | {"prediction_count": 2})
    (face,) = answer["result"]
    assert [(each["subject"], each["similarity"] >= 0.9) for each in face["subjects"]] == [
        ("Ada", True),
        ("Bob", False),
    ]
    assert set(face) == {"box", "landmarks", "embedding", "subjects", "execution_time"} and "plugins_versions" in answer
    assert recognition.recognize(str(orl[9][0]))["result"][0]["subjects"][0]["similarity"] < 0.6
    for photo, is_same in ((ada[5], True), (bob[1], False)):
        with_example = examples.verify(photo, added[0]["image_id"])["result"][0]
        (two_photos,) = server.init_face_verification(key).verify(ada[0], photo)["result"][0]["face_matches"]
        for found in (with_example["similarity"], two_photos["similarity"]):
            assert found >= 0.9 if is_same else found < 0.6
    (detected,) = server.init_face_detection(key).detect(ada[5])["result"]
    assert detected["box"] == face["box"] and len(detected["landmarks"]) == 5

    assert examples.delete(added[3]["image_id"]) == added[3] and examples.delete(added[3]["image_id"])["code"] == 11
    assert examples.delete_all("Ada") == {"deleted": 3} and subjects.list() == {"subjects": ["Ada", "Bob"]}
    assert subjects.delete("Bob") == {"subject": "Bob"} and subjects.delete("Bob")["code"] == 42
    assert subjects.delete_all() == {"deleted": 1} and subjects.list() == {"subjects": []}


def test_double_take_trains_recognises_and_retrains(client, orl):
    def recognised(pixels):
        query = "face_plugins=undefined&det_prob_threshold=0.8"
        return client.post(f"recognition/recognize?{query}", files={"file": ("a.jpg", jpeg(pixels))}).json()

    assert recognised(texture(320, 240))["code"] == 28
    for _ in range(2):
        assert client.delete("recognition/faces?subject=ada").status_code == 200
        for photo in (*orl[0][:3], orl[0][0]):
            trained = client.post("recognition/faces?subject=ada", files={"file": ("a.jpg", jpeg(rgb(photo)))})
            assert trained.status_code == 201
        assert client.get("recognition/faces?size=2&page=1").json()["total_elements"] == 3
        faces = sorted(recognised(side_by_side(orl[0][5], orl[9][0]))["result"], key=lambda face: face["box"]["x_min"])
        (known,), (stranger,) = (face["subjects"] for face in faces)
        assert known["subject"] == "ada" and known["similarity"] >= 0.9 and stranger["similarity"] < 0.4
    two = jpeg(side_by_side(orl[0][5], orl[9][0]))
    assert client.post("recognition/faces?subject=ada", files={"file": two}).json()["code"] == 31
    assert len(client.post("recognition/recognize?limit=1", files={"file": two}).json()["result"]) == 1


def test_wishes_may_come_in_the_form_or_be_empty(client, orl):
    photo = {"file": orl[0][0].read_bytes()}
    assert client.post("recognition/faces", data={"subject": "Ada"}, files=photo).json()["subject"] == "Ada"
    assert client.post("recognition/faces", files=photo).status_code == 400
    assert client.post("recognition/recognize?limit=&det_prob_threshold=", files=photo).status_code == 200
    assert client.post("recognition/recognize", data={"det_prob_threshold": "0.999"}, files=photo).json()["code"] == 28


def test_base64_embeddings_and_saved_pictures(client, orl):
    first, second = (base64.b64encode(photo.read_bytes()).decode() for photo in orl[0][:2])
    example = client.post("recognition/faces", params={"subject": "a/b"}, json={"file": first}).json()["image_id"]
    query = "face_plugins=calculator&detect_faces=false"
    (face,) = client.post(f"recognition/recognize?{query}", json={"file": f"data:image/x;base64,{second}"}).json()[
        "result"
    ]
    assert face["subjects"][0]["similarity"] >= 0.9 and face["box"]["x_max"] == 92
    both = client.post("verification/verify", json={"source_image": first, "target_image": second}).json()
    assert both["result"][0]["face_matches"][0]["similarity"] >= 0.9

    kept = {"embeddings": [face["embedding"]]}
    assert (
        client.post("recognition/embeddings/recognize", json=kept).json()["result"][0]["similarities"][0]["subject"]
        == "a/b"
    )
    assert (
        client.post(f"recognition/embeddings/faces/{example}/verify", json=kept).json()["result"][0]["similarity"]
        >= 0.9
    )
    sides = {"source": face["embedding"], "targets": [[-each for each in face["embedding"]]]}
    assert client.post("verification/embeddings/verify", json=sides).json()["result"][0]["similarity"] < 0.6

    saved, key = client.get(f"recognition/faces/{example}/img").content, client.headers["x-api-key"]
    assert saved[:2] == b"\xff\xd8" and client.get(f"static/{key}/images/{example}").content == saved
    assert client.get(f"static/wrong/images/{example}").status_code == 401
    assert client.delete("recognition/faces?subject=").status_code == 400
    listed = client.post("recognition/faces/delete", json=[example, str(uuid.uuid4())]).json()
    assert listed == [{"image_id": example, "subject": "a/b"}]
    assert client.delete("recognition/subjects/a%2Fb").json() == {"subject": "a/b"}


def test_every_route_is_guarded_and_refuses_bad_bodies_in_comprefaces_form(client, orl):
    example = client.post("recognition/faces?subject=a", files={"file": orl[0][0].read_bytes()}).json()["image_id"]
    routes = [
        (method, route.path.format(image_id=example, key="wrong").lstrip("/"))
        for module in (example_routes, recognition_routes)
        for route in module.router.routes
        for method in route.methods
        if ":path" not in route.path
    ] + [("PUT", "recognition/subjects/a"), ("DELETE", "recognition/subjects/a")]
    assert len(routes) > 20

    def assert_refused(method, path, statuses=(400,), **request):
        answer = client.request(method, f"{path}?subject=a", **request)
        assert answer.status_code in statuses and set(answer.json()) == {"message", "code"}, (method, path, request)

    for method, path in routes:
        assert_refused(method, path, (401,), headers={"x-api-key": "wrong"})
        assert_refused(method, path, headers={"Host": "evil.invalid"})
        assert_refused(method, path, (403,), headers={"Origin": "http://evil.invalid"})
        if method in ("POST", "PUT"):
            assert_refused(method, path, (413,), content=bytes(2_100_000), headers={"Content-Type": "application/json"})
            for body in (
                b"{",
                b"7",
                b'{"file": 7}',
                b'{"file": "%"}',
                b"[" * 9999,
                b'{"file": "\\ud800", "subject": 1}',
            ):
                assert_refused(method, path, content=body, headers={"Content-Type": "application/json"})
            assert_refused(method, path, files={"file": b"not a picture"})
            assert_refused(method, path, content=b"--", headers={"Content-Type": "multipart/form-data"})
    del client.headers["x-api-key"]
    for method, path in routes:
        assert_refused(method, path, (401,))
