"""The shapes of what the pages receive."""

from typing import Annotated, NamedTuple

from pydantic import BaseModel, Field

from facehull.outputs.records import FileRecord
from facehull.results import Appearance, Question
from facehull.web.jobs.queue import Job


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
