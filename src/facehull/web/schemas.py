"""The shapes of requests and answers, for validation and for the OpenAPI document."""

from typing import Annotated

from pydantic import BaseModel, Field

from facehull.gallery.people import MAX_NAME
from facehull.results import AddedFile, EnrolledFace, Explanation

Name = Annotated[str, Field(min_length=1, max_length=MAX_NAME)]


class Error(BaseModel):
    error: str


class Renaming(BaseModel):
    name: Name
    new_name: Name


class Merging(BaseModel):
    name: Name
    into: Name
    undo: bool = False


class GroupNaming(BaseModel):
    name: Name
    version: int = Field(description="The `version` of the listing that the group's number comes from.")


class PersonSummary(BaseModel):
    name: str
    faces: int
    files: int
    exemplars: list[int]


class PeoplePage(BaseModel):
    total: int
    people: list[PersonSummary]


class PersonDetail(BaseModel):
    name: str
    faces: list[EnrolledFace]
    exemplars: list[int]
    merged: list[str] = Field(description="Names that were merged into this one, and can be taken out again.")


class AddedAnswer(BaseModel):
    enrolled: dict[str, int]
    passed_over: int
    mixed: list[str]
    files: list[AddedFile]


class NamedFace(BaseModel):
    box: list[int]
    name: str | None
    score: float
    confidence: float
    start: float | None = None
    end: float | None = None
    path: list[list[float]] | None = Field(None, description="For a track: rows of time, x1, y1, x2, y2.")
    explanation: Explanation | None = None


class IdentifiedFile(BaseModel):
    source: str
    error: str | None
    faces: list[NamedFace]
    size: tuple[int, int] | None
    video: bool


class Suspect(BaseModel):
    id: int
    name: str
    source: str
    time: float | None
    set_aside: str | None
    reason: str


class Twins(BaseModel):
    names: list[str]
    score: float


class CheckAnswer(BaseModel):
    faces: list[Suspect]
    twins: list[Twins]


class GroupFace(BaseModel):
    index: int
    source: str
    start: float | None


class GroupSummary(BaseModel):
    number: int
    name: str | None
    size: int
    faces: list[GroupFace]


class GroupsPage(BaseModel):
    folder: str | None
    scanned: bool
    job: str | None = Field(description="The scan that is running, if one is.")
    version: int
    total: int
    loose: int = Field(description="Faces in no group.")
    unreadable: list[str]
    groups: list[GroupSummary]
