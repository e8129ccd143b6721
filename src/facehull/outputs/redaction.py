"""Copies of photos and clips with faces painted over. They are made from the pixels and the sound alone."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, count
from pathlib import Path

import numpy as np

from facehull.arrays import Matrix, Pixels
from facehull.errors import NotMediaError, UnreadableError, UsageError
from facehull.face import Face
from facehull.files import share_like, write_file
from facehull.library.gallery import Gallery
from facehull.library.recognition.consent import Consent
from facehull.media.clip import Frame
from facehull.media.photo import Photo, encode_like, photo_of
from facehull.media.slides import Pages, write_pages
from facehull.media.sources import Item, Sources, items_of
from facehull.media.video_writer import rewrite_clip
from facehull.names import People
from facehull.options import PathLike, Progress
from facehull.outputs.naming import OutputNames, mark_of
from facehull.parallel import ordered_map
from facehull.results import Appearance, Redacted
from facehull.scanning.every_face import faces_in_photo, watch_clip
from facehull.scanning.photos import on_page
from facehull.vision.covering import Sighting, covers_of, with_margins
from facehull.vision.detection import overlap

PAINT = (96, 96, 96)
"""Flat, since a blur or a mosaic can be recognised, and partly undone."""
_SAME_FACE = 0.5
_mark = partial(mark_of, "Redacted")


def redact(
    gallery: Gallery,
    sources: Sources,
    out: PathLike,
    *,
    keep: People = (),
    only: People = (),
    progress: Progress | None = None,
) -> list[Redacted]:
    """Write copies to the folder `out` that paint over everyone, everyone but those to `keep`, or `only` some."""
    return list(redact_each(gallery.consent(keep, only), sources, Path(out), progress or (lambda *_: None)))


def redact_each(consent: Consent, sources: Sources, out: Path, progress: Progress) -> Iterator[Redacted]:
    items = list(items_of(sources))
    if any(item.below and out.resolve() == Path(item.label).parents[len(item.below) - 1].resolve() for item in items):
        raise UsageError(f"{out} holds the originals; give another folder for the copies")
    items = [item for item in items if not (item.below and _is_copy(item, out))]
    names = OutputNames(out, items, _mark)
    photos = ordered_map(lambda item: _photo(item, consent), items, consent.jobs, ahead=2)
    for number, (item, photo) in enumerate(zip(items, photos, strict=True)):
        progress("Painting over faces", number, len(items))
        try:
            if isinstance(photo, NotMediaError):
                yield (_pages if item.has_pages() else _clip)(item, consent, names, progress)
            elif isinstance(photo, UnreadableError):
                raise photo
            else:
                result, (content, suffix) = photo
                write_file(target := names.free(item, suffix), content, like=item.path)
                yield replace(result, copy=str(target))
        except UnreadableError as error:
            if item.must_be_media or not isinstance(error, NotMediaError):
                earlier = filter(Path.exists, (names.find(item, suffix) for suffix in (".jpg", ".png", ".tif", ".mp4")))
                warning = "".join(f"; its earlier copy, {path}, is as it was" for path in earlier)
                yield Redacted(item.label, error=f"{error}{warning}")


def _is_copy(item: Item, out: Path) -> bool:
    """The folder for the copies may lie within that of the originals."""
    path, out = Path(item.label).resolve(), out.resolve()
    return path.is_relative_to(out) and not Path(item.label).parents[len(item.below) - 1].resolve().is_relative_to(out)


def _photo(item: Item, consent: Consent) -> tuple[Redacted, tuple[bytes, str]] | UnreadableError:
    try:
        photo = item.photo()
        result, pixels = _picture(item.label, photo, consent.marked(item), consent)
    except UnreadableError as error:
        return error
    return result, encode_like(photo, pixels, _mark(item))


def _pages(item: Item, consent: Consent, names: OutputNames, progress: Progress) -> Redacted:
    marked, visible, hidden = consent.marked(item), list[Appearance](), 0

    def painted(pages: Pages) -> Iterator[Pixels]:
        nonlocal hidden
        for second, pixels in pages.pages():
            progress("Painting over faces", pages.share_done(second), 1)
            on_it = [face for face in marked if int(face.time or 0) == second]
            result, copy = _picture(item.label, photo_of(pixels), on_it, consent)
            visible.extend(replace(match, face=on_page(match.face, second)) for match in result.visible)
            hidden += result.hidden
            yield copy

    with item.clip() as pages:
        assert isinstance(pages, Pages)
        write_pages(target := names.free(item, ".tif"), painted(pages), _mark(item))
    share_like(target, item.path)
    return Redacted(item.label, str(target), hidden, tuple(visible), pages.problem)


def _picture(label: str, photo: Photo, marked: list[Face], consent: Consent) -> tuple[Redacted, Pixels]:
    found = faces_in_photo(consent.engine, photo, describe=not consent.hides_everyone)
    places, marks = (np.reshape(boxes, (-1, 4)) for boxes in ([box for box, _ in found], [face.box for face in marked]))
    is_marked, matches = overlap(places, marks) > _SAME_FACE, consent.visible(label, [face for _, face in found])
    matches = [None if row.any() else match for row, match in zip(is_marked, matches, strict=True)]
    boxes = [*places[[match is None for match in matches]], *marks[~is_marked.any(0)]]
    result = Redacted(label, None, len(boxes), tuple(filter(None, matches)))
    return result, _painted(photo.pixels, map(with_margins, boxes))


def _clip(item: Item, consent: Consent, names: OutputNames, progress: Progress) -> Redacted:
    visible: list[Appearance] = []

    def spare(track: Face) -> bool:
        visible.extend(shown := list(filter(None, consent.visible(item.label, [track]))))
        return bool(shown)

    def report(time: float) -> None:
        progress("Searching every frame", clip.share_done(time), 1)

    with item.clip() as clip:
        watched = watch_clip(clip, consent.engine, None if consent.hides_everyone else spare, consent.jobs, report)
    starting, frames = defaultdict(list), count()
    stored = (_sightings_of(face, watched.times) for face in consent.marked(item))
    marked = (covers_of(sightings, watched.times, watched.shots) for sightings in stored)
    found = list(covers_of(watched.sightings, watched.times, watched.shots))
    for first, boxes in chain(found, *marked):
        starting[first].append(iter(boxes))
    hidden, covers = len(found), list[Iterator[Matrix]]()

    def redraw(frame: Frame) -> Pixels:
        if (number := next(frames)) >= len(watched.times) or frame.time != watched.times[number]:
            raise UnreadableError("it changed while it was being read; run this again")
        progress("Writing the copy", clip.share_done(frame.time), 1)
        running = covers + starting.pop(number, [])
        current = [(cover, box) for cover in running if (box := next(cover, None)) is not None]
        covers[:] = [cover for cover, _ in current]
        return _painted(frame.pixels(), [box for _, box in current])

    with item.clip() as clip:
        rewrite_clip(clip, target := names.free(item, ".mp4"), redraw, label=_mark(item))
    share_like(target, item.path)
    visible.sort(key=lambda seen: seen.face.start or 0)
    return Redacted(item.label, str(target), hidden, tuple(visible), clip.problem)


def _sightings_of(face: Face, times: Matrix) -> list[Sighting]:
    path = face.path or ((face.time or 0, face.box),)
    frames = np.searchsorted(times, [time - 1e-3 for time, _ in path]).clip(max=len(times) - 1)
    return [Sighting(int(frame), np.array(box, float), 1.0) for frame, (_, box) in zip(frames, path, strict=True)]


def _painted(pixels: Pixels, boxes: Iterable[Matrix]) -> Pixels:
    pixels = pixels.copy()
    for box in boxes:
        (x1, y1), (x2, y2) = np.floor(box[:2]).clip(0).astype(int), np.ceil(box[2:]).clip(0).astype(int)
        pixels[y1:y2, x1:x2] = PAINT
    return pixels
