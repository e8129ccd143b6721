"""Interlacing and colours."""

import av
import numpy as np
import pytest

from facehull.media.sources import Item


def written(path, frames, codec, matrix="ITU601", tag=2, **options):
    with av.open(str(path), "w") as output:
        video = output.add_stream(codec, rate=25, width=frames[0].shape[1], height=len(frames[0]), options=options)
        video.codec_context.colorspace = tag
        for pixels in frames:
            frame = av.VideoFrame.from_ndarray(pixels, "rgb24").reformat(format="yuv420p", dst_colorspace=matrix)
            frame.colorspace = tag
            output.mux(video.encode(frame))
        output.mux(video.encode())
    with Item("", path).clip() as clip:
        return [frame.pixels().astype(int) for frame in clip.frames()]


@pytest.mark.parametrize(
    ("size", "matrix", "tag"),
    [
        ((1280, 720), "ITU709", 2),
        ((720, 1280), "ITU709", 2),
        ((720, 576), "ITU601", 2),
        ((1280, 720), "ITU601", 6),
        ((320, 240), "ITU709", 1),
    ],
)
def test_colours_follow_the_tag_or_else_the_size(tmp_path, size, matrix, tag):
    colour = (200, 60, 40)
    (frame,) = written(tmp_path / "a.mp4", [np.full((*size[::-1], 3), colour, np.uint8)], "libx264", matrix, tag)
    assert frame.mean((0, 1)) == pytest.approx(colour, abs=4)


def test_what_moves_in_interlaced_video_has_no_comb_and_what_stands_keeps_its_lines(tmp_path):
    frames = np.zeros((6, 96, 256, 3), np.uint8)
    frames[:, 21, 200:] = 220
    for number, frame in enumerate(frames):
        for field in (0, 1):
            left = 12 * (2 * number + field)
            frame[field::2, left : left + 30] = 220
    shown = written(tmp_path / "a.ts", list(frames), "libx264", flags="+ildct+ilme", crf="5")
    assert len(shown) == 6
    for frame in shown[1:]:
        assert np.abs(np.diff(frame[4:-4, :190], axis=0)).mean() < 2
        assert frame[21, 210:].mean() > 200
