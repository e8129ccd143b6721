"""The rows that stand for one file's faces, in a table or in CSV."""

from collections.abc import Sequence

from facehull.cli.options import Call
from facehull.cli.output import Results, say_unreadable
from facehull.face import Face
from facehull.outputs.records import file_record
from facehull.results import Appearance, MediaFile

Row = tuple[Face, Sequence[object], Sequence[object], Sequence[str]]
"""A face, the cells before and after its place, and any notes to print under it."""


def face_results(before: Sequence[str], call: Call, after: Sequence[str] = ()) -> Results:
    where = ["x1", "y1", "x2", "y2", "start", "end", "error"] if call.as_csv else ["where"]
    return call.results(["source", *before, *where, *after])


def library_results(call: Call, *scores: str) -> Results:
    return face_results(["group", "person"], call, ["face", "label", *scores])


def add_file(results: Results, file: MediaFile, faces: Sequence[Row]) -> None:
    source, error, record = file.source, file.error, file_record(file)
    say_unreadable(source, error, in_part=bool(faces))
    if results.is_csv:
        rows = [[source, *before, *face.box, face.start, face.end, error, *after] for face, before, after, _ in faces]
        results.add(record, *(rows or [[{"source": source, "error": error}.get(each) for each in results.columns]]))
    elif not results.is_table:
        results.add(record)
    else:
        for face, before, after, notes in faces:
            results.add(record, [source, *before, _where(face), *after])
            for note in notes:
                results.note(note)
        if not (faces or error):
            results.add(record, [source, "(no face)", *[None] * (len(results.columns) - 2)])


def print_files(results: Results, files: Sequence[MediaFile]) -> None:
    with results:
        for file in files:
            notes = [f"also at {copy}" for copy in file.copies]
            rows = [
                (seen.face, [seen.group, seen.name], _said(results, seen), notes * (seen is file.appearances[-1]))
                for seen in file.appearances
            ]
            add_file(results, file, rows)


def score_cells(results: Results, score: float | None, confidence: float | None) -> list[object]:
    if not results.is_table:
        return [score, confidence]
    return [f"{score:z.2f}", None if confidence is None else f"{min(confidence, 0.9999):.2%}"]


def _said(results: Results, seen: Appearance) -> list[object]:
    scores = [] if seen.score is None else score_cells(results, seen.score, seen.confidence)
    return [seen.id, seen.label, *scores, *([] if seen.sure is None else ["yes" if seen.sure else "no"])]


def _where(face: Face) -> str:
    if face.start is None or face.end is None:
        return "box {} {} {} {}".format(*face.box)
    return f"{clock(face.start)} to {clock(face.end)}"


def clock(seconds: float) -> str:
    minutes, tenths = divmod(round(seconds * 10), 600)
    whole = f"{minutes // 60}:{minutes % 60:02}" if minutes >= 60 else minutes
    return f"{whole}:{tenths / 10:04.1f}"
