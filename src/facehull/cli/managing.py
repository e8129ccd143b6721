"""list, show, rename, merge, remove, check, rebuild, backup and export."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

import facehull
from facehull.cli import options as o
from facehull.cli.output import Results, count, say, showing_progress
from facehull.errors import UnknownPersonError

commands = Typer()
Ignored = Annotated[Path | None, Option("--models", hidden=True)]
"""Accepted where no network is needed, so that a script can pass the same options to every command."""


@commands.command("list")
def list_(
    gallery: o.GalleryFile = None, as_json: o.AsJson = False, as_csv: o.AsCsv = False, models: Ignored = None
) -> None:
    """List the enrolled people."""
    from facehull.gallery.database import Database, gallery_path
    from facehull.gallery.people import list_people
    from facehull.gallery.settings import read_settings

    database = Database(gallery_path(gallery))
    with database.reading() as connection:
        people, settings = list_people(connection), read_settings(connection)
    with Results(["name", "faces", "files"], as_json, as_csv) as results:
        for person in people:
            results.add(vars(person), [person.name, person.faces, person.files])
    if settings:
        interim = ", until the networks can be had" if settings.standing_in else ""
        choices = f"{settings.engine} engine{interim}; {settings.descriptor} descriptor; {settings.method} method"
        say(f"{count(len(people), 'person', 'people')} in {database.path} ({choices}).")


@commands.command()
def show(
    name: o.Name,
    out: Annotated[Path, Option("--out", metavar="DIR", help="Where the pictures go.")] = Path(),
    plots: Annotated[
        bool, Option("--plots", help="Also draw the dendrogram, the manifold and the residual variance.")
    ] = False,
    gallery: o.GalleryFile = None,
    as_json: o.AsJson = False,
    as_csv: o.AsCsv = False,
    models: Ignored = None,
) -> None:
    """List a person's faces, and write a picture of their exemplars."""
    from facehull.tasks.person_pictures import draw_exemplars, draw_manifold

    with facehull.Gallery(gallery) as known:
        exemplars = {face.id for face in known.exemplars(name)}
        with Results(["face", "role", "source", "time"], as_json, as_csv) as results:
            for face in known.faces(name):
                role = (
                    f"set aside: {face.set_aside}" if face.set_aside else "exemplar" if face.id in exemplars else None
                )
                results.add(
                    asdict(face) | {"exemplar": face.id in exemplars},
                    [face.id, role, face.source, face.time and round(face.time, 2)],
                )
        if exemplars:
            say(f"Wrote {draw_exemplars(known, name, out)}")
        for path in draw_manifold(known, name, out) if plots else ():
            say(f"Wrote {path}")


@commands.command()
def rename(
    old: Annotated[str, Argument(metavar="OLD", show_default=False)],
    new: Annotated[str, Argument(metavar="NEW", show_default=False)],
    gallery: o.GalleryFile = None,
    models: Ignored = None,
) -> None:
    """Give a person another name."""
    with facehull.Gallery(gallery) as known:
        known.rename(old, new)
    say(f"Renamed {old} to {new}.")


@commands.command()
def merge(
    a: Annotated[str, Argument(metavar="A", help="The name that goes.", show_default=False)],
    b: Annotated[str, Argument(metavar="B", help="The name that stays.", show_default=False)],
    undo: Annotated[bool, Option("--undo", help="Take back an earlier merge of A into B.")] = False,
    dry_run: o.DryRun = False,
    gallery: o.GalleryFile = None,
    models: Ignored = None,
) -> None:
    """Merge A into B: they are one person."""
    with facehull.Gallery(gallery) as known:
        known.faces(b)
        action = f"take {a} out of {b} again" if undo else f"merge {count(len(known.faces(a)), 'face')} of {a} into {b}"
        if dry_run:
            say(f"Would {action}.")
        elif undo:
            known.unmerge(a, b)
            say(f"Took {a} out of {b} again.")
        else:
            known.merge(a, b)
            say(f"Merged {a} into {b}. The same command with --undo takes that back.")


@commands.command()
def remove(
    name: o.Name,
    photo: Annotated[
        list[str] | None, Option("--photo", metavar="PATH", help="Only the faces enrolled from this file.")
    ] = None,
    face: Annotated[
        list[int] | None, Option("--face", metavar="NUMBER", help="Only this face, as numbered by `show`.")
    ] = None,
    dry_run: o.DryRun = False,
    gallery: o.GalleryFile = None,
    models: Ignored = None,
) -> None:
    """Erase a person, or some of their faces, for good."""
    with facehull.Gallery(gallery) as known:
        own = {each.id for each in known.faces(name)}
        chosen = {*(face or ()), *(each.id for path in photo or () for each in known.faces(name, source=path))}
        if foreign := chosen - own:
            raise UnknownPersonError(f"{name} has no face {min(foreign)}; see `facehull show`")
        what = (
            f"{count(len(chosen), 'face')} of {name}"
            if chosen and chosen != own
            else f"{name}, with {count(len(own), 'face')}"
        )
        if not dry_run:
            known.remove_faces(chosen) if chosen else known.remove(name)
    say(f"{'Would remove' if dry_run else 'Removed'} {what}.")


@commands.command()
def check(
    keep: Annotated[
        list[int] | None, Option("--keep", metavar="FACE", help="Confirm that this face is right. May be repeated.")
    ] = None,
    gallery: o.GalleryFile = None,
    models: o.Models = None,
    as_json: o.AsJson = False,
    as_csv: o.AsCsv = False,
) -> None:
    """List suspect photos, and people who are probably enrolled twice."""
    with showing_progress() as progress, facehull.Gallery(gallery, models=models, progress=progress) as known:
        for face_id in keep or ():
            known.keep(face_id)
        findings = known.check()
    with Results(["name", "face", "finding", "source"], as_json, as_csv) as results:
        for face, reason in findings.faces:
            results.add(asdict(face) | {"reason": reason}, [face.name, face.id, reason, face.source])
        for first, second, score in findings.twins:
            results.add(
                {"names": [first, second], "score": score},
                [first, None, f"is probably also enrolled as {second}", None],
            )
    suspect = findings.faces or findings.twins
    say(
        "Settle these with `check --keep FACE`, `remove NAME --face FACE` and `merge A B`."
        if suspect
        else "Nothing looks wrong."
    )


@commands.command()
def rebuild(
    gallery: o.GalleryFile = None,
    engine: o.EngineName = None,
    descriptor: o.DescriptorName = None,
    method: o.MethodName = None,
    model: o.ModelFile = None,
    models: o.Models = None,
    network: o.NetworkFolder = None,
    jobs: o.Jobs = None,
) -> None:
    """Change the gallery's engine, descriptor or method. The stored crops are used, not the originals."""
    with (
        showing_progress() as progress,
        facehull.Gallery(gallery, models=models, jobs=jobs, progress=progress) as known,
    ):
        known.rebuild(engine=engine, descriptor=descriptor, method=method, model=model, network=network)
        settings = known.opened.prepare()[1]
    say(f"Rebuilt {known.path}: {settings.engine} engine, {settings.descriptor} descriptor, {settings.method} method.")


@commands.command()
def backup(
    file: Annotated[Path, Argument(metavar="FILE", show_default=False)],
    gallery: o.GalleryFile = None,
    models: Ignored = None,
) -> None:
    """Copy the gallery to a new file, safely even while it is in use."""
    with facehull.Gallery(gallery) as known:
        known.backup(file)
    say(f"Backed up {known.path} to {file}.")


@commands.command()
def export(
    folder: Annotated[Path, Argument(metavar="DIR", show_default=False)],
    name: Annotated[
        list[str] | None, Option("--name", metavar="NAME", help="Only this person. May be repeated.")
    ] = None,
    gallery: o.GalleryFile = None,
    models: Ignored = None,
) -> None:
    """Write each person's crops into a folder of their own, which `add` reads back."""
    with facehull.Gallery(gallery) as known:
        say(f"Wrote {count(known.export(folder, name), 'crop')} to {folder}.")
