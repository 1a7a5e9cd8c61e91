"""Run a network on batches of images: OpenVINO on the CPU, ONNX Runtime on a GPU."""

import os
from collections.abc import Callable
from importlib import import_module, metadata
from pathlib import Path
from types import ModuleType
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from mien.models.runtime.openvino_network import OpenVinoNetwork

# (n_images, height, width, 3) uint8 in; the graph's outputs, valid until the next call, out.
Network = Callable[[NDArray[Any]], list[NDArray[Any]]]

_AVX2 = 11  # cv::CPU_AVX2, which Python lacks a name for
_GPU_BUILDS = ("onnxruntime-gpu", "onnxruntime-directml", "onnxruntime-rocm")
_GPU_PROVIDERS = ("CUDAExecutionProvider", "DmlExecutionProvider", "ROCMExecutionProvider")


def best_network(graph: Path, in_integers: Path | None = None) -> Network:
    """Use a GPU if ONNX Runtime finds one; else the graph `in_integers`, where that is faster."""
    if any(any(metadata.distributions(name=build)) for build in _GPU_BUILDS):
        available = _import_onnxruntime().get_available_providers()
        network = OnnxRuntimeNetwork(graph, [p for p in _GPU_PROVIDERS if p in available])
        if network.on_gpu:
            return network
    is_faster = cv2.checkHardwareSupport(_AVX2)  # on ARM, integers are unmeasured
    return OpenVinoNetwork(in_integers if in_integers and is_faster else graph)


class OnnxRuntimeNetwork:
    def __init__(self, graph: Path, providers: list[str]) -> None:
        self._session = _import_onnxruntime().InferenceSession(
            graph, providers=[*providers, "CPUExecutionProvider"]
        )
        self.on_gpu = self._session.get_providers()[0] in _GPU_PROVIDERS

    def __call__(self, images: NDArray[Any]) -> list[NDArray[Any]]:
        planes = np.ascontiguousarray(images.transpose(0, 3, 1, 2), dtype=np.float32)
        return list(self._session.run(None, {self._session.get_inputs()[0].name: planes}))


def _import_onnxruntime() -> ModuleType:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    return import_module("onnxruntime")
