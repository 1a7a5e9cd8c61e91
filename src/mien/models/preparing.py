"""Turn model files into graphs that take upright RGB from 0 to 255."""

from pathlib import Path

import numpy as np
import onnx
from google.protobuf.message import DecodeError
from onnx import helper, numpy_helper

from mien.errors import MienError
from mien.models.arcface import SIDE
from mien.models.graphs import fold_batch_norms, free_axes, load_float_graph, read_weights, rebuilt
from mien.models.quantising import quantised


def yunet_graph(published: Path) -> onnx.ModelProto:
    model = load_float_graph(published)
    weights, nodes = read_weights(model), list(model.graph.node)
    # YuNet takes BGR; reordering its first filters spares converting every photo.
    weights[nodes[0].input[1]] = weights[nodes[0].input[1]][:, ::-1]
    # One output, and no sigmoids: few cells need them, and their rounding varies with the size.
    logits = {node.output[0]: node.input[0] for node in nodes if node.op_type == "Sigmoid"}
    nodes = [node for node in nodes if node.op_type != "Sigmoid"]
    heads = [logits.get(output.name, output.name) for output in model.graph.output]
    levels = [f"level_{level}" for level in range(3)]
    nodes += [
        helper.make_node("Concat", heads[i::3], [name], axis=2) for i, name in enumerate(levels)
    ]
    nodes.append(helper.make_node("Concat", levels, ["cells"], axis=1))
    del model.graph.output[:]
    model.graph.output.append(
        helper.make_tensor_value_info("cells", onnx.TensorProto.FLOAT, [1, 1, 16])
    )
    return free_axes(rebuilt(model, nodes, weights), height=2, width=3)


def sface_graph(published: Path) -> onnx.ModelProto:
    return free_axes(fold_batch_norms(load_float_graph(published)), faces=0)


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
