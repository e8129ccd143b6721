"""A folder of made-up photos, for tests of what the library does with faces and not of how it finds them.

Each is a real PNG whose text says which faces it shows: "a3" is the fourth picture ever taken of person a.
"A" is someone else, who looks like a.
"""

import io
import zlib
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace
from unittest.mock import patch

import numpy as np
from PIL import Image, PngImagePlugin

from facehull.core.samples import unit_rows
from facehull.face import Crop, Face, Sample
from facehull.library import session
from facehull.library.intake import enrolment, indexing, open_file
from facehull.media.miniature import miniature_of
from facehull.options import Setup
from facehull.scanning.scan import Scan
from facehull.vision.engine import Engine

ENGINE = Engine(Setup("neural", "sface"), None, SimpleNamespace(identity="made up"))
_AXES = np.linalg.qr(np.random.default_rng(0).normal(size=(128, 128)))[0]


def write_photo(path, *faces, edit=0):
    """An `edit` changes the file and its pixels, and keeps its faces."""
    text = PngImagePlugin.PngInfo()
    text.add_text("faces", " ".join(faces))
    pixels = _random(f"{faces} {edit}").integers(256, size=(16, 16), dtype=np.uint8)
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(path, "PNG", pnginfo=text, compress_level=0)
    return path


def face_named(token, place=0):
    own = 0.87 * _look_of(token[0]) + 0.49 * unit_rows(_random(token).normal(size=102)) @ _AXES[26:]
    crop = Crop(f"<crop of {token}>".encode(), 1.0, (0.9, 0, 0, 9, 9))
    sample = Sample((ENGINE.population.mean + own)[None].astype(np.float32), 12.0, crop)
    return Face((100 * place, 0, 100 * place + 90, 90), 0.9, samples=(sample,))


@contextmanager
def made_up_engine():
    """Yields the list of the files that are searched."""
    searched = []

    def scan_files(items, engine, wanted, workers):
        for done, item in enumerate(items):
            workers.report("Looking at faces", done, len(items))
            searched.append(item.label)
            with item.open() as file:
                picture = Image.open(io.BytesIO(file.read()))
            faces = tuple(face_named(token, place) for place, token in enumerate(picture.info["faces"].split()))
            yield Scan(item.label, faces, size=(1000, 100), miniature=miniature_of(np.asarray(picture.convert("RGB"))))

    with ExitStack() as stack:
        for module in (enrolment, indexing, open_file):
            stack.enter_context(patch.object(module, "scan_files", scan_files))
        stack.enter_context(patch.object(session, "load_engine", lambda *_, **__: ENGINE))
        yield searched


def seen(gallery):
    """Each face of the library by its token."""
    return {
        gallery.picture(face.id).decode()[9:-1]: face for file in gallery.group().files for face in file.appearances
    }


def _look_of(letter):
    axis = ord(letter.lower()) - ord("a")
    return _AXES[axis] if letter.islower() else 0.56 * _AXES[axis] + 0.828 * _AXES[25 - axis]


def _random(text):
    return np.random.default_rng(zlib.crc32(text.encode()))
