"""What the user can say of faces, groups and people by their numbers and names. Each is one `Action`."""

import math
import shlex
from collections.abc import Sequence
from itertools import compress

from facehull.core.samples import evenly_spaced
from facehull.errors import UnknownPersonError, UsageError
from facehull.library.decisions.actions import Action
from facehull.library.guesses.due import current_judge
from facehull.library.session import Session
from facehull.matching.judge import Judge
from facehull.names import Who, clean_name, name_key
from facehull.store import guesses, labels, listings, people
from facehull.store.derived.directions import read_each
from facehull.store.faces import existing
from facehull.store.labels import Trust
from facehull.store.query import Query
from facehull.store.settings import new_revision

FACES_CONFIRMED, TYPICAL_SHARE = 30, 0.8
"""Naming a group confirms this many faces, from its most typical share: a wrong face is likeliest among the rest."""


def give_name(
    action: Action, name: str, faces: Sequence[int], groups: Sequence[int], trust: Trust = Trust.NAMED
) -> None:
    for group in groups:
        _name_group(action, group, name)
    action.say_is(faces, action.concerns(action.person_called(name)), trust)


def move(action: Action, faces: Sequence[int], into: int) -> None:
    action.say_is(faces, action.concerns(people.person_numbered(action.connection, into)))


def reject(action: Action, who: Who, faces: Sequence[int], groups: Sequence[int]) -> None:
    """A group that was merged into this person is parted from them again."""
    connection = action.connection
    person = action.concerns(people.person_meant(connection, who))
    for number in groups:
        if number == person:
            raise UsageError(f"that group is {who}; to take the name off it, use `facehull unname`")
        group = people.person_numbered(connection, number)
        if group == person:
            group = number
            theirs = guesses.faces_of_member(connection, group)
            action.change(group, merged_into=None, listed=0)
        else:
            theirs = guesses.faces_of(connection, [group], "person")
        if people.state_of(connection, group).name:  # Their labelled faces are enough to tell the two apart.
            theirs = [label.face for label in labels.labels_about(connection, group, "is")]
        action.say_not(listings.typical_faces(connection, Query(faces=theirs, on_disk=False)), person)
    action.say_not(faces, person)


def restore(action: Action, faces: Sequence[int], who: Who | None) -> None:
    person = who and people.person_meant(action.connection, who)
    said = action.labels_on(faces)[1]
    action.revoke(label for label in said if label.kind == "not" and person in (None, label.person))


def lift_rejections(action: Action, name: str) -> None:
    person = action.concerns(people.person_named(action.connection, name))
    action.revoke(labels.labels_about(action.connection, person, "not"))


def keep(action: Action, face: int) -> None:
    """If facehull chose the face, the others that it took from that file are kept too."""
    connection = action.connection
    said = [label for label in action.labels_on([face])[1] if label.kind == "is"]
    person = said[0].person if said else guesses.answers_for(connection, [face]).get(face)
    if not (person and (said or people.state_of(connection, person).name)):
        raise UnknownPersonError(f"face {face} has no name; `facehull name NAME --face {face}` names it")
    same_file = listings.labelled_as(connection, person, Query(files=guesses.files_of(connection, [face])))
    faces = [seen.id or 0 for seen in same_file] if said and said[0].trust == Trust.ADDED else [face]
    action.say_is(faces, action.concerns(person), Trust.KEPT)


def hide(action: Action, faces: Sequence[int], groups: Sequence[int]) -> None:
    """A hidden group goes on taking in its person's new faces, so that they stay out of sight too."""
    action.say_not(faces, None)
    for group in (people.person_numbered(action.connection, group) for group in groups):
        if name := people.state_of(action.connection, group).name:
            raise UsageError(f"group {group} is {name}; take the name off with `facehull unname` first")
        action.change(group, hidden=True)


def unhide(action: Action, faces: Sequence[int], groups: Sequence[int]) -> None:
    """A face of a hidden group brings back that group."""
    chosen, said = action.labels_on(faces)
    action.revoke(label for label in said if label.person is None)
    for group in (*groups, *guesses.answers_for(action.connection, chosen).values()):
        action.change(people.person_numbered(action.connection, group), hidden=False)


def split(action: Action, faces: Sequence[int]) -> None:
    """The faces leave their groups for good, and make a new one. One photo alone makes none."""
    connection = action.connection
    chosen = listings.appearances(connection, Query(faces=existing(connection, faces), on_disk=False))
    for face, group in guesses.answers_for(connection, faces).items():
        action.say_not([face], group)
    if any(seen.face.start is not None for seen in chosen) or len({seen.sighting for seen in chosen}) > 1:
        action.say_is(faces, people.new_person(connection), Trust.IN_A_GROUP)
    elif not action.faces:
        raise UsageError(f"face {faces[0]} is in no group; give two or more faces to make one of them")


def judge_for(session: Session, *merging: Who) -> Judge | None:
    """It takes a while to load, and a merge needs it only for rejected faces."""
    with session.database.reading() as connection:
        rejected = any(labels.labels_about(connection, people.person_meant(connection, who), "not") for who in merging)
    return current_judge(session, as_stored=True) if rejected else None


def join(action: Action, group: int, into: int, judge: Judge | None) -> None:
    """If only one of the two has a name, that one stays."""
    first, second = (people.person_numbered(action.connection, each) for each in (group, into))
    if first == second:
        raise UsageError(f"{group} and {into} are one group already")
    names = [people.state_of(action.connection, each).name for each in (first, second)]
    if bool(names[0]) == bool(names[1]):
        _merge(action, first, second, judge)
    else:
        _name_group(action, second if names[0] else first, names[0] or names[1] or "")


def merge(action: Action, name: str, into: str, judge: Judge | None) -> None:
    first, second = (people.person_named(action.connection, each) for each in (name, into))
    if first == second:
        raise UsageError("both names are the same person already")
    _merge(action, first, second, judge)


def unmerge(action: Action, name: str, into: str, new_name: str | None) -> None:
    connection, kept = action.connection, people.person_named(action.connection, into)
    merged = [each for each in people.merged_names(connection, kept) if name_key(each[1]) == name_key(name)]
    if not merged:
        raise UnknownPersonError(f"{clean_name(name)!r} has not been merged into {clean_name(into)!r}")
    person, called = merged[-1][0], clean_name(merged[-1][1] if new_name is None else new_name)
    if people.find_person(connection, called):
        raise UsageError(f"someone else is called {called!r} now; choose another name for this one with --as NAME")
    action.change(action.concerns(person, kept), name=called, merged_into=None)


def unname(action: Action, name: str) -> None:
    """The person stays, as a group with all their faces."""
    person = action.concerns(people.person_named(action.connection, name))
    for group in guesses.clusters_covered_by(action.connection, person):
        action.change(group, merged_into=person)
    action.change(person, name=None, name_removed=True)


def rename(action: Action, old: str, new: str) -> None:
    person = action.concerns(people.person_named(action.connection, old))
    if people.find_person(action.connection, new) not in (None, person):
        raise UsageError(f"{clean_name(new)!r} is already enrolled; if the two are one person, use `facehull merge`")
    action.change(person, name=clean_name(new))
    new_revision(action.connection)


def confirm_typical(action: Action, members: Sequence[int], person: int, trust: Trust) -> int:
    """Of a group's faces, which come the most typical first. Gives how many were labelled."""
    typical = members[: math.ceil(TYPICAL_SHARE * len(members))]
    chosen = [typical[row] for row in evenly_spaced(len(typical), FACES_CONFIRMED)]
    action.say_is(chosen, person, trust)
    return len(chosen)


def _merge(action: Action, person: int, into: int, judge: Judge | None = None) -> None:
    """That a face of Bob's is not Ada says nothing once Ada is Bob. Of anyone else's face it goes on holding."""
    for one, other in ((person, into), (into, person)):
        rejections = labels.labels_about(action.connection, one, "not")
        rejected = [label.face for label in rejections]
        theirs = {face for face, owner in guesses.answers_for(action.connection, rejected).items() if owner == other}
        if judge:
            described = read_each(action.connection, rejected, judge.matcher.population, action.session.blocks())
            theirs.update(compress(described, (who == other for who in judge.who([*described.values()]))))
        action.revoke(label for label in rejections if label.face in theirs)
    action.change(action.concerns(person, into), merged_into=into)
    action.change(into, hidden=False)


def _name_group(action: Action, number: int, name: str) -> None:
    connection = action.connection
    group = people.person_numbered(action.connection, number)
    present, namesake = people.state_of(connection, group).name, people.find_person(connection, name)
    if present and namesake != group:
        parting = f"to part them again, run `facehull reject {shlex.quote(present)} --group {number}`"
        remedy = "use `facehull rename` or `facehull merge` for a named person" if number == group else parting
        raise UsageError(f"group {number} is {present}; {remedy}")
    if present:
        return
    # If all its faces have been taken for someone since it was listed, it is still the group that the user saw.
    members = listings.typical_faces(connection, Query((group,))) or guesses.members_of_cluster(connection, group)
    if not (members or labels.labels_about(connection, group, "is")):
        raise UnknownPersonError(f"group {group} has no faces left; `facehull group` lists the groups")
    for each in people.family_of(connection, group):
        action.change(each, listed=guesses.last_face(connection))
    if namesake is None:
        action.change(action.concerns(group), name=clean_name(name), hidden=False, name_removed=False)
    else:
        _merge(action, group, namesake)
    confirm_typical(action, members, group, Trust.IN_A_GROUP)
