"""Subjects, which are named people, and examples, which are the faces labelled as theirs."""

import math
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated, Any
from uuid import UUID

from fastapi import APIRouter, Depends, Query, Response

from facehull.face import Face
from facehull.library.gallery import Gallery
from facehull.names import clean_name
from facehull.results import NothingEnrolledError
from facehull.scanning.scan import Wanted
from facehull.web.compreface import errors
from facehull.web.compreface.errors import Refusal
from facehull.web.compreface.pictures import Pictures
from facehull.web.context import Shared
from facehull.web.responses import jpeg
from facehull.web.schemas import Name, Posted
from facehull.web.uploads import SpoolingRoute

router = APIRouter(route_class=SpoolingRoute)
SUBJECTS, FACES = "/recognition/subjects", "/recognition/faces"
Paging = Annotated[int, Query(ge=0, le=2**31)]


@dataclass(frozen=True)
class SavedExample:
    """Its `image_id` is the face's number, written as a UUID."""

    face: int
    subject: str

    def record(self) -> dict[str, str]:
        return {"image_id": str(UUID(int=self.face)), "subject": self.subject}

    def described(self, gallery: Gallery) -> Face:
        return gallery.file(gallery.as_it_stands().face(self.face).file or 0).face(self.face)


def _examples(gallery: Gallery, subject: str | None = None, only: list[UUID] | None = None) -> list[SavedExample]:
    faces = None if only is None else [each.int for each in only]
    return [SavedExample(*row) for row in gallery.named_faces(subject, faces)]


def _example(shared: Shared, image_id: UUID) -> SavedExample:
    for example in _examples(shared.gallery, only=[image_id]):
        return example
    raise Refusal(404, f"Image {image_id} not found", errors.NO_SUCH_IMAGE)


Example = Annotated[SavedExample, Depends(_example)]


@router.get(SUBJECTS)
@router.get(f"{SUBJECTS}/")
def list_subjects(shared: Shared) -> Any:
    return {"subjects": [person.name for person in shared.gallery.people()]}


@router.post(SUBJECTS, status_code=201)
@router.post(f"{SUBJECTS}/", status_code=201)
def add_subject(shared: Shared, subject: Posted[Name]) -> Any:
    if shared.gallery.number_of(subject):
        raise Refusal(400, "Subject already exists", errors.SUBJECT_EXISTS)
    shared.gallery.introduce(subject)
    return {"subject": clean_name(subject)}


@router.delete(SUBJECTS)
@router.delete(f"{SUBJECTS}/")
def delete_subjects(shared: Shared) -> Any:
    names = [person.name or "" for person in shared.gallery.people()]
    for name in names:
        shared.gallery.remove(name)
    return {"deleted": len(names)}


@router.put(f"{SUBJECTS}/{{old:path}}")
def rename_subject(shared: Shared, old: str, subject: Posted[Name]) -> Any:
    is_taken = shared.gallery.number_of(subject) not in (None, shared.gallery.number_of(old))
    (shared.gallery.merge if is_taken else shared.gallery.rename)(old, subject)
    return {"updated": True}


@router.delete(f"{SUBJECTS}/{{subject:path}}")
def delete_subject(shared: Shared, subject: str) -> Any:
    shared.gallery.remove(subject)
    return {"subject": subject}


@router.post(FACES, status_code=201)
def add_example(shared: Shared, sent: Pictures) -> Any:
    """As with `add`, a photo that looks like someone else is stored, but set aside."""
    name = clean_name(sent.parameters.subject)
    given = sent.scan("file", shared.gallery, Wanted(crops=True), only_one=True).file
    with suppress(NothingEnrolledError):
        shared.gallery.add_examined(name, [given])
    for example in _examples(shared.gallery, name, [UUID(int=given.describe().appearances[0].id or 0)]):
        return example.record()
    raise Refusal(400, "this picture is an example of another subject", errors.INVALID)


@router.get(FACES)
def list_examples(shared: Shared, subject: str | None = None, page: Paging = 0, size: Paging = 20) -> Any:
    found, size = _examples(shared.gallery, subject or None), max(size, 1)
    return {
        "faces": [example.record() for example in found[page * size : (page + 1) * size]],
        "page_number": page,
        "page_size": size,
        "total_pages": math.ceil(len(found) / size),
        "total_elements": len(found),
    }


@router.delete(FACES)
def delete_examples(shared: Shared, subject: Annotated[Name | None, Query()] = None) -> Any:
    return {"deleted": len(_erased(shared.gallery, _examples(shared.gallery, subject)))}


@router.post(f"{FACES}/delete")
def delete_listed_examples(shared: Shared, body: list[UUID]) -> Any:
    return _erased(shared.gallery, _examples(shared.gallery, only=body))


@router.delete(f"{FACES}/{{image_id}}")
def delete_example(shared: Shared, example: Example) -> Any:
    return _erased(shared.gallery, [example])[0]


@router.get(f"{FACES}/{{image_id}}/img")
@router.get("/static/{key}/images/{image_id}")
def picture_of_example(shared: Shared, example: Example) -> Response:
    return jpeg(shared.gallery.picture(example.face))


def _erased(gallery: Gallery, examples: list[SavedExample]) -> list[dict[str, str]]:
    """Their subjects stay, and so does whatever else of theirs is in the library."""
    if examples:
        gallery.remove_faces([example.face for example in examples], keep_people=True)
    return [example.record() for example in examples]
