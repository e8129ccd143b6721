"""The methods of `Gallery` that decide who is who, and that erase."""

import os
from collections.abc import Iterable, Sequence
from functools import partial

from facehull.errors import UsageError
from facehull.library import actions, corrections, erasing, pointing
from facehull.library.guessing import settle_for_view
from facehull.library.session import Session
from facehull.media.sources import Source
from facehull.options import PathLike
from facehull.results import (
    Correction,
    Question,
)
from facehull.store import people

Numbers = int | Iterable[int]


class Deciding:
    _session: Session

    # Decisions, all of which `undo` takes back

    def name(self, name: str, *, faces: Numbers = (), groups: Numbers = ()) -> Correction:
        """Say that these faces and groups are that person, who is made if the name is new."""
        return corrections.give_name(self._session, name, _numbers(faces), _numbers(groups))

    def move(self, faces: Numbers, into: int) -> Correction:
        """Say that these faces belong in that group, which needs no name."""
        return corrections.move(self._session, _numbers(faces), into)

    def answer(self, question: Question, yes: bool) -> Correction:
        """Of an "is" or a "same" question. `name` and `hide` answer the third kind."""
        if question.person is None or question.name is None:
            raise UsageError("this question asks who it is; answer it with a name")
        if not yes:
            return self.reject(question.person, faces=question.faces, groups=question.groups)
        if question.kind == "same":
            return self.join(question.groups[0], question.person)
        return self.name(question.name, faces=question.faces, groups=question.groups)

    def name_box(self, name: str, source: Source, box: Sequence[float], *, at: float | None = None) -> Correction:
        """Name a face that the detector missed, by its x1, y1, x2, y2; in a clip, `at` that second."""
        return pointing.name_in_box(self._session, name, source, box, at)

    def reject(
        self,
        name: str | int,
        source: Source | None = None,
        *,
        at: float | None = None,
        faces: Numbers = (),
        groups: Numbers = (),
    ) -> Correction:
        """Say "this is not `name`" of these faces and groups, or of the face in `source` that is most like them.

        In a clip, `at` is a second of the mistaken track. A group's number may stand for the name.
        """
        faces, groups = _numbers(faces), _numbers(groups)
        if source is None:
            return corrections.reject(self._session, name, faces, groups)
        if faces or groups:
            raise UsageError("give either a file, or the numbers of faces and groups")
        return pointing.reject_in_file(self._session, name, source, at)

    def restore(self, faces: Numbers, name: str | int | None = None) -> Correction:
        """Take back that these faces are not that person, or all their rejections."""
        return corrections.restore(self._session, _numbers(faces), name)

    def undo_rejections(self, name: str) -> int:
        """Take back every `reject` of this person. Gives the number of faces that had been recorded."""
        return len(corrections.lift_rejections(self._session, name).faces)

    def keep(self, face_id: int) -> Correction:
        """Confirm that an enrolled face is the person's, so that it is used and never suspected again."""
        return corrections.keep(self._session, face_id)

    def hide(self, *, faces: Numbers = (), groups: Numbers = ()) -> Correction:
        """Say that these are of no interest."""
        return corrections.hide(self._session, _numbers(faces), _numbers(groups))

    def unhide(self, *, faces: Numbers = (), groups: Numbers = ()) -> Correction:
        return corrections.unhide(self._session, _numbers(faces), _numbers(groups))

    def split(self, faces: Numbers) -> Correction:
        """Take these faces out of their groups for good. Two or more make a new group: the result's last person."""
        return corrections.split(self._session, _numbers(faces))

    def join(self, group: int, into: int) -> Correction:
        """Say that two groups are one person. Both numbers go on working."""
        return corrections.join(self._session, group, into, corrections.OwnerOf(self._session))

    def merge(self, name: str, into: str) -> Correction:
        """Make `name`'s faces `into`'s. `unmerge` undoes it at any later time."""
        return corrections.merge(self._session, name, into, corrections.OwnerOf(self._session))

    def unmerge(self, name: str, into: str, *, new_name: str | None = None) -> Correction:
        """A `new_name` is needed if someone else has taken `name` since."""
        return corrections.unmerge(self._session, name, into, new_name)

    def rename(self, old: str, new: str) -> Correction:
        return corrections.rename(self._session, old, new)

    def unname(self, name: str) -> Correction:
        """Take the name off a person, who stays as a group."""
        settle_for_view(self._session, self._session.workers())
        return corrections.unname(self._session, name)

    def undo(self, number: int | None = None) -> Correction:
        """Take back the last decision that still holds, if it has that `number`. Gives what it was."""
        return actions.undo(self._session, number)

    # Erasing, which cannot be undone

    def remove(self, name: str, *, dry_run: bool = False) -> int:
        """Erase a person: their name, every face that is or may be theirs, and all that was derived from them.

        Gives the number of faces, which a `dry_run` only counts.
        """
        return erasing.erase(self._session, person=partial(people.person_named, name=name), dry_run=dry_run)

    def remove_group(self, group: int, *, dry_run: bool = False) -> int:
        """`remove`, by number."""
        return erasing.erase(self._session, person=partial(people.person_numbered, number=group), dry_run=dry_run)

    def remove_faces(self, face_ids: Numbers, *, dry_run: bool = False) -> int:
        """Erase faces, with their copies. A named person who is left with no labelled face is removed."""
        return erasing.erase(self._session, numbers=_numbers(face_ids), dry_run=dry_run)

    def forget_scans(self, paths: PathLike | Iterable[PathLike] | None = None) -> int:
        """Take these files and folders, or all, out of the library, and give their number. Named faces stay."""
        chosen = [paths] if isinstance(paths, str | os.PathLike) else None if paths is None else list(paths)
        return erasing.forget_files(self._session, chosen)


def _numbers(given: Numbers) -> list[int]:
    return list(given) if isinstance(given, Iterable) else [given]
