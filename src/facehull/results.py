"""What the library returns."""

from dataclasses import dataclass, field
from typing import Literal

from facehull.face import Face


@dataclass(frozen=True)
class Support:
    """An enrolled picture that a match relied on."""

    name: str
    weight: float
    face_id: int
    source: str
    time: float | None = None
    """Which moment of the face, if it is a track."""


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
    number: int


@dataclass(frozen=True)
class EnrolledFace:
    """A face that the user has said is this person."""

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
    """A face of the library, and whose it is."""

    source: str
    face: Face
    group: int | None
    """The lasting number of its person or group; None for a face that is nobody's."""
    name: str | None = None
    label: Literal["is", "not", "hidden"] | None = None
    """What the user has said of it. Without "is", its group and name are guesses."""
    score: float | None = None
    """In a search: its likeness to whom you asked for, and 1 if you have said so yourself."""
    confidence: float | None = None
    sure: bool | None = None
    """In a search by a face: whether it keeps the stranger rate."""

    @property
    def id(self) -> int | None:
        return self.face.id


@dataclass(frozen=True)
class Group:
    """A person, with or without a name. Copies of a picture count once."""

    number: int
    name: str | None
    appearances: tuple[Appearance, ...]
    """The most typical first: all, or as many as were asked for."""
    faces: int
    files: int


@dataclass(frozen=True)
class GroupedFile:
    source: str
    appearances: tuple[Appearance, ...]
    error: str | None = None
    is_video: bool = False
    size: tuple[int, int] | None = None
    taken: str | None = None
    """As ISO 8601, from its metadata, or else from its last change."""
    copies: tuple[str, ...] = ()
    """In a search: the other places that hold this picture."""
    stamp: str | None = field(default=None, repr=False, compare=False)
    """Its size and times when it was indexed."""


@dataclass(frozen=True)
class Suggestion:
    """A face that is probably a certain person's. If it is in a group, it stands for that."""

    appearance: Appearance
    faces: int
    score: float


@dataclass(frozen=True)
class Question:
    """Who are these? Are they that `person`? Or is the named person in `groups` the same as that one?"""

    kind: Literal["who", "is", "same"]
    faces: tuple[int, ...]
    groups: tuple[int, ...]
    person: int | None
    size: int
    """The number of faces that the answer decides."""
    name: str | None = None
    """The `person`'s."""
    other_name: str | None = None
    """Of whoever may be the "same"."""

    @property
    def key(self) -> str:
        """The same for as long as it is about the same faces."""
        return f"face {self.faces[0]}" if self.faces else f"group {self.groups[0]}"


@dataclass(frozen=True)
class SceneFace:
    key: int
    """Tells it from the other faces of its file."""
    face: Face
    group: int | None = None
    name: str | None = None
    label: Literal["is", "not", "hidden"] | None = None
    rejected: tuple[tuple[int, str | None], ...] = ()
    """The numbers and names of those whom the user has said that it is not."""
    company: int | None = None
    """In a file that is not stored: the same for the tracks that look like one person."""


@dataclass(frozen=True)
class Scene:
    """A photo or clip with all its faces."""

    source: str
    is_video: bool
    size: tuple[int, int] | None
    taken: str | None
    error: str | None
    faces: tuple[SceneFace, ...]


@dataclass(frozen=True)
class Reasons:
    """Whom one face of a scene is most like."""

    closest: str | None
    score: float
    threshold: float
    runner_up: str | None
    runner_up_score: float | None
    support: tuple[tuple[int, int], ...]
    """The files and numbers of that person's faces on which this rests."""


@dataclass(frozen=True)
class Grouping:
    groups: tuple[Group, ...]
    """Largest first."""
    files: tuple[GroupedFile, ...]
    passed_over: int = 0


@dataclass(frozen=True)
class Overview:
    """One page of the groups, and how much there is in all."""

    groups: tuple[Group, ...]
    total: int
    loose: int
    """Faces in no group."""
    files: int


@dataclass(frozen=True)
class Offline:
    """A folder that is missing or suddenly empty. Nothing of it was dropped."""

    folder: str
    files: int


@dataclass(frozen=True)
class Indexed:
    """What `index` did, in numbers of files."""

    new: int = 0
    changed: int = 0
    moved: int = 0
    copied: int = 0
    gone: int = 0
    unchanged: int = 0
    searched: int = 0
    """The files that were searched for faces."""
    passed_over: int = 0
    offline: tuple[Offline, ...] = ()
    unreadable: tuple[Problem, ...] = ()
    found: dict[str, int] = field(default_factory=dict)
    """The number of new faces of each named person."""
    groups: dict[int, int] = field(default_factory=dict)
    """The same for each group without a name."""
    loose: int = 0
    """New faces in no group."""
    tagged: int = 0
    """Faces that were named by other programs' tags."""
    unread_tags: tuple[Problem, ...] = ()


@dataclass(frozen=True)
class Correction:
    """A decision of the user's, just made or just taken back."""

    action: str
    faces: tuple[int, ...]
    """The faces whose labels it changed."""
    people: dict[int, str | None]
    """The people and groups that it concerned: their numbers, and their names while it held."""


@dataclass(frozen=True)
class Info:
    engine: str
    descriptor: str
    method: str
    version: int
    """Rises with every change to the gallery."""
    erasure: int
    """Changes whenever something is erased, so that a program knows to drop the answers that it holds."""


@dataclass(frozen=True)
class Presence:
    name: str | None
    group: int | None
    """None for all the faces that are in no group."""
    seconds: float
    spans: tuple[tuple[float, float], ...]

    @property
    def title(self) -> str:
        return self.name or (f"group {self.group}" if self.group else "unknown")


@dataclass(frozen=True)
class Timeline:
    source: str
    people: tuple[Presence, ...]
    """The longest on screen first."""
    error: str | None = None
    written: tuple[str, ...] = ()


@dataclass(frozen=True)
class Redacted:
    source: str
    copy: str | None = None
    hidden: int = 0
    """Faces; in a clip, stretches of one."""
    visible: tuple[Match, ...] = ()
    error: str | None = None
    """A clip that ends early has a copy too."""


@dataclass(frozen=True)
class Delivered:
    new: tuple[str, ...]
    already_there: int
    problems: tuple[Problem, ...]


@dataclass(frozen=True)
class SidecarsWritten:
    written: tuple[str, ...]
    problems: tuple[Problem, ...]
