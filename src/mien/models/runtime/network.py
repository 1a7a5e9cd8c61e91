"""Choose what runs a network: OpenVINO on the CPU; ONNX Runtime on a GPU, or in its place."""

from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import cv2
from numpy.typing import NDArray

from mien.errors import MienError
from mien.models.runtime.onnxruntime_network import OnnxRuntimeNetwork, gpu_providers
from mien.models.runtime.openvino_network import OpenVinoNetwork

# (n_images, height, width, 3) uint8 in; the graph's outputs, valid until the next call, out.
Network = Callable[[NDArray[Any]], list[NDArray[Any]]]
Runtime = OpenVinoNetwork | OnnxRuntimeNetwork

_AVX2 = 11  # cv::CPU_AVX2, which Python lacks a name for


def best_network(graph: Path, in_integers: Path | None = None) -> Runtime:
    """Use a GPU if ONNX Runtime finds one; else the graph `in_integers`, where that is faster."""
    if providers := gpu_providers():
        network = OnnxRuntimeNetwork(graph, providers)
        if network.on_gpu:
            return network
    # On ARM, integers are unmeasured; in ONNX Runtime they are slower.
    is_faster = _has_openvino() and cv2.checkHardwareSupport(_AVX2)
    return cpu_network(in_integers if in_integers and is_faster else graph)


def cpu_network(graph: Path, *, varied_sizes: bool = False) -> Runtime:
    if _has_openvino():
        return OpenVinoNetwork(graph, varied_sizes=varied_sizes)
    if find_spec("onnxruntime"):
        return OnnxRuntimeNetwork(graph, [])
    raise MienError("The networks need OpenVINO or ONNX Runtime: pip install onnxruntime")


def _has_openvino() -> bool:
    return find_spec("openvino") is not None
