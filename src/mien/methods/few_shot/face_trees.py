"""Quad-trees over a template that shows where people's faces differ."""

import cv2
import numpy as np
from sklearn.utils.validation import check_is_fitted

from mien.methods.few_shot.face_classifier import FaceClassifier
from mien.methods.few_shot.face_maps import SIDE, pixel_faces, small_faces
from mien.numeric.arrays import Array, class_means
from mien.numeric.quadtree import Partition, QuadTree

DEPTH = 3  # leaves of 4 x 4 pixels


class FaceTreeClassifier(FaceClassifier):
    """A subclass chooses partitions of the template, and learns from the faces under them."""

    tree: bool
    equalize: bool

    def draw_partition(self, zoom: int = 12) -> Array:
        """Draw the mean face, the template, and the partitions over the mean face.

        The more of the chosen partitions have a line, the brighter it is.

        Parameters
        ----------
        zoom : int, default=12
            Pixels drawn for each pixel of a face.

        Returns
        -------
        uint8 RGB array of shape (32 * zoom, 96 * zoom, 3)
        """
        check_is_fitted(self, "partitions_")
        size = SIDE * zoom, SIDE * zoom
        face = cv2.resize(_stretched(self.mean_face_), size, interpolation=cv2.INTER_CUBIC)
        face = cv2.cvtColor(face, cv2.COLOR_GRAY2RGB)
        heat = cv2.resize(_stretched(self.template_), size, interpolation=cv2.INTER_NEAREST)
        heat = cv2.applyColorMap(heat, cv2.COLORMAP_VIRIDIS)[..., ::-1]
        lines = np.mean([_outlines(partition, zoom) for partition in self.partitions_], axis=0)
        marked = face + lines[..., None] * (np.array([255, 200, 0]) - face)
        return np.hstack([face, heat, marked.astype(np.uint8)])

    def _fit(self, images: Array, labels: Array) -> None:
        faces = small_faces(images)
        pixels = pixel_faces(faces, self.equalize)
        self.mean_face_ = faces.mean(axis=0)
        self.template_ = discriminance(pixels, labels)
        if self.tree:
            self.partitions_ = self._choose_partitions(faces, labels)
        else:
            self.partitions_ = [cut(QuadTree(self.template_, DEPTH), 0, min_depth=DEPTH)]
        self._learn(faces, labels)

    def _choose_partitions(self, faces: Array, labels: Array) -> list[Partition]:
        raise NotImplementedError

    def _learn(self, faces: Array, labels: Array) -> None:
        raise NotImplementedError


def discriminance(features: Array, labels: Array) -> Array:
    """For each feature, the scatter between people over that within; or, if none, between."""
    rows = features.reshape(len(features), -1).astype(np.float64)
    counts, means = np.bincount(labels), class_means(rows, labels)
    scatter = counts @ (means - rows.mean(axis=0)) ** 2
    if counts.max() > 1:
        within = ((rows - means[labels]) ** 2).sum(axis=0)
        scatter /= within + 1e-6 * within.mean() + 1e-12
    return scatter.reshape(features.shape[1:])


def cut(
    tree: QuadTree, threshold: float, *, min_depth: int = 0, lookahead: bool = False
) -> Partition:
    """Split where the template's variance reaches `threshold`."""
    return tree.partition(
        lambda _, variance: (variance >= threshold) & (variance > 0),
        min_depth=min_depth,
        lookahead=lookahead,
    )


def cut_at_half_variance(template: Array, min_depth: int = 0) -> Partition:
    return cut(QuadTree(template, DEPTH), 0.5 * template.var(), min_depth=min_depth)


def ladder(template: Array, rungs: int, *, lookahead: bool = False) -> list[Partition]:
    """Distinct partitions, coarse to fine, at evenly spaced quantiles of the blocks' variances."""
    tree = QuadTree(template, DEPTH)
    variances = np.concatenate([grid.ravel() for grid in tree.variances[:DEPTH]])
    thresholds = np.quantile(variances, np.linspace(1, 0, rungs))
    partitions = (cut(tree, threshold, lookahead=lookahead) for threshold in thresholds)
    return list({partition.leaves: partition for partition in partitions}.values())


def _stretched(values: Array) -> Array:
    return (255 * (values - values.min()) / (np.ptp(values) or 1)).astype(np.uint8)


def _outlines(partition: Partition, zoom: int) -> Array:
    lines = np.zeros((SIDE * zoom, SIDE * zoom), np.uint8)
    for row, col, height, width in partition.leaves:
        cv2.rectangle(lines, (col * zoom, row * zoom, width * zoom, height * zoom), (1,))
    return lines
