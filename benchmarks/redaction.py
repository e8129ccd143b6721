"""Whether `redact` covers every face that it should, on scenes composed from Pointing'04 with its authors' boxes.

With DEFACE set to that program, it is run on the same files, and timed beside facehull.
"""

import os
import shutil
import sys
from functools import cache, partial

import cv2
import numpy as np
from PIL import Image

from benchmarks.compose import texture, write_clip
from benchmarks.data import central, people_in, pointing_frames, pointing_poses, pointing_rows
from benchmarks.galleries import gallery_of
from benchmarks.open_set_cases import wild_open
from benchmarks.opencv_recipe import Recipe, nearest
from benchmarks.peers import main_faces
from benchmarks.report import percent, table
from benchmarks.speed.measure import FACEHULL, WORK, folder_of, made_once, process
from benchmarks.speed.video import second_sitting
from facehull.media.sources import Item
from facehull.outputs.painting import PAINT
from facehull.research.metrics import share_by_people

RATE, SIZE, SHOT, PHOTO_ZOOM, PHOTO_EVERY = 25, (1280, 720), 50, 3, 25
ENROLLED = 8


def shots(random):
    """For each, its frames; for each frame, from back to front, a person, their frame, its place and its zoom."""
    people = partial(random.choice, list(people_in("pointing04/series2")), replace=False)
    for length in (5, 12, 25) * 3:  # Cuts to another face in the same place, before the same wall.
        (person,), start = people(1), random.integers(14, 60)
        yield 0, [[(person, start + step // 3, 450, 200, 1)] for step in range(length)]
    for shot in range(1, 4):  # Crossings.
        first, second = people(2)
        yield (
            shot,
            [
                [(first, 27 + step // 3, 200 + 10 * step, 200, 1), (second, 40 + step // 3, 700 - 10 * step, 230, 1)]
                for step in range(SHOT)
            ],
        )
    for shot in (4, 5):  # Heads that turn through all poses, straight up and down too, some of them small.
        cast = list(enumerate(zip(people(4), (1.2, 0.8, 0.5, 0.25), strict=True)))
        yield (
            shot,
            [
                [(person, step, (0, 500, 900, 1150)[place], 150, zoom) for place, (person, zoom) in cast]
                for step in range(93)
            ],
        )
    for shot in (6, 7, 8):  # In at one edge, and out at another.
        first, second = people(2)
        yield (
            shot,
            [
                [(first, 44 + step // 10, 33 * step - 380, 50, 1), (second, 40 + step // 5, 700, 720 - 20 * step, 0.8)]
                for step in range(SHOT)
            ],
        )


def scenes():
    """Each frame, and for each face at least a third in sight: whose it is, and which pixels show its middle."""
    for seed, frames in shots(np.random.default_rng(0)):
        background = texture(*SIZE, seed)
        for placed in frames:
            canvas, owners, areas = background.copy(), np.zeros(SIZE[::-1], np.uint8), []
            for number, (person, index, x, y, zoom) in enumerate(placed, 1):
                picture, row = second_sitting()[person][index], pointing_rows()[person, 2][index]
                box = np.array([row[side] for side in ("x1", "y1", "x2", "y2")])
                x1, y1, x2, y2 = (box + np.tile(box[2:] - box[:2], 2) * (0.15, 0.15, -0.15, -0.15)).astype(int).clip(0)
                middle = np.zeros(picture.shape[:2], np.uint8)
                middle[y1:y2, x1:x2] = number
                for layer, part, way in ((canvas, picture, cv2.INTER_LINEAR), (owners, middle, cv2.INTER_NEAREST)):
                    place = np.array([[zoom, 0, x], [0, zoom, y]], float)
                    cv2.warpAffine(part, place, SIZE, layer, way, cv2.BORDER_TRANSPARENT)
                areas.append((person, number, np.count_nonzero(middle) * zoom**2))
            seen = ((person, np.flatnonzero(owners == number), area) for person, number, area in areas)
            yield canvas, [(person, pixels[::7].copy()) for person, pixels, area in seen if len(pixels) > area / 3]


@cache
def truth():
    return [faces for _, faces in scenes()]


def write_photos(folder):
    folder.mkdir()
    for number, (canvas, _) in enumerate(scenes()):
        if number % PHOTO_EVERY == 0:
            Image.fromarray(cv2.resize(canvas, None, fx=PHOTO_ZOOM, fy=PHOTO_ZOOM)).save(folder / f"{number:04}.jpg")


def pictures_in(path):
    if isinstance(path, list):
        yield from (np.asarray(Image.open(each).reduce(PHOTO_ZOOM)) for each in path)
        return
    with Item("", path).clip() as clip:
        yield from (frame.pixels() for frame in clip.frames())


@cache
def recipe_gallery():
    """Everyone's level poses from the first sitting."""
    level = [
        (name, scan.source)
        for name, found in pointing_frames(1).items()
        for scan, (tilt, _) in zip(found, pointing_poses()[name, 1], strict=True)
        if not tilt
    ]
    described = main_faces("recipe", [source for _, source in level])
    return [(name, descriptor) for (name, _), frames in zip(level, described, strict=True) for descriptor in frames]


def judge(copy, hides, paint, recognise):
    """A face is covered if nine tenths of its middle are paint."""
    covered, recipe, recognised = {True: [], False: []}, Recipe(), 0
    names, descriptors = zip(*recipe_gallery(), strict=True)
    for pixels, faces in zip(pictures_in(copy), truth()[:: PHOTO_EVERY if isinstance(copy, list) else 1], strict=True):
        for person, where in faces:
            painted = (np.abs(pixels.reshape(-1, 3)[where].astype(int) - paint).max(1) < 10).mean()
            covered[hides(person)].append(painted >= 0.9 if hides(person) else painted < 0.1)
        for (x1, y1, x2, y2), descriptor in recipe.faces(pixels[..., ::-1].copy()) if recognise else ():
            own = [
                np.divmod(where, SIZE[0])
                for person, where in faces
                if hides(person) and person == nearest(descriptor, np.array(descriptors), names)
            ]
            recognised += any(x1 < x.mean() < x2 and y1 < y.mean() < y2 for y, x in own)
    hidden, shown = covered[True], covered[False]
    return (
        f"{sum(hidden)} of {len(hidden)}",
        recognised if recognise else "",
        f"{100 * np.mean(shown):.0f}%" if shown else "",
    )


def rows():
    clip = made_once("scenes.mp4", partial(write_clip, frames=(canvas for canvas, _ in scenes()), rate=RATE))
    photos, out = made_once("scenes", write_photos), WORK / "redacted"
    first = dict(list(people_in("pointing04/series1").items())[:ENROLLED])
    gallery = made_once(
        "pose-open.db", lambda path: process(*FACEHULL, "add", folder_of("pose-open", first), "--gallery", path)
    )
    chosen, recognise = list(first)[::2], "--recipe" in sys.argv
    modes = {"": lambda _: True, "--keep": lambda name: name not in chosen, "--only": lambda name: name in chosen}
    for source, title in ((clip, f"{len(truth()) / RATE:.0f} s of 720p"), (photos, "photos of 8 megapixels")):
        for option, hides in modes.items():
            shutil.rmtree(out, ignore_errors=True)
            names = [word for name in chosen for word in (option, name)] if option else []
            run = process(*FACEHULL, "redact", source, "--out", out, "--gallery", gallery, *names)
            copy = sorted(out.iterdir()) if source.is_dir() else out / clip.name
            yield title, f"`{f'redact {option}'.strip()}`", run, *judge(copy, hides, PAINT, recognise)
        for options in (
            ((), ("--scale", "1280x720" if source.is_dir() else "768x432")) if "DEFACE" in os.environ else ()
        ):
            shutil.rmtree(out)
            inputs = (
                sorted(shutil.copytree(photos, out).iterdir()) if source.is_dir() else [clip, "-o", out / clip.name]
            )
            out.mkdir(exist_ok=True)
            run = process(os.environ["DEFACE"], *inputs, "--replacewith", "solid", *options)
            copy = sorted(out.glob("*_anonymized*")) if source.is_dir() else out / clip.name
            yield title, f"`{' '.join(('deface', *options))}`", run, *judge(copy, modes[""], (0, 0, 0), recognise=False)


def in_the_wild():
    """wild-open's 40 people, of whom four at a time are chosen. Each probe's main face is hidden or not."""
    ((enrolled, probes),) = wild_open()
    people = np.array([person for person, scan in probes if scan.faces])
    with gallery_of(enrolled) as gallery:
        for option in ("keep", "only"):
            chosen, hidden = [], []
            for names in np.reshape(list(enrolled), (-1, 4)).tolist():
                consent = gallery.consent(**{option: names})
                hidden += [consent.visible("", [central(scan)]) == [None] for _, scan in probes if scan.faces]
                chosen += np.isin(people, names).tolist()
            owners, hidden, chosen = np.resize(people, len(hidden)), np.array(hidden), np.array(chosen)
            yield (
                f"`--{option}`",
                *(percent(share_by_people(hidden[rows], owners[rows]), 2) for rows in (chosen, ~chosen)),
            )


if __name__ == "__main__":
    table(
        ["Input", "Program", "Time and memory", "Faces covered", "Recognised by the recipe", "Others left in sight"],
        rows(),
    )
    table(["Option", "Faces of those named that are covered", "Others that are covered"], in_the_wild())
