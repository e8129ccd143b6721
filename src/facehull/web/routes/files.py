"""Showing and correcting one file: an indexed one by its number, or a dropped one by its job and its place there."""

from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query, Response
from fastapi.responses import FileResponse, StreamingResponse
from pydantic import Field, StringConstraints

from facehull.errors import UnreadableError, UsageError
from facehull.library.gallery import OpenFile
from facehull.names import storable
from facehull.outputs.preview import playable_from, playing_of, still
from facehull.outputs.records import FaceRecord, face_record, file_record
from facehull.results import Correction
from facehull.web import schemas
from facehull.web.context import Shared
from facehull.web.jobs.drops import Drop
from facehull.web.responses import JPEG, jpeg, of_type
from facehull.web.schemas import Keys, Name, Posted
from facehull.web.wording import said_on_the_web

router = APIRouter(prefix="/files/{file}", tags=["pages"])
FileKey = Annotated[str, StringConstraints(pattern=r"^([0-9a-f]{16}-)?[0-9]{1,18}$")]
Second = Annotated[float, Field(ge=0, le=1e7)]
Box = tuple[float, float, float, float]


def open_file(shared: Shared, file: FileKey) -> OpenFile:
    job, _, number = file.rpartition("-")
    return shared.jobs.held_by(job, Drop).file(int(number)) if job else shared.gallery.file(int(number))


File = Annotated[OpenFile, Depends(open_file)]


@router.get("", response_model=schemas.OpenFileRecord)
def describe(file: File) -> Any:
    """A file's faces, with their places and whose they are."""
    described, length, media_type, missing = file.describe(), None, None, None
    try:
        item = file.item()
        length, media_type = playing_of(item) if described.is_video else (None, None)
    except UnreadableError as error:
        missing = said_on_the_web(error)
    name = storable(Path(described.source).name)
    playing = {"length": length, "has_original": media_type is not None, "missing": missing}
    return {**file_record(described, paths=True), "source": name, **playing}


@router.get("/picture", **JPEG)
def picture(
    file: File, side: Annotated[int, Query(ge=16, le=8192)] = 1920, face: int | None = None, square: bool = False
) -> Response:
    """Upright and at most `side` pixels. Of a clip, the frame with that `face`; a `square` is cut around it."""
    return jpeg(still(file.item(), side, None if face is None else file.face(face), square=square))


@router.get("/original", **of_type("video/mp4", "video/webm"))
def original(file: File) -> Response:
    """An indexed clip as it is, with ranges, if the file `has_original`."""
    item = file.item()
    if not (item.path and (media_type := playing_of(item)[1])):
        raise UsageError("browsers cannot play this file as it is")
    return FileResponse(item.path, media_type=media_type)


@router.get("/clip", **of_type("video/mp4"))
def clip(file: File, start: Second = 0) -> Response:
    """Any clip as H.264 from that second on, converted while it is sent."""
    chunks = playable_from(file.item(), start)
    first = next(chunks)  # A failure is still an error with a cause.
    return StreamingResponse((chunk for part in ([first], chunks) for chunk in part), media_type="video/mp4")


@router.get("/faces/{key}", **JPEG)
def crop(file: File, key: int) -> Response:
    """A face's crop."""
    return jpeg(file.crop(key))


@router.get("/faces/{key}/reasons")
def reasons(file: File, key: int) -> FaceRecord | None:
    """Whom a face is most like, and the faces of theirs that say so."""
    return face_record(seen) if (seen := file.explain(key)) else None


@router.post("/name")
def name_faces(file: File, name: Posted[Name], keys: Keys) -> Correction:
    """Say who these faces are. Of a dropped file, they alone are stored."""
    return file.name(name, keys)


@router.post("/reject")
def reject_faces(file: File, person: Posted[int], keys: Keys) -> Correction:
    """Say that these faces are not the person with that number."""
    return file.reject(person, keys)


@router.post("/box")
def name_box(
    shared: Shared, file: File, name: Posted[Name], box: Posted[Box], at: Posted[Second | None] = None
) -> Correction:
    """Name a face that was missed."""
    return shared.gallery.name_box(name, file.item(), box, at=at)
