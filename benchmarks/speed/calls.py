"""Each call through Python, the command line and HTTP, on one input and on one of ten times the size."""

import shutil
import time
from functools import partial

import httpx
from PIL import Image

import facehull
from benchmarks.compose import write_clip
from benchmarks.data import people_in
from benchmarks.speed.measure import FACEHULL, WORK, call, folder_of, made_once, process, served
from benchmarks.speed.photos import compose_large
from benchmarks.speed.video import RATE, frames

HEADER = ("Call, on the small input; on the large one", "Python", "Command line", "HTTP")
SCRATCH = WORK / "scratch"


class Inputs:
    """8 people, 40 photos to enrol them, 96 to index, 5 s of 360p and a photo of 1.2 megapixels, times `scale`."""

    def __init__(self, scale):
        def first(part, most):
            return {name: files[:most] for name, files in list(people_in(f"wild83/{part}").items())[: 8 * scale]}

        def album(folder):
            folder.mkdir()
            for name, files in first("probe", 12).items():
                for file in files:
                    shutil.copy(file, folder / f"{name}-{file.name}")
            large = Image.open(made_once("large", compose_large) / "000.jpg")
            large.resize([round(side * (scale / 10) ** 0.5) for side in large.size]).save(folder / "0.jpg", quality=90)

        self.people = folder_of(f"{8 * scale}-people", first("gallery", 5))
        self.album = made_once(f"album-{scale}", album)
        self.clip = made_once(f"360p-{scale}.mp4", partial(write_clip, frames=frames(360, 5 * scale), rate=RATE))
        self.photo, (self.selfie, self.other, *_) = self.album / "0.jpg", sorted((self.people / "p01").iterdir())


def in_python(given, path):
    with facehull.Gallery(path) as gallery:
        gallery.detect(given.photo, descriptors=True)
        yield "add", lambda: gallery.add_people(given.people)
        yield "index", lambda: gallery.index(given.album)
        yield "identify", lambda: gallery.identify(given.album)
        yield "detect, the photo", lambda: gallery.detect(given.photo)
        yield "verify, two small photos", lambda: gallery.verify(given.selfie, given.other)
        yield "find", lambda: gallery.find("p01")
        yield "find --like", lambda: gallery.find_like(given.selfie)
        yield "redact, the photo", lambda: facehull.redact(gallery, given.photo, SCRATCH / "out")
        yield "redact, the clip", lambda: facehull.redact(gallery, given.clip, SCRATCH / "out")
        yield "timeline", lambda: facehull.timeline(gallery, given.clip, remember=False)
        yield "a face's thumbnail", lambda: gallery.picture(1)
        yield "check", gallery.check
        yield "merge", lambda: gallery.merge("p02", "p03")
        yield "undo", gallery.undo
        yield "remove", lambda: gallery.remove("p01")


def on_the_command_line(given, path):
    def command(*words):
        return partial(process, *FACEHULL, *words, "--gallery", path)

    yield "add", command("add", given.people)
    yield "index", command("index", given.album)
    yield "identify", command("identify", given.album)
    yield "detect, the photo", partial(process, *FACEHULL, "detect", given.photo)
    yield "verify, two small photos", command("verify", given.selfie, given.other)
    yield "find", command("find", "p01")
    yield "find --like", command("find", "--like", given.selfie)
    yield "redact, the photo", command("redact", given.photo, "--out", SCRATCH / "out")
    yield "redact, the clip", command("redact", given.clip, "--out", SCRATCH / "out")
    yield "timeline", command("timeline", given.clip, "--no-memory")
    yield "check", command("check")
    yield "merge", command("merge", "p02", "p03")
    yield "undo", command("undo")
    yield "remove", command("remove", "p01")


def over_http(given, path):
    (watched := SCRATCH / "watched").mkdir()
    with (
        served(path, watched) as (address, token, _),
        httpx.Client(base_url=f"http://{address}/api", timeout=600, trust_env=False) as client,
    ):
        client.headers["Authorization"] = f"Bearer {token}"

        def send(route, method="POST", files=(), **options):
            uploads = [(field, (file.name, file.read_bytes())) for field, file in files]
            return client.request(method, route, files=uploads or None, **options).raise_for_status()

        def each_in(folder):
            return [("files", file) for file in sorted(folder.iterdir())]

        def index():
            job = send("/index").json()["id"]
            while send(f"/jobs/{job}", "GET").json()["state"] == "running":
                time.sleep(0.02)

        index()
        send("/detect?descriptors=true", files=[("files", given.photo)])
        people = sorted(given.people.iterdir())
        yield "add", lambda: [send("/people", files=each_in(own), data={"name": own.name}) for own in people]
        shutil.copytree(given.album, watched, dirs_exist_ok=True)
        yield "index", index
        yield "identify", partial(send, "/identify", files=each_in(given.album))
        yield "detect, the photo", partial(send, "/detect", files=[("files", given.photo)])
        yield "verify, two small photos", partial(send, "/verify", files=[("a", given.selfie), ("b", given.other)])
        yield "find", partial(send, "/find?name=p01", "GET")
        yield "find --like", partial(send, "/find/like", files=[("file", given.selfie)])
        yield "redact, the photo", partial(send, "/redact", files=[("file", given.photo)])
        yield "redact, the clip", partial(send, "/redact", files=[("file", given.clip)])
        yield "timeline", partial(send, "/timeline", files=[("file", given.clip)])
        yield "a face's thumbnail", partial(send, "/faces/1", "GET")
        yield "the photo's thumbnail", partial(send, f"/files/{5 * len(people) + 1}/picture?side=320", "GET")
        yield "check", partial(send, "/check", "GET")
        yield "merge", partial(send, "/person/merge", json={"name": "p02", "into": "p03"})
        yield "undo", partial(send, "/undo")
        yield "remove", partial(send, "/person?name=p01", "DELETE")


def timed(calls, given):
    shutil.rmtree(SCRATCH, ignore_errors=True)
    SCRATCH.mkdir()
    return {name: call(work, best_of=1) for name, work in calls(given, SCRATCH / "g.db")}


def rows():
    sizes = Inputs(1), Inputs(10)
    columns = [[timed(calls, given) for given in sizes] for calls in (in_python, on_the_command_line, over_http)]
    for name in columns[-1][0]:
        yield name, *("; ".join(str(runs[name]) for runs in column if name in runs) for column in columns)
