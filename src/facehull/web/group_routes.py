"""Indexing, and asking the library. Within the folder that was named at start-up, if one was."""

from dataclasses import replace
from typing import Annotated, Any

from fastapi import APIRouter, Query, Response

from facehull.names import clean_name, storable
from facehull.options import Progress
from facehull.outputs.records import AddedRecord, GroupRecord, added_record, group_record
from facehull.outputs.sidecars import write_sidecars
from facehull.results import Added, Group, SidecarsWritten
from facehull.web import schemas
from facehull.web.context import Context, Shared
from facehull.web.jobs import Job
from facehull.web.responses import JPEG, jpeg

router = APIRouter(tags=["library"])
Offset = Annotated[int, Query(ge=0)]
_FACES_IN_A_LISTING = 10


@router.post("/index", status_code=202)
@router.post("/groups/scan", status_code=202)
def index(shared: Shared) -> Job:
    """Bring the library up to date with its files. The job's result is the account that `facehull index` gives."""
    return shared.index()


@router.post("/sidecars", status_code=202)
def sidecars(shared: Shared) -> Job:
    """Index, and bring the names in the XMP sidecars beside the photos up to date, as `facehull group --xmp` does."""

    def work(progress: Progress) -> SidecarsWritten:
        done = write_sidecars(shared.gallery, shared.folder, progress=progress)
        return SidecarsWritten(tuple(shared.below(path) for path in done.written), shared.problems(done.problems))

    return shared.jobs.start(work)


@router.get("/groups", response_model=schemas.GroupsPage)
def list_groups(shared: Shared, offset: Offset = 0, limit: Annotated[int, Query(ge=1, le=200)] = 20) -> Any:
    """The groups, largest first, each with its most typical faces."""
    page = shared.gallery.groups(within=shared.folder, offset=offset, limit=limit, faces=_FACES_IN_A_LISTING)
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
        "groups": [_record(shared, group) for group in page.groups],
    }


@router.get("/groups/faces/{index}", **JPEG)
def member_picture(shared: Shared, index: int) -> Response:
    """A face's crop."""
    return jpeg(shared.gallery.picture(index))


@router.delete("/groups/faces/{index}", status_code=204)
def throw_out(shared: Shared, index: int) -> None:
    """Take a wrong face out of its group, for good."""
    shared.gallery.split([index])


@router.get("/groups/{number}")
def show_group(
    shared: Shared, number: int, offset: Offset = 0, limit: Annotated[int, Query(ge=1, le=500)] = 100
) -> GroupRecord:
    """A group's faces, from the most typical to the least."""
    return _record(shared, shared.gallery.members(number, within=shared.folder, offset=offset, limit=limit))


@router.post("/groups/{number}/name")
def name_group(shared: Shared, number: int, body: schemas.Naming) -> AddedRecord:
    """Give a group a name. `enrolled` counts the faces that were confirmed."""
    confirmed = shared.gallery.name(body.name, groups=[number]).faces
    return added_record(Added({clean_name(body.name): len(confirmed)}, ()))


def _record(shared: Context, group: Group) -> GroupRecord:
    shown = tuple(replace(seen, source=shared.below(seen.source)) for seen in group.appearances)
    return group_record(replace(group, appearances=shown))
