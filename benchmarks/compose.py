"""Composing clips and large photos from small pictures."""

import io

import av
import cv2
import numpy as np


def texture(width, height, seed=0):
    """Blotches of colour with a fine grain, so that the encoder and the detector have work to do."""
    random = np.random.default_rng(seed)
    blotches = cv2.resize(random.uniform(20, 235, (5, 8, 3)), (width, height), interpolation=cv2.INTER_CUBIC)
    grain = cv2.resize(random.normal(0, 12, (height // 4, width // 4)), (width, height))
    return (blotches + grain[..., None]).clip(0, 255).astype(np.uint8)


def paste(canvas, picture, x, y):
    x, y = int(x), int(y)
    region = canvas[y : y + picture.shape[0], x : x + picture.shape[1]]
    region[:] = picture[: region.shape[0], : region.shape[1]]
    return canvas


def write_clip(path, frames, rate=30, sound=False, codec="libx264", preset="veryfast"):
    with av.open(str(path), "w") as output:
        video = output.add_stream(codec, rate=rate, options={"preset": preset} if codec.startswith("libx26") else {})
        audio = (
            output.add_stream("aac" if codec == "libx264" else "libopus", rate=48_000, layout="mono") if sound else None
        )
        for index, pixels in enumerate(frames):
            if not index:
                video.height, video.width, video.pix_fmt = *pixels.shape[:2], "yuv420p"
                video.codec_context.colorspace = 1
            frame = av.VideoFrame.from_ndarray(pixels, "rgb24").reformat(format="yuv420p", dst_colorspace="ITU709")
            output.mux(video.encode(frame))
            if audio:
                tone = np.sin(np.arange(48_000 // rate, dtype=np.float32) * np.float32(np.pi / 20))[None] / 4
                samples = av.AudioFrame.from_ndarray(tone, "flt", "mono")
                samples.rate, samples.pts = 48_000, index * tone.shape[1]
                output.mux(audio.encode(samples))
        output.mux(video.encode() + (audio.encode() if audio else []))
    return path


def dng(picture, preview, orientation=1):
    """A camera RAW whose sensor saw the picture's grey levels."""
    import tifffile

    tags = [(50706, "B", 4, (1, 4, 0, 0)), (274, "H", 1, orientation), (271, "s", 0, "Canon"), (272, "s", 0, "Test")]
    tags += [(306, "s", 0, "2018:01:01 08:00:00"), (36867, "s", 0, "2019:07:14 12:00:00")]
    sensor = [(33421, "H", 2, (2, 2)), (33422, "B", 4, (0, 1, 1, 2)), (50717, "H", 1, 255)]
    with tifffile.TiffWriter(file := io.BytesIO()) as tiff:
        tiff.write(preview, photometric="rgb", subfiletype=1, subifds=1, extratags=tags)
        tiff.write(picture[..., 1].astype(np.uint16), photometric="cfa", extratags=sensor)
    return file.getvalue()
