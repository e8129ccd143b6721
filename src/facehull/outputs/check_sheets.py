"""Contact sheets of redacted copies, for looking through them quickly. They are made from the copies alone."""

from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path

import cv2
import numpy as np

from facehull.arrays import Pixels
from facehull.errors import NotMediaError
from facehull.face import Face
from facehull.files import write_file
from facehull.media.photo import encode_jpeg
from facehull.media.sources import Item
from facehull.names import storable
from facehull.outputs.drawing import sheet
from facehull.outputs.naming import is_own
from facehull.parallel import batched, ordered_map
from facehull.results import Doubt, Redacted
from facehull.scanning.relocating import pixels_with
from facehull.vision.detection import shrink, window

_TILE, _COLUMNS, _TILES_A_SHEET = 256, 6, 30
_MOST_PLACES = 2 * _TILES_A_SHEET
_FRAME_EVERY, _MOST_FRAMES = 2.0, _TILES_A_SHEET
_MARK, _RED = "Sheet by facehull", (255, 0, 0)
_Tile = tuple[bytes | Pixels, str]


def write_check_sheets(results: Sequence[Redacted], folder: Path, jobs: int | None = None) -> list[Path]:
    """First the most doubtful places from close up, and then every copy, the most doubtful first."""
    copies = sorted((each for each in results if each.copy), key=lambda each: -_most_doubt(each))
    places = sorted(((each, doubt) for each in copies for doubt in each.doubts), key=lambda pair: -pair[1].suspicion)
    parts = {
        "Is a face in sight at a red box?": ordered_map(lambda pair: _close_up(*pair), places[:_MOST_PLACES], jobs),
        "The copies": (tile for tiles in ordered_map(lambda each: [*_overview(each)], copies, jobs) for tile in tiles),
    }
    paths = (folder / f"check-{number:04}.jpg" for number in count(1))
    free, written = (path for path in paths if not path.exists() or is_own(path, _MARK)), []
    for title, tiles in parts.items():
        for batch in batched(tiles, _TILES_A_SHEET):
            written.append(next(free))
            write_file(written[-1], encode_jpeg(sheet(batch, title, _COLUMNS, _TILE), _MARK))
    for earlier in set(folder.glob("check-*.jpg")).difference(written):
        if is_own(earlier, _MARK):  # It may show who is hidden by now.
            earlier.unlink()
    return written


def _most_doubt(result: Redacted) -> float:
    return max((doubt.suspicion for doubt in result.doubts), default=0)


def _close_up(result: Redacted, doubt: Doubt) -> _Tile:
    pixels = pixels_with(Face(doubt.box, 0.0, time=doubt.time), _item(result))
    corners = np.reshape(doubt.box, (2, 2))
    middle, reach = corners.mean(0), 1.2 * max(np.ptp(corners, axis=0).max(), 1)
    start, place = window(middle - reach, middle + reach, pixels.shape[1::-1])
    picture, caption = _tile(result, pixels[place], [corners - start], doubt.time)
    return picture, f"{caption}{','.join(map(str, doubt.box))}"


def _overview(result: Redacted) -> Iterator[_Tile]:
    item = _item(result)
    try:
        photo = item.photo(at_least=_TILE)
        yield _tile(result, photo.pixels, [np.reshape(each.box, (2, 2)) * photo.scale for each in result.doubts], None)
    except NotMediaError:
        with item.clip() as clip:
            step, due = 1.0 if item.has_pages() else max(_FRAME_EVERY, (clip.duration or 0) / _MOST_FRAMES), 0.0
            for frame in clip.frames():
                if frame.time >= due:
                    yield _tile(result, frame.pixels(), [], frame.time)
                    due += step


def _tile(result: Redacted, pixels: Pixels, boxes: Sequence[np.ndarray], time: float | None) -> _Tile:
    """The whole picture, on a white square."""
    zoom = _TILE / max(pixels.shape[:2])
    size = np.rint(np.array(pixels.shape[1::-1]) * zoom).astype(int).clip(1, _TILE)
    (left, top), square = (_TILE - size) // 2, np.full((_TILE, _TILE, 3), 255, np.uint8)
    square[top : top + size[1], left : left + size[0]] = cv2.resize(shrink(pixels, _TILE)[0], size.tolist())
    for corners in boxes:
        cv2.rectangle(square, *(corners * zoom + (left, top) + [[-2], [2]]).astype(int).tolist(), _RED, 2)
    return square, storable(Path(result.copy or "").name) + ("\n" if time is None else f"\n{time:.2f} s  ")


def _item(result: Redacted) -> Item:
    return Item(result.copy or "", result.copy or "")
