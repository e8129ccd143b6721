"""Each result's one JSON form, which the command line prints and the REST API returns and documents."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Any, Literal, NotRequired

from typing_extensions import TypedDict  # Pydantic needs this one before Python 3.12.

from facehull.face import Face
from facehull.names import storable
from facehull.results import (
    Added,
    AddedFile,
    Appearance,
    EnrolledFace,
    Explanation,
    Findings,
    Group,
    GroupedFile,
    Identified,
    Match,
    Redacted,
    SceneFace,
    Suggestion,
    Timeline,
)

if TYPE_CHECKING:
    from facehull.scanning.scan import Scan


class PlaceRecord(TypedDict):
    box: list[int]
    start: NotRequired[float]
    end: NotRequired[float]


class MatchRecord(PlaceRecord):
    name: str | None
    score: float
    confidence: float
    explanation: NotRequired[Explanation]
    path: NotRequired[list[list[float]]]
    """Rows of time, x1, y1, x2, y2."""


class DetectionRecord(PlaceRecord):
    score: float
    quality: float | None
    landmarks: list[list[float]] | None
    """The eyes, the nose's tip and the mouth's corners. A track has none."""
    descriptor: NotRequired[list[float]]
    space: NotRequired[str | None]


class AppearanceRecord(PlaceRecord):
    id: int | None
    group: int | None
    person: str | None
    score: float
    """In a search, the match's. Else the detector's."""
    label: Literal["is", "not", "hidden"] | None
    confidence: NotRequired[float | None]
    sure: NotRequired[bool]


class MemberRecord(AppearanceRecord):
    source: str
    index: int | None
    """The same as `id`."""


class SuggestionRecord(AppearanceRecord):
    source: str
    faces: int
    """How many it stands for."""


class SceneFaceRecord(PlaceRecord):
    key: int
    id: int | None
    group: int | None
    person: str | None
    label: Literal["is", "not", "hidden"] | None
    rejected: list[tuple[int, str | None]]
    company: int | None
    time: float | None
    path: list[list[float]]


class FileRecord(TypedDict):
    source: str
    error: str | None
    size: tuple[int, int] | None
    video: bool


class IdentifiedRecord(FileRecord):
    faces: list[MatchRecord]


class DetectedRecord(FileRecord):
    faces: list[DetectionRecord]


class GroupedRecord(FileRecord):
    faces: list[AppearanceRecord]
    taken: str | None
    copies: list[str]


class GroupRecord(TypedDict):
    number: int
    name: str | None
    size: int
    files: int
    faces: list[MemberRecord]


class RedactedRecord(TypedDict):
    source: str
    copy: str | None
    error: str | None
    hidden: int
    visible: list[MatchRecord]


class PresenceRecord(TypedDict):
    person: str | None
    group: int | None
    seconds: float
    spans: list[tuple[float, float]]


class TimelineRecord(TypedDict):
    source: str
    error: str | None
    people: list[PresenceRecord]


class AddedRecord(TypedDict):
    enrolled: dict[str, int]
    passed_over: int
    mixed: list[str]
    files: list[AddedFile]


class SuspectRecord(TypedDict):
    id: int
    name: str
    source: str
    time: float | None
    set_aside: str | None
    reason: str


class TwinsRecord(TypedDict):
    names: list[str]
    score: float


class FindingsRecord(TypedDict):
    faces: list[SuspectRecord]
    twins: list[TwinsRecord]


def identified_record(result: Identified, *, paths: bool = False) -> IdentifiedRecord:
    return {**_file_record(result), "faces": [_match_record(match, paths) for match in result.matches]}


def detected_record(scan: "Scan") -> DetectedRecord:
    return {**_file_record(scan), "faces": list(map(_detection_record, scan.faces))}


def _detection_record(face: Face) -> DetectionRecord:
    points = face.landmarks and [list(point) for point in face.landmarks]
    record: DetectionRecord = {
        **_place(face),
        "score": face.score,
        "quality": face.quality,
        "landmarks": points or None,
    }
    if face.descriptor is not None:
        record["descriptor"], record["space"] = face.descriptor.astype(float).round(7).tolist(), face.space
    return record


def grouped_record(file: GroupedFile) -> GroupedRecord:
    faces = [_appearance_record(appearance) for appearance in file.appearances]
    return {**_file_record(file), "faces": faces, "taken": file.taken, "copies": list(file.copies)}


def group_record(group: Group) -> GroupRecord:
    faces: list[MemberRecord] = [
        {**_appearance_record(seen), "source": storable(seen.source), "index": seen.id} for seen in group.appearances
    ]
    return {"number": group.number, "name": group.name, "size": group.faces, "files": group.files, "faces": faces}


def suggestion_record(suggestion: Suggestion) -> SuggestionRecord:
    seen = suggestion.appearance
    return {
        **_appearance_record(seen),
        "score": suggestion.score,
        "source": storable(seen.source),
        "faces": suggestion.faces,
    }


def scene_face_record(seen: SceneFace, *, path: bool = True) -> SceneFaceRecord:
    return {
        **_place(seen.face),
        "key": seen.key,
        "id": seen.face.id,
        "group": seen.group,
        "person": seen.name,
        "label": seen.label,
        "rejected": list(seen.rejected),
        "company": seen.company,
        "time": seen.face.time,
        "path": _path(seen.face) if path else [],
    }


def redacted_record(result: Redacted) -> RedactedRecord:
    visible = [_match_record(match, paths=False) for match in result.visible]
    return {
        "source": result.source,
        "copy": result.copy,
        "error": result.error,
        "hidden": result.hidden,
        "visible": visible,
    }


def timeline_record(result: Timeline) -> TimelineRecord:
    people: list[PresenceRecord] = [
        {"person": each.name, "group": each.group, "seconds": each.seconds, "spans": list(each.spans)}
        for each in result.people
    ]
    return {"source": result.source, "error": result.error, "people": people}


def added_record(added: Added) -> AddedRecord:
    return {
        "enrolled": added.enrolled,
        "passed_over": added.passed_over,
        "mixed": list(added.mixed),
        "files": list(added.files),
    }


def findings_record(findings: Findings) -> FindingsRecord:
    return {
        "faces": [_suspect_record(face, reason) for face, reason in findings.faces],
        "twins": [{"names": [first, second], "score": score} for first, second, score in findings.twins],
    }


def _suspect_record(face: EnrolledFace, reason: str) -> Any:
    return asdict(face) | {"reason": reason}


def _file_record(result: "Identified | GroupedFile | Scan") -> FileRecord:
    return {"source": result.source, "error": result.error, "size": result.size, "video": result.is_video}


def _match_record(match: Match, paths: bool) -> MatchRecord:
    record: MatchRecord = {
        **_place(match.face),
        "name": match.name,
        "score": match.score,
        "confidence": match.confidence,
    }
    if match.explanation:
        record["explanation"] = match.explanation
    if paths and match.face.path:
        record["path"] = _path(match.face)
    return record


def _appearance_record(seen: Appearance) -> AppearanceRecord:
    said = {"id": seen.id, "group": seen.group, "person": seen.name, "score": seen.face.score, "label": seen.label}
    said |= {} if seen.score is None else {"score": seen.score, "confidence": seen.confidence}
    said |= {} if seen.sure is None else {"sure": seen.sure}
    return {**_place(seen.face), **said}  # type: ignore[typeddict-item]


def _path(face: Face) -> list[list[float]]:
    return [[time, *box] for time, box in face.path]


def _place(face: Face) -> PlaceRecord:
    if face.start is None or face.end is None:
        return {"box": list(face.box)}
    return {"box": list(face.box), "start": face.start, "end": face.end}
