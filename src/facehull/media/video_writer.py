"""Writing a clip again with its frames redrawn, and its times and sound kept."""

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from pathlib import Path
from typing import Any

import av

from facehull.arrays import Pixels
from facehull.errors import UnreadableError, UsageError, cause_of
from facehull.files import Sink, replacing
from facehull.media.clip import Clip, Frame
from facehull.media.video import Video

_TIME_BASE = Fraction(1, 90_000)
_PLAYS_EVERYWHERE = ("aac", "mp3", "mp3float")


def rewrite_clip(
    clip: Clip, target: Path, redraw: Callable[[Frame], Pixels], *, label: str = "VideoHandler", fastest: bool = False
) -> None:
    """As H.264 in MP4. Sound is copied if every player knows its codec, else it becomes AAC."""
    with replacing(target, nameless=True) as draft:
        deque(_encode(clip, str(draft), {"movflags": "faststart"}, redraw, label, fastest), 0)


def stream_clip(clip: Clip, redraw: Callable[[Frame], Pixels]) -> Iterator[bytes]:
    """The same in fragments, which can be played as they come."""
    sink, layout = Sink(), {"movflags": "delay_moov+default_base_moof", "frag_duration": "300000", "flush_packets": "1"}
    yield from filter(None, (sink.take() for _ in _encode(clip, sink, layout, redraw, "VideoHandler", True)))


def _encode(
    clip: Clip, target: Any, layout: dict[str, str], redraw: Callable[[Frame], Pixels], label: str, fastest: bool
) -> Iterator[None]:
    """Pauses after each frame, and at the end."""
    durations: dict[int, int] = {}

    def timed(packets: list[Any]) -> list[Any]:
        """Else the last frame would last no longer than the rate says."""
        for packet in packets:
            packet.duration = durations.pop(packet.pts, packet.duration)
        return packets

    try:
        with av.open(target, "w", format="mp4", options=layout) as output:
            options = {"crf": "23" if fastest else "20", "preset": "ultrafast" if fastest else "veryfast"}
            picture = output.add_stream("libx264", rate=Fraction(clip.rate).limit_denominator(1001), options=options)
            picture.metadata["handler_name"] = label
            codec = picture.codec_context
            codec.pix_fmt, codec.thread_type = "yuv420p", "AUTO"
            picture.time_base = codec.time_base = _TIME_BASE
            codec.colorspace = codec.color_primaries = codec.color_trc = 1
            sound, started = _Sound(clip, output), False
            for part in clip.frames_and_sound():
                if not isinstance(part, Frame):
                    sound.take(part)
                    continue
                pixels = redraw(part)
                if not started:  # H.264 wants even sides.
                    codec.height, codec.width = (max(2, side // 2 * 2) for side in pixels.shape[:2])
                frame = av.VideoFrame.from_ndarray(pixels[: codec.height, : codec.width], "rgb24")
                frame = frame.reformat(codec.width, codec.height, "yuv420p", dst_colorspace="ITU709")
                frame.pts, frame.time_base = round(max(part.time - clip.first, 0) / _TIME_BASE), _TIME_BASE
                durations[frame.pts] = round(part.duration / _TIME_BASE)
                output.mux(timed(picture.encode(frame)) + sound.ready())
                started = True
                yield
            if not started:
                raise UsageError(f"the clip ends before {clip.first:g} s")
            output.mux(timed(picture.encode()) + sound.ready(flush=True))
    except av.FFmpegError as error:
        raise UnreadableError(f"cannot write the copy: {cause_of(error)}") from error
    yield


class _Sound:
    """The first sound stream. Its packets wait for a frame, since muxing needs the picture's size."""

    def __init__(self, clip: Clip, output: Any) -> None:
        self._source: Any = None
        self._waiting: list[Any] = []
        if not isinstance(clip, Video):
            return
        self._source = next((stream for stream in clip.container.streams.audio if stream.codec_context), None)
        self._start, self._first, self._clock = clip.start, clip.first, clip.new_clock()
        if self._source is not None:
            self._copies = self._source.codec_context.name in _PLAYS_EVERYWHERE and "mp4" in clip.container.format.name
            self._stream = (
                output.add_stream_from_template(self._source) if self._copies else output.add_stream("aac", rate=48_000)
            )

    def take(self, packet: Any) -> None:
        if packet.stream is not self._source or packet.dts is None:
            return
        unit = float(packet.time_base)
        time = self._clock.continued(packet.dts * unit - self._start, (packet.duration or 1) * unit)
        if self._first and time < self._first:
            return
        packet.dts = packet.pts = round((time - self._first) / unit)
        if self._copies:
            packet.stream = self._stream
            self._waiting.append(packet)
            return
        with suppress(av.InvalidDataError):  # A damaged packet is a moment of silence.
            for samples in packet.decode():
                self._waiting += self._stream.encode(samples)

    def ready(self, *, flush: bool = False) -> list[Any]:
        if flush and self._source is not None and not self._copies:
            self._waiting += self._stream.encode()
        packets, self._waiting = self._waiting, []
        return packets
