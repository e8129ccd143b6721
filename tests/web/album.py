"""A small photo collection, composed of the ORL faces."""

import av
import numpy as np
from helpers import rgb, side_by_side
from PIL import ExifTags, Image

from benchmarks.compose import paste, texture, write_clip

NAMED = {"Mia": 0, "Zoë": 1}
PHOTOS_EACH = (6, 5, 4, 3)
"""Of the first four people. The last two have no name."""


def save(pixels, path, year=None):
    exif = Image.Exif()
    if year:
        exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = f"{year}:07:14 12:00:00"
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(path, quality=92, exif=exif)
    return path


def walking(photos, size, frames=30):
    """These faces side by side, all on screen throughout."""
    for step in range(frames):
        canvas = texture(*size)
        for place, photo in enumerate(photos):
            paste(canvas, rgb(photo), 30 + 130 * place + step % 40, size[1] // 2)
        yield canvas


def crowd(orl):
    canvas = texture(1040, 400)
    for place, photo in enumerate([each[turn] for turn in (0, 3) for each in orl[9:24]]):
        paste(canvas, rgb(photo), 20 + 100 * (place % 10), 20 + 124 * (place // 10))
    return canvas


def recording(path, photo, seconds):
    """Without a stored length, as a browser or a screen recorder leaves it."""
    frames = list(walking([photo], (1280, 720), 20))
    with av.open(str(path), "w", format="matroska", options={"live": "1"}) as output:
        video = output.add_stream("libx264", rate=2, width=1280, height=720, options={"preset": "ultrafast"})
        for index in range(2 * seconds):
            output.mux(video.encode(av.VideoFrame.from_ndarray(np.roll(frames[index % 20], index, 0), "rgb24")))
        output.mux(video.encode())
    with av.open(str(path)) as written:
        assert written.duration is None
    return path


def write_album(orl, folder):
    for person, number in enumerate(PHOTOS_EACH):
        for turn in range(number):
            pixels = paste(texture(400, 300, 10 * person + turn), rgb(orl[person][turn], 1.5), 60 + 20 * turn, 60)
            save(pixels, folder / f"p{person}-{turn}.jpg", 2015 + turn)
    save(side_by_side(orl[0][0], orl[1][1]), folder / "together.jpg", 2022)
    save(side_by_side(orl[0][1], orl[0][2]), folder / "twins.jpg", 2023)
    save(side_by_side(orl[6][0]), folder / "stranger.jpg", 2012)
    save(texture(400, 300), folder / "landscape.jpg", 2011)
    write_clip(folder / "portrait.mp4", walking([orl[0][3]], (360, 640), 60), 10)
    return folder
