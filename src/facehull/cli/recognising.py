"""add, identify and verify."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from typer import Exit

import facehull
from facehull.cli import options as o
from facehull.cli.face_rows import add_file, face_results, score_cells
from facehull.cli.output import (
    DIFFERENT,
    Results,
    count,
    finish,
    say,
    say_added,
    say_passed_over,
    say_problems,
    showing_progress,
)
from facehull.errors import UnreadableError, UsageError
from facehull.results import Appearance, MediaFile, NothingEnrolledError

if TYPE_CHECKING:
    from facehull.outputs.annotate import OutputFolder

commands = o.Commands()


@commands.add(*o.RECOGNISING, "scheduler", *o.FORMATS)
def add(
    call: o.Call,
    paths: o.Paths,
    name: str | None = o.option("--name NAME", "All the files show this person."),
    names_from_files: bool = o.option("--names-from-files", "Each file is named after its person."),
    names_from_xmp: bool = o.option("--names-from-xmp", "Take the faces named in digiKam or Lightroom."),
    face: int | None = o.option("--face NUMBER", "Which of several people to take, as numbered in the report."),
) -> None:
    """Enrol people from photos and clips: by default, one sub-folder a person."""
    if (name is not None) + names_from_files + names_from_xmp > 1:
        raise UsageError("choose one of --name, --names-from-files and --names-from-xmp")
    results = call.results(["name", "faces added"])
    with call.open() as known:
        try:
            names_from = "files" if names_from_files else "xmp" if names_from_xmp else "folders"
            added = (
                known.add_people(paths, names_from=names_from, face=face)
                if name is None
                else known.add(name, paths, face=face)
            )
        except NothingEnrolledError as error:
            added = error.added
    with results:
        for record in added.files if call.as_json else ():
            results.add(record)
        for person, faces in () if call.as_json else added.enrolled.items():
            results.add(None, [person, faces])
    say_added(added)
    nothing = not (added.enrolled or added.already_there)
    total = count(sum(added.enrolled.values()), "face")
    aside = sum(len(file.faces) for file in added.files if file.status == "set aside")
    if not nothing:
        say(f"Enrolled {total} of {count(len(added.enrolled), 'person', 'people')} in {known.path}.")
    else:
        say(
            f"Stored {count(aside, 'face')}, but set {'them' if aside > 1 else 'it'} aside."
            if aside
            else "Nothing was enrolled."
        )
    finish(added.unreadable or nothing)


@commands.add(*o.RECOGNISING, "scheduler", *o.FORMATS)
def identify(
    call: o.Call,
    paths: o.Paths,
    as_set: bool = o.option("--as-set", "The files show one person: decide them together."),
    annotate: Path | None = o.option("--annotate DIR", "Write annotated photos, clips and subtitles here."),
    explain: bool = o.option(
        "--explain", "Show the enrolled pictures behind each answer; with --annotate, also as a picture."
    ),
) -> None:
    """Name the people in photos and clips."""
    from facehull.media.sources import items_of

    items, answered, failed = list(items_of(paths)), 0, False
    with call.opening() as (known, progress), face_results(["name", "score", "confidence"], call) as results:
        if annotate:
            from facehull.outputs.annotate import OutputFolder

        folder = OutputFolder(annotate, items, known, progress) if annotate else None
        for result in known.identify_each(items, as_set=as_set, explain=explain):
            faces = [(match.face, _answers(match, results), (), _reasons(match)) for match in result.matches]
            add_file(results, result, faces)
            if result.apart:
                say(f"{result.source} shows someone else than the set does, and was decided on its own.")
            annotated = folder is None or _annotate(folder, result)
            answered, failed = answered + 1, failed or bool(result.error) or not annotated
    say_passed_over(len(items) - answered)
    if annotate and answered:
        say(f"The annotated copies are in {annotate}.")
    if not answered:
        say("Found no photos or clips.")
    finish(failed)


@commands.add(*o.RECOGNISING, *o.FORMATS)
def verify(
    call: o.Call,
    a: str = o.argument("A", "A photo, clip or folder."),
    b: str = o.argument("B", "Another."),
) -> None:
    """Say whether A and B show the same person. Exits 0 if so, and 1 if not."""
    with call.results(["verdict", "score", "threshold", "confidence"]) as results, showing_progress() as progress:
        verdict = facehull.verify(a, b, gallery=call.gallery, **call.options, progress=progress)
        row = [
            "same person" if verdict.same else "different people",
            verdict.score,
            verdict.threshold,
            verdict.confidence,
        ]
        results.add({"a": a, "b": b} | asdict(verdict), row)
    say_problems(verdict.unreadable, "Cannot read ")
    finish(verdict.unreadable)
    raise Exit(0 if verdict.same else DIFFERENT)


def _answers(match: Appearance, results: Results) -> list[object]:
    if results.is_table and not match.name:
        return ["unknown", *score_cells(results, match.score, None)]
    return [match.name, *score_cells(results, match.score, match.confidence)]


def _reasons(match: Appearance) -> list[str]:
    why = match.explanation
    if why is None:
        return []
    rival = f"; runner-up {why.runner_up} {why.runner_up_score:.2f}" if why.runner_up else ""
    remark = f"; {why.remark}" if why.remark else ""
    summary = f"closest {why.closest} {match.score:.2f}, threshold {why.threshold:.2f}{rival}{remark}"
    return [
        summary,
        *(f"weight {each.weight:.2f}  {each.name}  face {each.face_id}  {each.source}" for each in why.support),
    ]


def _annotate(folder: "OutputFolder", result: MediaFile) -> bool:
    try:
        folder.write(result)
    except UnreadableError as error:
        say(f"Cannot annotate {result.source}: {error}")
        return False
    return True
