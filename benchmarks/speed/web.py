"""Eight clients identify for a minute on loopback, while a ninth enrols a person every two seconds."""

import shutil
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle
from urllib.parse import urlsplit

import httpx

from benchmarks.data import people_in
from benchmarks.speed.measure import FACEHULL, WORK, Run, galleries, process, versus
from benchmarks.speed.photos import small_photos

SECONDS, CLIENTS = 60, 8


def load(link):
    """The status of each identification and of each enrolment."""
    photos = [path.read_bytes() for path in sorted(small_photos().rglob("*.jpg"))]
    options = {
        "base_url": f"http://{link.netloc}",
        "headers": {"Authorization": f"Bearer {link.query.removeprefix('token=')}"},
        "timeout": 60,
        "trust_env": False,
    }
    with httpx.Client(**options) as client, ThreadPoolExecutor(CLIENTS + 1) as pool:
        client.post("/api/identify", files={"files": photos[0]})
        end = time.monotonic() + SECONDS

        def identify(number):
            return [
                client.post("/api/identify", files={"files": photo}).status_code
                for photo in until(end, cycle(photos[number::CLIENTS]))
            ]

        def enrol():
            for name, files in until(end, list(people_in("wild83/gallery").items())[40:]):
                yield client.post(
                    "/api/people", data={"name": name}, files=[("files", file.read_bytes()) for file in files[:3]]
                ).status_code
                time.sleep(2)

        enrolling = pool.submit(list, enrol())
        return [status for statuses in pool.map(identify, range(CLIENTS)) for status in statuses], enrolling.result()


def until(end, items):
    for item in items:
        if time.monotonic() >= end:
            return
        yield item


def rows():
    gallery = shutil.copy(galleries()[0], WORK / "served.db")
    command_line = process(*FACEHULL, "identify", small_photos(), "--json", "--gallery", gallery)
    with subprocess.Popen(
        [*FACEHULL, "serve", "--port", "0", "--gallery", gallery], stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            identified, enrolled = load(urlsplit(server.stdout.readline().strip()))
        finally:
            server.terminate()
    errors = sum(status != 200 for status in identified + enrolled)
    notes = f"{len(identified):,} photos and {len(enrolled)} enrolments, {errors} errors"
    ours, theirs = Run(SECONDS / len(identified)), Run(command_line.seconds / len(command_line.records))
    yield (
        *versus("REST, eight clients, a photo", ours, "facehull's command line", theirs)[:4],
        f"{theirs.seconds / ours.seconds:.2f}x",
        notes,
    )
