"""People and tiles by number, as the library stands. Long lists are rows, which are quick to write and to read."""

from typing import Annotated, Any

from fastapi import APIRouter, Query, Response
from fastapi.responses import JSONResponse

from facehull.store.tiles import Member, Pile, Tile, Tiles
from facehull.web import page_schemas as schemas
from facehull.web.context import Shared
from facehull.web.file_routes import FileKey, viewable
from facehull.web.responses import JPEG, jpeg
from facehull.web.schemas import Name
from facehull.web.search_routes import Date

router = APIRouter(tags=["pages"])
Limit = Annotated[int, Query(ge=-1, le=2**31, description="-1 gives all.")]
Numbers = list[int] | None


@router.get("/everyone", response_model=list[Member])
def everyone(shared: Shared) -> Response:
    """All people and groups, the largest first, as rows of number, name, whether hidden, and faces."""
    return JSONResponse(shared.browser.everyone())


@router.get("/namesake")
def namesake(shared: Shared, name: Annotated[Name, Query()]) -> int | None:
    """The number of whoever has this name, in any letter case."""
    return shared.browser.namesake(name)


@router.get("/everyone/{number}", response_model=schemas.Someone)
def someone(shared: Shared, number: int) -> Any:
    """Whom a number stands for, after any merges."""
    person, state, merged = shared.browser.person(number)
    return {"number": person, "name": state.name, "hidden": state.hidden, "merged": merged}


@router.get("/everyone/{number}/portrait", **JPEG)
def portrait(shared: Shared, number: int) -> Response:
    """A typical face."""
    return jpeg(shared.browser.portrait(number))


@router.get("/everyone/{number}/tiles", response_model=list[Tile])
def tiles_of(shared: Shared, number: int, rejected: bool = False, limit: Limit = -1) -> Response:
    """A person's photos and clips, the newest first, as rows of file, faces, day, whether a clip, whether confirmed."""
    return _json(shared.browser.tiles_of(number, limit, rejected=rejected))


@router.get("/everyone/{number}/suggestions", response_model=list[schemas.SuggestedTile])
def suggestions_for(shared: Shared, number: int) -> Any:
    """Tiles that may be this person, each with the group that it stands for and its number of faces."""
    return [{"tile": tile, "group": group, "faces": faces} for tile, group, faces in shared.browser.suggestions(number)]


@router.get("/everyone/{number}/erasable")
def erasable(shared: Shared, number: int) -> int:
    """How many faces erasing would take."""
    return shared.gallery.remove_group(number, dry_run=True)


@router.delete("/everyone/{number}", status_code=204)
def erase(shared: Shared, number: int) -> None:
    """Erase a person or a group for good."""
    shared.gallery.remove_group(number)


@router.get("/piles/{pile}", response_model=list[Tile])
def pile_of(shared: Shared, pile: Pile, limit: Limit = -1) -> Response:
    """The faces that are in no group, hidden, or rejected for someone."""
    return _json(shared.browser.pile(pile, limit))


@router.get("/search", response_model=list[Tile])
def search(
    shared: Shared,
    with_: Annotated[Numbers, Query(alias="with", max_length=50)] = None,
    without: Annotated[Numbers, Query(max_length=50)] = None,
    from_: Annotated[Date, Query(alias="from")] = None,
    to: Date = None,
    like: Annotated[FileKey | None, Query(description="A file, one of whose faces is looked for.")] = None,
    face: int = 0,
    limit: Limit = -1,
) -> Response:
    """The files with and without these people, by their numbers. With nothing asked, all files."""
    wanted = shared.browser.filter(with_ or (), without or (), from_, to)
    if like is None:
        return _json(shared.browser.search(wanted, limit))
    return _json(shared.browser.search_like(viewable(shared, like), face, wanted))


def _json(tiles: Tiles) -> Response:
    return Response(tiles, media_type="application/json")
