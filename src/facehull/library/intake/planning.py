"""What an index is to do with each path, worked out from facts alone. Nothing here touches a disk or a gallery."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from facehull.store.files import Location

Outcome = Literal["new", "changed", "moved", "copied", "unchanged"]


class Found(NamedTuple):
    """A path that is new, or whose stamp has changed."""

    path: bytes
    stamp: str
    was: Location | None
    digest: bytes | None
    """None if its stamp alone has shown which file it holds."""
    file: int | None = None
    """The gallery's file with this content, unless all its faces were erased."""
    must_be_searched: bool = False


class Place(NamedTuple):
    """A path that the gallery has for a file."""

    is_gone: bool
    is_overwritten: bool
    was_offline: bool = False
    """Then only the very same file has left it, and any other with its content is a copy."""


class Step(NamedTuple):
    path: bytes
    stamp: str
    file: int | None
    outcome: Outcome
    left: bytes | None = None
    """The path from which it has moved here."""


@dataclass
class Search:
    """Content that has to be searched, and the paths that hold it."""

    steps: list[Step] = field(default_factory=list)
    earlier: int | None = None
    """The file that it is an edited version of."""


class Plan(NamedTuple):
    steps: list[Step]
    searches: dict[bytes | None, Search]
    edited: dict[bytes | None, Search]
    """These are searched last, when it is known whether their earlier content has turned up elsewhere."""


def plan(
    found: Sequence[Found],
    places: Mapping[int, Mapping[bytes, Place]],
    departed: Collection[int],
    edited: Mapping[bytes | None, Search],
) -> Plan:
    """For some of a run's paths. `departed` files have lost their last path, and `edited` is from the plan before."""
    result = Plan([], {}, {digest: Search([*each.steps], each.earlier) for digest, each in edited.items()})
    whereabouts = {file: dict(paths) for file, paths in places.items()}
    for each in found:
        if each.file and each.was and each.was.file == each.file:  # Only its stamp has changed.
            whereabouts[each.file][each.path] = Place(False, False)
    for each in found:
        step = _step(each, whereabouts.setdefault(each.file or 0, {}), each.file in departed)
        if not each.must_be_searched:
            result.steps.append(step)
            continue
        earlier = each.was and each.was.file
        search = result.edited.get(each.digest) or result.searches.pop(each.digest, None) or Search()
        (result.edited if earlier or search.earlier else result.searches)[each.digest] = search
        search.steps.append(step._replace(outcome=_when_searched(each, step, is_first=not search.steps)))
        search.earlier = search.earlier or earlier
    return result


def _step(found: Found, places: dict[bytes, Place], has_departed: bool) -> Step:
    """It brings the file's `places` up to date, for the next path with the same content."""
    if found.file is None or (found.was and found.was.file == found.file):
        return Step(found.path, found.stamp, found.file, "unchanged")
    gone = (path for path, place in places.items() if place.is_gone and not (place.was_offline and found.digest))
    left = next(gone, None)
    has_moved = left or any(place.is_overwritten for place in places.values()) or (has_departed and not places)
    outcome: Outcome = "moved" if has_moved else "copied" if places else "new"
    places.pop(left or b"", None)
    places[found.path] = Place(False, False)
    return Step(found.path, found.stamp, found.file, outcome, left)


def _when_searched(found: Found, step: Step, *, is_first: bool) -> Outcome:
    if found.was and found.was.file:
        return "changed" if found.was.file != found.file else "unchanged" if found.was.searched else "new"
    return "moved" if step.outcome == "moved" else "new" if is_first else "copied"
