import cv2
import numpy as np
import onnx
import pytest
import torch
from onnx.reference import ReferenceEvaluator
from sklearn.utils.estimator_checks import parametrize_with_checks

from mien.methods import MultiTaskTransfer
from mien.methods.transfer.networks import (
    TunableGraph,
    UnsupportedNetworkError,
    _FixedPRelu,
    halfway,
)
from mien.methods.transfer.spoiling import damage_like
from mien.methods.transfer.training import Head, Task, Trainer, planes
from mien.models.catalogue import cache_folder, choose_model
from mien.models.runtime.network import OnnxRuntimeNetwork
from mien.numeric.arrays import unit_rows
from mien.people.judging import Pairs
from tests.support.identities import photos_of, strangers
from tests.support.networks import patterns, tiny_network

HARD, GENERAL = patterns(0, 10, 4, cast=40), patterns(1, 30, 1)


def run(network, faces):
    inputs = {"pixels": faces.transpose(0, 3, 1, 2).astype(np.float32)}
    return unit_rows(ReferenceEvaluator(network).run(None, inputs)[0])


def accepted(vectors, people):
    return Pairs.of(vectors, people).accepted()


@parametrize_with_checks([MultiTaskTransfer()])
def test_follows_the_estimator_contract(estimator, check):
    check(estimator)


def test_whitening_removes_a_nuisance_for_unseen_people():
    random = np.random.default_rng(0)
    people = np.repeat(np.arange(60), 5)
    faces = photos_of(random, strangers(random, 60)[people], 300)
    faces = unit_rows(faces + random.normal(0, 1, (300, 1)) * strangers(random, 1))
    adapted = MultiTaskTransfer().fit(faces[:150], people[:150]).transform(faces[150:])
    assert accepted(adapted, people[150:]) > accepted(faces[150:], people[150:]) + 0.3


def test_with_no_steps_sface_stays_as_it_was(collins, tmp_path):
    original = cache_folder() / choose_model("sface").embedder
    faces = np.stack([collins[60:172, 170:282], collins[70:182, 160:272]])
    method = MultiTaskTransfer(onnx.load(original), form="published", n_steps=0).fit(faces, [0, 1])
    onnx.save(method.network_, tmp_path / "same.onnx")
    before, after = (
        unit_rows(OnnxRuntimeNetwork(file, [])(faces)[0])
        for file in (original, tmp_path / "same.onnx")
    )
    assert after == pytest.approx(before, abs=1e-4)
    assert method.transform(faces) == pytest.approx(before, abs=1e-4)


def test_training_helps_unseen_people_and_is_exported_exactly():
    network = tiny_network()
    method = MultiTaskTransfer(network, n_steps=60, learning_rate=0.03).fit(*HARD)
    faces, people = patterns(2, 20, 3, cast=40)
    adapted = method.transform(faces)
    assert run(method.network_, faces) == pytest.approx(adapted, abs=1e-4)
    assert accepted(adapted, people) > accepted(run(network, faces), people)
    assert network == tiny_network()


def test_the_general_task_keeps_ordinary_faces_in_place():
    def likeness(*general):
        method = MultiTaskTransfer(tiny_network(), n_steps=60, learning_rate=0.03, shrinkage=1e6)
        after = method.fit(*HARD, *general).transform(GENERAL[0])
        return (after * run(tiny_network(), GENERAL[0])).sum(axis=1).mean()

    assert likeness(*GENERAL) > likeness()


def test_shared_layers_get_the_sum_of_the_gradients_and_heads_only_their_own():
    random = np.random.RandomState(0)
    trainer = Trainer(TunableGraph(tiny_network(), planes(HARD[0])), reduced_precision=False)
    tasks = [
        Task(
            faces,
            np.arange(len(faces)),
            Head(random.randn(len(faces), 32), learns=True).to(trainer.device),
            4,
            lambda face, _: face,
        )
        for faces, _ in (HARD, GENERAL)
    ]
    draws = [task.draw(random) for task in tasks]
    wanted = [trainer.network.changes[0], tasks[0].head.centres]
    both, hard, general = (
        torch.autograd.grad(trainer.loss(tasks[part], draws[part]), wanted, allow_unused=True)
        for part in (slice(2), slice(1), slice(1, 2))
    )
    torch.testing.assert_close(both[0], hard[0] + general[0], atol=1e-3, rtol=1e-3)
    torch.testing.assert_close(both[1], hard[1], atol=1e-3, rtol=1e-3)
    assert general[1] is None


def test_the_quick_prelu_has_the_true_gradient():
    x = torch.linspace(-2, 3, 24, dtype=torch.float64).reshape(2, 3, 2, 2).requires_grad_()
    slope = torch.tensor([-0.5, 0.2, 1.5], dtype=torch.float64).reshape(3, 1, 1)
    assert torch.autograd.gradcheck(_FixedPRelu.apply, (x, slope))


def test_the_small_network_learns_from_scratch_repeatably():
    faces, people = patterns(0, 5, 6, side=24)
    settings = {"form": "published", "n_steps": 15, "n_pretraining_steps": 3}
    first, second = (
        MultiTaskTransfer(**settings).fit(faces[::2], people[::2], *GENERAL) for _ in range(2)
    )
    assert first.score(faces[1::2], people[1::2]) == 1
    assert first.transform(faces) == pytest.approx(second.transform(faces), abs=1e-4)


def test_damage_imitates_noise_and_leaves_harsh_light_alone(collins):
    random = np.random.RandomState(0)
    clean = np.ascontiguousarray(collins[None, 60:172, 170:282])
    small = cv2.resize(clean[0], (28, 28), interpolation=cv2.INTER_AREA) + random.normal(
        0, 15, (28, 28, 3)
    )
    noisy = cv2.resize(small.clip(0, 255).astype(np.uint8), (112, 112))[None]
    damage = damage_like(noisy, clean, random)
    assert np.median([d.resolution for d in damage]) < 0.4
    assert np.median([d.noise for d in damage]) > 8
    shaded = (clean * np.linspace(0, 1, 112)[:, None] ** 2).astype(np.uint8)
    assert damage_like(shaded, clean, random) == []


def test_a_layer_that_cannot_be_trained_is_named():
    with pytest.raises(UnsupportedNetworkError, match="Softplus"):
        MultiTaskTransfer(tiny_network(activation="Softplus")).fit(*HARD)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((HARD[0][:, :8], HARD[1]), "faces of the size"),
        ((HARD[0][..., :2], HARD[1]), "Faces are"),
        ((HARD[0], HARD[1][:3]), "one label"),
        ((*HARD, GENERAL[0]), "together"),
        ((np.eye(4), [0, 0, 1, 1]), "gives 32 numbers"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        MultiTaskTransfer(tiny_network()).fit(*arguments)


def test_halfway_has_the_mean_of_both_weights():
    original = tiny_network()
    tuned = MultiTaskTransfer(original, n_steps=3).fit(*patterns(0, 4, 3)).layers_
    old, new, middle = (
        np.hstack([onnx.numpy_helper.to_array(each).ravel() for each in model.graph.initializer])
        for model in (original, tuned, halfway(original, tuned))
    )
    assert (old != new).any()
    np.testing.assert_allclose(middle, (old + new) / 2)
