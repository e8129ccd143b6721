"""Searching the library, and taking the originals away."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query, UploadFile
from starlette.exceptions import HTTPException

from facehull.errors import UnreadableError
from facehull.files import check_as_indexed
from facehull.library.resembling import MOST_RANKED
from facehull.media.sources import Item
from facehull.names import storable
from facehull.outputs.records import GroupedRecord, SuggestionRecord, grouped_record, suggestion_record
from facehull.results import GroupedFile
from facehull.web import schemas
from facehull.web.context import Shared
from facehull.web.responses import archive
from facehull.web.uploads import SpoolingRoute, items_from
from facehull.web.wording import said_on_the_web

router = APIRouter(tags=["library"], route_class=SpoolingRoute)
Date = Annotated[str | None, Query(description="Such as 2019, 2019-07 or 2019-07-14.")]
AsZip = Annotated[bool, Query(alias="zip", description="Answer with the originals.")]
_OR_ZIP: dict[str, Any] = {
    "response_model": list[GroupedRecord],
    "responses": {200: {"content": {"application/zip": {}}}},
}


def _wish(
    with_: Annotated[list[schemas.Name] | None, Query(alias="with")] = None,
    without: Annotated[list[schemas.Name] | None, Query()] = None,
    from_: Annotated[Date, Query(alias="from")] = None,
    to: Date = None,
    each_copy: bool = False,
) -> dict[str, Any]:
    return {"with_": with_, "without": without, "from_": from_, "to": to, "each_copy": each_copy}


Wish = Annotated[dict[str, Any], Depends(_wish)]


@router.get("/find", **_OR_ZIP)
def find(
    shared: Shared,
    name: Annotated[schemas.Name, Query()],
    wish: Wish,
    alone: bool = False,
    offset: Annotated[int, Query(ge=0)] = 0,
    limit: Annotated[int | None, Query(ge=1)] = None,
    as_zip: AsZip = False,
) -> Any:
    """Every photo and moment of the library in which a person appears, as `facehull find --json` prints them."""
    return _answer(shared.gallery.find(name, alone=alone, offset=offset, limit=limit, **wish), as_zip)


@router.post("/find/like", **_OR_ZIP)
def find_like(
    shared: Shared,
    file: UploadFile,
    wish: Wish,
    face: Annotated[int | None, Query(ge=1)] = None,
    top: Annotated[int | None, Query(ge=1, le=MOST_RANKED)] = None,
    as_zip: AsZip = False,
) -> Any:
    """The files that surely show the person in an upload, or the `top` most likely. The upload is not stored."""
    items, resources = items_from([file])
    with resources:
        return _answer(shared.gallery.find_like(items[0], face=face, top=top, **wish), as_zip)


@router.get("/suggestions")
def suggestions(shared: Shared, name: Annotated[schemas.Name, Query()]) -> list[SuggestionRecord]:
    """Faces and groups that are probably this person's, the most useful question first."""
    return list(map(suggestion_record, shared.gallery.suggestions(name)))


def _answer(files: list[GroupedFile], as_zip: bool) -> Any:
    if not as_zip:
        return [
            grouped_record(replace(file, source=storable(file.source), copies=tuple(map(storable, file.copies))))
            for file in files
        ]
    for file in files:
        try:
            check_as_indexed(file.source, file.stamp)
        except UnreadableError as error:
            raise HTTPException(409, said_on_the_web(f"{Path(file.source).name}: {error}")) from error
    return archive((Item(file.source, Path(file.source)) for file in files), "found")
