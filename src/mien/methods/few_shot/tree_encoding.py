"""Learn from faces that are kept sharp where a partition is fine, and averaged elsewhere.

A partition acts through 16 bits: each cell of 8 x 8 pixels is either split (fine) or not.
"""

from collections.abc import Sequence

import numpy as np

from mien.methods.few_shot.discriminants import Neighbours, pca_lda, shrunk_lda, vote
from mien.methods.few_shot.face_maps import (
    detail_maps,
    halved,
    pixel_faces,
    shape_maps,
    small_faces,
)
from mien.methods.few_shot.face_trees import DEPTH, FaceTreeClassifier
from mien.methods.few_shot.ridge import faces_to_leave_out, fit_ridge
from mien.numeric.arrays import Array, batches, unit_rows
from mien.numeric.quadtree import Partition

SHAPE_RIDGE, DETAIL_RIDGE = 0.1, 0.3
_DETAIL_WEIGHTS = np.arange(9) / 10


class EncodedFaceClassifier(FaceTreeClassifier):
    """One learner for each partition; the enhanced form merges them into a single solve."""

    def _learn(self, faces: Array, labels: Array) -> None:
        cells = np.array([fine_cells(partition) for partition in self.partitions_])
        self.fine_share_ = cells.mean(axis=0)
        self._learners: MergedRidge | FisherVote
        if self.form == "enhanced":
            self._learners = MergedRidge(faces, labels, self.fine_share_)
            self.detail_weight_ = self._learners.detail_weight
        else:
            self._learners = FisherVote(faces, labels, cells, self.equalize, self._shrinkage())
            self.detail_weight_ = 0.0

    def _shrinkage(self) -> float:
        """Of the published form's LDA."""
        return 0.0

    def _score_classes(self, images: Array) -> Array:
        return self._learners(small_faces(images))


class FisherVote:
    """As published: PCA, LDA and the nearest neighbour on each encoding, then a vote.

    With `shrinkage`, PCA keeps every axis and the projected faces are scaled to length 1.
    """

    def __init__(
        self, faces: Array, labels: Array, cells: Array, equalize: bool, shrinkage: float
    ) -> None:
        self._equalize, self._is_shrunk = equalize, shrinkage > 0
        self._cells, self._repeats = np.unique(cells, axis=0, return_counts=True)
        self._learners = []
        pixels = pixel_faces(faces, equalize)
        for fine in self._cells:
            rows = encode(pixels, fine)
            project = shrunk_lda(rows, labels, shrinkage) if shrinkage else pca_lda(rows, labels)
            self._learners.append((project, Neighbours(self._scaled(project(rows)), labels)))

    def __call__(self, faces: Array) -> Array:
        pixels, scores = pixel_faces(faces, self._equalize), []
        for fine, repeats, (project, nearest) in zip(
            self._cells, self._repeats, self._learners, strict=True
        ):
            scores += [nearest(self._scaled(project(encode(pixels, fine))))] * repeats
        return vote(scores)

    def _scaled(self, features: Array) -> Array:
        return unit_rows(features) if self._is_shrunk else features


class MergedRidge:
    """Ridge regression on shape and detail, mixed as suits held-out training faces."""

    def __init__(self, faces: Array, labels: Array, fine_share: Array) -> None:
        self._fine_share = fine_share
        left_out = faces_to_leave_out(labels)
        rows = blend(shape_maps(faces, augment=True), fine_share)
        self._shape, shape = fit_ridge(rows, labels, SHAPE_RIDGE, left_out)
        rows = blend(detail_maps(faces), fine_share)
        self._detail, detail = fit_ridge(rows, labels, DETAIL_RIDGE, left_out)
        mixes = [(1 - weight) * shape + weight * detail for weight in _DETAIL_WEIGHTS]
        best = np.argmax([_margins(scores, labels[left_out]).sum() for scores in mixes])
        self.detail_weight, self.held_out = float(_DETAIL_WEIGHTS[best]), mixes[best]

    def __call__(self, faces: Array) -> Array:
        shape = self._shape(blend(shape_maps(faces, augment=False), self._fine_share)[:, 0])
        detail = self._detail(blend(detail_maps(faces), self._fine_share)[:, 0])
        return (1 - self.detail_weight) * shape + self.detail_weight * detail


def fine_cells(partition: Partition) -> Array:
    """Which of the 4 x 4 cells are split."""
    return partition.is_leaf[DEPTH][::2, ::2]


def distinct_encodings(partitions: Sequence[Partition]) -> list[Partition]:
    return list({fine_cells(partition).tobytes(): partition for partition in partitions}.values())


def encode(maps: Array, fine: Array) -> Array:
    """The pixels of the fine cells and the 2 x 2 means of the others, along a new last axis."""
    low = halved(maps)
    return np.concatenate([maps[..., _spread(fine, maps)], low[..., _spread(~fine, low)]], axis=-1)


def blend(maps: Array, fine_share: Array) -> Array:
    """Overwrite `maps` with rows whose Gram matrix is the mean of the trees' Gram matrices."""
    sharpness = np.sqrt(_spread(fine_share, maps), dtype=np.float32)
    rows = maps.reshape(*maps.shape[:2], -1)
    for batch in batches(rows, 16):
        unit = unit_rows(batch).reshape(-1, *maps.shape[2:])
        low = halved(unit).repeat(2, axis=-1).repeat(2, axis=-2)
        batch[:] = (low + sharpness * (unit - low)).reshape(batch.shape)
    return rows


def _spread(cells: Array, maps: Array) -> Array:
    step = maps.shape[-1] // len(cells)
    return cells.repeat(step, axis=0).repeat(step, axis=1)


def _margins(scores: Array, labels: Array) -> Array:
    """How far each face's own score leads, in deviations of its row."""
    is_own = labels[:, None] == np.arange(scores.shape[1])
    lead = scores[is_own] - np.where(is_own, -np.inf, scores).max(axis=1)
    return lead / (scores.std(axis=1) + 1e-12)
