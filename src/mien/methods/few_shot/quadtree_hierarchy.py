"""Face features learnt bottom-up along a quad-tree."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import TransformerMixin

from mien.methods.face_arrays import Form
from mien.methods.few_shot.discriminants import (
    Neighbours,
    Projection,
    discriminant_basis,
    shrunk_lda,
    vote,
)
from mien.methods.few_shot.face_maps import SIDE, detail_maps, pixel_faces, shape_maps, small_faces
from mien.methods.few_shot.face_trees import FaceTreeClassifier, cut_at_half_variance, ladder
from mien.numeric.arrays import Array, unit_rows
from mien.numeric.quadtree import Block, Partition

Subtree: TypeAlias = tuple[Block, ...]  # its leaves, in Z order

_THRESHOLDS = 10
_DETAIL_WEIGHT = 0.25
_SHRINKAGE = 1.0


class QuadTreeClassifier(TransformerMixin, FaceTreeClassifier):
    """Name aligned faces by discriminant features stacked along a quad-tree.

    A leaf projects its own pixels; an inner node projects the joined outputs of its four children.
    A node of side `s` emits at most `(3 s / 4) ** 2` numbers. The root's nearest neighbour wins.

    Parameters
    ----------
    form : {"enhanced", "published"}, default="enhanced"
        One tree of shrunk LDA over augmented gradient maps; or a vote of ten thresholds' trees of
        PCA and LDA over pixels, in which a child's say follows its number of leaves.
    tree : bool, default=True
        False splits every block: the baseline that shows what adapting the tree adds.
    equalize : bool, default=True
        Flatten the histogram of the pixels that the template and the published form see.
    image_shape : (int, int), default=None
        The height and width, if images come as flat rows. One of the two may be -1.

    Attributes
    ----------
    classes_ : array of shape (n_people,)
    mean_face_, template_ : arrays of shape (32, 32)
    partitions_ : list of Partition

    See Also
    --------
    QuadTreeEnsemble : More accurate with one photo a person.

    References
    ----------
    .. [1] Cuicui Zhang, "Quad-Tree based Image Encoding Methods for Data-Adaptive Visual Feature
       Learning", dissertation, chapter 4.

    Examples
    --------
    >>> faces = np.random.default_rng(0).random((3, 40, 30))
    >>> QuadTreeClassifier().fit(faces, ["Ada", "Bo", "Cy"]).transform(faces).shape
    (3, 2)
    """

    def __init__(
        self,
        *,
        form: Form = "enhanced",
        tree: bool = True,
        equalize: bool = True,
        image_shape: tuple[int, int] | None = None,
    ) -> None:
        self.form = form
        self.tree = tree
        self.equalize = equalize
        self.image_shape = image_shape

    def transform(self, X: ArrayLike) -> Array:
        """Give the vectors at the trees' roots, joined.

        Parameters
        ----------
        X : array of shape (n_faces, height, width), or flat rows with `image_shape`

        Returns
        -------
        float32 array of shape (n_faces, n_features)
        """
        roots = [np.hstack(self._roots(batch)) for batch in self._query_batches(X)]
        return np.vstack(roots, dtype=np.float32)

    def _choose_partitions(self, faces: Array, labels: Array) -> list[Partition]:
        if self.form == "enhanced":
            return [cut_at_half_variance(self.template_, min_depth=2)]
        return ladder(self.template_, _THRESHOLDS)

    def _learn(self, faces: Array, labels: Array) -> None:
        self._uses_detail = np.bincount(labels).max() > 1
        self._hierarchies, self._neighbours = [], []
        for maps in self._maps(faces, augment=True):
            hierarchy, row_labels = (
                Hierarchy(self.partitions_, self.form),
                labels.repeat(maps.shape[1]),
            )
            self._neighbours += [
                Neighbours(r, row_labels) for r in hierarchy.roots(maps, row_labels)
            ]
            self._hierarchies.append(hierarchy)

    def _maps(self, faces: Array, *, augment: bool) -> list[Array]:
        if self.form == "published":
            return [pixel_faces(faces, self.equalize)[:, None, None]]
        shape = shape_maps(faces, augment=augment)
        return [shape, detail_maps(faces)] if self._uses_detail else [shape]

    def _roots(self, images: Array) -> list[Array]:
        pairs = zip(self._hierarchies, self._maps(small_faces(images), augment=False), strict=True)
        # In single precision, rounding would make a face's vector depend on its place in the batch.
        return [root for hierarchy, maps in pairs for root in hierarchy.roots(maps.astype(float))]

    def _score_classes(self, images: Array) -> Array:
        scores = [
            near(root) for near, root in zip(self._neighbours, self._roots(images), strict=True)
        ]
        if self.form == "published":
            return vote(scores)
        return (1 - _DETAIL_WEIGHT) * scores[0] + _DETAIL_WEIGHT * scores[-1]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags


class Hierarchy:
    """The projections at the nodes of some trees. A subtree that several share is fitted once."""

    def __init__(self, partitions: Sequence[Partition], form: Form) -> None:
        self._trees = [partition.leaves for partition in partitions]
        self._form = form
        self._nodes: dict[Subtree, Projection] = {}

    def roots(self, maps: Array, labels: Array | None = None) -> list[Array]:
        """Each tree's output for every copy of every face. Given `labels`, it learns on the way."""
        maps = maps.reshape(-1, *maps.shape[2:])
        return [self._output(tree, SIDE, maps, labels) for tree in self._trees]

    def _output(self, node: Subtree, side: int, maps: Array, labels: Array | None) -> Array:
        width = (3 * side // 4) ** 2
        if len(node) == 1:
            window = Block(*(length * maps.shape[-1] // SIDE for length in node[0])).window
            rows = maps[:, :, window[0], window[1]].reshape(len(maps), -1)
        else:
            rows = np.hstack([
                self._output(child, side // 2, maps, labels)[:, : self._say(child, node, width)]
                for child in _children(node, side)
            ])  # fmt: skip
        enhanced = self._form == "enhanced"
        if labels is not None and node not in self._nodes:
            fitted = (
                shrunk_lda(rows, labels, _SHRINKAGE)
                if enhanced
                else discriminant_basis(rows, labels)
            )
            self._nodes[node] = fitted.first(width)
        return unit_rows(self._nodes[node](rows)) if enhanced else self._nodes[node](rows)

    def _say(self, child: Subtree, parent: Subtree, width: int) -> int | None:
        """How many of its numbers a child passes on."""
        return None if self._form == "enhanced" else max(1, round(width * len(child) / len(parent)))


def _children(node: Subtree, side: int) -> list[Subtree]:
    def quarter(leaf: Block) -> int:
        return 2 * (leaf.row % side >= side // 2) + (leaf.col % side >= side // 2)

    return [tuple(leaf for leaf in node if quarter(leaf) == index) for index in range(4)]
