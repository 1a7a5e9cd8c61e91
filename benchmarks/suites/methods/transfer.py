"""The published form of multi-task transfer: a small network from scratch, with two heads."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.hard_faces import Faces, problems
from benchmarks.lfw_faces import central_faces
from benchmarks.report import Table
from mien.methods import MultiTaskTransfer


def _rank_one(method: MultiTaskTransfer, faces: Faces) -> str:
    """The share of faces whose nearest other face is of the same person."""
    vectors = method.transform(faces.crops)
    cosines = vectors @ vectors.T - 2 * np.eye(len(vectors))
    return f"{100 * np.mean(faces.people[cosines.argmax(axis=1)] == faces.people):.0f}"


def run(data: Path) -> Iterator[Table]:
    lfw = central_faces(data)
    problem = problems(data, Faces(lfw.crops, lfw.people), seed=0)["Harsh light"]
    outside = ~np.isin(lfw.people, problem.ordinary.people)
    hard, general = (
        (problem.hard.crops, problem.hard.people),
        (lfw.crops[outside], lfw.people[outside]),
    )
    trainings: dict[str, tuple[int, tuple[Any, ...]]] = {
        "A alone": (0, (*hard, *general)),
        "B alone": (400, hard),
        "A, then both": (400, (*hard, *general)),
    }
    rows = []
    for name, (steps, sets) in trainings.items():
        method = MultiTaskTransfer(form="published", n_steps=steps).fit(*sets)
        rows.append([name, _rank_one(method, problem.unseen), _rank_one(method, problem.ordinary)])
    yield Table("transfer", ["Trained on", "Unseen people of B, in %", "Of A, in %"], rows)
