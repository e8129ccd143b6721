"""YuNet's graph, rearranged to do the same sums with less copying."""

from typing import Any

import numpy as np

from facehull.arrays import Matrix
from facehull.vision.runtime import constant, import_openvino

STRIDES = (8, 16, 32)
ANY_SHAPE = (-1, -1)
_HEADS = ("cls", "obj", "bbox", "kps")


def rearranged(model: Any, shape: tuple[int, int]) -> Any:
    """It takes RGB bytes of this height and width. Each anchor gives one row: two logits, a box and landmarks."""
    openvino = import_openvino()
    heads = {result.output(0).any_name: result.input_value(0).node for result in model.get_results()}
    levels = [_joined([heads[f"{head}_{stride}"] for head in _HEADS]) for stride in STRIDES]
    picture = openvino.opset13.parameter([1, *shape, 3], openvino.Type.u8)
    (first,) = (reader.get_node() for reader in model.input(0).get_target_inputs())
    first.input(0).replace_source_output(_as_numbers(picture).output(0))
    first.input(1).replace_source_output(constant(_weights(first)[:, ::-1]).output(0))  # It was trained on BGR.
    joined = openvino.Model([openvino.opset13.concat(levels, 1)], [picture])
    joined.validate_nodes_and_infer_types()
    return joined


def _as_numbers(picture: Any) -> Any:
    """Neither the ReLU nor the rounding changes a byte.

    At a fixed shape, the ReLU keeps OpenVINO from putting the channels first only to put them back. At any other, the
    rounding gets it to convert with vector instructions.
    """
    ops, ends = import_openvino().opset13, (constant(0), constant(255))
    numbers = ops.convert(picture, "f32")
    numbers = ops.relu(numbers) if picture.partial_shape.is_static else ops.fake_quantize(numbers, *ends, *ends, 256)
    return ops.transpose(numbers, [0, 3, 1, 2])


def _joined(heads: list[Any]) -> Any:
    """Each head is a 1 x 1 and a depthwise convolution of the same features, so all four can be one pair."""
    ops = import_openvino().opset13
    depthwise = [_last_bias(head) for head in heads]
    pointwise = [_last_bias(_source(bias)) for bias in depthwise]
    rows, ones = _source(pointwise[0]).input_value(0), [1, 1]
    for biases, convolve, margin in ((pointwise, ops.convolution, 0), (depthwise, ops.group_convolution, 1)):
        weights = np.concatenate([_weights(_source(bias)) for bias in biases])
        rows = convolve(rows, constant(weights[:, None] if margin else weights), ones, [margin] * 2, [margin] * 2, ones)
        rows = ops.add(rows, constant(np.concatenate([_weights(bias) for bias in biases]).reshape(1, -1, 1, 1)))
    return ops.reshape(ops.transpose(rows, [0, 2, 3, 1]), [1, -1, len(weights)], special_zero=False)


def _source(node: Any) -> Any:
    return node.input_value(0).node


def _last_bias(node: Any) -> Any:
    return node if node.get_type_name() == "Add" else _last_bias(_source(node))


def _weights(node: Any) -> Matrix:
    """As the file has them, before any reshaping."""
    found = node.input_value(1).node
    while found.get_type_name() != "Constant":
        found = _source(found)
    return found.data
