"""Results as the JSON that the command line prints and the REST API returns."""

from dataclasses import asdict
from typing import Any

from facehull.results import Added, Appearance, Face, Findings, GroupedFile, Identified, Match

Record = dict[str, Any]


def identified_record(result: Identified, *, paths: bool = False) -> Record:
    return _file_record(result, [match_record(match, paths=paths) for match in result.matches])


def grouped_record(file: GroupedFile) -> Record:
    return _file_record(file, [appearance_record(appearance) for appearance in file.appearances])


def match_record(match: Match, *, paths: bool = False) -> Record:
    record = {
        "box": list(match.face.box),
        "name": match.name,
        "score": match.score,
        "confidence": match.confidence,
    } | _span(match.face)
    if match.explanation:
        record["explanation"] = asdict(match.explanation)
    if paths and match.face.path:
        record["path"] = [[time, *box] for time, box in match.face.path]
    return record


def appearance_record(appearance: Appearance) -> Record:
    face = appearance.face
    return {"box": list(face.box), "group": appearance.group, "person": appearance.name, "score": face.score} | _span(
        face
    )


def added_records(added: Added) -> list[Record]:
    return [asdict(file) for file in added.files]


def added_record(added: Added) -> Record:
    return {
        "enrolled": added.enrolled,
        "passed_over": added.passed_over,
        "mixed": added.mixed,
        "files": added_records(added),
    }


def findings_record(findings: Findings) -> Record:
    return {
        "faces": [asdict(face) | {"reason": reason} for face, reason in findings.faces],
        "twins": [{"names": [first, second], "score": score} for first, second, score in findings.twins],
    }


def _file_record(result: Identified | GroupedFile, faces: list[Record]) -> Record:
    return {
        "source": result.source,
        "error": result.error,
        "faces": faces,
        "size": result.size,
        "video": result.is_video,
    }


def _span(face: Face) -> Record:
    return {} if face.start is None else {"start": face.start, "end": face.end}
