"""The shapes of requests and answers, for validation and for the OpenAPI document."""

from typing import Annotated, NamedTuple, TypeVar

from fastapi import Body, Query
from pydantic import BaseModel, Field, StrictInt

from facehull.names import MAX_NAME
from facehull.outputs.records import FaceRecord, FileRecord, PersonRecord
from facehull.results import Appearance, Offline, Question
from facehull.web.jobs.queue import Job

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


class Tile(NamedTuple):
    file: int
    faces: list[int]
    day: str | None
    is_video: bool
    confirmed: bool

    @classmethod
    def of(cls, seen: Appearance) -> "Tile":
        return cls(seen.file or 0, [seen.id or 0], None, seen.face.start is not None, False)


class Status(BaseModel):
    version: int = Field(description="Rises with every change to the gallery.")
    decision: tuple[int, str] | None = Field(description="The number and the kind of the last one.")
    questions: int
    jobs: list[Job] = Field(description="Without their results.")
    folder: str | None
    can_index: bool
    max_upload: int
    media_key: str = Field(description="As `?key=`, it opens pictures, clips and downloads, and nothing else.")


class Review(BaseModel):
    question: Question | None = None
    key: str | None = None
    shown: list[Tile] = []
    theirs: list[Tile] = []
    thinking: bool = Field(description="Other questions may follow from the last decisions.")
    skipped: int


class Someone(BaseModel):
    number: int
    name: str | None
    hidden: bool
    merged: list[str]


class SuggestedTile(BaseModel):
    tile: Tile
    group: int | None
    faces: int


class OpenFileRecord(FileRecord):
    length: float | None
    has_original: bool
    missing: Annotated[str | None, Field(description="Why only its faces can be shown.")]


class DroppedFile(FileRecord):
    file: str
    status: Annotated[str | None, Field(description="What adding made of it.")]


class DropRecord(BaseModel):
    name: str | None
    looks_like: int | None = Field(description="Someone else, for whom the added faces were taken until then.")
    passed_over: int
    files: list[DroppedFile]
