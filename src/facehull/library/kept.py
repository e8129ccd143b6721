"""Naming and comparing descriptors that a caller has kept."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from facehull.arrays import Matrix
from facehull.core.samples import unit_rows
from facehull.errors import UsageError
from facehull.face import Face
from facehull.library.identification import Namer
from facehull.library.session import Session
from facehull.library.verify import Comparison
from facehull.options import DESCRIPTORS, STRANGER_RATE, check_choice, check_rate
from facehull.results import Match, Verdict
from facehull.store.faces import NOWHERE
from facehull.vision.descriptors import block_count, space_of
from facehull.vision.population import Population, fitted_population

Kept = Any
"""A descriptor as a sequence of numbers, or a `Face` that has one; or a sequence of either."""


def compare(a: Kept, b: Kept, *, space: str | None = None, stranger_rate: float = STRANGER_RATE) -> Verdict:
    """`verify` for descriptors from `detect`. A side may be several of one person. No network is needed.

    `space` is what `detect` gave with them, by default "sface".
    """
    space = space or next((face.space for face in _faces_in(a) if face.space), "sface")
    check_choice("space", space, DESCRIPTORS)
    population = fitted_population(space)
    first, second = (as_described(side, space, population) for side in (a, b))
    return Comparison(population).verdict(first, second, check_rate(stranger_rate))


def compare_in(session: Session, a: Kept, b: Kept, space: str | None) -> Verdict:
    first, second = (in_space_of(session, side, space) for side in (a, b))
    return Comparison(session.population()).verdict(first, second, session.options.stranger_rate)


def identify_kept(session: Session, kept: Kept, space: str | None, explain: bool) -> list[Match]:
    session.database.require()
    if isinstance(kept, Sequence) and not kept:
        return []
    namer, descriptors = Namer.of(session, explain), in_space_of(session, kept, space)
    faces = _faces_in(kept) or [Face(NOWHERE, 1.0)] * len(descriptors)
    return [
        namer.matches("", [face], [namer.decide(row[None])])[0] for face, row in zip(faces, descriptors, strict=True)
    ]


def in_space_of(session: Session, kept: Kept, space: str | None = None) -> Matrix:
    settings = session.settings()
    own = space_of(settings.descriptor, settings.identity)
    _check_space(space, own)
    return as_described(kept, own, session.population())


def as_described(kept: Kept, space: str, population: Population) -> Matrix:
    """Faces x blocks x numbers, at the lengths that the engine gives them."""
    for face in (faces := _faces_in(kept)):
        _check_space(face.space, space)
    width = len(population.mean)
    if any(face.descriptor is None for face in faces):
        raise UsageError("these faces have no descriptors; ask `detect` for them with descriptors=True")
    wanted = f"a descriptor of the space {space!r} is a list of {width} numbers"
    try:
        rows = np.atleast_2d(np.asarray([face.descriptor for face in faces] or kept, np.float64))
    except (TypeError, ValueError, OverflowError) as error:
        raise UsageError(f"{wanted}, and several are a list of such lists") from error
    if rows.shape[1:] != (width,) or not len(rows):
        raise UsageError(f"{wanted}, but what was given has the shape {rows.shape}")
    if len(broken := np.flatnonzero(~(np.isfinite(rows).all(1) & rows.any(1)))):
        raise UsageError(f"descriptor number {broken[0] + 1} is all zeros, or holds NaN or infinity")
    rows = (rows / np.abs(rows).max(1, keepdims=True)).astype(np.float32).reshape(len(rows), block_count(space), -1)
    return rows if space == "pixels" else unit_rows(rows)


def _check_space(given: str | None, wanted: str) -> None:
    if given not in (None, wanted):
        raise UsageError(f"descriptors of the space {given!r} cannot be compared with those of {wanted!r}")


def _faces_in(kept: Kept) -> list[Face]:
    listed = kept if isinstance(kept, Sequence) else [kept]
    return list(listed) if all(isinstance(each, Face) for each in listed) else []
