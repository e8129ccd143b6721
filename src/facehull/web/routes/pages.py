"""People and tiles by number, as the library stands. Long lists are rows, which are quick to write and to read."""

from dataclasses import replace
from typing import Annotated, Any

from fastapi import APIRouter, Query, Response
from fastapi.responses import JSONResponse

from facehull.errors import UnknownPersonError
from facehull.library import gallery as library
from facehull.web.context import Context, Shared
from facehull.web.responses import JPEG, jpeg
from facehull.web.routes.files import FileKey, open_file
from facehull.web.schemas import Date, NameQuery, Someone, SuggestedTile, Tile

router = APIRouter(tags=["pages"])
Limit = Annotated[int, Query(ge=-1, le=2**31, description="-1 gives all.")]
Numbers = list[int] | None


@router.get("/everyone", response_model=list[list[int | str | bool | None]])
def everyone(shared: Shared) -> Response:
    """All people and groups, the largest first, as rows of number, name, whether hidden, and faces."""
    return JSONResponse(shared.gallery.everyone())


@router.get("/namesake")
def namesake(shared: Shared, name: NameQuery) -> int | None:
    """The number of whoever has this name, in any letter case."""
    return shared.gallery.number_of(name)


@router.get("/everyone/{number}", response_model=Someone)
def someone(shared: Shared, number: int) -> Any:
    """Whom a number stands for, after any merges."""
    person, state = shared.gallery.look_up(number)
    return {"number": person, "name": state.name, "hidden": state.hidden, "merged": shared.gallery.merged_into(person)}


@router.get("/everyone/{number}/portrait", **JPEG)
def portrait(shared: Shared, number: int) -> Response:
    """A typical face."""
    for face in shared.gallery.portraits(number):
        return jpeg(shared.gallery.picture(face))
    raise UnknownPersonError("this person has no face")


@router.get("/everyone/{number}/tiles", response_model=list[Tile])
def tiles_of(shared: Shared, number: int, rejected: bool = False, limit: Limit = -1) -> Response:
    """A person's photos and clips, the newest first, as rows of file, faces, day, whether a clip, whether confirmed."""
    query = library.Query(labelled=("not", number)) if rejected else library.Query((number,))
    return _tiles(shared, replace(query, on_disk=False), limit)


@router.get("/everyone/{number}/suggestions", response_model=list[SuggestedTile])
def suggestions_for(shared: Shared, number: int) -> Any:
    """Tiles that may be this person, each with the group that it stands for and its number of faces."""
    found = shared.gallery.as_it_stands().suggestions(number)
    return [{"tile": Tile.of(each.appearance), "group": each.appearance.group, "faces": each.faces} for each in found]


@router.get("/everyone/{number}/erasable")
def erasable(shared: Shared, number: int) -> int:
    """How many faces erasing would take."""
    return shared.gallery.remove_group(number, dry_run=True)


@router.delete("/everyone/{number}", status_code=204)
def erase(shared: Shared, number: int) -> None:
    """Erase a person or a group for good."""
    shared.gallery.remove_group(number)


@router.get("/piles/{pile}", response_model=list[Tile])
def pile_of(shared: Shared, pile: library.Pile, limit: Limit = -1) -> Response:
    """The faces that are in no group, hidden, or rejected for someone."""
    is_loose = pile == "ungrouped"
    return _tiles(shared, library.Query(pile=pile, on_disk=is_loose, with_hidden=not is_loose), limit)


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
    if like is None:
        present, absent = tuple(with_ or ()), tuple(without or ())
        query = library.Query(present[:1], present[1:], absent, False, *library.period(from_, to))
        return _tiles(shared, query, limit, by_file=True)
    probe, gallery = open_file(shared, like).face(face), shared.gallery.as_it_stands()
    found = gallery.find_like(probe, with_=with_, without=without, from_=from_, to=to, each_copy=True)
    return _tiles(shared, library.Query(faces=[file.appearances[0].id or 0 for file in found if file.appearances]), -1)


def _tiles(shared: Context, query: library.Query, limit: int, *, by_file: bool = False) -> Response:
    return Response(shared.gallery.tiles(query, limit, by_file=by_file), media_type="application/json")
