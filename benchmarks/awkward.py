"""Turned and dark faces: those of `awkward/`, and other people's, turned here beside an upright head."""

import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.data import DATA, people_in
from benchmarks.report import table
from facehull import Gallery

_GREY = (120, 130, 120)


def given_folders(gallery):
    for folder in (*sorted((DATA / "awkward/turned").iterdir()), DATA / "awkward/dark"):
        files = list(gallery.identify_each(folder))
        yield counted(f"awkward: {folder.name}", [(Path(file.source).stem, file.matches) for file in files])


def composed(gallery, angle):
    people, random, answers = list(people_in("wild83/probe").items()), np.random.default_rng(angle), []
    for (name, photos), (_, strangers) in zip(people[:40], people[40:], strict=False):
        for photo, stranger in zip(photos[:5], strangers, strict=False):
            canvas = Image.new("RGB", (800, 600), _GREY)
            turned = (
                Image.open(photo)
                .convert("RGB")
                .resize((220, 220))
                .rotate(angle * random.choice((1, -1)), 3, True, fillcolor=_GREY)
            )
            canvas.paste(turned, (50, 150))
            canvas.paste(Image.open(stranger).resize((220, 220)), (480, 180))
            answers.append((name, gallery.identify(canvas)))
    return counted(f"wild83, turned by {angle} degrees", answers)


def counted(case, answers):
    right = sum(name in [match.name for match in matches] for name, matches in answers)
    wrong = sum(match.name not in (None, name) for name, matches in answers for match in matches)
    return case, f"{right} of {len(answers)}", wrong


def rows():
    with tempfile.TemporaryDirectory() as folder:
        with Gallery(Path(folder, "awkward.db")) as gallery:
            gallery.add_people(DATA / "awkward/people")
            yield from given_folders(gallery)
        with Gallery(Path(folder, "wild.db")) as gallery:
            for name, photos in list(people_in("wild83/gallery").items())[:40]:
                gallery.add(name, photos[:5])
            yield from (composed(gallery, angle) for angle in (0, 45, 60, 90, 135, 180))


if __name__ == "__main__":
    table(["Pictures", "Named right", "Wrong names"], rows())
