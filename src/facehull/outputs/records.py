"""Each result's one JSON form, which the command line prints and the REST API returns and documents."""

from typing import Any, Literal

from typing_extensions import TypedDict  # Pydantic needs this one before Python 3.12.

from facehull.names import storable
from facehull.results import Appearance, Explanation, Findings, MediaFile, Person, Suggestion, Timeline


class FaceRecord(TypedDict, total=False):
    """It has the keys that are known of the face."""

    box: list[int]
    start: float
    end: float
    score: float
    """Its likeness to the person, if it was compared with anyone. Else the detector's score."""
    name: str | None
    confidence: float | None
    sure: bool
    explanation: Explanation
    path: list[list[float]]
    """Rows of time, x1, y1, x2, y2."""
    # Of a face in the library
    id: int | None
    source: str
    time: float | None
    group: int | None
    person: str | None
    label: Literal["is", "not", "hidden"] | None
    set_aside: str | None
    # In an open file
    key: int
    company: int | None
    rejected: list[tuple[int, str | None]]
    # From `detect`
    quality: float
    landmarks: list[list[float]] | None
    """The eyes, the nose's tip and the mouth's corners. A track has none."""
    descriptor: list[float]
    space: str | None
    # From `check`: what is wrong with it, or how many faces a suggestion stands for
    reason: str
    faces: int


class FileRecord(TypedDict):
    source: str
    error: str | None
    size: tuple[int, int] | None
    video: bool
    faces: list[FaceRecord]
    taken: str | None
    copies: list[str]


class PersonRecord(TypedDict):
    name: str | None
    number: int
    size: int
    files: int
    faces: int | list[FaceRecord]
    """Their number, like `size`, unless some are listed."""


class PresenceRecord(TypedDict):
    person: str | None
    group: int | None
    seconds: float
    spans: list[tuple[float, float]]


class TimelineRecord(TypedDict):
    source: str
    error: str | None
    people: list[PresenceRecord]


class TwinsRecord(TypedDict):
    names: list[str]
    score: float


class FindingsRecord(TypedDict):
    faces: list[FaceRecord]
    twins: list[TwinsRecord]


def face_record(seen: Appearance, *, path: bool = False) -> FaceRecord:
    face = seen.face
    record: Any = {"box": list(face.box), "score": face.score if seen.score is None else seen.score}
    if face.quality is None:
        record |= {"name": seen.name, "confidence": seen.confidence}
    else:
        record |= {"quality": face.quality, "landmarks": face.landmarks and list(map(list, face.landmarks))}
    if seen.file is not None or seen.key is not None:
        record |= {"id": seen.id, "source": storable(seen.source), "time": seen.time, "group": seen.group}
        record |= {"person": seen.name, "label": seen.label, "set_aside": seen.set_aside}
    if seen.key is not None:
        record |= {"key": seen.key, "company": seen.company, "rejected": list(seen.rejected), "path": []}
    if face.quality is not None and face.descriptor is not None:
        record |= {"descriptor": face.descriptor.astype(float).round(7).tolist(), "space": face.space}
    if path and face.path:
        record["path"] = [[time, *box] for time, box in face.path]
    optional = {"start": face.start, "end": face.end, "sure": seen.sure, "explanation": seen.explanation}
    return record | {key: value for key, value in optional.items() if value is not None}


def file_record(file: MediaFile, *, paths: bool = False) -> FileRecord:
    return {
        "source": file.source,
        "error": file.error,
        "size": file.size,
        "video": file.is_video,
        "faces": [face_record(seen, path=paths) for seen in file.appearances],
        "taken": file.taken,
        "copies": list(file.copies),
    }


def person_record(person: Person, *, listing: bool = False) -> PersonRecord:
    faces = list(map(face_record, person.appearances)) if listing else person.faces
    return {"name": person.name, "number": person.number, "size": person.faces, "files": person.files, "faces": faces}


def suggestion_record(suggestion: Suggestion) -> FaceRecord:
    return {**face_record(suggestion.appearance), "score": suggestion.score, "faces": suggestion.faces}


def timeline_record(result: Timeline) -> TimelineRecord:
    people: list[PresenceRecord] = [
        {"person": each.name, "group": each.group, "seconds": each.seconds, "spans": list(each.spans)}
        for each in result.people
    ]
    return {"source": result.source, "error": result.error, "people": people}


def findings_record(findings: Findings) -> FindingsRecord:
    return {
        "faces": [{**face_record(seen), "reason": reason} for seen, reason in findings.faces],
        "twins": [{"names": [first, second], "score": score} for first, second, score in findings.twins],
    }
