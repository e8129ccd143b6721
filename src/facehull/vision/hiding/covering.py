"""Where to cover a clip's frames, so that a face is hidden also while the detector does not see it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import NamedTuple

import numpy as np

from facehull.arrays import Indices, Matrix
from facehull.core.samples import one_to_one

HOLD, LONGEST_GAP, FLASH = 0.5, 2.0, 0.35
"""Seconds: of cover before and after a face is seen, of a gap that is bridged, and of one bridged across a cut."""
_REACH, _SPEED = 0.6, 3.0
"""In face sizes, and face sizes a second."""
BELIEVED, _OFTEN = 0.55, 3
"""A chain of weaker detections is a face only if it has this many."""
_IN_A_PHOTO, _IN_A_CLIP = np.array([-0.12, -0.15, 0.12, 0.08]), np.array([-0.3, -0.3, 0.3, 0.2])
"""Margins. In a clip, a face may have moved on from where it was seen."""
SURE = 0.5
"""The score from which a box is painted even where it lies on a face that may be seen."""
_MOTION_OVER = 0.2
_DARTING, _FASTEST, _LONGEST_DART, _FURTHEST_DART = 2.0, 30.0, 0.7, 10.0
"""A face that vanishes at that speed may be blurred by it: how fast, for how long and how far it may then go."""


@dataclass(frozen=True, eq=False)
class Sighting:
    frame: int
    box: Matrix
    score: float


class Cover(NamedTuple):
    face: Matrix
    area: Matrix
    """With its margins."""
    is_sure: bool


class Stretch(NamedTuple):
    """Covers for a frame and each that follows."""

    first: int
    faces: Matrix
    areas: Matrix
    is_sure: bool

    def covers(self) -> Iterator[Cover]:
        return (Cover(face, area, self.is_sure) for face, area in zip(self.faces, self.areas, strict=True))


def cover_of(box: Matrix, score: float = 1.0, *, in_a_clip: bool = False) -> Cover:
    """A profile's box is narrow, so the margins go by the longer side."""
    return Cover(box, box + (_IN_A_CLIP if in_a_clip else _IN_A_PHOTO) * (box[2:] - box[:2]).max(), score >= SURE)


class Covering:
    """Of these sightings, in the order of their frames. `shots` numbers each frame's."""

    def __init__(self, sightings: Sequence[Sighting], times: Matrix, shots: Indices) -> None:
        self._times, self._shots = times, shots
        self._faces: list[list[Sighting]] = []
        self.passed_over: list[Sighting] = []
        """The best of each chain that is too weak to be a face."""
        for chain in _chains(sightings, times, shots):
            best = max(chain, key=lambda each: each.score)
            if len(chain) >= _OFTEN or best.score >= BELIEVED:
                self._faces.append(chain)
            else:
                self.passed_over.append(best)

    def stretches(self) -> Iterator[Stretch]:
        """One for each face."""
        for chain in self._faces:
            boxes = np.array([each.box for each in chain])
            areas = np.array([cover_of(box, in_a_clip=True).area for box in boxes])
            (first, faces), (_, areas) = (_held(chain, each, self._times, self._shots) for each in (boxes, areas))
            yield Stretch(first, faces, areas, max(each.score for each in chain) >= SURE)

    def darts(self) -> Iterator[Stretch]:
        """From where a fast face vanishes to where the nearest of its size turns up."""
        ends = [each for chain in self._faces for each in self._loose_ends(chain, 1)]
        starts = sorted((each for chain in self._faces for each in self._loose_ends(chain[::-1], -1)), key=_frame_of)
        start_times = self._times[[start.frame for start, _ in starts]]
        fast_before = np.cumsum([0, *(is_fast for _, is_fast in starts)])
        for end, is_fast in ends:
            time, size = self._times[end.frame], _size(end.box)
            first, stop = np.searchsorted(start_times, [time, time + _LONGEST_DART], "right")
            soon = starts[first:stop] if is_fast or fast_before[stop] > fast_before[first] else []
            reached = (
                (far, start, is_fast or starts_fast)
                for start, starts_fast in soon
                if self._shots[start.frame] == self._shots[end.frame]
                and 2 / 3 < _size(start.box) / size < 3 / 2
                and (far := _distance(end, start)) < min(_FASTEST * (self._times[start.frame] - time), _FURTHEST_DART)
            )
            _, start, has_darted = min(reached, key=lambda each: each[0], default=(0, end, False))
            if has_darted and (frames := start.frame - end.frame - 1):
                corners = np.array([cover_of(each.box, in_a_clip=True).area for each in (end, start)])
                way = np.tile(np.r_[corners[:, :2].min(0), corners[:, 2:].max(0)], (frames, 1))
                yield Stretch(end.frame + 1, way, way, False)

    def _loose_ends(self, chain: Sequence[Sighting], step: int) -> Iterator[tuple[Sighting, bool]]:
        """Those that the next frame does not continue, each with whether it is fast, or too fast to be followed."""
        for before, each, after in zip([None, *chain], chain, [*chain[1:], None], strict=False):
            if after and after.frame == each.frame + step:
                continue
            if before and before.frame == each.frame - step:
                yield (
                    each,
                    _distance(before, each) > _DARTING * abs(self._times[each.frame] - self._times[before.frame]),
                )
            else:
                yield each, len(chain) == 1


def _frame_of(loose_end: tuple[Sighting, bool]) -> int:
    return loose_end[0].frame


def _size(box: Matrix) -> float:
    return float(max(box[2] - box[0], box[3] - box[1], 1))


def _distance(one: Sighting, other: Sighting) -> float:
    """In face sizes."""
    return float(np.linalg.norm((other.box - one.box).reshape(2, 2).mean(0))) / _size(one.box)


def _chains(sightings: Sequence[Sighting], times: Matrix, shots: Indices) -> list[list[Sighting]]:
    chains: list[list[Sighting]] = []
    open_chains: list[list[Sighting]] = []
    frames = np.array([each.frame for each in sightings], int)
    for frame, start, count in zip(*np.unique(frames, return_index=True, return_counts=True), strict=True):
        ends = np.array([chain[-1].frame for chain in open_chains], int)
        is_recent = times[frame] - times[ends] <= np.where(shots[ends] == shots[frame], LONGEST_GAP, FLASH)
        open_chains = list(compress(open_chains, is_recent))
        new = sightings[start : start + count]
        links = _links([chain[-1] for chain in open_chains], new, times)
        for row, sighting in enumerate(new):
            if row in links:
                open_chains[links[row]].append(sighting)
            else:
                chains.append([sighting])
                open_chains.append(chains[-1])
    return chains


def _links(ends: Sequence[Sighting], new: Sequence[Sighting], times: Matrix) -> dict[int, int]:
    """For new sightings, the chains that they continue: the nearest and latest first."""
    before, after = (np.reshape([each.box for each in side], (-1, 2, 2)) for side in (ends, new))
    sizes = [np.ptp(boxes, axis=1).max(1).clip(1) for boxes in (before, after)]
    waited = times[new[0].frame] - times[[each.frame for each in ends]]
    moved = np.linalg.norm(after.mean(1)[:, None] - before.mean(1), axis=2) / sizes[0]
    moved += np.abs(np.log(sizes[1][:, None] / sizes[0]))
    rows, chains = np.nonzero(moved <= _REACH + _SPEED * waited.clip(max=HOLD))
    order = np.argsort((moved + waited)[rows, chains])
    return one_to_one(zip(rows[order].tolist(), chains[order].tolist(), strict=True))


def _held(chain: Sequence[Sighting], boxes: Matrix, times: Matrix, shots: Indices) -> tuple[int, Matrix]:
    """From a box for each sighting: the first frame to cover, and a box for that and each following frame."""
    frames = np.array([each.frame for each in chain])
    seen = times[frames]
    first = max(np.searchsorted(times, seen[0] - HOLD - 1e-3), np.searchsorted(shots, shots[frames[0]]))
    stop = min(np.searchsorted(times, seen[-1] + HOLD + 1e-3), np.searchsorted(shots, shots[frames[-1]], "right"))
    moments = times[first:stop]
    # In a gap the face may be anywhere between where it was last and next seen.
    earlier = boxes[(np.searchsorted(seen, moments, "right") - 1).clip(0)]
    later = boxes[np.searchsorted(seen, moments).clip(max=len(seen) - 1)]
    places = np.array([earlier, later, _carried_on(boxes, seen, moments)])
    return int(first), np.hstack([places[..., :2].min(0), places[..., 2:].max(0)]).astype(np.float32)


def _carried_on(boxes: Matrix, seen: Matrix, moments: Matrix) -> Matrix:
    """The boxes at these moments, if the face moved before and after it was seen as it did at those ends."""

    def at(when: Matrix) -> Matrix:
        return np.column_stack([np.interp(when, seen, side) for side in boxes.T])

    span = min(_MOTION_OVER, max(seen[-1] - seen[0], 1e-3))
    inner = at(np.array([seen[0] + span, seen[-1] - span]))
    beyond = np.column_stack([seen[0] - moments, moments - seen[-1]]).clip(0)
    speeds = (boxes[[0, -1]] - inner).reshape(2, 2, 2).mean(1) / max(span, _MOTION_OVER / 2)
    return at(moments) + np.tile(beyond @ speeds, 2)
