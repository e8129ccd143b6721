"""Errors as the pages and the API say them."""

import re
from collections.abc import Iterable

from fastapi.exceptions import RequestValidationError

from facehull.errors import GalleryError, ModelError, cause_of
from facehull.names import storable
from facehull.results import Problem

_COMMAND_LINE_REMEDY = re.compile(r"; [^;]*(`facehull |\s--[a-z])[^;]*")


def causes_in(error: RequestValidationError) -> str:
    return storable("; ".join(f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors()[:5]))


def said_on_the_web(error: BaseException | str) -> str:
    """Without a remedy that needs the command line, unless nothing else can mend it."""
    text = storable(error if isinstance(error, str) else cause_of(error))
    return text if isinstance(error, GalleryError | ModelError) else _COMMAND_LINE_REMEDY.sub("", text)


def said(problems: Iterable[Problem]) -> tuple[Problem, ...]:
    return tuple(Problem(storable(each.source), said_on_the_web(each.cause)) for each in problems)
