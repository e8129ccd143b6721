"""Naming and comparing descriptors that a caller has kept."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from facehull.arrays import Matrix
from facehull.core.samples import unit_rows
from facehull.errors import UsageError, check_choice
from facehull.face import Face
from facehull.library.recognition.identify import Judges, name_faces
from facehull.library.recognition.verify import Comparison
from facehull.library.session import Session
from facehull.matching.judge import Judge
from facehull.networks import DEFAULT_NETWORK
from facehull.options import CUSTOM, DESCRIPTORS, STRANGER_RATE, Setup, check_rate
from facehull.results import Appearance, Verdict
from facehull.vision.calibration_file import load_calibration
from facehull.vision.descriptors import block_count, space_of
from facehull.vision.population import Population

Descriptors = Any
"""A descriptor as a sequence of numbers, or a `Face` that has one; or a sequence of either."""


def compare(
    a: Descriptors, b: Descriptors, *, space: str | None = None, stranger_rate: float = STRANGER_RATE
) -> Verdict:
    """`verify` for descriptors from `detect`. A side may be several of one person. No network is needed.

    `space` is what `detect` gave with them, by default that of the default network.
    """
    space = space or next((face.space for face in _faces_in(a) if face.space), DEFAULT_NETWORK)
    if space.startswith(CUSTOM):
        raise UsageError("descriptors of your own network need its calibration; use `compare` of a gallery that has it")
    check_choice("space", space, DESCRIPTORS)
    population = load_calibration(Setup(descriptor=space)).population
    first, second = (_as_described(side, space, population) for side in (a, b))
    return Comparison(population).verdict(first, second, check_rate(stranger_rate))


def compare_in(session: Session, a: Descriptors, b: Descriptors, space: str | None) -> Verdict:
    first, second = (_in_space_of(session, side, space) for side in (a, b))
    return Comparison(session.population()).verdict(first, second, session.rate)


def identify_descriptors(
    session: Session, judges: Judges, given: Descriptors, space: str | None, explain: bool
) -> list[Appearance]:
    session.database.require()
    if isinstance(given, Sequence) and not given:
        return []
    rows = _in_space_of(session, given, space)
    judge = judges()
    explaining = session.database if explain else None
    faces = _faces_in(given) or [Face(descriptor=row.ravel(), space=space) for row in rows]
    heard = zip(faces, (judge.case_of(row[None], explain=explain) for row in rows), strict=True)
    return [name_faces(judge, "", [each], explaining)[0] for each in heard]


def candidates(session: Session, judge: Judge | None, given: Descriptors) -> list[dict[str, Verdict]]:
    """For each face of one picture, the likeliest people, and whether it is them."""
    rows = _in_space_of(session, given, None)
    if judge is None:
        return [{} for _ in rows]
    cases, scale = [judge.case_of(row[None]) for row in rows], judge.scale
    return [
        {
            judge.names[person]: scale.verdict(score, is_same=bool(ruling and ruling.person == person))
            for person, score in [*case.decision.options, *filter(None, [ruling])]
        }
        for case, ruling in zip(cases, judge.rule(cases), strict=True)
    ]


def _in_space_of(session: Session, given: Descriptors, space: str | None) -> Matrix:
    settings = session.settings()
    own = space_of(settings.descriptor, settings.identity)
    _check_space(space, own)
    return _as_described(given, own, session.population())


def _as_described(given: Descriptors, space: str, population: Population) -> Matrix:
    """Faces x blocks x numbers, at the lengths that the engine gives them."""
    faces = _faces_in(given)
    for face in faces:
        _check_space(face.space, space)
    width = len(population.mean)
    if faces and all(face.samples for face in faces):
        return np.concatenate([face.descriptors for face in faces])
    if any(face.descriptor is None for face in faces):
        raise UsageError("these faces have no descriptors; ask `detect` for them with descriptors=True")
    wanted = f"a descriptor of the space {space!r} is a list of {width} numbers"
    try:
        rows = np.atleast_2d(np.asarray([face.descriptor for face in faces] or given, np.float64))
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


def _faces_in(given: Descriptors) -> list[Face]:
    listed = given if isinstance(given, Sequence) else [given]
    return list(listed) if all(isinstance(each, Face) for each in listed) else []
