"""Scanning any mix of photos and clips: photos side by side, and each clip with all the cores."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from facehull.errors import NotMediaError, UnreadableError
from facehull.face import Face
from facehull.media.sources import Item
from facehull.options import Options, Progress
from facehull.parallel import batched, ordered_map
from facehull.scanning.photos import scan_photo
from facehull.scanning.scan import Scan, Wanted
from facehull.vision.engine import Engine

MOST_SAMPLES_A_CLIP = 4000
_FILES_A_TASK = 16
_ACTIVITY = "Looking at faces"


@dataclass(frozen=True)
class Workers:
    """Where the work runs, and who hears of it."""

    jobs: int | None = None
    scheduler: str | None = None
    progress: Progress | None = None

    @classmethod
    def of(cls, options: Options, progress: Progress | None = None) -> "Workers":
        return cls(options.jobs, options.scheduler, progress or options.progress)

    def for_part(self, before: int, total: int, activity: str | None = None) -> "Workers":
        """For a part of a larger job, of which `before` items are done."""
        return replace(self, progress=lambda own, done, _: self.report(activity or own, before + done, total))

    def report(self, activity: str, done: float, total: float) -> None:
        if self.progress:
            self.progress(activity, done, total)


def scan_parts(items: Sequence[Item], engine: Engine, wanted: Wanted, workers: Workers) -> Iterator[Scan]:
    """Scans in the order of `items`. A file that cannot be read gives a scan with an error."""
    workers.report(_ACTIVITY, 0, len(items))
    if workers.scheduler:
        from facehull.scanning.cluster import cluster_map

        batches = batched(map(Item.absolute, items), _FILES_A_TASK)
        results = cluster_map(partial(_scan_batch, engine=engine, wanted=wanted), batches, workers.scheduler)
        for done, scan in enumerate(scan for batch in results for scan in batch):
            yield scan
            workers.report(_ACTIVITY, done + 1, len(items))
        return
    alone = len(items) == 1
    attempt = partial(_try_photo, engine=engine, wanted=wanted, jobs=workers.jobs if alone else 1)
    photos = ordered_map(attempt, items, 1 if alone else workers.jobs)
    for done, (item, photo) in enumerate(zip(items, photos, strict=True)):
        if photo is None:
            yield from _try_clip(item, engine, wanted, workers.for_part(done, len(items)))
        else:
            yield photo
        workers.report(_ACTIVITY, done + 1, len(items))


def scan_files(items: Sequence[Item], engine: Engine, wanted: Wanted, workers: Workers) -> Iterator[Scan]:
    """Exactly one scan for each item."""
    return _joined(scan_parts(items, engine, wanted, workers))


def _joined(parts: Iterable[Scan]) -> Iterator[Scan]:
    faces: list[Face] = []
    most = MOST_SAMPLES_A_CLIP
    for part in parts:
        faces += [face.thinned(most) for face in part.faces]
        while part.is_video and most > 2 and sum(len(face.samples) for face in faces) > MOST_SAMPLES_A_CLIP:
            most //= 2
            faces = [face.thinned(max(most, 2)) for face in faces]
        if part.last_part:
            yield replace(part, faces=tuple(sorted(faces, key=lambda face: face.start or 0)))
            faces, most = [], MOST_SAMPLES_A_CLIP


def _scan_batch(items: list[Item], engine: Engine, wanted: Wanted) -> list[Scan]:
    return list(scan_files(items, engine, wanted, Workers(jobs=1)))


def _try_photo(item: Item, engine: Engine, wanted: Wanted, jobs: int | None) -> Scan | None:
    try:
        return scan_photo(item, engine, wanted, jobs)
    except NotMediaError:
        return None
    except UnreadableError as error:
        return Scan(item.label, error=str(error))


def _try_clip(item: Item, engine: Engine, wanted: Wanted, workers: Workers) -> Iterator[Scan]:
    from facehull.scanning.clips import scan_clip

    try:
        yield from scan_clip(item, engine, wanted, workers.jobs, lambda share: workers.report(_ACTIVITY, share, 1))
    except UnreadableError as error:
        other = isinstance(error, NotMediaError) and not item.must_be_media
        yield Scan(item.label, error=None if other else str(error), passed_over=other)
