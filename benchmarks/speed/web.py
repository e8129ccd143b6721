"""Eight clients identify for 30 seconds on loopback, while a ninth enrols a person every two seconds."""

import http.client
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle

import httpx

from benchmarks.data import people_in
from benchmarks.speed.measure import FACEHULL, WORK, Run, galleries, process, served, upload, versus
from benchmarks.speed.photos import small_photos

SECONDS, CLIENTS = 30, 8


def load(address, token):
    """Whether each identification and each enrolment went well."""
    photos = [path.read_bytes() for path in sorted(small_photos().rglob("*.jpg"))]
    options = {
        "base_url": f"http://{address}",
        "headers": {"Authorization": f"Bearer {token}"},
        "timeout": 60,
        "trust_env": False,
    }
    with httpx.Client(**options) as client, ThreadPoolExecutor(CLIENTS + 1) as pool:
        client.post("/api/identify", files={"files": photos[0]})
        end = time.monotonic() + SECONDS

        def identify(number):
            connection, own = http.client.HTTPConnection(address), until(end, cycle(photos[number::CLIENTS]))
            return [b'"faces"' in upload(connection, "/api/identify", token, "files", photo) for photo in own]

        def enrol():
            for name, files in until(end, list(people_in("wild83/gallery").items())[40:]):
                yield client.post(
                    "/api/people", data={"name": name}, files=[("files", file.read_bytes()) for file in files[:3]]
                ).is_success
                time.sleep(2)

        enrolling = pool.submit(list, enrol())
        return [each for own in pool.map(identify, range(CLIENTS)) for each in own], enrolling.result()


def until(end, items):
    for item in items:
        if time.monotonic() >= end:
            return
        yield item


def rows():
    gallery = shutil.copy(galleries()[0], WORK / "served.db")
    command_line = process(*FACEHULL, "identify", small_photos(), "--json", "--gallery", gallery)
    with served(gallery) as (address, token, _):
        identified, enrolled = load(address, token)
    errors = (identified + enrolled).count(False)
    notes = f"{len(identified):,} photos and {len(enrolled)} enrolments, {errors} errors"
    ours, theirs = Run(SECONDS / len(identified)), Run(command_line.seconds / len(command_line.records))
    yield (
        *versus("REST, eight clients, a photo", ours, "facehull's command line", theirs)[:4],
        f"{theirs.seconds / ours.seconds:.2f}x",
        notes,
    )
