import hashlib
import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnx
import pytest

import mien
from mien.errors import MienError, ModelUnavailableError
from mien.models import catalogue, downloads
from mien.models.catalogue import cache_folder, choose_model, published_file
from mien.models.pipeline.arcface import ArcFaceEmbedder
from mien.models.runtime.onnxruntime_network import OnnxRuntimeNetwork
from mien.models.runtime.openvino_network import OpenVinoNetwork
from mien.models.runtime.preparing import sface_graph, with_scaling
from tests.support.drawn import photo
from tests.support.hub import local_hub
from tests.support.library import EXECUTOR


@pytest.fixture
def hub(tmp_path):
    with local_hub(tmp_path / "hub") as server:
        yield server


def test_offline_then_online_then_offline(album, hub):
    a, b = album.add("a0.jpg", 0), album.add("a1.jpg", 0)
    hub.is_open = False
    assert "--models FOLDER" in album.run("verify", a, b, status=2, env=hub.environment).stderr
    album.run("--model", "sface", "scan", album.folder, status=2, env=hub.environment)
    done = album.run("scan", album.folder, "--json", "--jobs", 1, env=hub.environment)
    first, *_, last = done.stderr.splitlines()
    assert json.loads(done.stdout)["model"] == "classic"
    for line in first, last:
        assert all(words in line for words in ("classic", "snapshots", "To get sface"))
    album.library.assign(album.face("a0.jpg").id, "Ada")

    hub.is_open = True
    report = album.json("scan", "--jobs", 1, env=hub.environment)
    assert (report["model"], report["read"]) == ("sface", 2)
    assert album.names() == {"a0": "Ada", "a1": "Ada"}

    hub.requests.clear()
    album.run("scan", env=hub.environment)
    assert hub.requests == []  # a warm cache needs no network

    hub.is_open = False
    shutil.rmtree(hub.environment["HF_HOME"])
    assert "To get sface" in album.run("scan", status=2, env=hub.environment).stderr


def test_a_changed_or_damaged_download_is_never_used(hub):
    script = "from mien.models.catalogue import *; print(choose_model(or_classic=True).notice)"

    def notice():
        return subprocess.check_output(
            [sys.executable, "-c", script], env=hub.environment, text=True
        )

    hub.changed = ["main"]
    assert "no file with the expected SHA-256" in notice()
    hub.history += ["b" * 40]  # an earlier revision, which has the file
    assert notice() == "None\n"
    for copy in Path(hub.environment["HF_HOME"]).rglob("*.onnx"):
        copy.write_bytes(b"damaged")
    assert notice() == "None\n"


def test_a_stalled_download_can_be_stopped(hub):
    script = """
import sys
from mien.models.catalogue import choose_model
stages = []
def progress(stage, done, total):
    stages.append(stage)
    if len(stages) == 8:
        sys.exit(stage)
choose_model(or_classic=True, progress=progress)
"""
    hub.stalls = True
    done = subprocess.run(
        [sys.executable, "-c", script], env=hub.environment, capture_output=True, timeout=60
    )
    assert b"Downloading the model" in done.stderr


def test_the_order_in_which_a_model_is_chosen(tmp_path, monkeypatch):
    assert choose_model(remembered="classic").name == "classic"
    assert choose_model("sface", remembered="classic").name == "sface"
    stand_in = choose_model(None, tmp_path, or_classic=True)
    assert stand_in == choose_model("classic") and "holds no" in stand_in.notice
    with pytest.raises(ModelUnavailableError):
        choose_model(None, tmp_path, remembered="sface", or_classic=True)
    monkeypatch.setenv("MIEN_MODEL", "classic")
    assert choose_model(remembered="sface").name == "classic"


def test_identities_are_those_of_stored_libraries_until_a_version_rises(own_network, monkeypatch):
    names = "sface", "classic", f"{own_network}@127.5,127.5"
    digest = hashlib.sha256(own_network.read_bytes()).hexdigest()[:16]
    stored = ["sface", "classic", f"onnx-{digest}-127.5-127.5"]
    assert [choose_model(name).identity for name in names] == stored
    monkeypatch.setitem(catalogue._VERSIONS, "sface", 2)
    assert [choose_model(name).identity for name in names] == ["sface2", *stored[1:]]


def test_vectors_stay_comparable_with_stored_ones():
    """If this fails, raise the model's version in the catalogue. The face is a drawing."""
    (face,) = mien.detect(photo(2))
    assert face.embedding[:8] == pytest.approx(
        [-0.088, -0.108, 0.002, 0.188, 0.031, 0.049, 0.034, -0.017], abs=0.025
    )


def test_a_folder_of_models_is_checked(tmp_path):
    with pytest.raises(ModelUnavailableError, match="holds no"):
        choose_model("sface", tmp_path)
    (tmp_path / downloads.YUNET.name).write_bytes(b"something else")
    with pytest.raises(MienError, match="SHA-256"):
        choose_model("sface", tmp_path)


def test_nothing_that_sends_telemetry_is_imported():
    script = (
        "import sys, numpy, mien; mien.detect(numpy.zeros((9, 9)));"
        "print('openvino' in sys.modules, [name for name in sys.modules if 'telemetry' in name])"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "True []\n"


@pytest.fixture(scope="module")
def own_network(tmp_path_factory):
    """SFace, made to take (x - 127.5) / 127.5 as most networks do."""
    path = tmp_path_factory.mktemp("own") / "own.onnx"
    graph = with_scaling(sface_graph(published_file(downloads.SFACE, None)), -1, 1 / 127.5)
    data = graph.SerializeToString().replace(b"mien_", b"user_")
    path.write_bytes(data)
    return path


def test_a_users_network_needs_its_scaling(own_network, tmp_path):
    with pytest.raises(MienError, match=r"own\.onnx@127\.5,127\.5"):
        choose_model(own_network)
    graph = onnx.load(own_network)
    onnx.helper.set_model_props(graph, {"input_mean": "127.5", "input_std": "127.5"})
    onnx.save(graph, tmp_path / "labelled.onnx")
    (reference,) = mien.detect(photo(0))
    for model in f"{own_network}@127.5,127.5", tmp_path / "labelled.onnx":
        (face,) = mien.detect(photo(0), model=model)
        assert face.embedding @ reference.embedding > 0.98
        with pytest.raises(MienError, match="different models"):
            mien.compare(face, reference)


def test_changing_the_model_keeps_what_was_said(album, own_network):
    album.library.enroll({"Cy": photo(2)})
    album.fill(a=3, b=2)
    album.library.name(album.face("a0.jpg").person, "Ada")
    album.library.reject(album.face("a2.jpg").id)
    before = album.library.faces()
    with mien.Library(album.library.path, model=f"{own_network}@127.5,127.5") as library:
        with pytest.raises(MienError, match="Scan with that model"):
            library.identify(photo(0))
        assert library.scan(executor=EXECUTOR).read == 5
    assert album.library.faces() == before
    assert [row.name for row in album.library.identify(photo(2, shot=5))] == ["Cy"]


def test_files_that_are_no_face_network_are_refused(tmp_path):
    (tmp_path / "junk.onnx").write_bytes(b"junk" * 9)
    for model, words in [
        (tmp_path / "junk.onnx", "not an ONNX file"),
        (tmp_path / "absent.onnx", "does not exist"),
        (published_file(downloads.YUNET, None), "must take one input"),
        ("arcface", "no model"),
    ]:
        with pytest.raises(MienError, match=words):
            choose_model(model)


def test_both_runtimes_give_the_same_vectors():
    graph = cache_folder() / choose_model().embedder
    crops = np.stack([photo(person)[24:136, 24:136] for person in range(3)])
    (a,), (b,) = OpenVinoNetwork(graph)(crops), OnnxRuntimeNetwork(graph, [])(crops)
    assert ((a * b).sum(1) / np.linalg.norm(a, axis=1) / np.linalg.norm(b, axis=1)).min() > 0.99


def test_integers_give_nearly_the_vectors_of_floats():
    choice = choose_model()
    crops = [photo(person)[24:136, 24:136] for person in range(5)]
    floats, integers = (
        ArcFaceEmbedder(OpenVinoNetwork(cache_folder() / graph), 1).embed(crops)
        for graph in (choice.embedder, choice.integer_embedder)
    )
    assert (floats * integers).sum(1).min() > 0.98
