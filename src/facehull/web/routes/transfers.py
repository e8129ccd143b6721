"""Dropping files on the pages, and downloading files from them. Both are jobs."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Form, Response, UploadFile

from facehull.errors import UnknownPersonError, UnreadableError, UsageError
from facehull.library.gallery import Consent, Gallery, OpenFile
from facehull.media.sources import Item
from facehull.names import clean_name
from facehull.options import Progress
from facehull.outputs.records import file_record
from facehull.outputs.redaction import redact_each
from facehull.results import Problem
from facehull.web import schemas
from facehull.web.context import Shared
from facehull.web.jobs.drops import Drop
from facehull.web.jobs.queue import Job
from facehull.web.responses import archive, of_type
from facehull.web.schemas import Keys, Name, Posted
from facehull.web.uploads import Part, Spool, SpoolingRoute, items_from
from facehull.web.wording import said, said_on_the_web

router = APIRouter(tags=["pages"], route_class=SpoolingRoute)
People = Posted[tuple[Name, ...]]


@dataclass
class Download:
    name: str
    originals: list[OpenFile] = field(default_factory=list)
    copies: list[Item] = field(default_factory=list)

    def items(self) -> Iterator[Item]:
        for file in self.originals:
            with suppress(UnreadableError, UnknownPersonError):  # It has changed since the job looked at it.
                yield file.item()
        yield from self.copies


@router.post("/drops", status_code=202)
def drop(
    shared: Shared,
    files: list[UploadFile],
    kind: Annotated[Literal["identify", "add", "search"], Form()] = "identify",
    name: Annotated[Name | None, Form(description="Whom to `add` the files to.")] = None,
) -> Job:
    """Find the faces in uploads, and hold both until the job is dismissed. Each file is then `/files/JOB-PLACE`."""
    held = Drop(clean_name(name or "") if kind == "add" else None)
    items, resources = items_from(files, in_folders=True)
    title = held.name or (items[0].label if len(items) == 1 else f"{len(items):,} files")
    work = partial(held.examine, shared.gallery, items)
    return shared.jobs.start(work, resources, Job(kind=kind, title=title), held=held)


@router.get("/drops/{job}", response_model=schemas.DropRecord)
def dropped(shared: Shared, job: str) -> Any:
    """The files that are done so far, named by the gallery as it is now."""
    held: Drop = shared.jobs.held_by(job, Drop)
    outcomes = {each.source: each for each in held.added.files} if held.added else {}
    files = []
    for place, file in enumerate(each.describe() for each in held.files.copy()):
        record = file_record(replace(file, error=file.error and said_on_the_web(file.error)))
        outcome = outcomes.get(file.source)
        files.append({**record, "file": f"{job}-{place}", "status": outcome and outcome.status})
    return {"name": held.name, "looks_like": held.looks_like, "passed_over": held.passed_over, "files": files}


@router.post("/downloads", status_code=202)
def prepare_download(
    shared: Shared, name: Posted[Name], files: Keys, redact: Posted[bool] = False, keep: People = (), only: People = ()
) -> Job:
    """Make indexed files ready for `GET /downloads/JOB`, as they are or redacted. The result lists those left out."""
    if (keep or only) and not redact:
        raise UsageError("keep and only go with redact; without it, the files are left as they are")
    held, resources = Download(name), ExitStack()
    spool = resources.enter_context(Spool().held())

    def work(progress: Progress) -> dict[str, Any]:
        found, problems = _originals(shared.gallery, list(dict.fromkeys(files)), progress)
        if redact:
            problems += _redact(shared.gallery.consent(keep, only), found, spool, held.copies, progress)
        else:
            held.originals += found
        if not (held.originals or held.copies):
            raise UsageError(f"there is nothing to download: {problems[0].source}: {problems[0].cause}")
        return {"files": len(held.originals) + len(held.copies), "problems": said(problems)}

    return shared.jobs.start(work, resources, Job(kind="download", title=name), held=held)


@router.get("/downloads/{job}", **of_type("application/zip"))
def download_archive(shared: Shared, job: str) -> Response:
    """The files of a finished download, as one archive."""
    held: Download = shared.jobs.held_by(job, Download)
    if shared.jobs.get(job).state != "done":
        raise UsageError("this download is not ready yet")
    return archive(held.items(), held.name)


def _originals(gallery: Gallery, numbers: list[int], progress: Progress) -> tuple[dict[OpenFile, Item], list[Problem]]:
    found, problems = {}, []
    for done, (file, number) in enumerate(zip(gallery.files(numbers), numbers, strict=True)):
        progress("Checking the files", done, len(numbers))
        try:
            found[file] = file.item()
        except UnknownPersonError as error:
            problems.append(Problem(f"file {number}", str(error)))
        except UnreadableError as error:
            problems.append(Problem(file.describe().source, str(error)))
    return found, problems


def _redact(
    consent: Consent, originals: dict[OpenFile, Item], spool: Spool, copies: list[Item], progress: Progress
) -> list[Problem]:
    problems = []
    with tempfile.TemporaryDirectory() as scratch:
        for result in redact_each(consent, originals.values(), Path(scratch), progress):
            problems += [Problem(result.source, result.error)] if result.error else []
            if result.copy:
                with Path(result.copy).open("rb") as copy:
                    shutil.copyfileobj(copy, part := Part(spool))
                copies.append(part.as_item(result.copy))
                Path(result.copy).unlink()
    return problems
