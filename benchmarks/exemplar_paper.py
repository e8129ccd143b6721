"""Rerun the exemplar paper's table 1 on Pointing'04: six selectors by four spaces, ten draws of 30 frames.

Each sitting is enrolled in turn and probed with the other, so a cell rests on 300 sets of 15 people.
"""

from functools import partial

import numpy as np

from benchmarks.data import cached, frames_of, people_in, pointing_frames, pointing_rows
from benchmarks.report import percent, table
from facehull.core.exemplar_matching import ExemplarMatcher, count_votes
from facehull.core.selectors import SELECTORS, select_exemplars
from facehull.core.subspaces import SPACES
from facehull.options import Setup
from facehull.research.metrics import share_by_people
from facehull.vision.descriptors import EqualisedPixels
from facehull.vision.detection import Detection

DRAWS, FRAMES = 10, 30


def detected(series):
    found = pointing_frames(series, Setup("classic", "pixels")).values()
    return [np.array([scan.faces[0].descriptors.ravel() for scan in scans if scan.faces]) for scans in found]


def from_the_authors_boxes(series):
    def describe(frame, row):
        box = np.array([row[side] for side in ("x1", "y1", "x2", "y2")], float)
        return EqualisedPixels().describe(frame, Detection(box, None, 1.0)).ravel()

    def describe_all():
        clips = people_in(f"pointing04/series{series}").items()
        return [
            np.array(list(map(describe, frames_of(clip), pointing_rows()[person, series]))) for person, (clip,) in clips
        ]

    return cached(f"pointing-boxes{series}", describe_all)


def row(selector, sittings):
    hits = {space: [] for space in SPACES}
    for enrolled, probed in (sittings, sittings[::-1]):
        labels = np.concatenate([np.full(len(frames), person) for person, frames in enumerate(enrolled)])
        for space in SPACES:
            matcher = ExemplarMatcher.learn(
                np.vstack(enrolled), labels, space, partial(select_exemplars, selector=selector)
            )
            random = np.random.default_rng(0)
            for person, frames in enumerate(probed):
                scores = -matcher.class_distances(frames)
                hits[space] += [
                    (person, count_votes(random.choice(scores, FRAMES)).argmax() == person) for _ in range(DRAWS)
                ]
    return selector, *(percent(share_by_people(*np.transpose(hits[space])[::-1])) for space in SPACES)


def main():
    for title, read in (("Viola-Jones", detected), ("Authors' boxes", from_the_authors_boxes)):
        sittings = [read(1), read(2)]
        print(
            f"\n{title}: {np.mean([len(frames) for sitting in sittings for frames in sitting]):.0f} of 93 frames a clip"
        )
        table([title, *SPACES], (row(selector, sittings) for selector in SELECTORS))


if __name__ == "__main__":
    main()
