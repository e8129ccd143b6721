"""Reading and editing XMP's RDF, so that whatever else a document holds stays as it is."""

from collections.abc import Collection, Iterator
from typing import Any
from xml.dom import XMLNS_NAMESPACE
from xml.dom.minidom import Document, Element

from defusedxml.minidom import parseString

_NAMESPACES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "dc": "http://purl.org/dc/elements/1.1/",
    "xmp": "http://ns.adobe.com/xap/1.0/",
    "exif": "http://ns.adobe.com/exif/1.0/",
    "photoshop": "http://ns.adobe.com/photoshop/1.0/",
    "lr": "http://ns.adobe.com/lightroom/1.0/",
    "digiKam": "http://www.digikam.org/ns/1.0/",
    "MicrosoftPhoto": "http://ns.microsoft.com/photo/1.0/",
    "Iptc4xmpExt": "http://iptc.org/std/Iptc4xmpExt/2008-02-29/",
    "mwg-rs": "http://www.metadataworkinggroup.com/schemas/regions/",
    "stArea": "http://ns.adobe.com/xmp/sType/Area#",
    "stDim": "http://ns.adobe.com/xap/1.0/sType/Dimensions#",
    "MPRI": "http://ns.microsoft.com/photo/1.2/t/RegionInfo#",
    "MPReg": "http://ns.microsoft.com/photo/1.2/t/Region#",
    "facehull": "urn:facehull:xmp/1/",
}
_EMPTY = f'<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="{_NAMESPACES["rdf"]}"/></x:xmpmeta>'.encode()
_NOT_IN_XML = dict.fromkeys((0xFFFE, 0xFFFF, *range(0x20)), "\N{REPLACEMENT CHARACTER}")


def parse(content: bytes) -> Document:
    document = parseString(content.strip(b" \r\n") or _EMPTY)
    if not find(document, "rdf:RDF"):
        raise ValueError("it has no rdf:RDF element")
    return document


def writable(line: str) -> str:
    return line.translate(_NOT_IN_XML)


def find(parent: Any, name: str) -> list[Any]:
    return parent.getElementsByTagNameNS(*_qualified(name))


def text_of(element: Any) -> str:
    return "".join(getattr(node, "data", "") for node in element.childNodes).strip()


def field(parent: Any, name: str) -> str:
    """RDF may write a field as an attribute or as an element, and may wrap either in a description."""
    values = [each.getAttributeNS(*_qualified(name)).strip() for each in _holders(parent)]
    return next(filter(None, [*values, *map(text_of, find(parent, name))]), "")


def drop_field(parent: Any, name: str) -> None:
    for holder in _holders(parent):
        if holder.hasAttributeNS(*_qualified(name)):
            holder.removeAttributeNS(*_qualified(name))
    for element in find(parent, name):
        element.parentNode.removeChild(element)


def add(parent: Any, name: str, attributes: dict[str, str] | None = None, text: str = "") -> Element:
    element = parent.ownerDocument.createElementNS(_qualified(name)[0], name)
    for prefix in dict.fromkeys(key.split(":")[0] for key in (name, *(attributes or ()))):
        if _declarations(parent).get(f"xmlns:{prefix}") != _NAMESPACES[prefix]:
            element.setAttributeNS(XMLNS_NAMESPACE, f"xmlns:{prefix}", _NAMESPACES[prefix])
    for key, value in (attributes or {}).items():
        element.setAttributeNS(_qualified(key)[0], key, value)
    if text:
        element.appendChild(parent.ownerDocument.createTextNode(text))
    return parent.appendChild(element)


def add_property(document: Document, name: str, attributes: dict[str, str] | None = None, text: str = "") -> Element:
    return add(_new_description(document), name, attributes, text)


def list_in(element: Any) -> Element:
    """The list that a property holds. One that holds a plain value gets a list of that value."""
    if listing := next((child for child in element.childNodes if child.localName in ("Bag", "Seq")), None):
        return listing
    value = text_of(element)
    element.childNodes.clear()
    listing = add(element, "rdf:Bag")
    if value:
        add(listing, "rdf:li", text=value)
    return listing


def items_of(document: Document, name: str) -> list[Any]:
    return [item for element in find(document, name) for item in find(element, "rdf:li")]


def texts_in(document: Document, name: str) -> list[str]:
    """The items of a property, or its one plain value."""
    texts = [*map(text_of, items_of(document, name)), field(document.documentElement, name)]
    return list(filter(None, texts))


def append_item(document: Document, name: str, text: str) -> None:
    if value := field(document.documentElement, name):
        drop_field(document.documentElement, name)
    element = next(iter(find(document, name)), None) or add_property(document, name, text=value)
    add(list_in(element), "rdf:li", text=text)


def remove_item(item: Any) -> None:
    """With its whole property, if it was the last."""
    listing = item.parentNode
    listing.removeChild(item)
    if not find(listing, "rdf:li"):
        while listing.parentNode.parentNode.localName != "RDF":
            listing = listing.parentNode
        listing.parentNode.removeChild(listing)


def is_empty(document: Document) -> bool:
    return not any(_properties(document))


def adopt(document: Document, other: Document, names: Collection[str] | None = None) -> None:
    """Copy the properties that the document lacks from the other: these, or all."""
    present = {(each.namespaceURI, each.localName) for _, each in _properties(document)}
    wanted = None if names is None else set(map(_qualified, names))
    for description, each in _properties(other):
        if (key := (each.namespaceURI, each.localName)) not in present and (wanted is None or key in wanted):
            holder = _new_description(document)
            for attribute, namespace in _declarations(description).items():
                if attribute not in ("xmlns:rdf", "xmlns:x"):
                    holder.setAttributeNS(XMLNS_NAMESPACE, attribute, namespace)
            if isinstance(each, Element):
                holder.appendChild(document.importNode(each, True))
            else:
                holder.setAttributeNS(each.namespaceURI, each.name, each.value)


def serialise(document: Document) -> bytes:
    holding = {description for description, _ in _properties(document)}
    for description in _descriptions(document):
        if description not in holding and not description.hasChildNodes():
            description.parentNode.removeChild(description)
    # With an XML declaration, exiftool would not copy it into a photo.
    return "\n".join(node.toxml() for node in document.childNodes).encode()


def _qualified(name: str) -> tuple[str, str]:
    prefix, local = name.split(":")
    return _NAMESPACES[prefix], local


def _holders(parent: Any) -> list[Any]:
    return [parent, *find(parent, "rdf:Description")]


def _descriptions(document: Document) -> list[Any]:
    return [child for child in find(document, "rdf:RDF")[0].childNodes if isinstance(child, Element)]


def _properties(document: Document) -> Iterator[tuple[Any, Any]]:
    """Each as an element or an attribute, with the description that holds it."""
    for description in _descriptions(document):
        for each in (*description.attributes.values(), *description.childNodes):
            if each.namespaceURI not in (None, XMLNS_NAMESPACE, _NAMESPACES["rdf"]):
                yield description, each


def _new_description(document: Document) -> Element:
    about = next((each.getAttributeNS(*_qualified("rdf:about")) for each in _descriptions(document)), "")
    return add(find(document, "rdf:RDF")[0], "rdf:Description", {"rdf:about": about})


def _declarations(element: Any) -> dict[str, str]:
    """The namespaces in force at an element."""
    declared: dict[str, str] = {}
    while isinstance(element, Element):
        declared = {key: value for key, value in element.attributes.items() if key.startswith("xmlns")} | declared
        element = element.parentNode
    return declared
