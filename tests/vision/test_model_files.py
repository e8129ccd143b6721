"""Fetching the networks from a stand-in hub on loopback, and doing without them."""

import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from helpers import names_in, run

from facehull.vision.model_files import SFACE, YUNET


@pytest.fixture
def hub(models):
    class Hub(BaseHTTPRequestHandler):
        def do_GET(self):
            server.asked.append(self.path)
            content = (models / self.path.rsplit("/", 1)[1]).read_bytes()
            self.send_response(200)
            self.end_headers()
            self.wfile.write(content[::-1] if server.damaged else content)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.asked, server.damaged = [], False
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def offline(tmp_path):
    return {"FACEHULL_MODELS": None, "FACEHULL_CACHE": tmp_path / "cache", "FACEHULL_GALLERY": tmp_path / "g.db"}


def test_classic_stands_in_until_the_networks_are_fetched_once(hub, offline, orl):
    online = offline | {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}"}
    assert "classic engine" in run("add", *orl[0][:3], "--name", "Ada", env=offline).stderr
    hub.damaged = True
    message = run("identify", orl[0][0], env=online).stderr
    assert "classic engine" in message and "SHA-256" in message
    hub.damaged, hub.asked = False, []
    for _ in range(2):
        done = run("identify", orl[0][5], "--json", env=online)
        assert names_in(done) == [["Ada"]] and "classic" not in done.stderr
    assert hub.asked == [f"/{model.repository}/resolve/main/{model.name}" for model in (YUNET, SFACE)]
    assert "neural engine" in run("list", env=offline).stderr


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
