"""Identifying, verifying and describing uploads, and descriptors that other programs keep. Nothing is stored."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Body, Query, UploadFile
from starlette.exceptions import HTTPException

from facehull.options import Progress
from facehull.outputs.records import FaceRecord, FileRecord, face_record, file_record
from facehull.results import Verdict
from facehull.scanning.drawn import box_from
from facehull.web.context import AS_JOB, AsJob, Shared
from facehull.web.schemas import Posted
from facehull.web.uploads import SpoolingRoute, items_from, refuse_if_none_was_read

router = APIRouter(tags=["recognition"], route_class=SpoolingRoute)
Space = Annotated[str | None, Body(description="As `/detect` gave it. It must be the gallery's.")]
Side = Posted[list[float] | list[list[float]]]


@router.post("/identify", response_model=list[FileRecord], responses=AS_JOB)
def identify(
    shared: Shared,
    files: list[UploadFile],
    explain: bool = False,
    as_set: bool = False,
    paths: Annotated[bool, Query(description="Give each track's boxes over time.")] = False,
    job: AsJob = False,
) -> Any:
    """Name the people in uploaded photos and clips: one record a file, as `facehull identify --json` prints."""
    if not shared.gallery.has_people():
        raise HTTPException(409, "nobody is enrolled yet; add a person first")
    items, resources = items_from(files)

    def work(progress: Progress) -> Any:
        results = list(shared.gallery.identify_each(items, as_set=as_set, explain=explain, progress=progress))
        refuse_if_none_was_read(results)
        return [file_record(result, paths=paths) for result in results]

    return shared.run(work, job, resources)


@router.post("/verify")
def verify(shared: Shared, a: UploadFile, b: UploadFile) -> Verdict:
    """Whether two uploads show the same person."""
    items, resources = items_from([a, b])
    with resources:
        return shared.gallery.verify(items[:1], items[1:])


@router.post("/detect", response_model=list[FileRecord])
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
    items, resources = items_from(files)
    with resources:
        boxes = list(map(box_from, box)) if box else None
        results = list(shared.gallery.detect_each(items, descriptor, descriptors=descriptors, boxes=boxes))
    refuse_if_none_was_read(results)
    return list(map(file_record, results))


@router.post("/descriptors/identify", response_model=list[FaceRecord])
def identify_descriptors(shared: Shared, descriptors: Posted[list[list[float]]], space: Space = None) -> Any:
    """Name each of these descriptors."""
    return list(map(face_record, shared.gallery.identify_descriptors(descriptors, space=space)))


@router.post("/descriptors/compare")
def compare_descriptors(shared: Shared, a: Side, b: Side, space: Space = None) -> Verdict:
    """Whether two descriptors, or two lists of them, are of the same person."""
    return shared.gallery.compare(a, b, space=space)
