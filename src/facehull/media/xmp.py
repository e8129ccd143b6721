"""Named face regions in XMP, as the Metadata Working Group defines them and digiKam and Lightroom use them.

Regions are shares of the picture as it is stored, before its EXIF orientation is applied.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from xml.dom.minidom import Document, Element

import numpy as np
from defusedxml.minidom import parseString

from facehull.arrays import Matrix
from facehull.errors import UnreadableError, cause_of
from facehull.files import write_file
from facehull.media.photo import metadata_of

MAX_SIDECAR_BYTES = 50_000_000
_NAMESPACES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "mwg-rs": "http://www.metadataworkinggroup.com/schemas/regions/",
    "stArea": "http://ns.adobe.com/xmp/sType/Area#",
    "stDim": "http://ns.adobe.com/xap/1.0/sType/Dimensions#",
}
_EMPTY = f'<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="{_NAMESPACES["rdf"]}"/></x:xmpmeta>'.encode()


@dataclass(frozen=True, eq=False)
class Region:
    name: str
    box: Matrix
    """x1, y1, x2, y2 as shares of the upright picture."""


def sidecar_of(photo: Path) -> Path:
    """The sidecar that exists, digiKam's `a.jpg.xmp` or Lightroom's `a.xmp`; else where a new one goes."""
    names = [stem + suffix for stem in (photo.name, photo.stem) for suffix in (".xmp", ".XMP")]
    return next((photo.with_name(name) for name in names if photo.with_name(name).is_file()), photo.with_name(names[0]))


def read_regions(photo: Path) -> list[Region]:
    """From the sidecar if it has any, else from the photo itself."""
    orientation, embedded = metadata_of(photo)
    sidecar = sidecar_of(photo)
    regions = _regions_in(_parse(sidecar), orientation) if sidecar.is_file() else []
    return regions or (_regions_in(_parse(embedded), orientation) if embedded else [])


def write_regions(photo: Path, size: tuple[int, int], regions: Sequence[Region]) -> Path | None:
    """Add these regions to the sidecar, except where it names that face already. Gives the file, if it changed."""
    orientation, _ = metadata_of(photo)
    sidecar = sidecar_of(photo)
    document = _parse(sidecar if sidecar.is_file() else _EMPTY)
    known = _regions_in(document, orientation)
    new = [region for region in regions if not any(_holds_centre(other.box, region.box) for other in known)]
    if not new:
        return None
    bag = _region_list(document, size[::-1] if orientation > 4 else size)
    for region in new:
        x1, y1, x2, y2 = _reoriented(region.box, orientation, to_upright=False)
        entry = _add(_add(bag, "rdf:li"), "rdf:Description", {"mwg-rs:Name": region.name, "mwg-rs:Type": "Face"})
        area = zip("xywh", ((x1 + x2) / 2, (y1 + y2) / 2, x2 - x1, y2 - y1), strict=True)
        _add(
            entry,
            "mwg-rs:Area",
            {f"stArea:{key}": f"{value:.6f}" for key, value in area} | {"stArea:unit": "normalized"},
        )
    write_file(sidecar, document.toxml(encoding="utf-8"), like=sidecar if sidecar.is_file() else photo)
    return sidecar


def _parse(source: Path | bytes) -> Document:
    name = source.name if isinstance(source, Path) else "the photo's XMP"
    try:
        if isinstance(source, Path) and source.stat().st_size > MAX_SIDECAR_BYTES:
            raise ValueError(f"larger than the limit of {MAX_SIDECAR_BYTES // 10**6} MB")
        document = parseString((source.read_bytes() if isinstance(source, Path) else source).strip(b" \r\n") or _EMPTY)
        if not _find(document, "rdf:RDF"):
            raise ValueError("it has no rdf:RDF element")
    except Exception as error:  # Expat, defusedxml, the codecs and the disk each have errors of their own.
        raise UnreadableError(f"{name} is not valid XMP ({cause_of(error)}), and was left as it is") from error
    return document


def _regions_in(document: Document, orientation: int) -> list[Region]:
    regions = []
    for area in _find(document, "mwg-rs:Area"):
        name, kind = _field(area.parentNode, "mwg-rs:Name"), _field(area.parentNode, "mwg-rs:Type")
        try:
            x, y, w, h = numbers = [float(_field(area, f"stArea:{key}")) for key in "xywh"]
        except ValueError:  # A point or a circle.
            continue
        if name and kind in ("Face", "") and all(map(math.isfinite, numbers)):
            regions.append(
                Region(
                    name,
                    _reoriented(np.array([x - w / 2, y - h / 2, x + w / 2, y + h / 2]), orientation, to_upright=True),
                )
            )
    return regions


def _region_list(document: Document, stored_size: tuple[int, ...]) -> Element:
    if not _find(document, "mwg-rs:Regions"):
        about = next(
            (each.getAttributeNS(_NAMESPACES["rdf"], "about") for each in _find(document, "rdf:Description")), ""
        )
        regions = _add(
            _add(_find(document, "rdf:RDF")[0], "rdf:Description", {"rdf:about": about}),
            "mwg-rs:Regions",
            {"rdf:parseType": "Resource"},
        )
        _add(
            regions,
            "mwg-rs:AppliedToDimensions",
            {"stDim:w": str(stored_size[0]), "stDim:h": str(stored_size[1]), "stDim:unit": "pixel"},
        )
    regions = _find(document, "mwg-rs:Regions")[0]
    if not _find(regions, "mwg-rs:RegionList"):
        _add(next(iter(_find(regions, "rdf:Description")), regions), "mwg-rs:RegionList")
    listing = _find(regions, "mwg-rs:RegionList")[0]
    return next((child for child in listing.childNodes if child.localName in ("Bag", "Seq")), None) or _add(
        listing, "rdf:Bag"
    )


def _find(parent: Any, name: str) -> list[Any]:
    prefix, local = name.split(":")
    return parent.getElementsByTagNameNS(_NAMESPACES[prefix], local)


def _field(parent: Any, name: str) -> str:
    """RDF may write a field as an attribute or as an element, and may wrap either in a description."""
    prefix, local = name.split(":")
    values = [each.getAttributeNS(_NAMESPACES[prefix], local) for each in (parent, *_find(parent, "rdf:Description"))]
    values += ["".join(getattr(text, "data", "") for text in element.childNodes) for element in _find(parent, name)]
    return next((value.strip() for value in values if value.strip()), "")


def _add(parent: Any, name: str, attributes: dict[str, str] | None = None) -> Element:
    element = parent.ownerDocument.createElementNS(_NAMESPACES[name.split(":")[0]], name)
    for prefix in dict.fromkeys(key.split(":")[0] for key in (name, *(attributes or ()))):
        scope = parent
        while isinstance(scope, Element) and not scope.hasAttribute(f"xmlns:{prefix}"):
            scope = scope.parentNode
        if not isinstance(scope, Element) or scope.getAttribute(f"xmlns:{prefix}") != _NAMESPACES[prefix]:
            element.setAttribute(f"xmlns:{prefix}", _NAMESPACES[prefix])
    for key, value in (attributes or {}).items():
        element.setAttributeNS(_NAMESPACES[key.split(":")[0]], key, value)
    return parent.appendChild(element)


def _reoriented(box: Matrix, orientation: int, *, to_upright: bool) -> Matrix:
    """An EXIF orientation is a swap of the axes (5 to 8), then flips of the upright picture's x and y."""
    corners = box.reshape(2, 2)
    flips = np.array([orientation in (2, 3, 6, 7), orientation in (3, 4, 7, 8)])
    if orientation > 4 and to_upright:
        corners = corners[:, ::-1]
    corners = np.where(flips, 1 - corners, corners)
    if orientation > 4 and not to_upright:
        corners = corners[:, ::-1]
    return np.sort(corners, axis=0).ravel()


def _holds_centre(outer: Matrix, inner: Matrix) -> bool:
    centre = (inner[:2] + inner[2:]) / 2
    return bool((outer[:2] <= centre).all() and (centre <= outer[2:]).all())
