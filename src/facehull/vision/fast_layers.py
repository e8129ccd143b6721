"""Rewriting a network's layers into ones that a processor runs faster.

Dense layers run on 8-bit integers, which it multiplies about twice as fast. Each channel of a layer's input has a range
of its own, measured on faces. One range for a whole layer, as the usual recipes have it, would clip a network's rare
channels or drown its faint ones.
"""

import platform
from collections.abc import Sequence
from typing import Any

import numpy as np

from facehull.arrays import Matrix
from facehull.vision.runtime import constant, import_openvino, values_of

_LEVELS, _LARGEST_WEIGHT = 256, 127
_WEIGHTED = ("Convolution", "GroupConvolution", "MatMul")
_REGISTER = 16
"""The channels that a processor works on at once."""


def integers_are_faster() -> bool:
    """That is measured on x86 alone."""
    return platform.machine().lower() in ("x86_64", "amd64")


def with_wide_groups(model: Any) -> Any:
    """Groups of a few channels are joined, with zeros between them. It gives the same result in a third of the time."""
    for layer in (node for node in model.get_ordered_ops() if node.get_type_name() == "GroupConvolution"):
        groups, outputs, inputs, *kernel = layer.get_input_shape(1)
        joined = _REGISTER // inputs
        if 1 < inputs == outputs and joined > 1 and not groups % joined:
            weights = values_of([layer.input_value(1)])[0].reshape(-1, joined, outputs, inputs, *kernel)
            wide = np.einsum("gaoi...,ab->gaobi...", weights, np.eye(joined))
            wide = wide.reshape(-1, joined * outputs, joined * inputs, *kernel)
            layer.input(1).replace_source_output(constant(wide).output(0))
    model.validate_nodes_and_infer_types()
    return model


def dense_layers(model: Any) -> list[Any]:
    """The 1 x 1 convolutions and the matrix products, in order. They hold nearly all the work."""
    return [
        node
        for node in model.get_ordered_ops()
        if node.get_type_name() == "MatMul"
        or (node.get_type_name() == "Convolution" and list(node.get_input_shape(1))[2:] == [1, 1])
    ]


def with_integer_layers(model: Any, ranges: Sequence[Matrix]) -> Any:
    """`ranges` has, for each dense layer, the lowest and the highest value of each channel that it is given."""
    weighted = [node for node in model.get_ordered_ops() if node.get_type_name() in _WEIGHTED]
    for layer, weights in zip(weighted, values_of([layer.input_value(1) for layer in weighted]), strict=True):
        layer.input(1).replace_source_output(constant(weights).output(0))  # OpenVINO would trip over packed ones.
    for layer, limits in zip(dense_layers(model), ranges, strict=True):
        weights = layer.input_value(1).node.data.copy()
        # After flattening, each channel has become a run of columns.
        _make_integer(layer, weights, *limits.repeat(weights.shape[1] // limits.shape[1], axis=1))
    model.validate_nodes_and_infer_types()
    return model


def _make_integer(layer: Any, weights: Matrix, low: Matrix, high: Matrix) -> None:
    """The input is `step * level + low`, so the steps go into the weights, and what `low` adds into a bias."""
    ops, trailing = import_openvino().opset13, (1,) * (weights.ndim - 2)
    step = np.maximum(high - low, 1e-6) / (_LEVELS - 1)
    zero = np.rint(-low / step)
    whole, scales = _rounded(weights.reshape(len(weights), -1) * step)
    ends = (constant(((level - zero) * step).reshape(1, -1, *trailing)) for level in (0, _LEVELS - 1))
    levels = ops.fake_quantize(layer.input_value(0), *ends, constant(0), constant(_LEVELS - 1), _LEVELS)
    stored = ops.convert(ops.constant(whole.astype(np.int8).reshape(weights.shape)), "f32")
    layer.input(0).replace_source_output(levels.output(0))
    layer.input(1).replace_source_output(ops.multiply(stored, constant(scales.reshape(-1, 1, *trailing))).output(0))
    readers = layer.output(0).get_target_inputs()
    shifted = ops.add(layer, constant((-scales * (whole @ zero)).reshape(1, -1, *trailing)))
    for reader in readers:
        reader.replace_source_output(shifted.output(0))


def _rounded(weights: Matrix) -> tuple[Matrix, Matrix]:
    """Whole numbers, and a scale for each row.

    Without VNNI, a processor adds each two neighbouring products in 16 bits, so their weights' sum is bounded too.
    """
    pairs = weights.reshape(len(weights), -1, 2).sum(2)
    scales = np.maximum(np.abs(np.hstack([weights, pairs])).max(1), 1e-30) / _LARGEST_WEIGHT
    return np.rint(weights / scales[:, None]), scales
