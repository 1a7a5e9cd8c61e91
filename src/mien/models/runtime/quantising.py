"""Make SFace's layers run on 8-bit integers, with no calibration images.

Each BatchNormalization records the mean and spread of its channels over the training faces, which
bounds the activations (as in Nagel et al., "Data-Free Quantization", 2019).
"""

from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper

from mien.models.runtime.graphs import Weights, fold_batch_norms, read_weights, rebuilt

# How many deviations fit in a byte. Early layers hold faint detail, which coarse steps would
# lose; late ones have long tails, where clipping costs more than rounding.
_FIRST_REACH, _LAST_REACH, _DEPTH_OF_LAST = 4, 10, 14
_FLOAT_LAYERS = 2  # the first ones; the most delicate, and no faster in integers
_EPSILON = 1e-3  # of the BatchNormalizations that follow convolutions
_EVENNESS = 0.6
_LEVELS = 127
_MIXING_LEVELS = 100  # without VNNI, pairs of products are summed in 16 bits and must fit


def quantised(model: onnx.ModelProto) -> onnx.ModelProto:
    """Quantise the convolutions, and the dense layer as one more."""
    spreads = _spreads(model)
    model = fold_batch_norms(model)
    weights = read_weights(model)
    weights["step"], weights["zero"] = np.array(1 / _LEVELS, np.float32), np.array(0, np.int8)
    makers = {node.output[0]: node for node in model.graph.node}
    chosen = [node for node in model.graph.node if node.op_type == "Conv"][_FLOAT_LAYERS:]
    for depth, node in enumerate(chosen):
        prelu = makers[node.input[0]]
        reach = np.interp(depth, (0, _DEPTH_OF_LAST), (_FIRST_REACH, _LAST_REACH))
        limits = _limits(*spreads[prelu.input[0]], float(reach), weights[prelu.input[1]].ravel())
        _rescale(weights, makers[prelu.input[0]], node, limits)
    *body, norm, _, _, flatten, dense, last_norm = model.graph.node
    _as_convolution(weights, norm, flatten, dense)
    _rescale(weights, norm, dense, _limits(*spreads[norm.output[0]], _LAST_REACH, np.ones(1)))
    nodes = []
    for node in *body, norm, dense, flatten, last_norm:
        nodes += [*_rounding_before(node, weights), node] if node in [*chosen, dense] else [node]
    return rebuilt(model, nodes, weights)


def _spreads(model: onnx.ModelProto) -> dict[str, tuple[NDArray[Any], NDArray[Any]]]:
    """The mean and deviation of each channel that leaves a BatchNormalization."""
    weights, spreads = read_weights(model), {}
    for node in model.graph.node:
        if node.op_type == "BatchNormalization":
            scale, shift, _, variance = (weights[name] for name in node.input[1:])
            spreads[node.output[0]] = shift, abs(scale) * np.sqrt(variance / (variance + _EPSILON))
    return spreads


def _limits(
    mean: NDArray[Any], deviation: NDArray[Any], reach: float, slope: NDArray[Any]
) -> NDArray[Any]:
    ends = np.stack([mean - reach * deviation, mean + reach * deviation])
    limits = abs(np.where(ends > 0, ends, slope * ends)).max(axis=0)
    return np.maximum(limits, limits.max() * 1e-3).astype(np.float32)


def _as_convolution(
    weights: Weights, before: onnx.NodeProto, flatten: onnx.NodeProto, dense: onnx.NodeProto
) -> None:
    """Turn `dense` into a convolution as wide as its input: in integers, that runs far faster."""
    matrix, channels = weights[dense.input[1]], len(weights[before.input[1]])
    side = round((matrix.shape[1] / channels) ** 0.5)
    weights[dense.input[1]] = matrix.reshape(-1, channels, side, side)
    dense.op_type, dense.input[0] = "Conv", before.output[0]
    del dense.attribute[:]
    flatten.input[0], flatten.output[0], dense.output[0] = "dense", dense.output[0], "dense"


def _rescale(
    weights: Weights, before: onnx.NodeProto, after: onnx.NodeProto, limits: NDArray[Any]
) -> None:
    """Bring every channel between two layers into -1 to 1. A PRelu between commutes with that."""
    kernel = weights[after.input[1]]
    is_depthwise = kernel.shape[1] == 1
    if not is_depthwise:  # its filters mix channels, so evening those out makes the weights uneven
        limits = limits**_EVENNESS * limits.max() ** (1 - _EVENNESS)
    for name in before.input[1:3]:  # the gain and the bias
        weights[name] = (weights[name].T / limits).T
    weights[after.input[1]] = kernel * limits.reshape((-1, 1, 1, 1) if is_depthwise else (-1, 1, 1))


def _rounding_before(node: onnx.NodeProto, weights: Weights) -> list[onnx.NodeProto]:
    """The nodes that a runtime recognises as an integer convolution, once they feed `node`."""
    data, kernel = node.input[:2]
    levels = _LEVELS if weights[kernel].shape[1] == 1 else _MIXING_LEVELS
    steps = np.maximum(abs(weights[kernel]).max(axis=(1, 2, 3)), 1e-20) / levels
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
