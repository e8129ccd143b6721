"""The time at which a file was taken, as ISO 8601 text without a zone: the time that a clock there showed."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime
from enum import IntEnum

_TIME = re.compile(r"\s*(\d{4})[:/-](\d\d)[:/-](\d\d)(?:[T ](\d\d):(\d\d)(?::(\d\d))?(?:\.(\d*))?(Z)?)?")
_IN_A_NAME = re.compile(
    r"(?<!\d)((?:19|20)\d\d)([-_. ]?)(\d\d)\2(\d\d)"
    r"(?:(?:[-_ T]| at )?(\d\d)[-_.:]?(\d\d)[-_.:]?(\d\d)(?:\d{3})?)?(?!\d)"
)
_UNSET_CLOCKS = (datetime(1904, 1, 1), datetime(1970, 1, 1))


class Dating(IntEnum):
    """Where a file's time is from. The higher is trusted more."""

    LAST_CHANGE = 0
    NAME = 1
    TAKEOUT = 2
    FILE = 3
    SIDECAR = 4


def first_time(texts: Iterable[object]) -> str | None:
    """The first of these fields that holds a real time. Universal time is turned into this machine's."""
    for found in filter(None, (_TIME.match(str(text)) for text in texts)):
        year, month, day, hour, minute, second = (int(number or 0) for number in found.groups()[:6])
        with suppress(ValueError, OverflowError, OSError):
            moment = datetime(year, month, day, hour, minute, second)
            if moment not in _UNSET_CLOCKS:
                moment = moment.replace(tzinfo=UTC).astimezone().replace(tzinfo=None) if found[8] else moment
                return f"{moment.isoformat()}.{found[7] or ''}".rstrip("0").rstrip(".")
    return None


def time_in_name(name: str) -> str | None:
    """As cameras, messengers and screenshots have it, with the year first."""
    for year, _, month, day, *clock in _IN_A_NAME.findall(name):
        time = first_time([f"{year}-{month}-{day} {':'.join(clock)}", f"{year}-{month}-{day}"])
        if time and int(year) <= datetime.now().year:
            return time
    return None


def time_of_change(nanoseconds: int | None) -> str | None:
    with suppress(ValueError, OverflowError, OSError):
        return None if nanoseconds is None else datetime.fromtimestamp(nanoseconds // 10**9).isoformat()
    return None
