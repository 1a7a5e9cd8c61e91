"""Run a network with ONNX Runtime, on a GPU or on one core."""

import os
import threading
from contextlib import nullcontext
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

_CUDA, _DIRECTML = "CUDAExecutionProvider", "DmlExecutionProvider"
_GPUS = {_CUDA: "CUDA", _DIRECTML: "DirectML", "MIGraphXExecutionProvider": "MIGraphX"}
_GPU_BUILDS = ("onnxruntime_gpu", "onnxruntime_directml", "onnxruntime_migraphx")


def gpu_providers() -> list[str]:
    """The providers of an installed GPU build. Finding that there is none imports nothing."""
    spec = find_spec("onnxruntime")
    packages = Path(spec.origin).parent.parent if spec and spec.origin else None
    if not (packages and any(p.name.startswith(_GPU_BUILDS) for p in packages.iterdir())):
        return []
    return [name for name in _GPUS if name in _onnxruntime().get_available_providers()]


class OnnxRuntimeNetwork:
    """Uses the first of `providers` that starts, and else the CPU."""

    def __init__(self, graph: Path, providers: list[str]) -> None:
        runtime = _onnxruntime()
        if _CUDA in providers:
            runtime.preload_dlls()  # finds a CUDA that pip installed
        options = runtime.SessionOptions()
        options.intra_op_num_threads = 1  # there is a worker for each core
        options.log_severity_level = 3  # errors only
        # DirectML allows no memory patterns, and one call at a time.
        options.enable_mem_pattern = _DIRECTML not in providers
        self._turn = threading.Lock() if _DIRECTML in providers else nullcontext()
        self._session = runtime.InferenceSession(
            graph, options, providers=[*providers, "CPUExecutionProvider"]
        )
        self._input = self._session.get_inputs()[0].name
        gpu = _GPUS.get(self._session.get_providers()[0])
        self.on_gpu = gpu is not None
        self.device = f"GPU ({gpu})" if gpu else "CPU (ONNX Runtime)"

    def __call__(self, images: NDArray[Any]) -> list[NDArray[Any]]:
        planes = np.ascontiguousarray(images.transpose(0, 3, 1, 2), dtype=np.float32)
        with self._turn:
            return list(self._session.run(None, {self._input: planes}))


def _onnxruntime() -> ModuleType:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    return import_module("onnxruntime")
