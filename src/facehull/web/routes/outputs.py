"""Redacted copies and timelines of uploads. Nothing of them is stored."""

import json
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any, Literal

from fastapi import APIRouter, Response, UploadFile

from facehull.errors import UnreadableError
from facehull.outputs.records import TimelineRecord, timeline_record
from facehull.outputs.redaction import redact
from facehull.outputs.timelines import timeline
from facehull.web.context import Shared
from facehull.web.responses import download, of_type
from facehull.web.schemas import Names
from facehull.web.uploads import SpoolingRoute, items_from

router = APIRouter(tags=["outputs"], route_class=SpoolingRoute)
_MOST_REPORTED = 20


@router.post("/redact", **of_type("image/jpeg", "image/png", "image/tiff", "video/mp4"))
def redact_upload(shared: Shared, file: UploadFile, keep: Names = None, only: Names = None) -> Response:
    """A copy with the faces painted over. The header `Facehull-Visible` counts those left visible, by name, as JSON.

    Of a clip that ends early, the copy has what can be read, and `Facehull-Problem` says so.
    """
    items, resources = items_from([file])
    with resources:
        scratch = resources.enter_context(tempfile.TemporaryDirectory())
        (result,) = redact(shared.gallery, items, scratch, keep=keep, only=only)
        if not result.copy:
            raise UnreadableError(f"{result.source}: {result.error}")
        visible = Counter(match.name or "" for match in result.visible).most_common(_MOST_REPORTED)
        cut_short = {"Facehull-Problem": json.dumps(result.error)} if result.error else {}
        return download(Path(result.copy), {"Facehull-Visible": json.dumps(dict(visible))} | cut_short)


@router.post("/timeline", response_model=TimelineRecord, responses={200: {"content": {"text/vtt": {}}}})
def timeline_of_upload(shared: Shared, file: UploadFile, form: Literal["json", "vtt", "otio"] = "json") -> Any:
    """Who is on screen when in a clip."""
    items, resources = items_from([file])
    with resources:
        scratch = resources.enter_context(tempfile.TemporaryDirectory())
        vtt, otio = (scratch if form == each else None for each in ("vtt", "otio"))
        (result,) = timeline(shared.gallery, items, vtt=vtt, otio=otio, remember=False)
        if result.error and not result.people:
            raise UnreadableError(f"{result.source}: {result.error}")
        return download(Path(result.written[0])) if result.written else timeline_record(result)
