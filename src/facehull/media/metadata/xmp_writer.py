"""Bringing facehull's names in one sidecar up to date. All that it wrote before is taken out, and the rest is kept."""

import json
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any
from xml.dom.minidom import Document, Element

import numpy as np

from facehull.arrays import Matrix
from facehull.files import write_file
from facehull.media.metadata import rdf
from facehull.media.metadata.regions import Region, face_in, is_same_place, reoriented
from facehull.media.metadata.sidecar_files import Sidecars
from facehull.media.metadata.xmp import COPIED, RECORD, WRITER, Packet, Tag, Written
from facehull.media.photo import Metadata, embedded_in, metadata_of
from facehull.names import name_key

_KEYWORDS = ("dc:subject", "Iptc4xmpExt:PersonInImage")
_CLAIM = "photoshop:SidecarForExtension"
_NORMALISED = {"stArea:unit": "normalized"}


def write_regions(
    photo: str, faces: Sequence[Region], sidecars: Sidecars, only: Collection[str] | None = None
) -> list[Path]:
    """`faces` are all of the photo's, with or without a name. Gives the sidecars that changed.

    With `only`, a face that facehull has not tagged before is tagged only if its name's key is one of these.
    """
    wanted = [bool(face.name) and (only is None or name_key(face.name) in only) for face in faces]
    due = sidecars.for_writing(photo)
    return [sidecar for sidecar in due if _write_faces(Path(photo), sidecar, faces, wanted, sidecars.gallery)]


def write_people(
    clip: str, names: Sequence[str], sidecars: Sidecars, only: Collection[str] | None = None
) -> list[Path]:
    """The same for a clip, whose people get keywords and no regions."""
    written = []
    for sidecar in sidecars.for_writing(clip):
        packet = _packet_at(sidecar)
        listed = {name for names in packet.keywords.values() for name in names}
        due = [rdf.writable(name) for name in names if only is None or name_key(name) in only or name in listed]
        _withdraw(packet)
        if (keywords := _add_keywords(packet.document, due)) != packet.keywords:
            _save(Packet(packet.document, [], keywords), sidecar, Path(clip), sidecars.gallery)
            written.append(sidecar)
    return written


def _write_faces(
    photo: Path, sidecar: Path, faces: Sequence[Region], wanted: Sequence[bool], gallery: str | None
) -> bool:
    packet = _packet_at(sidecar)
    before = [tag.written for tag in packet.tags() if tag.is_own and tag.written]
    if not (any(wanted) or before or packet.regions or packet.keywords):
        return False
    metadata, document = metadata_of(photo), packet.document
    names = {rdf.writable(face.name) for face in faces}
    overruled = [each for each in _withdraw(packet) if each.name is None or each.name in names]
    _take_over(document, photo, metadata)
    boxes = [reoriented(face.box, metadata.orientation, to_upright=False) for face in faces]
    tags, written = sorted(Packet(document, [], {}).tags(), key=lambda tag: bool(tag.name)), []
    listed, agreed = {name for names in packet.keywords.values() for name in names}, []
    tagged = {face_in(tag.box, boxes): tag for tag in tags}
    for row, (face, box) in enumerate(zip(faces, boxes, strict=True)):
        name, tag = rdf.writable(face.name), tagged.get(row)
        place = tag.box if tag else box
        is_due = wanted[row] or (name and _any_at(before, place))
        if is_due and not (tag and tag.name) and not _any_at([each for each in overruled if each.name == name], place):
            written.append(_name_face(document, name, place, tag, metadata))
        elif tag and name and name.casefold() == tag.name.casefold() and (is_due or name in listed):
            agreed.append(name)
    keywords = _add_keywords(document, [*(each.name for each in written if each.name), *agreed])
    regions = [*written, *overruled]
    if (regions, keywords) == (packet.regions, packet.keywords) and (packet.regions or not before):
        return False
    _save(Packet(document, regions, keywords), sidecar, photo, gallery)
    return True


def _packet_at(sidecar: Path) -> Packet:
    return Packet.of(sidecar if sidecar.exists() else b"")


def _save(packet: Packet, sidecar: Path, of: Path, gallery: str | None) -> None:
    document = packet.document
    if gallery is not None:
        rdf.drop_field(document.documentElement, WRITER)
    if packet.regions or packet.keywords:
        rdf.add_property(document, RECORD, text=json.dumps([packet.regions, packet.keywords]))
        if gallery:
            rdf.add_property(document, WRITER, text=gallery)
    if sidecar.stem == of.stem and not sidecar.exists():
        rdf.drop_field(document.documentElement, _CLAIM)
        rdf.add_property(document, _CLAIM, text=of.suffix[1:].upper())
    write_file(sidecar, rdf.serialise(document), like=sidecar if sidecar.exists() else of)


def _withdraw(packet: Packet) -> list[Written]:
    """Take out all that is facehull's. Gives the names that the user has changed or deleted, which stay that way."""
    tags = packet.tags()
    for tag in tags:
        if tag.is_own and tag.written:
            if tag.written.is_new or tag.is_microsoft:
                rdf.remove_item(tag.item)
            else:
                rdf.drop_field(tag.item, "mwg-rs:Name")
    for name in _KEYWORDS:
        for item in rdf.items_of(packet.document, name):
            if rdf.text_of(item) in packet.keywords.get(name, ()):
                rdf.remove_item(item)
    rdf.drop_field(packet.document.documentElement, RECORD)
    kept, renamed = ([tag.written for tag in tags if tag.name and tag.is_own == own] for own in (True, False))
    return [each._replace(name=None) if each in renamed else each for each in packet.regions if each not in kept]


def _take_over(document: Document, photo: Path, metadata: Metadata) -> None:
    """Programs that find a sidecar, or one property in it, no longer look at the photo's own."""
    within = embedded_in(photo)
    embedded, is_new = Packet.of(within.xmp), rdf.is_empty(document)
    _withdraw(embedded)
    if not rdf.find(embedded.document, "dc:subject"):
        for keyword in within.keywords:
            rdf.append_item(embedded.document, "dc:subject", rdf.writable(keyword))
    if metadata.rating and not rdf.field(embedded.document.documentElement, "xmp:Rating"):
        rdf.add_property(embedded.document, "xmp:Rating", text=str(metadata.rating))
    rdf.adopt(document, embedded.document, None if is_new else ("mwg-rs:Regions", *_KEYWORDS))
    if is_new and not rdf.is_empty(document):
        rdf.drop_field(document.documentElement, COPIED)
        rdf.add_property(document, COPIED, text=" ".join(Packet(document, [], {}).fingerprints()))


def _any_at(written: Sequence[Written], box: Matrix) -> bool:
    return any(is_same_place(np.array(each.box), box) for each in written)


def _name_face(document: Document, name: str, box: Matrix, unnamed: Tag | None, metadata: Metadata) -> Written:
    listing = _region_list(document, metadata.stored_size)
    if unnamed:
        item: Any = unnamed.item
        rdf.drop_field(item, "mwg-rs:Name")
        rdf.add(rdf.find(item, "mwg-rs:Area")[0].parentNode, "mwg-rs:Name", text=name)
    else:
        item, (x1, y1, x2, y2) = rdf.add(listing, "rdf:li", {"rdf:parseType": "Resource"}), box
        area = zip("xywh", ((x1 + x2) / 2, (y1 + y2) / 2, x2 - x1, y2 - y1), strict=True)
        rdf.add(item, "mwg-rs:Name", text=name)
        rdf.add(item, "mwg-rs:Type", text="Face")
        rdf.add(item, "mwg-rs:Area", {f"stArea:{key}": f"{value:.6f}" for key, value in area} | _NORMALISED)
    items = [child for child in listing.childNodes if isinstance(child, Element)]
    # digiKam stops reading at the first region without a name.
    listing.insertBefore(item, next((each for each in items if not rdf.field(each, "mwg-rs:Name")), None))
    return Written(name, box.round(4).tolist(), not unnamed)


def _region_list(document: Document, size: tuple[int, int]) -> Element:
    if not rdf.find(document, "mwg-rs:Regions"):
        dimensions = {"stDim:w": str(size[0]), "stDim:h": str(size[1]), "stDim:unit": "pixel"}
        regions = rdf.add_property(document, "mwg-rs:Regions", {"rdf:parseType": "Resource"})
        rdf.add(regions, "mwg-rs:AppliedToDimensions", dimensions)
    regions = rdf.find(document, "mwg-rs:Regions")[0]
    if not rdf.find(regions, "mwg-rs:RegionList"):
        rdf.add(next(iter(rdf.find(regions, "rdf:Description")), regions), "mwg-rs:RegionList")
    return rdf.list_in(rdf.find(regions, "mwg-rs:RegionList")[0])


def _add_keywords(document: Document, names: Sequence[str]) -> dict[str, list[str]]:
    added: dict[str, list[str]] = {}
    for keywords in _KEYWORDS:
        present = {rdf.text_of(item).casefold() for item in rdf.items_of(document, keywords)}
        for name in dict.fromkeys(name for name in names if name.casefold() not in present):
            rdf.append_item(document, keywords, name)
            added.setdefault(keywords, []).append(name)
    return added
