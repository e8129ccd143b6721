"""Recognising, detecting and verifying, from pictures or from embeddings."""

from typing import Annotated, Any

from fastapi import APIRouter, Query, Response
from fastapi.responses import JSONResponse
from pydantic import BaseModel

from facehull.arrays import Matrix
from facehull.face import Face, Sample
from facehull.library.kept import in_space_of
from facehull.library.session import Session
from facehull.scanning.scan import Wanted
from facehull.store.faces import NOWHERE
from facehull.web.compreface.example_routes import Example
from facehull.web.compreface.pictures import Pictures, Seen
from facehull.web.compreface.similarity import between, subjects_of
from facehull.web.context import Shared
from facehull.web.uploads import SpoolingRoute

router = APIRouter(route_class=SpoolingRoute)


class Embeddings(BaseModel):
    embeddings: list[list[float]]


class SourceAndTargets(BaseModel):
    source: list[float]
    targets: list[list[float]]


@router.post("/recognition/recognize")
def recognise(shared: Shared, sent: Pictures) -> Response:
    session = shared.browser.session
    seen = sent.scan("file", session.engine(), Wanted())
    subjects = subjects_of(session, seen.scan.faces, sent.wishes.prediction_count)
    result = [record | {"subjects": own} for record, own in zip(seen.records(), subjects, strict=False)]
    return JSONResponse({"result": result, **seen.versions()})


@router.post("/detection/detect")
def detect(shared: Shared, sent: Pictures) -> Response:
    seen = sent.scan("file", shared.browser.session.engine(), Wanted("calculator" in sent.wishes.face_plugins))
    return JSONResponse({"result": seen.records(), **seen.versions()})


@router.post("/recognition/faces/{image_id}/verify")
def verify_with_example(shared: Shared, example: Example, sent: Pictures) -> Response:
    session = shared.browser.session
    seen = sent.scan("file", session.engine(), Wanted())
    result = [each | {"subject": example.subject} for each in _compared(session, example.descriptors(session), seen)]
    return JSONResponse({"result": result, **seen.versions()})


@router.post("/verification/verify")
def verify(shared: Shared, sent: Pictures) -> Response:
    session = shared.browser.session
    source = sent.scan("source_image", session.engine(), Wanted(), only_one=True)
    target = sent.scan("target_image", session.engine(), Wanted())
    matches = _compared(session, source.scan.faces[0].descriptors, target)
    return JSONResponse(
        {"result": [{"source_image_face": source.records()[0], "face_matches": matches, **target.versions()}]}
    )


@router.post("/recognition/embeddings/recognize")
def recognise_embeddings(shared: Shared, body: Embeddings, prediction_count: Annotated[int, Query(ge=-1)] = 1) -> Any:
    session = shared.browser.session
    faces = (Face(NOWHERE, 1, samples=(Sample(row),)) for row in in_space_of(session, body.embeddings))
    return {
        "result": [
            {"embedding": given, "similarities": subjects_of(session, [face], prediction_count)[0]}
            for given, face in zip(body.embeddings, faces, strict=True)
        ]
    }


@router.post("/recognition/embeddings/faces/{image_id}/verify")
def verify_embeddings_with_example(shared: Shared, example: Example, body: Embeddings) -> Any:
    session = shared.browser.session
    return _compared_embeddings(session, example.descriptors(session), body.embeddings)


@router.post("/verification/embeddings/verify")
def verify_embeddings(shared: Shared, body: SourceAndTargets) -> Any:
    session = shared.browser.session
    return _compared_embeddings(session, in_space_of(session, body.source), body.targets)


def _compared(session: Session, source: Matrix, seen: Seen) -> list[dict[str, Any]]:
    pairs = zip(seen.records(), seen.scan.faces, strict=False)
    return [record | {"similarity": between(session, source, face.descriptors)} for record, face in pairs]


def _compared_embeddings(session: Session, source: Matrix, targets: list[list[float]]) -> Any:
    pairs = zip(targets, in_space_of(session, targets), strict=True)
    return {"result": [{"embedding": given, "similarity": between(session, source, row[None])} for given, row in pairs]}
