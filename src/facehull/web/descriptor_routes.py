"""Faces and descriptors for other programs. Nothing is stored."""

from dataclasses import replace
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, UploadFile
from pydantic import BaseModel, Field

from facehull.outputs.records import DetectedRecord, detected_record
from facehull.results import Verdict
from facehull.scanning.detect import detect_each
from facehull.scanning.drawn import box_from
from facehull.vision.engine import load_engine
from facehull.web.context import Shared
from facehull.web.uploads import SpoolingRoute, items_from, refuse_if_none_was_read

router = APIRouter(tags=["descriptors"], route_class=SpoolingRoute)
Space = Annotated[str | None, Field(description="As `/detect` gave it. It must be the gallery's.")]


class KeptDescriptors(BaseModel):
    descriptors: list[list[float]]
    space: Space = None


class TwoSides(BaseModel):
    a: list[float] | list[list[float]]
    b: list[float] | list[list[float]]
    space: Space = None


class Named(BaseModel):
    name: str | None
    score: float
    confidence: float


@router.post("/detect", response_model=list[DetectedRecord])
def detect(
    shared: Shared,
    files: list[UploadFile],
    descriptors: bool = False,
    descriptor: Annotated[
        Literal["sface", "mlbp", "lbp", "pixels"] | None, Query(description="Instead of the gallery's own.")
    ] = None,
    box: Annotated[list[str] | None, Query(description="x1,y1,x2,y2, to take instead of searching.")] = None,
) -> Any:
    """The faces in uploads: one record a file, as `facehull detect --json` prints."""
    session, (items, resources) = shared.browser.session, items_from(files)
    with resources:
        engine = session.engine()
        if descriptor not in (None, engine.setup.descriptor):
            engine = load_engine(replace(engine.setup, descriptor=descriptor, network=None))
        boxes = list(map(box_from, box)) if box else None
        scans = list(detect_each(items, engine, session.workers(), descriptors, boxes))
    refuse_if_none_was_read(scans)
    return list(map(detected_record, scans))


@router.post("/descriptors/identify", response_model=list[Named])
def identify_descriptors(shared: Shared, body: KeptDescriptors) -> Any:
    """Name each of these descriptors."""
    return list(map(vars, shared.gallery.identify_descriptors(body.descriptors, space=body.space)))


@router.post("/descriptors/compare")
def compare_descriptors(shared: Shared, body: TwoSides) -> Verdict:
    """Whether two descriptors, or two lists of them, are of the same person."""
    return shared.gallery.compare(body.a, body.b, space=body.space)
