"""Face tags in XMP: the Metadata Working Group's regions, and Microsoft's.

Facehull notes what it wrote in a property of its own. A mark on the region would not do, since digiKam writes all
regions anew whenever one changes.
"""

import json
import re
import zlib
from collections.abc import Iterator
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple
from xml.dom.minidom import Document

import numpy as np

from facehull.arrays import Matrix
from facehull.errors import UnreadableError, cause_of
from facehull.files import read_small
from facehull.media.metadata import rdf
from facehull.media.metadata.regions import Region, is_same_place, reoriented
from facehull.media.metadata.sidecar_files import Sidecars
from facehull.media.photo import Metadata, embedded_in, metadata_of
from facehull.media.times import first_time

RECORD, WRITER, COPIED = "facehull:Written", "facehull:Gallery", "facehull:Copied"
_NOT_NAMES = ("unknown", "unconfirmed", "ignored")
_KEYWORD_TREES = {"lr:hierarchicalSubject": "|", "digiKam:TagsList": "/", "MicrosoftPhoto:LastKeywordXMP": "/"}
_PEOPLE = re.compile(r"people|persons?|personen|personnes|personas|persone|pessoas|mensen|personer|osoby|люди|人物")
"""The branch of a keyword tree that holds names."""
_CIRCLES = re.compile(
    r"family|friends?|relatives|kids|child(ren)?|bab(y|ies)|colleagues|coworkers|work|school|groups?|portraits?|others?"
    r"|m[ae]n|wom[ae]n|familie|freunde|kinder|famille|amis|enfants|familia|amigos|famiglia|amici|vrienden"
)
"""Keywords in that branch that are no one person."""
_MAY_HOLD_NAMES = re.compile(rb"Region|PersonInImage|[sS]ubject|TagsList|LastKeywordXMP")
_AS_FIRST_RELEASED = re.compile(
    r'<rdf:li><rdf:Description [^>]*mwg-rs:Type="Face"><mwg-rs:Area [^>]*stArea:h="\d\.\d{6}" stArea:unit'
)


class Written(NamedTuple):
    """A name that facehull put on a face."""

    name: str | None
    """None once the user has changed it."""
    box: list[float]
    is_new: bool
    """Whether facehull made the region, and did not only name it."""


@dataclass(frozen=True, eq=False)
class Tag:
    name: str
    box: Matrix
    """Within the stored picture."""
    item: Any
    """Its element in the list of regions."""
    written: Written | None
    is_microsoft: bool = False

    @property
    def is_own(self) -> bool:
        return bool(self.name and self.written and self.written.name == self.name)


@dataclass(frozen=True)
class Packet:
    document: Document
    regions: list[Written]
    keywords: dict[str, list[str]]
    """For each property, the names that facehull added to it."""
    is_foreign: bool = False
    """Another gallery has written it, so its names are like any other program's."""

    @classmethod
    def of(cls, source: Path | bytes) -> "Packet":
        name = source.name if isinstance(source, Path) else "the photo's XMP"
        try:
            document = rdf.parse(read_small(source) if isinstance(source, Path) else source)
            regions, keywords = json.loads(rdf.field(document.documentElement, RECORD) or "[[], {}]")
            written = [Written(name, np.reshape(box, 4).astype(float).tolist(), new) for name, box, new in regions]
            return cls(document, written, {key: list(names) for key, names in keywords.items()})
        except Exception as error:  # Expat, defusedxml, the codecs and the disk each have errors of their own.
            raise UnreadableError(f"{name} is not valid XMP ({cause_of(error)}), and was left as it is") from error

    def as_seen_by(self, gallery: str | None) -> "Packet":
        is_own = gallery in (None, rdf.field(self.document.documentElement, WRITER))
        return self if is_own else Packet(self.document, [], {}, is_foreign=True)

    def fingerprints(self) -> list[str]:
        """Of its time, and of its names."""
        names = [(tag.name, tag.box.round(3).tolist()) for tag in _by_the_user(self)], self.names()
        return [f"{zlib.crc32(json.dumps(part).encode()):x}" for part in (self.taken(), names)]

    def copies(self) -> list[bool]:
        """Whether those two are still as facehull copied them from the photo, which may have been corrected since."""
        copied = rdf.field(self.document.documentElement, COPIED).split()
        return [each in copied for each in self.fingerprints()] if copied else [False, False]

    def tags(self) -> list[Tag]:
        """The MWG's, named or not, and then Microsoft's named ones. digiKam writes each face in both forms."""
        return [
            Tag(name, box, item, self._written_at(name, box, item), is_microsoft)
            for is_microsoft, found in ((False, self._of_mwg()), (True, self._of_microsoft()))
            for name, box, item in found
            if name or not is_microsoft
        ]

    def names(self) -> list[str]:
        """Of the people who are said to be in it somewhere."""
        listed = rdf.texts_in(self.document, "Iptc4xmpExt:PersonInImage")
        regions = rdf.items_of(self.document, "MPRI:Regions")
        listed += [rdf.field(item, "MPReg:PersonDisplayName") for item in regions]
        for tree, separator in _KEYWORD_TREES.items():
            branches = [text.split(separator) for text in rdf.texts_in(self.document, tree)]
            inner = {part for branch in branches for part in branch[:-1]}
            of_people = (branch for branch in branches if any(_PEOPLE.fullmatch(part.lower()) for part in branch[:-1]))
            listed += [
                branch[-1]
                for branch in of_people
                if branch[-1] not in inner and not _CIRCLES.fullmatch(branch[-1].lower())
            ]
        return self._not_own(listed)

    def plain_keywords(self) -> list[str]:
        return self._not_own(rdf.texts_in(self.document, "dc:subject"))

    def taken(self) -> str | None:
        """An old print's may be only a year, or a month."""
        for name in ("exif:DateTimeOriginal", "photoshop:DateCreated"):
            text = rdf.field(self.document.documentElement, name)
            if time := first_time([text, f"{text}-01", f"{text}-01-01"]):
                return time
        return None

    def fits(self, metadata: Metadata) -> bool:
        """An editor that crops or turns a picture may leave its tags where they were."""
        width, height = metadata.stored_size
        shapes = (width / height, height / width) if metadata.orientation > 4 else (width / height,)
        for size in rdf.find(self.document, "mwg-rs:AppliedToDimensions"):
            with suppress(ValueError, ZeroDivisionError):
                tagged = float(rdf.field(size, "stDim:w")) / float(rdf.field(size, "stDim:h"))
                return any(abs(tagged / shape - 1) < 0.02 for shape in shapes)
        return True

    def _not_own(self, names: list[str]) -> list[str]:
        """Other programs copy facehull's names from one property to the next."""
        own = {name for names in self.keywords.values() for name in names} | {each.name for each in self.regions}
        own |= {tag.name for tag in self.tags() if tag.is_own} if names else set()
        return [name for name in dict.fromkeys(names) if name and name not in own and name.casefold() not in _NOT_NAMES]

    def _written_at(self, name: str, box: Matrix, item: Any) -> Written | None:
        there = [each for each in self.regions if is_same_place(np.array(each.box), box)]
        if not (self.regions or self.is_foreign) and _AS_FIRST_RELEASED.match(
            item.toxml()
        ):  # Other programs lay theirs out.
            return Written(name, box.tolist(), True)
        return min(there, key=lambda each: np.abs(box - each.box).sum(), default=None)

    def _of_mwg(self) -> Iterator[tuple[str, Matrix, Any]]:
        for area in rdf.find(self.document, "mwg-rs:Area"):
            item = area.parentNode if area.parentNode.localName == "li" else area.parentNode.parentNode
            with suppress(ValueError):  # A point or a circle.
                x, y, w, h = (float(rdf.field(area, f"stArea:{key}")) for key in "xywh")
                if item.localName == "li" and rdf.field(item, "mwg-rs:Type") in ("Face", ""):
                    yield rdf.field(item, "mwg-rs:Name"), _box(x - w / 2, y - h / 2, w, h), item

    def _of_microsoft(self) -> Iterator[tuple[str, Matrix, Any]]:
        for item in rdf.items_of(self.document, "MPRI:Regions"):
            with suppress(ValueError):  # A name without a place.
                x, y, w, h = map(float, rdf.field(item, "MPReg:Rectangle").split(","))
                yield rdf.field(item, "MPReg:PersonDisplayName"), _box(x, y, w, h), item


def packets_of(path: str, sidecars: Sidecars, embedded: bytes) -> tuple[list[Packet], str | None]:
    """Those of a file that may hold a name, the most trusted first; and the time that its sidecars give it."""
    beside = [Packet.of(sidecar).as_seen_by(sidecars.gallery) for sidecar in sidecars.xmp_of(path)]
    within = []
    with suppress(UnreadableError) if beside else nullcontext():
        within = [Packet.of(embedded).as_seen_by(sidecars.gallery)] if _MAY_HOLD_NAMES.search(embedded) else []
    copies = [packet.copies() for packet in beside]
    times = (packet.taken() for packet, (is_copy, _) in zip(beside, copies, strict=True) if not is_copy)
    is_only_a_copy = all(is_copy for _, is_copy in copies)
    return within + beside if is_only_a_copy else beside + within, next(filter(None, times), None)


def read_regions(photo: str, sidecars: Sidecars) -> list[Region]:
    return regions_in(packets_of(photo, sidecars, embedded_in(Path(photo)).xmp)[0], photo, sidecars)


def regions_in(packets: list[Packet], photo: str, sidecars: Sidecars) -> list[Region]:
    """The faces that the user has named, in the first packet that has any. Facehull's own guesses are left out."""
    for packet in packets:
        if tags := _by_the_user(packet):
            if not packet.fits(metadata := metadata_of(Path(photo))):
                raise UnreadableError("its face tags are for a picture of another shape, before a crop or a turn")
            return [
                Region(tag.name, reoriented(tag.box, metadata.orientation, to_upright=True), bool(tag.written))
                for tag in tags
            ]
    if not sidecars.xmp_of(photo) and (shared := sidecars.disputed(photo)) and _by_the_user(Packet.of(shared)):
        raise UnreadableError(
            f"{shared.name} may belong to {sidecars.rivals(photo)[0]}; if it is this photo's, copy it to"
            f" {Path(photo).name}.xmp"
        )
    return []


def _by_the_user(packet: Packet) -> list[Tag]:
    named = [tag for tag in packet.tags() if tag.name and tag.name.casefold() not in _NOT_NAMES]
    first = [tag for tag in named if not tag.is_microsoft]
    rest = [tag for tag in named if tag.is_microsoft and not any(is_same_place(tag.box, each.box) for each in first)]
    return [tag for tag in (*first, *rest) if not tag.is_own]


def _box(x: float, y: float, width: float, height: float) -> Matrix:
    if not np.isfinite(box := np.array([x, y, x + width, y + height])).all():
        raise ValueError
    return box
