"""Run a network on batches of images: OpenVINO on the CPU, ONNX Runtime on a GPU."""

import os
import sys
import threading
from collections.abc import Callable
from importlib import import_module, metadata
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

# (n_images, height, width, 3) uint8 in; the graph's outputs, valid until the next call, out.
Network = Callable[[NDArray[Any]], list[NDArray[Any]]]

_GPU_BUILDS = ("onnxruntime-gpu", "onnxruntime-directml", "onnxruntime-rocm")
_GPU_PROVIDERS = ("CUDAExecutionProvider", "DmlExecutionProvider", "ROCMExecutionProvider")
_KERNELS_KEPT = 1000  # each image size compiles its own; unbounded, memory would creep up


def best_network(graph: Path) -> Network:
    """Use a GPU if a build of ONNX Runtime for one is installed and finds it."""
    if any(any(metadata.distributions(name=build)) for build in _GPU_BUILDS):
        available = _import_onnxruntime().get_available_providers()
        network = OnnxRuntimeNetwork(graph, [p for p in _GPU_PROVIDERS if p in available])
        if network.on_gpu:
            return network
    return OpenVinoNetwork(graph)


class OpenVinoNetwork:
    """Single-threaded, since one worker a core is faster than threads inside the runtime."""

    def __init__(self, graph: Path) -> None:
        openvino = _import_openvino()
        core = openvino.Core()
        steps = openvino.preprocess.PrePostProcessor(core.read_model(graph))
        steps.input().tensor().set_element_type(openvino.Type.u8)
        steps.input().tensor().set_layout(openvino.Layout("NHWC"))
        steps.input().model().set_layout(openvino.Layout("NCHW"))
        has_bf16 = "BF16" in core.get_property("CPU", "OPTIMIZATION_CAPABILITIES")
        settings = {
            "INFERENCE_NUM_THREADS": 1,
            "INFERENCE_PRECISION_HINT": "bf16" if has_bf16 else "f32",
            "ENABLE_CPU_PINNING": False,
            "CPU_RUNTIME_CACHE_CAPACITY": _KERNELS_KEPT,
        }
        self._compile = lambda: core.compile_model(model, "CPU", settings).create_infer_request()
        model = steps.build()
        self._threads = threading.local()

    def __call__(self, images: NDArray[Any]) -> list[NDArray[Any]]:
        # Requests of one compiled model take turns, so each thread compiles its own.
        if not hasattr(self._threads, "request"):
            self._threads.request = self._compile()
        outputs = self._threads.request.infer([images], share_inputs=True, share_outputs=True)
        return list(outputs.to_tuple())


class OnnxRuntimeNetwork:
    def __init__(self, graph: Path, providers: list[str]) -> None:
        self._session = _import_onnxruntime().InferenceSession(
            graph, providers=[*providers, "CPUExecutionProvider"]
        )
        self.on_gpu = self._session.get_providers()[0] in _GPU_PROVIDERS

    def __call__(self, images: NDArray[Any]) -> list[NDArray[Any]]:
        planes = np.ascontiguousarray(images.transpose(0, 3, 1, 2), dtype=np.float32)
        return list(self._session.run(None, {self._session.get_inputs()[0].name: planes}))


_importing = threading.Lock()


def _import_openvino() -> ModuleType:
    """Import OpenVINO without its model converter, whose import sends telemetry."""
    converter = "openvino.tools.ovc"
    with _importing:
        if "openvino" in sys.modules:
            return import_module("openvino")
        sys.modules[converter] = None  # type: ignore[assignment]
        try:
            return import_module("openvino")
        finally:
            del sys.modules[converter]


def _import_onnxruntime() -> ModuleType:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    return import_module("onnxruntime")
