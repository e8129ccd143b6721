"""redact and timeline."""

from collections import Counter
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

import facehull
from facehull.cli import options as o
from facehull.cli.face_rows import clock
from facehull.cli.output import count, finish, say, say_unreadable
from facehull.outputs.records import face_record, timeline_record

commands = Typer()


@commands.command()
@o.taking(*o.GALLERY, "network", "jobs", "stranger_rate", *o.FORMATS)
def redact(
    call: o.Call,
    paths: o.Paths,
    out: Annotated[Path, Option("--out", metavar="DIR", help="Where the copies go.", show_default=False)],
    keep: Annotated[
        list[str] | None, Option("--keep", metavar="NAME", help="Leave this person visible. May be repeated.")
    ] = None,
    only: Annotated[
        list[str] | None, Option("--only", metavar="NAME", help="Paint over only this person. May be repeated.")
    ] = None,
) -> None:
    """Write copies of photos and clips with the faces painted over, and without metadata."""
    from facehull.outputs.redaction import redact_each

    copies, failed = 0, False
    with call.opening() as (gallery, progress), call.results(["source", "copy", "hidden", "left visible"]) as results:
        for each in redact_each(gallery.consent(keep, only), paths, out, progress):
            say_unreadable(each.source, each.error, in_part=bool(each.copy))
            seen = Counter(match.name or "unknown" for match in each.visible)
            visible = ", ".join(name + f" ({faces})" * (faces > 1) for name, faces in seen.items())
            record = vars(each) | {"visible": list(map(face_record, each.visible))}
            results.add(record, *[[each.source, each.copy, each.hidden, visible]] * bool(each.copy))
            copies, failed = copies + bool(each.copy), failed or bool(each.error)
    say(f"Wrote {count(copies, 'copy', 'copies')} to {out}. Look through them before you pass them on.")
    finish(failed or not copies)


@commands.command()
@o.taking(*o.RECOGNISING, "scheduler", *o.FORMATS)
def timeline(
    call: o.Call,
    clips: Annotated[list[str], Argument(metavar="CLIP...", help="Clips or folders.", show_default=False)],
    vtt: Annotated[Path | None, Option("--vtt", metavar="DIR", help="Write WebVTT subtitles here.")] = None,
    otio: Annotated[Path | None, Option("--otio", metavar="DIR", help="Write OpenTimelineIO files here.")] = None,
    no_memory: o.NoMemory = False,
) -> None:
    """Say who is on screen when, and for how long."""
    results = call.results(["source", "person", "group", "seconds", *(["start", "end"] if call.as_csv else ["when"])])
    with call.open() as gallery:
        timelines = facehull.timeline(gallery, clips, vtt=vtt, otio=otio, remember=not no_memory)
    with results:
        for each in timelines:
            if each.error:
                say(f"{each.source}: {each.error}")
            rows = [
                [each.source, who.name if call.as_csv else who.title, who.group, who.seconds, *when]
                for who in each.people
                for when in (
                    who.spans if call.as_csv else [[", ".join(f"{clock(a)} to {clock(b)}" for a, b in who.spans)]]
                )
            ]
            results.add(timeline_record(each), *rows)
    for path in (path for each in timelines for path in each.written):
        say(f"Wrote {path}.")
    if not any(each.people or each.error for each in timelines):
        say("Found no faces." if timelines else "Found no clips.")
    finish(any(each.error for each in timelines))
