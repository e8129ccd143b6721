"""Memory for six minutes and for an hour: small frames, a new face every ten seconds."""

from functools import partial

import cv2

from benchmarks.compose import paste, texture, write_clip
from benchmarks.data import files_in
from benchmarks.speed.measure import FACEHULL, galleries, made_once, process, versus

RATE = 4


def frames(minutes):
    for shot, photo in enumerate(files_in("wild83/probe")[: minutes * 6]):
        face, background = cv2.imread(str(photo))[..., ::-1], texture(256, 160, shot)
        for index in range(10 * RATE):
            yield paste(background.copy(), face, 20 + 2 * index, 16)


def rows():
    for minutes in (6, 60):
        clip = made_once(f"{minutes}-minutes.mp4", partial(write_clip, frames=frames(minutes), rate=RATE))
        run = process(*FACEHULL, "identify", clip, "--json", "--gallery", galleries()[0])
        yield versus(
            f"`identify`, {minutes} minutes of small video",
            run,
            notes=f"{len(run.records[0]['faces'])} tracks of {minutes * 6} faces",
        )
