"""add, identify, verify and reject."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option, Typer

import facehull
from facehull.choices import STRANGER_RATE
from facehull.cli import options as o
from facehull.cli.face_rows import add_file, face_results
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
from facehull.results import Identified, Match

if TYPE_CHECKING:
    from facehull.tasks.annotate import OutputFolder

commands = Typer()


@commands.command()
def add(
    paths: o.Paths,
    name: Annotated[str | None, Option("--name", metavar="NAME", help="All the files show this person.")] = None,
    names_from_files: Annotated[
        bool, Option("--names-from-files", help="Each file is named after its person.")
    ] = False,
    names_from_xmp: Annotated[
        bool, Option("--names-from-xmp", help="Take the faces named in digiKam or Lightroom.")
    ] = False,
    face: Annotated[
        int | None,
        Option("--face", metavar="NUMBER", help="Which of several people to take, as numbered in the report."),
    ] = None,
    gallery: o.GalleryFile = None,
    engine: o.EngineName = None,
    descriptor: o.DescriptorName = None,
    method: o.MethodName = None,
    model: o.ModelFile = None,
    models: o.Models = None,
    network: o.NetworkFolder = None,
    aligned: o.Aligned = False,
    stranger_rate: Annotated[float, Option("--stranger-rate", hidden=True)] = STRANGER_RATE,
    jobs: o.Jobs = None,
    scheduler: o.Scheduler = None,
    as_json: o.AsJson = False,
    as_csv: o.AsCsv = False,
) -> None:
    """Enrol people from photos and clips: by default, one sub-folder a person."""
    from facehull.gallery.enrolment import NothingEnrolledError
    from facehull.tasks.records import added_records

    if (name is not None) + names_from_files + names_from_xmp > 1:
        raise UsageError("choose one of --name, --names-from-files and --names-from-xmp")
    results = Results(["name", "faces added"], as_json, as_csv)
    with (
        showing_progress() as progress,
        facehull.Gallery(
            gallery,
            engine=engine,
            descriptor=descriptor,
            method=method,
            model=model,
            models=models,
            network=network,
            aligned=aligned,
            stranger_rate=stranger_rate,
            jobs=jobs,
            scheduler=scheduler,
            progress=progress,
        ) as known,
    ):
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
        for record in added_records(added) if as_json else ():
            results.add(record)
        for person, faces in () if as_json else added.enrolled.items():
            results.add(None, [person, faces])
    say_added(added)
    nothing = not (added.enrolled or added.already_there)
    total = count(sum(added.enrolled.values()), "face")
    say(
        "Nothing was enrolled."
        if nothing
        else f"Enrolled {total} of {count(len(added.enrolled), 'person', 'people')} in {known.path}."
    )
    finish(added.unreadable or nothing)


@commands.command()
def identify(
    paths: o.Paths,
    as_set: Annotated[bool, Option("--as-set", help="The files show one person: decide them together.")] = False,
    annotate: Annotated[
        Path | None, Option("--annotate", metavar="DIR", help="Write labelled photos, clips and subtitles here.")
    ] = None,
    explain: Annotated[
        bool,
        Option("--explain", help="Show the enrolled pictures behind each answer; with --annotate, also as a picture."),
    ] = False,
    stranger_rate: o.StrangerRate = STRANGER_RATE,
    gallery: o.GalleryFile = None,
    engine: o.EngineName = None,
    descriptor: o.DescriptorName = None,
    method: o.MethodName = None,
    model: o.ModelFile = None,
    models: o.Models = None,
    network: o.NetworkFolder = None,
    aligned: o.Aligned = False,
    jobs: o.Jobs = None,
    scheduler: o.Scheduler = None,
    as_json: o.AsJson = False,
    as_csv: o.AsCsv = False,
) -> None:
    """Name the people in photos and clips."""
    from facehull.media.sources import items_of
    from facehull.tasks.records import identified_record

    items, answered, failed = list(items_of(paths)), 0, False
    with (
        showing_progress() as progress,
        facehull.Gallery(
            gallery,
            engine=engine,
            descriptor=descriptor,
            method=method,
            model=model,
            models=models,
            network=network,
            aligned=aligned,
            stranger_rate=stranger_rate,
            jobs=jobs,
            scheduler=scheduler,
            progress=progress,
        ) as known,
        face_results(["name", "score", "confidence"], as_json, as_csv) as results,
    ):
        if annotate:
            from facehull.tasks.annotate import OutputFolder

        folder = OutputFolder(annotate, items, known) if annotate else None
        for result in known.identify_each(items, as_set=as_set, explain=explain):
            faces = [(match.face, _answers(match, results), _reasons(match)) for match in result.matches]
            add_file(results, identified_record(result), faces, 3)
            if result.apart:
                say(f"{result.source} shows someone else than the set does, and was decided on its own.")
            annotated = folder is None or _annotate(folder, result)
            answered, failed = answered + 1, failed or bool(result.error) or not annotated
    say_passed_over(len(items) - answered)
    if annotate and answered:
        say(f"The labelled copies are in {annotate}.")
    if not answered:
        say("Found no photos or clips.")
    finish(failed)


@commands.command()
def verify(
    a: Annotated[str, Argument(metavar="A", help="A photo, clip or folder.", show_default=False)],
    b: Annotated[str, Argument(metavar="B", help="Another.", show_default=False)],
    stranger_rate: o.StrangerRate = STRANGER_RATE,
    engine: o.EngineName = None,
    descriptor: o.DescriptorName = None,
    method: o.MethodName = None,
    model: o.ModelFile = None,
    gallery: o.GalleryFile = None,
    models: o.Models = None,
    network: o.NetworkFolder = None,
    aligned: o.Aligned = False,
    jobs: o.Jobs = None,
    as_json: o.AsJson = False,
    as_csv: o.AsCsv = False,
) -> None:
    """Say whether A and B show the same person. Exits 0 if so, and 1 if not."""
    with (
        Results(["verdict", "score", "threshold", "confidence"], as_json, as_csv) as results,
        showing_progress() as progress,
    ):
        verdict = facehull.verify(
            a,
            b,
            engine=engine,
            descriptor=descriptor,
            method=method,
            model=model,
            gallery=gallery,
            models=models,
            network=network,
            stranger_rate=stranger_rate,
            aligned=aligned,
            jobs=jobs,
            progress=progress,
        )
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


@commands.command()
def reject(
    name: o.Name,
    paths: o.OptionalPaths = None,
    undo: Annotated[bool, Option("--undo", help="Take back all that was recorded for NAME.")] = False,
    at: Annotated[
        float | None, Option("--at", metavar="SECONDS", help="In a clip: a moment of the mistaken track.")
    ] = None,
    gallery: o.GalleryFile = None,
    models: o.Models = None,
    aligned: o.Aligned = False,
) -> None:
    """Record "this is not NAME" of the face most like NAME in each file."""
    with (
        showing_progress() as progress,
        facehull.Gallery(gallery, models=models, aligned=aligned, progress=progress) as known,
    ):
        if undo == bool(paths):
            raise UsageError("give either the files that do not show this person, or --undo")
        if undo:
            say(f"Took back {count(known.undo_rejections(name), 'rejected face')} of {name}.")
        for path in paths or ():
            known.reject(name, path, at=at)
            say(f"Recorded that {path} does not show {name}.")


def _answers(match: Match, results: Results) -> list[object]:
    if not results.is_table:
        return [match.name, match.score, match.confidence]
    return [
        match.name or "unknown",
        f"{match.score:z.2f}",
        f"{min(match.confidence, 0.9999):.2%}" if match.name else None,
    ]


def _reasons(match: Match) -> list[str]:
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


def _annotate(folder: "OutputFolder", result: Identified) -> bool:
    try:
        folder.write(result)
    except UnreadableError as error:
        say(f"Cannot annotate {result.source}: {error}")
        return False
    return True
