"""The shapes of requests and answers, for validation and for the OpenAPI document."""

from typing import Annotated, TypeVar

from fastapi import Body, Query
from pydantic import BaseModel, Field, StrictInt

from facehull.names import MAX_NAME
from facehull.outputs.records import FaceRecord, PersonRecord
from facehull.results import Offline

Name = Annotated[str, Field(min_length=1, max_length=MAX_NAME)]
NameQuery = Annotated[Name, Query()]
Names = Annotated[list[Name] | None, Query()]
Date = Annotated[str | None, Query(description="Such as 2019, 2019-07 or 2019-07-14.")]
Offset = Annotated[int, Query(ge=0)]
Value = TypeVar("Value")
Posted = Annotated[Value, Body(embed=True)]
"""A field of the request's JSON."""
Numbers = Posted[tuple[int, ...]]
Keys = Posted[Annotated[list[int], Field(min_length=1)]]
Who = Annotated[Name | StrictInt, Field(description="A person's name, or a group's number.")]


class Error(BaseModel):
    error: str


class PersonSummary(PersonRecord):
    exemplars: list[int]
    moments: list[float | None]
    """For each exemplar from a track, its `time`."""


class PeoplePage(BaseModel):
    total: int
    people: list[PersonSummary]


class PersonDetail(BaseModel):
    name: str
    faces: list[FaceRecord]
    exemplars: list[int]
    merged: list[str] = Field(description="Names that were merged into this one, and can be taken out again.")


class GroupsPage(BaseModel):
    folder: str | None
    scanned: bool
    job: str | None = Field(description="The scan that is running, if one is.")
    version: int = Field(description="Rises with every change to the gallery.")
    total: int
    loose: int = Field(description="Faces in no group.")
    unreadable: list[str]
    offline: list[Offline]
    groups: list[PersonRecord]
