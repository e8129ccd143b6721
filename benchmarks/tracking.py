"""Whether a name ever passes from one person to another, on clips composed from Pointing'04's second sitting.

Eight of the 15 people are enrolled from the first. All were filmed in one place before one wall, so a cut between two
of them hardly changes the picture.
"""

import tempfile
from pathlib import Path

import numpy as np

from benchmarks.compose import paste, texture, write_clip
from benchmarks.data import frames_of, people_in, pointing_clips, pointing_rows
from benchmarks.galleries import gallery_of
from benchmarks.report import table

RATE = 10
CROSSING_FRAMES, HEAD = 40, 200


def cuts(frames, random):
    """90 shots of half a second to two seconds. Yields each frame, and the x at which each person in it is."""
    person = None
    for shot in range(90):
        person = random.choice([other for other in frames if other != person])
        start = random.integers(14, 60)
        for frame in frames[person][start : start + (5, 10, 20)[shot % 3]]:
            yield frame, shot, {person: frame.shape[1] / 2}


def crossings(frames, random):
    """20 shots in which one turning head passes in front of another."""
    for shot in range(20):
        pair, background = random.choice(list(frames), 2, replace=False), texture(800, 240, shot)
        for index in range(CROSSING_FRAMES):
            canvas, along = background.copy(), index / CROSSING_FRAMES * (800 - HEAD)
            for person, left in zip(pair, (along, 800 - HEAD - along), strict=True):
                row, frame = pointing_rows()[person, 2][27 + index], frames[person][27 + index]
                x = np.clip((row["x1"] + row["x2"] - HEAD) // 2, 0, frame.shape[1] - HEAD)
                paste(canvas, frame[30:260, x : x + HEAD], left, 5)
            yield canvas, shot, dict(zip(pair, (along + HEAD / 2, 800 - HEAD / 2 - along), strict=True))


def judge(matches, shots, places, enrolled):
    """Each moment at which a track was seen is checked against who was at that place."""
    seen, named, mixed, wrong = set(), set(), 0, 0
    for match in matches:
        owners = []
        for time, (x1, _, x2, _) in match.face.path:
            index = round(time * RATE)
            near = [person for person, x in places[index].items() if abs(x - (x1 + x2) / 2) < 0.75 * HEAD]
            owners.append(near)
            seen |= {(shots[index], person) for person in near[:1] if len(near) == 1}
            named |= {(shots[index], match.name)} if match.name in near else set()
        mixed += not set.intersection(*map(set, owners))
        wrong += bool(match.name) and not any(match.name in near for near in owners)
    everyone = {(shot, person) for shot, present in zip(shots, places, strict=True) for person in present}
    brief = {(shot, person) for shot, person in everyone if shots.count(shot) <= RATE / 2}
    known = {key for key in everyone if key[1] in enrolled}
    return (
        f"{len(seen)} of {len(everyone)}",
        f"{len(seen & brief)} of {len(brief)}",
        f"{len(named)} of {len(known)}",
        f"{mixed} of {len(matches)}",
        wrong,
    )


def rows(folder):
    frames = {person: frames_of(clip) for person, (clip,) in people_in("pointing04/series2").items()}
    enrolled = dict(list(pointing_clips(1, enrolling=True).items())[:8])
    with gallery_of(enrolled) as gallery:
        for compose in (cuts, crossings):
            pictures, shots, places = zip(*compose(frames, np.random.default_rng(0)), strict=True)
            yield (
                compose.__name__,
                *judge(gallery.identify(write_clip(folder / "clip.mp4", pictures, RATE)), shots, places, enrolled),
            )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        table(
            [
                "Clip",
                "People found",
                "Of those seen for half a second",
                "Known people named",
                "Tracks that pass to someone else",
                "Tracks misnamed",
            ],
            rows(Path(scratch)),
        )
