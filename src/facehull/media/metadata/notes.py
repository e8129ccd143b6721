"""All that other programs have noted about one file: who is where, who is in it, and when it was taken."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from facehull.errors import FacehullError, UnreadableError
from facehull.media.metadata import picasa, takeout, xmp
from facehull.media.metadata.regions import Region, is_same_place, reoriented
from facehull.media.metadata.sidecar_files import Sidecars, is_raw
from facehull.media.photo import Embedded, embedded_in, metadata_of
from facehull.media.times import Dating, time_in_name
from facehull.names import folded

XMP, TAKEOUT, PICASA = "XMP", "Google Takeout", "Picasa"


@dataclass
class Notes:
    origin: str
    """The file that names its people. A photo and its edited copy have the same."""
    regions: list[Region] = field(default_factory=list)
    names: list[str] = field(default_factory=list)
    """Of people who are somewhere in it."""
    keywords: list[str] = field(default_factory=list)
    """Any of them may be a name."""
    times: dict[Dating, str | None] = field(default_factory=dict)
    formats: set[str] = field(default_factory=set)
    """Those that gave a name."""
    problems: list[str] = field(default_factory=list)


class NoteReader:
    """For one run. What is wrong with one program's notes does not keep out another's."""

    def __init__(self, sidecars: Sidecars) -> None:
        self._sidecars = sidecars
        self._picasa_folder = lru_cache(4)(picasa.read_folder)

    def read(self, path: str, *, is_clip: bool) -> Notes:
        notes = Notes(path, times={Dating.NAME: time_in_name(Path(path).stem)})
        with _noting_problems(notes):
            self._from_takeout(notes, path)
        with _noting_problems(notes):
            self._from_xmp(notes, path, is_clip)
        with _noting_problems(notes):
            if not is_clip:
                self._from_picasa(notes, path)
        return notes

    def _from_takeout(self, notes: Notes, path: str) -> None:
        if json_file := self._sidecars.takeout_of(path):
            entry = takeout.read_entry(json_file, Path(path).name)
            notes.origin, notes.times[Dating.TAKEOUT] = str(json_file), entry.taken
            notes.names += entry.names
            notes.formats |= {TAKEOUT} if entry.names else set()

    def _from_xmp(self, notes: Notes, path: str, is_clip: bool) -> None:
        embedded = Embedded() if is_clip else embedded_in(Path(path))
        packets, notes.times[Dating.SIDECAR] = xmp.packets_of(path, self._sidecars, embedded.xmp)
        names = next(filter(None, (packet.names() for packet in packets)), [])
        notes.names += names
        notes.keywords += next(filter(None, (packet.plain_keywords() for packet in packets)), embedded.keywords)
        notes.formats |= {XMP} if names else set()
        if not is_clip:
            notes.regions += xmp.regions_in(packets, path, self._sidecars)
            notes.formats |= {XMP} if notes.regions else set()

    def _from_picasa(self, notes: Notes, path: str) -> None:
        """A tag in XMP for the same face is the newer."""
        files = self._sidecars.picasa_of(path)
        faces = self._picasa_folder(tuple(files)).get(folded(Path(path).name), []) if files else []
        orientation = metadata_of(Path(path)).orientation if faces and not is_raw(path) else 1
        for name, box in faces:
            place = reoriented(box, orientation, to_upright=True)
            if name and not any(is_same_place(place, region.box) for region in notes.regions):
                notes.regions.append(Region(name, place))
                notes.formats.add(PICASA)
        if not all(face.name for face in faces):
            raise UnreadableError(
                f"{files[0].name} has a face in it that no contact names; if Picasa's contacts.xml is not in this"
                " folder or one above it, copy it there and index again"
            )


@contextmanager
def _noting_problems(notes: Notes) -> Iterator[None]:
    try:
        yield
    except FacehullError as error:
        notes.problems.append(str(error))
