"""group and find."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option, Typer

import facehull
from facehull.choices import STRANGER_RATE
from facehull.cli import options as o
from facehull.cli.face_rows import add_file, face_results
from facehull.cli.output import Results, count, finish, say, say_added, say_passed_over, say_problems, showing_progress
from facehull.errors import UsageError
from facehull.results import GroupedFile, Grouping, Problem

if TYPE_CHECKING:
    from facehull.tasks.group import Collection

commands = Typer()
NoMemory = Annotated[bool, Option("--no-memory", help="Neither use nor keep the gallery's memory of scanned files.")]
Sidecars = Annotated[bool, Option("--xmp", help="Write the names into XMP sidecars beside the photos.")]


@commands.command()
def group(
    paths: o.OptionalPaths = None,
    enrol: Annotated[
        list[str] | None, Option("--enrol", metavar="NUMBER=NAME", help="Enrol a group under a name. May be repeated.")
    ] = None,
    sheets: Annotated[
        Path | None, Option("--sheets", metavar="DIR", help="Write a contact sheet for each group.")
    ] = None,
    xmp: Sidecars = False,
    no_memory: NoMemory = False,
    forget: Annotated[bool, Option("--forget", help="Empty the memory of scanned files first.")] = False,
    stranger_rate: o.StrangerRate = STRANGER_RATE,
    gallery: o.GalleryFile = None,
    engine: o.EngineName = None,
    descriptor: o.DescriptorName = None,
    method: o.MethodName = None,
    models: o.Models = None,
    network: o.NetworkFolder = None,
    aligned: o.Aligned = False,
    jobs: o.Jobs = None,
    scheduler: o.Scheduler = None,
    as_json: o.AsJson = False,
    as_csv: o.AsCsv = False,
) -> None:
    """Sort the faces of an unlabelled collection into people."""
    from facehull.tasks.collection_files import write_sheets
    from facehull.tasks.group import Collection

    namings, results = [_naming(text) for text in enrol or ()], face_results(["group", "person"], as_json, as_csv)
    if not (paths or forget):
        raise UsageError("name the photos, clips or folders to group")
    with (
        showing_progress() as progress,
        facehull.Gallery(
            gallery,
            engine=engine,
            descriptor=descriptor,
            method=method,
            models=models,
            network=network,
            aligned=aligned,
            stranger_rate=stranger_rate,
            jobs=jobs,
            scheduler=scheduler,
            progress=progress,
        ) as known,
    ):
        if forget:
            known.forget_scans()
            say("Emptied the memory of scanned files.")
        if not paths:
            return
        collection = Collection.read(paths, known, remember=not no_memory)
        _enrol(collection, namings)
        grouping = collection.grouping
        if sheets:
            write_sheets(collection, sheets)
    if results.is_table:
        _print_groups(grouping)
    else:
        _print_files(results, grouping.files)
    loose = sum(seen.group is None for seen in collection.appearances)
    say(
        f"{count(len(grouping.groups), 'group')} in {count(len(grouping.files), 'file')};"
        f" {count(loose, 'face')} in no group."
    )
    _finish(grouping, grouping.files if xmp else None)


@commands.command()
def find(
    name: o.Name,
    paths: o.Paths,
    xmp: Sidecars = False,
    no_memory: NoMemory = False,
    stranger_rate: o.StrangerRate = STRANGER_RATE,
    gallery: o.GalleryFile = None,
    models: o.Models = None,
    aligned: o.Aligned = False,
    jobs: o.Jobs = None,
    scheduler: o.Scheduler = None,
    as_json: o.AsJson = False,
    as_csv: o.AsCsv = False,
) -> None:
    """List every photo and moment in which NAME appears."""
    from facehull.tasks.group import appearances_of

    results = face_results(["group", "person"], as_json, as_csv)
    with (
        showing_progress() as progress,
        facehull.Gallery(
            gallery,
            models=models,
            aligned=aligned,
            stranger_rate=stranger_rate,
            jobs=jobs,
            scheduler=scheduler,
            progress=progress,
        ) as known,
    ):
        known.faces(name)
        grouping = facehull.group(paths, gallery=known, remember=not no_memory)
    files = appearances_of(grouping, name)
    _print_files(results, files)
    say(f"{name} appears in {sum(bool(file.appearances) for file in files)} of {count(len(grouping.files), 'file')}.")
    _finish(grouping, files if xmp else None)


def _naming(text: str) -> tuple[int, str]:
    from facehull.gallery.people import clean_name

    number, equals, name = text.partition("=")
    if not (equals and number.strip().isdecimal()):
        raise UsageError(f"--enrol takes a group's number and a name, such as --enrol 3=Ada, not {text!r}")
    return int(number), clean_name(name)


def _enrol(collection: "Collection", namings: Sequence[tuple[int, str]]) -> None:
    # Enrolling can renumber the groups, so all the numbers are looked up first.
    for rows, number, name in [(collection.rows_of(number), number, name) for number, name in namings]:
        added = collection.enrol(rows, name)
        say_added(added)
        say(f"Enrolled {count(sum(added.enrolled.values()), 'face')} of group {number} as {name}.")


def _print_groups(grouping: Grouping) -> None:
    with Results(["group", "person", "faces", "files", "for example"]) as results:
        for each in grouping.groups:
            files = {seen.source for seen in each.appearances}
            results.add(None, [each.number, each.name, len(each.appearances), len(files), each.appearances[0].source])
    say_problems((Problem(file.source, file.error) for file in grouping.files if file.error), "Cannot read ")


def _print_files(results: Results, files: Sequence[GroupedFile]) -> None:
    from facehull.tasks.records import grouped_record

    with results:
        for file in files:
            add_file(
                results,
                grouped_record(file),
                [(seen.face, [seen.group, seen.name], ()) for seen in file.appearances],
                2,
            )


def _finish(grouping: Grouping, for_sidecars: Sequence[GroupedFile] | None) -> None:
    from facehull.tasks.collection_files import write_sidecars

    say_passed_over(grouping.passed_over)
    outcomes = list(write_sidecars(for_sidecars or ()))
    problems = [outcome for outcome in outcomes if isinstance(outcome, Problem)]
    say_problems(problems, "No sidecar for ")
    if for_sidecars is not None:
        say(f"Wrote {count(len(outcomes) - len(problems), 'sidecar')}.")
    finish(problems or any(file.error for file in grouping.files))
