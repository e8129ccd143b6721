"""Annotated copies of photos and clips, subtitles, and the picture that explains a match."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import count
from pathlib import Path

import numpy as np

from facehull.arrays import Pixels
from facehull.errors import NotMediaError, UsageError
from facehull.face import Box
from facehull.files import write_file
from facehull.library.gallery import Gallery
from facehull.media.clip import Clip, Frame
from facehull.media.photo import encode_jpeg
from facehull.media.slides import Pages, write_pages
from facehull.media.sources import Item, Source, items_of
from facehull.options import PathLike, Progress
from facehull.outputs.drawing import UNKNOWN, draw_labels, sheet
from facehull.outputs.naming import OutputNames, is_own, mark_of, sealed
from facehull.outputs.subtitles import webvtt
from facehull.results import Appearance, MediaFile
from facehull.vision.crops import cut_out
from facehull.vision.detection import Detection

_mark = partial(mark_of, "Annotated")


def annotate(
    source: Source | Item,
    matches: Sequence[Appearance],
    target: PathLike,
    *,
    progress: Callable[[float], None] | None = None,
) -> list[Path]:
    """Draw the matches on their photo or clip: a JPEG, or an MP4 with its sound and WebVTT subtitles beside it.

    A TIFF with pages stays one. `target` gets the suffix that fits. Subtitles that someone has edited are left alone.
    Gives the files written.
    """
    items = list(items_of(source))
    if len(items) != 1:
        raise UsageError("annotate takes one photo or clip")
    item, target = items[0], Path(target)
    try:
        photo = item.photo()
    except NotMediaError:
        with item.clip() as clip:
            if isinstance(clip, Pages):
                return _annotate_pages(item, clip, matches, _output(item, target, ".tif"))
            return _annotate_clip(item, clip, matches, _output(item, target, ".mp4"), progress)
    target = _output(item, target, ".jpg")
    write_file(target, encode_jpeg(_labelled(photo.pixels, matches), _mark(item), photo.profile))
    return [target]


class OutputFolder:
    """Annotated copies, and the pictures that explain them."""

    def __init__(self, folder: Path, items: Sequence[Item], gallery: Gallery, progress: Progress) -> None:
        self._names, self._gallery, self._progress = OutputNames(folder, items, _mark), gallery, progress
        self._items = {item.label: item for item in items}

    def write(self, result: MediaFile) -> None:
        if result.error and not result.matches:
            return
        item = self._items[result.source]
        suffix = ".jpg" if not result.is_video else ".tif" if item.has_pages() else ".mp4"
        target = self._names.free(item, suffix, companion=".vtt" if suffix == ".mp4" else None)
        progress = partial(self._progress, "Writing the annotated clip")
        annotate(item, result.matches, target, progress=lambda done: progress(done, 1))
        explained = [match for match in result.matches if match.explanation]
        for number, picture in enumerate(explanation_pictures(self._gallery, item, explained) if explained else (), 1):
            write_file(self._names.free(item, ".jpg", f"-why-{number}"), picture)


def explanation_pictures(gallery: Gallery, item: Item, matches: Sequence[Appearance]) -> list[bytes]:
    """For each explained match, a JPEG of the face beside the enrolled pictures that it relied on."""
    pictures = []
    for match, face in zip(matches, face_crops(item, matches), strict=True):
        why = match.explanation
        assert why is not None
        tiles: list[tuple[bytes | Pixels, str]] = [(face, f"this face\nscore {match.score:.2f}")]
        for each in why.support:
            tiles.append((gallery.picture(each.face_id, each.time), f"{each.name}\nweight {each.weight:.2f}"))
        rival = f"; runner-up {why.runner_up} ({why.runner_up_score:.2f})" if why.runner_up else ""
        pictures.append(encode_jpeg(sheet(tiles, f"{match.name or UNKNOWN}{rival}"), comment=_mark(item)))
    return pictures


def face_crops(item: Item, matches: Sequence[Appearance]) -> list[Pixels]:
    def crop(pixels: Pixels, match: Appearance) -> Pixels:
        return cut_out(pixels, Detection(np.array(match.face.box, float), None, 1.0))[0]

    if not matches or matches[0].face.time is None:
        pixels = item.photo().pixels
        return [crop(pixels, match) for match in matches]
    waiting, crops = sorted(range(len(matches)), key=lambda index: -(matches[index].face.time or 0)), {}
    with item.clip() as clip:
        for frame in clip.frames():
            while waiting and frame.time >= (matches[waiting[-1]].face.time or 0) - 1e-3:
                crops[waiting[-1]] = crop(frame.pixels(), matches[waiting[-1]])
                waiting.pop()
            if not waiting:
                break
    return [crops.get(index, np.zeros((8, 8, 3), np.uint8)) for index in range(len(matches))]


def _output(item: Item, target: Path, suffix: str) -> Path:
    kept = (suffix, {".jpg": ".jpeg", ".tif": ".tiff"}.get(suffix))
    target = target if target.suffix.lower() in kept else target.with_suffix(suffix)
    if item.path and target.exists() and target.samefile(item.path):
        raise UsageError(f"{target} is the original, which is never changed; choose another name")
    return target


def _labelled(pixels: Pixels, matches: Iterable[Appearance]) -> Pixels:
    return draw_labels(pixels, [(match.face.box, match.name) for match in matches])


def _annotate_pages(item: Item, pages: Pages, matches: Sequence[Appearance], target: Path) -> list[Path]:
    drawn = (_labelled(pixels, (each for each in matches if each.face.time == at)) for at, pixels in pages.pages())
    write_pages(target, drawn, _mark(item))
    return [target]


def _annotate_clip(
    item: Item, clip: Clip, matches: Sequence[Appearance], target: Path, progress: Callable[[float], None] | None
) -> list[Path]:
    from facehull.media.video_writer import rewrite_clip

    spans = np.array([(match.face.start or 0, match.face.end or 0) for match in matches]).reshape(-1, 2)
    paths = [np.array([(time, *box) for time, box in match.face.path or [(0, match.face.box)]]) for match in matches]

    def box_at(index: int, time: float) -> Box:
        x1, y1, x2, y2 = (round(float(np.interp(time, paths[index][:, 0], side))) for side in paths[index].T[1:])
        return x1, y1, x2, y2

    def redraw(frame: Frame) -> Pixels:
        if progress:
            progress(clip.share_done(frame.time))
        present = np.flatnonzero((spans[:, 0] <= frame.time + 1e-3) & (frame.time + 1e-3 < spans[:, 1]))
        return draw_labels(frame.pixels(), [(box_at(row, frame.time), matches[row].name) for row in present.tolist()])

    rewrite_clip(clip, target, redraw, label=(mark := _mark(item)))
    cues = ((match.face.start or 0, match.face.end or 0, match.name or UNKNOWN) for match in matches)
    names = (target.with_name(f"{target.stem}{f'-{copy}' * (copy > 1)}.vtt") for copy in count(1))
    subtitles = next(path for path in names if not path.exists() or is_own(path, mark))
    write_file(subtitles, sealed(webvtt(cues, mark), mark))
    return [target, subtitles]
