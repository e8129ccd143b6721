"""Video files, decoded by FFmpeg."""

import io
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import IO, Any

import av
import numpy as np
from av.video.reformatter import VideoReformatter

from facehull.arrays import Pixels
from facehull.errors import NotMediaError, UnreadableError, cause_of
from facehull.media.clip import THUMBNAIL_SIZE, Clip, Frame
from facehull.media.frames import Size, deinterlaced, shown_pixels, shown_size
from facehull.media.opening import check_size
from facehull.media.pixels import DisplayMatrix
from facehull.media.times import first_time

# FFmpeg also opens playlists and scripts, which name other files and addresses. Only real containers are let through.
_CONTAINERS = (
    "mov,matroska,avi,mpegts,mpeg,asf,flv,ogg,mxf,dv,h264,hevc,m4v,mpegvideo,ivf,yuv4mpegpipe,rm,mp3,wav,flac,aac"
)
_OPTIONS = {"format_whitelist": _CONTAINERS, "protocol_whitelist": "none"}
MAX_FRAME_PIXELS = 70_000_000
_MISSING_SECONDS, _LONGEST_PAUSE = 0.5, 10.0
_WORTH_SEEKING, _KEY_FRAMES_APART, _MEASURED_UP_TO = 1.0, 10.0, 200_000_000
_TIMECODE = re.compile(r"(\d\d):(\d\d):(\d\d)([:;.])(\d{1,3})")


class Clock:
    """Times that only rise, from a stream's own: raw streams have none, and joined ones start again or leap."""

    def __init__(self, longest_pause: float, start: float = 0.0) -> None:
        self._longest_pause, self._shift, self._last, self._next = longest_pause, 0.0, -np.inf, start

    def continued(self, time: float | None, duration: float) -> float:
        if time is None:
            time = self._next - self._shift
        elif not self._last < time + self._shift <= self._next + self._longest_pause:
            is_slip = abs(time + self._shift - self._next) < 1  # A frame out of order must not move all later ones.
            time, self._shift = (self._next - self._shift, self._shift) if is_slip else (time, self._next - time)
        self._last, self._next = time + self._shift, time + self._shift + duration
        return self._last


class Video(Clip):
    def __init__(self, file: IO[bytes], threads: int = 0) -> None:
        self._file, self._bytes = file, file.seek(0, io.SEEK_END)
        file.seek(0)
        try:
            self.container = av.open(_Unnamed(file), "r", container_options=_OPTIONS)
        except (av.FFmpegError, OSError, ValueError) as error:
            raise NotMediaError("not a photo or video, or one that is damaged or was not copied to its end") from error
        videos = [each for each in self.container.streams.video if not each.disposition & each.disposition.attached_pic]
        if not videos or videos[0].codec_context is None:
            self.container.close()
            if videos:
                raise UnreadableError("the video's codec is not supported")
            raise NotMediaError("sound only, not a video")
        self.stream = videos[0]
        self.stream.codec_context.thread_type, self.stream.codec_context.thread_count = "AUTO", threads
        self.start = (self.container.start_time or 0) / av.time_base
        self.duration = self.container.duration / av.time_base if self.container.duration else None
        self.rate = float(self.stream.guessed_rate or 25)
        self.taken, self.first_frame, self.media_type = self._taken(), self._first_frame(), self._media_type()
        self._sought, self._previous = 0.0, None
        self._clock = self.new_clock()
        self._thumbnailer = VideoReformatter()
        self._layout: tuple[Size, DisplayMatrix] | None = None

    def _taken(self) -> str | None:
        """Apple's field has the camera's own clock. The usual one has universal time."""
        tags = {key.lower(): value for key, value in self.container.metadata.items()}
        return first_time([tags.get("com.apple.quicktime.creationdate"), tags.get("creation_time"), tags.get("date")])

    def _media_type(self) -> str | None:
        name = self.container.format.name
        media_type = "video/mp4" if "mp4" in name else "video/webm" if "webm" in name else None
        return media_type if self.duration and abs(self.start) < 0.1 else None

    def _first_frame(self) -> int:
        """The number of the first frame by the clip's own timecode, which has a semicolon if it drops frames."""
        holders = (self.stream, self.container, *self.container.streams)
        codes = (value for each in holders for key, value in each.metadata.items() if key.lower() == "timecode")
        if not (found := _TIMECODE.fullmatch(next(codes, ""))):
            return 0
        minutes, dropped = 60 * int(found[1]) + int(found[2]), round(self.rate / 15) * (found[4] != ":")
        return (60 * minutes + int(found[3])) * round(self.rate) + int(found[5]) - dropped * (minutes - minutes // 10)

    def new_clock(self) -> Clock:
        """For one stream. Broadcast containers can be joined end to end, and only there is a leap no real pause."""
        return Clock(_LONGEST_PAUSE if self._is_broadcast else np.inf, self._sought)

    def share_done(self, time: float) -> float:
        """By the bytes that are read, where the clip's length is not stored or cannot be trusted."""
        if self.duration and not self._is_broadcast:
            return min(time / self.duration, 1)
        return self._file.tell() / self._bytes

    def measure(self) -> float:
        if self.duration and (self._bytes > _MEASURED_UP_TO or not self._is_broadcast):
            return self.duration
        clock, end = self.new_clock(), 0.0
        with suppress(av.FFmpegError):
            for packet in filter(lambda packet: packet.size, self.container.demux(self.stream)):
                unit, stamp = float(packet.time_base), packet.pts if packet.dts is None else packet.dts
                duration = (packet.duration or 0) * unit or 1 / self.rate
                end = clock.continued(stamp and stamp * unit - self.start, duration) + duration
        return end

    def skip_to(self, time: float) -> None:
        """The frames before that time are decoded only where need be."""
        early = time - _KEY_FRAMES_APART * self._is_broadcast
        if self.duration and early > _WORTH_SEEKING and time <= self.duration:
            next(self.frames())  # It says what shape the clip has.
            self.container.seek(round((early + self.start) * av.time_base))
            self._sought = early
            self._clock = self.new_clock()
        self.first = time

    @property
    def _is_broadcast(self) -> bool:
        return self.container.format.name in ("mpegts", "mpeg")

    def frames_and_sound(self) -> Iterator[Any]:
        _check_frame_size(self.stream.codec_context.width or 1, self.stream.codec_context.height or 1)
        last: Frame | None = None
        reached, damage = 0.0, None
        try:
            for packet in self.container.demux():
                if packet.pts is not None:
                    reached = max(reached, float((packet.pts + (packet.duration or 0)) * packet.time_base) - self.start)
                if packet.stream is not self.stream:
                    yield packet
                    continue
                try:
                    decoded = packet.decode()
                except av.FFmpegError as error:  # Later frames may be sound again.
                    damage = damage or f"damaged near {last.time if last else 0:.1f} s ({cause_of(error)})"
                    continue
                for frame in decoded:
                    last = self._wrap(frame)
                    if last.time + last.duration > self.first:
                        yield last
        except (av.FFmpegError, OSError) as error:
            damage = damage or f"damaged near {reached:.1f} s ({cause_of(error)})"
        if last is None:
            raise UnreadableError(f"no frame of the video can be decoded{f': {damage}' if damage else ''}")
        # Matroska counts its duration from zero, wherever its first frame lies.
        promised = self.duration and self.duration - (self.start if "matroska" in self.container.format.name else 0)
        if promised and promised - reached > max(_MISSING_SECONDS, 2 * last.duration):
            damage = f"the clip ends early, at {last.time + last.duration:.1f} s of {promised:.1f} s"
        self.problem = damage

    def _wrap(self, frame: Any) -> Frame:
        stretch = float(self.stream.sample_aspect_ratio or 1)
        size = (round(frame.width * max(stretch, 1)), round(frame.height / min(stretch, 1)))
        _check_frame_size(*size)
        if self._layout is None:
            shown = frame.side_data.get("DISPLAYMATRIX")
            matrix = np.frombuffer(shown, np.int32) if shown else np.eye(3, dtype=int).ravel()
            self._layout = size, (int(matrix[0]), int(matrix[1]), int(matrix[3]), int(matrix[4]))
        duration = float((frame.duration or 0) * (frame.time_base or 0)) or 1 / self.rate
        time = self._clock.continued(None if frame.time is None else max(frame.time - self.start, 0.0), duration)
        zoom = min(whole / own for whole, own in zip(self._layout[0], size, strict=True))
        fitted = max(round(size[0] * zoom), 1), max(round(size[1] * zoom), 1)
        small = self._thumbnailer.reformat(frame, *THUMBNAIL_SIZE, "gray", interpolation="POINT", threads=1)
        before, self._previous, layout = self._previous, frame if frame.interlaced_frame else None, self._layout

        def pixels(scale: float = 1.0) -> Pixels:
            own, whole = ((round(width * scale), round(height * scale)) for width, height in (fitted, layout[0]))
            return shown_pixels(deinterlaced(frame, before), own, whole, layout[1])

        detail = (1 / zoom, partial(pixels, 1 / zoom)) if zoom < 1 else ()
        return Frame(time, duration, shown_size(*layout), small.to_ndarray().copy(), pixels, *detail)


class _Unnamed:
    """A file without its name, so that FFmpeg goes by content alone."""

    def __init__(self, file: IO[bytes]) -> None:
        self.read, self.tell, self._file = file.read, file.tell, file

    def seek(self, offset: int, whence: int = 0) -> int:
        try:
            return self._file.seek(offset, whence)
        except (OSError, ValueError):  # FFmpeg probes before the start of a short file, and expects a refusal.
            return -1


def _check_frame_size(width: int, height: int) -> None:
    check_size(width, height)
    if width * height > MAX_FRAME_PIXELS:
        raise UnreadableError(f"frames exceed the limit of {MAX_FRAME_PIXELS // 10**6} megapixels; shrink the video")
