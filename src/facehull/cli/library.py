"""index, group and faces."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from facehull.cli import options as o
from facehull.cli.accounts import report
from facehull.cli.face_rows import library_results, print_files
from facehull.cli.output import Results, count, finish, say, say_doubts, say_passed_over, say_problems
from facehull.errors import UsageError
from facehull.names import clean_name
from facehull.results import Grouping, MediaFile, Person, Problem

commands = o.Commands()


@commands.add(*o.RECOGNISING, "scheduler", "json")
def index(
    call: o.Call,
    paths: o.OptionalPaths = None,
    again: bool = o.option("--again", "Search files even if they have not changed."),
    forget: bool = o.option("--forget", "Take these paths out of the library instead, and keep them out."),
    exclude: list[str] | None = o.option("--exclude PATTERN", "Leave this out from now on. May be repeated."),
    include: list[str] | None = o.option("--include PATTERN", "Take back an earlier --exclude. May be repeated."),
    watch: bool = o.option("--watch", "Go on, and take in each change as it comes. Ctrl+C stops."),
) -> None:
    """Take folders into the library, or bring all of them up to date."""
    if forget and not paths:
        raise UsageError("name the files or folders to forget; `facehull group --forget` forgets them all")
    if (forget and (exclude or include or watch)) or (again and watch):
        raise UsageError("--forget goes alone, and --again does not go with --watch")
    with call.open() as gallery:
        if forget:
            if not (files := gallery.forget_scans(paths)):
                raise UsageError("the library has no file there; check the path")
            say(f"Took {count(files, 'file')} out of the library. No file on disk was touched.")
        elif watch:
            with suppress(KeyboardInterrupt):
                for run, account in enumerate(
                    gallery.watch(paths or None, exclude=exclude or (), include=include or ())
                ):
                    report(call, account)
                    if not run:
                        say("Watching for changes; Ctrl+C stops.")
        else:
            account = gallery.index(paths or None, again=again, exclude=exclude or (), include=include or ())
            report(call, account)
            finish(account.unreadable)


@commands.add(*o.RECOGNISING, "scheduler", *o.FORMATS)
def group(
    call: o.Call,
    paths: o.OptionalPaths = None,
    enrol: list[str] | None = o.option("--enrol NUMBER=NAME", "Give a group a name. May be repeated."),
    sheets: Path | None = o.option("--sheets DIR", "Write a contact sheet for each group."),
    xmp: o.Sidecars = False,
    no_memory: o.NoMemory = False,
    forget: bool = o.option("--forget", "First take all files out of the library."),
) -> None:
    """List the people and groups in these files, or in the whole library."""
    namings = [_naming(text) for text in enrol or ()]
    results = library_results(call)
    if no_memory and (namings or not paths):
        raise UsageError("--no-memory needs paths, and its groups have no lasting numbers to --enrol")
    with call.open() as gallery:
        if forget:
            say(f"Took {count(gallery.forget_scans(), 'file')} out of the library.")
        if (namings and paths) or (xmp and not paths):
            gallery.index(paths or None)
        for number, name in namings:
            done = gallery.name(name, groups=[number])
            say(f"Named group {number} {name}, and confirmed {count(len(done.faces), 'face')}.")
            say_doubts(done)
        if not (paths or sheets or xmp) and results.is_table:
            overview = gallery.groups()
            _print_groups(overview.groups, overview.files, overview.loose)
            return
        grouping, identity = gallery.group(paths or None, remember=not no_memory), gallery.identity
        if sheets:
            from facehull.outputs.sheets import write_sheets

            write_sheets(gallery, grouping.groups, sheets)
    loose = sum(seen.group is None and seen.label != "hidden" for file in grouping.files for seen in file.appearances)
    if results.is_table:
        say_problems((Problem(file.source, file.error) for file in grouping.files if file.error), "Cannot read ")
    else:
        print_files(results, grouping.files)
    _print_groups(grouping.groups, len(grouping.files), loose, table=results.is_table)
    say_passed_over(grouping.passed_over)
    finish((xmp and tag_files(grouping, identity)) or any(file.error for file in grouping.files))


@commands.add(*o.GALLERY, *o.FORMATS)
def faces(
    call: o.Call,
    paths: o.OptionalPaths = None,
    group: int | None = o.option("--group NUMBER", "Only this group's, the most typical first."),
    hidden: bool = o.option("--hidden", "Only the hidden ones."),
) -> None:
    """List faces with their numbers: those in these files, or in the whole library."""
    results = library_results(call)
    with call.open() as gallery:
        files: Sequence[MediaFile] = gallery.group(paths or None).files
        if group is not None:
            files = _only(files, [seen.id for seen in gallery.members(group).appearances])
    if hidden:
        files = _only(files, [seen.id for file in files for seen in file.appearances if seen.label == "hidden"])
    if group is not None and not files:
        say(f"Group {group} has no faces there. They may have a name by now; `facehull group` lists who is there.")
    print_files(results, files)
    finish(any(file.error for file in files))


def _only(files: Sequence[MediaFile], faces: Sequence[int | None]) -> list[MediaFile]:
    """With these faces alone, and in their order."""
    rank = {face: place for place, face in enumerate(faces)}
    kept = (replace(file, appearances=tuple(seen for seen in file.appearances if seen.id in rank)) for file in files)
    return sorted((file for file in kept if file.appearances), key=lambda file: rank[file.appearances[0].id])


def _naming(text: str) -> tuple[int, str]:
    number, equals, name = text.partition("=")
    if not (equals and number.strip().isdecimal()):
        raise UsageError(f"--enrol takes a group's number and a name, such as --enrol 3=Ada, not {text!r}")
    return int(number), clean_name(name)


def _print_groups(groups: Sequence[Person], files: int, loose: int, *, table: bool = True) -> None:
    with Results(["group", "person", "faces", "files", "for example"]) as results:
        for each in groups if table else ():
            results.add(None, [each.number, each.name, each.faces, each.files, each.appearances[0].source])
    say(f"{count(len(groups), 'group')} in {count(files, 'file')}; {count(loose, 'face')} in no group.")


def tag_files(grouping: Grouping, gallery: str | None, only: str | None = None) -> Sequence[Problem]:
    from facehull.outputs.sidecars import write_names

    outcome = write_names(grouping, gallery, only)
    say_problems(outcome.problems, "No sidecar for ")
    say(f"Wrote {count(len(outcome.written), 'sidecar')}.")
    return outcome.problems
