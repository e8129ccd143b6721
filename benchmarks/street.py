"""Whether thousands of small strangers make groups: FairFace's faces, shrunk and pasted twelve to a photo.

Each person is there once, so every group is a mistake. Pass `fit` for the faces on which the constants were chosen.
"""

import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from benchmarks.compose import texture
from benchmarks.data import DATA, NEURAL, cached, scan_pictures
from benchmarks.galleries import gallery_of, scanned_as
from benchmarks.report import table
from facehull.media.sources import Item

SIDES = {"15 to 40": (20, 52), "17 to 60": (24, 90)}
"""The widths of most faces, and the sides of the crops that give them."""


def street_photos(crops, sides):
    random = np.random.default_rng(1)
    for start in range(0, len(crops) - 11, 12):
        canvas = texture(512, 384, start).copy()
        for place, crop in enumerate(crops[start : start + 12]):
            side = int(np.exp(random.uniform(*np.log(sides))))
            small = cv2.resize(Item("", crop).photo().pixels, (side, side), interpolation=cv2.INTER_AREA)
            small = cv2.GaussianBlur(small, (0, 0), random.uniform(0.4, 1.3)) if random.random() < 0.6 else small
            x, y = 128 * (place % 4) + 10, 128 * (place // 4) + 10
            canvas[y : y + side, x : x + side] = small
        yield cv2.imencode(".jpg", canvas[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, random.integers(50, 90)])[1].tobytes()


def scanned(photos):
    return list(zip(photos, scan_pictures([("", photo) for photo in photos], NEURAL, crops=True), strict=True))


def row(title, photos):
    with tempfile.TemporaryDirectory() as folder, gallery_of({}) as gallery:
        found = {}
        for number, (photo, scan) in enumerate(photos):
            (path := Path(folder, f"{number}.jpg")).write_bytes(photo)
            found[str(path)] = replace(scan, source=str(path))
        with scanned_as(found):
            account = gallery.index(folder)
    sizes = account.groups.values()
    return title, sum(sizes) + account.loose, len(sizes), max(sizes, default=0), sum(size >= 5 for size in sizes)


def rows(parts):
    crops = [crop for part in parts for crop in sorted((DATA / "fairface" / part).iterdir())]
    for widths, sides in SIDES.items():
        name = f"street-{'-'.join(parts)}-{sides[1]}"
        photos = cached(name, lambda sides=sides: scanned(list(street_photos(crops, sides))))
        yield row(f"FairFace's {' and '.join(parts)}, {widths} pixels", photos)


if __name__ == "__main__":
    chosen = [["fit"]] if "fit" in sys.argv else [["test"], ["fit", "test"]]
    table(
        ["Photos", "Faces", "Groups", "Largest", "Of five or more"], (each for parts in chosen for each in rows(parts))
    )
