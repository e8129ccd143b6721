"""Dates as users type them."""

import re
from contextlib import suppress
from datetime import date

from facehull.errors import UsageError

Date = str | int | date | None
_YEAR_FIRST = re.compile(r"(\d{4})(?:[-/.:](\d\d?)(?:[-/.:](\d\d?))?)?", re.ASCII)


def period(first: Date, last: Date) -> tuple[str | None, str | None]:
    """Each as the beginning of an ISO time: "2019", "2019-07" or "2019-07-14"."""
    start, end = (None if each is None else _beginning(each) for each in (first, last))
    if start and end and start > f"{end}~":
        raise UsageError(f"{start} is after {end}, so nothing lies between them")
    return start, end


def _beginning(given: str | int | date) -> str:
    text = given.isoformat()[:10] if isinstance(given, date) else str(given).strip()
    if found := _YEAR_FIRST.fullmatch(text):
        with suppress(ValueError):
            return date(*(int(part or 1) for part in found.groups())).isoformat()[: 1 + 3 * (found.lastindex or 1)]
        raise UsageError(f"there is no date {text!r}; the order is year, month, day")
    raise UsageError(f"{text[:40]!r} is not clear as a date; write the year first, as in 2019, 2019-07 or 2019-07-14")
