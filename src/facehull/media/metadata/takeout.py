"""Google Takeout's JSON files: which is a photo's, and the people and the time in it."""

import json
import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from facehull.errors import UnreadableError, cause_of
from facehull.files import read_small
from facehull.media.times import time_of_change
from facehull.names import folded

_LONGEST = 46
"""Takeout cuts a JSON file's name to this many characters, before its number and its suffix."""
_ENDING = "supplemental-metadata"
_NUMBERED = re.compile(r"(.*?)(\(\d+\))?", re.DOTALL)
_EDITED = re.compile(
    r"-(edited|effects|smile|mix|bearbeitet|bewerkt|edytowane|modificato|modifié|ha editado|editado|editat|redigerad"
    r"|redigeret|redigert|muokattu|upraveno|изменено|編集済み)(?=(\(\d+\))?$)"
)


class Entry(NamedTuple):
    names: list[str]
    taken: str | None


class JsonFiles:
    """Those of one folder, by what is left of their photos' names."""

    def __init__(self, names: Iterable[str]) -> None:
        self._by_name: dict[tuple[str, str], str] = {}
        for name in sorted(names):
            base, number = _without_number(folded(name).removesuffix(".json"))
            self._by_name[_without_ending(base), number] = name
        self._by_stem = {(_split(base)[0], number): name for (base, number), name in self._by_name.items()}

    def of(self, file: str, *, is_clip: bool) -> str | None:
        """An edited copy shares its original's, and a live photo's clip that of its still."""
        if not self._by_name:
            return None
        stem, suffix = _split(folded(file))
        for each in (stem, _EDITED.sub("", stem)):
            base, number = _without_number(each)
            cut = _without_ending((base + suffix)[:_LONGEST])
            for key in ((each + suffix, ""), (base + suffix, number), (cut, number), (base, number)):
                if key in self._by_name:
                    return self._by_name[key]
        base, number = _without_number(stem)
        return (self._by_stem.get((base, number)) or self._by_stem.get((base + suffix, number))) if is_clip else None


def read_entry(path: Path, photo: str) -> Entry:
    """Empty for some other program's JSON, and for that of a photo whose name only begins like this one's."""
    try:
        fields = json.loads(read_small(path))
        if not (isinstance(fields, dict) and "photoTakenTime" in fields):
            return Entry([], None)
        cut_off = _without_number(_EDITED.sub("", _split(folded(photo))[0]))[0][_LONGEST:]
        if "title" in fields and not folded(fields["title"])[_LONGEST:].startswith(cut_off):
            return Entry([], None)
        names = [person["name"] for person in fields.get("people") or () if isinstance(person.get("name"), str)]
        seconds = int(fields["photoTakenTime"].get("timestamp") or 0)
    except (OSError, ValueError, TypeError, AttributeError, OverflowError, RecursionError) as error:
        raise UnreadableError(f"{path.name} is damaged ({cause_of(error)})") from error
    return Entry(names, time_of_change(seconds * 10**9) if seconds else None)


def _without_number(stem: str) -> tuple[str, str]:
    found = _NUMBERED.fullmatch(stem)
    assert found
    return found[1], found[2] or ""


def _without_ending(base: str) -> str:
    """Any part of it may have been cut off."""
    name, ending = _split(base)
    return name if _ENDING.startswith(ending[1:]) else base


def _split(name: str) -> tuple[str, str]:
    return os.path.splitext(name)  # noqa: PTH122 - Making a Path costs more than the call.
