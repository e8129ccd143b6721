"""The rows that stand for one file's faces, in a table or in CSV."""

from collections.abc import Sequence
from typing import Any

from facehull.cli.output import Results, say
from facehull.results import Face


def face_results(answers: Sequence[str], as_json: bool, as_csv: bool) -> Results:
    where = ["x1", "y1", "x2", "y2", "start", "end", "error"] if as_csv else ["where"]
    return Results(["source", *answers, *where], as_json, as_csv)


def add_file(
    results: Results,
    record: dict[str, Any],
    faces: Sequence[tuple[Face, Sequence[object], Sequence[str]]],
    answers: int,
) -> None:
    """Each face comes with its answers, and with any notes to print under it."""
    source, error = record["source"], record["error"]
    if error:
        say(f"Cannot read {'all of ' if faces else ''}{source}: {error}")
    if results.is_csv:
        rows = [[source, *values, *face.box, face.start, face.end, error] for face, values, _ in faces]
        results.add(record, *(rows or [[source, *[None] * (answers + 6), error]]))
    elif not results.is_table:
        results.add(record)
    else:
        for face, values, notes in faces:
            results.add(record, [source, *values, _where(face)])
            for note in notes:
                results.note(note)
        if not (faces or error):
            results.add(record, [source, "(no face)", *[None] * answers])


def _where(face: Face) -> str:
    if face.start is None or face.end is None:
        return "box {} {} {} {}".format(*face.box)
    return f"{_clock(face.start)} to {_clock(face.end)}"


def _clock(seconds: float) -> str:
    minutes, tenths = divmod(round(seconds * 10), 600)
    return (
        f"{minutes // 60}:{minutes % 60:02}:{tenths / 10:04.1f}" if minutes >= 60 else f"{minutes}:{tenths / 10:04.1f}"
    )
