"""Files that were dropped on a page. They are held with their faces, outside the gallery, until they are cleared."""

from collections import Counter
from dataclasses import dataclass, field

from facehull.errors import UnknownPersonError
from facehull.library.browsing import Browser
from facehull.library.enrolment import NothingEnrolledError
from facehull.library.scenes import GivenFile
from facehull.media.leftovers import is_wanted
from facehull.media.sources import Item
from facehull.options import Progress
from facehull.results import Added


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

    def examine(self, browser: Browser, items: list[Item], progress: Progress) -> None:
        wanted = [item for item in items if is_wanted(item.label.split("/"))]
        self.passed_over = len(items) - len(wanted)
        for file in browser.examine(wanted, progress, every_pose=self.name is not None):
            self.passed_over += file.scan.passed_over
            self.files += [] if file.scan.passed_over else [file]
        if self.name is not None:
            progress("Saving", 1, 1)  # The last moment to cancel.
            self._add(browser, self.name)

    def _add(self, browser: Browser, name: str) -> None:
        before = [face.group if face.name else None for file in self.files for face in file.scene().faces]
        try:
            self.added = browser.add(name, self.files)
        except NothingEnrolledError as error:
            self.added = error.added
        person, after = browser.namesake(name), (face for file in self.files for face in file.scene().faces)
        earlier = Counter(
            was for was, now in zip(before, after, strict=True) if (now.label, now.group) == ("is", person)
        )
        self.looks_like = next((was for was, _ in earlier.most_common(1) if was != person), None)
