"""redact and timeline."""

from collections import Counter
from pathlib import Path

import facehull
from facehull.cli import options as o
from facehull.cli.face_rows import clock
from facehull.cli.output import count, finish, say, say_unreadable
from facehull.outputs.records import face_record, timeline_record

_MOST_LISTED = 5
commands = o.Commands()


@commands.add(*o.GALLERY, "network", "jobs", "stranger_rate", *o.FORMATS)
def redact(
    call: o.Call,
    paths: o.Paths,
    out: Path = o.option("--out DIR", "Where the copies go.", ...),
    keep: list[str] | None = o.option("--keep NAME", "Leave this person visible. May be repeated."),
    only: list[str] | None = o.option("--only NAME", "Paint over only this person. May be repeated."),
    sheets: Path | None = o.option("--sheets DIR", "Write contact sheets for checking the copies."),
) -> None:
    """Write copies of photos and clips with the faces painted over, and without metadata."""
    from facehull.outputs.check_sheets import write_check_sheets
    from facehull.outputs.redaction import redact_each

    done = []
    with call.open() as gallery, call.results(["source", "copy", "hidden", "left visible"]) as results:
        if call.gallery:  # Were it mistyped, the boxes that were drawn would not be painted.
            gallery.info()
        elif not gallery.path.exists():
            say(f"There is no gallery at {gallery.path}, so no boxes that you drew are known.")
        for each in redact_each(gallery.consent(keep, only), paths, out, call.progress, sheets):
            if each.error and not each.copy:
                say(f"No copy of {each.source}: {each.error}")
            else:
                say_unreadable(each.source, each.error, in_part=True)
            seen = Counter(match.name or "unknown" for match in each.visible)
            visible = ", ".join(name + f" ({faces})" * (faces > 1) for name, faces in seen.items())
            record = vars(each) | {
                "visible": list(map(face_record, each.visible)),
                "doubts": list(map(vars, each.doubts)),
            }
            results.add(record, *[[each.source, each.copy, each.hidden, visible]] * bool(each.copy))
            done.append(each)
    if stale := done[-1].stale if done else ():
        listed = ", ".join([*stale[:_MOST_LISTED], *[f"{len(stale) - _MOST_LISTED} more"] * bool(stale[_MOST_LISTED:])])
        say(f"Left from an earlier run, and maybe showing more: {listed}. Delete them unless you want that.")
    copies, where = sum(bool(each.copy) for each in done), "that folder"
    if sheets and (written := write_check_sheets(done, sheets, call.options.get("jobs"))):
        where = f"the {count(len(written), 'sheet')} in {sheets}"
    say(
        f"Wrote {count(copies, 'copy', 'copies')} to {out}."
        + f" Look through {where} before you publish." * bool(copies)
    )
    finish(any(each.error for each in done) or not copies)


@commands.add(*o.RECOGNISING, "scheduler", *o.FORMATS)
def timeline(
    call: o.Call,
    clips: list[str] = o.argument("CLIP...", "Clips or folders."),
    vtt: Path | None = o.option("--vtt DIR", "Write WebVTT subtitles here."),
    otio: Path | None = o.option("--otio DIR", "Write OpenTimelineIO files here."),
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
            rows: list[list[object]] = []
            for who in each.people:
                if call.as_csv:
                    rows += [[each.source, who.name, who.group, who.seconds, *span] for span in who.spans]
                else:
                    when = ", ".join(f"{clock(start)} to {clock(end)}" for start, end in who.spans)
                    rows.append([each.source, who.title, who.group, who.seconds, when])
            results.add(timeline_record(each), *rows)
    for path in (path for each in timelines for path in each.written):
        say(f"Wrote {path}.")
    if not any(each.people or each.error for each in timelines):
        say("Found no faces." if timelines else "Found no clips.")
    finish(any(each.error for each in timelines))
