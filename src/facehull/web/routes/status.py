"""How the library and the jobs stand, and what is worth asking."""

from dataclasses import replace
from typing import Any

from fastapi import APIRouter

from facehull.names import storable
from facehull.results import Correction, Question
from facehull.web import schemas
from facehull.web.context import Shared
from facehull.web.jobs.queue import Job
from facehull.web.schemas import Name, Posted

router = APIRouter(tags=["pages"])
_FRESH_QUESTIONS_WITHIN = 0.08


@router.get("/status", response_model=schemas.Status)
def status(shared: Shared) -> Any:
    """What the pages follow. Asking for it sets off the work that a change to the library has made due."""
    now, background = shared.gallery.info(), shared.background
    background.follow(now, indexing=shared.is_indexing)
    return {
        "version": now.version,
        "decision": now.decision,
        "questions": sum(each.key not in background.skipped for each in background.questions),
        "jobs": [replace(job, result=None) for job in shared.jobs.shown()],
        "folder": shared.folder and storable(shared.folder.name),
        "can_index": bool(shared.folder or now.has_folders),
        "max_upload": shared.max_upload,
        "media_key": shared.media_key,
    }


@router.get("/review", response_model=schemas.Review)
def review(shared: Shared) -> Any:
    """The most useful question that is open."""
    gallery, background = shared.gallery.as_it_stands(), shared.background
    is_fresh = background.follow(gallery.info(), indexing=shared.is_indexing)
    if not is_fresh and background.wait(_FRESH_QUESTIONS_WITHIN):
        is_fresh = background.follow(gallery.info(), indexing=shared.is_indexing)
    standing = {"thinking": not is_fresh, "skipped": len(background.skipped)}
    if (question := gallery.next_question(background.questions, background.skipped)) is None:
        return standing
    shown, theirs = ([schemas.Tile.of(seen) for seen in side] for side in gallery.illustrate(question))
    return standing | {"question": question, "key": question.key, "shown": shown, "theirs": theirs}


@router.post("/review/answer")
def answer(shared: Shared, question: Posted[Question], yes: Posted[bool]) -> Correction:
    """Say yes or no to a question of `GET /review`."""
    return shared.gallery.answer(question, yes)


@router.post("/review/skip", status_code=204)
def skip(shared: Shared, key: Posted[Name | None] = None) -> None:
    """Leave out a question for as long as the server runs. Without a `key`, ask all the skipped ones again."""
    shared.background.skip(key)


@router.get("/jobs/{job}", tags=["jobs"])
def job_state(shared: Shared, job: str) -> Job:
    """A job's progress, and its result once it is done."""
    return shared.jobs.get(job)


@router.delete("/jobs/{job}", tags=["jobs"])
def cancel_job(shared: Shared, job: str) -> Job:
    """Ask a job to stop. What an index has saved so far stays."""
    return shared.jobs.cancel(job)


@router.post("/jobs/{job}/dismiss", tags=["jobs"], status_code=204)
def dismiss_job(shared: Shared, job: str) -> None:
    """Stop a job, and forget it with its result and its files."""
    shared.jobs.dismiss(job)
