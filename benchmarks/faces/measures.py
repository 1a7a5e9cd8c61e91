"""Grouping, verification and identification on sets of labelled faces."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.faces.embedded import FaceSet, face_set
from benchmarks.faces.fitting import fit_sface
from benchmarks.scores import bcubed
from mien.models.fitted.kinds import Fitted, Kinds
from mien.models.thresholds import SFACE_THRESHOLDS, Thresholds
from mien.people.gallery import Gallery
from mien.people.grouping import Faces, group_faces

# SFace's plain cosine, at thresholds that were chosen on LFW's adults.
PLAIN = Thresholds(verify=0.355, group=0.415, identify=0.42, certain=0.62, per_decade=0.05)
NEAR_IN_AGE = 3  # years

_FOLDS = 4
_BIRTH_YEARS = 1970, 1995


@dataclass(frozen=True)
class _HeldOut(Thresholds):
    """Takes the rows of `held_out`: a fitted vector, then its spread, blankness and age."""

    def fit(self, embeddings: Any) -> Fitted:
        if not self.kinds:
            return super().fit(embeddings)
        return Fitted(embeddings[:, :-3].copy(), embeddings[:, -3], embeddings[:, -2] > 0)

    def fitted(self, embeddings: Any) -> Any:
        return self.fit(embeddings).vectors

    def log_ages(self, embeddings: Any) -> Any:
        return embeddings[:, -1]


HELD_OUT = _HeldOut(**vars(SFACE_THRESHOLDS))


def held_out(data: Path, faces: FaceSet) -> FaceSet:
    """For `HELD_OUT`: each face as the score has it when it is fitted without that person."""
    rows = np.zeros((len(faces), faces.vectors.shape[1] + 3), np.float32)
    for people, kinds in _folds(data)[::-1]:
        # The first fold goes last, and also takes those who are in none.
        own = np.isin(faces.people, people) | ~rows.any(axis=1)
        ages = faces.vectors[own] @ kinds.ageing[:-1] + kinds.ageing[-1]
        rows[own] = np.column_stack([*kinds.fit(faces.vectors[own]), ages])
    return replace(faces, vectors=rows)


@cache
def _folds(data: Path) -> list[tuple[Any, Kinds]]:
    sets = (face_set(data, name).labelled for name in ("ages", "profiles", "lfw"))
    everyone = np.concatenate([np.unique(faces.people) for faces in sets])
    folds = [everyone[fold::_FOLDS] for fold in range(_FOLDS)]
    return [(people, fit_sface(data, people)) for people in folds]


def drawn_dates(faces: FaceSet, seed: int) -> Any:
    """FG-NET has ages but no dates, so each person gets a random year of birth."""
    random = np.random.default_rng(seed)
    names, people = np.unique(faces.people, return_inverse=True)
    born = random.integers(*_BIRTH_YEARS, len(names))
    return born[people] + faces.ages + random.random(len(faces))


def grouped(faces: FaceSet, thresholds: Thresholds, dates: Any = None) -> Any:
    given = Faces(faces.vectors, faces.quality, list(enumerate(faces.photos.tolist())), dates=dates)
    return group_faces(given, thresholds).groups


def grouping_scores(faces: FaceSet, group: Callable[[FaceSet], Any]) -> tuple[float, ...]:
    """BCubed precision, recall and F over all albums; -1 is a group of one."""
    truth, groups = [], []
    for number, album in enumerate(faces.by_album()):
        known = album.people != ""
        truth += album.people[known].tolist()
        groups += [None if one < 0 else (number, one) for one in group(album)[known].tolist()]
    return bcubed(truth, groups)


def verification_rates(faces: FaceSet, thresholds: Thresholds) -> tuple[float, float]:
    """The share of pairs that verify: of one person near in age, and of two people."""
    first, second = np.triu_indices(len(faces), 1)
    passes = thresholds.scores(faces.vectors, faces.vectors)[first, second] >= thresholds.verify
    same = faces.people[first] == faces.people[second]
    near = abs(faces.ages[first] - faces.ages[second]) <= NEAR_IN_AGE
    return passes[same & near].mean(), passes[~same].mean()


def naming_rates(
    faces: FaceSet, thresholds: Thresholds, count: int, draws: int
) -> tuple[float, float]:
    """Enrol `count` people from one photo each, those with further photos first.

    Returns the share of their other photos, near in age, that get the right name, and the share
    of everyone else's that get any.
    """
    _, people, counts = np.unique(faces.people, return_inverse=True, return_counts=True)
    random, right, wrong = np.random.default_rng(0), [], []
    for _ in range(draws):
        known = np.lexsort((random.random(len(counts)), counts == 1))[:count]
        shuffled = random.permutation(len(faces))
        photo_of = shuffled[np.unique(people[shuffled], return_index=True)[1]]
        gallery = Gallery(faces.vectors[photo_of[known]], known, thresholds)
        matches = gallery.match(faces.vectors, faces.quality)
        named = np.array([-1 if match.person is None else match.person for match in matches])
        is_known, enrolled = np.isin(people, known), photo_of[people]
        near = abs(faces.ages - faces.ages[enrolled]) <= NEAR_IN_AGE
        right.append((named == people)[is_known & near & (enrolled != np.arange(len(faces)))])
        wrong.append(named[~is_known] >= 0)
    return np.concatenate(right).mean(), np.concatenate(wrong).mean()


def lfw_pairs(data: Path) -> list[tuple[Path, Path]]:
    pairs = []
    for words in map(str.split, (data / "lfw-pairs.txt").read_text().splitlines()[1:]):
        sides = (words[:2], words[::2]) if len(words) == 3 else (words[:2], words[2:])
        first, second = (data / f"lfw/{name}/{name}_{int(n):04}.jpg" for name, n in sides)
        pairs.append((first, second))
    return pairs


def pairs_right(
    pairs: Sequence[tuple[Path, Path]], vectors: dict[Path, Any], thresholds: Thresholds
) -> Any:
    """As `verify` judges: by the best-matching faces. A photo with no face matches nothing."""
    fitted = {path: thresholds.fitted(rows) for path, rows in vectors.items() if len(rows)}
    return np.array(
        [
            (a in fitted and b in fitted and (fitted[a] @ fitted[b].T).max() >= thresholds.verify)
            == (a.parent == b.parent)
            for a, b in pairs
        ]
    )


def vectors_by_file(faces: FaceSet) -> dict[Path, Any]:
    found = faces[faces.quality > 0]
    files, starts = np.unique(found.files, return_index=True)
    order = np.argsort(starts)
    return dict(
        zip(map(Path, files[order]), np.split(found.vectors, starts[order][1:]), strict=True)
    )
