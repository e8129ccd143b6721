"""Enrolling and looking after people. Names travel in queries and bodies, where any character is safe."""

from typing import Annotated, Any

from fastapi import APIRouter, Form, Query, Response, UploadFile

from facehull.names import clean_name
from facehull.outputs.records import FindingsRecord, face_record, findings_record, person_record
from facehull.results import Added
from facehull.web import schemas
from facehull.web.context import AS_JOB, AsJob, Shared
from facehull.web.responses import JPEG, jpeg
from facehull.web.schemas import Name, NameQuery, Offset, Posted
from facehull.web.uploads import SpoolingRoute, items_from

router = APIRouter(tags=["people"], route_class=SpoolingRoute)


@router.get("/people", response_model=schemas.PeoplePage)
def list_people(
    shared: Shared, search: str = "", offset: Offset = 0, limit: Annotated[int, Query(ge=1, le=500)] = 60
) -> Any:
    """Enrolled people, with the faces that show their exemplars."""
    found = [person for person in shared.gallery.people() if search.casefold() in (person.name or "").casefold()]
    page = []
    for person in found[offset : offset + limit]:
        shown = shared.gallery.exemplars(person.name or "")
        exemplars = {"exemplars": [each.id for each in shown], "moments": [each.time for each in shown]}
        page.append({**person_record(person), **exemplars})
    return {"total": len(found), "people": page}


@router.post("/people", response_model=Added, responses=AS_JOB)
def add_person(
    shared: Shared,
    name: Annotated[Name, Form()],
    files: list[UploadFile],
    face: Annotated[int | None, Query(ge=1, description="Which of several people to take.")] = None,
    job: AsJob = False,
) -> Any:
    """Enrol a person from uploaded photos and clips."""
    name = clean_name(name)
    items, resources = items_from(files)
    return shared.run(lambda progress: shared.gallery.add(name, items, face=face, progress=progress), job, resources)


@router.get("/person", response_model=schemas.PersonDetail)
def show_person(shared: Shared, name: NameQuery) -> Any:
    """A person's faces."""
    gallery = shared.gallery
    return {
        "name": name,
        "faces": list(map(face_record, gallery.faces(name))),
        "exemplars": [face.id for face in gallery.exemplars(name)],
        "merged": gallery.merged_into(name),
    }


@router.delete("/person", status_code=204)
def remove_person(shared: Shared, name: NameQuery) -> None:
    """Erase a person for good."""
    shared.gallery.remove(name)


@router.post("/person/rename", status_code=204)
def rename_person(shared: Shared, name: Posted[Name], new_name: Posted[Name]) -> None:
    """Give a person another name."""
    shared.gallery.rename(name, new_name)


@router.post("/person/merge", status_code=204)
def merge_people(
    shared: Shared,
    name: Posted[Name],
    into: Posted[Name],
    undo: Posted[bool] = False,
    new_name: Posted[Name | None] = None,
) -> None:
    """Merge one person into another, or undo that: with a `new_name`, if someone else has taken `name`."""
    if undo:
        shared.gallery.unmerge(name, into, new_name=new_name)
    else:
        shared.gallery.merge(name, into)


@router.post("/person/reject", status_code=204)
def reject_face(
    shared: Shared,
    name: Annotated[Name, Form()],
    file: UploadFile,
    at: Annotated[float | None, Query(ge=0, description="In a clip: a second of the mistaken track.")] = None,
) -> None:
    """Record "this is not NAME" of the uploaded face that is most like them."""
    items, resources = items_from([file])
    with resources:
        shared.gallery.reject(name, items[0], at=at)


@router.get("/faces/{face}", **JPEG)
def face_picture(shared: Shared, face: int, time: float | None = None) -> Response:
    """A face's crop; of a track, the one nearest to `time`."""
    return jpeg(shared.gallery.picture(face, time))


@router.delete("/faces/{face}", status_code=204)
def remove_face(shared: Shared, face: int) -> None:
    """Erase one face. A person left with no labelled face is removed."""
    shared.gallery.remove_faces([face])


@router.post("/faces/{face}/keep", status_code=204)
def keep_face(shared: Shared, face: int) -> None:
    """Confirm a face that was suspected or set aside."""
    shared.gallery.keep(face)


@router.get("/check", response_model=FindingsRecord)
def check(shared: Shared) -> Any:
    """Suspect photos, and people who are probably enrolled twice."""
    return findings_record(shared.gallery.check())
