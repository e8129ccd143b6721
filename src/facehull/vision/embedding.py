"""Embedding networks on the five-point 112 x 112 crop: one of the named ones, or one that the user plugs in."""

import hashlib
import tomllib
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from facehull.arrays import Matrix, Pixels
from facehull.errors import ModelError, cause_of
from facehull.files import sha256_of
from facehull.fitted import FOLDER, load_fitted
from facehull.networks import DESCRIPTION_FILE, NETWORKS
from facehull.vision.alignment import FIVE_POINTS, similarity_transform, warp
from facehull.vision.detection import Detection
from facehull.vision.fast_layers import integers_are_faster, with_integer_layers, with_wide_groups
from facehull.vision.lighting import lit_face
from facehull.vision.runtime import Network, taking_rgb_bytes

SIDE = 112


@dataclass(frozen=True)
class NetworkInput:
    """What a network expects: `(pixel - mean) / scale`, with pixels from 0 to 255."""

    channels: str = "RGB"
    layout: str = "NCHW"
    mean: float | list[float] = 0.0
    scale: float | list[float] = 1.0

    def adapt(self, model: Any) -> Any:
        model.reshape({0: [1, SIDE, SIDE, 3] if self.layout == "NHWC" else [1, 3, SIDE, SIDE]})
        is_bgr, is_last = self.channels == "BGR", self.layout == "NHWC"
        fed = taking_rgb_bytes(model, bgr=is_bgr, channels_last=is_last, mean=self.mean, scale=self.scale)
        return with_wide_groups(fed)


class Embedding:
    needs_landmarks = True
    blocks = 1

    def __init__(self, network: Network, identity: str) -> None:
        self.network, self.identity = network, identity

    def describe(self, pixels: Pixels, face: Detection) -> Matrix:
        crop = aligned_crop(pixels, face)
        vector = self.network(crop).reshape(1, -1)
        if face.in_profile:  # So that a profile is like the same person's from the other side.
            vector = (vector + self.network(crop[:, ::-1]).reshape(1, -1)) / 2
        if not np.isfinite(vector).all():
            raise ModelError(
                f"{self.network.path} gives NaN or infinity; check the mean and scale in {DESCRIPTION_FILE}"
            )
        return vector


def aligned_crop(pixels: Pixels, face: Detection) -> Pixels:
    if face.landmarks is None:
        return lit_face(cv2.resize(pixels, (SIDE, SIDE), interpolation=cv2.INTER_AREA))
    return lit_face(warp(pixels, similarity_transform(face.landmarks, FIVE_POINTS), (SIDE, SIDE)))


def input_of(name: str) -> NetworkInput:
    return NetworkInput(mean=NETWORKS[name].mean, scale=NETWORKS[name].scale)


def named(name: str, path: Path, *, exact: bool = False) -> Embedding:
    """Unless it is to be `exact`, its dense layers run on integers, where that is faster and their ranges are known."""
    identity, adapt, ranges = f"{name} {NETWORKS[name].file.sha256}", input_of(name).adapt, f"ranges_{name}"
    if exact or not (NETWORKS[name].is_fitted and integers_are_faster()):
        return Embedding(Network(path, identity, adapt), identity)

    def on_integers(model: Any) -> Any:
        return with_integer_layers(adapt(model), list(load_fitted(ranges).values()))

    compiled_as = f"{identity} on integers {sha256_of(FOLDER / f'{ranges}.npz')}"
    return Embedding(Network(path, compiled_as, on_integers), identity)


def plugged_in(folder: Path) -> Embedding:
    """The one ONNX file in `folder`, fed as its `network.toml` says."""
    try:
        networks = [path for path in folder.iterdir() if path.suffix.lower() == ".onnx"]
    except OSError as error:
        remedy = f"give --network a folder, or one of {', '.join(NETWORKS)}"
        raise ModelError(f"cannot read the network folder {folder} ({cause_of(error)}); {remedy}") from error
    if len(networks) != 1:
        raise ModelError(f"{folder} must hold exactly one .onnx file, not {len(networks)}")
    expects = _read_description(folder / DESCRIPTION_FILE)
    identity = "custom " + hashlib.sha256(repr((sha256_of(networks[0]), asdict(expects))).encode()).hexdigest()
    return Embedding(Network(networks[0], identity, expects.adapt), identity)


def _read_description(path: Path) -> NetworkInput:
    example = 'it should have lines like channels = "RGB", layout = "NCHW", mean = 127.5 and scale = 127.5'
    try:
        lines = tomllib.loads(path.read_text("utf-8-sig"))
        given = NetworkInput(**{key.lower(): value for key, value in lines.items()})
        mean, scale = (np.broadcast_to(np.asarray(value, float), 3) for value in (given.mean, given.scale))
    except (OSError, ValueError, TypeError) as error:
        raise ModelError(f"cannot use {path} ({cause_of(error)}); {example}") from error
    channels, layout = str(given.channels).upper(), str(given.layout).upper()
    is_known = channels in ("RGB", "BGR") and layout in ("NCHW", "NHWC")
    if not (is_known and np.isfinite(mean + scale).all() and scale.all()):
        raise ModelError(f"{path} needs channels RGB or BGR, layout NCHW or NHWC, and a scale other than 0")
    return NetworkInput(channels, layout, mean.tolist(), scale.tolist())
