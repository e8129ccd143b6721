"""Indexing, listing and searching the whole library, and taking the originals away."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query, UploadFile
from starlette.exceptions import HTTPException

from facehull.errors import UnreadableError
from facehull.files import check_as_indexed
from facehull.media.sources import Item
from facehull.names import storable
from facehull.options import Progress
from facehull.outputs.records import FaceRecord, FileRecord, PersonRecord, file_record, person_record, suggestion_record
from facehull.outputs.sidecars import write_sidecars
from facehull.results import MediaFile, SidecarsWritten
from facehull.web.context import Shared
from facehull.web.jobs.queue import Job
from facehull.web.responses import archive
from facehull.web.schemas import Date, GroupsPage, NameQuery, Names, Offset
from facehull.web.uploads import SpoolingRoute, items_from
from facehull.web.wording import said, said_on_the_web

router = APIRouter(tags=["library"], route_class=SpoolingRoute)
AsZip = Annotated[bool, Query(alias="zip", description="Answer with the originals.")]
Patterns = Annotated[list[str] | None, Query(description="As for `facehull index`. They last.")]
_OR_ZIP: dict[str, Any] = {"response_model": list[FileRecord], "responses": {200: {"content": {"application/zip": {}}}}}
_FACES_IN_A_LISTING = 10


def _filters(
    with_: Annotated[Names, Query(alias="with")] = None,
    without: Names = None,
    from_: Annotated[Date, Query(alias="from")] = None,
    to: Date = None,
    each_copy: bool = False,
) -> dict[str, Any]:
    return {"with_": with_, "without": without, "from_": from_, "to": to, "each_copy": each_copy}


Filters = Annotated[dict[str, Any], Depends(_filters)]


@router.post("/index", status_code=202)
def index(shared: Shared, exclude: Patterns = None, include: Patterns = None) -> Job:
    """Bring the library up to date with its files. The job's result is the account that `facehull index` gives."""
    shared.gallery.exclude_from(shared.folder, exclude or (), include or ())
    return shared.index()


@router.post("/sidecars", status_code=202)
def sidecars(shared: Shared) -> Job:
    """Index, and bring the names in the XMP sidecars beside the photos up to date, as `facehull group --xmp` does."""

    def work(progress: Progress) -> SidecarsWritten:
        done = write_sidecars(shared.gallery, shared.folder, progress=progress)
        return SidecarsWritten(tuple(map(storable, done.written)), said(done.problems))

    return shared.jobs.start(work)


@router.get("/groups", response_model=GroupsPage)
def list_groups(shared: Shared, offset: Offset = 0, limit: Annotated[int, Query(ge=1, le=200)] = 20) -> Any:
    """The groups, largest first, each with its most typical faces."""
    page = shared.gallery.groups(offset=offset, limit=limit, faces=_FACES_IN_A_LISTING)
    job = shared.index_job and shared.jobs.find(shared.index_job.id)
    account = job and job.result
    return {
        "folder": shared.folder and storable(shared.folder.resolve().name),
        "scanned": bool(page.files or account),
        "job": job.id if job and job.state == "running" else None,
        "version": shared.gallery.info().version,
        "total": page.total,
        "loose": page.loose,
        "unreadable": [f"{each.source}: {each.cause}" for each in account.unreadable] if account else [],
        "offline": account.offline if account else [],
        "groups": [person_record(group, listing=True) for group in page.groups],
    }


@router.get("/groups/{number}")
def show_group(
    shared: Shared, number: int, offset: Offset = 0, limit: Annotated[int, Query(ge=1, le=500)] = 100
) -> PersonRecord:
    """A group's faces, from the most typical to the least."""
    return person_record(shared.gallery.members(number, offset=offset, limit=limit), listing=True)


@router.get("/find", **_OR_ZIP)
def find(
    shared: Shared,
    name: NameQuery,
    filters: Filters,
    alone: bool = False,
    offset: Offset = 0,
    limit: Annotated[int | None, Query(ge=1)] = None,
    as_zip: AsZip = False,
) -> Any:
    """Every photo and moment of the library in which a person appears, as `facehull find --json` prints them."""
    return _answer(shared.gallery.find(name, alone=alone, offset=offset, limit=limit, **filters), as_zip)


@router.post("/find/like", **_OR_ZIP)
def find_like(
    shared: Shared,
    file: UploadFile,
    filters: Filters,
    face: Annotated[int | None, Query(ge=1)] = None,
    top: Annotated[int | None, Query(ge=1)] = None,
    as_zip: AsZip = False,
) -> Any:
    """The files that surely show the person in an upload, or the `top` most likely. The upload is not stored."""
    items, resources = items_from([file])
    with resources:
        return _answer(shared.gallery.find_like(items[0], face=face, top=top, **filters), as_zip)


@router.get("/suggestions")
def suggestions(shared: Shared, name: NameQuery) -> list[FaceRecord]:
    """Faces and groups that are probably this person's, the most useful question first."""
    return list(map(suggestion_record, shared.gallery.suggestions(name)))


def _answer(files: list[MediaFile], as_zip: bool) -> Any:
    if not as_zip:
        as_text = (replace(file, source=storable(file.source), copies=(*map(storable, file.copies),)) for file in files)
        return list(map(file_record, as_text))
    for file in files:
        try:
            check_as_indexed(file.source, file.stamp, file.digest)
        except UnreadableError as error:
            raise HTTPException(409, said_on_the_web(f"{Path(file.source).name}: {error}")) from error
    return archive((Item(file.source, Path(file.source)) for file in files), "found")
