"""`serve` as a service. Everything stays on loopback."""

import os
import ssl

import httpx
import pytest
import trustme
from clients import client_of, uploads
from helpers import records, run, serving

from facehull.web.hosts import Hosts

TOKEN = "0f8fad5b-d9cb-469f-a165-70867728950e"


@pytest.mark.parametrize(
    ("options", "token", "cause"),
    [
        (("--host", "0.0.0.0"), None, "other machines can reach this address, so FACEHULL_TOKEN needs"),
        (("--host", "0.0.0.0"), "short", "FACEHULL_TOKEN needs 16"),
        (("--allow-host", "*"), None, "--allow-host takes a name"),
        (("--tls-cert", __file__), None, "PEM files (--tls-key is missing)"),
        (("--tls-key", __file__), None, "needs --tls-cert"),
    ],
)
def test_an_unsafe_or_broken_setup_does_not_start(classic_gallery, options, token, cause):
    done = run(
        "serve", "--port", 0, *options, "--gallery", classic_gallery, env={"FACEHULL_TOKEN": token}, code=2, timeout=60
    )
    assert cause in done.stderr


def test_tls_other_names_and_health(classic_gallery, tmp_path):
    authority = trustme.CA()
    issued = authority.issue_cert("127.0.0.2")
    issued.cert_chain_pems[0].write_to_path(tmp_path / "cert.pem")
    issued.private_key_pem.write_to_path(tmp_path / "key.pem")
    authority.configure_trust(trusting := ssl.create_default_context())
    options = ("--host", "127.0.0.2", "--tls-cert", tmp_path / "cert.pem", "--tls-key", tmp_path / "key.pem")
    names = ("--allow-host", "facehull", "--allow-host", "localhost:9000")
    with (
        serving(*options, *names, "--gallery", classic_gallery, env=os.environ | {"FACEHULL_TOKEN": TOKEN}) as (
            link,
            address,
            _,
        ),
        httpx.Client(base_url=address, verify=trusting, trust_env=False, timeout=60) as client,
    ):
        assert address.startswith("https://127.0.0.2:") and TOKEN not in link
        health = client.get("/health")
        assert health.json() == {"status": "ok"} and "server" not in health.headers
        assert client.get("/api/people").status_code == 401
        for host, status in {
            "FaceHull:8137": 200,
            "localhost:9000": 200,
            "localhost:9001": 400,
            "evil.invalid": 400,
        }.items():
            for path in ("/health", "/api/v1/recognition/subjects"):
                assert client.get(path, headers={"Host": host, "x-api-key": TOKEN}).status_code == status


@pytest.mark.parametrize(
    ("origin", "host", "trusted"),
    [
        ("http://nas:8137", "nas:8137", True),
        ("http://nas:5000", "nas:8137", False),
        ("https://faces.example", "127.0.0.1:8137", True),
        ("https://faces.example.evil.invalid", "faces.example", False),
        ("http://localhost:8137", "127.0.0.1:8137", True),
        ("null", "nas:8137", False),
        ("http://nas:8137@evil.invalid", "nas:8137", False),
    ],
)
def test_which_origins_are_trusted(origin, host, trusted):
    assert Hosts.of("http", 8137, ["nas", "https://faces.example/"]).trusts(origin, host) == trusted


def test_descriptors_over_http(neural_gallery, orl):
    with client_of("--gallery", neural_gallery, "--max-upload", 2) as client:
        (record,) = client.post("/api/detect?descriptors=true", files=uploads(orl[0][5])).json()
        assert [record] == records(run("detect", orl[0][5].name, "--descriptors", cwd=orl[0][5].parent))
        kept = record["faces"][0]["descriptor"]
        assert client.post("/api/descriptors/identify", json={"descriptors": [kept]}).json()[0]["name"] == "p0"
        assert client.post("/api/descriptors/compare", json={"a": kept, "b": [kept], "space": "sface"}).json()["same"]
        (other,) = client.post(
            "/api/detect?descriptors=true&descriptor=lbp&box=5,20,85,110", files=uploads(orl[0][5])
        ).json()
        assert [(face["space"], face["box"]) for face in other["faces"]] == [("lbp", [5, 20, 85, 110])]

        misplaced = client.post("/api/detect", data={"box": "5,20,85,110"}, files=uploads(orl[0][5]))
        assert misplaced.status_code == 400 and "box goes in the query" in misplaced.text
        for path in ("/api/detect", "/api/descriptors/identify", "/api/descriptors/compare"):
            refusals = [
                client.post(path, headers={"Authorization": "Bearer wrong"}),
                client.post(path, headers={"Host": "evil.invalid"}),
                client.post(path, headers={"Origin": "http://evil.invalid"}),
                client.post(path, files={"files": bytes(2_100_000)}),
                client.post(path, json={"descriptors": [kept], "a": kept, "b": kept, "space": "lbp"}),
            ]
            assert [each.status_code for each in refusals] == [401, 400, 403, 413, 422]
