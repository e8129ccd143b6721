"""name, reject, hide, split, join, merge, rename, unname and undo."""

from facehull.cli import options as o
from facehull.cli.output import count, say, say_doubts
from facehull.errors import UsageError
from facehull.names import name_key
from facehull.results import Correction

commands = o.Commands()


@commands.add(*o.GALLERY)
def name(
    call: o.Call,
    name: o.Name,
    path: str | None = o.argument("[PATH]", "With --box: a photo or clip."),
    face: o.Faces = None,
    group: o.Groups = None,
    box: str | None = o.option("--box X1,Y1,X2,Y2", "Where in PATH a face is that was not found."),
    at: o.At = None,
) -> None:
    """Say that faces or groups are NAME."""
    if (path is None) != (box is None) or (path and (face or group)):
        raise UsageError("give --face NUMBER, --group NUMBER, or a file with --box; `facehull add` enrols whole files")
    with call.open() as gallery:
        if path is None or box is None:
            done = gallery.name(name, faces=face or (), groups=group or ())
            say(f"Named {_chosen(face, group)} {name}.")
        else:
            from facehull.scanning.drawn import box_from

            done = gallery.name_box(name, path, box_from(box), at=at)
            theirs = gallery.faces(name, source=path)
            for each in ([each for each in theirs if each.id in done.faces] or theirs)[-1:]:
                unused = " It is too unclear to recognise them by, and is set aside."
                say(f"Named face {each.id} {each.name}.{unused if each.set_aside and not done.questions else ''}")
    say_doubts(done)


@commands.add(*o.GALLERY, "aligned")
def reject(
    call: o.Call,
    name: o.Name,
    paths: o.OptionalPaths = None,
    face: o.Faces = None,
    group: o.Groups = None,
    at: o.At = None,
    undo: bool = o.option("--undo", "Take back all that was recorded for NAME."),
) -> None:
    """Say "this is not NAME" of faces, of groups, or of the face most like NAME in each file."""
    if undo == bool(paths or face or group):
        raise UsageError("give either what is not this person (files, --face NUMBER or --group NUMBER), or --undo")
    with call.open() as gallery:
        if undo:
            say(f"Took back {count(gallery.undo_rejections(name), 'rejected face')} of {name}.")
        if face or group:
            done = gallery.reject(name, faces=face or (), groups=group or ())
            say(f"Recorded as not {name}: {_chosen(face, group)}.")
            say_doubts(done)
        for path in paths or ():
            gallery.reject(name, path, at=at)
            say(f"Recorded that {path} does not show {name}.")
        if not undo and all(face.set_aside for face in gallery.faces(name)):
            say(f"No face of {name} is left to recognise them by. Name one, or run `facehull undo`.")


@commands.add(*o.GALLERY)
def hide(
    call: o.Call,
    face: o.Faces = None,
    group: o.Groups = None,
    undo: bool = o.option("--undo", "Bring them back."),
) -> None:
    """Say that faces or groups are of no interest. `faces --hidden` lists them."""
    with call.open() as gallery:
        done = (gallery.unhide if undo else gallery.hide)(faces=face or (), groups=group or ())
    if done.faces or done.people:
        say(f"{'Brought back' if undo else 'Hid'} {_chosen(face, group)}.")
    else:
        say("That was not hidden." if undo else "That was hidden already.")


@commands.add(*o.GALLERY)
def split(call: o.Call, face: o.Faces = None) -> None:
    """Take faces out of their group for good. Two or more make a new group."""
    with call.open() as gallery:
        gallery.split(face or ())
        group = gallery.face((face or [0])[0]).group
    say(f"Split off {_chosen(face, None)}{f', now in group {group}' if group else ''}.")


@commands.add(*o.GALLERY)
def join(
    call: o.Call,
    a: int = o.argument("A", "A group's number."),
    b: int = o.argument("B", "The number that stays, unless only A has a name."),
) -> None:
    """Say that two groups are one person."""
    with call.open() as gallery:
        names = [gallery.members(each, limit=0).name for each in (a, b)]
        done = gallery.join(a, b)
    outcome = f": {names[0]} is merged into {names[1]}" if all(names) else f", as {names[0] or names[1]}" * any(names)
    say(f"Joined groups {a} and {b}{outcome}.")
    say_doubts(done)


@commands.add(*o.GALLERY)
def merge(
    call: o.Call,
    a: str = o.argument("A", "The name that goes."),
    b: str = o.argument("B", "The name that stays."),
    undo: bool = o.option("--undo", "Take back an earlier merge of A into B."),
    new_name: str | None = o.option("--as NAME", "With --undo: another name for A, if theirs is taken."),
    dry_run: o.DryRun = False,
) -> None:
    """Merge A into B: they are one person."""
    if new_name is not None and not undo:
        raise UsageError("--as goes with --undo")
    with call.open() as gallery:
        merged = set(map(name_key, gallery.merged_into(b)))
        is_possible = name_key(a) in merged if undo else name_key(a) != name_key(b)
        if dry_run and is_possible:  # Else the call below says why not.
            faces = "" if undo else count(len(gallery.faces(a)), "face")
            say(f"Would take {a} out of {b} again." if undo else f"Would merge {faces} of {a} into {b}.")
        elif undo:
            gallery.unmerge(a, b, new_name=new_name)
            say(f"Took {a} out of {b} again{f', as {new_name}' if new_name else ''}.")
        else:
            done = gallery.merge(a, b)
            say(f"Merged {a} into {b}. The same command with --undo takes that back.")
            say_doubts(done)


@commands.add(*o.GALLERY)
def rename(
    call: o.Call,
    old: str = o.argument("OLD"),
    new: str = o.argument("NEW"),
) -> None:
    """Give a person another name."""
    with call.open() as gallery:
        gallery.rename(old, new)
    say(f"Renamed {old} to {new}.")


@commands.add(*o.GALLERY)
def unname(call: o.Call, name: o.Name) -> None:
    """Take the name off a person, who stays as a group."""
    with call.open() as gallery:
        group = gallery.members(min(gallery.unname(name).people), limit=0).number
    say(f"{name} is now group {group}.")


@commands.add(*o.GALLERY)
def undo(call: o.Call) -> None:
    """Take back the last decision. Run it again for the one before."""
    with call.open() as gallery:
        say(f"Took back `{(taken := gallery.undo()).action}`: {_concerned(taken)}.")


def _chosen(faces: list[int] | None, groups: list[int] | None) -> str:
    parts = (
        f"{kind} {numbers[0]}" if len(set(numbers)) == 1 else count(len(set(numbers)), kind)
        for kind, numbers in (("face", faces), ("group", groups))
        if numbers
    )
    return " and ".join(parts)


def _concerned(correction: Correction) -> str:
    people = [name or f"group {number}" for number, name in correction.people.items()]
    people = [*people[:3], f"{len(people) - 3} more"] if len(people) > 4 else people
    return "; ".join(filter(None, (", ".join(people), _chosen(list(correction.faces), None))))
