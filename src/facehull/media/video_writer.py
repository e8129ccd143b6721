"""Writing a clip again with its frames redrawn, and its times and sound kept."""

from collections.abc import Callable
from fractions import Fraction
from pathlib import Path
from typing import Any

import av

from facehull.arrays import Pixels
from facehull.errors import UnreadableError, cause_of
from facehull.files import replacing
from facehull.media.video import Clip, Frame

_TIME_BASE = Fraction(1, 90_000)
_PLAYS_EVERYWHERE = ("aac", "mp3", "mp3float")


def rewrite_clip(
    clip: Clip, target: Path, redraw: Callable[[Frame], Pixels], *, label: str = "VideoHandler", fastest: bool = False
) -> None:
    """As H.264 in MP4. Sound is copied if every player knows its codec, else it becomes AAC."""
    try:
        with (
            replacing(target) as draft,
            av.open(str(draft), "w", format="mp4", options={"movflags": "faststart"}) as output,
        ):
            options = {"crf": "23" if fastest else "20", "preset": "ultrafast" if fastest else "veryfast"}
            picture = output.add_stream("libx264", rate=clip.stream.guessed_rate or 25, options=options)
            picture.metadata["handler_name"] = label
            picture.pix_fmt, picture.thread_type = "yuv420p", "AUTO"
            picture.time_base = picture.codec_context.time_base = _TIME_BASE
            picture.codec_context.colorspace = picture.codec_context.color_primaries = (
                picture.codec_context.color_trc
            ) = 1
            sound, started = _Sound(clip, output), False
            for part in clip.frames_and_sound():
                if not isinstance(part, Frame):
                    sound.take(part)
                    continue
                pixels = redraw(part)
                if not started:  # H.264 wants even sides.
                    picture.height, picture.width = (max(2, side // 2 * 2) for side in pixels.shape[:2])
                frame = av.VideoFrame.from_ndarray(pixels[: picture.height, : picture.width], "rgb24")
                frame = frame.reformat(picture.width, picture.height, "yuv420p", dst_colorspace="ITU709")
                frame.pts, frame.time_base, started = round(part.time / _TIME_BASE), _TIME_BASE, True
                output.mux(picture.encode(frame) + sound.ready())
            output.mux(picture.encode() + sound.ready(flush=True))
    except av.FFmpegError as error:
        raise UnreadableError(f"cannot write {target.name}: {cause_of(error)}") from error


class _Sound:
    """The first sound stream. Its packets wait for a frame, since muxing needs the picture's size."""

    def __init__(self, clip: Clip, output: Any) -> None:
        self._source = next((stream for stream in clip.container.streams.audio if stream.codec_context), None)
        self._start = clip.start
        self._waiting: list[Any] = []
        self._clock = clip.new_clock()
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
        packet.dts = packet.pts = round(time / unit)
        if self._copies:
            packet.stream = self._stream
            self._waiting.append(packet)
            return
        try:
            for samples in packet.decode():
                self._waiting += self._stream.encode(samples)
        except av.InvalidDataError:  # A damaged packet is a moment of silence.
            pass

    def ready(self, *, flush: bool = False) -> list[Any]:
        if flush and self._source is not None and not self._copies:
            self._waiting += self._stream.encode()
        packets, self._waiting = self._waiting, []
        return packets
