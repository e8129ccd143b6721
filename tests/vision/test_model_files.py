"""Fetching the networks from a stand-in hub on loopback, and doing without them."""

import shutil
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from helpers import SFACE, names_in, records, run

import facehull
from facehull.networks import NETWORKS, YUNET
from facehull.vision.model_files import locate

BUFFALO = NETWORKS["buffalo_s"].file
FILES = {model.path_in_repository or model.name: model for model in (YUNET, SFACE, BUFFALO)}
PINNED = {f"/{model.repository}/resolve/{model.revision}/{model.name}" for model in (YUNET, SFACE)}


@pytest.fixture
def hub(models):
    """`troubles` are what befalls the next requests of each method."""

    class Hub(BaseHTTPRequestHandler):
        def answer(self):
            server.asked.append((self.command, self.path, self.headers))
            trouble = next(server.troubles[self.command], None)
            revision, name = self.path.split("/", 5)[4:]
            if trouble == "busy" or (server.has_only_main and revision != "main"):
                self.send_response(503 if trouble else 404)
                self.send_header("X-Error-Code", "" if trouble else server.error_code)
                self.end_headers()
                return
            start = int(self.headers.get("Range", "bytes=0-")[6:-1])
            content = locate(FILES[name], models).read_bytes()[:: -1 if server.damaged else 1][start:]
            time.sleep(4.5 if trouble == "slow" else 0)
            self.send_response(206 if start else 200)
            for header in (
                ("ETag", f'"{YUNET.sha256}"'),
                ("X-Repo-Commit", YUNET.revision),
                ("Content-Length", len(content)),
            ):
                self.send_header(*header)
            self.end_headers()
            if self.command == "GET":
                self.wfile.write(content[:150_000] if trouble == "cut" else content)

        do_GET = do_HEAD = answer

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.asked, server.damaged, server.has_only_main = [], False, False
        server.error_code = "RevisionNotFound"
        server.troubles = {"GET": iter(()), "HEAD": iter(())}
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def offline(tmp_path):
    return {"FACEHULL_MODELS": None, "FACEHULL_CACHE": tmp_path / "cache", "FACEHULL_GALLERY": tmp_path / "g.db"}


@pytest.fixture
def online(hub, offline):
    return offline | {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}", "HF_HUB_DOWNLOAD_TIMEOUT": None}


def test_classic_stands_in_until_the_networks_are_fetched_once(hub, offline, online, orl):
    assert "classic engine" in run("add", *orl[0][:3], "--name", "Ada", env=offline).stderr
    assert "classic engine" in run("index", *orl[1][:3], env=offline).stderr
    hub.damaged = True
    message = run("identify", orl[0][0], env=online).stderr
    assert "classic engine" in message and "SHA-256" in message
    hub.damaged, hub.asked = False, []
    for is_first in (True, False):
        done = run("identify", orl[0][5], "--json", env=online)
        assert ("new numbers" in done.stderr) == is_first
        assert names_in(done) == [["Ada"]] and "classic" not in done.stderr
    assert {path for _, path, _ in hub.asked} == PINNED and sum(method == "GET" for method, *_ in hub.asked) == 2
    assert "neural engine" in run("list", env=offline).stderr
    assert records(run("index", "--json", env=offline))[0]["searched"] == 6


def test_a_hub_that_fails_is_slow_and_breaks_off_is_waited_for(hub, online, orl):
    hub.troubles = {"HEAD": iter(["busy", "busy"]), "GET": iter(["busy", "cut", "slow"])}
    done = run("verify", orl[0][0], orl[0][1], env=online | {"HF_TOKEN": "hf_mine"})
    assert all(line.startswith("Downloading") for line in done.stderr.splitlines())
    assert {headers["Authorization"] for *_, headers in hub.asked} == {"Bearer hf_mine"}
    assert [headers["Range"] for *_, headers in hub.asked if "Range" in headers] == [f"bytes={2**17}-"]


def test_the_hubs_own_timeout_holds_and_a_mirror_may_have_only_main(hub, online, orl):
    hub.troubles["GET"], hub.has_only_main = iter(["slow"]), True
    run("verify", orl[0][0], orl[0][1], env=online | {"HF_HUB_DOWNLOAD_TIMEOUT": 1})
    assert sum(method == "GET" for method, *_ in hub.asked) == 3


def test_a_named_network_is_fetched_by_its_revision_and_its_licence_is_told(hub, online, orl):
    said = run("verify", orl[0][0], orl[0][1], "--network", "Buffalo-S", env=online).stderr
    assert said.count("non-commercial research only") == 1
    assert f"/immich-app/buffalo_s/resolve/{BUFFALO.revision}/recognition/model.onnx" in {
        path for _, path, _ in hub.asked
    }
    assert not any("sface" in path for _, path, _ in hub.asked)


def test_a_mirror_may_answer_the_revision_with_a_plain_404(hub, online, orl):
    hub.has_only_main, hub.error_code = True, ""
    run("verify", orl[0][0], orl[0][1], env=online)


def test_a_named_network_is_never_replaced(offline, orl):
    message = run("add", orl[0][0], "--name", "Ada", "--network", "buffalo_s", env=offline, code=2).stderr
    assert "--models" in message and not offline["FACEHULL_GALLERY"].exists()


def test_in_a_folder_a_network_is_the_file_with_its_hash(models, tmp_path):
    (deep := tmp_path / "cache/buffalo_s/recognition").mkdir(parents=True)
    (tmp_path / "as large.onnx").write_bytes(bytes(BUFFALO.size))
    with pytest.raises(facehull.ModelError, match=r"recognition/model\.onnx from .*immich-app/buffalo_s"):
        locate(BUFFALO, tmp_path)
    assert locate(BUFFALO, shutil.copy(locate(BUFFALO, models), deep / "model.onnx").parents[3]) == deep / "model.onnx"


def test_work_without_a_gallery_never_changes_engine(offline, orl, tmp_path):
    message = run("verify", orl[0][0], orl[0][1], env=offline, code=2).stderr
    assert len(message.splitlines()) == 1 and "--models" in message and "--engine classic" in message
    run("verify", orl[0][0], orl[0][0], "--engine", "classic", env=offline)
    assert "--models" in run("redact", orl[0][0], "--out", tmp_path / "out", env=offline, code=2).stderr


def test_detect_never_changes_engine(orl, tmp_path):
    with pytest.raises(facehull.ModelError, match="classic"):
        facehull.detect(orl[0][0], models=tmp_path)


def test_an_engine_that_was_asked_for_is_never_replaced(offline, orl):
    message = run("add", orl[0][0], "--name", "Ada", "--engine", "neural", env=offline, code=2).stderr
    assert len(message.splitlines()) == 1 and "--models" in message and not offline["FACEHULL_GALLERY"].exists()


def test_a_neural_gallery_waits_for_its_networks_but_lets_people_be_removed(neural_gallery, offline, orl):
    assert "cannot download" in run("identify", orl[0][0], "--gallery", neural_gallery, env=offline, code=2).stderr
    run("remove", "p0", "--gallery", neural_gallery, env=offline)


def test_a_damaged_model_file_is_named(models, tmp_path, orl):
    shutil.copy(models / YUNET.name, tmp_path)
    (tmp_path / SFACE.name).write_bytes(b"half")
    message = run("verify", orl[0][0], orl[0][1], "--models", tmp_path, code=2).stderr
    assert len(message.splitlines()) == 1 and f"{SFACE.name} is damaged" in message
