"""Hard sets for adaptation, with disjoint people for training, the ordinary set and testing."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from mien.models.pipeline.arcface import SIDE, TEMPLATE
from mien.models.pipeline.geometry import fit_similarity

# Where the detector puts the landmarks on the mean of the Yale B crops.
_YALE_LANDMARKS = np.array([(7.3, 6.4), (24.7, 6.6), (15.9, 17.9), (9.2, 24.8), (23.2, 25.4)])
_SMALL_SIDE, _SMALL_NOISE = 28, 12
_GENERAL_FACES = 1000


@dataclass(frozen=True)
class Faces:
    crops: Any
    people: Any

    def of(self, people: Any, most: int, random: np.random.Generator) -> "Faces":
        """Up to `most` faces of each of these people."""
        rows = np.concatenate(
            [random.permutation(np.flatnonzero(self.people == person))[:most] for person in people]
        )
        return Faces(self.crops[rows], self.people[rows])

    def changed(self, change: Callable[[Any], Any]) -> "Faces":
        return Faces(np.stack([change(crop) for crop in self.crops]), self.people)


@dataclass(frozen=True)
class Problem:
    hard: Faces
    general: Faces
    unseen: Faces
    ordinary: Faces  # clean faces of people who are in neither training set


def split_people(people: Any, random: np.random.Generator) -> tuple[Any, Any, Any]:
    """40 people with 5 photos or more to train on, 100 with 3 or more to test on, and the rest."""
    names, counts = np.unique(people, return_counts=True)
    training = random.permutation(names[counts >= 5])[:40]
    testing = random.permutation(np.setdiff1d(names[counts >= 3], training))[:100]
    return training, testing, random.permutation(np.setdiff1d(names, [*training, *testing]))


def problems(data: Path, lfw: Faces, seed: int) -> dict[str, Problem]:
    random = np.random.default_rng(seed)
    training, testing, others = split_people(lfw.people, random)
    ordinary = lfw.of(testing, 12, random)
    general = lfw.of(others, 3, random)
    general = Faces(general.crops[:_GENERAL_FACES], general.people[:_GENERAL_FACES])

    small = partial(small_face, random=random)
    yale = _yale(data)
    seen, unseen = np.split(random.permutation(np.unique(yale.people)), [20])
    return {
        "Small faces": Problem(
            lfw.of(training, 5, random).changed(small), general, ordinary.changed(small), ordinary
        ),
        "Harsh light": Problem(
            yale.of(seen, 10, random).changed(_aligned),
            general,
            yale.of(unseen, 20, random).changed(_aligned),
            ordinary,
        ),
    }


def small_face(crop: Any, random: np.random.Generator) -> Any:
    return cv2.resize(small_and_noisy(crop, _SMALL_SIDE, _SMALL_NOISE, random), (SIDE, SIDE))


def small_and_noisy(image: Any, side: int, noise: float, random: np.random.Generator) -> Any:
    reduced = cv2.resize(image, (side, side), interpolation=cv2.INTER_AREA)
    return np.rint(reduced + random.normal(0, noise, reduced.shape)).clip(0, 255).astype(np.uint8)


def _yale(data: Path) -> Faces:
    with np.load(data / "aligned" / "yaleb_32x32.npz") as arrays:
        return Faces(arrays["images"], arrays["labels"])


def _aligned(crop: Any) -> Any:
    """The crops hold only the inner face; their edge pixels fill the rest."""
    transform = fit_similarity(_YALE_LANDMARKS, TEMPLATE)
    grey = cv2.warpAffine(crop, transform, (SIDE, SIDE), borderMode=cv2.BORDER_REPLICATE)
    return cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB)
