"""Fit the built-in models' scores. The benchmarks refit them without the people that they test."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

import numpy as np
from sklearn.linear_model import Ridge
from sklearn.utils.extmath import randomized_svd

from benchmarks.faces import spoilt
from benchmarks.faces.embedded import FaceSet, face_set
from mien.models.fitted.kinds import Kinds
from mien.numeric.arrays import class_means
from mien.people.calibration import fit_kinds, sort_into_kinds

_AXES, _CLASSIC_AXES = 8, 64
_CHILDHOOD = (0, 5), (6, 12)  # ages
_ADULT_AGE, _ADULT_WEIGHT = 40, 0.1


def fit_sface(data: Path, without: Collection[str] = ()) -> Kinds:
    """`without` names people to leave out."""

    def usable(faces: FaceSet) -> FaceSet:
        return faces[faces.vectors.any(axis=1) & ~np.isin(faces.people, ["", *without])]

    lfw, ages, profiles = (usable(face_set(data, name)) for name in ("lfw", "ages", "profiles"))
    families = face_set(data, "small_families")
    in_profile = np.array([Path(file).parent.name == "profile" for file in profiles.files])
    ordinary = [lfw, ages[ages.ages > _CHILDHOOD[-1][1]], profiles[~in_profile], families]
    # Each of these gets kinds of its own, so many at most. Children come first, and last
    # what is no face.
    strata = [
        *[(1, [ages[(ages.ages >= a) & (ages.ages <= b)]]) for a, b in _CHILDHOOD],
        (16, [*ordinary, spoilt.spoilt(data, spoilt.small)]),
        (1, [profiles[in_profile]]),
        (2, [spoilt.spoilt(data, spoilt.sunglasses)]),
        (2, [spoilt.spoilt(data, spoilt.mask)]),
        (3, [spoilt.no_faces(data)]),
    ]
    vectors, people, labels, count = [], [], [], 0
    for most, sets in strata:
        vectors.append(np.concatenate([usable(faces).vectors for faces in sets]))
        people.append(np.concatenate([usable(faces).people for faces in sets]))
        labels.append(count + sort_into_kinds(vectors[-1], people[-1], most))
        count = labels[-1].max() + 1
    kin = [person.split("/")[0] for person in np.concatenate(people)]
    numbered = np.unique(kin, return_inverse=True)[1]
    kinds = fit_kinds(
        np.concatenate(vectors),
        numbered,
        np.concatenate(labels),
        _AXES,
        blank=set(labels[-1]),
        growing=range(len(_CHILDHOOD)),
    )
    return replace(kinds, ageing=_ageing(ages, [lfw, profiles]))


def fit_classic(data: Path, without: Collection[str] = ()) -> Kinds:
    """One mean face, and the axes along which one person's photos differ most."""
    lfw = face_set(data, "lfw", "classic")
    lfw = lfw[lfw.vectors.any(axis=1) & ~np.isin(lfw.people, ["", *without])]
    _, people, counts = np.unique(lfw.people, return_inverse=True, return_counts=True)
    means = class_means(lfw.vectors, people)
    changes = (lfw.vectors - means[people])[counts[people] > 1]
    _, lengths, axes = randomized_svd(changes, _CLASSIC_AXES + 1, random_state=0)
    taken = 1 - (lengths[-1] / lengths[:-1]) ** 2
    one = np.ones(1, np.float32)
    damped = axes[None, :-1] * np.sqrt(taken)[:, None]
    return Kinds(means.mean(axis=0)[None], one, damped, one, 0 * one, ageing=one[:0])


def _ageing(ages: FaceSet, adults: list[FaceSet]) -> np.ndarray:
    """FG-NET has few old or turned faces; other adults keep those from passing for children."""
    others = np.concatenate([faces.vectors for faces in adults])
    counts = len(ages), len(others)
    ridge = Ridge(0.3).fit(
        np.concatenate([ages.vectors, others]),
        np.log1p(np.r_[ages.ages, np.full(len(others), _ADULT_AGE)]),
        np.repeat([1, _ADULT_WEIGHT], counts),
    )
    return np.append(ridge.coef_, ridge.intercept_).astype(np.float32)
