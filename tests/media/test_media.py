import io
import os
import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from helpers import rgb
from PIL import Image

from facehull.errors import NotMediaError, UnreadableError
from facehull.media.photo import read_photo
from facehull.media.sources import Item, items_of

SEVERAL = {"iss634.gif", "multipage.tiff", "star.avifs"}
BROKEN = {"empty.jpg", "half.png", "half_baseline.jpg", "half_progressive.jpg"}


def pixels(path):
    return Item(str(path), path).photo().pixels


def frames(path):
    with Item("", path).clip() as clip:
        found = list(clip.frames())
        return found[0].pixels(), [frame.time for frame in found], clip.problem


def difference(first, second):
    return np.abs(first.astype(int) - second).mean()


def test_every_sample_photo_is_read_or_refused_by_name(data):
    refused = set()
    for path in (data / "formats").rglob("*.*"):
        if path.parent.name != "video" and path.suffix not in (".mp4", ".webm"):
            try:
                assert (frames(path)[0] if path.name in SEVERAL else pixels(path)).shape[2] == 3
            except UnreadableError:
                refused.add(path.name)
    assert {name for name in refused if not name.startswith("x")} == BROKEN  # PngSuite's damaged files start with x.


def test_made_photos_show_the_true_picture(data):
    made = data / "formats/made"
    truth, grey = rgb(made / "truth.png"), np.asarray(Image.open(made / "truth.png").convert("L").convert("RGB"))
    for name in (
        "baseline.jpg",
        "progressive.jpg",
        "cmyk.jpg",
        "orient6.png",
        "orient6.tif",
        "orient6.webp",
        "png_named.jpg",
    ):
        assert difference(pixels(made / name), truth) < 5, name
    for name in ("float.tif", "gray16.png", "gray16.tif", "orient6_gray.tif"):
        assert difference(pixels(made / name), grey) < 2, name
    hidden = np.asarray(Image.open(made / "cutout.png"))[..., 3] == 0
    assert hidden.any() and (pixels(made / "cutout.png")[hidden] == 255).all()


@pytest.mark.parametrize("pattern", ["exif/Landscape_*.jpg", "avif/rot*.avif", "tiff/g4_orientation_*.tif"])
def test_all_orientations_come_upright(data, pattern):
    first, *others = (pixels(path) for path in sorted((data / "formats").glob(pattern)))
    assert others and all(difference(first, other) < 12 for other in others)


def test_a_reduced_decoding_keeps_the_full_upright_size(data):
    path = data / "formats/exif/Landscape_6.jpg"
    photo = Item("", path).photo(at_least=400)
    assert (photo.size, photo.pixels.shape, photo.scale) == ((1800, 1200), (300, 450, 3), 0.25)


def test_made_clips_come_upright(data):
    for name in ("hevc10", "mirror", "rot90", "rot180", "rot270"):
        picture, _, problem = frames(data / f"formats/made/{name}.mp4")
        assert difference(picture, rgb(data / "formats/made/truth.png")) < 7 and problem is None, name


def test_every_sample_clip_is_read_at_its_own_times(data):
    """One of them is nearly black."""
    shapes = {}
    for path in (data / "formats/video").iterdir():
        if path.suffix in (".mp3", ".m4a"):
            with pytest.raises(NotMediaError, match="sound only"):
                frames(path)
        else:
            picture, times, problem = frames(path)
            assert problem is None and times[0] < 0.1 and (np.diff(times) > 0).all(), path.name
            assert 1 < picture.std() < 4 if path.stem == "no_duration" else picture.std() > 40, path.name
            shapes[path.stem] = picture.shape[:2]
    assert (shapes["sar_2x1"], shapes["sample_portrait"], shapes["dolbyVision-hdr"]) == (
        (360, 1280),
        (1080, 720),
        (1280, 720),
    )
    times = frames(data / "formats/made/vfr.mp4")[1]
    assert times[-1] == pytest.approx(4.8, abs=0.01) and np.ptp(np.diff(times)) > 0.1


def test_half_a_clip_is_reported(data):
    _, times, problem = frames(data / "formats/made/half.webm")
    assert len(times) > 30 and "ends early, at 1.4 s of 2.7 s" in problem
    with pytest.raises(UnreadableError, match="not copied to its end"):
        frames(data / "formats/made/half.mp4")


def test_a_playlist_is_not_followed(data, tmp_path):
    (tmp_path / "list.mp4").write_text(f"ffconcat version 1.0\nfile {data / 'formats/made/rot90.mp4'}\n")
    with pytest.raises(NotMediaError):
        frames(tmp_path / "list.mp4")


def test_a_huge_picture_is_refused_from_its_header():
    header = b"IHDR" + struct.pack(">IIBBBBB", 20_000, 20_000, 8, 0, 0, 0, 0)
    png = (
        b"\x89PNG\r\n\x1a\n" + struct.pack(">I", 13) + header + struct.pack(">I", zlib.crc32(header)) + b"\0\0\0\0IDAT"
    )
    with pytest.warns(Image.DecompressionBombWarning), pytest.raises(UnreadableError, match="250 megapixels"):
        read_photo(io.BytesIO(png))


@pytest.mark.skipif(os.name == "nt", reason="needs symbolic links")
def test_a_walk_is_in_natural_order_without_loops_or_system_files(tmp_path):
    for name in ("b/10.jpg", "b/2.jpg", "b/.hidden.jpg", "b/Thumbs.db", "A.jpg"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "b/up").symlink_to(tmp_path)
    (tmp_path / "a-link").symlink_to(tmp_path / "b")
    (tmp_path / "self").symlink_to(tmp_path / "self")
    assert [Path(item.label).relative_to(tmp_path).as_posix() for item in items_of(tmp_path)] == [
        "A.jpg",
        "b/2.jpg",
        "b/10.jpg",
    ]
