"""Cached scans, put through the library's real enrolment, indexing and naming."""

import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path
from unittest.mock import patch

from benchmarks.data import NETWORK
from facehull import Gallery, NoFaceError
from facehull.library.intake import enrolment, indexing
from facehull.library.session import Session
from facehull.media.sources import Item
from facehull.options import Options
from facehull.store.database import Database


@contextmanager
def scanned_as(scans_by_label):
    """Within this, a file is not searched: its scan is looked up."""

    def look_up(items, *_):
        return (scans_by_label[item.label] for item in items)

    with patch.object(enrolment, "scan_files", look_up), patch.object(indexing, "scan_files", look_up):
        yield


@contextmanager
def gallery_of(enrolled, **options):
    """A new gallery with each name's scans enrolled."""
    options.setdefault("descriptor", None if "engine" in options else NETWORK)
    with tempfile.TemporaryDirectory() as folder, Gallery(Path(folder, "g.db"), **options) as gallery:
        gallery.create()
        for name, found in enrolled.items():
            with scanned_as({scan.source: scan for scan in found}), suppress(NoFaceError):
                gallery.add(name, [Item(scan.source, b"", problem="only its scan is here") for scan in found])
        yield gallery


def judge_of(gallery, rate=0.01):
    return Session(Database(gallery.path), Options(stranger_rate=rate)).judge()
