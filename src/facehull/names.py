"""What a person's name may be, and when two are the same."""

import unicodedata
from collections.abc import Iterable

from facehull.errors import UsageError

MAX_NAME = 200
Who = str | int
"""A person's name, or the number of a person or a group."""
People = Who | Iterable[Who] | None


def storable(text: str) -> str:
    """A file name may hold bytes that are no text at all."""
    return text.encode("utf-8", "backslashreplace").decode()


def clean_name(name: str) -> str:
    if not isinstance(name, str):
        raise UsageError(f"a name is text, not {type(name).__name__}")
    cleaned = " ".join(unicodedata.normalize("NFC", storable(name)).split())
    if not 0 < len(cleaned) <= MAX_NAME or any(unicodedata.category(character) == "Cc" for character in cleaned):
        raise UsageError(f"a name needs 1 to {MAX_NAME} characters, and no control characters: {cleaned[:40]!r}")
    return cleaned


def name_key(name: str) -> str:
    """Names that differ only in Unicode form or letter case are one person."""
    return unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", clean_name(name)).casefold())


def listed(people: People) -> tuple[Who, ...]:
    if people is None:
        return ()
    return tuple(people) if isinstance(people, Iterable) and not isinstance(people, str) else (people,)


def folded(text: str) -> str:
    """For comparing file names, which each system spells in its own way."""
    return text.lower() if text.isascii() else unicodedata.normalize("NFC", text).lower()
