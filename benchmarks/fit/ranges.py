"""Measure the range of each channel that NETWORK's dense layers are given, on `fairface/fit` and spoiled copies.

Then report, on other sets, the cosine between each face's descriptor on integers and its exact one.
"""

import numpy as np

from benchmarks.data import DATA, NETWORK
from facehull.core.samples import evenly_spaced, unit_rows
from facehull.fitted import FOLDER
from facehull.media.sources import Item
from facehull.networks import NETWORKS
from facehull.options import Setup
from facehull.parallel import ordered_map
from facehull.scanning.spoiling.flaws import SPOILERS
from facehull.vision import runtime
from facehull.vision.embedding import aligned_crop, input_of, named
from facehull.vision.engine import load_engine
from facehull.vision.fast_layers import dense_layers
from facehull.vision.model_files import locate

COVERED, HEADROOM = 0.99, 1.2
"""A range is this many times what holds all the values of this share of the faces."""
LAST_MAP = 7 * 7
"""The places of each channel before it is flattened."""


def crops_of(folder, count, *, spoil=False):
    engine = load_engine(Setup("neural", "pixels"))
    files = sorted(path for path in (DATA / folder).rglob("*") if path.is_file())

    def crops(number):
        photo, faces = engine.find(Item("", files[number]).photo())
        views, random = [photo.pixels], np.random.default_rng(number)
        if spoil and faces and random.random() < 0.3:
            views.append(SPOILERS[random.choice(list(SPOILERS))](photo.pixels, faces[0], random))
        return [aligned_crop(view, face) for face in faces[:1] for view in views]

    return [crop for found in ordered_map(crops, evenly_spaced(len(files), count)) for crop in found]


def channels_of(layer):
    return layer.get_input_shape(0)[1] // (LAST_MAP if layer.get_type_name() == "MatMul" else 1)


def with_taps(model):
    """It gives, for each channel of each dense layer's input, how far that reaches below zero and above."""
    openvino = runtime.import_openvino()
    ops, model, taps = openvino.opset13, input_of(NETWORK).adapt(model), []
    for layer in dense_layers(model):
        values = ops.reshape(layer.input_value(0), [1, 1, channels_of(layer), -1], special_zero=False)
        taps.append(ops.concat([ops.negative(ops.reduce_min(values, 3)), ops.reduce_max(values, 3)], 1))
    return openvino.Model([ops.concat(taps, 2)], model.get_parameters())


def measured_ranges(path, crops):
    layers = dense_layers(input_of(NETWORK).adapt(runtime.import_openvino().Core().read_model(path)))
    starts = np.cumsum([channels_of(layer) for layer in layers[:-1]])
    extremes = np.array(list(ordered_map(runtime.Network(path, f"{NETWORK} with taps", with_taps), crops)))
    return np.split(np.quantile(extremes, COVERED, 0).clip(0) * [[-HEADROOM], [HEADROOM]], starts, axis=1)


def main():
    path = locate(NETWORKS[NETWORK].file, None)
    ranges = measured_ranges(path, crops_of("fairface/fit", 3000, spoil=True))
    np.savez_compressed(FOLDER / f"ranges_{NETWORK}.npz", *(each.astype(np.float16) for each in ranges))
    networks = named(NETWORK, path).network, named(NETWORK, path, exact=True).network
    for folder in ("fairface/test", "lfw/images", "wild83/probe", "yale-b", "fgnet"):
        crops = crops_of(folder, 300)
        cosines = np.vecdot(*(unit_rows(np.array(list(ordered_map(each, crops)))) for each in networks))
        print(f"{folder}: mean {cosines.mean():.4f}, least {cosines.min():.4f}")


if __name__ == "__main__":
    main()
