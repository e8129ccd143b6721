"""Saying who faces and groups are, by their numbers, and taking that back."""

from fastapi import APIRouter

from facehull.results import Correction
from facehull.web import schemas
from facehull.web.context import Shared

router = APIRouter(tags=["decisions"])


@router.post("/name")
def name(shared: Shared, body: schemas.NamedSelection) -> Correction:
    """Say that these faces and groups are that person."""
    return shared.gallery.name(body.name, faces=body.faces, groups=body.groups)


@router.post("/reject")
def reject(shared: Shared, body: schemas.Rejection) -> Correction:
    """Say that these faces and groups are not that person."""
    return shared.gallery.reject(body.name, faces=body.faces, groups=body.groups)


@router.post("/restore")
def restore(shared: Shared, body: schemas.Restoring) -> Correction:
    """Take back that these faces are not that person, or all their rejections."""
    return shared.gallery.restore(body.faces, body.name)


@router.post("/move")
def move(shared: Shared, body: schemas.Moving) -> Correction:
    """Say that these faces belong in that group."""
    return shared.gallery.move(body.faces, body.into)


@router.post("/hide")
def hide(shared: Shared, body: schemas.Selection) -> Correction:
    """Say that these faces and groups are of no interest."""
    return shared.gallery.hide(faces=body.faces, groups=body.groups)


@router.post("/unhide")
def unhide(shared: Shared, body: schemas.Selection) -> Correction:
    """Bring back hidden faces and groups."""
    return shared.gallery.unhide(faces=body.faces, groups=body.groups)


@router.post("/split")
def split(shared: Shared, body: schemas.Faces) -> Correction:
    """Take faces out of their groups for good. Two or more make a new group."""
    return shared.gallery.split(body.faces)


@router.post("/join")
def join(shared: Shared, body: schemas.Joining) -> Correction:
    """Say that two groups are one person."""
    return shared.gallery.join(body.group, body.into)


@router.post("/person/unname")
def unname(shared: Shared, body: schemas.Naming) -> Correction:
    """Take the name off a person, who stays as a group."""
    return shared.gallery.unname(body.name)


@router.post("/undo")
def undo(shared: Shared, number: int | None = None) -> Correction:
    """Take back the last decision; with a `number`, only if it is still the one that `GET /status` gave."""
    return shared.gallery.undo(number)
