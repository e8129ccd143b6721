"""Files that were dropped on a page. They are held with their faces, outside the gallery, until they are cleared."""

from collections import Counter
from dataclasses import dataclass, field

from facehull.errors import UnknownPersonError
from facehull.library.gallery import Gallery, GivenFile
from facehull.media.leftovers import is_wanted
from facehull.media.sources import Item
from facehull.options import Progress
from facehull.results import Added, NothingEnrolledError


@dataclass
class Drop:
    name: str | None
    """Whom the files are added to, if anyone."""
    files: list[GivenFile] = field(default_factory=list)
    passed_over: int = 0
    added: Added | None = None
    looks_like: int | None = None
    """Someone else, for whom most of the added faces were taken until now."""

    def file(self, place: int) -> GivenFile:
        if place >= len(self.files):
            raise UnknownPersonError("there is no such file")
        return self.files[place]

    def examine(self, gallery: Gallery, items: list[Item], progress: Progress) -> None:
        wanted = [item for item in items if is_wanted(item.label.split("/"))]
        self.passed_over = len(items) - len(wanted)
        for file in gallery.examine(wanted, progress, every_pose=self.name is not None):
            self.passed_over += file.scan.passed_over
            self.files += [] if file.scan.passed_over else [file]
        if self.name is not None:
            progress("Saving", 1, 1)  # The last moment to cancel.
            self._add(gallery, self.name)

    def _add(self, gallery: Gallery, name: str) -> None:
        before = [face.group if face.name else None for file in self.files for face in file.describe().appearances]
        try:
            self.added = gallery.add_examined(name, self.files)
        except NothingEnrolledError as error:
            self.added = error.added
        number = gallery.number_of(name)
        after = (face for file in self.files for face in file.describe().appearances)
        taken_for = (was for was, now in zip(before, after, strict=True) if (now.label, now.group) == ("is", number))
        self.looks_like = next((was for was, _ in Counter(taken_for).most_common(1) if was != number), None)
