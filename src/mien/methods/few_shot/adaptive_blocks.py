"""Face recognition from data-adaptive blocks, chosen by a 0-1 knapsack."""

from collections.abc import Sequence

import numpy as np

from mien.methods.face_arrays import Form
from mien.methods.few_shot.face_maps import pixel_faces
from mien.methods.few_shot.face_trees import discriminance, ladder
from mien.methods.few_shot.tree_encoding import (
    EncodedFaceClassifier,
    distinct_encodings,
    encode,
    fine_cells,
)
from mien.numeric.arrays import Array
from mien.numeric.quadtree import Partition

_THRESHOLDS = 20


class AdaptiveBlockClassifier(EncodedFaceClassifier):
    """Name aligned faces from the quad-tree encodings that tell most for their size.

    A ladder of thresholds cuts the template into partitions. Each is an item whose mass is its
    encoded length and whose value is the summed discriminance of its features. An exact 0-1
    knapsack, with room for half of the mass, chooses those that are learnt from.

    Parameters
    ----------
    form : {"enhanced", "published"}, default="enhanced"
        Ridge regression on augmented gradient maps; or a vote of PCA and LDA on pixels.
    tree : bool, default=True
        False keeps every cell fine: the baseline that shows what the tree adds.
    equalize : bool, default=True
        Flatten the histogram of the pixels that the template and the published form see.
    image_shape : (int, int), default=None
        The height and width, if images come as flat rows. One of the two may be -1.

    Attributes
    ----------
    classes_ : array of shape (n_people,)
    mean_face_, template_ : arrays of shape (32, 32)
    partitions_ : list of Partition
    fine_share_ : array of shape (4, 4)
        The share of the partitions in which each cell is split.
    detail_weight_ : float
        The say of the detail map against the shape map; high where lighting varies.

    See Also
    --------
    QuadTreeEnsemble : The same learners under random partitions.

    References
    ----------
    .. [1] Cuicui Zhang, "Quad-Tree based Image Encoding Methods for Data-Adaptive Visual Feature
       Learning", dissertation, chapter 3.

    Examples
    --------
    >>> faces = np.random.default_rng(0).random((2, 40, 30))
    >>> AdaptiveBlockClassifier().fit(faces, ["Ada", "Bo"]).predict(faces / 2).tolist()
    ['Ada', 'Bo']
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

    def _choose_partitions(self, faces: Array, labels: Array) -> list[Partition]:
        pixels = pixel_faces(faces, self.equalize)
        items = distinct_encodings(ladder(self.template_, _THRESHOLDS, lookahead=True))
        worths = [discriminance(encode(pixels, fine_cells(item)), labels) for item in items]
        masses = [len(worth) // 4 for worth in worths]
        capacity = max(sum(masses) // 2, *masses)
        chosen = knapsack(masses, [worth.sum() for worth in worths], capacity)
        return [items[index] for index in chosen] or items[:1]  # none has worth if all look alike


def knapsack(masses: Sequence[int], values: Sequence[float], capacity: int) -> list[int]:
    """The indices of the most valuable items that fit together, by dynamic programming."""
    best = np.zeros(capacity + 1)
    taken = np.zeros((len(masses), capacity + 1), bool)
    for item, (mass, value) in enumerate(zip(masses, values, strict=True)):
        if mass <= capacity:
            with_item = best[: capacity + 1 - mass] + value
            taken[item, mass:] = with_item > best[mass:]
            best[mass:] = np.maximum(best[mass:], with_item)
    chosen: list[int] = []
    for item in reversed(range(len(masses))):
        if taken[item, capacity]:
            chosen.insert(0, item)
            capacity -= masses[item]
    return chosen
