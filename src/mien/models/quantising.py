"""Make SFace's convolutions run on 8-bit integers, with no calibration images.

Each BatchNormalization records the mean and spread of its channels over the training faces, which
bounds the activations (as in Nagel et al., "Data-Free Quantization", 2019).
"""

from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper

from mien.models.graphs import Weights, fold_batch_norms, read_weights, rebuilt

_REACH = 9  # deviations; activations have long tails, and clipping costs more than rounding
_EPSILON = 1e-3  # of SFace's BatchNormalizations
_EVENNESS = 0.6
_LEVELS = 127


def quantised(model: onnx.ModelProto) -> onnx.ModelProto:
    """Quantise each convolution that follows Conv, BatchNormalization and PRelu."""
    spreads = _spreads(model)
    model = fold_batch_norms(model)
    weights = read_weights(model)
    weights["step"], weights["zero"] = np.array(1 / _LEVELS, np.float32), np.array(0, np.int8)
    makers = {node.output[0]: node for node in model.graph.node}
    chosen = [
        node
        for node in model.graph.node
        if node.op_type == "Conv" and makers[node.input[0]].op_type == "PRelu"
    ]
    for node in chosen:
        prelu = makers[node.input[0]]
        limits = _limits(*spreads[prelu.input[0]], weights[prelu.input[1]].ravel())
        _rescale(weights, makers[prelu.input[0]], node, limits)
    nodes = []
    for node in model.graph.node:
        nodes += [*_rounding_before(node, weights), node] if node in chosen else [node]
    return rebuilt(model, nodes, weights)


def _spreads(model: onnx.ModelProto) -> dict[str, tuple[NDArray[Any], NDArray[Any]]]:
    """The mean and deviation of each channel that leaves a BatchNormalization."""
    weights, spreads = read_weights(model), {}
    for node in model.graph.node:
        if node.op_type == "BatchNormalization":
            scale, shift, _, variance = (weights[name] for name in node.input[1:])
            spreads[node.output[0]] = shift, abs(scale) * np.sqrt(variance / (variance + _EPSILON))
    return spreads


def _limits(mean: NDArray[Any], deviation: NDArray[Any], slope: NDArray[Any]) -> NDArray[Any]:
    ends = np.stack([mean - _REACH * deviation, mean + _REACH * deviation])
    limits = abs(np.where(ends > 0, ends, slope * ends)).max(axis=0)
    return np.maximum(limits, limits.max() * 1e-3)


def _rescale(
    weights: Weights, before: onnx.NodeProto, after: onnx.NodeProto, limits: NDArray[Any]
) -> None:
    """Bring every channel between two convolutions into -1 to 1. PRelu commutes with that."""
    kernel = weights[after.input[1]]
    is_depthwise = kernel.shape[1] == 1
    if not is_depthwise:  # its filters mix channels, so evening those out makes the weights uneven
        limits = limits**_EVENNESS * limits.max() ** (1 - _EVENNESS)
    weights[before.input[1]] = weights[before.input[1]] / limits[:, None, None, None]
    weights[before.input[2]] = weights[before.input[2]] / limits
    weights[after.input[1]] = kernel * limits.reshape((-1, 1, 1, 1) if is_depthwise else (-1, 1, 1))


def _rounding_before(node: onnx.NodeProto, weights: Weights) -> list[onnx.NodeProto]:
    """The nodes that a runtime recognises as an integer convolution, once they feed `node`."""
    data, kernel = node.input[:2]
    steps = np.maximum(abs(weights[kernel]).max(axis=(1, 2, 3)), 1e-20) / _LEVELS
    parts = {
        f"{kernel}_whole": np.rint(weights[kernel] / steps[:, None, None, None]).astype(np.int8),
        f"{kernel}_steps": steps.astype(np.float32),
        f"{kernel}_zeros": np.zeros(len(steps), np.int8),
    }
    weights |= parts
    node.input[:2] = f"{data}_rounded", f"{kernel}_rounded"
    return [
        helper.make_node("QuantizeLinear", [data, "step", "zero"], [f"{data}_whole"]),
        helper.make_node("DequantizeLinear", [f"{data}_whole", "step", "zero"], [node.input[0]]),
        helper.make_node("DequantizeLinear", list(parts), [node.input[1]], axis=0),
    ]
