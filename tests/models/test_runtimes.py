import os
import sys
from types import SimpleNamespace

import numpy as np
import onnx
import onnxruntime
import pytest
from onnx import TensorProto, numpy_helper

import mien
from mien.errors import MienError
from mien.media.photo.reader import as_photo
from mien.models.cache import cache_folder
from mien.models.catalogue import choose_model
from mien.models.loading import load
from mien.models.pipeline.finder import find_faces
from mien.models.runtime import onnxruntime_network
from tests.support.drawn import photo
from tests.support.networks import tiny_network

load_anew = load.__wrapped__
CROP = photo(2)[24:136, 24:136]


@pytest.fixture
def own(tmp_path, monkeypatch):
    """A small network of the user's, with a cache of its own."""
    monkeypatch.setenv("MIEN_CACHE", str(tmp_path / "cache"))
    onnx.save(tiny_network(112), tmp_path / "own.onnx")
    return f"{tmp_path / 'own.onnx'}@0,1"


def embedding(name):
    return load_anew(choose_model(name)).embedder.embed([CROP])[0]


def test_a_scan_without_openvino(album, tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import sys; sys.modules['openvino'] = None")
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(tmp_path), *sys.path])}
    for name, person in ("a0.jpg", 0), ("a1.jpg", 0), ("b0.jpg", 1), ("b1.jpg", 1):
        album.add(name, person)
    report = album.json("scan", album.folder, "--jobs", 1, env=environment)
    assert (report["model"], report["faces"], report["people"]) == ("sface", 4, 2)
    album.library.name(album.face("a0.jpg").person, "Ada")
    assert [row.name for row in album.library.identify(photo(0, shot=7))] == ["Ada"]


def test_onnx_runtime_stands_in_with_the_same_results(monkeypatch):
    (usual,) = mien.detect(photo(0))
    monkeypatch.setitem(sys.modules, "openvino", None)
    model = load_anew(choose_model())
    (face,) = find_faces(model, as_photo(photo(0)))
    assert model.device == "CPU (ONNX Runtime)"
    assert face.box == pytest.approx(usual.box, abs=1) and face.embedding @ usual.embedding > 0.97
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(MienError, match="pip install onnxruntime"):
        load_anew(choose_model())


@pytest.mark.parametrize(
    ("provider", "starts", "device"),
    [
        ("CUDAExecutionProvider", True, "GPU (CUDA)"),
        ("DmlExecutionProvider", True, "GPU (DirectML)"),
        ("CUDAExecutionProvider", False, "CPU (OpenVINO)"),
    ],
)
def test_a_gpu_build_is_set_up_as_its_manual_asks(
    own, tmp_path, monkeypatch, provider, starts, device
):
    """The provider is pretended: the session really runs on the CPU."""
    calls = []

    class Session(onnxruntime.InferenceSession):
        def __init__(self, graph, options, providers):
            calls.append((providers[0], options.enable_mem_pattern))
            super().__init__(graph, options, providers[1:])

        def get_providers(self):
            return [provider] * starts + super().get_providers()

    (tmp_path / "onnxruntime_gpu-1.23.0.dist-info").mkdir()
    installed = SimpleNamespace(origin=tmp_path / "onnxruntime" / "__init__.py")
    monkeypatch.setattr(onnxruntime_network, "find_spec", lambda _: installed)
    monkeypatch.setattr(onnxruntime, "InferenceSession", Session)
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: [provider])
    monkeypatch.setattr(onnxruntime, "preload_dlls", lambda: calls.append("preload"))
    model = load_anew(choose_model(own))
    assert model.device == device and model.embedder.embed([CROP] * 70).shape == (70, 32)
    assert calls == (["preload", (provider, True)] if "CUDA" in provider else [(provider, False)])


@pytest.mark.parametrize("damage", [lambda data: data[:500], lambda data: bytes(99) + data[99:]])
def test_a_damaged_cache_is_rebuilt(own, damage):
    before = embedding(own)
    files = list(cache_folder().rglob("*.*"))
    assert {path.suffix for path in files} == {".onnx", ".blob"}
    for suffix in ".blob", ".onnx":
        for path in cache_folder().rglob(f"*{suffix}"):
            path.write_bytes(damage(path.read_bytes()))
        assert np.array_equal(embedding(own), before)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such modes")
def test_copies_of_a_users_network_are_private(own):
    identity = choose_model(own).identity
    for path in cache_folder().glob("onnx*"):
        path.rename(path.with_name(f"{identity}.3.onnx")).chmod(0o644)  # as once written
    embedding(own)
    assert [path.stat().st_mode & 0o777 for path in cache_folder().rglob("onnx*")] == [0o600] * 2


def test_a_users_network_is_not_scored_with_what_was_fitted_for_sface(own):
    thresholds = load_anew(choose_model(own)).thresholds
    assert thresholds.provisional and not thresholds.kinds


def test_a_float16_network_loads(own, tmp_path):
    network = tiny_network(112)
    for tensor in network.graph.initializer:
        halves = numpy_helper.to_array(tensor).astype(np.float16)
        tensor.CopyFrom(numpy_helper.from_array(halves, tensor.name))
    for value in *network.graph.input, *network.graph.output:
        value.type.tensor_type.elem_type = TensorProto.FLOAT16
    onnx.checker.check_model(network, full_check=True)
    onnx.save(network, tmp_path / "half.onnx")
    assert embedding(f"{tmp_path / 'half.onnx'}@0,1") @ embedding(own) > 0.999
