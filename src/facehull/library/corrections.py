"""What the user can say of faces, groups and people by their numbers and names. Each can be undone."""

import math
from collections.abc import Callable, Sequence
from functools import wraps
from typing import Concatenate, ParamSpec

from facehull.core.samples import evenly_spaced
from facehull.errors import UnknownPersonError, UsageError
from facehull.library.actions import Action, acting
from facehull.library.directions import read_each
from facehull.library.session import Session
from facehull.matching.matcher import Matcher
from facehull.names import clean_name, name_key
from facehull.results import Correction
from facehull.store import faces as stored_faces
from facehull.store import guesses, labels, people, views
from facehull.store.settings import new_revision

FACES_CONFIRMED, TYPICAL_SHARE = 30, 0.8
"""Naming a group confirms this many faces, from its most typical share: a wrong face is likeliest among the rest."""
Arguments = ParamSpec("Arguments")


def _decision(
    verb: str,
) -> Callable[[Callable[Concatenate[Action, Arguments], None]], Callable[Concatenate[Session, Arguments], Correction]]:
    """Makes one logged action of a function that says things."""

    def decorate(
        say: Callable[Concatenate[Action, Arguments], None],
    ) -> Callable[Concatenate[Session, Arguments], Correction]:
        @wraps(say)
        def act(session: Session, /, *arguments: Arguments.args, **keywords: Arguments.kwargs) -> Correction:
            with acting(session, verb) as action:
                say(action, *arguments, **keywords)
                action.follow(session)
                return action.report()

        return act

    return decorate


@_decision("name")
def give_name(action: Action, name: str, faces: Sequence[int], groups: Sequence[int]) -> None:
    _check_some(faces, groups)
    for group in groups:
        _name_group(action, people.person_numbered(action.connection, group), name)
    person = action.person_called(name)
    action.concerns(person)
    action.say_is(stored_faces.existing(action.connection, faces), person)


@_decision("name")
def introduce(action: Action, name: str) -> None:
    """A person whose faces are yet to come."""
    action.concerns(action.person_called(name))


@_decision("move")
def move(action: Action, faces: Sequence[int], into: int) -> None:
    _check_some(faces, ())
    person = people.person_numbered(action.connection, into)
    action.concerns(person)
    action.say_is(stored_faces.existing(action.connection, faces), person)


@_decision("reject")
def reject(action: Action, who: str | int, faces: Sequence[int], groups: Sequence[int]) -> None:
    """Of a named person in `groups`, the faces that the user has labelled are enough to tell the two apart."""
    _check_some(faces, groups)
    connection, person = action.connection, people.person_meant(action.connection, who)
    action.concerns(person)
    action.say_not(stored_faces.existing(connection, faces), person)
    for group in (people.person_numbered(connection, group) for group in groups):
        if group == person:
            raise UsageError(f"that group is {who}; to take the name off it, use `facehull unname`")
        theirs = guesses.faces_answered_as(connection, group)
        if people.state_of(connection, group).name:
            theirs = [label.face for label in labels.labels_about(connection, group, "is")]
        action.say_not(theirs, person)


@_decision("restore")
def restore(action: Action, faces: Sequence[int], who: str | int | None) -> None:
    _check_some(faces, ())
    connection, person = action.connection, who and people.person_meant(action.connection, who)
    said = labels.labels_on(connection, stored_faces.with_copies(connection, stored_faces.existing(connection, faces)))
    action.revoke(label for label in said if label.kind == "not" and person in (None, label.person))


@_decision("take back rejections")
def lift_rejections(action: Action, name: str) -> None:
    person = people.person_named(action.connection, name)
    action.concerns(person)
    action.revoke(labels.labels_about(action.connection, person, "not"))


@_decision("keep")
def keep(action: Action, face: int) -> None:
    person = labels.owner_of(action.connection, stored_faces.existing(action.connection, [face])[0])
    action.concerns(person)
    action.say_is(labels.labelled_in_same_file(action.connection, person, face), person)


@_decision("hide")
def hide(action: Action, faces: Sequence[int], groups: Sequence[int]) -> None:
    """A hidden group goes on taking in its person's new faces, so that they stay out of sight too."""
    _check_some(faces, groups)
    action.hide(stored_faces.existing(action.connection, faces))
    for group in (people.person_numbered(action.connection, group) for group in groups):
        if name := people.state_of(action.connection, group).name:
            raise UsageError(f"group {group} is {name}; take the name off with `facehull unname` first")
        action.change(group, hidden=True)


@_decision("unhide")
def unhide(action: Action, faces: Sequence[int], groups: Sequence[int]) -> None:
    """A face of a hidden group brings back that group."""
    _check_some(faces, groups)
    connection = action.connection
    chosen = stored_faces.with_copies(connection, stored_faces.existing(connection, faces))
    action.revoke(label for label in labels.labels_on(connection, chosen) if label.person is None)
    for group in (*groups, *guesses.answers_for(connection, chosen).values()):
        action.change(people.person_numbered(connection, group), hidden=False)


@_decision("split")
def split(action: Action, faces: Sequence[int]) -> None:
    """The faces leave their groups for good, and make a new one. One photo alone makes none."""
    _check_some(faces, ())
    connection = action.connection
    chosen = stored_faces.existing(connection, faces)
    for face, group in guesses.answers_for(connection, chosen).items():
        action.say_not([face], group)
    is_track = any(answer.face.start is not None for answer in views.answers_on(connection, chosen))
    if is_track or len(set(guesses.sightings_of(connection, chosen).values())) > 1:
        action.say_is(chosen, people.new_person(connection))
    elif not action.faces:
        raise UsageError(f"face {chosen[0]} is in no group; give two or more faces to make one of them")


@_decision("join")
def join(action: Action, group: int, into: int, owner_of: "OwnerOf") -> None:
    """If only one of the two has a name, that one stays."""
    first, second = (people.person_numbered(action.connection, each) for each in (group, into))
    if first == second:
        raise UsageError(f"{group} and {into} are one group already")
    names = [people.state_of(action.connection, each).name for each in (first, second)]
    if bool(names[0]) == bool(names[1]):
        _merge(action, first, second, owner_of)
    else:
        _name_group(action, second if names[0] else first, names[0] or names[1] or "")


@_decision("merge")
def merge(action: Action, name: str, into: str, owner_of: "OwnerOf") -> None:
    first, second = (people.person_named(action.connection, each) for each in (name, into))
    if first == second:
        raise UsageError("both names are the same person already")
    _merge(action, first, second, owner_of)


@_decision("unmerge")
def unmerge(action: Action, name: str, into: str, new_name: str | None) -> None:
    connection, kept = action.connection, people.person_named(action.connection, into)
    merged = [each for each in people.merged_names(connection, kept) if name_key(each[1]) == name_key(name)]
    if not merged:
        raise UnknownPersonError(f"{clean_name(name)!r} has not been merged into {clean_name(into)!r}")
    person, called = merged[-1][0], clean_name(merged[-1][1] if new_name is None else new_name)
    if people.find_person(connection, called):
        raise UsageError(f"someone else is called {called!r} now; choose another name for this one with --as NAME")
    action.concerns(person, kept)
    action.change(person, name=called, merged_into=None)


@_decision("unname")
def unname(action: Action, name: str) -> None:
    """The person stays, as a group with all their faces."""
    person = people.person_named(action.connection, name)
    action.concerns(person)
    for group in guesses.clusters_covered_by(action.connection, person):
        action.change(group, merged_into=person)
    action.change(person, name=None, name_removed=True)


def rename(session: Session, old: str, new: str) -> Correction:
    """No face is touched, so this works even while a plugged-in network is away."""
    with acting(session, "rename") as action:
        person = people.person_named(action.connection, old)
        if people.find_person(action.connection, new) not in (None, person):
            raise UsageError(
                f"{clean_name(new)!r} is already enrolled; if the two are one person, use `facehull merge`"
            )
        action.concerns(person)
        action.change(person, name=clean_name(new))
        new_revision(action.connection)
        return action.report()


class OwnerOf:
    """Whom the matcher takes faces for. It is made before a transaction, since it may have to learn."""

    def __init__(self, session: Session) -> None:
        self._matcher: Matcher | None = session.snapshot().matcher
        self._rate, self._blocks = session.options.stranger_rate, session.blocks()

    def __call__(self, action: Action, faces: list[int]) -> dict[int, int]:
        if self._matcher is None:
            return {}
        bar, owners = self._matcher.threshold(self._rate), dict[int, int]()
        for face, descriptors in read_each(action.connection, faces, self._matcher.population, self._blocks).items():
            decision = self._matcher.decide(descriptors, bar)
            allowed = [option for option in decision.options if option[0] not in decision.refused]
            if allowed and allowed[0][1] >= bar:
                owners[face] = allowed[0][0]
        return owners


def _merge(action: Action, person: int, into: int, owner_of: OwnerOf | None = None) -> None:
    """That a face of Bob's is not Ada says nothing once Ada is Bob. Of anyone else's face it goes on holding."""
    for one, other in ((person, into), (into, person)):
        rejections = labels.labels_about(action.connection, one, "not")
        rejected = [label.face for label in rejections]
        owners = guesses.answers_for(action.connection, rejected), owner_of(action, rejected) if owner_of else {}
        action.revoke(label for label in rejections if any(each.get(label.face) == other for each in owners))
    action.concerns(person, into)
    action.change(person, merged_into=into)
    action.change(into, hidden=False)


def _name_group(action: Action, group: int, name: str) -> None:
    connection = action.connection
    present, namesake = people.state_of(connection, group).name, people.find_person(connection, name)
    if present and namesake != group:
        raise UsageError(f"group {group} is {present}; use `facehull rename` or `facehull merge` for a named person")
    # If all its faces have been taken for someone since it was listed, it is still the group that the user saw.
    members = [answer.face.id or 0 for answer in views.answers_as(connection, group)]
    members = members or guesses.members_of_cluster(connection, group)
    if not (members or labels.labels_about(connection, group, "is")):
        raise UnknownPersonError(f"group {group} has no faces left; `facehull group` lists the groups")
    if present:
        return
    for each in people.family_of(connection, group):
        action.change(each, listed=guesses.last_face(connection))
    if namesake is None:
        action.concerns(group)
        action.change(group, name=clean_name(name), hidden=False, name_removed=False)
    else:
        _merge(action, group, namesake)
    typical = members[: math.ceil(TYPICAL_SHARE * len(members))]
    action.say_is([typical[row] for row in evenly_spaced(len(typical), FACES_CONFIRMED)], namesake or group)


def _check_some(faces: Sequence[int], groups: Sequence[int]) -> None:
    if not (faces or groups):
        raise UsageError("give the number of a face or of a group; `facehull faces` and `facehull group` list them")
