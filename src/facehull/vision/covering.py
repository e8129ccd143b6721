"""Where to cover a clip's frames, so that a face is hidden also while the detector does not see it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from facehull.arrays import Indices, Matrix
from facehull.core.samples import one_to_one

HOLD, LONGEST_GAP, FLASH = 0.5, 2.0, 0.35
"""Seconds: of cover before and after a face is seen, of a gap that is bridged, and of one bridged across a cut."""
_REACH, _SPEED = 0.6, 3.0
"""In face sizes, and face sizes a second."""
_BELIEVED, _OFTEN = 0.55, 3
"""A chain of weaker detections is a face only if it has this many."""
_MARGINS = np.array([-0.3, -0.3, 0.3, 0.2])
_MOTION_OVER = 0.2


@dataclass(frozen=True, eq=False)
class Sighting:
    frame: int
    box: Matrix
    score: float


def with_margins(box: Matrix) -> Matrix:
    """A profile's box is narrow, so the margins go by the longer side."""
    return box + _MARGINS * (box[2:] - box[:2]).max()


def covers_of(sightings: Sequence[Sighting], times: Matrix, shots: Indices) -> Iterator[tuple[int, Matrix]]:
    """For each face, its first frame, and a box for that and each following frame. `shots` numbers each frame's."""
    for chain in _chains(sightings, times, shots):
        if len(chain) >= _OFTEN or max(each.score for each in chain) >= _BELIEVED:
            yield _cover(chain, times, shots)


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


def _cover(chain: Sequence[Sighting], times: Matrix, shots: Indices) -> tuple[int, Matrix]:
    frames, boxes = np.array([each.frame for each in chain]), np.array([with_margins(each.box) for each in chain])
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
