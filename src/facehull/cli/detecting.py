"""detect."""

from dataclasses import replace

from facehull.cli import options as o
from facehull.cli.face_rows import add_file, face_results
from facehull.cli.output import finish, say, say_passed_over, showing_progress
from facehull.errors import UsageError
from facehull.options import Options

commands = o.Commands()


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
    items, answered, failed = list(items_of(paths)), 0, False
    with showing_progress() as progress, face_results(["score", "quality"], call) as results:
        options = Options(**call.options, progress=progress)
        engine = load_engine_asked(options.setup, progress)
        for file in detect_each(items, engine, Workers.of(options), descriptors, boxes):
            add_file(
                results, file, [(seen.face, [seen.face.score, seen.face.quality], (), ()) for seen in file.appearances]
            )
            answered, failed = answered + 1, failed or bool(file.error)
    say_passed_over(len(items) - answered)
    if not answered:
        say("Found no photos or clips.")
    finish(failed)
