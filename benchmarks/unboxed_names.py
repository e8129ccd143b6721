"""Naming an album from Google Takeout's JSON, which says who is in a photo but not where.

Each photo has one to four faces side by side, and no face is used twice. Some people are in ten times as many photos as
others, and everyone has a partner who is often with them. Nothing is asked, and nothing is answered.
"""

import json
import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.compose import paste, texture
from benchmarks.data import people_in
from benchmarks.report import table
from facehull import Gallery

PLACE, MISSING, WRONG = 240, 0.15, 0.02
WITH_PARTNER = 0.5
WILD = ("wild83/train", "wild83/gallery", "wild83/probe")
ALBUMS = {
    "wild83": (WILD, 2000, {}),
    "wild83, a third of the people never named": (WILD, 2000, {"strangers": 1 / 3}),
    "wild83, half the names missing": (WILD, 2000, {"missing": 0.5}),
    "wild83, 300 photos": (WILD, 300, {}),
    "fgnet, all ages": (("fgnet",), 220, {}),
}


def photos_of(folders):
    people = {}
    for name, files in (each for folder in folders for each in people_in(folder).items()):
        people.setdefault(name, []).extend(files)
    return people


def write_album(folder, people, photos, *, strangers=0.0, missing=MISSING, seed=0):
    """Gives who is in each file, from left to right, and the people who have a name."""
    random, everyone, truth = np.random.default_rng(seed), list(people), {}
    left = {name: [files[row] for row in random.permutation(len(files))] for name, files in people.items()}
    weights = dict(zip(everyone, random.permutation(np.geomspace(1, 10, len(everyone))), strict=True))
    named = random.permutation(everyone)[round(strangers * len(everyone)) :].tolist()
    folder.mkdir()
    for number in range(photos):
        present = _company(random, everyone, {name: weight for name, weight in weights.items() if left[name]})
        canvas = texture(PLACE * len(present), PLACE, number)
        for place, name in enumerate(present):
            picture = Image.open(left[name].pop()).convert("RGB")
            picture.thumbnail((PLACE - 60,) * 2)
            paste(
                canvas, np.asarray(picture), PLACE * place + (PLACE - picture.width) / 2, (PLACE - picture.height) / 2
            )
        Image.fromarray(canvas).save(path := folder / f"IMG_{number:04}.jpg", quality=92)
        listed = [name for name in present if name in named and random.random() >= missing]
        listed = sorted(str(random.choice(named)) if random.random() < WRONG else name for name in listed)
        fields = {"photoTakenTime": {"timestamp": str(10**9 + number)}, "people": [{"name": each} for each in listed]}
        path.with_name(f"{path.name}.supplemental-metadata.json").write_text(json.dumps(fields))
        truth[str(path)] = present
    return truth, set(named)


def _company(random, everyone, weights):
    shares = np.array([*weights.values()])
    size = min(random.choice(4, p=[0.35, 0.35, 0.2, 0.1]) + 1, len(weights))
    present = random.choice([*weights], size, replace=False, p=shares / shares.sum()).tolist()
    partner = everyone[(everyone.index(present[0]) ^ 1) % len(everyone)]
    if size > 1 and partner in weights and partner not in present and random.random() < WITH_PARTNER:
        present[1] = partner
    return random.permutation(present).tolist()


def outcome(gallery, truth, named):
    """Every face that was put into a photo counts, found or not."""
    total = Counter()
    for file in gallery.group().files:
        widest = {}
        for seen in sorted(file.appearances, key=lambda seen: seen.face.box[2] - seen.face.box[0]):
            widest[(seen.face.box[0] + seen.face.box[2]) // 2 // PLACE] = seen.name
        for place, name in enumerate(truth[file.source]):
            given = widest.get(place)
            total.update(faces=1, known=name in named, right=given == name, wrong=given not in (None, name))
    return total


def measure(folders, photos, **how):
    with tempfile.TemporaryDirectory() as scratch, Gallery(Path(scratch, "g.db")) as gallery:
        truth, named = write_album(Path(scratch, "album"), photos_of(folders), photos, **how)
        account = gallery.index(Path(scratch, "album"))
        total = outcome(gallery, truth, named)
        total.update(named=len(named), placed=len(gallery.people()), unclear=len(account.unclear))
    return total


def rows(albums):
    for title, (folders, photos, how) in albums.items():
        total = measure(folders, photos, **how)
        yield (
            title,
            f"{total['faces']:,}",
            f"{100 * total['right'] / total['known']:.1f}",
            f"{100 * total['wrong'] / total['faces']:.2f}",
            f"{total['placed']} of {total['named']}",
            total["unclear"],
        )


if __name__ == "__main__":
    chosen = {title: album for title, album in ALBUMS.items() if not sys.argv[1:] or title in sys.argv}
    table(["Album", "Faces", "Named right", "Named wrongly", "Names placed", "Groups to ask about"], rows(chosen))
