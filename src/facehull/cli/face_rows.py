"""The rows that stand for one file's faces, in a table or in CSV."""

from collections.abc import Mapping, Sequence
from typing import Any

from facehull.cli.options import Call
from facehull.cli.output import Results, say
from facehull.face import Face

Row = tuple[Face, Sequence[object], Sequence[object], Sequence[str]]
"""A face, the cells before and after its place, and any notes to print under it."""


def face_results(before: Sequence[str], call: Call, after: Sequence[str] = ()) -> Results:
    where = ["x1", "y1", "x2", "y2", "start", "end", "error"] if call.as_csv else ["where"]
    return call.results(["source", *before, *where, *after])


def add_file(results: Results, record: Mapping[str, Any], faces: Sequence[Row]) -> None:
    source, error = record["source"], record["error"]
    if error:
        say(f"Cannot read {'all of ' if faces else ''}{source}: {error}")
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


def _where(face: Face) -> str:
    if face.start is None or face.end is None:
        return "box {} {} {} {}".format(*face.box)
    return f"{_clock(face.start)} to {_clock(face.end)}"


def _clock(seconds: float) -> str:
    minutes, tenths = divmod(round(seconds * 10), 600)
    return (
        f"{minutes // 60}:{minutes % 60:02}:{tenths / 10:04.1f}" if minutes >= 60 else f"{minutes}:{tenths / 10:04.1f}"
    )
