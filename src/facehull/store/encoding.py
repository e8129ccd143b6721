"""Arrays and crops as the bytes that the gallery stores."""

import io
from collections.abc import Sequence

import numpy as np

from facehull.arrays import Matrix
from facehull.errors import GalleryError
from facehull.face import Crop

HALF = np.dtype("<f2")


def pack(vectors: Matrix) -> bytes:
    return vectors.astype(HALF).tobytes()


def unpack(blobs: Sequence[bytes], width: int) -> Matrix:
    """Rows of `width` numbers, from blobs of one or more rows each."""
    try:
        return np.frombuffer(b"".join(blobs), HALF).reshape(-1, width).astype(np.float32)
    except (ValueError, TypeError) as error:
        raise GalleryError(
            "the gallery's descriptors are damaged; run `facehull rebuild`, or restore a backup"
        ) from error


def pack_geometry(crop: Crop) -> bytes:
    return np.array([crop.sharpness, *crop.geometry], "<f4").tobytes()


def unpack_crop(geometry: bytes, jpeg: bytes = b"") -> Crop:
    sharpness, *rest = np.frombuffer(geometry, "<f4").tolist()
    return Crop(jpeg, sharpness, tuple(rest))


def pack_array(array: Matrix) -> bytes:
    packed = io.BytesIO()
    np.save(packed, array, allow_pickle=False)
    return packed.getvalue()


def unpack_array(blob: bytes) -> Matrix:
    try:
        return np.load(io.BytesIO(blob), allow_pickle=False)
    except (ValueError, EOFError) as error:
        raise GalleryError("what the gallery has learned is damaged; run `facehull rebuild`") from error
