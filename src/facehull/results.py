"""What the library returns."""

from dataclasses import dataclass, field
from typing import Literal

Box = tuple[int, int, int, int]
"""x1, y1, x2, y2 in pixels of the upright, full-size picture."""


@dataclass(frozen=True)
class Face:
    """A face in a photo, or a track in a video; a track's `box` is where it was seen at `time`."""

    box: Box
    score: float
    """The detector's confidence that this is a face."""
    landmarks: tuple[tuple[float, float], ...] | None = None
    start: float | None = None
    end: float | None = None
    time: float | None = None
    path: tuple[tuple[float, Box], ...] = field(default=(), repr=False)
    """The times at which the track was seen, with its boxes."""

    def at_once_with(self, other: "Face") -> bool:
        """Whether the two faces, of one file, are in a picture together."""
        if self.start is None or self.end is None or other.start is None or other.end is None:
            return True
        return min(self.end, other.end) - max(self.start, other.start) > 1e-3


@dataclass(frozen=True)
class Support:
    """An enrolled picture that a match relied on."""

    name: str
    weight: float
    face_id: int
    source: str


@dataclass(frozen=True)
class Explanation:
    closest: str | None
    """The best-scoring person, named or not."""
    threshold: float
    support: tuple[Support, ...]
    runner_up: str | None
    runner_up_score: float | None
    remark: str | None = None
    """Why a score above the threshold gave no name."""


@dataclass(frozen=True)
class Match:
    name: str | None
    score: float
    confidence: float
    """The share of strangers who would score lower than this against this gallery."""
    face: Face
    source: str = ""
    explanation: Explanation | None = None


@dataclass(frozen=True)
class Identified:
    """The answer for one file. A clip that ends early has both matches and an error."""

    source: str
    matches: tuple[Match, ...] = ()
    error: str | None = None
    is_video: bool = False
    size: tuple[int, int] | None = None
    apart: bool = False
    """In a set: this file shows someone else than the others do, and was decided on its own."""


@dataclass(frozen=True)
class Problem:
    source: str
    cause: str


@dataclass(frozen=True)
class Verdict:
    same: bool
    score: float
    threshold: float
    confidence: float
    """The share of pairs of different people who would score lower than this."""
    unreadable: tuple[Problem, ...] = ()
    """Files that had to be left out."""

    def __bool__(self) -> bool:
        return self.same


@dataclass(frozen=True)
class Person:
    name: str
    faces: int
    files: int


@dataclass(frozen=True)
class EnrolledFace:
    id: int
    name: str
    source: str
    time: float | None
    set_aside: str | None
    """Why the face takes no part in matching, if it does not."""


@dataclass(frozen=True)
class AddedFile:
    source: str
    name: str | None
    status: Literal["enrolled", "already there", "set aside", "skipped", "unreadable"]
    """A face that is set aside (someone else, or a hopeless blur) stays in the gallery, but is not used."""
    faces: tuple[int, ...] = ()
    """The numbers of the faces that were stored."""
    note: str | None = None
    error: str | None = None
    """Why the file could not be read, or not to its end."""


@dataclass(frozen=True)
class Added:
    """What `add` did."""

    enrolled: dict[str, int]
    """The number of faces newly in use for each person."""
    files: tuple[AddedFile, ...]
    passed_over: int = 0
    """Files in the folders that are neither photos nor clips."""
    mixed: tuple[str, ...] = ()
    """Names whose photos seem to show several people, with no majority."""

    @property
    def already_there(self) -> int:
        return sum(file.status == "already there" for file in self.files)

    @property
    def set_aside(self) -> tuple[Problem, ...]:
        return tuple(Problem(file.source, file.note or "") for file in self.files if file.status == "set aside")

    @property
    def skipped(self) -> tuple[Problem, ...]:
        return tuple(Problem(file.source, file.note or "") for file in self.files if file.status == "skipped")

    @property
    def unreadable(self) -> tuple[Problem, ...]:
        return tuple(Problem(file.source, file.error) for file in self.files if file.error)


@dataclass(frozen=True)
class Findings:
    """What `check` suspects."""

    faces: tuple[tuple[EnrolledFace, str], ...]
    twins: tuple[tuple[str, str, float], ...]
    """Two names that are probably one person, and how alike they are."""


@dataclass(frozen=True)
class Appearance:
    source: str
    face: Face
    group: int | None
    """None for a face that resembles no other."""
    name: str | None = None
    id: int | None = None
    """The face's number in the gallery's memory of scans."""


@dataclass(frozen=True)
class Group:
    number: int
    name: str | None
    appearances: tuple[Appearance, ...]


@dataclass(frozen=True)
class GroupedFile:
    source: str
    appearances: tuple[Appearance, ...]
    error: str | None = None
    is_video: bool = False
    size: tuple[int, int] | None = None


@dataclass(frozen=True)
class Grouping:
    groups: tuple[Group, ...]
    """Largest first, numbered from 1."""
    files: tuple[GroupedFile, ...]
    passed_over: int = 0
