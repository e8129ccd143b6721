"""The quick ways to a photo's pixels, against Pillow's own."""

import io

import cv2
import numpy as np
import pillow_heif
import pytest
from PIL import Image, ImageOps

from benchmarks.compose import texture
from facehull.media.miniature import miniature_of
from facehull.media.photo import photo_of, read_photo


def saved(picture, kind="JPEG", orientation=1, **options):
    (exif := Image.Exif())[0x0112] = orientation
    picture.save(file := io.BytesIO(), kind, exif=exif.tobytes(), **options)
    return file


@pytest.mark.parametrize("orientation", range(10))
@pytest.mark.parametrize(
    ("mode", "options"), [("RGB", {}), ("RGB", {"progressive": True, "subsampling": 0}), ("L", {}), ("CMYK", {})]
)
@pytest.mark.parametrize("reduction", [1, 2, 8])
def test_a_jpeg_gives_pillows_pixels(orientation, mode, options, reduction):
    file = saved(Image.fromarray(texture(333, 171)).convert(mode), orientation=orientation, **options)
    (expected := Image.open(file)).draft(None, (333 // reduction, 171 // reduction))
    expected = np.asarray(ImageOps.exif_transpose(expected).convert("RGB"))
    photo = read_photo(file, 333 // reduction)
    assert photo.pixels.shape == expected.shape and np.abs(photo.pixels.astype(int) - expected).mean() < 0.5
    assert photo.size == ((171, 333) if 5 <= orientation <= 8 else (333, 171))


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_heic_and_a_picture_in_memory_give_pillows_pixels(orientation):
    pillow_heif.register_heif_opener(thumbnails=False)
    for kind in ("HEIF", "PNG"):
        file = saved(Image.fromarray(texture(133, 71)), kind, orientation)
        expected = np.asarray(ImageOps.exif_transpose(Image.open(file)))
        np.testing.assert_array_equal(read_photo(file).pixels, expected)
        np.testing.assert_array_equal(photo_of(Image.open(file)).pixels, expected)


def test_a_large_photos_miniature_is_the_one_that_libraries_already_hold():
    pixels = texture(2001, 1499)
    exact = cv2.resize(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), (16, 16), interpolation=cv2.INTER_AREA)
    change = np.abs(np.frombuffer(miniature_of(pixels), np.uint8) - exact.ravel().astype(int))
    assert change.max() <= 1 and change.mean() < 0.15
