"""Who is on screen when: each person's spans, also as subtitles and as a timeline for editors."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path

from facehull.errors import UnreadableError
from facehull.extras import require
from facehull.files import write_file
from facehull.library.gallery import Gallery
from facehull.media.sources import Item, Sources, flatten, items_of
from facehull.names import storable
from facehull.options import PathLike, Progress
from facehull.outputs.naming import OutputNames, mark_of, sealed
from facehull.outputs.subtitles import webvtt
from facehull.results import MediaFile, Presence, Timeline

Span = tuple[float, float]
_mark = partial(mark_of, "Timeline")
_SHORTEST_ABSENCE = 0.5


def timeline(
    gallery: Gallery,
    clips: Sources,
    *,
    vtt: PathLike | None = None,
    otio: PathLike | None = None,
    remember: bool = True,
    progress: Progress | None = None,
) -> list[Timeline]:
    """Index these clips, and give each one's people. `vtt` and `otio` are folders to write to."""
    if otio is not None:
        require("opentimelineio", "editors")
    clips = list(flatten(clips))
    items = {item.label: item for item in items_of(clips)}
    formats = [
        (OutputNames(Path(folder), list(items.values()), _mark), suffix, as_text)
        for folder, suffix, as_text in ((vtt, ".vtt", _as_webvtt), (otio, ".otio", _as_otio))
        if folder is not None
    ]
    timelines = []
    for file in gallery.group(clips, remember=remember, progress=progress).files:
        item = items.get(file.source) or Item(file.source, file.source)
        if not file.is_video:
            if file.error or not item.below:
                timelines.append(Timeline(file.source, (), file.error or "it is a photo, and a timeline needs a clip"))
            continue
        result, written = Timeline(file.source, _people(file), file.error), []
        try:
            for names, suffix, as_text in formats:
                text = as_text(result, item)
                write_file(target := names.free(item, suffix), sealed(text, _mark(item)), like=item.path)
                written.append(str(target))
        except UnreadableError as error:
            result = replace(result, error=str(error))
        timelines.append(replace(result, written=tuple(written)))
    return timelines


def merged(spans: Iterable[Span]) -> tuple[Span, ...]:
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and start - joined[-1][1] < _SHORTEST_ABSENCE - 1e-6:
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    return tuple(joined)


def _people(file: MediaFile) -> tuple[Presence, ...]:
    tracks = defaultdict(list)
    for seen in file.appearances:
        if seen.label != "hidden" and seen.face.start is not None and seen.face.end is not None:
            tracks[seen.name, seen.group].append((seen.face.start, seen.face.end))
    spans = {who: merged(each) for who, each in tracks.items()}
    people = (Presence(*who, round(sum(end - start for start, end in each), 3), each) for who, each in spans.items())
    return tuple(sorted(people, key=lambda each: -each.seconds))


def _as_webvtt(result: Timeline, item: Item) -> str:
    return webvtt(sorted((*span, each.title) for each in result.people for span in each.spans), _mark(item))


def _as_otio(result: Timeline, item: Item) -> str:
    """A track for each person, cut from the clip itself."""
    from opentimelineio import opentime, schema

    with item.clip() as clip:
        rate, first, duration = clip.rate, clip.first_frame, clip.duration

    def frames(start: int, count: int) -> "opentime.TimeRange":
        return opentime.TimeRange(opentime.RationalTime(start, rate), opentime.RationalTime(count, rate))

    address = Path(item.absolute_label).as_uri() if item.path else storable(item.label)
    whole = frames(first, round(duration * rate)) if duration else None
    edit = schema.Timeline(storable(Path(item.label).name), [], opentime.RationalTime(first, rate), {"by": _mark(item)})
    for each in result.people:
        track, reached = schema.Track(each.title), 0
        for start, end in ((round(start * rate), round(end * rate)) for start, end in each.spans):
            if start > reached:
                track.append(schema.Gap(source_range=frames(0, start - reached)))
            reached = max(end, start + 1)
            source = schema.ExternalReference(address, whole)
            track.append(schema.Clip(each.title, source, frames(first + start, reached - start)))
        edit.tracks.append(track)
    return edit.to_json_string()
