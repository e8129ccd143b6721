"""Cut JPEGs, JPEG XL, camera RAW, animations, pages and huge pictures."""

import io
import subprocess
import sys
from contextlib import suppress
from itertools import product

import numpy as np
import pillow_jxl  # noqa: F401 - It lets Pillow save the format.
import pytest
import rawpy
import tifffile
from helpers import rgb
from PIL import ExifTags, Image

from benchmarks.compose import dng, texture
from facehull.errors import NotMediaError, UnreadableError
from facehull.media import jpeg_xl, opening
from facehull.media.sources import Item

PICTURE = texture(720, 480)


def encoded(pixels, kind, **options):
    Image.fromarray(pixels).save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def difference(content, expected):
    return np.abs(Item("", content).photo().pixels.astype(int) - expected).mean()


def turned_exif():
    (exif := Image.Exif())[ExifTags.Base.Orientation] = 6
    return exif.tobytes()


@pytest.mark.parametrize("progressive", [False, True])
def test_a_jpeg_is_read_without_its_last_bytes_but_not_without_a_part(progressive):
    whole = encoded(PICTURE, "JPEG", quality=90, progressive=progressive, exif=turned_exif())
    for lost in (1, 2, 30, 200):
        assert difference(whole[:-lost], np.rot90(rgb(io.BytesIO(whole)), -1)) < 1
    for share, ending in product((0.001, 0.1, 0.5, 0.9), (b"", b"\xff\xd9")):
        with pytest.raises(UnreadableError):
            Item("", whole[: round(share * len(whole))] + ending).photo(at_least=100)


@pytest.mark.parametrize("size", [(64, 32), (720, 480), (333, 700), (9000, 8)])
@pytest.mark.parametrize("boxed", [False, True])
def test_jpeg_xl_and_its_size_before_decoding(size, boxed, monkeypatch):
    content = encoded(picture := texture(*size), "JXL", lossless=True, effort=1, use_container=boxed)
    assert jpeg_xl.size_of(io.BytesIO(content)) == size and difference(content, picture) == 0
    monkeypatch.setattr(opening, "MAX_PIXELS", size[0] * size[1] - 1)
    with pytest.raises(UnreadableError, match="larger than the limit"):
        Item("", content).photo()


def test_a_jpeg_that_was_packed_as_jpeg_xl_keeps_its_orientation(tmp_path):
    (original := tmp_path / "a.jpg").write_bytes(encoded(PICTURE, "JPEG", quality=95, exif=turned_exif()))
    Image.open(original).save(packed := io.BytesIO(), "JXL", lossless_jpeg=True)
    assert difference(packed.getvalue(), np.rot90(rgb(original), -1)) < 1


@pytest.mark.parametrize(("orientation", "turns"), [(1, 0), (3, 2), (6, -1), (8, 1)])
def test_raw_is_read_from_its_preview(orientation, turns):
    content = dng(PICTURE, PICTURE, orientation)
    assert difference(content, np.rot90(PICTURE, turns)) == 0
    assert Item("", content).taken() == "2019-07-14T12:00:00"


def test_raw_with_only_a_thumbnail_is_developed_and_a_broken_one_is_named():
    photo = Item("", content := dng(PICTURE, PICTURE[::8, ::8], 6)).photo()
    assert photo.size == (240, 360)
    assert np.corrcoef(photo.pixels[..., 1].ravel(), np.rot90(PICTURE[::2, ::2, 1], -1).ravel())[0, 1] > 0.9
    for broken in (content[: len(content) // 2], b"FUJIFILMCCD-RAW " + bytes(500)):
        with pytest.raises(UnreadableError, match="RAW"):
            Item("", broken).photo()


def test_raw_with_a_preview_that_rawpy_has_no_name_for_is_developed(monkeypatch):
    class WithH265(rawpy.RawPy):
        def extract_thumb(self):
            raise NotImplementedError("thumb type: 6")

    monkeypatch.setattr(rawpy, "RawPy", WithH265)
    photo = Item("", dng(PICTURE, PICTURE)).photo()
    assert (
        photo.size == (360, 240) and np.corrcoef(photo.pixels[..., 1].ravel(), PICTURE[::2, ::2, 1].ravel())[0, 1] > 0.9
    )


def test_a_tiff_from_a_camera_maker_is_no_raw_file():
    assert difference(encoded(PICTURE, "TIFF", tiffinfo={271: "NIKON", 272: "D700"}), PICTURE) == 0


@pytest.mark.parametrize("kind", ["GIF", "WEBP", "PNG"])
def test_an_animation_is_a_clip_at_its_own_times(kind):
    frames = [np.full((40, 60, 3), level, np.uint8) for level in (10, 120, 240)]
    more = {"save_all": True, "append_images": list(map(Image.fromarray, frames[1:])), "duration": [500, 1500, 200]}
    item = Item("", encoded(frames[0], kind, **more))
    with pytest.raises(NotMediaError):
        item.photo()
    with item.clip() as clip:
        assert [(frame.time, frame.duration) for frame in clip.frames()] == [(0, 0.5), (0.5, 1.5), (2, 0.2)]
        assert clip.measure() == 2.2
        assert clip.frame_at(1).pixels().mean() == pytest.approx(120, abs=2)
    assert difference(encoded(frames[0], kind), frames[0]) < 2


@pytest.mark.parametrize("steps", [(1, 4), (4, 1)])
def test_a_tiffs_preview_is_no_page(steps):
    with tifffile.TiffWriter(file := io.BytesIO()) as tiff:
        for step in steps:
            tiff.write(PICTURE[::step, ::step], subfiletype=int(step > 1))
    assert difference(file.getvalue(), PICTURE) == 0


@pytest.mark.parametrize("kind", ["TIFF", "GIF", "AVIF"])
def test_a_file_of_several_pictures_that_is_cut_short_says_so(kind):
    more = [Image.fromarray(texture(720, 480, seed)) for seed in (1, 2, 3)]
    content = encoded(PICTURE, kind, save_all=True, append_images=more)
    with suppress(UnreadableError), Item("", content[: len(content) * 5 // 8]).clip() as clip:
        assert len(list(clip.frames())) == 2 and clip.problem
        return
    assert kind == "AVIF"


def test_large_raw_files_are_read_one_after_another():
    large = texture(4000, 3000)
    assert [difference(dng(PICTURE, large), large) for _ in range(3)] == [0] * 3


def test_a_huge_transparent_png_takes_little_more_memory_than_its_pixels(tmp_path):
    Image.new("P", (15_000, 15_000)).save(tmp_path / "a.png", transparency=0, bits=1)
    program = (
        "import sys; from facehull.media.sources import Item; photo = Item('', sys.argv[1]).photo(at_least=1024);"
        " assert photo.size == (15_000, 15_000) and (photo.pixels == 255).all();"
        " print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    )
    assert int(subprocess.check_output([sys.executable, "-W", "ignore", "-c", program, tmp_path / "a.png"])) < 500_000
