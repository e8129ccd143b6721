"""The shapes of requests and answers, for validation and for the OpenAPI document."""

from typing import Annotated

from fastapi import Query
from pydantic import BaseModel, Field, StrictInt

from facehull.names import MAX_NAME
from facehull.outputs.records import FaceRecord, PersonRecord
from facehull.results import Offline

Name = Annotated[str, Field(min_length=1, max_length=MAX_NAME)]
NameQuery = Annotated[Name, Query()]
Names = Annotated[list[Name] | None, Query()]
Date = Annotated[str | None, Query(description="Such as 2019, 2019-07 or 2019-07-14.")]
Offset = Annotated[int, Query(ge=0)]


class Error(BaseModel):
    error: str


class Renaming(BaseModel):
    name: Name
    new_name: Name


class Merging(BaseModel):
    name: Name
    into: Name
    undo: bool = False
    new_name: Name | None = Field(None, description="With `undo`: another name, if someone else has taken `name`.")


class Naming(BaseModel):
    name: Name


class Faces(BaseModel):
    faces: list[int] = []


class Selection(Faces):
    groups: list[int] = []


class NamedSelection(Selection, Naming):
    pass


class Rejection(Selection):
    name: Name | StrictInt = Field(description="A person's name, or a group's number.")


class Restoring(Faces):
    name: Name | StrictInt | None = None


class Moving(Faces):
    into: int


class Joining(BaseModel):
    group: int
    into: int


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
