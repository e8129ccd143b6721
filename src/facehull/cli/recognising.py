"""add, identify, verify and detect."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING

from typer import Exit

import facehull
from facehull.cli import options as o
from facehull.cli.face_rows import add_file, face_results, score_cells
from facehull.cli.output import DIFFERENT, Results, count, finish, say, say_passed_over, say_problems
from facehull.errors import UnreadableError, UsageError
from facehull.options import Options
from facehull.results import Added, Appearance, MediaFile, NothingEnrolledError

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
            if name is None:
                added = known.add_people(paths, names_from=names_from, face=face)
            else:
                added = known.add(name, paths, face=face)
        except NothingEnrolledError as error:
            added = error.added
    with results:
        for record in added.files if call.as_json else ():
            results.add(record)
        for person, faces in () if call.as_json else added.enrolled.items():
            results.add(None, [person, faces])
    _say_added(added)
    nothing = not (added.enrolled or added.already_there)
    total = count(sum(added.enrolled.values()), "face")
    aside = sum(len(file.faces) for file in added.files if file.status == "set aside")
    if not nothing:
        say(f"Enrolled {total} of {count(len(added.enrolled), 'person', 'people')} in {known.path}.")
    elif aside:
        say(f"Stored {count(aside, 'face')}, but set {'them' if aside > 1 else 'it'} aside.")
    else:
        say("Nothing was enrolled.")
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

    items, failures = list(items_of(paths)), []
    with call.open() as known, face_results(["name", "score", "confidence"], call) as results:
        if annotate:
            from facehull.outputs.annotate import OutputFolder

        folder = OutputFolder(annotate, items, known, call.progress) if annotate else None
        for result in known.identify_each(items, as_set=as_set, explain=explain):
            faces = [(match.face, _answers(match, results), (), _reasons(match)) for match in result.matches]
            add_file(results, result, faces)
            if result.apart:
                say(f"{result.source} shows someone else than the set does, and was decided on its own.")
            annotated = folder is None or _annotate(folder, result)
            failures.append(bool(result.error) or not annotated)
    if annotate and failures:
        say(f"The annotated copies are in {annotate}.")
    _finish_with(len(items), failures)


@commands.add(*o.RECOGNISING, *o.FORMATS)
def verify(
    call: o.Call,
    a: str = o.argument("A", "A photo, clip or folder."),
    b: str = o.argument("B", "Another."),
) -> None:
    """Say whether A and B show the same person. Exits 0 if so, and 1 if not."""
    with call.results(["verdict", "score", "threshold", "confidence"]) as results:
        verdict = facehull.verify(a, b, gallery=call.gallery, **call.options)
        answer = "same person" if verdict.same else "different people"
        results.add({"a": a, "b": b} | asdict(verdict), [answer, verdict.score, verdict.threshold, verdict.confidence])
    say_problems(verdict.unreadable, "Cannot read ")
    finish(verdict.unreadable)
    raise Exit(0 if verdict.same else DIFFERENT)


@commands.add(*o.GALLERY, *o.DESCRIBING, "scheduler", *o.FORMATS)
def detect(
    call: o.Call,
    paths: o.Paths,
    descriptors: bool = o.option("--descriptors", "Add each face's descriptor and its space. Implies --json."),
    box: list[str] | None = o.option("--box X1,Y1,X2,Y2", "Take this box and do not search. May be repeated."),
) -> None:
    """Find faces, with their landmarks and quality. It names nobody, and uses no gallery."""
    from facehull.media.sources import items_of
    from facehull.scanning.detect import detect_each
    from facehull.scanning.drawn import box_from
    from facehull.scanning.scanner import Workers
    from facehull.vision.engine import load_engine_asked

    if descriptors and call.as_csv:
        raise UsageError("descriptors are printed as JSON; leave out --csv")
    call, boxes = replace(call, as_json=call.as_json or descriptors), list(map(box_from, box)) if box else None
    items, failures = list(items_of(paths)), []
    with face_results(["score", "quality"], call) as results:
        options = Options(**call.options)
        engine = load_engine_asked(options.setup, call.progress)
        for file in detect_each(items, engine, Workers.of(options), descriptors, boxes):
            faces = (seen.face for seen in file.appearances)
            add_file(results, file, [(face, [face.score, face.quality], (), ()) for face in faces])
            failures.append(bool(file.error))
    _finish_with(len(items), failures)


def _say_added(added: Added) -> None:
    say_problems(added.unreadable, "Cannot read ")
    say_problems(added.skipped, "Skipped ")
    say_problems(added.set_aside, "Set aside ")
    for file in added.files:
        if file.status == "enrolled" and file.note:
            say(f"In {file.source}, {file.note}; --face NUMBER chooses another.")
    for name in added.mixed:
        say(f"The photos of {name} seem to show several people, or ages far apart. Look at `facehull show`.")
    if added.set_aside:
        say("To use a face that was set aside, run `facehull check --keep FACE`.")
    if added.already_there:
        say(f"{count(added.already_there, 'file')} had been enrolled already.")
    say_passed_over(added.passed_over)


def _finish_with(files: int, failures: list[bool]) -> None:
    """Of so many files, those that were photos or clips have failed or not."""
    say_passed_over(files - len(failures))
    if not failures:
        say("Found no photos or clips.")
    finish(any(failures))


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
    support = (f"weight {each.weight:.2f}  {each.name}  face {each.face_id}  {each.source}" for each in why.support)
    return [summary, *support]


def _annotate(folder: "OutputFolder", result: MediaFile) -> bool:
    try:
        folder.write(result)
    except UnreadableError as error:
        say(f"Cannot annotate {result.source}: {error}")
        return False
    return True
