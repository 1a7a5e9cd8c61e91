"""Within-class covariance normalisation (WCCN): turn down what varies within one person."""

import numpy as np
import onnx
from onnx import helper, numpy_helper

from mien.numeric.arrays import Array, class_means, unit_rows


def fit_whitening(vectors: Array, people: Array, shrinkage: float) -> Array:
    """The matrix by which to multiply embeddings.

    What all these faces have in common is turned down too. Subtracting it, as WCCN usually does,
    would give all other faces something in common instead.
    """
    units = unit_rows(vectors.astype(np.float64))
    centres = class_means(units, people)
    residues = units - centres[people]
    common = centres.mean(axis=0)
    values, axes = np.linalg.eigh(residues.T @ residues / len(units))
    floor = shrinkage * values.mean() + 1e-9
    scatter = (axes * values) @ axes.T + np.outer(common, common)
    values, axes = np.linalg.eigh(scatter)
    return ((axes / np.sqrt(values / floor + 1)) @ axes.T).astype(np.float32)


def with_matrix(network: onnx.ModelProto, matrix: Array) -> onnx.ModelProto:
    """A copy of the network whose output is multiplied by `matrix`."""
    width = network.graph.output[0].type.tensor_type.shape.dim[1].dim_value
    if width not in (0, len(matrix)):
        raise ValueError(f"The network gives {width} numbers, but X has {len(matrix)} a face.")
    model = onnx.ModelProto()
    model.CopyFrom(network)
    graph = model.graph
    source = graph.output[0].name
    rows, weights, result = (f"{source}_{part}" for part in ("rows", "whitening", "whitened"))
    graph.initializer.append(numpy_helper.from_array(matrix, weights))
    graph.node.append(helper.make_node("Flatten", [source], [rows]))
    graph.node.append(helper.make_node("MatMul", [rows, weights], [result]))
    output = helper.make_tensor_value_info(result, onnx.TensorProto.FLOAT, [None, len(matrix)])
    graph.output[0].CopyFrom(output)
    return model
