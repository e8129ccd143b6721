"""Other files than JPEGs of faces and H.264: `index` on each kind."""

from functools import partial

import cv2
import numpy as np
import pillow_heif
from PIL import Image

from benchmarks.compose import dng, texture, write_clip
from benchmarks.speed.measure import Run, index_afresh, made_once, versus
from benchmarks.speed.photos import compose_large
from benchmarks.speed.video import RATE, frames

PHOTOS, SECONDS = 20, 10


def large_photos():
    return [Image.open(path) for path in sorted(made_once("large", compose_large).iterdir())[:PHOTOS]]


def as_heic(folder):
    folder.mkdir()
    for number, photo in enumerate(large_photos()):
        pillow_heif.from_pillow(photo).save(folder / f"{number}.heic", enc_params={"preset": "ultrafast"})


def as_raw(folder):
    folder.mkdir()
    for number, pixels in enumerate(map(np.asarray, large_photos())):
        (folder / f"{number}.dng").write_bytes(dng(pixels, cv2.resize(pixels, (1600, 1200))))


def without_faces(folder):
    folder.mkdir()
    for number in range(PHOTOS):
        cv2.imwrite(str(folder / f"{number}.jpg"), texture(4000, 3000, number))


def rows():
    kinds = {"HEIC": as_heic, "RAW": as_raw, "JPEG without faces": without_faces}
    for kind, make in kinds.items():
        run = index_afresh(made_once(make.__name__, make), best_of=1)
        yield versus(
            f"`index`, {PHOTOS} photos of 12 megapixels: {kind}", run, notes=f"{Run(run.seconds / PHOTOS)} each"
        )
    for height, kind, codec in ((2160, "H.264", "libx264"), (1080, "HEVC", "libx265")):
        make = partial(write_clip, frames=frames(height, SECONDS), rate=RATE, codec=codec, preset="ultrafast")
        run = index_afresh(made_once(f"{height}p-{codec}.mp4", make), best_of=1)
        yield versus(f"`index`, {SECONDS} s of {height}p {kind}", run)
