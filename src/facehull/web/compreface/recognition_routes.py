"""Recognising, detecting and verifying, from pictures or from embeddings."""

from typing import Annotated, Any

from fastapi import APIRouter, Query, Response
from fastapi.responses import JSONResponse
from pydantic import Field

from facehull.face import Face
from facehull.library.gallery import Gallery
from facehull.scanning.scan import Wanted
from facehull.web.compreface.example_routes import Example
from facehull.web.compreface.pictures import Pictures, Seen
from facehull.web.compreface.similarity import similarity, subjects
from facehull.web.context import Shared
from facehull.web.schemas import Posted
from facehull.web.uploads import SpoolingRoute

router = APIRouter(route_class=SpoolingRoute)
Embeddings = Posted[Annotated[list[list[float]], Field(min_length=1)]]
Count = Annotated[int, Query(ge=-1)]


@router.post("/recognition/recognize")
def recognise(shared: Shared, sent: Pictures) -> Response:
    seen = sent.scan("file", shared.gallery, Wanted())
    most = sent.parameters.prediction_count
    found = zip(seen.records(), shared.gallery.candidates(seen.faces), strict=False)
    result = [each | {"subjects": subjects(who, most)} for each, who in found]
    return JSONResponse({"result": result, **seen.versions()})


@router.post("/detection/detect")
def detect(shared: Shared, sent: Pictures) -> Response:
    seen = sent.scan("file", shared.gallery, Wanted("calculator" in sent.parameters.face_plugins))
    return JSONResponse({"result": seen.records(), **seen.versions()})


@router.post("/recognition/faces/{image_id}/verify")
def verify_with_example(shared: Shared, example: Example, sent: Pictures) -> Response:
    seen = sent.scan("file", shared.gallery, Wanted())
    compared = _compared(shared.gallery, example.described(shared.gallery), seen)
    return JSONResponse({"result": [each | {"subject": example.subject} for each in compared], **seen.versions()})


@router.post("/verification/verify")
def verify(shared: Shared, sent: Pictures) -> Response:
    source = sent.scan("source_image", shared.gallery, Wanted(), only_one=True)
    target = sent.scan("target_image", shared.gallery, Wanted())
    matches = _compared(shared.gallery, source.faces[0], target)
    result = {"source_image_face": source.records()[0], "face_matches": matches, **target.versions()}
    return JSONResponse({"result": [result]})


@router.post("/recognition/embeddings/recognize")
def recognise_embeddings(shared: Shared, embeddings: Embeddings, prediction_count: Count = 1) -> Any:
    found = ((each, shared.gallery.candidates(each)[0]) for each in embeddings)
    return {"result": [{"embedding": each, "similarities": subjects(who, prediction_count)} for each, who in found]}


@router.post("/recognition/embeddings/faces/{image_id}/verify")
def verify_embeddings_with_example(shared: Shared, example: Example, embeddings: Embeddings) -> Any:
    return _compared_embeddings(shared.gallery, example.described(shared.gallery), embeddings)


@router.post("/verification/embeddings/verify")
def verify_embeddings(shared: Shared, source: Posted[list[float]], targets: Embeddings) -> Any:
    return _compared_embeddings(shared.gallery, source, targets)


def _compared(gallery: Gallery, source: Face, seen: Seen) -> list[dict[str, Any]]:
    pairs = zip(seen.records(), seen.faces, strict=False)
    return [record | {"similarity": similarity(gallery.compare(source, face))} for record, face in pairs]


def _compared_embeddings(gallery: Gallery, source: Face | list[float], targets: list[list[float]]) -> Any:
    result = [{"embedding": each, "similarity": similarity(gallery.compare(source, each))} for each in targets]
    return {"result": result}
