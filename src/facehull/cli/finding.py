"""find."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from shlex import join
from typing import Any

import facehull
from facehull.cli import options as o
from facehull.cli.face_rows import library_results, print_files
from facehull.cli.library import tag_files
from facehull.cli.output import count, finish, plain, say, say_problems, say_unreadable
from facehull.errors import UsageError
from facehull.names import name_key, storable
from facehull.results import MediaFile

commands = o.Commands()


@commands.add(*o.RECOGNISING, "scheduler", *o.FORMATS)
def find(
    call: o.Call,
    name: str | None = o.argument("[NAME]", "Left out with --like."),
    paths: o.OptionalPaths = None,
    with_: list[str] | None = o.option("--with NAME", "Also there. May be repeated."),
    without: list[str] | None = o.option("--without NAME", "Not there. Likewise."),
    alone: bool = o.option("--alone", "With no other face than those asked for."),
    from_: str | None = o.option("--from DATE", "Such as 2019, 2019-07 or 2019-07-14."),
    to: str | None = o.option("--to DATE", "Up to the end of that year, month or day."),
    like: str | None = o.option("--like PHOTO", "Search by this face, not by a name."),
    face: int | None = o.option("--face NUMBER", "Which of the people in PHOTO."),
    top: int | None = o.option("--top N", "The first N; with --like, sure or not.", min=1),
    copy: Path | None = o.option("--copy DIR", "Copy the originals here."),
    link: Path | None = o.option("--link DIR", "Make links to the originals here."),
    only_paths: bool = o.option("--paths", "Print the paths alone, one a line."),
    each_copy: bool = o.option("--each-copy", "List every copy of a picture, not one."),
    xmp: o.Sidecars = False,
    no_memory: o.NoMemory = False,
) -> None:
    """List every photo and moment with NAME, or with the face in a photo, in these files or in the whole library."""
    if (name is None and like is None) or (like is None and face is not None) or (like and (alone or xmp)):
        raise UsageError("give a NAME, or --like PHOTO; --face goes with --like, --alone and --xmp with a name")
    if (copy and link) or (only_paths and (call.as_json or call.as_csv)):
        raise UsageError("choose one of --copy and --link, and one of --paths, --json and --csv")
    results = library_results(call, "score", "confidence", *["sure"] * bool(like))
    filters: dict[str, Any] = {"with_": with_, "without": without, "from_": from_, "to": to}
    filters |= {"each_copy": each_copy, "remember": not no_memory}
    with call.open() as gallery:
        if like is not None:
            if name and not os.path.lexists(name):
                raise UsageError(f"there is no file or folder {name!r}; with --like, a name goes after --with")
            files = gallery.find_like(like, [name, *(paths or ())] if name else None, face=face, top=top, **filters)
        else:
            _check_words(gallery, name or "", paths or [])
            if xmp and not paths:
                gallery.index()
            files = gallery.find(name or "", paths or None, alone=alone, limit=top, **filters)
        to_tag = gallery.group(paths or None, remember=not no_memory) if xmp else None
        identity = gallery.identity
    found = [file for file in files if file.appearances]
    if only_paths:
        _print_paths(files)
    else:
        print_files(results, files)
    is_filtered = bool(with_ or without or alone or from_ or to)
    say(_summary("That face" if like else name or "", found, is_filtered, top) + (_advice(found, top) if like else ""))
    if doubted := sum(seen.label == "is" and bool(seen.set_aside) for file in found for seen in file.appearances):
        say(f"{count(doubted, 'of these faces is', 'of these faces are')} set aside; see `facehull check`.")
    problems = tag_files(to_tag, identity, name) if to_tag else ()
    if folder := copy or link:
        from facehull.outputs.delivery import deliver

        done = deliver(found, folder, link=link is not None)
        say_problems(done.problems, "Left out ")
        already = f"; {done.already_there} had been there already" if done.already_there else ""
        say(f"{'Linked' if link else 'Copied'} {count(len(done.new), 'file')} into {folder}{already}.")
        problems = (*problems, *done.problems)
    finish(problems or any(file.error for file in files))


def _check_words(gallery: "facehull.Gallery", name: str, paths: list[str]) -> None:
    """A word that is no path may be a second person, or the rest of the first one's name."""
    if words := [path for path in paths if path.strip() and path.isprintable() and not os.path.lexists(path)]:
        known = {name_key(each.name or "") for each in gallery.people()}
        rest = [path for path in paths if path not in words]
        meant = None
        if name_key(whole := " ".join([name, *words])[:200]) in known:
            meant = [whole]
        elif all(name_key(word[:200]) in known for word in words):
            meant = [name, *(part for word in words for part in ("--with", word))]
        if meant:
            command = f"facehull find {join(meant + rest)} ..."
            raise UsageError(f"there is no file or folder {words[0]!r}; did you mean `{command}`?")


def _print_paths(files: Sequence[MediaFile]) -> None:
    """For another program, a path must be the very bytes. One with a line break would pass for two."""
    for file in files:
        say_unreadable(file.source, file.error, in_part=bool(file.appearances))
        if file.appearances:
            is_safe = not sys.stdout.isatty() and "\n" not in file.source
            sys.stdout.buffer.write(os.fsencode(file.source if is_safe else plain(storable(file.source))) + b"\n")


def _summary(who: str, found: Sequence[MediaFile], is_filtered: bool, top: int | None) -> str:
    sure = sum(map(_is_sure, found))
    return f"{who} appears in {'at least ' * (sure == top)}{count(sure, 'such file' if is_filtered else 'file')}."


def _advice(found: Sequence[MediaFile], top: int | None) -> str:
    if unsure := len(found) - sum(map(_is_sure, found)):
        return f" {count(unsure, 'more is not sure', 'more are not sure')}, and may show someone else."
    return "" if top else " With --top N, less certain files follow."


def _is_sure(file: MediaFile) -> bool:
    return any(seen.sure is not False for seen in file.appearances)
