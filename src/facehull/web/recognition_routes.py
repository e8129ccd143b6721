"""Identifying and verifying uploads."""

from typing import Annotated, Any

from fastapi import APIRouter, Query, Response, UploadFile
from starlette.exceptions import HTTPException

from facehull.options import Progress
from facehull.outputs.preview import preview
from facehull.outputs.records import IdentifiedRecord, identified_record
from facehull.results import Verdict
from facehull.web.context import AS_JOB, AsJob, Shared
from facehull.web.responses import of_type
from facehull.web.uploads import SpoolingRoute, items_from, refuse_if_none_was_read

router = APIRouter(tags=["recognition"], route_class=SpoolingRoute)


@router.post("/identify", response_model=list[IdentifiedRecord], responses=AS_JOB)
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
        return [identified_record(result, paths=paths) for result in results]

    return shared.run(work, job, resources)


@router.post("/verify")
def verify(shared: Shared, a: UploadFile, b: UploadFile) -> Verdict:
    """Whether two uploads show the same person."""
    items, resources = items_from([a, b])
    with resources:
        return shared.gallery.verify(items[:1], items[1:])


@router.post("/preview", **of_type("image/jpeg", "video/mp4"))
def preview_upload(file: UploadFile) -> Response:
    """An upload as any browser can show it, upright: JPEG for a photo, H.264 for a clip."""
    items, resources = items_from([file])
    with resources:
        content, media_type = preview(items[0])
    return Response(content, media_type=media_type)
