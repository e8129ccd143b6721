"""Saying who faces and groups are, by their numbers, and taking that back."""

from fastapi import APIRouter

from facehull.results import Correction
from facehull.web.context import Shared
from facehull.web.schemas import Name, Numbers, Posted, Who

router = APIRouter(tags=["decisions"])


@router.post("/name")
def name(shared: Shared, name: Posted[Name], faces: Numbers = (), groups: Numbers = ()) -> Correction:
    """Say that these faces and groups are that person."""
    return shared.gallery.name(name, faces=faces, groups=groups)


@router.post("/reject")
def reject(shared: Shared, name: Posted[Who], faces: Numbers = (), groups: Numbers = ()) -> Correction:
    """Say that these faces and groups are not that person."""
    return shared.gallery.reject(name, faces=faces, groups=groups)


@router.post("/restore")
def restore(shared: Shared, faces: Numbers = (), name: Posted[Who | None] = None) -> Correction:
    """Take back that these faces are not that person, or all their rejections."""
    return shared.gallery.restore(faces, name)


@router.post("/move")
def move(shared: Shared, into: Posted[int], faces: Numbers = ()) -> Correction:
    """Say that these faces belong in that group."""
    return shared.gallery.move(faces, into)


@router.post("/hide")
def hide(shared: Shared, faces: Numbers = (), groups: Numbers = ()) -> Correction:
    """Say that these faces and groups are of no interest."""
    return shared.gallery.hide(faces=faces, groups=groups)


@router.post("/unhide")
def unhide(shared: Shared, faces: Numbers = (), groups: Numbers = ()) -> Correction:
    """Bring back hidden faces and groups."""
    return shared.gallery.unhide(faces=faces, groups=groups)


@router.post("/split")
def split(shared: Shared, faces: Numbers = ()) -> Correction:
    """Take faces out of their groups for good. Two or more make a new group."""
    return shared.gallery.split(faces)


@router.post("/join")
def join(shared: Shared, group: Posted[int], into: Posted[int]) -> Correction:
    """Say that two groups are one person."""
    return shared.gallery.join(group, into)


@router.post("/person/unname")
def unname(shared: Shared, name: Posted[Name]) -> Correction:
    """Take the name off a person, who stays as a group."""
    return shared.gallery.unname(name)


@router.post("/undo")
def undo(shared: Shared, number: int | None = None) -> Correction:
    """Take back the last decision; with a `number`, only if it is still the one that `GET /status` gave."""
    return shared.gallery.undo(number)
