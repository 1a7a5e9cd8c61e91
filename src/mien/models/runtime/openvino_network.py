"""Run a network on one core with OpenVINO."""

import hashlib
import math
import os
import sys
import threading
from collections import Counter
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from functools import cache
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any
from weakref import WeakSet

import cv2
from numpy.typing import NDArray

from mien.models import cache as files

Shape = tuple[int, ...]

_USES_TO_SPECIALISE, _USES_TO_EVICT = 32, 100
_SPECIALISED_VALUES = 12_000_000  # of all inputs together; about 130 MB in each thread
_LEAST_VALUES = 500_000  # what even a small specialised model counts for
_KERNELS_KEPT = 1000  # each image size compiles its own; unbounded, memory would creep up

_loading: WeakSet[Future[Any]] = WeakSet()
if sys.platform != "win32":  # a forked child would wait for a thread that it does not have
    os.register_at_fork(before=lambda: wait(list(_loading)))


class OpenVinoNetwork:
    """Single-threaded, since one worker a core is faster than threads inside the runtime.

    A model compiled for one input shape runs a third faster than one for any shape, with the same
    results, so frequent shapes get their own. Compiled models are cached beside the graph.
    """

    device = "CPU (OpenVINO)"
    on_gpu = False

    def __init__(self, graph: Path, *, varied_sizes: bool = False) -> None:
        self._graph = graph
        self._varied = varied_sizes
        self._threads = threading.local()  # a compiled model serves one thread at a time
        self._early: dict[Shape | None, Future[Any]] = {}

    def start_loading(self, shape: Shape | None) -> None:
        """Load for this input shape, or for any, while the caller decodes its first photo."""
        if vars(self._threads):  # in use already
            return
        loader = ThreadPoolExecutor(1)
        self._early[shape] = loader.submit(self._load, shape)
        loader.shutdown(wait=False)
        _loading.add(self._early[shape])

    def __call__(self, images: NDArray[Any]) -> list[NDArray[Any]]:
        request = self._request_for(images.shape)
        pixels = _openvino().Tensor(images, shared_memory=True)
        return list(request.infer(pixels, share_outputs=True).values())

    def _request_for(self, shape: Shape) -> Any:
        own = self._threads.__dict__
        requests, uses = own.setdefault("requests", {}), own.setdefault("uses", Counter())
        if shape in requests:
            requests[shape] = requests.pop(shape)  # the least recently used stays first
            return requests[shape]
        uses[shape] += 1
        is_full = _weight([*requests, shape]) > _SPECIALISED_VALUES
        if self._varied and uses[shape] < (_USES_TO_EVICT if is_full else _USES_TO_SPECIALISE):
            if "general" not in own:
                own["general"] = self._take(None)
            return own["general"]
        while requests and _weight([*requests, shape]) > _SPECIALISED_VALUES:
            del requests[next(iter(requests))]
        uses[shape], requests[shape] = 0, self._take(shape)
        return requests[shape]

    def _take(self, shape: Shape | None) -> Any:
        early = self._early.pop(shape, None)
        return early.result() if early else self._load(shape)

    def _compiled_file(self, shape: Shape | None) -> Path:
        made_for = shape, self._graph.stat().st_mtime_ns, _openvino().__version__, _processor()
        key = hashlib.sha256(repr(made_for).encode()).hexdigest()[:16]
        return self._graph.parent / "compiled" / f"{self._graph.stem}.{key}.blob"

    def _load(self, shape: Shape | None) -> Any:
        file, core = self._compiled_file(shape), _core()
        if blob := files.fetch(file):
            with suppress(RuntimeError):  # compiled on another kind of processor
                return core.import_model(blob, "CPU", _settings()).create_infer_request()
        compiled = core.compile_model(self._taking_pixels(shape), "CPU", _settings())
        with suppress(OSError):  # the cache only saves time
            files.store(file, compiled.export_model().getvalue())
        return compiled.create_infer_request()

    def _taking_pixels(self, shape: Shape | None) -> Any:
        openvino = _openvino()
        model = _core().read_model(self._graph)
        if shape:
            model.reshape([shape[0], 3, *shape[1:3]])
        steps = openvino.preprocess.PrePostProcessor(model)
        pixels = steps.input()
        pixels.tensor().set_element_type(openvino.Type.u8).set_layout(openvino.Layout("NHWC"))
        pixels.model().set_layout(openvino.Layout("NCHW"))
        # Going through bf16, which holds 0 to 255 exactly, lets OpenVINO drop two transpositions.
        pixels.preprocess().convert_element_type(openvino.Type.bf16)
        pixels.preprocess().convert_layout(openvino.Layout("NCHW"))
        pixels.preprocess().convert_element_type(openvino.Type.f32)
        return steps.build()


def _weight(shapes: list[Shape]) -> int:
    return sum(max(math.prod(shape), _LEAST_VALUES) for shape in shapes)


@cache
def _processor() -> tuple[str, ...]:
    return cv2.getCPUFeaturesLine(), *_core().get_property("CPU", "OPTIMIZATION_CAPABILITIES")


def _settings() -> dict[str, object]:
    return {
        "INFERENCE_NUM_THREADS": 1,
        "INFERENCE_PRECISION_HINT": "bf16" if "BF16" in _processor() else "f32",
        "ENABLE_CPU_PINNING": False,
        "CPU_RUNTIME_CACHE_CAPACITY": _KERNELS_KEPT,
    }


_importing = threading.RLock()


def _core() -> Any:
    with _importing:
        return _one_core()


@cache
def _one_core() -> Any:
    return _openvino().Core()


@cache
def _openvino() -> ModuleType:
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
