"""Two to four Pointing'04 clips moving over a textured background, with a cut every five seconds."""

from collections import Counter
from functools import cache, partial

import cv2
import numpy as np

from benchmarks.compose import paste, texture, write_clip
from benchmarks.data import frames_of, people_in
from benchmarks.speed.measure import folder_of, identify_both, made_once, versus

RATE, SHOT = 25, 5
SOURCE_RATE = 10


@cache
def second_sitting():
    return {person: frames_of(clip) for person, (clip,) in people_in("pointing04/series2").items()}


def casts(seconds):
    random = np.random.default_rng(seconds)
    return [
        random.permutation(list(people_in("pointing04/series2")))[: 2 + shot % 3].tolist()
        for shot in range(seconds // SHOT)
    ]


def frames(height, seconds):
    width, zoom = height * 16 // 9, height / 800
    for shot, cast in enumerate(casts(seconds)):
        background = texture(width, height, shot)
        for index in range(SHOT * RATE):
            canvas = background.copy()
            for place, person in enumerate(cast):
                picture = cv2.resize(
                    second_sitting()[person][14 + 5 * place + index * SOURCE_RATE // RATE], None, fx=zoom, fy=zoom
                )
                sway = (1 + np.sin(index / RATE + place)) / 2
                paste(canvas, picture, (place % 2 + 0.4 * sway) * width / 2, (place // 2 + 0.2 * sway) * height / 2)
            yield canvas


def same_people(ours, theirs, seconds, enrolled):
    """In each shot: the enrolled people who are there, and those named (by the recipe, in most frames)."""
    counts = Counter(
        (int(record["time"] // SHOT), face["name"])
        for record in (theirs.records if theirs else ())
        for face in record["faces"]
    )
    truth = {(shot, person) for shot, cast in enumerate(casts(seconds)) for person in cast if person in enrolled}
    found = {
        "facehull": {
            (int((face["start"] + face["end"]) / 2 // SHOT), face["name"])
            for face in ours.records[0]["faces"]
            if face["name"]
        }
    }
    if theirs:
        found["the recipe"] = {key for key, frames in counts.items() if key[1] and frames > SHOT * 4 / 2}
    return f"of {len(truth)} appearances, " + "; ".join(
        f"{who} names {len(named & truth)}, and {len(named - truth)} wrongly" for who, named in found.items()
    )


def rows():
    first = dict(list(people_in("pointing04/series1").items())[:8])
    people = folder_of("pose-open", first)
    for height, seconds in ((720, 60), (1080, 60)):
        clip = made_once(f"{height}p-{seconds}s.mp4", partial(write_clip, frames=frames(height, seconds), rate=RATE))
        ours, theirs = identify_both(clip, people)
        yield versus(
            f"`identify`, {seconds} s of {height}p video",
            ours,
            "tuned recipe",
            theirs,
            same_people(ours, theirs, seconds, first),
        )
