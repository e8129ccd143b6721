"""The time at which a file was taken, as ISO 8601 text without a zone: the time that a clock there showed."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime

_TIME = re.compile(r"\s*(\d{4})[:/-](\d\d)[:/-](\d\d)(?:[T ](\d\d):(\d\d)(?::(\d\d))?(?:\.(\d*))?(Z)?)?")
_UNSET_CLOCKS = (datetime(1904, 1, 1), datetime(1970, 1, 1))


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


def time_of_change(nanoseconds: int | None) -> str | None:
    with suppress(ValueError, OverflowError, OSError):
        return None if nanoseconds is None else datetime.fromtimestamp(nanoseconds // 10**9).isoformat()
    return None
