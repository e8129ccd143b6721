"""The REST API of a real `facehull serve`."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

from clients import client_of, finished, uploads, wait_for_jobs
from helpers import records, run

from benchmarks.compose import texture, write_clip


def test_requests_are_guarded(classic_gallery, orl):
    with client_of("--gallery", classic_gallery, "--max-upload", 1) as client:
        assert client.get("/api/people").json()["total"] == 8
        for path in ("/api/people", "/api/faces/1", "/openapi.json"):
            assert {
                client.get(path, headers={"Authorization": token}).status_code for token in ("", "Bearer wrong")
            } == {401}
        assert client.get("/", headers={"Host": "evil.invalid"}).status_code == 400
        assert client.delete("/api/person?name=p0", headers={"Origin": "http://127.0.0.1:1"}).status_code == 403
        assert client.post("/api/identify", files={"files": ("a.jpg", bytes(1_100_000))}).status_code == 413
        chunks = (b'--b\r\nContent-Disposition: form-data; name="files"; filename="a"\r\n\r\n', bytes(1_100_000))
        assert (
            client.post(
                "/api/identify", content=iter(chunks), headers={"Content-Type": "multipart/form-data; boundary=b"}
            ).status_code
            == 413
        )
        assert client.post("/api/identify", data={"files": str(orl[0][0])}).status_code == 422
        refused = client.post("/api/identify", files={"files": (str(orl[0][0]), b"not a picture")})
        assert refused.status_code == 422 and "not a photo" in refused.json()["error"]
        page = client.get("/")
        assert "default-src 'self'" in page.headers["content-security-policy"] and "http" not in page.text


def test_the_api_answers_as_the_command_line_does(classic_gallery, orl, tmp_path):
    name = 'Ada "/<b>?&#%'
    with client_of("--gallery", classic_gallery) as client:
        job = client.post("/api/people?job=true", data={"name": name}, files=uploads(*orl[9][:4]))
        assert job.status_code == 202 and finished(client, job.json())["result"]["enrolled"] == {name: 4}
        answer = client.post("/api/identify?explain=true", files=uploads(orl[9][0])).json()
        assert answer == records(
            run("identify", orl[9][0].name, "--json", "--explain", "--gallery", classic_gallery, cwd=orl[9][0].parent)
        )
        assert answer[0]["faces"][0]["name"] == name
        assert client.post("/api/verify", files={side: orl[0][0].read_bytes() for side in "ab"}).json()["same"] is True
        assert client.post("/api/person/merge", json={"name": name, "into": "p0"}).status_code == 204
        assert client.get("/api/person?name=p0").json()["merged"] == [name]
        assert client.post("/api/person/rename", json={"name": "p1", "new_name": "p2"}).status_code == 422
        assert client.delete("/api/person", params={"name": name}).status_code == 404

        long_clip = write_clip(tmp_path / "a.mp4", (texture(640, 360, seed) for seed in range(120)), rate=2)
        assert long_clip.stat().st_size > 2**20
        job = client.post("/api/identify?job=true", files=uploads(long_clip)).json()
        assert finished(client, client.delete(f"/api/jobs/{job['id']}").json())["state"] == "cancelled"


def test_the_library_is_sorted_corrected_and_erased_from_outside(neural_gallery, orl, tmp_path):
    for number, photo in enumerate([*orl[9][:4], *orl[10][:3]]):
        shutil.copy(photo, tmp_path / f"{number}.pgm")
    with client_of(tmp_path, "--gallery", neural_gallery) as client:
        assert finished(client, client.post("/api/index").json())["result"]["new"] == 7
        page = client.get("/api/groups").json()
        first, second = (group for group in page["groups"] if not group["name"])
        named = client.post("/api/name", json={"name": "Zoë", "groups": [first["number"]]})
        assert len(named.json()["faces"]) == 4
        wrong = second["faces"][0]["id"]
        assert client.post("/api/split", json={"faces": [wrong]}).status_code == 200
        assert client.get(f"/api/groups/{second['number']}").json()["size"] == 2
        assert client.post("/api/undo").json()["faces"] == [wrong]
        assert client.get("/api/find?name=Zoë").json() == records(
            run("find", "Zoë", "--json", "--gallery", neural_gallery)
        )

        job = finished(client, client.post("/api/identify?job=true", files=uploads(orl[9][5])).json())
        assert job["result"][0]["faces"][0]["name"] == "Zoë"
        run("remove", "Zoë", "--gallery", neural_gallery)
        assert not any("Zoë" in client.get(f"/api/{path}").text for path in ("groups", "people", f"jobs/{job['id']}"))
        assert client.get(f"/api/faces/{first['faces'][0]['id']}").status_code == 404


def test_schemathesis_finds_no_server_error(classic_gallery, people_folder, tmp_path):
    with client_of(people_folder, "--gallery", classic_gallery) as client:
        assert finished(client, client.post("/api/index").json())["state"] == "done"
        command = [
            shutil.which("schemathesis", path=Path(sys.executable).parent),
            "run",
            str(client.base_url.join("/openapi.json")),
        ]
        command += [
            "--header",
            f"Authorization: {client.headers['authorization']}",
            "--checks",
            "not_a_server_error,response_schema_conformance",
        ]
        command += ["--phases", "coverage,fuzzing", "--max-examples", "15", "--seed", "1"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0 and re.search(r"Selected: (\d+)/\1\s+Tested: \1\b", done.stdout), done.stdout


def test_groups_and_searches_have_one_scope_and_one_kind_of_path(neural_gallery, orl, tmp_path):
    (tmp_path / "album").mkdir()
    shutil.copy(orl[0][5], tmp_path / "album/new.pgm")
    with client_of(tmp_path / "album", "--gallery", neural_gallery) as client:
        finished(client, client.post("/api/index").json())
        (group,) = (group for group in client.get("/api/groups").json()["groups"] if group["name"] == "p0")
        found = {file["source"] for file in client.get("/api/find?name=p0").json()}
        assert {face["source"] for face in client.get(f"/api/groups/{group['number']}").json()["faces"]} == found
        assert {face["source"] for face in group["faces"]} == found > {str(tmp_path / "album/new.pgm")}


def test_an_exclusion_is_given_with_an_index_and_lasts(classic_gallery, orl, tmp_path):
    (folder := tmp_path / "photos").mkdir()
    for name, photo in (("a.pgm", orl[0][5]), ("private.pgm", orl[1][5])):
        shutil.copy(photo, folder / name)
    with client_of(folder, "--no-watch", "--gallery", classic_gallery) as client:
        wait_for_jobs(client)
        assert client.post("/api/index?include=never").status_code == 422
        assert finished(client, client.post("/api/index?exclude=priv*").json())["result"]["excluded"] == 1
        assert finished(client, client.post("/api/index").json())["result"]["exclusions"] == ["priv*"]
