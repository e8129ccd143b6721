import av
import pytest
from PIL import ExifTags, Image

from facehull.media.sources import Item
from facehull.media.times import first_time


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["2019:07:14 10:30:00."], "2019-07-14T10:30:00"),
        (["2019:07:14 10:30:10.250"], "2019-07-14T10:30:10.25"),
        (["2019-07-14T23:30:00+0900"], "2019-07-14T23:30:00"),
        ([None, "0000:00:00 00:00:00", "    :  :  ", "1904-01-01T00:00:00Z", "2019-07-14"], "2019-07-14T00:00:00"),
        (["2019:13:40 10:30:00"], None),
    ],
)
def test_the_first_real_time_is_taken(texts, expected):
    assert first_time(texts) == expected


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp"])
def test_a_photo_says_when_it_was_taken(tmp_path, suffix):
    exif, path = Image.Exif(), tmp_path / f"a.{suffix}"
    exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = "2019:07:14 10:30:00"
    Image.new("RGB", (9, 9)).save(path, exif=exif.tobytes())
    assert Item(path.name, path).taken() == "2019-07-14T10:30:00"


def test_a_clip_says_when_it_was_taken(tmp_path):
    with av.open(tmp_path / "a.mp4", "w") as clip:
        clip.metadata["creation_time"] = "2019-07-14T12:00:00Z"
        stream = clip.add_stream("mpeg4", 10, width=32, height=32)
        clip.mux([*stream.encode(av.VideoFrame(32, 32, "yuv420p")), *stream.encode()])
    assert Item("a.mp4", tmp_path / "a.mp4").taken().startswith("2019-07-1")
