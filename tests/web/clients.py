import time
from contextlib import contextmanager

import httpx
from helpers import serving


@contextmanager
def client_of(*arguments, **options):
    with (
        serving(*arguments, **options) as (link, address, headers),
        httpx.Client(base_url=address, headers=headers, timeout=120, trust_env=False) as client,
    ):
        client.link = link
        yield client


def uploads(*photos):
    return [("files", (photo.name, photo.read_bytes())) for photo in photos]


def finished(client, job):
    while job["state"] == "running":
        time.sleep(0.05)
        job = client.get(f"/api/jobs/{job['id']}").json()
    return job


def wait_for_jobs(client):
    for job in client.get("/api/status").json()["jobs"]:
        finished(client, job)
