"""The routes that the pages are built on."""

import io
import resource
import shutil
import zipfile

import av
import pytest
from album import save, walking
from clients import client_of, finished, uploads, wait_for_jobs
from helpers import rgb, side_by_side

from benchmarks.compose import write_clip


@pytest.fixture
def client(library):
    with client_of("--gallery", library) as client:
        wait_for_jobs(client)
        yield client


def numbers_by_name(client):
    files = [file for file, *_ in client.get("/api/search").json()]
    return {client.get(f"/api/files/{file}").json()["source"]: file for file in files}


def test_the_media_key_opens_pictures_and_nothing_else(client):
    key, file = client.get("/api/status").json()["media_key"], numbers_by_name(client)["together.jpg"]
    del client.headers["Authorization"]
    assert client.get(f"/api/files/{file}/picture", params={"key": key}).headers["content-type"] == "image/jpeg"
    for wrong in ("", "wrong", "é"):
        assert client.get(f"/api/files/{file}/picture", params={"key": wrong}).status_code == 401
    for path in ("status", "everyone", f"files/{file}", f"files/{file}/faces/1/reasons", "find?name=Mia"):
        assert client.get(f"/api/{path}", params={"key": key}).status_code == 401
    assert client.delete("/api/everyone/3", params={"key": key}).status_code == 401
    assert client.get("/api/status", headers={"Authorization": f"Bearer {key}"}).status_code == 401


def test_a_tile_is_cut_around_its_person(client, album):
    file = numbers_by_name(client)["together.jpg"]
    (face,) = (each["key"] for each in client.get(f"/api/files/{file}").json()["faces"] if each["person"] == "Zoë")
    tile = rgb(io.BytesIO(client.get(f"/api/files/{file}/picture?square=true&face={face}").content))
    assert abs(tile.astype(int) - rgb(album / "together.jpg")[:, -180:]).mean() < 4


def test_only_what_was_indexed_is_shown(models, orl, tmp_path):
    photo = save(side_by_side(orl[0][0]), tmp_path / "photos/a.jpg")
    secret = save(side_by_side(orl[1][0]), tmp_path / "secret.jpg")
    with client_of(photo.parent, "--gallery", tmp_path / "g.db") as client:
        wait_for_jobs(client)
        (file,) = numbers_by_name(client).values()
        assert rgb(io.BytesIO(client.get(f"/api/files/{file}/picture?side=80").content)).shape == (80, 71, 3)
        for asked in ("a.jpg", "..%2Fsecret.jpg", "-1", file + 1, 10**30, f"{'0' * 16}-0"):
            assert client.get(f"/api/files/{asked}/picture").status_code in (404, 422)
        shutil.copy(secret, photo)
        assert {client.get(f"/api/files/{file}/{part}").status_code for part in ("picture", "original")} == {422}
        scene = client.get(f"/api/files/{file}").json()
        assert "changed" in scene["missing"] and "facehull " not in scene["missing"]
        assert client.get(f"/api/files/{file}/faces/{scene['faces'][0]['key']}").status_code == 200
        job = finished(client, client.post("/api/downloads", json={"name": "a", "files": [file]}).json())
        assert "nothing to download" in job["error"]


def test_a_clip_is_sought_in_as_it_is_or_converted(client, album, orl, tmp_path):
    file = numbers_by_name(client)["portrait.mp4"]
    part = client.get(f"/api/files/{file}/original", headers={"Range": "bytes=100-199"})
    assert (part.status_code, part.content) == (206, (album / "portrait.mp4").read_bytes()[100:200])

    old = write_clip(tmp_path / "old.avi", walking([orl[0][0]], (320, 300), 40), 10, codec="mpeg4")
    job = finished(client, client.post("/api/drops", files=uploads(old)).json())
    with av.open(io.BytesIO(client.get(f"/api/files/{job['id']}-0/clip?start=3").content)) as converted:
        assert converted.streams.video[0].codec_context.name == "h264"
        assert [frame.time for frame in converted.decode(video=0)] == pytest.approx([n / 10 for n in range(10)])
    client.post(f"/api/jobs/{job['id']}/dismiss")
    assert client.get(f"/api/files/{job['id']}-0").status_code == 404


def test_a_download_holds_files_of_one_name_and_keeps_its_own_name_as_text(models, orl, tmp_path):
    photos = [save(side_by_side(orl[day][0]), tmp_path / f"photos/{day}/a.jpg") for day in range(2)]
    with client_of(tmp_path / "photos", "--gallery", tmp_path / "g.db") as client:
        wait_for_jobs(client)
        files = [file for file, *_ in client.get("/api/search").json()]
        job = finished(client, client.post("/api/downloads", json={"name": '../"é\r\n', "files": files}).json())
        answer = client.get(f"/api/downloads/{job['id']}")
    assert answer.headers["content-disposition"] == "attachment; filename*=UTF-8''..%2F%22%C3%A9%0D%0A.zip"
    with zipfile.ZipFile(io.BytesIO(answer.content)) as archive:
        assert {archive.read(name) for name in archive.namelist()} == {photo.read_bytes() for photo in photos}


def test_many_large_uploads_need_few_open_files(neural_gallery, orl, tmp_path):
    large = save(side_by_side(orl[0][5]), tmp_path / "a.jpg").read_bytes() + bytes(1_100_000)
    few = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (128, 128))}
    with client_of("--gallery", neural_gallery, **few) as client:
        answer = client.post("/api/identify", files=[("files", (f"{n}.jpg", large)) for n in range(140)])
    assert [[face["name"] for face in record["faces"]] for record in answer.json()] == [["p0"]] * 140


def test_a_stale_undo_takes_nothing_back(client):
    client.post("/api/hide", json={"groups": [3]})
    first, _ = client.get("/api/status").json()["decision"]
    client.post("/api/hide", json={"groups": [4]})
    assert client.post(f"/api/undo?number={first}").status_code == 422
    assert sum(hidden for _, _, hidden, _ in client.get("/api/everyone").json()) == 2
