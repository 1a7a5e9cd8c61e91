"""The labelled face of each LFW photo, found once however many suites ask."""

from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from mien.datasets.labelled_faces import LabelledFace, aligned_crop, read_labelled
from mien.datasets.labelled_folder import photos_by_person
from mien.models.catalogue import SFACE, choose_model
from mien.parallel.workers import on_all_cores

_MIDDLE = 125


@dataclass(frozen=True)
class CentralFaces:
    faces: list[LabelledFace]
    people: Any
    vectors: Any
    crops: Any


@cache
def central_faces(data: Path) -> CentralFaces:
    choice = choose_model(SFACE)
    found = read_labelled(photos_by_person(data / "lfw"), choice)
    nearest_last = sorted(found, key=_offset, reverse=True)
    faces = [face for _, face in sorted({face.path: face for face in nearest_last}.items())]
    crops = on_all_cores(partial(aligned_crop, choice), [f.place for f in faces], choice=choice)
    return CentralFaces(
        faces,
        np.array([face.label for face in faces]),
        np.array([face.face.embedding for face in faces]),
        np.array([crop for _, crop in crops]),
    )


def _offset(found: LabelledFace) -> float:
    x, y, width, height = found.face.box
    return float(np.hypot(x + width / 2 - _MIDDLE, y + height / 2 - _MIDDLE))
