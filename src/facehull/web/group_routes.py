"""Sorting the folder that was named at start-up."""

from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Query, Response
from starlette.exceptions import HTTPException

from facehull.gallery.people import storable
from facehull.scanning.scanner import Progress
from facehull.tasks.group import Collection
from facehull.tasks.records import added_record
from facehull.web import schemas
from facehull.web.context import JPEG, Context, Shared, jpeg
from facehull.web.jobs import Job

router = APIRouter(prefix="/groups", tags=["sorting"])
Offset = Annotated[int, Query(ge=0)]
_FACES_IN_A_LISTING = 10


@router.post("/scan", status_code=202)
def scan_folder(shared: Shared) -> Job:
    """Read the folder's new and changed files, and sort its faces."""
    folder = shared.folder
    if folder is None:
        raise HTTPException(409, "no folder was named; start again with `facehull serve FOLDER`")

    def work(progress: Progress) -> None:
        collection = Collection.read(folder, shared.gallery, progress=progress)
        collection.grouping  # noqa: B018 - Named here, where the page shows progress.
        with shared.sorting:
            shared.collection, shared.version = collection, shared.version + 1

    with shared.sorting:
        if shared.scan_job is None or shared.scan_job.state != "running":
            shared.scan_job = shared.jobs.start(work)
        return shared.scan_job


@router.get("", response_model=schemas.GroupsPage)
def list_groups(shared: Shared, offset: Offset = 0, limit: Annotated[int, Query(ge=1, le=200)] = 20) -> Any:
    """The groups, largest first, each with its most typical faces."""
    with shared.sorting:
        collection, job = shared.collection, shared.scan_job
        groups = collection.grouping.groups if collection else ()
        return {
            "folder": shared.folder and storable(shared.folder.resolve().name),
            "scanned": collection is not None,
            "job": job.id if job and job.state == "running" else None,
            "version": shared.version,
            "total": len(groups),
            "loose": sum(seen.group is None for seen in collection.appearances) if collection else 0,
            "unreadable": [
                f"{_below(shared, file.source)}: {file.error}"
                for file in (collection.grouping.files if collection else ())
                if file.error
            ],
            "groups": [
                _summary(shared, group.number, 0, _FACES_IN_A_LISTING) for group in groups[offset : offset + limit]
            ],
        }


@router.get("/faces/{index}", **JPEG)
def scanned_picture(shared: Shared, index: int) -> Response:
    """A scanned face's crop."""
    picture = _scanned(shared).picture(index)
    if picture is None:
        raise HTTPException(404, "that face has been forgotten; scan the folder again")
    return jpeg(picture)


@router.delete("/faces/{index}", status_code=204)
def throw_out(shared: Shared, index: int, version: int) -> None:
    """Take a wrong face out of its group, for good."""
    with shared.sorting:
        _scanned(shared, version).throw_out(index)
        shared.version += 1


@router.get("/{number}", response_model=schemas.GroupSummary)
def show_group(
    shared: Shared, number: int, offset: Offset = 0, limit: Annotated[int, Query(ge=1, le=500)] = 100
) -> Any:
    """A group's faces, from the most typical to the least."""
    with shared.sorting:
        return _summary(shared, number, offset, limit)


@router.post("/{number}/name", response_model=schemas.AddedAnswer)
def name_group(shared: Shared, number: int, body: schemas.GroupNaming) -> Any:
    """Enrol a group under a name."""
    with shared.sorting:
        collection = _scanned(shared, body.version)
        added = collection.enrol(collection.rows_of(number), body.name)
        shared.version += 1
    return added_record(added)


def _scanned(shared: Context, version: int | None = None) -> Collection:
    if shared.collection is None:
        raise HTTPException(409, "the folder has not been scanned yet")
    if version not in (None, shared.version):
        raise HTTPException(409, "the groups have changed since they were listed; list them again")
    return shared.collection


def _summary(shared: Context, number: int, offset: int, limit: int) -> dict[str, Any]:
    collection = _scanned(shared)
    rows = collection.rows_of(number)
    seen = [(row, collection.appearances[row]) for row in rows[offset : offset + limit]]
    faces = [{"index": row, "source": _below(shared, each.source), "start": each.face.start} for row, each in seen]
    return {"number": number, "name": collection.appearances[rows[0]].name, "size": len(rows), "faces": faces}


def _below(shared: Context, source: str) -> str:
    return storable(Path(source).relative_to(shared.folder or "").as_posix())
