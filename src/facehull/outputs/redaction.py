"""Copies of photos and clips with faces painted over. They are made from the pixels and the sound alone."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, compress, count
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
from facehull.outputs.check_sheets import write_check_sheets
from facehull.outputs.earlier_copies import SUFFIXES, Copies
from facehull.outputs.painting import paint, share_painted
from facehull.parallel import ordered_map
from facehull.results import Appearance, Doubt, Redacted
from facehull.scanning.every_face import Suspect, suspects_in, watch_clip
from facehull.scanning.photos import on_page
from facehull.scanning.scan import box_within
from facehull.vision.detection import Detection, boxes_of, overlap, without_repeats
from facehull.vision.hiding.covering import BELIEVED, Cover, Covering, Sighting, cover_of
from facehull.vision.search import TINY

_SAME_FACE = 0.5
_MOST_DOUBTS, _SLIGHT_DOUBT = 5, 0.5


def redact(
    gallery: Gallery,
    sources: Sources,
    out: PathLike,
    *,
    keep: People = (),
    only: People = (),
    sheets: PathLike | None = None,
    progress: Progress | None = None,
) -> list[Redacted]:
    """Write copies to the folder `out` that paint over everyone, everyone but those to `keep`, or `only` some.

    The folder `sheets` gets contact sheets of the copies, with the most doubtful places first.
    """
    consent = gallery.consent(keep, only)
    folder = None if sheets is None else Path(sheets)
    results = list(redact_each(consent, sources, Path(out), progress or (lambda *_: None), folder))
    if folder:
        write_check_sheets(results, folder, consent.jobs)
    return results


def redact_each(
    consent: Consent, sources: Sources, out: Path, progress: Progress, sheets: Path | None = None
) -> Iterator[Redacted]:
    """`sheets` is where those go afterwards. Earlier ones there are no originals."""
    items = list(items_of(sources))
    for folder in filter(None, (out, sheets)):
        if any(
            item.below and folder.resolve() == Path(item.label).parents[len(item.below) - 1].resolve() for item in items
        ):
            raise UsageError(f"{folder} holds the originals; give another folder")
        items = [item for item in items if not (item.below and _is_copy(item, folder))]
    if sheets and sheets.resolve().is_relative_to(out.resolve()):
        raise UsageError(f"the sheets would be passed on with the copies; give them a folder outside {out}")
    copies, last = Copies(out, items, consent.hiding), None
    for result in _results(consent, items, copies, progress):
        yield from filter(None, [last])
        last = result
    if last:
        yield replace(last, stale=tuple(copies.stale()))


def _results(consent: Consent, items: list[Item], copies: Copies, progress: Progress) -> Iterator[Redacted]:
    photos = ordered_map(lambda item: _photo(item, consent, copies), items, consent.jobs, ahead=2)
    for number, (item, photo) in enumerate(zip(items, photos, strict=True)):
        progress("Painting over faces", number, len(items))
        try:
            if isinstance(photo, NotMediaError):
                yield (_pages if item.has_pages() else _clip)(item, consent, copies, progress)
            elif isinstance(photo, UnreadableError):
                raise photo
            else:
                result, (content, suffix) = photo
                write_file(target := copies.names.free(item, suffix), content, like=item.path)
                yield replace(result, copy=str(target))
        except UnreadableError as error:
            if item.must_be_media or not isinstance(error, NotMediaError):
                earlier = filter(Path.exists, (copies.names.find(item, suffix) for suffix in SUFFIXES))
                warning = "".join(f"; its earlier copy, {path}, is as it was" for path in earlier)
                yield Redacted(item.label, error=f"{error}{warning}")


def _is_copy(item: Item, out: Path) -> bool:
    """The folder for the copies may lie within that of the originals."""
    path, out = Path(item.label).resolve(), out.resolve()
    return path.is_relative_to(out) and not Path(item.label).parents[len(item.below) - 1].resolve().is_relative_to(out)


def _photo(item: Item, consent: Consent, copies: Copies) -> tuple[Redacted, tuple[bytes, str]] | UnreadableError:
    try:
        photo = item.photo()
        marked = consent.marked(item, copies.digest_of(item), photo)
        is_ours = photo.pixels.flags.writeable and not isinstance(item.content, np.ndarray)
        photo = photo if is_ours else replace(photo, pixels=photo.pixels.copy())
        return _picture(item.label, photo, marked, consent), encode_like(photo, copies.mark(item))
    except UnreadableError as error:
        return error


def _pages(item: Item, consent: Consent, copies: Copies, progress: Progress) -> Redacted:
    visible, doubts, hidden = list[Appearance](), list[Doubt](), 0

    def painted(pages: Pages) -> Iterator[Pixels]:
        nonlocal hidden
        marked = consent.marked(item, copies.digest_of(item), pages.size)
        for second, pixels in pages.pages():
            progress("Painting over faces", pages.share_done(second), 1)
            on_it = [face for face in marked if int(face.time or 0) == second]
            result = _picture(item.label, page := photo_of(pixels.copy()), on_it, consent)
            visible.extend(replace(match, face=on_page(match.face, second)) for match in result.visible)
            doubts.extend(replace(doubt, time=second) for doubt in result.doubts)
            hidden += result.hidden
            yield page.pixels

    with item.clip() as pages:
        assert isinstance(pages, Pages)
        write_pages(target := copies.names.free(item, ".tif"), painted(pages), copies.mark(item))
    share_like(target, item.path)
    return Redacted(item.label, str(target), hidden, tuple(visible), pages.problem, _most_doubtful(doubts))


def _picture(label: str, photo: Photo, marked: list[Face], consent: Consent) -> Redacted:
    """The photo's own pixels are painted."""
    suspects = suspects_in(consent.engine, photo, describe=not consent.hides_everyone)
    found = [each for each in suspects if each.suspicion >= 1 or each.face.samples]
    places, marks = boxes_of([each.detection for each in found]), np.reshape([face.box for face in marked], (-1, 4))
    is_marked, matches = overlap(places, marks) > _SAME_FACE, consent.visible(label, [each.face for each in found])
    matches = [None if row.any() else match for row, match in zip(is_marked, matches, strict=True)]
    shown = places[[match is not None for match in matches]]
    hidden = [each for each, match in zip(found, matches, strict=True) if not match]
    covers = [*_covers_beside(hidden, shown, consent.engine.detector.certain), *map(cover_of, marks)]
    paint(photo.pixels, covers, shown)
    faint = [each for each in suspects if _SLIGHT_DOUBT <= each.suspicion < 1 and each.detection.size >= TINY]
    is_apart = overlap(boxes_of([each.detection for each in faint]), shown, of_smaller=True).max(1, initial=0) < 0.5
    doubts = (
        Doubt(each.face.box, round(each.suspicion, 2))
        for each in compress(faint, is_apart)
        if share_painted(photo.pixels, each.detection.box) < 0.3
    )
    faces = without_repeats([Detection(cover.face, None, 1.0) for cover in covers], in_order=True)
    return Redacted(label, None, len(faces), tuple(filter(None, matches)), None, _most_doubtful(doubts))


def _covers_beside(hidden: list[Suspect], shown: Matrix, certain: float) -> Iterator[Cover]:
    """What lies mostly on a face that is shown is that face again, or a part of it, unless it is plainly another."""
    boxes = boxes_of([each.detection for each in hidden])
    shared, within = (overlap(boxes, shown, of_smaller=way).max(1, initial=0) for way in (False, True))
    for each, box, is_as_large, is_on_it in zip(hidden, boxes, shared >= 0.25, within >= 0.6, strict=True):
        if each.face.samples or not (is_on_it and is_as_large):
            is_a_part = is_on_it and each.detection.score < certain and not each.face.samples
            yield cover_of(box, 0 if is_a_part else each.detection.score)


def _clip(item: Item, consent: Consent, copies: Copies, progress: Progress) -> Redacted:
    visible: list[Appearance] = []

    def spare(track: Face, descriptors: Matrix) -> list[bool]:
        (seen,) = consent.visible(item.label, [track])
        moments = consent.moments(seen, descriptors) if seen else [False] * len(descriptors)
        visible.extend([seen] if seen and any(moments) else [])
        return moments

    def report(time: float) -> None:
        progress("Searching every frame", clip.share_done(time), 1)

    with item.clip() as clip:
        watched = watch_clip(clip, consent.engine, None if consent.hides_everyone else spare, consent.jobs, report)
    stored = (_sightings_of(face, watched.times) for face in consent.marked(item, copies.digest_of(item), watched.size))
    found, *marked = (Covering(sightings, watched.times, watched.shots) for sightings in (watched.sightings, *stored))
    faces, starting, frames = list(found.stretches()), defaultdict(list), count()
    for stretch in chain(faces, found.darts(), *(each.stretches() for each in marked)):
        starting[stretch.first].append(stretch.covers())
    running = list[Iterator[Cover]]()

    def redraw(frame: Frame) -> Pixels:
        if (number := next(frames)) >= len(watched.times) or frame.time != watched.times[number]:
            raise UnreadableError("it changed while it was being read; run this again")
        progress("Writing the copy", clip.share_done(frame.time), 1)
        current = {each: cover for each in running + starting.pop(number, []) if (cover := next(each, None))}
        running[:] = current
        blinks = (cover_of(box, in_a_clip=True) for box in watched.blinks.get(number, ()))
        return paint(frame.pixels().copy(), [*current.values(), *blinks], watched.shown.get(number, ()))

    with item.clip() as clip:
        rewrite_clip(clip, target := copies.names.free(item, ".mp4"), redraw, label=copies.mark(item))
    share_like(target, item.path)
    visible.sort(key=lambda seen: seen.face.start or 0)
    doubts = (
        Doubt(box_within(each.box, watched.size), round(each.score / BELIEVED, 2), round(watched.times[each.frame], 3))
        for each in found.passed_over
    )
    return Redacted(item.label, str(target), len(faces), tuple(visible), clip.problem, _most_doubtful(doubts))


def _sightings_of(face: Face, times: Matrix) -> list[Sighting]:
    path = face.path or ((face.time or 0, face.box),)
    frames = np.searchsorted(times, [time - 1e-3 for time, _ in path]).clip(max=len(times) - 1)
    return [Sighting(int(frame), np.array(box, float), 1.0) for frame, (_, box) in zip(frames, path, strict=True)]


def _most_doubtful(doubts: Iterable[Doubt]) -> tuple[Doubt, ...]:
    return tuple(sorted(doubts, key=lambda doubt: -doubt.suspicion)[:_MOST_DOUBTS])
