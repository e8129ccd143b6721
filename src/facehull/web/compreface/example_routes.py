"""Subjects, which are named people, and examples, which are the faces labelled as theirs."""

import math
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated, Any
from uuid import UUID

import numpy as np
from fastapi import APIRouter, Depends, Query, Response
from pydantic import BaseModel

from facehull.arrays import Matrix
from facehull.library import corrections, erasing
from facehull.library.enrolment import NothingEnrolledError
from facehull.library.intake import Arrival
from facehull.library.scenes import GivenFile
from facehull.library.session import Session
from facehull.names import clean_name
from facehull.scanning.scan import Wanted
from facehull.store import faces, labels, people
from facehull.web.compreface import errors
from facehull.web.compreface.errors import Refusal
from facehull.web.compreface.pictures import Pictures
from facehull.web.context import Shared
from facehull.web.responses import jpeg
from facehull.web.schemas import Name
from facehull.web.uploads import SpoolingRoute

router = APIRouter(route_class=SpoolingRoute)
SUBJECTS, FACES = "/recognition/subjects", "/recognition/faces"
Paging = Annotated[int, Query(ge=0, le=2**31)]


class Subject(BaseModel):
    subject: Name


@dataclass(frozen=True)
class SavedExample:
    """Its `image_id` is the face's number, written as a UUID."""

    face: int
    subject: str

    def record(self) -> dict[str, str]:
        return {"image_id": str(UUID(int=self.face)), "subject": self.subject}

    def descriptors(self, session: Session) -> Matrix:
        with session.database.reading() as connection:
            samples = faces.read_samples(connection, self.face, with_pictures=False)
        return np.array([sample.descriptor for sample in samples])


def _examples(session: Session, subject: str | None = None, only: list[UUID] | None = None) -> list[SavedExample]:
    with session.database.reading() as connection:
        person = None if subject is None else people.find_person(connection, subject) or -1
        rows = labels.named_faces(connection, person, None if only is None else [each.int for each in only])
    return [SavedExample(*row) for row in rows]


def _example(shared: Shared, image_id: UUID) -> SavedExample:
    for example in _examples(shared.browser.session, only=[image_id]):
        return example
    raise Refusal(404, f"Image {image_id} not found", errors.NO_SUCH_IMAGE)


Example = Annotated[SavedExample, Depends(_example)]


@router.get(SUBJECTS)
@router.get(f"{SUBJECTS}/")
def list_subjects(shared: Shared) -> Any:
    return {"subjects": [person.name for person in shared.gallery.people()]}


@router.post(SUBJECTS, status_code=201)
@router.post(f"{SUBJECTS}/", status_code=201)
def add_subject(shared: Shared, body: Subject) -> Any:
    if shared.browser.namesake(body.subject):
        raise Refusal(400, "Subject already exists", errors.SUBJECT_EXISTS)
    corrections.introduce(shared.browser.session, body.subject)
    return {"subject": clean_name(body.subject)}


@router.delete(SUBJECTS)
@router.delete(f"{SUBJECTS}/")
def delete_subjects(shared: Shared) -> Any:
    names = [person.name for person in shared.gallery.people()]
    for name in names:
        shared.gallery.remove(name)
    return {"deleted": len(names)}


@router.put(f"{SUBJECTS}/{{subject:path}}")
def rename_subject(shared: Shared, subject: str, body: Subject) -> Any:
    is_taken = shared.browser.namesake(body.subject) not in (None, shared.browser.namesake(subject))
    (shared.gallery.merge if is_taken else shared.gallery.rename)(subject, body.subject)
    return {"updated": True}


@router.delete(f"{SUBJECTS}/{{subject:path}}")
def delete_subject(shared: Shared, subject: str) -> Any:
    shared.gallery.remove(subject)
    return {"subject": subject}


@router.post(FACES, status_code=201)
def add_example(shared: Shared, sent: Pictures) -> Any:
    """As with `add`, a photo that looks like someone else is stored, but set aside."""
    session, name = shared.browser.session, clean_name(sent.wishes.subject)
    engine, settings = session.prepare()
    scan = sent.scan("file", engine, Wanted(crops=True), only_one=True).scan
    given = GivenFile(session, settings, Arrival.of(sent.item("file")), scan)
    with suppress(NothingEnrolledError):
        shared.browser.add(name, [given])
    for example in _examples(session, name, [UUID(int=given.scene().faces[0].face.id or 0)]):
        return example.record()
    raise Refusal(400, "this picture is an example of another subject", errors.INVALID)


@router.get(FACES)
def list_examples(shared: Shared, subject: str | None = None, page: Paging = 0, size: Paging = 20) -> Any:
    found, size = _examples(shared.browser.session, subject or None), max(size, 1)
    return {
        "faces": [example.record() for example in found[page * size : (page + 1) * size]],
        "page_number": page,
        "page_size": size,
        "total_pages": math.ceil(len(found) / size),
        "total_elements": len(found),
    }


@router.delete(FACES)
def delete_examples(shared: Shared, subject: Annotated[Name | None, Query()] = None) -> Any:
    return {"deleted": len(_erased(shared.browser.session, _examples(shared.browser.session, subject)))}


@router.post(f"{FACES}/delete")
def delete_listed_examples(shared: Shared, body: list[UUID]) -> Any:
    return _erased(shared.browser.session, _examples(shared.browser.session, only=body))


@router.delete(f"{FACES}/{{image_id}}")
def delete_example(shared: Shared, example: Example) -> Any:
    return _erased(shared.browser.session, [example])[0]


@router.get(f"{FACES}/{{image_id}}/img")
@router.get("/static/{key}/images/{image_id}")
def picture_of_example(shared: Shared, example: Example) -> Response:
    return jpeg(shared.gallery.picture(example.face))


def _erased(session: Session, examples: list[SavedExample]) -> list[dict[str, str]]:
    """Their subjects stay, and so does whatever else of theirs is in the library."""
    if examples:
        erasing.erase(session, numbers=[example.face for example in examples], keeping_people=True)
    return [example.record() for example in examples]
