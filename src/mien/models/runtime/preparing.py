"""Turn model files into graphs that take upright RGB from 0 to 255."""

from pathlib import Path

import numpy as np
import onnx
from google.protobuf.message import DecodeError
from onnx import helper, numpy_helper

from mien.errors import MienError
from mien.models.pipeline.arcface import SIDE
from mien.models.runtime.graphs import (
    Weights,
    fold_batch_norms,
    free_axes,
    load_float_graph,
    read_weights,
    rebuilt,
)
from mien.models.runtime.quantising import quantised

_GPU_OPSET = 17  # DirectML lags behind, and leaves later versions to the CPU
_CELL = 16  # numbers: two logits, a box and five points


def yunet_graph(published: Path) -> onnx.ModelProto:
    model = load_float_graph(published)
    weights, nodes = read_weights(model), list(model.graph.node)
    # YuNet takes BGR; reordering its first filters spares converting every photo.
    weights[nodes[0].input[1]] = weights[nodes[0].input[1]][:, ::-1]
    del model.graph.output[:]
    model.graph.output.append(
        helper.make_tensor_value_info("cells", onnx.TensorProto.FLOAT, [1, 1, _CELL])
    )
    return free_axes(rebuilt(model, _with_one_head(nodes, weights), weights), height=2, width=3)


def _with_one_head(nodes: list[onnx.NodeProto], weights: Weights) -> list[onnx.NodeProto]:
    """Stack each level's four heads, whose few channels would leave the CPU's vectors half empty.

    The sigmoids go too: few cells need them, and their rounding varies with the image's size.
    """
    makers = {node.output[0]: node for node in nodes}
    filters = [makers[node.input[0]] for node in nodes if node.op_type == "Transpose"]
    mixers = [makers[node.input[0]] for node in filters]
    kept = nodes[: nodes.index(mixers[0])]
    weights["rows"] = np.array([1, -1, _CELL])
    levels = [f"level_{level}" for level in range(3)]
    for level, name in enumerate(levels):
        for role, heads in ("mix", mixers[level::3]), ("filter", filters[level::3]):
            for place in 1, 2:
                weights[f"{name}_{role}{place}"] = np.concatenate(
                    [weights[head.input[place]] for head in heads]
                )
        kept += [
            helper.make_node(
                "Conv", [mixers[level].input[0], f"{name}_mix1", f"{name}_mix2"], [f"{name}_mixed"]
            ),
            helper.make_node(
                "Conv", [f"{name}_mixed", f"{name}_filter1", f"{name}_filter2"], [f"{name}_map"],
                group=_CELL, pads=[1] * 4,
            ),
            helper.make_node("Transpose", [f"{name}_map"], [f"{name}_grid"], perm=[0, 2, 3, 1]),
            helper.make_node("Reshape", [f"{name}_grid", "rows"], [name]),
        ]  # fmt: skip
    return [*kept, helper.make_node("Concat", levels, ["cells"], axis=1)]


def sface_graph(published: Path) -> onnx.ModelProto:
    model = fold_batch_norms(load_float_graph(published))
    for operators in model.opset_import:
        if not operators.domain:  # only the block-quantised weights needed the file's own
            operators.version = _GPU_OPSET
    return free_axes(model, faces=0)


def sface_integer_graph(published: Path) -> onnx.ModelProto:
    return free_axes(quantised(load_float_graph(published)), faces=0)


def read_network(path: Path) -> onnx.ModelProto:
    """Load a user's network, and check that it is of the ArcFace kind."""
    try:
        model = load_float_graph(path)
    except (DecodeError, onnx.checker.ValidationError) as error:
        raise MienError(f"{path} is not an ONNX file: {error}") from error
    shapes = [[d.dim_value for d in i.type.tensor_type.shape.dim] for i in model.graph.input]
    if [shape[1:] for shape in shapes] != [[3, SIDE, SIDE]] or len(model.graph.output) != 1:
        raise MienError(
            f"{path} must take one input of shape (n, 3, {SIDE}, {SIDE}) and give one vector; "
            f"it takes {shapes} and gives {len(model.graph.output)} outputs."
        )
    return model


def with_scaling(model: onnx.ModelProto, mean: float, deviation: float) -> onnx.ModelProto:
    """Put `(x - mean) / deviation` in front of the network."""
    graph = model.graph
    scaled, graph.input[0].name = graph.input[0].name, "mien_pixels"
    for name, value in (("mien_mean", mean), ("mien_deviation", deviation)):
        graph.initializer.append(numpy_helper.from_array(np.array([value], np.float32), name))
    graph.node.insert(0, helper.make_node("Div", ["mien_centred", "mien_deviation"], [scaled]))
    graph.node.insert(0, helper.make_node("Sub", ["mien_pixels", "mien_mean"], ["mien_centred"]))
    return model
