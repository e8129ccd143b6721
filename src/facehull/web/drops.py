"""Files that were dropped on a page. They are held with their faces, outside the gallery, until they are cleared."""

from dataclasses import dataclass, field

from facehull.errors import UnknownPersonError
from facehull.library.browsing import Browser
from facehull.library.enrolment import NothingEnrolledError
from facehull.library.scenes import GivenFile
from facehull.media.sources import Item, is_system_name
from facehull.options import Progress
from facehull.results import Added


@dataclass
class Drop:
    name: str | None
    """Whom the files are added to, if anyone."""
    files: list[GivenFile] = field(default_factory=list)
    passed_over: int = 0
    added: Added | None = None

    def file(self, place: int) -> GivenFile:
        if place >= len(self.files):
            raise UnknownPersonError("there is no such file")
        return self.files[place]

    def examine(self, browser: Browser, items: list[Item], progress: Progress) -> None:
        wanted = [item for item in items if not any(map(is_system_name, item.below))]
        self.passed_over = len(items) - len(wanted)
        for file in browser.examine(wanted, progress, every_pose=self.name is not None):
            self.passed_over += file.scan.passed_over
            self.files += [] if file.scan.passed_over else [file]
        if self.name is not None:
            progress("Saving", 1, 1)  # The last moment to cancel.
            try:
                self.added = browser.add(self.name, self.files)
            except NothingEnrolledError as error:
                self.added = error.added
