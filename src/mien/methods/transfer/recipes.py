"""The two ways to train for transfer: tune a trained network, or grow a small one from scratch."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
import onnx
import torch

from mien.methods.face_arrays import grey_levels
from mien.methods.transfer.networks import SMALL_SIDE, TunableGraph, small_network
from mien.methods.transfer.spoiling import Damage, damage_like, varied
from mien.methods.transfer.training import Head, Task, Trainer, planes
from mien.numeric.arrays import Array, class_means, unit_rows
from mien.progress import Progress

Labelled = tuple[Array, Array]  # faces, and their people numbered from 0

_HARD_BATCH, _GENERAL_BATCH, _SPOILED_BATCH = 4, 2, 6
_GENERAL_WEIGHT = 0.3
_EXAMPLES = 8  # faces that show how widely each channel varies
_SCRATCH_BATCH = 32
_JOINT_RATE_SHARE = 1 / 3  # after pretraining


@dataclass(frozen=True)
class Schedule:
    steps: int
    rate: float
    random: Any
    progress: Progress


def as_input(images: Array, network: onnx.ModelProto | None) -> Array:
    """RGB `uint8` for a given network; small grey faces for the one from scratch."""
    if images.ndim not in (3, 4) or images.shape[3:] not in ((), (3,)):
        raise ValueError(
            f"Faces are (n_faces, height, width) with 3 colours or none; got {images.shape}."
        )
    if images.dtype != np.uint8:
        levels = grey_levels(images.reshape(len(images), images.shape[1], -1))
        images = np.rint(levels).clip(0, 255).astype(np.uint8).reshape(images.shape)
    if network is None:
        grey = images if images.ndim == 3 else [cv2.cvtColor(i, cv2.COLOR_RGB2GRAY) for i in images]
        size = SMALL_SIDE, SMALL_SIDE
        return np.stack([cv2.resize(i, size, interpolation=cv2.INTER_AREA) for i in grey])[
            ..., None
        ]
    wanted = tuple(d.dim_value for d in network.graph.input[0].type.tensor_type.shape.dim[2:])
    if all(wanted) and images.shape[1:3] != wanted:
        raise ValueError(f"The network takes faces of the size {wanted}; got {images.shape[1:3]}.")
    return images if images.ndim == 4 else np.repeat(images[..., None], 3, axis=3)


def tuned(
    network: onnx.ModelProto,
    hard: Labelled,
    general: Labelled | None,
    schedule: Schedule,
    enhanced: bool,
) -> Trainer:
    """Tune the first layers, where blur, noise and light do their harm."""
    examples = planes((general or hard)[0][:_EXAMPLES])
    trainer = Trainer(TunableGraph(network, examples), reduced_precision=True)
    damage = damage_like(hard[0], general[0], schedule.random) if general and enhanced else []
    centres = unit_rows(class_means(trainer.embed(hard[0]), hard[1]))
    batch = _HARD_BATCH if damage else 2 * _HARD_BATCH
    tasks = [Task(*hard, Head(centres, learns=True), batch, varied)]
    if general:
        tasks += _general_tasks(general, trainer.embed(general[0]), damage, enhanced)
    trainer.train(tasks, schedule.steps, schedule.rate, schedule.random, schedule.progress)
    return trainer


def _general_tasks(
    general: Labelled, anchors: Array, damage: list[Damage], enhanced: bool
) -> list[Task]:
    # Most of these people have one photo, too few to learn a centre from.
    head = Head(unit_rows(class_means(anchors, general[1])), learns=False)
    if not enhanced:
        return [Task(*general, head, _HARD_BATCH, _mirrored)]

    def spoiled(face: Array, random: Any) -> Array:
        return damage[random.randint(len(damage))](face, random)

    clean = Task(*general, head, _GENERAL_BATCH, lambda face, _: face, anchors, _GENERAL_WEIGHT)
    return [clean, Task(*general, head, _SPOILED_BATCH, spoiled, anchors)] if damage else [clean]


def from_scratch(
    hard: Labelled, general: Labelled | None, schedule: Schedule, pretraining_steps: int
) -> Trainer:
    """Train the small network on the general set, then on both."""
    random, rate = schedule.random, schedule.rate
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(int(random.randint(2**31)))
        trainer = Trainer(small_network(), reduced_precision=False)

    def task(faces: Array, people: Array) -> Task:
        width = trainer.embed(faces[:1]).shape[1]
        centres = unit_rows(random.standard_normal((people.max() + 1, width)))
        return Task(faces, people, Head(centres, learns=True), _SCRATCH_BATCH, _jittered)

    tasks = []
    if general:
        tasks.append(task(*general))
        trainer.train(tasks, pretraining_steps, rate, random, schedule.progress)
        rate *= _JOINT_RATE_SHARE
    trainer.train([*tasks, task(*hard)], schedule.steps, rate, random, schedule.progress)
    return trainer


def _mirrored(face: Array, random: Any) -> Array:
    return face[:, ::-1] if random.random() < 0.5 else face


def _jittered(face: Array, random: Any) -> Array:
    return np.roll(_mirrored(face, random), random.randint(-1, 2, size=2), axis=(0, 1))
