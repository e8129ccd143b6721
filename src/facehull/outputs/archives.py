"""Photos and clips as one ZIP archive, which is made while it is sent."""

import time
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from facehull.files import Sink
from facehull.media.sources import Item
from facehull.names import storable

_CHUNK = 2**20


def zipped(items: Iterable[Item]) -> Iterator[bytes]:
    """Each under the last part of its label, with a number if another has that."""
    sink, tries = Sink(), Counter[str]()
    with zipfile.ZipFile(sink, "w") as archive:
        for item in items:
            name = wanted = Path(storable(Path(item.label).name).replace("\\", "_"))
            while tries[name.name.casefold()]:
                tries[wanted.name.casefold()] += 1
                name = wanted.with_stem(f"{wanted.stem}-{tries[wanted.name.casefold()]}")
            tries[name.name.casefold()] += 1
            if item.path:
                entry = zipfile.ZipInfo.from_file(item.path, name, strict_timestamps=False)
            else:
                entry = zipfile.ZipInfo(name.name, time.localtime()[:6])
            with item.open() as source, archive.open(entry, "w", force_zip64=not item.path) as target:
                while chunk := source.read(_CHUNK):
                    target.write(chunk)
                    yield sink.take()
    yield sink.take()
