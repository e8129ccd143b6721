"""What the library returns: a face with its identity, a file with its faces, a person, and accounts of work done."""

from dataclasses import dataclass, field
from typing import Literal

from facehull.errors import NoFaceError
from facehull.face import Box, Face


@dataclass(frozen=True)
class Support:
    """An enrolled picture that a match relied on."""

    name: str
    weight: float
    face_id: int
    source: str
    time: float | None = None
    """Which moment of the face, if it is a track."""
    file: int | None = None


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
class Appearance:
    """A face, and whose it is."""

    source: str
    face: Face
    group: int | None = None
    """The lasting number of its person or group; None for a face that is nobody's."""
    name: str | None = None
    label: Literal["is", "not", "hidden"] | None = None
    """What the user has said of it. Without "is", its group and name are guesses."""
    score: float | None = None
    """Its likeness to the closest person, or to whom you searched for; 1 if you have said so yourself."""
    confidence: float | None = None
    """The share of strangers who would score lower than this against this gallery."""
    sure: bool | None = None
    """In a search by a face: whether it keeps the stranger rate."""
    explanation: Explanation | None = None
    set_aside: str | None = None
    """Why a labelled face teaches nothing about its person, if it does not."""
    file: int | None = field(default=None, repr=False)
    sighting: int | None = field(default=None, repr=False)
    """In the library: its file's number, and a number that it shares with itself in copies of the picture."""
    key: int | None = field(default=None, repr=False)
    company: int | None = field(default=None, repr=False)
    rejected: tuple[tuple[int, str | None], ...] = field(default=(), repr=False)
    """In an open file: its number there, one that it shares with tracks like it, and whom the user says it is not."""

    @property
    def id(self) -> int | None:
        return self.face.id

    @property
    def time(self) -> float | None:
        return self.face.time


@dataclass(frozen=True)
class MediaFile:
    """A photo or clip with its faces. A clip that ends early has both faces and an error."""

    source: str
    appearances: tuple[Appearance, ...] = ()
    error: str | None = None
    is_video: bool = False
    size: tuple[int, int] | None = None
    taken: str | None = None
    """As ISO 8601, from its metadata, or else from its last change."""
    copies: tuple[str, ...] = ()
    """In a search: the other places that hold this picture."""
    apart: bool = False
    """In a set: this file shows someone else than the others do, and was decided on its own."""
    stamp: str | None = field(default=None, repr=False, compare=False)
    digest: bytes | None = field(default=None, repr=False, compare=False)
    """Its size and times, and its hash, when it was indexed."""

    @property
    def matches(self) -> tuple[Appearance, ...]:
        return self.appearances


@dataclass(frozen=True)
class Person:
    """With a name, or else a group. Copies of a picture count once."""

    name: str | None
    faces: int
    files: int
    number: int
    appearances: tuple[Appearance, ...] = ()
    """The most typical first: all, or as many as were asked for."""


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


class NothingEnrolledError(NoFaceError):
    """`add` put no face into use. `added` says what became of each file."""

    def __init__(self, added: Added) -> None:
        problems = (*added.set_aside, *added.unreadable, *added.skipped)
        more = f" (and {len(problems) - 1} more)" if len(problems) > 1 else ""
        cause = f"{problems[0].source}: {problems[0].cause}{more}" if problems else "found no photos or clips"
        outcome = "the faces were stored, but set aside" if added.set_aside else "nothing was enrolled"
        super().__init__(f"{outcome}: {cause}")
        self.added = added


@dataclass(frozen=True)
class Findings:
    """What `check` suspects."""

    faces: tuple[tuple[Appearance, str], ...]
    twins: tuple[tuple[str, str, float], ...]
    """Two names that are probably one person, and how alike they are."""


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
    doubt: str | None = None
    """If it is asked because one of the user's decisions looks like a slip: why, and the question in words."""
    offered: tuple[str, ...] = ()
    """For "who": the names that other programs give these photos, and that are not yet anyone's there."""

    @property
    def key(self) -> str:
        """The same for as long as it is about the same faces."""
        return f"face {self.faces[0]}" if self.faces else f"group {self.groups[0]}"


@dataclass(frozen=True)
class Grouping:
    groups: tuple[Person, ...]
    """Largest first."""
    files: tuple[MediaFile, ...]
    passed_over: int = 0


@dataclass(frozen=True)
class Overview:
    """One page of the groups, and how much there is in all."""

    groups: tuple[Person, ...]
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
    imported: dict[str, int] = field(default_factory=dict)
    """For "XMP", "Google Takeout" and "Picasa", the number of files whose names were read."""
    placed: dict[str, int] = field(default_factory=dict)
    """For each name that came without a box, the number of faces that were labelled with it."""
    unclear: tuple[Question, ...] = ()
    """About the groups that may have one of those names."""
    dated: int = 0
    """Files that got their time from a sidecar, from Takeout or from their name."""
    excluded: int = 0
    """Files that were taken out of the library, since they are excluded now."""
    exclusions: tuple[str, ...] = ()
    """The patterns and forgotten paths that are in force."""
    unmatched: tuple[str, ...] = ()
    """Those of the patterns that match nothing."""
    lost_boxes: tuple[Problem, ...] = ()
    """Boxes that the user drew, and that an edit has left no place for."""


@dataclass(frozen=True)
class Correction:
    """A decision of the user's, just made or just taken back."""

    action: str
    faces: tuple[int, ...]
    """The faces whose labels it changed."""
    people: dict[int, str | None]
    """The people and groups that it concerned: their numbers, and their names while it held."""
    questions: tuple[Question, ...] = ()
    """What to ask at once, if it looks like a slip."""


@dataclass(frozen=True)
class Info:
    engine: str
    descriptor: str
    method: str
    version: int
    """Rises with every change to the gallery."""
    erasure: int
    """Changes whenever something is erased, so that a program knows to drop the answers that it holds."""
    stranger_rate: float
    """The one by which the library's faces are named."""
    decision: tuple[int, str] | None
    """The number and the kind of the one that `undo` would take back."""
    has_folders: bool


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
class Doubt:
    """A place that was left in sight, and looks a little like a face."""

    box: Box
    suspicion: float
    """At 1 it would have been painted."""
    time: float | None = None


@dataclass(frozen=True)
class Redacted:
    source: str
    copy: str | None = None
    hidden: int = 0
    """Faces; in a clip, stretches of one."""
    visible: tuple[Appearance, ...] = ()
    error: str | None = None
    """A clip that ends early has a copy too."""
    doubts: tuple[Doubt, ...] = ()
    """The most doubtful first."""
    stale: tuple[str, ...] = ()
    """In a run's last result: copies in the folder that it did not replace, and that may show whom it hides."""


@dataclass(frozen=True)
class Delivered:
    new: tuple[str, ...]
    already_there: int
    problems: tuple[Problem, ...]


@dataclass(frozen=True)
class SidecarsWritten:
    written: tuple[str, ...]
    problems: tuple[Problem, ...]
