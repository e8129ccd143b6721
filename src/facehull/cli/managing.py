"""list, show, remove, check, rebuild, backup, restore and export."""

from pathlib import Path

import facehull
from facehull.cli import options as o
from facehull.cli.output import count, say
from facehull.errors import UnknownPersonError, UsageError
from facehull.names import name_key
from facehull.options import STRANGER_RATE
from facehull.outputs.records import face_record, findings_record, person_record, suggestion_record
from facehull.results import Suggestion

commands = o.Commands()
_REBUILT = ("engine", "descriptor", "method", "model", "network", "stranger_rate")


@commands.add(*o.GALLERY, *o.FORMATS)
def list_(call: o.Call) -> None:
    """List the named people."""
    from facehull.store.database import Database, gallery_path
    from facehull.store.people import list_people
    from facehull.store.settings import read_settings

    database = Database(gallery_path(call.gallery))  # A Gallery would load NumPy, and take twice as long.
    database.open()
    people, settings = database.read(list_people), database.read(read_settings)
    with call.results(["name", "faces", "files", "number"]) as results:
        for person in people:
            results.add(person_record(person), [person.name, person.faces, person.files, person.number])
    if settings:
        interim = ", until the networks can be had" if settings.standing_in else ""
        rate = f"; stranger rate {100 * settings.stranger_rate:g}%" * (settings.stranger_rate != STRANGER_RATE)
        choices = f"{settings.engine} engine{interim}; {settings.descriptor} descriptor; {settings.method} method"
        say(f"{count(len(people), 'person', 'people')} in {database.path} ({choices}{rate}).")


@commands.add(*o.GALLERY, *o.FORMATS)
def show(
    call: o.Call,
    name: o.Name,
    out: Path = o.option("--out DIR", "Where the pictures go.", Path()),
    plots: bool = o.option("--plots", "Also draw the dendrogram, the manifold and the residual variance."),
) -> None:
    """List a person's labelled faces, and write a picture of their exemplars."""
    from facehull.outputs.person_pictures import draw_exemplars, draw_manifold

    with call.open() as known:
        exemplars = {face.id for face in known.exemplars(name)}
        with call.results(["face", "role", "source", "time"]) as results:
            for face in known.faces(name):
                is_exemplar = face.id in exemplars
                role = f"set aside: {face.set_aside}" if face.set_aside else "exemplar" if is_exemplar else None
                row = [face.id, role, face.source, face.time and round(face.time, 2)]
                results.add({**face_record(face), "exemplar": is_exemplar}, row)
        if exemplars:
            say(f"Wrote {draw_exemplars(known, name, out)}")
        for path in draw_manifold(known, name, out) if plots else ():
            say(f"Wrote {path}")


@commands.add(*o.GALLERY)
def remove(
    call: o.Call,
    name: str | None = o.argument("[NAME]"),
    photo: list[str] | None = o.option("--photo PATH", "Only NAME's faces that were enrolled from this file."),
    face: o.Faces = None,
    group: int | None = o.option("--group NUMBER", "A group, in place of NAME."),
    dry_run: o.DryRun = False,
) -> None:
    """Erase a person, a group or some faces, for good."""
    if (name or photo or face) if group is not None else not (name or (face and not photo)):
        raise UsageError("give NAME (with --photo or --face for only some faces), or --face alone, or --group alone")
    with call.open() as gallery:
        chosen, whole = set(face or ()), f"group {group}" if name is None else name
        if name is not None:
            chosen = _faces_of(gallery, name, chosen, photo or [])
        if chosen:
            erased = gallery.remove_faces(chosen, dry_run=dry_run)
        elif name is None:
            erased = gallery.remove_group(group or 0, dry_run=dry_run)
        else:
            erased = gallery.remove(name, dry_run=dry_run)
    faces = count(erased, "face")
    what = f"{whole}, with {faces}" if not chosen else f"{faces} of {name}" if name else faces
    say(f"Would remove {what}." if dry_run else f"Removed {what}. This cannot be undone.")


@commands.add(*o.GALLERY, *o.FORMATS)
def check(
    call: o.Call,
    name: str | None = o.argument("[NAME]"),
    keep: list[int] | None = o.option("--keep FACE", "Confirm that this face is right. May be repeated."),
) -> None:
    """List suspect photos, and people who are probably enrolled twice; or faces that may be NAME's."""
    with call.open() as gallery:
        for face_id in keep or ():
            gallery.keep(face_id)
            say(f"Confirmed face {face_id} as {gallery.as_it_stands().face(face_id).name}.")
        if name is not None:
            _print_suggestions(call, name, gallery.suggestions(name))
            return
        findings = findings_record(gallery.check())
    with call.results(["name", "face", "finding", "source"]) as results:
        for face in findings["faces"]:
            results.add(face, [face["name"], face["id"], face["reason"], face["source"]])
        for twins in findings["twins"]:
            results.add(twins, [twins["names"][0], None, f"is probably also enrolled as {twins['names'][1]}", None])
    if findings["faces"] or findings["twins"]:
        say(
            "Settle these with `check --keep FACE`, `name NAME` or `reject NAME` with `--face FACE` or"
            " `--group NUMBER`, and `merge A B`."
        )
    else:
        say("Nothing looks wrong. `facehull check NAME` looks for more faces of one person.")


@commands.add(*o.GALLERY, *_REBUILT, "jobs")
def rebuild(call: o.Call) -> None:
    """Change the gallery's engine, network, method or stranger rate. The originals are not needed."""
    with call.open(**dict.fromkeys(_REBUILT)) as gallery:
        try:
            gallery.rebuild(**{option: call.options[option] for option in _REBUILT})
        except KeyboardInterrupt:
            say("Stopped. The gallery can be used as it is, and the same command goes on from here.")
            raise
        now = gallery.info()
    choices = f"{now.engine} engine, {now.descriptor} descriptor, {now.method} method"
    say(f"Rebuilt {gallery.path}: {choices}, stranger rate {100 * now.stranger_rate:g}%.")


@commands.add(*o.GALLERY)
def backup(call: o.Call, file: Path = o.argument("FILE")) -> None:
    """Copy the gallery to a new file, safely even while it is in use."""
    with call.open() as gallery:
        gallery.backup(file)
    say(f"Backed up {gallery.path} to {file}.")


@commands.add(*o.GALLERY)
def restore(call: o.Call, file: Path = o.argument("FILE")) -> None:
    """Put a backup in the gallery's place. All that was done since the backup is lost."""
    from facehull.store.database import gallery_path

    if aside := facehull.restore(file, call.gallery):
        say(f"What was there could not be read as a gallery, and is now {aside}.")
    say(f"Restored {gallery_path(call.gallery)} from {file}. Anyone who was erased since is back; erase them again.")


@commands.add(*o.GALLERY)
def export(
    call: o.Call,
    folder: Path = o.argument("DIR"),
    name: list[str] | None = o.option("--name NAME", "Only this person. May be repeated."),
) -> None:
    """Write each person's crops into a folder of their own, which `add` reads back."""
    with call.open() as gallery:
        say(f"Wrote {count(gallery.export(folder, name), 'crop')} to {folder}.")


def _faces_of(gallery: "facehull.Gallery", name: str, faces: set[int], photos: list[str]) -> set[int]:
    """The chosen faces of a person; none if that would take the whole person."""
    enrolled = {each.id or 0 for each in gallery.faces(name)}
    for face in faces - enrolled:
        if name_key(gallery.face(face).name or "?") != name_key(name):
            raise UnknownPersonError(f"{name} has no face {face}; see `facehull find {name}`")
    chosen = faces | {each.id or 0 for path in photos for each in gallery.faces(name, source=path)}
    return set() if enrolled and chosen >= enrolled else chosen


def _print_suggestions(call: o.Call, name: str, suggestions: list[Suggestion]) -> None:
    with call.results(["group", "faces", "face", "score", "source"]) as results:
        for each in map(suggestion_record, suggestions):
            results.add(each, [each["group"], each["faces"], each["id"], each["score"], each["source"]])
    advice = "Answer with `name NAME` or `reject NAME`, and `--group NUMBER` or `--face NUMBER`."
    say(f"These may be {name}. {advice}" if suggestions else f"No other face looks like {name}.")
