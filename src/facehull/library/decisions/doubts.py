"""Questions about decisions that look like slips. They are quick to find, so that they can be asked at once."""

from collections.abc import Iterable, Iterator

from facehull.results import Question
from facehull.store import guesses, labels, log, people
from facehull.store.schema import Connection


def all_doubts(connection: Connection, person: int | None = None) -> list[Question]:
    """About everyone, or about one person."""
    doubted = (label for label in labels.labels_set_aside(connection, labels.UNLIKE) if person in (None, label.person))
    merged = people.merged_into_names(connection, people.family_of(connection, person) if person else None)
    return _distinct(*_of_labels(connection, doubted), *of_merges(connection, merged))


def doubts_after(connection: Connection, action: int) -> list[Question]:
    """Those about the faces of one decision, about other labels in their groups, and about groups that it joined."""
    faces, concerned = log.effects_of(connection, action)
    doubted = labels.labels_set_aside(connection, labels.UNLIKE)
    groups = guesses.answers_for(connection, (label.face for label in doubted), "cluster")
    decided = set(faces)
    touched = guesses.clusters_of(connection, faces) if groups else []
    near = (label for label in doubted if label.face in decided or groups.get(label.face) in touched)
    merged = people.merged_into_names(connection, concerned)
    return _distinct(*_of_labels(connection, near), *of_merges(connection, merged))


def of_merges(connection: Connection, merged: Iterable[tuple[int, int, str]]) -> Iterator[Question]:
    """One person is not twice in a picture."""
    for group, person, name in merged:
        if faces := guesses.seen_beside_the_rest(connection, group):
            size = max(len(guesses.faces_of_member(connection, group)), 1)
            where = f"{len(faces)} pictures" if faces[1:] else "one picture"
            doubt = f"Face {faces[0]} of group {group} is beside another face of {name}, in {where}."
            yield Question("is", (faces[0],), (group,), person, size, name, doubt=f"{doubt} Is it really {name}?")


def _of_labels(connection: Connection, doubted: Iterable[labels.Label]) -> Iterator[Question]:
    """If the face's group is nobody yet, the answer is worth asking for all of it."""
    asked = set()
    for label in doubted:
        face, person = label.face, label.person or 0
        sighting = guesses.sightings_of(connection, [face])[face]
        name = people.state_of(connection, person).name
        if name is None or sighting in asked:
            continue
        asked.add(sighting)
        group = guesses.answers_for(connection, [face], "cluster").get(face)
        rival = group and guesses.named_in_cluster(connection, group, person)
        size = guesses.count_faces(connection, group, "person") if group and not rival else 0
        unlike = f"Face {face} looks unlike the other faces of {name}"
        if group and size and _is_open(connection, group, person):
            these = f"Are these {size}" if size > 1 else "Is that one"
            doubt = f"{unlike}, and like group {group}. {these} also {name}?"
            yield Question("is", (), (group,), person, size, name, doubt=doubt)
        else:
            doubt = f"{unlike}{f', and like those of {rival}' if rival else ''}. Is it really {name}?"
            yield Question("is", (face,), (), person, 1, name, doubt=doubt)


def _is_open(connection: Connection, group: int, person: int) -> bool:
    state = people.state_of(connection, group)
    return not (state.name or state.hidden or labels.are_apart(connection, group, person))


def _distinct(*questions: Question) -> list[Question]:
    return list({(question.key, question.person): question for question in reversed(questions)}.values())[::-1]
