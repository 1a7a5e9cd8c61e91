"""A network small enough to train in a test, and faces that it can tell apart."""

import cv2
import numpy as np
from onnx import TensorProto, helper, numpy_helper


def tiny_network(side=16, activation="PRelu"):
    random = np.random.default_rng(0)
    weights = {
        "middle": np.full(1, 127.5),
        "first": random.normal(0, 0.01, (8, 3, 3, 3)),
        "first_bias": np.zeros(8),
        "slope": np.full((8, 1, 1), 0.3),
        "second": random.normal(0, 0.3, (8, 1, 3, 3)),
        "dense": random.normal(0, 0.1, (32, 8 * 4 * 4)),
    }
    slope = ["slope"] if activation == "PRelu" else []
    nodes = [
        helper.make_node("Sub", ["pixels", "middle"], ["centred"]),
        helper.make_node(
            "Conv", ["centred", "first", "first_bias"], ["a"], pads=[1] * 4, strides=[side // 8] * 2
        ),
        helper.make_node(activation, ["a", *slope], ["b"]),
        helper.make_node("Conv", ["b", "second"], ["c"], pads=[1] * 4, strides=[2, 2], group=8),
        helper.make_node("Flatten", ["c"], ["d"]),
        helper.make_node("Gemm", ["d", "dense"], ["vector"], transB=1),
    ]
    graph = helper.make_graph(
        nodes,
        "tiny",
        [helper.make_tensor_value_info("pixels", TensorProto.FLOAT, ["n", 3, side, side])],
        [helper.make_tensor_value_info("vector", TensorProto.FLOAT, ["n", 32])],
        [
            numpy_helper.from_array(array.astype(np.float32), name)
            for name, array in weights.items()
        ],
    )
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 21)], ir_version=10)


def patterns(seed, people, each, side=16, cast=0):
    """Symmetric blotches, one pattern a person; `cast` tints each photo anew."""
    random = np.random.default_rng(seed)
    halves = random.normal(128, 40, (people, 4, 2, 3))
    faces = np.repeat(np.concatenate([halves, halves[:, :, ::-1]], axis=2), each, axis=0)
    faces += random.normal(0, 5, faces.shape) + random.normal(0, cast, (len(faces), 1, 1, 3))
    images = np.stack([cv2.resize(face, (side, side)) for face in faces])
    names = [f"{seed}-{person}" for person in range(people)]
    return images.clip(0, 255).astype(np.uint8), np.repeat(names, each)
