"""Picasa's faces: boxes in each folder's ini file, and names there, in a folder above it or in contacts.xml."""

import configparser
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from defusedxml.ElementTree import fromstring

from facehull.arrays import Matrix
from facehull.errors import UnreadableError, cause_of
from facehull.files import read_small
from facehull.names import folded

_FACE = re.compile(r"rect64\(([0-9a-f]{1,16})\)\s*,\s*([0-9a-f]{1,16})")
_UNNAMED = ("f" * 16, "0")


class Face(NamedTuple):
    name: str | None
    """None if its contact is listed nowhere."""
    box: Matrix
    """Shares of the stored picture; for a RAW file, of the upright one."""


def read_folder(files: Sequence[Path]) -> dict[str, list[Face]]:
    """The faces by their photos' folded names, from a folder's ini file and the files that may hold its contacts."""
    sections = _sections_of(files[0])
    contacts = {key: name for path in reversed(files) for key, name in _contacts_in(path).items()}
    return {photo: _faces(fields.get("faces") or "", contacts) for photo, fields in sections.items()}


def _faces(text: str, contacts: dict[int, str]) -> list[Face]:
    """Picasa leaves out the leading zeros of both numbers."""
    return [
        Face(contacts.get(int(contact, 16)), np.frombuffer(int(box, 16).to_bytes(8), ">u2") / 65535)
        for box, contact in _FACE.findall(text.lower())
        if contact not in _UNNAMED
    ]


def _contacts_in(path: Path) -> dict[int, str]:
    try:
        if path.suffix.lower() == ".xml":
            listed = {each.get("id"): each.get("name") for each in fromstring(read_small(path)).iter("contact")}
        else:
            listed = {key: (line or "").split(";")[0] for key, line in _sections_of(path).get("contacts2", {}).items()}
        return {int(key, 16): name for key, name in listed.items() if key and name}
    except (OSError, ValueError, SyntaxError) as error:
        raise UnreadableError(f"{path} is damaged ({cause_of(error)})") from error


def _sections_of(path: Path) -> dict[str, dict[str, str | None]]:
    parser = configparser.RawConfigParser(allow_no_value=True, strict=False, delimiters="=")
    try:
        parser.read_file(map(str.strip, read_small(path).decode("utf-8-sig").splitlines()))
    except (OSError, ValueError, configparser.Error) as error:
        raise UnreadableError(f"{path} is damaged, or not in UTF-8 ({cause_of(error)})") from error
    return {folded(section): dict(parser[section]) for section in parser.sections()}
