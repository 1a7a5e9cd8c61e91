"""Rewrite the published ONNX files as plain float graphs that any runtime loads."""

from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper

Weights = dict[str, NDArray[Any]]

_IR_VERSION = 10  # the first that allows the files' opset


def load_float_graph(path: Path) -> onnx.ModelProto:
    """Read a file, and make any block-quantised or 16-bit weights float32."""
    model = onnx.load(path)
    _widen_halves(model.graph)
    weights = read_weights(model)
    nodes, folded = [], set()
    for node in model.graph.node:
        if node.op_type == "DequantizeLinear" and _attribute(node, "block_size", 0):
            weights[node.output[0]] = _dequantised(node, weights)
            folded.add(node.output[0])
        elif node.op_type == "Reshape" and node.input[0] in folded:
            weights[node.output[0]] = weights[node.input[0]].reshape(weights[node.input[1]])
        else:
            nodes.append(node)
    model.ir_version = _IR_VERSION
    return rebuilt(model, nodes, weights)


def fold_batch_norms(model: onnx.ModelProto) -> onnx.ModelProto:
    """Merge each BatchNormalization into the convolution before it."""
    weights = read_weights(model)
    readers = Counter(name for node in model.graph.node for name in node.input)
    convolutions = {}
    nodes = []
    for original in model.graph.node:
        node = onnx.NodeProto()
        node.CopyFrom(original)
        if node.op_type == "Conv" and readers[node.output[0]] == 1:
            convolutions[node.output[0]] = node
        if node.op_type != "BatchNormalization" or node.input[0] not in convolutions:
            nodes.append(node)
            continue
        convolution = convolutions[node.input[0]]
        scale, shift, mean, variance = (weights[name] for name in node.input[1:])
        gain = scale / np.sqrt(variance + _attribute(node, "epsilon", 1e-5))
        kernel = convolution.input[1]
        bias = weights[convolution.input[2]] if len(convolution.input) > 2 else 0
        weights[kernel] = weights[kernel] * gain[:, None, None, None]
        weights[f"{kernel}_bias"] = (bias - mean) * gain + shift
        convolution.input[2:] = [f"{kernel}_bias"]
        convolution.output[0] = node.output[0]
    return rebuilt(model, nodes, weights)


def free_axes(model: onnx.ModelProto, **axes: int) -> onnx.ModelProto:
    """Let the input's named axes take any size."""
    for name, axis in axes.items():
        model.graph.input[0].type.tensor_type.shape.dim[axis].dim_param = name
    for output in model.graph.output:
        for axis, size in enumerate(output.type.tensor_type.shape.dim[:-1]):
            size.dim_param = f"{output.name}_{axis}"
    del model.graph.value_info[:]
    return model


def read_weights(model: onnx.ModelProto) -> Weights:
    return {tensor.name: numpy_helper.to_array(tensor) for tensor in model.graph.initializer}


def rebuilt(
    model: onnx.ModelProto, nodes: list[onnx.NodeProto], weights: Weights
) -> onnx.ModelProto:
    """A copy of `model` with other nodes, and those of `weights` that they read."""
    read = {name for node in nodes for name in node.input}
    graph = helper.make_graph(
        nodes,
        model.graph.name,
        [value for value in model.graph.input if value.name in read - weights.keys()],
        model.graph.output,
        [numpy_helper.from_array(array, name) for name, array in weights.items() if name in read],
    )
    copy = helper.make_model(graph, opset_imports=model.opset_import, ir_version=model.ir_version)
    copy.metadata_props.extend(model.metadata_props)
    return copy


def _widen_halves(graph: onnx.GraphProto) -> None:
    half, single = onnx.TensorProto.FLOAT16, onnx.TensorProto.FLOAT
    attributes = [attribute for node in graph.node for attribute in node.attribute]
    for tensor in *graph.initializer, *(attribute.t for attribute in attributes):
        if tensor.data_type == half:
            values = numpy_helper.to_array(tensor).astype(np.float32)
            tensor.CopyFrom(numpy_helper.from_array(values, tensor.name))
    for attribute in attributes:
        if attribute.name == "to" and attribute.i == half:  # of a Cast
            attribute.i = single
    for value in *graph.input, *graph.output:
        if value.type.tensor_type.elem_type == half:
            value.type.tensor_type.elem_type = single


def _dequantised(node: onnx.NodeProto, weights: Weights) -> NDArray[Any]:
    values, scale, zero = (weights[name].astype(np.float32) for name in node.input)
    # The files say axis 1 even for vectors; blocks always run along the last axis.
    block = np.arange(values.shape[-1]) // _attribute(node, "block_size", 0)
    return (values - zero[..., block]) * scale[..., block]


def _attribute(node: onnx.NodeProto, name: str, default: Any) -> Any:
    return next((helper.get_attribute_value(a) for a in node.attribute if a.name == name), default)
